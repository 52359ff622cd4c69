"""Runs the tfev under test. A crash or a sanitizer report fails the test, whatever status it expects."""

from __future__ import annotations

import contextlib
import csv
import fcntl
import functools
import io
import json
import os
import pty
import re
import signal
import struct
import subprocess
import tempfile
import termios
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import pytest

from support import ROOT

BINARY = Path(os.environ.get("TFEV", ROOT / "build" / "tfev")).resolve()
BARE_BINARY = BINARY.parent / "bare" / "tfev"  # Without the optional libraries.

# Only there to catch a hang.
TIMEOUT = 120

# For `under`, as `ulimit -v` of 200 MB. Mark the test `memory`.
SMALL_MACHINE = ["prlimit", f"--as={200 << 20}"]

SANITIZER_REPORT = re.compile(r"(Address|Leak|Thread|UndefinedBehavior)Sanitizer|: runtime error: ")
CRASHES = {-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT, -signal.SIGFPE, -signal.SIGILL, -signal.SIGTRAP}
INHERITED = re.compile(r"HOME|TMPDIR|GCOV_.*|[A-Z]+SAN_.*")

T = TypeVar("T")


def wait_until(condition: Callable[[], T]) -> T:
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + TIMEOUT / 4
    while not (found := condition()):
        assert time.monotonic() < deadline, "what the test waits for did not happen"
        time.sleep(0.005)
    return found


def parse_csv(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))


def parse_json(text: str) -> Any:
    """Strictly: Python's parser alone would accept a bare NaN."""

    def refuse(token: str) -> NoReturn:
        raise AssertionError(f"{token} is not JSON")

    return json.loads(text, parse_constant=refuse)


@dataclass
class Result:
    command: Sequence[str]
    status: int
    data: bytes  # stdout
    err: str

    @property
    def out(self) -> str:
        return self.data.decode()

    @property
    def lines(self) -> list[str]:
        """Split at LF alone, as Unix tools do."""
        return self.out.split("\n")[:-1]

    @property
    def rows(self) -> list[dict[str, str]]:
        return parse_csv(self.out)

    def column(self, name: str) -> list[str]:
        return [row[name] for row in self.rows]

    @property
    def json(self) -> Any:
        return parse_json(self.out)

    @property
    def jsonl(self) -> list[Any]:
        return [parse_json(line) for line in self.lines]

    def expect(self, status: int | None) -> Result:
        """None accepts any status but a crash."""
        story = f"{' '.join(self.command)[:500]}\nstderr: {self.err[:6000]}\nstdout: {self.data[:1000]!r}"
        assert not SANITIZER_REPORT.search(self.err), f"sanitizer report from {story}"
        assert self.status not in CRASHES, f"signal {-self.status} ended {story}"
        assert status in (None, self.status), f"status {self.status}, not {status}, from {story}"
        return self


