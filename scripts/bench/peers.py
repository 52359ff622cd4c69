"""What people use in place of tfev. Each peer returns the seconds of its work, not counting imports."""

from __future__ import annotations

import functools
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas
import polars
import tensorboard_data_server
import tensorboardX
from PIL import Image

import trackers

Peer = Callable[[Path], float]


class MissingError(Exception):
    """A program that the job needs is not there. The message says how to get it."""


def timed(work: Callable[[Path], object]) -> Peer:
    @functools.wraps(work)
    def peer(path: Path) -> float:
        start = time.perf_counter()
        work(path)
        return time.perf_counter() - start

    return peer


def rust_loader(logdir: Path) -> float:
    """One load by TensorBoard's data server, by its own clock, with its defaults: all cores, no checksums."""
    command = [tensorboard_data_server.server_binary(), "--logdir", logdir, "--reload", "once"]
    command += ["--host", "127.0.0.1", "--port", "0", "--no-checksum", "--verbose", "--die-after-stdin"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8") as server:
        for line in server.stderr or []:
            if report := re.search(r"Finished load cycle \(([\d.]+)(.?)s\)", line):
                return float(report[1]) / {"": 1, "m": 1e3, "µ": 1e6}[report[2]]
    raise RuntimeError("TensorBoard's data server ended before it had loaded the log")


@timed
def pandas_parse(table: Path) -> None:
    pandas.read_csv(table)


@timed
def polars_parse(table: Path) -> None:
    polars.read_csv(table)


@timed
def regex_parse(log: Path) -> None:
    """The script that people write for one known layout."""
    line = re.compile(
        r"step (\d+)/\d+ \| loss: (\S+) \| lr: (\S+) \| grad norm: (\S+) \| tok/s: (\S+) \| time: (\S+)"
    )
    with log.open() as lines:
        rows = [tuple(map(float, found.groups())) for found in map(line.search, lines) if found]
    assert rows


@timed
def json_parse(table: Path) -> None:
    with table.open() as lines:
        for line in lines:
            json.loads(line)


@timed
def tensorboardx_summarize(weights: Path) -> None:
    with tempfile.TemporaryDirectory() as run, tensorboardX.SummaryWriter(run) as writer:
        for name, array in np.load(weights).items():
            writer.add_histogram(name, array)
            writer.add_scalar(f"{name}/rms", np.sqrt(np.square(array).mean()))
            writer.add_scalar(f"{name}/sparsity", (array == 0).mean())


def torch_summarize(checkpoint: Path) -> float:
    python = os.environ.get("TORCH_PYTHON")
    if not python:
        raise MissingError("set TORCH_PYTHON to a Python that has torch and safetensors")
    return float(subprocess.check_output([python, Path(__file__).with_name("torch_peer.py"), checkpoint]))


def require_trackers() -> None:
    if not trackers.PYTHON:
        raise MissingError("set TRACKERS_PYTHON to a Python that has wandb and mlflow")


def wandb_read(run: Path) -> float:
    return float(trackers.call("read-wandb", run))


def mlflow_read(store: Path) -> float:
    return float(trackers.call("read-mlflow", store))


def pillow_bytes(images: Path) -> int:
    """The size of the batch as PNG files at Pillow's defaults, which torch and tensorboardX use."""
    pngs = io.BytesIO()
    for pixels in np.load(images)["samples"]:
        Image.fromarray(pixels).save(pngs, "PNG")
    return pngs.tell()


pillow_encode = timed(pillow_bytes)


@timed
def tensorboardx_process(_: Path) -> None:
    """Logs one point as a cron job would. Here the imports are the cost."""
    script = (
        "import sys, tensorboardX\nwith tensorboardX.SummaryWriter(sys.argv[1]) as w: w.add_scalar('x', 1)"
    )
    with tempfile.TemporaryDirectory() as run:
        subprocess.run([sys.executable, "-c", script, run], check=True)
