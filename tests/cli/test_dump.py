"""dump of scalars: the rows, their order, and their text in each format."""

import json
import math
import struct

import numpy as np
import pytest

from support import corpus
from support import events as ev
from support.binary import parse_json

HEADER = "run,tag,step,wall_time,value"
NON_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


def assert_rows_match(rows, expected):
    """A printed value must read back to the stored one, be that a float32 or a double."""
    assert [(r["run"], r["tag"], int(r["step"]), float(r["wall_time"])) for r in rows] == [
        (r["run"], r["tag"], int(r["step"]), float(r["wall_time"])) for r in expected
    ]
    for row, wanted in zip(rows, expected):
        value = float(NON_FINITE.get(row["value"], row["value"]))
        assert repr(value) == wanted["value"] or repr(ev.f32(value)) == wanted["value"], (row, wanted)


def test_csv_has_what_tensorboard_reads(tfev, corpus_log):
    result = tfev("dump", corpus_log, "--verbatim")
    assert_rows_match(result.rows, corpus.expected_scalars(corpus_log))
    assert result.err == ""


@pytest.mark.parametrize("name", ["oddtags", "nonfinite", "steps"])
def test_json_has_the_same_rows(tfev, name):
    log = corpus.WRITERS / name
    output = tfev("dump", log, "-f", "json")
    assert_rows_match(json.loads(output.out, parse_int=str), corpus.expected_scalars(log))
    assert tfev("dump", log, "-f", "jsonl").jsonl == output.json
    assert {tuple(row) for row in output.json} == {tuple(HEADER.split(","))}


def test_reads_what_tensorboardx_writes_here(tfev):
    import tensorboardX

    with tensorboardX.SummaryWriter("log") as writer:
        writer.add_scalar("a/loss", 0.1, 7, walltime=12.5)
        writer.add_histogram("weights", np.array([1.0, 2.0, 6.0]), 8)
        writer.add_text("note", "hello", 9)

    assert tfev("dump", "log").lines == [HEADER, ".,a/loss,7,12.5,0.1"]
    (histogram,) = tfev("dump", "log", "-k", "histogram", "-f", "json").json
    assert [histogram[key] for key in ("step", "min", "max", "count", "sum")] == [8, 1, 6, 3, 9]
    assert tfev("dump", "log", "-k", "text").column("text") == ["hello"]


@pytest.mark.parametrize(
    "form, expected",
    [
        ("csv", f"{HEADER}\n.,loss,1,10.5,0.1\n.,loss,20,11,nan\n"),
        ("tsv", "run\ttag\tstep\twall_time\tvalue\n.\tloss\t1\t10.5\t0.1\n.\tloss\t20\t11\tnan\n"),
        (
            "jsonl",
            '{"run":".","tag":"loss","step":1,"wall_time":10.5,"value":0.1}\n'
            '{"run":".","tag":"loss","step":20,"wall_time":11,"value":"NaN"}\n',
        ),
        (
            "table",
            "run  tag   step  wall_time  value\n"
            ".    loss     1       10.5    0.1\n"
            ".    loss    20         11    nan\n",
        ),
    ],
)
def test_exact_text(tfev, form, expected):
    ev.write("log", ev.scalar("loss", 0.1, 1, time=10.5), ev.scalar("loss", math.nan, 20, time=11))
    assert tfev("dump", "log", "-f", form).out == expected
    if form != "jsonl":
        body = [line.split() for line in expected.splitlines()[1:]]
        assert [line.split() for line in tfev("dump", "log", "-f", form, "--no-header").lines] == body


def test_markdown_keeps_a_tag_within_its_cell(tfev):
    ev.write("log", ev.scalar("a|b\n<i>", 1))
    header, rule, row = tfev("dump", "log", "-f", "markdown").lines
    assert set(rule) <= set("|-: ")
    assert row.replace("\\|", "").count("|") == header.count("|")
    assert "<i>" not in row.replace("\\<", "")


@pytest.mark.parametrize("form, expected", [("csv", HEADER + "\n"), ("jsonl", ""), ("json", "[]\n")])
def test_no_rows(tfev, form, expected):
    ev.write("log")
    assert tfev("dump", "log", "-f", form).out == expected


