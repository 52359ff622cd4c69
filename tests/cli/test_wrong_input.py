"""Checkpoints, trackers and Parquet, given to commands that read something else."""

import shutil
from pathlib import Path

import pytest

from support import events as ev
from support.checkpoints import DATA


@pytest.mark.parametrize("name", ["last.pt", "module-legacy.pt", "exported.safetensors", "sharded"])
def test_a_checkpoint_is_no_log(tfev, name):
    message = tfev("plot", DATA / name, status=3).err
    assert "this is a checkpoint" in message and "`tfev summarize`" in message


def test_an_archive_names_the_checkpoint_in_it(tfev):
    packed = shutil.make_archive("packed", "tar", DATA, "last.pt")
    assert "holds the checkpoint last.pt; unpack it with `tar -xf`" in tfev("inspect", packed, status=3).err


def test_parquet_is_named(tfev):
    ev.write("log", *ev.series("x", [1]))
    Path("dumped").write_bytes(tfev("dump", "log", "-f", "parquet").data)
    assert "Parquet" in tfev("inspect", "dumped", status=3).err
    assert "Parquet" in tfev("import", "dumped", "-o", "out", status=3).err


def test_a_tracker_is_no_file_of_arrays(tfev):
    database = DATA.parent / "trackers" / "mlflow.db"
    assert "a file of MLflow" in tfev("summarize", database, "--stats=norm", "-f", "csv", status=3).err


def test_check_reads_every_checkpoint_of_a_folder(tfev):
    def failures():
        findings = tfev("check", "out/", "--finite", "-f", "jsonl", status=1).jsonl
        return {row["run"] for row in findings if row["status"] == "fail"}

    shutil.copytree(DATA / "sharded", "out")
    shutil.copytree(DATA / "sharded-torch", "out/ema")
    Path("out/tokens.bin").write_bytes(bytes(100))
    findings = tfev("check", "out", "--finite", "-f", "jsonl").jsonl
    assert {row["run"] for row in findings} == {"out", "out/ema/pytorch_model.bin.index.json"}

    shutil.copy(DATA / "objects.pt", "out/ema/state.bin")
    shutil.copy(DATA / "script.pt", "out")
    Path("out/optimizer.pt").touch()
    assert failures() == {"out/ema/state.bin", "out/script.pt", "out/optimizer.pt"}


def test_judges_name_the_checkpoints_that_they_pass_over(tfev):
    shutil.copytree(DATA / "sharded", "out")
    assert tfev("check", "out", "--finite").err == ""
    shutil.copy(DATA / "last.pt", "out/optimizer.pt")
    assert "out: optimizer.pt is not compared" in tfev("diff", "out", DATA / "sharded").err
    ev.write("out/runs", *ev.series("x", [1]))
    assert "00002.safetensors and 3 more like it are not checked" in tfev("check", "out", "--finite").err
