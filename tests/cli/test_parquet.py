"""-f parquet, as DuckDB reads it, and the further columns of dump."""

import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support import events as ev
from support.binary import parse_csv

POINT_TYPES = {"run": "VARCHAR", "tag": "VARCHAR", "step": "BIGINT", "wall_time": "DOUBLE"}


@pytest.fixture
def sql(need):
    """sql(result, query) asks about the table t, and gives a dict for each row."""
    program = shutil.which("duckdb", path=Path(sys.executable).parent) or need("duckdb")

    def ask(result, query="select * from t"):
        Path("t.parquet").write_bytes(result.data)
        script = f"create view t as from 't.parquet'; copy ({query}) to 'rows.json'"
        subprocess.run([program, "-c", script], check=True, capture_output=True)
        return [json.loads(line) for line in Path("rows.json").read_bytes().splitlines()]

    return ask


def types(sql, result):
    return {row["column_name"]: row["column_type"] for row in sql(result, "from (describe t)")}


@pytest.fixture
def sweep():
    settings = {
        "a": {"lr": 0.1, "amp": True, "opt": "adam", "size": 1, "step": 5},
        "b": {"lr": 0.5, "amp": False, "size": "big"},
    }
    for run, hparams in settings.items():
        ev.write(f"log/{run}", ev.scalar("loss", 2, 0, 10), ev.event(ev.hparams(hparams)))
    ev.write("log/b/val", ev.scalar("acc", 0.5, 1, 30), ev.scalar("loss", 1, 1, 20))
    ev.write("log/c", ev.scalar("loss", 3, 0, 10))


def test_scalars_keep_their_values(tfev, sql):
    numbers = [1, 0.1, math.inf, -math.inf, math.nan]
    double = ev.event(ev.tensor("d", np.float64(0.1)), step=-(2**63), time=1.25)
    ev.write("log/é", *ev.series("x", numbers, 2**63 - 5), double)
    result = tfev("dump", "log", "-f", "parquet")
    assert types(sql, result) == {**POINT_TYPES, "value": "DOUBLE"}

    *singles, last = sql(result)
    np.testing.assert_array_equal([row["value"] for row in singles], np.float32(numbers).astype(float))
    assert [row["step"] for row in singles] == list(range(2**63 - 5, 2**63))
    assert last == {"run": "é", "tag": "d", "step": -(2**63), "wall_time": 1.25, "value": 0.1}


def test_a_null_is_no_nan(tfev, sql):
    ev.write("log", *ev.series("a", [1, math.nan, 3]), ev.scalar("b", 7, 1), ev.scalar("b", 8, 3))
    rows = sql(tfev("dump", "log", "--wide", "-f", "parquet"), "select a::text a, b from t")
    assert [(row["a"], row["b"]) for row in rows] == [("1.0", None), ("nan", 7), ("3.0", None), (None, 8)]


def test_tags_of_any_bytes(tfev, sql):
    tags = [b"", b"a\0b", b"\n\"'", b"\xff", b"\xfe", "中".encode()]
    for tag in tags:
        event = ev.scalar("?" * len(tag), 1).SerializeToString().replace(b"?" * len(tag), tag, 1)
        ev.append(ev.write_bytes("log", b"", f"{tags.index(tag)}.tfevents"), ev.frame(event))
    found = [row["tag"] for row in sql(tfev("dump", "log", "-f", "parquet"))]
    assert found == [tag.decode(errors="backslashreplace") for tag in tags]
    assert len(types(sql, tfev("dump", "log", "--wide", "-f", "parquet"))) == 2 + len(tags)


def test_an_integer_that_a_double_cannot_hold(tfev, sql):
    numbers = [2**53 + 1, 2**60, -(2**53)]
    ev.write("log", *[ev.event(ev.tensor("n", np.int64(n)), step=i) for i, n in enumerate(numbers)])
    for layout in [[], ["--wide"]]:
        assert "rounded 1 integer beyond" in tfev("dump", "log", *layout, "-f", "parquet").err


@pytest.mark.threads
def test_many_row_groups_and_tags(tfev, sql):
    """Each run has 300 tags, and tag i has the value i."""
    block = ev.frame(*[ev.scalar(f"t{i}", i, step=i) for i in range(300)])
    ev.write_bytes("log/a", block * 500)
    ev.write_bytes("log/b", block * 100)
    result = tfev("dump", "log", "-f", "parquet", "-j3")
    assert result.data == tfev("dump", "log", "-f", "parquet", "-j1").data
    assert sql(
        result,
        "select run, count(*) n, (select count(distinct row_group_id) from parquet_metadata('t.parquet')) g "
        "from t where tag = 't' || step and value = step group by run order by run",
    ) == [{"run": "a", "n": 150_000, "g": 2}, {"run": "b", "n": 30_000, "g": 2}]


