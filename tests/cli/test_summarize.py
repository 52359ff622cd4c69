"""summarize: statistics, rules, presets and names."""

from pathlib import Path

import numpy as np
import pytest

from support import events as ev
from support.arrays import (
    STATISTICS,
    USUAL,
    Written,
    assert_histogram_of,
    close_to,
    noise,
    refusal,
    statistics,
)

INF, NAN = np.inf, np.nan


def summarize(tfev, arrays, *options):
    np.savez("a.npz", **arrays)
    return Written(tfev, "summarize", "a.npz", *options)


def tags(name, endings):
    """The ending "." stands for the name alone."""
    return {name if ending == "." else f"{name}/{ending}" for ending in endings.split()}


class TestStatistics:
    def test_as_numpy_computes_them_in_double(self, tfev):
        arrays = {
            "normal": noise(37, 211),
            "relu": np.maximum(noise(64, 3, 9), 0),
            "negative": -np.abs(noise(11)),
            "far_from_zero": 1e9 + noise(5001, 2).astype("f8"),
            "long": np.full(300_001, 0.1, "f4"),
            "one": np.array([7.5]),
            "zeros": np.array([0.0, -0.0, 1e-45, 1], "f4"),
            "nan": np.array([1, NAN, -2, 0]),
            "inf": np.append(noise(3000), INF),
            "minus_inf": np.array([-INF, 1, 2]),
            "both": np.array([[INF, 3], [-INF, -1]]),
            "only_nan": np.array([NAN]),
            "only_inf": np.array([INF, INF]),
        }
        written = summarize(tfev, arrays, "--stats", ",".join(STATISTICS))
        expected = {tag: x for name, array in arrays.items() for tag, x in statistics(name, array).items()}
        assert written.scalars == close_to(expected)

    def test_variance_is_that_of_the_population(self, tfev):
        written = summarize(tfev, {"x": [1, 2, 3, 4]}, "--stats=mean", "--stats=var")
        assert written.scalars == {"x/mean": 2.5, "x/var": 1.25}

    def test_default(self, tfev):
        written = summarize(tfev, {"w": noise(4, 4), "lr": 0.5})
        assert written.scalars == close_to({"lr": 0.5, **statistics("w", noise(4, 4), USUAL)})
        assert list(written.histograms) == ["w"]
        assert_histogram_of(written.histograms["w"], noise(4, 4))
        assert written.err == ""

    @pytest.mark.parametrize(("statistic", "kept"), [("scalar", "lr"), ("batch_var", "w/batch_var")])
    def test_what_does_not_suit_the_shape_is_skipped_with_a_note(self, tfev, statistic, kept):
        written = summarize(tfev, {"w": [1, 2], "lr": 0.5}, "--stats", statistic)
        assert written.tags == {kept}
        assert f"skipped {statistic} for" in written.err

    def test_a_mistyped_statistic_gets_a_hint(self, tfev):
        assert '"sparsity"' in refusal(tfev, "summarize", "-", "--stats=mean,sparsty", status=2)

    @pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 3, 1, 2)], ids=["NHWC", "NCHW"])
    def test_montage_shows_the_channels_of_the_first_example(self, tfev, axes):
        maps = noise(2, 6, 6, 5)
        first = maps[0].astype("f8")
        tiles = list(np.floor((first - first.min()) / np.ptp(first) * 255 + 0.5).transpose(2, 0, 1))
        written = summarize(tfev, {"conv": maps.transpose(axes).copy()}, "--stats=montage")
        expected = np.block([tiles[:3], [*tiles[3:], np.zeros((6, 6))]])
        np.testing.assert_array_equal(written.pixels("conv/montage"), expected)


class TestRules:
    ARRAYS = dict.fromkeys(["conv1/W:0", "conv1/b:0", "fc/W", "fc/W/Adam"], (1, 2))

    @pytest.mark.parametrize(
        ("options", "expected"),
        [
            ("--rule .*/W=histogram,rms", tags("conv1/W", ". rms") | tags("fc/W", ". rms")),
            (r"--rule conv\d+/(?:W|b):0=max", {"conv1/W/max", "conv1/b/max"}),
            ("--rule fc|fc/W=max", {"fc/W/max"}),
            ("--rule fc/W=min,max --rule f./W=max,std", tags("fc/W", "min max std")),
            ("--rule fc/W=max --stats min --key fc/*", {"fc/W/max", "fc/W/min", "fc/W/Adam/min"}),
        ],
    )
    def test_every_rule_that_matches_the_whole_name_applies_once(self, tfev, options, expected):
        written = summarize(tfev, self.ARRAYS, *options.split())
        assert written.steps == {tag: [0] for tag in expected}
        assert written.err == ""

    def test_a_rule_that_matches_nothing_gets_a_warning(self, tfev):
        written = summarize(tfev, self.ARRAYS, "-q", "--rule=W=max", "--rule=fc/W=min")
        assert written.tags == {"fc/W/min"}
        assert 'warning: the rule "W" matches no array' in written.err

    def test_from_a_file(self, tfev):
        Path("rules").write_bytes(b"\xef\xbb\xbf# weights\r\nfc/W = min, max  # or std=var\r\n\r\n.*/b=rms")
        assert summarize(tfev, self.ARRAYS, "--rules=rules").tags == {"fc/W/min", "fc/W/max", "conv1/b/rms"}

    def test_an_empty_file_does_not_bring_back_the_default(self, tfev):
        Path("rules").touch()
        assert "nothing to write" in summarize(tfev, self.ARRAYS, "--rules=rules").err

    @pytest.mark.parametrize("rule", ["fc/W", "fc/(W=max", "fc/W=maximum"])
    def test_a_wrong_line_is_named(self, tfev, rule):
        Path("rules").write_text(f".*=min\n{rule}\n")
        assert "rules: line 2" in refusal(tfev, "summarize", "-", "--rules=rules", status=2)


