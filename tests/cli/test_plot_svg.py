"""plot's SVG, read back through the labels of its axes."""

import math
import os
from pathlib import Path

import numpy as np
import pytest

from support import charts
from support import events as ev
from support.binary import file_size_limit


def plot(tfev, *args):
    (chart,) = charts.in_picture(tfev("plot", "log", "-o", "-", *args).data)
    return chart


def near(points, tolerance=0.02):
    return pytest.approx(np.array(points, float), abs=tolerance)


def test_coordinates(tfev):
    points = [(10, -1.5), (11, 4), (17, 0.25), (30, 2)]
    ev.write("log", *(ev.scalar("loss", value, step) for step, value in points))
    chart = plot(tfev)
    assert chart.strokes() == near([points])
    assert (chart.tag, chart.legend) == ("loss", ["2 at step 30"])
    assert chart.texts("tip") == [f"{value} at step {step}" for step, value in points]


def test_log(tfev):
    values = [0.002, 5, 0.3, 700]
    ev.write("log", *ev.series("x", values))
    (line,) = plot(tfev, "--log").strokes(log=True)
    assert [y for _, y in line] == pytest.approx(values, rel=0.01)


@pytest.mark.parametrize("axis, same", [("step", True), ("time", False), ("relative", True)])
def test_runs_that_started_at_different_times(tfev, axis, same):
    for start in 0, 500:
        ev.write(f"log/{start}", *(ev.scalar("x", step, step, ev.T0 + start + 9 * step) for step in range(5)))
    first, second = (line.get("d") for line in plot(tfev, "--x", axis).find("line"))
    assert (first == second) == same


def test_thinning_keeps_the_extremes_of_every_stretch(tfev):
    values = np.random.default_rng(0).normal(size=20_000)
    spikes = {1234: 9, 7000: -8, 7100: 7, 19_999: -6}
    values[list(spikes)] = list(spikes.values())
    ev.write("log", *ev.series("x", values))
    chart = plot(tfev)
    (line,) = chart.strokes()
    assert len(line) < 1000 and line == sorted(line, key=lambda point: point[0])
    found = np.array([point for point in line if abs(point[1]) > 5])
    assert found[:, 0] == near(list(spikes), 15) and found[:, 1] == near(list(spikes.values()))
    assert "9 at step 1234" in chart.texts("tip")


def test_what_is_not_finite_is_a_cross_and_a_gap(tfev):
    ev.write("log", *ev.series("x", [1, 2, math.nan, 3, math.inf, 4, 5]))
    chart = plot(tfev)
    assert chart.crosses() == near([2, 4])
    assert [[round(y) for _, y in stroke] for stroke in chart.strokes()] == [[1, 2], [3], [4, 5]]


def smoothed(values, weight):
    """TensorBoard's formula: a moving average that starts at 0, divided by the weight that it has so far."""
    average = 0
    for count, value in enumerate(filter(math.isfinite, values), 1):
        average = average * weight + (1 - weight) * value
        yield average / (1 - weight**count)


@pytest.mark.parametrize("option, weight", [("--smooth", 0.6), ("--smooth=0.9", 0.9), ("--smooth=0", 0)])
def test_smoothing(tfev, option, weight):
    values = [5, 5, 1, 8, math.nan, 2, 9, 0, 7]
    ev.write("log", *ev.series("x", values))
    chart = plot(tfev, option)
    expected = list(smoothed(values, weight))
    assert [y for stroke in chart.strokes() for _, y in stroke] == near(expected)
    assert [float(tip.split()[0]) for tip in chart.texts("tip")] == pytest.approx(expected, rel=1e-4)
    assert chart.legend == ["7 at step 8, 1 NaN or inf"]


def test_a_constant_stays_exact_under_smoothing(tfev):
    ev.write("log", *ev.series("x", [0.1] * 50))
    assert plot(tfev, "--smooth=0.99").y_labels == ["0.1"]


def test_of_many_runs_a_tip_names_the_highest_and_the_lowest(tfev):
    for run, value in zip("abcdefghij", [5, 4, 0, 6, 9, 1, 3, 8, 2, 7]):
        ev.write(f"log/{run}", ev.scalar("x", value))
    chart = plot(tfev)
    assert chart.texts("tip")[0].split(" at step 0")[:-1] == ["e 9", "h 8", "j 7", "i 2", "f 1", "c 0"]
    assert chart.legend[5:] == ["f 1", "g 3", "h 8", "i 2", "j 7"]


