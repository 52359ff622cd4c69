"""Memory follows the job, not the log: statistics that can stream do, and so do the overlap rules."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from support import events as ev
from support.checkpoints import with_header

pytestmark = pytest.mark.memory

POINTS = 2_000_000
FIRST_STEP = 2**21  # From here on a step takes four bytes, so that all records have one size.
SECONDS_APART = 0.25
LIMIT = 32  # Megabytes. Holding the points would take twice as much.

VALUES = np.random.default_rng(0).integers(1, 1000, POINTS)


def masked_crcs(rows):
    """The checksum of each row of bytes, as four more columns."""
    table = np.arange(256, dtype="<u4")
    for _ in range(8):
        table = table >> 1 ^ (table & 1) * np.uint32(0x82F63B78)
    crc = np.full(len(rows), 0xFFFFFFFF, "<u4")
    for column in rows.T:
        crc = table[crc.astype("u1") ^ column] ^ crc >> 8
    return as_columns((~crc >> 15 | ~crc << 17) + np.uint32(0xA282EAD8), "<u4")


def as_columns(numbers, dtype):
    return numbers.astype(dtype).view("u1").reshape(len(numbers), -1)


def loss_records(steps, times, values):
    """What ev.frame gives for these points of "loss", many times faster: a model record is filled in."""
    model = ev.frame(ev.scalar("loss", 1, FIRST_STEP))
    records = np.tile(np.frombuffer(model, "u1"), (len(steps), 1))
    payloads = records[:, 12:-4]
    payloads[:, 1:9] = as_columns(times, "<f8")
    payloads[:, 10:14] = steps[:, None] >> [0, 7, 14, 21] & 0x7F | [0x80, 0x80, 0x80, 0]
    payloads[:, -4:] = as_columns(values, "<f4")
    records[:, -4:] = masked_crcs(payloads)
    assert records[-1].tobytes() == ev.frame(ev.scalar("loss", values[-1], steps[-1], times[-1]))
    return records.tobytes()


def write_losses(run, steps):
    path = ev.write(run)
    times = ev.T0 + SECONDS_APART * np.arange(POINTS)
    for block in np.array_split(np.arange(POINTS), 100):
        ev.append(path, loss_records(FIRST_STEP + steps[block], times[block], VALUES[block]))


@pytest.fixture(scope="module")
def rising(tmp_path_factory):
    run = tmp_path_factory.mktemp("rising")
    write_losses(run, np.arange(POINTS))
    yield run
    shutil.rmtree(run)


@pytest.fixture(scope="module")
def falling(tmp_path_factory):
    run = tmp_path_factory.mktemp("falling")
    write_losses(run, np.arange(POINTS)[::-1])
    yield run
    shutil.rmtree(run)


def within_limit(tfev, *args):
    result = tfev(*args, "-j", 2, under=["time", "-f", "%M"])
    assert int(result.err.split()[-1]) / 1024 < LIMIT
    return result


@pytest.mark.parametrize(
    "expression, expected",
    [
        ("last(loss)", VALUES[-1]),
        ("mean(loss)", VALUES.mean()),
        ("std(loss)", VALUES.std()),
        ("max(loss)", VALUES.max()),
        ("ema(loss, decay=0.5)", np.average(VALUES[-100:], weights=2.0 ** np.arange(100))),
        ("mean(loss, last=100)", VALUES[-100:].mean()),
        ("mean(loss, last=10m)", VALUES[-1 - int(600 / SECONDS_APART) :].mean()),
    ],
)
def test_get(tfev, rising, expression, expected):
    assert float(within_limit(tfev, "get", rising, expression).out) == pytest.approx(expected, rel=1e-9)


def test_series_and_derived_scalars(tfev, rising):
    series = ["max(delta(loss) - loss)", "count(loss > 10, last=10%)", "sum(twice)"]
    result = within_limit(tfev, "get", rising, *series, "--derive=twice=2 * loss")
    expected = [-VALUES[:-1].min(), np.sum(VALUES[-POINTS // 10 :] > 10), 2 * VALUES.sum()]
    assert list(map(int, result.lines)) == expected


def test_check(tfev, rising):
    rules = [f"sum(loss, last=100) == {VALUES[-100:].sum()}", f"count(loss) == {POINTS}"]
    within_limit(tfev, "check", rising, "--finite", *(f"--expr={rule}" for rule in rules))


@pytest.mark.parametrize(
    "options, column, expected", [([], "loss", VALUES[-1]), (["-e", "sum(loss)"], "sum(loss)", VALUES.sum())]
)
def test_compare(tfev, rising, options, column, expected):
    assert within_limit(tfev, "compare", rising, "-f", "json", *options).json[0][column] == expected


def test_diff(tfev, rising):
    rows = within_limit(tfev, "diff", rising, rising, "-f", "csv").rows
    assert [(row["status"], row["tag"]) for row in rows if row["rule"] == "values"] == [("pass", "loss")]


@pytest.mark.parametrize("line", ["dump", "edit -o -"])
def test_overlap_last_takes_at_most_eight_bytes_a_point(tfev, falling, line):
    besides = 12  # Megabytes, for the program and its buffers.
    peak = tfev.peak_megabytes(*line.split(), falling, "--overlap", "last", "-j", 2)
    assert peak < besides + 8 * POINTS / 2**20


def test_purge_takes_nothing_for_each_pair_of_tag_and_marker(tfev):
    tags = [ev.scalar(f"t{number}", 1) for number in range(5000)]
    restarts = [e for step in range(1, 1001) for e in (ev.start_marker(step), ev.scalar("loss", 1, step))]
    ev.write("log", *tags, *restarts)
    assert len(within_limit(tfev, "dump", "log", "--overlap", "purge").rows) == 6000


def test_a_checkpoint_of_many_tensors(tfev):
    count = 30_000
    header = {
        f"model.experts.{i}.weight": {"dtype": "U8", "shape": [1, 2], "data_offsets": [2 * i, 2 * i + 2]}
        for i in range(count)
    }
    Path("a.safetensors").write_bytes(with_header(header, bytes(2 * count)))
    within_limit(tfev, "diff", "a.safetensors", "a.safetensors")
    assert (
        len(within_limit(tfev, "summarize", "a.safetensors", "--stats", "max", "-f", "csv").lines)
        == 1 + count
    )
