"""`tfev import` on npz and npy files."""

import io

import numpy as np
import pytest

from support import events
from support.tables import LOSS, all_scalars, imported, refused, times


def npz(**arrays):
    out = io.BytesIO()
    np.savez_compressed(out, **arrays)
    return out.getvalue()


@pytest.mark.parametrize(
    ("arrays", "expected"),
    [
        ({"loss": 0.5, "n": np.uint8(3)}, {"loss": [(0, 0.5)], "n": [(0, 3)]}),
        ({"loss": 0.5, "step": 2**53 + 1}, {"loss": [(2**53 + 1, 0.5)]}),
        ({"loss": np.float16([0.5, 0.25])}, {"loss": [(0, 0.5), (1, 0.25)]}),
        ({"loss": np.array([0.5, 0.25], ">f4"), "timesteps": [10, 20]}, LOSS),
        ({"loss": [0.5, 0.25], "epoch": [10.0, 20.0], "best": 1}, {**LOSS, "best": [(20, 1)]}),
        ({"loss/value": [0.5, 0.25], "loss/step": [10, 20], "x": [1]}, {**LOSS, "x": [(0, 1)]}),
        ({"x": [1, 2], "epochs": 2}, {"x": [(0, 1), (1, 2)], "epochs": [(0, 2)]}),
        ({"steps": [90, 7]}, {"steps": [(0, 90), (1, 7)]}),
    ],
)
def test_scalars_and_series(tfev, arrays, expected):
    assert imported(tfev, npz(**arrays)) == expected


def test_rows_give_a_mean_and_a_histogram(tfev):
    returns = np.asfortranarray([[1.0, 2, 6], [-4, 0, 1]])
    assert imported(tfev, npz(step=[10, 20], r=returns)) == {"r/mean": [(10, 3), (20, -1)]}
    histograms = [(p.step, p.value.histo) for p in events.points("log") if p.tag == "r"]
    found = [(step, h.min, h.max, h.sum_squares, sum(h.bucket)) for step, h in histograms]
    assert found == [(10, 1, 6, 41, 3), (20, -4, 1, 17, 3)]


@pytest.mark.parametrize("other", [np.zeros((2, 2, 2)), np.zeros(3)], ids=["rank", "length"])
def test_anything_else_points_to_summarize(tfev, other):
    assert imported(tfev, npz(step=[10, 20], loss=[0.5, 0.25], w=other), note="`tfev summarize`") == LOSS


def test_options_name_the_steps_and_times(tfev):
    data = npz(n=[10, 20], t=[1e9, 2e9], a=[0.5, 0.25], b=[1, 2])
    assert imported(tfev, data, "--step-col=n", "--time-col=t", "--key=a", "--name=loss") == LOSS
    assert times("log") == [1e9, 2e9]


def test_new_only_follows_a_file_that_is_saved_again(tfev):
    imported(tfev, npz(step=[10], loss=[0.5]), "--new-only")
    assert imported(tfev, npz(step=[10, 20], loss=[0.5, 0.25]), "--new-only") == LOSS


def test_an_npy_is_named_after_its_file(tfev):
    np.save("acc.npy", [0.5])
    tfev("import", "acc.npy", "-o", "log")
    assert all_scalars("log") == {"acc": [(0, 0.5)]}


def test_stdin(tfev):
    tfev("import", "-", "-o", "log", stdin=npz(step=[10, 20], loss=[0.5, 0.25]))
    assert all_scalars("log") == LOSS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (npz(step=[0.5], x=[1]), "steps must be whole numbers"),
        (npz(w=np.zeros((1, 1, 1))), "`tfev summarize`"),
        (npz(x=[1, 2])[:-30], "zip"),
    ],
    ids=["steps", "no series", "cut"],
)
def test_refusals(tfev, data, message):
    assert message in refused(tfev, data)


@pytest.mark.parametrize("option", ["--step-col", "--time-col"])
def test_a_named_axis_must_be_there(tfev, option):
    assert 'no 1-d array "t"' in refused(tfev, npz(x=[1, 2]), option, "t")


def test_two_arrays_cannot_share_a_tag(tfev):
    assert 'the tag "x" too' in refused(tfev, npz(**{"x": [1], "x:0": [2]}))
