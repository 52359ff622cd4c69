"""image: layouts, tones, montages, picture files and compression."""

import io
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw

from support import events as ev
from support.arrays import Written, noise, random_bytes, refusal

RED = [255, 0, 0]


def draw(tfev, array, *options):
    np.save("x.npy", array)
    return Written(tfev, "image", "x.npy", *options)


def assert_pictures(written, expected):
    """A list stands for a batch."""
    by_tag = {f"x/{i}": x for i, x in enumerate(expected)} if isinstance(expected, list) else {"x": expected}
    assert list(written.images) == list(by_tag)
    for tag, pixels in by_tag.items():
        assert_array_equal(np.atleast_3d(written.pixels(tag)), np.atleast_3d(pixels))


def encode(picture, kind="PNG"):
    picture.save(out := io.BytesIO(), kind)
    return out.getvalue()


class TestLayout:
    @pytest.mark.parametrize("channels", [1, 2, 3, 4])
    @pytest.mark.parametrize("order", "CF")
    @pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 3, 1, 2)], ids=["NHWC", "NCHW"])
    def test_a_batch_of_bytes_passes_through(self, tfev, channels, order, axes):
        batch = random_bytes(2, 50, 61, channels)
        written = draw(tfev, batch.transpose(axes).copy(order))
        assert_pictures(written, list(batch))
        assert written.err == ""

    @pytest.mark.parametrize(
        ("shape", "options", "expected"),
        [
            ((5, 7), "", lambda x: x),
            ((5, 7, 3), "", lambda x: x),
            ((3, 5, 7), "", lambda x: x.transpose(1, 2, 0)),
            ((1, 5, 7, 3), "", lambda x: x[0]),
            ((6, 5, 7), "", list),
            ((3, 5, 7), "--layout=NHW", list),
            ((3, 5, 3), "--layout=HWC", lambda x: x),
            ((3, 5, 3), "--layout=NCHW", lambda x: x.transpose(1, 2, 0)),
            ((6, 5, 7), "--max-images=1", lambda x: [x[0]]),
            ((6, 5, 7), "--slice=:3", lambda x: list(x[:3])),
            ((3, 5, 7, 3), "--slice=...,0", lambda x: list(x[..., 0])),
            ((2, 5, 7, 3), "--slice=1,::-1,:,::-1", lambda x: x[1, ::-1, :, ::-1]),
            ((9, 9, 8), "--slice=...,:3", lambda x: x[..., :3]),
            ((2, 2, 5, 7, 3), "--slice=1", lambda x: list(x[1])),
            ((2, 6, 5, 7), "--slice=:,4 --layout=NCHW", lambda x: list(x[:, 4])),
            ((6, 5, 7), "--slice=4 --layout=NCHW", lambda x: x[4]),
        ],
    )
    def test_shapes(self, tfev, shape, options, expected):
        assert_pictures(draw(tfev, random_bytes(*shape), *options.split()), expected(random_bytes(*shape)))

    @pytest.mark.parametrize("shape", [(3, 28, 28), (16, 3, 3)])
    def test_a_note_if_it_could_also_be_a_gray_batch(self, tfev, shape):
        assert "is taken as one picture" in draw(tfev, random_bytes(*shape)).err

    @pytest.mark.parametrize(
        ("shape", "options", "words"),
        [
            ((3, 5, 3), "", "give --layout HWC, CHW or NHW"),
            ((48, 64, 7), "", "give --layout HWC, CHW or NHW"),
            ((2, 8, 8, 8), "", "give --layout NHWC or NCHW"),
            ((2, 8, 8, 8), "--layout=NHWC", "1 to 4 channels, not 8"),
            ((2, 8, 8, 3), "--layout=HWC", "--layout HWC does not fit the shape (2, 8, 8, 3)"),
            ((9,), "", "no array is a picture"),
            ((2, 0, 8, 3), "", "no array is a picture"),
            ((8, 8), "--zoom=100000", "past the limit"),
            ((8, 8, 2), "--gray", "needs RGB"),
        ],
    )
    def test_refusals(self, tfev, shape, options, words):
        np.save("x.npy", random_bytes(*shape))
        assert words in refusal(tfev, "image", "x.npy", *options.split())

    def test_split_beside_labels(self, tfev):
        frames = random_bytes(5, 7, 4)
        np.savez("a.npz", obs=frames, label=[1])
        written = Written(tfev, "image", "a.npz", "--split=rgb=0:3,depth=3:4")
        assert_array_equal(written.pixels("obs/rgb"), frames[..., :3])
        assert_array_equal(written.pixels("obs/depth"), frames[..., 3])
        assert 'skipped "label"' in written.err

    @pytest.mark.parametrize(("axes", "order"), [((0, 1, 2), "C"), ((2, 0, 1), "C"), ((0, 1, 2), "F")])
    def test_gray(self, tfev, axes, order):
        picture = random_bytes(300, 400, 4)
        layout = "".join("HWC"[axis] for axis in axes)
        gray = draw(tfev, picture.transpose(axes).copy(order), "--gray", "--layout", layout).pixels("x")
        assert np.abs(gray - picture[..., :3] @ [0.2989, 0.5870, 0.1140]).max() < 1


