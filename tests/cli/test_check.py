"""check: each way in which a bad run might slip through is seen to fail."""

import math
import time
from pathlib import Path

import numpy as np
import pytest

from support import events as ev

NAN, INF = math.nan, math.inf


@pytest.fixture
def path():
    return ev.write(
        "log",
        *ev.series("loss", [3, 2, 0.5]),
        *ev.series("val/acc", [0.5, 0.9]),
        *ev.series("val/top5", [0.7, 0.95]),
    )


def failures(tfev, *args, keys=("rule", "tag", "step")):
    rows = tfev("check", *args, "-f", "json", status=1).json
    return [tuple(row[key] for key in keys) for row in rows if row["status"] == "fail"]


@pytest.mark.usefixtures("path")
class TestRules:
    def test_a_good_run_passes_in_silence(self, tfev):
        rules = ["-e", "loss < 1", "-e", "max(val/*) > 0.8 and not loss > first(loss)", "--require", "val/*"]
        result = tfev("check", "log", "--finite", "--strict", *rules)
        assert result.out + result.err == ""

    @pytest.mark.parametrize(
        ("rule", "story"),
        [
            ("max(loss) < 1", 'tag "loss", step 0: max(loss) is 3, not < 1'),
            ("1 >= max(loss)", 'tag "loss", step 0: max(loss) is 3, not <= 1'),
            ("loss > first(loss)", 'tag "loss", step 2: loss is 0.5, not > first(loss) (3)'),
            ("not loss < 1", 'tag "loss", step 2: loss is 0.5, but must not be < 1'),
            ("not not loss > 1", 'tag "loss", step 2: loss is 0.5, not > 1'),
            ("loss > 1 or loss < 0", 'tag "loss", step 2: loss is 0.5, not > 1; loss is 0.5, not < 0'),
            ("min(val/*) > 0.6", 'tag "val/acc", step 0: min(val/acc) is 0.5, not > 0.6'),
            ("loss > 1 and min(val/*) > 0", 'tag "loss", step 2: loss is 0.5, not > 1'),
            ("lose < 1", 'the run has no tag "lose"; did you mean "loss"?'),
            ("not typo > 1", 'the run has no tag "typo"'),
            ("loss < 1 or typo < 1", 'the run has no tag "typo"'),
            ("typo < 1 or loss < 1", 'the run has no tag "typo"'),
            ("max(val/*) < typo", 'the run has no tag "typo"'),
            ("nonfinite(test/*) == 0", 'the run has no scalar that matches "test/*"'),
            ("hparam(lr) != 1", 'the run has no hparam "lr"'),
            (
                "at(loss, 9) < 1",
                'tag "loss": there is no point at step 9; the tag spans steps 0 to 2 in the run',
            ),
        ],
    )
    def test_a_failure_is_told_once(self, tfev, rule, story):
        assert tfev("check", "log", "-e", rule, status=1).lines == [f"FAIL {rule}: {story}"]

    @pytest.mark.parametrize(
        "rule",
        [
            "{} < 1",
            "{} != 1",
            "not {} > 1",
            "1 > {}",
            "x < 9 or {} < 1",
            "not (x > 9 and {} > 1)",
            "0 * {} == 0",
        ],
    )
    def test_a_nan_fails_a_condition(self, tfev, rule):
        ev.write("nan", *ev.series("x", [0]), *ev.series("y", [0, NAN, 0]))
        found = failures(tfev, "nan", "-e", rule.format("mean(y)"), keys=["tag", "step", "value"])
        assert found == [("y", 1, "NaN")]

    def test_every_failure_of_every_run_is_reported(self, tfev):
        ev.write("log/better", *ev.series("loss", [0.1]), *ev.series("val/acc", [0.92]))
        rules = ["-e", "low: max(loss) < 1 and min(loss) < 0.2", "-e", "high: last(val/*) > 0.99"]
        assert failures(tfev, "log", *rules, keys=["run", "rule", "tag", "step", "value", "limit"]) == [
            (".", "low", "loss", 0, 3, 1),
            (".", "low", "loss", 2, 0.5, 0.2),
            (".", "high", "val/acc", 1, 0.9, 0.99),
            (".", "high", "val/top5", 1, 0.95, 0.99),
            ("better", "high", "val/acc", 0, 0.92, 0.99),
        ]

    def test_each_shard_judges_its_own_runs(self, tfev):
        ev.write("log/other", ev.scalar("loss", 1))
        for shard, run in [("1/3", "."), ("2/3", "other")]:
            assert failures(tfev, "log", "-e", "loss < 0", "--shard", shard, keys=["run"]) == [(run,)]
        tfev("check", "log", "--shard", "3/3")

    def test_a_run_cannot_borrow_a_tag_from_another(self, tfev):
        ev.write("log/other", ev.scalar("x", 1))
        found = failures(tfev, "log", "-e", "loss < 1", "--require", "loss", keys=["run", "rule"])
        assert found == [("other", "require"), ("other", "loss < 1")]

    @pytest.mark.parametrize(
        ("options", "rule"),
        [
            (["--require", "val/loss"], "require"),
            (["--require", "val/acc", "--steps", "2:"], "require"),
            (["--require", "loss", "--exclude", "loss"], "require"),
            (["--run", "typo"], "runs"),
            (["--run", ".", "--run", "typo"], "runs"),
            (["--tag", "loss", "--tag", "typo"], "tags"),
            (["--steps", "100:"], "finite"),
            (["--since", "10m"], "finite"),
            (["--exclude", "*"], "points"),
            (["--kind", "histogram"], "points"),
            (["--steps", "100:", "-e", "nonfinite(loss) == 0"], "nonfinite(loss) == 0"),
            (["--tag", "val/*", "-e", "loss < 1"], "loss < 1"),
        ],
    )
    def test_finding_nothing_is_no_pass(self, tfev, options, rule):
        assert failures(tfev, "log", *options, keys=["rule"]) == [(rule,)]

    @pytest.mark.parametrize(
        "options",
        [
            ["-e", "loss"],
            ["-e", ""],
            ["-e", "loss < baseline(loss)"],
            ["--baseline", "log"],
            ["--spike-factor", "3"],
            ["--no-spikes", "--plateau-window", "3"],
            ["--no-spikes", "--spike-factor", "inf"],
            ["--curve", "loss"],
            ["--worse", "lower"],
        ],
    )
    def test_what_would_check_nothing_is_wrong_usage(self, tfev, options):
        assert tfev("check", "log", *options, "-f", "junit", status=2).out == ""


