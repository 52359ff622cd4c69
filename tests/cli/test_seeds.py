"""compare with groups: statistics over seeds, against pandas and NumPy."""

import math

import pandas as pd
import pytest

from support import ROOT, binary
from support import events as ev
from support.seeds import STATISTICS

SWEEP = ROOT / "tests/data/sweeps/torch"
BEST = ["-e", "best: max(val/acc)"]


def write_seeds(groups):
    """For each learning rate, the tags and values of each seed. A bare number is the value of x."""
    for lr, seeds in groups.items():
        for seed, values in enumerate(seeds):
            tags = values if isinstance(values, dict) else {"x": values}
            scalars = [ev.scalar(tag, value) for tag, value in tags.items()]
            ev.write(f"log/{lr}/seed{seed}", ev.event(ev.hparams({"lr": lr, "seed": seed})), *scalars)


def by_lr(tfev, *options, form="csv", **how):
    return tfev("compare", "log", "--by", "lr", *options, "-f", form, **how)


def cells(markdown):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in markdown.lines]


class TestRealSweep:
    @pytest.fixture
    def logged(self):
        return pd.read_csv(SWEEP.with_suffix(".csv"))

    def test_every_statistic(self, tfev, logged):
        best = logged.groupby(["lr", "seed"])["val/acc"].max()
        expected = [
            {"lr": lr, "n": 4}
            | {f"best/{name}": how(list(seeds)) for name, how in STATISTICS.items() if name != "n"}
            for lr, seeds in best.groupby("lr")
        ]
        result = tfev("compare", SWEEP, "--by", "lr", *BEST, "--agg", ",".join(STATISTICS), "-f", "json")
        assert result.json == [pytest.approx(row, rel=1e-5) for row in expected]
        assert result.err == ""

    def test_the_table_for_a_paper(self, tfev, logged):
        last = logged.groupby(["lr", "seed"])["losses/val"].last().groupby("lr").agg(["mean", "std"])
        rows = [rf"{lr} & {row['mean']:.3f} $\pm$ {row['std']:.3f} & 4 \\" for lr, row in last.iterrows()]
        result = tfev("compare", SWEEP, "--by", "lr", "-e", "loss: losses/val", "--digits", 3, "-f", "latex")
        head = [r"\begin{tabular}{rrr}", r"\hline", r"lr & loss & n \\", r"\hline"]
        assert result.lines == [*head, *rows, r"\hline", r"\end{tabular}"]

    def test_mean_curves(self, tfev, logged):
        expected = logged.groupby(["lr", "step"])["losses/train"].agg(["mean", "sem"])
        result = tfev("reduce", SWEEP, "--by", "lr", "-t", "*/train", "--op", "mean,sem", "-f", "json")
        assert [(row["group"], row["step"], row["mean"], row["sem"]) for row in result.json] == [
            (f"lr={lr}", step, pytest.approx(row["mean"]), pytest.approx(row["sem"], rel=1e-5))
            for (lr, step), row in expected.iterrows()
        ]

    def test_a_scalar_derived_from_two_sub_runs(self, tfev, logged):
        gaps = (logged["losses/val"] - logged["losses/train"]).groupby([logged.lr, logged.seed]).max()
        options = ["--derive", "gap=losses/val - losses/train", "-e", "max(gap)", "-f", "json"]
        means = [row["max(gap)/mean"] for row in tfev("compare", SWEEP, "--by", "lr", *options).json]
        assert means == pytest.approx(list(gaps.groupby("lr").mean()), rel=1e-5)

    def test_a_gate_sees_twelve_trials(self, tfev):
        rule = "max(val/acc) == hparam/best and count(losses/val) == 6 and hparam(lr) > 0"
        rows = tfev("check", SWEEP, "--fold", "-e", f"fits: {rule}", "-f", "csv").rows
        assert [row["status"] for row in rows if row["rule"] == "fits"] == ["pass"] * 12


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        (["--by", "lr"], ["lr,x/mean,x/sd,n", "2,4,0,2", "10,2,1.4142135623730951,2"]),
        (["--by", "lr", "--agg", "max"], ["lr,x/max,n", "2,4,2", "10,3,2"]),
        (["--by", "seed,lr", "--agg", "n", "--top", 2], ["seed,lr,n", "0,2,1", "0,10,1"]),
        (["--group-by", "seed.", "--agg", "sum"], ["group,x/sum,n", "seed0,5,2", "seed1,7,2"]),
        (["--group-by", r"\d+", "--agg", "n", "--all-hparams"], ["group,lr,n", "10,10,2", "2,2,2"]),
        (["--agg", "median"], ["x/median,n", "3.5,4"]),
    ],
)
def test_columns(tfev, options, lines):
    write_seeds({10: [1, 3], 2: [4, 4]})
    assert tfev("compare", "log", *options, "-f", "csv").lines == lines