class TestTone:
    @pytest.mark.parametrize(
        ("values", "shown_range", "expected"),
        [
            ([0.2, 0.5, 1], "0:1", [51, 128, 255]),
            ([False, True], "0:1", [0, 255]),
            ([-1, 0, 0.5], "-1:1", [0, 128, 191]),
            ([3, 100, 254], "0:255", [3, 100, 254]),
            ([1, 2, 6], "1:6", [0, 51, 255]),
            ([-10, 0, 500], "-10:500", [0, 5, 255]),
            ([-1e308, 0, 1e308], "-1e+308:1e+308", [0, 128, 255]),
            ([-7, -7], "-7:-7", [0, 0]),
        ],
    )
    def test_the_default_says_which_range_it_took(self, tfev, values, shown_range, expected):
        written = draw(tfev, [values])
        assert written.pixels("x").tolist() == [expected]
        assert f"with the range {shown_range} " in written.err

    def test_a_colormap_spans_the_values(self, tfev):
        assert "range 3:60 " in draw(tfev, [[3.0, 60.0]], "--colormap=magma").err

    def test_the_default_is_chosen_once_for_a_batch(self, tfev):
        batch = np.multiply.outer([1, 100], np.ones((5, 5)))
        written = draw(tfev, batch)
        assert_pictures(written, list(batch))
        assert written.err.count("\n") == 1

    @pytest.mark.parametrize(
        ("option", "rule"),
        [
            ("--range=-2:3", lambda x: (x.astype("f8") + 2) / 5 * 255 + 0.5),
            ("--range=1:0", lambda x: (1 - x.astype("f8")) * 255 + 0.5),
            ("--scale=255", lambda x: x * np.float32(255)),
            ("--scale=25.3", lambda x: x * np.float32(25.3)),
        ],
    )
    def test_range_and_scale(self, tfev, option, rule):
        array = noise(90, 70, 3)
        written = draw(tfev, array, option)
        assert_pictures(written, rule(array).clip(0, 255).astype("u1"))
        assert written.err == ""

    def test_bytes_ignore_a_range_with_a_note(self, tfev):
        written = draw(tfev, random_bytes(5, 5), "--range=0:1")
        assert_pictures(written, random_bytes(5, 5))
        assert "passes through" in written.err

    def test_normalize_gives_tensorflows_values_for_each_picture(self, tfev):
        batch = np.array([[0, 0.25, 0.5, 1], [-1, -0.5, 0, 0.5], [0, 1e-7, 0, 0], [np.nan, 0, 1, 2]], "f4")
        expected = [[0, 63, 127, 255], [1, 64, 128, 191], [0, 0, 0, 0], [255, 0, 127, 255]]
        written = draw(tfev, batch.reshape(4, 1, 4), "--normalize", "--layout=NHW")
        assert_pictures(written, list(np.reshape(expected, (4, 1, 4))))

    def test_normalize_sees_the_whole_picture(self, tfev):
        array = noise(90, 70, 3)
        scale = np.float32(127) / np.abs(array).max()
        fused = (array.astype("f8") * scale + 128).astype("f4")
        assert_pictures(draw(tfev, array, "--normalize"), fused.astype("u1"))

    @pytest.mark.parametrize(
        ("channels", "options", "mark", "other"),
        [
            (1, [], RED, [255] * 3),
            (2, [], [*RED, 255], [255] * 4),
            (2, ["--normalize"], [*RED, 255], [255] * 4),
            (3, ["--normalize"], RED, [255] * 3),
            (4, ["--scale=255"], [*RED, 255], [255] * 4),
            (1, ["--colormap=viridis"], RED, [253, 231, 37]),
        ],
    )
    def test_pixels_that_are_not_finite_are_red(self, tfev, channels, options, mark, other):
        array = np.ones((1, 3, channels))
        array[0, :2, -1] = np.nan, -np.inf
        written = draw(tfev, array, "--layout=HWC", *options)
        assert written.pixels("x").tolist() == [[mark, mark, other]]
        assert "2 NaN or infinite values, marked in red" in written.err

    @pytest.mark.parametrize(
        ("name", "ends"),
        [
            ("viridis", [[68, 1, 84], [253, 231, 37]]),
            ("magma", [[0, 0, 4], [252, 253, 191]]),
            ("coolwarm", [[59, 76, 192], [180, 4, 38]]),
            ("jet", [[0, 0, 128], [128, 0, 0]]),
        ],
    )
    def test_colormap(self, tfev, name, ends):
        colors = draw(tfev, np.arange(256, dtype="u1")[None], "--colormap", name).pixels("x")[0].astype(int)
        assert colors[[0, -1]].tolist() == ends
        assert np.abs(np.diff(colors, axis=0)).max() <= 5

    @pytest.mark.parametrize(
        "options", ["--range=1", "--range=0:1 --normalize", "--grid=0x2", "--zoom=0", "--png-level=10"]
    )
    def test_wrong_usage(self, tfev, options):
        assert options.partition("=")[0] in refusal(tfev, "image", "-", *options.split(), status=2)


