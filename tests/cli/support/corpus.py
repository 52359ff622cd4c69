"""Logs from real writers, and the tables that say what TensorBoard finds in them."""

from __future__ import annotations

import gzip
import os
from pathlib import Path

from support import ROOT
from support.binary import parse_csv

# Part of the project; its README describes each log.
WRITERS = ROOT / "tests" / "data" / "writers"

# Other projects' files, under their own licences, so not part of this one: events/, tables/ and arrays/.
PUBLIC = Path(os.environ.get("TFEV_CORPUS", ROOT.parent / "shared" / "corpus" / "public")).resolve()
PUBLIC_IS_MISSING = "the public corpus is not here; TFEV_CORPUS names its directory"


def logs_in(directory: Path) -> list[Path]:
    return sorted(path for path in directory.glob("*") if path.is_dir())


def expected_scalars(log: Path) -> list[dict[str, str]]:
    """Rows of run, tag, step, wall_time and value."""
    (table,) = log.parent.glob(f"{log.name}.scalars.csv*")
    data = table.read_bytes()
    return parse_csv((gzip.decompress(data) if table.suffix == ".gz" else data).decode())


def expected_tags(log: Path) -> list[dict[str, str]]:
    """Rows of run, tag, kind and count. Only the logs in WRITERS have them."""
    return parse_csv(log.with_suffix(".tags.csv").read_bytes().decode())
