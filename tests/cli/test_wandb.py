"""W&B's runs as LOGs: the files of real clients, and older layouts that are built here."""

import gzip
import json
import lzma
import math
import shutil
import struct
from pathlib import Path

import pytest

from support import ROOT
from support import events as ev
from support import wandb_files as wb

DATA = ROOT / "tests" / "data" / "trackers"
CLIENTS = ["wandb-core", "wandb-python"]


def scalars(result):
    """{(run, tag): [(step, value)]}, with each value as its repr, since a NaN equals nothing."""
    found = {}
    for row in result.rows:
        found.setdefault((row["run"], row["tag"]), []).append((int(row["step"]), repr(float(row["value"]))))
    return found


def values(result):
    return [(row["tag"], int(row["step"]), float(row["value"])) for row in result.rows]


def hparams(tfev, log):
    found = {}
    for row in tfev("dump", log, "-k", "hparams", "-f", "jsonl").jsonl:
        found.setdefault(row["run"], {})[row["name"]] = row["value"]
    return found


def numbers_in(row, prefix=""):
    for key, value in row.items():
        if isinstance(value, dict) and "_type" not in value:
            yield from numbers_in(value, f"{prefix}{key}/")
        elif type(value) in (int, float) and not key.startswith("_"):
            yield prefix + key, float(value)
        elif (key, value) == ("loss", None):  # make.py logged a float32 NaN.
            yield key, math.nan


def as_the_client_reads(client):
    runs = json.loads((DATA / f"{client}.json").read_text())
    return {f"{run['name']}-{run_id}".lstrip("-"): run for run_id, run in runs.items()}


def rows(count, first=0, padding=0):
    return [
        wb.history({"_step": step, "x": step, "pad": "p" * padding}) for step in range(first, first + count)
    ]


@pytest.mark.parametrize("client", CLIENTS)
class TestRealClients:
    def test_every_scalar_with_its_digits_and_time(self, tfev, client):
        wanted, times = {}, set()
        for name, run in as_the_client_reads(client).items():
            for row in run["history"]:
                times.add((name, row["_step"], row["_timestamp"]))
                for tag, number in numbers_in(row):
                    wanted.setdefault((name, tag), []).append((row["_step"], repr(number)))
        found = tfev("dump", DATA / client)
        assert scalars(found) == wanted
        assert {(row["run"], int(row["step"]), float(row["wall_time"])) for row in found.rows} == times
        assert '1 null read as NaN, first in "loss"' in found.err

    def test_the_config(self, tfev, client):
        assert as_the_client_reads(client)["baseline-aaaa1111"]["config"]["lr"] == 0.003
        assert hparams(tfev, DATA / client) == {
            "baseline-aaaa1111": {
                **{"lr": 0.003, "amp": True, "seed": "null", "späť": "é\n"},
                **{"model/name": "mlp", "model/sizes": "[8,4]"},
            },
            "bbbb2222": {"lr": 0.05},
        }

    def test_histograms(self, tfev, client):
        history = as_the_client_reads(client)["baseline-aaaa1111"]["history"]
        tfev("merge", DATA / client, "-o", "out")
        stored = [point for point in ev.points("out/baseline-aaaa1111") if point.tag == "weights"]
        assert [
            (point.step, [point.value.histo.min, *point.value.histo.bucket_limit], point.value.histo.bucket)
            for point in stored
        ] == [(row["_step"], row["weights"]["bins"], row["weights"]["values"]) for row in history[::50]]

    def test_system_statistics_only_on_request(self, tfev, client):
        wanted = {}
        for _, sample in as_the_client_reads(client)["bbbb2222"]["stats"]:
            for tag, number in numbers_in(sample, "system/"):
                series = wanted.setdefault(("bbbb2222", tag), [])
                series.append((len(series), repr(number)))
        assert wanted
        assert scalars(tfev("dump", DATA / client, "--system-stats", "-r", "b*2", "-t", "system/*")) == wanted


@pytest.mark.parametrize("command", ["merge", "edit", "import"])
def test_event_files_that_tensorboard_shows(tfev, board, command):
    shutil.copytree(DATA / "wandb-core", "wandb")
    before = ev.snapshot("wandb")
    assert "not copied" not in tfev(command, "wandb", "-o", "out").err
    assert ev.snapshot("wandb") == before

    shown = board("out")
    history = as_the_client_reads("wandb-core")["baseline-aaaa1111"]["history"]
    assert shown.scalars("baseline-aaaa1111")["loss"] == [
        (row["_step"], ev.f32(row["loss"])) for row in history
    ]
    assert len(shown.histograms("baseline-aaaa1111")["weights"]) == 3
    assert shown.hparams("bbbb2222") == {"lr": 0.05}


