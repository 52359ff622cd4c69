"""Runs tfev and its peers side by side. A ratio is the peer's time over tfev's, so more is better.

Then it shows, for some jobs, the share of the work that more threads cannot shorten.
"""

from __future__ import annotations

import os
import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import measure
import peers
import workloads
from measure import Bench

Timer = Callable[[], float]

ROW = "{:<26} {:>8} {:>7}  {:<21} {:>8} {:>8} {:>7}  {}"
SERIAL_ROW = "{:<26} {:>8} {:>10} {:>8} {:>13}"
APPEND = f"scalar {workloads.TAGS[0]}=1"
CALLS = 50  # An append is too short to time alone.


@dataclass
class Contest:
    """Two ways to do a job, ready to be timed."""

    ours: Timer
    theirs: Timer
    megabytes: float
    remark: str = ""


@dataclass
class Job:
    name: str
    peer_name: str
    target: float
    prepare: Callable[[Bench], Contest]


def time_afresh(bench: Bench, command: list[str]) -> float:
    bench.clear_output()
    return measure.seconds(command)


def contest(bench: Bench, line: str, inputs: list[Path], theirs: Timer) -> Contest:
    command = bench.command(line, *inputs)
    bench.clear_output()
    return Contest(partial(time_afresh, bench, command), theirs, measure.peak_megabytes(command))


def against(peer: peers.Peer, line: str, workload: str, bench: Bench) -> Contest:
    path = bench.workload(workload)
    return contest(bench, line, [path], partial(peer, path))


def against_tracker(peer: peers.Peer, workload: str, bench: Bench) -> Contest:
    peers.require_trackers()  # They make the workload too.
    return against(peer, "inspect IN", workload, bench)


def against_pillow(bench: Bench) -> Contest:
    prepared = against(peers.pillow_encode, "image IN OUT", "images.npz", bench)
    share = workloads.size_of(bench.output) / peers.pillow_bytes(bench.workload("images.npz"))
    prepared.remark = f"{'LARGER: ' * (share > 1)}the log is {share:.1%} of Pillow's PNGs"
    return prepared


def against_inspect(line: str, names: str, bench: Bench, and_copy: bool = True) -> Contest:
    inputs = [bench.workload(name) for name in names.split()]

    def theirs() -> float:
        bench.clear_output()
        bench.output.mkdir()
        copying = measure.seconds(["cp", "-R", *map(str, inputs), str(bench.output)]) if and_copy else 0
        return copying + measure.seconds(bench.command("inspect IN", *inputs))

    return contest(bench, line, inputs, theirs)


def time_calls(command: list[str]) -> float:
    return statistics.mean(measure.seconds(command) for _ in range(CALLS))


def append_against_tensorboardx(bench: Bench) -> Contest:
    command = bench.command(f"{APPEND} OUT")
    theirs = partial(peers.tensorboardx_process, bench.output)
    return Contest(partial(time_calls, command), theirs, measure.peak_megabytes(command))


def static_append_against_tensorboardx(bench: Bench) -> Contest:
    static = bench.tfev.parent / "static" / "tfev"
    if not static.exists():
        raise peers.MissingError(f"run `make static`, which builds {static}")
    return append_against_tensorboardx(replace(bench, tfev=static))


def append_against_empty(bench: Bench) -> Contest:
    large, empty = (
        bench.command(f"{APPEND} --no-sync -o IN", bench.output / run) for run in ("large", "empty")
    )
    (bench.output / "large").mkdir(parents=True)
    for file in bench.workload("scalars").iterdir():
        os.symlink(file.resolve(), bench.output / "large" / file.name)
    remark = f"the first call, which reads the log, took {measure.show_time(measure.seconds(large))}"
    return Contest(
        partial(time_calls, large), partial(time_calls, empty), measure.peak_megabytes(large), remark
    )


def against_loader(command: str, workload: str, target: float, options: str = "") -> Job:
    prepare = partial(against, peers.rust_loader, f"{command} IN {options}", workload)
    return Job(f"{command} {workload} {options}".rstrip(), "Rust loader", target, prepare)


def writing(line: str, workload: str, peer_name: str, peer: peers.Peer, target: float) -> Job:
    return Job(f"{line.split()[0]} {workload}", peer_name, target, partial(against, peer, line, workload))


def rewriting(line: str, names: str) -> Job:
    return Job(
        f"{line.split()[0]} {names}", "tfev inspect and cp", 1 / 3, partial(against_inspect, line, names)
    )


CHECK = (
    "check IN --finite -e 'mean(train/metric_00, last=100) < 100' -e 'max(eval/metric_01) > 0' "
    "-e 'median(optim/metric_02) < 100'"
)
SUMMARIZE = "summarize IN OUT --stats histogram,rms,sparsity"
SUMMARIZE_CHECKPOINT = "summarize IN OUT --stats norm,mean,std,histogram --buckets 64"

