"""--new-only on files that are rotated or overwritten: no row is lost in silence, and none is doubled."""

import os
import time
from pathlib import Path

import numpy as np
import pytest

from support import events as ev

DOUBT = "that the run may not have"


def give(tfev, table, *others):
    """Imports it twice, as cron would. Gives the first call's warnings."""
    Path("t.csv").write_text(table)
    command = ["import", "-q", "t.csv", *others, "--new-only", "--no-sync", "-o", "log"]
    warnings = tfev(*command).err
    before = ev.snapshot("log")
    tfev(*command)
    assert ev.snapshot("log") == before
    return warnings


def dated(day, hours):
    return "timestamp,x\n" + "".join(f"2026-03-0{day}T{hour}:00:00Z,{day}{hour}\n" for hour in hours)


def stepped(values, first=0, start=None):
    if start is None:
        return "step,x\n" + "".join(f"{step},{value}\n" for step, value in enumerate(values, first))
    return "step,wall_time,x\n" + "".join(f"{i},{start + i},{x}\n" for i, x in enumerate(values, first))


@pytest.mark.parametrize("lengths", [(12, 12, 12), (2, 12, 3), (12, 2, 7)])
def test_rotated_rows_with_times_go_on_from_the_last_step(tfev, lengths):
    values = []
    for day, length in enumerate(lengths, 1):
        for rows in (2, length):
            assert give(tfev, dated(day, range(10, 10 + rows))) == ""
        values += range(day * 100 + 10, day * 100 + 10 + length)
    assert ev.scalars("log") == {"x": list(enumerate(values))}


def test_the_rotated_file_may_be_given_after_the_current_one(tfev):
    give(tfev, dated(1, [10, 11]))
    os.rename("t.csv", "old.csv")
    assert give(tfev, dated(2, [10, 11]), "old.csv") == ""
    assert ev.scalars("log") == {"x": list(enumerate([110, 111, 210, 211]))}


def test_rows_that_share_the_newest_time(tfev):
    give(tfev, dated(1, [10, 11, 12]))
    for hours in ([10, 11], [10, 11, 11], [10, 11, 11, 11, 12]):
        assert give(tfev, dated(2, hours)) == ""
    assert ev.scalars("log") == {"x": list(enumerate([110, 111, 112, 210, 211, 211, 211, 212]))}


def test_a_column_that_comes_with_the_rotation_shares_the_steps(tfev):
    give(tfev, dated(1, [10, 11]))
    give(tfev, "timestamp,y,x\n2026-03-02T10:00:00Z,1,2\n2026-03-02T11:00:00Z,3,4\n")
    assert ev.scalars("log") == {"x": [(0, 110), (1, 111), (2, 2), (3, 4)], "y": [(2, 1), (3, 3)]}


def test_the_saved_index_knows_the_times(tfev):
    give(tfev, stepped([1] * 1000, start=ev.T0))
    assert Path("log/.tfev-index").exists()
    for rows in (2, 3):
        assert give(tfev, stepped([2] * rows, start=ev.T0 + 5000)) == ""
    assert ev.scalars("log")["x"][999:] == [(999, 1), (0, 2), (1, 2), (2, 2)]


def test_events_of_a_job_that_started_afresh(tfev):
    for value in (1, 2, 2):
        ev.write("job", ev.scalar("x", value, time=ev.T0 + value))
        tfev.shell("tfev dump job -f events | tfev import - --new-only -o log")
    assert ev.scalars("log") == {"x": [(0, 1), (0, 2)]}


@pytest.mark.parametrize("values", [["nan"] * 2, [1, 1], [1, 9, 1, 1], [9, 1, 1, 1, 1]])
def test_an_overwritten_file_without_times_gets_a_warning(tfev, values):
    give(tfev, stepped([1] * 4))
    assert DOUBT in give(tfev, stepped(values))


def test_rows_with_earlier_times_get_a_warning(tfev):
    give(tfev, dated(2, [10, 11]))
    assert DOUBT in give(tfev, dated(1, [10, 11]))
    assert give(tfev, dated(3, [10, 12])) == ""
    assert DOUBT in give(tfev, dated(3, [10, 12, 11]))


def test_growth_and_rotation_with_rising_steps_get_no_warning(tfev):
    for values, first in [([0.1, "nan"], 0), ([0.1, "nan", 3], 0), ([4, 5], 3), ([4, 5, 6], 3)]:
        assert give(tfev, stepped(values, first)) == ""
    assert [step for step, _ in ev.scalars("log")["x"]] == list(range(6))


@pytest.mark.parametrize("command", ["histogram", "image", "summarize"])
def test_an_overwritten_array_gets_a_warning(tfev, command):
    np.savez("latest.npz", w=np.eye(8))
    words = [command, "latest.npz", "-q", "--new-only", "-o", "log"]
    assert tfev(*words).err == tfev(*words).err == ""
    np.savez("latest.npz", w=-np.eye(8))
    os.utime("latest.npz", (time.time() + 1,) * 2)
    assert DOUBT in tfev(*words).err
