"""What summarize, check and diff do with checkpoints."""

import csv
import io
import json
import shutil
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from support import events as ev
from support.arrays import Written, close_to, noise, refusal, steps
from support.checkpoints import (
    DATA,
    EXPECTED,
    pickled_tensor,
    pickled_text,
    save_safetensors,
    save_torch,
    table,
    values_of,
)


def save_each(paths):
    for number, path in enumerate(paths):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        if path.endswith(".npz"):
            np.savez(path, w=[float(number)])
        else:
            save_safetensors(path, w=[float(number)])


class TestSteps:
    @pytest.mark.parametrize(
        ("pattern", "parts", "expected"),
        [
            ("checkpoint-{}/model.npz", [100, 1000, 200], [100, 1000, 200]),
            ("checkpoint-{}/model.safetensors", [500], [500]),
            ("ckpts/{}/model.npz", [30, 4], [30, 4]),
            ("global_step{}/actor/model.npz", [30, 4], [30, 4]),
            ("epoch_{}/layer_1.npz", [30, 4], [30, 4]),
            ("checkpoint-9/batch_{}.npz", [30, 4], [30, 4]),
            ("epoch_{0}/dump-{0}0.npz", [3, 4], [30, 40]),
            ("{}/checkpoint-5/model.npz", ["a", "b"], [0, 1]),
            ("version_{}/model.npz", [7], [0]),
            ("model{}.safetensors", [30, 4], [30, 4]),
        ],
    )
    def test_from_the_names(self, tfev, pattern, parts, expected):
        paths = [pattern.format(part) for part in parts]
        save_each(paths)
        points = Written(tfev, "summarize", *paths, "--stats", "mean").points
        assert [(point.step, point.value.simple_value) for point in points] == sorted(
            (step, number) for number, step in enumerate(expected)
        )

    def test_folders_as_operands_and_shards_one_by_one(self, tfev):
        for step in [20, 3]:
            shutil.copytree(DATA / "sharded", f"checkpoint-{step}")
        for paths in [["checkpoint-20/", "checkpoint-3"], sorted(Path().glob("*/*.safetensors"))]:
            assert Written(tfev, "histogram", *paths).steps == {name: [3, 20] for name in EXPECTED["sharded"]}

    @pytest.mark.parametrize(
        ("file", "options", "step"),
        [("last.pt", [], 70), ("last.pt", ["--step-col", "epoch"], 3), ("lightning.ckpt", [], 3)],
    )
    def test_from_a_number_in_the_checkpoint(self, tfev, file, options, step):
        assert {row["step"] for row in table(tfev, DATA / file, *options)} == {step}

    def test_a_copy_of_the_newest_checkpoint_is_left_out(self, tfev):
        for name, step in [
            ("last", 20),
            ("epoch=0", 10),
            ("epoch=1", 20),
            ("best", 15),
            ("b/last", 20),
            ("ema", 20),
        ]:
            save_safetensors(f"{name}.ckpt", w=[1.0], global_step=step)
        files = ["best.ckpt", "epoch=0.ckpt", "epoch=1.ckpt", "last.ckpt"]
        written = Written(tfev, "histogram", *files)
        assert written.steps == {"w": [10, 15, 20]}
        assert "last.ckpt: left out, since epoch=1.ckpt has the same step" in written.err
        assert [row["step"] for row in table(tfev, *files)] == [10, 15, 20, 20]
        for other in ["b/last.ckpt", "ema.ckpt"]:
            assert "would share the tag" in refusal(tfev, "histogram", "epoch=1.ckpt", other)


class TestNames:
    @pytest.mark.parametrize("rule", [r".*\.bias", ".*/bias"])
    def test_rules(self, tfev, rule):
        written = Written(tfev, "summarize", DATA / "module.pt", "--rule", f"{rule}=norm")
        assert written.tags == {"body.0.bias/norm", "body.1.bias/norm"}

    def test_the_weights_preset(self, tfev):
        written = Written(tfev, "summarize", DATA / "module.pt", "--preset", "weights")
        assert written.tags == {name + end for name in EXPECTED["module.pt"] for end in ["", "/sparsity"]}

    def test_dots_separate_the_parts_of_a_name(self, tfev):
        rows = table(tfev, DATA / "last.pt", "--key", "*body.?.weight", "--name-depth", 3)
        assert [row["name"] for row in rows] == ["model/body.0", "model/body.1"]


