"""Series in expressions. Expected values come from NumPy, or are worked out by hand."""

import math

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from support import events as ev
from support.series import smoothed, write

NAN, INF = math.nan, math.inf

# Long enough for several blocks, with steps that only partly meet.
RANDOM = np.random.default_rng(0)
STEPS = np.arange(0, 2600, 2)
LOSS = 2 + 3 * np.exp(-STEPS / 500) + RANDOM.normal(0, 0.05, len(STEPS))
TIMES = ev.T0 + np.cumsum(RANDOM.uniform(0.5, 2, len(STEPS)))
TOKENS = np.cumsum(RANDOM.integers(4000, 4100, len(STEPS)))
VAL_STEPS = np.arange(3, 3000, 3)
VAL = 2.2 + RANDOM.normal(0, 0.1, len(VAL_STEPS))
SHARED, IN_LOSS, IN_VAL = np.intersect1d(STEPS, VAL_STEPS, return_indices=True)
GAP = VAL[IN_VAL] - LOSS[IN_LOSS]
RATE = np.diff(TOKENS) / np.diff(TIMES)

EXPECTED = {
    "max(val/loss - loss)": GAP.max(),
    "argmin(val/loss - loss)": SHARED[GAP.argmin()],
    "count(val/loss - loss)": len(SHARED),
    "median(abs(loss - val/loss) / loss)": np.median(np.abs(GAP) / LOSS[IN_LOSS]),
    "sum(1 + 2 * loss - (loss - 1) / 4)": np.sum(1 + 2 * LOSS - (LOSS - 1) / 4),
    "mean(exp(loss), last=100)": np.exp(LOSS[-100:]).mean(),
    "mean(exp(-loss), last=1100)": np.exp(-LOSS[-1100:]).mean(),
    "sum(log(loss) + log2(loss) * log10(sqrt(loss)))": np.sum(
        np.log(LOSS) + np.log2(LOSS) * np.log10(LOSS**0.5)
    ),
    "sum(pow(loss, 3) - pow(2, loss))": np.sum(LOSS**3 - 2**LOSS),
    "sum(round(loss) + round(loss, 2))": np.sum(LOSS.round() + LOSS.round(2)),
    "exp(loss) + sqrt(4) + round(2.5) + round(1250, -2)": np.exp(LOSS[-1]) + 2 + 2 + 1200,
    # Conditions
    "count(loss > 3)": np.sum(LOSS > 3),
    "count(loss > 30)": 0,
    "count(3 < loss and not loss > 4 or loss < 1.9)": np.sum((LOSS > 3) & (LOSS <= 4) | (LOSS < 1.9)),
    "count(val/loss > loss)": np.sum(GAP > 0),
    "first_step(loss < 2.6)": STEPS[LOSS < 2.6][0],
    "last_step(loss > 2.6)": STEPS[LOSS > 2.6][-1],
    "mean(2.6 > loss)": LOSS[LOSS < 2.6].mean(),
    "count(loss > 2, last=100)": np.sum(LOSS[-100:] > 2),
    "count(loss > 2, last=1200)": np.sum(LOSS[-1200:] > 2),
    "count(loss > mean(loss) + 2 * std(loss))": np.sum(LOSS.mean() + 2 * LOSS.std() < LOSS),
    "max(delta(step(loss > 2.1)))": np.diff(STEPS[LOSS > 2.1]).max(),
    # Numbers as expressions, and shares
    "at(tokens, first_step(loss < 2.6))": TOKENS[LOSS < 2.6][0],
    "at(tokens, argmin(loss))": TOKENS[LOSS.argmin()],
    "at(tokens, step=last_step(loss) - 2)": TOKENS[-2],
    "mean(loss, from=last_step(loss) / 4, to=1000 + 0.5)": LOSS[(STEPS >= 649.5) & (STEPS <= 1000)].mean(),
    "mean(loss, last=count(loss) / 3)": LOSS[-434:].mean(),
    "quantile(loss, 1 - 0.1)": np.quantile(LOSS, 0.9),
    "count(loss, last=2 * 1m)": np.sum(TIMES[-1] - 120 <= TIMES),
    "count(loss, last=duration(loss) / 2)": np.sum((TIMES[0] + TIMES[-1]) / 2 <= TIMES),
    "mean(loss, last=10%)": LOSS[-130:].mean(),
    "mean(loss, first=50%, last=2 * 5%)": LOSS[585:650].mean(),
    "count(loss, to=1998, last=1.1%)": 11,
    "count(loss, last=0.001%)": 1,
    "mean(loss, last=100%)": LOSS.mean(),
    # Functions of series, and the new statistics
    "mean(rate(tokens), last=10%)": RATE[-130:].mean(),
    "std(delta(loss))": np.diff(LOSS).std(),
    "first_step(delta(loss))": STEPS[1],
    "delta(tokens)": TOKENS[-1] - TOKENS[-2],
    "at(cumsum(loss), 600)": np.cumsum(LOSS)[300],
    "sum(smooth(loss, 0.9))": smoothed(LOSS, 0.9).sum(),
    "min(smooth(loss))": smoothed(LOSS, 0.6).min(),
    "std(rolling(loss, 7))": sliding_window_view(LOSS, 7).mean(axis=1).std(),
    "sum(rolling(loss, 100 * 3))": sliding_window_view(LOSS, 300).mean(axis=1).sum(),
    "sum(rolling(loss, 1))": LOSS.sum(),
    "sum(step(loss))": STEPS.sum(),
    "mean(elapsed(loss))": np.mean(TIMES - TIMES[0]),
    "sd(loss)": LOSS.std(ddof=1),
    "sd(loss, last=1)": NAN,
    "slope(loss)": np.polyfit(STEPS, LOSS, 1)[0],
    "slope(log(loss), last=25%)": np.polyfit(STEPS[-325:], np.log(LOSS[-325:]), 1)[0],
    "duration(loss, from=10)": TIMES[-1] - TIMES[5],
    "duration(loss > 3)": np.ptp(TIMES[LOSS > 3]),
}


