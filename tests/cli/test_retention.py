"""An edit in place keeps a run small while tfev goes on writing to it."""

import fcntl
import os
import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import events as ev
from support.binary import as_ordinary_user, strace, wait_until

EDIT = ["edit", "log", "-q", "--in-place", "--no-backup", "--no-sync"]


def test_no_point_is_lost_between_the_writers_and_the_edits(tfev):
    """Each call also writes "noise", so that each edit has something to drop and replaces the file."""
    count = 40
    tfev("scalar", "noise=0", "-o", "log/a")
    tfev("scalar", "noise=0", "-o", "log/b")
    pipe = tfev.start("import", "-", "-q", "--no-sync", "-o", "log/a")
    writers = f"""
        for i in $(seq {count}); do tfev scalar -q --no-sync called=$i noise=0 -o log/a; done & first=$!
        for i in $(seq {count}); do
            printf '%s\\n' run,tag,step,value a,rows,$i,$i b,rows,$i,$i b,noise,$i,0 > rows.csv
            tfev import -q --no-sync rows.csv -o log
        done
        wait $first
    """
    edits = []
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(tfev.shell, writers)
        while not writing.done():
            pipe.send(f'{{"step": {len(edits)}, "piped": {len(edits)}}}\n')
            edits.append(tfev("edit", "log", *EDIT[3:], "--thin", "noise", "--resample", "1d").err)
        assert writing.result().err == ""
    pipe.finish()

    expected = [(i, i) for i in range(1, count + 1)]
    found = ev.scalars("log/a")
    assert found["called"] == found["rows"] == ev.scalars("log/b")["rows"] == expected
    assert found["piped"] == [(i, i) for i in range(len(edits))]
    assert sum("replaced" in err for err in edits) > 1
    assert len(ev.files("log/a")) == 1 and not list(Path("log").rglob("*backup*"))


def test_an_edit_that_waits_for_one_run_lets_go_of_the_others(tfev):
    """As a writer to a run and to one below it would, this holds one lock while it waits for the other."""
    for run in "ab":
        tfev("scalar", "x=1", "-o", f"log/{run}")
    first, second = (os.open(f"log/{run}", os.O_RDONLY) for run in "ab")
    fcntl.flock(second, fcntl.LOCK_EX)
    job = tfev.start(*EDIT, "--shift-steps", 5)
    wait_until(lambda: f":{os.fstat(first).st_ino} " in Path("/proc/locks").read_text())
    tfev("scalar", "x=2", "-o", "log/a")
    for descriptor in (first, second):
        os.close(descriptor)
    job.finish()
    assert ev.scalars("log/a") == {"x": [(5, 1), (6, 2)]}


