"""The benchmarks' inputs. Each is made on first use, from seeded numbers and TensorBoard's own protos."""

from __future__ import annotations

import io
import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import crc32c
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.types_pb2 import DT_FLOAT

import trackers

START = 1_700_000_000
RULES_FILE = "rules"
TAGS = [
    f"{group}/metric_{number:02}"
    for group in ("train", "eval", "optim", "grad_norm", "throughput")
    for number in range(10)
]


def with_checksum(data: bytes) -> bytes:
    crc: int = crc32c.crc32c(data)
    return data + (((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32).to_bytes(4, "little")


def write_run(run: Path, events: Iterable[Any]) -> None:
    def record(event: Any) -> bytes:
        payload = event.SerializeToString()
        return with_checksum(len(payload).to_bytes(8, "little")) + with_checksum(payload)

    run.mkdir(parents=True)
    with open(run / f"events.out.tfevents.{START}.host", "wb") as out:
        out.write(record(Event(wall_time=START, file_version="brain.Event:2")))
        out.writelines(map(record, events))


def scalar_events(
    steps: int, tags: list[str] = TAGS, seed: int = 0, as_tensors: bool = False
) -> Iterator[Any]:
    """An event for each point, as torch writes them, or as TensorFlow 2 does. The objects are reused."""
    tensor_form = {
        "metadata": {"plugin_data": {"plugin_name": "scalars"}},
        "tensor": {"dtype": DT_FLOAT, "tensor_shape": {}},
    }
    events = [Event(summary={"value": [{"tag": tag, **(tensor_form if as_tensors else {})}]}) for tag in tags]
    values = [event.summary.value[0] for event in events]
    rng = np.random.default_rng(seed)

    for step in range(steps):
        for index, number in enumerate(rng.lognormal(size=len(tags)).astype("<f4")):
            events[index].step = step
            events[index].wall_time = START + 0.731 * step + 0.000037 * index
            if as_tensors:
                values[index].tensor.tensor_content = number.tobytes()
            else:
                values[index].simple_value = number
            yield events[index]


def photo(rng: np.random.Generator, side: int) -> NDArray[np.uint8]:
    """Compresses as a photograph does: smooth patches of colour under faint noise."""
    patches = Image.fromarray(rng.integers(256, size=(8, 8, 3), dtype=np.uint8))
    smooth = np.asarray(patches.resize((side, side), Image.Resampling.BICUBIC))
    return np.asarray(rng.normal(smooth, 2).clip(0, 255), dtype=np.uint8)


def table_rows(count: int) -> Iterator[dict[str, float]]:
    rng = np.random.default_rng(0)
    for step in range(count):
        yield {"step": step, **dict(zip(TAGS, rng.lognormal(size=25).tolist()))}


def make_scalars(path: Path, steps: int) -> None:
    write_run(path, scalar_events(steps))


def make_tensors(path: Path, steps: int) -> None:
    write_run(path, scalar_events(steps, as_tensors=True))


def make_sweep(path: Path, runs: int) -> None:
    for seed in range(runs):
        write_run(path / f"seed_{seed:03}", scalar_events(400, seed=seed))


def make_media(path: Path, steps: int) -> None:
    png = io.BytesIO()
    Image.fromarray(photo(np.random.default_rng(0), 512)).save(png, "PNG")
    picture = {"width": 512, "height": 512, "colorspace": 3, "encoded_image_string": png.getvalue()}
    events = (
        Event(step=step, wall_time=START + step, summary={"value": [value]})
        for step in range(steps)
        for value in ({"tag": "samples", "image": picture}, {"tag": "loss", "simple_value": 1 / (step + 1)})
    )
    write_run(path, events)


def make_csv(path: Path, rows: int) -> None:
    with open(path, "w") as out:
        print(*next(table_rows(1)), sep=",", file=out)
        out.writelines(",".join(map(str, row.values())) + "\n" for row in table_rows(rows))


def make_jsonl(path: Path, rows: int) -> None:
    with open(path, "w") as out:
        out.writelines(json.dumps(row) + "\n" for row in table_rows(rows))


def make_console(path: Path, steps: int) -> None:
    """Five metrics a line, with a checkpoint and a validation now and then."""
    rows = np.random.default_rng(3).lognormal(size=(steps, 5)).tolist()
    with open(path, "w") as out:
        for step, (loss, rate, norm, speed, time) in enumerate(rows):
            out.write(
                f"[INFO] step {step}/{steps} | loss: {loss:.4f} | lr: {rate / 1e4:.3e} | "
                f"grad norm: {norm:.3f} | tok/s: {speed * 1e4:.0f} | time: {time * 90:.1f} ms\n"
            )
            if step % 1000 == 999:
                out.write(f"[INFO] saving a checkpoint to out/{step}\n")
                out.write(f"[INFO] step {step} | val loss: {loss + 0.1:.4f}\n")


def make_weights(path: Path, layers: int) -> None:
    rng = np.random.default_rng(0)
    arrays: dict[str, Any] = {
        f"layer{layer}/W": 0.02 * rng.standard_normal((2048, 2048), np.float32) for layer in range(layers)
    }
    np.savez(path, **arrays)


def make_checkpoint(path: Path, layers: int) -> None:
    """Matrices of bfloat16, which is the upper half of a float32."""
    rng = np.random.default_rng(2)
    shape, size = (2048, 2048), 2 * 2048 * 2048
    places = {f"layers.{layer}.weight": [layer * size, (layer + 1) * size] for layer in range(layers)}
    tensors = {name: {"dtype": "BF16", "shape": shape, "data_offsets": at} for name, at in places.items()}
    header = json.dumps(tensors).encode()
    with path.open("wb") as file:
        file.write(len(header).to_bytes(8, "little") + header)
        for _ in range(layers):
            weights = 0.02 * rng.standard_normal(shape, np.float32)
            file.write((weights.view("u4") >> 16).astype("<u2").tobytes())


def make_images(path: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    np.savez(path, samples=np.stack([photo(rng, 256) for _ in range(count)]))


def make_runs(path: Path, runs: int) -> None:
    for seed in range(runs):
        write_run(path / f"run_{seed:05}", scalar_events(20, TAGS[:5], seed))


def make_tags(path: Path, tags: int) -> None:
    write_run(
        path, scalar_events(10, [f"layer_{number // 100}/unit_{number % 100}" for number in range(tags)])
    )


def make_record(path: Path, megabytes: int) -> None:
    write_run(path, [Event(wall_time=START, graph_def=np.random.default_rng(0).bytes(megabytes * 10**6))])


def loss_events(steps: Iterable[int]) -> Iterator[Any]:
    """One tag at the given steps. The object is reused."""
    event = Event(summary={"value": [{"tag": "loss"}]})
    for index, step in enumerate(steps):
        event.step = step
        event.wall_time = START + 0.01 * index
        event.summary.value[0].simple_value = 1 / (1 + 0.001 * index)
        yield event


def make_rising(path: Path, points: int) -> None:
    write_run(path, loss_events(range(points)))


def make_falling(path: Path, points: int) -> None:
    write_run(path, loss_events(range(points, 0, -1)))


def make_staggered(path: Path, runs: int) -> None:
    """No two runs have a step in common."""
    for run in range(runs):
        write_run(path / f"run_{run:05}", loss_events(range(run, 200 * runs, runs)))


def make_rules(path: Path, rules: int) -> None:
    """A rule for every tenth tag."""
    tags = [f"t/{number}" for number in range(10 * rules)]
    write_run(path, scalar_events(10, tags))
    (path / RULES_FILE).write_text("".join(f"max({tag}) < 1e9\n" for tag in tags[::10]))


def make_restarts(path: Path, markers: int) -> None:
    """Ten tags for each START marker, all written before the first."""

    def events() -> Iterator[Any]:
        yield from scalar_events(1, [f"t/{number}" for number in range(10 * markers)])
        for loss in loss_events(range(1, markers + 1)):
            yield Event(step=loss.step, wall_time=loss.wall_time, session_log={"status": SessionLog.START})
            yield loss

    write_run(path, events())


def make_wandb(path: Path, steps: int) -> None:
    trackers.call("write-wandb", path, steps)


def make_mlflow(path: Path, steps: int) -> None:
    trackers.call("write-mlflow", path, steps)


# How each is made, and its usual size in the units of its maker.
RECIPES: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "scalars": (make_scalars, 100_000),
    "tensors": (make_tensors, 40_000),
    "sweep": (make_sweep, 200),
    "media": (make_media, 3000),
    "table.csv": (make_csv, 200_000),
    "console.log": (make_console, 1_000_000),
    "table.jsonl": (make_jsonl, 200_000),
    "weights.npz": (make_weights, 24),
    "model.safetensors": (make_checkpoint, 48),
    "images.npz": (make_images, 256),
    "wandb": (make_wandb, 50_000),
    "mlruns": (make_mlflow, 1000),
    "mlflow.db": (make_mlflow, 1000),
    "runs": (make_runs, 10_000),
    "tags": (make_tags, 100_000),
    "record": (make_record, 500),
    "rising": (make_rising, 500_000),
    "falling": (make_falling, 5_000_000),
    "staggered": (make_staggered, 2000),
    "rules": (make_rules, 4000),
    "restarts": (make_restarts, 2000),
}


def obtain(directory: Path, name: str, scale: float) -> Path:
    """The workload at `scale` times its usual size. It gets its name only once it is whole."""
    path = directory / (name if scale == 1 else f"x{scale:g}-{name}")
    if not path.exists():
        print(f"making {path}", file=sys.stderr)
        unfinished = directory / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        make, size = RECIPES[name]
        make(unfinished / name, max(1, round(size * scale)))
        (unfinished / name).rename(path)
        unfinished.rmdir()
    return path


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())
