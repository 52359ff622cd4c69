"""plot's groups, overlays, ranges, sizes and other renderers; and --follow."""

import io
import math
import os
import pty
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from support import charts, seeds
from support import events as ev
from support.binary import wait_until
from support.charts import TextChart


def plot(tfev, *args):
    (chart,) = charts.in_picture(tfev("plot", "log", "-o", "-", *args).data)
    return chart


def near(points, tolerance=0.01):
    return pytest.approx(np.array(points, float), abs=tolerance)


def y_range(chart):
    return charts.number(chart.y_labels[0]), charts.number(chart.y_labels[-1])


def write_runs(*curves):
    for run, curve in enumerate(curves):
        ev.write(f"log/{run:02}", *ev.series("x", curve))


def write_points(run, steps, values, tag="x"):
    ev.write(f"log/{run}", *(ev.scalar(tag, value, step) for step, value in zip(steps, values)))


class TestGroups:
    @pytest.fixture
    def sweep(self):
        """From each learning rate to its values, by seed and step."""
        rng = np.random.default_rng(0)
        values = {rate: rng.normal(level, 0.2, (4, 6)) for rate, level in [(0.02, 1), (0.1, 3)]}
        for rate, by_seed in values.items():
            for seed, curve in enumerate(by_seed):
                ev.write(f"log/{rate}-{seed}", ev.event(ev.hparams({"lr": rate})), *ev.series("x", curve))
        return values

    @pytest.mark.parametrize("band", ["sd", "sem", "ci95", "minmax"])
    def test_means_and_bands(self, tfev, sweep, band):
        chart = plot(tfev, "--by", "lr", "--band", band)
        lines, outlines = chart.strokes()[::-1], chart.strokes("band")[::-1]
        for values, line, outline in zip(sweep.values(), lines, outlines, strict=True):
            mean = values.mean(axis=0)
            if band == "minmax":
                low, high = values.min(axis=0), values.max(axis=0)
            else:
                spread = np.array([seeds.STATISTICS[band](column) for column in values.T])
                low, high = mean - spread, mean + spread
            assert line == near([*enumerate(mean)])
            assert outline == near([*enumerate(high), *reversed([*enumerate(low)])])

    def test_the_legend_has_the_last_mean_its_spread_and_n(self, tfev, sweep):
        chart = plot(tfev, "--by", "lr")
        assert chart.texts("description") == ["mean ± sd"]
        for (rate, values), entry in zip(sweep.items(), chart.legend, strict=True):
            name, mean, spread = re.fullmatch(r"(\S+) (\S+) ± (\S+), n=4", entry).groups()
            assert name == f"lr={rate}"
            assert [float(mean), float(spread)] == near(
                [values[:, -1].mean(), seeds.sd(values[:, -1])], 0.005
            )

    def test_in_the_terminal(self, tfev):
        write_runs([0, 0], [4, 4])
        chart = TextChart(tfev("plot", "log", "--band", "minmax", "--ascii", "--height", 5).out)
        assert [row[0] for row in chart.rows] == list("..*..")
        assert (chart.title, chart.legend) == ("x  mean and range", ["2 (0 to 4) at step 1, n=2"])

    def test_runs_with_their_own_steps_are_interpolated(self, tfev):
        write_points("a", [0, 4, 10], [1, 3, 2])
        write_points("b", [0, 5, 10], [2, 0, 4])
        steps = [0, 4, 5, 10]
        mean = (np.interp(steps, [0, 4, 10], [1, 3, 2]) + np.interp(steps, [0, 5, 10], [2, 0, 4])) / 2
        assert plot(tfev, "--band", "sd").strokes() == near([[*zip(steps, mean)]], 0.02)

    def test_by_another_scalar(self, tfev):
        for run, batch in ("a", 10), ("b", 20):
            tokens = range(0, 41, batch)
            ev.write(f"log/{run}", *ev.series("tokens", tokens), *ev.series("x", [t / batch for t in tokens]))
        chart = plot(tfev, "--band", "sem", "--x", "tokens")
        assert chart.axis_labels == ["tokens", "x"]
        assert chart.strokes() == near([[(t, (t / 10 + t / 20) / 2) for t in range(0, 41, 10)]], 0.02)

    def test_each_run_is_smoothed_first(self, tfev):
        """With the weight 0.5, TensorBoard's second value is a third of the first and two of the second."""
        write_runs([3, 0], [0, 3])
        (outline,) = plot(tfev, "--band", "minmax", "--smooth=0.5").strokes("band")
        assert outline == near([(0, 3), (1, 2), (1, 1), (0, 0)])

    def test_a_spike_of_one_seed_shows_among_many_points(self, tfev):
        write_runs([1] * 3000, [1] * 1234 + [9] + [1] * 1765)
        assert "5 at step 1234" in plot(tfev, "--band", "sd").texts("tip")

    def test_a_seed_that_is_short_missing_or_nan_is_told(self, tfev):
        write_runs([1, 1, 1, 1], [3, math.nan, 3])
        write_points("other", [0], [0], tag="y")
        chart = plot(tfev, "--band", "sd", "--tag", "x")
        assert chart.legend == ["1 at step 3, n=1 of 3, 1 NaN or inf"]
        assert chart.crosses() == near([1], 0.02)
        assert [[round(y) for _, y in stroke] for stroke in chart.strokes()] == [[2], [2, 1]]

    def test_a_run_that_fits_no_group_is_left_out(self, tfev):
        for run in "a/s0", "a/s1", "stray":
            ev.write(f"log/{run}", ev.scalar("x", len(run)), ev.event(ev.histogram("h", [1, 2])))
        result = tfev("plot", "log", "--group-by", "(.*)/", "-o", "-")
        *histograms, scalars = charts.in_picture(result.data)
        assert (len(histograms), scalars.legend) == (2, ["a 4 ± 0 at step 0, n=2"])
        assert result.err.count("stray is left out") == 1

    @pytest.mark.memory
    def test_memory_does_not_follow_the_points(self, tfev):
        tfev("import", "-", "-o", "log/a", stdin="x\n" + "1\n2\n" * 250_000)
        tfev("edit", "log/a", "-o", "log/b")
        few, all_of_them = (
            tfev.peak_megabytes("plot", "log", "--band", "sd", "--steps", steps) for steps in (":999", "0:")
        )
        assert all_of_them < few + 6


