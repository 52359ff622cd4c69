"""diff: a log against a baseline, step by step."""

import math
from pathlib import Path

import numpy as np
import pytest

from support import events as ev

NAN, INF = math.nan, math.inf


def write(log, **curves):
    return ev.write(log, *(event for tag, values in curves.items() for event in ev.series(tag, values)))


def failures(tfev, *options, keys=("rule", "tag", "step")):
    result = tfev("diff", "new", "old", *options, "-f", "json", status=None)
    found = [tuple(row[key] for key in keys) for row in result.json if row["status"] == "fail"]
    result.expect(1 if found else 0)
    return found


def test_wall_times_are_ignored(tfev):
    ev.write("new", ev.scalar("x", 0.1, time=1))
    ev.write("old", ev.scalar("x", 0.1, time=2))
    result = tfev("diff", "new", "old")
    assert result.out + result.err == ""


def test_the_first_diverging_step_and_the_largest_difference(tfev):
    write("new", loss=[4, 3.5, 4, 1])
    write("old", loss=[4, 3, 2, 1])
    keys = ["run", "tag", "step", "value", "baseline", "largest", "largest_step"]
    assert failures(tfev, keys=keys) == [(".", "loss", 1, 3.5, 3, 2, 2)]
    assert tfev("diff", "new", "old", status=1).lines == [
        'FAIL values: tag "loss", step 1: 3.5, but 3 in the baseline; '
        "2 of 4 steps diverge, by at most 2 at step 2"
    ]


@pytest.mark.parametrize(
    ("options", "diverging"),
    [
        ("", "down up"),
        ("--atol 1", ""),
        ("--atol 0.99", "down up"),
        ("--rtol 0.1", ""),
        ("--rtol 0.095", "down up"),
        ("--rtol 0.05 --atol 0.5", ""),
        ("--atol u*=1", "down"),
        ("--rtol up=0 --rtol 1", "up"),
        ("--atol *=1 --atol down=0", "down"),
        ("--worse higher", "up"),
        ("--worse lower", "down"),
        ("--worse up=lower --worse down=higher", ""),
        ("--skip-first 1", "down up"),
        ("--skip-first 2", ""),
        ("--steps 2:", ""),
        ("--exclude up", "down"),
    ],
)
def test_tolerances(tfev, options, diverging):
    write("new", up=[10, 11, 10], down=[10, 9, 10])
    write("old", up=[10, 10, 10], down=[10, 10, 10])
    assert failures(tfev, *options.split()) == [("values", tag, 1) for tag in diverging.split()]


def test_no_tolerance_excuses_a_value_that_is_not_finite(tfev):
    pairs = {"a": (NAN, 1), "b": (1, NAN), "c": (-INF, 1), "d": (1, INF), "e": (-INF, INF)}
    same = {"nan": [NAN], "inf": [INF]}
    write("new", **same, **{tag: [pair[0]] for tag, pair in pairs.items()})
    write("old", **same, **{tag: [pair[1]] for tag, pair in pairs.items()})
    assert failures(tfev, "--rtol", "inf", "--worse", "higher") == [("values", tag, 0) for tag in pairs]


@pytest.mark.parametrize("sides", [["log", "m.csv"], ["m.csv", "log"]])
def test_a_float32_agrees_with_what_rounds_to_it(tfev, sides):
    write("log", x=[1 / 3])
    for value, status in [(1 / 3, 0), (float(np.nextafter(np.float32(1 / 3), np.float32(1))), 1)]:
        Path("m.csv").write_text(f"step,x\n0,{value!r}\n")
        tfev("diff", *sides, status=status)


@pytest.mark.parametrize("log", ["log", "a.npz"])
def test_a_tolerance_for_no_tag_gets_a_warning(tfev, log):
    write("log", loss=[1])
    np.savez("a.npz", loss=[1.0])
    assert '"los=0" has no effect' in tfev("diff", "-q", log, log, "--rtol", 1, "--rtol", "los=0").err
    assert tfev("diff", "-q", log, log, "--rtol", "los*=0").err == ""


