"""Rewrites are all or nothing: signals, kill -9, --undo, --no-backup, and files without a record."""

import io
import itertools
import os
import shutil
import signal
import tarfile
import time
from pathlib import Path

import pytest

from support import events as ev
from support.binary import strace

SHIFT = ["edit", "log", "-i", "--shift-steps", 10, "--no-sync"]
UNDO = ["edit", "--undo", "log"]
RUNS = ["a", "b/deep", "c"]
CALLS = {"link": "?link,linkat", "rename": "?rename,?renameat,renameat2", "unlink": "?unlink,unlinkat"}


def age():
    """Makes the files too old for tfev to wait and see whether they grow."""
    for path in Path("log").rglob("*tfevents*"):
        os.utime(path, (ev.T0, ev.T0))


def fresh_log():
    shutil.rmtree("log", ignore_errors=True)
    for run in RUNS:
        ev.write(f"log/{run}", ev.scalar("v", 1))
    age()
    return contents()


def contents():
    return {str(path): path.read_bytes() for path in Path("log").rglob("*") if path.is_file()}


def steps():
    return [ev.scalars(f"log/{run}")["v"][0][0] for run in RUNS]


def stopped(tfev, need, words, call, count, name="KILL"):
    """Whether the command lived to get a signal at that system call."""
    options = strace(need, "-e", f"inject={CALLS[call]}:signal={name}:when={count}")
    return tfev(*words, status=None, **options).status != 0


def each_kill(tfev, need, words, call, prepare=fresh_log):
    for count in itertools.count(1):
        before = prepare()
        if not stopped(tfev, need, words, call, count):
            assert count > len(RUNS)
            return
        yield before


@pytest.fixture
def marks():
    try:
        Path("probe").touch()
        os.setxattr("probe", "user.probe", b"1")
    except (OSError, AttributeError):
        pytest.skip("this file system has no extended attributes")


@pytest.mark.parametrize("call", CALLS)
def test_undo_after_a_kill_at_any_step(tfev, need, call):
    for before in each_kill(tfev, need, SHIFT, call):
        if len(set(steps())) > 1:
            assert tfev("inspect", "log").err.count("edit --undo") == 1
        tfev(*UNDO)
        assert contents() == before


@pytest.mark.parametrize("call", ["rename", "unlink"])
def test_repeating_a_killed_edit_shifts_once(tfev, need, call):
    for before in each_kill(tfev, need, [*SHIFT, "--no-backup"], call):
        age()
        tfev(*SHIFT, "--no-backup", status=3 if call == "unlink" else 0)
        assert steps() == [10, 10, 10] and contents().keys() == before.keys()


@pytest.mark.parametrize("call", ["rename", "unlink"])
def test_a_killed_undo_is_finished_and_goes_no_further(tfev, need, call):
    def edited_twice():
        fresh_log()
        tfev(*SHIFT)
        age()
        once = contents()
        tfev(*SHIFT)
        return once

    for once in each_kill(tfev, need, UNDO, call, edited_twice):
        tfev(*UNDO)
        assert contents() == once


def age_journals():
    """Makes the journals too old for a judge to wait and see whether their edit ends."""
    for path in Path("log").rglob(".tfev-journal-*"):
        os.utime(path, (ev.T0, ev.T0))


def test_no_gate_passes_a_half_edited_log(tfev, need):
    fresh_log()
    assert stopped(tfev, need, SHIFT, "link", 3) and steps() == [0, 10, 10]
    age_journals()
    ev.write("log/whole", ev.scalar("v", 1))
    for run in [*RUNS, "whole"]:
        ev.write(f"same/{run}", *ev.read(f"log/{run}")[1:])

    for gate in (["check", "log"], ["verify", "log"], ["diff", "log", "same"]):
        failures = tfev(*gate, "-f", "csv", status=1).rows
        assert [row["run"] for row in failures if row["rule"] == "half-edited"] == RUNS
        tfev(*gate, "--run", "whole")
    assert "some files may be edited" in tfev("report", "log", "-e", "last(v) == 1", "-o", "-").out
    for gate in (
        ["diff", "same", "log"],
        ["check", "same", "-e", "last(v) == baseline(v)", "--baseline", "log"],
    ):
        assert "edit --undo" in tfev(*gate, status=3).err

    tfev(*UNDO)
    tfev("check", "log")


def test_a_gate_waits_for_an_edit_that_is_about_to_end(tfev):
    fresh_log()
    journal = Path("log/a/.tfev-journal-1")
    journal.touch()
    os.utime(journal, (time.time() + 1,) * 2)
    job = tfev.start("check", "log")
    time.sleep(0.2)
    assert job.process.poll() is None
    journal.unlink()
    job.finish()


