"""A zip or tar archive reads as the tree that it holds, and an event file may be compressed with zstd."""

import bz2
import gzip
import io
import lzma
import os
import random
import stat
import subprocess
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from support import events as ev
from support.binary import needs_library

NAME = ev.FILE_NAME
A = ev.frame(ev.version(), *ev.series("loss", [3, 2, 1]))
B = ev.frame(ev.version(), *ev.series("loss", [7, 8]))
TREE = {f"runs/a/{NAME}": A, f"runs/b/{NAME}": B, "runs/notes.txt": b"hello"}
POINTS = {"runs/a": [3, 2, 1], "runs/b": [7, 8]}

with_zstd = needs_library("zstd")


class Link(str):
    """In place of a member's content: the target of a symbolic link."""


def zstd(data, *options):
    return subprocess.run(["zstd", "-c", *options], input=data, capture_output=True, check=True).stdout


def tar(members, form=tarfile.PAX_FORMAT):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=form) as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            member = tarfile.TarInfo(name)
            if isinstance(content, Link):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFLNK if isinstance(content, Link) else stat.S_IFREG) << 16
            archive.writestr(member, content, method)
    return out.getvalue()


PACKERS = [
    pytest.param(zipped, id="zip"),
    pytest.param(lambda members: zipped(members, zipfile.ZIP_STORED), id="stored-zip"),
    pytest.param(tar, id="tar"),
    pytest.param(lambda members: gzip.compress(tar(members, tarfile.GNU_FORMAT)), id="tar.gz"),
    pytest.param(lambda members: zstd(tar(members)), id="tar.zst", marks=with_zstd),
]
in_every_form = pytest.mark.parametrize("pack", PACKERS)


def save(data, name="logs"):
    Path(name).write_bytes(data)
    return name


def curves(result):
    found = {}
    for row in result.rows:
        found.setdefault(row["run"], []).append(float(row["value"]))
    return found


@in_every_form
def test_the_runs_are_those_of_the_tree(tfev, pack):
    data = pack(TREE)
    for result in [tfev("dump", save(data)), tfev("dump", "-", stdin=data)]:
        assert (curves(result), result.err) == (POINTS, "")
    tfev("verify", "logs", "--lint")
    assert os.listdir() == ["logs"]


@in_every_form
def test_names_links_and_side_files(tfev, pack):
    deep = "é" * 60 + "/" + "d" * 200
    members = {
        f"./{NAME}.2": B,
        f"./{NAME}.1": A,
        f"{deep}//{NAME}": gzip.compress(A),
        f"{deep}/{NAME}.md5": b"0123",
        f"__MACOSX/._{NAME}": b"\0\5\x16\7\0\2\0\0Mac OS X        ",
        f".tfev-partial-1/{NAME}": A,
        "latest": Link(f"./{deep}"),
        f"one/{NAME}": Link(f"../{NAME}.2"),
        "one/up": Link(".."),
        "one/last.ckpt": Link("/elsewhere"),
    }
    result = tfev("dump", save(pack(members)))
    assert curves(result) == {".": [3, 2, 1, 7, 8], deep: [3, 2, 1], "latest": [3, 2, 1], "one": [7, 8]}
    assert "warning" not in result.err


@pytest.mark.parametrize("form", ["gnu", "pax", "ustar", "oldgnu", "v7"])
def test_the_forms_of_gnu_tar(tfev, form):
    long = "runs/" + "x" * (10 if form == "v7" else 90)
    os.link(ev.write_bytes("runs/a", A), ev.write_bytes(long, b"", "other").with_name(NAME))
    with open("runs/0.ckpt", "wb") as holes:
        for megabyte in range(9):
            holes.seek(megabyte << 16)
            holes.write(b"x")
    sparse = "" if form in ("ustar", "v7") else "--sparse"
    tfev.shell(f"tar --format={form} --sort=name {sparse} -czf logs runs")
    assert curves(tfev("dump", "logs")) == {"runs/a": [3, 2, 1], long: [3, 2, 1]}


def test_a_member_of_more_than_8_gib_is_passed_over(tfev):
    for form in [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT]:
        checkpoint = tarfile.TarInfo("model.pt")
        checkpoint.size = 9 << 30
        with open("logs", "wb") as archive:
            archive.write(checkpoint.tobuf(form))
            archive.seek(checkpoint.size, os.SEEK_CUR)
            archive.write(tar(TREE))
        assert curves(tfev("dump", "logs")) == POINTS


def test_a_later_member_replaces_an_earlier_one(tfev):
    assert curves(tfev("dump", save(tar([(NAME, A[:-5]), (NAME, A)])))) == {".": [3, 2, 1]}
    assert curves(tfev("dump", save(tar({f"a/{NAME}": A}) + tar({f"b/{NAME}": B})))).keys() == {"a", "b"}


