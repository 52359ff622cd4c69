"""Values and inputs that are unusual, but that real programs write."""

import io
import json
from pathlib import Path

import markdown
import numpy as np
import pytest
from PIL import Image

from support import events as ev

ODD = Path(__file__).parents[1] / "data" / "odd"
FLOAT32, FLOAT64, UINT8, INT8, INT64, FLOAT16 = 1, 2, 4, 6, 9, 19


def stored(dtype, shape, plugin, **fields):
    value = ev.tensor("t", 0.0, plugin)
    dims = [{"size": size} for size in shape]
    value.tensor.CopyFrom(type(value.tensor)(dtype=dtype, tensor_shape={"dim": dims}, **fields))
    return ev.event(value)


def lint_rules(tfev, status=1):
    return tfev("verify", "log", "--lint", "-f", "csv", status=status).column("rule")


def test_torchs_uint8(tfev):
    (row,) = tfev("dump", ODD / "torch-uint8.tfevents", "-k", "tensor").rows
    assert (row["dtype"], row["values"]) == ("uint8", "[1,2,250]")


@pytest.mark.parametrize(
    ("dtype", "fields", "shown"),
    [
        (INT8, {"int64_val": [-3, 4]}, ("int8", "[-3,4]")),
        (UINT8, {"uint32_val": [1, 300]}, ("uint32", "[1,300]")),
        (INT64, {"int_val": [-1, 2]}, ("int32", "[-1,2]")),
        (FLOAT64, {"float_val": [0.5, 2]}, ("float32", "[0.5,2]")),
        (FLOAT32, {"half_val": [0x3E00, 0]}, ("float16", "[1.5,0]")),
        (FLOAT32, {}, ("float32", "")),
    ],
)
def test_numbers_come_from_the_field_that_holds_them(tfev, dtype, fields, shown):
    ev.write("log", stored(dtype, [2], "custom", **fields))
    (row,) = tfev("dump", "log", "-k", "tensor").rows
    assert (row["dtype"], row["values"]) == shown


def test_a_half_in_float_val_is_a_scalar_that_tensorboard_misses(tfev):
    ev.write("log", stored(FLOAT16, [], "scalars", float_val=[1.5]))
    assert tfev("dump", "log").column("value") == ["1.5"]
    assert lint_rules(tfev) == ["scalar-type"]


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize(("shape", "values"), [([2], [1, 2]), ([], [])])
def test_a_scalar_that_is_no_single_number_is_mentioned(tfev, shape, values, later):
    first = [ev.event(ev.tensor("t", np.float32(1)))] if later else []
    odd = stored(FLOAT32, shape, None if later else "scalars", float_val=values)
    ev.write("log", ev.scalar("ok", 1), *first, odd)
    for layout in [[], ["--wide"], ["-f", "npz"]]:
        assert tfev("dump", "log", *layout).err.count('scalar "t"') == 1
    assert not tfev("dump", "log", "-t", "ok").err
    assert "scalar-type" in lint_rules(tfev)


def test_inspect_names_the_runs_without_points(tfev):
    ev.write("log/full", ev.scalar("a", 1))
    ev.write("log/version")
    ev.write_bytes("log/zero", b"")
    assert '2 runs hold no points: "version", "zero"' in tfev("inspect", "log").err


@pytest.mark.parametrize("reader", ["python"])
@pytest.mark.parametrize(
    ("first", "step", "shown"), [(True, 0, 0), (True, 2, 2), (True, 3, 3), (False, 2, 3)]
)
def test_lint_finds_the_start_markers_that_drop_points(tfev, board, first, step, shown):
    ev.write("log", *[ev.start_marker(0)] * first, *ev.series("v", [0, 1, 2]), ev.start_marker(step))
    assert len(board("log").scalars().get("v", [])) == shown
    assert lint_rules(tfev, status=int(shown < 3)) == ["start-marker"] * (shown < 3)
    tfev("edit", "log", "--drop-kind", "other", "-o", "fixed")
    assert len(board("fixed").scalars()["v"]) == 3


def test_half_a_surrogate_pair_is_replaced(tfev):
    tfev("import", ODD / "surrogate.jsonl", "-o", "log")
    assert ev.scalars("log") == {"loss": [(0, 1), (1, 2), (2, 3)]}
    tfev("hparams", json.dumps({"a": "\ud83d😀\udce9 \\ud83d"}), "-o", "h")
    assert tfev("dump", "h", "-k", "hparams").column("value") == ["\ufffd😀\ufffd \\ud83d"]


def test_a_member_named_in_code_page_437(tfev):
    tfev("histogram", ODD / "cp437.npz", "-o", "log")
    assert [point.tag for point in ev.points("log")] == np.load(ODD / "cp437.npz").files == ["café"]


@pytest.mark.parametrize("name", ["padded.gif", "junk.jpg"])
def test_stray_bytes_in_a_picture_do_no_harm(tfev, name):
    tfev("image", ODD / name, "-o", "log")
    (point,) = ev.points("log")
    assert point.value.image.encoded_image_string == (ODD / name).read_bytes()
    assert (point.value.image.width, point.value.image.height) == Image.open(ODD / name).size


def test_a_gif_that_is_cut_within_a_frame_is_refused(tfev):
    whole = io.BytesIO()
    Image.effect_noise((40, 40), 60).save(whole, "GIF")
    Path("cut.gif").write_bytes(whole.getvalue()[:-100] + b"\0;")
    assert "cut short" in tfev("image", "cut.gif", "-o", "log", status=3).err


def test_code_goes_on_after_a_lone_carriage_return(tfev):
    tfev("text", "t", ODD / "lone-cr.txt", "--code", "-o", "log")
    html = markdown.markdown(ev.points("log")[0].value.tensor.string_val[0].decode())
    assert html == "<pre><code>start\n 10%|#   |\n# 50% *a* &lt;b&gt;x&lt;/b&gt;\nend\n</code></pre>"


def test_an_exponent_may_be_a_capital(tfev, board):
    tfev("hparams", "a=1E20", "b=1e20", "-o", "log")
    assert board("log").hparams() == {"a": 1e20, "b": 1e20}


def test_k_is_kelvin_for_a_temperature_and_otherwise_thousands(tfev):
    err = tfev("import", "-", "-o", "log", stdin="step,GPU Temp,params,attempts\n0,300 K,1.5 K,2K\n").err
    assert ev.scalars("log") == {"GPU Temp": [(0, 300)], "params": [(0, 1500)], "attempts": [(0, 2000)]}
    assert err.count("K was read as thousands") == 1 and 'in "params"' in err
