"""compare: the leaderboard of a sweep."""

import math

import pytest

from support import events as ev


@pytest.fixture(autouse=True)
def sweep(own_directory):
    for run, lr, optimizer, losses in [
        ("a", 0.1, "sgd", [3, 1, 2]),
        ("b", 0.01, "adam", [3, 0.5]),
        ("c", 1, "sgd", [3, math.nan]),
        ("d", 0.001, "adam", [10]),
    ]:
        settings = ev.hparams({"lr": lr, "optimizer": optimizer, "batch": 32})
        accuracy = ev.series("val/acc", [0.9]) if run == "b" else []
        ev.write(f"sweep/{run}", ev.event(settings), *ev.series("loss", losses), *accuracy)


def compare(tfev, *options, form="csv"):
    return tfev("compare", "sweep", *options, "-f", form)


def test_the_hparams_that_differ_and_each_last_value(tfev):
    assert compare(tfev).lines == [
        "run,lr,optimizer,loss,val/acc",
        "a,0.1,sgd,2,",
        "b,0.01,adam,0.5,0.9",
        "c,1,sgd,nan,",
        "d,0.001,adam,10,",
    ]
    assert compare(tfev, "--all-hparams").column("batch") == ["32"] * 4


def test_expressions_are_columns(tfev):
    columns = ["-e", "best: min(loss)", "-e", "max(val/*)", "-e", "loss < 1", "--run", "[ab]"]
    assert compare(tfev, *columns).lines == [
        "run,lr,optimizer,best,max(val/acc),loss < 1",
        "a,0.1,sgd,1,,0",
        "b,0.01,adam,0.5,0.9,1",
    ]


@pytest.mark.parametrize(
    ("options", "order"),
    [
        (["--sort", "min(loss)"], "badc"),
        (["--sort", "min(loss)", "--reverse"], "dabc"),
        (["--sort", "min(loss)", "--top", 2], "ba"),
        (["--sort=-loss", "--top", 1], "d"),
        (["--sort", "best", "-e", "best: min(loss)"], "badc"),
        (["--sort", "val/acc", "--reverse"], "bacd"),
        (["--sort", "lr"], "dbac"),
        (["--sort", "hparam(optimizer)"], "bdac"),
        (["--sort", "run", "--reverse"], "dcba"),
        (["--where", "loss < 5"], "ab"),
        (["--where", "not loss < 5"], "d"),
        (["--where", "val/acc > 0.5 or lr >= 0.1"], "abc"),
        (["--where", "not (val/acc > 0.5 and lr < 0.1)"], "ac"),
        (["--where", "optimizer == adam", "--where", "hparam(lr) < 0.01"], "d"),
        (["--where", "nonfinite(*) == 0"], "abd"),
        (["--where", "loss > 99"], ""),
    ],
)
def test_sort_where_and_top(tfev, options, order):
    assert "".join(compare(tfev, *options).column("run")) == order


def test_a_key_is_shown_once(tfev):
    for columns in [["-e", "loss"], ["-e", "loss", "-e", "min(loss)"]]:
        assert compare(tfev, *columns, "--sort", "min(loss)").lines[0] == "run,lr,optimizer,loss,min(loss)"


@pytest.mark.parametrize("option", ["-e", "--where", "--sort"])
def test_a_mistyped_tag_is_pointed_out(tfev, option):
    assert 'did you mean "loss"' in compare(tfev, option, "lose < 1").err


def test_there_is_no_best_run_by_a_key_that_none_has(tfev):
    assert tfev("compare", "sweep", "--sort", "lose", "--top", 1, status=3).out == ""


def test_a_key_must_have_one_value(tfev):
    tfev("compare", "sweep", "--sort", "max(*)", status=2)


def test_baseline(tfev):
    options = ["--baseline", "sweep/a", "-e", "gain: baseline(loss) - loss"]
    assert compare(tfev, *options).column("gain") == ["0", "1.5", "nan", "-8"]


def test_formats(tfev):
    expected = {"run": "c", "lr": 1, "optimizer": "sgd", "loss": "NaN", "val/acc": None}
    assert compare(tfev, form="json").json[2] == compare(tfev, form="jsonl").jsonl[2] == expected
    assert compare(tfev, form="tsv").lines[3] == "c\t1\tsgd\tnan\t"
    assert tfev("compare", "sweep").lines[2].split() == ["b", "0.01", "adam", "0.5", "0.9"]
    assert compare(tfev, form="markdown").lines[3].replace(" ", "") == "|b|0.01|adam|0.5|0.9|"


def test_names_that_collide_or_need_escaping(tfev):
    tags = {"lr": 7, "run": 8, "a|b\n": 9}
    ev.write("sweep/a", *(ev.scalar(tag, value) for tag, value in tags.items()), name="more.tfevents")
    row = compare(tfev, form="json").json[0]
    assert (row["run"], row["hparam(lr)"], row["lr"], row["a|b\n"]) == ("a", 0.1, 7, 9)
    assert 8 in row.values()
    assert len({line.replace("\\|", "").count("|") for line in compare(tfev, form="markdown").lines}) == 1
