"""`tfev import` on tables: which columns become what, its options, its notes and its refusals."""

import math

import pytest

from support import events
from support.tables import LOSS, imported, refused, times

JAN_31 = 1706659200  # 2024-01-31 00:00 UTC
DAY = 86400


class TestSteps:
    @pytest.mark.parametrize(
        "name",
        ["step", "Step", "global_step", "GLOBAL STEP", "_step", "iteration", "iter", "time/total_timesteps",
         "num_updates", "batch"],
    )  # fmt: skip
    def test_a_finer_counter_beats_the_epoch(self, tfev, name):
        found = imported(tfev, f"epoch,loss,{name}\n0,0.5,10\n1,0.25,20\n")
        assert found == {"epoch": [(10, 0), (20, 1)], **LOSS}

    def test_the_global_step_beats_the_step(self, tfev):
        assert imported(tfev, "step,global_step,loss\n0,10,0.5\n0,20,0.25\n")["loss"] == LOSS["loss"]

    @pytest.mark.parametrize(
        ("name", "first", "second"), [("epoch", 0.5, 1), ("steps", 200, 90), ("batch", 32, 32), ("n", 5, 6)]
    )
    def test_a_column_that_is_no_counter_is_a_tag(self, tfev, name, first, second):
        assert imported(tfev, f"{name}\n{first}\n{second}\n") == {name: [(0, first), (1, second)]}

    @pytest.mark.parametrize(
        "row", ["{},1\n", '{{"step": {}, "x": 1}}\n', '{{"step": "{}", "x": [], "y": 1}}\n']
    )
    def test_they_are_exact_int64(self, tfev, row):
        steps = [-(2**63), 2**53 + 1, 2**63 - 1]
        header = "" if "step" in row else "step,x\n"
        (points,) = imported(tfev, header + "".join(row.format(step) for step in steps)).values()
        assert [step for step, _ in points] == steps

    def test_rows_count_on_from_the_run(self, tfev):
        tfev("scalar", "-o", "log", "--step=9", "b=0")
        assert imported(tfev, "a,b\n1,\n2,3\n") == {"a": [(10, 1), (11, 2)], "b": [(9, 0), (11, 3)]}

    @pytest.mark.parametrize(
        ("option", "steps"), [("--step-col=n", [7, 8]), ("--step-col=3", [7, 8]), ("--step-col=none", [0, 1]),
                              ("--step=100", [100, 101])]
    )  # fmt: skip
    def test_options_choose_them(self, tfev, option, steps):
        found = imported(tfev, "step,loss,n\n10,0.5,7\n20,0.25,8\n", option)
        assert found["loss"] == list(zip(steps, [0.5, 0.25]))

    @pytest.mark.parametrize(("first", "steps"), [(0, [0, 2, 3, 5, 6]), (1, [1, 2, 3, 4, 5])])
    def test_a_counter_that_starts_again_in_each_epoch_counts_on(self, tfev, first, steps):
        table = f"epoch,iter,x\n0,{first},1\n0,2,1\n1,{first},1\n1,2,1\n2,{first},1\n"
        found = imported(tfev, table, note='"iter" starts again in each epoch')
        assert [step for step, _ in found["x"]] == steps

    def test_a_named_counter_is_kept_as_it_is(self, tfev):
        found = imported(tfev, "epoch,iter,x\n0,0,1\n0,2,2\n1,0,3\n", "--step-col=iter")
        assert found["x"] == [(0, 1), (2, 2), (0, 3)]

    def test_a_restarted_logger_keeps_its_steps(self, tfev):
        found = imported(tfev, "epoch,step,x\n0,0,1\n1,5,2\n0,0,3\n", note="steps repeat or go back")
        assert found["x"] == [(0, 1), (5, 2), (0, 3)]

    def test_a_row_without_one_joins_the_row_before(self, tfev):
        found = imported(tfev, "step,a,b\n5,1,\n,,2\n", note="1 row without a step")
        assert found == {"a": [(5, 1)], "b": [(5, 2)]}


