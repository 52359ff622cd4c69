"""-f prometheus. The expected text follows the exposition format, version 0.0.4."""

import math

import pytest

from support import events as ev


def samples(result):
    return [line for line in result.lines if not line.startswith("#")]


def test_the_last_point_of_each_scalar(tfev):
    ev.write("log/a", ev.scalar("loss", 2, 0, 10), ev.scalar("loss", 0.1, 7, 20.5))
    ev.write("log/b", ev.scalar("loss", math.inf, 1, 30))
    assert tfev("dump", "log", "--last", 1, "-f", "prometheus").lines == [
        "# HELP tfev_scalar The last value of a scalar.",
        "# TYPE tfev_scalar gauge",
        'tfev_scalar{run="a",tag="loss"} 0.1',
        'tfev_scalar{run="b",tag="loss"} +Inf',
        "# HELP tfev_scalar_step The step of that value.",
        "# TYPE tfev_scalar_step gauge",
        'tfev_scalar_step{run="a",tag="loss"} 7',
        'tfev_scalar_step{run="b",tag="loss"} 1',
        "# HELP tfev_scalar_timestamp_seconds The wall time of that value.",
        "# TYPE tfev_scalar_timestamp_seconds gauge",
        'tfev_scalar_timestamp_seconds{run="a",tag="loss"} 20.5',
        'tfev_scalar_timestamp_seconds{run="b",tag="loss"} 30',
    ]


def test_no_tag_breaks_a_line_or_repeats_a_sample(tfev):
    stray = ev.scalar("?", math.nan).SerializeToString().replace(b"?", b"\xff", 1)
    ev.write("log", ev.scalar('a"} 1\n\\', -math.inf), stray, ev.scalar(r"\xff", 3))
    assert samples(tfev("dump", "log", "--last", 1, "-f", "prometheus"))[:3] == [
        r'tfev_scalar{run=".",tag="a\"} 1\n\\"} -Inf',
        r'tfev_scalar{run=".",tag="\\xff"} NaN',
        r'tfev_scalar{run=".",tag="\\xff~2"} 3',
    ]


@pytest.fixture
def sweep():
    ev.write("log/a", ev.event(ev.hparams({"lr": 0.5, "opt": "adam"})), ev.scalar("loss", 2))
    ev.write("log/b", ev.event(ev.hparams({"lr": 0.5})), ev.scalar("loss", 4), ev.scalar("acc", 1))


def test_compare(tfev, sweep):
    assert samples(tfev("compare", "log", "-f", "prometheus")) == [
        'tfev_compare{run="a",column="loss"} 2',
        'tfev_compare{run="b",column="acc"} 1',
        'tfev_compare{run="b",column="loss"} 4',
        'tfev_compare_info{run="a",column="opt",value="adam"} 1',
    ]


def test_groups(tfev, sweep):
    result = tfev("compare", "log", "--by", "lr", "-e", "loss", "--agg", "mean", "-f", "prometheus")
    assert samples(result) == [
        'tfev_compare{group="lr=0.5",column="lr"} 0.5',
        'tfev_compare{group="lr=0.5",column="loss/mean"} 3',
        'tfev_compare{group="lr=0.5",column="n"} 2',
    ]


@pytest.mark.parametrize(
    "words",
    ["", "--last 2", "--last 1 --wide", "--last 1 -k text", "--last 1 --hparams", "--last 1 --follow"],
)
def test_dump_needs_one_point_of_each_scalar(tfev, sweep, words):
    assert tfev("dump", "log", "-f", "prometheus", *words.split(), status=2).out == ""
