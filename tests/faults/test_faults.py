"""Fails the first call of a kind, then the second, and so on until a run meets no fault, as SQLite does.

Every run must give the whole result of an undisturbed one, or else status 3 with the cause, and no harm done.
"""

import itertools
import os
import shlex

import pytest
from scenarios import APPENDING, SCENARIOS, make_inputs
from trial import meaning, read_tree, restore, run

CAUSES = {
    "allocation": ("out of memory", "Cannot allocate memory"),
    "write": ("No space left on device",),
    "sync": ("Input/output error",),
    "close": ("Input/output error",),
    "naming": ("No space left on device",),
    "read": ("Input/output error",),
}

# Memory and disks usually stay full, so a command that makes files must clean up while these keep failing.
LASTING = ["allocation", "write"]

# A report that an error cuts short states the error as a failure.
FAILURE_MARKS = {"junit": b"<failure", "json": b'"status":"fail"'}

# With 5, only every fifth call fails in turn. Under a sanitizer, each run takes several times as long.
STRIDE = int(os.environ.get("FAULT_STRIDE", "1"))


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    top = tmp_path_factory.mktemp("inputs")
    make_inputs(top)
    return read_tree(top)


def check_appended(before, outcome, right):
    """Old bytes stay, and whatever whole records a pipe added are the first of the right ones."""
    for name, content in before.items():
        assert name in outcome.tree, f"{name} is gone"
        assert (outcome.tree[name] or b"").startswith(content or b""), f"{name} lost old data"
    wanted = meaning(right.tree)
    for name, content in meaning(outcome.tree).items():
        assert name in wanted, f"{name} was left behind"
        assert (wanted[name] or b"").startswith(content or b""), f"{name} has wrong data"


def check_undone(before, outcome):
    """An undo that fails halfway says how to finish it, and until then each backup is kept or is back."""
    assert outcome.tree == before or "run the undo again" in outcome.err
    for name, content in before.items():
        if "tfev-backup" in name:
            assert content in (outcome.tree.get(name), outcome.tree[name.replace("tfev-backup", "tfevents")])


def check(words, kind, before, outcome, right):
    if outcome.status != 3:
        assert outcome.status == right.status
        assert kind != "sync" or not outcome.failed_calls, "success was claimed for data that is not synced"
        assert outcome.out == right.out
        assert meaning(outcome.tree) == meaning(right.tree)
        return

    message = outcome.err.splitlines()[-1]
    assert message.startswith("tfev: ")
    assert any(cause in message for cause in CAUSES[kind]), "the message does not give the cause"
    if words[-1] in FAILURE_MARKS and message.removeprefix("tfev: ").encode() in outcome.out:
        assert FAILURE_MARKS[words[-1]] in outcome.out, "a CI server would take the report for a pass"
    else:
        assert right.out.startswith(outcome.out), "wrong output was printed"
    if words[0] in APPENDING and words[1:3] == ["-j1", "-"]:
        check_appended(before, outcome, right)
    elif words[0] in APPENDING:
        assert outcome.tree == before, "a retry would double what was left"
    elif "--undo" in words:
        check_undone(before, outcome)
    elif "--in-place" in words:
        assert outcome.tree == before, "the edit was not rolled back"
    else:
        assert outcome.tree == before or meaning(outcome.tree) == meaning(right.tree), (
            "neither whole nor absent"
        )


@pytest.mark.parametrize("kind", CAUSES)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_each_call_fails_in_turn(tmp_path, inputs, scenario, kind):
    command, _, source = scenario.partition(" < ")
    words = shlex.split(command)
    words.insert(1, "-j1")
    stdin = inputs[source] if source else b""
    restore(tmp_path, inputs, {})
    outcome = right = run(words, tmp_path, stdin)
    if "this tfev was built without it" in right.err:
        pytest.skip(right.err)
    assert right.status in (0, 1, 4), right.err

    for suffix in ["", " onward"] if kind in LASTING and right.tree != inputs else [""]:
        for count in itertools.count(1, STRIDE):
            fault = f"{kind} {count}{suffix}"
            restore(tmp_path, inputs, outcome.tree)
            outcome = run(words, tmp_path, stdin, fault)
            try:
                check(words, kind, inputs, outcome, right)
                if "run the undo again" in outcome.err:
                    outcome = run(words, tmp_path, stdin)
                    assert (outcome.status, outcome.tree) == (0, right.tree), "the undo cannot be finished"
            except AssertionError as error:
                raise AssertionError(f"{fault} gave status {outcome.status}: {outcome.err}") from error
            if not outcome.failed_calls:
                break
        assert count > 1 or kind not in LASTING or (not right.out and right.tree == inputs), (
            "nothing was injected"
        )


@pytest.mark.parametrize("kind", CAUSES)
def test_a_saved_report_is_green_only_if_the_status_is_0(tmp_path, inputs, kind):
    words = "diff runs/b runs/b -j1 -f tap --save junit=gate.xml --save html=gate.html".split()
    inputs = {name: content for name, content in inputs.items() if name.startswith("runs")}
    tree = {}
    for suffix in ["", " onward"] if kind in LASTING else [""]:
        for count in itertools.count(1, STRIDE):
            restore(tmp_path, inputs, tree)
            outcome = run(words, tmp_path, b"", f"{kind} {count}{suffix}")
            tree = outcome.tree
            assert tree.keys() - inputs.keys() <= {"gate.xml", "gate.html"}
            greens = [b'failures="0"' in tree.get("gate.xml", b""), b" passed<" in tree.get("gate.html", b"")]
            assert (outcome.status, greens) in [(0, [True, True]), (3, [False, False])], (count, outcome.err)
            if not outcome.failed_calls:
                break
        assert count > 1


def test_every_command_has_a_scenario(tmp_path):
    listed = run(["__complete", ""], tmp_path, b"").out.decode().splitlines()
    commands = {line.split("\t")[0] for line in listed if "\t" in line}
    assert commands == {scenario.split()[0] for scenario in SCENARIOS}


@pytest.mark.parametrize("refused", ["append", "rename", "mount"])
@pytest.mark.parametrize("rows", [3, 40_000])
def test_a_mount_that_cannot_append_or_rename(tmp_path, refused, rows):
    table = "step,x\n" + "".join(f"{step},1\n" for step in range(rows))
    trees = []
    for name, fault in [("disk", ""), ("mount", f"{refused} 1 onward")]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "table.csv").write_text(table)
        outcomes = [
            run([*command.split(), "-o", "log"], tmp_path / name, b"", fault)
            for command in ["scalar a=1", "import table.csv", "scalar a=2"]
        ]
        assert [(outcome.status, outcome.err) for outcome in outcomes if outcome.status] == []
        assert any(outcome.failed_calls for outcome in outcomes) == bool(fault)
        trees.append(meaning(outcomes[-1].tree))
    assert trees[0] == trees[1]


@pytest.mark.parametrize("command", ["report log -o out/page.html", "plot log -o out/chart.svg"])
def test_a_document_on_a_mount_that_cannot_rename(tmp_path, command):
    run(["scalar", "a=1", "-o", "log"], tmp_path, b"")
    first, again = (run(command.split(), tmp_path, b"", "mount 1 onward") for _ in range(2))
    on_disk = run(command.split(), tmp_path, b"")
    assert (first.status, again.status) == (0, 0)
    assert first.failed_calls
    assert first.tree == again.tree == on_disk.tree