def values(tfev, *expressions, log="log"):
    return tfev("get", log, *expressions).lines


def failure(tfev, rule, *options):
    """The step and the message of the only failure."""
    rows = tfev("check", "log", "-e", rule, *options, "-f", "json", status=1).json
    (row,) = [row for row in rows if row["status"] == "fail"]
    return row["step"], row["message"]


def test_values_agree_with_numpy(tfev):
    write("log", loss=(STEPS, LOSS, TIMES), tokens=(STEPS, TOKENS, TIMES), **{"val/loss": (VAL_STEPS, VAL)})
    together = dict(zip(EXPECTED, map(float, values(tfev, *EXPECTED)), strict=True))
    assert together == pytest.approx(EXPECTED, rel=1e-9, nan_ok=True)

    # Wall times are kept only if some expression needs them.
    for text in EXPECTED:
        if any(word in text for word in ("rate", "elapsed", "duration", "1m")):
            assert float(*values(tfev, text)) == pytest.approx(EXPECTED[text])


def test_every_released_tag_keeps_its_meaning(tfev, released):
    tags = [
        "a+b",
        "a-b",
        "a/b",
        "a<3",
        "-a",
        "1",
        "1e3",
        "10m",
        "and",
        "not",
        "inf",
        "50%",
        "-",
        "exp",
        "step",
    ]
    write("log", a=[100], b=[200], **{tag: [i, i / 2] for i, tag in enumerate(tags)})
    texts = [f"{call}({tag})" for tag in tags for call in ("max", "count")]
    texts += ["max( a+b , last=1 )", "exp + step", "abs(-a)", "at(1, - 0)"]
    assert values(tfev, *texts) == values(released, *texts)
    assert values(tfev, "max(a+b + 1)", "max('1' + 1)", "max(1 + a)", "max(- a)") == ["1", "6", "101", "-100"]


def test_values_are_seen_as_printed_and_integers_stay_exact(tfev):
    big = 2**60
    ev.write("log", *ev.series("x", [0.1, 0.2]), *(ev.scalar("far", i, step=big + i) for i in range(3)))
    texts = [
        "count(x <= 0.1)",
        "first(x * 1)",
        "last(step(far) + 1)",
        "at(far, argmax(far) - 1)",
        "slope(far)",
    ]
    assert values(tfev, *texts) == ["1", "0.1", str(big + 3), "1", "1"]


