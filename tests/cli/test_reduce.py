"""reduce, against NumPy and SciPy."""

import math

import numpy as np
import pytest

from support import events as ev
from support.arrays import close_to
from support.seeds import STATISTICS, T_QUANTILES

ALL = ["--op", ",".join(STATISTICS)]


def write_seeds(*seeds):
    for number, values in enumerate(seeds):
        ev.write(f"log/seed{number}", *ev.series("x", values))


def table(result):
    return {int(row["step"]): [float(row[name]) for name in STATISTICS] for row in result.rows}


def by_numpy(values):
    with np.errstate(invalid="ignore"):
        return pytest.approx([operation(values) for operation in STATISTICS.values()], nan_ok=True)


@pytest.mark.parametrize("least", [1, 4])
@pytest.mark.parametrize("align", ["exact", "union", "interp"])
def test_alignments(tfev, align, least):
    rng = np.random.default_rng(0)
    seeds = [
        {step: rng.integers(-999, 999) / 8 for step in range(start, 50 - start) if rng.random() < 0.8}
        for start in range(5)
    ]
    for number, seed in enumerate(seeds):
        ev.write(f"log/{number}", *(ev.scalar("x", value, step) for step, value in seed.items()))

    expected = {}
    for step in sorted(set().union(*seeds)):
        able = [s for s in seeds if step in s or (align == "interp" and min(s) < step < max(s))]
        if len(able) >= (len(seeds) if align == "exact" else least):
            expected[step] = by_numpy([np.interp(step, list(s), list(s.values())) for s in able])
    assert table(tfev("reduce", "log", *ALL, "--align", align, "--min-runs", least, "-f", "csv")) == expected


def test_tensorboard_shows_a_run_for_each_operation(tfev, board):
    seeds = [[1, 2], [3, 5], [8, 0.5]]
    write_seeds(*seeds)
    tfev("reduce", "log", *ALL, "-o", "out")
    shown = board("out")
    assert shown.runs() == sorted(STATISTICS)
    for name, operation in STATISTICS.items():
        expected = [(step, close_to(operation(values))) for step, values in enumerate(zip(*seeds))]
        assert shown.scalars(name) == {"x": expected}


def test_the_wall_time_is_the_mean(tfev):
    for time in [10, 20]:
        ev.write(f"log/{time}", ev.scalar("x", 1, time=time))
    assert [point.time for point in ev.points(tfev("reduce", "log", "--op", "n", "-o", "-").data)] == [15]


@pytest.mark.parametrize("odd", [math.nan, math.inf])
def test_a_seed_that_diverged_is_named_and_counted(tfev, odd):
    write_seeds([1, 2], [1, odd], [1, 4])
    result = tfev("reduce", "log", *ALL, "-f", "csv", "-q")
    assert table(result) == {0: by_numpy([1, 1, 1]), 1: by_numpy([2, odd, 4])}
    assert 'run seed1 has 1 NaN or infinite value, first in "x" at step 1' in result.err


@pytest.mark.parametrize(("align", "counts"), [("exact", "2"), ("union", "211"), ("interp", "211")])
def test_seeds_that_stopped_early_are_named(tfev, align, counts):
    write_seeds([1, 2, 3], [1], [])
    result = tfev("reduce", "log", "--op", "n", "--align", align, "-f", "csv", "-q")
    assert result.column("n") == list(counts)
    assert "run seed1 stops early" in result.err and "run seed2 lacks 1 tag" in result.err


def test_a_resumed_seed_counts_once(tfev):
    ev.write("log/a", *ev.series("x", [1, 99, 99]), ev.scalar("x", 3, step=1))
    ev.write("log/b", *ev.series("x", [3, 5]))
    result = tfev("reduce", "log", "-f", "csv")
    assert result.lines == ["tag,step,mean,std", "x,0,2,1", "x,1,4,1"]
    assert "2 points" in result.err.splitlines()[0]


def test_groups(tfev):
    for run, value in {"adam/seed0": 1, "adam/seed1": 3, "sgd/seed0": 7, "stray": 99}.items():
        ev.write(f"log/{run}", ev.scalar("x", value))
    command = ["reduce", "log", "--op", "mean", "--group-by", "(.*)/seed"]
    assert tfev(*command, "-f", "csv").lines == ["group,tag,step,mean", "adam,x,0,2", "sgd,x,0,7"]
    assert "run stray is left out" in tfev(*command, "-o", "out", "-q").err
    assert {run: ev.scalars(f"out/{run}")["x"] for run in ev.runs("out")} == {
        "adam/mean": [(0, 2)],
        "sgd/mean": [(0, 7)],
    }


def test_a_group_with_too_few_runs_is_named(tfev):
    for run in ["adam0", "adam1", "sgd0"]:
        ev.write(f"log/{run}", ev.scalar("x", 1))
    result = tfev("reduce", "log", "--group-by", "[a-z]+", "--min-runs", 2, "-f", "csv", "-q")
    assert result.column("group") == ["adam"] and '"x" in group sgd' in result.err


@pytest.mark.parametrize(("options", "words"), [([], "--align"), (["-t", "y"], "no scalar")])
def test_an_empty_result_is_an_error(tfev, options, words):
    for step in [0, 1]:
        ev.write(f"log/{step}", ev.scalar("x", 1, step))
    assert words in tfev("reduce", "log", "-o", "out", *options, status=3).err
    assert not ev.runs("out")


@pytest.mark.parametrize("count", [2, 3, 31, 200])
def test_the_interval_is_by_students_t(tfev, count):
    write_seeds(*([number % 7] for number in range(count)))
    (row,) = tfev("reduce", "log", "--op", "ci95,sem", "-f", "json").json
    assert row["ci95"] / row["sem"] == pytest.approx(T_QUANTILES[count], rel=1e-12)


def test_groups_by_hparams_are_in_order_of_their_values(tfev):
    for run, (size, value) in enumerate([(128, 1), (16, 2), (128, 3)]):
        ev.write(f"log/{run}", ev.event(ev.hparams({"size": size, "data": "../c4"})))
        ev.write(f"log/{run}/train", ev.scalar("x", value))
    result = tfev("reduce", "log", "--by", "size", "--op", "sum,n", "-f", "csv")
    assert result.lines == ["group,tag,step,sum,n", "size=16,train/x,0,2,1", "size=128,train/x,0,4,2"]
    tfev("reduce", "log", "--by", "size,data", "--op", "sum", "-o", "out")
    assert ev.runs("out") == ["size=128,data=../c4/sum", "size=16,data=../c4/sum"]


def test_groups_along_a_scalar_of_another_sub_run(tfev):
    for seed, per_step in enumerate([10, 20]):
        ev.write(f"log/{seed}", ev.event(ev.hparams({"lr": 1})))
        ev.write(f"log/{seed}/train", *ev.series("tokens", [0, per_step, 2 * per_step]))
        ev.write(f"log/{seed}/validation", *ev.series("x", [0, 4, 6]))
    options = ["--by", "lr", "--x", "train/tokens", "--align", "interp", "--min-runs", 2, "--op", "mean"]
    rows = tfev("reduce", "log", *options, "-f", "json").json
    assert [(row["train/tokens"], row["mean"]) for row in rows] == [
        (0, 0),
        (10, (4 + 2) / 2),
        (20, (6 + 4) / 2),
    ]


def test_one_warning_stands_for_many(tfev):
    write_seeds([1, 2], *[[1]] * 5)
    (warning,) = tfev("reduce", "log", "-f", "csv", "-q").err.splitlines()
    assert "run seed1 stops early" in warning and "4 more runs" in warning