def test_a_zip_from_windows(tfev):
    members = {name.replace("/", "\\"): content for name, content in TREE.items()}
    assert curves(tfev("dump", save(zipped(members)))) == POINTS


@in_every_form
def test_no_name_in_an_archive_leads_out_of_the_output(tfev, pack, tmp_path):
    outside = ev.write_bytes("outside", B).resolve()
    members = {f"../../up/{NAME}": A, f"/top/{NAME}": A, "link": Link(str(outside.parent))}
    result = tfev("merge", save(pack(members)), "-o", "deep/er/out")
    assert "logs/link: skipped: the link leads to nothing in the archive" in result.err
    assert ev.runs("deep/er/out") == ["__/__/up", "top"]
    assert sorted(os.listdir()) == ["deep", "logs", "outside"]
    tfev("check", "logs", "--finite", status=1)


def test_with_other_logs_and_as_a_baseline(tfev):
    ev.write_bytes("log/runs/a", A)
    ev.write_bytes("log/runs/b", B)
    save(zipped(TREE), "ci.zip")
    save(gzip.compress(tar({NAME: B})), "old.tgz")
    found = curves(tfev("dump", "ci.zip", "old.tgz", "log", "-r", "*a", "-r", "old*"))
    assert found == {"ci.zip/runs/a": [3, 2, 1], "log/runs/a": [3, 2, 1], "old.tgz": [7, 8]}
    tfev("diff", "log", "ci.zip")
    tfev("diff", "log/runs/a", "old.tgz", status=1)
    assert curves(tfev("dump", "ci.zip", "--follow")) == POINTS


@pytest.mark.threads
@in_every_form
def test_a_member_that_is_read_in_pieces(tfev, pack):
    data = ev.frame(*ev.series("x", range(100))) * 200
    save(pack({f"a/{NAME}": data, f"b/{NAME}": B}))
    assert curves(tfev("dump", "logs", "-j3")) == {"a": list(range(100)) * 200, "b": [7, 8]}


class TestRewriting:
    def test_what_is_not_copied_is_named(self, tfev):
        result = tfev("edit", save(zipped(TREE), "a.zip"), "--steps", "1:", "-o", "out")
        assert ev.scalars("out/runs/a") == {"loss": [(1, 2), (2, 1)]}
        assert "not copied: a.zip/runs/notes.txt" in result.err

    @in_every_form
    def test_not_in_place(self, tfev, pack):
        data = pack(TREE)
        assert "in an archive" in tfev("edit", save(data), "--steps", "1:", "-i", status=3).err
        assert Path("logs").read_bytes() == data

    @pytest.mark.parametrize("name", ["small.zip", "small.tar", "small.tar.gz", "small.tgz", "s.tar.zst"])
    def test_an_output_is_never_a_directory_named_like_an_archive(self, tfev, name):
        ev.write_bytes("log", A)
        for command in [["edit", "log", "--steps", "1:"], ["merge", "log"], ["scalar", "a=1"]]:
            assert "writes no archives" in tfev(*command, "-o", name, status=2).err
        assert os.listdir() == ["log"]
        tfev("scalar", "a=1", "-o", f"{name}/")
        tfev("scalar", "a=2", "-o", name)
        assert ev.scalars(name) == {"a": [(0, 1), (1, 2)]}