@pytest.mark.parametrize(
    ("options", "order"),
    [
        (["--reverse"], "321"),
        (["--sort", "lr", "--reverse"], "321"),
        (["--sort", "best"], "231"),
        (["--sort", "best", "--agg", "min"], "123"),
        (["--sort", "best/sd", "--reverse", "--top", 1], "1"),
        (["--sort", "best/mean - best/sd"], "123"),
        (["--sort=-best"], "132"),
        (["--sort=-x"], "132"),
        (["--sort", "n", "--reverse"], "312"),
        (["--where", "best > 2.5"], "13"),
        (["--where", "best/sd < 1 and lr < 3"], "2"),
        (["--where", "x > 1", "--where", "n >= 2"], "23"),
        (["--where", "lr == 2"], "2"),
    ],
)
def test_sort_where_and_top(tfev, options, order):
    write_seeds({1: [0, 10], 2: [2, 2], 3: [3, 3, 6]})
    assert "".join(by_lr(tfev, "-e", "best: max(x)", *options).column("lr")) == order


def test_a_statistic_of_a_default_column_sorts_unless_it_is_a_tag(tfev):
    write_seeds({1: [{"x": 0, "y/sd": 1}, {"x": 9, "y/sd": 1}], 2: [{"x": 5, "y/sd": 2}] * 2})
    assert by_lr(tfev, "--sort", "x/sd").column("lr") == ["2", "1"]
    assert by_lr(tfev, "--sort", "y/sd").column("lr") == ["1", "2"]


def test_a_column_to_sort_by_counts_each_run_once(tfev):
    write_seeds({1: [1, 3]})
    assert by_lr(tfev, "-e", "max(x)", "--sort", "max(x)", "--agg", "sum").lines[1] == "1,4,2"


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--by", "lr,sede"], 3, 'did you mean "seed"'),
        (["--by", "lr", "--group-by", "."], 2, "either"),
        (["--group-by", "nothing"], 3, "no run"),
        (["--by", "lr", "--agg", "average"], 2, "ci95"),
        (["--by", "lr", "--sort", "y", "--top", 1], 3, "in no run"),
        (["--by", "lr", "--where", "n > 1 or max(x) > 0"], 2, "name that with -e"),
        (["--by", "lr", "--sort", "n * y", "--top", 1], 3, "in no group"),
        (["--by", "lr", "--where", "n > y"], 0, 'no "y"'),
    ],
)
def test_mistakes(tfev, options, status, words):
    write_seeds({1: [1, 2]})
    assert words in tfev("compare", "log", *options, status=status).err


