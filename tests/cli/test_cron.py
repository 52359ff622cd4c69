"""Writing unattended: many writers at once, interrupted writes, other programs' files, and syncing."""

import os
import re
import signal
import time
from pathlib import Path

import pytest

from support import events as ev
from support.binary import as_ordinary_user, file_size_limit, strace, wait_until

LONG_AGO = (ev.T0, ev.T0)


def add(tfev, value, *options, run="log", **how):
    return tfev("scalar", "-o", run, f"x={value}", *options, **how)


def stored(run="log"):
    return ev.scalars(run, torn_tail=True).get("x", [])


def test_400_calls_from_16_processes(tfev):
    tfev.shell("seq 400 | xargs -P 16 -I N tfev scalar -o new/log x=N")
    steps, values = zip(*ev.scalars("new/log")["x"])
    assert len(os.listdir("new/log")) == 1
    assert (list(steps), sorted(values)) == (list(range(400)), list(range(1, 401)))


def test_failing_writers_do_not_disturb_the_others(tfev):
    """One that fails removes the directory it made, perhaps while another waits for its lock."""
    tfev.shell("for i in {1..20}; do tfev scalar -o $i/log x=1 y=bad & tfev scalar -o $i/log x=2; wait; done")
    assert [stored(f"{i}/log") for i in range(1, 21)] == [[(0, 2)]] * 20


class TestPipe:
    @pytest.fixture
    def job(self, tfev):
        started = tfev.start("scalar", "-o", "log", "-")
        started.send("x 1\n")
        assert wait_until(stored) == [(0, 1)]
        return started

    def test_others_can_write_between_its_rows(self, tfev, job):
        add(tfev, 2)
        job.send("x 3\n")
        job.finish()
        assert stored() == [(0, 1), (1, 2), (2, 3)]
        assert len(ev.files("log")) == 1

    def test_it_does_not_append_to_a_record_that_another_left_torn(self, job):
        ev.append(ev.files("log")[0], b"torn")
        job.send("x 2\n")
        job.finish()
        assert stored() == [(0, 1), (1, 2)]

    def test_its_tag_cannot_take_a_second_kind_meanwhile(self, tfev, job):
        tfev("text", "y", "-o", "log", stdin="words")
        job.send("y 2\n")
        assert "text" in job.finish(status=3).err
        assert "y" not in ev.scalars("log")

    def test_its_file_may_be_deleted(self, job):
        ev.files("log")[0].unlink()
        job.send("x 2\n")
        job.finish()
        assert [value for _, value in stored()] == [2]


class TestInterruptions:
    @pytest.fixture
    def record_size(self, tfev):
        """Of a point at a step above 0. The run "log" then holds two points."""
        add(tfev, 0)
        (path,) = ev.files("log")
        before = path.stat().st_size
        add(tfev, 1)
        return path.stat().st_size - before

    def test_a_size_limit_at_every_byte_of_an_append(self, tfev, board, record_size):
        running = board("log")
        for room in range(record_size):
            before, last = ev.snapshot("log"), ev.files("log")[-1]
            failure = add(tfev, -1, "--no-sync", status=3, **file_size_limit(last.stat().st_size + room))
            assert "File too large" in failure.err
            assert all(Path("log", name).read_bytes().startswith(data) for name, data in before.items())
            running.reload()

            add(tfev, room + 2, "--no-sync")
            assert running.reload().scalars() == {"x": [(i, i) for i in range(room + 3)]}
        assert board("log").scalars() == running.scalars() == {"x": stored()}

    def test_a_size_limit_at_every_byte_of_a_new_file(self, tfev):
        add(tfev, 1, run="whole")
        for size in range(ev.files("whole")[0].stat().st_size):
            add(tfev, 1, "--no-sync", status=3, **file_size_limit(size))
            assert not Path("log").exists()

    def test_kill_9_in_the_middle_of_a_stream(self, tfev, board):
        lines = "".join(f"y {i}\n" for i in range(300))
        add(tfev, 0)
        running = board("log")
        for attempt in range(1, 6):
            before = ev.files("log")[-1].stat().st_size
            job = tfev.start("scalar", "-o", "log", "-")
            job.send(lines)
            wait_until(lambda before=before: ev.files("log")[-1].stat().st_size > before)
            job.send(lines)
            assert job.stop(signal.SIGKILL).status == -signal.SIGKILL

            add(tfev, attempt)
            assert running.reload().scalars() == ev.scalars("log", torn_tail=True)
        assert stored() == [(i, i) for i in range(6)]

    @pytest.mark.parametrize("call", ["flock", "write", "fsync,fdatasync", "?rename,?renameat,renameat2"])
    def test_kill_9_at_each_step_of_starting_a_file(self, tfev, need, call):
        os.utime(ev.write("log", ev.scalar("x", 0)), LONG_AGO)
        add(tfev, 1, status=-signal.SIGKILL, **strace(need, "-e", f"inject={call}:signal=KILL"))
        add(tfev, 2)
        assert stored() == [(0, 0), (1, 2)]
        assert sorted(Path("log").iterdir()) == ev.files("log")


