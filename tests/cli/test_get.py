"""get: a bare value a line, for scripts. test_expressions.py has the language itself."""

import pytest

from support import events as ev


@pytest.fixture(autouse=True)
def path(own_directory):
    ev.write("runs/b", *ev.series("loss", [8, 4]))
    return ev.write(
        "runs/a",
        ev.event(ev.hparams({"optimizer": "adam"}), ev.histogram("weights", [1, 2])),
        *ev.series("val/acc", [0.5, 0.9, 0.8]),
        *ev.series("val/top5", [1]),
        *ev.series("loss", [3, 2, 1]),
    )


def test_in_a_script(tfev):
    result = tfev.shell("""best=$(tfev get runs/a 'max(val/acc)'); echo "[$best]" """)
    assert (result.out, result.err) == ("[0.9]\n", "")


def test_selectors_and_stdin(tfev, path):
    assert tfev("get", "runs", "--run", "b", "loss").lines == ["4"]
    assert tfev("get", "runs/a", "--steps", ":1", "loss", "count(val/acc)").lines == ["2", "2"]
    assert tfev("get", "-", "loss", stdin=path.read_bytes()).lines == ["1"]


def test_baseline(tfev):
    assert tfev("get", "runs/a", "--baseline", "runs/b", "loss / baseline(mean(loss) - 2)").lines == ["0.25"]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["lose"], 'no tag "lose"; did you mean "loss"?'),
        (["max(test/*)"], 'no scalar that matches "test/*"'),
        (["at(loss, 7)"], "steps 0 to 2"),
        (["count(loss, from=3)"], "is empty"),
        (["max(weights)"], "histogram"),
        (["hparam(optimiser)"], 'did you mean "optimizer"'),
        (["hparam(optimizer) + 1"], "is text"),
        (["hparam(optimizer) < 1"], "cannot be compared"),
        (["0 / 0 > 1 or typo > 1"], 'no tag "typo"'),
        (["max(val/*) < typo"], 'no tag "typo"'),
        (["--steps", "5:"], "no point"),
        (["--run", "c"], "no run is selected"),
    ],
)
def test_without_a_value_it_prints_none_and_says_no(tfev, words, reason):
    result = tfev("get", "runs/a", "loss", *words, status=1)
    assert (result.out, result.err.count(reason)) == ("", 1)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["runs", "loss"], "--run"),
        (["runs/a", "max(val/*)"], "more than one value"),
        (["runs/a", "baseline(loss)"], "needs --baseline"),
        (["runs/a", "loss", "--baseline", "runs/b"], "unused"),
    ],
)
def test_wrong_usage(tfev, words, advice):
    result = tfev("get", *words, status=2)
    assert result.out == ""
    assert advice in result.err


def test_damage_shows_in_the_status(tfev, path):
    path.write_bytes(ev.flip(path.read_bytes(), 20))
    assert tfev("get", "runs/a", "loss", status=4).lines == ["1"]


@pytest.mark.memory
@pytest.mark.parametrize(
    ("command", "named"), [(["get"], ["y > 0"]), (["check"], ["--finite", "-e", "y > 0"])]
)
def test_only_the_named_tags_are_held(tfev, command, named):
    # Held, the two million points of x would take 64 MB.
    ev.write_bytes("big", ev.frame(ev.event(*[ev.simple("x", 1)] * 1000, ev.simple("y", 1))) * 2000)
    assert tfev.peak_megabytes(*command, "big", "--overlap", "all", "-j", 1, *named) < 32
