"""Logs of float64 scalars from columns, and TensorBoard's smoothing."""

import math
from typing import Any

import numpy as np

from support import events as ev


def write(log: ev.Where, **curves: Any) -> Any:
    """A curve is its values, or a tuple of steps, values and perhaps wall times."""
    events = []
    for tag, curve in curves.items():
        steps, values, *times = curve if isinstance(curve, tuple) else (range(len(curve)), curve)
        for i, (step, value) in enumerate(zip(steps, values, strict=True)):
            time = float(times[0][i]) if times else None
            events.append(ev.event(ev.tensor(tag, np.float64(value)), step=int(step), time=time))
    return ev.write(log, *events)


def smoothed(values: Any, weight: float) -> Any:
    """The rule of the slider in TensorBoard's front end, which has no Python form."""
    result, average, count = [], 0.0, 0
    for value in values:
        if math.isfinite(value):
            average, count = average * weight + (1 - weight) * value, count + 1
        result.append(average / (1 - weight**count) if math.isfinite(value) else value)
    return np.array(result)