class TestFailedImport:
    @pytest.mark.parametrize(("rows", "limit"), [(200, 2000), (50_000, 2**20)])
    def test_a_retry_after_a_size_limit_doubles_nothing(self, tfev, rows, limit):
        Path("t.csv").write_text("x\n" + "1\n" * rows)
        add(tfev, 0)
        before = ev.snapshot("log")
        tfev("import", "t.csv", "-o", "log", status=3, **file_size_limit(limit))
        assert ev.snapshot("log") == before
        tfev("import", "t.csv", "-o", "log")
        assert [step for step, _ in stored()] == list(range(rows + 1))

    def test_a_file_that_was_cut_back_takes_no_more(self, tfev):
        add(tfev, 0)
        add(tfev, -1, status=3, **file_size_limit(ev.files("log")[0].stat().st_size + 5))
        add(tfev, 1)
        assert [ev.scalars(path)["x"] for path in ev.files("log")] == [[(0, 0)], [(1, 1)]]

    @pytest.mark.parametrize("block", [Path.touch, lambda path: path.mkdir(mode=0o555)])
    def test_one_run_that_cannot_be_written_leaves_the_others_as_they_were(self, tfev, block):
        Path("t.csv").write_text("run,step,x\nold,1,1\nnew/a,0,2\nval,0,3\n")
        add(tfev, 0, run="log/old")
        block(Path("log/val"))
        tfev("import", "t.csv", "-o", "log", status=3, under=as_ordinary_user())
        assert (sorted(os.listdir("log")), stored("log/old")) == (["old", "val"], [(0, 0)])

    def test_a_signal_between_two_runs_waits_for_the_second(self, tfev, need):
        Path("t.csv").write_text("run,step,x\na,0,1\nb,0,2\n")
        signalled = strace(need, "-e", "inject=?rename,?renameat,renameat2:signal=TERM:when=1")
        tfev("import", "t.csv", "-o", "log", status=-signal.SIGTERM, **signalled)
        assert (stored("log/a"), stored("log/b")) == ([(0, 1)], [(0, 2)])


def trace(tfev, need, calls, *args):
    """The lines of strace, with the paths of file descriptors."""
    tfev(*args, **strace(need, "-f", "-y", "-e", f"trace={calls}"))
    return Path("trace").read_text()


class TestSync:
    @staticmethod
    def synced(tfev, need, *options):
        lines = trace(tfev, need, "fsync,fdatasync", "scalar", "-o", "runs/log", "x=1", *options)
        return [Path(path).relative_to(Path.cwd()) for path in re.findall(r"<(.*)>\) += 0", lines)]

    def test_a_new_run_is_synced_with_the_directories_that_lead_to_it(self, tfev, need):
        paths = self.synced(tfev, need)
        assert {Path("."), Path("runs")} <= set(paths)
        assert paths[-2].parent == paths[-1] == Path("runs/log")

    def test_an_append_is_synced(self, tfev, need):
        add(tfev, 0, run="runs/log")
        assert self.synced(tfev, need) == ev.files("runs/log")

    def test_no_sync(self, tfev, need):
        assert self.synced(tfev, need, "--no-sync") == []
        assert stored("runs/log") == [(0, 1)]


