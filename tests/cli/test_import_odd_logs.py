"""Printed logs that are damaged, lack counters, or have lines that only look like metrics."""

import json

import pytest

from support.tables import LOSS, all_scalars, imported, refused, save, times

LINES = "step 10 loss 0.5\nstep 20 loss 0.25\n"
BANNER = "torch 2.1.0, CUDA 12.1\nNamespace(epochs=10, lr=0.001)\nTrain samples: 50000\nseed = 1\n"
BY_STEP = [(1, 0.5), (2, 0.25), (3, 0.125)]


def steps(text):
    return "".join(text.format(n=n, a=a, b=a / 8) for n, a in BY_STEP)


class TestNulBytes:
    @pytest.mark.parametrize("size", [4, 600, 300_000])
    @pytest.mark.parametrize("text", [LINES, "step,loss\n10,0.5\n20,0.25\n"], ids=["log", "table"])
    def test_a_hole_at_the_start(self, tfev, size, text):
        tfev("import", "-", "-o", "piped", stdin="\0" * size + text)
        assert imported(tfev, "\0" * size + text) == all_scalars("piped") == LOSS

    @pytest.mark.parametrize("size", [8, 300_000])
    def test_the_line_that_a_hole_cuts_off_is_not_read(self, tfev, size):
        text = "step 10 loss 0.5\nstep 15 loss 0.3" + "\0" * size + "step 20 loss 0.25\n"
        assert imported(tfev, text, note="NUL bytes") == LOSS

    def test_the_end_of_a_c_string(self, tfev):
        assert imported(tfev, LINES.replace("\n", "\0\n") + "all is done\n") == LOSS

    @pytest.mark.parametrize("data", [bytes(300_000), bytes(64) + bytes(range(256))], ids=["zeros", "bytes"])
    def test_binary_data_is_still_refused(self, tfev, data):
        assert "binary data" in refused(tfev, data)


class TestWithoutCounters:
    TEXT = "".join(
        f"{{'loss': {n}.5}}\n" + (f"{{'eval_loss': {n}.25}}\n" if n % 3 == 2 else "") for n in range(9)
    )
    EVALUATIONS = ((2, 2.25), (5, 5.25), (8, 8.25))

    def test_a_rarer_line_stands_at_the_count_of_the_commoner(self, tfev):
        expected = {"loss": [(n, n + 0.5) for n in range(9)], "eval_loss": list(self.EVALUATIONS)}
        assert imported(tfev, self.TEXT) == expected

    def test_so_it_does_when_the_count_goes_on_from_an_earlier_log(self, tfev):
        imported(tfev, self.TEXT)
        assert imported(tfev, self.TEXT)["eval_loss"][3:] == [(n + 9, value) for n, value in self.EVALUATIONS]

    def test_and_when_the_commoner_is_not_wanted(self, tfev):
        assert imported(tfev, self.TEXT, "--key", "eval_loss") == {"eval_loss": list(self.EVALUATIONS)}

    def test_and_by_patterns(self, tfev):
        patterns = ["--pattern", "{:lead}'loss': {a}", "--pattern", "{:follow}'eval_loss': {b}"]
        assert imported(tfev, self.TEXT, *patterns)["b"] == list(self.EVALUATIONS)


@pytest.mark.parametrize(
    "text",
    [
        "step 1 loss 0.5\nResuming from step 1, best val loss 0.75\nstep 2 loss 0.25\nstep 3 loss 0.125\n",
        steps("step {n} loss {a}\nSample: the loss was {n}0 men\nSample: the loss was {n} men\n"),
    ],
    ids=["resuming", "sample"],
)
def test_a_line_that_only_mentions_a_score(tfev, text):
    assert imported(tfev, text) == {"loss": BY_STEP}


@pytest.mark.parametrize(("name", "sign"), [("remaining", ":"), ("Val took", "")])
def test_a_duration_beside_a_score(tfev, name, sign):
    text = steps("Iter {n}: loss {b}, " + name + sign + " {a}s\nSaving took {b}s\n")
    found = imported(tfev, text)
    assert list(found) == ["loss", name]
    assert found[name] == BY_STEP


