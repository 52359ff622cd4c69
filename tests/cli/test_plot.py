"""plot in the terminal. test_plot_svg.py checks the numbers, where they can be read more finely."""

import math
import re
import sys

import numpy as np
import pytest

from support import corpus
from support import events as ev
from support.binary import without_colour
from support.charts import TextChart, number

BRAILLE = "[\u2801-\u28ff]"


def plot(tfev, *args, **how):
    return TextChart(tfev("plot", "log", *args, **how).out)


def write_doubles(values, run="log"):
    ev.write(run, *(ev.event(ev.tensor("x", np.float64(v)), step=i) for i, v in enumerate(values)))


def test_a_small_chart_in_full(tfev):
    """Step 23 is the last of 24 columns, and each row is worth 1."""
    ev.write("log", *(ev.scalar("loss", value, step) for step, value in [(0, 0), (4, 4), (8, 0), (23, 0)]))
    assert tfev("plot", "log", "--ascii", "--width", 32, "--height", 5).lines == [
        "loss",
        "     4 +    *",
        "       |   * *",
        "     2 +  *   *",
        "       | *     *",
        "     0 +*       ****************",
        "       ++---------+---------+---",
        "        0        10        20",
        "        0 at step 23",
    ]


def test_braille_has_two_dots_across_and_four_down(tfev):
    ev.write("log", *ev.series("x", [0] * 24 + [2] * 24))
    top, _, bottom = plot(tfev, "--width", 32, "--height", 3).rows
    assert top[13:] == "⠉" * 11 and bottom[:11] == "⣀" * 11


def test_one_point_among_a_million_shows(tfev):
    values = ["1"] * 1_000_000
    values[250_000], values[750_001] = "4", "-2"
    tfev("import", "-", "-o", "log", stdin="x\n" + "\n".join(values) + "\n")
    chart = plot(tfev)
    assert chart.shares(chart.row_of("4")) == [pytest.approx(0.25, abs=0.02)]
    assert chart.shares(chart.row_of("-2")) == [pytest.approx(0.75, abs=0.02)]


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_what_is_not_finite_is_marked_and_breaks_the_line(tfev, bad):
    ev.write("log", *ev.series("x", [1, 1, bad, 1, 1]))
    chart = plot(tfev)
    assert chart.shares(chart.axis, blank="─┬") == [pytest.approx(0.5, abs=0.02)]
    assert not [share for share in chart.shares(chart.row_of("1")) if 0.27 < share < 0.73]
    assert chart.legend == ["1 at step 4, 1 NaN or inf"]


def test_one_nan_among_many_is_marked(tfev):
    ev.write("log", *ev.series("x", [1] * 999 + [math.nan] + [1] * 999))
    assert plot(tfev).axis.count("!") == 1


def test_a_lone_point_is_more_than_a_dot(tfev):
    ev.write("log", ev.scalar("x", 0.5, step=7))
    chart = plot(tfev)
    assert (chart.row_of("0.5").strip(), chart.x_labels) == ("•", ["7"])


class TestAxes:
    @pytest.mark.parametrize(
        "values, options, labels",
        [
            ([0.93, 2.3], [], "0.5 1.0 1.5 2.0 2.5"),
            ([0.1, 0.7], [], "0.1 0.2 0.3 0.4 0.5 0.6 0.7"),
            ([-0.4, 0.9], [], "-0.50 -0.25 0 0.25 0.50 0.75 1.00"),
            ([0, 290_000], [], "0 50k 100k 150k 200k 250k 300k"),
            ([1e-7, 3.9e-7], [], "1.0e-07 1.5e-07 2.0e-07 2.5e-07 3.0e-07 3.5e-07 4.0e-07"),
            ([0.6, 17], ["--log"], "0.5 1 2 5 10 20"),
            ([2e-4, 50], ["--log"], "1e-04 0.001 0.01 0.1 1 10 100"),
        ],
    )
    def test_both_ends_have_a_round_label(self, tfev, values, options, labels):
        ev.write("log", *ev.series("x", values))
        chart = plot(tfev, *options)
        assert list(chart.y_labels.values())[::-1] == labels.split()
        assert {0, len(chart.rows) - 1} <= set(chart.y_labels)

    @pytest.mark.parametrize("options", [[], ["--log"], ["--smooth"], ["--height", 3, "--width", 32]])
    @pytest.mark.parametrize(
        "values",
        [
            [-sys.float_info.max, sys.float_info.max],
            [5e-324, sys.float_info.max],
            [5e-324, 1e-323],
            [1, 1 + 1e-9],
            [1, 1 + sys.float_info.epsilon],
        ],
    )
    def test_extremes(self, tfev, values, options):
        write_doubles(values)
        chart = plot(tfev, *options)
        labels = list(chart.y_labels.values())
        assert "".join(chart.rows).strip() and not re.search("inf|nan", "".join(labels))
        assert len(set(labels)) == len(labels) > 0

    def test_log_counts_what_it_cannot_show(self, tfev):
        ev.write("log", *ev.series("x", [0, -1, 1, 100]))
        chart = plot(tfev, "--log")
        assert (chart.title, chart.legend) == ("x  log scale", ["100 at step 3, 2 not above 0"])
        assert min(map(number, chart.y_labels.values())) == 1

    @pytest.mark.parametrize(
        "axis, zone, labels",
        [
            ("step", "UTC", "0 200 400 600 800 1000"),
            ("relative", "UTC", "0s 30m00s 1h00m 1h30m 2h00m 2h30m 3h00m"),
            ("time", "UTC", "23:00 00:00 01:00"),
            ("time", "IST-5:30", "04:00 05:00 06:00"),
        ],
    )
    def test_x(self, tfev, axis, zone, labels):
        """T0 is 22:13:20 in UTC."""
        ev.write("log", ev.scalar("x", 0), ev.scalar("x", 1, step=1000, time=ev.T0 + 3 * 3600))
        chart = plot(tfev, "--x", axis, env={"TZ": zone})
        assert chart.x_labels == labels.split()
        assert ("from 2023-11-1" in chart.title) == (axis == "time")


