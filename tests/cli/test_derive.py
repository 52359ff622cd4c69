"""--derive: a derived scalar must give what the same scalar, made by pandas and stored, gives."""

import math
from pathlib import Path

import numpy as np
import pandas
import pytest

from support import events as ev
from support.series import write

STEPS = np.arange(0, 600, 2)
TIMES = ev.T0 + STEPS
LOSS = pandas.Series(np.random.default_rng(0).integers(1, 99, len(STEPS)) / 8, STEPS)
DERIVE = ["--derive", "twice = 2 * loss", "--derive=total=cumsum(rolling(delta(twice), 4))"]


def curve(series):
    return (series.index, series.to_numpy(), ev.T0 + series.index)


def rows(tfev, *args, **how):
    result = tfev("dump", *args, **how)
    return [(row["tag"], int(row["step"]), float(row["value"])) for row in result.rows]


def surviving(points):
    """Of each tag, the points that no later one displaces."""
    curves = {}
    for tag, step, value in points:
        curves[tag] = [point for point in curves.get(tag, []) if point[0] < step] + [(step, value)]
    return curves


@pytest.mark.parametrize(
    "command",
    [
        "dump LOG",
        "dump LOG --wide -t t* --steps 100:200",
        "dump LOG -t total --last 3 -f jsonl",
        "get LOG mean(total) max(twice) --since " + str(ev.T0 + 500),
        "check LOG --finite --require total -e max(total)<0 -f csv",
        "compare LOG -f csv",
        "diff LOG LOG -f csv",
        "reduce LOG -x loss -f csv",
        "plot LOG -t total -o -",
    ],
)
def test_it_behaves_as_a_stored_scalar(tfev, command):
    total = (2 * LOSS).diff().rolling(4).mean().dropna().cumsum()
    write("stored", loss=curve(LOSS), twice=curve(2 * LOSS), total=curve(total))
    write("plain", loss=curve(LOSS))
    expected = tfev(*command.replace("LOG", "stored").split(), status=None)
    assert tfev(*command.replace("LOG", "plain").split(), *DERIVE, status=expected.status).out == expected.out
    assert expected.status in (0, 1)


def test_inspect_report_and_a_pipe(tfev):
    data = write("log", loss=[1, 2]).read_bytes()
    option = "--derive=ppl=exp(loss)"
    assert tfev("inspect", "log", option, "-f", "csv").column("tag") == ["loss", "ppl"]
    assert "ppl" in tfev("report", "log", option, "-o", "-").out
    assert rows(tfev, "-", option, "-t", "ppl", stdin=data) == [("ppl", 0, math.e), ("ppl", 1, math.exp(2))]


def test_it_is_not_linted(tfev):
    ev.write("log", *ev.series("loss", range(500)))
    assert tfev("verify", "log", "--lint", "--derive=ppl=exp(loss)").out == ""


def test_it_can_be_the_x(tfev):
    ev.write("log", ev.event(ev.hparams({"batch": 32})), *ev.series("loss", [3, 2]))
    option = "--derive=samples=step(loss) * hparam(batch)"
    assert tfev("reduce", "log", option, "--x", "samples", "-f", "csv").column("samples") == ["0", "32"]


def test_conditions_statistics_and_resumed_jobs(tfev):
    write("log", loss=([0, 1, 2, 1, 2, 3], [8, 90, 99, 4, 6, math.nan]))
    found = rows(tfev, "log", "-x", "loss", "--derive=rel=-loss / first(loss)", "--derive=low=loss < 5")
    assert str(found) == str(
        [("rel", 0, -1.0), ("rel", 1, -0.5), ("rel", 2, -0.75), ("rel", 3, math.nan)]
        + [("low", 1, 4.0), ("low", 3, math.nan)]
    )


def test_folded_runs(tfev):
    ev.write("log/a/train", *ev.series("epoch_loss", [3, 2]))
    ev.write("log/a/validation", *ev.series("epoch_loss", [4, 5]))
    options = ["--fold", "--derive=gap=validation/epoch_loss - train/epoch_loss"]
    assert tfev("get", "log", *options, "max(gap)").lines == ["3"]
    tfev("edit", "log", *options, "-o", "out")
    assert ev.scalars("out/a")["gap"] == [(0, 1), (1, 3)]


@pytest.mark.parametrize("command", ["edit", "merge", "repair"])
def test_rewrites_write_it(tfev, command):
    ev.write("log", *ev.series("loss", [0.5, 2]))
    tfev(command, "log", "-o", "out", "--derive=ppl=exp(loss)")
    assert ev.scalars("out") == {
        "loss": [(0, 0.5), (1, 2)],
        "ppl": [(0, ev.f32(math.exp(0.5))), (1, ev.f32(math.exp(2)))],
    }