JOBS = [
    against_loader("inspect", "scalars", 30),
    against_loader("inspect", "tensors", 15),
    against_loader("inspect", "sweep", 28),
    against_loader("inspect", "media", 1),
    against_loader("dump", "scalars", 5),
    against_loader("dump", "scalars", 7, "--wide"),
    against_loader("dump", "scalars", 12, "-f parquet"),
    against_loader("dump", "media", 10, "--skim"),
    against_loader("compare", "sweep", 18),
    against_loader("plot", "scalars", 15),
    against_loader("report", "scalars", 12, "-o -"),
    against_loader("reduce", "sweep", 8, "-f csv"),
    writing("import IN OUT", "table.csv", "pandas, parsing only", peers.pandas_parse, 2),
    writing("import IN OUT", "table.csv", "polars, parsing only", peers.polars_parse, 0.75),
    writing("import IN OUT", "table.jsonl", "json, parsing only", peers.json_parse, 3),
    writing("import IN OUT", "console.log", "re, parsing only", peers.regex_parse, 4),
    writing(SUMMARIZE, "weights.npz", "tensorboardX, NumPy", peers.tensorboardx_summarize, 8),
    writing(SUMMARIZE_CHECKPOINT, "model.safetensors", "torch", peers.torch_summarize, 15),
    Job("inspect wandb", "wandb's DataStore", 10, partial(against_tracker, peers.wandb_read, "wandb")),
    Job("inspect mlruns", "MLflow's client", 10, partial(against_tracker, peers.mlflow_read, "mlruns")),
    Job("inspect mlflow.db", "MLflow's client", 10, partial(against_tracker, peers.mlflow_read, "mlflow.db")),
    Job("image images.npz", "Pillow", 3, against_pillow),
    Job("scalar, one call", "tensorboardX process", 100, append_against_tensorboardx),
    Job("scalar, one call, static", "tensorboardX process", 100, static_append_against_tensorboardx),
    Job("scalar, onto a large log", "onto an empty one", 1 / 2, append_against_empty),
    Job("check scalars", "tfev inspect", 1 / 2, partial(against_inspect, CHECK, "scalars", and_copy=False)),
    rewriting("merge IN OUT", "scalars"),
    rewriting("merge IN OUT", "media"),
    rewriting("merge IN OUT", "scalars media"),
    rewriting("edit IN OUT --exclude 'throughput/*' --rename train/metric_00=loss", "scalars"),
    rewriting("edit IN OUT --shift-steps 1000", "media"),
]

# Those of the jobs above that are also timed with one thread.
SERIAL_JOBS = ["inspect scalars", "inspect sweep", "compare sweep", "plot scalars"]


def medians(bench: Bench, first: Timer, second: Timer) -> tuple[float, float]:
    """In turns, so that a busy spell of the machine slows both. The first round only warms the caches."""
    firsts, seconds = zip(*[(first(), second()) for _ in range(bench.repeat + 1)][1:])
    return statistics.median(firsts), statistics.median(seconds)


def report(bench: Bench, job: Job) -> None:
    bench.clear_output()
    try:
        prepared = job.prepare(bench)
        ours, theirs = medians(bench, prepared.ours, prepared.theirs)
    except peers.MissingError as advice:
        print(f"{job.name}: NOT MEASURED: {advice}", flush=True)
        return
    finally:
        bench.clear_output()

    ratio = theirs / ours
    cells = [job.name, measure.show_time(ours), f"{prepared.megabytes:.0f} MB", job.peer_name]
    cells += [measure.show_time(theirs), f"{ratio:.3g}x", f"{job.target:.3g}x"]
    print(ROW.format(*cells, "met" if ratio >= job.target else "MISSED"), flush=True)
    if prepared.remark:
        print(f"    {prepared.remark}")


def serial_share(speedup: float, threads: int) -> float:
    """By the Karp-Flatt formula, which counts the overhead of the threads as serial too."""
    return (1 / speedup - 1 / threads) / (1 - 1 / threads)


def report_serial_shares(bench: Bench, names: list[str]) -> None:
    threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if threads == 1:
        print("\nThe serial share cannot be measured with one core.")
        return

    print("\n" + SERIAL_ROW.format("job", "-j 1", f"-j {threads}", "speedup", "serial share"), flush=True)
    for name in names:
        command, workload = name.split()
        commands = [bench.command(f"{command} IN -j {n}", bench.workload(workload)) for n in (1, threads)]
        alone, together = medians(bench, *(partial(measure.seconds, words) for words in commands))
        speedup = alone / together
        cells = [measure.show_time(alone), measure.show_time(together), f"{speedup:.2f}x"]
        print(SERIAL_ROW.format(name, *cells, f"{serial_share(speedup, threads):.0%}"), flush=True)


def main() -> None:
    bench = Bench.from_arguments(__doc__, repeat=5)
    chosen = bench.choose([job.name for job in JOBS])
    print(bench.describe())
    print(ROW.format("job", "tfev", "memory", "peer", "took", "ratio", "target", "").rstrip(), flush=True)
    for job in JOBS:
        if job.name in chosen:
            report(bench, job)
    if serial_jobs := [name for name in SERIAL_JOBS if name in chosen]:
        report_serial_shares(bench, serial_jobs)


if __name__ == "__main__":
    main()
