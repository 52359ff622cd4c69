"""The directory in which the manual's examples run: logs, input files, and stand-ins for other programs.

The values that the pages show follow from the numbers here.
"""

from __future__ import annotations

import json
import os
import shutil
import time
import wave
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from support import ROOT, checkpoints, events

TRACKERS = ROOT / "tests" / "data" / "trackers"
ACCURACIES = {"exp1": [0.5, 0.7, 0.8, 0.88, 0.91, 0.9], "exp2": [0.5, 0.72, 0.81, 0.9, 0.92, 0.93]}
VALIDATION_LOSSES = [1, 0.6, 0.45, 0.35, 0.3, 0.35]
SWEEP = {(0.1, 0): 0.1, (0.1, 1): 0.2, (0.01, 0): 0.5, (0.01, 1): 0.6}  # From lr and seed to the last loss.

TEXT_FILES = {
    "metrics.csv": "step,loss,acc\n0,2.5,0.1\n1,1.5,0.4\n",
    "train.jsonl": '{"step": 0, "loss": 2.5}\n{"step": 1, "loss": 1.5}\n',
    "config.json": json.dumps({"seed": 1, "optimizer": {"name": "adam", "lr": 0.001}}),
    ".hydra/config.yaml": "seed: 1\noptimizer:\n  lr: 0.001\n",
    "access.log": "GET / 200 12\nGET /about 200 48\n",
    "train.log": "loading 4 shards\nstep 10 | loss 2.5\nstep 20 | loss 1.5\n",
    "NOTES.md": "# Notes\n",
    "train.py": 'print("step=1 loss=0.5")\nprint("step=2 loss=0.25")\n',
    "predictions.csv": "epoch,label,score\n1,1,0.6\n1,0,0.5\n2,1,0.9\n2,0,0.2\n",
    "classes.txt": "cat\ndog\n",
    "gate.rules": "last(loss) < 0.3\n",
}

# Each accepts only what the examples ask of it. The bucket is the directory itself.
STAND_INS = {
    "bin/aws": """
case "$1 $2 $3" in
"s3 sync s3://bucket/"*) mkdir -p "$4"; cp "${3#s3://bucket/}"/*tfevents* "$4" ;;
"s3 cp -") file=${4#s3://bucket/}; mkdir -p "${file%/*}"; cat >"$file" ;;
*) exit 1 ;;
esac""",
    "bin/nvidia-smi": """
echo 'timestamp, index, utilization.gpu [%], memory.used [MiB]'
for second in 10 11; do
    for gpu in 0 1; do echo "2026/01/31 14:05:$second.000, $gpu, $second %, 2048 MiB"; done
done""",
    "bin/sbatch": """
[ "$1 $3" = "--wait --wrap" ]
for task in $(seq $(echo "${2#--array=}" | tr - ' ')); do SLURM_ARRAY_TASK_ID=$task sh -c "$4"; done""",
    "bin/scancel": 'echo "$1" >cancelled',
    "evaluate.sh": 'echo "evaluating: $TFEV_EVENT_REASON"',
}


def training_run(accuracies: list[float], scale: float) -> Iterable[Any]:
    """300 steps, a second apart, that have just ended."""
    start = time.time() - 300
    yield events.event(events.hparams({"optimizer": "adam"}), time=start)
    for step in range(300):
        values = [events.simple("loss", scale * 20 / (step + 10))]
        if step % 50 == 0:
            values.append(events.simple("val/acc", accuracies[step // 50]))
            values.append(events.simple("val/loss", VALIDATION_LOSSES[step // 50]))
            values.append(events.histogram("weights", [-1, 0, 0.5, 1 + step]))
        if step % 250 == 0:
            values += [events.image("sample", events.png()), events.text("notes", "All is well.")]
        yield events.event(*values, step=step, time=start + step)


def losses(steps: range, start: float) -> list[Any]:
    return [events.scalar("loss", 1 / (step + 1), step, start + step) for step in steps]


def write_logs(top: Path) -> None:
    events.write(top / "runs/exp1", *training_run(ACCURACIES["exp1"], 1))
    events.write(top / "runs/exp2", *training_run(ACCURACIES["exp2"], 0.98))
    for (rate, seed), loss in SWEEP.items():
        settings = events.event(events.hparams({"lr": rate, "seed": seed, "batch": 32}))
        events.write(top / f"sweep/lr={rate}/seed{seed}", settings, *events.series("loss", [2, 1, loss]))

    events.write(top / "jobs/crashed", *losses(range(30), 1e9))
    events.write(top / "jobs/resumed", *losses(range(20, 50), 1e9 + 100))
    events.write(top / "jobs/diverged", *events.series("loss", [2, 1, 9, float("nan")]))
    events.write_bytes(top / "jobs/damaged", events.flip(events.frame(*losses(range(30), 1e9)), 500))

    # An edit in place waits for a fresh file to settle.
    for file in top.rglob("*tfevents*"):
        os.utime(file, (1e9, 1e9))


def write_arrays(top: Path) -> None:
    random = np.random.default_rng(0)
    for name in ("weights", "grads", "DumpTensor-100", "DumpTensor-200"):
        layer: dict[str, Any] = {"conv/W": random.normal(size=(3, 3, 4)), "conv/b": random.normal(size=4)}
        np.savez(top / f"{name}.npz", **layer)
    np.savez(top / "samples.npz", samples=random.uniform(-1, 1, size=(4, 8, 8, 3)))
    np.save(top / "waves.npy", random.uniform(-1, 1, size=(3, 100)))
    with wave.open(str(top / "speech.wav"), "wb") as speech:
        speech.setparams((1, 2, 16000, 0, "NONE", ""))
        speech.writeframes(bytes(200))
    (top / "confusion.png").write_bytes(events.png())


def write_checkpoints(top: Path) -> None:
    for step in (100, 200):
        (top / f"checkpoint-{step}").mkdir()
        shutil.copy(checkpoints.DATA / "exported.safetensors", top / f"checkpoint-{step}/model.safetensors")
    copies = {"model.safetensors": "exported.safetensors", "last.ckpt": "lightning.ckpt"}
    for name in [*copies, "exported.safetensors", "last.pt"]:
        shutil.copy(checkpoints.DATA / copies.get(name, name), top / name)


def build(top: Path) -> None:
    write_logs(top)
    shutil.make_archive(str(top / "artifact"), "zip", top / "runs")
    shutil.make_archive(str(top / "nightly"), "gztar", top / "runs")
    write_arrays(top)
    write_checkpoints(top)
    for name, text in TEXT_FILES.items():
        (top / name).parent.mkdir(exist_ok=True)
        (top / name).write_text(text)
    shutil.copytree(TRACKERS / "wandb-core", top / "wandb", ignore=shutil.ignore_patterns("*bbbb2222"))
    shutil.copytree(TRACKERS / "mlruns", top / "mlruns")
    (top / "bin").mkdir()
    for name, script in STAND_INS.items():
        (top / name).write_text(f"#!/bin/sh -e\n{script}\n")
        (top / name).chmod(0o755)
