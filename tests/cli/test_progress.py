"""The progress bar. A command is made slow by a rules file that takes over a second to arrive."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import events as ev

WIPE = "\r\x1b[K"
FOREGROUND = ["setsid", "--wait", "--ctty"]


def slowly(redirection=""):
    return ["bash", "-c", f'"$0" "$@" --rules <(sleep 1.5; echo "last(x) > 1") {redirection}']


@pytest.fixture(autouse=True)
def log():
    ev.write("log", ev.scalar("x", 1))


@pytest.mark.parametrize(
    "command, after", [("check log", "last(x)"), ("report log -o page.html", "tfev: note")]
)
def test_it_shows_a_share_and_is_wiped_before_anything_else(tfev, command, after):
    shown = tfev.on_terminal(*command.split(), under=FOREGROUND + slowly(), status=None).out
    bars, _, rest = shown.rpartition(WIPE)
    assert re.fullmatch(r"(\r\[#*-*\] +\d+%\x1b\[K)+", bars)
    assert after in rest and "\r" not in rest


def test_the_first_of_several_passes_is_not_the_whole(tfev):
    shown = tfev.on_terminal("report", "log", "-o", os.devnull, under=FOREGROUND + slowly()).out
    assert int(re.findall(r"(\d+)%", shown)[0]) <= 100 / 3


def test_where_it_does_not_show(tfev):
    cases = {
        "quiet": (["-q"], {"under": FOREGROUND + slowly()}),
        "dumb terminal": ([], {"under": FOREGROUND + slowly(), "env": {"TERM": "dumb"}}),
        "stderr in a file": ([], {"under": FOREGROUND + slowly("2>errors")}),
        "not the foreground job": ([], {"under": slowly()}),
    }

    def run(name):
        options, how = cases[name]
        return tfev.on_terminal("report", "log", "-o", os.devnull, *options, **how).out

    with ThreadPoolExecutor(len(cases)) as pool:
        shown = dict(zip(cases, pool.map(run, cases)))
    assert [name for name in cases if "\r" in shown[name]] == []
    assert Path("errors").read_bytes().startswith(b"tfev: note")
