"""What a report holds. test_report_browser.py checks how it behaves."""

import base64
import html
import re
from pathlib import Path

import numpy as np
import pytest

from support import charts
from support import events as ev


def report(tfev, *args, **how):
    return tfev("report", "log", "-o", "-", *args, **how).out


def texts(page, element):
    found = re.findall(rf"<{element}\b[^>]*>(.*?)</{element}>", page, re.DOTALL)
    return [html.unescape(re.sub("<[^>]*>", "", inner)) for inner in found]


def tables(page):
    rows = (re.findall("<tr>.*?</tr>", table) for table in page.split("<table>")[1:])
    return [[texts(row, "t[hd]") for row in table] for table in rows]


def test_runs_and_their_hparams(tfev):
    for run, rate, steps in ("fast", 0.1, 3), ("slow", 0.001, 61):
        ev.write(
            f"log/{run}", ev.event(ev.hparams({"lr": rate, "opt": "adam"})), *ev.series("x", range(steps))
        )
    page = report(tfev)
    assert tables(page) == [
        [
            ["run", "lr", "points", "last step", "last written"],
            ["fast", "0.1", "3", "2", "2023-11-14 22:13:22"],
            ["slow", "0.001", "61", "60", "2023-11-14 22:14:20"],
        ]
    ]
    assert (texts(page, "dt"), texts(page, "dd")) == (["opt"], ["adam"])
    assert "2 runs, 64 points" in page


@pytest.mark.parametrize("options, title", [([], "log"), (["--title", "Night & day"], "Night & day")])
def test_title(tfev, options, title):
    ev.write("log")
    page = report(tfev, *options)
    assert texts(page, "title") == texts(page, "h1") == [title]


def test_charts_are_grouped_by_prefix_unless_alone(tfev):
    ev.write("log", *(ev.scalar(tag, 1) for tag in ["val/b", "train/a", "lr", "val/a", "one/a", "train/b/c"]))
    page = report(tfev)
    groups = [[chart.tag for chart in charts.in_page(part)] for part in page.split("<details")]
    assert groups == [["lr", "one/a"], ["train/a", "train/b/c"], ["val/a", "val/b"]]
    assert texts(page, "summary") == ["train 2", "val 2"]


@pytest.mark.parametrize("options", [[], ["--log", "--smooth=0.8"], ["--x", "relative"], ["--steps", "2:"]])
def test_charts_are_those_of_plot(tfev, options):
    ev.write("log", *ev.series("x", [3, 1, 40, 1, 5]))
    (in_page,) = charts.in_page(report(tfev, *options))
    (alone,) = charts.in_picture(tfev("plot", "log", "-o", "-", *options).data)
    assert in_page.find("line")[0].attrib == alone.find("line")[0].attrib
    assert in_page.texts("tip") == alone.texts("tip")


def test_a_histogram_has_bands_and_its_latest_bars(tfev):
    ev.write("log", ev.event(ev.histogram("h", [5, 9])), ev.event(ev.histogram("h", [0, 0, 4], 2), step=1))
    bands, bars = charts.in_page(report(tfev))
    assert len(bands.strokes("band")) == 2
    assert bars.texts("tip") == ["2 from 0 to 2", "1 from 2 to 4"]


def test_the_latest_image_and_text(tfev):
    text = "# Title\n\ta <b>b</b>\n\nc"
    old = ev.event(ev.image("cat", ev.png(seed=1)), ev.text("note", "old"))
    ev.write("log", old, ev.event(ev.image("cat", ev.png(seed=2)), ev.text("note", text), step=5))
    page = report(tfev)
    assert [base64.b64decode(data) for data in re.findall('image/png;base64,(.*?)"', page)] == [
        ev.png(seed=2)
    ]
    assert texts(page, "pre") == [text + "\n"]
    assert texts(page, "figcaption") == ["catstep 5", "notestep 5"]


def test_a_long_text_is_cut_between_characters(tfev):
    ev.write("log", ev.event(ev.text("note", "€" * 100_000)))
    page = report(tfev)
    assert set(texts(page, "pre")[0]) == {"€", "\n"} and "start of 300 kB" in page and len(page) < 50_000


