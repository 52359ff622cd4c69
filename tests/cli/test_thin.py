"""edit's --thin, --thin-kind, --resample and --split-by writer."""

import math
import random
from pathlib import Path

import pytest

from support import events as ev

HOUR = 3600
MIDNIGHT = 1_700_006_400


def steps_by_tag(log):
    found = {}
    for point in ev.points(log):
        found.setdefault(point.tag, []).append(point.step)
    return found


class TestThinSome:
    ALL, ENDS = list(range(12)), [0, 11]

    @pytest.fixture(autouse=True)
    def log(self, tfev):
        values = [ev.simple("loss", 1), ev.simple("val/acc", 1), ev.image("val/pic", ev.png())]
        ev.write("log", *[ev.event(*values, step=step, time=MIDNIGHT + step) for step in self.ALL])

    def test_three_images_and_every_scalar(self, tfev, board):
        tfev("edit", "log", "-o", "out", "--thin-kind", "image", "--max-points", 3)
        assert steps_by_tag("out") == {"loss": self.ALL, "val/acc": self.ALL, "val/pic": [0, 6, 11]}
        assert board("out").scalars() == board("log").scalars()

    @pytest.mark.parametrize(
        ("options", "thinned"),
        [
            (["--thin", "val/*"], ["val/acc", "val/pic"]),
            (["--thin", "loss", "--thin", "*pic"], ["loss", "val/pic"]),
            (["--thin-kind", "scalar"], ["loss", "val/acc"]),
            (["--thin", "val/*", "--thin-kind", "scalar"], ["val/acc"]),
        ],
    )
    @pytest.mark.parametrize(("rule", "kept"), [("--every=11", ENDS), ("--resample=5s", [4, 9, 11])])
    def test_the_other_series_stay_whole(self, tfev, options, thinned, rule, kept):
        assert tfev("edit", "log", "-q", "-o", "out", rule, *options).err == ""
        assert steps_by_tag("out") == {
            tag: kept if tag in thinned else self.ALL for tag in steps_by_tag("log")
        }

    def test_the_glob_means_the_tag_before_a_rename(self, tfev):
        tfev("edit", "log", "-o", "out", "--rename", "loss=cost", "--thin", "loss", "--every", 11)
        assert steps_by_tag("out")["cost"] == self.ENDS

    @pytest.mark.parametrize(
        ("options", "warning"),
        [(["--thin", "los"], '"loss"'), (["--thin", "loss", "--thin-kind", "image"], "matches both")],
    )
    def test_a_choice_of_nothing_gets_a_warning(self, tfev, options, warning):
        assert warning in tfev("edit", "log", "-q", "-o", "out", "--every", 11, *options).err
        assert ev.records("out") == ev.records("log")

    @pytest.mark.parametrize(
        "options", ["--thin=loss", "--thin-kind=image", "--resample=0s", "--resample=soon"]
    )
    def test_wrong_usage(self, tfev, options):
        assert options.split("=")[0] in tfev("edit", "log", "-o", "out", options, status=2).err