class TestRuns:
    @pytest.fixture(autouse=True)
    def two_runs(self):
        ev.write("log/high", *ev.series("x", [2, 2]))
        ev.write("log/low", *ev.series("x", [1, 1]), *ev.series("y", [3, 3]))

    def test_a_chart_for_each_tag_and_a_colour_for_each_run(self, tfev):
        shown = tfev.on_terminal("plot", "log").out
        high, low, low_again = re.findall(r"\x1b\[(\d+)m(?:[ab] )?(?:high|low)", shown)
        assert re.findall(rf"\x1b\[(\d+)m{BRAILLE}", shown) == [high, low, low]
        assert high != low == low_again
        assert [TextChart(part).title for part in without_colour(shown).split("\n\n")] == ["x", "y"]

    @pytest.mark.parametrize("options, marks", [([], "ab"), (["--ascii"], "*o")])
    def test_without_colour_they_have_marks(self, tfev, options, marks):
        chart = plot(tfev, "--tag", "x", *options)
        assert chart.legend == [f"{marks[0]} high 2 at step 1", f"{marks[1]} low 1 at step 1"]
        assert chart.rows[0][-1] + chart.rows[-1][-1] == marks

    @pytest.mark.parametrize("options", [[], ["--ascii"]])
    def test_lines_that_coincide_each_show_their_mark(self, tfev, options):
        for seed in range(10):
            ev.write(f"log/seed{seed}", *ev.series("x", [1, 1]))
        chart = TextChart(without_colour(tfev.on_terminal("plot", "log", "--tag", "x", *options).out))
        marks = {line[0] for line in chart.legend}
        assert len(marks) == 12 and marks <= set("".join(chart.rows))

    def test_a_legend_lists_26(self, tfev):
        for seed in range(27):
            ev.write(f"log/seed{seed}", ev.scalar("x", seed))
        result = tfev("plot", "log", "--tag", "x")
        assert TextChart(result.out).legend[26:] == ["and 3 more"] and "--by" in result.err

    @pytest.mark.parametrize(
        "names, labels",
        [
            ("resnet50_2024_lr=0.1 resnet50_2024_lr=0.25", "lr=0.1 lr=0.25"),
            ("a/lr_0.1_bs_8 a/lr_0.2_bs_8", "lr_0.1 lr_0.2"),
            ("x-lr=1e-3/train x-lr=1e-4/train", "lr=1e-3 lr=1e-4"),
            ("run-0 run-1", "run-0 run-1"),
            ("exp/0 exp/1", "0 1"),
            ("big_net big_net_v2", "net net_v2"),
            ("a_a a_a_a", "a a_a"),
            ("adam adamw", "adam adamw"),
        ],
    )
    def test_names_lose_the_words_that_they_share(self, tfev, names, labels):
        ev.write("sweep")  # A run without points does not count.
        for name in names.split():
            ev.write(f"sweep/{name}", ev.scalar("x", 1))
        assert [line.split()[1] for line in TextChart(tfev("plot", "sweep").out).legend] == labels.split()