class TestTable:
    def test_columns_follow_the_options(self, tfev):
        save_safetensors("step-5.safetensors", w=np.array([[3, 0], [0, -4]], "f4"), b=[np.nan])
        result = tfev(
            "summarize",
            "step-5.safetensors",
            "--stats",
            "norm,sparsity,nonfinite",
            "--rule",
            "w=min",
            "-f",
            "csv",
        )
        assert result.out == (
            "file,step,name,dtype,shape,norm,sparsity,nonfinite,min\n"
            'step-5.safetensors,5,w,float32,"[2,2]",5,0.5,0,-4\n'
            "step-5.safetensors,5,b,float64,[1],nan,0,1,\n"
        )

    def test_the_usual_statistics_without_a_step(self, tfev):
        np.savez("a.npz", x=-2.0)
        assert tfev("summarize", "a.npz", "-f", "csv", "--no-header").out == "a.npz,,x,float64,[],-2,2,0\n"
        assert [row["step"] for row in table(tfev, "a.npz", "a.npz", "--step", 7)] == [7, 8]

    @pytest.mark.parametrize("options", ["-o run", "--new-only", "--across-files", "--stats histogram"])
    def test_what_only_a_run_can_hold(self, tfev, options):
        assert "run" in tfev("summarize", DATA / "bare.pt", "-f", "csv", *options.split(), status=2).err

    def test_check_numerics_keeps_stdout_for_the_table(self, tfev):
        result = tfev("summarize", DATA / "objects.pt", "-f", "json", "--check-numerics", status=1)
        assert len(json.loads(result.out)) == 6
        assert "state/best" in result.err


def deltas(new, old):
    new, old = (np.asarray(each, "f8").ravel() for each in (new, old))
    norm = np.linalg.norm
    return {
        "delta_norm": norm(new - old),
        "delta_max": np.abs(new - old).max(),
        "update_ratio": norm(new - old) / norm(old),
        "cosine": new @ old / norm(new) / norm(old),
    }


class TestAgainst:
    def test_a_file_in_another_order_and_type(self, tfev):
        new, old = noise(30, 71), np.asfortranarray(noise(30, 71, seed=1).astype("f2"))
        save_safetensors("new.safetensors", w=new, wider=np.ones(3), added=np.ones(1))
        np.savez("old.npz", wider=np.ones(2), w=old)
        rows = table(tfev, "new.safetensors", "--against", "old.npz")
        assert {key: rows[0][key] for key in deltas(new, old)} == pytest.approx(deltas(new, old), rel=1e-12)
        assert [row["cosine"] for row in rows[1:]] == [None, None]
        notes = Written(tfev, "summarize", "new.safetensors", "--against", "old.npz").err
        assert "its shape is (3,), but (2,) in old.npz" in notes
        assert '"added" is not compared' in notes

    def test_nan_and_zero_as_in_numpy(self, tfev):
        np.savez("new.npz", nan=[1, np.nan], zero=[1.0])
        np.savez("old.npz", nan=[9, 1], zero=[0.0])
        nan, zero = table(tfev, "new.npz", "--against", "old.npz")
        assert np.isnan([nan["delta_max"], nan["delta_norm"], zero["cosine"]]).all()
        assert zero["update_ratio"] == np.inf

    @pytest.mark.parametrize("statistics", ["update_ratio", "update_ratio,norm"])
    def test_previous_as_checkpoints_come_and_go(self, tfev, statistics):
        weights = {step: noise(5, seed=step) for step in [100, 200, 1000, 1100]}
        for step, array in weights.items():
            save_safetensors(f"checkpoint-{step}/model.safetensors", w=array)
            if step == 1100:
                shutil.rmtree("checkpoint-100")
            for _ in range(2):
                folders = sorted(Path().glob("checkpoint-*"))
                tfev(
                    "summarize",
                    *folders,
                    "--stats",
                    statistics,
                    "--against",
                    "previous",
                    "-o",
                    "run",
                    "--new-only",
                )
        order = list(weights.values())
        ratios = [point.value.simple_value for point in ev.points("run") if point.tag == "w/update_ratio"]
        assert steps("run")["w/update_ratio"] == [200, 1000, 1100]
        assert ratios == close_to([deltas(new, old)["update_ratio"] for old, new in zip(order, order[1:])])

    def test_counted_files_keep_their_steps(self, tfev):
        save_each(["a.npz", "b.npz", "c.npz"])
        written = Written(tfev, "summarize", "a.npz", "b.npz", "c.npz", "--step", 0, "--against", "previous")
        assert written.steps["w/delta_max"] == [1, 2]

    def test_misuse(self, tfev):
        assert "need --against" in refusal(tfev, "summarize", DATA / "bare.pt", "--stats", "cosine", status=2)
        assert (
            "no effect"
            in Written(tfev, "summarize", DATA / "bare.pt", "--stats", "norm", "--against", "x").err
        )