def test_one_run_of_a_moved_log_leads_to_the_whole_killed_edit(tfev, need):
    fresh_log()
    assert stopped(tfev, need, SHIFT, "link", 3) and steps() == [0, 10, 10]
    Path("log").rename("moved")
    tfev("edit", "--undo", "moved/a")
    Path("moved").rename("log")
    assert steps() == [0, 0, 0]


def test_a_killed_edit_is_not_repeated_once_its_journal_is_gone(tfev, need):
    fresh_log()
    assert stopped(tfev, need, SHIFT, "link", 3) and steps() == [0, 10, 10]
    shutil.rmtree("log/c")
    for _ in range(2):
        assert "journal is gone" in tfev(*SHIFT, status=3).err
    assert "cannot be rolled back" in tfev(*UNDO, status=3).err
    assert ev.scalars("log/b/deep") == {"v": [(10, 1)]}
    tfev(*UNDO)
    assert ev.scalars("log/a") == ev.scalars("log/b/deep") == {"v": [(0, 1)]}


def test_points_added_after_a_kill_are_not_rolled_back(tfev, need):
    fresh_log()
    assert stopped(tfev, need, SHIFT, "link", 3)
    ev.append(ev.files("log/c")[0], ev.frame(ev.scalar("v", 2, 11)))
    before = contents()
    assert "lose points" in tfev(*UNDO, status=3).err
    assert {
        name: data for name, data in before.items() if ".tfev-edit" not in name
    }.items() <= contents().items()


@pytest.mark.parametrize("name", ["TERM", "USR1"])
@pytest.mark.parametrize("count", [1, 3])
def test_a_signal_rolls_the_edit_back(tfev, need, name, count):
    before = fresh_log()
    assert stopped(tfev, need, SHIFT, "link", count, name)
    assert contents() == before


def test_an_ignored_signal_does_not(tfev, need):
    fresh_log()
    usual = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert not stopped(tfev, need, SHIFT, "link", 1, "HUP")
    finally:
        signal.signal(signal.SIGHUP, usual)
    assert steps() == [10, 10, 10]


def test_undo_goes_back_one_edit_at_a_time(tfev, marks):
    before = fresh_log()
    Path("log/latest").symlink_to("c")
    tfev(*SHIFT)
    age()
    tfev(*SHIFT, "--run", "c")
    assert "would put 1 backup" in tfev(*UNDO, "--dry-run").err and steps() == [10, 10, 20]
    tfev(*UNDO)
    assert steps() == [10, 10, 10]
    tfev(*UNDO)
    Path("log/latest").unlink()
    assert contents() == before
    assert "nothing to undo" in tfev(*UNDO, status=3).err


def test_undo_takes_the_newest_backup_of_a_file_without_a_mark(tfev):
    path = ev.write("log", ev.scalar("v", 3), name="a.tfevents")
    age()
    for name, value in [("a.tfev-backup", 1), ("a.tfev-backup.3", 2)]:
        ev.write("log", ev.scalar("v", value), name=name)
    tfev(*UNDO)
    assert ev.scalars(path) == {"v": [(0, 2)]} and sorted(os.listdir("log")) == [
        "a.tfev-backup",
        "a.tfevents",
    ]


def test_undo_loses_no_point_that_came_after_the_edit(tfev, marks):
    fresh_log()
    tfev(*SHIFT)
    ev.append(ev.files("log/a")[0], ev.frame(ev.scalar("v", 2, 11)))
    before = contents()
    assert "lose points" in tfev(*UNDO, status=3).err
    assert contents() == before


def copy_without_marks(keeps_times):
    """As `rsync -a` or `cp -r`. The backups go first, so that each is older than its file."""
    os.rename("log", "original")
    for path in sorted(Path("original").rglob("*tfev*"), key=lambda path: "backup" not in path.name):
        copy = Path("log", *path.parts[1:])
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        if keeps_times or "backup" not in path.name:
            os.utime(copy, (path.stat().st_mtime if keeps_times else time.time() + 1,) * 2)


@pytest.mark.parametrize("keeps_times", [False, True])
@pytest.mark.parametrize("change", [[], ["--shift-time", "1.1h"], ["--derive", "w=v * 2"]])
def test_undo_in_a_copy_of_the_log(tfev, keeps_times, change):
    before = fresh_log()
    tfev(*SHIFT, *change)
    copy_without_marks(keeps_times)
    tfev(*UNDO)
    assert contents() == before


@pytest.mark.parametrize("keeps_times", [False, True])
def test_undo_in_a_copy_loses_no_point_that_came_after_the_edit(tfev, keeps_times):
    fresh_log()
    tfev(*SHIFT, "--shift-time=-1h")
    ev.append(ev.files("log/a")[0], ev.frame(ev.scalar("v", 2, 11, time=ev.T0 - 60)))
    copy_without_marks(keeps_times)
    before = contents()
    assert "lose points" in tfev(*UNDO, status=3).err
    assert contents() == before


