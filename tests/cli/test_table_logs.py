"""Tables as LOGs: every command reads them where they lie."""

import gzip
import os
from pathlib import Path

import pytest

from support import events as ev

TABLE = "step,loss,acc\n0,0.1234567890123456,0.5\n10,nan,0.75\n"


def points(result):
    return [(row["run"], row["tag"], row["step"], row["value"]) for row in result.rows]


@pytest.mark.parametrize(
    "script",
    ["tfev dump m.csv", "tfev dump - < m.csv", "cat m.csv | tfev dump -", "gzip < m.csv | tfev dump -"],
)
def test_a_table_keeps_its_digits(tfev, script):
    Path("m.csv").write_text(TABLE)
    assert points(tfev.shell(script)) == [
        (".", "loss", "0", "0.1234567890123456"),
        (".", "acc", "0", "0.5"),
        (".", "loss", "10", "nan"),
        (".", "acc", "10", "0.75"),
    ]


def test_a_table_is_judged_beside_event_files(tfev):
    Path("m.csv").write_text(TABLE)
    ev.write("runs/a", *ev.series("loss", [2, 1]))
    assert "m.csv" in tfev("check", "runs", "m.csv", "--finite", status=1).out
    found = tfev("compare", "runs", "m.csv", "-e", "n: count(loss)", "-f", "csv")
    assert [(row["run"], row["n"]) for row in found.rows] == [("m.csv", "2"), ("runs/a", "2")]


@pytest.mark.parametrize(
    "table", ["loss,acc\n3,\n2,1\n1,\n", "tag,value\na,1\nb,2\na,3\n", "run,loss\nx,3\ny,2\nx,1\n"]
)
def test_steps_are_counted_as_import_counts_them(tfev, table):
    Path("m.csv").write_text(table)
    tfev("import", "m.csv", "-o", "log")
    assert points(tfev("dump", "m.csv")) == points(tfev("dump", "log"))


def test_a_printed_log(tfev):
    Path("train.log").write_text("loading\n" + "".join(f"step {n}0 | loss {n}.5\n" for n in range(1, 5)))
    assert tfev("get", "train.log", "at(loss, 30)").lines == ["3.5"]
    job = tfev.start("dump", "train.log", "--follow", "--interval", 0.01)
    job.wait_for("loss,40,")
    ev.append("train.log", b"saving\nstep 50 | loss 0.25\n")
    job.wait_for("loss,50,")
    assert job.stop().column("value") == ["1.5", "2.5", "3.5", "4.5", "0.25"]


def test_a_dump_of_events_is_a_log(tfev):
    ev.write("log", *ev.series("loss", [2, 1]))
    assert tfev.shell("tfev dump log -f events | tfev get - 'sum(loss)'").lines == ["3"]


def test_a_rewrite_gives_what_tensorboard_shows(tfev, board):
    Path("m.csv").write_text("step,loss\n1,0.1\n2,1e300\n")
    os.utime("m.csv", (1e9, 1e9))
    assert 'did not fit the range of float32, first in "loss"' in tfev("merge", "m.csv", "-o", "out").err
    assert board("out").scalars() == {"loss": [(1, ev.f32(0.1)), (2, float("inf"))]}
    assert {event.wall_time for event in ev.read("out")} == {1e9}


def test_a_table_is_not_edited_in_place(tfev):
    Path("m.csv").write_text(TABLE)
    assert "use -o" in tfev("edit", "m.csv", "--in-place", "--shift-steps", 1, status=3).err
    assert Path("m.csv").read_text() == TABLE


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_damaged_event_file_is_never_taken_for_a_table(tfev, pack):
    text = b"step,x\n" + b"1,2\n" * 50_000
    Path("log").write_bytes(pack(text + ev.frame(ev.scalar("loss", 1))))
    assert points(tfev("dump", "log", status=4)) == [(".", "loss", "0", "1")]
    assert points(tfev("dump", ev.write_bytes("run", pack(text)), status=4)) == []


def test_many_tables_need_few_descriptors(tfev):
    names = [f"{number}.csv" for number in range(40)]
    for name in names:
        Path(name).write_text(TABLE)
    assert len(tfev("dump", *names, under=["prlimit", "--nofile=20"]).rows) == 160


def test_a_growing_table_is_followed(tfev):
    job = tfev.start("dump", "m.csv", "--follow", "--interval", 0.01)
    job.wait_for("waiting")
    Path("m.csv").write_text("step,loss\n0,5\n1,4\n2,3\n3,2")
    job.wait_for("loss,2,")
    ev.append("m.csv", b".5\n")
    job.wait_for("loss,3,")
    Path("new.csv").write_text("step,loss\n7,1\n8,1\n9,1\n")
    os.rename("new.csv", "m.csv")
    job.wait_for("loss,9,")
    assert job.stop().column("value") == ["5", "4", "3", "2.5", "1", "1", "1"]


def test_a_table_that_is_overwritten_is_followed_from_where_it_differs(tfev):
    """A job that starts again with its seed has the same first rows."""
    Path("m.csv").write_text("step,loss\n0,5\n1,4\n2,3\n3,2\n4,1\n")
    job = tfev.start("dump", "m.csv", "--follow", "--interval", 0.01)
    job.wait_for("loss,4,")
    Path("m.csv").write_text("step,loss\n0,5\n1,4\n2,nan\n3,2\n")
    job.wait_for(",nan\n")
    ev.append("m.csv", b"4,7\n")
    job.wait_for(",7\n")
    assert job.stop().column("value") == ["5", "4", "3", "2", "1", "nan", "2", "7"]


@pytest.mark.parametrize("text", [TABLE + "20,0.1", '{"step": 0, "loss": 1}\n' * 3 + '{"step": 1, "lo'])
def test_a_row_that_is_cut_short_is_an_unfinished_record(tfev, text):
    Path("m").write_text(text)
    assert "m: line 4: left out, as it is unfinished" in tfev("verify", "m", "--live").err
    for command in (["verify"], ["check", "--strict"]):
        assert "FAIL unfinished: m: line 4: " in tfev(*command, "m", status=1).out
