"""The expression language, seen through `get`. Expected values come from NumPy, or are worked out by hand."""

import math
import time

import numpy as np
import pytest

from support import corpus
from support import events as ev

NAN, INF = math.nan, math.inf


@pytest.fixture(autouse=True)
def log(own_directory):
    settings = {"lr": 0.001, "optimizer": "adam", "amp": True, "decay": "1e-4"}
    ev.write(
        "log",
        ev.event(ev.hparams(settings)),
        *(ev.scalar("loss", loss, step=10 * i, time=ev.T0 + 60 * i) for i, loss in enumerate([5, 1, 3, 7])),
        *ev.series("val/acc", [0.1]),
        *ev.series("val/top5", [0.5, 0.7]),
        *ev.series("broken", [1, NAN, 2]),
        *ev.series("huge", [1, INF, 2]),
        ev.event(ev.histogram("weights", [1, 2]), step=4),
    )


def assert_values(tfev, expected, log="log", options=()):
    assert dict(zip(expected, tfev("get", *options, log, "--", *expected).lines)) == expected


@pytest.mark.parametrize(
    ("window", "part"),
    [
        ("", slice(None)),
        (", last=100", slice(-100, None)),
        (", first=7", slice(7)),
        (", last=1", slice(-1, None)),
        (", last=1e6", slice(None)),
        (", from=1000, to=2000", slice(334, 667)),
        (", from=999", slice(333, None)),
        (", last=5, to=30", slice(6, 11)),
        (", last=1m", slice(-21, None)),
    ],
)
def test_statistics_agree_with_numpy(tfev, window, part):
    stored = np.random.default_rng(0).normal(1000, 0.5, 3000).astype("f4")
    ev.write("noise", *(ev.scalar("x", value, step=3 * i) for i, value in enumerate(stored)))
    values = np.array([float(str(value)) for value in stored])[part]
    steps = 3 * np.arange(len(stored))[part]
    weights = np.arange(len(values))[::-1]
    expected = {
        **{f"{name}(x": getattr(np, name)(values) for name in ["min", "max", "mean", "median", "std", "sum"]},
        **{f"quantile(x, {share}": np.quantile(values, share) for share in [0, 0.1, 0.99, 1]},
        "first(x": values[0],
        "last(x": values[-1],
        "count(x": len(values),
        "nonfinite(x": 0,
        "first_step(x": steps[0],
        "last_step(x": steps[-1],
        "argmin(x": steps[values.argmin()],
        "argmax(x": steps[values.argmax()],
        "ema(x": np.average(values, weights=0.95**weights),
        "ema(x, decay=0.5": np.average(values, weights=0.5**weights),
    }
    lines = tfev("get", "noise", *(f"{call}{window})" for call in expected)).lines
    assert dict(zip(expected, map(float, lines))) == pytest.approx(expected, rel=1e-11)


def test_arithmetic_comparisons_and_durations(tfev):
    expected = {
        "first(loss) - 2 * loss / 4 + 1": "2.5",
        "-(min(loss) - max(loss))": "6",
        "abs(at(loss, 10) - at(loss, step=20))": "2",
        "last(loss)*last(loss)": "49",
        "1 / 0": "inf",
        "1h30m + 10s": "5410",
        "loss > 7 or loss >= 7 and not loss != 7": "1",
        "(loss > 7 or loss == 7) and loss < 7": "0",
        "8 > loss and 7 >= loss and 7 <= loss and 6 < loss": "1",
        "6 > loss or 6 >= loss or 8 <= loss or 8 < loss": "0",
        "loss > 0 # so far\n and loss < 1": "0",
    }
    assert_values(tfev, expected)


def test_a_number_is_seen_as_it_is_printed(tfev):
    ev.write("flat", *ev.series("x", [0.1] * 1000))
    calls = ["last", "max", "mean", "median", "ema"]
    assert_values(tfev, {"x": "0.1", **{f"{call}(x) == 0.1": "1" for call in calls}}, "flat")


def test_a_nan_in_the_window_makes_the_statistic_nan(tfev):
    spoilt = ["min", "max", "mean", "median", "std", "sum", "argmin", "argmax", "ema"]
    expected = {
        **{f"{call}(broken)": "nan" for call in spoilt},
        "quantile(broken, 1)": "nan",
        "at(broken, 1)": "nan",
        "max(broken, from=2)": "2",
        "first(broken)": "1",
        "last(broken)": "2",
        "count(broken)": "3",
        "nonfinite(broken)": "1",
    }
    assert_values(tfev, expected)


def test_a_condition_that_meets_a_nan_is_false(tfev):
    conditions = ["{} < 9", "{} != 9", "not {} > 9", "9 > {}", "loss > 0 or {} > 0", "{} > 0 or loss > 0"]
    assert_values(tfev, {condition.format("max(broken)"): "0" for condition in conditions})


def test_infinity(tfev):
    expected = {
        "max": "inf",
        "min": "1",
        "mean": "inf",
        "sum": "inf",
        "std": "nan",
        "median": "2",
        "ema": "inf",
    }
    assert_values(tfev, {"nonfinite(huge)": "1", **{f"{call}(huge)": v for call, v in expected.items()}})


def test_steps_are_exact(tfev):
    odd, top = 2**53 + 1, 2**63 - 1
    points = {-(2**63): 5, odd - 1: 3, odd: 1, top: 9}
    ev.write("far", *(ev.scalar("x", value, step, time=ev.T0) for step, value in points.items()))
    expected = {
        "first_step(x)": str(-(2**63)),
        "last_step(x)": str(top),
        "argmin(x)": str(odd),
        "argmax(x) - 1": str(top - 1),
        f"argmin(x) > {odd - 1}": "1",
        f"count(x, from={odd}, to={top})": "2",
        **{f"at(x, {step})": str(value) for step, value in points.items()},
    }
    assert_values(tfev, expected, "far")