def test_in_place_it_joins_the_last_file(tfev):
    first = ev.write("log/a", *ev.series("loss", [0.5]), name="tfevents.1").read_bytes()
    last = ev.write("log/a", *ev.series("loss", [2], first_step=1), name="tfevents.2").read_bytes()
    other = ev.write("log/b", *ev.series("acc", [1]))
    before = ev.snapshot("log")
    tfev("edit", "log", "--in-place", "--derive=sq=loss * loss")
    assert ev.scalars("log/a") == {"loss": [(0, 0.5), (1, 2)], "sq": [(0, 0.25), (1, 4)]}
    assert Path("log/a/tfevents.1").read_bytes() == first
    assert Path("log/a/tfevents.2").read_bytes().startswith(last)
    assert list(other.parent.iterdir()) == [other]
    tfev("edit", "--undo", "log")
    assert ev.snapshot("log") == before


def test_a_dump_of_events_imports_as_edit_would_write(tfev):
    ev.write("log", *ev.series("loss", [0.5, 2]))
    dumped = tfev("dump", "log", "-f", "events", "--derive=sq=loss * loss").data
    tfev("import", "-", "-o", "out", stdin=dumped)
    assert tfev("verify", "out", "--lint").out == ""
    assert ev.scalars("out")["sq"] == [(0, 0.25), (1, 4)]


def test_tensorboard_shows_what_edit_writes(tfev, board):
    ev.write("log", *ev.series("loss", [0.5, 2]))
    options = [
        "--derive=sq=loss * loss",
        "--derive=tokens=step(loss) + 2e9 + 1",
        "--shift-steps=5",
        "-x",
        "loss",
    ]
    assert "2000000001 at step 0 becomes 2000000000" in tfev("edit", "log", "-o", "out", *options).err
    assert board("out").scalars() == {"sq": [(5, 0.25), (6, 4)], "tokens": [(5, 2e9), (6, 2e9)]}


def test_a_baseline_is_derived_too_unless_it_has_the_tag(tfev):
    write("new", loss=[1, 2])
    write("old", loss=[1, 3])
    option = "--derive=sq=loss * loss"
    Path("golden.csv").write_text(tfev("dump", "old", option).out)
    for baseline in ("old", "golden.csv"):
        assert "4, but 9 in the baseline" in tfev("diff", "new", baseline, option, "-t", "sq", status=1).out
        assert tfev("get", "new", option, "--baseline", baseline, "baseline(sq) - sq").lines == ["5"]


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ("x=exp(los)", 'no tag "los"; did you mean "loss"'),
        ("x=loss*2", "a space on each side"),
        ("x=loss - late", "no step in common"),
        ("x=loss > 5", "loss > 5 never holds"),
    ],
)
def test_a_definition_without_points_passes_no_gate(tfev, definition, cause):
    write("log", loss=[1, 2], late=([7], [1]))
    assert cause in tfev("dump", "log", "--derive", definition).err
    assert cause in tfev("check", "log", "--derive", definition, status=1).out
    assert cause in tfev("diff", "log", "log", "--derive", definition, status=1).out
    assert cause in tfev("edit", "log", "-o", "out", "--derive", definition, status=3).err
    assert not Path("out").exists()


def test_one_warning_for_the_runs_that_lack_a_tag(tfev):
    write("log/a", loss=[1])
    write("log/b", acc=[1])
    write("log/c", acc=[1])
    ev.write("log")
    result = tfev("dump", "log", "--derive=x=2 * loss", "-t", "x")
    assert result.column("run") == ["a"]
    assert result.err.count("\n") == 1
    assert "in 2 of 4 runs, such as b" in result.err


@pytest.mark.parametrize(
    ("options", "status", "complaint"),
    [
        (["exp(loss)"], 2, "NAME=EXPR"),
        (["=loss"], 2, "NAME=EXPR"),
        (["loss <= 3"], 2, "NAME=EXPR"),
        (["x=1 + 2"], 2, "expected a series"),
        (["x=exp(loss"], 2, '")"'),
        (["x=baseline(loss)"], 2, "baseline"),
        (["x=loss", "--derive", "x=acc"], 3, "already has a tag"),
        (["x=* + 1"], 2, 'matches "acc" and "loss"'),
        (["acc=loss"], 3, "already has a tag"),
    ],
)
def test_refusals(tfev, options, status, complaint):
    write("log", loss=[1], acc=[1])
    assert complaint in tfev("dump", "log", "--derive", *options, status=status).err


@pytest.mark.parametrize("rule", ["resume", "purge"])
def test_following_ends_with_the_same_series(tfev, rule):
    """The padding spreads the points over many reads, and the job goes back twice."""
    events = []
    for first, last, scale in [(0, 300, 1), (200, 280, 2), (270, 400, 3)]:
        events.append(ev.start_marker(first))
        for step in range(first, last):
            events += [
                ev.scalar("a", step % 7 * scale, step),
                ev.event(ev.text("pad", "x" * 2000), step=step),
            ]
            events += [ev.scalar("b", step * scale, step)] * (step % 3 == 0)
    data = ev.write("log", *events).read_bytes()
    options = [
        "--derive=sum=cumsum(a + b)",
        "--derive=next=delta(sum) / first(b, from=3)",
        "-t",
        "sum",
        "-t",
        "next",
    ]
    whole = surviving(rows(tfev, "log", *options))
    if rule == "resume":
        assert surviving(rows(tfev, "-", "--follow", *options, stdin=data)) == whole
    else:
        when = f"next == {whole['next'][-1][1]} and count(sum) == {len(whole['sum'])}"
        command = ["--overlap", rule, "--when", when, "--", "echo", "met"]
        assert tfev("watch", "-", *options, *command, stdin=data).lines == ["met"]
    assert len(whole["sum"]) == 134


