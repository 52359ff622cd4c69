"""Trials: hparams that reach their curves, and --fold."""

import math
import shutil
from pathlib import Path

import pytest

from support import binary, corpus
from support import events as ev

TIME = "1798166200.123456"


def write_torch_trial(path, lr, metric="best"):
    ev.write(path, ev.version(), *ev.series("acc", [0.25, 0.5, 0.75], first_step=1))
    ev.write(f"{path}/losses_train", *ev.series("losses", [3, 2]))
    ev.write(f"{path}/losses_val", *ev.series("losses", [4, 5]))
    ev.write(f"{path}/{TIME}", ev.event(ev.hparams({"lr": lr})), ev.scalar(metric, 9))


def write_keras_trial(path, lr):
    ev.write(path, ev.event(ev.hparams({"lr": lr})))
    ev.write(f"{path}/train", *ev.series("epoch_loss", [3, lr]))
    ev.write(f"{path}/validation", *ev.series("epoch_loss", [4, 2 * lr]))


def write_layout(layout):
    """Each run is empty, or has a number as its hparam, or a string as its tag, or both."""
    for run, contents in layout.items():
        events = [
            ev.scalar(each, 1) if isinstance(each, str) else ev.event(ev.hparams({"lr": each}))
            for each in contents
        ]
        ev.write(f"log/{run}", ev.version(), *events)


def rates(tfev, *options):
    rows = tfev("compare", "log", "--all-hparams", *options, "-f", "csv").rows
    return {row["run"]: float(row["lr"]) for row in rows if row.get("lr")}


def series_in(result):
    return sorted({f"{row['run']}:{row['tag']}" for row in result.rows})


class TestInheritance:
    @pytest.mark.parametrize(
        ("layout", "expected"),
        [
            ({"a": ["x"], f"a/{TIME}": [1], "a/y": ["y"]}, {"a": 1, f"a/{TIME}": 1, "a/y": 1}),
            ({"a": ["x"], "a/hp": [1], "a/x_b": ["x"]}, {"a": 1, "a/hp": 1, "a/x_b": 1}),
            ({".": [1], "a": [2], "a/b/c": ["x"], "d": ["x"]}, {".": 1, "a": 2, "a/b/c": 2, "d": 1}),
            ({"a": ["x"], "a/b": [1], "a/c": [2]}, {"a/b": 1, "a/c": 2}),
            ({".": [], "tuned": [1, "x"], "untuned": ["x"]}, {".": 1, "tuned": 1}),
            ({"a": [1], "ab": ["x"], "a-b": ["x"]}, {"a": 1}),
        ],
    )
    def test_which_relative_gives_them(self, tfev, layout, expected):
        write_layout(layout)
        assert rates(tfev) == expected
        for run in layout:
            assert rates(tfev, "--run", run).get(run) == expected.get(run)

    def test_an_ancestor_may_write_them_last(self, tfev):
        ev.write("log", *ev.series("x", range(1000)), ev.event(ev.hparams({"lr": 7})))
        ev.write("log/child", ev.scalar("x", 1))
        assert rates(tfev) == {".": 7, "child": 7}
        assert rates(tfev, "--run", "child") == {"child": 7}

    def test_logs_do_not_share_them(self, tfev):
        write_layout({"a": [1], "b/c": ["x"]})
        assert tfev("compare", "log/a", "log/b", "-e", "lr", "-f", "csv").column("lr") == ["1", ""]

    def test_expressions_see_them(self, tfev):
        write_torch_trial("log/a", 0.5)
        assert tfev("get", "log", "--run", "a/losses_val", "hparam(lr)").out == "0.5\n"
        tfev("check", "log", "--baseline", "log", "-e", "hparam(lr) == baseline(hparam(lr))")


