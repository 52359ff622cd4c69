"""What speed.py and scale.py share: their options, and timing a tfev command."""

from __future__ import annotations

import argparse
import fnmatch
import os
import platform
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import workloads


@dataclass
class Bench:
    tfev: Path
    directory: Path
    scale: float
    repeat: int
    jobs: list[str]

    @classmethod
    def from_arguments(cls, description: str | None, repeat: int) -> Bench:
        parser = argparse.ArgumentParser(description=description)
        add = parser.add_argument
        add("jobs", nargs="*", metavar="GLOB", help="only the jobs whose names contain one of these")
        add("--tfev", type=Path, default=Path("build/tfev"), help="the binary (default: %(default)s)")
        add("--directory", type=Path, default=Path("build/bench"), help="of workloads (default: %(default)s)")
        add("--scale", type=float, default=1, help="multiplies every size; 0.01 gives a quick trial")
        add("--repeat", type=int, default=repeat, help="runs for each median (default: %(default)s)")
        return cls(**vars(parser.parse_args()))

    def choose(self, names: Sequence[str]) -> list[str]:
        chosen = [n for n in names if any(fnmatch.fnmatch(n, f"*{glob}*") for glob in self.jobs or [""])]
        if not chosen:
            sys.exit("No job matches. The jobs are:\n  " + "\n  ".join(names))
        return chosen

    def workload(self, name: str, scale: float = 1) -> Path:
        return workloads.obtain(self.directory, name, self.scale * scale)

    @property
    def output(self) -> Path:
        return self.directory / "output"

    def clear_output(self) -> None:
        shutil.rmtree(self.output, ignore_errors=True)

    def command(self, line: str, *inputs: Path) -> list[str]:
        """The words of a command line in which IN stands for the inputs, and OUT for a place to write.

        RULES is the rules file that the input holds, and a LOG of - gets the input's files through a pipe.
        """
        meanings = {"IN": list(map(str, inputs)), "OUT": ["-o", str(self.output), "--no-sync"]}
        meanings["RULES"] = [str(path / workloads.RULES_FILE) for path in inputs]
        words = [part for word in shlex.split(line) for part in meanings.get(word, [word])]
        pipe = ["sh", "-c", 'cat "$0"/* | "$@"', str(inputs[0])] if words[1] == "-" else []
        return [*pipe, str(self.tfev.resolve()), *words]

    def describe(self) -> str:
        cpuinfo = Path("/proc/cpuinfo")
        lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
        models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
        return (
            f"{(models or [platform.machine()])[0]}, {os.cpu_count()} cores; workloads at {self.scale:g} "
            f"times their size; warm cache; median of {self.repeat}; stdout goes to {os.devnull}"
        )


def run(command: Sequence[str]) -> tuple[float, str]:
    """Returns the seconds of the whole process, and its stderr.

    The subprocess module is not used, since its own work is a quarter of the time of a single append.
    """
    environment = dict(os.environb)
    with open(os.devnull, "w") as stdout, tempfile.TemporaryFile("w+") as stderr:
        streams = [(os.POSIX_SPAWN_DUP2, stdout.fileno(), 1), (os.POSIX_SPAWN_DUP2, stderr.fileno(), 2)]
        start = time.perf_counter()
        child = os.posix_spawnp(command[0], list(command), environment, file_actions=streams)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        duration = time.perf_counter() - start
        stderr.seek(0)
        messages = stderr.read()

    # A command that fails has no time worth showing.
    if status:
        sys.exit(f"{shlex.join(command)} gave status {status}:\n{messages}")
    return duration, messages


def seconds(command: Sequence[str]) -> float:
    return run(command)[0]


def peak_megabytes(command: Sequence[str]) -> float:
    """Through GNU time, since a direct child would report the peak of this process."""
    return int(run(["time", "-f", "%M", *command])[1].split()[-1]) / 1024


def show_time(duration: float) -> str:
    return f"{duration:.2f} s" if duration >= 1 else f"{duration * 1000:.3g} ms"