def rows(*buckets, step=0):
    """A histogram as TensorFlow 2 writes it: left, right, count."""
    return ev.event(ev.tensor("h", np.array(buckets, float).reshape(-1, 3), "histograms"), step=step)


class TestHistograms:
    def test_even_buckets_are_the_bars(self, tfev):
        data = np.random.default_rng(0).normal(size=500)
        counts, edges = np.histogram(data, 12)
        ev.write("log", ev.event(ev.histogram("h", [7, 9])), ev.event(ev.histogram("h", data, 12), step=1))
        expected = [bar for bar in zip((edges[1:] + edges[:-1]) / 2, counts) if bar[1]]
        assert plot(tfev, "--bars").bars() == near(expected, 0.1)

    def test_uneven_buckets_are_shared_by_width(self, tfev):
        ev.write("log", rows((0, 10, 50), (10, 40, 30)))
        assert plot(tfev).bars() == near([(i + 0.5, 5 if i < 10 else 1) for i in range(40)])

    def test_an_infinite_bucket_counts_at_its_other_edge(self, tfev):
        ev.write("log", rows((-math.inf, 0, 3), (0, 40, 40), (40, math.inf, 5)))
        chart = plot(tfev)
        assert [height for _, height in chart.bars()] == near([4, *[1] * 38, 6])
        assert "1 NaN or inf" in chart.legend[0]

    def test_bands_are_quantiles(self, tfev):
        ev.write("log", rows((0, 1, 9)), rows((-2, 0, 5), (0, 2, 5), step=10))
        chart = plot(tfev)
        outer = [(0, 1), (10, 2), (10, -2), (0, 0)]
        inner = [(0, 0.8413), (10, 1.3652), (10, -1.3652), (0, 0.1587)]
        assert chart.strokes("band") == near([outer, inner])
        assert chart.strokes() == near([[(0, 0.5), (10, 0)]])

    @pytest.mark.parametrize("empty", [[], [(0, 0, 0)] * 30])
    def test_an_empty_one_is_no_nan(self, tfev, empty):
        ev.write("log", rows((0, 1, 9)), rows(*empty, step=1), rows((0, 3, 9), step=2), rows(*empty, step=3))
        chart = plot(tfev)
        assert chart.strokes() == near([[(0, 0.5), (2, 1.5)]])
        assert (chart.crosses(), chart.legend) == ([], ["empty at step 3"])


def test_names_stay_text(tfev):
    name = "]]><a b='&amp;\"'>"
    ev.write(f"log/{name}", ev.scalar(f"{name}\x01\uffff", 1))
    chart = plot(tfev)
    assert chart.tag.startswith(name + r"\x01") and chart.legend == [f"{name} 1 at step 0"]


def test_it_has_the_charts_of_the_terminal(tfev, corpus_log):
    picture = charts.in_picture(tfev("plot", corpus_log, "-o", "-").data)
    places = {chart.element.get("transform") for chart in picture}
    assert len(places) == len(picture) == tfev("plot", corpus_log).out.count("└")


class TestFile:
    @pytest.fixture(autouse=True)
    def log(self):
        ev.write("log", ev.scalar("x", 1))

    def test_its_directory_is_made(self, tfev):
        assert tfev("plot", "log", "-o", "a/b/chart.svg").out == ""
        assert Path("a/b/chart.svg").read_bytes() == tfev("plot", "log", "-o", "-").data

    def test_a_failure_leaves_the_old_one(self, tfev):
        Path("chart.svg").write_text("old")
        assert "chart.svg" in tfev("plot", "log", "-o", "chart.svg", status=3, **file_size_limit(999)).err
        assert Path("chart.svg").read_text() == "old" and sorted(os.listdir()) == ["chart.svg", "log"]

    def test_a_link_stays_a_link(self, tfev):
        Path("link.svg").symlink_to("real.svg")
        tfev("plot", "log", "-o", "link.svg")
        assert Path("link.svg").is_symlink() and charts.in_picture(Path("real.svg").read_bytes())
