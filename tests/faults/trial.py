"""Runs a command in a directory that can be put back as it was, and describes what the command left."""

from __future__ import annotations

import functools
import os
import re
import shutil
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

BINARY = Path(os.environ["TFEV"]).resolve()
ENVIRONMENT = {"PATH": os.defpath, "TZ": "UTC", "ASAN_OPTIONS": "detect_leaks=0"}
REPORT = re.compile(r"(.*)injected: (\d+) (\d+) (-?\d+)\n", re.DOTALL)

# Only there to catch a hang.
TIMEOUT = 120

# An edit in place waits to see whether a file that has just changed is still growing.
LONG_AGO = 1_000_000_000

# A file's bytes by its path, and None for a directory.
Tree = dict[str, "bytes | None"]


@dataclass
class Outcome:
    status: int
    out: bytes
    err: str
    tree: Tree
    failed_calls: int


def read_tree(top: Path) -> Tree:
    tree: Tree = {}
    for parent, directories, files in os.walk(top):
        below = parent[len(str(top)) + 1 :]
        tree.update((os.path.join(below, name), None) for name in directories)
        for name in files:
            with open(os.path.join(parent, name), "rb", buffering=0) as file:
                tree[os.path.join(below, name)] = file.read()
    return tree


def restore(top: Path, wanted: Tree, found: Tree) -> None:
    for name in sorted(found, reverse=True):
        if name not in wanted:
            (shutil.rmtree if found[name] is None else os.unlink)(top / name)
    for name, content in sorted(wanted.items()):
        # A file whose append was taken back has its old bytes, but is read-only.
        if name in found and found[name] == content and (top / name).stat().st_mode & 0o200:
            continue
        if content is None:
            (top / name).mkdir()
        else:
            (top / name).unlink(missing_ok=True)
            (top / name).write_bytes(content)
            os.utime(top / name, (LONG_AGO, LONG_AGO))


def run(words: list[str], top: Path, stdin: bytes, fault: str = "") -> Outcome:
    """Fails on a crash or a leak. The binary counts leaks itself, much faster than LeakSanitizer would."""
    env = {"TFEV_FAULT": fault, "TMPDIR": str(top), **ENVIRONMENT}
    done = subprocess.run(
        [BINARY, *words], cwd=top, env=env, input=stdin, capture_output=True, timeout=TIMEOUT
    )
    err = done.stderr.decode(errors="replace")
    report = REPORT.fullmatch(err)
    assert report, f"{fault}: crashed with status {done.returncode}:\n{err}"
    assert report[3] == "0", f"{fault}: leaked {report[3]} blocks of memory:\n{err}"
    assert report[4] == "0", f"{fault}: leaked {report[4]} descriptors:\n{err}"
    return Outcome(done.returncode, done.stdout, report[1], read_tree(top), int(report[2]))


@functools.lru_cache
def whole_records(log: bytes) -> bytes:
    """Without the version records, so that it does not matter where a new file begins."""
    records = []
    at = 0
    while at + 16 <= len(log):
        end = at + 16 + struct.unpack_from("<Q", log, at)[0]
        if end <= len(log) and b"brain.Event:2" not in log[at:end]:
            records.append(log[at:end])
        at = end
    return b"".join(records)


def meaning(tree: Tree) -> Tree:
    """What two runs must agree on: the records of each run, whatever its files are called, and all else."""
    found: Tree = {}
    for name, content in sorted(tree.items()):
        parent, base = os.path.split(name)
        if content is not None and "tfevents" in base:
            key = os.path.join(parent, "RECORDS")
            found[key] = (found.get(key) or b"") + whole_records(content)
        elif base not in (".tfev-index", ".tfev-thinned"):
            found[name] = content
    return found
