"""tfev hparams on YAML. tests/data/yaml/make.py took the expected values from PyYAML and OmegaConf."""

import json
import math
from pathlib import Path

import pytest

from support import ROOT
from support.binary import needs_library

DATA = ROOT / "tests/data/yaml"

with_yaml = needs_library("yaml")


def is_held(value):
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, str) or (isinstance(value, int) and abs(value) < 2**53)


def flatten(values, lead=""):
    """What TensorBoard cannot hold as a number, a boolean or a string is JSON text."""
    flat = {}
    for key, value in values.items():
        if isinstance(value, dict) and value:
            flat |= flatten(value, f"{lead}{key}/")
        elif is_held(value):
            flat[lead + key] = value
        else:
            flat[lead + key] = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return flat


def typed(hparams):
    return {name: (value, isinstance(value, bool)) for name, value in hparams.items()}


def stored(tfev):
    return {row["name"]: row["value"] for row in tfev("dump", "log", "-k", "hparams", "-f", "json").json}


@with_yaml
@pytest.mark.parametrize("reader", ["python"])
@pytest.mark.parametrize("name", ["hydra", "lightning", "typed"])
def test_the_values_are_those_that_python_has(tfev, board, name):
    tfev("hparams", "-o", "log", DATA / f"{name}.yaml")
    assert typed(board("log").hparams()) == typed(flatten(json.loads((DATA / f"{name}.json").read_text())))


@with_yaml
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"lr: 3e-4\nbig: 1E3\nlow: -.5\n", {"lr": 0.0003, "big": 1000, "low": -0.5}),
        (b"{a: 1}", {"a": 1}),
        (b"a: 1\n---\n", {"a": 1}),
        (b"\xef\xbb\xbfa: 1\r\nb: x\r\n", {"a": 1, "b": "x"}),
        (b"a: caf\xe9\n", {"a": "café"}),
        ("a: é\n".encode("utf-16"), {"a": "é"}),
        (b"a: &a {parent: *a}\n", {"a/parent": "..."}),
        (b"a: !include other.yaml\n", {"a": "other.yaml"}),
    ],
    ids=["exponent", "flow", "marker", "windows", "latin-1", "utf-16", "circle", "tag"],
)
def test_further_forms(tfev, text, expected):
    Path("a.yml").write_bytes(text)
    tfev("hparams", "-o", "log", "a.yml")
    assert stored(tfev) == expected


@with_yaml
def test_from_stdin_with_a_prefix_and_an_override(tfev):
    tfev("hparams", "-o", "log", "--prefix", "p/", "-", "a/b=3", stdin="a:\n  b: 1\n  c: 2\n")
    assert stored(tfev) == {"p/a/b": 3, "p/a/c": 2}


def doubling(form):
    lines = ["n0: &n0 {x: " + "y" * 1000 + "}"]
    return "\n".join(lines + [f"n{i + 1}: &n{i + 1} " + form.replace("?", f"*n{i}") for i in range(40)])


@with_yaml
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\n  b: 2\n", "stdin: line 2: bad YAML"),
        ("a: 1\nb: [1,\n\nc: 2\n", "from line 2"),
        ("a: 1\n\tb: 2\n", "line 2"),
        ("a: 1\nb: \0\n", "line 2"),
        ("a: 1\nb: *c\n", "line 2: bad YAML: the alias *c"),
        ("<<: 1\n", "<< merges mappings"),
        ("a: 1\n---\nb: 2\n", "several YAML documents"),
        ("- lr=0.1\n", "lr: 0.1"),
        ("", "lr: 0.1"),
        ("a: " + "[" * 5000, "limit of 100 levels"),
        (doubling("[?, ?]"), "limit of 16 MiB"),
        (doubling("{<<: [?, ?]}").replace("x: ", "? "), "limit of 16 MiB"),
    ],
    ids=lambda value: value[:14],
)
def test_bad_yaml_writes_nothing(tfev, text, cause):
    assert cause in tfev("hparams", "-o", "log", "-", stdin=text, status=3).err
    assert not Path("log").exists()


def test_without_libyaml_the_package_is_named(bare):
    assert "libyaml-dev" in bare("hparams", "-o", "log", DATA / "hydra.yaml", status=3).err
    bare("hparams", "-o", "log", DATA / "hydra.json")
