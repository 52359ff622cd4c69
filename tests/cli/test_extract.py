"""extract: the files, their names and the index."""

import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support import corpus
from support import events as ev
from support.binary import parse_csv


def extract(tfev, log, *options):
    """The rows of the index, which must list every file."""
    tfev("extract", log, "-o", "out", "--no-sync", "--verbatim", *options)
    rows = parse_csv(Path("out/index.csv").read_bytes().decode())
    assert {row["path"] for row in rows} | {"index.csv"} == set(ev.snapshot("out"))
    return rows


def content(row):
    return Path("out", row["path"]).read_bytes()


def arrays(path):
    with np.load(Path("out", path)) as archive:
        return {name: archive[name].tolist() for name in archive}


def media_in(value, kind):
    if value.HasField("tensor"):
        return value.tensor.string_val[2:] if kind == "image" else value.tensor.string_val[::2]
    return [value.image.encoded_image_string or value.audio.encoded_audio_string]


@pytest.mark.parametrize("name", ["tf1", "tf2", "keras", "torch", "tensorboardx", "oddtags"])
def test_media_are_saved_byte_for_byte(tfev, name):
    log = corpus.WRITERS / name
    kinds = {(row["run"], row["tag"]): row["kind"] for row in corpus.expected_tags(log)}
    expected = [
        (run, point.tag, point.step, point.time, index, {"image": ".png", "audio": ".wav"}[kind], data)
        for run in ev.runs(log)
        for point in ev.points(log / run)
        if (kind := kinds[run, point.tag]) in ("image", "audio")
        for index, data in enumerate(media_in(point.value, kind))
    ]
    assert expected and expected == [
        (
            r["run"],
            r["tag"],
            int(r["step"]),
            float(r["wall_time"]),
            int(r["index"]),
            r["path"][-4:],
            content(r),
        )
        for r in extract(tfev, log)
        if r["kind"] in ("image", "audio")
    ]


@pytest.mark.parametrize(("encoding", "extension"), [("JPEG", "jpg"), ("GIF", "gif"), ("BMP", "bmp")])
def test_the_extension_follows_the_content(tfev, encoding, extension):
    picture = io.BytesIO()
    Image.new("RGB", (2, 2)).save(picture, encoding)
    ev.write("log/run", ev.event(ev.image("cat", picture.getvalue()), step=7))
    assert [row["path"] for row in extract(tfev, "log")] == [f"run/cat/000007.{extension}"]


def test_text_graphs_tensors_and_histograms(tfev):
    values = [
        ev.text("notes", "# é"),
        ev.tensor("w", [[1, 2], [3, 4]], "tensor"),
        ev.histogram("h", [0, 1, 4], 2),
    ]
    ev.write("log", ev.event(graph_def=b"graph"), ev.event(*values, ev.simple("loss", 1)))
    graph, text, tensor, histogram = extract(tfev, "log")
    assert (Path(graph["path"]).suffix, content(graph)) == (".pb", b"graph")
    assert (text["path"], content(text).decode()) == ("notes/000000.md", "# é")
    assert arrays(tensor["path"]) == {"w": [[1, 2], [3, 4]]}
    assert arrays(histogram["path"]) == {"h": [[0, 2, 2], [2, 4, 1]]}


def test_per_step_gathers_a_steps_arrays_and_loses_no_repeat(tfev):
    points = [("a/W", 5), ("b", 5), ("a/W", 10), ("b", 5)]
    ev.write("log", *(ev.event(ev.tensor(tag, [n], "tensor"), step=s) for n, (tag, s) in enumerate(points)))
    assert {row["path"]: arrays(row["path"]) for row in extract(tfev, "log", "--per-step")} == {
        "DumpTensor-5.npz": {"a/W": [0], "b": [1]},
        "DumpTensor-10.npz": {"a/W": [2]},
        "DumpTensor-5~2.npz": {"b": [3]},
    }


@pytest.mark.parametrize(
    ("options", "paths"),
    [
        (["--name-template", "{run}-{tag}-{step:03}-{index}"], ["r-a_b-001-0.png", "r-a_b-012-0.png"]),
        (["--name-template", "{kind}/{step}.png"], ["image/1.png", "image/12.png"]),
        (["--name-template", "same"], ["same.png", "same~2.png"]),
        (["--last", 1], ["r/a_b/000012.png"]),
        (["--steps", ":5"], ["r/a_b/000001.png"]),
    ],
)
def test_names(tfev, options, paths):
    ev.write("log/r", *(ev.event(ev.image("a/b", ev.png()), step=step) for step in [1, 12]))
    assert [row["path"] for row in extract(tfev, "log", *options)] == paths


@pytest.mark.parametrize("template", ["../{tag}", "a/../../b", "{tag}/", "{tga}", "{step", "{tag:3}"])
def test_bad_templates(tfev, template):
    ev.write("log", ev.event(ev.text("a", "hi")))
    assert "--name-template" in tfev("extract", "log", "-o", "out", "--name-template", template, status=2).err
    assert os.listdir() == ["log"]


@pytest.mark.parametrize(
    "options", [[], ["--name-template", "{tag}"], ["--name-template", "{tag}/{run}/{step}"]]
)
def test_odd_tags_stay_inside_and_apart(tfev, options):
    tags = sorted({row["tag"] for row in corpus.expected_tags(corpus.WRITERS / "oddtags")})
    tags += ["index.csv", "INDEX.CSV", "a_b~2", "É", "é", "x.tfevents", "nul\0", "000000.md"]
    texts = {(run, tag): f"{run} {tag}" for run in [".", "Loss", "loss"] for tag in tags}
    for run in [".", "Loss", "loss"]:
        ev.write(f"log/{run}", *(ev.event(ev.text(tag, texts[run, tag])) for tag in tags))
    rows = extract(tfev, "log", *options)
    assert {(row["run"], row["tag"]): content(row).decode() for row in rows} == texts
    assert len({row["path"].casefold() for row in rows}) == len(texts)
    assert sorted(os.listdir()) == ["log", "out"] and not list(Path("out").rglob("*tfevents*"))


def test_the_index_guards_against_formulas(tfev):
    ev.write("log", ev.event(ev.text("=1+1", "hi")))
    tfev("extract", "log", "-o", "out")
    assert parse_csv(Path("out/index.csv").read_text())[0]["tag"] == "'=1+1"