@pytest.mark.parametrize(
    "script", ["tfev dump $F", "tfev dump $(dirname $F)", "cat $F | tfev dump -", "cp $F x; tfev dump x"]
)
def test_the_ways_to_name_a_run(tfev, script):
    path = wb.write("wandb/run-1-id/run-id.wandb", wb.run("id", "name"), *rows(1))
    assert scalars(tfev.shell(script, env={"F": str(path)})) == {("name-id", "x"): [(0, "0.0")]}


class TestLayouts:
    @pytest.mark.parametrize(
        ("records", "steps"),
        [
            ([wb.history({"x": 1, "_step": 7}), wb.history({"x": 1, "_step": 9}, step=1)], [7, 9]),
            ([wb.history({"x": 1}, step=0), wb.history({"x": 1}, step=4)], [0, 4]),
            ([wb.history({"x": 1}), wb.history({"y": "no number"}), wb.history({"x": 1})], [0, 2]),
            ([wb.history({("x",): 1, ("_step",): b"1.234567e+06"})], [1234567]),
        ],
    )
    def test_steps(self, tfev, records, steps):
        assert [step for _, step, _ in values(tfev("dump", wb.write("a.wandb", *records)))] == steps

    def test_times(self, tfev):
        times = [{}, {"_timestamp": 1600000000}, {"_timestamp": b"1.7e+09"}, {}]
        path = wb.write("a.wandb", wb.run("a", start=5), *(wb.history({"x": 1, **time}) for time in times))
        assert list(map(float, tfev("dump", path).column("wall_time"))) == [5, 1.6e9, 1.7e9, 1.7e9]

    def test_what_describes_media_is_no_metric(self, tfev):
        row = {
            ("img", "width"): 2,
            ("img", "boxes", "a", "size"): 3,
            ("img/loss",): 4,
            ("img", "_type"): "images/separated",
            ("deep", "table", "nrows"): 5,
            ("deep", "table", "_type"): "table-file",
            ("deep", "x"): 6,
            "old": {"plot": {"_type": "plotly-file", "size": 7}, "x": 8},
            "_wandb": {"runtime": 9},
            "_own": 10,
        }
        found = values(tfev("dump", wb.write("a.wandb", wb.history(row))))
        assert found == [("img/loss", 0, 4), ("deep/x", 0, 6), ("old/x", 0, 8), ("_own", 0, 10)]

    def test_a_series_that_begins_with_null_has_gaps(self, tfev):
        path = wb.write("a.wandb", *(wb.history({"val": value}) for value in [None, 1, None, 2]))
        assert values(tfev("dump", path)) == [("val", 1, 1), ("val", 3, 2)]
        assert '2 nulls left out, first in "val"' in tfev("diff", path, path).err

    @pytest.mark.parametrize("series", [[None, 1, None], [None, None]])
    def test_a_gap_may_be_a_nan(self, tfev, series):
        path = wb.write("a.wandb", *(wb.history({"val": value, "x": 1}) for value in series))
        assert '"val": 2 nulls, which W&B stores both for None and for' in tfev("check", path, status=1).out
        tfev("check", path, "--finite", "--exclude", "val")
        tfev("check", path, "-e", "last(x) == 1")

    @pytest.mark.parametrize("first", [0, 1])
    @pytest.mark.parametrize(
        "other",
        [
            {"key": "text"},
            {"key": True},
            {"key": [1, 2]},
            {"key": {"_type": "image-file", "width": 2}},
            {"key": {"_type": "histogram", "values": [1], "bins": [0, 1]}},
            {("key", "inner"): 1},
        ],
    )
    def test_a_null_in_place_of_what_is_no_number_is_no_nan(self, tfev, other, first):
        rows = [{"key": None, "x": 1}, other]
        path = wb.write("a.wandb", wb.history(rows[first]), wb.history(rows[1 - first]))
        assert tfev("check", path).err == ""

    @pytest.mark.parametrize("rows", [[{"key/inner": 1}], [{"key": "warming up"}, {"key": 1}]])
    def test_a_gap_is_not_excused_by_a_longer_key_or_by_text_among_numbers(self, tfev, rows):
        path = wb.write("a.wandb", *map(wb.history, [{"key": None}, *rows]))
        assert '"key": 1 null' in tfev("check", path, status=1).out

    def test_bad_histograms_and_changes_of_kind_are_counted(self, tfev):
        def histogram(counts, bins):
            return wb.history({"h": {"_type": "histogram", "values": counts, "bins": bins}})

        records = [histogram([1, 3], [0, 2, 6]), histogram([1], [0, 1, 2]), histogram([1], [0, math.nan])]
        path = wb.write("a.wandb", *records, histogram([1], [1, 0]), wb.history({"h": 1}))
        assert '4 values left out, first in "h"' in tfev("import", path, "-o", "out").err
        for judge in [["check", "--require", "h"], ["verify"], ["diff", path]]:
            assert "4 values left out" in tfev(*judge, path, status=1).out
        (point,) = ev.points("out/a")
        assert (point.value.histo.num, point.value.histo.sum, point.value.histo.sum_squares) == (4, 13, 49)

    def test_later_config_wins(self, tfev):
        first = wb.run("a", settings={"opt": {"lr": 1, "beta": 2}, "gone": 3, "n": 4, "_wandb": {"x": 1}})
        later = [wb.config({("opt", "lr"): 5, ("n", "a"): 6}, {"gone": 0}), wb.config({("_wandb", "y"): 1})]
        path = wb.write(
            "a.wandb", first, *rows(1), *later, wb.config({"tree": {"a": 1}}), wb.config({"tree": 7})
        )
        assert hparams(tfev, path) == {"a": {"opt/lr": 5, "opt/beta": 2, "n/a": 6, "tree": 7}}

    def test_odd_names_stay_below_the_output(self, tfev):
        wb.write("wandb/a.wandb", wb.run("my id", "../../up"), wb.history({b"caf\xe9": 1, "": 2}))
        for command in ["import", "merge"]:
            assert "whose name is empty" in tfev(command, "wandb", "-o", f"out/{command}").err
            assert ev.scalars(f"out/{command}/__/__/up-my id") == {"café": [(0, 1)]}

    @pytest.mark.parametrize("first_block", [0, 7])
    def test_every_way_to_meet_the_end_of_a_block(self, tfev, first_block):
        for gap in range(-9, 17):
            filler = wb.console(wb.BLOCK - 22 - gap)
            records = [filler, *rows(2), *rows(1, 2, padding=70_000), *rows(1, 3)]
            wb.write(f"log/{gap}.wandb", *records, first_block=first_block)
        found = tfev("dump", "log")
        assert (found.err, found.column("step")) == ("", ["0", "1", "2", "3"] * 26)