class TestSeedsThatWentWrong:
    def test_a_missing_value_is_named_and_not_counted(self, tfev):
        write_seeds({1: [1, 3, {}, {}], 2: [{}] * 4})
        result = by_lr(tfev, "--agg", "mean", "-q")
        assert result.lines == ["lr,x/mean,n", "1,2,2", "2,,0"]
        (warning,) = result.err.splitlines()
        assert 'run 1/seed2 has no value for "x"' in warning and "5 more runs" in warning

    def test_a_column_with_fewer_seeds_has_its_own_count(self, tfev):
        write_seeds({1: [{"x": 1, "y": 1}, {"x": 2, "y": 3}, {"x": 3}]})
        assert by_lr(tfev, "--agg", "mean").lines == ["lr,x/mean,y/mean,y/n,n", "1,2,2,2,3"]
        assert cells(by_lr(tfev, form="markdown"))[2] == ["1", "2.00 ± 1.00", "2.00 ± 1.41 (n=2)", "3"]

    @pytest.mark.parametrize("odd", [math.nan, math.inf])
    def test_a_seed_that_diverged_is_named_and_counted(self, tfev, odd):
        write_seeds({1: [1, odd], 2: [5, 5]})
        result = by_lr(tfev, "--sort", "x", "-q")
        assert result.lines[1:] == ["2,5,0,2", f"1,{odd},nan,2"]
        assert f'run 1/seed1 has {odd} for "x"' in result.err

    def test_a_seed_that_never_wrote_its_hparams_is_named(self, tfev):
        write_seeds({1: [1, 2], 2: [3]})
        ev.write("log/2/seed1", ev.scalar("x", 4))
        result = by_lr(tfev)
        assert result.lines[2] == "2,3,nan,1"
        assert "run 2/seed1 is left out" in result.err and "lr=2 has 1 run" in result.err

    def test_a_link_to_a_seed_counts_once(self, tfev, tmp_path):
        write_seeds({1: [1, 3]})
        (tmp_path / "log/latest").symlink_to("1/seed1")
        assert by_lr(tfev, "--agg", "mean").lines[1] == "1,2,2"


def test_keras_trials_with_hparams_of_every_type(tfev):
    ev.write("log", ev.version())
    for number, settings in enumerate([{"opt": "sgd", "nesterov": True}, {"opt": "adam"}, {"opt": "adam"}]):
        ev.write(f"log/run-{number}", ev.event(ev.hparams(settings)))
        ev.write(f"log/run-{number}/validation", ev.scalar("acc", number))
    result = tfev("compare", "log", "--by", "opt,nesterov", "--agg", "mean", "-q", "-f", "json")
    assert result.err == ""
    assert result.json == [
        {"opt": "adam", "nesterov": None, "validation/acc/mean": 1.5, "n": 2},
        {"opt": "sgd", "nesterov": True, "validation/acc/mean": 0, "n": 1},
    ]


class TestDigits:
    @pytest.mark.parametrize(
        ("mean", "sd", "digits", "shown"),
        [
            (0.8981, 0.0062, 3, "0.898 ± 0.006"),
            (0.8981, 0.0062, None, "0.898 ± 0.006"),
            (0.9, 0, 3, "0.900 ± 0.000"),
            (0.99996, 0.0123, 3, "1.00 ± 0.01"),
            (2.6012, 0.00042, 3, "2.60 ± 0.0004"),
            (2.6012, 0.00042, None, "2.6012 ± 0.0004"),
            (-12345.6, 840, 3, "-12300 ± 800"),
            (12345.6, 840, None, "12346 ± 840"),
            (1.234e-7, 5.6e-9, 2, "1.2e-07 ± 6e-09"),
            (0.01, 54.321, 3, "0.0100 ± 54.3"),
        ],
    )
    def test_a_mean_with_its_spread(self, tfev, mean, sd, digits, shown):
        for seed in (-1, 0, 1):
            ev.write(f"log/{seed}", ev.event(ev.tensor("x", mean + seed * float(sd))))
        options = ["--digits", digits] if digits else []
        assert cells(tfev("compare", "log", "--agg", "mean,sd", *options, "-f", "markdown"))[2][0] == shown

    def test_results_are_rounded_but_not_hparams_or_steps(self, tfev):
        ev.write("log", ev.event(ev.hparams({"lr": 0.00125})), ev.scalar("x", 0.8996, step=12345))
        command = ["compare", "log", "--all-hparams", "-e", "x", "-e", "argmax(x)", "--digits", 2, "-f"]
        assert tfev(*command, "csv").lines[1] == ".,0.00125,0.9,12345"
        assert cells(tfev(*command, "markdown"))[2] == [".", "0.00125", "0.90", "12345"]
        assert tfev("reduce", "log", "--op", "max,n", "--digits", 2, "-f", "csv").lines[1] == "x,12345,0.9,1"
        tfev("reduce", "log", "--digits", 2, "-o", "out", status=2)


