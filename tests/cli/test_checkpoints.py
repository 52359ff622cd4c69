"""Reading safetensors and the files of torch.save."""

import gzip
import json
import lzma
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from support import events as ev
from support.arrays import STATISTICS, Written, assert_histogram_of, buckets, noise, refusal
from support.checkpoints import (
    DATA,
    EXPECTED,
    pickled_tensor,
    pickled_text,
    save_safetensors,
    save_torch,
    table,
    values_of,
    with_header,
)

PIECE = 1 << 22  # Elements. A larger tensor is measured in pieces.
TENSOR = pickled_tensor([2, 3], [3, 1])


def exactly(value):
    return pytest.approx(value, rel=1e-11, abs=1e-15, nan_ok=True)


def names(tfev, *args):
    return [row["name"] for row in table(tfev, *args)]


@pytest.mark.parametrize("file", EXPECTED)
class TestAsTorchReadsThem:
    def test_names_types_shapes_and_statistics(self, tfev, file):
        rows = table(tfev, DATA / file, "--stats", "norm,mean,std")
        assert sorted(row["name"] for row in rows) == sorted(EXPECTED[file])
        for row in rows:
            expected = EXPECTED[file][row["name"]]
            assert (row["dtype"], row["shape"]) == (expected["dtype"], expected["shape"])
            for statistic in ["norm", "mean", "std"]:
                assert row[statistic] == exactly(expected[statistic]), row

    def test_every_element_in_its_place(self, tfev, file):
        np.savez("expected.npz", **{name: values_of(file, name) for name in EXPECTED[file]})
        assert tfev("diff", DATA / file, "expected.npz", "--exclude", "empty").out == ""


