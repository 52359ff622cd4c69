"""The report as a gate: rules and baselines on its charts, and --save in check and diff."""

import base64
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from support import charts, corpus
from support import events as ev

SPIKED = [1.0] * 10 + [5] + [1.0] * 10 + [7] + [1.0] * 8


def report(tfev, *args, **how):
    return tfev("report", "log", "-o", "-", *args, **how).out


def near(points, tolerance=0.03):
    return pytest.approx(np.array(points, float), abs=tolerance)


def verdict(page):
    return re.search(r'<h2 id="checks">.*?>(.*?)</span>', page)[1]


class TestMarks:
    @pytest.mark.parametrize(
        "rule, rings, limits",
        [
            (["--no-spikes", "--spike-window", 5], [(10, 5), (21, 7)], [1.1]),
            (["-e", "max(loss) < 3"], [(21, 7)], [3]),
            (["-e", "2 < last(loss)"], [(29, 1)], [2]),
            (["-e", "mean(loss, last=10) < 1.5"], [(29, 1.6)], [1.5]),
            (["-e", "count(loss > 4) <= 1"], [(10, 5), (21, 7)], [4]),
            (["-e", "1 > count(loss > 4, to=20)"], [(10, 5)], [4]),
            (["-e", "count(loss < 2, last=3) == 0"], [(27, 1), (28, 1), (29, 1)], [2]),
            (["-e", "count(loss < 6) < 5"], list(enumerate(SPIKED[:21])), [6]),
            (["-e", "min(0 - loss, from=11) > -2"], [(21, 7)], []),
            (["-e", "max(2 * loss) < 6"], [(10, 5), (21, 7)], []),
            (["-e", "max(loss) < 8"], [], [8]),
            (["-e", "count(loss) > 5"], [], []),
        ],
    )
    def test_failing_points_and_limits(self, tfev, rule, rings, limits):
        ev.write("log", *ev.series("loss", SPIKED))
        page = report(tfev, *rule)
        (chart,) = charts.in_page(page)
        assert verdict(page) == ("1 of 2 failed" if rings else "2 of 2 passed")
        assert (chart.rings(), chart.limits()) == (near(rings), near(limits))
        assert all(("broken" in path.get("class")) == bool(rings) for path in chart.find("limit"))

    def test_nan_is_ringed_on_the_axis(self, tfev):
        ev.write("log", *ev.series("loss", [1, math.nan, 2]))
        (chart,) = charts.in_page(report(tfev, "--finite"))
        assert chart.rings() == near([(1, 1)]) and "the value is nan" in chart.texts("failure")[0]

    def test_a_mark_follows_the_horizontal_axis(self, tfev):
        ev.write("log", *ev.series("loss", [1, 5, 1]), *ev.series("tokens", [0, 30, 40]))
        (chart,) = charts.in_page(report(tfev, "--x", "tokens", "-e", "max(loss) < 3"))
        assert chart.rings() == near([(30, 5)])

    def test_failing_charts_come_first(self, tfev):
        ev.write("log", ev.scalar("a", 1), ev.scalar("z", 1))
        page = report(tfev, "-e", "last(z) < 0")
        assert [chart.tag for chart in charts.in_page(page)] == ["z", "a"]
        assert page.index(">FAIL<") < page.index("<svg") < page.index(">pass<")


@pytest.mark.parametrize(
    "rules",
    [
        "--finite",
        "--require nothing",
        "--max-age 1m",
        "--strict",
        "--no-plateau --plateau-window 12 --worse lower --plateau-gain 1",
    ],
)
def test_a_report_has_the_verdict_of_check(tfev, rules):
    ev.write_bytes("log", ev.frame(*ev.series("loss", SPIKED), ev.scalar("x", math.inf), ev.version())[:-2])
    results = tfev("check", "log", *rules.split(), "-f", "csv", status=None).column("status")
    assert verdict(report(tfev, *rules.split())) == f"{results.count('fail')} of {len(results)} failed"