class TestDamage:
    """tests/unit/archive_test.c cuts and flips every byte."""

    @pytest.mark.parametrize("size", [1024, 1100, 1536 + len(B) - 1])
    @pytest.mark.parametrize("compress", [bytes, gzip.compress])
    def test_a_cut_tar_gives_what_it_has(self, tfev, size, compress):
        result = tfev("dump", save(compress(tar(TREE)[:size])), status=4)
        assert curves(result) == {"runs/a": [3, 2, 1], **({"runs/b": [7]} if size > 1536 else {})}
        assert f"logs: the tar archive is cut short at byte {size}" in result.err
        for judge in [["verify"], ["check", "--finite", "-r", "runs/a"]]:
            assert "damage: logs: the tar archive is cut short" in tfev(*judge, "logs", status=1).out

    def test_reading_goes_on_after_a_bad_header(self, tfev):
        result = tfev("dump", save(ev.flip(tar(TREE), 5)), status=4)
        assert curves(result) == {"runs/b": [7, 8]}
        assert "logs: the tar header at byte 0 is damaged" in result.err

    def test_a_bad_record_is_placed_in_its_member(self, tfev):
        result = tfev("dump", save(zipped({f"a/{NAME}": ev.flip(A, len(A) - 1)})), status=4)
        assert f"logs/a/{NAME}: " in result.err

    def test_a_cut_zip(self, tfev):
        assert "cut short" in tfev("dump", save(zipped(TREE)[:-30]), status=3).err

    @pytest.mark.parametrize("pack", [tar, lambda members: gzip.compress(tar(members))])
    def test_an_archive_in_the_place_of_an_event_file_makes_no_curve(self, tfev, pack):
        ev.write_bytes("log", pack(TREE))
        result = tfev("dump", "log", status=4)
        assert result.rows == [] and "tar archive" in result.err


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (lzma.compress(tar(TREE)), "`xz -d`"),
        (bz2.compress(tar(TREE)), "`bzip2 -d`"),
        (b"7z\xbc\xaf\x27\x1c\0\4" + A + B, "`7z x`"),
        (b"Rar!\x1a\x07\0" + A + B, "`unrar x`"),
        (zipped(TREE, zipfile.ZIP_BZIP2), "`7z x`"),
        (zipped({"logs.tar.gz": gzip.compress(tar(TREE))}), "the archive logs.tar.gz, which `unzip` unpacks"),
        (tar({"notes.txt": b"hello"}), "no event file in this archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_named(tfev, data, words):
    result = tfev("dump", save(data), status=3)
    assert words in result.err and result.rows == []


@in_every_form
def test_import_refers_to_merge(tfev, pack):
    assert "`tfev merge`" in tfev("import", save(pack(TREE)), "-o", "log", status=3).err


def test_an_npz_file_is_no_archive_of_logs(tfev):
    np.savez("a.npz", loss=[1, 2])
    assert "import it first" in tfev("dump", "a.npz", status=3).err


class TestLimits:
    def test_a_path(self, tfev):
        assert "limit of 4096 bytes" in tfev("dump", save(tar({"a/" * 2100 + NAME: A})), status=3).err

    def test_links_that_multiply(self, tfev):
        name = "x" * 200
        members = {f"{level}/{name}{side}": Link(f"../{level + 1}") for level in range(40) for side in "ab"}
        assert "with its links followed" in tfev("dump", save(tar(members)), "-q", status=3).err

    @with_zstd
    def test_the_inflated_size(self, tfev):
        member = tarfile.TarInfo(NAME)
        member.size = 1 << 40
        save(zstd(member.tobuf()) + zstd(bytes(8 << 20)) * 40)
        assert "limit of 1032 times its size" in tfev("dump", "logs", status=3).err

    @with_zstd
    def test_the_window_of_zstd(self, tfev):
        assert "`zstd -d --long=31`" in tfev("dump", save(zstd(A, "--long=28")), status=3).err


@with_zstd
class TestZstd:
    def test_an_event_file(self, tfev):
        skippable = b"\x50\x2a\x4d\x18\4\0\0\0...."
        for data in [zstd(A), skippable + zstd(A[:50]) + zstd(b"") + zstd(A[50:], "--no-check")]:
            path = ev.write_bytes("log", data, f"{NAME}.zst")
            for result in [tfev("dump", "log"), tfev("dump", path), tfev("dump", "-", stdin=data)]:
                assert (curves(result), result.err) == ({".": [3, 2, 1]}, "")
        tfev("diff", "log", path)
        assert "unzstd" in tfev("verify", "--lint", "log", status=1).out

    def test_a_cut_file_gives_its_whole_blocks(self, tfev):
        noise = random.Random(0)
        events = [ev.event(ev.simple("x", i), ev.text("t", noise.randbytes(9000).hex())) for i in range(20)]
        ev.write_bytes("log", zstd(ev.frame(*events))[:-10])
        result = tfev("dump", "log", status=4)
        assert curves(result) == {".": list(range(14))}  # Those in two blocks of 128 KiB.
        assert "zstd data is cut short" in result.err

    def test_the_original_beside_it_is_not_doubled(self, tfev):
        ev.write_bytes("log", A)
        ev.write_bytes("log", zstd(A), f"{NAME}.zst")
        result = tfev("dump", "log")
        assert curves(result) == {".": [3, 2, 1]} and "compressed copy" in result.err

    def test_a_table(self, tfev):
        tfev("import", save(zstd(b"step,loss\n1,5\n"), "a.csv.zst"), "-o", "log")
        assert ev.scalars("log") == {"loss": [(1, 5)]}


def test_without_libzstd_the_package_is_named(bare):
    for log in [save(zstd(tar(TREE))), ev.write_bytes("log", zstd(A)).parent]:
        assert "libzstd-dev" in bare("dump", log, status=3).err
    assert curves(bare("dump", save(zipped(TREE)))) == POINTS


def test_another_method_matters_only_for_a_member_that_is_read(tfev):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write(ev.write("run", *ev.series("x", [7])))
        archive.writestr("run/model.pt", b"weights", zipfile.ZIP_BZIP2)
    assert tfev("get", "a.zip", "last(x)").lines == ["7"]