def test_undo_does_not_skip_an_edit_without_backups(tfev, marks):
    fresh_log()
    tfev(*SHIFT)
    age()
    names = contents().keys()
    tfev(*SHIFT, "--no-backup")
    assert "--no-backup" in tfev(*UNDO, status=3).err
    assert steps() == [20, 20, 20] and contents().keys() == names


@pytest.mark.parametrize(
    "words", [[*UNDO, "-t", "v"], [*UNDO, "-o", "x"], ["edit", "log", "-o", "x", "--no-backup"]]
)
def test_options_that_do_not_go_together(tfev, words):
    fresh_log()
    tfev(*words, status=2)


def tar_of_a_log():
    archive, log = io.BytesIO(), ev.frame(ev.scalar("v", 1))
    with tarfile.open(fileobj=archive, mode="w") as tar:
        member = tarfile.TarInfo("a.tfevents")
        member.size = len(log)
        tar.addfile(member, io.BytesIO(log))
    return archive.getvalue()


@pytest.mark.parametrize(
    ("data", "status", "said"),
    [
        (b"\x28\xb5\x2f\xfd" + bytes(40), 3, "zstd"),
        (tar_of_a_log(), 3, "tar archive"),
        (b"\xff\6\0\0sNaPpY\1\0\0\0...." + ev.frame(ev.scalar("v", 1)), 3, "Snappy"),
        (b"overwritten " * 20, 4, "left as it is"),
        (ev.frame(ev.scalar("v", 1))[:-1], 4, "left as it is"),
    ],
    ids=["zstd", "tar", "snappy", "overwritten", "torn"],
)
def test_a_file_without_records_of_its_own_is_never_rewritten(tfev, data, status, said):
    ev.write_bytes("log", data)
    age()
    before = contents()
    err = tfev("repair", "log", "-i", status=status).err
    assert said in err and "unreadable byte" not in err
    assert contents() == before


def test_no_point_moves_into_a_file_without_records(tfev):
    ev.write("log", *ev.series("v", [1, 2, 3]), ev.scalar("v", 9, 1), name="1.tfevents")
    Path("log/2.tfevents").write_bytes(b"overwritten " * 20)
    age()
    tfev("edit", "log", "-i", "--overlap", "last", status=4)
    assert ev.scalars("log/1.tfevents") == {"v": [(0, 1), (1, 9), (2, 3)]}
    assert Path("log/2.tfevents").read_bytes() == b"overwritten " * 20


@pytest.mark.parametrize("name", ["TERM", "USR1"])
def test_a_signal_leaves_nothing_of_an_output(tfev, need, name):
    fresh_log()
    assert stopped(tfev, need, ["edit", "log", "-o", "tree/new/out"], "rename", 2, name)
    assert not Path("tree").exists()


@pytest.mark.parametrize("named", [0, 2])
def test_tensorboard_shows_a_killed_output_only_from_its_last_step(tfev, need, board, named):
    fresh_log()
    ev.write("tree/real", ev.scalar("v", 1))
    assert stopped(tfev, need, ["edit", "log", "-o", "tree/out"], "rename", named + 1)
    assert tfev("dump", "tree").column("run") == ["real"]
    assert len(board("tree").runs()) == 1 + named
    tfev("edit", "log", "-o", "tree/out")
    assert sorted(os.listdir("tree")) == ["out", "real"]


def test_a_killed_edit_stands_if_it_replaced_every_file_and_a_writer_went_on(tfev, need, marks):
    """The new point gives the file its old size again, which must not pass for the old file."""
    nightly = ["edit", "log", "-i", "--no-backup", "--no-sync", "--every", 2]
    tfev("scalar", "-", "-o", "log", stdin="v=0\nv=1\nv=2\n")
    assert stopped(tfev, need, nightly, "rename", 3)
    assert list(Path("log").glob("*.open")) and ev.scalars("log") == {"v": [(0, 0), (2, 2)]}
    tfev("scalar", "v=3", "-o", "log")
    assert "only cleaned up" in tfev(*nightly, status=3).err
    assert ev.scalars("log") == {"v": [(0, 0), (2, 2), (3, 3)]} and len(os.listdir("log")) == 1


def test_a_backup_that_is_a_copy_of_a_file_not_yet_replaced_is_rolled_back(tfev, need):
    before = fresh_log()
    assert stopped(tfev, need, SHIFT, "rename", 2)
    (backup,) = Path("log").rglob("*tfev-backup*")
    shutil.copyfile(backup, "copy")
    os.replace("copy", backup)
    tfev(*UNDO)
    assert contents() == before