class TestLargeRun:
    @pytest.fixture(autouse=True)
    def large(self, tfev):
        os.utime(ev.write("log", *ev.series("x", range(10_000))), LONG_AGO)
        add(tfev, 10_000)

    def next_step(self, tfev):
        add(tfev, -1)
        return stored()[-1][0]

    def test_an_append_does_not_read_it(self, tfev, need):
        assert "tfevents" not in trace(tfev, need, "read,pread64,mmap", "scalar", "-o", "log", "x=1")
        assert stored()[-1] == (10_001, 1)

    def test_a_change_by_another_program_is_noticed(self, tfev):
        ev.append(ev.files("log")[-1], ev.frame(ev.scalar("x", 1, step=20_000)))
        assert self.next_step(tfev) == 20_001
        ev.files("log")[-1].unlink()
        assert self.next_step(tfev) == 10_000

    @pytest.mark.parametrize(
        "spoil", [lambda data: b"", lambda data: data[:-3], lambda data: ev.flip(data, -12)]
    )
    def test_a_spoilt_index_is_not_trusted(self, tfev, spoil):
        (index,) = set(Path("log").iterdir()) - set(ev.files("log"))
        index.write_bytes(spoil(index.read_bytes()))
        assert self.next_step(tfev) == 10_001

    def test_kinds_are_remembered(self, tfev):
        assert "scalar" in tfev("text", "x", "-o", "log", stdin="words", status=3).err


class TestOtherPrograms:
    @pytest.mark.parametrize(
        "name",
        [ev.FILE_NAME, "events.out.tfevents.4000000000.zz", "events.out.tfevents.9999999999.z", "z.tfevents"],
    )
    def test_their_file_is_left_alone_and_ours_sorts_after_it(self, tfev, board, name):
        theirs = ev.write("log", ev.scalar("x", 0, step=7), name=name)
        data = theirs.read_bytes()
        running = board("log")
        add(tfev, 1)
        add(tfev, 2)
        assert (len(ev.files("log")), ev.files("log")[0], theirs.read_bytes()) == (2, theirs, data)
        assert running.reload().scalars() == {"x": [(7, 0), (8, 1), (9, 2)]}

    def test_our_file_is_given_up_once_theirs_sorts_after_it(self, tfev):
        add(tfev, 0)
        ev.write("log", ev.scalar("x", 1, step=1), name="z.tfevents")
        add(tfev, 2)
        assert [ev.scalars(path)["x"] for path in ev.files("log")] == [[(0, 0)], [(1, 1)], [(2, 2)]]

    def test_our_files_keep_their_order_after_an_unusual_name(self, tfev):
        ev.write("log", name="z.tfevents")
        for value in range(12):
            add(tfev, value)
            ev.append(ev.files("log")[-1], b"torn")
        assert stored() == [(value, value) for value in range(12)]

    def test_a_recent_change_gets_a_warning_that_says_why(self, tfev):
        theirs = ev.write("log", ev.scalar("y", 0))
        warning = add(tfev, 1, "-q").err
        assert warning.startswith("tfev: warning: ") and "TensorBoard" in warning and "of its own" in warning

        os.utime(theirs, (time.time() - 3600,) * 2)
        assert add(tfev, 2).err == ""


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: ev.append(path, bytes(40)),
        lambda path: ev.append(path, b"junk" + ev.frame(ev.scalar("y", 1))),
        lambda path: path.chmod(0o444),
    ],
    ids=["zeros", "damage", "read-only"],
)
def test_a_file_of_ours_that_cannot_take_more_is_followed_by_a_new_one(tfev, spoil):
    add(tfev, 0)
    (first,) = ev.files("log")
    spoil(first)
    data = first.read_bytes()
    add(tfev, 1, under=as_ordinary_user())
    assert first.read_bytes() == data
    assert ev.scalars(ev.files("log")[1]) == {"x": [(1, 1)]}


def test_a_directory_that_cannot_be_written(tfev):
    Path("log").mkdir(mode=0o555)
    assert "Permission denied" in add(tfev, 1, status=3, under=as_ordinary_user()).err


def test_a_full_disk(tfev, need):
    add(tfev, 0)
    full = strace(need, "-e", "inject=write:error=ENOSPC", "-P", str(ev.files("log")[0].resolve()))
    assert "No space left" in add(tfev, 1, status=3, **full).err
    add(tfev, 2)
    assert stored() == [(0, 0), (1, 2)]
