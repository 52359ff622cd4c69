"""Builds and parses event files with TensorBoard's own protos, so that no test trusts tfev to check tfev.

    write("log", scalar("loss", 0.5, step=1), event(image("cat", png()), step=2))
    assert scalars("log") == {"loss": [(1, 0.5)]}

`scalar` and `series` give whole events. The other builders give one Summary.Value, for `event` to wrap.
"""

from __future__ import annotations

import io
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Union

import crc32c
import numpy as np
from PIL import Image
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData
from tensorboard.util import tensor_util

T0 = 1_700_000_000.0
FILE_NAME = "events.out.tfevents.1700000000.host"

Where = Union[str, Path]


def f32(number: float | str) -> float:
    """The number as a float32 stores it."""
    with np.errstate(over="ignore"):
        return float(np.float32(number))


# Building


def event(*values: Any, step: int = 0, time: float | None = None, **fields: Any) -> Any:
    """By default its wall time is T0 plus a second a step."""
    made = Event(step=step, wall_time=T0 + step if time is None else time, **fields)
    if values:
        made.summary.value.extend(values)
    return made


def version() -> Any:
    return event(file_version="brain.Event:2")


def start_marker(step: int, time: float | None = None) -> Any:
    return event(step=step, time=time, session_log=SessionLog(status=SessionLog.START))


def simple(tag: str, number: float) -> Any:
    return Summary.Value(tag=tag, simple_value=number)


def scalar(tag: str, number: float, step: int = 0, time: float | None = None) -> Any:
    return event(simple(tag, number), step=step, time=time)


def series(tag: str, numbers: Iterable[float], first_step: int = 0) -> list[Any]:
    return [scalar(tag, number, step) for step, number in enumerate(numbers, first_step)]


def tensor(tag: str, array: Any, plugin: str | None = "scalars") -> Any:
    """A value in the tensor form; with no plugin it has no metadata."""
    value = Summary.Value(tag=tag, tensor=tensor_util.make_tensor_proto(array))
    if plugin:
        value.metadata.plugin_data.plugin_name = plugin
    return value


def text(tag: str, markdown: str | bytes) -> Any:
    return tensor(tag, markdown, plugin="text")


def histogram(tag: str, numbers: Sequence[float], bins: int = 4) -> Any:
    data = np.asarray(numbers, dtype=float)
    counts, edges = np.histogram(data, bins)
    moments = {"min": data.min(), "max": data.max(), "num": data.size, "sum": data.sum()}
    buckets = {"bucket_limit": edges[1:].tolist(), "bucket": counts.tolist()}
    return Summary.Value(tag=tag, histo={**moments, "sum_squares": (data * data).sum(), **buckets})


def png(width: int = 3, height: int = 2, seed: int = 0) -> bytes:
    """An RGB picture of noise."""
    out = io.BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (height, width, 3), "u1")).save(out, "PNG")
    return out.getvalue()


def image(tag: str, encoded: bytes) -> Any:
    width, height = Image.open(io.BytesIO(encoded)).size
    picture = Summary.Image(width=width, height=height, colorspace=3, encoded_image_string=encoded)
    return Summary.Value(tag=tag, image=picture)


def hparams(settings: Mapping[str, str | float | bool]) -> Any:
    content = HParamsPluginData()
    for name, setting in settings.items():
        field = {str: "string_value", bool: "bool_value"}.get(type(setting), "number_value")
        setattr(content.session_start_info.hparams[name], field, setting)
    plugin = {"plugin_name": "hparams", "content": content.SerializeToString()}
    return Summary.Value(tag="_hparams_/session_start_info", metadata={"plugin_data": plugin})


def masked_crc(data: bytes) -> bytes:
    crc = crc32c.crc32c(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def header(size: int) -> bytes:
    length = struct.pack("<Q", size)
    return length + masked_crc(length)


def frame(*messages: Any) -> bytes:
    """A record for each Event, or for each payload given as bytes."""
    payloads = (m if isinstance(m, bytes) else m.SerializeToString() for m in messages)
    return b"".join(header(len(payload)) + payload + masked_crc(payload) for payload in payloads)


def write_bytes(run: Where, data: bytes, name: str = FILE_NAME) -> Path:
    path = Path(run, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def write(run: Where, *messages: Any, name: str = FILE_NAME) -> Path:
    """Writes a version event and the messages as a file of the run, and returns the file's path."""
    return write_bytes(run, frame(version(), *messages), name)


def append(path: Where, data: bytes) -> None:
    with open(path, "ab") as out:
        out.write(data)


def flip(data: bytes, offset: int) -> bytes:
    """With one bit changed."""
    damaged = bytearray(data)
    damaged[offset] ^= 0x10
    return bytes(damaged)


# Parsing


class Point(NamedTuple):
    tag: str
    step: int
    time: float
    value: Any  # A Summary.Value


def payloads(data: bytes, torn_tail: bool = False) -> Iterator[bytes]:
    """Fails on any damage, and on an unfinished last record unless `torn_tail` allows one."""
    at = 0
    while at + 12 <= len(data):
        (size,) = struct.unpack_from("<Q", data, at)
        assert data[at : at + 12] == header(size), f"bad length checksum at byte {at}"
        end = at + 12 + size
        if end + 4 > len(data):
            break
        assert data[end : end + 4] == masked_crc(data[at + 12 : end]), f"bad data checksum at byte {at}"
        yield data[at + 12 : end]
        at = end + 4
    assert torn_tail or at == len(data), f"unfinished record at byte {at}"


def files(run: Where) -> list[Path]:
    """The event files of one run, in the order in which TensorBoard reads them."""
    return sorted((p for p in Path(run).glob("*tfevents*") if p.is_file()), key=bytes)


def runs(log: Where) -> list[str]:
    return sorted({str(p.parent.relative_to(log)) for p in Path(log).rglob("*tfevents*") if p.is_file()})


def records(source: Where | bytes, torn_tail: bool = False) -> list[bytes]:
    """The payloads in a run directory, in a file, or in the bytes of one."""
    if isinstance(source, bytes):
        return list(payloads(source, torn_tail))
    paths = [Path(source)] if Path(source).is_file() else files(source)
    return [payload for path in paths for payload in payloads(path.read_bytes(), torn_tail)]


def read(source: Where | bytes, torn_tail: bool = False) -> list[Any]:
    return [Event.FromString(payload) for payload in records(source, torn_tail)]


def points(source: Where | bytes, torn_tail: bool = False) -> list[Point]:
    return [Point(v.tag, e.step, e.wall_time, v) for e in read(source, torn_tail) for v in e.summary.value]


def scalars(source: Where | bytes, torn_tail: bool = False) -> dict[str, list[tuple[int, float]]]:
    """Each tag's (step, value) pairs in file order. Only `simple_value` counts: the form that tfev writes."""
    found: dict[str, list[tuple[int, float]]] = {}
    for point in points(source, torn_tail):
        if point.value.HasField("simple_value"):
            found.setdefault(point.tag, []).append((point.step, point.value.simple_value))
    return found


def to_array(value: Any) -> Any:
    return tensor_util.make_ndarray(value.tensor)


def pixels(encoded: bytes) -> Any:
    return np.asarray(Image.open(io.BytesIO(encoded)))


def snapshot(directory: Where) -> dict[str, bytes]:
    """Every file below a directory, to show later that nothing changed."""
    return {str(p.relative_to(directory)): p.read_bytes() for p in Path(directory).rglob("*") if p.is_file()}
