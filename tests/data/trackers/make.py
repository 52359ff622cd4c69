"""Makes the fixtures in this directory with the real libraries, offline: make.py wandb NAME | mlflow

Beside each goes NAME.json, with what the library itself reads back. README.md says how to install them.
"""

import json
import logging
import os
import shutil
import sqlite3
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent

os.environ.update(
    WANDB_MODE="offline",
    WANDB_ERROR_REPORTING="false",
    WANDB_SILENT="true",
    WANDB_CONSOLE="off",
    WANDB_DISABLE_GIT="true",
    WANDB_HOST="host",
    WANDB_USERNAME="user",
    WANDB_PROGRAM="train.py",
    WANDB__DISABLE_META="true",
    WANDB_X_DISABLE_META="true",
    WANDB__STATS_SAMPLE_RATE_SECONDS="0.2",
    WANDB__STATS_SAMPLES_TO_AVERAGE="1",
    WANDB_X_STATS_SAMPLING_INTERVAL="0.2",
    MLFLOW_DISABLE_TELEMETRY="true",
    DO_NOT_TRACK="true",
)


def save(name: str, runs: dict[str, Any]) -> None:
    (HERE / f"{name}.json").write_text(json.dumps(runs, sort_keys=True, separators=(",", ":")) + "\n")


def log_to_wandb() -> None:
    import wandb

    config = {"lr": 0.001, "amp": True, "model": {"name": "mlp", "sizes": [8, 4]}, "seed": None}
    with wandb.init(project="demo", id="aaaa1111", name="first try", config=config) as run:
        run.config.update({"lr": 0.003, "späť": "é\n"}, allow_val_change=True)
        for step in range(150):  # Enough for a second block.
            row = {"loss": 1 / (step + 3), "train/tokens": step * 2**34, "val": {"acc": {"top1": step / 150}}}
            if step % 50 == 0:
                row["weights"] = wandb.Histogram(np.arange(step + 9.0) ** 2, num_bins=4)
                row["sample"] = wandb.Image(np.zeros((3, 2, 3), np.uint8))
                row["sample/score"] = step / 7
                row |= {"phase": "warm", "done": False, "list": [1, 2], "nothing": None}
            run.log(row, step=step * 2)
        run.name = "baseline"

    with wandb.init(project="demo", id="bbbb2222", config={"lr": 0.1}) as run:
        for loss in [2.5, float("nan"), float("inf"), -float("inf"), 1e-320, np.float32("nan")]:
            run.log({"loss": loss})
        time.sleep(1.2)  # For the system statistics, and so that the next directory has another name.
    with wandb.init(project="demo", id="bbbb2222", resume="allow", config={"lr": 0.05}) as run:
        run.log({"loss": 0.5}, step=6)


def nest(items: Any, into: dict[str, Any]) -> dict[str, Any]:
    for item in items:
        *parents, last = list(getattr(item, "nested_key", [])) or [item.key]
        level = into
        for parent in parents:
            level = level.setdefault(parent, {})
        level[last] = json.loads(item.value_json)
    return into


def read_wandb(file: Path, run: dict[str, Any]) -> None:
    from wandb.proto.wandb_internal_pb2 import Record
    from wandb.sdk.internal.datastore import DataStore

    store = DataStore()
    store.open_for_scan(str(file))
    while (data := store.scan_data()) is not None:
        record = Record.FromString(data)
        run["name"] = record.run.display_name or run["name"]
        nest([*record.run.config.update, *record.config.update], run["config"])
        if record.HasField("history"):
            run["history"].append(nest(record.history.item, {}))
        if record.HasField("stats"):
            moment = record.stats.timestamp
            run["stats"].append([moment.seconds + moment.nanos / 1e9, nest(record.stats.item, {})])
    run["config"].pop("_wandb", None)


def make_wandb(name: str) -> None:
    log_to_wandb()
    shutil.rmtree(HERE / name, ignore_errors=True)
    runs: dict[str, Any] = {}
    for file in sorted(Path("wandb").glob("offline-run-*/*.wandb")):
        empty = {"name": "", "config": {}, "history": [], "stats": []}
        read_wandb(file, runs.setdefault(file.stem.removeprefix("run-"), empty))
        (HERE / name / file.parent.name).mkdir(parents=True)
        shutil.copy(file, HERE / name / file.parent.name)
    save(name, runs)


def log_to_mlflow(client: Any) -> None:
    def start(experiment: str, name: str) -> str:
        return str(client.create_run(experiment, run_name=name, tags={"mlflow.user": "user"}).info.run_id)

    sweep = client.create_experiment("sweep: " + "a very long name " * 5 + "ü", artifact_location="file:///a")
    first = start(sweep, "first try")
    client.set_tag(first, "mlflow.runName", "baseline")
    for key, value in {
        "lr": 0.003,
        "amp": True,
        "model/name": "mlp",
        "commit": "0123",
        "note": "a\nb",
    }.items():
        client.log_param(first, key, value)
    for index, step in enumerate([-1, 0, 1, 2, 2, 5]):
        moment = 1_700_000_000_123 + 1000 * index
        client.log_metric(first, "loss", 1 / (index + 3), moment, step)
        client.log_metric(first, "metrics/val acc", index / 7, moment, step)
    client.set_terminated(first)

    odd = start("0", "odd")
    for step, loss in enumerate([2.5, float("nan"), float("inf"), -float("inf"), 1e-320, 0.0]):
        client.log_metric(odd, "loss", loss, 1_700_000_100_000 + step, step)
    model = client.create_logged_model("0", "model", source_run_id=odd)
    client.log_metric(odd, "score", 0.75, 1_700_000_200_000, 0, model_id=model.model_id)
    start("0", "empty")

    deleted = start(sweep, "deleted")
    client.log_metric(deleted, "loss", 9)
    client.delete_run(deleted)
    trash = client.create_experiment("trash", artifact_location="file:///a")
    client.log_metric(start(trash, "in the trash"), "loss", 9)
    client.delete_experiment(trash)


def read_mlflow(client: Any) -> dict[str, Any]:
    runs = {}
    for experiment in client.search_experiments():
        for run in client.search_runs([experiment.experiment_id]):
            histories = {key: client.get_metric_history(run.info.run_id, key) for key in run.data.metrics}
            runs[run.info.run_id] = {
                "experiment": experiment.name,
                "name": run.info.run_name,
                "params": run.data.params,
                "metrics": {k: [[m.step, m.timestamp, m.value] for m in ms] for k, ms in histories.items()},
            }
    return runs


def make_mlflow() -> None:
    import mlflow

    logging.disable(logging.WARNING)
    for name, uri in [("mlruns", "mlruns"), ("mlflow.db", "sqlite:///mlflow.db")]:
        client = mlflow.MlflowClient(uri)
        log_to_mlflow(client)
        save(name, read_mlflow(client))
        if name == "mlruns":
            shutil.rmtree(HERE / name, ignore_errors=True)
            shutil.move(name, HERE / name)

    # Most tables are empty, and small pages keep them small.
    (HERE / "mlflow.db").unlink(missing_ok=True)
    database = sqlite3.connect("mlflow.db")
    database.execute("PRAGMA page_size = 512")
    database.execute("VACUUM INTO ?", [str(HERE / "mlflow.db")])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        os.environ["HOME"] = directory
        make_wandb(sys.argv[2]) if sys.argv[1] == "wandb" else make_mlflow()
