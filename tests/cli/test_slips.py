"""Slips of the hand that are valid commands: each must be refused, or pointed out."""

from pathlib import Path

import numpy as np
import pytest

from support import events as ev

TABLE = "step,loss,acc\n0,4,1\n1,3,2\n"


@pytest.fixture(autouse=True)
def inputs(tfev):
    ev.write("log", ev.version(), *ev.series("loss", [4, 3]), *ev.series("acc", [1, 2]))
    ev.write("weights", ev.version(), ev.event(ev.histogram("w", [1, 2, 3])))
    Path("table.csv").write_text(TABLE)
    Path("picture.png").write_bytes(ev.png())
    np.savez("arrays.npz", kernel=np.ones(3), bias=np.ones(2))


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        ("get min(loss) log", 3, "the LOG comes before the expressions"),
        ("check log loss<1", 3, "needs -e"),
        ("compare log min(loss)", 3, "needs -e"),
        ("check arrays.npz -e bias<1", 2, "only --finite applies"),
        ("plot log loss", 3, "needs --tag"),
        ("text note hello -o new", 3, "from a FILE or from stdin"),
        ("plot log -x time", 0, "write --x time"),
        ("plot log -x tokens", 0, "write --x tokens"),
        ("diff log log -x train/epoch", 0, "write --x train/epoch"),
        ("reduce log -x tokens -f csv", 0, "write --x tokens"),
        ("diff log --baseline log", 2, "the second argument"),
        ("diff log log --rtol 5%", 2, "--rtol 0.05"),
        ("check log --x tokens", 2, "tfev diff --x"),
        ("compare log --rename a=b", 2, "--derive NEW=OLD"),
        ("tail log", 2, "dump --follow"),
        ("watch log", 2, "plot --follow"),
        ("get log isnan(loss)", 2, "nonfinite(TAG)"),
        ("summarize arrays.npz", 2, "-f table"),
        ("dump log -o out.csv", 2, "write > FILE"),
        ("dump log -x los", 0, 'did you mean "loss"'),
        ("dump weights", 0, "--kind"),
        ("scalar -o loss=1 acc=2", 0, "-o lacks its value"),
        ("import table.csv --key loss --key ac -o new", 0, 'did you mean "acc"'),
        ("import table.csv --step 100 -o new", 0, '"step" is a tag'),
        ("import table.csv --time t -o new", 2, "write --time-col t"),
        ("histogram table.csv --step _step -o new", 2, "write --step-col _step"),
        ("summarize arrays.npz --key bias --key kernal -o new", 0, 'did you mean "kernel"'),
        ("pr-curve arrays.npz --labels y --scores p -o new", 3, "that --labels or --scores selects"),
        ("image picture.png --zoom 4 -o new", 0, "stored as it is"),
        ("edit log --rename loss=acc -o new", 0, 'more than one tag becomes "acc"'),
        ("merge log --concat -o new", 0, "--concat joined nothing"),
    ],
)
def test_is_pointed_out(tfev, command, status, said):
    assert said in tfev(*command.split(), status=status).err


@pytest.mark.parametrize(
    "command", ["dump log -x debug/*", "diff log log --exclude tokens", "scalar -o sweep/lr=0.1 acc=2"]
)
def test_what_scripts_do_on_purpose_is_not(tfev, command):
    assert tfev(*command.split()).err == ""


@pytest.mark.parametrize("command", ["scalar a=1 --time t", "import table.csv --step 1.5"])
def test_a_column_is_suggested_only_where_one_could_be_meant(tfev, command):
    assert "-col" not in tfev(*command.split(), "-o", "new", status=2).err


def test_an_empty_variable_is_no_log(tfev):
    assert "empty" in tfev("inspect", "", status=2).err


def test_a_mistyped_tag_does_not_empty_a_log_in_place(tfev):
    before = ev.snapshot("log")
    assert 'did you mean "loss"' in tfev("edit", "log", "--in-place", "-t", "los", status=3).err
    assert ev.snapshot("log") == before


def test_a_report_does_not_replace_a_table(tfev):
    tfev("report", "log", "-o", "table.csv", status=2)
    assert Path("table.csv").read_text() == TABLE


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_dump_of_histograms_is_not_imported_as_scalars(tfev, form):
    Path("dump").write_bytes(tfev("dump", "weights", "-k", "histogram", "-f", form).data)
    assert "--format events" in tfev("import", "dump", "-o", "new", status=3).err
    assert not Path("new").exists()


def test_numbers_in_a_column_of_text_are_not_dropped_silently(tfev):
    Path("notes.csv").write_text("step,a,note\n1,2,x\n2,3,y\n3,4,5\n4,5,z\n")
    assert '"note" is mostly text, so its 1 number' in tfev("import", "notes.csv", "-o", "new").err


def test_a_file_without_arrays_of_numbers_does_not_pass_as_finite(tfev):
    np.savez("names.npz", names=np.array(["a"]))
    assert "no array of numbers" in tfev("check", "names.npz", "--finite", status=1).out


def test_a_row_of_text_that_starts_with_a_hash_is_no_comment(tfev):
    Path("colors.csv").write_text("color,step,loss\nred,1,5\n#ff0000,2,7\n#paused\n# a, b, c\nblue,3,1\n")
    tfev("import", "colors.csv", "-o", "new")
    assert ev.scalars("new") == {"loss": [(1, 5), (2, 7), (3, 1)]}


@pytest.mark.parametrize(("resumed_at", "warns"), [(-100, True), (100, False)])
def test_merge_warns_if_wall_times_contradict_the_order_given(tfev, resumed_at, warns):
    ev.write("crashed", *(ev.scalar("loss", 1, step, ev.T0 + step) for step in range(4)))
    ev.write("resumed", *(ev.scalar("loss", 2, step, ev.T0 + resumed_at + step) for step in range(2, 6)))
    said = tfev("merge", "crashed", "resumed", "-o", "new", "--overlap", "resume").err
    assert ("crashed displaces points of resumed" in said) == warns


def test_merge_says_whose_hparams_are_shown(tfev):
    ev.write("a", ev.event(ev.hparams({"lr": 0.1}), time=ev.T0))
    ev.write("b", ev.event(ev.hparams({"lr": 0.2}), time=ev.T0 + 1))
    assert "only those of a" in tfev("merge", "a", "b", "-o", "new").err


@pytest.mark.parametrize("command", ["scalar loss=1", "text note table.csv", "hparams lr=1"])
def test_a_dry_run_writes_nothing(tfev, command):
    assert len(tfev(*command.split(), "-o", "new", "--dry-run").lines) == 2
    assert not Path("new").exists()


@pytest.mark.parametrize(
    ("options", "is_noted"),
    [
        ("--sort max(loss)", True),
        ("--sort acc", True),
        ("--agg mean -e best:_max(acc) --sort best", True),
        ("--sort acc --reverse", False),
        ("--sort min(loss)", False),
        ("--sort argmax(acc)", False),
    ],
)
def test_the_top_of_an_ascending_sort_may_be_the_worst(tfev, options, is_noted):
    words = [word.replace("_", " ") for word in options.split()]
    assert ("add --reverse" in tfev("compare", "log", "--top", 1, *words).err) == is_noted
