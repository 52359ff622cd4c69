"""The verdict of check and diff in each format, for names that try to break out of it."""

import re
import urllib.parse
from xml.etree import ElementTree

import pytest

from support import events as ev
from support.binary import parse_json

RUN = 'r<&>"|,: #%'
PRINTABLE = ['<a b="c">&amp;]]>', "a|b`c*[d](e)", "x # SKIP \\", "100%0A, a::b", "=1+1", "損失"]
TAGS = [*PRINTABLE, "a\n::error::b", "a\r\nok 9 - b", "\x1b[2J\x00\x01\uffff"]


@pytest.fixture(
    params=[["check", "new", "-e", "max(*) < 2"], ["diff", "new", "old"]], ids=lambda words: words[0]
)
def judge(tfev, request):
    """Every tag fails, but for one called "good"."""
    for log, value in [("new", 3), ("old", 1)]:
        ev.write(f"{log}/{RUN}", ev.scalar("good", 1), *(ev.scalar(tag, value, step=7) for tag in TAGS))
    return lambda form: tfev(*request.param, "-f", form, status=1)


@pytest.mark.parametrize(("form", "reader"), [("json", "json"), ("jsonl", "jsonl")])
def test_json(judge, form, reader):
    failed = [row for row in getattr(judge(form), reader) if row["status"] == "fail"]
    assert [(row["run"], row["tag"], row["step"], row["value"]) for row in failed] == [
        (RUN, tag, 7, 3) for tag in sorted(TAGS)
    ]


def test_text(judge):
    lines = judge("text").lines
    assert [line[:5] for line in lines] == ["FAIL "] * len(TAGS)
    assert not re.search(r"[\x00-\x1f]", "".join(lines))


def test_junit(judge):
    (suite,) = ElementTree.fromstring(judge("junit").data)
    failed = suite.findall("testcase[failure]")
    assert (int(suite.get("tests")), int(suite.get("failures")), len(failed)) == (
        len(suite),
        len(TAGS),
        len(TAGS),
    )
    assert {case.get("classname") for case in suite} == {RUN}
    assert len({case.get("name") for case in suite}) == len(suite)
    for tag in PRINTABLE:
        (case,) = (case for case in failed if case.get("name").endswith(f": {tag}"))
        assert f'tag "{tag}", step 7' in case.find("failure").get("message")


def test_tap(judge):
    version, *lines, plan = judge("tap").out.splitlines()
    points = [
        re.fullmatch(r"(ok|not ok) (\d+) - ((?:[^#\\]|\\.)*)", line) for line in lines if line[0] != " "
    ]
    assert (version, plan) == ("TAP version 13", f"1..{len(points)}")
    assert [int(point[2]) for point in points] == list(range(1, len(points) + 1))
    assert [point[1] for point in points].count("not ok") == len(TAGS)
    messages = [parse_json(line.partition(": ")[2]) for line in lines if line.startswith("  message: ")]
    assert all(message.startswith(f'tag "{tag}"') for message, tag in zip(messages, sorted(TAGS)))


def test_github(judge):
    notes = [re.fullmatch(r"::error title=([^:,]*)::(.*)", line) for line in judge("github").out.splitlines()]
    assert len(notes) == len(TAGS)
    assert all(urllib.parse.unquote(note[1]).startswith(f"{RUN}: ") for note in notes)
    for tag in PRINTABLE:
        assert any(f'tag "{tag}"' in urllib.parse.unquote(note[2]) for note in notes)


def test_markdown(judge):
    title, _, _, _, *rows = judge("markdown").out.splitlines()
    assert title.endswith(f"{len(TAGS)} of {len(rows)} failed")
    for row in rows:
        unescaped = re.sub(r"\\.|<br>|\*\*FAIL\*\*", "", row)
        assert unescaped.count("|") == 5
        assert not re.search(r"[<`*\[\x00-\x1f]", unescaped)


def test_a_tag_that_is_not_utf8(tfev):
    ev.write("log", ev.scalar("ab", 3).SerializeToString().replace(b"ab", b"\xff\xc0"))
    ElementTree.fromstring(tfev("check", "log", "-e", "max(*) < 2", "-f", "junit", status=1).data)
    assert tfev("check", "log", "-e", "max(*) < 2", "-f", "json", status=1).json[-1]["value"] == 3


@pytest.mark.parametrize(
    ("form", "sign"),
    [("junit", 'failures="1"'), ("tap", "not ok 1"), ("github", "::error"), ("markdown", "FAIL")],
)
def test_a_log_that_cannot_be_read_is_a_failed_test(tfev, form, sign):
    assert sign in tfev("check", "absent", "-f", form, status=3).out


def test_junit_names_are_unique(tfev):
    ev.write("log", ev.scalar("a", 3), ev.scalar("a (2)", 3))
    for name in ["1.tfevents", "2.tfevents"]:
        ev.write_bytes("log", b"no record at all", name=name)
    rules = ["-e", "r: a < 4", "-e", "r: a < 2 and a > 5", "--require", "a", "--require", "a"]
    (suite,) = ElementTree.fromstring(
        tfev("check", "log", *rules, "--require", "a (2)", "-f", "junit", status=1).data
    )

    assert (suite.get("tests"), suite.get("failures")) == ("8", "4")
    assert len({(case.get("classname"), case.get("name")) for case in suite}) == 8


@pytest.mark.parametrize("failures", [0, 1, 3000])
def test_markdown_stays_under_a_mebibyte_and_keeps_the_failures(tfev, failures):
    ev.write("log", *(ev.scalar(f"{n:04}" + "x" * 400, n) for n in range(4000)))
    result = tfev(
        "check", "log", "-e", f"max(*) < {4000 - failures}", "-f", "markdown", status=min(failures, 1)
    )
    shown = result.out.count("| **FAIL** |")

    assert len(result.data) < 2**20
    assert shown >= min(failures, 1000)
    assert f"leaves out {4001 - failures} passes and {failures - shown} failures" in result.lines[-1]


def test_markdown_cuts_a_huge_cell(tfev):
    ev.write("log", ev.scalar("é" * 2**20, 3))
    result = tfev("check", "log", "-e", "max(*) < 2", "-f", "markdown", status=1)
    assert len(result.data) < 2**20 and "**FAIL**" in result.out
