"""The selectors, --shard and --overlap, which every command that reads a log shares."""

import random
import time

import pytest

from support import corpus
from support import events as ev

TAGS = ["loss", "train/loss", "train/deep/acc", "val/loss", "a[0]", "a0", "what?", "é"]


@pytest.mark.parametrize("command", ["inspect", "dump"])
@pytest.mark.parametrize(
    "options, expected",
    [
        ("-t loss", "loss"),
        ("-t train/*", "train/loss train/deep/acc"),
        ("-t *loss -x val/*", "loss train/loss"),
        ("--tag loss --tag=a0", "loss a0"),
        ("-x *a* -x ?", "loss"),
        ("-t a[0]", "a[0] a0"),
        ("-t [!a-s]*loss", "train/loss val/loss"),
        ("-t ?", "é"),
        ("-t Loss", ""),
    ],
)
def test_tags(tfev, command, options, expected):
    ev.write("log", ev.event(*(ev.simple(tag, 1) for tag in TAGS)))
    assert sorted(tfev(command, "log", "-f", "csv", *options.split()).column("tag")) == sorted(
        expected.split()
    )


def test_a_glob_cannot_take_exponential_time(tfev):
    ev.write("log", ev.scalar("a" * 300, 1))
    assert tfev("dump", "log", "-t", "*a" * 40 + "b").rows == []


@pytest.mark.parametrize(
    "globs, expected", [(["."], ["."]), (["a*"], ["a", "a/b"]), (["c[1]", "*/b"], ["a/b", "c[1]"])]
)
def test_runs(tfev, globs, expected):
    for run in [".", "a", "a/b", "c[1]"]:
        ev.write(f"log/{run}", ev.scalar("x", 1))
    assert tfev("dump", "log", *(f"--run={glob}" for glob in globs)).column("run") == expected


@pytest.mark.parametrize(
    "option, typed, meant", [("-t", "epoch_los", "epoch_loss"), ("-r", "trian", "train")]
)
def test_a_mistyped_name_gets_the_nearest_as_a_hint(tfev, option, typed, meant):
    assert f'did you mean "{meant}"' in tfev("dump", corpus.WRITERS / "keras", option, typed).err


def test_a_tag_that_only_one_run_has_is_no_mistake(tfev):
    assert tfev("dump", corpus.WRITERS / "keras", "-t", "batch_loss").err == ""


@pytest.mark.parametrize("options", [["-k", "image,text"], ["-k", "image", "-k", "text"]])
def test_kinds(tfev, options):
    assert set(tfev("inspect", corpus.WRITERS / "tf2", "-f", "csv", *options).column("kind")) == {
        "image",
        "text",
    }


@pytest.mark.parametrize(
    "steps, expected",
    [
        ("0:2", [0, 1, 2]),
        ("2:", [2, 2**53, 2**53 + 1]),
        (":0", [-5, 0]),
        ("-5:-5", [-5]),
        ("1", [1]),
        ("9007199254740993:", [2**53 + 1]),
    ],
)
def test_steps(tfev, steps, expected):
    ev.write("log", *(ev.scalar("x", 1, step) for step in [-5, 0, 1, 2, 2**53, 2**53 + 1]))
    assert [int(step) for step in tfev("dump", "log", "--steps", steps).column("step")] == expected


@pytest.mark.parametrize(
    "options, zone, expected",
    [
        (["--since", "1700000002"], "UTC", "23"),
        (["--until", "1700000001.5"], "UTC", "01"),
        (["--since", "2023-11-14T22:13:21Z", "--until", "2023-11-14T23:13:22+01:00"], "EST5", "12"),
        (["--since", "2023-11-14 17:13:23"], "EST5", "3"),
        (["--since", "2023-11-15"], "UTC", ""),
    ],
)
def test_times(tfev, options, zone, expected):
    ev.write("log", *ev.series("x", range(4)))  # From 2023-11-14T22:13:20Z on.
    assert tfev("dump", "log", *options, env={"TZ": zone}).column("step") == list(expected)


@pytest.mark.parametrize(
    "options, expected", [("--since 10m", "2"), ("--since 2h", "12"), ("--until 1d", "0")]
)
def test_ages(tfev, options, expected):
    ev.write("log", *(ev.scalar("x", 1, i, time.time() - age) for i, age in enumerate([200_000, 3600, 5])))
    assert tfev("dump", "log", *options.split()).column("step") == list(expected)


class TestShard:
    @pytest.fixture(autouse=True)
    def seven_runs(self, own_directory):
        for run in range(7):
            ev.write(f"log/{run}", *ev.series("x", [run, run]))

    def test_deals_out_runs(self, tfev):
        shards = [tfev("inspect", "log", "-f", "csv", "--shard", f"{i}/3").column("run") for i in (1, 2, 3)]
        assert shards == [["0", "3", "6"], ["1", "4"], ["2", "5"]]

    def test_deals_only_the_selected_runs(self, tfev):
        assert set(tfev("dump", "log", "--run", "[135]", "--shard", "2/2").column("run")) == {"3"}

    def test_an_empty_shard_is_no_error(self, tfev):
        result = tfev("dump", "log", "--shard", "9/9", "--tag", "x")
        assert (result.rows, result.err) == ([], "")

    def test_gnu_parallel_gives_the_rows_of_a_single_process(self, tfev, need, tmp_path):
        script = f"{need('parallel')} tfev dump log --no-header --shard {{}}/3 ::: 1 2 3"
        expected = [f"{run},x,{step},{ev.T0 + step:.0f},{run}" for run in range(7) for step in range(2)]
        assert sorted(tfev.shell(script, env={"HOME": tmp_path}).lines) == expected


