"""Logs large enough for threads and for memory to matter."""

import csv
import gzip
import hashlib
import random

import pytest

from support import events as ev

STEPS = 12_000
SWEEP_STEPS = 3000
TAGS = ["a", "b", "c", "d"]


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """Each is megabytes long, so that several threads share the work."""
    top = tmp_path_factory.mktemp("large")
    rng = random.Random(0)
    records = [ev.frame(ev.scalar(tag, step, step)) for step in range(STEPS) for tag in TAGS]
    whole = b"".join(records)
    ev.write_bytes(top / "plain", whole)
    ev.write_bytes(top / "restarted", whole + b"".join(records[len(records) // 2 :]) + records[0][:20])

    # A thread that starts in the middle of a file must not take the records inside a payload for real ones.
    nested = [ev.frame(ev.event(graph_def=whole[: rng.randrange(600_000)])) for _ in range(9)]
    ev.write_bytes(top / "nested", b"".join(graph + record for graph, record in zip(nested, records)))

    damaged = whole + whole
    for offset in rng.sample(range(len(damaged)), 30):
        damaged = ev.flip(damaged, offset)
    ev.write_bytes(top / "damaged", damaged[: 10**6] + bytes(500_000) + damaged[10**6 :])

    for run in range(40):
        data = b"".join(records[: rng.randrange(8000)])
        ev.write_bytes(
            top / "many" / f"{run // 2}", gzip.compress(data, 1) if run % 7 == 0 else data, f"{run}.tfevents"
        )
    return top


@pytest.mark.threads
@pytest.mark.parametrize("log", ["plain", "restarted", "nested", "damaged", "many"])
@pytest.mark.parametrize(
    "command", ["dump", "dump --wide", "dump --overlap last --last 99", "inspect --by file", "verify --lint"]
)
def test_output_does_not_depend_on_threads(tfev, logs, log, command):
    results = [tfev(*command.split(), logs / log, "-j", threads, status=None) for threads in (1, 2, 5)]
    assert results[0].status in (0, 1, 4)
    assert len({(r.status, hashlib.sha256(r.data).digest(), r.err) for r in results}) == 1


@pytest.mark.threads
def test_threads_give_every_row_in_order(tfev, logs):
    expected = [f".,{tag},{step},{ev.T0 + step:.0f},{step}" for step in range(STEPS) for tag in TAGS]
    assert tfev("dump", logs / "plain", "--no-header", "-j", 4).lines == expected
    assert tfev("dump", logs / "restarted", "--no-header", "-j", 4, "--overlap", "resume").lines == expected
    assert tfev("dump", logs / "nested", "--no-header", "-j", 4).lines == expected[:9]


@pytest.mark.threads
def test_an_error_stops_the_threads(tfev, logs):
    result = tfev("inspect", logs / "restarted", "--overlap", "error", "-j", 4, status=3)
    assert f"step {STEPS // 2} follows step {STEPS - 1}" in result.err


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    """Runs of one size, so that each thread takes whole ones, with every reason to read one again."""
    top = tmp_path_factory.mktemp("sweep")
    records = [ev.frame(ev.scalar(tag, step, step)) for step in range(SWEEP_STEPS) for tag in TAGS]
    whole = b"".join(records)
    half = b"".join(records[: len(records) // 2])
    runs = {
        "damaged": ev.flip(whole, len(half) + 20),
        "gzip": gzip.compress(whole, 0),
        "restarted": half + half,
        "tags": ev.frame(*(ev.scalar(f"t{number}", 1) for number in range(10_000))),
        "torn": whole[:-5],
    }
    for number, (name, data) in enumerate(runs.items()):
        ev.write_bytes(top / f"{number}-{name}", data)
        ev.write_bytes(top / f"{number}-two-files", half, "1.tfevents")
        ev.write_bytes(top / f"{number}-two-files", whole[len(half) :], "2.tfevents")
    return top


@pytest.mark.threads
@pytest.mark.parametrize(
    "options",
    [
        "",
        "--by run",
        "--by kind",
        "--overlap resume",
        "--overlap error",
        "--tag aa",
        "--steps 5:9 --exclude t*",
    ],
)
def test_a_sweep_is_inspected_alike_by_any_threads(tfev, sweep, options):
    results = [tfev("inspect", sweep, *options.split(), "-j", threads, status=None) for threads in (1, 2, 5)]
    assert results[0].status in (3, 4)
    assert len({(r.status, r.data, r.err) for r in results}) == 1


@pytest.mark.threads
def test_a_sweep_has_each_point_counted_once(tfev, sweep):
    result = tfev("inspect", sweep, "--by", "run", "--overlap", "resume", "-f", "csv", "-j", 2, status=4)
    whole = SWEEP_STEPS * len(TAGS)
    assert {row["run"]: int(row["count"]) for row in csv.DictReader(result.lines)} == {
        "0-damaged": whole - 1,
        "1-gzip": whole,
        "2-restarted": whole // 2,
        "3-tags": 10_000,
        "4-torn": whole - 1,
    } | {f"{number}-two-files": whole for number in range(5)}


@pytest.fixture(scope="module")
def huge(tmp_path_factory):
    """80 MB of scalars, which is more than a command that streams may hold."""
    path = ev.write(tmp_path_factory.mktemp("huge"))
    block = ev.frame(*ev.series("x", range(1000)))
    for _ in range(80 * 2**20 // len(block)):
        ev.append(path, block)
    yield path
    path.unlink()


@pytest.mark.memory
@pytest.mark.parametrize(
    "command",
    ["inspect", "verify", "dump", "dump -f json", "dump -f table", "dump --last 5", "dump --overlap resume"],
)
def test_memory_does_not_follow_the_file(tfev, huge, command):
    assert tfev.peak_megabytes(*command.split(), huge) < 32


@pytest.mark.memory
def test_memory_does_not_follow_a_pipe(tfev, huge):
    assert int(tfev.shell(f"cat {huge} | command time -f %M tfev inspect -").err) < 32 * 1024