class TestSegments:
    def segment(self, path, time, steps, **settings):
        history = [wb.history({"_step": step, "_timestamp": time + step, "x": time}) for step in steps]
        return wb.write(path, wb.run("id", settings=settings), *history)

    def test_they_join_in_order_of_time(self, tfev):
        self.segment("wandb/run-b/run-id.wandb", 100, range(3), lr=1, seed=1)
        self.segment("wandb/run-a/run-id.wandb", 200, range(1, 4), lr=2)
        assert tfev("dump", "wandb").column("step") == list("012123")
        assert tfev("get", "wandb", "sum(x)").lines == ["700"]
        assert hparams(tfev, "wandb") == {"id": {"lr": 2, "seed": 1}}

    @pytest.mark.parametrize(
        "script", ["ln -s run-1 latest-run", "cp -r run-1 latest-run", "ln -s gone latest-run"]
    )
    def test_the_latest_run_counts_once(self, tfev, script):
        self.segment("run-1/run-id.wandb", 100, range(3))
        assert tfev.shell(f"{script}; tfev check . --finite; tfev dump .").column("step") == list("012")

    def test_an_older_copy_counts_for_nothing(self, tfev):
        self.segment("wandb/run-1/run-id.wandb", 100, range(3))
        self.segment("wandb/z-copy/run-id.wandb", 100, range(2))
        assert tfev("dump", "wandb").column("step") == list("012")