class TestFormats:
    def test_histograms_and_pictures(self, tfev):
        written = Written(tfev, "histogram", DATA / "types.safetensors")
        for name in EXPECTED["types.safetensors"]:
            assert_histogram_of(written.histograms[name], values_of("types.safetensors", name))
        picture = Written(tfev, "image", DATA / "views.pt", "--key", "transposed", "--range=-9:9")
        expected = (values_of("views.pt", "transposed") + 9) / 18 * 255
        assert np.abs(picture.pixels("transposed") - expected).max() <= 1

    @pytest.mark.parametrize("file", ["types.safetensors", "views.pt", "views-legacy.pt"])
    def test_from_a_pipe(self, tfev, file):
        rows = table(tfev, "-", stdin=(DATA / file).read_bytes())
        assert {row["name"] for row in rows} == set(EXPECTED[file])

    @pytest.mark.parametrize("file", ["exported.safetensors", "views.pt", "views-legacy.pt"])
    def test_compressed(self, tfev, file):
        data = (DATA / file).read_bytes()
        Path(f"{file}.gz").write_bytes(gzip.compress(data))
        tfev("check", f"{file}.gz", "--finite")
        tfev("diff", f"{file}.gz", DATA / file)
        assert "this is a checkpoint" in tfev("dump", f"{file}.gz", status=3).err
        assert "`gzip -d`" in tfev("summarize", "-", "-f", "csv", stdin=gzip.compress(data), status=3).err

        Path(f"{file}.gz").write_bytes(gzip.compress(data)[:-9])
        assert "cut short" in tfev("check", f"{file}.gz", status=3).err
        Path(f"{file}.xz").write_bytes(lzma.compress(data, preset=0))
        assert "`xz -d`" in tfev("check", f"{file}.xz", status=3).err

    def test_a_module_has_the_order_of_its_state_dict(self, tfev):
        assert names(tfev, DATA / "module.pt") == list(EXPECTED["module.pt"])

    def test_a_bare_tensor_is_named_after_its_file(self, tfev):
        assert names(tfev, DATA / "bare.pt") == ["bare"]

    def test_unknown_classes_are_inert_and_hide_no_tensor(self, tfev):
        by_class = ["by_class/torch.nn.modules.linear.Linear", "by_class/-5", "by_class/2"]
        assert names(tfev, DATA / "objects.pt") == ["weight", "state/best", *by_class, "loop/0"]
        assert not Path("made-by-the-pickle").exists()

    @pytest.mark.parametrize("protocol", [2, 4, 5])
    def test_numpy_arrays(self, tfev, protocol):
        base = np.arange(24).reshape(2, 3, 4) * 10.0
        np.savez(
            "a.npz", plain=base, big=base, fortran=base, turned=base.transpose(1, 2, 0), empty=base[:0, 0, :2]
        )
        tfev("diff", DATA / f"numpy-protocol{protocol}.pt", "a.npz")
        assert names(tfev, DATA / f"numpy-protocol{protocol}.pt") == ["plain", "big", "fortran", "turned"]

    def test_no_nan_hides_outside_the_state_dict(self, tfev):
        findings = tfev("check", DATA / "strays.pt", "--finite", "-f", "jsonl", status=1).jsonl
        assert {row["tag"] for row in findings if row["status"] == "fail"} == {
            *["net/0.average", "net/0.history/loss/0", "net/scale", "net/0.weight/main_grad"],
            *["means", "boxed/4/0", "waves", "keyed/0:key"],
        }
        assert names(tfev, DATA / "strays.pt") == ["net/0.weight", "net/0.bias"]
        assert names(tfev, DATA / "strays.pt", "--key", "means", "--key", "*.average") == [
            "net/0.average",
            "means",
        ]
        tfev("check", DATA / "module.pt", "--finite")  # Its mask is infinite.

    @pytest.mark.parametrize(("packing", "said"), [("zip", "torch.export"), ("tar", "`tar -xf`")])
    def test_another_archive_under_the_name_of_a_checkpoint(self, tfev, packing, said):
        Path(shutil.make_archive("packed", packing, DATA / "sharded")).rename("a.pt")
        assert said in tfev("check", "a.pt", status=3).err

    def test_a_folder_with_model_pt(self, tfev):
        Path("step-5").mkdir()
        shutil.copy(DATA / "tar.pt", "step-5/model.pt")
        assert [(row["name"], row["step"]) for row in table(tfev, "step-5")] == [("weight", 5), ("part", 5)]
        assert "this is a checkpoint" in tfev("dump", "step-5/model.pt", status=3).err

    def test_zipped_again_with_compression(self, tfev):
        with (
            zipfile.ZipFile(DATA / "views.pt") as old,
            zipfile.ZipFile("a.pt", "w", zipfile.ZIP_DEFLATED) as new,
        ):
            for name in old.namelist():
                new.writestr(name, old.read(name))
        tfev("diff", "a.pt", DATA / "views.pt")

    def test_big_endian(self, tfev):
        save_torch("a.pt", TENSOR, np.arange(6, dtype=">f4").tobytes(), "big")
        assert table(tfev, "a.pt", "--stats", "mean")[0]["mean"] == 2.5

    def test_a_long_legacy_pickle(self, tfev):
        data = (DATA / "views-legacy.pt").read_bytes()
        at = data.index(b"\x80\x02}", 100) + 2
        Path("a.pt").write_bytes(data[:at] + pickled_text("x" * 300_000) + b"0" + data[at:])
        tfev("diff", "a.pt", DATA / "views.pt")

    @pytest.mark.parametrize(
        ("file", "kinds"),
        [
            ("unreadable.safetensors", ["C64", "F4"]),
            ("unreadable.pt", ["complex64", "sparse", "quantized", "meta", "neg"]),
        ],
    )
    def test_an_unreadable_type_is_named(self, tfev, file, kinds):
        written = Written(tfev, "histogram", DATA / file)
        gate = tfev("check", DATA / file, "--finite", status=1).out
        assert written.tags == {"weight"}
        assert all(
            f'"{kind}", which tfev cannot read' in text for kind in kinds for text in (written.err, gate)
        )
        tfev("check", DATA / file, "--finite", "--tag", "weight")

    @pytest.mark.parametrize("command", ["summarize a.pt -f csv", "check a.pt", "diff a.pt a.pt"])
    @pytest.mark.parametrize(
        ("content", "said"),
        [
            (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "Git LFS pointer"),
            (b"\x89HDF\r\n\x1a\n" + bytes(100), "HDF5"),
            ((DATA / "script.pt").read_bytes(), "TorchScript"),
            (b"\x80\x04\x95\x02" + bytes(7) + b"}.", "Python pickle"),
        ],
        ids=["lfs", "hdf5", "script", "pickle"],
    )
    def test_other_files_are_named(self, tfev, command, content, said):
        Path("a.pt").write_bytes(content)
        assert said in tfev(*command.split(), status=3).err