class TestTimes:
    @pytest.mark.parametrize(
        ("cell", "seconds"),
        [
            (f"{JAN_31}.5", 0.5),
            (f"{JAN_31}500", 0.5),
            (f"{JAN_31}500000000", 0.5),
            ("2024-01-31", 0),
            ("2024-01-31T01:00:05.25Z", 3605.25),
            ("2024-01-31 01:00:00+01:00", 0),
            ("2024/01/31 00:00:01.500", 1.5),
            ("31.01.2024 00:01", 60),
            ("1/31/2024 1:00 PM", 13 * 3600),
            ("Wed Jan 31 00:00:09 UTC 2024", 9),
            ("20240131000009", 9),
            ("45322.5", 12 * 3600),
        ],
    )
    def test_spellings(self, tfev, cell, seconds):
        assert imported(tfev, f"Date,x\n{cell},1\n", note='times from "Date"') == {"x": [(0, 1)]}
        assert times("log") == [JAN_31 + seconds]

    def test_no_zone_is_local_time(self, tfev):
        imported(tfev, "time,x\n2024-01-31 00:00,1\n", env={"TZ": "EST5"})
        assert times("log") == [JAN_31 + 5 * 3600]

    def test_date_and_time_of_day_in_two_columns(self, tfev):
        imported(tfev, "date,time,x\n2024-01-31,00:01:00,1\n")
        assert times("log") == [JAN_31 + 60]

    def test_durations_are_a_tag(self, tfev):
        assert imported(tfev, "step,time\n1,0.5\n", "--time=1700000000") == {"time": [(1, 0.5)]}
        assert times("log") == [1700000000]

    @pytest.mark.parametrize(
        ("cells", "options"),
        [
            (["1/2/2024", "31/1/2024"], []),
            (["2/1/2024", "1/31/2024"], []),
            (["1/2/2024"], ["--date-order=dmy"]),
        ],
    )
    def test_the_column_settles_day_and_month(self, tfev, cells, options):
        imported(tfev, "date,x\n" + "".join(f"{cell},1\n" for cell in cells), *options)
        assert times("log")[0] == JAN_31 + DAY

    def test_evidence_far_down_the_file_counts(self, tfev):
        imported(tfev, "date,x\n1/2/2024,1\n" + "1/2/2024,\n" * 40_000 + "31/1/2024,1\n")
        assert times("log") == [JAN_31 + DAY, JAN_31]


class TestCells:
    @pytest.mark.parametrize("cell", ["", "NA", "n/a", "#N/A", "null", "None", "-", "[Not Supported]", '""'])
    def test_a_missing_value_is_no_point(self, tfev, cell):
        assert imported(tfev, f"step,loss\n10,0.5\n15,{cell}\n20,0.25\n") == LOSS

    @pytest.mark.parametrize(
        "table",
        [
            "x\nNaN\nInf\n-inf\n",
            '{"x": NaN}\n{"x": Infinity}\n{"x": -Infinity}\n',
            '{"x": ["nan", "inf", "-Infinity"]}',
        ],
    )
    def test_nan_and_infinity_are_points(self, tfev, table):
        (_, nan), *others = imported(tfev, table)["x"]
        assert math.isnan(nan)
        assert others == [(1, math.inf), (2, -math.inf)]

    @pytest.mark.parametrize(
        ("cells", "values"),
        [
            (["37 %", "38%"], [37, 38]),
            (["2 MiB", "1 GiB"], [2, 1024]),
            (["500 ms", "2 s"], [500, 2000]),
            (["900", "1.5k"], [900, 1500]),
            (["1,234", "1,234.5"], [1234, 1234.5]),
            (["1,250", "0,5"], [1.25, 0.5]),
            (["1.250", "1.000,5"], [1250, 1000.5]),
            (["1\u202f000", "\u22122"], [1000, -2]),
            (["tensor(0.5, device='cuda:0')", "np.float32(2.0)"], [0.5, 2]),
        ],
    )
    def test_figures(self, tfev, cells, values):
        assert imported(tfev, "step\tx\n0\t{}\n1\t{}\n".format(*cells)) == {"x": list(enumerate(values))}

    @pytest.mark.parametrize(("mark", "value"), [("point", 1250), ("comma", 1.25)])
    def test_an_option_settles_the_decimal_mark(self, tfev, mark, value):
        assert imported(tfev, "step;x\n0;1,250\n", "--decimal", mark) == {"x": [(0, value)]}

    def test_a_list_in_a_cell_does_not_turn_points_into_thousands(self, tfev):
        assert imported(tfev, 'x,gpus\n1.125,"0,1"\n2.250,"0,1"\n')["x"] == [(0, 1.125), (1, 2.25)]

    def test_skip_bad_goes_on_and_counts(self, tfev):
        table = "step,loss\n10,0.5\n11,oops\n12,1,2\nlast,3\n20,0.25\n21,\n"
        assert imported(tfev, table, "--skip-bad", note="skipped 3 bad cells or rows") == LOSS


