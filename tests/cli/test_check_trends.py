"""check --no-spikes and --no-plateau: they see a fault, but do not cry wolf at the noise of a healthy run."""

import math

import numpy as np
import pytest

from support import events as ev

COUNT = 2000
FALLING = 2 * np.exp(-np.arange(COUNT) / 800) + 0.3

NOISES = {
    "none": lambda rng: 1,
    "normal": lambda rng: rng.normal(1, 0.1, COUNT),
    "lognormal": lambda rng: rng.lognormal(0, 0.3, COUNT),
    "small batches": lambda rng: rng.gamma(2, 0.5, COUNT),
}


def write(curves):
    rows = enumerate(zip(*curves.values()))
    ev.write("log", *(ev.event(*map(ev.simple, curves, values), step=step) for step, values in rows))


def noisy(curve):
    return curve * np.random.default_rng(0).normal(1, 0.05, len(curve))


def verdicts(tfev, *options, status):
    rows = tfev("check", "log", *options, "-f", "json", status=status).json
    return [(row["status"], row["tag"], row["step"]) for row in rows if row["rule"].startswith("no-")]


@pytest.mark.parametrize("noise", NOISES)
def test_healthy_curves_pass(tfev, noise):
    write({f"loss/{seed}": FALLING * NOISES[noise](np.random.default_rng(seed)) for seed in range(5)})
    assert len(verdicts(tfev, "--no-spikes", "--no-plateau", status=0)) == 10


@pytest.mark.parametrize("name", ["hf-trainer", "lightning-resumed", "detectron2-restarts"])
def test_real_losses_have_no_spikes(tfev, public_corpus, name):
    tfev("check", public_corpus / "events" / name, "--no-spikes")


@pytest.mark.parametrize("step", [20, 1000, COUNT - 1])
def test_a_spike(tfev, step):
    loss = noisy(FALLING)
    loss[step] *= 3
    write({"train/Loss": loss, "reward": -loss})
    assert verdicts(tfev, "--no-spikes", status=1) == [("fail", "train/Loss", step)]
    assert verdicts(tfev, "--no-spikes", "--curve", "reward", "--worse", "lower", status=1) == [
        ("fail", "reward", step)
    ]
    tfev("check", "log", "--no-spikes", "--tag", "reward")
    tfev("check", "log", "--no-spikes", "--spike-factor", 100)


@pytest.mark.parametrize(
    ("history", "limit"),
    [
        ([5, 4, 3, 2, 1], 3 + 10 * 1.4826),
        ([2, 2, 2, 2, 2], 2 + 10 * 0.01 * 2),
        ([2, 2, 3, 2, 2], 2 + 10 * 0.4),
    ],
    ids=["median deviation", "share of the median", "largest rise"],
)
def test_the_limit_of_a_spike(tfev, history, limit):
    write({"loss/below": [*history, limit - 0.01], "loss/beyond": [*history, limit + 0.01]})
    below, beyond = tfev("check", "log", "--no-spikes", "-f", "json", status=1).json[1:]
    assert (below["status"], beyond["limit"]) == ("pass", pytest.approx(limit))


def test_the_window_of_a_spike(tfev):
    write({"loss": [9, 1, 1, 1, 1, 1, 8]})
    tfev("check", "log", "--no-spikes")
    assert verdicts(tfev, "--no-spikes", "--spike-window", 3, status=1) == [("fail", "loss", 6)]


def test_a_plateau(tfev):
    write({"flat": noisy(np.maximum(FALLING, 1)), "rising": noisy(FALLING[::-1]), "falling": noisy(FALLING)})
    for worse, good in [("higher", "falling"), ("lower", "rising")]:
        found = verdicts(tfev, "--no-plateau", "--curve", "*", "--worse", worse, status=1)
        assert [tag for status, tag, _ in found if status == "pass"] == [good]


def test_the_limit_of_a_plateau(tfev):
    write({"loss": [50, 11, 9, 9.5, 8.5]})
    tfev("check", "log", "--no-plateau", "--plateau-window", 2, "--plateau-gain", 0.09)
    result = tfev("check", "log", "--no-plateau", "--plateau-window", 2, "--plateau-gain", 0.11, status=1)
    assert "the mean of the last 2 points is 9, not < 8.9; that of the 2 before was 10" in result.out


@pytest.mark.parametrize("test", ["--no-spikes", "--no-plateau"])
class TestWhatCannotBeJudged:
    def test_a_nan(self, tfev, test):
        write({"loss": [9, math.nan, 7, 6, 5, 4, 3, 2]})
        assert verdicts(tfev, test, status=1) == [("fail", "loss", 1)]

    @pytest.mark.parametrize("options", [[], ["--curve", "test_loss"], ["--curve", "typo"]])
    def test_no_curve_with_enough_points(self, tfev, test, options):
        ev.write("log", ev.scalar("test_loss", 1), *ev.series("x", range(9)))
        assert [status for status, *_ in verdicts(tfev, test, *options, status=1)] == ["fail"]

    def test_a_final_loss_and_a_loss_scale_are_not_taken_for_curves(self, tfev, test):
        scale = ev.series("loss-scale", [1] * 8 + [2])
        ev.write("log", ev.scalar("test_loss", 1), *scale, *ev.series("loss", range(9, 0, -1)))
        assert '"test_loss", which has only 1 point' in tfev("check", "log", test).err
