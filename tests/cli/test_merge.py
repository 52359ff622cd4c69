"""merge: which runs it joins, in what order, and what becomes of overlapping steps."""

import gzip
import random

import pytest

from support import corpus
from support import events as ev

RESUMED = corpus.WRITERS / "resumed"


def steps(run):
    return {tag: [step for step, _ in points] for tag, points in ev.scalars(run).items()}


def is_start(event):
    return event.session_log.status == event.session_log.START


def random_events(rng, serials):
    """Steps and times mostly rise. Every value is unique, so that a point can be told from all others."""
    events, step, time = [], rng.randrange(8), ev.T0 + rng.randrange(1, 20)
    for _ in range(rng.randrange(25)):
        step = max(0, step + rng.choice([1, 1, 1, 1, 2, 0, -1, -6]))
        time += rng.choice([0, 1, 1, 2, -0.25])
        values = [ev.simple(tag, next(serials)) for tag in rng.choices("abc", k=rng.randrange(1, 4))]
        is_marker = rng.random() < 0.1
        events.append(ev.start_marker(step, time) if is_marker else ev.event(*values, step=step, time=time))
    return events


def interleave(inputs):
    queues = [list(events) for events in inputs]
    while any(queues):
        yield min(filter(None, queues), key=lambda queue: queue[0].wall_time).pop(0)


def survivors(events, rule):
    """Each tag's (step, value) pairs, by the definitions of the rules."""
    kept = []
    for event in events:
        if rule == "purge" and is_start(event) and event.step > 0:
            kept = [point for point in kept if point[1] < event.step]
        for value in event.summary.value:
            if rule in ("resume", "purge"):
                kept = [point for point in kept if point[0] != value.tag or point[1] < event.step]
            elif rule == "last":
                kept = [point for point in kept if point[:2] != (value.tag, event.step)]
            kept.append((value.tag, event.step, value.simple_value))

    found = {}
    for tag, step, value in sorted(kept) if rule == "last" else kept:
        found.setdefault(tag, []).append((step, value))
    return found


def size(curves):
    return sum(map(len, curves.values()))


@pytest.fixture
def random_runs():
    """Each run is in each of the logs in0, in1 and in2."""
    rng, serials = random.Random(0), iter(range(10**6))
    runs = {str(run): [random_events(rng, serials) for _ in range(3)] for run in range(60)}
    for run, inputs in runs.items():
        for number, events in enumerate(inputs):
            ev.write(f"in{number}/{run}", *events[:10], name="1.tfevents")
            ev.write(f"in{number}/{run}", *events[10:], name="2.tfevents")
    return runs


@pytest.mark.parametrize("rule", ["all", "resume", "purge", "last"])
def test_overlap_rules_on_random_logs(tfev, random_runs, rule):
    result = tfev("merge", "in0", "in1", "in2", "-o", "out", "--overlap", rule, "--no-sync")
    kept = shown = 0
    for run, inputs in random_runs.items():
        # The version event of a second file is early, so it never delays what follows it.
        expected = survivors(interleave(inputs), rule)
        assert ev.scalars(f"out/{run}") == expected
        assert not any(map(is_start, ev.read(f"out/{run}")))
        kept += size(expected)
        shown += size(survivors(interleave(inputs), "resume"))
    assert f"kept {kept} points" in result.err
    assert (f"TensorBoard will hide {kept - shown} points; --overlap resume" in result.err) == (rule == "all")


@pytest.mark.parametrize("rule", ["all", "resume", "purge", "last"])
def test_concatenated_inputs_never_displace_each_other(tfev, random_runs, rule):
    tfev(
        "merge", "in0", "in1", "in2", "-o", "out", "--concat", "--overlap", rule, "--steps", "4:", "--no-sync"
    )
    for run, inputs in random_runs.items():
        expected, last = {}, None
        for events in inputs:
            own = [event.step for event in events if event.summary.value and event.step >= 4]
            if not own:
                continue
            shift = 0 if last is None else last + 1 - min(own)
            last = max(own) + shift
            for tag, points in survivors(events, rule).items():
                expected.setdefault(tag, []).extend((s + shift, value) for s, value in points if s >= 4)
        assert ev.scalars(f"out/{run}") == {tag: points for tag, points in expected.items() if points}


