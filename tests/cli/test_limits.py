"""Arrays and events past a limit are refused for that limit, before memory runs out."""

import gzip
import io
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest

from support import events as ev
from support.binary import SMALL_MACHINE

pytestmark = pytest.mark.memory


def npy(shape, data=b""):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "|u1", "fortran_order": False, "shape": shape})
    return header.getvalue() + data


def zip_that_claims(size):
    """Its directory gives that size for the one member."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("w.npy", npy((size - len(npy((size,))),)))
    data = bytearray(packed.getvalue())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    return data


@pytest.mark.parametrize(
    ("data", "command", "words"),
    [
        (npy((1,) * 33, b"1"), "summarize", "32 dimensions"),
        (zip_that_claims(3 * 10**9), "summarize", "stored bytes can hold"),
        (npy((8, 8), bytes(64)), "image --zoom 2049", "16392 by 16392 is past the limit"),
        (npy((1, 1001), bytes(1001)), "image --zoom 1000", "limit of 1000000 pixels a side"),
    ],
    ids=["dimensions", "inflated size", "pixels", "side"],
)
def test_an_array(tfev, data, command, words):
    Path("a").write_bytes(data)
    assert words in tfev(*command.split(), "a", "-o", "log", status=3, under=SMALL_MACHINE).err
    assert not Path("log").exists()


def test_text_that_inflates_past_what_is_read_whole(tfev):
    """Refusing takes as much memory as the limit, and room to grow to that."""
    Path("a.gz").write_bytes(gzip.compress(b"a" * 2**20) * 2000)
    result = tfev("text", "notes", "a.gz", "-o", "log", status=3, under=["prlimit", f"--as={1 << 30}"])
    assert "limit of 256 MiB" in result.err


def test_a_splatted_tensor(tfev):
    value = ev.tensor("w", np.float32(1), plugin=None)
    value.tensor.tensor_shape.dim.add(size=10**12)
    log = ev.write("log", ev.event(value))
    assert "limit for filling" in tfev("dump", log, "--kind", "tensor", status=4, under=SMALL_MACHINE).err


def test_an_event_of_too_many_values(tfev):
    log = ev.write("log", ev.event(*[ev.simple("x", 1)] * 1_000_001))
    assert "more values than the limit" in tfev("inspect", log, status=4, under=SMALL_MACHINE).err
