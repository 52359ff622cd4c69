"""`tfev import`, with no options, on other projects' files. pandas, json and NumPy say what is in them."""

import json

import numpy as np
import pandas as pd
import pytest

from support import events
from support.tables import all_scalars


def csv(path, **options):
    frame = pd.read_csv(path, dtype=str, keep_default_na=False, **options)
    return [{name: number_in(cell) for name, cell in row.items()} for row in frame.to_dict("records")]


def number_in(cell):
    try:
        return float(cell)
    except ValueError:
        return None


def lines(path):
    return [flat(json.loads(line)) for line in path.read_text().splitlines()]


def flat(row, lead=""):
    found = {}
    for key, value in row.items():
        found.update(flat(value, f"{lead}{key}/") if isinstance(value, dict) else {lead + key: value})
    return found


def history(path):
    lists = {key: value for key, value in json.loads(path.read_text()).items() if isinstance(value, list)}
    return pd.DataFrame(lists).to_dict("records")


def monitor(path):
    start = json.loads(path.read_text().splitlines()[0][1:])["t_start"]
    return [{**row, "t": start + row["t"]} for row in csv(path, skiprows=1)]


def triples(path):
    return [dict(zip(["time", "step", path.stem], row)) for row in json.loads(path.read_text())]


def nvidia_smi(path):
    return [
        {
            "time": pd.Timestamp(date).timestamp(),
            **{f"column{i}": float(cell.split()[0]) for i, cell in enumerate(cells, 2)},
        }
        for date, *cells in pd.read_csv(path, header=None, dtype=str).itertuples(index=False)
    ]


# The rows, the step, the time, and the numbers of tags and of points.
TABLES = {
    "keras-csvlogger.log": (csv, "epoch", None, 4, 756),
    "keras-history.json": (history, None, None, 4, 32),
    "lightning-sparse-metrics.csv": (csv, "step", None, 23, 72),
    "lightning-nan-metrics.csv": (csv, "step", None, 3, 960),
    "sb3-monitor.csv": (monitor, None, "t", 2, 82),
    "ray-progress.csv": (csv, "training_iteration", "timestamp", 15, 15),
    "ray-result.json": (lines, "training_iteration", "timestamp", 57, 57),
    "tensorboard-download.json": (triples, "step", "time", 1, 310),
    "hf-trainer_state.json": (lambda path: json.loads(path.read_text())["log_history"], "step", None, 8, 595),
    "detectron2-metrics.json": (lines, "iteration", None, 20, 360),
    "deit-log.txt": (lines, "epoch", None, 6, 1800),
    "mmseg-log.json": (lambda path: lines(path)[1:], "iter", None, 311, 8160),
    "nvidia-smi-noheader.csv": (nvidia_smi, None, "time", 6, 11538),
}


def in_order(run):
    return [(p.tag, p.step, repr(p.value.simple_value)) for p in events.points(run)]


@pytest.mark.parametrize("name", TABLES)
def test_tables(tfev, public_corpus, name):
    read, step, time, tags, count = TABLES[name]
    path = public_corpus / "tables" / name
    expected = [
        ((tag, int(row[step]) if step else number, repr(events.f32(value))), row.get(time))
        for number, row in enumerate(read(path))
        for tag, value in row.items()
        if tag not in (step, time) and type(value) in (int, float)
    ]
    tfev("import", path, "-o", "log", "--no-sync")
    points = events.points("log")

    assert (len({point.tag for point in points}), len(points)) == (tags, count)
    assert in_order("log") == [point for point, _ in expected]
    if time:
        assert np.allclose(
            [point.time for point in points], [when for _, when in expected], rtol=0, atol=1e-5
        )


def test_an_export_has_a_run_for_each_name(tfev, public_corpus):
    path = public_corpus / "tables" / "wandb-export.csv"
    frame = pd.read_csv(path, index_col="Step", float_precision="round_trip")
    tfev("import", path, "-o", "log", "--no-sync")
    assert all_scalars("log") == {
        name.replace(" - ", ":"): [(step, events.f32(value)) for step, value in frame[name].dropna().items()]
        for name in frame
    }


@pytest.mark.parametrize(
    "name", ["detectron2-metrics.json", "mmseg-log.json", "wandb-export.csv", "sb3-monitor.csv"]
)
def test_importing_as_it_grows_gives_the_same(tfev, public_corpus, tmp_path, name):
    data = (public_corpus / "tables" / name).read_bytes()
    for size in np.geomspace(10, len(data), 15).round().astype(int):
        (tmp_path / name).write_bytes(data[:size])
        tfev("import", name, "-o", "grown", "--new-only", "--no-sync")
    tfev("import", name, "-o", "whole", "--no-sync")
    assert events.runs("grown") == events.runs("whole")
    for run in events.runs("whole"):
        assert in_order(f"grown/{run}") == in_order(f"whole/{run}")


@pytest.mark.parametrize("name", ["sb3-evaluations.npz", "sb3-evaluations-zip64.npz"])
def test_evaluations(tfev, public_corpus, name):
    arrays = np.load(public_corpus / "arrays" / name)
    tfev("import", public_corpus / "arrays" / name, "-o", "log")
    for key in ["results", "ep_lengths"]:
        steps, means = zip(*events.scalars("log")[f"{key}/mean"])
        assert list(steps) == arrays["timesteps"].tolist()
        assert means == pytest.approx(arrays[key].mean(axis=1), rel=1e-6)
        assert [p.value.histo.max for p in events.points("log") if p.tag == key] == arrays[key].max(
            axis=1
        ).tolist()


def test_a_pickle_is_skipped(tfev, public_corpus):
    path = public_corpus / "arrays" / "rollouts-deflate-object.npz"
    assert 'skipped "infos"' in tfev("import", path, "-o", "log", "-x", "obs", "-x", "acts").err
    assert all_scalars("log")["rews"] == list(enumerate(np.load(path)["rews"].astype("f4").tolist()))


@pytest.mark.parametrize(
    ("name", "message"), [("colormaps.npy", "`tfev summarize`"), ("git-lfs-pointer.npz", "git lfs pull")]
)
def test_files_without_series(tfev, public_corpus, name, message):
    assert message in tfev("import", public_corpus / "arrays" / name, "-o", "log", status=3).err