class TestTags:
    def test_no_header_gives_numbered_names(self, tfev):
        found = imported(tfev, "train,NA,NA\ntrain,1,2\n", note="--columns")
        assert found == {"column2": [(1, 1)], "column3": [(1, 2)]}

    @pytest.mark.parametrize("header", ["", "a,b\n"])
    def test_columns_names_them(self, tfev, header):
        assert imported(tfev, header + "10,0.5\n20,0.25\n", "--columns=step,loss") == LOSS

    def test_header_takes_names_that_are_numbers(self, tfev):
        assert imported(tfev, "0.5,0.75\n1,2\n", "--header=1") == {"0.5": [(0, 1)], "0.75": [(0, 2)]}

    def test_a_repeated_name_is_kept_apart(self, tfev):
        assert imported(tfev, "x,x\n1,2\n") == {"x": [(0, 1)], "x_2": [(0, 2)]}

    @pytest.mark.parametrize(
        "table",
        [
            "step,loss,acc\n10,0.5,1\n20,0.25,1\n",
            "tag,step,value\nloss,10,0.5\nacc,10,1\nloss,20,0.25\n",
            '{"step": [10, 20], "loss": [0.5, 0.25], "acc": [1, 1]}',
        ],
    )
    @pytest.mark.parametrize(
        ("options", "tag"),
        [(["--key=l*"], "loss"), (["-x", "acc", "--prefix=a/"], "a/loss"), (["--key=loss", "--name=b"], "b")],
    )
    def test_options_pick_and_name(self, tfev, table, options, tag):
        assert imported(tfev, table, *options) == {tag: LOSS["loss"]}
        tfev("import", "loss.txt", "-o", "other", "--name=b", status=2)

    @pytest.mark.parametrize(("options", "tag"), [([], "loss"), (["--name=val/x"], "val/x")])
    def test_tensorboards_download_is_named_by_file_or_option(self, tfev, options, tag):
        table = f"Wall time,Step,Value\n{JAN_31},10,0.5\n{JAN_31}.5,20,0.25\n"
        assert imported(tfev, table, *options) == {tag: LOSS["loss"]}
        assert times("log") == [JAN_31, JAN_31 + 0.5]


class TestRuns:
    @pytest.mark.parametrize(
        "table",
        [
            "run,tag,step,value\na,x,5,1\nb/c,x,5,2\n",
            "run,step,tag,value\na,5,x,1\nb/c,5,x,2\n",
            f"run,step,timestamp,x\na,5,{JAN_31},1\nb/c,5,{JAN_31},2\n",
            "step,split,x\n5,a,1\n5,b/c,2\n",
        ],
    )
    def test_a_column_makes_sub_runs(self, tfev, table):
        assert imported(tfev, table) == {"a:x": [(5, 1)], "b/c:x": [(5, 2)]}

    def test_a_run_stays_below_the_output(self, tfev):
        assert list(imported(tfev, "run,x\n../out,1\n").values()) == [[(0, 1)]]
        assert events.runs(".") == [f"log/{run}" for run in events.runs("log")]

    def test_none_keeps_one_run(self, tfev):
        assert imported(tfev, "run,x\na,1\nb,2\n", "--run-col=none") == {"x": [(0, 1), (1, 2)]}

    def test_a_note_names_the_column_that_would_part_them(self, tfev):
        table = "trial,step,x\na,0,1\na,3,2\nb,2,3\nb,4,3\n"
        assert list(imported(tfev, table, note='where "trial" changes; name it with --run-col')) == ["x"]

    def test_a_load_called_gpu_is_no_label(self, tfev):
        assert imported(tfev, "gpu\n0\n1\n50\n") == {"gpu": [(0, 0), (1, 1), (2, 50)]}


