"""dump --kind, in both the legacy and the tensor form, and the formats events and npz."""

import base64
import io
import math
import wave

import numpy as np
import pytest
from PIL import Image

from support import corpus
from support import events as ev

TF1, TF2, TORCH = (corpus.WRITERS / name for name in ("tf1", "tf2", "torch"))


def dump_kind(tfev, log, kind):
    return tfev("dump", log, "--run", ".", "--kind", kind, "-f", "json").json


def stored(log, field=None, plugin=None):
    """The top run's points that have this legacy field, or belong to this plugin."""
    found = [
        p
        for p in ev.points(log)
        if p.value.WhichOneof("value") == field or p.value.metadata.plugin_data.plugin_name == plugin
    ]
    assert found
    return found


@pytest.mark.parametrize("log", [TF1, TORCH], ids=["tf1", "torch"])
def test_legacy_histograms(tfev, log):
    rows, points = dump_kind(tfev, log, "histogram"), stored(log, field="histo")
    assert [(row["tag"], row["step"]) for row in rows] == [(p.tag, p.step) for p in points]
    for row, point in zip(rows, points):
        histo = point.value.histo
        moments = [histo.min, histo.max, histo.num, histo.sum, histo.sum_squares]
        assert [row[key] for key in ("min", "max", "count", "sum", "sum_squares")] == moments
        assert [n for _, _, n in row["buckets"] if n] == [n for n in histo.bucket if n]
        assert all(left <= right for left, right, _ in row["buckets"])


def test_a_legacy_bucket_starts_where_the_one_before_ends(tfev):
    ev.write("log", ev.event(ev.histogram("h", [0, 1, 1, 4], bins=2)))
    assert dump_kind(tfev, "log", "histogram")[0]["buckets"] == [[0, 2, 3], [2, 4, 1]]


def test_tensor_histograms(tfev):
    rows, points = dump_kind(tfev, TF2, "histogram"), stored(TF2, field="histo", plugin="histograms")
    assert [row["buckets"] for row in rows] == [ev.to_array(p.value).tolist() for p in points]
    assert [row["count"] for row in rows] == [ev.to_array(p.value)[:, 2].sum() for p in points]


@pytest.mark.parametrize("log", [TF1, TF2, TORCH], ids=["tf1", "tf2", "torch"])
def test_images(tfev, log):
    expected = []
    for point in stored(log, field="image", plugin="images"):
        value = point.value
        for index, data in enumerate(value.tensor.string_val[2:] or [value.image.encoded_image_string]):
            if data:
                picture = Image.open(io.BytesIO(data))
                expected.append([point.tag, index, *picture.size, len(picture.getbands()), "png", len(data)])

    keys = ["tag", "index", "width", "height", "channels", "format", "bytes"]
    assert [
        [row[key] for key in keys] for row in dump_kind(tfev, log, "image") if row.get("bytes")
    ] == expected


@pytest.mark.parametrize("log", [TF2, TORCH], ids=["tf2", "torch"])
def test_audio(tfev, log):
    expected = []
    for point in stored(log, field="audio", plugin="audio"):
        for data in point.value.tensor.string_val[::2] or [point.value.audio.encoded_audio_string]:
            with wave.open(io.BytesIO(data)) as clip:
                expected.append([clip.getnchannels(), clip.getframerate(), clip.getnframes(), len(data)])

    keys = ["channels", "sample_rate", "frames", "bytes"]
    assert [[row[key] for key in keys] for row in dump_kind(tfev, log, "audio")] == expected


def test_text(tfev):
    table = np.array([[b"a", b"b"], [b"c", b"d"]], dtype=object)
    ev.write("log", ev.event(ev.text("one", 'x,\n"é"'), ev.tensor("table", table, "text")))
    one, many = (row["text"] for row in dump_kind(tfev, "log", "text"))
    assert one == 'x,\n"é"'
    assert [cell for cell in many if cell.isalpha()] == list("abcd")


def test_hparams_keep_their_types(tfev):
    settings = {"lr": 0.001, "optimizer": "adam", "warm": True, "digits": "12"}
    ev.write("log", ev.event(ev.hparams(settings)))
    shown = {row["name"]: row["value"] for row in dump_kind(tfev, "log", "hparams")}
    assert shown == settings and shown["warm"] is True


def test_pr_curve(tfev):
    rows = dump_kind(tfev, TORCH, "pr_curve")
    curves = np.hstack([ev.to_array(p.value) for p in stored(TORCH, field="-", plugin="pr_curves")])
    shown = [[row[key] for row in rows] for key in ("tp", "fp", "tn", "fn", "precision", "recall")]
    np.testing.assert_array_equal(np.array(shown, "f4"), curves)
    assert (rows[0]["threshold"], rows[-1]["threshold"]) == (0, 1)


def test_tensors_of_other_plugins(tfev):
    numbers = ev.tensor("numbers", np.arange(6, dtype="i4").reshape(2, 3), "mesh")
    splat = ev.tensor("splat", np.float32(1.5), "mesh")
    splat.tensor.tensor_shape.dim.add(size=3)
    ev.write("log", ev.event(numbers, splat, ev.tensor("word", "hi", "custom")))
    rows = dump_kind(tfev, "log", "tensor")
    assert [(r["plugin"], r["dtype"], r["shape"], np.ravel(r["values"]).tolist()) for r in rows] == [
        ("mesh", "int32", [2, 3], [0, 1, 2, 3, 4, 5]),
        ("mesh", "float32", [3], [1.5, 1.5, 1.5]),
        ("custom", "string", [], ["hi"]),
    ]


