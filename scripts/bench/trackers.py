"""Writes and reads runs with W&B and MLflow themselves, offline: trackers.py JOB PATH [STEPS]

Those libraries are too heavy for the Python of the tests, so this runs under the one that TRACKERS_PYTHON
names. A job that reads prints the seconds of its work, not counting imports.
"""

from __future__ import annotations

import json
import logging
import os
import random
import subprocess
import sys
import time
import warnings
from pathlib import Path
from typing import Any

PYTHON = os.environ.get("TRACKERS_PYTHON")
TAGS = [f"{group}/metric_{number}" for group in ("train", "eval") for number in range(10)]
OFFLINE = {
    "WANDB_MODE": "offline",
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_SILENT": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
}


def call(job: str, path: Path, *arguments: object) -> str:
    command = [str(word) for word in [PYTHON, __file__, job, path.resolve(), *arguments]]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def write_wandb(path: Path, steps: int) -> None:
    import wandb

    path.mkdir()
    with wandb.init(dir=path, config={"lr": 0.1}) as run:
        for _ in range(steps):
            run.log({tag: random.lognormvariate(0, 1) for tag in TAGS})


def read_wandb(path: Path) -> float:
    from wandb.proto.wandb_internal_pb2 import Record
    from wandb.sdk.internal.datastore import DataStore

    start = time.perf_counter()
    store = DataStore()
    store.open_for_scan(str(next(path.glob("wandb/offline-run-*/*.wandb"))))
    while (data := store.scan_data()) is not None:
        _ = {
            "/".join(item.nested_key): json.loads(item.value_json)
            for item in Record.FromString(data).history.item
        }
    return time.perf_counter() - start


def open_mlflow(path: Path) -> Any:
    import mlflow

    return mlflow.MlflowClient(f"sqlite:///{path}" if path.suffix == ".db" else path.as_uri())


def write_mlflow(path: Path, steps: int) -> None:
    """Ten runs."""
    from mlflow.entities import Metric

    client = open_mlflow(path)
    for _ in range(10):
        run_id = client.create_run("0").info.run_id
        points = [
            Metric(tag, random.lognormvariate(0, 1), 1_700_000_000_000 + 731 * step, step)
            for step in range(steps)
            for tag in TAGS
        ]
        for first in range(0, len(points), 1000):
            client.log_batch(run_id, points[first : first + 1000])


def read_mlflow(path: Path) -> float:
    client = open_mlflow(path)
    start = time.perf_counter()
    for run in client.search_runs(["0"]):
        for tag in run.data.metrics:
            client.get_metric_history(run.info.run_id, tag)
    return time.perf_counter() - start


def main(job: str, path: str, steps: str = "0") -> None:
    os.environ.update(OFFLINE)
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    random.seed(0)
    if job.startswith("write"):
        {"write-wandb": write_wandb, "write-mlflow": write_mlflow}[job](Path(path), int(steps))
    else:
        print({"read-wandb": read_wandb, "read-mlflow": read_mlflow}[job](Path(path)))


if __name__ == "__main__":
    main(*sys.argv[1:])
