"""inspect: the row of each tag, totals and sorting."""

import math

import numpy as np
import pytest

from support import corpus
from support import events as ev

COLUMNS = "run tag kind count first_step last_step first_time last_time min max last nonfinite bytes".split()


def inspect(tfev, *args):
    return tfev("inspect", *args, "-f", "json").json


@pytest.mark.parametrize("log", corpus.logs_in(corpus.WRITERS), ids=lambda log: log.name)
def test_tags_kinds_and_counts(tfev, log):
    rows = tfev("inspect", log, "-f", "csv", "--verbatim").rows
    assert [{key: row[key] for key in COLUMNS[:4]} for row in rows] == corpus.expected_tags(log)


def test_statistics_agree_with_the_expected_table(tfev, corpus_log):
    series = {}
    for row in corpus.expected_scalars(corpus_log):
        series.setdefault((row["run"], row["tag"]), []).append(row)

    rows = tfev("inspect", corpus_log, "-k", "scalar", "-f", "csv", "--verbatim").rows
    assert [(row["run"], row["tag"]) for row in rows] == sorted(series)
    for row in rows:
        points = series[row["run"], row["tag"]]
        values = [float(point["value"]) for point in points]
        finite = [value for value in values if math.isfinite(value)]
        assert (int(row["count"]), int(row["nonfinite"])) == (len(values), len(values) - len(finite))
        assert (row["first_step"], row["last_step"]) == (points[0]["step"], points[-1]["step"])
        assert float(row["first_time"]) == float(points[0]["wall_time"])
        assert float(row["last_time"]) == float(points[-1]["wall_time"])
        with np.errstate(over="ignore"):
            np.testing.assert_array_equal(
                np.float32([row[key] or "nan" for key in ("min", "max", "last")]),
                np.float32([min(finite, default=math.nan), max(finite, default=math.nan), values[-1]]),
            )


def test_the_default_is_an_aligned_table_of_all_columns(tfev):
    points = ev.series("loss", [3, -1, 0.5], first_step=10)
    ev.write("log", *points)
    header, row = tfev("inspect", "log").lines
    size = len(ev.frame(*points))
    assert header.split() == COLUMNS
    assert " ".join(row.split()) == f". loss scalar 3 10 12 1700000010 1700000012 -1 3 0.5 0 {size}"
    assert len(header) == len(row)


def test_other_kinds_have_no_range(tfev):
    ev.write("log", ev.event(ev.image("cat", ev.png()), step=4))
    (row,) = tfev("inspect", "log", "-f", "csv").rows
    assert [row[key] for key in ("kind", "last_step", "min", "max", "last")] == ["image", "4", "", "", ""]


def test_a_tag_with_two_kinds_has_two_rows(tfev):
    ev.write("log", *ev.series("x", [1, 2]), ev.event(ev.histogram("x", [1, 2]), step=2))
    assert [(row["kind"], row["count"]) for row in inspect(tfev, "log")] == [("scalar", 2), ("histogram", 1)]


@pytest.mark.parametrize("by", ["run", "kind", "file"])
@pytest.mark.parametrize("name", ["tf1", "torch", "resumed"])
def test_totals_account_for_every_byte_and_value(tfev, name, by):
    log = corpus.WRITERS / name
    rows = inspect(tfev, log, "--by", by)
    assert sum(row["bytes"] for row in rows) == sum(map(len, ev.snapshot(log).values()))
    values = sum(row["count"] for row in rows if row.get("kind") not in ("graph", "other"))
    assert values == sum(int(row["count"]) for row in corpus.expected_tags(log))


@pytest.fixture
def two_runs():
    ev.write("log/a", *ev.series("x", [1, math.nan]), name="1.tfevents")
    ev.write(
        "log/a", ev.scalar("x", 5, 2), ev.event(ev.image("y", ev.png(40, 40)), step=9), name="2.tfevents"
    )
    ev.write("log/b", *ev.series("z", [7, 8], first_step=3))


@pytest.mark.parametrize(
    "by, keys, expected",
    [
        (
            "run",
            "run tags count first_step last_step nonfinite",
            [["a", 2, 4, 0, 9, 1], ["b", 1, 2, 3, 4, 0]],
        ),
        ("kind", "kind count", [["scalar", 5], ["image", 1], ["other", 3]]),
        ("file", "file tags count", [["1.tfevents", 1, 2], ["2.tfevents", 2, 2], [ev.FILE_NAME, 1, 2]]),
    ],
)
def test_totals(tfev, two_runs, by, keys, expected):
    assert [[row[key] for key in keys.split()] for row in inspect(tfev, "log", "--by", by)] == expected


@pytest.mark.parametrize(
    "options, tags",
    [
        ("--sort bytes", "yxz"),
        ("--sort bytes --reverse", "zxy"),
        ("--sort kind", "yxz"),
        ("--sort max", "zxy"),
        ("--sort max --reverse", "xzy"),
    ],
)
def test_sort(tfev, two_runs, options, tags):
    assert "".join(row["tag"] for row in inspect(tfev, "log", *options.split())) == tags


def test_a_mistyped_sort_column_gets_a_hint(tfev, two_runs):
    assert 'did you mean "bytes"' in tfev("inspect", "log", "--sort", "byts", status=2).err


def test_a_run_with_no_values_is_listed_by_run(tfev):
    ev.write_bytes("log/empty", b"")
    assert [(row["run"], row["count"]) for row in inspect(tfev, "log", "--by", "run")] == [("empty", 0)]
