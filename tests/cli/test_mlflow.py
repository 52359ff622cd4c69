"""MLflow's two stores as LOGs: those that MLflow wrote, and older layouts that are built here."""

import bz2
import contextlib
import gzip
import json
import math
import os
import shutil
import signal
import sqlite3
import sys
from pathlib import Path

import pytest

from support import ROOT
from support import events as ev
from support.binary import as_ordinary_user, needs_library

DATA = ROOT / "tests" / "data" / "trackers"
STORES = ["mlruns", pytest.param("mlflow.db", marks=needs_library("sqlite"))]
ID = "0123456789abcdef0123456789abcdef"
META = f"run_uuid: {ID}\nexperiment_id: 1\n"


def points(result):
    return [
        (row["tag"], int(row["step"]), float(row["wall_time"]), float(row["value"])) for row in result.rows
    ]


def as_mlflow_reads(store):
    runs = json.loads((DATA / f"{store}.json").read_text())
    return {f"{run['experiment']}/{run['name']}-{run_id[:8]}": run for run_id, run in runs.items()}


def write_run(files, run=f"mlruns/1/{ID}"):
    for name, text in {"meta.yaml": META, "metrics/x": "1000 1 0\n", **files}.items():
        Path(run, name).parent.mkdir(parents=True, exist_ok=True)
        Path(run, name).write_bytes(text.encode())


@pytest.mark.parametrize("store", STORES)
class TestRealStores:
    def test_every_point_of_the_runs_that_are_not_deleted(self, tfev, store):
        def restore(value):  # In the database, MLflow forgets that a value was infinite.
            return math.copysign(math.inf, value) if abs(value) == sys.float_info.max else value

        wanted, found = {}, {}
        for name, run in as_mlflow_reads(store).items():
            for key, history in run["metrics"].items():
                wanted[name, key] = [
                    (step, time / 1000, repr(restore(value))) for step, time, value in history
                ]
        result = tfev("dump", DATA / store)
        for row, (tag, step, time, value) in zip(result.rows, points(result)):
            found.setdefault((row["run"], tag), []).append((step, time, repr(value)))
        assert (found, result.err) == (wanted, "")
        assert tfev("compare", DATA / store, "-f", "csv").column("run") == sorted(as_mlflow_reads(store))

    def test_params_are_hparams(self, tfev, store):
        found = {
            row["name"]: row["value"]
            for row in tfev("dump", DATA / store, "-k", "hparams", "-f", "jsonl").jsonl
        }
        assert found == {"lr": 0.003, "amp": True, "model/name": "mlp", "commit": "0123", "note": "a\nb"}

    def test_event_files_that_tensorboard_shows(self, tfev, board, store):
        tfev("merge", DATA / store, "-o", "out")
        ((name, run),) = (item for item in as_mlflow_reads(store).items() if "score" in item[1]["metrics"])
        assert board("out").scalars(name)["score"] == [
            (step, value) for step, _, value in run["metrics"]["score"]
        ]

    def test_a_second_import_finds_nothing_new(self, tfev, store):
        tfev("import", DATA / store, "--new-only", "-o", "mirror")
        before = ev.snapshot("mirror")
        assert tfev("import", DATA / store, "--new-only", "-o", "mirror").err.splitlines() == [
            "tfev: note: added 0 new points; 19 were not new"
        ]
        assert ev.snapshot("mirror") == before


