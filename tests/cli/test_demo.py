"""The log that scripts/demo makes, as TensorBoard shows it."""

import json

import numpy as np
import pandas
import pytest

from support import ROOT
from support import events as ev

SAMPLES = ROOT / "scripts" / "samples"


@pytest.fixture
def shown(tfev, board):
    assert "train/loss" in tfev.shell(f"'{SAMPLES}/to-log' log").out
    return board("log")


def test_scalars(shown):
    train = pandas.read_csv(SAMPLES / "train.csv", index_col="step")
    validation = json.loads((SAMPLES / "validation.json").read_text())
    expected = {tag: [(step, ev.f32(value)) for step, value in train[tag].items()] for tag in train}
    for name in ("loss", "accuracy"):
        expected[f"val/{name}"] = [(row["step"], ev.f32(row["val"][name])) for row in validation]
    assert shown.scalars() == expected


def test_histograms(shown):
    arrays, histograms = np.load(SAMPLES / "weights.npz"), shown.histograms()
    assert sorted(histograms) == sorted(arrays)
    for name, array in arrays.items():
        ((step, buckets),) = histograms[name]
        assert (step, buckets[0, 0], buckets[-1, 1]) == (299, array.min(), array.max())
        below_each_edge = [(array < right).sum() for right in buckets[:-1, 1]]
        assert np.cumsum(buckets[:, 2]).tolist() == [*below_each_edge, array.size]


def test_images(shown):
    batch = np.load(SAMPLES / "inputs.npz")["inputs"]
    pictures = {tag: ev.pixels(encoded).tolist() for tag, ((_, (encoded,)),) in shown.images().items()}
    assert pictures == {f"inputs/{i}": picture[..., 0].tolist() for i, picture in enumerate(batch)}