class TestPlan:
    TABLE = f"iter,timestamp,mode,mem\n1,{JAN_31},train,2 MiB\n"

    def test_a_note_says_what_was_guessed(self, tfev):
        imported(tfev, self.TABLE, note='steps from "iter", times from "timestamp"; left out: "mode"')

    def test_quiet_hides_it(self, tfev):
        assert tfev("import", "-", "-q", "-o", "log", stdin=self.TABLE).err == ""

    def test_dry_run_shows_every_column_and_writes_nothing(self, tfev):
        lines = tfev("import", "-", "--dry-run", "-o", "log", stdin=self.TABLE).lines
        assert [" ".join(line.split()) for line in lines[:5]] == [
            "stdin: CSV", "step iter", "time timestamp", "left out: text mode", "scalar mem, in MiB",
        ]  # fmt: skip
        assert events.snapshot(".") == {}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("step,loss\n1,0.5\n2,oops\n", 'line 3, column "loss": "oops" is not a number; --skip-bad'),
        ("step,loss\n1,oops\n2,0.5\n", 'line 2, column "loss": "oops" is not a number'),
        ('{"x": 1}\n\n{"x": "oops"}\n', 'line 3, column "x": "oops" is not a number'),
        ("loss\noops\n0.5\n", 'line 2, column "loss": "oops" is not a number'),
        ("mode,x\na,oops\na,1\n", 'line 2, column "x": "oops" is not a number'),
        ("step,x\n1,1\n2.5,1\n", 'line 3, column "step": the step "2.5" is not a whole number'),
        ("step,x\n9223372036854775808,1\n", "not a whole number of 64 bits"),
        ("step,x\n1,1\n,2\n", 'line 3, column "step": the row has values but no step'),
        ("step,x\n1,1\n2,0,5\n3,1\n", "line 3: the row has 3 cells, but the header has 2"),
        ("step,x\n1,1\n2,1\n3,0,5", "line 4: the row has 3 cells"),
        ('step,x\n1,"1\n2,1\n', "line 2: a quote is never closed"),
        ("step;x\n1;1,234\n", 'the comma in "1,234" marks decimals or thousands; give --decimal'),
        ("step;x\n1;0.5\n2;0.5\n3;0,5\n", 'line 4, column "x": "0,5" does not have the decimal mark'),
        ("date,x\n1/2/2024,1\n", '"1/2/2024" has the day or the month first; give --date-order'),
        ("step,x\n1,5 ms\n2,5 MB\n", "the value is in MB, but the column began in ms"),
        ("tag,value\nx,1\n,2\n", "a value but no tag"),
        ('{"x": 1}\n{"x": 2\n{"x": 3}\n', "line 2: the JSON ends too soon"),
        ('{"x": 1,}\n', "line 1: not valid JSON: a comma with nothing after it"),
        ('[{"x": 1} {"x": 2}]', "a comma is missing"),
        ('[{"x": 1},\n{"x": 2}', "line 2: the JSON ends too soon"),
        ('{"step": [1, 2], "x": [1]}', '"x" has 1 values but "step" has 2'),
        ("", "no numbers to import"),
        ("step,loss\n", "no numbers to import"),
        (b"\x89PNG\r\n\x1a\n\0\0", "this is a picture"),
        (b"\x89HDF\r\n\x1a\n\0\0", "the file is HDF5"),
        (b"\x89XYZ\r\n\x1a\n\0\0", "byte 8: binary data"),
        (events.frame(events.version()), "an event file already"),
    ],
)
def test_invalid_input_names_its_cause_and_writes_nothing(tfev, table, message):
    assert message in refused(tfev, table)


@pytest.mark.parametrize("option", ["--key", "--step-col", "--time-col"])
def test_a_mistyped_column_gets_a_hint(tfev, option):
    assert 'did you mean "loss"' in refused(tfev, "step,loss\n1,1\n", option, "losss")


def test_a_bad_file_leaves_the_run_as_it_was(tfev, tmp_path):
    imported(tfev, "x\n1\n")
    before = events.snapshot("log")
    (tmp_path / "bad.csv").write_text("x\n" + "1\n" * 300_000 + "oops\n")
    assert "bad.csv: line 300002" in tfev("import", "loss.txt", "bad.csv", "-o", "log", status=3).err
    assert events.snapshot("log") == before


def test_tensorboard_shows_an_import(tfev, board):
    imported(tfev, f"step,timestamp,loss\n10,{JAN_31},0.5\n20,{JAN_31 + 1},0.25\n")
    shown = board("log")
    assert shown.scalars() == LOSS
    assert shown.wall_times() == {"loss": [(10, JAN_31), (20, JAN_31 + 1)]}
