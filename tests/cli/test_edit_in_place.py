"""--in-place: backups, files that are in use, and jobs that are killed."""

import gzip
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import events as ev
from support.binary import file_size_limit, strace, wait_until

RENAME = ["edit", "log", "--in-place", "--rename", "a=b"]


def finished(run, *events, name=ev.FILE_NAME):
    """A file too old for tfev to wait and see whether it grows."""
    path = ev.write(run, *events, name=name)
    os.utime(path, (ev.T0, ev.T0))
    return path


def backups(run):
    return [path.read_bytes() for path in sorted(Path(run).glob("*tfev-backup*"))]


def drafts(run):
    return list(Path(run).glob(".tfev-edit-*"))


def test_tensorboard_shows_the_edit_and_not_the_backup(tfev, board):
    original = finished("log", *ev.series("a", [1, 2])).read_bytes()
    assert "restart" in tfev(*RENAME).err
    assert board("log").scalars() == {"b": [(0, 1), (1, 2)]}
    assert backups("log") == [original]


def test_only_the_files_that_change_are_replaced_and_they_keep_their_mode(tfev):
    changed, same = (finished("log", ev.scalar(tag, 1), name=f"{tag}.tfevents") for tag in "ac")
    changed.chmod(0o640)
    inode = same.stat().st_ino
    assert "replaced 1 file," in tfev(*RENAME).err
    assert sorted(os.listdir("log")) == ["a.tfev-backup", "a.tfevents", "c.tfevents"]
    assert (same.stat().st_ino, changed.stat().st_mode & 0o777) == (inode, 0o640)


@pytest.mark.parametrize("error", ["EPERM", "EIO"])
def test_without_hard_links_the_backup_is_a_copy_with_the_same_mode(tfev, need, error):
    path = finished("log", ev.scalar("a", 1))
    path.chmod(0o600)
    original = path.read_bytes()
    tfev(*RENAME, **strace(need, "-e", f"inject=?link,linkat:error={error}"))
    assert "INJECTED" in Path("trace").read_text()
    assert (ev.scalars("log"), backups("log")) == ({"b": [(0, 1)]}, [original])
    assert {file.stat().st_mode & 0o777 for file in Path("log").iterdir()} == {0o600}


def test_a_second_edit_keeps_the_first_backup(tfev):
    versions = []
    for value in [1, 2]:
        versions.append(finished("log", ev.scalar("a", value)).read_bytes())
        tfev(*RENAME)
    assert backups("log") == versions


@pytest.mark.parametrize("options", [["--dry-run"], ["-r", "other"]])
def test_nothing_is_touched_needlessly(tfev, options):
    finished("log", ev.scalar("a", 1))
    finished("log/other", ev.scalar("c", 1))
    before = ev.snapshot("log")
    tfev(*RENAME, *options)
    assert ev.snapshot("log") == before


def test_metadata_moves_to_a_later_file(tfev):
    finished("log", ev.event(ev.tensor("a", 1.0)), name="1.tfevents")
    finished("log", ev.event(ev.tensor("a", 2.0, None), step=1), name="2.tfevents")
    tfev("edit", "log", "-i", "--steps", "1:")
    assert [point.value for point in ev.points("log")] == [ev.tensor("a", 2.0)]


def test_points_move_to_a_later_file_that_needs_no_other_change(tfev):
    finished("log", *ev.series("a", [1, 2, 3]), name="1.tfevents")
    finished("log", ev.scalar("a", 9, step=1), name="2.tfevents")
    tfev("edit", "log", "-i", "--overlap", "last")
    assert ev.scalars("log") == {"a": [(0, 1), (1, 9), (2, 3)]}


def test_a_run_that_a_link_leads_to_is_edited_once(tfev):
    finished("log/run", ev.scalar("a", 1))
    Path("log/latest").symlink_to("run")
    tfev("edit", "log", "-i", "--shift-steps", 5)
    assert ev.scalars("log/run") == {"a": [(5, 1)]}
    assert len(os.listdir("log/run")) == 2


def test_a_writer_counts_on_from_the_edited_steps(tfev):
    tfev.shell("""
        tfev scalar -o log a=1; touch -d yesterday log/*tfevents*
        tfev edit log -i --shift-steps 10; tfev scalar -o log a=2
    """)
    assert ev.scalars("log") == {"a": [(10, 1), (11, 2)]}


