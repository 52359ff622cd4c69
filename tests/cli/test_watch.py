"""watch: runs a command at new steps, or when a condition turns true."""

import math
import os
import shutil
import time
from pathlib import Path

import pytest

from support import binary
from support import events as ev

REPORT = [
    "sh",
    "-c",
    'echo "$TFEV_EVENT_REASON:$TFEV_EVENT_RUN:$TFEV_EVENT_TAG:$TFEV_EVENT_STEP:$TFEV_EVENT_VALUE"',
]


def records(*values, first_step, tag="loss"):
    return ev.frame(*ev.series(tag, values, first_step))


class Watcher:
    """Returns once tfev has read what is there."""

    def __init__(self, tfev, *options, **how):
        self.job = tfev.start(
            "watch", "log", "--before", "--interval", "0.01", *options, "--", *REPORT, **how
        )
        self.seen = ["before::::"]
        self.job.wait_for("before::::\n")

    def fires(self, *lines):
        """Waits for the last of the lines; by then exactly these must be new."""
        self.seen += lines
        self.job.wait_for(f"{lines[-1]}\n")
        assert self.job.so_far().lines == self.seen


@pytest.fixture
def path():
    return ev.write("log", *ev.series("loss", [1, 1]))


@pytest.mark.usefixtures("path")
class TestSteps:
    def test_every_nth_new_step(self, tfev, path):
        watcher = Watcher(tfev, "--every", 2)
        for step in range(2, 7):
            ev.append(path, records(step / 2, first_step=step) + records(0, first_step=step, tag="acc"))
        watcher.fires("step:.:loss:3:1.5", "step:.:loss:5:2.5")

    def test_only_the_selected_tags_count(self, tfev, path):
        watcher = Watcher(tfev, "--tag", "acc")
        ev.append(path, records(1, 1, first_step=2) + records(0.5, first_step=1, tag="acc"))
        watcher.fires("step:.:acc:1:0.5")

    def test_a_partial_record_is_awaited(self, tfev, path):
        watcher = Watcher(tfev)
        data = records(5, first_step=2)
        for piece in [data[:5], data[5:20], data[20:-1], data[-1:]]:
            time.sleep(0.02)
            ev.append(path, piece)
        watcher.fires("step:.:loss:2:5")
        assert watcher.job.stop().err == ""

    def test_files_and_runs_that_come_and_go(self, tfev):
        watcher = Watcher(tfev)
        ev.write_bytes("log", records(5, first_step=2), name="later.tfevents")
        watcher.fires("step:.:loss:2:5")
        ev.write_bytes("log/b", records(6, first_step=0))
        watcher.fires("step:b:loss:0:6")
        shutil.rmtree("log")
        time.sleep(0.05)
        ev.write_bytes("log", records(7, first_step=3))
        watcher.fires("step:.:loss:3:7")

    def test_a_file_that_is_read_again_repeats_no_step(self, tfev, path):
        watcher = Watcher(tfev)
        os.replace(ev.write_bytes("next", records(2, 2, 5, first_step=0)), path)
        watcher.fires("step:.:loss:2:5")

    def test_the_steps_of_a_restarted_job_are_new(self, tfev):
        watcher = Watcher(tfev)
        ev.write(
            "log", *(ev.scalar("loss", 5, step, time=ev.T0 + 99) for step in [0, 1]), name="later.tfevents"
        )
        watcher.fires("step:.:loss:0:5", "step:.:loss:1:5")

    def test_it_is_idle_while_nothing_is_written(self, tfev, path):
        ev.append(path, ev.frame(ev.event(*[ev.simple("x", 1)] * 1000)) * 500)
        process = Watcher(tfev, "--when", "age(loss) < 0").job.process

        def seconds_used():
            ticks = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
            return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

        before = seconds_used()
        time.sleep(0.5)
        assert seconds_used() - before < 0.1


