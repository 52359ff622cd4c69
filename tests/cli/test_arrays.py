"""Reading npz and npy files, and the options that summarize, histogram and image share."""

import io
import pickle
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

from support import events as ev
from support.arrays import (
    STATISTICS,
    USUAL,
    Written,
    assert_histogram_of,
    close_to,
    noise,
    random_bytes,
    refusal,
    statistics,
    steps,
)

EVERYTHING = ["--stats", ",".join(["histogram", *STATISTICS])]
COMMANDS = ["summarize", "histogram", "image"]


def assert_summarizes(tfev, arrays, *args, **how):
    """batch_var is among the statistics, and depends on the order in which the elements are read."""
    written = Written(tfev, "summarize", *args, *EVERYTHING, **how)
    assert set(written.histograms) == set(arrays)
    expected = {}
    for name, array in arrays.items():
        assert_histogram_of(written.histograms[name], array)
        expected |= statistics(name, array)
    assert written.scalars == close_to(expected)
    return written


def npy(array, **options):
    out = io.BytesIO()
    np.lib.format.write_array(out, np.asarray(array), **options)
    return out.getvalue()


def npy_with_header(header, data=b""):
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + data


def write_zip(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile("a.npz", "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


class TestFormats:
    ARRAYS = {"w": noise(300, 250), "conv/b": noise(7, seed=1)}

    @pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
    @pytest.mark.parametrize("source", ["a.npz", "-"])
    def test_stored_and_deflated_from_a_file_or_a_pipe(self, tfev, save, source):
        save("a.npz", **self.ARRAYS)
        assert_summarizes(tfev, self.ARRAYS, source, stdin=Path("a.npz").read_bytes())

    @pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
    def test_saved_to_a_pipe_so_with_sizes_after_the_data(self, tfev, save):
        class Pipe(io.BytesIO):
            def seek(self, *_):
                raise OSError

        save(pipe := Pipe(), **self.ARRAYS)
        assert pipe.getvalue()[6] & 8
        assert_summarizes(tfev, self.ARRAYS, "-", stdin=pipe.getvalue())

    def test_zip64(self, tfev, monkeypatch):
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
        np.savez_compressed("a.npz", **self.ARRAYS)
        assert b"PK\6\6" in Path("a.npz").read_bytes()
        assert_summarizes(tfev, self.ARRAYS, "a.npz")

    @pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
    def test_npy_is_named_after_its_file(self, tfev, version):
        Path("w.npy").write_bytes(npy(noise(4, 5), version=version))
        assert_summarizes(tfev, {"w": noise(4, 5)}, "w.npy")

    def test_header_from_python_2(self, tfev):
        header = "{'shape': (2L, 1L), 'fortran_order': False, 'descr': '|u1'}\n"
        assert_summarizes(tfev, {"stdin": [[3], [5]]}, "-", stdin=npy_with_header(header, b"\3\5"))

    @pytest.mark.parametrize("byte_order", "<>")
    @pytest.mark.parametrize("order", "CF")
    def test_every_numeric_dtype(self, tfev, byte_order, order):
        rng = np.random.default_rng(0)
        arrays = {"b1": noise(5, 3, 4) > 0}
        for code in ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]:
            limits = np.iinfo(code)
            arrays[code] = rng.integers(limits.min, limits.max, (5, 3, 4), code, endpoint=True)
            arrays[code][0, 0, :2] = limits.min, limits.max
        arrays |= {code: noise(5, 3, 4).astype(code) for code in ["f2", "f4", "f8"]}
        np.savez("a.npz", **{code: x.astype(byte_order + code, order) for code, x in arrays.items()})
        assert_summarizes(tfev, arrays, "a.npz")

    def test_every_float16(self, tfev):
        np.save("h.npy", halves := np.arange(2**16, dtype="u2").view("f2"))
        assert_histogram_of(Written(tfev, "histogram", "h.npy").histograms["h"], halves)

    def test_void_is_bfloat16_only_if_the_user_says_so(self, tfev):
        upper_halves = (noise(6, 5).view("u4") >> 16).astype("u2")
        np.savez("a.npz", w=upper_halves.view("V2"))
        assert "--dtype bfloat16" in refusal(tfev, "summarize", "a.npz")
        assert_summarizes(
            tfev, {"w": (upper_halves.astype("u4") << 16).view("f4")}, "a.npz", "--dtype=bfloat16"
        )

    def test_what_is_not_numbers_is_skipped_with_a_note(self, tfev):
        others = {
            "strings": np.array(["a"]),
            "complex": np.array([1j]),
            "dates": np.array(["2020"], "M8[s]"),
            "records": np.zeros(2, [("a]", "f4"), ("b", "i4", (2,))]),
            "empty": np.zeros((0, 3)),
        }
        np.savez("a.npz", **others, w=[1, 2])
        notes = assert_summarizes(tfev, {"w": [1, 2]}, "a.npz").err.splitlines()
        assert len(notes) == len(others)
        assert all(f'"{name}"' in note and note.count(name) >= 2 for name, note in zip(others, notes))

    def test_a_pickle_is_never_interpreted(self, tfev):
        class Trap:
            def __reduce__(self):
                return open, ("sprung", "w")

        np.savez("a.npz", info=np.array([Trap()]), w=[1, 2])
        assert '"info": it holds pickled' in assert_summarizes(tfev, {"w": [1, 2]}, "a.npz").err
        assert not Path("sprung").exists()

    def test_other_files_in_the_zip_are_skipped(self, tfev):
        write_zip({"meta.json": "{}", "w.npy": npy([1, 2]), "__MACOSX/._w.npy": b"\0\5\26\7"})
        assert_summarizes(tfev, {"w": [1, 2]}, "a.npz")


@pytest.mark.parametrize("command", COMMANDS)
class TestDamage:
    @pytest.mark.parametrize("options", [[], ["--slice", ":2"]])
    def test_bad_checksum_also_beyond_the_slice(self, tfev, command, options):
        np.savez("a.npz", good=random_bytes(5, 5), bad=random_bytes(600, 500))
        Path("a.npz").write_bytes(ev.flip(Path("a.npz").read_bytes(), 290_000))
        assert 'a.npz: array "bad": its CRC' in refusal(tfev, command, "a.npz", *options)

    def test_new_only_does_not_read_old_arrays_again(self, tfev, command):
        for step in (1, 2):
            np.savez(f"a-{step}.npz", w=random_bytes(50, 50))
        tfev(command, "a-1.npz", "-o", "log")
        Path("a-1.npz").write_bytes(ev.flip(Path("a-1.npz").read_bytes(), 1000))
        tfev(command, "a-1.npz", "a-2.npz", "--new-only", "-o", "log")
        assert steps("log")["w"] == [1, 2]

    def test_header_that_claims_too_much(self, tfev, command):
        header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1000000, 1000000), }\n"
        write_zip({"w.npy": npy_with_header(header, bytes(16))}, zipfile.ZIP_DEFLATED)
        message = refusal(tfev, command, "a.npz")
        assert 'a.npz: array "w"' in message
        assert "4000000000000 bytes, but the file holds 16" in message

    def test_git_lfs_pointer(self, tfev, command):
        Path("a.npz").write_text(
            f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
        )
        assert "git lfs pull" in refusal(tfev, command, "a.npz")

    def test_a_later_file_that_is_cut_short_keeps_all_from_being_written(self, tfev, command):
        np.savez("a-1.npz", w=noise(5, 5))
        Path("a-2.npz").write_bytes(Path("a-1.npz").read_bytes()[:-30])
        assert "cut short" in refusal(tfev, command, "a-1.npz", "a-2.npz")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (npy([1.0, 2.0])[:-1], "cut short"),
        (npy([1.0])[:40], "header claims more"),
        (npy([1.0]) * 2, "several arrays"),
        (
            npy_with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({2**40}, {2**40})}}"),
            "claims",
        ),
        (npy_with_header("{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}"), '"shape" is malformed'),
        (b"PK\5\6" + bytes(18), "no array"),
        (pickle.dumps({"w": [1.0]}), "Python pickle"),
        (ev.png(), "tfev image"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_file(tfev, data, words):
    assert words in refusal(tfev, "summarize", "-", stdin=data)


def test_damaged_compression(tfev):
    write_zip({"w.npy": npy(np.arange(100_000))}, zipfile.ZIP_DEFLATED)
    data = Path("a.npz").read_bytes()
    Path("a.npz").write_bytes(data[:5000] + b"\xff" * 100 + data[5100:])
    assert 'a.npz: array "w"' in refusal(tfev, "summarize", "a.npz")


class TestPicking:
    @pytest.fixture(autouse=True)
    def arrays(self):
        np.savez("a.npz", **{"fc/W:0": [1, 2], "fc/b:0": [3], "out/W": [4]})

    @pytest.mark.parametrize(
        ("options", "tags"),
        [
            ("--key */W", {"fc/W", "out/W"}),
            ("--key fc/b:0 --key out/*", {"fc/b", "out/W"}),
            ("--exclude fc/*", {"out/W"}),
            ("--key fc/b --name bias --prefix p/", {"p/bias"}),
        ],
    )
    def test_tags(self, tfev, options, tags):
        assert Written(tfev, "histogram", "a.npz", *options.split()).tags == tags

    def test_a_mistyped_key_gets_a_hint(self, tfev):
        assert 'did you mean "out/W"' in refusal(tfev, "histogram", "a.npz", "--key", "out/w")

    @pytest.mark.parametrize(
        "option",
        ["--name=x", "--slice=a", "--slice=::0", "--slice=...,...", "--split=rgb", "--rescale=1:1=0:1"],
    )
    def test_wrong_usage(self, tfev, option):
        assert option.partition("=")[0] in refusal(tfev, "histogram", "a.npz", option, status=2)


def random_slice(rng, shape):
    def axis(size):
        if rng.random() < 0.2:
            return str(rng.randrange(-size, size))
        ends = [rng.choice(["", "", rng.randint(-size - 2, size + 2)]) for _ in range(2)]
        return f"{ends[0]}:{ends[1]}:{rng.choice(['', '', 1, 2, 3, -1, -2])}"

    parts = [axis(size) for size in shape]
    first = rng.randrange(len(shape))
    if rng.random() < 0.4:
        parts[first : first + rng.randrange(3)] = ["..."]
    return ",".join(parts)


class TestReshaping:
    @pytest.mark.parametrize("seed", range(4))
    def test_random_slices(self, tfev, seed):
        """The array is several times as large as one read from the file."""
        rng = random.Random(seed)
        array = noise(9, 14, 31, 25, seed=seed).astype("f8")
        np.savez("a.npz", rows=array, columns=np.asfortranarray(array))
        tried = 0
        while tried < 12:
            text = random_slice(rng, array.shape)
            part = eval(f"array[{text}]")
            if part.size and part.ndim:
                assert_summarizes(tfev, {"rows": part, "columns": part}, "a.npz", f"--slice={text}")
                tried += 1

    @pytest.mark.parametrize(("text", "words"), [("5", "index 5 is beyond axis 0"), ("0,0,0", "has 3 axes")])
    def test_slice_that_does_not_fit(self, tfev, text, words):
        np.savez("a.npz", w=noise(5, 2))
        assert words in refusal(tfev, "summarize", "a.npz", "--slice", text)

    @pytest.mark.parametrize(("layout", "axes"), [("NHWC", (0, 1, 2, 3)), ("NCHW", (0, 3, 1, 2))])
    @pytest.mark.parametrize("is_given", [True, False])
    def test_split(self, tfev, layout, axes, is_given):
        array = noise(2, 9, 9, 7)
        np.savez("a.npz", obs=array.transpose(axes).copy(), reward=[1, 2])
        parts = {"obs/rgb": array[..., :3], "obs/rest": array[..., 3:], "reward": [1, 2]}
        options = ["--split", "rgb=0:3,rest=3:", *(["--layout", layout] if is_given else [])]
        assert (
            '"reward" of shape (2,) has no channels' in assert_summarizes(tfev, parts, "a.npz", *options).err
        )

    def test_split_beyond_the_channels(self, tfev):
        np.savez("a.npz", obs=noise(8, 8, 3))
        assert "not within the 3 channels" in refusal(tfev, "summarize", "a.npz", "--split=a=0:3,b=3:4")

    def test_rescale(self, tfev):
        np.savez("a.npz", w=noise(5, 4))
        assert_summarizes(tfev, {"w": (noise(5, 4).astype("f8") + 1) / 2}, "a.npz", "--rescale=-1:1=0:1")

    def test_gray_is_tensorflows(self, tfev):
        white = np.ones((5, 5, 3), "f4")
        np.savez(
            "a.npz", unit=white, white=(white * 255).astype("u1"), blue=(white * [100, 150, 200]).astype("u1")
        )
        written = Written(tfev, "summarize", "a.npz", "--gray", "--stats=mean")
        assert written.scalars == close_to({"unit/mean": 0.9999, "white/mean": 255, "blue/mean": 141})


class TestPublicCorpus:
    @pytest.mark.parametrize("name", ["sb3-evaluations", "sb3-evaluations-zip64", "rollouts-deflate-object"])
    def test_npz(self, tfev, public_corpus, name):
        path = public_corpus / "arrays" / f"{name}.npz"
        with np.load(path) as arrays:
            assert_summarizes(tfev, {key: arrays[key] for key in arrays if key != "infos"}, path)

    def test_npy_as_a_picture(self, tfev, public_corpus):
        path = public_corpus / "arrays" / "colormaps.npy"
        pixels = Written(tfev, "image", path).pixels("colormaps")
        np.testing.assert_array_equal(pixels, np.floor(np.load(path) * 255 + 0.5))

    def test_a_histogram_for_each_evaluation(self, tfev, public_corpus):
        path = public_corpus / "arrays" / "sb3-evaluations.npz"
        written = Written(tfev, "histogram", path, "--key=results", "--step-col=timesteps")
        with np.load(path) as arrays:
            assert written.steps == {"results": arrays["timesteps"].tolist()}
            for point, row in zip(written.points, arrays["results"]):
                assert_histogram_of(point.value.histo, row)

    def test_git_lfs_pointer(self, tfev, public_corpus):
        assert "Git LFS" in refusal(tfev, "summarize", public_corpus / "arrays" / "git-lfs-pointer.npz")


@pytest.mark.memory
class TestStreaming:
    MEGABYTES = 20

    @staticmethod
    def sparse_file(shape, fortran_order=False):
        """It takes no room on the disk."""
        return np.lib.format.open_memmap("a.npy", "w+", "f8", shape, fortran_order)

    @pytest.mark.parametrize("fortran_order", [False, True])
    def test_summarize_holds_no_array(self, tfev, fortran_order):
        self.sparse_file((5000, 5000), fortran_order)[-1, -1] = 5e7  # 200 MB
        options = ["--check-numerics", "--buckets=9", "--slice=::-1"]
        assert tfev.peak_megabytes("summarize", "a.npy", "-o", "log", *options) < self.MEGABYTES
        assert ev.scalars("log")["a/mean"] == [(0, 2)]

    def test_deflated(self, tfev):
        zeros = np.zeros((1000, 12_500))  # 100 MB
        with zipfile.ZipFile("a.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("a.npy", npy(zeros))
        options = ["--stats", ",".join([*USUAL, "batch_var"])]
        assert tfev.peak_megabytes("summarize", "a.npz", "-o", "log", *options) < self.MEGABYTES
        assert ev.scalars("log")["a/sparsity"] == [(0, 1)]

    def test_image_holds_no_batch(self, tfev):
        self.sparse_file((64, 3, 256, 256))  # 100 MB
        assert tfev.peak_megabytes("image", "a.npy", "-o", "log", "-j2", "--png-level=1") < self.MEGABYTES
        assert len(ev.points("log")) == 64


@pytest.mark.threads
@pytest.mark.parametrize(
    "command", [["summarize", "--preset=activations"], ["histogram"], ["image"]], ids=COMMANDS
)
def test_output_does_not_depend_on_threads(tfev, command):
    arrays = {f"layer{i}": noise(9 - i, 80, 80, 3, seed=i) for i in range(8)}
    arrays["layer3"][0, 0, 0, 0] = np.nan
    np.savez("a.npz", **arrays)
    one, *others = (Written(tfev, *command, "a.npz", "--time", ev.T0, "-j", count) for count in (1, 2, 7))
    assert len(one.tags) >= len(arrays)
    for other in others:
        assert (other.points, other.err) == (one.points, one.err)
