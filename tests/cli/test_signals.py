"""A signal ends tfev by that signal, and leaves the result either whole or absent, with no temporary file."""

import itertools
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import events as ev
from support.binary import strace, wait_until

STOPS = [signal.SIGHUP, signal.SIGINT, signal.SIGTERM]
OTHER_ENDINGS = [signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGXCPU]
LARGE_RECORD = ev.frame(ev.event(graph_def=bytes(300_000)))

# The test's own parent may have ignored some, and tfev would respect that.
WITH_DEFAULT_SIGNALS = ["env", "--default-signal"]


def make_work_directory():
    shutil.rmtree("work", ignore_errors=True)
    Path("work/empty").mkdir(parents=True)
    for run in ["a", "b/c"]:
        path = ev.write(f"work/log/{run}", *ev.series("x", range(3)), ev.event(ev.image("cat", ev.png(2, 2))))
        os.utime(path, (ev.T0, ev.T0))


def listing():
    """Every path with its size, less the time and the process in the names of new event files."""
    return sorted(
        (re.sub(r"tfevents.*\.tfev$", "NEW", str(path)), path.stat().st_size if path.is_file() else None)
        for path in Path("work").rglob("*")
    )


@pytest.mark.parametrize(
    ("directory", "command"),
    [
        ("work", "scalar -o new/run x=1"),
        ("work", "edit log -o new/out"),
        ("work/empty", "edit ../log -o ."),
        ("work", "extract log -o new/out"),
        ("work", "edit log/a -i --rename x=y"),
        ("work", "plot log -o new/chart.svg"),
    ],
)
def test_a_signal_at_each_change_to_the_disk(tfev, need, directory, command):
    make_work_directory()
    before = listing()
    tfev(*command.split(), cwd=directory)
    whole = listing()
    left_nothing = 0

    for calls in ["?mkdir,mkdirat", "write", "fsync", "?link,linkat", "?rename,?renameat,renameat2"]:
        for count in itertools.count(1):
            make_work_directory()
            how = strace(need, "-o", os.devnull, "-e", f"inject={calls}:signal=TERM:when={count}")
            status = tfev(*command.split(), "-q", cwd=directory, status=None, **how).status
            if status == 0:
                break
            assert status == -signal.SIGTERM
            assert listing() in (before, whole), f"after call {count} of {calls}"
            left_nothing += listing() == before
    assert left_nothing >= 2


def start_edit(tfev, **how):
    job = tfev.start("edit", "-", "-o", "new/out", "-j4", **how)
    job.send(LARGE_RECORD * 20)
    wait_until(lambda: any(Path().glob("new/.tfev-partial-*/.tfev-run")))
    return job


@pytest.mark.parametrize("number", STOPS + OTHER_ENDINGS)
def test_each_request_to_stop_removes_an_unfinished_output(tfev, number):
    job = start_edit(tfev, under=[*WITH_DEFAULT_SIGNALS, "prlimit", "--core=0"])
    result = job.stop(number)
    assert (result.status, result.err, os.listdir()) == (-number, "", [])


@pytest.mark.parametrize("number", STOPS)
def test_an_ignored_signal_stays_ignored(tfev, number):
    job = start_edit(tfev, under=["env", f"--ignore-signal={number.name}"])
    assert job.stop(number).status == 0
    assert os.listdir("new") == ["out"]


def test_a_closed_pipe_removes_an_unfinished_output(tfev):
    """The damage is reported on stderr while the output is being written."""
    ev.write_bytes("log", LARGE_RECORD + b"junk" + LARGE_RECORD)
    reader, writer = os.pipe()
    os.close(reader)
    job = tfev.start("edit", "log", "-o", "new/out", stderr=writer)
    os.close(writer)
    job.finish(status=-signal.SIGPIPE)
    assert os.listdir() == ["log"]


def test_threads_that_are_making_files_leave_none(tfev):
    picture = ev.png(40, 40)
    ev.write("log", *(ev.event(ev.image(f"tag{step % 500}", picture), step=step) for step in range(20_000)))
    for _ in range(5):
        job = tfev.start("extract", "log", "-o", "new/out", "-j4", stdin=subprocess.DEVNULL)
        wait_until(lambda: any(Path().glob("new/.tfev-partial-*/tag9*")))
        assert job.stop().status == -signal.SIGTERM
        assert os.listdir() == ["log"]


def test_the_command_of_watch_gets_the_usual_signals(tfev):
    ev.write("log", ev.scalar("x", 1))
    script = "grep -E '^Sig(Blk|Ign)' /proc/self/status"
    shown = tfev(
        "watch",
        "log",
        "--once",
        "--when",
        "last(x) > 0",
        "--",
        "sh",
        "-c",
        script,
        under=WITH_DEFAULT_SIGNALS,
    )
    masks = [int(line.split()[1], 16) for line in shown.lines if line.startswith("Sig")]
    assert [mask & 0x7FFFFFFF for mask in masks] == [0, 0]