@pytest.mark.memory
def test_it_streams(tfev):
    ev.write_bytes("log", ev.frame(ev.event(*[ev.simple(f"t{i}", i) for i in range(1000)])) * 3000)
    assert tfev.peak_megabytes("dump", "log", "-f", "parquet", "-j2") < 64


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("dump log --kind scalar,histogram,image,text,hparams,tensor,other", 0),
        ("dump log --steps 9:", 0),
        ("inspect log", 0),
        ("inspect log --by file", 0),
        ("compare log -e count(loss) -e max(loss)", 0),
        ("compare log --by lr --agg mean,max,n", 0),
        ("reduce log -t loss -r [ab] --op mean,n", 0),
        ("check log -e max(loss)<2.5", 1),
        ("diff log/a log/c", 1),
        ("verify damaged", 1),
    ],
)
def test_every_command_has_the_rows_of_its_csv(tfev, sql, sweep, command, status):
    others = [
        ev.histogram("h", [1, 2]),
        ev.image("i", ev.png()),
        ev.text("t", "hi"),
        ev.tensor("w", [1], None),
    ]
    ev.write("log/d", ev.version(), ev.event(*others))
    ev.write_bytes("damaged", ev.flip(ev.frame(*ev.series("x", [1, 2])), 20))
    table = tfev(*command.split(), "-f", "csv", "--verbatim", status=status).out
    result = tfev(*command.split(), "-f", "parquet", status=status)
    assert list(types(sql, result)) == table.splitlines()[0].split(",")

    for row, texts in zip(sql(result), parse_csv(table), strict=True):
        for cell, text in zip(row.values(), texts.values(), strict=True):
            if cell is None or isinstance(cell, str):
                assert (cell or "") == text
            else:
                assert cell == pytest.approx(json.loads(text), rel=1e-7)


def test_the_types_of_compare(tfev, sql, sweep):
    result = tfev("compare", "log", "-e", "n: count(loss)", "-e", "last(loss)", "-f", "parquet")
    hparams = {"amp": "BOOLEAN", "lr": "DOUBLE", "opt": "VARCHAR", "size": "VARCHAR", "step": "DOUBLE"}
    assert types(sql, result) == {"run": "VARCHAR", **hparams, "n": "BIGINT", "last(loss)": "DOUBLE"}


def test_a_verdict_can_be_saved(tfev, sql, sweep):
    tfev("check", "log/a", "--finite", "--save", "parquet=gate.parquet")
    assert sql(tfev.shell("cat gate.parquet"), "select distinct status from t") == [{"status": "pass"}]


def test_a_file_with_missing_rows_has_no_footer(tfev):
    ev.write("log", *ev.series("x", [1, 2]), ev.scalar("x", 3))
    assert tfev("dump", "log", "--overlap", "error", "-f", "parquet", status=3).data == b""


@pytest.mark.parametrize("command", ["dump", "compare", "inspect", "verify"])
def test_not_to_a_terminal(tfev, sweep, command):
    shown = tfev.on_terminal(command, "log", "-f", "parquet", status=2).out
    assert "redirect it" in shown and "PAR1" not in shown


class TestHparams:
    def test_long(self, tfev, sweep):
        assert tfev("dump", "log", "--hparams").lines == [
            "run,tag,step,wall_time,value,amp,lr,opt,size,hparam(step)",
            "a,loss,0,10,2,true,0.1,adam,1,5",
            "b,loss,0,10,2,false,0.5,,big,",
            "b/val,acc,1,30,0.5,false,0.5,,big,",
            "b/val,loss,1,20,1,false,0.5,,big,",
            "c,loss,0,10,3,,,,,",
        ]

    def test_wide(self, tfev, sweep):
        assert tfev("dump", "log", "--wide", "--wall-time", "--hparams", "-r", "b/val", "-r", "c").lines == [
            "run,step,wall_time,acc,loss,amp,lr,size",
            "b/val,1,30,0.5,1,false,0.5,big",
            "c,0,10,,3,,,",
        ]

    @pytest.mark.parametrize("layout", [[], ["--wide"], ["--kind", "scalar,text"], ["--fold"]], ids=str)
    def test_in_other_formats(self, tfev, sql, sweep, layout):
        dump = ["dump", "log", "--hparams", *layout, "-f"]
        rows = sql(tfev(*dump, "parquet"))
        assert [(row["amp"], row["size"]) for row in rows[:2]] == [(True, "1"), (False, "big")]
        assert [{**row, "size": row["size"] and str(row["size"])} for row in tfev(*dump, "json").json] == rows
        assert tfev(*dump, "table").lines[1].split()[-5:] == ["true", "0.1", "adam", "1", "5"]

    def test_from_a_pipe(self, tfev, sweep):
        assert tfev.shell("cat log/a/*tfevents* | tfev dump - --hparams").column("lr") == ["0.1"]


def test_a_wide_dump_with_times_reads_back(tfev):
    ev.write("log", ev.scalar("wall_time", 5, 0, 1.7e9), ev.scalar("x", 6, 0, 1.7e9))
    result = tfev("dump", "log", "--wide", "--wall-time")
    assert result.lines == ["run,step,wall_time,tag:wall_time,x", ".,0,1700000000,5,6"]
    tfev("import", "-", "-o", "again", stdin=result.data)
    assert ev.points("again")[0].time == 1.7e9
    assert ev.scalars("again") == {"wall_time": [(0, 5)], "x": [(0, 6)]}


@pytest.mark.parametrize(
    "words", ["-f parquet --follow", "--hparams --follow", "--hparams -f npz", "--hparams -f events"]
)
def test_what_does_not_go_together(tfev, sweep, words):
    tfev("dump", "log", *words.split(), status=2)
