"""edit, with -o: what each option keeps, drops and changes."""

import math
import random

import pytest

from support import corpus
from support import events as ev

TF1 = corpus.WRITERS / "tf1"
UNKNOWN_FIELD = b"\xfa\x07\x03new"


def edited(tfev, *options, log="log"):
    return tfev("edit", log, "-o", "-", *options).data


def places(source):
    return [(point.tag, point.step) for point in ev.points(source)]


def others(source):
    return [event.WhichOneof("what") for event in ev.read(source) if not event.HasField("summary")]


def test_an_edit_that_changes_nothing_copies_every_record(tfev, corpus_log):
    tfev("edit", corpus_log, "-o", "out", "--no-sync", "--shift-steps=0", "--every=1", "--max-points=9999999")
    assert ev.runs("out") == ev.runs(corpus_log)
    for run in ev.runs(corpus_log):
        before, after = ev.records(corpus_log / run, torn_tail=True), ev.records(f"out/{run}")
        has_version = before and ev.Event.FromString(before[0]).file_version
        assert after[0 if has_version else 1 :] == before


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        (["-t", "act/*", "-t", "loss"], lambda p: p.tag.startswith("act/") or p.tag == "loss"),
        (["-x", "*image*"], lambda p: "image" not in p.tag),
        (["-k", "histogram"], lambda p: p.value.HasField("histo")),
        (["--drop-kind", "image,graph"], lambda p: not p.value.HasField("image")),
        (["--steps", ":5"], lambda p: p.step <= 5),
    ],
)
def test_selectors_reach_into_an_event_of_many_values(tfev, options, wanted):
    expected = list(filter(wanted, ev.points(TF1)))
    result = tfev("edit", TF1, "-o", "out", *options)
    assert ev.points("out") == expected
    assert f"kept {len(expected)} points" in result.err
    assert f"dropped {len(ev.points(TF1)) - len(expected)} points not selected" in result.err


def test_a_range_of_times_spares_what_describes_the_run(tfev):
    ev.write("log", ev.event(graph_def=b"g"), ev.event(ev.hparams({"lr": 1.0})), *ev.series("x", range(6)))
    data = edited(tfev, "--since", int(ev.T0) + 2, "--until", int(ev.T0) + 3)
    assert places(data) == [("_hparams_/session_start_info", 0), ("x", 2), ("x", 3)]
    assert others(data) == ["file_version", "graph_def"]


def test_dropping_graphs_leaves_the_other_events(tfev):
    expected = [name for name in others(TF1) if "graph" not in name]
    assert others(edited(tfev, "--drop-kind", "graph", log=TF1)) == expected != others(TF1)


def test_tensorboard_shows_a_cut_of_a_log_whose_first_values_had_the_metadata(tfev, board):
    tfev("edit", TF1, "-o", "out", "--steps", "7:")
    whole, cut = board(TF1), board("out")
    for show in ["scalars", "text", "images"]:
        expected = {tag: [p for p in points if p[0] >= 7] for tag, points in getattr(whole, show)().items()}
        assert getattr(cut, show)() == expected
    assert len(cut.scalars()["tensor_loss/scalar_summary"]) == 13 and cut.text()["notes"]


def test_metadata_moves_to_the_first_survivor_only(tfev):
    points = ev.points(edited(tfev, "--steps", "7:", "-t", "tensor_loss/*", log=TF1))
    assert [point.value.metadata.plugin_data.plugin_name for point in points] == ["scalars"] + 12 * [""]


def test_tensorboard_shows_renamed_tags(tfev, board):
    tfev(
        "edit", TF1, "-o", "out", "--rename", "loss=train/loss", "--rename-regex", r"^(.*)/scalar_summary=\1"
    )
    names = {
        "loss": "train/loss",
        "tensor_loss/scalar_summary": "tensor_loss",
        "act/sparsity": "act/sparsity",
    }
    assert board("out").scalars() == {names[tag]: points for tag, points in board(TF1).scalars().items()}


@pytest.mark.parametrize(
    ("options", "tags"),
    [
        (["--rename", "a=b", "--rename", "b=a"], ["b", "a", "lr=1"]),
        (["--rename", "lr=1=lr=2"], ["a", "b", "lr=2"]),
        (["--rename-regex", "^=old/"], ["old/a", "old/b", "old/lr=1"]),
        (["--rename-regex", "[ab]=x", "--rename", "b=y"], ["x", "y", "lr=1"]),
        (["--rename", "a=c", "-t", "a"], ["c"]),
    ],
)
def test_renaming(tfev, options, tags):
    ev.write("log", ev.event(*(ev.simple(tag, 1) for tag in ["a", "b", "lr=1"])))
    assert list(ev.scalars(edited(tfev, *options))) == tags


def test_doubtful_renames_are_pointed_out(tfev):
    ev.write("log", ev.scalar("loss", 1), ev.scalar("acc", 1), ev.event(ev.text("notes", "hi")))
    assert 'did you mean "loss"' in tfev("edit", "log", "--dry-run", "--rename", "los=x").err
    assert "will hide 1 point;" in tfev("edit", "log", "--dry-run", "--rename", "acc=loss").err
    assert "two kinds" in tfev("edit", "log", "--dry-run", "--rename", "notes=loss", status=3).err