def test_what_is_not_finite_leaves_no_trace_once_it_has_passed(tfev):
    write("log", x=[1e30, NAN, INF, 1, 2, 3], y=[1, NAN, 3])
    assert values(tfev, "nonfinite(rolling(x, 2))", "mean(rolling(x, 2), from=4)") == ["3", "2"]
    assert float(*values(tfev, "smooth(y, 0.5)")) == pytest.approx(smoothed([1, NAN, 3], 0.5)[-1])


@pytest.mark.parametrize(
    ("rule", "step", "cause"),
    [
        ("count(norm > 10) <= 1", 2, "is 2, not <= 1; norm > 10 first holds at step 2"),
        ("max(norm - loss) < 5", 2, "is 28, not < 5; it first fails at step 2, and is worst at step 3"),
        ("5 > max(norm - loss, from=3)", 3, "first fails at step 3"),
        ("min(loss - norm) > -5", 2, "first fails at step 2"),
        ("not max(norm - loss) >= 5", 2, "first fails at step 2"),
        (
            "max(loss - late) < 1",
            None,
            "loss (steps 0 to 4) and late (steps 10 to 11) have no step in common",
        ),
        ("count(loss > late) == 0", None, "no step in common"),
        ("not count(delta(loss - late) > 0) > 0", None, "no step in common"),
        ("first_step(loss < 0.5) < 100", None, "loss < 0.5 never holds"),
        ("at(norm, first_step(loss < 0.5)) < 100", None, "loss < 0.5 never holds"),
        ("count(delta(loss < 0.5)) == 0", None, "loss < 0.5 never holds"),
        ("count(broken > 10) == 0", 1, "broken > 10 is undecided, as it meets a NaN at step 1"),
        ("count(not broken < 10) == 0", 1, "NaN"),
        ("count(loss > 0 or broken > 0) > 0", 1, "NaN"),
        ("count(broken > 10) == 0 or loss > 0", 1, "NaN"),
        ("first_step(broken > 2) < 100", 1, "NaN"),
        ("min(step(broken > 2)) < 100", 1, "NaN"),
        ("max(broken - loss) < 100", 1, "broken - loss is NaN at step 1"),
        ("max(pow(broken, 0)) < 100", 1, "NaN"),
        ("count(loss > max(broken)) == 0", 1, "max(broken) is NaN"),
        ("at(loss, argmin(broken)) > 0", 1, "argmin(broken) is NaN"),
        ("min(rate(frozen)) > 0", 1, "NaN"),
        ("count(nrm > 10) == 0", None, 'no tag "nrm"; did you mean "norm"'),
        ("count(norm>10) == 0", None, "an operator needs a space on each side"),
        ("count(norm > 10, from=50) == 0", None, "is empty; the series has steps 0 to 4"),
        ("max(rolling(loss, 6)) < 100", None, "needs more than the 5 points"),
        ("at(late, argmin(loss)) > 0", None, "late has no point at step 4; it has steps 10 to 11"),
        ("at(loss, 1 / 2) > 0", None, "1 / 2 is 0.5, but at(loss, 1 / 2) needs a step"),
        ("mean(loss, last=count(loss > 9)) > 0", None, "needs a count of 1 or more"),
    ],
)
def test_the_gate_fails_closed_and_says_why(tfev, rule, step, cause):
    write(
        "log",
        loss=[5, 4, 3, 2, 1],
        norm=[1, 1, 11, 30, 1],
        broken=[1, NAN, 3],
        late=([10, 11], [1, 1]),
        frozen=([0, 1], [1, 2], [ev.T0, ev.T0]),
    )
    found_step, message = failure(tfev, rule)
    assert cause in message
    assert found_step == step


def test_a_nan_that_is_not_met_decides_nothing(tfev):
    write("log", x=[1, NAN, 3])
    assert values(tfev, "first_step(x < 2)", "count(x > 2, last=1)", "count(x > 2) == 1") == ["0", "1", "0"]
    for text, cause in [("count(x > 2)", "NaN at step 1"), ("first_step(x > 5, from=2)", "never holds")]:
        result = tfev("get", "log", text, status=1)
        assert (result.out, cause in result.err) == ("", True)