class TestFileStore:
    @pytest.mark.parametrize("form", ["zip", "tar", "gztar"])
    def test_an_archive_reads_as_its_tree(self, tfev, form):
        archive = shutil.make_archive("packed", form, DATA, "mlruns")
        found, wanted = (
            tfev("compare", log, "--overlap", "all", "-f", "csv") for log in [archive, DATA / "mlruns"]
        )
        assert (found.out, found.err) == (wanted.out, "")

    @pytest.mark.parametrize(
        ("cwd", "log"), [(".", "mlruns/1"), (".", f"mlruns/1/{ID}/"), (f"mlruns/1/{ID}", ".")]
    )
    def test_a_folder_in_it(self, tfev, cwd, log):
        write_run({"../meta.yaml": "experiment_id: '1'\nname: exp\n"})
        assert tfev("dump", log, cwd=cwd).column("run") == ["exp/01234567"]

    @pytest.mark.parametrize(
        ("files", "name"),
        [
            ({"meta.yaml": META + "name: old\nrun_name: ''\n"}, "old"),
            ({"meta.yaml": META + "name: old\nrun_name: new\n"}, "new"),
            ({"meta.yaml": META + "run_name: new\n", "tags/mlflow.runName": "tag\n"}, "tag"),
            ({"meta.yaml": META + "name: two\r\n  lines\r\nstatus: 3\r\n"}, "two lines"),
            ({"meta.yaml": META + "name: 'it''s\n\n  a: b'\n"}, "it's\na: b"),
            ({"meta.yaml": META + 'name: "\\xE9\\u4E2D\\U0001F600\\t\\"a\\\n  \\ b"\n'}, 'é中😀\t"a b'),
        ],
    )
    def test_names(self, tfev, files, name):
        write_run(files)
        assert tfev("dump", "mlruns").column("run") == [f"1/{name}-01234567"]

    def test_runs_that_share_a_short_name_stay_apart(self, tfev):
        write_run({})
        write_run({}, run=f"mlruns/1/{ID[:-1]}0")
        assert len(set(tfev("dump", "mlruns").column("run"))) == 2

    def test_a_copy_counts_once(self, tfev):
        write_run({"params/a": "1"})
        shutil.copytree(f"mlruns/1/{ID}", "mlruns/1/best")
        found = tfev("dump", "mlruns")
        assert len(found.rows) == 1 and "found twice" in found.err
        assert len(tfev("dump", "mlruns/1/best").rows) == 1

    def test_the_lines_of_each_year(self, tfev):
        lines = (
            "1530000000 0.5\n1550000000500 0.25\r\n\n1700000000250 -inf -3\n1700000000500 2 7 my data 1f2e\n"
        )
        write_run({"metrics/x": lines, "params/lr": "0.1\n", "metrics/.DS_Store": "\0"})
        assert points(tfev("dump", "mlruns")) == [
            ("x", 0, 1530000000, 0.5),
            ("x", 0, 1550000000.5, 0.25),
            ("x", -3, 1700000000.25, -math.inf),
            ("x", 7, 1700000000.5, 2),
        ]
        assert tfev("get", "mlruns", "hparam(lr) * 10").lines == ["1"]

    def test_what_lies_beside_runs_is_no_run(self, tfev):
        write_run({f"inputs/{ID}/meta.yaml": f"destination_id: {ID}\n"})
        write_run({"meta.yaml": "model_id: m\nexperiment_id: 1\n", "tags/a": ""}, run="mlruns/1/models/m-1")
        Path(f"mlruns/1/datasets/{ID}").mkdir(parents=True)
        Path(f"mlruns/1/datasets/{ID}/meta.yaml").write_text("digest: 1f\nname: data\n")
        found = tfev("dump", "mlruns")
        assert (len(found.rows), found.err) == (1, "")

    def test_only_deleted_runs_are_an_error(self, tfev):
        assert "only deleted ones" in tfev("check", DATA / "mlruns" / ".trash", "--finite", status=3).err

    def test_an_import_of_no_run_says_so(self, tfev):
        assert "only deleted ones" in tfev("import", DATA / "mlruns" / ".trash", "-o", "out").err
        Path("recipe").mkdir()
        Path("recipe/meta.yaml").write_text("package: a\n")
        tfev("import", shutil.make_archive("packed", "tar", "recipe"), "-o", "out", status=3)

    def test_a_cut_of_the_meta_loses_no_point(self, tfev):
        text = META + 'name: "a\\xE9"\n'
        for size in [0, 5, 20, *range(len(META) - 4, len(text))]:
            write_run({"meta.yaml": text[:size]})
            assert points(tfev("dump", "mlruns")) == [("x", 0, 1, 1)]

    def test_a_metric_that_a_crash_filled_with_zeros_is_damage(self, tfev):
        write_run({})
        Path(f"mlruns/1/{ID}/metrics/y").write_bytes(bytes(40))
        assert "metrics/y: byte 0 to 40" in tfev("check", "mlruns", status=1).out

    def test_a_cut_or_a_flip_of_a_metric_invents_nothing(self, tfev):
        text = b"1000 0.5 10\n2000 0.25 11\n"
        whole = [("x", 10, 1, 0.5), ("x", 11, 2, 0.25)]
        write_run({})
        for offset in range(len(text)):
            Path(f"mlruns/1/{ID}/metrics/x").write_bytes(text[:offset])
            found = tfev("dump", "mlruns")
            assert points(found) == whole[: offset >= 12]
            assert ("unfinished" in found.err) == (offset not in (0, 12))

            # The lines have no checksum, so a flip shows only if it leaves no digit.
            Path(f"mlruns/1/{ID}/metrics/x").write_bytes(
                text[:offset] + bytes([text[offset] ^ 128]) + text[offset + 1 :]
            )
            found = tfev("dump", "mlruns", status=0 if offset == len(text) - 1 else 4)
            assert set(points(found)) < set(whole) and "metrics/x: byte" in found.err

    def test_follow(self, tfev):
        write_run({"metrics/y": "1000 2 0\n"})
        job = tfev.start("dump", "mlruns", "--follow", "--interval", 0.01)
        job.wait_for(",y,0,")
        ev.append(f"mlruns/1/{ID}/metrics/x", b"2000 3 1\n3000 4 2")
        job.wait_for(",x,1,")
        ev.append(f"mlruns/1/{ID}/metrics/x", b"0\n")
        job.wait_for(",x,20,")
        assert job.stop().column("value") == list("1234")