class TestShards:
    @pytest.fixture(autouse=True)
    def copy(self, own_directory):
        shutil.copytree(DATA / "sharded", "ckpt")
        self.index = Path("ckpt/model.safetensors.index.json")
        self.second = Path("ckpt/model-00002-of-00002.safetensors")

    def test_by_index_or_one_by_one(self, tfev):
        assert set(names(tfev, self.index)) == set(EXPECTED["sharded"])
        written = Written(tfev, "histogram", *sorted(Path("ckpt").glob("*.safetensors")))
        assert written.steps == {name: [0] for name in EXPECTED["sharded"]}

    def test_a_shard_that_is_missing_cut_or_a_pointer(self, tfev):
        self.second.write_bytes(self.second.read_bytes()[:-1])
        assert f"{self.second}: the header accounts for" in tfev("check", "ckpt", status=3).err
        self.second.write_text("version https://git-lfs.github.com/spec/v1\n")
        assert f"{self.second}: the file is a Git LFS pointer" in tfev("check", "ckpt", status=3).err
        self.second.unlink()
        assert f"{self.second}: No such file" in tfev("check", "ckpt", status=3).err

    def test_shards_without_an_index(self, tfev):
        self.index.unlink()
        assert "no one index" in tfev("check", "ckpt", status=3).err
        self.second.unlink()
        assert "but no index" in tfev("check", "ckpt", status=3).err

    @pytest.mark.parametrize(
        ("shard", "said"),
        [
            ("model-00001-of-00002.safetensors", 'no array "lost"'),
            ("../a.safetensors", "not in the folder"),
            (3, 'no file for "lost"'),
        ],
    )
    def test_a_wrong_index(self, tfev, shard, said):
        self.index.write_text(json.dumps({"weight_map": {"lost": shard}}))
        assert said in refusal(tfev, "summarize", "ckpt")


def entry(**changes):
    return {"dtype": "F32", "shape": [2], "data_offsets": [0, 8], **changes}


class TestDamage:
    @pytest.mark.parametrize(
        ("header", "said"),
        [
            ({"a": entry(shape=[3])}, "takes 12 bytes, but the offsets span 8"),
            ({"a": entry(shape=[-2])}, "shape is malformed"),
            ({"a": entry(shape=[2**40, 2**40])}, "too large"),
            ({"a": entry(data_offsets=[8, 0])}, "data_offsets"),
            ({"a": entry(dtype=4)}, "no dtype"),
            ({"a": entry(), "b": entry()}, "overlaps"),
            ({"a": entry(shape=[1], data_offsets=[4, 8])}, "after a gap"),
            ({"a": entry(shape=[1], data_offsets=[0, 4])}, "accounts for"),
            (f'{{"a": {json.dumps(entry())}, "a": {json.dumps(entry())}}}', "twice"),
            ('{"a": ', "the safetensors header"),
            (f'{{"a": {json.dumps(entry())},}}', "a comma with nothing after it"),
            (f'{{"a": {json.dumps(entry())}}} x', "not valid JSON"),
            ('{"__metadata__":\n\n{"a" 1}}', "line 3"),
        ],
    )
    def test_a_wrong_header(self, tfev, header, said):
        Path("a.safetensors").write_bytes(with_header(header, bytes(8)))
        assert said in refusal(tfev, "summarize", "a.safetensors")

    @pytest.mark.parametrize(
        ("opcodes", "said"),
        [
            (pickled_tensor([2, 3], [3, 1], offset=1), "beyond its storage of 6 elements"),
            (pickled_tensor([3, 3], [2**63 - 1, 1]), "beyond its storage"),
            (pickled_tensor([2], [-1]), "malformed"),
            (pickled_tensor([2], [1], key="7"), 'storage "7" is not in the file'),
            (TENSOR + b"\x85" * 200, "nested deeper than the limit of 100"),
            (TENSOR + b"q\x00h\x00\x86" * 60, "shared references expand past the limit"),
            (b"h\x05", "byte 2: the pickle is damaged"),
            (b"Nr\xff\xff\xff\xff", "memo entry"),
            (b"\xff", "opcode 0xFF"),
        ],
        ids=range(9),
    )
    def test_a_wrong_pickle(self, tfev, opcodes, said):
        save_torch("a.pt", opcodes)
        assert said in refusal(tfev, "summarize", "a.pt")

    def test_shared_references_without_tensors_cost_nothing(self, tfev):
        save_torch("a.pt", b"]" + b"q\x00h\x00\x86" * 60 + TENSOR + b"\x86")
        assert names(tfev, "a.pt") == ["1"]

    def test_many_objects_are_no_repeats(self, tfev):
        attributes = b"}(" + b"K\x00N" * 50 + b"u"
        save_torch("a.pt", b"(" + (b"cmodule\nClass\n)\x81" + attributes + b"b") * 3000 + TENSOR + b"t")
        assert names(tfev, "a.pt") == ["3000"]

    def test_an_empty_file(self, tfev):
        Path("a.safetensors").touch()
        assert "is empty" in refusal(tfev, "summarize", "a.safetensors")

    def test_a_huge_expansion_is_not_read(self, tfev):
        save_torch("a.pt", pickled_tensor([2**40], [0]))
        assert "expanded" in tfev("check", "a.pt", status=1).out


