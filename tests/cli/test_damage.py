"""Damaged logs: what dump still finds, and what verify reports."""

import gzip
import itertools
import random
import xml.etree.ElementTree as ElementTree
from typing import NamedTuple

import pytest

from support import events as ev
from support.binary import SMALL_MACHINE

RECORDS = [ev.frame(event) for event in ev.series("x", range(1, 7), first_step=1)]
SIZE = len(RECORDS[0])
WHOLE = b"".join(RECORDS)
BEFORE, THIRD, AFTER = WHOLE[: 2 * SIZE], RECORDS[2], WHOLE[3 * SIZE :]

# What stands in the place of the third record.
DAMAGE = {
    "flipped value": ev.flip(THIRD, SIZE - 6),
    "flipped data checksum": ev.flip(THIRD, SIZE - 1),
    "flipped length": ev.flip(THIRD, 0),
    "flipped length checksum": ev.flip(THIRD, 9),
    "zeros": bytes(4096),
    "text": b"Epoch 3/10: loss went down\n" * 9,
    "one byte": b"\n",
    "torn header": THIRD[:7],
    "torn record": THIRD[:20],
    "length past the end": ev.header(10**6) + b"abc",
    "length past the limit": ev.header(2**63) + b"abc",
    "not protobuf": ev.frame(b"\xff\xff\xff"),
    "noise": random.Random(0).randbytes(300_000),
}


class Damaged(NamedTuple):
    data: bytes
    begin: int
    end: int


@pytest.fixture(params=DAMAGE)
def damaged(request):
    middle = DAMAGE[request.param]
    return Damaged(BEFORE + middle + AFTER, len(BEFORE), len(BEFORE) + len(middle))


def values(result):
    return [int(value) for value in result.column("value")]


def ranges(result):
    return [(finding["rule"], finding["begin"], finding["end"]) for finding in result.json]


@pytest.mark.parametrize("source", ["file", "gzip", "pipe"])
def test_reading_resumes_at_the_next_intact_record(tfev, damaged, source):
    path = ev.write_bytes("log", gzip.compress(damaged.data) if source == "gzip" else damaged.data)
    result = (
        tfev("dump", "-", stdin=damaged.data, status=4) if source == "pipe" else tfev("dump", "log", status=4)
    )
    assert values(result) == [1, 2, 4, 5, 6]
    name = "stdin" if source == "pipe" else path
    assert result.err.startswith(f"tfev: {name}: byte {damaged.begin} to {damaged.end}: ")
    assert result.err.count("\n") == 1


def test_verify_gives_the_range(tfev, damaged):
    ev.write_bytes("log", damaged.data)
    assert ranges(tfev("verify", "log", "--live", "-f", "json", status=1)) == [("damage", *damaged[1:])]


@pytest.mark.parametrize(
    "command",
    ["inspect", "dump --wide", "dump --last 9", "dump --overlap purge", "dump -f npz", "dump -f events"],
)
def test_damage_is_reported_once_and_even_when_quiet(tfev, command):
    ev.write_bytes("log", BEFORE + b"junk" + AFTER)
    assert tfev(*command.split(), "log", "-q", status=4).err.count(f"byte {2 * SIZE} to {2 * SIZE + 4}") == 1


def test_damage_at_the_start_and_in_other_files(tfev):
    ev.write_bytes("log/a", b"junk" + BEFORE, name="1.tfevents")
    ev.write_bytes("log/a", b"nothing but a page of text", name="2.tfevents")
    ev.write_bytes("log/b", AFTER + bytes(100))
    assert values(tfev("dump", "log", status=4)) == [1, 2, 4, 5, 6]
    assert ranges(tfev("verify", "log", "-f", "json", status=1)) == [
        ("damage", 0, 4),
        ("damage", 0, 26),
        ("damage", len(AFTER), len(AFTER) + 100),
    ]


def test_an_unfinished_last_record_is_normal(tfev):
    ev.write_bytes("log", WHOLE[:-1])
    result = tfev("dump", "log")
    assert values(result) == [1, 2, 3, 4, 5]
    assert result.err.startswith("tfev: note: ") and f"byte {5 * SIZE}: unfinished" in result.err
    assert tfev("dump", "log", "-q").err == ""
    assert ranges(tfev("verify", "log", "-f", "json", status=1)) == [("unfinished", 5 * SIZE, 6 * SIZE - 1)]
    assert tfev("verify", "log", "--live").out == ""


def values_by_run(result):
    groups = itertools.groupby(result.rows, lambda row: int(row["run"]))
    return {run: [int(row["value"]) for row in rows] for run, rows in groups}