class TestHistograms:
    def test_one_step_is_bars(self, tfev):
        ev.write("log", ev.event(ev.histogram("h", [0] + [1.5] * 4 + [4] * 2)))
        rows = plot(tfev, "--height", 4, "--width", 32).rows
        cells = [row.ljust(24)[::6] for row in rows]
        assert cells == [" █  ", " █  ", " █ █", "██ █"]

    @pytest.mark.parametrize("options, shades", [([], "░▒█▒░"), (["--ascii"], ".:#:.")])
    def test_more_steps_are_bands(self, tfev, options, shades):
        ev.write("log", *(ev.event(ev.histogram("h", range(101)), step=step) for step in range(3)))
        chart = plot(tfev, *options)
        assert re.sub(r"(.)\1+", r"\1", "".join(chart.rows)) == shades
        assert set(chart.rows[6]) == {shades[2]}
        assert "latest histogram" in plot(tfev, "--bars").title


class TestWindow:
    @pytest.mark.parametrize("columns", [32, 61, 200])
    def test_it_is_filled(self, tfev, columns):
        for run in "a" * 200, "b" * 200:
            ev.write(f"log/{run}", *ev.series("long" * 99, [1e-9, math.nan, -1, 1e9]))
        shown = tfev.on_terminal("plot", "log", "--log", "--smooth", "--x", "time", columns=columns).out
        lines = without_colour(shown).splitlines()
        assert max(map(len, lines)) == columns
        assert "smoothed 0.6" in shown and shown.count("1 not above 0") == 2

    @pytest.mark.parametrize("rows, tags", [(15, "a"), (24, "a"), (50, "abc")])
    def test_charts_share_its_height(self, tfev, rows, tags):
        ev.write("log", *(ev.scalar(tag, 1) for tag in tags))
        assert rows - 8 < len(tfev.on_terminal("plot", "log", env={"LINES": rows}).lines) < rows

    @pytest.mark.parametrize("locale", [{"LANG": None}, {"LC_ALL": "C"}, {"LC_CTYPE": "de_DE.ISO-8859-1"}])
    def test_ascii_unless_the_locale_is_utf8(self, tfev, locale):
        shown = tfev.on_terminal("plot", corpus.WRITERS / "torch", env=locale).out
        assert shown.isascii() and "*" in shown and "#" in shown

    @pytest.mark.parametrize("env", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
    def test_colour_can_be_turned_off(self, tfev, env):
        assert "\x1b" not in tfev.on_terminal("plot", corpus.WRITERS / "torch", env=env).out

    def test_names_cannot_control_it(self, tfev):
        name = "\x1b]0;x\x07\r\x9b\u202e"
        ev.write(f"log/{name}", ev.scalar(name, 1))
        shown = without_colour(tfev.on_terminal("plot", "log").out)
        assert shown.replace("\n", "").isprintable() and shown.count(r"\x1b]0;x") == 2


def test_every_real_log_fits(tfev, corpus_log):
    lines = tfev("plot", corpus_log).lines
    assert max(map(len, lines)) == 80


def test_it_shows_what_tensorboard_would_after_a_restart(tfev):
    ev.write("log", *ev.series("x", [1, 100, 100]), ev.scalar("x", 2, step=1))
    assert plot(tfev).y_labels[0] == "2.0"
    assert plot(tfev, "--overlap", "all").y_labels[0] == "100"


def test_a_log_on_stdin(tfev):
    path = ev.write("log", *ev.series("x", [1, 3, 2]))
    assert tfev("plot", "-", stdin=path.read_bytes()).out == tfev("plot", "log").out


def test_a_damaged_log_is_drawn_and_reported(tfev):
    ev.write_bytes("log", ev.frame(ev.scalar("x", 1)) + b"junk" * 9 + ev.frame(ev.scalar("x", 2, step=1)))
    result = tfev("plot", "log", status=4)
    assert TextChart(result.out).legend == ["2 at step 1"] and result.err.count("skipped") == 1


@pytest.mark.parametrize(
    "options, status, message",
    [
        ("--width 31", 2, "--width is from 32"),
        ("--height 2", 2, "--height from 3"),
        ("--smooth=1", 2, "--smooth"),
        ("--ylim 3", 2, "not a range"),
        ("--ylim 0:nan", 2, "not a range"),
        ("--ylim 2:1", 2, "must be below"),
        ("--ylim 0:1 --log", 2, "above 0"),
        ("--band var", 2, "--band"),
        ("--by lr", 3, "no run has the hparam"),
        ("--follow -o -", 2, "must name a file"),
        ("-o chart.pdf", 2, "rsvg-convert"),
        ("--kind image", 2, "tfev report"),
        ("-o chart.png", 2, "must end in .svg"),
        ("-o tfevents.svg", 2, "for a log"),
        ("--kind histogram", 3, "no scalar or histogram"),
    ],
)
def test_refusals(tfev, options, status, message):
    ev.write("log", ev.scalar("x", 1))
    assert message in tfev("plot", "log", *options.split(), status=status).err
