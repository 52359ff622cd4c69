"""dump --follow: a log that grows, and files that come, go or are replaced."""

import gzip
import os
import shutil
import time
from pathlib import Path

import pytest

from support import events as ev
from support.binary import as_ordinary_user


def record(value):
    return ev.frame(ev.scalar("x", value, step=value))


class Follower:
    def __init__(self, tfev, *args, **how):
        self.job = tfev.start("dump", "--follow", "--interval", "0.01", *args, **how)

    def shows(self, *values):
        """Waits for the last of the values; by then it must have printed exactly these."""
        self.job.wait_for(f",{values[-1]}\n")
        assert [int(value) for value in self.job.so_far().column("value")] == list(values)


@pytest.fixture
def path():
    return ev.write_bytes("log", record(1) + record(2))


@pytest.fixture
def follower(tfev, path):
    started = Follower(tfev, "log")
    started.shows(1, 2)
    return started


def test_new_points_files_and_runs(follower, path):
    ev.append(path, record(3))
    follower.shows(1, 2, 3)
    ev.write_bytes("log", record(4), name="later.tfevents")
    follower.shows(1, 2, 3, 4)
    ev.append(path, record(5))
    follower.shows(1, 2, 3, 4, 5)
    ev.write_bytes("log/new/run", record(6))
    follower.shows(1, 2, 3, 4, 5, 6)

    result = follower.job.stop()
    assert (result.column("run")[-1], result.err) == ("new/run", "")


def test_a_record_that_arrives_byte_by_byte(follower, path):
    for byte in record(3):
        ev.append(path, bytes([byte]))
        time.sleep(0.005)
    follower.shows(1, 2, 3)
    assert follower.job.stop().err == ""


def test_damage_is_reported_once_and_passed(follower, path):
    ev.append(path, b"not a record at all")
    follower.job.wait_for("byte ")
    ev.append(path, record(3))
    follower.shows(1, 2, 3)
    ev.append(path, record(4))
    follower.shows(1, 2, 3, 4)
    assert follower.job.stop().err.count("\n") == 1


def test_records_after_a_torn_one(follower, path):
    ev.append(path, ev.header(10**6) + b"torn" + record(3))
    follower.shows(1, 2, 3)


@pytest.mark.parametrize("values", [[7], [7, 8], [7, 8, 9]], ids=["shorter", "as-long", "longer"])
@pytest.mark.parametrize("how", [os.replace, shutil.copyfile], ids=["renamed", "rewritten"])
def test_a_replaced_file_is_read_from_its_start(follower, path, how, values):
    how(ev.write_bytes("elsewhere", b"".join(map(record, values))), path)
    follower.shows(1, 2, *values)


def test_a_longer_copy_of_the_file_repeats_nothing(follower, path):
    """As rsync leaves it."""
    os.replace(ev.write_bytes("elsewhere", path.read_bytes() + record(3)), path)
    follower.shows(1, 2, 3)


class TestMirrors:
    """A point of another run is printed after each stage, to show that tfev has looked at that stage."""

    @pytest.mark.parametrize(
        "temporary",
        [".{}.Ab12Cd", "{}.0123abcd.partial", "{}_.gstmp", ".~tmp~/{}", "{}.6Ab12CdE", "a-copy-of-{}", "{}"],
    )
    def test_a_copy_under_any_name_repeats_nothing(self, follower, path, temporary):
        copy = path.parent / temporary.format(path.name)
        copy.parent.mkdir(exist_ok=True)
        whole = path.read_bytes() + record(3)
        copy.write_bytes(whole[: len(record(1)) + 20])
        other = ev.write_bytes("log/z", record(10))
        follower.shows(1, 2, 10)
        copy.write_bytes(whole)
        os.replace(copy, path)
        follower.shows(1, 2, 10, 3)
        ev.append(other, record(11))
        follower.shows(1, 2, 10, 3, 11)
        assert follower.job.stop().err == ""

    def test_real_rsync(self, tfev, need):
        values = list(range(1, 3001))
        source = ev.write_bytes("source", b"".join(map(record, values)))
        tfev.shell(f"{need('rsync')} -a source/ log/")
        follower = Follower(tfev, "log")
        for number, option in enumerate(["", "--inplace", "--delay-updates"], 3001):
            ev.append(source, record(number))
            tfev.shell(f"rsync -a --whole-file --bwlimit=1m {option} source/ log/")
            values.append(number)
            follower.shows(*values)

    def test_a_file_that_is_compressed_repeats_nothing(self, follower, path):
        os.replace(ev.write_bytes("next", gzip.compress(path.read_bytes() + record(3))), f"{path}.gz")
        path.unlink()
        follower.shows(1, 2, 3)

    def test_files_that_only_begin_alike_are_both_read(self, tfev):
        start = ev.frame(ev.version())
        ev.write_bytes("log", start + record(1) + record(2), name="a.tfevents")
        second = ev.write_bytes("log", start, name="b.tfevents")
        follower = Follower(tfev, "log")
        follower.shows(1, 2)
        ev.append(second, record(3))
        follower.shows(1, 2, 3)

    def test_a_single_read_skips_a_temporary_copy_only_beside_its_original(self, tfev, path):
        shutil.copy(path, f"log/.{path.name}.Ab12Cd")
        result = tfev("dump", "log")
        assert result.column("value") == ["1", "2"]
        assert "temporary copy" in result.err
        path.unlink()
        assert tfev("dump", "log").column("value") == ["1", "2"]

    def test_a_single_read_takes_other_records_under_such_a_name(self, tfev, path):
        ev.write_bytes("log", record(3), name=f"{path.name}.part")
        assert tfev("dump", "log").column("value") == ["1", "2", "3"]

    def test_the_temporary_directory_of_rsync_is_no_run(self, tfev, path):
        ev.write_bytes("log/.~tmp~", record(1))
        result = tfev("dump", "log")
        assert result.column("run") == [".", "."]
        assert "temporary directory" in result.err


