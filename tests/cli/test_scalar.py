"""scalar, and the options that every writing command has."""

import math
import time
from pathlib import Path

import pytest

from support import events as ev


def test_a_new_run(tfev):
    before = time.time()
    result = tfev("scalar", "-o", "runs/disk", "used_gb=412", "inodes=0.31")
    assert (result.out, result.err) == ("", "")

    (path,) = Path("runs/disk").iterdir()
    version, point = ev.read(path)
    assert path.name.startswith("events.out.tfevents.")
    assert version.file_version == "brain.Event:2"
    assert before - 1 <= point.wall_time <= time.time() + 1
    assert ev.scalars(path) == {"used_gb": [(0, 412)], "inodes": [(0, ev.f32(0.31))]}


def test_tensorboard_shows_the_points(tfev, board):
    tfev("scalar", "-o", "log/a", "loss=0.5", 'é 損失,"=-2', "--time", "1700000000.25")
    tfev("scalar", "-o", "log/a", "loss=inf", "--step", 2**53 + 1, "--time", 1700000001)
    shown = board("log")
    assert shown.scalars("a") == {"loss": [(0, 0.5), (2**53 + 1, math.inf)], 'é 損失,"': [(0, -2)]}
    assert [time for _, time in shown.wall_times("a")["loss"]] == [1700000000.25, 1700000001]


def test_the_event_accumulator_shows_the_points(tfev):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    tfev.shell("tfev scalar -o log x=1; tfev scalar -o log x=2")
    assert [(p.step, p.value) for p in EventAccumulator("log").Reload().Scalars("x")] == [(0, 1), (1, 2)]


def test_the_step_follows_the_last_one_of_those_tags(tfev):
    for arguments in ["a=1", "a=2", "b=3", "a=4 b=5", "a=6 --step 50", "a=7 --step=-9", "a=8", "b=9"]:
        tfev("scalar", "-o", "log", *arguments.split())
    assert ev.scalars("log") == {
        "a": [(0, 1), (1, 2), (2, 4), (50, 6), (-9, 7), (-8, 8)],
        "b": [(0, 3), (2, 5), (3, 9)],
    }
    assert len(ev.files("log")) == 1


def test_the_steps_of_a_run_below_do_not_count(tfev):
    ev.write("log/below", ev.scalar("x", 1, step=7))
    tfev("scalar", "-o", "log", "x=2")
    assert ev.scalars("log") == {"x": [(0, 2)]}


def test_no_step_follows_the_largest(tfev):
    tfev("scalar", "-o", "log", "x=1", "--step", 2**63 - 1)
    assert "--step" in tfev("scalar", "-o", "log", "x=2", status=3).err


@pytest.mark.parametrize(
    "text", ["0.1", "-1e-3", "+5", ".5", "5.", " 7 ", "1E2", "nan", "-Infinity", "-0", "1e-45"]
)
def test_values(tfev, text):
    result = tfev("scalar", "-o", "-", f"x={text}")
    assert repr(ev.scalars(result.data)["x"][0][1]) == repr(ev.f32(text))
    assert result.err == ""


@pytest.mark.parametrize(
    "argument, stored, remark",
    [
        ("x=16777217", 16777216, "16777217"),
        ("x=1e39", math.inf, "range of float32"),
        ("x=1e-60", 0, "range of float32"),
    ],
)
def test_what_float32_cannot_hold_gets_a_remark(tfev, argument, stored, remark):
    assert remark in tfev("scalar", "-o", "log", argument).err
    assert ev.scalars("log") == {"x": [(0, stored)]}


def test_a_repeated_step_gets_a_note_unless_quiet(tfev):
    assert tfev("scalar", "-o", "log", "x=1", "--step", 5).err == ""
    assert "note: steps repeat" in tfev("scalar", "-o", "log", "x=2", "--step", 5).err
    assert tfev("scalar", "-o", "log", "x=3", "--step", 5, "-q").err == ""


def test_tags_are_stored_as_given(tfev):
    tags = ["a=b", " padded ", "../up", "line\nbreak", "x" * 1000]
    tfev("scalar", "-o", "log", "--prefix", "p/", *(f"{tag}=1" for tag in tags))
    assert list(ev.scalars("log")) == [f"p/{tag}" for tag in tags]


@pytest.mark.parametrize(
    "argument, status, cause",
    [
        ("b", 2, "TAG=VALUE"),
        ("a=2", 2, "twice"),
        ("b=", 3, "empty"),
        ("=1", 3, "empty"),
        ("b=12abc", 3, "12abc"),
        ("b=1,5", 3, "1,5"),
        ("b=0x10", 3, "0x10"),
        (b"caf\xe9=1", 3, "UTF-8"),
    ],
)
def test_invalid_input_writes_nothing(tfev, argument, status, cause):
    assert cause in tfev("scalar", "-o", "new/run", "a=1", argument, status=status).err
    assert not Path("new").exists()
    assert tfev("scalar", "-o", "-", "a=1", argument, status=status).data == b""


def test_a_tag_never_gets_a_second_kind(tfev):
    ev.write("log", ev.event(ev.histogram("x", [1, 2])))
    before = ev.snapshot("log")
    assert "histogram" in tfev("scalar", "-o", "log", "fine=1", "x=1", status=3).err
    assert ev.snapshot("log") == before