@pytest.mark.usefixtures("path")
class TestRulesFile:
    RULES = "# The gate\n\nconverges: loss < 0.1  # for now\n  max(val/acc) > 0.95\ncount(loss) == 3"

    @pytest.mark.parametrize(
        ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
    )
    def test_comments_and_names(self, tfev, encoding, newline):
        Path("rules").write_bytes(self.RULES.replace("\n", newline).encode(encoding))
        rows = tfev("check", "log", "--rules", "rules", "-f", "csv", status=1).rows
        assert [(row["rule"], row["status"]) for row in rows[1:]] == [
            ("converges", "fail"),
            ("max(val/acc) > 0.95", "fail"),
            ("count(loss) == 3", "pass"),
        ]

    @pytest.mark.parametrize(
        ("text", "complaint"), [("loss < 1\nname: loss <\n", "line 2: column 13"), ("# none\n", "no rule")]
    )
    def test_a_bad_file(self, tfev, text, complaint):
        Path("rules").write_text(text)
        assert complaint in tfev("check", "log", "--rules", "rules", status=2).err

    def test_a_missing_file(self, tfev):
        tfev("check", "log", "--rules", "rules", status=3)


class TestFinite:
    def test_no_point_is_sampled_away(self, tfev):
        values = np.ones(30_000)
        values[1234::3000] = NAN
        ev.write("log", *ev.series("loss", values))
        assert tfev("check", "log", status=1).lines == [
            'FAIL finite: tag "loss", step 1234: the value is nan; 10 of 30000 points are not finite'
        ]

    @pytest.mark.parametrize(
        "value",
        [
            ev.simple("x", -INF),
            ev.tensor("x", np.float64(NAN)),
            ev.tensor("x", np.float16(INF)),
            ev.tensor("x", np.float32([1, NAN])),
            ev.tensor("x", np.float32([[1, 2], [3, NAN]]), plugin="custom"),
            ev.tensor("x", np.float32([1, INF]), plugin=None),
            ev.tensor("x", np.complex64([NAN]), plugin="custom"),
            ev.tensor("x", np.complex128([1, complex(2, INF)]), plugin="custom"),
            ev.Summary.Value(tag="x", tensor={"dtype": "DT_VARIANT"}),
            ev.tensor("x", np.float64([[0, 1, 5], [1, NAN, 5]]), plugin="histograms"),
            ev.tensor("x", np.float64([[0, 1, 5], [NAN, 2, 5]]), plugin="histograms"),
            ev.tensor("x", np.full((6, 2), NAN, "f4"), plugin="pr_curves"),
            ev.Summary.Value(
                tag="x", histo={"max": 1, "num": 1, "sum": NAN, "bucket_limit": [1], "bucket": [1]}
            ),
        ],
    )
    def test_every_kind_that_holds_numbers(self, tfev, value):
        ev.write("log", ev.event(ev.simple("y", 1), value))
        assert failures(tfev, "log", keys=["tag"]) == [("x",)]
        tfev("check", "log", "--exclude", "x")

    @pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
    def test_finite_complex_numbers_pass(self, tfev, dtype):
        ev.write("log", ev.event(ev.tensor("x", dtype([1 + 2j, -3j]), plugin="custom")))
        tfev("check", "log")

    def test_one_point(self, tfev):
        ev.write("log", ev.scalar("x", INF))
        assert "1 of 1 point is not finite" in tfev("check", "log", status=1).out

    def test_a_nan_that_a_restart_displaced_counts_unless_overlap_is_given(self, tfev):
        ev.write("log", *ev.series("loss", [2, NAN]), *ev.series("loss", [1], first_step=1))
        assert failures(tfev, "log") == [("finite", "loss", 1)]
        for options in [["--overlap", "resume"], ["--overlap", "last"], []]:
            finite = ["--finite"] if options else []
            assert "1 point" in tfev("check", "log", "-e", "max(loss) == 2", *finite, *options).err
        tfev("check", "log", "--overlap", "error", status=3)

    def test_other_rules_replace_it_unless_it_is_asked_for(self, tfev):
        ev.write("log", ev.scalar("x", NAN))
        tfev("check", "log", "--require", "x")
        tfev("check", "log", "--require", "x", "--finite", status=1)

    @pytest.mark.parametrize("events", [[], [ev.event(ev.hparams({"lr": 0.1}))]], ids=["empty", "hparams"])
    def test_a_job_that_died_at_its_start(self, tfev, events):
        ev.write("runs/dead", *events)
        assert failures(tfev, "runs", keys=["rule"]) == [("points",)]
        ev.write("runs/alive", ev.scalar("x", 1))
        assert "run dead has no point" in tfev("check", "runs").err