class TestCheck:
    def test_a_healthy_lightning_checkpoint_passes(self, tfev):
        assert any(np.isinf(tensor["values"]).any() for tensor in EXPECTED["lightning.ckpt"].values())
        assert tfev("check", DATA / "lightning.ckpt", "--finite").out == ""
        Written(tfev, "summarize", DATA / "lightning.ckpt", "--check-numerics")

    def test_an_infinite_weight_of_lightning_fails(self, tfev):
        bias = values_of("lightning.ckpt", "state_dict/fc.bias").astype("f4").tobytes()
        with zipfile.ZipFile(DATA / "lightning.ckpt") as old, zipfile.ZipFile("a.ckpt", "w") as new:
            for name in old.namelist():
                new.writestr(name, np.float32("inf").tobytes() if old.read(name) == bias else old.read(name))
        [line] = tfev("check", "a.ckpt", status=1).out.splitlines()
        assert 'tag "state_dict/fc.bias": 0 NaN and 1 infinite' in line

    def test_the_nans_of_8_bit_floats(self, tfev):
        rows = csv.DictReader(
            io.StringIO(tfev("check", DATA / "types.safetensors", "-f", "csv", status=1).out)
        )
        expected = {
            name: (~np.isfinite(tensor["values"])).sum()
            for name, tensor in EXPECTED["types.safetensors"].items()
        }
        assert {row["tag"]: int(row["value"]) for row in rows} == expected

    def test_a_folder_with_events_is_a_log(self, tfev):
        save_safetensors("out/model.safetensors", w=[np.nan])
        tfev("check", "out", status=1)
        tfev("scalar", "loss=1", "-o", "out/runs/a")
        tfev("check", "out")
        archive = shutil.make_archive("out", "zip", "out")
        tfev("check", archive, "-e", "last(loss) == 1")
        tfev("diff", archive, archive)


class TestDiff:
    @pytest.fixture
    def files(self):
        save_safetensors(
            "a.safetensors", same=[np.nan, np.inf], w=[[100.5, 2], [3.25, 4.125]], shape=[1, 2], extra=[1]
        )
        np.savez(
            "b.npz", same=[np.nan, np.inf], w=np.asfortranarray([[100, 2], [3, 4]]), shape=[[1, 2]], lost=[1]
        )
        return ["diff", "a.safetensors", "b.npz"]

    def test_each_kind_of_difference(self, tfev, files):
        assert tfev(*files, "--rtol", 0.01, status=1).out.splitlines() == [
            'FAIL a.safetensors: values: tag "w": 2 of 4 values differ; '
            "the worst is 3.25 at index (1, 0), but 3 in the baseline",
            'FAIL a.safetensors: shape: tag "shape": the shape is (2,), but (1, 2) in the baseline',
            'FAIL a.safetensors: extra-tag: tag "extra": missing from the baseline',
            'FAIL a.safetensors: missing-tag: tag "lost": missing from a.safetensors',
        ]

    def test_the_formats(self, tfev, files):
        same, w, *_ = json.loads(tfev(*files, "-f", "json", status=1).out)
        assert (same["status"], same["largest"]) == ("pass", 0)
        assert (w["value"], w["baseline"], w["largest"]) == (100.5, 100, 0.5)
        suite = ElementTree.fromstring(tfev(*files, "-f", "junit", status=1).out)[0]
        assert (suite.get("tests"), suite.get("failures")) == ("5", "4")
        for name in ["table", "csv", "tsv", "jsonl", "tap", "github", "markdown"]:
            assert "100.5 at index" in tfev(*files, "-f", name, status=1).out

    def test_the_options(self, tfev, files):
        tfev(*files, "--atol", "w=0.5", "--exclude", "shape", "--allow-missing", "--allow-extra")
        tfev(*files, "--tag", "w", "--worse", "lower")
        assert '"typo"' in tfev(*files, "--tag", "same", "--tag", "typo", status=1).out
        assert "nothing was compared" in tfev(*files, "--exclude", "*", status=1).out
        assert "no runs or steps" in tfev(*files, "--skip-first", 1, status=2).err

    @pytest.mark.parametrize(("ours", "theirs"), [(2**60 + 1, 2**60), (np.nan, 1.0), (np.inf, -np.inf)])
    def test_differences_that_a_subtraction_would_lose(self, tfev, ours, theirs):
        np.save("a.npy", [ours])
        np.save("b.npy", [theirs])
        assert "1 of 1 value differs" in tfev("diff", "a.npy", "b.npy", "--atol", 0.5, status=1).out

    def test_an_export_against_its_training_checkpoint(self, tfev):
        files = ["diff", DATA / "exported.safetensors", DATA / "last.pt"]
        assert 'under "model/"' in tfev(*files, "--rtol", 1e-2).err
        assert 'tag "head.weight"' in tfev(*files, "--rtol", 1e-5, status=1).out

    @pytest.mark.parametrize("start", ["module.", "model/_orig_mod.", "state_dict/model._orig_mod."])
    def test_modules_around_the_whole_model(self, tfev, start):
        save_safetensors("a.safetensors", **{"fc.weight": [1.0], "fc.bias": [2.0]})
        save_safetensors("b.safetensors", **{f"{start}fc.weight": [1.0], f"{start}fc.bias": [3.0]})
        for files in [("a.safetensors", "b.safetensors"), ("b.safetensors", "a.safetensors")]:
            result = tfev("diff", *files, status=1)
            [line] = result.out.splitlines()
            assert 'values: tag "fc.bias"' in line and f'under "{start}"' in result.err

    @pytest.mark.parametrize("names", [["head.weight"], ["encoder.fc.weight", "decoder.out.weight"]])
    def test_another_layer_or_a_part_of_the_model_is_no_match(self, tfev, names):
        save_safetensors("a.safetensors", **{"fc.weight": [1.0]})
        save_safetensors("b.safetensors", **{name: [1.0] for name in names})
        assert tfev("diff", "a.safetensors", "b.safetensors", status=1).out.count("missing-tag") == len(names)

    def test_a_missing_tensor_that_is_tied(self, tfev):
        offsets = {"embed": 0, "head": 0, "other": 3}
        items = b"".join(pickled_text(name) + pickled_tensor([3], [1], at) for name, at in offsets.items())
        save_torch("b.pt", b"}(" + items + b"u")
        save_safetensors("a.safetensors", embed=[0.0] * 3)
        head, other = tfev("diff", "a.safetensors", "b.pt", status=1).out.splitlines()
        assert 'it is tied to "embed"' in head and other.endswith('"other": missing from a.safetensors')

    def test_an_unreadable_type_is_no_match(self, tfev):
        file = DATA / "unreadable.safetensors"
        assert '"C64"' in tfev("diff", file, file, status=1).out


