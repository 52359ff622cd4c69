"""verify, check and diff must not pass what they did not read, nor fail for what is no part of the log."""

import hashlib
import io
import lzma
import math
import os
import tarfile
import time
from pathlib import Path

import pytest

from support import events as ev
from support.binary import as_ordinary_user

JUDGES = [["verify", "log"], ["check", "log"], ["diff", "log", "golden", "--allow-extra"]]
each_judge = pytest.mark.parametrize("judge", JUDGES, ids=lambda words: words[0])
RECORDS = ev.frame(ev.version(), ev.scalar("loss", 1))


@pytest.fixture(autouse=True)
def logs():
    for log in ["log", "golden"]:
        ev.write(f"{log}/good", ev.scalar("loss", 1))


@pytest.fixture
def lock():
    locked = []

    def make(path):
        ev.write(f"{path}/run", ev.scalar("loss", math.nan))
        os.chmod(path, 0)
        locked.append(path)

    yield make
    for path in locked:
        os.chmod(path, 0o700)


def failures(result):
    return [(row["run"], row["rule"]) for row in result.jsonl if row.get("status") != "pass"]


class TestWhatCannotBeRead:
    @each_judge
    @pytest.mark.parametrize(
        "mishap",
        [
            "ln -s gone log/lr0.1",
            "ln -s lr0.1 log/lr0.1",
            "ln -s ../private/run log/lr0.1",
            "mkdir log/lr0.1; ln -s gone log/lr0.1/events.out.tfevents.1.host",
            "mkdir log/lr0.1; echo outs: > log/lr0.1/events.out.tfevents.1.host.dvc",
        ],
    )
    def test_a_possible_run_fails_unless_it_is_left_out(self, tfev, lock, judge, mishap):
        lock("private")
        tfev.shell(mishap)
        how = {"under": as_ordinary_user()}
        assert failures(tfev(*judge, "-f", "jsonl", status=1, **how)) == [("lr0.1", "unreadable")]
        assert tfev(*judge, "--run", "good", "-q", **how).err == ""

    @pytest.mark.parametrize(
        "command", ["get log loss", "compare log", "reduce log -o out", "report log -o page.html"]
    )
    def test_other_commands_warn(self, tfev, command):
        Path("log/bad").symlink_to("gone")
        assert "warning: log/bad: skipped" in tfev(*command.split(), "-q").err

    @each_judge
    def test_what_is_no_run_does_no_harm(self, tfev, lock, judge):
        lock("log/lost+found")
        Path("log/good/last.ckpt").symlink_to("gone")
        ev.write("log/.tfev-partial-0123/run", ev.scalar("loss", math.nan))
        assert tfev(*judge, "-q", under=as_ordinary_user()).err == ""

    def test_a_log_that_is_left_out_need_not_be_readable(self, tfev, lock):
        lock("private")
        tfev("check", "log", "private", "--run", "log/*", under=as_ordinary_user())

    @pytest.mark.parametrize("judge", ["verify log fifo", "check log fifo", "diff log fifo"])
    def test_a_file_that_vanishes_before_it_is_read(self, tfev, judge):
        """tfev opens the FIFO after it has listed the log, and reads it first."""
        feed = "{ rm log/good/*; cat golden/good/*; } > fifo"
        assert "was removed" in tfev.shell(f"mkfifo fifo; {feed} & tfev {judge}", status=3).err

    def test_the_output_of_a_killed_rewrite_is_no_run(self, tfev):
        ev.write("log/.tfev-partial-0123/run", ev.scalar("loss", 2))
        assert tfev("dump", "log").column("run") == ["good"]

    @pytest.mark.parametrize(
        ("glob", "status"),
        [
            ("g*", 0),
            ("good", 0),
            ("privat", 0),
            ("privately", 0),
            ("*", 3),
            ("*/run", 3),
            ("p?ivate/r[u]n", 3),
        ],
    )
    def test_a_directory_matters_if_a_glob_could_reach_into_it(self, tfev, lock, glob, status):
        lock("log/private")
        tfev("dump", "log", "--run", "good", "--run", glob, status=status, under=as_ordinary_user())

    @pytest.mark.parametrize(
        "judge", ["diff log golden", "check log --baseline golden -e loss<=baseline(loss)"]
    )
    @pytest.mark.parametrize("mishap", ["ln -s gone golden/bad", "mkdir -m 0 golden/bad"])
    def test_in_a_baseline(self, tfev, judge, mishap):
        tfev.shell(mishap)
        assert "golden/bad" in tfev(*judge.split(), status=3, under=as_ordinary_user()).err
        tfev(*judge.split(), "--run", "good", under=as_ordinary_user())