class TestIntegrity:
    @pytest.mark.parametrize("offset", [40, 49, 60], ids=["length", "its checksum", "payload"])
    def test_one_flipped_bit_fails_and_hides_nothing(self, tfev, offset):
        path = ev.write("log", *ev.series("loss", [1, 1, 9]))
        path.write_bytes(ev.flip(path.read_bytes(), offset))
        assert failures(tfev, "log", "-e", "loss < 2", keys=["rule"]) == [("damage",), ("loss < 2",)]

    def test_a_flipped_bit_in_the_last_record_is_not_taken_for_an_unfinished_one(self, tfev, path):
        path.write_bytes(ev.flip(path.read_bytes(), -6))
        assert failures(tfev, "log", keys=["rule"]) == [("damage",)]

    def test_an_unfinished_last_record(self, tfev, path):
        path.write_bytes(path.read_bytes()[:-3])
        assert "unfinished" in tfev("check", "log").err
        assert failures(tfev, "log", "--strict", keys=["rule"]) == [("unfinished",)]

    def test_a_damaged_baseline(self, tfev, path):
        ev.write_bytes("golden", ev.flip(path.read_bytes(), 60))
        options = ["--baseline", "golden", "-e", "loss <= baseline(loss)"]
        assert failures(tfev, "log", *options, keys=["rule"]) == [("damage",)]

    def test_a_missing_log(self, tfev, path):
        Path("empty").mkdir()
        tfev("check", "log", "empty", status=3)
        tfev("check", "log", "absent", status=3)


