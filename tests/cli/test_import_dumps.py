"""`tfev dump | tfev import` gives back what was there."""

import math
from pathlib import Path

import pytest

from support import corpus, events
from support.binary import wait_until
from support.tables import all_scalars

ODD_TAGS = ["=sum", "-", "'q", " padded ", "a,b", 'say "hi"', "two\nlines", "tab\t\\", "#1", "12", "NA", "é",
            "run", "step", "tag", "value", "epoch", "time", "wall_time", "ray/timestamp"]  # fmt: skip


def scalars_by_run(log):
    """As text, so that NaN equals NaN."""
    return {
        run: sorted(
            (p.tag, p.step, p.time, repr(p.value.simple_value)) for p in events.points(Path(log, run))
        )
        for run in events.runs(log)
    }


@pytest.mark.parametrize("form", ["csv", "tsv", "json", "jsonl"])
class TestScalars:
    @pytest.fixture(autouse=True)
    def log(self):
        numbers = [0.1, math.nan, -math.inf, 1.7e9]
        for run in ["log", "log/0.1", "log/a b/=c"]:
            points = [
                events.scalar(tag, numbers[i], step, 5.25)
                for tag in ODD_TAGS
                for i, step in enumerate([-1, 0, 2**53 + 1, 2**62])
            ]
            events.write(run, *points)

    def test_long(self, tfev, form):
        tfev.shell(f"tfev dump log -f {form} | tfev import - -o back --no-sync")
        assert scalars_by_run("back") == scalars_by_run("log")

    def test_wide(self, tfev, form):
        tfev.shell(f"tfev dump log --wide -f {form} | tfev import - -o back --no-sync --time=5.25")
        assert scalars_by_run("back") == scalars_by_run("log")


def test_scalars_of_real_logs(tfev, corpus_log):
    expected = {}
    for row in corpus.expected_scalars(corpus_log):
        point = (row["tag"], int(row["step"]), float(row["wall_time"]), repr(events.f32(row["value"])))
        expected.setdefault(row["run"], []).append(point)
    tfev("import", "-", "-o", "back", "--no-sync", stdin=tfev("dump", corpus_log).data)
    assert scalars_by_run("back") == {run: sorted(points) for run, points in expected.items()}


def test_arrays(tfev):
    events.write("log", *events.series("val/loss", [0.5, 0.25], 10), events.scalar("lr", 2, 7))
    tfev.shell("tfev dump log -f npz > log.npz; tfev import log.npz -o back")
    assert scalars_by_run("back") == scalars_by_run("log")


def parsed_events(log):
    """Parsed and written again by one library, equal events have equal bytes, also if they hold a NaN."""
    return {
        run: [event.SerializeToString(deterministic=True) for event in events.read(Path(log, run))]
        for run in events.runs(log)
    }


class TestEvents:
    @pytest.mark.parametrize("through", ["cat", "jq"])
    def test_every_event_of_a_real_log_comes_back(self, tfev, need, corpus_log, through):
        middle = need(through) + (" -c ." if through == "jq" else "")
        tfev.shell(
            f'tfev dump "$LOG" -f events | {middle} | tfev import - -o back --no-sync',
            env={"LOG": corpus_log},
        )
        assert parsed_events("back") == parsed_events(corpus_log)

    def test_a_pipe_that_ends_with_a_large_burst_gains_no_version_record(self, tfev):
        notes = [events.event(events.text("note", "x" * size), step=size) for size in (1, 2, 2**20)]
        events.write("log", *notes)
        *first, before_last, last = tfev("dump", "log", "-f", "events").lines
        job = tfev.start("import", "-", "-o", "back", "--no-sync")
        job.send("\n".join(first) + "\n")
        wait_until(lambda: events.files("back"))
        job.send(f"{last}\n{before_last}")
        job.finish()
        assert sorted(parsed_events("back")["."]) == sorted(parsed_events("log")["."])

    @pytest.mark.parametrize("style", ["-c", "", "--slurp"])
    def test_jq_edits_a_log(self, tfev, need, style):
        need("jq")
        events.write("log", events.scalar("a", 1, 2**53 + 1, time=1))
        edit = """'walk(if . == "a" then "b" else . end)'"""
        tfev.shell(f"tfev dump log -f events | jq {style} {edit} | tfev import - -o back")
        assert all_scalars("back") == {"b": [(2**53 + 1, 1)]}

    def test_options_pick_and_new_only_doubles_nothing(self, tfev):
        events.write("log", events.event(events.simple("a", 1), events.simple("b", 2), step=3))
        for _ in range(2):
            tfev.shell("tfev dump log -f events | tfev import - -o back --key a --prefix p/ --new-only")
        assert all_scalars("back") == {"p/a": [(3, 1)]}
        assert len(events.read("back")) == 2