class TestRange:
    CALM = ([2, 1, 0.5], [2, 1.5, 1], [2, 0.5, 0])

    def test_a_diverged_run_is_cut_at_the_frame(self, tfev):
        write_runs(*self.CALM, [1, 1e6, 1])
        chart = plot(tfev)
        assert y_range(chart) == (0, 2)
        assert chart.strokes()[:2] == near([[(0, 1), (0, 2)], [(2, 2), (2, 1)]])
        assert chart.legend[3] == "03 1, off the chart up to 1000000"
        assert TextChart(tfev("plot", "log").out).y_labels[0] == "2.0"
        assert y_range(plot(tfev, "--ylim", ":")) == (0, 1e6)

    @pytest.mark.parametrize("sign", [1, -1])
    def test_several_and_in_either_direction(self, tfev, sign):
        write_runs(*self.CALM, [1, sign * 100], [1, sign * 1e4])
        assert y_range(plot(tfev)) == (0, 2)

    @pytest.mark.parametrize(
        "curves",
        [
            [[1, 2, 1e6]],
            [[0, 2], [0, 19]],
            [[0.001] * 2, [0.002] * 2, [1] * 2],
            [[0, 0.001], [0, 0.01], [0, 0.1]],
            [[0, 1], [0, 500], [0, 1000]],
        ],
    )
    def test_what_has_not_diverged_stays_whole(self, tfev, curves):
        write_runs(*curves)
        assert "off the chart" not in "".join(plot(tfev).legend)

    def test_a_logarithmic_axis(self, tfev):
        write_runs([10, 1], [10, 2], [10, 1e4])
        assert y_range(plot(tfev, "--log")) == (1, 10)

    def test_the_band_of_a_single_point_shows(self, tfev):
        write_runs([1.0], [3.0])
        picture = tfev("plot", "log", "--band", "minmax", "-o", "-")
        (chart,) = charts.in_picture(picture.data)
        ends = re.search(r'class="band lone[^"]*" d="M[\d.]+ ([\d.]+) [\d.]+ ([\d.]+)"', picture.out).groups()
        assert [chart.y(float(pixel)) for pixel in ends] == near([3, 1], 0.02)
        assert ".lone{stroke:currentColor" in picture.out

    def test_a_band_near_0_does_not_stretch_a_logarithmic_axis(self, tfev):
        write_runs([1e-9, 10], [2, 10])
        assert y_range(plot(tfev, "--log", "--band", "minmax")) == (1, 10)

    def test_ylim_cuts_lines_where_they_cross(self, tfev):
        write_runs([-2, 2, 6])
        chart = plot(tfev, "--ylim", "-1:3")
        assert chart.strokes() == near([[(0.25, -1), (1, 2), (1.25, 3)]])
        assert (y_range(chart), chart.legend) == ((-1, 3), ["00 6 at step 2"])

    @pytest.mark.parametrize("ends, shown", [("0:", (0, 6)), (":10", (4, 10)), ("8:", (8, 16))])
    def test_one_end(self, tfev, ends, shown):
        write_runs([4, 6])
        chart = plot(tfev, "--ylim", ends)
        assert y_range(chart) == shown and ("off the chart" in chart.legend[0]) == (ends == "8:")

    @pytest.mark.parametrize("output", [[], ["--ascii"], ["-o", "-"]])
    @pytest.mark.parametrize("ends", ["-1.7e308:1.7e308", "1.7e308:", ":-1.7e308", "1:1.0000000000000002"])
    def test_extreme_ends(self, tfev, ends, output):
        write_runs([0, 3e38, -3e38], [1, 1, 2])
        shown = tfev("plot", "log", "--band", "sd", "--ylim", ends, *output).out
        assert not re.search(r"\d ?-?(nan|inf)|inf\b|\bnan\b", shown.split("</style>")[-1])