class TestFold:
    @pytest.mark.parametrize(
        ("log", "tags"),
        [
            ("torch", {"metrics_acc_train": "metrics/acc/train", "metrics_acc_val": "metrics/acc/val"}),
            (
                "tensorboardx",
                {"metrics/acc/train": "metrics/acc/train", "metrics/acc/val": "metrics/acc/val"},
            ),
            ("keras", {}),
        ],
    )
    def test_real_writers(self, tfev, log, tags):
        def points(rows, tag_of):
            return sorted((tag_of(row), int(row["step"]), float(row["wall_time"])) for row in rows)

        def folded(row):
            return tags.get(row["run"], f"{row['run']}/{row['tag']}".removeprefix("./"))

        result = tfev("dump", corpus.WRITERS / log, "--fold")
        assert set(result.column("run")) == {"."}
        expected = points(corpus.expected_scalars(corpus.WRITERS / log), folded)
        assert points(result.rows, lambda row: row["tag"]) == expected

    @pytest.mark.parametrize(
        ("layout", "expected"),
        [
            ({"a": [], "a/x_b": ["x"], f"a/{TIME}": [1, "m"]}, ["a:m", "a:x/b"]),
            ({"a/train": ["x"], "a/val": ["x"], "a/plots": ["y"]}, ["a:plots/y", "a:train/x", "a:val/x"]),
            ({"a": ["x"], "a/raw/gen": ["x"]}, ["a:raw/gen/x", "a:x"]),
            ({"exp1": ["x"], "test": ["x"]}, ["exp1:x", "test:x"]),
            ({".": [], "seed_0": ["x"], "seed_1": ["x"]}, ["seed_0:x", "seed_1:x"]),
            ({".": [1], "seed0": ["x"], "seed1": ["x"]}, ["seed0:x", "seed1:x"]),
            ({".": ["x"], "a": [1, "x"], "b": [2, "x"], "c": ["x"]}, [".:x", "a:x", "b:x", "c:x"]),
            ({".": ["x"], "a/train": ["x"], "b": ["x"]}, [".:x", "a:train/x", "b:x"]),
            ({".": [], f"{TIME}1": [1, "m"], f"{TIME}2": [2, "m"]}, [f"{TIME}1:m", f"{TIME}2:m"]),
            ({".": [], f"{TIME}1": [1, "m"], f"{TIME}2": [1, "m"]}, [".:m"]),
            ({"train": ["x"], "tuning/a": [1, "x"]}, [".:train/x", "tuning/a:x"]),
            ({".": ["train/x"], "train": ["x"]}, [".:train/x", ".:train/x~2"]),
        ],
    )
    def test_what_is_a_trial(self, tfev, layout, expected):
        write_layout(layout)
        assert series_in(tfev("dump", "log", "--fold")) == expected

    def test_depth(self, tfev):
        write_layout({"a/0/rank0": ["x"], "a/0/rank1/x_b": ["x"], "a/1": ["x"], "b": ["x"]})
        tags = ["a/0:rank0/x", "a/0:rank1/x/b", "a/1:x", "b:x"]
        assert series_in(tfev("dump", "log", "--fold-depth", 2)) == tags
        assert series_in(tfev("dump", "log/a", "log/b", "--fold-depth", 3)) == [f"log/{tag}" for tag in tags]

    def test_a_metric_of_add_hparams_leaves_the_curve_of_its_name_alone(self, tfev):
        for run in "ab":
            write_torch_trial(f"log/{run}", 1, metric="acc")
        result = tfev(
            "compare", "log", "--fold", "-e", "count(acc)", "-e", "acc", "-e", "hparam/acc", "-f", "csv"
        )
        assert result.lines[1:] == ["a,3,0.75,9", "b,3,0.75,9"]
        assert result.err.count('"hparam/acc"') == 1

    def test_selectors_go_by_the_folded_names(self, tfev):
        for run in "abc":
            write_torch_trial(f"log/{run}", 1)
        result = tfev("dump", "log", "--fold", "-r", "[ab]", "--shard", "2/2", "-t", "*/val", "--skim")
        assert series_in(result) == ["b:losses/val"]

    def test_a_gate_judges_trials(self, tfev):
        ev.write("log", ev.version())
        write_keras_trial("log/run-0", 0.5)
        write_keras_trial("log/run-1", 2)
        rule = ["-e", "validation/epoch_loss < 2", "-f", "csv"]
        assert "--fold" in tfev("check", "log", *rule, status=1).err
        result = tfev("check", "log", "--fold", *rule, status=1)
        assert [row["run"] for row in result.rows if row["status"] == "fail"] == ["run-1"]

    def test_a_gate_fails_for_a_sub_run_that_cannot_be_read(self, tfev):
        write_keras_trial("log/a", 1)
        Path("log/a/test").symlink_to("gone")
        tfev("check", "log", "--fold", "--run", "a", status=1)

    def test_a_baseline_is_folded_once(self, tfev):
        write_torch_trial("log/a", 1)
        Path("plain.csv").write_text(tfev("dump", "log", "--run", "a/losses*").out)
        Path("folded.csv").write_text(tfev("dump", "log", "--fold").out)
        for baseline in ["log", "folded.csv"]:
            tfev("diff", "log", baseline, "--fold")
        tfev("diff", "log", "plain.csv", "--fold-depth", 1, "-t", "losses/*")

    @pytest.mark.parametrize("command", [["dump"], ["merge", "-o", "out"]])
    def test_a_start_marker_purges_only_its_own_sub_run(self, tfev, command):
        ev.write("log/train", *ev.series("x", [1, 2, 3]))
        ev.write("log/val", *ev.series("x", [4, 5, 6]), ev.start_marker(1))
        result = tfev(*command, "log", "--fold", "--overlap", "purge")
        assert (result if result.out else tfev("dump", "out")).column("value") == ["1", "2", "3", "4"]

    def test_a_rewrite_stores_the_folded_run(self, tfev, board):
        write_torch_trial("log/a", 1)
        tfev("edit", "log", "--fold", "--rename", "losses/val=v", "-o", "out")
        assert board("out").scalars("a") == {
            "acc": [(1, 0.25), (2, 0.5), (3, 0.75)],
            "best": [(0, 9)],
            "losses/train": [(0, 3), (1, 2)],
            "v": [(0, 4), (1, 5)],
        }
        assert ev.runs("out") == ["a"] and tfev("get", "out", "hparam(lr)").out == "1\n"
        tfev("edit", "log", "--fold", "--in-place", status=2)

    def test_a_rewrite_keeps_the_side_files_of_a_sub_run(self, tfev):
        shutil.copytree(corpus.WRITERS.parent / "plugins" / "profile", "log/a/train")
        tfev("merge", "log", "--fold", "-o", "out")
        assert ev.snapshot("out/a/train/plugins") == ev.snapshot("log/a/train/plugins") != {}

    def test_events_have_the_folded_tags(self, tfev):
        ev.write("log/train", ev.scalar("x", 1))
        (event,) = tfev("dump", "log", "--fold", "-t", "train/x", "-f", "events").jsonl
        assert event["summary"]["value"][0]["tag"] == "train/x"

    def test_sub_runs_are_not_two_writers_of_one_run(self, tfev):
        for split in ["train", "validation"]:
            ev.write(f"log/{split}", ev.scalar("x", 1, 0, time=100), ev.scalar("x", 1, 1, time=200))
        tfev("verify", "log", "--fold", "--lint")

    def test_a_sub_run_that_appears_later_is_followed(self, tfev):
        ev.write("log/a/train", ev.scalar("x", 1))
        job = tfev.start("dump", "log", "--fold", "--follow", "--interval", "20ms")
        binary.wait_until(lambda: "a,train/x,0" in job.so_far().out)
        ev.write("log/a/validation", ev.scalar("x", 1))
        binary.wait_until(lambda: "a,validation/x,0" in job.so_far().out)