def test_an_option_without_its_rule_is_refused(tfev):
    ev.write("log", ev.scalar("x", 1))
    assert "need --no-spikes" in tfev("report", "log", "-o", "-", "--spike-factor", 3, status=2).err


def test_passes_show_their_values(tfev):
    ev.write("log", *ev.series("loss", [8, 7, 6, 5, 4, 3]))
    rules = ["--finite", "--no-spikes", "--no-plateau", "-e", "min(loss) > 1 and max(loss) < 9"]
    for shown in report(tfev, *rules), tfev("check", "log", *rules, "-f", "markdown").out:
        for words in "6 points", "no spike", "point is 3, which", "min(loss) is 3", "max(loss) is 8":
            assert words in shown


class TestBaseline:
    @pytest.fixture(autouse=True)
    def logs(self):
        for run, level in ("a", 1), ("b", 2):
            ev.write(f"log/{run}", *ev.series("x", [level, level]))
            ev.write(f"old/{run}", *ev.series("x", [level + 2] * 3), ev.scalar("gone", 1))
        ev.write("old/unpaired", *ev.series("x", [9, 9]))

    def test_each_curve_has_its_own_behind_it(self, tfev):
        page = report(tfev, "--baseline", "old")
        (chart,) = charts.in_page(page)
        assert chart.strokes("baseline") == near([[(step, level) for step in range(3)] for level in (3, 4)])
        assert page.index('class="baseline') < page.index('class="line') and "Checks" not in page

    def test_from_a_pipe_that_a_rule_reads_too(self, tfev):
        dump = tfev("dump", "old/a").data
        page = report(tfev, "--baseline", "-", "-e", "last(x) < baseline(last(x))", stdin=dump)
        assert len(charts.in_page(page)[0].strokes("baseline")) == 1 and verdict(page) == "4 of 4 passed"

    def test_damage_in_it_leaves_no_report_green(self, tfev):
        ev.write_bytes("old/a", b"junk" * 9 + ev.frame(ev.scalar("x", 1)))
        page = report(tfev, "--baseline", "old", "--finite", status=4)
        assert "baseline is damaged" in page and verdict(page).endswith("failed")


def test_a_pr_curve_is_the_latest_without_empty_thresholds(tfev):
    def curve(true, false, step):
        true, false = np.array(true, float), np.array(false, float)
        rows = [
            true,
            false,
            false[0] - false,
            true[0] - true,
            true / np.maximum(true + false, 1),
            true / true[0],
        ]
        return ev.event(ev.tensor("pr", np.array(rows, np.float32), "pr_curves"), step=step)

    ev.write("log", curve([1, 1], [1, 0], 0), curve([4, 4, 2, 0], [4, 1, 0, 0], 7))
    (chart,) = charts.in_page(report(tfev))
    assert chart.strokes() == near([[(0.5, 1), (1, 0.8), (1, 0.5)]], 0.005)
    assert (chart.axis_labels, chart.legend) == (["recall", "precision"], ["AP 0.9 at step 7"])


def test_audio_is_the_latest_clip(tfev):
    log = corpus.WRITERS / "torch"
    clips = [
        point.value.audio.encoded_audio_string for point in ev.points(log) if point.value.HasField("audio")
    ]
    (found,) = re.findall(
        '<audio controls src="data:audio/wav;base64,(.*?)"', tfev("report", log, "-o", "-").out
    )
    assert base64.b64decode(found) == clips[-1]


def test_the_table_has_short_names_and_inherited_hparams(tfev):
    for name, rate in ("big_a_v2", 0.1), ("big_b_v2", 0.2):
        ev.write(f"log/{name}", ev.scalar("x", 1))
        ev.write(f"log/{name}/1700000000.5", ev.event(ev.hparams({"lr": rate})))
    page = report(tfev, "--run", "*v2")
    assert re.findall(r"</span>(\w+)</td><td>(.*?)<", page) == [("a", "0.1"), ("b", "0.2")]
    assert "big_…_v2" in page


