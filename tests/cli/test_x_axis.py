"""--x TAG: a rising scalar in the place of the step; and diff's --align interp and --smooth."""

import math

import numpy as np
import pytest

from support import charts
from support import events as ev
from support.series import smoothed, write


def training(log, batch, steps, bump=None):
    """A loss that is linear in the tokens."""
    steps = np.arange(1, steps + 1)
    loss = 10 - steps * batch / 1024
    if bump:
        loss[bump - 1] += 5
    write(log, tokens=(steps, steps * batch), loss=(steps, loss))


def failures(tfev, *options, keys=("rule", "step")):
    result = tfev("diff", "new", "old", *options, "-f", "json", status=None)
    found = [tuple(row[key] for key in keys) for row in result.json if row["status"] == "fail"]
    result.expect(1 if found else 0)
    return found


def test_reduce_lines_runs_up_by_tokens(tfev):
    write("log/a", tokens=([0, 1, 2, 3], [0, 10, 20, 30]), loss=([0, 1, 2, 3], [8, 6, 5, 1]))
    write("log/b", tokens=([0, 1], [0, 25]), loss=([0, 1], [4, 3]))
    rows = tfev("reduce", "log", "--x", "tokens", "--align", "interp", "--op", "mean,n", "-f", "csv").rows
    grid = [0, 10, 20, 25]
    both = (np.interp(grid, [0, 10, 20, 30], [8, 6, 5, 1]) + np.interp(grid, [0, 25], [4, 3])) / 2
    assert [(row["tag"], row["tokens"]) for row in rows] == [("loss", str(x)) for x in [*grid, 30]]
    assert [float(row["mean"]) for row in rows] == pytest.approx([*both, 1])

    tfev("reduce", "log", "--x", "tokens", "--align", "interp", "--op", "mean", "-o", "out")
    assert [step for step, _ in ev.scalars("out/mean")["loss"]] == [*grid, 30]


def test_x_is_interpolated_across_blocks_and_never_extrapolated(tfev):
    known, asked = np.arange(10, 6000, 10), np.arange(3, 6100, 7)
    write("log", flops=(known, known**2 * 1e15), loss=(asked, asked))
    result = tfev("reduce", "log", "--x", "flops", "--op", "mean", "-f", "csv")
    inside = asked[(asked >= known[0]) & (asked <= known[-1])]
    assert [float(x) for x in result.column("flops")] == pytest.approx(
        np.interp(inside, known, known**2 * 1e15)
    )
    assert result.column("mean") == [str(step) for step in inside]
    assert f"left out {len(asked) - len(inside)} points" in result.err
    assert "too large for a step" in tfev("reduce", "log", "--x", "flops", "-o", "out", status=3).err


def test_fractions_print_but_must_not_share_a_step(tfev):
    write("log", epoch=[-0.25, 0, 0.25], loss=[3, 2, 1])
    assert tfev("reduce", "log", "--x", "epoch", "-f", "csv").column("epoch") == ["-0.25", "0", "0.25"]
    assert "the same step" in tfev("reduce", "log", "--x", "epoch", "-o", "out", status=3).err


@pytest.mark.parametrize("rule", ["resume", "last"])
def test_x_follows_a_resumed_job(tfev, rule):
    write("log", tokens=([0, 1, 2, 1, 2], [0, 50, 90, 10, 20]), loss=([0, 2, 1, 2], [5, 9, 4, 3]))
    result = tfev("reduce", "log", "--x", "tokens", "--overlap", rule, "--op", "max", "-f", "csv")
    assert result.lines[1:] == ["loss,0,5", "loss,10,4", "loss,20,3"]


@pytest.mark.parametrize(
    "command", ["plot log", "report log -o out.html", "reduce log -f csv", "diff log log"]
)
@pytest.mark.parametrize(
    ("tag", "cause"),
    [("loss", "falls from 3 to 2 at step 1"), ("odd", "is nan at step 2"), ("lozs", 'did you mean "loss"')],
)
def test_a_scalar_that_cannot_be_x(tfev, command, tag, cause):
    write("log", loss=[3, 2, 1], odd=[1, 2, math.nan])
    assert cause in tfev(*command.split(), "--x", tag, status=3).err


@pytest.mark.parametrize("smoothing", [[], ["--smooth", "0.000001"]])
def test_plot(tfev, smoothing):
    write("log", epoch=([0, 10], [0.5, 2.5]), loss=([0, 5, 10], [3, 1, 2]))
    (chart,) = charts.in_picture(tfev("plot", "log", "--x", "epoch", "-o", "-", *smoothing).data)
    assert chart.strokes() == pytest.approx(np.array([[(0.5, 3), (1.5, 1), (2.5, 2)]]), abs=0.02)


def test_diff_across_batch_sizes(tfev):
    training("new", 48, 33)
    training("old", 64, 25)
    assert ("values", 1) in failures(tfev, "-t", "loss", "--rtol", "1e-3")
    assert failures(tfev, "--x", "tokens") == [("missing-steps", 1), ("extra-steps", 1)]
    assert failures(tfev, "--x", "tokens", "--align", "interp", "--rtol", "1e-9") == []