class TestConditions:
    def test_once(self, tfev, path):
        watcher = Watcher(tfev, "--when", "nonfinite(loss) > 0", "--once")
        ev.append(path, records(1, math.nan, math.nan, first_step=2))
        assert watcher.job.finish().lines[1:] == ["when:.:loss:3:1"]

    def test_each_time_that_it_turns_true_however_briefly(self, tfev, path):
        watcher = Watcher(tfev, "--when", "loss > 5")
        ev.append(path, records(6, 7, 1, 8, 1, first_step=2))
        watcher.fires("when:.:loss:2:6", "when:.:loss:5:8")

    def test_each_run_and_each_match_by_itself_also_at_the_start(self, tfev):
        for run in "ab":
            ev.write(f"log/{run}", ev.scalar("x", 9), ev.scalar("y", 1), ev.scalar("z", 8))
        job = tfev.start("watch", "log", "--when", "last(*) > 5", "--", *REPORT)
        job.wait_for("b:z")
        assert job.stop().lines == ["when:a:x:0:9", "when:a:z:0:8", "when:b:x:0:9", "when:b:z:0:8"]

    def test_one_true_side_of_or_is_enough(self, tfev, path):
        watcher = Watcher(tfev, "--when", "lose > 5 or loss > 5")
        watcher.job.wait_for('undecided for now: the run has no tag "lose"')
        ev.append(path, records(6, first_step=2))
        watcher.fires("when:.:loss:2:6")

    def test_age_wakes_it_when_nothing_is_written(self, tfev):
        written = time.time()
        ev.write("log", ev.scalar("loss", 1, time=written))
        result = tfev(
            "watch", "log", "--when", "age(loss) > 0.3", "--interval", 0.01, "--once", "--", *REPORT
        )
        assert 0.3 < float(result.out.split(":")[-1]) <= time.time() - written + 0.01

    def test_the_old_points_of_a_live_run_that_turns_up_do_not_make_it_stale(self, tfev):
        watcher = Watcher(tfev, "--when", "age(loss) > 1h or loss > 5")
        ev.write("copy", ev.scalar("loss", 1), ev.scalar("loss", 6, step=1, time=time.time()))
        os.rename("copy", "log")
        watcher.fires("when:.:loss:1:6")

    def test_a_pipe(self, tfev):
        result = tfev("watch", "-", "--when", "loss > 5", "--", *REPORT, stdin=records(1, 6, 1, first_step=0))
        assert result.lines == ["when:.:loss:1:6"]


class TestStalledJobs:
    def test_old_points_that_a_mirror_brings_do_not_make_a_live_run_stale(self, tfev):
        old = ev.frame(ev.scalar("loss", 1, step=1))
        path = ev.write_bytes("log", old + ev.frame(ev.scalar("loss", 1, step=2, time=time.time())))
        watcher = Watcher(tfev, "--when", "age(loss) > 30m or loss > 5")
        ev.write_bytes("log", old, name=f".{path.name}.Ab12Cd")
        ev.write("log", ev.scalar("loss", 2, step=0), name="earlier.tfevents")
        ev.write("log/z", ev.scalar("loss", 6, time=time.time()))
        watcher.fires("when:z:loss:0:6")
        ev.append(path, ev.frame(ev.scalar("loss", 7, step=3, time=time.time())))
        watcher.fires("when:.:loss:3:7")

    @pytest.mark.parametrize("start", ["true", "mkdir log", "tfev scalar -o log lr=1"])
    def test_a_job_that_hangs_before_its_first_point(self, tfev, start):
        tfev.shell(start)
        condition = "nonfinite(loss) > 0 or age(loss) > 0.1s"
        result = tfev("watch", "log", "-q", "--when", condition, "--interval", 0.01, "--once", "--", *REPORT)
        assert float(result.out.split(":")[-1]) > 0.1
        assert 'no run has a point of "loss", so its age counts from the start' in result.err

    def test_a_run_without_the_tag_is_not_stale_if_another_has_it(self, tfev):
        ev.write("log/eval", ev.scalar("acc", 1))
        path = ev.write("log/train", ev.scalar("loss", 1, time=time.time() + 60))
        watcher = Watcher(tfev, "--when", "age(loss) > 0.01 or loss > 5")
        time.sleep(0.1)
        ev.append(path, ev.frame(ev.scalar("loss", 6, step=1, time=time.time() + 60)))
        watcher.fires("when:train:loss:1:6")

    def test_a_run_that_cannot_be_read_is_not_stale(self, tfev):
        path = ev.write("log", ev.scalar("loss", 1))
        condition = "(armed > 0 and age(loss) > 1h) or armed > 5"
        watcher = Watcher(tfev, "--when", condition, under=binary.as_ordinary_user())
        os.chmod(path, 0)
        watcher.job.wait_for("skipped until it can be read")
        other = ev.write("log", ev.scalar("armed", 1), name="other.tfevents")
        time.sleep(0.1)
        ev.append(other, records(6, first_step=1, tag="armed"))
        watcher.fires("when:.:armed:1:6")

    @pytest.mark.parametrize(("ahead", "warnings"), [(60, 0), (7200, 1)])
    def test_points_from_the_future_get_one_warning(self, tfev, ahead, warnings):
        log = ev.frame(*(ev.scalar("loss", 1, step, time.time() + ahead) for step in range(2)))
        result = tfev("watch", "-", "-q", "--when", "age(loss) > 1h", "--", "true", stdin=log)
        assert result.err.count("in the future") == warnings


