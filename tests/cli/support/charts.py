"""Reads values off tfev's charts as a person would: by the labels of their axes."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"
NUMBER = r"-?[\d.]+"

Pair = tuple[float, float]


def number(label: str) -> float:
    return float(label.translate({ord(prefix): f"e{3 * i}" for i, prefix in enumerate("kMGT", 1)}))


def interpolate(place: float, first: Pair, last: Pair, log: bool = False) -> float:
    """The value at a place on an axis that has these two (place, value) ticks."""
    share = (place - first[0]) / (last[0] - first[0])
    if log:
        return math.exp(math.log(first[1]) * (1 - share) + math.log(last[1]) * share)
    return first[1] * (1 - share) + last[1] * share


class TextChart:
    """One chart from the terminal, without colour."""

    def __init__(self, text: str) -> None:
        lines = text.rstrip("\n").split("\n")
        frame = [re.fullmatch(r" *(\S*) ([│┤|+])(.*)", line) for line in lines]
        top = next(i for i, row in enumerate(frame) if row)
        bottom = next(i for i, line in enumerate(lines) if re.match(r" +[└+][─┬!+-]+$", line))
        rows = [row for row in frame[top:bottom] if row]

        self.title = lines[0]
        self.rows = [row[3] for row in rows]
        self.y_labels = {i: row[1] for i, row in enumerate(rows) if row[1]}
        self.axis = lines[bottom].strip()[1:]
        self.x_labels = lines[bottom + 1].split()
        self.legend = [" ".join(line.split()) for line in lines[bottom + 2 :]]

    def row_of(self, label: str) -> str:
        return next(self.rows[i] for i, found in self.y_labels.items() if found == label)

    def shares(self, row: str, blank: str = " ") -> list[float]:
        """Where a row has anything but blanks, from 0 at the left to 1."""
        return [i / (len(self.axis) - 1) for i, cell in enumerate(row) if cell not in blank]


class SvgChart:
    """One chart from a picture or a page."""

    def __init__(self, element: Any) -> None:
        self.element = element
        self.tag = self.find("tag")[0][0].text
        self.x_labels, self.y_labels, self.legend = (self.texts(name) for name in ("x", "y", "legend"))
        self.axis_labels = self.texts("axis-label")

    def find(self, name: str) -> list[Any]:
        return [e for e in self.element.iter() if e.get("class", "").split()[:1] == [name]]

    def texts(self, name: str) -> list[str]:
        return ["".join(e.itertext()) for e in self.find(name)]

    def x(self, pixel: float) -> float:
        return self._read(pixel, self.x_labels, rf"M({NUMBER}) \d+V")

    def y(self, pixel: float, log: bool = False) -> float:
        return self._read(pixel, self.y_labels, rf"(?<=\d)M\d+ ({NUMBER})H", log)

    def strokes(self, name: str = "line", log: bool = False) -> list[list[Pair]]:
        """The points of each unbroken line, or of each band's outline."""
        paths = "".join(path.get("d") for path in self.find(name) if path not in self._keys())
        return [
            [(self.x(float(x)), self.y(float(y), log)) for x, y in re.findall(r"(\S+) (\S+)", stroke)]
            for stroke in re.findall(r"M([\d. ]+)", paths)
        ]

    def crosses(self) -> list[float]:
        paths = "".join(path.get("d") for path in self.find("nan"))
        return [self.x(float(left) + 3) for left in re.findall(rf"M({NUMBER})", paths)]

    def rings(self) -> list[Pair]:
        """The points that are marked as failing."""
        rings = self.find("failure")
        return sorted((self.x(float(ring.get("cx"))), self.y(float(ring.get("cy")))) for ring in rings)

    def limits(self) -> list[float]:
        return sorted(self.y(float(re.findall(NUMBER, path.get("d"))[1])) for path in self.find("limit"))

    def bars(self) -> list[Pair]:
        """The middle and the height of each."""
        found = re.findall(rf"M({NUMBER}) \d+V({NUMBER})h({NUMBER})", self.find("bar")[0].get("d"))
        return [(self.x(float(left) + float(width) / 2), self.y(float(top))) for left, top, width in found]

    def _keys(self) -> list[Any]:
        """The elements of the legend."""
        return list(self.find("keys")[0])

    def _read(self, pixel: float, labels: Sequence[str], grid_line: str, log: bool = False) -> float:
        places = map(float, re.findall(grid_line, self.find("grid")[0].get("d")))
        ticks = list(zip(places, map(number, labels), strict=True))
        return interpolate(pixel, ticks[0], ticks[-1], log)


def in_picture(svg: bytes) -> list[SvgChart]:
    return [SvgChart(group) for group in ElementTree.fromstring(svg).findall(f"{SVG}g")]


def in_page(html: str) -> list[SvgChart]:
    return [SvgChart(ElementTree.fromstring(svg)) for svg in re.findall(r"<svg .*?</svg>", html, re.DOTALL)]