def test_only_a_nan_that_failed_no_rule_gets_a_warning(tfev):
    write("log", x=[1, NAN, 3])
    assert "only with --finite" in tfev("check", "log", "-e", "first_step(x < 2) == 0").err
    assert tfev("check", "log", "-e", "count(x > 5) == 0", status=1).err == ""


def test_series_follow_the_selectors_and_the_overlap_rule(tfev):
    write("log", a=([0, 1, 2, 1, 2], [1, 50, 90, 2, 4]), b=[1, 1, 1])
    assert values(tfev, "sum(a - b)", "max(delta(a))") == ["4", "2"]
    assert values(tfev, "--steps", "1:", "cumsum(a)") == ["6"]
    assert values(tfev, "--overlap", "all", "count(a > 3)") == ["3"]
    assert "goes back from step 2 to 1" in failure(tfev, "max(a - b) < 99", "--overlap", "all")[1]
    assert 'no point of "a" in the selected range' in failure(tfev, "count(a > 3) == 0", "--steps", "7:")[1]


def test_globs_hparams_baselines_and_other_kinds(tfev):
    for run, scale in [("log/a", 1), ("log/b", 2), ("old/a", 1), ("old/b", 1)]:
        pictures = [ev.event(ev.text("note", "x"), step=step) for step in range(4)]
        losses = [*ev.series("l/x", [4 * scale, 2]), *ev.series("l/y", [1, 3])]
        ev.write(run, ev.event(ev.hparams({"batch": 8 * scale})), *losses, *pictures)
    texts = ["max(l/* * hparam(batch))", "max(l/x - baseline(l/x))", "first_step(note, last=50%)"]
    result = tfev("compare", "log", "--baseline", "old", "-f", "csv", *(f"--expr={text}" for text in texts))
    assert result.lines == [
        "run,batch,max(l/x * hparam(batch)),max(l/y * hparam(batch)),max(l/x - baseline(l/x)),"
        '"first_step(note, last=50%)"',
        "a,8,32,24,0,2",
        "b,16,128,48,4,2",
    ]


def test_watch(tfev):
    stream = ev.frame(*ev.series("norm", [1, 20, 1, 30, 40]))
    command = ["--", "sh", "-c", "echo $TFEV_EVENT_VALUE"]
    assert tfev("watch", "-", "--when", "count(norm > 10) >= 2", *command, stdin=stream).lines == ["2"]


def test_watch_follows_a_job_that_goes_back(tfev):
    points = [("a", 0, 5), ("b", 0, 1), ("a", 1, 9), ("b", 1, 1), ("a", 1, 2), ("a", 2, 30), ("b", 2, 1)]
    stream = ev.frame(*(ev.scalar(tag, value, step) for tag, step, value in points))
    command = ["--", "sh", "-c", "echo $TFEV_EVENT_VALUE"]
    assert tfev("watch", "-", "--when", "sum(a - b, last=2) > 10", *command, stdin=stream).lines == [
        "12",
        "30",
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("max(1 + 2)", "expected a series"),
        ("max(mean(loss))", "expected a series"),
        ("sum((loss > 1) * 2)", "this is a condition"),
        ("max(2*abs(loss))", "a space on each side"),
        ("mean(loss, last=101%)", "up to 100%"),
        ("mean(loss, from=10%)", "only first= and last="),
        ("rolling(loss)", "a number of points"),
        ("rolling(loss, 0)", "1 or more"),
        ("smooth(loss, 1)", "below 1"),
        ("delta(loss, last=5)", "a window belongs to a statistic"),
        ("pow(loss)", '","'),
        ("at(loss, loss < 1)", "this is a condition"),
        ("ema(loss, dekay=0.5)", "decay="),
        ("max(" + "delta(" * 200 + "x" + ")" * 201, "past the limit"),
    ],
)
def test_syntax_errors(tfev, text, complaint):
    assert complaint in tfev("get", "log", text, status=2).err


def test_a_first_offender_that_is_the_worst_is_named_once(tfev):
    write("log", x=[1, 9, 2])
    assert tfev("check", "log", "-e", "max(x * 2) < 5", status=1).lines[0].endswith("first fails at step 1")