def test_a_growing_file_is_refused(tfev):
    path = ev.write("log", ev.scalar("a", 0))
    job, count = tfev.start(*RENAME), 1
    while job.process.poll() is None:
        ev.append(path, ev.frame(ev.scalar("a", 0, count)))
        count += 1
        time.sleep(0.02)
    assert "growing" in job.finish(status=3).err
    assert len(ev.scalars("log")["a"]) == count and os.listdir("log") == [path.name]


def test_a_file_that_an_idle_writer_has_open_is_refused(tfev):
    with finished("log", ev.scalar("a", 0)).open("ab"):
        assert "open for writing" in tfev(*RENAME, status=3).err


def test_what_cannot_be_replaced_is_refused(tfev):
    data = ev.frame(ev.scalar("a", 1))
    os.utime(ev.write_bytes("log", gzip.compress(data)), (0, 0))
    assert "gunzip" in tfev(*RENAME, status=3).err
    assert "pipe" in tfev("edit", "-", "-i", stdin=data, status=2).err


def test_a_failed_write_replaces_no_file(tfev):
    finished("log", ev.scalar("a", 1), name="1.tfevents")
    finished("log", *ev.series("a", range(500)), name="2.tfevents")
    before = ev.snapshot("log")
    tfev(*RENAME, status=3, **file_size_limit(5000))
    assert ev.snapshot("log") == before


def test_only_the_drafts_of_dead_jobs_are_removed(tfev):
    finished("log", ev.scalar("a", 1))
    with subprocess.Popen(["true"]) as dead:
        pass
    for pid in [dead.pid, os.getpid()]:
        Path(f"log/.tfev-edit-{pid}-1-0").touch()
    tfev(*RENAME)
    assert drafts("log") == [Path(f"log/.tfev-edit-{os.getpid()}-1-0")]


@pytest.mark.parametrize("sign", [drafts, backups], ids=["while writing", "while replacing"])
def test_a_killed_job_loses_nothing_and_can_be_run_again(tfev, sign):
    """The rule moves all points but the first out of the early files, and into the last one."""
    count = 150
    for step in range(count):
        finished("saved", ev.scalar("a", step, step), name=f"{step:03}.tfevents")
    finished("saved", ev.scalar("a", 0), name="last.tfevents")
    expected = [(step, step) for step in range(count)]
    command = ["edit", "log", "-i", "--overlap", "last"]

    def kill_one():
        shutil.rmtree("log", ignore_errors=True)
        shutil.copytree("saved", "log")
        job = tfev.start(*command)
        while job.process.poll() is None and not sign("log"):
            pass
        return job.stop(signal.SIGKILL).status == -signal.SIGKILL

    wait_until(kill_one)
    assert sorted(set(ev.scalars("log")["a"])) == expected
    assert set(ev.snapshot("saved").values()) <= set(ev.snapshot("log").values())

    for path in ev.files("log"):
        os.utime(path, (ev.T0, ev.T0))
    tfev(*command, "--no-sync")
    assert ev.scalars("log") == {"a": expected} and not drafts("log")


def as_member_of(need, group):
    """Options that run tfev as a user who can reach every file, but owns none."""
    if os.geteuid() != 0:
        pytest.skip("only root can make another user's files")
    user = ["--reuid=65534", "--regid=65534", f"--groups={group}"]
    return {"under": [need("setpriv"), *user, "--inh-caps=+dac_override", "--ambient-caps=+dac_override"]}


def test_a_colleague_keeps_the_group_of_the_file(tfev, need):
    options = as_member_of(need, 77)
    path = finished("log", ev.scalar("a", 1))
    os.chown(path, 0, 77)
    tfev(*RENAME, **options)
    assert [file.stat().st_gid for file in Path("log").iterdir()] == [77, 77]


def test_another_users_file_in_a_sticky_directory_is_refused(tfev, need):
    options = as_member_of(need, 77)
    path = finished("log", ev.scalar("a", 1))
    Path("log").chmod(0o1777)
    assert "sticky" in tfev(*RENAME, status=3, **options).err
    assert os.listdir("log") == [path.name]


@pytest.mark.parametrize("where", [["--in-place"], ["-o", "out"]])
def test_large_files_are_written_without_appending(tfev, need, where):
    """The mount of an object store cannot open a file again to append."""
    for number in range(8):
        finished("log", *[ev.scalar("a" * 50_000, 1, step) for step in range(6)], name=f"{number}.tfevents")
    tfev("edit", "log", *where, "--shift-steps", 1, **strace(need, "-f", "-e", "trace=?open,openat"))
    trace = Path("trace").read_text()
    assert "O_CREAT" in trace and "O_APPEND" not in trace
