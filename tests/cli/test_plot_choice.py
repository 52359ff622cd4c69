"""plot chooses what to draw: the best runs of a sweep, and the tensors of checkpoints that grew most."""

import math
from pathlib import Path

import numpy as np
import pytest

from support import charts, checkpoints
from support import events as ev


def legend(result):
    """From each line's name to its last value."""
    lines = [line.split() for line in charts.TextChart(result.out).legend]
    return {words[1]: float(words[2].rstrip(",")) for words in lines}


class TestRuns:
    @pytest.fixture(autouse=True)
    def sweep(self):
        for name, rate, accuracy in [("a", 1, 9), ("b", 1, 1), ("c", 2, 6), ("d", 2, 7), ("e", 3, 2)]:
            ev.write(f"log/{name}", *ev.series("loss", [20, 10 - accuracy]), ev.scalar("acc", accuracy))
            ev.write(f"log/{name}/1798166200.25", ev.event(ev.hparams({"lr": rate})))

    @pytest.mark.parametrize(
        ("options", "drawn"),
        [
            ("--sort acc --reverse --top 2", {"a": 1, "d": 3}),
            ("--sort loss --top 3", {"a": 1, "c": 4, "d": 3}),
            ("--where lr==2", {"c": 4, "d": 3}),
            ("--where lr>1 --sort acc --top 2", {"c": 4, "e": 8}),
            ("--by lr --sort loss --top 2", {"lr=1": 5, "lr=2": 3.5}),
            ("--by lr --where acc>5", {"lr=1": 1, "lr=2": 3.5}),
        ],
    )
    def test_as_compare_chooses(self, tfev, options, drawn):
        assert legend(tfev("plot", "log", "-t", "loss", *options.split())) == drawn

    @pytest.mark.parametrize(
        ("options", "status", "said"),
        [
            ("--sort acc", 2, "--top"),
            ("--where lr>9", 3, "no run is left"),
            ("--sort ac --top 1", 3, '"acc"'),
        ],
    )
    def test_refusals(self, tfev, options, status, said):
        assert said in tfev("plot", "log", *options.split(), status=status).err


class TestCheckpoints:
    SCALES = {
        "big": [900, 900, 900],
        "bias": [0, 2, 3],
        "w[0]": [1, 5, 1e16],
        "w0": [1, 1, 1],
        "slow": [1, 2, 4],
    }

    def save(self, **scales):
        """Returns the files in the order of their names, which is not that of their steps."""
        Path("net").mkdir()
        for i, step in enumerate([50, 100, 200]):
            tensors = {name: np.float32([3, 4]) * np.float32(each[i]) for name, each in scales.items()}
            checkpoints.save_safetensors(f"net/step-{step}.safetensors", **tensors)
        return sorted(Path("net").iterdir())

    def test_every_norm_of_a_small_model(self, tfev):
        Path("tmp").mkdir()
        result = tfev("plot", *self.save(**self.SCALES), env={"TMPDIR": "tmp"})
        norms = {f"{name}/norm": np.linalg.norm([3, 4]) * each[-1] for name, each in self.SCALES.items()}
        assert legend(result) == pytest.approx(norms)
        assert result.out.startswith("norm (5 tags)")
        assert "lost digits" not in result.err and not any(Path("tmp").iterdir())

    @pytest.mark.parametrize(
        ("options", "names"),
        [
            ("--top 2", {"w[0]", "slow"}),
            ("--top 2 --exclude w*", {"slow", "bias"}),
            ("--tag b*", {"big", "bias"}),
        ],
    )
    def test_those_that_grew_most(self, tfev, options, names):
        result = tfev("plot", *self.save(**self.SCALES), *options.split())
        assert set(legend(result)) == {f"{name}/norm" for name in names}

    def test_small_biases_and_the_optimizer_do_not_hide_a_weight(self, tfev):
        counter = "optimizer/state/0/step"
        scales = {"a": [1, 2, 9], "b": [1, 1, 2], "bias": [1e-5, 1e-3, 0.1], counter: [1, 50, 100]}
        files = self.save(**scales)
        assert set(legend(tfev("plot", *files, "--top", 2))) == {"a/norm", "b/norm"}
        assert set(legend(tfev("plot", *files, "--top", 2, "--tag", "*"))) == {"a/norm", f"{counter}/norm"}

    def test_counters_and_large_still_tensors_do_not_hide_a_small_weight(self, tfev):
        counters = {
            name: [1, 50, 100] for name in ["bn.num_batches_tracked", "callbacks/best", "state/0/step"]
        }
        files = self.save(w=[0.05, 0.1, 0.15], ln=[9, 9, 9.1], **counters)
        assert "0.75 at step 200" in tfev("plot", *files, "--top", 1).out

    def test_the_file_of_an_optimizer(self, tfev):
        files = self.save(**{f"state/0/{name}": [1, 2, 3] for name in ["step", "m", "v"]})
        assert set(legend(tfev("plot", *files))) == {"state/0/m/norm", "state/0/v/norm"}

    def test_long_names_keep_what_tells_them_apart(self, tfev):
        name = "base_model.model.model.layers.{}.self_attn.q_proj.lora_A.weight"
        result = tfev("plot", *self.save(**{name.format(i): [1, 1, i] for i in [1, 2]}))
        assert legend(result) == {"layers.1": 5, "layers.2": 10}
        assert result.out.startswith("base_model.model.model.*.self_attn.q_proj.lora_A.weight/norm")

    def test_those_that_break_first_come_first(self, tfev):
        nan = math.nan
        files = self.save(a=[1, 99, 999], b=[1, 50, nan], c=[1, 2, nan], d=[1, nan, nan])
        result = tfev("plot", *files, "--top", 2)
        assert set(legend(result)) == {"b/norm", "d/norm"} and "2 of 4 tensors" in result.err

    def test_a_tag_that_matches_nothing_is_blamed(self, tfev):
        said = tfev("plot", *self.save(kernel=[1, 2, 3]), "--tag", "kernal", status=3).err
        assert 'that --tag selects; did you mean "kernel"' in said

    def test_their_directory_gets_the_command(self, tfev):
        self.save(**self.SCALES)
        assert "`tfev plot net/*.safetensors`" in tfev("plot", "net/", status=3).err