class TestDamage:
    RECORDS = tuple(wb.history({"x": step}) for step in range(3))

    def ends(self):
        return [len(wb.frame(*self.RECORDS[: count + 1])) for count in range(len(self.RECORDS))]

    def test_a_cut_at_any_byte_keeps_the_whole_records(self, tfev):
        data = wb.frame(*self.RECORDS)
        for size in range(len(data) + 1):
            Path("a.wandb").write_bytes(data[:size])
            found = tfev("dump", "a.wandb")
            assert len(found.rows) == sum(end <= size for end in self.ends())
            assert ("unfinished last record" in found.err) == (size not in [0, 7, *self.ends()])

    def test_a_flip_of_any_byte_is_damage_and_invents_nothing(self, tfev):
        data = wb.frame(*self.RECORDS)
        for offset in range(len(data)):
            Path("a.wandb").write_bytes(ev.flip(data, offset))
            kept = 3 if offset < 7 else sum(end <= offset for end in self.ends())
            assert values(tfev("dump", "a.wandb", status=4)) == [("x", step, step) for step in range(kept)]

    @pytest.mark.parametrize("first_block", [0, 7])
    def test_reading_goes_on_at_the_next_block(self, tfev, first_block):
        records = rows(10, padding=10_000)
        data = wb.frame(*records, first_block=first_block)
        begin, end = (len(wb.frame(*records[:count], first_block=first_block)) for count in (1, 4))
        Path("a.wandb").write_bytes(ev.flip(data, begin + 100))
        found = tfev("dump", "a.wandb", status=4)
        assert found.column("step") == list("0456789")
        assert f"a.wandb: byte {begin} to {end}: a chunk fails its checksum" in found.err
        (finding,) = tfev("verify", ".", "-f", "jsonl", status=1).jsonl
        assert (finding["run"], finding["file"], finding["begin"]) == ("a", "./a.wandb", begin)
        tfev("import", "a.wandb", "-o", "out", status=4)
        assert len(ev.scalars("out/a")["x"]) == 7

    def test_a_kill_at_the_end_of_a_block(self, tfev):
        Path("a.wandb").write_bytes(wb.frame(*rows(5, padding=10_000))[: wb.BLOCK])
        found = tfev("dump", "a.wandb")
        assert found.column("step") == list("012") and "unfinished" in found.err
        tfev("verify", "a.wandb", status=1)
        tfev("verify", "a.wandb", "--live")

    @pytest.mark.parametrize(
        "bad",
        [
            wb.chunk(wb.FULL, b"\x12\xff"),
            wb.chunk(wb.FULL, wb.history({"x": b"{"})),
            wb.chunk(wb.FULL, wb.config({"x": b"["})),
            wb.chunk(wb.FIRST, b"a"),
            wb.chunk(wb.LAST, b"a"),
        ],
    )
    def test_one_bad_record_costs_only_itself(self, tfev, bad):
        Path("a.wandb").write_bytes(wb.frame(*rows(1)) + bad + wb.frame(*rows(1, 1))[7:])
        found = tfev("dump", "a.wandb", status=4)
        assert found.column("step") == ["0", "1"] and f"skipped {len(bad)} bytes" in found.err

    def test_a_size_that_reaches_past_the_end_is_no_unfinished_record(self, tfev):
        data = bytearray(wb.frame(*rows(3)))
        struct.pack_into("<H", data, 11, 5000)
        Path("a.wandb").write_bytes(data)
        tfev("dump", "a.wandb", status=4)

    def test_a_pointer_of_git_lfs(self, tfev):
        Path("a.wandb").write_text("version https://git-lfs.github.com/spec/v1\n")
        assert "Git LFS" in tfev("dump", ".", status=4).err

    def test_a_run_that_is_not_selected_does_not_count(self, tfev):
        Path("a.wandb").write_bytes(ev.flip(wb.frame(*rows(3)), 20))
        wb.write("b.wandb", *rows(1))
        tfev("check", ".", "--finite", "--run", "b")


