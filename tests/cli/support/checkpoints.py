"""The checkpoints that torch made (tests/data/checkpoints), and writers for those that it would not make."""

from __future__ import annotations

import json
import struct
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

DATA = Path(__file__).resolve().parents[2] / "data" / "checkpoints"
EXPECTED: dict[str, dict[str, Any]] = json.loads((DATA / "expected.json").read_text())

# NumPy has no bfloat16, so two bytes of no type stand for it.
TYPES = {"<f2": "F16", "<f4": "F32", "<f8": "F64", "<i8": "I64", "|i1": "I8", "|V2": "BF16"}


def values_of(file: str, name: str) -> Any:
    return np.reshape(EXPECTED[file][name]["values"], EXPECTED[file][name]["shape"])


def with_header(header: object, data: bytes = b"") -> bytes:
    text = header.encode() if isinstance(header, str) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def save_safetensors(path: str, **arrays: Any) -> None:
    header, data = {}, b""
    for name, array in ((name, np.asarray(array)) for name, array in arrays.items()):
        offsets = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": TYPES[array.dtype.str], "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(with_header(header, data))


def pickled_text(text: str) -> bytes:
    return b"X" + struct.pack("<I", len(text)) + text.encode()


def pickled_tensor(shape: list[int], strides: list[int], offset: int = 0, key: str = "0") -> bytes:
    """The opcodes for a float32 tensor."""

    def number(value: int) -> bytes:
        return b"\x8a\x08" + struct.pack("<q", value)

    def numbers(values: list[int]) -> bytes:
        return b"(" + b"".join(map(number, values)) + b"t"

    storage = b"(" + pickled_text("storage") + b"ctorch\nFloatStorage\n" + pickled_text(key) + b"NNtQ"
    arguments = storage + number(offset) + numbers(shape) + numbers(strides)
    return b"ctorch._utils\n_rebuild_tensor_v2\n(" + arguments + b"\x89NtR"


def save_torch(path: str, opcodes: bytes, storage: bytes = bytes(24), byteorder: str = "little") -> None:
    records = {"data.pkl": b"\x80\x02" + opcodes + b".", "data/0": storage, "byteorder": byteorder.encode()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {**records, "version": b"3\n"}.items():
            archive.writestr(f"archive/{name}", content)


def table(tfev: Any, *args: object, **how: Any) -> list[dict[str, Any]]:
    """The rows of `tfev summarize ARGS -f jsonl`. JSON has NaN and infinity as text."""
    rows = [json.loads(line) for line in tfev("summarize", *args, "-f", "jsonl", **how).out.splitlines()]
    spelled = ("NaN", "Infinity", "-Infinity")
    return [{key: float(cell) if cell in spelled else cell for key, cell in row.items()} for row in rows]