def test_numbers_are_the_shortest_text_that_reads_back(tfev):
    bits = np.random.default_rng(0).integers(0, 2**32, 5000, dtype="u4")
    floats = [x for x in bits.view("f4") if np.isfinite(x)]
    doubles = [x for x in bits.view("f8").tolist() if math.isfinite(x)]
    ev.write("f", *ev.series("x", floats))
    ev.write("d", *(ev.event(ev.tensor("x", np.float64(x)), time=x) for x in doubles))

    # NumPy and Python print the shortest text too, so the same digits give the same double.
    assert [float(text) for text in tfev("dump", "f").column("value")] == [float(str(x)) for x in floats]
    for column in ("value", "wall_time"):
        assert [float(text) for text in tfev("dump", "d").column(column)] == doubles


@pytest.mark.parametrize(
    "stored, text",
    [
        (np.float32(0.1), "0.1"),
        (np.float32(-0.0), "-0"),
        (np.float32(16777216), "16777216"),
        (np.float32("-inf"), "-inf"),
        (np.float64(0.1 + 0.2), "0.30000000000000004"),
        (np.float16(0.5), "0.5"),
        (np.int8(-128), "-128"),
        (np.uint16(65535), "65535"),
        (np.int64(2**53 + 1), "9007199254740993"),
        (np.int64(-(2**63)), "-9223372036854775808"),
        (np.bool_(True), "1"),
        (np.array([2.5], "f4"), "2.5"),
    ],
    ids=repr,
)
def test_scalar_tensors_of_each_type(tfev, stored, text):
    ev.write("log", *(ev.event(ev.tensor("x", stored), step=step) for step in range(2)))
    assert tfev("dump", "log").column("value") == [text, text]


def test_largest_unsigned_scalar(tfev):
    value = ev.tensor("x", np.int64(0))
    value.tensor.dtype, value.tensor.tensor_content = 23, struct.pack("<Q", 2**64 - 1)
    ev.write("log", ev.event(value))
    assert tfev("dump", "log").column("value") == [str(2**64 - 1)]


def test_json_spells_non_finite_times_as_strings(tfev):
    ev.write("log", *(ev.scalar("x", 1, time=time) for time in [1, *NON_FINITE.values()]))
    assert [row["wall_time"] for row in tfev("dump", "log", "-f", "json").json] == [1, *NON_FINITE]


@pytest.mark.parametrize("lead", ["=", "+", "-", "@", "'", "\t", "\r"])
def test_csv_defuses_text_that_a_spreadsheet_would_run(tfev, lead):
    name = lead + "x"
    ev.write(f"log/{name}", *ev.series(name, [-1, -2]))
    safe = tfev("dump", "log").rows
    assert [(r["run"], r["tag"], r["value"]) for r in safe] == [
        ("'" + name, "'" + name, v) for v in ("-1", "-2")
    ]
    assert tfev("dump", "log", "--verbatim").column("tag") == [name, name]
    assert list(tfev("dump", "log", "--wide").rows[0]) == ["run", "step", "'" + name]


def test_csv_quotes_only_where_needed(tfev):
    ev.write("log", *(ev.scalar(tag, 1, time=2) for tag in ["a b", "a,b", 'a"b', "a\nb"]))
    assert tfev("dump", "log", "--no-header").out == (
        '.,a b,0,2,1\n.,"a,b",0,2,1\n.,"a""b",0,2,1\n.,"a\nb",0,2,1\n'
    )


def test_tsv_has_one_row_a_line(tfev):
    ev.write("log", *ev.series('=a\tb\nc\rd\\e"', [1, 2]))
    lines = tfev("dump", "log", "-f", "tsv", "--no-header").lines
    assert [line.split("\t")[1] for line in lines] == ['=a\\tb\\nc\\rd\\\\e"'] * 2


def test_json_stays_valid_whatever_the_tag(tfev):
    tag = "".join(map(chr, range(0x80))) + "é\u2028😀"
    not_utf8 = ev.scalar("a??", 2).SerializeToString().replace(b"??", b"\xff\xc3")
    ev.write("log", ev.scalar(tag, 1), not_utf8)
    first, second = parse_json(tfev("dump", "log", "-f", "json").out)
    assert first["tag"] == tag
    assert second["tag"].startswith("a") and second["value"] == 2