class TestContainers:
    def pack(self, path, files, method=zipfile.ZIP_STORED):
        with zipfile.ZipFile(path, "w", method) as archive:
            archive.writestr("data", "{}")
            for file in files:
                archive.write(DATA / file, file)

    def test_a_zip_file_of_checkpoints(self, tfev):
        files = ["views.pt", "views-legacy.pt", "exported.safetensors"]
        self.pack("a.zip", files)
        norms = {row["name"]: row["norm"] for row in table(tfev, "a.zip", "--stats", "norm")}
        assert norms == close_to(
            {
                f"{file}/{name}": np.linalg.norm(values_of(file, name))
                for file in files
                for name in EXPECTED[file]
            }
        )
        assert tfev("check", "a.zip", "--finite").err == ""

        self.pack("nan.zip", [*files, "types.safetensors"])
        assert 'tag "types.safetensors/' in tfev("check", "nan.zip", "--finite", status=1).out
        self.pack("small.zip", files, zipfile.ZIP_DEFLATED)
        assert "`unzip`" in tfev("check", "small.zip", "--finite", status=3).err

    def test_zip_files_have_steps_in_their_names(self, tfev):
        for step in [100, 20]:
            self.pack(f"model_{step}_steps.zip", ["bare.pt"])
        assert Written(tfev, "histogram", *sorted(Path().glob("*.zip"))).steps == {"bare.pt": [20, 100]}

    def test_checkpoints_in_a_row_do_not_pass_as_the_first(self, tfev):
        save_torch("plain.pt", pickled_tensor([3], [1]))
        for file in [Path("plain.pt"), DATA / "bare.pt"]:  # Without zip64 records, and with.
            Path("a.pt").write_bytes(2 * file.read_bytes())
            assert "several were saved in a row" in tfev("check", "a.pt", "--finite", status=3).err

    def test_a_distributed_checkpoint_is_named(self, tfev):
        save_safetensors("out/model.safetensors", w=[1.0])
        Path("out/optimizer").mkdir()
        for rank in range(2):
            shutil.copy(DATA / "bare.pt", f"out/optimizer/__{rank}_0.distcp")
        for path in ["out/optimizer", "out/optimizer/__0_0.distcp"]:
            assert "dcp_to_torch" in tfev("check", path, "--finite", status=3).err
        assert "torch.distributed.checkpoint" in tfev("check", "out", "--finite", status=1).out
