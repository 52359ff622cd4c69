"""`tfev import --tee`: whatever happens to the import, the job's output is copied whole and at once."""

import contextlib
import fcntl
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

from support.binary import TIMEOUT, file_size_limit, wait_until
from support.tables import all_scalars

TEE = ["import", "-", "--tee", "-o", "log"]
FIRST = b"step,loss\n1,0.5\n2,0.25\n"
FIRST_POINTS = {"loss": [(1, 0.5), (2, 0.25)]}
LAST = b"3,0.125\n"
ALL_POINTS = {"loss": [(1, 0.5), (2, 0.25), (3, 0.125)]}

# Tests that a script runs in the background would pass on an ignored SIGINT.
HEEDING_SIGNALS = ["env", "--default-signal"]

# Every byte value, and more than a pipe holds.
NOISE = bytes(range(256)) * 1024


@pytest.fixture(autouse=True)
def time_limit():
    """These tests wait on pipes, which never end if a process is stuck. The alarm repeats, since leaving a
    `with` block may wait again."""
    usual = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the test hangs"))
    signal.setitimer(signal.ITIMER_REAL, TIMEOUT, 5)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, usual)


def long_table(megabytes):
    """A row is a kilobyte, and nearly any cut through it would leave another number."""
    steps = range(megabytes * 1024)
    rows = b"".join(b"%d,%s%d\n" % (step, b"0" * 1010, step + 1) for step in steps)
    return b"step,loss\n" + rows, [(step, step + 1) for step in steps]


def importer_of(job):
    children = Path(f"/proc/{job.process.pid}/task/{job.process.pid}/children")
    return int(wait_until(children.read_text))


def wait_for_copy(job, data):
    wait_until(lambda: len(job.so_far().data) >= len(data))
    assert job.so_far().data == data


def started(tfev, **how):
    """In a process group of its own, as a shell would start it, and with FIRST imported."""
    job = tfev.start(*TEE, start_new_session=True, under=HEEDING_SIGNALS, **how)
    job.send(FIRST)
    wait_until(lambda: list(Path("log").glob("*tfevents*")) and all_scalars("log") == FIRST_POINTS)
    return job


@contextlib.contextmanager
def locked_run():
    os.mkdir("log")
    directory = os.open("log", os.O_RDONLY)
    fcntl.flock(directory, fcntl.LOCK_EX)
    try:
        yield
    finally:
        os.close(directory)


class TestCopy:
    @pytest.mark.parametrize(
        "text",
        [
            FIRST + LAST,
            (FIRST + LAST).replace(b"\n", b"\r\n"),
            b"step=1 loss=.5\nstep=2 loss=.25\nstep=3 loss=.125\n",
        ],
    )
    def test_it_copies_and_imports(self, tfev, text):
        assert tfev(*TEE, stdin=text).data == text
        assert all_scalars("log") == ALL_POINTS

    def test_a_last_line_needs_no_line_end(self, tfev):
        text = b'[{"step": 1, "loss": 0.5},\n{"step": 2, "loss": 0.25}]'
        assert tfev(*TEE, stdin=text).data == text
        assert all_scalars("log") == FIRST_POINTS

    def test_half_a_line_is_copied_at_once(self, tfev):
        job = started(tfev)
        job.send(LAST[:5])
        wait_for_copy(job, FIRST + LAST[:5])
        job.send(LAST[5:])
        job.finish()
        assert all_scalars("log") == ALL_POINTS

    def test_a_dry_run_prints_to_stderr(self, tfev):
        result = tfev("import", "-", "--tee", "--dry-run", stdin=FIRST)
        assert result.data == FIRST
        assert tfev("import", "-", "--dry-run", stdin=FIRST).out in result.err

    def test_tee_as_a_value_is_no_option(self, tfev):
        assert tfev("import", "-", "--prefix", "--tee", "-o", "log", stdin=FIRST).data == b""

    def test_descriptors_may_be_non_blocking(self, tfev):
        (stdin, feed), (drain, stdout) = os.pipe(), os.pipe()
        os.set_blocking(stdin, False)
        os.set_blocking(stdout, False)
        fcntl.fcntl(stdout, fcntl.F_SETPIPE_SZ, 4096)
        job = tfev.start(*TEE, stdin=stdin, stdout=stdout)
        os.close(stdin)
        os.close(stdout)
        importer_of(job)
        text = FIRST + b"# a comment\n" * 4000
        with open(feed, "wb") as pipe:
            pipe.write(text)
        with open(drain, "rb") as pipe:
            assert pipe.read() == text
        job.finish()