class Job:
    """A tfev in the background. Its output goes to files, so it never waits for the test to read."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        self.command = command
        self._files = contextlib.ExitStack()
        self._out, self._err = (self._files.enter_context(tempfile.TemporaryFile()) for _ in range(2))  # noqa: SIM115
        streams: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": self._out, "stderr": self._err}
        self.process = subprocess.Popen(command, **{**streams, **options})

    def so_far(self) -> Result:
        """What it has printed until now. The status is 0 while it runs."""
        out, err = (os.pread(f.fileno(), os.fstat(f.fileno()).st_size, 0) for f in (self._out, self._err))
        return Result(self.command, self.process.poll() or 0, out, err.decode(errors="replace")).expect(None)

    def wait_for(self, text: str) -> None:
        """Until the text is on stdout or stderr."""

        def seen() -> bool:
            ended = self.process.poll() is not None
            result = self.so_far()
            found = text.encode() in result.data or text in result.err
            assert found or not ended, f"ended without printing {text!r}: {result}"
            return found

        wait_until(seen)

    def send(self, data: str | bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data.encode() if isinstance(data, str) else data)
        self.process.stdin.flush()

    def finish(self, status: int | None = 0) -> Result:
        """Closes its stdin and waits for it to end."""
        self.process.communicate(timeout=TIMEOUT)
        return self.so_far().expect(status)

    def stop(self, how: int = signal.SIGTERM) -> Result:
        self.process.send_signal(how)
        return self.finish(status=None)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._files.close()


class Tfev:
    """`tfev("dump", log, status=4)` runs a command in the test's directory and checks its status.

    Every way of running takes `env` (added to a minimal environment; None removes a variable), `cwd`, and
    `under`, a command to put in front, such as ["prlimit", "--fsize=100"].
    """

    def __init__(self, directory: Path, binary: Path = BINARY) -> None:
        self.directory = directory
        self.binary = binary
        self._jobs: list[Job] = []

    def __call__(self, *args: object, stdin: str | bytes = b"", status: int | None = 0, **how: Any) -> Result:
        command, options = self._prepare(args, **how)
        return self._run(command, options, stdin).expect(status)

    def shell(self, script: str, status: int | None = 0, **how: Any) -> Result:
        """Runs bash with tfev on its PATH. Any command that fails, also within a pipe, fails the script."""
        _, options = self._prepare((), **how)
        return self._run(["bash", "-e", "-o", "pipefail", "-c", script], options, b"").expect(status)

    def start(self, *args: object, **how: Any) -> Job:
        command, options = self._prepare(args, **how)
        self._jobs.append(Job(command, **options))
        return self._jobs[-1]

    def on_terminal(self, *args: object, columns: int = 100, status: int | None = 0, **how: Any) -> Result:
        """With a terminal as stdin, stdout and stderr. `out` and `err` both hold all that it showed."""
        screen, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 30, columns, 0, 0))
        modes = termios.tcgetattr(device)
        modes[1] &= ~termios.OPOST  # So that a CR in the result is tfev's own.
        termios.tcsetattr(device, termios.TCSANOW, modes)
        job = self.start(*args, stdin=device, stdout=device, stderr=device, **how)
        os.close(device)

        shown = bytearray()
        os.set_blocking(screen, False)
        try:
            wait_until(lambda: _drain(screen, shown))
        finally:
            os.close(screen)
        ended = job.finish(status=None)
        return Result(job.command, ended.status, bytes(shown), shown.decode(errors="replace")).expect(status)

    def peak_megabytes(self, *args: object, **how: Any) -> float:
        """The most memory that a command held. Its stdout is thrown away. Mark the test `memory`."""
        # A direct child would report the peak of this process, from which it was forked.
        job = self.start(*args, under=["time", "-f", "%M"], stdout=subprocess.DEVNULL, **how)
        return int(job.finish().err.split()[-1]) / 1024

    def close(self) -> None:
        for job in self._jobs:
            job.close()

    def _prepare(
        self,
        args: Sequence[object],
        env: Mapping[str, object] | None = None,
        under: Sequence[str] = (),
        **options: Any,
    ) -> tuple[list[str], dict[str, Any]]:
        variables = {
            **{name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)},
            "PATH": f"{self.binary.parent}{os.pathsep}{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "TZ": "UTC",
            **(env or {}),
        }
        options["env"] = {name: str(value) for name, value in variables.items() if value is not None}
        words = [os.fsdecode(arg) if isinstance(arg, bytes) else str(arg) for arg in args]
        return [*under, str(self.binary), *words], {"cwd": self.directory, **options}

    @staticmethod
    def _run(command: Sequence[str], options: Mapping[str, Any], stdin: str | bytes) -> Result:
        data = stdin.encode() if isinstance(stdin, str) else stdin
        done = subprocess.run(command, input=data, capture_output=True, timeout=TIMEOUT, **options)
        return Result(command, done.returncode, done.stdout, done.stderr.decode(errors="replace"))


def _drain(screen: int, shown: bytearray) -> bool:
    """Reads what the terminal holds; true once the program has closed its side."""
    try:
        while chunk := os.read(screen, 65536):
            shown += chunk
    except BlockingIOError:
        return False
    except OSError:
        pass  # Linux reports the closed side as EIO.
    return True


@functools.cache
def has_library(name: str) -> bool:
    """Whether the tfev under test has "sqlite", "zstd" or "yaml"."""
    words = subprocess.run([BINARY, "--version"], capture_output=True, check=True).stdout.decode().split()
    return dict(word.split("=") for word in words if "=" in word)[name] == "yes"


def needs_library(name: str) -> pytest.MarkDecorator:
    return pytest.mark.skipif(not has_library(name), reason=f"tfev was built without {name}")


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def strace(need: Callable[[str], str], *options: str) -> dict[str, Any]:
    """Options that run tfev under strace, where LeakSanitizer cannot work."""
    return {"under": [need("strace"), "-o", "trace", *options], "env": {"ASAN_OPTIONS": "detect_leaks=0"}}


def as_ordinary_user() -> list[str]:
    """For `under`: file permissions bind the command even if the tests run as root."""
    powers = "-dac_override,-dac_read_search"
    return ["setpriv", f"--bounding-set={powers}", f"--inh-caps={powers}"] if os.geteuid() == 0 else []


def file_size_limit(size: int) -> dict[str, Any]:
    """Options that limit the size of files. A coverage build drops its counts, which the limit would cut."""
    no_counts = {"GCOV_PREFIX": os.devnull, "GCOV_ERROR_FILE": os.devnull}
    return {"under": ["prlimit", f"--fsize={size}"], "env": no_counts}