OLD_SCHEMA = f"""
    CREATE TABLE experiments (name, experiment_id INTEGER PRIMARY KEY);
    CREATE TABLE runs (name, experiment_id, run_uuid);
    CREATE TABLE tags (key, value, run_uuid);
    CREATE TABLE params (key, value, run_uuid);
    CREATE TABLE metrics (key, value, timestamp, run_uuid);
    INSERT INTO experiments VALUES ('exp', 1);
    INSERT INTO runs VALUES ('', 1, '{ID}');
"""
STEPS = "ALTER TABLE metrics ADD step; ALTER TABLE metrics ADD is_nan;"


def log(database, *rows):
    database.executemany(f"INSERT INTO metrics VALUES ('x', ?, ?, '{ID}', ?, 0)", rows)


@needs_library("sqlite")
class TestDatabase:
    @pytest.fixture
    def database(self):
        Path("store").mkdir()
        with contextlib.closing(sqlite3.connect("store/mlflow.db", isolation_level=None)) as connection:
            connection.executescript("PRAGMA synchronous = OFF;" + OLD_SCHEMA + STEPS)
            yield connection

    def test_the_first_schema(self, tfev):
        with contextlib.closing(sqlite3.connect("any ?name%")) as connection:
            connection.executescript(OLD_SCHEMA + f"INSERT INTO metrics VALUES ('x', 0.5, 1500, '{ID}');")
        found = tfev("dump", "any ?name%")
        assert (found.column("run"), points(found)) == (["exp/01234567"], [("x", 0, 1.5, 0.5)])

    def test_the_mirror_of_a_restarted_job_gets_no_warning(self, tfev, database):
        for time, step in enumerate([0, 1, 2, 3, 1], start=1):
            log(database, (time, time * 1000, step))
            tfev("import", "store", "--new-only", "-o", "mirror")
        assert tfev("import", "store", "-q", "--new-only", "-o", "mirror").err == ""
        assert tfev("dump", "mirror").column("step") == ["0", "1", "2", "3", "1"]

    def test_points_are_sorted_by_step_and_time(self, tfev, database):
        log(database, (4, 1000, 2), (3, 3000, 1), (2, 2000, 1), (1, 9000, 0))
        assert tfev("dump", "store").column("value") == list("1234")
        assert tfev.shell("cat store/mlflow.db | tfev dump -").column("value") == list("1234")
        assert tfev("dump", shutil.make_archive("packed", "zip", "store")).column("value") == list("1234")

    def test_more_rows_than_one_lock_covers(self, tfev, database):
        database.execute("BEGIN")
        log(database, *((step, 0, step) for step in range(45_000)))
        database.execute("COMMIT")
        assert tfev("get", "store", "sum(x)").lines == [str(sum(range(45_000)))]

    @pytest.mark.parametrize("writable", [True, False])
    @pytest.mark.parametrize(
        ("mode", "endings"),
        [("wal", ["", "-wal", "-shm"]), ("wal", ["", "-wal"]), ("wal", [""]), ("delete", ["", "-journal"])],
    )
    def test_what_a_killed_job_leaves_is_read_and_not_touched(self, tfev, database, mode, endings, writable):
        database.execute(f"PRAGMA journal_mode = {mode}")
        log(database, (1, 0, 0), (2, 0, 1))
        if endings == [""]:
            database.execute("PRAGMA wal_checkpoint")
        database.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE metrics SET value = 9;")
        log(database, *((9, 0, step) for step in range(2000)))
        Path("left").mkdir()
        Path("tmp").mkdir()
        for ending in endings:
            shutil.copy(f"store/mlflow.db{ending}", "left")
        before = ev.snapshot("left")
        for path in [] if writable else [*Path("left").iterdir(), Path("left")]:
            path.chmod(0o555)

        found = tfev("dump", "left", under=as_ordinary_user(), env={"TMPDIR": "tmp"})
        os.chmod("left", 0o755)
        assert found.column("value") == ["1", "2"]
        for form in ["zip", "gztar"] if writable else []:
            packed = shutil.make_archive("packed", form, "left")
            assert tfev("dump", packed, env={"TMPDIR": "tmp"}).column("value") == ["1", "2"]
        assert (ev.snapshot("left"), os.listdir("tmp")) == (before, [])

    @pytest.mark.parametrize("mode", ["delete", "wal"])
    def test_while_a_job_writes(self, tfev, database, mode):
        database.execute(f"PRAGMA journal_mode = {mode}")
        job = tfev.start("dump", "store/mlflow.db", "--follow", "--interval", 0.01)
        for step, before, after in [(5, "", "5"), (6, "5", "56"), (1, "56", "156")]:
            database.execute("BEGIN EXCLUSIVE")
            log(database, (step, 0, step))
            reader = tfev.start("dump", "store")
            database.execute("COMMIT")
            job.wait_for(f",x,{step},")
            assert "".join(reader.finish().column("step")) in (before, after)
        assert job.stop().column("step") == list("561")

    @pytest.mark.parametrize("mode", ["delete", "wal"])
    def test_a_commit_that_changes_no_size_or_time_is_followed(self, tfev, database, mode):
        """As one does that falls into the same tick of the clock as the commit before it."""
        database.execute(f"PRAGMA journal_mode = {mode}")
        log(database, *((step, 0, step) for step in range(3)))
        database.execute("PRAGMA wal_checkpoint(RESTART)")  # From here on, the WAL is overwritten.
        log(database, (3, 0, 3))
        before = {path: path.stat() for path in Path("store").iterdir()}
        job = tfev.start("dump", "store", "--follow", "--interval", 0.2)
        job.wait_for(",x,3,")

        job.process.send_signal(signal.SIGSTOP)
        os.waitpid(job.process.pid, os.WUNTRACED)
        log(database, (4, 0, 4))
        for path, stat in before.items():
            assert path.stat().st_size == stat.st_size
            os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
        job.process.send_signal(signal.SIGCONT)
        job.wait_for(",x,4,")

    @pytest.mark.parametrize(
        ("script", "cause"),
        [
            ("DROP TABLE runs", "no such table: runs"),
            ("ALTER TABLE metrics DROP value", "the table metrics has no column value"),
            (f"INSERT INTO metrics VALUES ('x', 'a', 0, '{ID}', 0, 0)", "table metrics, row 1: the value"),
            ("DROP TABLE tags; CREATE VIEW tags AS SELECT * FROM params", "cannot read the database"),
        ],
    )
    def test_what_is_no_store(self, tfev, database, script, cause):
        database.executescript(script)
        assert cause in tfev("dump", "store", status=3).err

    def test_a_cut_or_a_flip_ends_in_an_answer_or_an_error(self, tfev):
        data = (DATA / "mlflow.db").read_bytes()
        for offset in range(50, len(data), 7919):
            Path("mlflow.db").write_bytes(data[:offset])
            assert "mlflow.db: " in tfev("dump", "mlflow.db", status=3).err
            Path("mlflow.db").write_bytes(ev.flip(data, offset))
            assert tfev("dump", "mlflow.db", status=None).status in (0, 3)


