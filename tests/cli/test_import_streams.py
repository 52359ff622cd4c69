"""`tfev import` on files that grow, on pipes, and on input that is long or past a limit."""

import gzip
import json

import pytest

from support import events
from support.binary import SMALL_MACHINE, wait_until
from support.tables import LOSS, all_scalars, imported, refused, save

MIB = 2**20
COUNTED = {"x": [(0, 125), (1, 25)]}

GROWING = {
    "csv": ("step,x\r\n10,125\r\n20,25\r\n", {"x": [(10, 125), (20, 25)]}),
    "quoted": ('"step","x"\n"0","125"\n"1","25"', COUNTED),
    "no steps": ("x;y\n125;\n25;0,5\n", {**COUNTED, "y": [(1, 0.5)]}),
    "no header": ("12,3\n45,6\n", {"column1": [(0, 12), (1, 45)], "column2": [(0, 3), (1, 6)]}),
    "restarted": ("step,x\n1,1\n2,2\nstep,x\n2,3\n3,4\n", {"x": [(1, 1), (2, 2), (2, 3), (3, 4)]}),
    "long": ("tag,value\nx,125\nxy,1\nx,25\n", {**COUNTED, "xy": [(0, 1)]}),
    "series in turn": ("step,set,x\n5,a,1\n5,b,2\n", {"a:x": [(5, 1)], "b:x": [(5, 2)]}),
    "a size like a counter": ("batch,x\n8,125\n8,25\n", {**COUNTED, "batch": [(0, 8), (1, 8)]}),
    "json lines": ('{"n":1,"a":"b","c":"d"}\n{"step":0,"x":125}\n{"step":1,"x":25}\n', COUNTED),
    "json rows": ('[{"x":125},\n{"x":25}]', COUNTED),
    "json document": ('{\n"x": [125, 25]}', COUNTED),
    "printed": ("x=125\nx=25\n", COUNTED),
}


class TestNewOnly:
    @pytest.mark.parametrize("name", GROWING)
    def test_a_file_cut_at_every_byte_doubles_and_invents_nothing(self, tfev, name):
        table, expected = GROWING[name]
        for size in range(len(table) + 1):
            found = imported(tfev, table[:size], "--new-only")
            assert found == {tag: expected[tag][: len(points)] for tag, points in found.items()}, table[:size]
        assert found == expected
        assert imported(tfev, table, "--new-only", note="added 0 new points") == expected

    def test_it_completes_an_interrupted_import(self, tfev):
        events.write(
            "log", events.scalar("a", 1, step=1), events.scalar("b", 2, step=1), events.scalar("a", 3, step=2)
        )
        found = imported(tfev, "step,a,b\n1,1,2\n2,3,4\n3,5,6\n", "--new-only", note="added 3 new points")
        assert found == {"a": [(1, 1), (2, 3), (3, 5)], "b": [(1, 2), (2, 4), (3, 6)]}

    def test_a_rotated_file_adds_what_lies_beyond(self, tfev):
        imported(tfev, "step,x\n1,1\n2,2\n")
        assert imported(tfev, "step,x\n2,2\n3,3\n", "--new-only") == {"x": [(1, 1), (2, 2), (3, 3)]}

    @pytest.mark.parametrize("table", ["", "st", "step,loss\n"])
    def test_options_may_name_columns_that_are_still_to_come(self, tfev, table):
        assert imported(tfev, table, "--new-only", "--step-col=step", "--key=loss") == {}

    def test_broken_json_is_not_taken_for_unfinished(self, tfev):
        assert "a comma is missing" in refused(tfev, '[{"x": 1} {"x": 2}]', "--new-only")


class TestPipe:
    @pytest.mark.parametrize(
        ("first", "second"),
        [
            ("step,loss\n10,0.5\n", "20,0.25\n"),
            ('{"step": 10, "loss": 0.5}\n', '{"step": 20, "loss": 0.25}\n'),
            ('[{"step": 10, "loss": 0.5}', ', {"step": 20, "loss": 0.25}]'),
            ("step=10 loss=0.5\n", "step=20 loss=0.25\n"),
            ("step, loss\n10, 0.5 W\n20, 0.2", "5 W\n"),
        ],
    )
    def test_rows_are_visible_while_it_is_open(self, tfev, first, second):
        job = tfev.start("import", "-", "-o", "log")
        for count, text in enumerate([first, second], 1):
            job.send(text)
            expected = {"loss": LOSS["loss"][:count]}
            wait_until(lambda expected=expected: events.scalars("log", torn_tail=True) == expected)
        job.finish()
        assert all_scalars("log") == LOSS

    def test_a_document_is_no_row_however_slowly_the_pipe_closes(self, tfev):
        document = '{"best": 1, "step": [10, 20], "loss": [0.5, 0.25]}'
        tfev.shell(f"(echo '{document}'; sleep 0.6) | tfev import - -o log")
        assert all_scalars("log") == LOSS

    def test_whole_rows_before_an_error_stay(self, tfev):
        table = "step,loss,acc\n10,0.5,\n20,0.25,1\n30,0.1,oops\n40,0.1,1\n"
        assert 'stdin: line 4, column "acc"' in tfev("import", "-", "-o", "log", stdin=table, status=3).err
        assert all_scalars("log") == {**LOSS, "acc": [(20, 1)]}


