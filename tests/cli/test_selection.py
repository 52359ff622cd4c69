"""Every command sees the same points: each is held to support/selection.py, for each rule and range."""

import collections
import functools
import io
import math
import re
import statistics
from pathlib import Path

import numpy as np
import pytest

from support import binary, charts
from support import events as ev
from support import selection as oracle
from support.selection import GRAPH, HPARAMS, SCALARS, TEXT, TIMELESS, Selection


class Log:
    def __init__(self, path, runs, events, restarts, files):
        self.path = path
        self.events = events
        self.files = files
        self.histories = {run: oracle.random_history(seed, events, restarts) for seed, run in enumerate(runs)}
        for run, history in self.histories.items():
            oracle.write_run(path / run, history, files)
        self.survivors = functools.cache(self._survivors)

    def _survivors(self, selection):
        return {run: selection.survivors(history) for run, history in self.histories.items()}

    def selection(self, rule, ranges, last=None):
        """The named ranges, each of which leaves out a good part of this log."""
        every = {
            "steps": (self.events // 6, self.events * 3 // 5),
            "since": ev.T0 + self.events // 3,
            "until": ev.T0 + self.events * 4 // 5,
        }
        return Selection(
            rule, last=last, **{name: every[name] for name in ranges.split("+") if name in every}
        )


SHAPES = {
    "small": {"runs": ["r0", "r1", "r2", "r3"], "events": 72, "restarts": 16, "files": 3},
    "rising": {"runs": ["r0", "r1"], "events": 72, "restarts": 0, "files": 2},
    "one run": {"runs": ["."], "events": 90, "restarts": 20, "files": 2},
    "long run": {"runs": ["."], "events": 39_000, "restarts": 30, "files": 2},
    "sweep": {"runs": ["r0", "r1", "r2", "r3", "r4", "r5"], "events": 6500, "restarts": 12, "files": 1},
}


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    return functools.cache(lambda shape: Log(tmp_path_factory.mktemp("log"), **SHAPES[shape]))


class Case:
    """A log with a selection: runs tfev on them, and knows what should survive."""

    def __init__(self, tfev, log, selection, names_rule=True, threads=2, piped=False):
        self.tfev = tfev
        self.log = log
        self.options = [*selection.options(), *["--overlap", selection.rule] * names_rule, "-j", threads]
        self.selection = selection
        self.piped = piped
        self.survivors = log.survivors(selection)
        self.series = {run: selection.series(entries) for run, entries in self.survivors.items()}
        self.first_run = next(iter(self.survivors))

    def __call__(self, command, *args, **how):
        if not self.piped:
            return self.tfev(command, self.log.path, *self.options, *args, **how)
        data = b"".join(path.read_bytes() for path in ev.files(self.log.path))
        return self.tfev(command, "-", *self.options, *args, stdin=data, **how)

    def scalars(self):
        """The run, the tag and the entries of each scalar that has any."""
        return [(run, t, series[t]) for run, series in self.series.items() for t in SCALARS if t in series]

    def first_hparam(self, run):
        return next(entry.value for entry in self.log.histories[run] if entry.tag == HPARAMS)


def dump_long(case):
    rows = [line.split(",") for line in case("dump", "--no-header").lines]
    shown = [(run, (tag, int(step), float(time), int(value))) for run, tag, step, time, value in rows]
    assert shown == [(run, e) for run, entries in case.survivors.items() for e in entries if e.tag in SCALARS]


def numbered_steps(entries):
    """Where a step repeats, its first values go together, then its second ones, and so on."""
    seen = collections.Counter()
    for entry in entries:
        seen[entry.step] += 1
        yield (entry.step, seen[entry.step]), entry.value


def dump_wide(case):
    rows = collections.defaultdict(dict)
    for run, tag, entries in case.scalars():
        for place, value in numbered_steps(entries):
            rows[(run, *place)][tag] = str(value)
    expected = [{"run": key[0], "step": str(key[1]), **rows[key]} for key in sorted(rows)]
    assert [{name: cell for name, cell in row.items() if cell} for row in case("dump", "-w").rows] == expected


def dump_npz(case):
    arrays = np.load(io.BytesIO(case("dump", "-f", "npz").data))
    assert {key: array.tolist() for key, array in arrays.items()} == {
        f"{run}/{tag}/{name}".removeprefix("./"): [getattr(entry, field) for entry in entries]
        for run, tag, entries in case.scalars()
        for name, field in [("step", "step"), ("wall_time", "time"), ("value", "value")]
    }


def dump_events(case):
    """With --last, only the series that have steps are looked at."""
    ignored = TIMELESS if case.selection.last else set()
    shown = collections.defaultdict(list)
    for event in case("dump", "-f", "events").jsonl:
        tags = [value["tag"] for value in event.get("summary", {}).get("value", [])]
        for tag in [GRAPH] if "graph_def" in event else tags:
            if tag not in ignored:
                shown[event["run"]].append((tag, event.get("step", 0), event["wall_time"]))
    assert shown == {
        run: [e[:3] for e in entries if e.tag not in ignored] for run, entries in case.survivors.items()
    }


def dump_hparams(case):
    shown = [(row["run"], int(row["value"])) for row in case("dump", "-k", "hparams").rows]
    assert shown == [(run, entry.value) for run, series in case.series.items() for entry in series[HPARAMS]]


def inspect(case):
    rows = {(row["run"], row["tag"]): row for row in case("inspect", "-f", "json").json if row["tag"]}
    counts = {
        (run, t): len(es) for run, series in case.series.items() for t, es in series.items() if t != GRAPH
    }
    assert {key: row["count"] for key, row in rows.items()} == counts

    names = ["first_step", "first_time", "last_step", "last_time", "last", "min", "max"]
    for run, tag, entries in case.scalars():
        first, last, values = entries[0], entries[-1], [entry.value for entry in entries]
        expected = [first.step, first.time, last.step, last.time, last.value, min(values), max(values)]
        assert [rows[run, tag][name] for name in names] == expected, (run, tag)


def statistics_of(tag, entries):
    """Expressions and their values."""
    values = [entry.value for entry in entries]
    average = functools.reduce(lambda before, value: 0.5 * before + 0.5 * value, values, 0)
    return {
        f"count({tag})": len(values),
        f"sum({tag})": sum(values),
        f"first({tag})": values[0],
        f"last({tag})": values[-1],
        f"first_step({tag})": entries[0].step,
        f"last_step({tag})": entries[-1].step,
        f"argmax({tag})": entries[values.index(max(values))].step,
        f"median({tag})": statistics.median(values),
        f"std({tag})": float(np.std(values)),
        f"ema({tag}, decay=0.5)": average / (1 - 0.5 ** len(values)),
        f"sum({tag}, first=2)": sum(values[:2]),
        f"sum({tag}, last=3)": sum(values[-3:]),
    }


def statistics_by_run(case, tags=SCALARS):
    expected = {run: {"hparam(id)": case.first_hparam(run)} for run in case.series}
    for run, tag, entries in case.scalars():
        if tag in tags:
            expected[run] |= statistics_of(tag, entries)
    return expected


def close_to(expected):
    return pytest.approx(expected, rel=1e-12)


def get(case):
    expected = statistics_by_run(case)[case.first_run]
    lines = case("get", "--run", case.first_run, *expected).lines
    assert dict(zip(expected, map(float, lines), strict=True)) == close_to(expected)


def compare(case):
    expected = statistics_by_run(case)
    columns = sorted(set().union(*expected.values()))
    rows = case("compare", "-f", "json", *(f"--expr={column}" for column in columns)).json
    assert [row["run"] for row in rows] == list(expected)
    for row in rows:
        assert {name: row[name] for name in columns if row[name] is not None} == close_to(
            expected[row["run"]]
        )


def compare_by_default(case):
    rows = case("compare", "-f", "json").json
    shown = {(row["run"], tag): row[tag] for row in rows for tag in SCALARS if row.get(tag) is not None}
    assert shown == {(run, tag): entries[-1].value for run, tag, entries in case.scalars()}


def check(case):
    """Each rule fails, so that its value is shown."""
    expected = statistics_by_run(case, tags=["a", "tf1"])
    rules = {f"{expression} < -1000000": expression for expression in set().union(*expected.values())}
    rows = case("check", "-f", "json", *(f"--expr={rule}" for rule in sorted(rules)), status=1).json
    for run, values in expected.items():
        failures = [row for row in rows if row["run"] == run and row["rule"] in rules]
        assert {rules[r["rule"]]: r["value"] for r in failures if r["value"] is not None} == close_to(values)


def write_survivors(case):
    for run, entries in case.survivors.items():
        oracle.write_run(Path("survivors", run), [entry for entry in entries if entry.tag in SCALARS])


def assert_no_difference(case, result):
    compared = {(row["run"], row["tag"]) for row in result.rows if row["rule"] == "values"}
    assert compared == {(run, tag) for run, tag, _ in case.scalars()}


def diff(case):
    write_survivors(case)
    assert_no_difference(case, case("diff", "survivors", "-f", "csv"))


def diff_as_baseline(case):
    write_survivors(case)
    assert_no_difference(case, case.tfev("diff", "survivors", case.log.path, *case.options, "-f", "csv"))


def reduce(case):
    values = collections.defaultdict(list)
    for _, tag, entries in case.scalars():
        for place, value in numbered_steps(entries):
            values[(tag, *place)].append(value)
    expected = [
        f"{key[0]},{key[1]},{min(found)},{max(found)},{len(found)}" for key, found in sorted(values.items())
    ]
    assert case("reduce", "--align=union", "--op=min,max,n", "-f", "csv", "--no-header").lines == expected


def assert_charts(case, shown):
    """The legend has the last point, and the tips that appear under the mouse have some others."""
    prefix = "" if case.first_run == "." else f"{case.first_run} "
    labels = {
        tag: [f"{entry.value} at step {entry.step}" for entry in entries]
        for run, tag, entries in case.scalars()
        if run == case.first_run
    }
    assert {chart.tag: chart.legend for chart in shown} == {tag: [prefix + labels[tag][-1]] for tag in labels}
    if case.log.events < 100:  # On a longer log a tip stands for many points.
        for chart in shown:
            tips = set(chart.texts("tip"))
            assert tips and tips <= set(labels[chart.tag])


def plot(case):
    assert_charts(case, charts.in_picture(case("plot", "--run", case.first_run, "-o", "-").data))


def report(case):
    page = case("report", "--run", case.first_run, "-o", "-").out
    assert_charts(case, charts.in_page(page))
    assert re.findall(r"<dt>id</dt><dd>(\d+)</dd>", page) == [str(case.first_hparam(case.first_run))]


def watch(case):
    """The condition describes the series as it is in the end."""
    expected = statistics_of("a", case.series["."]["a"])
    names = ["count(a)", "sum(a)", "first(a)", "last(a)", "sum(a, last=3)"]
    condition = " and ".join(f"{name} == {expected[name]}" for name in names)
    assert case("watch", "--when", condition, "--", "echo", "true").lines[-1:] == ["true"]


def extract(case):
    kinds = {"text": TEXT} if case.selection.last else {"text": TEXT, "graph": GRAPH}
    case("extract", "-o", "out", "--no-sync", "--kind", ",".join(kinds))
    saved = [
        (
            r["run"],
            kinds[r["kind"]],
            int(r["step"]),
            float(r["wall_time"]),
            int(Path("out", r["path"]).read_text()),
        )
        for r in binary.parse_csv(Path("out/index.csv").read_text())
    ]
    expected = [
        (run, *e) for run, entries in case.survivors.items() for e in entries if e.tag in kinds.values()
    ]
    assert sorted(saved) == sorted(expected)


def rewrite(command, case):
    case(command, "-o", "out", "--no-sync")
    for run, series in case.series.items():
        events = ev.read(Path("out", run))
        assert events[0].file_version
        entries = oracle.from_events(events)
        assert oracle.by_tag(entries) == series
        assert case.selection.rule == "last" or entries == case.survivors[run]


def edit(case):
    rewrite("edit", case)


def merge(case):
    rewrite("merge", case)


# By their default rules: all, and resume.
COPYING = [dump_long, dump_npz, dump_events, dump_hparams, inspect, extract, edit, merge]
COMPUTING = [dump_wide, get, compare, compare_by_default, check, diff, diff_as_baseline, reduce, plot, report]

RULES = ["all", "resume", "purge", "last"]
RANGES = ["whole", "steps", "since", "until", "steps+since+until"]


def each(name, values):
    return pytest.mark.parametrize(name, values, ids=lambda value: getattr(value, "__name__", None))


@each("shape", ["small", "one run"])
def test_each_rule_and_range_leaves_other_points(logs, shape):
    log = logs(shape)
    outcomes = [log.survivors(log.selection(rule, ranges)) for rule in RULES for ranges in RANGES]
    assert len({str(outcome) for outcome in outcomes}) == len(outcomes)


@each("ranges", RANGES)
@each("rule", [*RULES, "error"])
@each("command", COPYING + COMPUTING)
def test_rule_then_ranges(tfev, logs, command, rule, ranges):
    log = logs("rising" if rule == "error" else "small")
    command(Case(tfev, log, log.selection(rule, ranges)))


@each("command", COPYING + COMPUTING)
def test_default_rule(tfev, logs, command):
    log = logs("small")
    command(
        Case(tfev, log, log.selection("all" if command in COPYING else "resume", "until"), names_rule=False)
    )


@each("ranges", ["whole", "steps", "until"])
@each("rule", RULES)
@each("command", [dump_long, dump_wide, dump_npz, dump_events, extract])
def test_last_comes_after_both(tfev, logs, command, rule, ranges):
    log = logs("small")
    command(Case(tfev, log, log.selection(rule, ranges, last=2)))


@each("rule", RULES)
@each("command", [*COPYING, dump_wide, get, check, diff, reduce, plot])
def test_from_a_pipe(tfev, logs, command, rule):
    log = logs("one run")
    command(Case(tfev, log, log.selection(rule, "until"), piped=True))


@each("ranges", RANGES)
@each("rule", RULES)
def test_watch(tfev, logs, rule, ranges):
    log = logs("one run")
    watch(Case(tfev, log, log.selection(rule, ranges), piped=True))


# Checking megabytes of rows in Python is slow, so the commands that print them get narrow ranges.
ON_LARGE_LOGS = [
    (inspect, "whole", None),
    (compare, "until", None),
    (dump_npz, "since", None),
    (dump_long, "steps+since", None),
    (dump_long, "until", 500),
    (dump_wide, "until", 500),
    (plot, "whole", None),
]


@pytest.mark.threads
@each("rule", RULES)
@pytest.mark.parametrize(
    "shape, threads, piped",
    [("long run", 1, False), ("long run", 3, False), ("long run", 3, True), ("sweep", 3, False)],
)
def test_large_logs(tfev, logs, shape, threads, piped, rule):
    log = logs(shape)
    assert sum(map(len, ev.snapshot(log.path).values())) > 2_000_000
    for command, ranges, last in ON_LARGE_LOGS:
        command(Case(tfev, log, log.selection(rule, ranges, last), threads=threads, piped=piped))


@pytest.mark.threads
@each("rule", RULES)
@each("command", [diff, reduce, edit])
def test_large_sweep(tfev, logs, command, rule):
    log = logs("sweep")
    command(Case(tfev, log, log.selection(rule, "steps+since"), threads=3))


@each("outside", ["--steps=0:0", f"--until={ev.T0}", f"--since={ev.T0 + 9}"])
@each(
    "line",
    [
        "dump log",
        "dump log --wide",
        "dump log -f npz",
        "dump log -f events",
        "dump log --last 1",
        "inspect log",
        "get log count(x)",
        "compare log",
        "check log -e count(x)>0",
        "diff log log",
        "reduce log -f csv",
        "plot log",
        "report log -o -",
        "watch - --when count(x)>9 -- true",
        "extract log -o out",
        "edit log -o out",
        "merge log -o out",
    ],
)
def test_error_sees_an_overlap_outside_the_range(tfev, line, outside):
    steps = [0, 4, 5, 5, 9]
    path = ev.write("log", *(ev.event(ev.simple("x", 1), ev.text("t", "hello"), step=step) for step in steps))
    command, *words = line.split()
    failure = tfev(command, "--overlap=error", outside, *words, stdin=path.read_bytes(), status=3)
    assert "step 5 follows step 5" in failure.err
    assert not Path("out").exists()


@each("line", ["dump", "dump --wide", "inspect", "compare", "check", "plot", "edit -o out"])
def test_error_minds_only_the_selected_series(tfev, line):
    ev.write("log", *ev.series("x", [1, 2]), ev.scalar("y", 1, 5), ev.scalar("y", 1, 5))
    tfev(*line.split(), "log", "--overlap=error", status=3)
    tfev(*line.split(), "log", "--overlap=error", "--tag=x")


def test_finite_sees_a_displaced_point_while_expressions_do_not(tfev):
    ev.write("log", *ev.series("x", [1, math.nan, 3]), ev.scalar("x", 20, step=1))

    def statuses(*options, status):
        result = tfev(
            "check", "log", "--finite", "-e", "sum: sum(x) == 21", "-f", "csv", *options, status=status
        )
        return {row["rule"]: row["status"] for row in result.rows if row["rule"] != "integrity"}

    assert statuses(status=1) == {"finite": "fail", "sum": "pass"}
    assert statuses("--overlap=resume", status=0) == {"finite": "pass", "sum": "pass"}
    assert statuses("--overlap=all", status=1) == {"finite": "fail", "sum": "fail"}


class TestByHand:
    """Step 1 is written again, much later. These values owe nothing to the oracle."""

    @pytest.fixture(autouse=True)
    def log(self, own_directory):
        ev.write("log", *ev.series("loss", [1, 2, 3]), ev.scalar("loss", 20, step=1, time=ev.T0 + 100))

    def test_a_point_beyond_the_range_displaces_one_within(self, tfev):
        options = ["log", "--overlap=last", f"--until={ev.T0 + 50}"]
        assert tfev("dump", *options).column("value") == ["1", "3"]
        assert tfev("get", *options, "count(loss)").lines == ["2"]
        tfev("check", *options, "-e", "count(loss) == 2")

    def test_last_goes_by_step_under_the_rule_last(self, tfev):
        options = ["log", "--overlap=last"]
        assert tfev("dump", *options).column("value") == ["1", "3", "20"]
        assert tfev("dump", *options, "--last=1").column("value") == ["3"]
        assert tfev("dump", *options, "--last=1", "--wide").column("loss") == ["3"]
        assert tfev("get", *options, "last(loss)").lines == ["3"]
        assert tfev("inspect", *options, "-f", "csv").column("last") == ["3"]

    def test_last_goes_by_file_order_under_the_rule_all(self, tfev):
        options = ["log", "--overlap=all"]
        assert tfev("dump", *options, "--last=1").column("value") == ["20"]
        assert tfev("dump", *options, "--last=1", "--wide").column("loss") == ["20"]
        assert tfev("get", *options, "last(loss)").lines == ["20"]
        assert tfev("inspect", *options, "-f", "csv").column("last") == ["20"]


def test_the_hparams_of_a_run_are_its_first_set(tfev):
    ev.write("job", ev.event(ev.hparams({"lr": 0.111})), name="1.tfevents")
    ev.write("job", ev.event(ev.hparams({"lr": 0.222})), name="2.tfevents")
    assert tfev("get", "job", "hparam(lr)").lines == ["0.111"]
    assert re.findall(r"<dt>lr</dt><dd>(.*?)</dd>", tfev("report", "job", "-o", "-").out) == ["0.111"]
