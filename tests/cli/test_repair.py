"""repair: every intact record stays, and each lost range is listed."""

import gzip
import math
import os
import zlib

import pytest

from support import events as ev

EVENTS = ev.series("x", range(6))
BEFORE, LOST, AFTER = ev.frame(ev.version(), *EVENTS[:2]), ev.frame(EVENTS[2]), ev.frame(*EVENTS[3:])
BAD_TAG = ev.scalar("caf?", 7).SerializeToString().replace(b"caf?", b"caf\xe9")

DAMAGE = {
    "flipped payload bit": ev.flip(LOST, len(LOST) - 6),
    "flipped length": ev.flip(LOST, 0),
    "zeros from NFS": bytes(4096),
    "redirected text": b"Epoch 2/10: loss 0.25\n" * 5,
    "torn record": LOST[:-9],
    "torn record that claims to pass the end": ev.header(10**6) + b"abc",
    "good checksums around no event": ev.frame(b"\xff\xff"),
}


def repaired(run="out"):
    (path,) = ev.files(run)
    return path.read_bytes()


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_in_the_middle(tfev, name):
    path = ev.write_bytes("log", BEFORE + DAMAGE[name] + AFTER)
    result = tfev("repair", "log", "-o", "out", status=4)
    assert repaired() == BEFORE + AFTER
    assert f"{path}: byte {len(BEFORE)} to {len(BEFORE + DAMAGE[name])}: " in result.err
    assert "kept 5 points" in result.err and f"dropped {len(DAMAGE[name])} unreadable bytes" in result.err


def test_an_intact_log_is_copied(tfev):
    ev.write_bytes("log", BEFORE + AFTER)
    assert "dropped nothing" in tfev("repair", "log", "-o", "out").err
    assert repaired() == BEFORE + AFTER


@pytest.mark.parametrize(("command", "status"), [("repair", 4), ("edit", 0), ("merge", 0)])
def test_only_repair_counts_an_unfinished_last_record_as_a_loss(tfev, command, status):
    ev.write_bytes("log", BEFORE + LOST[:20])
    assert "unfinished" in tfev(command, "log", "-o", "out", status=status).err
    assert repaired() == BEFORE


def test_a_cut_gzip(tfev):
    packed = gzip.compress(ev.frame(ev.version(), *ev.series("x", range(3000))))
    path = ev.write_bytes("log", packed[: len(packed) // 2])
    tfev("repair", "log", "-o", "out", status=4)
    expected = ev.records(zlib.decompressobj(31).decompress(path.read_bytes()), torn_tail=True)
    assert ev.records("out") == expected and 1000 < len(expected) < 2000


def test_a_lost_version_event_is_replaced(tfev):
    ev.write_bytes("log", ev.flip(BEFORE, 20))
    tfev("repair", "log", "-o", "out", status=4)
    version, *rest = ev.read("out")
    assert (version.file_version, rest) == ("brain.Event:2", EVENTS[:2])


def test_tags_and_times_that_stop_tensorboard_are_mended(tfev):
    ev.write("log", EVENTS[1], ev.scalar("x", 2, 2, time=math.nan), BAD_TAG)
    result = tfev("repair", "log", "-o", "out")
    assert ev.read("out")[1:] == [EVENTS[1], ev.scalar("x", 2, 2, time=ev.T0 + 1), ev.scalar("café", 7)]
    assert "mended 1 tag" in result.err and "1 wall time" in result.err


@pytest.mark.parametrize("where", [["-o", "out"], ["--in-place"]], ids=["copy", "in place"])
def test_tensorboard_shows_a_repaired_log(tfev, board, where):
    os.utime(ev.write_bytes("log", BEFORE + ev.frame(BAD_TAG) + b"".join(DAMAGE.values()) + AFTER), (0, 0))
    tfev("repair", "log", *where, status=4)
    shown = board("out" if "out" in where else "log").scalars()
    assert shown == {"x": [(step, step) for step in [0, 1, 3, 4, 5]], "café": [(0, 7)]}


def test_resynchronising_is_not_quadratic(tfev):
    """Checking the payload that each of these headers claims would mean reading two terabytes."""
    headers = ev.header(5_000_000) * 800_000
    ev.write_bytes("log", BEFORE + headers + AFTER)
    tfev("repair", "log", "-o", "out", status=4)
    assert repaired() == BEFORE + AFTER


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_compressed_file_does_not_stop_the_repair_of_the_others(tfev, is_damaged):
    packed = gzip.compress(BEFORE + b"junk" * is_damaged + AFTER)
    path = ev.write_bytes("log", packed, name="1.tfevents.gz")
    os.utime(ev.write_bytes("log", BEFORE + b"stray" + AFTER, name="2.tfevents"), (0, 0))
    os.utime(path, (0, 0))
    assert "gunzip" in tfev("repair", "log", "-i", "--steps", "1:", status=3).err

    said = tfev("repair", "log", "-i", status=4).err
    assert ("not repaired: log/1.tfevents.gz" in said) == is_damaged and "5 unreadable bytes" in said
    assert (path.read_bytes(), (path.parent / "2.tfevents").read_bytes()) == (packed, BEFORE + AFTER)