def test_more_runs_than_descriptors(tfev):
    for run in range(40):
        os.utime(ev.write(f"log/{run}", *ev.series("x", [1, 2])), (ev.T0, ev.T0))
    tfev(*EDIT, "--every", 2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert all(ev.scalars(f"log/{run}") == {"x": [(0, 1)]} for run in range(40))


def give(tfev, header, rows):
    Path("t.csv").write_text("".join(f"{','.join(map(str, row))}\n" for row in [[header], *rows]))
    assert tfev("import", "-q", "t.csv", "--new-only", "--no-sync", "-o", "log").err == ""


def values():
    return [value for _, value in ev.scalars("log").get("x", [])]


TABLES = {
    "steps": ("step,x", lambda i: (i, i)),
    "no steps": ("x", lambda i: (i,)),
    "restarts": ("step,x", lambda i: (i % 25, i)),
    "coarse times": ("wall_time,x", lambda i: (int(ev.T0) + i // 25, i)),
}


@pytest.mark.parametrize("rule", ["--every=7", "--max-points=4", "--resample=1h", "--since=2100-01-01"])
@pytest.mark.parametrize("table", TABLES)
def test_new_only_brings_no_dropped_point_back(tfev, table, rule):
    header, row = TABLES[table]
    for start, end in [(0, 30), (30, 40), (40, 60)]:
        before = values() if start else []
        give(tfev, header, map(row, range(end)))
        assert values() == [*before, *range(start, end)]
        tfev(*EDIT, rule)
        assert len(values()) < len(before) + end - start


def test_steps_and_averages_go_on_after_all_points_have_expired(tfev):
    for run in ("log", "whole"):
        for value in (1, 5):
            tfev("scalar", f"x={value}", "--ema=0.5", "--time", ev.T0, "-o", run)
    tfev(*EDIT, "--since", "30d")
    for run in ("log", "whole"):
        tfev("scalar", "x=9", "--ema=0.5", "-o", run)
    assert ev.scalars("log") == {tag: points[2:] for tag, points in ev.scalars("whole").items()}


def test_a_copy_of_the_run_remembers_too(tfev):
    rows = [(i, i) for i in range(9)]
    give(tfev, "step,x", rows)
    tfev(*EDIT, "--every", 5)
    Path("log").rename("old")
    shutil.copytree("old", "log", copy_function=shutil.copyfile)
    give(tfev, "step,x", rows)
    assert values() == [0, 5]


@pytest.mark.parametrize(
    "script",
    [
        "tfev edit log -i --since 2100-01-01; rm log/*tfevents*; tfev scalar y=1 -o log",
        "tfev edit log -i --since 2100-01-01; rm log/.tfev-thinned",
        "tfev edit log -i --since 2100-01-01; tfev edit --undo log",
        "tfev edit log -i --every 2 --exclude x",
        "tfev edit log -i --every 2 --rename x=y",
        "tfev edit log -i --steps :0",
    ],
)
def test_what_was_not_merely_thinned_can_be_imported_again(tfev, script):
    rows = [(i % 3, i) for i in range(6)]
    give(tfev, "step,x", rows[:3])
    tfev.shell(script)
    give(tfev, "step,x", rows)
    assert values() == list(range(6))


@pytest.mark.parametrize("error", ["ENOSYS", "EOPNOTSUPP", "ENOLCK"])
def test_a_file_system_without_locks(tfev, need, error):
    how = strace(need, "-e", f"inject=flock:error={error}")
    for value in range(3):
        tfev("scalar", f"x={value}", "-o", "log", **how)
    tfev("edit", "log", "-i", "--every", 2, **how)
    assert ev.scalars("log") == {"x": [(0, 0), (2, 2)]} and "INJECTED" in Path("trace").read_text()
    tfev("edit", "log", "--undo", **how)
    assert ev.scalars("log") == {"x": [(0, 0), (1, 1), (2, 2)]} and len(os.listdir("log")) == 1


def test_a_lock_that_fails_otherwise_is_an_error(tfev, need):
    result = tfev("scalar", "x=1", "-o", "log", status=3, **strace(need, "-e", "inject=flock:error=EIO"))
    assert "log: cannot lock" in result.err and not Path("log").exists()


def test_a_reader_keeps_the_file_that_it_found(tfev):
    """The dump is held up by its pipe, far from the end of the file, while the edit replaces that."""
    count = 100_000
    tfev("import", "-", "--no-sync", "-o", "log", stdin="x\n" + "1\n" * count)
    for run in ["a", "b"]:
        shutil.copytree("log", f"tree/{run}")
    job = tfev.start("dump", "tree", "-j1", stdout=subprocess.PIPE)
    assert job.process.stdout.readline().startswith(b"run,")
    tfev("edit", "tree", *EDIT[2:], "--steps", "50000:")
    assert sum(1 for _ in job.process.stdout) == 2 * count
    assert job.finish().err == ""


def test_files_that_are_left_empty_go(tfev):
    """A read-only file stands for a mount that cannot append."""
    for value in range(4):
        tfev("scalar", f"x={value}", "-o", "log", under=as_ordinary_user())
        ev.files("log")[-1].chmod(0o444)
    files = ev.files("log")
    assert len(files) == 4
    tfev(*EDIT, "--steps", "2:")
    assert ev.files("log") == files[2:]
    tfev(*EDIT, "--steps", "9:")
    assert ev.files("log") == files[3:]
    tfev("scalar", "x=4", "-o", "log")
    assert ev.scalars("log") == {"x": [(4, 4)]}


def test_an_empty_range_of_times_drops_nothing(tfev):
    tfev("scalar", "x=1", "-o", "log")
    assert "later than --until" in tfev(*EDIT, "--since", "1d", "--until", "2d", status=2).err
    assert ev.scalars("log") == {"x": [(0, 1)]}
