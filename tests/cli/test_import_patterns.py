"""The language of `tfev import --pattern`."""

from pathlib import Path

import pytest

from support.tables import LOSS, imported, refused, save, times


def read(tfev, text, *patterns, **how):
    return imported(tfev, text, *(f"--pattern={pattern}" for pattern in patterns), **how)


@pytest.mark.parametrize(
    ("line", "patterns"),
    [
        ("INFO step   {} |\tloss {} | acc 1\n", ["step {step} | loss {loss}"]),
        ("it={} blah 7 blah L={}\n", ["it={step}{}L={loss}"]),
        ("at {}\nx 1 -> {} ms\n", ["at {step}", "x {#} -> {loss} ms"]),
        ("{{s: {}, l: {}}}\n", ["l: {loss}", "{{s: {step},"]),
        ("{},{}\n", ["{:line}{step},{loss}"]),
        ("val_loss 9 step {} loss {}\n", ["step {step}", "loss {loss}"]),
    ],
)
def test_fields_and_text(tfev, line, patterns):
    text = "".join(line.format(*point) for point in LOSS["loss"])
    assert read(tfev, text.replace("10,0", "10, 0").replace("20,0", "20, 0"), *patterns) == LOSS


def test_steps_count_the_lines_and_go_on_in_the_next_import(tfev):
    read(tfev, "x 5\nx 6\n", "x {x}")
    assert read(tfev, "x 7\n", "x {x}") == {"x": [(0, 5), (1, 6), (2, 7)]}


def test_runs_and_times(tfev):
    text = "1706659200 job=a 10 t=0.5\n1706659201000 job=b 10 t=2\n"
    assert read(tfev, text, "{time} job={run} {step} t={=time}") == {
        "a:time": [(10, 0.5)],
        "b:time": [(10, 2)],
    }
    assert times("log/b") == [1706659201]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("", {"x": [(10, 1), (10, 2)]}),
        ("{:once}", {"x": [(10, 1)], "repeated/x": [(10, 2)]}),
        ("{:last}", {"x": [(10, 2)]}),
        ("{:next}", {"x": [(20, 1), (20, 2)]}),
        ("{:count}", {"x": [(0, 1), (1, 2)]}),
        ("{:by-epoch}", {"x": [(3, 1), (3, 2)]}),
        ("{:under b}", {"x": [(10, 2)]}),
    ],
)
def test_settings(tfev, setting, expected):
    text = "e 3\ns 10\nx 1\npart b\nx 2\ns 20\n"
    assert read(tfev, text, "e {:epoch}", "s {step}", "{:heading b}part b", setting + "x {x}") == expected


def test_a_pattern_that_matches_nothing(tfev):
    assert "no line matches" in refused(tfev, "step 1 loss 2\n", "--pattern=acc {acc}")
    read(
        tfev,
        "step 1 loss 2\n",
        "loss {loss}",
        "acc {acc}",
        note='warning: loss.txt: no line matches the pattern "acc',
    )


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("loss {loss", "column 6: this brace is never closed"),
        ("loss", "it takes nothing"),
        ("{step} {step}", "only once"),
        ("{:nosuch} {x}", "no such setting"),
    ],
)
def test_a_wrong_pattern(tfev, pattern, cause):
    assert cause in tfev("import", save("x 1\n"), "-o", "log", "--pattern", pattern, status=2).err
    Path("file").write_text(f"# {{\n{pattern} {{}}\n")
    if "{" in pattern:
        assert "file: line 2" in tfev("import", save("x 1\n"), "-o", "log", "--patterns=file", status=2).err


def test_a_file_of_patterns_as_windows_saves_it(tfev):
    Path("file").write_text("# mine\r\n\r\nstep {step} loss {loss} \r\n", encoding="utf-16")
    assert imported(tfev, "step 10 loss 0.5\nstep 20 loss 0.25\n", "--patterns=file") == LOSS


def test_a_dry_run_counts_the_lines_and_shows_one(tfev):
    plan = tfev("import", save("hello\nstep 10 loss 0.5\nstep 20 loss 0.25\n"), "--dry-run").out
    assert "# 2 lines, such as: step 10 loss 0.5\n{:line}{:once}step {step} loss {loss}\n" in plan


def test_lines_can_be_forced(tfev):
    assert (
        imported(tfev, '{"step": 10, "loss": 0.5}\nhi\n{"step": 20, "loss": 0.25}\n', "-f", "lines") == LOSS
    )