class TestPresets:
    ARRAYS = {"s": 1.0, "v": noise(3), "m": noise(3, 5), "c": noise(2, 6, 6, 8)}

    @pytest.mark.parametrize(("preset", "endings"), [("weights", ". sparsity"), ("gradients", ". mean norm")])
    def test_the_same_for_every_shape(self, tfev, preset, endings):
        written = summarize(tfev, self.ARRAYS, "--preset", preset)
        assert written.tags == {tag for name in self.ARRAYS for tag in tags(name, endings)}
        assert set(written.histograms) == set(self.ARRAYS)

    def test_activations(self, tfev):
        written = summarize(tfev, self.ARRAYS, "--preset=activations")
        assert written.tags == tags("m", ". sparsity mean rms") | tags("c", ". sparsity mean rms montage")
        assert written.err.count("at least 2 dimensions") == 2

    def test_losses(self, tfev):
        written = summarize(tfev, self.ARRAYS, "--preset=losses")
        assert (written.scalars, set(written.histograms)) == ({"s": 1}, {"v", "m", "c"})


class TestNames:
    @pytest.mark.parametrize(
        ("key", "options", "expected"),
        [
            ("tower0/fc/W:0", "--stats=histogram,rms", "tower0/fc/W tower0/fc/W/rms"),
            ("split:1", "--stats=histogram", "split:1"),
            ("tower0/fc/W:0", "--strip-tower --stats=histogram", "fc/W"),
            ("grad/tower_12/towers/W", "--strip-tower --stats=histogram", "grad/towers/W"),
            ("tower0/fc/W", "--strip-tower --rule=fc/W=max", "fc/W/max"),
            ("tower0/fc/Relu:0", "--strip-tower --name-depth=1 --prefix=act/ --stats=rms", "act/fc/rms"),
            ("fc/W:0", "--style=tensorpack --stats=histogram,rms", "fc/W-histogram fc/W-rms"),
            ("cost:0", "--style=tensorpack --stats=scalar", "cost-summary"),
            ("fc/W:0", "--style=tensorpack --rule=.*/W=rms", "param-summary/fc/W-rms"),
        ],
    )
    def test_tags(self, tfev, key, options, expected):
        assert summarize(tfev, {key: [1]}, *options.split()).tags == set(expected.split())

    def test_activations_in_the_style_of_tensorpack(self, tfev):
        written = summarize(tfev, {"fc": noise(2, 2)}, "--style=tensorpack", "--preset=activations")
        assert written.tags == {f"activation-summary/fc-{ending}" for ending in ["histogram", *USUAL]}

    @pytest.mark.parametrize(
        ("keys", "options"),
        [
            ("tower0/W tower1/W", "--strip-tower"),
            ("fc/W fc/b", "--name-depth=1"),
            ("W W:0", ""),
            ("bn bn/mean", ""),
            ("W W:0 t", "--step-col=t"),
        ],
    )
    def test_two_arrays_cannot_share_a_tag(self, tfev, keys, options):
        np.savez("a.npz", **{key: [1, 2] for key in keys.split()})
        message = refusal(tfev, "summarize", "a.npz", *options.split())
        assert "would share the tag" in message
        assert all(f'"{key}"' in message for key in keys.split()[:2])


class TestNumerics:
    @pytest.fixture(autouse=True)
    def arrays(self):
        bad = np.asfortranarray(noise(40, 50, 3))
        bad[30, 1, 0] = bad[31, 0, 0] = NAN
        bad[2, 49, 1] = -INF
        np.savez("bad.npz", good=noise(5), **{"fc/W:0": bad}, cost=INF, names=["a"])
        np.savez("good.npz", good=noise(5), count=[1, 2])

    @pytest.mark.parametrize(
        "command",
        ["summarize good.npz bad.npz --check-numerics --rule=good=max -o log", "check bad.npz --finite"],
    )
    def test_every_bad_array_is_named(self, tfev, command):
        weights, cost = (line for line in tfev(*command.split(), status=1).lines if line.startswith("FAIL"))
        assert "fc/W" in weights
        assert "2 NaN and 1 infinite of 6000 values, the first at index (2, 49, 1)" in weights
        assert '"cost": 0 NaN and 1 infinite' in cost
        assert not ev.files("log")

    def test_nothing_is_written_to_a_pipe_either(self, tfev):
        result = tfev("summarize", "good.npz", "bad.npz", "--check-numerics", "-o", "-", status=1)
        assert result.data == b""
        assert '"cost"' in result.err

    @pytest.mark.parametrize("options", [[], ["good.npz", "--across-files"]])
    def test_finite_arrays_are_written_as_without_it(self, tfev, options):
        command = ["summarize", "good.npz", *options, "--rule=good=max", "--time", ev.T0]
        assert Written(tfev, *command, "--check-numerics").points == Written(tfev, *command).points

    def test_check_passes_finite_arrays(self, tfev):
        tfev("check", "good.npz", "--finite")
        tfev("check", "bad.npz", "--finite", "--tag=good")

    def test_check_fails_what_it_cannot_look_into(self, tfev):
        np.savez("a.npz", good=[1], spectrum=[complex(NAN, 0)])
        assert "complex" in tfev("check", "a.npz", "--finite", status=1).out
        tfev("check", "a.npz", "--finite", "--exclude=spectrum")
