"""--skim passes over large records that hold nothing selected. All that it does read, it checks."""

import gzip
import itertools
import re
from pathlib import Path

import pytest

from support import events as ev

LARGE = 16 * 1024
PICTURE = ev.png(90, 90)
HUGE_PICTURE = ev.png(500, 500)


def tensor_image(tag, encoded, plugin="images"):
    return ev.tensor(tag, [b"90", b"90", encoded], plugin)


def graph(size):
    """An event of exactly this many bytes."""
    return next(e for n in range(size - 20, size) if (e := ev.event(graph_def=bytes(n))).ByteSize() == size)


@pytest.fixture(scope="module")
def mixed():
    """Large records of every shape among scalars, with a restart. It is long enough for threads."""
    events = [ev.version(), graph(3 * LARGE), ev.event(ev.hparams({"lr": 0.1, "notes": "x" * LARGE}))]
    for index, step in enumerate([0, 1, 2, 3, 2, 3, 4]):
        values = [
            [ev.simple("loss", index)],
            [ev.image("legacy", HUGE_PICTURE if index % 2 else PICTURE)],
            [tensor_image("tensor", PICTURE)],
            [tensor_image("tf1", PICTURE if index < 5 else ev.png(), None if index else "images")],
            [ev.image("shared", PICTURE), ev.simple("after", index)],
            [ev.simple("before", index), ev.image("shared2", PICTURE)],
            [ev.image("left", PICTURE), ev.simple("between", index), ev.image("right", PICTURE)],
            [ev.text("essay", "word " * LARGE)],
            [ev.simple("long" * (LARGE // 4), index)],
        ]
        events += [ev.event(*each, step=step, time=ev.T0 + index) for each in values]
    return ev.frame(*events)


def outcome(tfev, line, *options, **how):
    """All that a command gives, but for the time at which it ran."""
    command, *words = line.split()
    out = Path(f"out{len(options)}")
    result = tfev(command, *options, *(out if word == "OUT" else word for word in words), **how)
    files = ev.snapshot(out)
    records = ev.records(out) if command in ("edit", "merge") else None
    return re.sub(rb"Made by tfev.*", b"", result.data), result.err.replace(str(out), "OUT"), records or files


def assert_same_with_skim(tfev, line, **how):
    plain = outcome(tfev, line, **how)
    assert plain[0] or plain[2]
    assert outcome(tfev, line, "--skim", **how) == plain


ON_SCALARS = [
    "inspect log -k scalar",
    "dump log",
    "dump log --wide",
    "dump log -f npz",
    "dump log -f events -t loss",
    "get log sum(loss) -t loss",
    "compare log -t loss",
    "check log -k scalar -e count(loss)>0 -f csv",
    "diff log log -f csv",
    "reduce log -f csv",
    "plot log -t loss",
    "report log -k scalar -o -",
    "edit log -k scalar -o OUT",
    "merge log -k scalar -o OUT",
]


@pytest.mark.parametrize(
    "line",
    [
        *ON_SCALARS,
        "inspect log",
        "inspect log --by file -t loss",
        "inspect log -k tensor,text",
        "get log sum(after) sum(before) sum(between) count(tf1) hparam(lr)",
        "compare log --all-hparams",
        "dump log -k graph --steps 4:",
        "dump log -k image -t tf1 --steps 2:",
        "dump log -k image --until 1700000003 --overlap resume",
        "dump log -k image --overlap last --last 2",
        "dump log -f events -x legacy --steps 3:",
        "extract log -t tf1 --steps 3: --no-sync -o OUT",
        "edit log -t tf1 --steps 3: -o OUT",
        "edit log --drop-kind image -o OUT",
        "report log -o -",
    ],
)
def test_an_intact_log_gives_the_same(tfev, mixed, line):
    ev.write_bytes("log", mixed)
    assert_same_with_skim(tfev, line)


@pytest.mark.threads
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("source", ["file", "gzip", "pipe", "gzip pipe"])
def test_scalars_beside_large_values_are_all_found(tfev, mixed, source, threads):
    data = gzip.compress(mixed, 1) if "gzip" in source else mixed
    ev.write_bytes("log", data)
    rows = tfev("dump", "-" if "pipe" in source else "log", "--skim", "-j", threads, stdin=data).rows
    tags = ["loss", "after", "before", "between", "long" * (LARGE // 4)]
    assert [(int(row["value"]), row["tag"]) for row in rows] == list(itertools.product(range(7), tags))


def test_watch_takes_it(tfev, mixed):
    words = ["watch", "-", "--skim", "-t", "loss", "--", "printenv", "TFEV_EVENT_VALUE"]
    assert tfev(*words, stdin=mixed).lines == list("0123456")


@pytest.mark.parametrize("line", ["verify log", "repair log -o out"])
def test_it_is_refused_where_every_byte_counts(tfev, line):
    ev.write("log", ev.scalar("loss", 1))
    assert "--skim" in tfev(*line.split(), "--skim", status=2).err


def write_between_scalars(record):
    ev.write_bytes(
        "log", ev.frame(ev.version(), ev.scalar("loss", 1, 0)) + record + ev.frame(ev.scalar("loss", 2, 1))
    )


def flipped_in_the_middle(event):
    record = ev.frame(event)
    return ev.flip(record, len(record) // 2)


LARGE_EVENTS = {
    "legacy image": ev.event(ev.image("cat", PICTURE)),
    "huge image": ev.event(ev.image("cat", HUGE_PICTURE)),
    "tensor image": ev.event(tensor_image("cat", PICTURE)),
    "graph": graph(LARGE),
}


@pytest.mark.parametrize("options", [[], ["-t", "loss"]], ids=["by kind", "by tag"])
@pytest.mark.parametrize("name", LARGE_EVENTS)
def test_damage_in_an_unselected_large_record_goes_unseen(tfev, name, options):
    write_between_scalars(flipped_in_the_middle(LARGE_EVENTS[name]))
    assert tfev("dump", "log", *options, status=4).column("value") == ["1", "2"]
    result = tfev("dump", "log", *options, "--skim")
    assert (result.column("value"), result.err) == (["1", "2"], "")


@pytest.mark.parametrize("line", ON_SCALARS)
def test_every_command_passes_over_it(tfev, line):
    write_between_scalars(flipped_in_the_middle(LARGE_EVENTS["huge image"]))
    assert tfev(*line.split(), "--skim").status == 0
    assert tfev(*line.replace("OUT", "other").split(), status=None).status in (1, 4)


@pytest.mark.parametrize(
    "event, options",
    [
        (LARGE_EVENTS["legacy image"], "-k image,scalar"),
        (LARGE_EVENTS["tensor image"], "-k image,scalar"),
        (LARGE_EVENTS["graph"], "-k graph,scalar"),
        (ev.event(ev.image("cat", PICTURE), ev.simple("after", 3)), "-k scalar"),
        (ev.event(ev.simple("before", 3), ev.image("cat", PICTURE)), "-k scalar"),
        (ev.event(ev.image("cat", ev.png(30, 30))), "-k scalar"),
        (graph(LARGE - 17), "-k scalar"),
    ],
    ids=["legacy image", "tensor image", "graph", "scalar after", "scalar before", "small", "nearly large"],
)
def test_damage_in_a_selected_or_small_record_is_seen(tfev, event, options):
    write_between_scalars(flipped_in_the_middle(event))
    assert tfev("dump", "log", "--skim", *options.split(), status=4).column("value") == ["1", "2"]


@pytest.mark.parametrize("offset", range(12))
def test_damage_in_the_length_of_a_large_record_is_seen(tfev, offset):
    write_between_scalars(ev.flip(ev.frame(LARGE_EVENTS["legacy image"]), offset))
    assert tfev("dump", "log", "--skim", status=4).column("value") == ["1", "2"]


@pytest.mark.parametrize("name", ["legacy image", "huge image"])
@pytest.mark.parametrize("kept", [12, 100, LARGE + 100, -5, -1])
def test_a_cut_large_record_gets_the_usual_note(tfev, name, kept):
    ev.append(ev.write("log", ev.scalar("loss", 1)), ev.frame(LARGE_EVENTS[name])[:kept])
    result = tfev("dump", "log", "--skim")
    assert result.column("value") == ["1"]
    assert "unfinished" in result.err
    assert result.err == tfev("dump", "log").err
