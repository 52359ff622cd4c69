"""What NumPy says about an array, and readers for the histograms and pictures that tfev writes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pytest

from support import events as ev

USUAL = ["mean", "rms", "sparsity"]


def _mean_or_zero(values: Any) -> Any:
    return values.mean() if values.size else 0


STATISTICS: dict[str, Callable[[Any], Any]] = {
    "mean": np.mean,
    "rms": lambda x: np.sqrt(np.mean(x * x)),
    "sparsity": lambda x: np.mean(x == 0),
    "min": np.min,
    "max": np.max,
    "std": np.std,
    "var": np.var,
    "norm": lambda x: np.sqrt(np.sum(x * x)),
    "nonfinite": lambda x: np.sum(~np.isfinite(x)),
    "pos_mean": lambda x: _mean_or_zero(x[x > 0]),
    "neg_mean": lambda x: _mean_or_zero(x[x <= 0]),
    "batch_var": lambda x: x.var(axis=0).mean(),
}


def noise(*shape: int, seed: int = 0) -> Any:
    return np.random.default_rng(seed).normal(0.25, 2, shape).astype("f4")


def random_bytes(*shape: int) -> Any:
    return np.random.default_rng(0).integers(0, 256, shape, "u1")


def close_to(expected: Any) -> Any:
    """Equal, but for the rounding to float32."""
    return pytest.approx(expected, rel=2e-7, abs=1e-30, nan_ok=True)


def statistics(name: str, array: Any, wanted: Iterable[str] = STATISTICS) -> dict[str, float]:
    """By tag, computed in double and stored as float32."""
    with np.errstate(all="ignore"):
        return {f"{name}/{each}": ev.f32(STATISTICS[each](np.asarray(array, "f8"))) for each in wanted}


def _tensorflow_limits() -> Any:
    positive = [1e-12]
    while positive[-1] * 1.1 < 1e20:
        positive.append(positive[-1] * 1.1)
    positive.append(sys.float_info.max)
    return np.array([-limit for limit in reversed(positive)] + [0, *positive])


LIMITS = _tensorflow_limits()


def tensorflow_buckets(array: Any) -> list[tuple[float, int]]:
    """(limit, count) for the finite values. A stretch of empty buckets becomes its last one."""
    values = np.asarray(array, "f8").ravel()
    places = np.searchsorted(LIMITS, values[np.isfinite(values)], side="right")
    counts = np.bincount(places, minlength=len(LIMITS))
    kept = (counts > 0) | np.append(counts[1:] > 0, True)
    kept[0] = False  # Always empty, and its limit would blank TensorBoard's chart.
    return list(zip(LIMITS[kept].tolist(), counts[kept].tolist()))


def buckets(histogram: Any) -> list[tuple[float, int]]:
    return list(zip(histogram.bucket_limit, histogram.bucket))


def assert_histogram_of(histogram: Any, array: Any) -> None:
    values = np.asarray(array, "f8")
    values = values[np.isfinite(values)]
    assert buckets(histogram) == tensorflow_buckets(values)
    assert (histogram.num, histogram.min, histogram.max) == (values.size, values.min(), values.max())
    assert histogram.sum == pytest.approx(values.sum(), abs=1e-12 * np.abs(values).sum())
    assert histogram.sum_squares == pytest.approx((values * values).sum(), rel=1e-12)


def steps(source: ev.Where | bytes) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for point in ev.points(source):
        found.setdefault(point.tag, []).append(point.step)
    return found


class Written:
    """What `tfev ARGS -o -` writes. Of a tag with several points, the tables hold the last."""

    def __init__(self, tfev: Any, *args: object, **how: Any) -> None:
        result = tfev(*args, "-o", "-", **how)
        self.data: bytes = result.data
        self.err: str = result.err
        self.points = ev.points(result.data)
        self.steps = steps(result.data)
        self.tags = set(self.steps)
        self.scalars = self._field("simple_value")
        self.histograms = self._field("histo")
        self.images = self._field("image")

    def pixels(self, tag: str) -> Any:
        picture = self.images[tag]
        found = ev.pixels(picture.encoded_image_string)
        assert (picture.height, picture.width, picture.colorspace) == np.atleast_3d(found).shape
        return found

    def _field(self, name: str) -> dict[str, Any]:
        return {p.tag: getattr(p.value, name) for p in self.points if p.value.HasField(name)}


def refusal(tfev: Any, *args: object, status: int = 3, **how: Any) -> str:
    """The message of a command that must fail, and write nothing."""
    message: str = tfev(*args, "-o", "refused", status=status, **how).err
    assert not ev.files("refused")
    return message