def test_events_that_are_not_summaries(tfev):
    ev.write("log", ev.event(graph_def=b"12345"), ev.start_marker(7))
    assert [(row["tag"], row["bytes"]) for row in dump_kind(tfev, "log", "graph")] == [("graph_def", 5)]
    others = dump_kind(tfev, "log", "other")
    assert [(row["step"], row["text"]) for row in others] == [(0, "brain.Event:2"), (7, "START")]


def test_several_kinds_share_a_table(tfev):
    ev.write("log", ev.event(ev.simple("a", 1), ev.text("b", "hi"), ev.image("c", ev.png())))
    rows = tfev("dump", "log", "-k", "scalar,text").rows
    assert [(r["kind"], r["value"], r["text"]) for r in rows] == [("scalar", "1", ""), ("text", "", "hi")]


def test_the_first_value_names_the_plugin_across_files(tfev):
    ev.write("log", ev.event(ev.tensor("x", np.float32(1))), name="1.tfevents")
    ev.write("log", ev.event(ev.tensor("x", np.float32(2), plugin=None), step=1), name="2.tfevents")
    assert tfev("dump", "log").column("value") == ["1", "2"]
    assert tfev("dump", "log", "--steps", "1:").column("value") == ["2"]


def test_a_malformed_value_is_reported_and_the_rest_shown(tfev):
    good, bad = ev.histogram("good", [1, 2]), ev.histogram("bad", [1, 2])
    bad.histo.bucket.append(1)
    ev.write("log", ev.event(bad), ev.event(good))
    result = tfev("dump", "log", "-k", "histogram", status=4)
    assert result.column("tag") == ["good"]
    assert 'tag "bad"' in result.err


def test_a_tag_of_another_kind_gets_a_hint(tfev):
    ev.write("log", ev.event(ev.histogram("weights", [1, 2])))
    assert "--kind" in tfev("dump", "log", "--tag", "weights").err


class TestEvents:
    def test_an_object_for_every_event(self, tfev, corpus_log):
        expected = [
            (run, e.step, e.wall_time, [value.tag for value in e.summary.value])
            for run in ev.runs(corpus_log)
            for e in ev.read(corpus_log / run)
        ]
        shown = [
            (
                e["run"],
                int(e["step"]),
                e["wall_time"],
                [v["tag"] for v in e.get("summary", {}).get("value", [])],
            )
            for e in tfev("dump", corpus_log, "-f", "events").jsonl
        ]
        assert shown == expected

    def test_bytes_are_whole(self, tfev):
        ev.write("log", ev.event(ev.image("cat", ev.png())))
        (shown,) = tfev("dump", "log", "-f", "events", "-k", "image").jsonl
        encoded = shown["summary"]["value"][0]["image"]["encoded_image_string"]
        assert base64.b64decode(encoded["base64"]) == ev.png()

    def test_large_steps_and_nan_survive_jq(self, tfev, need):
        ev.write("log", ev.scalar("x", math.nan, 2**53 + 1, time=1))
        (shown,) = tfev.shell(f"tfev dump log -f events -k scalar | {need('jq')} -c .").jsonl
        assert int(shown["step"]) == 2**53 + 1
        assert shown["summary"]["value"][0]["simple_value"] == "NaN"

    def test_selectors_reach_into_an_event(self, tfev):
        ev.write("log", ev.event(ev.simple("a", 1), ev.simple("b", 2)))
        (shown,) = tfev("dump", "log", "-f", "events", "-t", "b").jsonl
        assert shown["summary"] == {"value": [{"tag": "b", "simple_value": 2}]}

    def test_metadata_moves_to_the_first_point_shown(self, tfev):
        options = ["-f", "events", "-t", "tensor_loss/*", "--steps", "5:6"]
        first, second = (e["summary"]["value"][0] for e in tfev("dump", TF1, *options).jsonl)
        assert first["metadata"]["plugin_data"]["plugin_name"] == "scalars"
        assert "metadata" not in second


class TestNpz:
    @staticmethod
    def load(result):
        return np.load(io.BytesIO(result.data))

    def test_numpy_finds_every_scalar(self, tfev, corpus_log):
        expected = {}
        for row in corpus.expected_scalars(corpus_log):
            name = row["tag"] if row["run"] == "." else f"{row['run']}/{row['tag']}"
            name = name.replace("\t", "\\t").replace("\n", "\\n")  # A key has no control characters.
            for field, convert in [("step", int), ("wall_time", float), ("value", float)]:
                expected.setdefault(f"{name}/{field}", []).append(convert(row[field]))

        arrays = self.load(tfev("dump", corpus_log, "-f", "npz"))
        assert sorted(arrays) == sorted(expected)
        for name, numbers in expected.items():
            np.testing.assert_array_equal(arrays[name], numbers)

    def test_types_and_last(self, tfev):
        ev.write("log", *ev.series("a", [1, 2, 3]), ev.event(ev.tensor("b", np.int64(2**53 + 1))))
        arrays = self.load(tfev("dump", "log", "-f", "npz", "--last", 2))
        assert [arrays[f"a/{field}"].dtype for field in ("step", "wall_time", "value")] == ["i8", "f8", "f4"]
        assert (arrays["a/value"].tolist(), arrays["b/value"].tolist()) == ([2, 3], [2**53 + 1])

    def test_series_whose_names_collide_are_both_kept(self, tfev):
        ev.write("log", ev.scalar("train/loss", 1))
        ev.write("log/train", ev.scalar("loss", 2))
        arrays = self.load(tfev("dump", "log", "-f", "npz"))
        assert sorted(arrays[name][0] for name in arrays if "value" in name) == [1, 2]

    def test_no_scalars(self, tfev):
        ev.write("log")
        assert list(self.load(tfev("dump", "log", "-f", "npz"))) == []
