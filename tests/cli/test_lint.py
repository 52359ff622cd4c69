"""verify --lint: each reason for a wrong dashboard, and where TensorBoard can show it, that it is real."""

import gzip
import math

import numpy as np
import pytest

from support import corpus
from support import events as ev


def write_hidden_points():
    ev.write("log", *ev.series("x", [0, 1, 2]), ev.scalar("x", 9, step=1))


def write_two_kinds():
    ev.write("log", ev.scalar("x", 1), ev.event(ev.histogram("x", [1, 2]), step=1))


def write_no_metadata():
    ev.write(
        "log", ev.event(ev.tensor("x", np.float32(1), None)), ev.event(ev.tensor("x", np.float32(2)), step=1)
    )


def write_scalar_type():
    ev.write("log", ev.event(ev.tensor("x", np.float64(1))))


def write_bad_value():
    ev.write("log", ev.event(ev.tensor("x", np.zeros((2, 5)), "histograms")))


def write_gzip():
    ev.write_bytes("log", gzip.compress(ev.frame(ev.version(), ev.scalar("x", 1))), ev.FILE_NAME + ".gz")


def write_backup():
    ev.write("log", ev.scalar("x", 1))
    ev.write("log", ev.scalar("old", 1), name=ev.FILE_NAME + ".bak")


def write_two_writers():
    ev.write("log", *ev.series("x", range(60)), name="1.tfevents")
    ev.write("log", *ev.series("y", range(30), first_step=10), name="2.tfevents")


def write_bad_time():
    ev.write("log", ev.scalar("x", 1), ev.scalar("x", 2, 1, time=math.nan), ev.scalar("x", 3, 2))


CASES = {
    "hidden-points": (write_hidden_points, "hides 2 of 4 points"),
    "two-kinds": (write_two_kinds, "histogram"),
    "no-metadata": (write_no_metadata, "first value"),
    "scalar-type": (write_scalar_type, "float64"),
    "bad-value": (write_bad_value, "histogram"),
    "gzip": (write_gzip, "compressed"),
    "backup": (write_backup, "backup"),
    "two-writers": (write_two_writers, "1.tfevents"),
    "bad-time": (write_bad_time, "rest of the file"),
}


def lint(tfev, log, *options, status=1):
    return tfev("verify", "--lint", log, "-f", "json", *options, status=status).json


@pytest.mark.parametrize("rule", CASES)
def test_each_finding_comes_with_its_fix(tfev, rule):
    write, words = CASES[rule]
    write()
    (finding,) = lint(tfev, "log")
    assert finding["rule"] == rule
    assert words in finding["message"] and finding["fix"]
    assert tfev("verify", "log").out == ""


@pytest.mark.parametrize("reader", ["rust"])
@pytest.mark.parametrize(
    "rule, shown",
    [
        ("hidden-points", {"x": [(0, 0), (1, 9)]}),
        ("no-metadata", {}),
        ("scalar-type", {}),
        ("gzip", {}),
        ("backup", {"x": [(0, 1)], "old": [(0, 1)]}),
        ("bad-time", {"x": [(0, 1)]}),
    ],
)
def test_tensorboard_does_what_the_finding_says(board, rule, shown):
    CASES[rule][0]()
    assert {tag: points for tag, points in board("log").scalars().items() if points} == shown


@pytest.mark.parametrize("name", ["tf1", "keras", "tensorboardx"])
def test_healthy_logs_have_no_finding(tfev, name):
    assert lint(tfev, corpus.WRITERS / name, status=0) == []


def test_a_restart_that_goes_on_where_it_stopped_is_healthy(tfev):
    ev.write("log", *ev.series("x", range(60)), name="1.tfevents")
    ev.write("log", *ev.series("x", range(60), first_step=60), name="2.tfevents")
    assert lint(tfev, "log", status=0) == []


def test_a_scalar_of_shape_one_is_found(tfev):
    ev.write("log", ev.event(ev.tensor("x", np.ones(1, "f4"))))
    assert [finding["rule"] for finding in lint(tfev, "log")] == ["scalar-type"]


def test_every_run_is_linted_and_damage_is_still_found(tfev):
    write_hidden_points()
    ev.write_bytes("log/other", b"junk" + ev.frame(ev.scalar("x", 1, time=math.inf)))
    found = [(finding["run"], finding["rule"]) for finding in lint(tfev, "log")]
    assert found == [(".", "hidden-points"), ("other", "damage"), ("other", "bad-time")]


def test_a_tag_can_be_left_out(tfev):
    write_hidden_points()
    assert lint(tfev, "log", "--exclude", "x", status=0) == []
