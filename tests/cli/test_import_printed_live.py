"""Printed logs that are still being written: growing files and pipes."""

import os
from pathlib import Path

import pytest

from support import events
from support.binary import wait_until
from support.printed import BANNER, BY_EPOCH, epochs
from support.tables import LOSS, all_scalars, imported, save


class TestGrowingLog:
    def grow(self, tfev, text):
        lines = text.splitlines(keepends=True)
        for count in range(1, len(lines) + 1):
            tfev("import", save("".join(lines[:count])), "-o", "log", "--new-only", "--no-sync")
        return all_scalars("log")

    def test_a_tag_stays_when_a_later_line_would_change_it(self, tfev):
        text = "step 1 val: loss 4\nstep 2 val: loss 3\nstep 3 val: loss 2\n"
        text += "".join(f"step {step} train: loss {step / 8}\n" for step in (4, 5))
        assert self.grow(tfev, text) == {
            "loss": [(1, 4), (2, 3), (3, 2)],
            "train/loss": [(4, 0.5), (5, 0.625)],
        }

    def test_the_first_epoch_is_stored_once(self, tfev):
        assert self.grow(tfev, epochs("Epoch: {e} | Time: 9\nLoss: {a}\n"))["Loss"] == BY_EPOCH

    def test_a_counter_with_an_odd_name(self, tfev):
        assert self.grow(tfev, epochs("E=0 B={e} ppl={a}\n"))["ppl"] == BY_EPOCH

    def test_a_first_row_below_a_banner_is_no_table(self, tfev):
        text = BANNER + "Pipeline: ['a', 'b']\nE  #  LOSS NER\n" + epochs("0  {e}  {a}\n")
        assert self.grow(tfev, text)["LOSS NER"] == BY_EPOCH

    def test_a_bar_gives_its_last_value(self, tfev):
        bars = "\rEpoch {e}:  50%|#    | 1/2 [00:01<00:01, 1it/s, loss={b}]"
        bars += "\rEpoch {e}: 100%|#####| 2/2 [00:02<00:00, 1it/s, loss={a}]\n"
        assert self.grow(tfev, epochs(bars)) == {"loss": BY_EPOCH}

    def test_a_value_waits_for_the_step_below_it(self, tfev):
        assert self.grow(tfev, epochs("| loss | {a} |\n| step | {e} |\n-----\n")) == {"loss": BY_EPOCH}

    def test_nothing_waits_in_a_file_that_has_long_been_silent(self, tfev):
        file = save(epochs("Epoch {e}\n1/4 [==>.......] - loss: {b}\n2/4 [====>.....] - loss: {a}\n"))
        assert "1 value for next time" in tfev("import", file, "-o", "log", "--new-only").err
        assert all_scalars("log") == {"loss": BY_EPOCH[:2]}
        os.utime(file, (0, 0))
        tfev("import", file, "-o", "log", "--new-only")
        assert all_scalars("log") == {"loss": BY_EPOCH}

    def test_another_log_is_judged_by_itself(self, tfev):
        self.grow(tfev, "step 1 val: loss 4\nstep 2 val: loss 3\n")
        tfev("import", save(epochs("iter {e} | acc {a}\n")), "-o", "log", "--new-only")
        assert all_scalars("log") == {"loss": [(1, 4), (2, 3)], "acc": BY_EPOCH}

    def test_a_pipe_stores_its_decisions_with_its_first_points(self, tfev):
        job = tfev.start("import", "-", "--new-only", "-o", "log")
        job.send("step 1 val: loss 4\nstep 2 val: loss 3\n")
        wait_until(lambda: any(Path("log").glob("*tfevents*")))
        assert Path("log/.tfev-printed").stat().st_size
        job.finish()

    def test_a_torn_file_of_decisions_does_no_harm(self, tfev):
        Path("log").mkdir()
        Path("log/.tfev-printed").write_bytes(b"torn")
        self.test_a_tag_stays_when_a_later_line_would_change_it(tfev)


class TestPipe:
    def test_a_banner_is_no_header(self, tfev):
        job = tfev.start("import", "-", "--tee", "-o", "log")
        job.send("Using device: cuda\n60000 10000\n")
        job.wait_for("60000")
        tfev.shell("sleep 0.2")
        job.send("step 10 loss 0.5\nstep 20 loss 0.25\n")
        job.finish()
        assert all_scalars("log") == LOSS

    def test_a_banner_and_silence_settle_nothing(self, tfev):
        job = tfev.start("import", "-", "--tee", "-o", "log")
        job.send("| Setting | Value |\n| batch | 8 |\n| layers | 12 |\n")
        job.wait_for("layers")
        tfev.shell("sleep 0.5")
        job.send("val acc 0.125\nstep 10 loss 0.5\n")
        wait_until(lambda: events.scalars("log", torn_tail=True).get("loss") == [(10, 0.5)])
        job.send("val acc 0.25\nstep 20 loss 0.25\nval acc 0.5\n")
        expected = {**LOSS, "val acc": [(0, 0.125), (10, 0.25), (20, 0.5)]}
        wait_until(lambda: events.scalars("log", torn_tail=True) == expected)
        job.finish()
        assert all_scalars("log") == expected

    def test_a_pattern_that_is_added_later_doubles_no_point(self, tfev):
        job = tfev.start("import", "-", "-o", "log")
        job.send("step 10 loss 0.5\nnorm: 3.5\n")
        wait_until(lambda: events.scalars("log", torn_tail=True))
        job.send("step 20 loss 0.25\nnorm: 2.5\n")
        job.finish()
        assert all_scalars("log") == {**LOSS, "norm": [(10, 3.5), (20, 2.5)]}

    @pytest.mark.threads
    def test_a_long_log_is_the_same_from_a_pipe_and_on_threads(self, tfev):
        text = "".join(f"step {step} | loss {step}.5\n" for step in range(40_000))
        tfev("import", "-", "-o", "piped", stdin=text)
        expected = {"loss": [(step, step + 0.5) for step in range(40_000)]}
        assert all_scalars("piped") == imported(tfev, text, "--threads=3") == expected
