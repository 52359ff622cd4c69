"""Which points survive an overlap rule, the ranges and --last, in plain Python; and random logs to try it on.

A history is all that one run logged, as a list of entries in file order.
"""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.compat.proto.types_pb2 import DT_FLOAT, DT_STRING
from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData

from support import events as ev

SCALARS = ["a", "b", "tf1"]
TEXT = "note"
HPARAMS = "_hparams_/session_start_info"
GRAPH = "(graph)"
START = "(start)"
TIMELESS = {HPARAMS, GRAPH}

# These are tensors as TensorFlow 1 writes them: only a tag's first value has metadata.
PLUGINS = {"tf1": "scalars", TEXT: "text"}


class Entry(NamedTuple):
    tag: str  # Or GRAPH or START, for an event without values.
    step: int
    time: float
    value: int  # No other entry of the history has the same.


# The oracle


def apply_rule(history: Sequence[Entry], rule: str) -> list[Entry]:
    """Only what comes later can displace a point, so this goes backwards."""
    kept = []
    lowest_later_start = math.inf
    lowest_later_step: dict[str, float] = {}
    later_writes = set()
    for entry in reversed(history):
        if entry.tag == START:
            if entry.step > 0:
                lowest_later_start = min(lowest_later_start, entry.step)
            continue

        lowest = lowest_later_step.get(entry.tag, math.inf)
        if entry.tag in TIMELESS or rule == "all":
            survives = True
        elif rule == "last":
            survives = (entry.tag, entry.step) not in later_writes
        elif rule == "purge":
            survives = entry.step < min(lowest, lowest_later_start)
        else:
            survives = entry.step < lowest
            assert survives or rule == "resume", "--overlap error refuses this history"

        lowest_later_step[entry.tag] = min(lowest, entry.step)
        later_writes.add((entry.tag, entry.step))
        if survives:
            kept.append(entry)
    return kept[::-1]


@dataclass(frozen=True)
class Selection:
    rule: str
    steps: tuple[int, int] | None = None
    since: float | None = None
    until: float | None = None
    last: int | None = None

    def options(self) -> list[str]:
        """All but the rule."""
        steps = self.steps and "{}:{}".format(*self.steps)
        given = {"steps": steps, "since": self.since, "until": self.until, "last": self.last}
        return [f"--{name}={value}" for name, value in given.items() if value is not None]

    def in_range(self, entry: Entry) -> bool:
        return entry.tag in TIMELESS or (
            (self.steps is None or self.steps[0] <= entry.step <= self.steps[1])
            and (self.since is None or entry.time >= self.since)
            and (self.until is None or entry.time <= self.until)
        )

    def series(self, entries: Iterable[Entry]) -> dict[str, list[Entry]]:
        """Each tag's entries, in the order that gives "first" and "last" their meaning."""
        found = by_tag(entries)
        if self.rule == "last":
            for tag in found.keys() - TIMELESS:
                found[tag].sort(key=lambda entry: entry.step)
        return found

    def survivors(self, history: Sequence[Entry]) -> list[Entry]:
        """In file order. The rule applies first, then the ranges, then --last."""
        kept = [entry for entry in apply_rule(history, self.rule) if self.in_range(entry)]
        if self.last is None:
            return kept
        tails = {entry for entries in self.series(kept).values() for entry in entries[-self.last :]}
        return [entry for entry in kept if entry in tails]


def by_tag(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    found: dict[str, list[Entry]] = {}
    for entry in entries:
        found.setdefault(entry.tag, []).append(entry)
    return found


# Logs


def random_history(seed: int, events: int, restarts: int) -> list[Entry]:
    """Its step repeats or goes back `restarts` times. Its wall times rise, but not strictly in order."""
    rng = random.Random(seed)
    restart_at = set(rng.sample(range(events), restarts))
    extras = {1: GRAPH, events // 3: HPARAMS, events // 2: GRAPH, events - 3: HPARAMS}
    history: list[Entry] = []
    step = 0

    def add(tag: str, step: int, time: float) -> None:
        history.append(Entry(tag, step, time, len(history) * 7919 % 99_991 + 1))

    for index in range(events):
        time = ev.T0 + index + rng.choice([0, 0, 0, -2.5])
        if index in restart_at:
            step -= rng.choice([0, 0, 1, 2, rng.randrange(events // 6)])
            if rng.random() < 0.5:
                add(START, rng.choice([0, step, step, step - 3]), time)
        else:
            step += rng.choice([1, 1, 2])

        # Any rule or range would drop some of these, if it took their steps seriously.
        if index in extras:
            add(extras[index], step if index < events // 2 else 0, time)
        for tag in rng.sample([*SCALARS, TEXT], rng.choice([1, 1, 2, 3])):
            add(tag, step, time)
    return history


def to_events(history: Iterable[Entry]) -> list[Any]:
    """Neighbours with the same step and time share an event."""
    undescribed = dict(PLUGINS)

    def to_value(entry: Entry) -> Any:
        if entry.tag == HPARAMS:
            return ev.hparams({"id": entry.value})
        if entry.tag not in PLUGINS:
            return ev.simple(entry.tag, entry.value)
        value = Summary.Value(tag=entry.tag)
        if entry.tag == TEXT:
            value.tensor.dtype = DT_STRING
            value.tensor.string_val.append(b"%d" % entry.value)
        else:
            value.tensor.dtype = DT_FLOAT
            value.tensor.float_val.append(entry.value)
        if entry.tag in undescribed:
            value.metadata.plugin_data.plugin_name = undescribed.pop(entry.tag)
        return value

    def event_key(entry: Entry) -> tuple[int, float, Entry | None]:
        return entry.step, entry.time, entry if entry.tag in (GRAPH, START) else None

    events = []
    for (step, time, alone), entries in itertools.groupby(history, event_key):
        if not alone:
            events.append(ev.event(*map(to_value, entries), step=step, time=time))
        elif alone.tag == GRAPH:
            events.append(ev.event(graph_def=b"%d" % alone.value, step=step, time=time))
        else:
            events.append(ev.start_marker(step, time))
    return events


def from_events(events: Iterable[Any]) -> list[Entry]:
    """Undoes to_events, but for START markers. Fails if a tag's first value has lost its metadata."""
    undescribed = dict(PLUGINS)

    def number_in(value: Any) -> int:
        if value.tag in undescribed:
            assert value.metadata.plugin_data.plugin_name == undescribed.pop(value.tag)
        if value.tag == HPARAMS:
            content = HParamsPluginData.FromString(value.metadata.plugin_data.content)
            return int(content.session_start_info.hparams["id"].number_value)
        return int([*value.tensor.string_val, *value.tensor.float_val, value.simple_value][0])

    entries = []
    for event in events:
        if event.graph_def:
            entries.append(Entry(GRAPH, event.step, event.wall_time, int(event.graph_def)))
        entries += [Entry(v.tag, event.step, event.wall_time, number_in(v)) for v in event.summary.value]
    return entries


def write_run(run: Path, history: Iterable[Entry], files: int = 1) -> None:
    events = to_events(history)
    for number in range(files):
        part = events[len(events) * number // files : len(events) * (number + 1) // files]
        ev.write(run, *part, name=f"{number}.tfevents")