class TestLive:
    DATA = wb.frame(wb.run("id", settings={"lr": 1}), *rows(9, padding=10_000))

    def test_follow_gives_each_point_once(self, tfev):
        path = Path("wandb/offline-run-1/run-id.wandb")
        job = tfev.start("dump", "wandb", "--follow", "--interval", 0.01)
        job.wait_for("waiting")
        path.parent.mkdir(parents=True)
        for start, last in [(0, 2), (wb.BLOCK, 5), (2 * wb.BLOCK, 8)]:
            with path.open("ab") as file:
                file.write(self.DATA[start : start + wb.BLOCK])
            job.wait_for(f"id,x,{last},")
        wb.write("wandb/offline-run-2/run-id.wandb", wb.run("id", start=2000), *rows(1, 9))
        job.wait_for("id,x,9,")
        result = job.stop()
        assert result.column("step") == list("0123456789") and "unfinished" not in result.err

    def test_watch(self, tfev):
        path = wb.write("wandb/run/run-id.wandb", *rows(2))
        job = tfev.start(
            "watch",
            "wandb",
            "--when",
            "x > 0",
            "--interval",
            0.01,
            "--",
            "sh",
            "-c",
            "echo at $TFEV_EVENT_STEP",
        )
        job.wait_for("at 1")
        ev.append(path, wb.frame(wb.history({"_step": 2, "x": 0}), wb.history({"_step": 3, "x": 5}))[7:])
        job.wait_for("at 3")

    def test_new_only_keeps_a_mirror(self, tfev):
        path = Path("run-id.wandb")
        changed = self.DATA + wb.chunk(wb.FULL, wb.config({"lr": 2}))
        for data in [b"", self.DATA[: wb.BLOCK], self.DATA[: wb.BLOCK], self.DATA, changed]:
            path.write_bytes(data)
            result = tfev("import", ".", "--new-only", "-o", "mirror")
            assert "warning" not in result.err and "unfinished" not in result.err
        assert ev.scalars("mirror/id") == {"x": [(step, step) for step in range(9)]}
        assert "the hparams have changed" in result.err


class TestChoice:
    @pytest.fixture(autouse=True)
    def mixed(self):
        ev.write("log/events", *ev.series("x", [1]))
        wb.write("log/wandb/run-1/run-w.wandb", *rows(1))
        shutil.copytree(DATA / "mlruns" / "0", "log/mlruns/0")

    def runs(self, tfev, *words):
        return sorted({name.rpartition("-")[0] or name for name in tfev("dump", *words).column("run")})

    def test_event_files_go_first(self, tfev):
        found = tfev("dump", "log")
        assert found.column("run") == ["events"]
        assert "it also holds W&B runs" in found.err and "`--from mlflow`" in found.err
        assert tfev("dump", "log", "--from", "events").err == ""

    def test_from_chooses(self, tfev):
        assert self.runs(tfev, "log", "--from", "wandb") == ["w"]
        assert self.runs(tfev, "log", "--from", "mlflow") == ["Default/odd"]
        assert self.runs(tfev, "log", "--from", "all") == ["Default/odd", "events", "w"]
        assert "no run of wandb" in tfev("dump", "log/events", "--from", "wandb", status=3).err
        assert "no event file" in tfev("dump", "log/wandb", "--from", "events", status=3).err

    def test_without_event_files_every_tracker_is_read(self, tfev):
        shutil.rmtree("log/events")
        assert self.runs(tfev, "log") == ["Default/odd", "w"]

    def test_several_kinds_in_one_call(self, tfev):
        Path("m.csv").write_text("x\n1\n")
        found = self.runs(tfev, "log/events", "log/wandb", "log/mlruns", "m.csv")
        assert found == ["log/events", "log/mlruns/Default/odd", "log/wandb/w", "m.csv"]

    def test_a_baseline_of_another_kind(self, tfev):
        ev.write("golden", *ev.series("x", [0]))
        tfev("diff", "log", "golden", "--from", "wandb")
        tfev("diff", "golden", "log/wandb")
        tfev("diff", "log/events", "log/wandb", status=1)

    @pytest.mark.parametrize("log", ["log/wandb", "m.csv"])
    def test_a_dump_of_events_has_the_scalars_that_tensorboard_draws(self, tfev, log):
        Path("m.csv").write_text("x\n0\n")
        dumped = tfev("dump", log, "-f", "events", "--derive", "third=x + 1 / 3").data
        tfev("import", "-", "-o", "copy", stdin=dumped)
        events = ev.read(Path("copy", ev.runs("copy")[0]))
        found = {v.tag: v.simple_value for e in events for v in e.summary.value if v.HasField("simple_value")}
        assert found == {"x": 0, "third": ev.f32(1 / 3)}

    def test_import(self, tfev):
        tfev("import", "log", "--from", "wandb", "-o", "one")
        tfev("import", "log", "--key", "score", "-o", "some")
        assert (ev.runs("one"), [name[:11] for name in ev.runs("some")]) == (["w"], ["Default/odd"])
        assert "holds no run" in tfev("import", "log/events", "-o", "none", status=3).err
        assert "their own" in tfev("import", "log", "--step", 1, "-o", "none", status=2).err

    @pytest.mark.parametrize("form", ["zip", "tar", "gztar"])
    def test_an_archive_reads_as_its_tree(self, tfev, form):
        assert self.runs(tfev, shutil.make_archive("packed", form, "log/wandb")) == ["w"]
        whole = shutil.make_archive("whole", form, "log")
        assert "it also holds W&B runs" in tfev("dump", whole).err
        assert self.runs(tfev, whole, "--from", "all") == ["Default/odd", "events", "w"]
        tfev("import", whole, "--from", "wandb", "-o", "imported")
        assert tfev("dump", "imported", "--wide").out == tfev("dump", "log/wandb", "--wide").out

    def test_a_lost_event_file_does_not_count_against_a_tracker(self, tfev):
        Path("log/wandb/run-1", ev.FILE_NAME).symlink_to("gone")
        tfev("check", "log/wandb", "--finite", status=1)
        tfev("check", "log/wandb", "--finite", "--from", "wandb")

    def test_lint_finds_no_fault_in_the_conversion(self, tfev):
        Path("m.csv").write_text("x\n1\n2\n")
        tfev("verify", "--lint", "log", "m.csv", "--from", "all")

    def test_no_edit_in_place(self, tfev):
        assert "use -o" in tfev("edit", "log/wandb", "--in-place", "--shift-steps", 1, status=3).err


