"""summarize with many files or many calls: steps, --new-only, --ema and --across-files."""

import numpy as np
import pytest

from support import events as ev
from support.arrays import USUAL, Written, assert_histogram_of, close_to, noise, refusal, statistics, steps


def save_losses(values, first_step=0):
    names = [f"dump-{step}.npz" for step in range(first_step, first_step + len(values))]
    for name, value in zip(names, values):
        np.savez(name, loss=float(value))
    return names


class TestSteps:
    @pytest.mark.parametrize(
        ("stems", "expected"),
        [
            ("DumpTensor-120", [120]),
            ("DumpTensor-100 DumpTensor-20 DumpTensor-3", [100, 20, 3]),
            ("dump100 dump20", [100, 20]),
            ("ckpt-200-rank0 ckpt-100-rank0", [200, 100]),
            ("resnet50_7_fp16 resnet50_5_fp16", [7, 5]),
            ("epoch=3-step=400-loss=0.53", [400]),
            ("epoch12_acc0.91 epoch9_acc0.88", [12, 9]),
            ("resnet50", [0]),
            ("writer3x", [0]),
            ("lr-0.53", [0]),
            ("weights-2026-12-25", [0]),
            ("w.05-0.23 w.06-0.19", [0, 1]),
            ("dump-100 dump-20 final", [0, 1, 2]),
        ],
    )
    def test_from_the_names(self, tfev, stems, expected):
        names = [f"{stem}.npz" for stem in stems.split()]
        for place, name in enumerate(names):
            np.savez(name, place=place)
        written = Written(tfev, "summarize", *names)
        assert ev.scalars(written.data) == {"place": sorted(zip(expected, range(len(names))))}
        assert ("from the file's name" in written.err) == (expected[0] > 0)

    @pytest.mark.parametrize(
        ("stems", "expected"),
        [
            ("w-20 w-3", {"w": [3, 20]}),
            ("w_step5 b_step5 w_step7 b_step7", {"w": [5, 7], "b": [5, 7]}),
            ("step5_w step5_b", {"w": [5], "b": [5]}),
            ("fc1 fc2", {"fc1": [0], "fc2": [0]}),
        ],
    )
    def test_npy_files_are_named_without_their_step(self, tfev, stems, expected):
        for stem in stems.split():
            np.save(stem, 1.0)
        assert Written(tfev, "summarize", *(f"{stem}.npy" for stem in stems.split())).steps == expected

    def test_a_step_array_orders_the_files_and_beats_their_names(self, tfev):
        np.savez("a-1.npz", x=1, **{"global_step:0": 2**53 + 1})
        np.savez("a-2.npz", x=2, **{"global_step:0": [7]})
        written = Written(tfev, "summarize", "a-1.npz", "a-2.npz")
        assert ev.scalars(written.data) == {"x": [(7, 2), (2**53 + 1, 1)]}
        assert 'step 7, from the array "global_step:0"' in written.err

    @pytest.mark.parametrize(
        ("name", "options", "expected"),
        [
            ("a.npz", "", {"x": [3]}),
            ("a-120.npz", "", {"x": [120], "epoch": [120]}),
            ("a-120.npz", "--step-col=epoch", {"x": [3]}),
            ("a-120.npz", "--step-col=none", {"x": [0], "epoch": [0]}),
            ("a-120.npz", "--step=9", {"x": [9], "epoch": [9]}),
        ],
    )
    def test_an_epoch_is_the_step_for_want_of_a_better(self, tfev, name, options, expected):
        np.savez(name, x=1, epoch=3)
        assert Written(tfev, "summarize", name, *options.split()).steps == expected

    def test_a_given_step_starts_the_count(self, tfev):
        written = Written(tfev, "summarize", *reversed(save_losses([1, 2], 9)), "--step=50")
        assert ev.scalars(written.data) == {"loss": [(50, 1), (51, 2)]}

    def test_without_any_it_counts_on_from_the_run(self, tfev):
        np.savez("a.npz", w=[1, 2])
        for _ in range(3):
            tfev("summarize", "a.npz", "-o", "log", "--stats=histogram,max")
        assert steps("log") == {"w": [0, 1, 2], "w/max": [0, 1, 2]}

    @pytest.mark.parametrize(
        ("options", "status", "words"),
        [
            ("a.npz --step-col=t", 3, 'no array "t"'),
            ("a.npz --step-col=x", 3, "whole numbers"),
            ("a.npz --step-col=step --step=1", 2, "only one of"),
            ("a.npz ./a.npz", 3, "would share the tag"),
        ],
    )
    def test_refusals(self, tfev, options, status, words):
        np.savez("a.npz", x=1.5, step=4)
        assert words in refusal(tfev, "summarize", *options.split(), status=status)

    def test_a_note_is_not_repeated_for_every_file(self, tfev):
        for step in range(3):
            np.savez(f"a-{step}.npz", x=1, names=["a"])
        assert Written(tfev, "summarize", "a-0.npz", "a-1.npz", "a-2.npz").err.count("skipped") == 1