def test_age_is_in_seconds_by_wall_time(tfev):
    start = time.time()
    age = float(tfev("get", "log", "age(loss)").out)
    assert start - 0.01 <= ev.T0 + 180 + age <= time.time() + 0.01


def test_tags_of_other_kinds_can_be_counted(tfev):
    assert_values(tfev, {"count(weights)": "1", "last_step(weights)": "4"})


def test_hparams(tfev):
    expected = {
        "hparam(lr) * 1000": "1",
        "hparam(optimizer)": "adam",
        "hparam(amp)": "true",
        "hparam(amp) == true": "1",
        "hparam(optimizer) == adam": "1",
        "'sgd' == hparam(optimizer)": "0",
        "hparam(optimizer) == 3": "0",
        "hparam(decay) != 0.0001": "0",
        "hparam(decay) < hparam(lr)": "1",
        "2 * hparam(decay)": "0.0002",
    }
    assert_values(tfev, expected)


def test_with_a_glob_a_condition_must_hold_for_every_match(tfev):
    expected = {
        "min(val/*) > 0": "1",
        "min(val/*) > 0.2": "0",
        "max(val/*) < 0.2": "0",
        "not min(val/*) > 0.2": "0",
        "last(val/*) >= max(val/*)": "1",
        "last(val/t*)": "0.7",
    }
    assert_values(tfev, expected)


def test_odd_tags(tfev):
    spelled = {
        "a b": 'last("a b")',
        "a,b": "'a,b'",
        "f(x)": "max('f(x)')",
        "acc[0]": 'last("acc[0]")',
        "acc0": "acc0",
        'say "hi"': r'"say \"hi\""',
        "損失/train-1": "損失/train-1",
        "1st": "last(1st)",
        "10m": "last(10m)",
        "max": "max",
        "a+b<c": "last(a+b<c)",
    }
    ev.write("odd", *(ev.scalar(tag, i) for i, tag in enumerate(spelled)))
    assert_values(tfev, {text: str(i) for i, text in enumerate(spelled.values())}, "odd")


def test_a_tag_named_like_the_glob_hides_no_other(tfev):
    ev.write("star", ev.scalar("*", 0), ev.scalar("loss", 9))
    assert_values(tfev, {"max(*) < 1": "0"}, "star")


@pytest.mark.parametrize(
    ("overlap", "values"),
    [(None, [3, 12, 5]), ("all", [6, 19, 5]), ("last", [4, 16, 4]), ("purge", [3, 12, 5])],
)
def test_overlap(tfev, overlap, values):
    ev.write("again", *ev.series("x", [1, 2, 1, 4]), *ev.series("x", [6, 5], first_step=1))
    result = tfev("get", "again", "count(x)", "sum(x)", "x", *(["--overlap", overlap] if overlap else []))
    assert result.lines == [str(value) for value in values]


def test_real_logs(tfev, corpus_log):
    rows = corpus.expected_scalars(corpus_log)
    run, tag = rows[-1]["run"], rows[-1]["tag"]
    kept = []
    for row in (row for row in rows if (row["run"], row["tag"]) == (run, tag)):
        while kept and kept[-1][0] >= int(row["step"]):
            kept.pop()
        kept.append((int(row["step"]), float(row["value"])))
    values = np.array([value for _, value in kept])

    quoted = tag.replace("'", "\\'")
    calls = [f"{call}('{quoted}')" for call in ["count", "last_step", "max", "min"]]
    count, step, *ends = tfev("get", corpus_log, "--run", run, *calls).lines
    assert (int(count), int(step)) == (len(kept), kept[-1][0])
    assert list(map(float, ends)) == pytest.approx([values.max(), values.min()], rel=1e-6, nan_ok=True)


@pytest.mark.parametrize(
    ("text", "column", "complaint"),
    [
        ("", 1, "expected a number"),
        ("loss <", 7, "expected a number"),
        ("1 + maen(loss)", 5, 'did you mean "mean"'),
        ("max(val acc)", 9, "needs quotes"),
        ("max(loss", 9, '")"'),
        ("max(loss))", 10, "expected an operator"),
        ("max('loss)", 5, "never closed"),
        ("loss = 1", 6, "=="),
        ("0 < loss < 1", 10, "do not chain"),
        ("not loss", 5, "expected a condition"),
        ("(loss < 1) + 1", 2, "expected a number"),
        ("mean(loss, 100)", 12, "last="),
        ("mean(loss, last=0)", 17, "1 or more"),
        ("mean(loss, to=1, to=2)", 21, "twice"),
        ("mean(loss, from=1.5)", 17, "whole number"),
        ("mean(loss, from=10m)", 17, "whole number"),
        ("at(loss)", 8, "a step"),
        ("quantile(loss, 99)", 16, "from 0 to 1"),
        ("ema(損失, decay=1)", 15, "below 1"),
    ],
)
def test_a_syntax_error_points_at_its_column(tfev, text, column, complaint):
    result = tfev("get", "log", text, status=2)
    assert f"column {column}: " in result.err
    assert complaint in result.err
    assert result.out == ""


def test_the_excerpt_has_a_caret(tfev):
    excerpt, caret = tfev("get", "log", "loss < 1 2", status=2).err.splitlines()[1:3]
    assert excerpt[caret.index("^")] == "2"