def survivors(history, rule):
    """The rules, written plainly. An entry is (tag, step, value); a tag of None is a START marker."""
    kept = []
    for tag, step, value in history:
        if tag is None and rule == "purge" and step > 0:
            kept = [p for p in kept if p[1] < step]
        elif tag is not None:
            displaced = {"all": lambda _: False, "last": step.__eq__}.get(rule, step.__le__)
            kept = [p for p in kept if p[0] != tag or not displaced(p[1])] + [(tag, step, value)]
    return kept


def random_history(seed):
    rng, step, history = random.Random(seed), 0, []
    for value in range(60):
        step += rng.choice([1, 1, 1, 1, 2, 3, 0, -1, -6])
        history.append((rng.choice(["a", "a", "a", "b", "b", "c", None]), step, value))
    return history


@pytest.fixture
def histories():
    """Forty runs with restarts, each in two files."""
    made = {f"{seed:02}": random_history(seed) for seed in range(40)}
    for run, history in made.items():
        events = [
            ev.scalar(tag, value, step) if tag else ev.start_marker(step) for tag, step, value in history
        ]
        ev.write(f"log/{run}", *events[:25], name="1.tfevents")
        ev.write(f"log/{run}", *events[25:], name="2.tfevents")
    return made


def points_of(result):
    return [(row["run"], row["tag"], int(row["step"]), int(row["value"])) for row in result.rows]


@pytest.mark.parametrize("rule", ["all", "resume", "purge", "last"])
class TestOverlapRules:
    @pytest.fixture
    def expected(self, histories, rule):
        return [(run, *point) for run, history in histories.items() for point in survivors(history, rule)]

    def test_dump(self, tfev, rule, expected):
        assert points_of(tfev("dump", "log", "--overlap", rule)) == expected

    def test_a_point_outside_the_selection_still_displaces(self, tfev, rule, expected):
        shown = tfev("dump", "log", "--overlap", rule, "--steps", "5:12", "-t", "a")
        assert points_of(shown) == [p for p in expected if p[1] == "a" and 5 <= p[2] <= 12]

    def test_wide(self, tfev, rule, expected):
        rows = tfev("dump", "log", "--overlap", rule, "--wide").rows
        cells = [(r["run"], tag, int(r["step"]), int(r[tag])) for r in rows for tag in "abc" if r[tag]]
        assert sorted(cells) == sorted(expected)

    @pytest.fixture
    def last(self, rule, expected):
        """Each series' last point. The rule `last` orders a series by step."""
        return {point[:2]: point for point in (sorted(expected) if rule == "last" else expected)}

    def test_last_counts_survivors(self, tfev, rule, last):
        assert sorted(points_of(tfev("dump", "log", "--overlap", rule, "--last", 1))) == sorted(last.values())

    def test_inspect(self, tfev, rule, expected, last):
        rows = tfev("inspect", "log", "--overlap", rule, "-f", "json").json
        assert {(r["run"], r["tag"]): r["last"] for r in rows} == {key: p[3] for key, p in last.items()}
        assert sum(row["count"] for row in rows) == len(expected)


@pytest.mark.parametrize("reader", ["rust"])
def test_resume_is_what_tensorboards_default_reader_shows(tfev, board, histories):
    shown = board("log")
    expected = [
        (run, tag, *point) for run in histories for tag, ps in shown.scalars(run).items() for point in ps
    ]
    assert sorted(points_of(tfev("dump", "log", "--overlap", "resume"))) == sorted(expected)


def test_wide_resumes_by_default_and_counts_what_that_displaced(tfev):
    log = corpus.WRITERS / "resumed" / "no_purge"
    result = tfev("dump", log, "--wide")
    assert [int(value) for value in result.column("loss")] == [*range(10), *range(110, 120)]
    assert "note: 5 points displaced" in result.err
    assert tfev("dump", log, "--wide", "-q").err == ""


@pytest.mark.parametrize("command", [["dump"], ["dump", "--wide"], ["inspect"], ["verify"]], ids=" ".join)
@pytest.mark.parametrize("second_step", [4, 5])
def test_overlap_error(tfev, command, second_step):
    ev.write("log", ev.scalar("x", 1, 5), ev.scalar("y", 1, 0), ev.scalar("x", 2, second_step))
    failure = tfev(*command, "log", "--overlap", "error", status=3)
    assert f'tag "x": step {second_step} follows step 5' in failure.err
    tfev(*command, "log", "--overlap", "error", "--exclude", "x")