@each_judge
@pytest.mark.parametrize("shard", ["1/1", "1/2", "2/2"])
def test_a_mistyped_run_fails_every_shard(tfev, judge, shard):
    tfev(*judge, "-r", "good", "--shard", shard)
    assert 'no run matches "bda"' in tfev(*judge, "-r", "good", "-r", "bda", "--shard", shard, status=1).out


def tar_of(data):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        member = tarfile.TarInfo("events")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


class TestSideFiles:
    @pytest.mark.parametrize(
        ("name", "data"),
        [
            ("{}.dvc", b"outs:\n- md5: 0123\n"),
            ("{}.sha256", hashlib.sha256(RECORDS).hexdigest().encode()),
            (".{}.crc", b"crc\0\0\0\2\0\1\2\3\4\5\6\7\x08"),
            ("._{}", b"\0\5\x16\7\0\2\0\0Mac OS X        "),
            ("{}.receipt", b"uploaded by the nightly job\n"),
            ("{}:Zone.Identifier", b"[ZoneTransfer]\r\nZoneId=3\r\n"),
            (".cache/download/{}.metadata", b"0123\n4567\n1700000000.0\n"),
            (".cache/download/{}.lock", b""),
        ],
    )
    def test_one_is_passed_over_with_a_note(self, tfev, name, data):
        path = ev.write_bytes("log/good", data, name=name.format(ev.FILE_NAME))
        for judge in JUDGES:
            assert f"note: {path}: skipped: a side file" in tfev(*judge).err
        assert tfev("compare", "log", "-f", "csv").column("run") == ["good"]
        tfev("repair", "log", "--in-place")
        assert path.read_bytes() == data

    def test_one_that_the_shell_names(self, tfev):
        path = ev.write_bytes("log/good", b"outs:\n- md5: 0123\n", name=f"{ev.FILE_NAME}.dvc")
        tfev.shell("tfev check log/good/*")
        assert "not an event file" in tfev("check", path, status=3).err

    def test_the_name_alone_makes_none(self, tfev):
        ev.write_bytes("log/bad", ev.flip(RECORDS, 0), name="events.out.tfevents.1.host.sh")
        assert failures(tfev("check", "log", "-f", "jsonl", status=1)) == [("bad", "damage")]

    @pytest.mark.parametrize("ending", ["1", "v2", "1.tfev"])
    @pytest.mark.parametrize("data", [bytes(200), b"outs:\n- md5: 0123\n", b"oops!\n"], ids=len)
    def test_an_overwritten_event_file_is_damage(self, tfev, data, ending):
        ev.write_bytes("log/good", data, name=f"{ev.FILE_NAME}.{ending}")
        assert failures(tfev("check", "log", "-f", "jsonl", status=1)) == [("good", "damage")]

    @pytest.mark.parametrize(
        ("word", "data"),
        [
            ("xz", lzma.compress(RECORDS)),
            ("tar archive", tar_of(RECORDS)),
            ("Git LFS", b"version https://git-lfs.github.com/spec/v1\n"),
        ],
        ids=["xz", "tar", "lfs"],
    )
    def test_another_format_is_named_and_fails(self, tfev, word, data):
        ev.write_bytes("log/packed", data)
        for judge, status in zip(JUDGES, [1, 1, 4]):
            assert word in tfev(*judge, status=status).out


SIGNS_OF_FAILURE = {
    "table": "{rule}",
    "csv": ",{rule},",
    "tsv": "\t{rule}\t",
    "json": '"{rule}"',
    "jsonl": '"{rule}"',
    "junit": 'name="{rule}">\n      <failure',
    "tap": "not ok",
    "github": "::error",
    "markdown": "**FAIL**",
}


