"""Writes .wandb files byte by byte, in the layouts of clients that can no longer be installed."""

import json
import struct
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

HEADER = b":W&B\xe1\xbe\x00"
BLOCK = 32768
FULL, FIRST, MIDDLE, LAST = 1, 2, 3, 4


def varint(number: int) -> bytes:
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def items(number: int, values: Mapping[Any, Any]) -> bytes:
    """A tuple is a nested key, and bytes are JSON already."""

    def item(key: Any, value: Any) -> bytes:
        keys = b"".join(field(2, part) for part in key) if isinstance(key, tuple) else field(1, key)
        return keys + field(16, value if isinstance(value, bytes) else json.dumps(value))

    return b"".join(field(number, item(key, value)) for key, value in values.items())


def run(run_id: str, name: str = "", start: int = 1000, settings: Mapping[Any, Any] | None = None) -> bytes:
    parts = [field(1, run_id), field(4, items(1, settings or {})), field(8, name), field(17, field(1, start))]
    return field(17, b"".join(parts))


def config(updates: Mapping[Any, Any], removals: Mapping[Any, Any] | None = None) -> bytes:
    return field(5, items(1, updates) + items(2, removals or {}))


def history(values: Mapping[Any, Any], step: int | None = None) -> bytes:
    return field(2, items(1, values) + (b"" if step is None else field(2, field(1, step))))


def stats(seconds: int, values: Mapping[Any, Any]) -> bytes:
    return field(7, field(2, field(1, seconds)) + items(3, values))


def console(size: int) -> bytes:
    return field(13, field(3, b"x" * size))


def chunk(kind: int, payload: bytes) -> bytes:
    return struct.pack("<IHB", zlib.crc32(bytes([kind]) + payload), len(payload), kind) + payload


def frame(*records: bytes, first_block: int = 0) -> bytes:
    """Blocks are counted from the offset `first_block`."""
    data = bytearray(HEADER)
    for record in records:
        rest, is_first = record, True
        while is_first or rest:
            left = BLOCK - (len(data) - first_block) % BLOCK
            if left < 7:
                data += bytes(left)
                continue
            payload, rest = rest[: left - 7], rest[left - 7 :]
            data += chunk((FIRST if is_first else MIDDLE) if rest else (FULL if is_first else LAST), payload)
            is_first = False
    return bytes(data)


def write(path: str | Path, *records: bytes, first_block: int = 0) -> Path:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(frame(*records, first_block=first_block))
    return Path(path)