def long_table(form, rows):
    if form == "csv":
        return "step,x,note\n" + "".join(f'{step},{step % 8},"a\nb"\n' for step in range(rows))
    lines = [f'{{"step": {step}, "x": {step % 8}}}' for step in range(rows)]
    return "\n".join(lines) if form == "jsonl" else "[" + ",\n".join(lines) + "]"


class TestLongInput:
    @pytest.mark.threads
    @pytest.mark.parametrize("form", ["csv", "jsonl", "json"])
    def test_threads_change_nothing(self, tfev, form):
        command = ["import", save(long_table(form, 40_000)), "-o", "-", "--time=1700000000"]
        written = tfev(*command, "-j4").data
        assert events.records(written)[1:] == events.records(tfev(*command, "-j1").data)[1:]
        assert events.scalars(written) == {"x": [(step, step % 8) for step in range(40_000)]}

    def test_a_list_that_just_fills_the_sample_is_one_series(self, tfev):
        count = 300_000 // len("0.12890625, ")
        assert imported(tfev, json.dumps([0.12890625] * count)) == {
            "loss": [(i, 0.12890625) for i in range(count)]
        }

    def test_a_column_may_begin_late(self, tfev):
        assert imported(tfev, "step,loss\n" + "1,\n" * 40_000 + "10,0.5\n20,0.25\n") == LOSS

    @pytest.mark.memory
    @pytest.mark.parametrize(
        ("way", "header", "row"),
        [
            ("file", "a,b\n", "0.123456789012345,1.23456789012345\n"),
            ("pipe", "", '{"a": 0.123456789012345, "b": 1.25}\n'),
            ("gzip", "a,b\n", "0.123456789012345,1.23456789012345\n"),
        ],
    )
    def test_memory_stays_within_64_mb(self, tfev, header, row, way):
        piece = (row * (MIB // len(row))).encode()
        pack = gzip.compress if way == "gzip" else bytes
        path = save(pack(header.encode()) + pack(piece) * 72)
        source = (
            f"cat {path} | command time -f %M tfev import -"
            if way == "pipe"
            else f"command time -f %M tfev import {path}"
        )
        assert int(tfev.shell(source + " -q -o log --no-sync").err) < 64 * 1024
        assert tfev("inspect", "log", "-f", "csv").column("count") == [str(72 * (MIB // len(row)))] * 2


PAST_A_LIMIT = pytest.mark.parametrize(
    ("table", "limit"),
    [
        (lambda: "x\n" + "1" * 20 * MIB, "16 MiB for a line"),
        (lambda: 'x,y\n1,2\n1,"' + "a\n" * 10 * MIB, "or a quote is never closed"),
        (lambda: '{"x": 1}\n{"x": "' + "a" * 20 * MIB, "16 MiB for a line"),
        (lambda: "a," * 200_001 + "\n" + "1," * 200_001 + "\n", "200000 columns"),
        (lambda: json.dumps(dict.fromkeys(map(hex, range(200_001)), 1)), "200000 keys"),
        (lambda: '{"a":' * 101 + "1" + "}" * 101, "100 levels of nesting"),
        (lambda: "[" * 100_000 + "]" * 100_000, "100 levels of nesting"),
        (lambda: "a" * 70_000 + "\n1\n", "limit of 65536 bytes"),
    ],
    ids=["line", "quote", "json line", "columns", "keys", "objects", "lists", "tag"],
)


@PAST_A_LIMIT
def test_input_past_a_limit_is_refused(tfev, table, limit):
    assert limit in refused(tfev, table())


@pytest.mark.memory
@PAST_A_LIMIT
def test_a_refusal_needs_little_address_space(tfev, table, limit):
    assert limit in tfev("import", save(table()), "-o", "log", status=3, under=SMALL_MACHINE).err


def test_a_cut_gzip_is_refused(tfev):
    assert "cut short" in refused(tfev, gzip.compress(long_table("csv", 1000).encode())[:-20])


def test_a_step_that_first_appears_far_into_a_file_is_the_step_from_there_on(tfev):
    rows = '{"x": 0.5}\n' * 200_000 + '{"step": 700000, "x": 1}\n'
    found = imported(tfev, rows, note='from line 200001 on, "step" is the step')
    assert found["x"][-2:] == [(199_999, 0.5), (700_000, 1)]