def looks(chart):
    """The colour, the dashes and the marker of each entry of the legend."""
    markers = [path for path in chart.find("keys")[0] if path.get("class").startswith("marker")]
    return [
        (
            re.search(r"c\d", path.get("class"))[0],
            "".join(re.findall(r"\bd\d", path.get("class"))),
            ("hollow" in path.get("class"), path.get("d").partition("m")[2]),
        )
        for path in markers
    ]


def test_66_lines_all_differ_and_are_named(tfev):
    write_runs(*([run, run] for run in range(70)))
    chart = plot(tfev)
    assert len(set(looks(chart))) == len(chart.strokes()) == 66
    assert len({marker for _, _, marker in looks(chart)[:11]}) == 11
    assert (len(chart.strokes("unlisted")), chart.legend[65:]) == (4, ["65 65", "and 4 more"])


class TestOverlay:
    @pytest.mark.parametrize(
        "tags, label",
        [
            ("train/loss val/loss", "loss"),
            ("loss val_loss", "loss"),
            ("Loss/a Loss/b", "Loss"),
            ("a b", "value"),
        ],
    )
    def test_tags_share_a_chart(self, tfev, tags, label):
        first, second = tags.split()
        ev.write("log", *ev.series(first, [2, 1]), *ev.series(second, [3, 2, 2]))
        chart = plot(tfev, "--overlay")
        assert chart.strokes()[1] == near([(0, 2), (1, 1)])
        assert chart.legend == [f"{first} 1 at step 1", f"{second} 2"]
        assert (chart.tag, chart.axis_labels) == (f"{first}, {second}", ["step", label])

    def test_colour_tells_the_run_and_dashes_the_tag(self, tfev):
        for run in "a", "b":
            ev.write(f"log/{run}", ev.scalar("train", 1), ev.scalar("val", 2))
        chart = plot(tfev, "--overlay")
        assert chart.legend == ["a train 1", "a val 2", "b train 1", "b val 2"]
        assert [look[:2] for look in looks(chart)] == [("c0", ""), ("c0", "d1"), ("c1", ""), ("c1", "d1")]
        assert len(TextChart(tfev("plot", "log", "--overlay").out).legend) == 4


