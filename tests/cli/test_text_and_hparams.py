"""text and hparams, as TensorBoard's Text and HParams tabs show them."""

import json
from pathlib import Path

import pytest

from support import events as ev


def texts(run):
    return [ev.to_array(point.value).item().decode() for point in ev.points(run)]


def test_the_text_tab(tfev, board):
    Path("notes.md").write_text("# Plan\n\n*é* 損失\n")
    tfev("text", "notes", "notes.md", "-o", "log")
    tfev("text", "notes", "-o", "log", stdin="second")
    tfev("text", "notes", "-", "-o", "log", "--step", 9, "--prefix", "p/", stdin="third")
    assert board("log").text() == {
        "notes": [(0, "# Plan\n\n*é* 損失\n"), (1, "second")],
        "p/notes": [(9, "third")],
    }


def test_code_is_rendered_as_it_is(tfev):
    from tensorboard.plugin_util import markdown_to_safe_html

    tfev("text", "diff", "--code", "-o", "log", stdin="# a\n\n```\n*b* <i>\n")
    assert markdown_to_safe_html(texts("log")[0]) == "<pre><code># a\n\n```\n*b* &lt;i&gt;\n</code></pre>"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_text_becomes_utf8(tfev, encoding):
    tfev("text", "x", "-o", "log", stdin="café\n".encode(encoding))
    assert texts("log") == ["café\n"]


def test_a_long_text(tfev):
    long = "line\n" * 400_000
    tfev("text", "x", "-o", "log", stdin=long)
    assert texts("log") == [long]


@pytest.mark.parametrize("file, cause", [("absent", "No such file"), (".", "directory"), ("-", "not text")])
def test_bad_text_writes_nothing(tfev, file, cause):
    assert cause in tfev("text", "x", file, "-o", "log", stdin=ev.png(), status=3).err
    assert not Path("log").exists()


def test_text_cannot_join_a_scalar_tag(tfev):
    tfev("scalar", "-o", "log", "x=1")
    assert "scalar" in tfev("text", "x", "-o", "log", stdin="words", status=3).err


def test_the_hparams_tab_has_a_row_for_each_run_with_its_metrics(tfev, board):
    for run, rate, loss in [("a", 0.001, 0.5), ("b", 0.1, 2)]:
        tfev("hparams", "-o", f"log/{run}", f"lr={rate}", "optimizer=adam", "warmup=true")
        tfev("scalar", "-o", f"log/{run}", f"loss={loss}")

    shown = board("log")
    assert shown.hparams("a") == {"lr": 0.001, "optimizer": "adam", "warmup": True}
    assert shown.hparams("a")["warmup"] is True
    rows = [
        (g.hparams["lr"].number_value, m.name.tag, m.value)
        for g in shown.session_groups()
        for m in g.metric_values
    ]
    assert rows == [(0.001, "loss", 0.5), (0.1, "loss", 2)]


def test_what_a_number_would_spoil_stays_text(tfev, board):
    kept = {"commit": "0123456", "seed": "12345678901234567891", "empty": "", "eq": "a=b", "n": "nan"}
    tfev("hparams", "-o", "log", "zero=0", "big=1e30", "off=False", *(f"{k}={v}" for k, v in kept.items()))
    assert board("log").hparams() == {"zero": 0, "big": 1e30, "off": False, **kept}


@pytest.mark.parametrize("source", ["file", "stdin", "argument"])
def test_hparams_from_json(tfev, board, source):
    config = json.dumps(
        {"seed": 1, "model": {"depth": 4, "act": "relu"}, "sizes": [1, 2], "id": "7", "none": None}
    )
    Path("config.json").write_text(config)
    argument = {"file": "config.json", "stdin": "-", "argument": config}[source]
    tfev("hparams", "-o", "log", argument, "seed=2", stdin=config)
    expected = {"seed": 2, "model/depth": 4, "model/act": "relu", "sizes": "[1,2]", "id": "7", "none": "null"}
    assert board("log").hparams() == expected


def test_a_run_has_one_set_of_hparams(tfev):
    tfev("hparams", "-o", "log", "a=1", "b=x")
    before = ev.snapshot("log")
    assert "already has these" in tfev("hparams", "-o", "log", "b=x", "a=1").err
    assert "only the first" in tfev("hparams", "-o", "log", "a=2", "b=x", status=3).err
    assert ev.snapshot("log") == before


@pytest.mark.parametrize(
    "argument, stdin, status, cause",
    [
        ("=1", "", 2, "no key"),
        ("absent.json", "", 3, "absent.json"),
        (b"a=\xff", "", 3, "UTF-8"),
        ("-", "[1]", 3, "object"),
        ("-", "{}", 3, "no hparams"),
        ("-", '{"a": 1,\n"b": }', 3, "line 2"),
        ("-", '{"a":' * 5000, 3, "nest"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_hparams_write_nothing(tfev, argument, stdin, status, cause):
    assert cause in tfev("hparams", "-o", "log", argument, stdin=stdin, status=status).err
    assert not Path("log").exists()
