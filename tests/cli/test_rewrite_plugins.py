"""TensorBoard shows the same before and after a rewrite, in every tab, but for what was asked for."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from tensorboard import default
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.plugins.hparams import plugin_data_pb2 as hparams_pb2
from tensorboardX import SummaryWriter

from support import events as ev
from support.dashboard import Dashboard

DATA = Path(__file__).parents[1] / "data" / "plugins"
STEPS = range(3)
VIEWS_BEFORE = {}


@pytest.fixture
def shown(board, tmp_path):
    def view(log):
        dashboard = Dashboard(board(log), tmp_path / log)
        try:
            return dashboard.view()
        finally:
            dashboard.close()

    return view


@pytest.fixture
def before(shown, everything, reader):
    """What the reader shows of `everything`, which no test changes."""
    if reader not in VIEWS_BEFORE:
        VIEWS_BEFORE[reader] = shown(everything)
    return VIEWS_BEFORE[reader]


def copy_case(name, to="log"):
    shutil.copytree(DATA / name, to, dirs_exist_ok=True)


def write_run(run, seed):
    """Something for each tab that has steps, and an embedding."""
    random = np.random.default_rng(seed)
    with SummaryWriter(run) as writer:
        for step in STEPS:
            writer.add_scalar("loss", random.random(), step)
            writer.add_histogram("weights", random.random(20), step, bins=3)
            writer.add_image("picture", random.random((3, 2, 2)), step)
            writer.add_text("remark", f"step {step} of {seed}", step)
            writer.add_pr_curve("curve", random.integers(0, 2, 9), random.random(9), step, num_thresholds=3)
            writer.add_mesh("cube", random.random((1, 3, 3)), faces=np.array([[[0, 1, 2]]]), global_step=step)
        writer.add_embedding(random.random((4, 3)), [*"abc", seed], random.random((4, 3, 2, 2)), tag="wörter")
    sounds = [{"encoded_audio_string": random.bytes(9), "content_type": "audio/wav"} for _ in STEPS]
    events = [ev.event(ev.Summary.Value(tag="sound", audio=sounds[step]), step=step) for step in STEPS]
    ev.write(run, *events, name="events.out.tfevents.1.sound")


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    log = tmp_path_factory.mktemp("plugins") / "log"
    write_run(log / "a", 1)
    write_run(log / "b", 2)
    for name in ["projector", "tf-graph", "hparams-rename", "custom-scalars", "mesh"]:
        copy_case(name, log / name)
    graph = GraphDef(node=[{"name": "x", "op": "Const"}]).SerializeToString()
    ev.write(log / "legacy", ev.event(graph_def=graph))
    ev.write(log / "keras", ev.event(ev.Summary.Value(**keras_model())))
    return log


def keras_model():
    layers = '[{"class_name": "Dense", "config": {"name": "d"}}]'
    value = ev.tensor(
        "keras", f'{{"class_name": "Sequential", "config": {{"name": "s", "layers": {layers}}}}}', None
    )
    plugin = {"plugin_name": "graph_keras_model", "content": b"1"}
    return {"tag": "keras", "tensor": value.tensor, "metadata": {"plugin_data": plugin}}


def without(view, *tabs):
    return {key: content for key, content in view.items() if key[0] not in tabs}


def only(view, tab):
    return {key[1:]: content for key, content in view.items() if key[0] == tab}


def at_steps(view, keeps):
    """The view of the runs a and b with some steps only. What has no steps stays."""

    def step(point):
        return point["step"] if isinstance(point, dict) else point[1]

    return {
        key: [p for p in content if keeps(step(p))] if isinstance(content, list) else content
        for key, content in view.items()
    }


def test_every_plugin_that_tensorboard_ships_is_asked():
    classes = [
        plugin if isinstance(plugin, type) else type(plugin) for plugin in default.get_static_plugins()
    ]
    shipped = {getattr(plugin, "plugin_name", plugin.__name__) for plugin in classes}
    # The debugger needs TensorFlow, so its files are compared instead. The others show nothing of a log.
    others = {"debugger-v2", "CorePluginLoader", "ProfileRedirectPluginLoader", "WITRedirectPluginLoader"}
    assert shipped - others <= set(Dashboard.TABS)


def test_a_plain_rewrite_changes_nothing(tfev, shown, everything, before):
    assert {tab for tab, _, _ in before} == set(Dashboard.TABS)
    for number, command in enumerate(["merge", "repair", "edit --overlap last --max-points 99"]):
        assert "dropped nothing" in tfev(*command.split(), everything, "-o", f"out{number}").err
        assert shown(f"out{number}") == before, command


def test_the_graph_and_the_traces_of_tensorflow_1_are_kept(tfev, shown):
    log = DATA.parent / "writers" / "tf1"
    tfev("merge", log, "-o", "out")
    after = shown("out")
    assert after == shown(log) and {(".", ""), (".", "step10")} <= only(after, "graphs").keys()


def test_choosing_steps_leaves_what_has_none(tfev, shown, everything, before):
    tfev("edit", everything, "--steps", "1:", "-o", "late")
    expected = {
        key: content for key, content in at_steps(before, lambda step: step >= 1).items() if content != []
    }
    after = shown("late")
    assert without(after, "hparams") == without(expected, "hparams")
    assert [
        key for key in only(before, "hparams") if key[1] == "" and key not in only(after, "hparams")
    ] == []

    tfev("edit", everything, "--every", 2, "-o", "thin")
    after = shown("thin")
    assert after.keys() == before.keys()
    for key, content in at_steps(before, lambda step: step % 2 == 0).items():
        if key[1] in ("a", "b") or not isinstance(content, list):
            assert after[key] == content, key


def test_renames_reach_every_tab(tfev, shown, everything, before):
    def renamed(view, rename):
        return {
            (tab, run, rename(tag) if tag and tab != "projector" else tag): content
            for (tab, run, tag), content in view.items()
        }

    assert "Custom Scalars layout" in tfev("edit", everything, "--rename-regex", "^=x/", "-o", "regex").err
    assert shown("regex") == renamed(before, lambda tag: f"x/{tag}")

    tfev("merge", everything, "--rename", "loss=val/loss", "--rename", "cube=box", "-o", "exact")
    after = shown("exact")
    assert after == renamed(before, lambda tag: {"loss": "val/loss", "cube": "box"}.get(tag, tag))
    column = [after["hparams", f"hparams-rename/{run}", "val/loss"] for run in "ab"]
    assert column == pytest.approx([0.2, 0.4])


def test_flatten_keeps_the_runs_apart_by_name(tfev, shown, everything, before):
    def flat(tab, run, tag):
        return (tab, run and ".", tag and f"{run}/{tag}")

    assert "hparams are kept under the prefix" in tfev("merge", everything, "--flatten", "-o", "out").err
    assert shown("out") == {flat(*key): content for key, content in without(before, "hparams").items()}


@pytest.mark.parametrize("by", ["kind", "tag"])
def test_a_split_moves_things_whole(tfev, shown, everything, before, by):
    def contents(view):
        return sorted(
            repr((tab, tag, content)) for (tab, _, tag), content in without(view, "hparams").items()
        )

    assert "HParams tab has no metrics" in tfev("edit", everything, "--split-by", by, "-o", "out").err
    assert contents(shown("out")) == contents(before)


def test_selectors_drop_only_what_they_name(tfev, shown, everything, before):
    tfev("edit", everything, "--drop-kind", "graph", "-o", "no-graphs")
    assert shown("no-graphs") == without(before, "graphs")
    tfev("edit", everything, "--drop-kind", "tensor", "-o", "no-tensors")
    assert shown("no-tensors") == without(before, "mesh", "custom_scalars")
    tfev("edit", everything, "-k", "graph", "-o", "graphs")
    assert shown("graphs") == {key: content for key, content in before.items() if key[0] == "graphs"}
    tfev("edit", everything, "--run", "a", "-o", "a")
    assert shown("a") == {key: content for key, content in before.items() if key[1] == "a"}
    tfev("edit", everything, "--tag", "picture", "-o", "picture")
    assert shown("picture") == {key: c for key, c in before.items() if key[0] in ("images", "projector")}


def test_joined_runs_keep_all_their_embeddings_and_meshes(tfev, shown, everything):
    a, b = shown(everything / "a"), shown(everything / "b")
    tfev("merge", everything / "a", everything / "b", "--concat", "-o", "out")
    after = shown("out")
    ((_, name),) = only(a, "projector")
    assert only(after, "projector") == {
        (".", name): a["projector", ".", name],
        (".", f"{name}~2"): b["projector", ".", name],
    }
    later = [{**part, "step": part["step"] + len(STEPS)} for part in b["mesh", ".", "cube"]]
    assert after["mesh", ".", "cube"] == a["mesh", ".", "cube"] + later


def test_renames_in_place_and_out_of_order_reach_the_hparams_tab(tfev, shown):
    copy_case("hparams-rename")
    tfev("edit", "-i", "log", "--rename", "loss=cost", "--overlap", "last")
    after = shown("log")
    assert [after["hparams", run, "cost"] for run in "ab"] == pytest.approx([0.2, 0.4])


def test_a_flattened_trial_keeps_the_metrics_of_its_sub_runs(tfev, shown):
    content = hparams_pb2.HParamsPluginData(
        experiment={"metric_infos": [{"name": {"group": "train", "tag": "loss"}}]}
    )
    plugin = {"plugin_name": "hparams", "content": content.SerializeToString()}
    experiment = ev.Summary.Value(tag="_hparams_/experiment", metadata={"plugin_data": plugin})
    ev.write("log", ev.event(experiment), ev.event(ev.hparams({"rate": 2})))
    ev.write("log/train", ev.scalar("loss", 0.5))
    tfev("merge", "log", "--flatten", "-o", "out")
    assert only(shown("out"), "hparams") == {(".", ""): {"rate": 2}, (".", "train/loss"): 0.5}


def test_embeddings_named_by_other_paths_outlive_the_original(tfev, shown, tmp_path):
    ev.write("log/run", ev.scalar("x", 1))
    Path("log/labels.tsv").write_text("a\nb\n")
    Path("log/run/vectors.tsv").write_text("1\t2\n3\t4\n")
    Path("marks.json").write_text("[]")
    assets = Path("log/run/plugins/org_tensorflow_tensorboard_projector")
    assets.mkdir(parents=True)
    (assets / "projector_config.pbtxt").write_text(
        f"""embeddings {{ tensor_name: 'e' tensor_path: "{tmp_path}/log/run/vectors.tsv"  # not_a_path: "x"
        metadata_path: "../../../labels.tsv" bookmarks_path: "../../../../marks.json" }}"""
    )
    before = shown("log")
    assert "marks.json: not copied, since it is not in log" in tfev("edit", "log", "-o", "deep/out").err
    shutil.rmtree("log")
    assert shown("deep/out") == before and len(before["projector", "run", "e"]) == 3
    assert not list(Path("deep").rglob("marks.json"))


# What needs no server


def side_files(log):
    return {path: data for path, data in ev.snapshot(log).items() if "tfevents" not in path}


def write_files(log, files):
    for path, text in files.items():
        Path(log, path).parent.mkdir(parents=True, exist_ok=True)
        Path(log, path).write_text(text)


@pytest.mark.parametrize("command", ["merge", "edit", "repair"])
def test_side_files_are_copied_and_the_others_named(tfev, command):
    copy_case("profile", "log/train")
    copy_case("projector")
    debugger = {f"tfdbg_events.1.host.{part}": part for part in ["metadata", "execution", "graphs"]}
    checkpoint = {"checkpoint": 'model_checkpoint_path: "e-2"\nall_model_checkpoint_paths: "e-2"\n'}
    checkpoint |= {"e-2.index": "index", "e-2.data-00000-of-00001": "data"}
    write_files("log", debugger | checkpoint)
    expected = side_files("log")
    write_files("log", {"e-20.index": "", "train/model.pt": ""})

    assert "10 side files" in tfev(command, "log", "--dry-run").err
    err = tfev(command, "log", "-o", "out").err
    assert side_files("out") == expected
    assert "not copied: log/e-20.index, log/train/model.pt\n" in err and "dropped 2 other files" in err


@pytest.mark.parametrize(
    "options", [["-o", "-"], ["-o", "out", "-k", "scalar"], ["-o", "out", "--drop-kind", "other"]]
)
def test_side_files_that_are_left_are_named(tfev, options):
    copy_case("profile")
    assert "not copied: log/plugins/profile/" in tfev("edit", "log", *options).err
    assert not Path("out/plugins").exists()


def test_what_tensorboard_shows_beside_named_event_files_is_named(tfev):
    copy_case("profile")
    copy_case("projector")
    err = tfev("merge", *ev.files("log"), "-o", "out").err
    assert "not copied: log/projector_config.pbtxt, log/plugins/profile\n" in err
    assert "dropped nothing" not in err


def test_a_named_checkpoint_is_found_in_the_copy(tfev):
    ev.write("log", ev.scalar("x", 1))
    config = 'model_checkpoint_path: "log/saved/m"\nembeddings { tensor_name: "w" }\n'
    write_files("log", {"projector_config.pbtxt": config, "saved/m.index": "index"})
    tfev("merge", "log", "--flatten", "-o", "out")
    assert side_files("out") == {
        "projector_config.pbtxt": b'\nembeddings { tensor_name: "w" }\n',
        "checkpoint": b'model_checkpoint_path: "m"\n',
        "m.index": b"index",
    }


def test_joined_runs_keep_both_profiles_and_one_debugger_set(tfev):
    for run in "ab":
        ev.write(f"log/{run}", ev.scalar("x", 1))
        write_files(
            f"log/{run}", {"plugins/profile/day/host.xplane.pb": run, f"tfdbg_events.{run}.metadata": run}
        )
    assert "not copied: log/b/tfdbg_events.b.metadata" in tfev("merge", "log", "--flatten", "-o", "out").err
    assert side_files("out") == {
        "plugins/profile/day/host.xplane.pb": b"a",
        "plugins/profile/day~2/host.xplane.pb": b"b",
        "tfdbg_events.a.metadata": b"a",
    }


def test_a_directory_named_tfevents_keeps_its_side_files(tfev):
    copy_case("profile", "log/tfevents")
    tfev("edit", "log", "-o", "out")
    assert side_files("out/tf-events") == side_files("log/tfevents") != {}


@pytest.mark.parametrize("name", ["events.out.tfevents.1.x", ".tfev-run"])
def test_a_configuration_cannot_bring_dropped_points_back(tfev, name):
    ev.write("log", ev.scalar("kept", 1))
    ev.write("log", ev.scalar("secret", 2), name=name)
    write_files("log", {"projector_config.pbtxt": f'embeddings {{ metadata_path: "{name}" }}'})
    assert f"{name}: not copied" in tfev("edit", "log", "--tag", "kept", "-o", "out").err
    assert list(ev.scalars("out")) == ["kept"]


def test_a_missing_embedding_file_is_a_warning(tfev):
    copy_case("projector")
    Path("log/00000/default/metadata.tsv").unlink()
    assert "metadata.tsv: not copied: No such file" in tfev("edit", "log", "-o", "out", "-q").err
    assert side_files("out") == side_files("log")


def test_a_layout_gets_a_warning_only_for_patterns_that_stop_matching(tfev):
    with SummaryWriter("log/layout") as writer:
        charts = {"lines": ["Multiline", ["loss", "acc.*"]], "band": ["Margin", ["mean", "low", "high"]]}
        writer.add_custom_scalars({"all": charts})
    ev.write("log/run", *(ev.scalar(tag, 1) for tag in ["loss", "accuracy", "low", "rate"]))
    assert tfev("edit", "log", "-qn", "--rename", "accuracy=acc", "--rename", "rate=r").err == ""
    lines = tfev("edit", "log", "-qn", "--rename-regex", "^l=L").err.splitlines()
    assert [line.split('"')[1::2] for line in lines] == [["low", "low", "Low"], ["loss", "loss", "Loss"]]


def test_a_resumed_keras_job_has_no_overlap(tfev):
    assert tfev("verify", "--lint", DATA / "keras-resumed").out == ""
    tfev("merge", DATA / "keras-resumed", "--overlap", "error", "-o", "out")
    assert ev.scalars("out/train") == ev.scalars(DATA / "keras-resumed/train")


def test_every_thins_after_last_has_sorted(tfev):
    ev.write("log", *(ev.scalar("a", step, step) for step in [*range(10), 2, 3]))
    tfev("edit", "log", "--overlap", "last", "--every", 4, "-o", "out")
    assert ev.scalars("out") == {"a": [(0, 0), (4, 4), (8, 8)]}


@pytest.mark.parametrize(("case", "ending"), [("tf-graph", "pb"), ("keras-resumed", "json")])
def test_extract_saves_graph_tensors_as_graphs(tfev, case, ending):
    values = [v for run in ev.runs(DATA / case) for e in ev.read(DATA / case / run) for v in e.summary.value]
    graphs = [
        v.tensor.string_val[0] for v in values if v.metadata.plugin_data.plugin_name.startswith("graph_")
    ]
    tfev("extract", DATA / case, "-k", "graph", "--steps", "5:", "-o", "out")
    assert graphs and sorted(path.read_bytes() for path in Path("out").rglob(f"*.{ending}")) == sorted(graphs)
    assert Path("out/index.csv").read_text().count(",graph,") == len(graphs)
    assert ",tensor," in tfev("inspect", DATA / case, "-f", "csv").out


@pytest.mark.parametrize(("dtype", "code", "field"), [("c8", 8, "scomplex_val"), ("c16", 18, "dcomplex_val")])
def test_extract_saves_complex_tensors(tfev, dtype, code, field):
    array = np.array([[1 + 2j, -3.5j], [4, 4]], dtype)
    parts = array.view(array.real.dtype).ravel().tolist()
    stored = {"raw": {"tensor_content": array.tobytes()}, "list": {field: parts}, "short": {field: parts[:6]}}
    stored |= {"odd": {field: parts[:5]}, "empty": {}}
    header = {"dtype": code, "tensor_shape": {"dim": [{"size": 2}, {"size": 2}]}}
    ev.write(
        "log", *(ev.event(ev.Summary.Value(tag=tag, tensor=header | data)) for tag, data in stored.items())
    )
    assert "skipped 2 tensors" in tfev("extract", "log", "-o", "out").err
    for tag in ["raw", "list", "short"]:
        np.testing.assert_array_equal(np.load(f"out/{tag}/000000.npz")[tag], array, strict=True)
