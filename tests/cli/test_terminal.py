"""What differs on a terminal: colour, fitting the window, and keeping a log's bytes from controlling it."""

import re
import unicodedata

import pytest

from support import corpus
from support import events as ev
from support.binary import without_colour

HOSTILE = "a\x1b]0;title\x07\x1b[2J\r\x08\x7f\x9b\u202eb"


def width(line):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in line)


def screen(tfev, *args, **how):
    return without_colour(tfev.on_terminal(*args, **how).out).splitlines()


@pytest.mark.parametrize("env, coloured", [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour(tfev, env, coloured):
    ev.write("log", ev.scalar("x", 1))
    assert ("\x1b[" in tfev.on_terminal("inspect", "log", env=env).out) == coloured
    assert "\x1b" not in tfev("inspect", "log", env=env).out


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"dump -k scalar,text,hparams -f {form}"
            for form in ["table", "csv", "tsv", "json", "markdown", "events"]
        ),
        "dump",
        "dump --wide",
        "dump --overlap error",
        "inspect",
        "inspect --by file",
        *(f"verify --lint -f {form}" for form in ["text", "table", "junit", "tap", "github", "markdown"]),
    ],
)
def test_no_control_character_from_a_log_reaches_the_terminal(tfev, command):
    scalar = ev.scalar(HOSTILE, 1)
    others = ev.event(ev.text("text", HOSTILE), ev.hparams({HOSTILE: HOSTILE}))
    ev.write_bytes(
        f"log/{HOSTILE}", ev.frame(scalar, scalar, others) + b"junk" * 9, name=f"{HOSTILE}.tfevents"
    )
    shown = without_colour(tfev.on_terminal(*command.split(), "log", status=None, columns=400).out)
    assert "title" in shown
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", shown)


@pytest.mark.parametrize("command", ["dump log -f npz", "scalar -o - a=1"])
def test_no_binary_output(tfev, command):
    ev.write("log", ev.scalar("x", 1))
    shown = tfev.on_terminal(*command.split(), status=2).out
    assert "binary" in shown and "\0" not in shown


@pytest.mark.parametrize("columns", [50, 80, 200])
def test_inspect_fits_the_window(tfev, columns):
    log = corpus.WRITERS / "oddtags"
    lines = screen(tfev, "inspect", log, columns=columns)
    assert len(lines) == 1 + len(corpus.expected_tags(log))
    assert max(map(width, lines)) <= columns
    assert {"run", "tag", "count", "last"} <= set(lines[0].split())


def test_wide_characters_are_aligned(tfev):
    ev.write("log", *(ev.scalar(tag, 1) for tag in ["abcdef", "損失", "e\u0301", "😀"]))
    assert len({width(line.partition("scalar")[0]) for line in screen(tfev, "inspect", "log")[1:]}) == 1


def test_sizes_and_times_are_readable(tfev):
    ev.write("log", ev.event(ev.text("x", "a" * 3 * 2**20)))
    row = screen(tfev, "inspect", "log", columns=200)[1]
    assert "2023-11-14 22:13" in row and re.search(r"3(\.[01])? Mi?B", row)


def test_a_sparkline_follows_the_curve(tfev):
    ev.write("log", *ev.series("down", range(0, -999, -1)), *ev.series("up", range(999)))
    down, up = (line.split()[-1] for line in screen(tfev, "inspect", "log")[1:])
    assert (up[0], up[-1]) == ("▁", "█") == (down[-1], down[0])
    assert list(up) == sorted(up) and list(down) == sorted(down, reverse=True)


def test_only_ascii_is_drawn_when_the_locale_is_not_utf8(tfev):
    ev.write("log", *ev.series("long-name" * 20, range(9)))
    assert tfev.on_terminal("inspect", "log", env={"LC_ALL": "C"}).out.isascii()


class TestProgress:
    @staticmethod
    def slowly(pause):
        """Feeds tfev a file twice, with a pause between."""
        ev.write_bytes(".", ev.frame(ev.scalar("x", 1)) * 50_000, name="part")
        return ["sh", "-c", f'{{ cat part; sleep {pause}; cat part; }} | "$0" "$@"']

    def test_slow_work_shows_it_and_wipes_it(self, tfev):
        foreground = ["setsid", "--wait", "--ctty"]
        shown = tfev.on_terminal("inspect", "-", under=foreground + self.slowly(1.5)).out
        progress, _, table = shown.rpartition("\r\x1b[K")
        assert "B read" in progress and "100000" in table

    def test_a_pipe_never_gets_it(self, tfev):
        assert tfev("inspect", "-", under=self.slowly(1.1)).err == ""