def test_diff_names_the_step_and_the_x(tfev):
    training("new", 48, 33, bump=7)
    training("old", 64, 25)
    ((step, baseline, message),) = failures(
        tfev, "--x", "tokens", "--align", "interp", "--atol", "1", keys=("step", "baseline", "message")
    )
    assert (step, baseline) == (7, pytest.approx(10 - 7 * 48 / 1024))
    assert "at tokens 336" in message


@pytest.mark.parametrize(
    ("steps", "options", "expected"),
    [
        (32, [], [("missing-steps", 25)]),
        (16, [], [("missing-steps", 13)]),
        (16, ["--allow-missing"], []),
        (34, [], []),
        (35, [], [("extra-steps", 35)]),
    ],
)
def test_interpolation_excuses_only_the_spacing(tfev, steps, options, expected):
    training("new", 48, steps)
    training("old", 64, 25)
    assert failures(tfev, "--x", "tokens", "--align", "interp", "--atol", "1e-9", *options) == expected


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (([5, 15], [1, 1]), []),
        (([5, 15], [1, math.nan]), [("values", 15)]),
        (([5, 15, 25], [1, 1, math.nan]), [("extra-steps", 25)]),
        (([21, 22], [1, 1]), [("no-common-steps", None)]),
    ],
)
def test_interpolation_fails_closed(tfev, new, expected):
    write("new", loss=new)
    write("old", loss=([0, 10, 20], [1, 1, 1]))
    assert failures(tfev, "--align", "interp") == expected


def test_points_without_x_hide_nothing(tfev):
    for log in ("new", "old"):
        write(f"{log}/a", tokens=[1, 2], loss=[1, 1, math.nan if log == "new" else 1])
        write(f"{log}/b", loss=[1, 1])
    found = failures(tfev, "--x", "tokens", keys=("run", "rule", "step"))
    assert found == [("a", "no-x", 2), ("b", "no-x", None), ("b", "no-x", None)]


def test_smoothing_is_tensorboards(tfev):
    ours = 2 + np.random.default_rng(0).normal(0, 0.1, 600)
    ours[300] = math.inf
    write("new", loss=ours)
    write("old", loss=np.where(np.isinf(ours), ours, 2))
    gaps = np.abs(smoothed(ours, 0.9) - 2)
    gaps[300] = 0
    found = failures(
        tfev, "--smooth", "0.9", "--skip-first", "20", "--atol", "0.04", keys=("step", "largest")
    )
    assert found == [(20 + np.argmax(gaps[20:] > 0.04), pytest.approx(gaps[20:].max()))]
    assert failures(tfev, "--smooth", "0.9", "--skip-first", "20", "--atol", "0.1") == []


@pytest.mark.parametrize(("batch", "steps"), [(32, 50), (128, 12)])
def test_smoothing_makes_neither_spacing_lag(tfev, batch, steps):
    options = ["--x", "tokens", "--align", "interp", "--smooth", "0.9", "--allow-missing"]
    training("old", 64, 25)
    training("new", batch, steps)
    assert failures(tfev, *options, "--rtol", "1e-9") == []


def test_skipped_points_count_in_the_smoothing_of_interpolated_ones(tfev):
    steps, ours, theirs = np.arange(5), [9, 4, 4, 3, 1], [8, 2, 2]
    write("new", loss=(steps, ours))
    write("old", loss=(steps[::2], theirs))
    expected = smoothed(ours, 0.5)[1], smoothed(np.interp(steps, steps[::2], theirs), 0.5)[1]
    options = ["--align", "interp", "--smooth", "0.5", "--skip-first", "1"]
    assert failures(tfev, *options, keys=("value", "baseline")) == [pytest.approx(expected)]


@pytest.mark.parametrize(("operands", "side"), [("early whole", "log"), ("whole early", "baseline")])
def test_diff_says_which_side_has_points_without_x(tfev, operands, side):
    ev.write("whole", *ev.series("loss", [2, 1], 1), *ev.series("tokens", [10, 20], 1))
    ev.write("early", *ev.series("loss", [3, 2, 1]), *ev.series("tokens", [10, 20], 1))
    assert f"the {side}: --x: left out 1 point" in tfev("diff", *operands.split(), "--x", "tokens").err


@pytest.mark.parametrize(
    ("steps", "options", "is_suggested"),
    [(range(0, 7, 2), [], True), (range(3), [], False), (range(0, 7, 2), ["--allow-missing"], False)],
)
def test_diff_suggests_interpolation_for_other_spacings(tfev, steps, options, is_suggested):
    ev.write("golden", *ev.series("loss", [1] * 7))
    ev.write("new", *(ev.scalar("loss", 1, step) for step in steps))
    result = tfev("diff", "new", "golden", *options, status=0 if options else 1)
    assert ("--align interp" in result.err) == is_suggested