@pytest.mark.parametrize("rule", ["all", "resume", "purge", "last"])
def test_flattened_runs_never_displace_each_other(tfev, random_runs, rule):
    tfev("merge", "in0", "-o", "out", "--flatten", "--overlap", rule)
    assert ev.runs("out") == ["."]
    assert ev.scalars("out") == {
        f"{run}/{tag}": points
        for run, inputs in random_runs.items()
        for tag, points in survivors(inputs[0], rule).items()
    }


@pytest.mark.parametrize("rule", ["resume", "purge", "last"])
def test_an_edit_in_place_follows_the_same_rules(tfev, random_runs, rule):
    tfev.shell(f"touch -d yesterday in0/*/*; tfev edit in0 --in-place --no-sync --overlap {rule}")
    for run, inputs in random_runs.items():
        assert ev.scalars(f"in0/{run}") == survivors(inputs[0], rule)


def test_last_sorts_more_points_than_it_keeps_in_memory(tfev):
    rng = random.Random(0)
    stretches = [range(rng.randrange(2000), rng.randrange(6000), rng.randrange(1, 9)) for _ in range(12)]
    writes = [(step, serial) for serial, steps in enumerate(stretches) for step in steps]
    ev.write("log", *(ev.scalar("x", serial, step) for step, serial in writes))
    merged = tfev("merge", "log", "-o", "-", "--overlap", "last").data
    assert ev.scalars(merged) == {"x": sorted(dict(writes).items())}


def test_the_error_rule(tfev):
    ev.write("a", *ev.series("x", [1, 2, 3]))
    ev.write("b", ev.scalar("x", 9, step=2, time=ev.T0 + 9))
    error = tfev("merge", "a", "b", "-o", "out", "--overlap", "error", status=3).err
    assert error.startswith(f"tfev: b/{ev.FILE_NAME}: byte ") and "step 2 follows step 2" in error
    tfev("merge", "a", "b", "-o", "out", "--overlap", "error", "--concat")
    assert ev.scalars("out") == {"x": [(0, 1), (1, 2), (2, 3), (3, 9)]}


@pytest.mark.parametrize(("rule", "lost"), [("resume", set()), ("purge", {12})])
def test_tensorboard_shows_a_resumed_run(tfev, board, rule, lost):
    crashed, resumed = ev.files(RESUMED / "purge_step")
    tfev("merge", crashed, resumed, "-o", "out", "--overlap", rule)
    before, after = ev.scalars(crashed), ev.scalars(resumed)
    assert board("out").scalars() == {
        "loss": before["loss"][:10] + after["loss"],
        "eval": [point for point in before["eval"] if point[0] not in lost],
    }


def test_tensorboard_shows_each_steps_last_write(tfev, board):
    """Only the first point has metadata. It is held back, and then is the first to be written."""
    first = [(3, "scalars"), (5, None), (6, None)]
    ev.write("a", *(ev.event(ev.tensor("x", 1.0, plugin), step=step) for step, plugin in first))
    ev.write("a", ev.event(ev.tensor("x", 2.0, None), step=5), name="later.tfevents")
    ev.write("b", *ev.series("y", [1, 1, 1]), ev.event(ev.tensor("z", 1.0), step=9))
    ev.write("b", ev.scalar("y", 2, 1), ev.event(ev.tensor("z", 2.0, None), step=8), name="later.tfevents")
    tfev("merge", "a", "b", "-o", "out", "--overlap", "last")
    assert board("out").scalars() == {
        "x": [(3, 1), (5, 2), (6, 1)],
        "y": [(0, 1), (1, 2), (2, 1)],
        "z": [(8, 2), (9, 1)],
    }