def test_unknown_fields_survive_a_change(tfev):
    event = ev.event(ev.simple("a", 1), ev.tensor("b", [1, 2], plugin="future"), step=1)
    for message in [event, event.summary, event.summary.value[1]]:
        message.MergeFromString(UNKNOWN_FIELD)
    ev.write("log", event)
    del event.summary.value[0]
    event.step, event.summary.value[0].tag = 2, "c"
    assert ev.read(edited(tfev, "-x", "a", "--rename", "b=c", "--shift-steps", 1))[1] == event


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        (["--shift-steps", -10], [-10, -7, 2**53 - 9]),
        (["--scale-steps", 3, "--shift-steps", 1], [1, 10, 3 * 2**53 + 4]),
        (["--scale-steps", 0.25], [0, 1, 2**51]),
        (["--scale-steps", 2**20, "--steps", "1:3"], [3 * 2**20]),
    ],
)
def test_changing_steps(tfev, options, steps):
    ev.write("log", *(ev.scalar("x", 1, step, time=5) for step in [0, 3, 2**53 + 1]))
    assert [(point.step, point.time) for point in ev.points(edited(tfev, *options))] == [
        (s, 5) for s in steps
    ]


@pytest.mark.parametrize("option", ["--shift-steps=2", "--scale-steps=2", "--scale-steps=1.5"])
def test_a_step_never_wraps_around(tfev, option):
    ev.write("log", ev.scalar("x", 1, 2**63 - 2, time=5))
    assert "range of 64 bits" in tfev("edit", "log", "-o", "out", option, status=3).err


def test_shifting_times(tfev):
    expected = [event.wall_time - 7200 for event in ev.read(TF1)]
    assert [event.wall_time for event in ev.read(edited(tfev, "--shift-time=-2h", log=TF1))] == expected


def test_every_counts_each_tags_selected_points(tfev):
    ev.write("log", *(ev.scalar("ab"[step % 2], 0, step) for step in range(12)))
    assert places(edited(tfev, "--every", 3, "--steps", "1:")) == [("b", 1), ("a", 2), ("b", 7), ("a", 8)]


@pytest.mark.parametrize("most", [4, 5, 50, 499])
def test_max_points_keeps_the_ends_the_extremes_and_all_that_is_not_finite(tfev, most):
    values = random.Random(most).sample(range(10**6), 500)
    needed = {0, 499, values.index(min(values)), values.index(max(values))}
    odd = dict(zip(sorted(set(range(70, 80)) - needed), [math.nan, math.inf, -math.inf, math.nan]))
    ev.write("log", *ev.series("x", (odd.get(step, value) for step, value in enumerate(values))))
    data = edited(tfev, "--max-points", most)
    kept = {step for _, step in places(data)}
    assert needed | set(odd) <= kept and most / 2 <= len(kept - set(odd)) <= most
    assert set(ev.records(data)) <= set(ev.records("log"))


@pytest.mark.parametrize(("most", "steps"), [(1, [8]), (2, [0, 8]), (3, [0, 4, 8]), (9, range(9))])
def test_max_points_spaces_other_kinds_evenly(tfev, most, steps):
    ev.write("log", *(ev.event(ev.text("t", "hi"), step=step) for step in range(9)))
    assert places(edited(tfev, "--max-points", most)) == [("t", step) for step in steps]


def test_split_by_kind_divides_events_of_many_values(tfev):
    tfev("edit", TF1, "-o", "out", "--split-by", "kind")
    assert ev.runs("out") == ["graph", "histogram", "image", "other", "scalar", "text"]
    kinds = {row["tag"]: row["kind"] for row in corpus.expected_tags(TF1)}
    for run in ev.runs("out"):
        assert ev.points(f"out/{run}") == [point for point in ev.points(TF1) if kinds.get(point.tag) == run]
        assert ev.read(f"out/{run}")[0].file_version == "brain.Event:2"


def test_split_by_tag_gives_every_tag_a_directory_of_its_own(tfev):
    log = corpus.WRITERS / "oddtags"
    result = tfev(
        "edit", log, "-o", "out", "--split-by", "tag", "--no-sync", under=["prlimit", "--nofile=24"]
    )
    parts = [ev.points(f"out/{run}") for run in ev.runs("out")]
    expected = sorted((row["tag"], int(row["count"])) for row in corpus.expected_tags(log))
    assert sorted((tag, len(part)) for part in parts for tag in {point.tag for point in part}) == expected
    assert len({run.lower() for run in ev.runs("out")}) == len(expected)
    assert f"in {len(expected)} runs" in result.err


def test_a_split_that_outgrows_its_buffers_keeps_every_point_in_order(tfev):
    """No tag has enough to be written for its own sake, but together they pass 8 MiB."""
    tags = [f"t{i}" for i in range(100)]
    events = [ev.event(ev.text(tag, f"{tag} " * 2500), step=step) for step in range(12) for tag in tags]
    ev.write("log", *events)
    tfev("edit", "log", "-o", "new", "--split-by", "tag", "--no-sync")
    for i, tag in enumerate(tags):
        assert [event for event in ev.read(f"new/{tag}") if event.HasField("summary")] == events[i::100]
