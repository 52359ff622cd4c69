"""`tfev import` on what training jobs print, with no pattern given."""

import json
import math
import random
import re
from pathlib import Path

import pytest

from support.printed import BANNER, BY_EPOCH, epochs
from support.tables import LOSS, all_scalars, imported, refused, save, times

PRINTED = Path(__file__).resolve().parent.parent / "data" / "printed"
EXPECTED = json.loads((PRINTED / "layouts" / "expected.json").read_text())
JAN_31 = 1706659200  # 2024-01-31 00:00 UTC


def holds(points, series):
    steps = [step for step, _ in points]
    if [value for _, value in points] != pytest.approx(series["values"], rel=1e-6):
        return False
    return steps in (series["steps"] or sorted(set(steps)), series.get("other_steps"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_layout_and_its_patterns_given_back(tfev, name):
    log = PRINTED / "layouts" / name
    tfev("import", log, "-o", "found", "--no-sync")
    found = all_scalars("found")
    for series in EXPECTED[name]:
        assert any(holds(points, series) for points in found.values()), series["label"]

    Path("patterns").write_bytes(tfev("import", log, "--dry-run").data)
    tfev("import", log, "--patterns", "patterns", "-o", "given", "--no-sync")
    assert all_scalars("given") == found


@pytest.mark.parametrize(
    ("name", "tag", "expression", "steps"),
    [
        ("keras", "loss", r" loss: (\S+) - val_accuracy", range(1, 5)),
        ("keras", "val_loss", r"- val_loss: (\S+)", range(1, 5)),
        ("lightning", "val_loss", r"100%[^\r]*val_loss=([\d.]+)\](?: *\rEpoch \d: +0%|`Trainer)", range(4)),
        ("transformers", "loss", r"\{'loss': '(.+?)'", range(5, 61, 5)),
        ("transformers", "eval_loss", r"\{'eval_loss': '(.+?)'", [20, 40, 60]),
        ("xgboost", "validation_1-auc", r"validation_1-auc:(\S+)", range(12)),
        ("lightgbm", "valid_1's auc", r"(?<!is:\n)^\[\d+\].*valid_1's auc: (\S+)", range(1, 16)),
        ("stable-baselines3", "rollout/ep_rew_mean", r"ep_rew_mean +\| (\S+)", range(128, 641, 128)),
        ("stable-baselines3", "eval/mean_reward", r"mean_reward +\| (\S+)", [200, 400, 600]),
    ],
)
def test_what_a_framework_really_prints(tfev, name, tag, expression, steps):
    text = (PRINTED / "frameworks" / f"{name}.log").read_bytes()
    values = [float(value) for value in re.findall(expression, text.decode(), re.M)]
    points = imported(tfev, text)[tag]
    assert [step for step, _ in points] == list(steps)
    assert [value for _, value in points] == pytest.approx(values[: len(points)], rel=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        BANNER + "step 10 loss 0.5\nUserWarning: loss scale 8\nstep 20 loss 0.25\nTotal time: 3 s\n",
        "The loss after iteration 10 is 0.5\nThe loss after iteration 20 is 0.25\n",
        "iter 10: 0.5 loss\niter 20: 0.25 loss\n",
        "\x1b[1mstep\x1b[0m 10 \x1b[32mloss\x1b[0m=0.5\r\n\x1b[1mstep\x1b[0m 20 \x1b[32mloss\x1b[0m=0.25\r\n",
        "step 10 loss tensor(0.5, device='cuda:0')\nstep 20 loss tensor(0.25, device='cuda:0')\n",
        "Schritt 10: loss = 0,5\nSchritt 20: loss = 0,25\n",
        "loss: 0.5\nEpoch 10 finished\nloss: 0.25\nEpoch 20 finished\n",
        "[1, 10] loss: 0.5\n[1, 20] loss: 0.25\n",
        "".join(f"[rank{r}] step {step} loss {loss}\n" for step, loss in LOSS["loss"] for r in range(3)),
        " 9%|#  | 10/99 [00:01<00:09, 9it/s, loss=7]\r 9%|#  | 10/99 [00:01<00:09, 9it/s, loss=0.5]\r"
        "20%|## | 20/99 [00:02<00:08, 1.1s/it, loss=0.25]\n",
        "Batch [0-10] loss=0.5\nBatch [10-20] loss=0.25\n",
        "train:1-10batch: loss=0.5\ntrain:11-20batch: loss=0.25\n",
        "Up. 10 : loss 0.5\nUp. 20 : loss 0.25\n",
        "step 10 loss → 0.5f0\nstep 20 loss → 2.5D-01\n",
        "('step', 10, 'loss', 0.5)\n('step', 20, 'loss', 0.25)\n",
        "loss 10 0.5\nloss 20 0.25\n",
        "loss (for one batch) at step 10: 0.5\nloss (for one batch) at step 20: 0.25\n",
        "step 10: 'loss' reached 0.5\nstep 20: 'loss' reached 0.25\nThe loss fell by less than tol=0.1\n",
        "core.trainer:261 - step 10 loss 0.5\ncore.trainer:261 - step 20 loss 0.25\n",
        "main:train:87 - step 10 loss 0.5\nmain:train:87 - step 20 loss 0.25\n",
        "step 10 loss 0.5\nAnswer: adding up gives total cost = 12\nstep 20 loss 0.25\n",
        "[\x1b[34m10:00:00\x1b[0m] step 10 loss 0.5\n[\x1b[34m10:00:01\x1b[0m] step 20 loss 0.25\n",
        BANNER + "done loading\n#   loss\n10   0.5\n20   0.25\n",
        BANNER + "done loading\n  iter    loss\n------  ------\n    10     0.5\n    20    0.25\n",
    ],
)  # fmt: skip
def test_one_curve(tfev, text):
    assert imported(tfev, text) == LOSS


class TestTrainingAndValidation:
    @pytest.mark.parametrize(
        ("epoch", "other_tag"),
        [
            ("step {0} loss: {1}\nvalid step {0} loss: {2}\n", "valid/loss"),
            ("step={0} split=train loss={1}\nstep={0} split=wiki loss={2}\n", "wiki/loss"),
            ("Epoch {0} | Train: loss {1} | Val: loss {2}\n", "Val/loss"),
            ("Epoch {0}\nTraining:\n  loss: {1}\nValidation:\n  loss: {2}\n", "Validation/loss"),
            ("step {0} loss: {1}\nstep {0} Val. loss: {2}\n", "Val. loss"),
            ("step {0} loss: {1}\nstep {0} CMC curve, Rank-1: {2}.0%\n", "Rank-1"),
            ("step {0} loss: {1}\nValid HITS@10 at step {0}: {2}.0\n", "Valid HITS@10"),
            ("step {0} loss: {1}\nAccuracy of the net on the 500 test images: {2} %\n", "Accuracy"),
        ],
    )
    def test_they_never_share_a_tag(self, tfev, epoch, other_tag):
        found = imported(tfev, epoch.format(10, 0.5, 9) + epoch.format(20, 0.25, 8))
        assert found == {**LOSS, other_tag: [(10, 9), (20, 8)]}

    def test_one_statement_that_prints_both(self, tfev):
        text = "Epoch 10\nloss: 0.5\nloss: 9\nEpoch 20\nloss: 0.25\nloss: 8\n"
        assert imported(tfev, text, note='"repeated/loss"') == {**LOSS, "repeated/loss": [(10, 9), (20, 8)]}

    def test_a_closing_evaluation(self, tfev):
        found = imported(tfev, "step 10 loss 0.5\nstep 20 loss 0.25\n{'loss': 0.75}\n")
        assert found == {**LOSS, "final/loss": [(20, 0.75)]}

    def test_a_closing_result_that_names_no_score(self, tfev):
        found = imported(tfev, "step 10 loss 0.5\nstep 20 loss 0.25\nFinal Test: 71.5\nTest size: 0.2\n")
        assert found == {**LOSS, "Final Test": [(20, 71.5)]}

    def test_a_second_value_at_a_step_is_kept_aside(self, tfev):
        text = "step 10 loss 0.5\nstep 20 loss 0.25\nstep 20 loss 0.75\n"
        assert imported(tfev, text, note='"repeated/loss"') == {**LOSS, "repeated/loss": [(20, 0.75)]}

    def test_a_shape_that_first_appears_after_the_sample_of_the_start(self, tfev):
        text = "".join(f"step {step} | loss {1 / step:.6f}\n" for step in range(1, 40_000))
        found = imported(tfev, text + "step 40000 | val loss 0.5\n", "--key=val*")
        assert found == {"val loss": [(40_000, 0.5)]}

    def test_a_shape_that_first_appears_after_much_generated_text(self, tfev):
        words = random.Random(0)
        text = "".join(
            f"step {step} loss {step}.5\n" + "".join(words.choices("qxzjvw ", k=400)) + "\n"
            for step in range(9000)
        )
        assert imported(tfev, text + "Test acc: 0.5\n", "--key=Test*") == {"Test acc": [(8999, 0.5)]}


class TestSteps:
    @pytest.mark.parametrize(
        "line",
        [
            "Trial {0} finished with loss: {1}\n",
            "E=0 B={0} loss={1}\n",
            "1|{0}|loss: {1}\n",
        ],
    )
    def test_a_counter_that_only_behaves_like_one(self, tfev, line):
        text = "".join(line.format(step, step + 0.5) for step in (3, 4, 5))
        assert imported(tfev, text, "--key=*loss", "--name=l") == {"l": [(3, 3.5), (4, 4.5), (5, 5.5)]}

    @pytest.mark.parametrize("validation", ["iter {0}: val loss {1}\n", "Iter(val) [500] val loss {1}\n"])
    def test_a_validation_that_counts_something_else_goes_by_the_step(self, tfev, validation):
        text = "".join(
            f"iter {2 * step} step {step} loss 0.5\n" + validation.format(2 * step, loss)
            for step, loss in LOSS["loss"]
        )
        assert imported(tfev, text)["val loss"] == LOSS["loss"]

    def test_batches_count_on_by_their_total(self, tfev):
        text = "".join(
            f"[{epoch}/9][{batch}/25] loss: {epoch}.{batch}\n" for epoch in (0, 1) for batch in (0, 5)
        )
        assert imported(tfev, text) == {"loss": [(0, 0), (5, 0.5), (25, 1), (30, 1.5)]}

    def test_a_second_counter_on_its_own_line_is_a_curve(self, tfev):
        text = "".join(f"step {step} loss {loss}\nTotal timesteps: {step}00\n" for step, loss in LOSS["loss"])
        assert imported(tfev, text) == {**LOSS, "Total timesteps": [(10, 1000), (20, 2000)]}

    def test_a_resumed_job_goes_back(self, tfev):
        text = "".join(f"step {step} loss {step}.5\n" for step in [1, 2, 3, 4, 3, 4])
        assert [step for step, _ in imported(tfev, text, note="go back")["loss"]] == [1, 2, 3, 4, 3, 4]

    @pytest.mark.parametrize(
        "lines",
        [
            "Epoch {epoch} step {step} loss 0.5\nval acc {step}.5\n",
            "tick {step} loss 0.5\nval acc {step}.5\n",
            "50%|#  | {step}/99 [00:01<00:09, 9it/s]\r{{'val acc': {step}.5}}\n"
            "50%|#  | {step}/99 [00:01<00:09, 9it/s]\r",
        ],
    )
    def test_a_resumed_job_keeps_its_counter(self, tfev, lines):
        steps = [1, 2, 3, 4, 5, 6, 7, 8, 6, 7, 8, 9]
        text = "".join(lines.format(epoch=step // 2, step=step) for step in steps)
        assert imported(tfev, text, note="go back")["val acc"] == [(step, step + 0.5) for step in steps]

    def test_a_counter_with_an_odd_name(self, tfev):
        text = "s:0 tel:9.5\ns:0 trl:9.25\ns:1 trl:8.5\ns:2 trl:7.5\ns:2 tel:7.75\n"
        assert imported(tfev, text) == {"tel": [(0, 9.5), (2, 7.75)], "trl": [(0, 9.25), (1, 8.5), (2, 7.5)]}

    def test_the_length_of_an_episode_is_no_counter(self, tfev):
        text = "Episode 1 steps: 30 reward: 1\nEpisode 2 steps: 10 reward: 2\nEpisode 3 steps: 40 reward: 3\n"
        assert imported(tfev, text)["steps"] == [(1, 30), (2, 10), (3, 40)]

    def test_a_step_in_a_list_after_a_prefix(self, tfev):
        line = 'LOG {{"timestamp": "{}", "step": [0, {}], "data": {{"loss": {}}}}}\n'
        found = imported(
            tfev, line.format(JAN_31, 10, 0.5) + line.format(JAN_31 + 1, 20, 0.25), "--key=data/*"
        )
        assert found == {"data/loss": LOSS["loss"]}
        assert times("log") == [JAN_31, JAN_31 + 1]

    def test_options_name_the_fields(self, tfev):
        text = "step=1 seen=10 job=a loss=0.5\nstep=2 seen=20 job=a loss=0.25\n"
        found = imported(tfev, text, "--step-col=seen", "--run-col=job", "--key=loss", "--name=l")
        assert found == {"a:l": LOSS["loss"]}

    def test_a_field_that_no_line_has(self, tfev):
        assert '"seen"' in refused(tfev, "step=1 loss=0.5\nstep=2 loss=0.25\n", "--step-col=seen")


class TestRuns:
    @pytest.mark.parametrize("line", ["[rank{}] step {} loss {}\n", "{}: step {} loss {}\n"])
    def test_ranks_that_differ(self, tfev, line):
        text = "".join(line.format(rank, step, rank + step) for step in (10, 20, 30) for rank in (0, 1))
        assert imported(tfev, text) == {f"{r}:loss": [(s, r + s) for s in (10, 20, 30)] for r in (0, 1)}

    def test_classes(self, tfev):
        text = "".join(
            f"Epoch {epoch} loss {loss}\n" + "".join(f"Class {c} acc: {c}.{epoch}\n" for c in (1, 2, 3))
            for epoch, loss in [(25, 0.5), (75, 0.25)]
        )
        found = imported(tfev, text, "--key=acc")
        assert found == {f"{c}:acc": [(25, c + 0.25), (75, c + 0.75)] for c in (1, 2, 3)}

    def test_folds(self, tfev):
        text = "".join(
            f"== Fold {fold} ==\nEpoch 1 loss {fold}.5\nEpoch 2 loss {fold}.25\n" for fold in (1, 2)
        )
        assert imported(tfev, text) == {f"{f}:loss": [(1, f + 0.5), (2, f + 0.25)] for f in (1, 2)}


class TestNumbers:
    def test_nan_in_a_name_and_as_a_value(self, tfev):
        found = imported(tfev, "step 1 | loss nan | number of nan iterations: 0\n")
        assert found["number of nan iterations"] == [(1, 0)]
        assert math.isnan(found["loss"][0][1])

    def test_units_and_durations(self, tfev):
        text = "step: 1,000  mem: 2.5GiB(3%)  time: 01m 05s\nstep: 2,000  mem: 512MiB(1%)  time: 59s\n"
        found = imported(tfev, text, note='the second number of "mem"')
        assert found == {"mem": [(1000, 2.5), (2000, 0.5)], "time": [(1000, 65), (2000, 59)]}

    def test_timestamps(self, tfev):
        text = "2024-01-31 00:00:01,500 INFO a.py:7 step 10 loss 0.5\n"
        imported(tfev, text + "2024-01-31 00:01:00,000 INFO a.py:7 step 20 loss 0.25\n", env={"TZ": "UTC"})
        assert times("log") == [JAN_31 + 1.5, JAN_31 + 60]

    def test_a_short_list_of_results(self, tfev):
        assert imported(tfev, "acc: 0.5\nn: 100\n") == {"acc": [(0, 0.5)], "n": [(0, 100)]}


class TestNothingToRead:
    CRASHED = BANNER + "loss_weight: 0.5\nTraceback (most recent call last):\nOut of memory: 20.00 MiB\n"

    def test_settings_are_no_curves(self, tfev):
        assert "--pattern" in refused(tfev, self.CRASHED)

    def test_leaving_out_most_lines_is_a_warning(self, tfev):
        rows = "".join(f"[{step}.5, {step}.25]\n" for step in range(9))
        result = tfev("import", save(BANNER + rows + "test loss: 0.5\n"), "-o", "log")
        assert re.search("warning: .* left out lines such as", result.err)

    def test_a_growing_log_may_have_only_its_banner(self, tfev):
        tfev("import", save(self.CRASHED), "-o", "log", "--new-only")
        assert imported(tfev, self.CRASHED + "step 10 loss 0.5\nstep 20 loss 0.2", "--new-only") == {
            "loss": [(10, 0.5)]
        }
        assert imported(tfev, self.CRASHED + "step 10 loss 0.5\nstep 20 loss 0.25\n", "--new-only") == LOSS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Read 17 files\nstep 10 loss 0.5\nstep 20 loss 0.25\n", LOSS),
        ("Vocab size: 65,536\nit 10 | loss 0.5\nit 20 | loss 0.25\n", LOSS),
        ("Epoch 10\nloss: 0.5\nEpoch 20\nloss: 0.25\n", LOSS),
        (
            "".join(f"rank {r} step {s} loss {r + s}\n" for s in (10, 20, 30) for r in (0, 1)),
            {f"{r}:loss": [(s, r + s) for s in (10, 20, 30)] for r in (0, 1)},
        ),
    ],
)
def test_a_log_that_is_imported_after_each_line(tfev, text, expected):
    lines = text.splitlines(keepends=True)
    for count in range(1, len(lines) + 1):
        tfev("import", save("".join(lines[:count])), "-o", "log", "--new-only", "--no-sync")
    assert all_scalars("log") == expected


@pytest.mark.parametrize(
    ("text", "tag", "points"),
    [
        (epochs("Epoch {e}/3\n8/8 - 0s - loss: {a}\n") + "10/10 - 0s - loss: 4\n", "loss", BY_EPOCH),
        ("step 1: f 0.5\nstep 2: f 0.25 trial 0.3\nstep 3: f 0.125 trial 0.2\n", "f", BY_EPOCH),
        (
            "Batch 0/1 loss 4\nBatch 0/2 loss 3\nBatch 1/1 loss 2\nBatch 1/2 loss 1\n",
            "loss",
            [(1, 4), (2, 3), (3, 2), (4, 1)],
        ),
        (
            BANNER + "seed = 1\nloss  counter  label\n0.5  1  1.0\n0.25  2  0.0\n0.125  4  1.0\n",
            "loss",
            [(1, 0.5), (2, 0.25), (4, 0.125)],
        ),
        (
            BANNER + "seed = 1\niter  cost  gain\n0  9.5\n" + epochs("{e}  {a}  {b}\n"),
            "cost",
            [(0, 9.5), *BY_EPOCH],
        ),
        ("epoch  loss  time\n" + epochs("{e}  \x1b[36m{a}\x1b[0m  1.5\n"), "loss", BY_EPOCH),
        (epochs("[{e} | 0.{e}] loss={a}\n"), "loss", BY_EPOCH),
        (epochs("{{'loss': {a}, 'step/max_steps': '{e}/9'}}\n"), "loss", BY_EPOCH),
        (epochs("EPOCH[{e}/9] loss{a:.3f}\n"), "loss", BY_EPOCH),
    ],
    ids=["at total", "fewer", "pair", "column", "short row", "colour", "bare", "two names", "touching"],
)
def test_a_rarer_layout(tfev, text, tag, points):
    assert imported(tfev, text)[tag] == points


REMARKS = ["improved from inf to 0.4", "did not improve from 0.4", "improved from 0.4 to 0.3"]


class TestHeaders:
    def read(self, tfev, table):
        return imported(tfev, BANNER + "seed = 1\n" + table)

    @pytest.mark.parametrize("between", ["  0%|     | 0/4 [00:00<?, ?it/s]", "UserWarning: 2 workers"])
    def test_a_line_between_the_header_and_its_rows(self, tfev, between):
        table = f"epoch  loss  acc\n{between}\n" + epochs("{e}  {a}  {b}\n")
        assert self.read(tfev, table)["loss"] == BY_EPOCH

    def test_a_prefix_is_in_no_cell(self, tfev):
        prefix = "2024-01-31 10:00:00 - INFO - trainer - "
        table = prefix + "epoch loss\n" + epochs(prefix + "{e} {a}\n")
        assert self.read(tfev, table) == {"loss": BY_EPOCH}

    def test_a_cell_with_a_list_or_a_spread(self, tfev):
        table = "step  loss  acc\n" + epochs("{e}  [{b}, {a}]  {a} ± {b}\n")
        found = self.read(tfev, table)
        assert found["loss/1"] == found["acc"] == BY_EPOCH

    def test_empty_cells(self, tfev):
        table = "  epoch    acc    best     loss\n      1    0.5       +      4.0\n"
        table += "      2   0.25              3.0\n      3  0.125       +      2.0\n"
        assert self.read(tfev, table) == {"acc": BY_EPOCH, "loss": [(1, 4), (2, 3), (3, 2)]}

    def test_rows_that_differ_only_in_which_cell_is_empty_are_left_out(self, tfev):
        table = "step  loss  acc\n1     4.0   0.5\n2     3.0\n3           0.25\n4     2.0\n5     1.0   0.75\n"
        result = tfev("import", save(BANNER + "seed = 1\n" + table), "-o", "log")
        assert 'left out lines such as "2     3.0"' in result.err
        assert all_scalars("log") == {"loss": [(1, 4), (5, 1)], "acc": [(1, 0.5), (5, 0.75)]}

    def test_names_in_two_lines(self, tfev):
        table = "| Step | Test | Batch |\n|      | Loss | Loss  |\n|=====|\n"
        table += "| 1 | 4.0 | 0.5 |\n| 2 |     | 0.25 |\n| 3 | 2.0 | 0.125 |\n"
        assert self.read(tfev, table) == {"Batch/Loss": BY_EPOCH, "Test/Loss": [(1, 4), (3, 2)]}

    def test_rows_with_labels(self, tfev):
        table = epochs("Epoch {e}\n| Class | IoU | Acc |\n| road | {a} | 1 |\n| open sky | {b} | 2 |\n")
        found = self.read(tfev, table)
        assert found.keys() == {"road/IoU", "road/Acc", "open sky/IoU", "open sky/Acc"}
        assert found["road/IoU"] == BY_EPOCH

    def test_a_table_with_tabs_among_messages(self, tfev):
        table = "Step\tTraining Loss\n" + epochs("{e}\t{a}\n") + "Training took 9 seconds.\n"
        assert self.read(tfev, table) == {"Training Loss": BY_EPOCH}


@pytest.mark.parametrize(
    ("before", "line", "after", "tag"),
    [
        ("", "{} {}", "Result: y = 2 x", "column2"),
        ("Using device: cuda\n", "{} {}", "", "column2"),
        ("torch.Size([100, 1])\n", "{} {}", "", "column2"),
        ("pairs 4601\n", "{0}m 5s ({0}) {1}", "", "column3"),
        (BANNER, "Epoch {}: {:.0f} / 100", "", "column3"),
    ],
)
def test_numbers_without_names(tfev, before, line, after, tag):
    points = [(10, 64), (20, 32), (30, 48), (40, 8)]
    lines = "".join(line.format(step, float(value)) + "\n" for step, value in points)
    assert imported(tfev, before + lines + after) == {tag: points}


@pytest.mark.parametrize(
    "text",
    [
        epochs("iter {e} loss {a} (saved as net_{e}_tr0.123{e}_cv{e}.4567)\n"),
        "val_loss = 0\n" + epochs("step {e} loss {a}\n"),
        "".join(
            f"Epoch {e}/3\nEpoch {e}: val_loss {remark}\n8/8 - loss: {value}\n"
            for (e, value), remark in zip(BY_EPOCH, REMARKS, strict=True)
        ),
    ],
    ids=["made-up name", "first value of a variable", "remark on a score"],
)
def test_what_stands_around_a_curve_does_not_change_it(tfev, text):
    assert imported(tfev, text) == {"loss": BY_EPOCH}


@pytest.mark.parametrize(
    ("line", "tags"),
    [
        ("step {e} loss (train/val): {b}/{a}", ["loss (train)", "loss (val)"]),
        ("step {e} loss/acc {b}/{a}", ["loss", "acc"]),
        ("step {e} correct: {e}0/99={a}", ["correct", "correct share"]),
        ("step {e} mean dice [{b}, {a}]", ["mean dice/0", "mean dice/1"]),
        ("Step {e}: eval Accuracy | {a}", ["eval Accuracy"]),
        ("step {e} - {b} sent/s - loss: {a}", ["sent/s", "loss"]),
        ("[INFO|DP=0|TP=1]: step {e} loss {a}", ["loss"]),
        ("09:26.5{e}AM, iter: {e}, cost: {a}", ["cost"]),
        ("Batch[   0-   {e}, {b}%]: loss = {a}", ["loss"]),
        (
            "step {e}\n10:00:00 | Net | AP .75 | AR |\n10:00:00 |---|---|---|\n10:00:00 | a | 1 | {a} |",
            ["AP .75", "AR"],
        ),
    ],
)
def test_the_tags_of_a_line(tfev, line, tags):
    found = imported(tfev, BANNER + epochs(line + "\n"))
    assert list(found) == tags
    assert found[tags[-1]] == BY_EPOCH


def test_a_note_says_which_tags_do_not_go_by_the_step(tfev):
    text = epochs("step {e} loss {a}\nregion IoU: {a}\nregion IoU: {b}\nregion IoU: 0.9\n")
    assert '"region IoU" count their lines' in tfev("import", save(text), "-o", "log").err


@pytest.mark.parametrize(
    ("name", "counts"),
    [("step", ["800", "1K", "1K", "1K"]), ("time_ms", [JAN_31 * 1000 + 9000 * n for n in range(4)])],
)
def test_a_rounded_count_or_a_time_is_no_step(tfev, name, counts):
    text = "".join(f"{name}:{count} loss:{n}.5\n" for n, count in enumerate(counts))
    assert imported(tfev, text)["loss"] == [(n, n + 0.5) for n in range(4)]


def test_a_duration_is_no_step(tfev):
    text = "Step: 80ms loss: 0.5\nStep: 1s250ms loss: 0.25\nStep: 70ms loss: 0.125\n"
    assert imported(tfev, text) == {
        "Step": [(0, 80), (1, 1250), (2, 70)],
        "loss": [(0, 0.5), (1, 0.25), (2, 0.125)],
    }


def test_a_batch_that_starts_again_many_times_in_an_epoch(tfev):
    text = "".join(f"round {n // 8} batch {n % 2 + 1} loss {n}.5\n" for n in range(16))
    assert imported(tfev, text)["loss"] == [(n + 1, n + 0.5) for n in range(16)]


@pytest.mark.parametrize(
    "name", ["|proj g|:", "||w||:", "L.r.", "loss is", "Avg. loss:", "∑reward:", "%mem:", "acc%:", "R^2:"]
)
def test_a_tag_has_the_whole_name(tfev, name):
    assert imported(tfev, epochs("step {e} | " + name + " {a}\n")) == {name.rstrip(":"): BY_EPOCH}


@pytest.mark.parametrize("delimiter", [",", "\t", " "])
def test_named_rows_without_a_header_are_series(tfev, delimiter):
    assert imported(tfev, "loss,0.5,0.25\nacc,1,2,3\n".replace(",", delimiter)) == {
        "loss": [(0, 0.5), (1, 0.25)],
        "acc": [(0, 1), (1, 2), (2, 3)],
    }


def test_rows_with_other_names_are_records(tfev):
    assert imported(tfev, "resnet,0.5,1\nvit,0.25,2\n")["column2"] == [(0, 0.5), (1, 0.25)]


def test_summarize_takes_every_named_number(tfev):
    text = "[1] GET /a: took=10ms db.rows:4\n[2] took=30ms db.rows:8 Avg. load: 0.5\n"
    tfev("summarize", save(text), "--stats", "mean", "--exclude", "iteration", "-o", "log")
    assert all_scalars("log") == {
        "took/mean": [(0, 20)],
        "db.rows/mean": [(0, 6)],
        "Avg. load/mean": [(0, 0.5)],
    }