def test_images_beyond_the_budget_are_counted(tfev):
    picture = ev.png() + bytes(6 * 2**20)
    ev.write("log", *(ev.event(ev.image(tag, picture)) for tag in "abc"))
    result = tfev("report", "log", "-o", "-")
    assert result.out.count("<img") == 2 and "1 image, sound or text" in result.out and "--tag" in result.err


class TestChecks:
    @pytest.fixture(autouse=True)
    def two_runs(self):
        ev.write("log/bad", *ev.series("loss", [3, 2]), ev.scalar("lr", 1))
        ev.write("log/good", *ev.series("loss", [3, 0.5]))

    def test_failures_show_and_passes_are_folded(self, tfev):
        Path("gate.rules").write_text("last(loss) < 1\n")
        result = tfev("report", "log", "-o", "-", "--rules", "gate.rules")
        (_, *failures), (_, *passes), _ = tables(result.out)
        assert [row[:3] for row in failures] == [["FAIL", "bad", "last(loss) < 1"]]
        assert ["pass", "good", "last(loss) < 1", "loss: last(loss) is 0.5, which is < 1"] in passes
        assert (
            result.out.index(">FAIL<")
            < result.out.index("<details><summary>Passed")
            < result.out.index(">pass<")
        )
        assert f"1 of {len(passes) + 1} failed" in result.out and "1 failed check;" in result.err

    def test_choosing_charts_hides_nothing_from_a_rule(self, tfev):
        page = report(tfev, "--tag", "lr", "-e", "last(loss) < 9")
        assert [chart.tag for chart in charts.in_page(page)] == ["lr"]
        assert "passed" in texts(page, "h2")[0] and "FAIL" not in page

    def test_none_unless_asked_for(self, tfev):
        assert texts(report(tfev), "h2") == ["Runs", "Scalars"]

    def test_a_bad_rule_writes_nothing(self, tfev):
        tfev("report", "log", "-o", "page.html", "-e", "last(", status=2)
        assert not Path("page.html").exists()


@pytest.mark.parametrize("options", [[], ["-e", "count(x) > 0"]])
def test_damage_is_said_once_and_on_the_page(tfev, options):
    ev.write_bytes("log", ev.frame(ev.scalar("x", 1)) + b"junk" * 9 + ev.frame(ev.scalar("x", 2, step=1)))
    result = tfev("report", "log", "-o", "-", *options, status=4)
    assert "The log is damaged" in result.out and result.err.count("skipped") == 1


def test_the_output_must_be_named(tfev):
    ev.write("log")
    assert "-o FILE" in tfev("report", "log", status=2).err


def test_every_real_log_has_its_scalars(tfev, corpus_log):
    drawn = charts.in_page(tfev("report", corpus_log, "-o", "-").out)
    scalars = [chart for chart in drawn if chart.axis_labels[1] not in ("value", "count", "precision")]
    tags = tfev("inspect", corpus_log, "--kind", "scalar", "-f", "csv").column("tag")
    assert len(scalars) == len(set(tags))


class TestSize:
    """Noise in every column is the most that a series can add, so more points cannot make a larger page."""

    @staticmethod
    def write_noise(tfev, tags, steps):
        np.savetxt("noise.csv", np.random.default_rng(0).random((steps, tags)), "%.5f", ",")
        tfev("import", "noise.csv", "-o", "log")

    @pytest.mark.parametrize("tags, steps", [(50, 2000), (150, 1000), (1000, 300)])
    def test_under_five_megabytes(self, tfev, tags, steps):
        self.write_noise(tfev, tags, steps)
        page = report(tfev)
        assert page.count("<svg ") == tags <= page.count('"tip"') and len(page) < 5e6

    @pytest.mark.memory
    def test_memory_does_not_follow_the_points(self, tfev):
        self.write_noise(tfev, 20, 50_000)
        few, all_of_them = (
            tfev.peak_megabytes("report", "log", "-o", "-", "--steps", s) for s in (":999", "0:")
        )
        assert all_of_them < min(few + 6, 64)