@pytest.mark.threads
class TestFailures:
    @pytest.mark.parametrize(
        ("words", "status", "message"),
        [
            ("- --tee", 2, "name the run"),
            ("- --tee -o -", 2, "-o must name a directory"),
            ("--tee -o log", 2, "import needs FILE"),
            ("a.csv --tee -o log", 2, "give - as the FILE"),
            ("- --step many --tee -o log", 2, '--step: "many" is not'),
            ("- --no-such-option --tee -o log", 2, "unknown option"),
            ("- --tee -o log --step 1 --step-col step", 2, "either --step or --step-col"),
            ("- --tee -o /dev/null/log", 3, "Not a directory"),
            ("missing.csv - --tee -o log", 3, "missing.csv"),
        ],
    )
    def test_a_mistake_is_told_at_once_and_the_copy_goes_on(self, tfev, words, status, message):
        job = tfev.start("import", *words.split())
        job.send(FIRST)
        job.wait_for(message)
        job.send(NOISE)
        result = job.finish(status)
        assert result.data == FIRST + NOISE
        assert result.err.count(message) == 1

    def test_a_mistake_does_not_wait_for_a_keyboard(self, tfev):
        assert "import needs FILE" in tfev.on_terminal("import", "--tee", status=2).err

    def test_the_points_before_a_bad_row_are_kept(self, tfev):
        job = started(tfev)
        job.send(b"3,oops\n")
        job.wait_for("oops")
        job.send(NOISE)
        assert job.finish(3).data == FIRST + b"3,oops\n" + NOISE
        assert all_scalars("log") == FIRST_POINTS

    def test_the_importer_may_be_killed(self, tfev):
        job = started(tfev)
        os.kill(importer_of(job), signal.SIGKILL)
        job.send(NOISE)
        result = job.finish(3)
        assert result.data == FIRST + NOISE
        assert "the import was ended by signal 9" in result.err
        assert all_scalars("log") == FIRST_POINTS

    def test_a_locked_run_holds_up_neither_the_job_nor_the_next_command(self, tfev):
        table, points = long_table(24)
        Path("table.csv").write_bytes(table)
        with locked_run(), subprocess.Popen(["cat", "table.csv"], stdout=subprocess.PIPE) as cat:
            job = tfev.start(*TEE, stdin=cat.stdout, stdout=subprocess.PIPE)
            assert job.process.stdout.read() == table
            assert job.process.poll() is None
        job.finish()
        assert all_scalars("log") == {"loss": points}

    @pytest.mark.parametrize(("megabytes", "status"), [(10, 0), (24, 3)])
    def test_a_stuck_import_and_a_full_disk_lose_only_what_memory_cannot_hold(self, tfev, megabytes, status):
        table, points = long_table(megabytes)
        Path("table.csv").write_bytes(table[len(FIRST) :])
        job = tfev.start(*TEE, stdout=subprocess.PIPE, **file_size_limit(2**21))
        job.send(table[: len(FIRST)])
        importer = importer_of(job)
        os.kill(importer, signal.SIGSTOP)
        try:
            with subprocess.Popen(["cat", "table.csv"], stdout=job.process.stdin):
                assert job.process.stdout.read(len(table)) == table
        finally:
            os.kill(importer, signal.SIGCONT)
        result = job.finish(status)

        kept = all_scalars("log")["loss"]
        assert kept == points[: len(kept)]
        assert len(kept) >= min(len(points), 16000)
        assert (len(kept) < len(points)) == (status == 3) == ("File too large" in result.err)

    def test_the_reader_of_stdout_may_leave(self, tfev):
        job = started(tfev, stdout=subprocess.PIPE)
        job.process.stdout.close()
        job.send(LAST)
        job.process.stdin.close()
        assert job.process.wait() == 0
        assert all_scalars("log") == ALL_POINTS

    @pytest.mark.parametrize(("redirection", "cause"), [(">/dev/full", "No space"), (">&-", "Bad file")])
    def test_stdout_may_fail(self, tfev, redirection, cause):
        Path("table.csv").write_bytes(FIRST + b"# a comment\n" * 20000 + LAST)
        result = tfev.shell(f"cat table.csv | tfev {' '.join(TEE)} {redirection}", status=3)
        assert f"stdout: {cause}" in result.err
        assert all_scalars("log") == ALL_POINTS

    def test_the_reader_of_stderr_may_leave(self, tfev):
        reader, writer = os.pipe()
        os.close(reader)
        job = tfev.start(*TEE, stderr=writer)
        os.close(writer)
        job.send(FIRST)
        assert job.finish().data == FIRST
        assert all_scalars("log") == FIRST_POINTS


class TestSignals:
    """Not marked `threads`: ThreadSanitizer puts off a signal's handler while a process waits in flock, so an
    importer that is stuck on a locked run would never end."""

    @pytest.mark.parametrize(
        ("number", "status"),
        [(number, -number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)]
        + [(signal.SIGUSR1, 0), (signal.SIGUSR2, 0)],
    )
    def test_the_last_words_are_copied_and_imported(self, tfev, number, status):
        job = started(tfev)
        os.killpg(job.process.pid, number)
        job.send(LAST)
        wait_for_copy(job, FIRST + LAST)
        os.killpg(job.process.pid, number)
        job.send(b"# saved\n")
        assert job.finish(status).data == FIRST + LAST + b"# saved\n"
        assert all_scalars("log") == ALL_POINTS

    def test_after_the_job_a_signal_ends_a_stuck_import(self, tfev):
        with locked_run():
            job = tfev.start(*TEE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, under=HEEDING_SIGNALS)
            job.send(FIRST)
            job.process.stdin.close()
            assert job.process.stdout.read() == FIRST
            wait_until(lambda: job.process.send_signal(signal.SIGINT) or job.process.poll())
            # The importer shares stderr, so the end of that shows that it has gone too.
            with job.process.stdout, job.process.stderr:
                assert b"stopped before the import had finished" in job.process.stderr.read()
        assert job.process.returncode == -signal.SIGINT

    def test_a_killed_tfev_leaves_no_importer_behind(self, tfev):
        with locked_run():
            job = tfev.start(*TEE, stderr=subprocess.PIPE)
            job.send(FIRST)
            wait_until(lambda: Path(f"/proc/{importer_of(job)}/oom_score_adj").read_text() == "1000\n")
            job.stop(signal.SIGKILL)  # Reads stderr to its end.
        assert all_scalars("log") == {}

    def test_ctrl_c_does_not_wait_for_a_keyboard(self, tfev):
        keyboard, device = pty.openpty()
        job = tfev.start(*TEE, stdin=device, under=HEEDING_SIGNALS)
        importer_of(job)
        wait_until(lambda: job.process.send_signal(signal.SIGINT) or job.process.poll())
        job.finish(-signal.SIGINT)
        os.close(keyboard)
        os.close(device)