def test_steps_integers_and_doubles_are_exact(tfev):
    for log, more in [("new", 1), ("old", 0)]:
        values = [ev.tensor("tokens", np.int64(2**60 + more)), ev.tensor("tiny", np.float64(more * 1e-60))]
        ev.write(log, ev.event(*values, step=2**53 + 1, time=ev.T0))
    assert failures(tfev, keys=["step", "largest"]) == [(2**53 + 1, 1e-60), (2**53 + 1, 1)]


@pytest.mark.parametrize(
    ("new", "old", "found", "excuse"),
    [
        ({"x": [1]}, {"x": [1, 1, 1]}, ("missing-steps", "x", 1), "--allow-missing"),
        ({"x": [1, 1]}, {"x": [1]}, ("extra-steps", "x", 1), "--allow-extra"),
        ({"x": [1], "y": [1]}, {"x": [1]}, ("extra-tag", "y", None), "--allow-extra"),
        ({"x": [1]}, {"x": [1], "y": [1]}, ("missing-tag", "y", None), "--exclude=y"),
    ],
)
def test_missing_steps_and_tags(tfev, new, old, found, excuse):
    write("new", **new)
    write("old", **old)
    assert failures(tfev, *{"--allow-missing", "--allow-extra"} - {excuse}) == [found]
    assert failures(tfev, excuse) == []


def test_missing_runs(tfev):
    for run in ["new/a", "new/b", "old/a", "old/c"]:
        write(run, x=[1])
    keys = ["rule", "run"]
    assert failures(tfev, keys=keys) == [("missing-run", "c"), ("extra-run", "b")]
    assert failures(tfev, "--allow-extra", keys=keys) == [("missing-run", "c")]
    assert failures(tfev, "--run", "a") == []
    shards = [failures(tfev, "--shard", f"{i}/3", keys=keys) for i in [1, 2, 3]]
    assert shards == [[("missing-run", "c")], [("extra-run", "b")], []]


@pytest.mark.parametrize(
    ("options", "rule"),
    [
        ("--tag apart", "no-common-steps"),
        ("--tag x --steps 50:", "no-common-steps"),
        ("--exclude apart --skip-first 1", "no-common-steps"),
        ("--exclude *", "no-common-steps"),
        ("--tag x --tag typo", "tags"),
        ("--tag x --run . --run typo", "runs"),
    ],
)
def test_comparing_nothing_is_a_failure(tfev, options, rule):
    for log, step in [("new", 1), ("old", 2)]:
        ev.write(log, *ev.series("x", [1, 1]), ev.scalar("final", 1), ev.scalar("apart", 1, step))
    assert failures(tfev, "--allow-missing", "--allow-extra", *options.split(), keys=["rule"]) == [(rule,)]


def test_a_resumed_run_equals_one_that_never_stopped(tfev):
    ev.write("new", *ev.series("x", [1, 9, 9]), *ev.series("x", [2, 3], first_step=1))
    write("old", x=[1, 2, 3])
    assert failures(tfev) == []
    assert ("values", "x", 1) in failures(tfev, "--overlap", "all")


@pytest.mark.parametrize("side", ["new", "old"])
def test_damage_is_no_success(tfev, side):
    paths = {log: write(log, x=[1]) for log in ["new", "old"]}
    paths[side].write_bytes(ev.flip(paths[side].read_bytes(), 20))
    tfev("diff", "new", "old", status=4)


@pytest.mark.parametrize("options", ["--rtol=-1", "--atol nan", "--atol x=", "--worse up", "--worse x=up"])
def test_wrong_usage(tfev, options):
    write("log", x=[1])
    tfev("diff", "log", "log", *options.split(), status=2)