class TestNothingIsPassedOver:
    FOLDER = "wandb/offline-run-20240101_120000-b"

    @pytest.fixture(autouse=True)
    def _healthy_run(self, tfev):
        wb.write("wandb/offline-run-20240101_110000-a/run-a.wandb", wb.run("a"), *rows(2))
        Path(self.FOLDER, "files").mkdir(parents=True)

    def write(self, ending, data):
        Path(self.FOLDER, f"run-b.wandb{ending}").write_bytes(data)

    @pytest.mark.parametrize("packing", [None, "zip", "gztar"])
    def test_a_folder_without_its_file(self, tfev, packing):
        Path(self.FOLDER, "files", "config.yaml").touch()
        log = shutil.make_archive("packed", packing, "wandb") if packing else "wandb"
        assert "has no .wandb file" in tfev("check", log, status=1).out
        assert "has no .wandb file" in tfev("dump", log).err
        assert "has no .wandb file" in tfev("import", log, "-o", "out").err
        tfev("check", log, "--run", "a")

    @pytest.mark.parametrize("packing", [None, "tar"])
    def test_the_link_to_a_saved_file_is_no_run(self, tfev, packing):
        self.write("", wb.frame(*rows(1)))
        Path(self.FOLDER, "files", "model.joblib").symlink_to("/home/gone/model.joblib")
        assert (
            tfev("check", shutil.make_archive("packed", packing, "wandb") if packing else "wandb").err == ""
        )

    def test_a_run_of_event_files_may_have_such_a_name(self, tfev):
        ev.write("runs/run-20240101_120000-b", *ev.series("x", [1]))
        assert tfev("check", "runs").err == ""

    def test_a_gzipped_file_is_read(self, tfev):
        data = wb.frame(wb.run("b"), *rows(3, padding=30_000), wb.history({"y": math.nan}))
        self.write(".gz", gzip.compress(data))
        assert "y" in tfev("check", "wandb", "--finite", status=1).out
        shutil.copy(f"{self.FOLDER}/run-b.wandb.gz", "renamed")
        self.write("", data)
        for log in ["wandb", "renamed"]:
            assert scalars(tfev("dump", log))["b", "x"] == [(0, "0.0"), (1, "1.0"), (2, "2.0")]

    @pytest.mark.parametrize("size", [3, 30, -4])
    def test_a_gzipped_file_that_is_cut_is_damage(self, tfev, size):
        data = wb.frame(wb.run("b"), *rows(3))
        self.write("", data)
        self.write(".gz", gzip.compress(data)[:size])
        assert "the compressed data is cut short" in tfev("dump", "wandb", status=4).err

    def test_another_compression_is_named(self, tfev):
        self.write(".xz", lzma.compress(wb.frame(*rows(3))))
        assert "`xz -d`" in tfev("dump", "wandb", status=4).err