@pytest.mark.parametrize("write_trial", [write_torch_trial, write_keras_trial])
def test_a_note_names_fold_where_it_would_help(tfev, write_trial):
    for run in "ab":
        write_trial(f"log/{run}", 1)
    for command in [["compare", "log"], ["reduce", "log", "-f", "csv"]]:
        assert tfev(*command).err.count("--fold") == 1
        assert "--fold" not in tfev(*command, "--fold").err
        assert "--fold" not in tfev(*command, "--run", "*train").err
    assert tfev("check", "log", "-e", "hparam(lr) == 1").err == ""


def test_one_remark_of_a_gate_stands_for_all_trials(tfev):
    for run in "abc":
        write_keras_trial(f"log/{run}", math.inf)
    (warning,) = tfev("check", "log", "--fold", "--require", "train/*").err.splitlines()
    assert "run a has 2 non-finite values" in warning and "2 more runs" in warning


@pytest.mark.parametrize("command", ["reduce log -f csv", "plot log"])
def test_averaging_the_parts_of_a_trial_gets_a_note(tfev, command):
    write_keras_trial("log/a", 1)
    write_keras_trial("log/b", 2)
    assert "--fold" in tfev(*command.split(), "--group-by", "^[ab]").err
    assert "--fold" not in tfev(*command.split(), "--group-by", "train|validation").err


def test_tags_do_not_change_the_hparams_in_a_report(tfev):
    write_layout({"a": [0.125], "a/own": [0.375, "loss"], "a/heir": ["loss"]})
    page = ["report", "log", "-o", "-", "-t", "loss"]
    own, heir = (tfev(*page, "--run", run).data for run in ["a/own", "a/heir"])
    assert b">0.375<" in own and b">0.125<" not in own
    assert b">0.125<" in heir
    assert b">0.125<" not in tfev(*page, "--exclude", "_hparams_/*").data