class TestSave:
    FORMATS = "text table csv tsv json jsonl junit tap github markdown".split()

    @pytest.fixture(autouse=True)
    def logs(self):
        ev.write("log", *ev.series("loss", [3, 2, 4]), ev.scalar("lr", 1))
        ev.write("old", *ev.series("loss", [3, 1, 1]), ev.scalar("lr", 1))

    @pytest.mark.parametrize("command", [["check", "log", "-e", "last(*) < 2"], ["diff", "log", "old"]])
    def test_each_file_is_what_its_format_prints(self, tfev, command):
        result = tfev(*command, *(f"--save={name}=out/{name}" for name in self.FORMATS), status=1)
        assert result.out == Path("out/text").read_text()
        for name in self.FORMATS:
            assert Path("out", name).read_text() == tfev(*command, "-f", name, status=1).out

    def test_a_large_verdict(self, tfev):
        ev.write("log", *(ev.scalar(f"tag{i}", 1) for i in range(11_000)))
        tfev("check", "log", "-e", "last(*) > 0", "--save", "csv=all.csv")
        assert Path("all.csv").read_text().count("\npass,") == 11_001

    def test_the_page_of_a_log_in_a_pipe(self, tfev):
        log = ev.files("log")[0].read_bytes()
        tfev("check", "-", "--finite", "--save", "html=page.html", stdin=log)
        page = Path("page.html").read_text()
        assert verdict(page) == "2 of 2 passed"
        assert charts.in_page(page)[0].strokes() == near([[(0, 3), (1, 2), (2, 4)]])

    def test_the_page_of_diff_marks_the_first_and_the_largest_difference(self, tfev):
        tfev("diff", "log", "-", "--save", "html=page.html", stdin=tfev("dump", "old").data, status=1)
        chart = charts.in_page(Path("page.html").read_text())[0]
        assert chart.rings() == near([(1, 2), (2, 4)])
        assert chart.strokes("baseline") == near([[(0, 3), (1, 1), (2, 1)]])

    @pytest.mark.parametrize(
        "command, status",
        [
            ("check nothing", 3),
            ("check log -e last(", 2),
            ("check log --save csv=-", 2),
            ("check log --save csv=old", 3),
            ("diff log damaged", 4),
        ],
    )
    def test_no_file_is_green_unless_the_status_is_0(self, tfev, command, status):
        ev.write_bytes("damaged", ev.files("log")[0].read_bytes() + b"junk" * 9)
        saves = ["--save=junit=gate.xml", "--save=html=gate.html", "--save=text=gate.txt"]
        tfev("check", "log", *saves)
        name, *rest = command.split()
        shown = tfev(name, *saves, *rest, "-f", "github", status=status).out
        assert ElementTree.parse("gate.xml").find("testsuite").get("failures") == "1"
        assert verdict(Path("gate.html").read_text()).endswith("failed")
        assert "FAIL" in Path("gate.txt").read_text() and "::error" in shown

    @pytest.mark.parametrize(
        "request_, message",
        [
            ("gate.xml", "FORMAT=FILE"),
            ("junit=", "FORMAT=FILE"),
            ("htm=a.html", "html"),
            ("csv=-", "--format"),
            ("csv=a.tfevents", "for a log"),
            ("html=notes.txt", "ends in .html"),
            ("csv=./gate.rules", "reads this file"),
            ("csv=golden.csv", "reads this file"),
            ("csv=first.xml", "named twice"),
        ],
    )
    def test_refusals(self, tfev, request_, message):
        files = {
            "gate.rules": "last(lr) == baseline(lr)",
            "golden.csv": "step,lr\n0,1\n",
            "notes.txt": "keep",
        }
        for name, text in files.items():
            Path(name).write_text(text)
        command = "check log --rules gate.rules --baseline golden.csv --save junit=first.xml --save".split()
        assert message in tfev(*command, request_, status=2).err
        assert {name: Path(name).read_text() for name in files} == files