def test_a_growing_file(tfev):
    path = ev.write("log", *ev.series("a", [1, 2]))
    job = tfev.start("dump", "log", "--follow", "--interval", "0.01", "--derive=d=cumsum(a) + 100", "-t", "d")
    job.wait_for(",103\n")
    ev.append(path, ev.frame(ev.scalar("a", 4, 2)))
    job.wait_for(",107\n")
    assert job.so_far().column("value") == ["101", "103", "107"]


def test_a_chart_that_follows(tfev):
    ev.write("log", *ev.series("a", [1, 2]))
    tfev.start("plot", "log", "--follow", "--derive=d=a + 100", "-t", "d").wait_for("102")


def test_following_reads_a_whole_trial_before_it_misses_a_tag(tfev):
    ev.write("log/train", *ev.series("loss", [1, 2]))
    ev.write("log/validation", *ev.series("loss", [4, 4]))
    derive = ["--derive=gap=validation/loss - train/loss", "--derive=never=nope * 2"]
    job = tfev.start("dump", "log", "--follow", "--fold", *derive)
    job.wait_for("--derive never gives no point for now")
    assert "--derive gap" not in job.so_far().err


def test_following_inherits_hparams_whenever_they_come(tfev):
    tfev("hparams", "size=4", "-o", "log/keras")
    paths = [ev.write(f"log/{run}", ev.scalar("a", 1)) for run in ["keras/train", "torch"]]
    job = tfev.start("dump", "log", "-F", "--interval", 0.01, "--derive=d=a * hparam(size)", "-t", "d")
    job.wait_for("run torch: --derive d gives no point for now")
    tfev("hparams", "size=5", "-o", "log/torch/1798166200.123456")
    job.wait_for(",5\n")
    ev.append(paths[0], ev.frame(ev.scalar("a", 2, 1)))
    job.wait_for(",8\n")
    assert job.so_far().column("value") == ["4", "5", "8"] and "keras/train" not in job.so_far().err


def test_a_nan_is_no_threshold_reached(tfev):
    write("log", loss=[5, 4, math.nan, 3])
    gate = ["check", "log", "--derive=low=loss < 1", "-e", "first_step(low) < 10"]
    assert tfev(*gate, status=1).lines == [
        "FAIL derive: --derive low is undecided in run ., as it meets a NaN at step 2"
    ]
    tfev("check", "log", "--derive=low=loss < 5", "-e", "first_step(low) == 1", "--steps", ":1")


class TestOneNameForSeveralTags:
    NAMES = ("--derive=acc=val_acc", "--derive=acc=percent / 100")

    @pytest.fixture(autouse=True)
    def runs(self):
        write("log/a", acc=[0.5])
        write("log/b", val_acc=[0.25])
        write("log/c", percent=[75])

    def test_each_run_gets_it_in_its_own_way(self, tfev):
        result = tfev("compare", "log", *self.NAMES, "-e", "acc", "-f", "csv")
        assert (result.column("acc"), result.err) == (["0.5", "0.25", "0.75"], "")

    def test_only_a_run_without_any_gets_a_warning(self, tfev):
        assert "no point in 1 of 3 runs, such as c" in tfev("dump", "log", self.NAMES[0]).err

    @pytest.mark.parametrize("sides", ["ab", "ba"])
    def test_either_side_of_a_diff_may_need_it(self, tfev, sides):
        logs = [f"log/{side}" for side in sides]
        result = tfev("diff", *logs, self.NAMES[0], "-t", "acc", "--atol", 0.25)
        assert result.out + result.err == ""

    def test_a_calculation_that_no_run_uses_fails_a_gate(self, tfev):
        assert "derive" in tfev("check", "log/a", "--derive", "acc=ac * 2", "-e", "acc < 1", status=1).out

    @pytest.mark.parametrize(("run", "value"), [("a", "0.5"), ("b", "0.25"), ("c", "0.75")])
    def test_following(self, tfev, run, value):
        data = ev.files(f"log/{run}")[0].read_bytes()
        result = tfev("dump", "-", "--follow", *self.NAMES, "-t", "acc", stdin=data)
        assert (result.column("value"), result.err) == ([value], "")

    def test_following_refuses_two_ways(self, tfev):
        data = ev.frame(ev.scalar("val_acc", 1), ev.scalar("acc", 1))
        assert "already has" in tfev("dump", "-", "--follow", *self.NAMES, stdin=data, status=3).err