@pytest.mark.parametrize("locked", ["log", "log/run", f"log/run/{ev.FILE_NAME}"])
def test_what_is_unreadable_for_a_while_gets_one_warning_and_loses_nothing(tfev, locked):
    path = ev.write_bytes("log/run", record(1))
    follower = Follower(tfev, "log", "-q", under=as_ordinary_user())
    follower.shows(1)
    with path.open("ab") as file:
        os.chmod(locked, 0)
        follower.job.wait_for(f"warning: {locked}: skipped until it can be read: Permission denied")
        file.write(record(2))
    time.sleep(0.05)
    os.chmod(locked, 0o700)
    follower.shows(1, 2)
    assert follower.job.stop().err.count("\n") == 1


def test_a_log_that_is_unreadable_at_the_start_is_an_error(tfev):
    os.mkdir("log", 0)
    assert "Permission denied" in tfev("dump", "-F", "log", under=as_ordinary_user(), status=3).err
    os.rmdir("log")


def test_a_new_run_goes_to_one_shard_and_moves_no_other(tfev):
    paths = [ev.write_bytes(f"log/{run}", record(1)) for run in "bc"]
    jobs = [Follower(tfev, "log", "--shard", shard).job for shard in ["1/2", "2/2"]]
    for job in jobs:
        job.wait_for(",1\n")
    ev.write_bytes("log/a", record(2))
    for value in [3, 4]:
        for path, job in zip(paths, jobs, strict=True):
            ev.append(path, record(value))
            job.wait_for(f",{value}\n")
    runs = ["".join(sorted(job.stop().column("run"))) for job in jobs]
    assert runs in (["abbb", "ccc"], ["bbb", "accc"])


def test_the_whole_log_is_removed_and_comes_back(follower):
    shutil.rmtree("log")
    time.sleep(0.05)
    ev.write_bytes("log", record(3), name="again.tfevents")
    follower.shows(1, 2, 3)


def test_a_log_that_does_not_exist_yet(tfev):
    follower = Follower(tfev, "log")
    follower.job.wait_for("waiting")
    ev.write_bytes("log", record(1))
    follower.shows(1)


def test_last_limits_only_what_was_there_and_selectors_go_on(tfev, path):
    follower = Follower(tfev, "log", "--last", 1, "--tag", "x")
    follower.shows(2)
    ev.append(path, record(3) + ev.frame(ev.scalar("y", 9)) + record(4))
    follower.shows(2, 3, 4)


def test_a_growing_gzip_file(tfev):
    path = ev.write_bytes("log", gzip.compress(record(1)))
    follower = Follower(tfev, "log")
    follower.shows(1)
    ev.append(path, gzip.compress(record(2)))
    follower.shows(1, 2)


def test_a_pipe_is_followed_to_its_end(tfev):
    follower = Follower(tfev, "-")
    follower.job.send(record(1) + record(2)[:20])
    follower.shows(1)
    follower.job.send(record(2)[20:])
    follower.shows(1, 2)
    follower.job.finish()


@pytest.mark.parametrize("form", ["table", "tsv", "jsonl", "events"])
def test_other_formats_do_not_hold_rows_back(tfev, path, form):
    job = Follower(tfev, "log", "-f", form).job
    job.wait_for("1700000002")
    ev.append(path, record(3))
    job.wait_for("1700000003")


def test_overlap_error_ends_it(tfev, path):
    follower = Follower(tfev, "log", "--overlap", "error")
    follower.shows(1, 2)
    ev.append(path, record(1))
    assert "step 1 follows step 2" in follower.job.finish(status=3).err


def test_it_ends_when_its_reader_has_gone_even_if_the_log_is_idle(tfev, path):
    result = tfev.shell("timeout 30 tfev dump log --follow --interval 0.01 | head -3")
    assert (result.column("value"), result.err) == (["1", "2"], "")


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="needs Linux's I/O counters")
def test_an_idle_log_is_not_read_again(tfev):
    ev.write_bytes("log", record(1) * 10_000 + record(2))
    job = Follower(tfev, "log").job
    job.wait_for(",2\n")

    def bytes_read():
        return int(Path(f"/proc/{job.process.pid}/io").read_text().split()[1])

    before = bytes_read()
    time.sleep(0.2)
    assert bytes_read() - before < 10_000


@pytest.mark.parametrize("times", [range(100, 108), [100] * 8], ids=["rising", "shared"])
@pytest.mark.parametrize("thinning", [["--every", 2], ["--steps", "3:"]])
def test_a_run_that_is_thinned_out_repeats_no_point(tfev, times, thinning):
    def add(run, *steps):
        tfev(
            "import",
            "-",
            "-o",
            run,
            stdin="step,wall_time,x\n" + "".join(f"{n},{ev.T0 + times[n]},{n}\n" for n in steps),
        )

    add("log", 0, 1, 2, 3, 4, 5)
    follower = Follower(tfev, "log")
    follower.shows(0, 1, 2, 3, 4, 5)

    # In a copy, so that the follower meets the edit and the next point at one look.
    shutil.copytree("log", "copy")
    tfev("edit", "copy", "-i", "--no-backup", *thinning)
    add("copy", 6)
    (path,) = ev.files("copy")
    os.replace(path, f"log/{path.name}")
    follower.shows(0, 1, 2, 3, 4, 5, 6)
    add("log", 7)
    follower.shows(0, 1, 2, 3, 4, 5, 6, 7)