def test_new_only_gives_what_one_call_gives(tfev):
    names = [f"dump-{step}.npz" for step in (5, 10, 100)]
    options = ["--preset=activations", "--ema", "--time", ev.T0]
    for count, name in enumerate(names, 1):
        np.savez(name, conv=noise(2, 6, 6, 8, seed=count))
        tfev("summarize", *sorted(names[:count]), *options, "--new-only", "-o", "log")
    before = ev.snapshot("log")
    tfev("summarize", *names, *options, "--new-only", "-o", "log")
    assert ev.snapshot("log") == before

    whole = Written(tfev, "summarize", *names, *options)
    assert steps("log") == whole.steps == {tag: [5, 10, 100] for tag in whole.tags}
    for tag, points in ev.scalars(whole.data).items():
        assert dict(ev.scalars("log")[tag]) == close_to(dict(points))


class TestEma:
    @pytest.mark.parametrize(
        ("option", "expected"),
        [("--ema", [1, 1.5128205, 2.0341805, 2.5640689]), ("--ema=0.6", [1, 1.625, 2.3265306, 3.0955882])],
    )
    def test_known_values(self, tfev, option, expected):
        written = Written(tfev, "summarize", *save_losses([1, 2, 3, 4]), option)
        assert dict(ev.scalars(written.data)["loss/ema"]) == close_to(dict(enumerate(expected)))

    def test_ten_calls_continue_it_and_pass_over_what_is_not_finite(self, tfev):
        values = [np.nan, 3, -1, 4, np.inf, 1, 5, np.nan, 2, 6]
        names = save_losses(values)
        expected = {}
        biased = 0
        for step in np.flatnonzero(np.isfinite(values)):
            biased = 0.95 * biased + 0.05 * values[step]
            expected[step] = biased / (1 - 0.95 ** (len(expected) + 1))

        for name in names:
            tfev("summarize", name, "--ema", "-o", "many")
        tfev("summarize", *names, "--ema", "-o", "one")
        for log in ["many", "one"]:
            assert dict(ev.scalars(log)["loss/ema"]) == pytest.approx(expected, rel=1e-6)
            assert steps(log)["loss"] == list(range(10))

    def test_every_scalar_statistic_has_one(self, tfev):
        np.savez("a.npz", w=[1, 2])
        written = Written(tfev, "summarize", "a.npz", "--stats=histogram,max", "--ema")
        assert written.tags == {"w", "w/max", "w/max/ema"}


class TestAcrossFiles:
    def test_mean_and_variance(self, tfev):
        samples = {"w": noise(4, 30, 90).astype("f8"), "b": 1e6 + noise(4, 7).astype("f8")}
        for i in range(4):
            arrays = [("w", np.asarray(samples["w"][i], order="CF"[i % 2])), ("b", samples["b"][i])]
            np.savez(f"grad-{i}.npz", **dict(arrays[:: 1 if i < 2 else -1]))
        written = Written(
            tfev, "summarize", *(f"grad-{i}.npz" for i in range(4)), "--across-files", "--step=8"
        )

        expected = {f"{name}/sample_var": x.var(axis=0).mean() for name, x in samples.items()}
        expected["sample_var"] = np.mean(list(expected.values()))
        for name, x in samples.items():
            expected |= statistics(name, x.mean(axis=0), USUAL)
            assert written.histograms[name].num == x[0].size
            assert written.histograms[name].sum == pytest.approx(x.mean(axis=0).sum())
        assert written.scalars == close_to(expected)
        assert written.steps == {tag: [8] for tag in written.tags}

    def test_more_nameless_arrays_than_files_can_be_open(self, tfev):
        names = [f"grad_{i}.npy" for i in range(33)]
        for i, name in enumerate(names):
            np.save(name, np.full((5, 5, 3), i % 3))
        options = ["--across-files", "--split=red=0:1"]
        written = Written(tfev, "summarize", *names, *options, under=["prlimit", "--nofile=20"])
        assert written.scalars["grad/red/sample_var"] == close_to(2 / 3)
        assert written.scalars["grad/red/mean"] == close_to(1)

    def test_the_histogram_is_that_of_the_mean(self, tfev):
        np.savez("a.npz", w=[0, 2, -8])
        np.savez("b.npz", w=[4, 4, 0])
        written = Written(tfev, "summarize", "a.npz", "b.npz", "--across-files")
        assert_histogram_of(written.histograms["w"], [2, 3, -4])

    @pytest.mark.parametrize(
        ("other", "words"),
        [
            ({"w": [1, 2, 3]}, "the shape is (3,), but (2,) in a.npz"),
            ({"v": [1, 2]}, 'b.npz: there is no array "w"'),
            ({"w": [1, 2], "v": [1]}, 'a.npz: there is no array "v"'),
        ],
    )
    def test_the_files_must_agree(self, tfev, other, words):
        np.savez("a.npz", w=[1, 2])
        np.savez("b.npz", **other)
        assert words in refusal(tfev, "summarize", "a.npz", "b.npz", "--across-files")