@pytest.mark.parametrize(
    ("options", "rows", "columns", "count", "padding", "zoom"),
    [
        ("--montage", 2, 3, 5, 0, 1),
        ("--montage --max-images=4 --padding=2", 2, 2, 4, 2, 1),
        ("--grid=3x2 --padding=1 --zoom=3", 3, 2, 5, 1, 3),
        ("--grid=1x3", 1, 3, 3, 0, 1),
    ],
)
def test_montage(tfev, options, rows, columns, count, padding, zoom):
    batch = random_bytes(5, 6, 7, 3)
    height, width = 6 * zoom + padding, 7 * zoom + padding
    expected = np.zeros((rows * height - padding, columns * width - padding, 3))
    for i, tile in enumerate(batch[:count].repeat(zoom, 1).repeat(zoom, 2)):
        expected[i // columns * height :, i % columns * width :][: 6 * zoom, : 7 * zoom] = tile
    written = draw(tfev, batch, *options.split())
    assert_pictures(written, expected)
    assert ("only the first 3 of the 5" in written.err) == (count == 3)


class TestText:
    @pytest.mark.parametrize(
        "text",
        [
            "0,50,99\n1,20,255\n",
            "0 50 99\n1 20 255\n",
            "[[0, 50, 99], [1, 20, 255]]",
            "truth,cat,dog,cow\ncat,0,50,99\ndog,1,20,255\n",
            ",0,1,2\n0,0,50,99\n1,1,20,255\n",
        ],
    )
    def test_a_matrix(self, tfev, text):
        assert_pictures(
            Written(tfev, "image", "-", "--name=x", stdin=text), np.array([[0, 50, 99], [1, 20, 255]])
        )

    @pytest.mark.parametrize("text", ["a,b\n,1\n0,\n", "[[null, 1], [0, null]]"])
    def test_an_empty_cell_keeps_its_place(self, tfev, text):
        pixels = Written(tfev, "image", "-", stdin=text).pixels("stdin")
        assert pixels.tolist() == [[RED, [255] * 3], [[0] * 3, RED]]

    @pytest.mark.parametrize(
        ("text", "words"), [("[[1, 2], [3]]", "differ in length"), ("1,2\n3,4\n5,6,7\n", "line 3")]
    )
    def test_rows_of_unequal_length(self, tfev, text, words):
        assert words in refusal(tfev, "image", "-", stdin=text)


class TestFiles:
    @pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF"])
    def test_stored_as_they_are(self, tfev, kind):
        data = encode(Image.fromarray(random_bytes(20, 30, 3)), kind)
        Path("photo.dat").write_bytes(data)
        picture = Written(tfev, "image", "photo.dat").images["photo"]
        assert (picture.width, picture.height, picture.encoded_image_string) == (30, 20, data)
        assert "cut short" in refusal(tfev, "image", "-", stdin=data[:-20])

    @pytest.mark.parametrize("kind", ["BMP", "TIFF"])
    def test_other_formats_are_refused(self, tfev, kind):
        assert "PNG, JPEG or GIF" in refusal(tfev, "image", "-", stdin=encode(Image.new("L", (4, 4)), kind))

    @pytest.mark.parametrize(
        ("options", "expected"),
        [([], {"frame-10": [0], "frame-9": [0]}), (["--name=video"], {"video": [9, 10]})],
    )
    def test_a_name_makes_them_a_series(self, tfev, options, expected):
        for step in (9, 10):
            Path(f"frame-{step}.png").write_bytes(ev.png(seed=step))
        assert Written(tfev, "image", "frame-10.png", "frame-9.png", *options).steps == expected


def photograph(grain):
    y, x = np.mgrid[:200, :300]
    scene = np.dstack([np.sin(x / (23 + 9 * c) + c) * np.cos(y / 31) * 90 + 128 for c in range(3)])
    return (scene + grain * noise(200, 300, 3)).clip(0, 255).astype("u1")


def blurred_noise():
    return np.asarray(Image.fromarray(random_bytes(25, 40, 3)).resize((320, 200), Image.Resampling.BICUBIC))


def plot(scale):
    """Drawn `scale` times as large and then reduced, which smooths the lines."""
    picture = Image.new("RGB", (400 * scale, 300 * scale), "white")
    pen = ImageDraw.Draw(picture)
    for at in range(0, 400 * scale, 40 * scale):
        pen.line([(0, at), (400 * scale, at), (at, 0), (at, 300 * scale)], "lightgray", scale)
        pen.text((at, 280 * scale), f"{at / 100}", "black")
    for seed, color in enumerate(["red", "blue"]):
        walk = (150 + noise(400, seed=seed).cumsum()) * scale
        pen.line(list(zip(range(0, 400 * scale, scale), walk.tolist())), color, 2 * scale)
    return np.asarray(picture.reduce(scale))


PICTURES = {
    "grainy": lambda: photograph(4),
    "clean": lambda: photograph(0.5),
    "smooth": lambda: photograph(0),
    "blurred": blurred_noise,
    "gray as RGB": lambda: photograph(2)[..., [0, 0, 0]],
    "plot": lambda: plot(1),
    "smoothed plot": lambda: plot(3),
    "heat map": lambda: random_bytes(20, 20, 3).repeat(12, 0).repeat(12, 1),
    "pattern": lambda: np.tile(random_bytes(16, 16, 3), (12, 12, 1)),
    "blank": lambda: np.zeros((200, 300), "u1"),
}

# The two known exceptions, which tfev-performance(7) states.
LARGER_THAN_PILLOW = {"grainy": 1.01, "gray as RGB": 1.15}


class TestCompression:
    @pytest.mark.parametrize("name", PICTURES)
    def test_no_larger_than_pillows(self, tfev, name):
        pixels = PICTURES[name]()
        written = draw(tfev, pixels)
        assert_pictures(written, pixels)
        allowed = LARGER_THAN_PILLOW.get(name, 1) * len(encode(Image.fromarray(pixels)))
        assert len(written.images["x"].encoded_image_string) <= allowed

    def test_levels(self, tfev):
        results = [draw(tfev, plot(1), "--png-level", level) for level in (0, 1, 9)]
        stored, quick, thorough = (len(written.images["x"].encoded_image_string) for written in results)
        assert stored > plot(1).size > quick > thorough
        for written in results:
            assert_pictures(written, plot(1))


def test_tensorboard_shows_the_pixels(tfev, board):
    batch = random_bytes(2, 5, 7, 3)
    np.savez("a-4.npz", batch=batch, depth=batch[0, ..., 0] / 255)
    Path("photo.png").write_bytes(ev.png())
    tfev("image", "a-4.npz", "-o", "log")
    tfev("image", "photo.png", "-o", "log", "--step=4")

    expected = {
        "batch/0": batch[0],
        "batch/1": batch[1],
        "depth": batch[0, ..., 0],
        "photo": ev.pixels(ev.png()),
    }
    shown = board("log").images()
    assert set(shown) == set(expected)
    for tag, ((step, (encoded,)),) in shown.items():
        assert step == 4
        assert_array_equal(ev.pixels(encoded), expected[tag])