def test_a_start_marker_wipes_no_other_input(tfev, board):
    ev.write("a", ev.start_marker(0), *ev.series("x", [1, 2]))
    ev.write("b", ev.start_marker(0, ev.T0 + 50), ev.scalar("y", 3, time=ev.T0 + 51))
    assert "2 START markers" in tfev("merge", "a", "b", "-o", "out").err
    assert board("out").scalars() == {"x": [(0, 1), (1, 2)], "y": [(0, 3)]}


def test_runs_are_joined_by_their_path_below_the_log(tfev):
    for step, run in enumerate(["a/train", "b/train", "a/val", "b"]):
        ev.write(run, ev.scalar("x", 1, step))
    tfev("merge", "b", "a", "-o", "out")
    assert {run: steps(f"out/{run}")["x"] for run in ev.runs("out")} == {
        ".": [3],
        "train": [0, 1],
        "val": [2],
    }


def test_records_are_copied_in_order_of_time_and_ties_go_to_the_first_input(tfev):
    a, b = (
        [ev.scalar(tag, 0, time=ev.T0 + t) for t in times] for tag, times in [("a", [1, 5, 2]), ("b", [1, 3])]
    )
    ev.write("a", *a)
    result = tfev("merge", "-", "a", "-o", "-", stdin=ev.frame(*b))
    assert result.data == ev.frame(ev.version(), b[0], a[0], b[1], a[1], a[2])


@pytest.mark.parametrize(
    ("logs", "prefixes"),
    [
        (["runs"], ["a/", "ab/sub/"]),
        (["runs/a"], [""]),
        (["runs/a", "./runs/ab/"], ["runs/a/", "runs/ab/sub/"]),
        (["{}/runs/a/", "{}/runs/ab"], ["a/", "ab/sub/"]),
    ],
)
def test_the_prefixes_of_flatten(tfev, tmp_path, logs, prefixes):
    for run in ["runs/a", "runs/ab/sub"]:
        ev.write(run, ev.scalar("x", 1))
    tfev("merge", *(log.format(tmp_path) for log in logs), "--flatten", "-o", "out")
    assert list(ev.scalars("out")) == [f"{prefix}x" for prefix in prefixes]


def test_concat_refuses_steps_past_the_limit(tfev):
    ev.write("a", ev.scalar("x", 1, 2**63 - 1, time=1))
    assert "range of 64 bits" in tfev("merge", "a", "a", "--concat", "-o", "out", status=3).err


def test_the_advice_for_a_tag_with_two_kinds_works(tfev):
    ev.write("a", ev.scalar("w", 1))
    ev.write("b", ev.event(ev.histogram("w", [1, 2]), step=1))
    assert "--rename 'histogram:w=w/histogram'" in tfev("merge", "a", "b", "-o", "out", status=3).err
    tfev("merge", "a", "b", "-o", "out", "--rename", "histogram:w=w/histogram")
    assert [point.tag for point in ev.points("out")] == ["w", "w/histogram"]


def test_many_tiny_files_become_one(tfev):
    events = ev.series("x", range(1000))
    for number, event in enumerate(events):
        ev.write("cron", event, name=f"{number:04}.tfevents")
    tfev("merge", "cron", "-o", "out")
    assert [path.read_bytes() for path in ev.files("out")] == [ev.frame(ev.version(), *events)]


def test_more_inputs_than_the_open_file_limit(tfev):
    """Each is longer than its read buffer, so it must be opened again midway."""
    count, padding = 100, "." * 2000
    for number in range(count):
        data = ev.frame(*(ev.scalar(padding, 0, step) for step in range(number, 40 * count, count)))
        ev.write_bytes(f"in{number}", gzip.compress(data, 0) if number % 2 else data)
    tfev("merge", *(f"in{number}" for number in range(count)), "-o", "out", under=["prlimit", "--nofile=24"])
    assert steps("out") == {padding: list(range(40 * count))}