class TestOutput:
    def test_tfev_run_is_the_default(self, tfev):
        tfev("scalar", "x=1", env={"TFEV_RUN": "usual"})
        tfev("scalar", "x=2", "-o", "other", env={"TFEV_RUN": "usual"})
        assert (ev.scalars("usual"), ev.scalars("other")) == ({"x": [(0, 1)]}, {"x": [(0, 2)]})

    @pytest.mark.parametrize("env", [{}, {"TFEV_RUN": ""}])
    def test_it_must_be_named(self, tfev, env):
        assert "TFEV_RUN" in tfev("scalar", "x=1", status=2, env=env).err

    def test_stdout_takes_a_whole_event_file(self, tfev):
        data = tfev("scalar", "-o", "-", "x=1").data
        assert (ev.read(data)[0].file_version, ev.scalars(data)) == ("brain.Event:2", {"x": [(0, 1)]})
        assert list(Path().iterdir()) == []

    @pytest.mark.parametrize("run", ["file", "file/below"])
    def test_a_file_is_no_run(self, tfev, run):
        Path("file").write_text("mine")
        assert "file" in tfev("scalar", "-o", run, "x=1", status=3).err
        assert Path("file").read_text() == "mine"

    def test_a_name_that_breaks_tensorboard_is_refused(self, tfev):
        assert "TensorBoard" in tfev("scalar", "-o", "my.tfevents", "x=1", status=2).err

    def test_closed_standard_streams_do_not_leak_into_the_log(self, tfev):
        tfev.shell("for i in 1 2; do tfev scalar -o log x=16777217 <&- >&- 2>&-; done")
        assert ev.scalars("log") == {"x": [(0, 2**24), (1, 2**24)]}


@pytest.mark.parametrize(
    "typed, seconds", [("12.5", 12.5), ("2023-11-14T22:13:20Z", ev.T0), ("2023-11-14", 1699920000)]
)
def test_time(tfev, typed, seconds):
    assert ev.points(tfev("scalar", "-o", "-", "x=1", "--time", typed).data)[0].time == seconds


class TestLines:
    def test_both_spellings(self, tfev):
        tfev("scalar", "-o", "log", "-", stdin="\ufeffa 1\r\n\n  b=2\na\t3\ntwo words = 4\nk=v 5\na 6")
        expected = {"a": [(0, 1), (1, 3), (2, 6)], "b": [(0, 2)], "two words": [(0, 4)], "k=v": [(0, 5)]}
        assert ev.scalars("log") == expected

    def test_from_a_pipe_the_rows_before_an_error_stay(self, tfev):
        failure = tfev("scalar", "-o", "log", "-", stdin="a 1\na oops\na 3\n", status=3)
        assert "tfev: stdin: line 2: " in failure.err and "oops" in failure.err
        assert ev.scalars("log") == {"a": [(0, 1)]}

    def test_from_a_file_an_error_writes_nothing(self, tfev):
        Path("lines").write_text("a 1\n" * 50_000 + "oops\n")
        assert "line 50001" in tfev.shell("tfev scalar -o log - < lines", status=3).err
        assert not Path("log").exists()

    def test_no_line_is_an_error(self, tfev):
        assert "no line" in tfev("scalar", "-o", "log", "-", stdin="\n", status=3).err

    def test_more_than_fits_the_writers_buffer(self, tfev):
        tag = "long" * 50
        Path("lines").write_text(f"{tag} 1\n" * 5000)
        tfev.shell("for run in log log -; do tfev scalar -o $run - < lines; done > stdout")
        assert ev.scalars("log") == {tag: [(step, 1) for step in range(10_000)]}
        assert ev.scalars("stdout") == {tag: [(step, 1) for step in range(5000)]}


class TestEma:
    VALUES = (4, 8, 1, 7, 3)

    @classmethod
    def expected(cls, decay):
        """TensorBoard's smoothing: the mean so far, with weights that shrink by `decay` at each point."""
        means = []
        for count in range(1, len(cls.VALUES) + 1):
            weights = [decay**age for age in reversed(range(count))]
            means.append(sum(w * x for w, x in zip(weights, cls.VALUES)) / sum(weights))
        return pytest.approx(means, rel=1e-5)

    @pytest.mark.parametrize("option, decay", [("--ema", 0.95), ("--ema=0.5", 0.5), ("--ema 0.6", 0.6)])
    def test_it_goes_on_from_call_to_call(self, tfev, option, decay):
        for value in self.VALUES:
            tfev("scalar", "-o", "log", *option.split(), f"x={value}")
        written = ev.scalars("log")
        assert written["x"] == list(enumerate(self.VALUES))
        assert [value for _, value in written["x/ema"]] == self.expected(decay)

    @pytest.mark.parametrize("calls", ["one", "many"])
    def test_a_nan_neither_spoils_nor_resets_it(self, tfev, calls):
        lines = [f"x {value}\n" for value in [*self.VALUES[:2], "nan", *self.VALUES[2:]]]
        for text in lines if calls == "many" else ["".join(lines)]:
            tfev("scalar", "-o", "log", "--ema=0.5", "-", stdin=text)
        averages = [value for step, value in ev.scalars("log")["x/ema"] if step != 2]
        assert averages == self.expected(0.5)

    @pytest.mark.parametrize("arguments", ["x=1 x/ema=2", "x/ema=2 x=1"])
    def test_it_does_not_mix_with_a_tag_of_its_name(self, tfev, arguments):
        assert "x/ema" in tfev("scalar", "-o", "log", "--ema", *arguments.split(), status=3).err
