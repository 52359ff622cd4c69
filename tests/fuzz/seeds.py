"""Fills a starting corpus for each fuzzer from the project's fixtures: seeds.py DIRECTORY FUZZER..."""

import gzip
import hashlib
import io
import itertools
import struct
import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

FIXTURES = Path(__file__).resolve().parent.parent / "data"
LARGEST_SEED = 4096
DTYPES = ["?", "i1", "<u2", ">i4", "<i8", "<f2", "<f4", ">f8", "<c8", "<U2", "V2", "i1,f4"]


def fixtures(*patterns: str) -> Iterator[bytes]:
    for pattern in patterns:
        for path in sorted(FIXTURES.rglob(pattern)):
            if path.is_file():
                yield path.read_bytes()


def payloads(log: bytes) -> Iterator[bytes]:
    at = 0
    while at + 16 <= len(log):
        (size,) = struct.unpack_from("<Q", log, at)
        yield log[at + 12 : at + 12 + size]
        at += 16 + size


def events() -> Iterator[bytes]:
    for log in fixtures("*tfevents*"):
        yield from payloads(log)


def records() -> Iterator[bytes]:
    for log in fixtures("*tfevents*"):
        yield log[:300]
        yield gzip.compress(log[:300], mtime=0)
        first = list(payloads(log))[:4]
        yield b"".join(struct.pack("<Q", len(data)) + b"HEAD" + data + b"DATA" for data in first)


def npy() -> Iterator[bytes]:
    for dtype in DTYPES:
        for shape in [(), (0, 3), (5,), (2, 3, 3)]:
            file = io.BytesIO()
            np.save(file, np.ones(shape, dtype).T)
            yield file.getvalue()
    for event in events():
        for signature in [b"\x89PNG", b"GIF8", b"RIFF"]:
            if signature in event:
                yield event[event.index(signature) :]


def npz() -> Iterator[bytes]:
    yield from fixtures("*.npz")
    for number, array in enumerate(npy()):
        file = io.BytesIO()
        method = zipfile.ZIP_DEFLATED if number % 2 else zipfile.ZIP_STORED
        with zipfile.ZipFile(file, "w", method) as archive:
            for name in ["a.npy", "conv/W:0.npy"]:
                with archive.open(name, "w", force_zip64=True) as member:
                    member.write(array)
        yield file.getvalue()


def archives() -> Iterator[bytes]:
    yield from fixtures("logs.zip", "logs.tar*")
    yield from map(gzip.decompress, fixtures("logs.tar.gz"))


def checkpoints() -> Iterator[bytes]:
    return fixtures("*.safetensors", "*.pt")


def pickles() -> Iterator[bytes]:
    for file in fixtures("*.pt", "*.ckpt"):
        if file.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(file)) as archive:
                yield from (archive.read(name) for name in archive.namelist() if name.endswith("/data.pkl"))


def tables() -> Iterator[bytes]:
    for table in fixtures("*.csv", "*.tsv", "*.json", "*.jsonl"):
        yield table[:1000]


def cells() -> Iterator[bytes]:
    for table in tables():
        yield from table[:500].replace(b"\n", b",").split(b",")


def wandb_records() -> Iterator[bytes]:
    """Each whole chunk of a first block, as a file of its own."""
    for log in fixtures("*.wandb"):
        at = 7
        while at + 7 <= min(len(log), 32768):
            end = at + 7 + int.from_bytes(log[at + 4 : at + 6], "little")
            yield log[:7] + log[at:end]
            at = end


SOURCES: dict[str, Callable[[], Iterator[bytes]]] = {
    "records": records,
    "events": events,
    "event_json": lambda: fixtures("*.json"),
    "npy": npy,
    "yaml": lambda: fixtures("*.yaml"),
    "zip": npz,
    "archive": archives,
    "words": cells,
    "rows": lambda: (b"@" + table[:300] for table in tables()),
    "table": tables,
    "wandb": lambda: itertools.chain(fixtures("*.wandb"), wandb_records()),
    "mlflow": lambda: fixtures("meta.yaml", "loss"),
    "printed": lambda: (log[-LARGEST_SEED:] for log in fixtures("*.log")),
    "patterns": lambda: (b"{time}{}{step}{}: {x} {*}\n" + log[-500:] for log in fixtures("*.log")),
    "arrays": lambda: itertools.chain(npy(), npz(), tables(), checkpoints()),
    "checkpoint": lambda: itertools.chain(checkpoints(), fixtures("*.index.json")),
    "pickle": pickles,
}


def main(directory: str, *fuzzers: str) -> None:
    for fuzzer in fuzzers:
        corpus = Path(directory, fuzzer)
        corpus.mkdir(parents=True, exist_ok=True)
        for seed in SOURCES[fuzzer]() if fuzzer in SOURCES else []:
            (corpus / hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed[:LARGEST_SEED])


if __name__ == "__main__":
    main(*sys.argv[1:])