class TestResample:
    def resampled(self, tfev, points, *options):
        """Each point is a step, the minutes after midnight, and a value."""
        ev.write(
            "log", *[ev.scalar("a", value, step, MIDNIGHT + 60 * minute) for step, minute, value in points]
        )
        tfev("edit", "log", "-o", "out", "--resample", "1h", *options)
        return steps_by_tag("out")["a"]

    def test_each_hour_keeps_its_last_point_and_a_repeat_changes_nothing(self, tfev):
        minutes = sorted(random.Random(1).choices(range(3000), k=200))
        last_of_hour = {minute // 60: step for step, minute in enumerate(minutes)}
        points = [(step, minute, step) for step, minute in enumerate(minutes)]
        assert self.resampled(tfev, points) == list(last_of_hour.values())
        tfev("edit", "out", "-o", "again", "--resample", "1h")
        assert ev.records("again") == ev.records("out")

    def test_the_first_nan_of_each_hour_stays(self, tfev):
        values = [1, math.nan, math.inf, 1, 1, -math.inf, math.nan, 1]
        assert self.resampled(tfev, [(i, 15 * i, value) for i, value in enumerate(values)]) == [1, 3, 5, 7]

    def test_the_point_where_a_restart_goes_back_stays(self, tfev):
        points = [(0, 0, 1), (5, 60, 1), (9, 120, 1), (3, 180, 2), (7, 181, 2), (8, 182, 2)]
        assert self.resampled(tfev, points) == [0, 5, 9, 3, 8]

    def test_after_the_overlap_rule(self, tfev):
        points = [(0, 0, 1), (1, 10, 1), (2, 70, 1), (3, 80, 1), (1, 130, 2)]
        assert self.resampled(tfev, points, "--overlap", "last") == [0, 1, 3]

    def test_between_every_and_max_points(self, tfev):
        points = [(step, 10 * step, 1) for step in range(60)]
        assert self.resampled(tfev, points, "--every", 2, "--max-points", 4) == [4, 58]

    def test_the_hours_are_those_of_the_result(self, tfev):
        points = [(step, 20 * step, 1) for step in range(6)]
        assert self.resampled(tfev, points, "--shift-time", "20m") == [1, 4, 5]

    def test_a_point_without_a_time_stays(self, tfev):
        assert self.resampled(tfev, [(0, 0, 1), (1, 1, 1), (2, math.nan, 1), (3, 2, 1)]) == [1, 2, 3]


def write_rank(run, name, value, seconds=range(10)):
    points = [ev.scalar("loss", value, step, MIDNIGHT + step) for step in seconds]
    ev.write(run, *points, name=f"events.out.tfevents.{name}")
    return {"loss": [(step, value) for step in seconds]}


def scalars_by_run(log):
    return {run: ev.scalars(Path(log, run)) for run in ev.runs(log)}


class TestSplitByWriter:
    @pytest.mark.parametrize("options", [[], ["--overlap", "resume"]])
    def test_tensorboard_shows_every_rank(self, tfev, board, options):
        ranks = {f"node.{pid}": write_rank("log", f"1.node.{pid}.0", pid) for pid in (71, 72)}
        tfev("edit", "log", "--split-by", "writer", "-o", "out", *options)
        assert ev.runs("out") == list(ranks)
        for name, expected in ranks.items():
            assert board(f"out/{name}").scalars() == expected
            assert ev.records(f"out/{name}") == ev.records(
                Path(f"log/events.out.tfevents.1.{name}.0").read_bytes()
            )

    @pytest.mark.parametrize(
        ("first", "second", "start", "names"),
        [
            ("1.a.b.7.0.v2", "2.a.b.7.1.v2", 10, ["a.b.7"]),  # A process that opened a second file.
            ("1.a.7.0", "2.a.7.0", 0, ["a.7", "a.7-2"]),  # Containers with one host name and one PID.
            ("1.a.7.0", "2.a.8.0", 10, ["a.7", "a.8"]),
            ("1.a", "2.a", 10, ["a", "a-2"]),  # tensorboardX names no process.
            ("1.a.7.tfev", "2.a.8.tfev", 10, ["tfev"]),
        ],
    )
    def test_which_files_are_one_writer(self, tfev, first, second, start, names):
        write_rank("log/exp", first, 1)
        write_rank("log/exp", second, 2, range(start, start + 10))
        tfev("edit", "log", "--split-by", "writer", "-o", "out")
        found = scalars_by_run("out")
        assert set(found) == {f"{name}/exp" for name in names}
        points = [point for name in names for point in found[f"{name}/exp"]["loss"]]
        assert points == ev.scalars("log/exp")["loss"]

    def test_a_pipe_is_one_writer(self, tfev):
        tfev("edit", "-", "--split-by", "writer", "-o", "out", stdin=ev.frame(ev.scalar("a", 1)))
        assert scalars_by_run("out") == {"stdin": {"a": [(0, 1)]}}

    @pytest.mark.parametrize("option", ["--fold", "--derive=b=loss"])
    def test_what_would_mix_the_ranks_is_refused(self, tfev, option):
        write_rank("log", "1.a.7.0", 1)
        assert "split first" in tfev("edit", "log", "--split-by", "writer", "-o", "out", option, status=2).err

    @pytest.mark.parametrize(
        ("length", "rules"), [(10, ["two-writers", "hidden-points"]), (2, ["hidden-points"])]
    )
    def test_lint_advises_it_and_the_advice_works(self, tfev, length, rules):
        for pid in (71, 72):
            write_rank("log", f"1.node.{pid}.0", pid, range(length))
        findings = tfev("verify", "--lint", "log", "-f", "csv", status=1).rows
        assert [row["rule"] for row in findings] == rules
        assert all("--split-by writer" in row["fix"] and "tfev merge" not in row["fix"] for row in findings)
        tfev("edit", "log", "--split-by", "writer", "-o", "out")
        tfev("verify", "--lint", "out")

    def test_lint_still_advises_a_merge_for_a_resumed_job(self, tfev):
        write_rank("log/a", "1.node.70.0", 1)
        write_rank("log/a", "1.node.71.0", 1)
        write_rank("log/b", "1.node.71.0", 1)
        ev.write("log/b", ev.scalar("loss", 2, 5, MIDNIGHT + HOUR), name="events.out.tfevents.2.node.72.0")
        findings = tfev("verify", "--lint", "log", "-f", "csv", status=1).rows
        assert ["tfev merge" in row["fix"] for row in findings if row["run"] == "b"] == [True]