class TestBaselines:
    TAGS = ("loss", "time", "epoch", "value", "=a", 'b,"c"', "d\ne", "損失")

    @pytest.mark.parametrize(
        "script",
        [
            "tfev diff $log old",
            "tfev diff $log old/*",
            "gzip < old/* > golden; tfev diff $log golden",
            "tfev diff $log - < old/*",
            "cat old/* | tfev diff $log -",
            "tfev diff - old < $log/*",
            "tfev dump old > golden.csv; tfev diff $log golden.csv",
            "tfev dump old --wide > golden.csv; tfev diff $log golden.csv",
            "tfev dump old | gzip > golden.csv.gz; tfev diff $log golden.csv.gz",
            "tfev dump old | tfev diff $log -",
            "tfev diff $log <(tfev dump old --wide | gzip)",
            "tfev diff $log <(tfev dump old -f tsv)",
            "tfev diff $log <(tfev dump old -f json)",
        ],
    )
    def test_every_form(self, tfev, script):
        curves = {tag: [0.1, NAN, -INF, 1e-40] for tag in self.TAGS}
        write("old", **curves, short=[1])
        write("same", **curves, short=[1])
        write("other", **curves, short=[1.0000001])
        assert tfev.shell(script, env={"log": "same"}).out == ""
        (line,) = tfev.shell(script, env={"log": "other"}, status=1).lines
        assert '"short", step 0: 1.0000001, but 1 in the baseline' in line

    @pytest.mark.parametrize("shape", [[], ["--wide"]], ids=["long", "wide"])
    def test_a_real_log_equals_its_dump(self, tfev, corpus_log, shape):
        tfev("diff", corpus_log, "-", stdin=tfev("dump", corpus_log, *shape).data)

    def test_the_values_that_tensorboard_reads(self, tfev, corpus_log):
        (table,) = corpus_log.parent.glob(f"{corpus_log.name}.scalars.csv*")
        tfev("diff", corpus_log, table)

    @pytest.mark.parametrize("text", ["", "run,tag,step,wall_time,value\n"])
    def test_a_useless_one_is_no_pass(self, tfev, text):
        write("new", x=[1, 1, 1])
        Path("golden.csv").write_text(text)
        assert tfev("diff", "new", "golden.csv", "--allow-extra", status=None).status in (1, 3)

    def test_runs_that_take_turns_in_a_large_table(self, tfev):
        """More than the 2 MiB of records that are held in memory."""
        rows = [f"{run},{step},{step + 0.5 * (run == 'b')}" for step in range(60000) for run in "ab"]
        Path("golden.csv").write_text("\n".join(["run,step,x", *rows, ""]))
        write("new/a", x=[1])
        write("new/b", x=[1])
        total = 59999 * 60000 // 2
        for run, wanted in [("a", total), ("b", total + 30000)]:
            found = tfev("get", "new", "--run", run, "--baseline", "golden.csv", "baseline(sum(x))")
            assert float(found.out) == wanted

    def test_a_table_keeps_its_float64_digits(self, tfev):
        write("new", x=[1])
        found = tfev("get", "new", "--baseline", "-", "baseline(x)", stdin=b"step,x\n0,0.1234567890123456\n")
        assert found.lines == ["0.1234567890123456"]

    @pytest.mark.parametrize(
        ("script", "cause"),
        [
            ("tfev dump new -f npz", "a file of arrays is no LOG"),
            ("printf 'step,x\\n0,\"1,234\"\\n'", "give --decimal (in `tfev import`"),
        ],
    )
    def test_what_only_import_takes(self, tfev, script, cause):
        write("new", x=[1])
        assert cause in tfev.shell(f"{script} > golden; tfev diff new golden", status=3).err

    def test_a_bad_cell_is_located(self, tfev):
        write("new", x=[1, 1, 1])
        Path("golden.csv").write_text("step,x\n0,1\n1,oops\n2,1\n")
        complaint = tfev("diff", "new", "golden.csv", status=3).err
        assert 'line 3, column "x"' in complaint
        assert "tfev import" in complaint
