"""The statistics across runs, as NumPy and SciPy compute them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

# scipy.stats.t.ppf(0.975, n - 1) for n values, from SciPy 1.17.1.
T_QUANTILES = {
    1: math.nan,
    2: 12.706204736174694,
    3: 4.302652729749462,
    4: 3.1824463052837078,
    5: 2.7764451051977934,
    31: 2.0422724563012378,
    200: 1.9719565442517533,
}


def sd(values: Sequence[float]) -> Any:
    return np.std(values, ddof=1) if len(values) > 1 else math.nan


def sem(values: Sequence[float]) -> Any:
    return sd(values) / math.sqrt(len(values))


def iqm(values: Sequence[float]) -> Any:
    """As scipy.stats.trim_mean(values, 0.25)."""
    cut = len(values) // 4
    return math.nan if np.isnan(values).any() else np.mean(np.sort(values)[cut : len(values) - cut])


STATISTICS: dict[str, Callable[[Sequence[float]], Any]] = {
    "mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
    "std": np.std,
    "sd": sd,
    "sem": sem,
    "ci95": lambda values: T_QUANTILES[len(values)] * sem(values),
    "iqm": iqm,
    "n": len,
}