class TestNeverDecided:
    @pytest.mark.parametrize("condition", ["nonfinite(lose) > 0", "age(lose) > 1h", "loss > 5 or lose > 5"])
    def test_a_warning_when_a_pipe_ends(self, tfev, path, condition):
        result = tfev("watch", "-", "-q", "--when", condition, "--", *REPORT, stdin=path.read_bytes())
        assert result.out == ""
        assert "warning: run .: the condition was never decided" in result.err
        assert '"lose"' in result.err

    def test_a_warning_for_an_empty_pipe(self, tfev):
        assert "never decided" in tfev("watch", "-", "-q", "--when", "loss > 5", "--", "true").err

    def test_a_warning_when_a_signal_ends_it(self, tfev, path):
        assert "never decided" in Watcher(tfev, "-q", "--when", "lose > 5").job.stop().err

    def test_none_once_it_was_decided(self, tfev, path):
        assert tfev("watch", "-", "--when", "loss > 5", "--", "true", stdin=path.read_bytes()).err == ""
        watcher = Watcher(tfev, "--when", "loss > 0")
        watcher.fires("when:.:loss:1:1")
        assert watcher.job.stop().err == ""


class TestCommand:
    def once(self, tfev, *command, **how):
        return tfev("watch", "log", "--when", "last(*) > 0", "--once", "--", *command, **how)

    def test_no_shell_is_involved(self, tfev, path):
        words = ["$TFEV_EVENT_TAG", "*", "a b", "; touch file", "--once", ""]
        assert self.once(tfev, "printf", r"%s\n", *words).lines == words

    @pytest.mark.parametrize(
        ("tag", "arrives"),
        [("$(touch file) `a` 'b\"\n損失=", None), ("a\0b", "a"), ("x" * 200_000, "x" * 65536)],
        ids=["shell", "nul", "huge"],
    )
    def test_a_hostile_tag_arrives_as_data(self, tfev, tag, arrives):
        ev.write("log", ev.scalar(tag, 1))
        assert self.once(tfev, "printenv", "TFEV_EVENT_TAG").out == f"{arrives or tag}\n"
        assert os.listdir() == ["log"]

    def test_it_inherits_no_file_of_the_log(self, tfev, path):
        job = tfev.start("watch", "log", "--before", "--interval", 0.01, "--", "ls", "-l", "/proc/self/fd")
        job.wait_for("total")
        ev.append(path, records(1, 1, first_step=2))
        binary.wait_until(lambda: job.so_far().out.count("total") == 3)
        assert "tfevents" not in job.stop().out

    def test_a_failure_ends_the_watch_only_under_once(self, tfev, path):
        assert "false failed with status 1" in self.once(tfev, "false", status=3).err
        assert tfev("watch", "-", "--", "false", stdin=path.read_bytes()).err.count("failed") == 2

    @pytest.mark.parametrize(
        ("words", "status"),
        [
            (["log", "--", "no-such-program"], 3),
            (["log", "true"], 2),
            (["log", "--when", "loss", "--", "true"], 2),
            (["log", "--when", "loss > baseline(loss)", "--", "true"], 2),
        ],
    )
    def test_mistakes_show_at_once(self, tfev, path, words, status):
        tfev("watch", *words, status=status)


class TestInheritedHparams:
    WHEN = ("--when", "loss > hparam(limit)")

    def test_from_a_child_that_comes_later(self, tfev):
        ev.write("log", *ev.series("loss", [5]))
        watcher = Watcher(tfev, *self.WHEN)
        ev.write("log/1798166200.25", ev.event(ev.hparams({"limit": 2})))
        watcher.fires("when:.:loss:0:5")

    def test_from_an_ancestor_until_the_run_has_its_own(self, tfev):
        ev.write("log", ev.event(ev.hparams({"limit": 2})))
        ev.write("log/a", *ev.series("loss", [3]))
        path = ev.write("log/b", *ev.series("loss", [1]))
        watcher = Watcher(tfev, *self.WHEN, "--run", "[ab]")
        watcher.fires("when:a:loss:0:3")
        ev.append(path, ev.frame(ev.event(ev.hparams({"limit": 8}))) + records(5, 9, first_step=1))
        watcher.fires("when:b:loss:2:9")


def test_a_file_that_is_read_again_does_not_bring_back_the_past(tfev):
    events = ev.series("loss", [9, 8, 2, 1])
    path = ev.write("log", *events)
    watcher = Watcher(tfev, "--when", "last(loss) > 5")
    os.replace(ev.write("thinned", events[0], events[3], ev.scalar("loss", 6, 4)), path)
    watcher.fires("when:.:loss:4:6")


def test_text_in_a_pipe_gets_advice_that_works(tfev):
    table = "step,loss\n0,1\n1,1\n2,nan\n"
    watch = ["watch", "-", "--once", "--when", "nonfinite(loss) > 0", "--", "echo", "fired"]
    job = tfev.start(*watch)
    job.send(table)
    job.wait_for("put `tfev import - -o - |` before")
    assert tfev(*watch, stdin=tfev("import", "-", "-o", "-", stdin=table).data).lines == ["fired"]