def test_without_sqlite_the_package_is_named(bare):
    assert "libsqlite3-dev" in bare("dump", DATA / "mlflow.db", status=3).err
    assert bare("dump", DATA / "mlruns").rows


class TestNothingIsPassedOver:
    @pytest.mark.parametrize("packing", [None, "zip", "gztar"])
    def test_a_run_without_its_meta(self, tfev, packing):
        other = "f" * 32
        write_run({})
        write_run({"metrics/x": "1000 nan 0\n", "tags/mlflow.runName": "lost"}, run=f"mlruns/1/{other}")
        Path("mlruns/1", other, "meta.yaml").unlink()
        log = shutil.make_archive("packed", packing, "mlruns") if packing else "mlruns"
        found = tfev("check", log, "--finite", status=1)
        assert "1/lost-ffffffff" in found.out
        assert found.err.count("meta.yaml is missing") == 1

    def test_metrics_behind_a_link(self, tfev):
        write_run({"elsewhere/loss": "1000 nan 0\n"})
        Path("mlruns/1", ID, "metrics/val").symlink_to("../elsewhere")
        assert "val/loss" in tfev("check", "mlruns", "--finite", status=1).out

    @pytest.mark.parametrize("journal", ["-wal", "-wal.gz"])
    def test_a_gzipped_database_with_its_journal(self, tfev, journal):
        shutil.copy(DATA / "mlflow.db", "live.db")
        Path("store").mkdir()
        with contextlib.closing(sqlite3.connect("live.db", isolation_level=None)) as live:
            live.execute("PRAGMA journal_mode=WAL")
            live.execute("UPDATE metrics SET value = 7, is_nan = 0")
            Path("store/mlflow.db.gz").write_bytes(gzip.compress(Path("live.db").read_bytes(), 1))
            commits = Path("live.db-wal").read_bytes()
        Path(f"store/mlflow.db{journal}").write_bytes(gzip.compress(commits) if "gz" in journal else commits)
        for log in ["store", "store/mlflow.db.gz", shutil.make_archive("packed", "zip", "store")]:
            assert {point[3] for point in points(tfev("dump", log))} == {7}

    def test_another_compression_is_named(self, tfev):
        write_run({})
        Path("mlruns/mlflow.db.bz2").write_bytes(bz2.compress(b"SQLite format 3"))
        assert "`bzip2 -d`" in tfev("check", "mlruns", status=3).err