def test_a_cut_at_every_byte(tfev):
    for size in range(len(WHOLE)):
        ev.write_bytes(f"log/{size}", WHOLE[:size])
    expected = {size: list(range(1, size // SIZE + 1)) for size in range(SIZE, len(WHOLE))}
    assert values_by_run(tfev("dump", "log")) == expected
    findings = tfev("verify", "log", "-f", "json", status=1).json
    assert {int(finding["run"]) for finding in findings} == {n for n in range(len(WHOLE)) if n % SIZE}


def test_a_flip_of_every_byte(tfev):
    for offset in range(len(WHOLE)):
        ev.write_bytes(f"log/{offset}", ev.flip(WHOLE, offset))
    expected = {at: [value for value in range(1, 7) if value != at // SIZE + 1] for at in range(len(WHOLE))}
    assert values_by_run(tfev("dump", "log", status=4)) == expected
    findings = tfev("verify", "log", "--live", "-f", "json", status=1).json
    assert {int(f["run"]): f["begin"] for f in findings} == {at: at - at % SIZE for at in range(len(WHOLE))}


def test_a_tear_at_every_byte_with_records_after_it(tfev):
    for size in range(1, SIZE):
        ev.write_bytes(f"log/{size}", BEFORE + THIRD[:size] + AFTER)
    assert values_by_run(tfev("dump", "log", status=4)) == dict.fromkeys(range(1, SIZE), [1, 2, 4, 5, 6])


@pytest.mark.parametrize(
    "spoil", [lambda data: data[: len(data) // 2], lambda data: ev.flip(data, -6)], ids=["cut", "checksum"]
)
def test_damaged_gzip(tfev, spoil):
    ev.write_bytes("log", spoil(gzip.compress(ev.frame(*ev.series("x", range(2000))))))
    result = tfev("dump", "log", status=4)
    found = values(result)
    assert len(found) > 500 and found == list(range(len(found)))
    assert "gzip" in result.err


def test_resynchronising_among_false_headers_is_not_quadratic(tfev):
    """Checking each claimed payload afresh would take a terabyte of checksums."""
    ev.write_bytes("log", BEFORE + b"!" + ev.header(3_000_000) * 600_000 + AFTER)
    assert values(tfev("dump", "log", status=4)) == [1, 2, 4, 5, 6]


@pytest.mark.memory
@pytest.mark.parametrize("log", ["log", "-"])
def test_a_claimed_length_is_not_allocated(tfev, log):
    data = BEFORE + ev.header(2**31 - 1) + AFTER
    ev.write_bytes("log", data)
    result = tfev("dump", log, stdin=data, status=4, under=SMALL_MACHINE)
    assert values(result) == [1, 2, 4, 5, 6]


class TestVerify:
    def test_is_silent_on_real_logs(self, tfev, corpus_log):
        result = tfev("verify", corpus_log)
        assert (result.out, result.err) == ("", "")

    def test_names_file_range_cause_and_fix(self, tfev):
        path = ev.write_bytes("log", ev.flip(WHOLE, 20))
        finding, fix = tfev("verify", "log", status=1).lines
        assert f"{path}: byte 0 to {SIZE}: bad data checksum" in finding
        assert "tfev repair" in fix

    def test_a_tag_that_is_not_utf8(self, tfev):
        ev.write("log", ev.scalar("a?", 1).SerializeToString().replace(b"a?", b"a\xff"))
        assert [f["rule"] for f in tfev("verify", "log", "-f", "json", status=1).json] == ["bad-tag"]

    @pytest.fixture
    def one_bad_run(self):
        ev.write_bytes("log/good", WHOLE)
        ev.write_bytes('log/bad<&"\n\x01#', BEFORE + b"junk" + AFTER)

    def test_only_selected_runs_are_judged(self, tfev, one_bad_run):
        assert tfev("verify", "log", "--run", "good").out == ""

    def test_selecting_no_run_is_not_a_pass(self, tfev, one_bad_run):
        assert "no run" in (result := tfev("verify", "log", "--run", "typo", status=1)).out + result.err

    def test_junit(self, tfev, one_bad_run):
        report = ElementTree.fromstring(tfev("verify", "log", "-f", "junit", status=1).data)
        assert [case.find("failure") is not None for case in report.iter("testcase")] == [True, False]

    def test_tap(self, tfev, one_bad_run):
        lines = tfev("verify", "log", "-f", "tap", status=1).lines
        assert [line.split(" -")[0] for line in lines if "ok " in line] == ["not ok 1", "ok 2"]
        assert "1..2" in lines

    def test_markdown(self, tfev, one_bad_run):
        summary = tfev("verify", "log", "-f", "markdown", status=1).out
        assert f"{2 * SIZE} to {2 * SIZE + 4}" in summary and "bad<" not in summary

    def test_github(self, tfev, one_bad_run):
        (line,) = tfev("verify", "log", "-f", "github", status=1).lines
        assert line.startswith("::error")