def test_last_counts_for_each_tag_of_each_run(tfev):
    ev.write("log/a", *ev.series("x", [1, 2]), *ev.series("y", [9]))
    ev.write("log/a", *ev.series("x", [3], first_step=2), name="later.tfevents")
    ev.write("log/b", *ev.series("x", [4, 5, 6]))
    assert tfev("dump", "log", "--last", 2).column("value") == ["2", "9", "3", "5", "6"]
    assert tfev("dump", "log", "--last", 1, "--steps", ":1").column("value") == ["2", "9", "5"]


def test_last_reads_a_pipe(tfev):
    data = ev.frame(*ev.series("x", range(10)))
    assert tfev("dump", "-", "--last", 2, stdin=data).column("value") == ["8", "9"]


class TestWide:
    def test_a_missing_value_differs_from_nan(self, tfev):
        ev.write("log/a", ev.scalar("y", 1, 5), ev.scalar("x", math.nan, 2), ev.scalar("x", 3, 5))
        ev.write("log/b", ev.scalar("z", 4, -1), ev.event(ev.text("words", "hi")))
        assert tfev("dump", "log", "--wide").lines == ["run,step,x,y,z", "a,2,nan,,", "a,5,3,1,", "b,-1,,,4"]
        first = tfev("dump", "log", "--wide", "-f", "json").json[0]
        assert (first["x"], first.get("y")) == ("NaN", None)

    def test_agrees_with_a_pivot_of_the_expected_table(self, tfev, corpus_log):
        expected = {(r["run"], r["step"], r["tag"]): r["value"] for r in corpus.expected_scalars(corpus_log)}
        rows = tfev("dump", corpus_log, "--wide", "--verbatim", "--overlap", "last").rows
        cells = {(r["run"], r["step"], tag): r[tag] for r in rows for tag in list(r)[2:] if r[tag]}
        assert cells.keys() == expected.keys()
        with np.errstate(over="ignore"):
            np.testing.assert_array_equal(
                [ev.f32(cells[key]) for key in expected], [ev.f32(value) for value in expected.values()]
            )

    def test_every_column_has_its_own_name(self, tfev):
        ev.write("log", ev.scalar("step", 7), ev.scalar("run", 8), ev.scalar("tag:step", 9))
        (row,) = tfev("dump", "log", "--wide").rows
        assert (row.pop("run"), row.pop("step")) == (".", "0")
        assert sorted(row.values()) == ["7", "8", "9"]

    def test_overlap_all_loses_no_point(self, tfev):
        ev.write("log", *ev.series("x", [1, 2]), *ev.series("x", [3], first_step=1))
        assert tfev("dump", "log", "--wide", "--overlap", "all").lines[1:] == [".,0,1", ".,1,2", ".,1,3"]

    def test_from_a_pipe_with_last(self, tfev):
        data = ev.frame(*ev.series("x", [1, 2, 3]), *ev.series("y", [4]))
        assert tfev("dump", "-", "--wide", "--last", 1, stdin=data).lines[1:] == [".,0,,4", ".,2,3,"]


@pytest.mark.parametrize(
    "options",
    [
        "--wide -k text",
        "--wide -f npz",
        "--wide -f events",
        "-f npz -k histogram",
        "--follow --wide",
        "--follow -f json",
        "--follow -f npz",
        "--follow --overlap resume",
    ],
)
def test_options_that_do_not_go_together(tfev, options):
    ev.write("log", ev.scalar("x", 1))
    assert tfev("dump", "log", *options.split(), status=2).out == ""


@pytest.mark.parametrize("command", ["dump", "dump --wide", "inspect"])
def test_json_is_valid_even_after_a_failure(tfev, command):
    ev.write("log/a", ev.scalar("x", 1))
    ev.write("log/b", ev.scalar("x", 2), ev.scalar("x", 3))
    result = tfev(*command.split(), "log", "-f", "json", "--overlap", "error", status=3)
    assert result.json[0]["run"] == "a"
