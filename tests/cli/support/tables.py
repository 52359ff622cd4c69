"""Imports a table that a test gives as text, and reads the result with TensorBoard's protos."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from support import events
from support.binary import Tfev

# The extension says nothing of the format, and a file of one nameless series gives it the tag "loss".
FILE = Path("loss.txt")
LOSS = {"loss": [(10, 0.5), (20, 0.25)]}

Series = dict[str, list[tuple[int, float]]]


def save(table: str | bytes) -> Path:
    FILE.write_bytes(table.encode() if isinstance(table, str) else table)
    return FILE


def all_scalars(log: events.Where) -> Series:
    """By tag, or by RUN:TAG below the top."""
    return {
        tag if run == "." else f"{run}:{tag}": points
        for run in events.runs(log)
        for tag, points in events.scalars(Path(log, run)).items()
    }


def imported(tfev: Tfev, table: str | bytes, *options: object, note: str = "", **how: Any) -> Series:
    """All that "log" holds afterwards. The note must be on stderr."""
    assert note in tfev("import", save(table), "-o", "log", "--no-sync", *options, **how).err
    return all_scalars("log")


def refused(tfev: Tfev, table: str | bytes, *options: object) -> str:
    """The error, which must name the file. Nothing may have been written."""
    message = tfev("import", save(table), "-o", "log", *options, status=3).err.splitlines()[-1]
    assert message.startswith(f"tfev: {FILE}: ")
    assert list(events.snapshot(".")) == [str(FILE)]
    return message


def times(run: events.Where) -> list[float]:
    return [point.time for point in events.points(run)]