class TestPicture:
    @pytest.mark.parametrize(
        "options, size", [("--width 640 --height 480", (640, 480)), ("--width 100 --height 20", (800, 480))]
    )
    def test_size(self, tfev, options, size):
        write_runs([1, 3, 2], [2, 1, 0])
        svg = ElementTree.fromstring(tfev("plot", "log", "-o", "-", *options.split()).data)
        assert (int(svg.get("width")), int(svg.get("height"))) == size
        assert plot(tfev, *options.split()).strokes()[1] == near([(0, 1), (1, 3), (2, 2)])

    def test_title(self, tfev):
        ev.write("log", ev.scalar("x", 1), ev.scalar("y", 1))
        title = "<A & B>\x1b"
        assert plot(tfev, "--tag", "x", "--title", title).find("tag")[0][0].tail == r"<A & B>\x1b"
        assert plot(tfev, "--tag", "x", "--title", "").find("tag")[0][0].tail is None
        svg = ElementTree.fromstring(tfev("plot", "log", "-o", "-", "--title", title).data)
        assert svg.find(f"{charts.SVG}text").text == r"<A & B>\x1b"
        assert tfev("plot", "log", "--title", title).lines[:2] == [r"<A & B>\x1b", "x"]

    def test_librsvg_draws_it_in_colour_with_text_and_without_tips(self, tfev, need):
        write_runs([1, 3, 2], [2, 1, 0])
        svg = tfev("plot", "log", "-o", "-").out

        def render(text):
            png = subprocess.run([need("rsvg-convert")], input=text.encode(), capture_output=True, check=True)
            return np.asarray(Image.open(io.BytesIO(png.stdout)).convert("RGB"), int)

        pixels = render(svg)
        assert (pixels == 255).all(axis=2).mean() > 0.85
        for colour in re.findall(r"\.c[01]\{color:#(\w+)", svg):
            assert (abs(pixels - list(bytes.fromhex(colour))).max(axis=2) < 40).sum() > 200
        assert (render(re.sub(r'<g class="spot">.*', "", svg)) == pixels).all()
        assert (render(re.sub(r"<text .*?</text>", "", svg)) != pixels).any(axis=2).sum() > 1000


class TestFollow:
    def test_it_waits_for_the_log_and_draws_each_change(self, tfev):
        job = tfev.start("plot", "log", "--follow", "--tag", "x")
        job.wait_for("waiting")
        path = ev.write("log", ev.scalar("other", 1))
        job.wait_for("no scalar or histogram")
        ev.append(path, ev.frame(*ev.series("x", [3, 2])) + ev.frame(ev.scalar("x", 9, step=2))[:-5])
        job.wait_for("2 at step 1")
        result = job.stop()
        assert result.out == tfev("plot", "log", "--tag", "x").out and "unfinished" not in result.err

    def test_it_replaces_a_picture_and_reads_a_table_too(self, tfev):
        Path("log.csv").write_text("step,x")
        tfev.start("plot", "log.csv", "--follow", "-o", "live.svg").wait_for("waiting")
        ev.append("log.csv", b"\n0,1\n")
        wait_until(Path("live.svg").exists)
        ev.append("log.csv", b"1,5\n")
        wait_until(lambda: "5 at step 1" in Path("live.svg").read_text())

    def test_on_a_terminal_it_draws_in_place_what_fits(self, tfev):
        ev.write("log", *(ev.scalar(tag, 1) for tag in "abc"))
        screen, device = pty.openpty()
        tfev.start("plot", "log", "--follow", stdout=device, env={"LINES": 20})
        os.close(device)
        shown = b""
        while not shown.endswith(b"--tag\r\n"):
            shown += os.read(screen, 65536)
        os.close(screen)
        assert shown.startswith(b"\x1b[H") and shown.count(b"\n") == 19

    def test_a_pipe_is_refused(self, tfev):
        assert "pipe" in tfev("plot", "-", "--follow", stdin=ev.frame(ev.scalar("x", 1)), status=2).err