def test_a_key_names_its_value(tfev):
    rows = [
        {"time_ms": 1706659200000 + 1000 * n, "key": key, "value": value, "at": {"lineno": 7, "epoch_num": n}}
        for n, a in BY_STEP
        for key, value in [("train_loss", a), ("eval_accuracy", 1 - a)]
    ]
    found = imported(tfev, "".join(f"LOG {json.dumps(row)}\n" for row in rows))
    assert found == {"train_loss": BY_STEP, "eval_accuracy": [(1, 0.5), (2, 0.75), (3, 0.875)]}
    assert set(times("log")) == {1706659201, 1706659202, 1706659203}


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (steps("step {n} loss {a}\nIoU: {a}\nIoU: {b}\nIoU: 0.9\n"), '"IoU: 0.5" come several to a step'),
        (steps("step {n} loss {a}\n(tensor({b}), <State object>)\n"), 'left out lines such as "(tensor('),
    ],
    ids=["mixed", "bare"],
)
def test_a_remark_names_lines_that_are_in_doubt(tfev, text, remark):
    assert imported(tfev, text, note=remark)["loss"] == BY_STEP


def test_a_log_that_fails_as_a_table_gets_advice_for_a_log(tfev):
    text = "10:00:00,1 INFO a, b, c, d\n" + steps("10:00:0{n},1 INFO go\n10:00:0{n},2 INFO [{a}, {b}, 1]\n")
    assert "-f lines or --pattern" in refused(tfev, text)


def test_a_warning_tells_once_of_a_banner_that_was_stored_as_a_table(tfev):
    text = "layer 0 512\nlayer 1 256\nlayer 2 128\n"
    warned = []
    for more in ["", steps("step {n} loss {a}\n") + LINES, "step 30 loss 0.125\n"]:
        text += more
        warned.append("for a table" in tfev("import", save(text), "-o", "log", "--new-only").err)
    assert warned == [False, True, False]


def test_a_bar_that_is_open_at_the_right(tfev):
    text = steps("\rEpoch {n}: [1/2]  50%|██▌  , loss=0.9\rEpoch {n}: [2/2] 100%|█████, loss={a}\n")
    assert imported(tfev, text) == {"loss": BY_STEP}


def test_folds_in_brackets_are_runs(tfev):
    text = (
        "Now on fold [0/2]\n" + steps("{n}: loss: {a}\n") + "Now on fold [1/2]\n" + steps("{n}: loss: {b}\n")
    )
    assert imported(tfev, text) == {"0:loss": BY_STEP, "1:loss": [(n, a / 8) for n, a in BY_STEP]}


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        (steps("iter {n} cost {b} |g| {a} CG 2\n"), "|g|"),
        (BANNER + "iter  cost  |gradient|  ||step||\n" + steps("{n}  {b}  {b}  {a}\n"), "||step||"),
        (BANNER + "iter |loss| acc | time\n" + steps("{n} | {a} | {b} | 1\n"), "loss"),
    ],
    ids=["line", "header", "narrow cell"],
)
def test_a_norm_is_a_name(tfev, text, tag):
    assert imported(tfev, text)[tag] == BY_STEP


def test_centred_columns_whose_first_row_has_an_empty_cell(tfev):
    rows = [
        ("Iteration", "Cost", "Step norm", "Gap"),
        (1, "0.500", "", 9),
        (2, "0.250", 4.5, 8),
        (3, "0.125", 2.5, 7),
    ]
    text = "".join("".join(f"{cell:^15}" for cell in row) + "\n" for row in rows) + "The solver is done.\n"
    assert imported(tfev, text) == {
        "Cost": BY_STEP,
        "Step norm": [(2, 4.5), (3, 2.5)],
        "Gap": [(1, 9), (2, 8), (3, 7)],
    }


def test_a_row_of_scores_that_stays_at_zero(tfev):
    text = BANNER + steps("Epoch {n} loss {a}\nClass  Recall  mAP\nall  0  0\n")
    assert imported(tfev, text)["mAP"] == [(1, 0), (2, 0), (3, 0)]


@pytest.mark.parametrize(
    "text",
    [
        "| iter | target |\n" + steps("| \x1b[35m{n}\x1b[39m | \x1b[35m{a}\x1b[39m |\n"),
        BANNER + "iter | cost | target\n" + steps("{n}| {b}  {a}\n"),
        BANNER + "iter  cost  target\n1  9.5  0.5\n2  8.5  0.25*\n3  7.5  0.125\n",
    ],
    ids=["colours within walls", "fewer walls", "star"],
)
def test_cells_that_are_more_than_a_number(tfev, text):
    assert imported(tfev, text)["target"] == BY_STEP
