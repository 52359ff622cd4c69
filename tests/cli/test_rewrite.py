"""What the commands that make a new directory have in common."""

import os
import signal
from pathlib import Path

import pytest

from support import events as ev
from support.binary import file_size_limit, wait_until

LOG_MAKERS = ["merge", "edit", "repair", "reduce"]
each_command = pytest.mark.parametrize("command", [*LOG_MAKERS, "extract"])
each_log_maker = pytest.mark.parametrize("command", LOG_MAKERS)


@pytest.fixture(autouse=True)
def log():
    ev.write("log", *ev.series("x", range(300)), ev.event(ev.image("cat", ev.png(60, 60))))


@each_command
def test_the_input_is_left_alone_and_an_empty_directory_will_do(tfev, command):
    before = ev.snapshot("log")
    Path("out").mkdir()
    result = tfev(command, "log", "-o", "out")
    assert result.out == "" and result.err.startswith("tfev: note: ")
    assert ev.snapshot("log") == before and ev.snapshot("out")
    assert sorted(os.listdir()) == ["log", "out"]
    assert tfev(command, "log", "-o", "quiet", "-q").err == ""


@each_command
@pytest.mark.parametrize("output", [["-o", "new/out"], []], ids=["with -o", "without"])
def test_a_dry_run_reports_and_writes_nothing(tfev, command, output):
    assert "would" in tfev(command, "log", *output, "--dry-run").err
    assert os.listdir() == ["log"]


@each_command
def test_nothing_is_overwritten(tfev, command):
    ev.write_bytes("out", b"mine", name="notes")
    assert "not empty" in tfev(command, "log", "-o", "out", status=3).err
    assert "Not a directory" in tfev(command, "log", "-o", "out/notes", status=3).err
    assert ev.snapshot("out") == {"notes": b"mine"}


@each_log_maker
@pytest.mark.parametrize("output", ["log", "log/new/out", "link/out"])
def test_the_output_must_be_outside_the_input(tfev, command, output):
    Path("link").symlink_to("log")
    assert "outside the input" in tfev(command, "log", "-o", output, status=2).err
    assert os.listdir("log") == [ev.FILE_NAME]


@each_command
def test_a_failed_write_leaves_nothing(tfev, command):
    error = tfev(command, "log", "-o", "new/out", status=3, **file_size_limit(5000)).err
    assert error.startswith("tfev: new/out") and "too large" in error
    assert os.listdir() == ["log"]


def test_a_killed_job_leaves_nothing_to_load_and_the_next_one_tidies_up(tfev):
    job = tfev.start("edit", "-", "-o", "out")
    job.send(ev.frame(ev.event(graph_def=bytes(300_000))) * 20)
    wait_until(lambda: any(Path().glob(".tfev-partial-*/.tfev-run")))
    job.stop(signal.SIGKILL)
    assert ev.runs(".") == ["log"] and not Path("out").exists()
    tfev("edit", "log", "-o", "out")
    assert sorted(os.listdir()) == ["log", "out"] and ev.records("out") == ev.records("log")


def test_the_working_directory_can_be_the_output(tfev):
    tfev.shell("mkdir out; cd out; tfev edit ../log -o .; test $(ls -A | wc -l) = 1")
    assert ev.records("out") == ev.records("log")


@pytest.mark.parametrize("command", ["merge", "edit --max-points 300 --overlap resume", "repair"])
def test_stdin_to_stdout(tfev, command):
    data = ev.files("log")[0].read_bytes()
    assert tfev(*command.split(), "-", "-o", "-", stdin=data).data == data


@each_log_maker
def test_records_never_reach_a_terminal(tfev, command):
    assert "is binary" in tfev.on_terminal(command, "log", "-o", "-", status=2).out


@each_log_maker
def test_stdout_takes_one_run(tfev, command):
    ev.write("log/second", ev.scalar("x", 1))
    result = tfev(command, "log", "-o", "-", status=2)
    assert "only one" in result.err and result.data == b""


@each_command
def test_damage_is_reported_once_and_the_rest_is_written(tfev, command):
    ev.append(ev.files("log")[0], b"junk" + ev.frame(ev.scalar("x", 1, 300)))
    assert tfev(command, "log", "-o", "out", "--overlap", "resume", "-q", status=4).err.count("\n") == 1
    assert ev.snapshot("out")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("merge log", "-o"),
        ("merge log -o out --flatten --concat", "either"),
        ("edit log -o out --in-place", "--in-place"),
        ("edit log -i --split-by tag", "--split-by"),
        ("edit log -o out --scale-steps 0", "above 0"),
        ("edit log -o out --every 0", "--every"),
        ("edit log -o out --rename x", "OLD=NEW"),
        ("edit log -o out --rename-regex x=", "empty"),
        ("edit log -o out --rename-regex x=\\1", "no group 1"),
        ("edit log -o out.tfevents", "tfevents"),
        ("reduce log", "--format"),
        ("reduce log -o out --op maen", '"mean"'),
        ("extract log -o -", "stdout"),
        ("extract log -o out -k scalar", "tfev dump"),
    ],
)
def test_wrong_usage(tfev, command, words):
    assert words in tfev(*command.split(), status=2).err
    assert os.listdir() == ["log"]


@pytest.mark.memory
def test_memory_does_not_follow_the_size_of_the_log(tfev):
    """Each tag's last point is at its lowest step, so that the rule `last` holds all others back."""
    for tag in range(300):
        value = ev.text(str(tag), "." * 10_000)
        ev.append("log/large.tfevents", ev.frame(*(ev.event(value, step=s) for s in [*range(1, 15), 0])))
    for number, command in enumerate(
        ["merge log log --dry-run", "edit log --overlap last --dry-run", "edit log --split-by tag"]
    ):
        assert tfev.peak_megabytes(*command.split(), "-o", number, "--no-sync") < 32, command


def test_without_a_place_for_scratch_files_they_are_kept_in_memory(tfev):
    """A pipe is copied to one, since these options read it twice."""
    data = ev.files("log")[0].read_bytes()
    command = ["edit", "-", "-o", "-", "--max-points", 300, "--overlap", "resume"]
    assert tfev(*command, stdin=data, env={"TMPDIR": "absent"}).data == data