@pytest.mark.parametrize("options", [[], ["--by", "lr"]])
def test_a_narrow_window_keeps_what_the_rows_are_sorted_by(tfev, options):
    write_seeds({lr: [{f"metric_{number:02}": lr for number in range(70)}] * 2 for lr in (1, 2)})
    shown = tfev.on_terminal("compare", "log", *options, "--sort", "metric_69", columns=60).out
    header, *rows, note = binary.without_colour(shown).splitlines()
    assert max(map(len, [header, *rows])) <= 60
    assert {"lr", "metric_00", "metric_69"} <= set(header.split())
    assert f"{70 - header.count('metric_')} more columns" in note
    assert tfev("compare", "log", *options).lines[0].count("metric_") == 70


class TestLatex:
    @pytest.mark.parametrize(
        ("name", "escaped"),
        [
            ("a_b&c%d#e$f{g}", r"a\_b\&c\%d\#e\$f\{g\}"),
            (r"\input{x}^~", r"\textbackslash{}input\{x\}\textasciicircum{}\textasciitilde{}"),
            ("[1]*--<|", r"{[}1]{*}-{}-\textless{}\textbar{}"),
            ("a\n\nb", r"a\textbackslash{}n\textbackslash{}nb"),
            ("é λ 中", r"\'e $\lambda$ U+4E2D"),
        ],
    )
    def test_names_stay_text(self, tfev, name, escaped):
        ev.write("log", ev.scalar(name, 1.5, step=2, time=3))
        assert tfev("dump", "log", "-f", "latex").lines[4] == rf". & {escaped} & 2 & 3 & 1.5 \\"

    @pytest.mark.parametrize(
        "command",
        [
            "inspect",
            "dump",
            "dump --wide",
            "dump -t none",
            "compare",
            "reduce",
            "check",
            "verify",
            "diff log",
        ],
    )
    def test_every_command_that_prints_rows(self, tfev, command):
        ev.write("log", *ev.series("x", [1, 2]))
        table = tfev(*command.split(), "log", "-f", "tsv").lines
        first, *body, last = tfev(*command.split(), "log", "-f", "latex").lines
        rows = [line.removesuffix(r" \\").replace(r"\_", "_") for line in body if line != r"\hline"]
        assert [row.split(" & ") for row in rows] == [line.split("\t") for line in table]
        assert len(first.removeprefix(r"\begin{tabular}")) == table[0].count("\t") + 3
        assert last == r"\end{tabular}"


@pytest.mark.parametrize("key", ["max(best * 2)", "best + max(x)"])
def test_a_column_of_groups_is_no_series(tfev, key):
    write_seeds({1: [1, 2]})
    assert "mixes the columns of groups" in by_lr(tfev, "-e", "best: x", "--sort", key, status=2).err


@pytest.mark.parametrize(
    "condition", ["seed < 2 and best > 2", "(best > 2 and (max(x) < 9)) and n == 2", "best > 2 && seed != 2"]
)
def test_one_condition_on_runs_and_groups(tfev, condition):
    write_seeds({1: [1, 2, 30], 2: [3, 4, 50]})
    assert by_lr(tfev, "-e", "best: x", "--agg", "mean", "--where", condition).lines[1:] == ["2,3.5,2"]


def test_a_condition_on_the_name_of_a_group(tfev):
    write_seeds({"a": [1, 2], "b": [3, 4]})
    options = ["--group-by", "(.)/", "-e", "x", "--agg", "mean", "--where", "group == b and n > 1"]
    assert tfev("compare", "log", *options, "-f", "csv").lines[1:] == ["b,3.5,2"]