def bfloat16(values):
    bits = values.astype("f4").view("u4") & 0xFFFF0000
    return (bits >> 16).astype("<u2").view("V2"), bits.view("f4")


@pytest.fixture(scope="module")
def large():
    return noise(PIECE + 1001)


class TestLargeTensors:
    """Counting bit patterns, and measuring in pieces, against NumPy."""

    @pytest.mark.parametrize("dtype", ["bfloat16", "f2", "i1"])
    def test_bit_patterns(self, tfev, dtype):
        values = noise(70_003) * 10
        stored, values = bfloat16(values) if dtype == "bfloat16" else [values.astype(dtype)] * 2
        save_safetensors("a.safetensors", w=stored)
        wanted = [each for each in STATISTICS if each != "batch_var"]
        [row] = table(tfev, "a.safetensors", "--stats", ",".join(wanted))
        for each in wanted:
            assert row[each] == exactly(STATISTICS[each](values.astype("f8"))), each
        assert_histogram_of(Written(tfev, "histogram", "a.safetensors").histograms["w"], values)

    def test_every_pattern_of_float16(self, tfev):
        values = np.arange(1 << 16, dtype="u2").view("f2")
        save_safetensors("a.safetensors", w=values)
        assert_histogram_of(Written(tfev, "histogram", "a.safetensors").histograms["w"], values)
        assert "2046 NaN and 2 infinite of 65536" in tfev("check", "a.safetensors", status=1).out

    @pytest.mark.parametrize("dtype", ["bfloat16", "f4"])
    def test_pieces(self, tfev, large, dtype):
        stored, values = bfloat16(large) if dtype == "bfloat16" else (large, large)
        values = values.astype("f8")
        save_safetensors("a.safetensors", w=stored)
        command = ["summarize", "a.safetensors", "--stats", "histogram,std", "--time", 1]
        alone, threaded = (Written(tfev, *command, "--buckets", 7, f"-j{count}") for count in (1, 3))
        assert alone.histograms == threaded.histograms
        assert alone.scalars == {"w/std": ev.f32(values.std())}
        assert [count for _, count in buckets(alone.histograms["w"])] == np.histogram(values, 7)[0].tolist()
        assert sum(Written(tfev, *command).histograms["w"].bucket) == values.size

    def test_pieces_of_a_pair(self, tfev, large):
        changed = large.copy()
        changed[[5, PIECE + 7]] = [large[5] + 1, 100]
        save_safetensors("a.safetensors", w=changed)
        np.savez("b.npz", w=large)
        gaps = changed.astype("f8") - large
        [row] = table(tfev, "a.safetensors", "--against", "b.npz")
        assert (row["delta_norm"], row["delta_max"]) == exactly((np.linalg.norm(gaps), gaps.max()))
        said = tfev("diff", "a.safetensors", "b.npz", status=1).out
        assert f"2 of {large.size} values differ; the worst is 100 at index ({PIECE + 7},)" in said

    @pytest.mark.parametrize("files", [("a.safetensors", "b.npz"), ("b.npz", "a.safetensors")])
    def test_a_pair_in_different_orders(self, tfev, files):
        values = (np.arange(2 * 2100 * 1001, dtype="u4") % 101).astype("i1").reshape(2100, 1, 2, 1001)
        np.savez("b.npz", w=np.asfortranarray(values))
        values[[3, 2099], 0, 1, [1000, 7]] += np.array([1, 2], "i1")
        save_safetensors("a.safetensors", w=values)
        said = tfev("diff", *files, status=1).out
        assert f"2 of {values.size} values differ" in said
        assert "at index (2099, 0, 1, 7)" in said
        assert table(tfev, files[0], "--against", files[1])[0]["delta_norm"] == 5**0.5

        data = bytearray(Path("b.npz").read_bytes())
        data[1000] ^= 1
        Path("b.npz").write_bytes(data)
        assert "CRC" in tfev("diff", *files, status=3).err

    def test_the_checksum_covers_all_pieces(self, tfev):
        values = np.zeros(PIECE + 9, "f2")
        values[PIECE + 2] = np.nan
        np.savez("a.npz", w=values)
        assert f"the first at index ({PIECE + 2},)" in tfev("check", "a.npz", status=1).out
        data = bytearray(Path("a.npz").read_bytes())
        data[1000] ^= 1
        Path("a.npz").write_bytes(data)
        assert "CRC" in tfev("check", "a.npz", status=3).err