@pytest.mark.parametrize(
    ("age", "complaint"),
    [
        (60, None),
        (-60, None),
        (1200, "more than 10m"),
        (-7200, "in the future"),
        (NAN, "no point with a wall"),
    ],
)
def test_max_age_goes_by_wall_time(tfev, age, complaint):
    ev.write(
        "log", ev.scalar("x", 1, time=time.time() - age), ev.scalar("y", 1, time=time.time() - age - 9000)
    )
    assert (complaint or "") in tfev("check", "log", "--max-age", "10m", status=1 if complaint else 0).out


@pytest.mark.usefixtures("path")
class TestBaseline:
    def test_a_log_or_a_dump(self, tfev):
        ev.write("golden", *ev.series("loss", [0.4]))
        Path("golden.csv").write_bytes(tfev("dump", "golden").data)
        for baseline in ["golden", "golden.csv"]:
            tfev("check", "log", "--baseline", baseline, "-e", "loss < 1.5 * baseline(loss)")
            options = ["--baseline", baseline, "-e", "loss <= baseline(loss)"]
            assert failures(tfev, "log", *options, keys=["value", "limit"]) == [(0.5, 0.4)]

    def test_a_glob_also_covers_the_tags_that_the_run_has_lost(self, tfev):
        ev.write("golden", *(ev.scalar(f"val/{name}", 0.1) for name in ["acc", "f1", "hist"]))
        ev.write("log", ev.event(ev.histogram("val/hist", [1, 2])), name="more.tfevents")
        options = ["--baseline", "golden", "-e", "last(val/*) >= baseline(last(val/*))"]
        assert failures(tfev, "log", *options, keys=["tag"]) == [("val/top5",), ("val/f1",), ("val/hist",)]

    def test_runs_are_paired_by_name(self, tfev):
        for run, loss in {"new/a": 1, "new/b": 5, "new/c": 0, "old/a": 2, "old/b": 4}.items():
            ev.write(run, ev.scalar("loss", loss))
        options = ["--baseline", "old", "-e", "loss < baseline(loss)"]
        assert failures(tfev, "new", *options, keys=["run", "limit"]) == [("b", 4), ("c", None)]


class TestRealLogs:
    def test_the_nans_of_a_trainer(self, tfev, public_corpus):
        log = public_corpus / "events" / "hf-trainer"
        assert failures(tfev, log) == [("finite", "train/grad_norm", 10)]
        assert failures(tfev, log, "-e", "n: max(train/grad_norm, from=11) < 99") == [
            ("n", "train/grad_norm", 90)
        ]

    def test_resumed_runs(self, tfev, public_corpus):
        log = public_corpus / "events" / "lightning-resumed"
        tfev(
            "check", log, "--finite", "--strict", "-e", "mean(train_loss, last=20) < first(train_loss) + 0.1"
        )
        tfev("check", log, "--overlap", "error", status=3)