@pytest.mark.parametrize("form", SIGNS_OF_FAILURE)
class TestNoReportIsGreenUnlessTheStatusIsZero:
    @pytest.mark.parametrize("side", ["log", "golden"])
    def test_damage_under_diff(self, tfev, form, side):
        ev.append(f"{side}/good/{ev.FILE_NAME}", b"no record at all")
        result = tfev("diff", "log", "golden", "-f", form, status=4)
        assert SIGNS_OF_FAILURE[form].format(rule="damage") in result.out

    @pytest.mark.parametrize(
        ("command", "status"),
        [
            ("verify absent", 3),
            ("diff log absent", 3),
            ("check log --rules absent", 3),
            ("check log --overlap error", 3),
        ],
    )
    def test_an_error_before_or_after_the_first_pass(self, tfev, form, command, status):
        ev.write("log/later", ev.scalar("loss", 1), ev.scalar("loss", 1))
        result = tfev(*command.split(), "-f", form, status=status)
        assert SIGNS_OF_FAILURE[form].format(rule="error") in result.out


def test_wrong_usage_is_an_annotation(tfev):
    assert tfev("check", "log", "-e", "loss <", "-f", "github", status=2).out.startswith("::error")


def test_report_tells_of_a_damaged_baseline(tfev):
    ev.append(f"golden/good/{ev.FILE_NAME}", b"no record at all")
    result = tfev(
        "report", "log", "--baseline", "golden", "-e", "loss <= baseline(loss)", "-o", "-", status=4
    )
    assert "golden: the baseline is damaged" in result.err


class TestWhatGoesUnjudged:
    @pytest.fixture(autouse=True)
    def diverged(self):
        ev.write("run", *(ev.scalar("loss", x, step, time.time()) for step, x in enumerate([1, math.nan, 1])))

    @pytest.mark.parametrize("rule", ["--require loss", "--max-age 1h", "-e loss<2"])
    def test_a_nan_gets_a_warning(self, tfev, rule):
        said = tfev("check", "run", "-q", *rule.split()).err
        assert "warning: run . has 1 non-finite value" in said and '"loss" at step 1' in said

    @pytest.mark.parametrize(
        ("rule", "status"), [("--finite", 1), ("-e mean(loss)<2", 1), ("-e nonfinite(loss)<2", 0)]
    )
    def test_but_not_if_a_rule_saw_it(self, tfev, rule, status):
        assert tfev("check", "run", *rule.split(), status=status).err == ""

    def test_so_does_one_in_a_tensor(self, tfev):
        ev.write("other", ev.event(ev.tensor("weights", [1.0, math.inf], plugin=None)))
        assert '"weights"' in tfev("check", "other", "--require", "weights").err

    @pytest.mark.parametrize(
        "command", ["check new -e age(loss)<10m", "get new age(loss)", "compare new -e age(loss)"]
    )
    @pytest.mark.parametrize(("ahead", "warns"), [(10, False), (86400, True)])
    def test_an_age_in_the_future(self, tfev, command, ahead, warns):
        ev.write("new", ev.scalar("loss", 1, time=time.time() + ahead))
        assert ("in the future" in tfev(*command.split(), "-q").err) == warns


class TestALogAgreesWithItsOwnDump:
    @pytest.mark.parametrize("layout", ["", "--wide", "-f jsonl", "--wide -f json"])
    @pytest.mark.parametrize("main", ["job", "job/train"])
    @pytest.mark.parametrize("selector", ["", "--steps :5", "--tag loss"])
    def test_whatever_runs_it_has_no_row_for(self, tfev, layout, main, selector):
        ev.write(main, ev.scalar("loss", 1))
        ev.write("job/notes", ev.event(ev.text("note", "hi")))
        ev.write("job/empty")
        if selector:
            ev.write("job/late", ev.scalar("acc", 1, step=9))
        tfev.shell(f"tfev dump job {layout} {selector} > dump && tfev diff job dump {selector}")

    def test_but_a_dead_run_fails_a_baseline_that_is_for_all(self, tfev):
        ev.write("log/dead")
        assert failures(tfev("diff", "log", "golden/good", "-f", "jsonl", status=1)) == [
            ("dead", "missing-tag")
        ]


@pytest.mark.parametrize("typed", ["seeds", "seeds/*", "seeds seeds/1", "seeds/1 seeds/2 ./seeds/1"])
def test_reduce_counts_a_directory_once(tfev, typed):
    ev.write("seeds/1", ev.scalar("loss", 1))
    ev.write("seeds/2", ev.scalar("loss", 4))
    Path("seeds/latest").symlink_to("2")
    assert "counts once" in tfev.shell(f"tfev reduce {typed} --op mean,n -o out").err
    assert [ev.scalars(f"out/{op}")["loss"] for op in ["mean", "n"]] == [[(0, 2.5)], [(0, 2)]]
