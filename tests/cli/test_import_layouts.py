"""`tfev import` on tables whose runs, steps or series are laid out in less plain ways."""

import json

import pytest

from support.tables import LOSS, all_scalars, imported, refused, save, times

JAN_31 = 1706659200  # 2024-01-31 00:00 UTC
TWO_RUNS = {"1:r": [(0, 1), (5, 2)], "2:r": [(0, 3), (5, 4)]}
CURVE = [(10, 0.5), (20, 0.25), (30, 0.125)]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


class TestRuns:
    @pytest.mark.parametrize(
        "table",
        [
            "step,r,seed\n0,1,1\n5,2,1\n0,3,2\n5,4,2\n",
            "steps,r,seed\n0,1,1\n5,2,1\n0,3,2\n5,4,2\n",
            "step,r,width\n0,1,1\n5,2,1\n0,3,2\n5,4,2\n",
            "run_uuid,key,value,step\n1,r,1,0\n1,r,2,5\n2,r,3,0\n2,r,4,5\n",
            "Step,1 - r,2 - r\n0,1,3\n5,2,4\n",
            lines({"task": "t", "seed": "1", "xs": [0, 5], "r": [1, 2]},
                  {"task": "t", "seed": "2", "xs": [0, 5], "r": [3, 4]}),
            json.dumps({"runs": [{"seed": 1, "lr": 0.1, "epoch": [0, 5], "r": [1, 2]},
                                 {"seed": 2, "lr": 0.1, "epoch": [0, 5], "r": [3, 4]}]}),
            "width,key,value,step\n1,r,1,0\n1,r,2,5\n2,r,3,0\n2,r,4,5\n",
            json.dumps({"algo": ["1", "1", "2", "2"], "step": [0, 5, 0, 5], "r": [1, 2, 3, 4]}),
            lines({"seed": 1, "lr": 0.1, "history": [{"step": 0, "r": 1}, {"step": 5, "r": 2}]},
                  {"seed": 2, "lr": 0.1, "history": [{"step": 0, "r": 3}, {"step": 5, "r": 4}]}),
            lines({"seed": 1, "tag": "r", "data": [[0, 1], [5, 2]]},
                  {"seed": 2, "tag": "r", "data": [[0, 3], [5, 4]]}),
        ],
    )  # fmt: skip
    def test_two_runs(self, tfev, table):
        assert imported(tfev, table) == TWO_RUNS

    def test_a_split_that_shows_late(self, tfev):
        table = "split,batch,x\ntrain,1,1\ntrain,2,2\nval,2,3\ntrain,3,4\n"
        assert imported(tfev, table) == {"train:x": [(1, 1), (2, 2), (3, 4)], "val:x": [(2, 3)]}

    def test_the_whole_file_decides(self, tfev):
        rows = "".join(f"{step},0.5,{seed}\n" for seed in (1, 2) for step in range(20_000))
        found = imported(tfev, "step,r,seed\n" + rows)
        assert {name: len(points) for name, points in found.items()} == {"1:r": 20_000, "2:r": 20_000}

    def test_a_setting_that_takes_turns(self, tfev):
        rows = "".join(f"{step},{lr},{step + lr}\n" for step in (0, 1, 2) for lr in (0.5, 0.125, 0.25))
        assert imported(tfev, "step,lr,r\n" + rows)["0.125:r"] == [(0, 0.125), (1, 1.125), (2, 2.125)]

    def test_a_column_joins_the_run(self, tfev):
        found = imported(tfev, "run,step,split,r\na,0,fit,1\na,0,val,2\na,5,fit,3\na,5,val,4\n")
        assert found == {"a/fit:r": [(0, 1), (5, 3)], "a/val:r": [(0, 2), (5, 4)]}

    def test_each_run_counts_its_own_epochs(self, tfev):
        rows = [
            (epoch, phase, batch)
            for epoch in (0, 1)
            for phase, n in (("fit", 3), ("val", 2))
            for batch in range(n)
        ]
        found = imported(tfev, "epoch,phase,batch,r\n" + "".join(f"{e},{p},{b},0.5\n" for e, p, b in rows))
        assert found["fit:r"] == [(step, 0.5) for step in range(6)]
        assert found["val:r"] == [(step, 0.5) for step in range(4)]

    def test_blocks_without_steps(self, tfev):
        found = imported(tfev, "run_id,r\na,1\na,2\na,3\nb,4\nb,5\nb,6\n")
        assert found == {"a:r": [(0, 1), (1, 2), (2, 3)], "b:r": [(0, 4), (1, 5), (2, 6)]}

    @pytest.mark.parametrize("counter", ["t", "env_frames"])
    def test_blocks_with_an_unusual_counter(self, tfev, counter):
        rows = "".join(f"{model},{x},0.5\n" for model in "ab" for x in (5, 10, 15, 20))
        curve = [(5, 0.5), (10, 0.5), (15, 0.5), (20, 0.5)]
        assert imported(tfev, f"model,{counter},r\n" + rows) == {"a:r": curve, "b:r": curve}

    def test_a_run_and_a_tag_before_the_steps(self, tfev):
        table = "model,metric,10,20,30\na,r,0.5,0.25,0.125\nb,r,1,2,3\n"
        assert imported(tfev, table) == {"a:r": CURVE, "b:r": [(10, 1), (20, 2), (30, 3)]}

    def test_two_columns_together(self, tfev):
        rows = "".join(f"{a},{seed},{step},0.5\n" for a in "ab" for seed in (0, 1) for step in (0, 5))
        assert sorted(imported(tfev, "algo,seed,step,r\n" + rows)) == ["a/0:r", "a/1:r", "b/0:r", "b/1:r"]

    @pytest.mark.parametrize(
        "table",
        [
            "step,host,x\n1,a,1\n2,a,1\n3,a,1\n4,a,1\n3,b,1\n4,b,1\n5,b,1\n",  # Resumed.
            "step,phase,x\n1,warm,1\n2,warm,1\n3,main,1\n",  # No step repeats.
            "step,mode,x,y\n1,train,0.5,\n2,train,0.25,\n2,val,,0.5\n",  # No series repeats a step.
            "step,note,x\n1,a,1\n2,b,1\n1,c,1\n2,d,1\n",  # Each row would be a run.
            "step,x - train,x - val\n1,1,1\n",
        ],
    )
    def test_one_run(self, tfev, table):
        assert not any(":" in name for name in imported(tfev, table))

    def test_a_key_picks_the_tag_of_each_run(self, tfev):
        assert imported(tfev, "Step,1 - r,1 - q,2 - r\n0,1,9,3\n5,2,9,4\n", "--key=r") == TWO_RUNS

    def test_none_keeps_the_whole_names(self, tfev):
        assert list(imported(tfev, "Step,a - r,b - r\n0,1,3\n", "--run-col=none")) == ["a - r", "b - r"]


@pytest.mark.parametrize(
    "table",
    [
        "loss,env_frames\n0.5,10\n0.25,20\n0.125,30\n",
        "loss,nUpdates\n0.5,10\n0.25,20\n0.125,30\n",
        "t,loss\n10,0.5\n20,0.25\n30,0.125\n",
        "Epoch,loss\n10/30,0.5\n20/30,0.25\n30/30,0.125\n",
        "step,loss\n10,[0.5]\n20,[0.25]\n30,[0.125]\n",
        "metric,10,20,30\nloss,0.5,0.25,0.125\n",
        "metric,epoch_10,epoch_20,epoch_30\nloss,0.5,0.25,0.125\n",
        "Results\n```\nmetric,10,20,30,\nloss,0.5,0.25,0.125,\n```\n",
        json.dumps([{"history": [{"step": str(x), "loss": str(y)} for x, y in CURVE]}]),
        "loss,TimestepsSoFar\n0.5,10\n0.25,20\n0.125,30\n",
        "iter,loss\n[10/30],0.5\n[20/30],0.25\n[30/30],0.125\n",
        "checkpoint,loss\ncheckpoint-10,0.5\ncheckpoint-20,0.25\ncheckpoint-30,0.125\n",
        "step,loss\n10,tensor([0.5])\n20,array([0.25])\n30,**0.125**\n",
        json.dumps({"hosts": [{"name": "a", "rows": [{"step": x, "loss": y} for x, y in CURVE]}]}),
        json.dumps([{"metric": "loss", "values": [{"step": x, "value": y} for x, y in CURVE]}]),
        json.dumps([{"loss": [[JAN_31 + x, x, y] for x, y in CURVE]}]),
        "step,10,20,30\nloss,0.5,0.25,0.125\n",
        lines(*({"loss": y, "global_step/max_steps": f"{x}/30"} for x, y in CURVE)),
        lines(*({"loss": [y], "step": [x]} for x, y in CURVE)),
        lines({"tag": "loss", "points": {"steps": [10, 20], "values": [0.5, 0.25]}},
              {"tag": "loss", "points": {"steps": [30], "values": [0.125]}}),
        '[{"name": "loss", "x": [10, 20, 30], "y": [0.5, 0.25, 0.125]}]',
    ],
)  # fmt: skip
def test_one_curve(tfev, table):
    assert imported(tfev, table) == {"loss": CURVE}


class TestCounters:
    def test_a_headerless_first_column(self, tfev):
        assert imported(tfev, "10 0.5\n20 0.25\n30 0.125\n") == {"column2": CURVE}

    def test_a_headerless_first_column_with_its_total(self, tfev):
        assert imported(tfev, "10/99 0.5\n20/99 0.25\n30/99 0.125\n") == {"column2": CURVE}

    def test_one_that_is_finer_than_the_epoch(self, tfev):
        found = imported(tfev, "epoch,batch_num,x\n0,1,1\n0,2,2\n0,3,3\n1,1,4\n1,2,5\n1,3,6\n")
        assert found["x"] == [(n, n) for n in range(1, 7)]

    def test_steps_within_episodes(self, tfev):
        found = imported(tfev, "episode,step,x\n0,1,1\n0,2,2\n0,3,3\n1,1,4\n1,2,5\n")
        assert found["x"] == [(n, n) for n in range(1, 6)]

    def test_validation_has_its_own_count(self, tfev):
        epoch = [("train", 50), ("train", 100), ("val", 20)]
        found = imported(
            tfev, lines(*({"mode": m, "epoch": e, "iter": i, "x": 0.5} for e in (1, 2, 3) for m, i in epoch))
        )
        assert [step for step, _ in found["train:x"]] == [50, 100, 150, 200, 250, 300]
        assert [step for step, _ in found["val:x"]] == [20, 40, 60]

    def test_settings_above_steps_in_lists(self, tfev):
        rows = [{"step": "PARAMETER", "lr": 1}, {"step": [0, 1], "x": 2}, {"step": [0, 2], "x": 3}]
        assert imported(tfev, lines(*rows), note="left out 1 row before")["x"] == [(1, 2), (2, 3)]

    def test_a_growing_file_waits_until_the_counter_shows(self, tfev):
        for count in range(1, 4):
            tfev("import", save("".join(f"{x} {y}\n" for x, y in CURVE[:count])), "-o", "log", "--new-only")
        assert all_scalars("log") == {"column2": CURVE}

    @pytest.mark.parametrize("table", ["mem,x\n100,0.5\n101,0.5\n105,0.5\n", "fold,x\n1,0.5\n2,0.5\n3,0.5\n"])
    def test_not_every_rising_column_is_one(self, tfev, table):
        assert imported(tfev, table)["x"] == [(0, 0.5), (1, 0.5), (2, 0.5)]

    def test_an_epoch_and_a_step_in_a_list(self, tfev):
        rows = [{"step": step, "x": 1} for step in ([0, 10], [0, 20], [1, 10])]
        found = imported(tfev, lines(*rows, {"step": [1], "val": 2}))
        assert (found["x"], found["val"]) == ([(10, 1), (20, 1), (30, 1)], [(30, 2)])


class TestLists:
    VECTORS = lines({"step": 1, "t": 9, "learn": [1, 2]}, {"step": 2, "t": 9, "learn": [3, 4]})

    def test_a_warning_says_how_to_get_them(self, tfev):
        found = imported(tfev, self.VECTORS, note='4 of 6 numbers are left out; --key "learn/*"')
        assert list(found) == ["t"]

    def test_the_advice_works(self, tfev):
        found = imported(tfev, self.VECTORS, "--key=learn/*")
        assert found == {"learn/0": [(1, 1), (2, 3)], "learn/1": [(1, 2), (2, 4)]}

    def test_lists_of_objects(self, tfev):
        table = lines(*({"step": step, "t": 9, "gpus": [{"w": step}, {"w": 5}]} for step in (1, 2)))
        imported(tfev, table, note='4 of 6 numbers are left out; --key "gpus/*"')
        tfev("import", "loss.txt", "--key=gpus/*", "-o", "other")
        assert all_scalars("other") == {"gpus/0/w": [(1, 1), (2, 2)], "gpus/1/w": [(1, 5), (2, 5)]}

    def test_two_histories_in_a_row(self, tfev):
        row = {"fit": [{"step": 1, "r": 2}], "val": [{"step": 3, "r": 4}]}
        assert imported(tfev, json.dumps([row])) == {"fit/r": [(1, 2)], "val/r": [(3, 4)]}

    def test_a_matrix_is_no_series(self, tfev):
        assert imported(tfev, lines(*[{"x": 1, "m": [[1, 2], [3, 4], [5, 6]]}] * 2)) == {
            "x": [(0, 1), (1, 1)]
        }

    def test_key_offers_no_name_that_it_cannot_import(self, tfev):
        assert "did you mean" not in refused(tfev, self.VECTORS, "--key=learns")

    def test_lists_of_changing_length_are_no_series(self, tfev):
        assert list(imported(tfev, lines({"x": 1, "ids": [1]}, {"x": 2, "ids": [1, 2]}))) == ["x"]

    def test_a_run_in_each_row_without_steps(self, tfev):
        found = imported(
            tfev, lines({"seed": 1, "lr": 0.1, "r": [1, 2]}, {"seed": 2, "lr": 0.1, "r": [3, 4]})
        )
        assert found == {"1:r": [(0, 1), (1, 2)], "2:r": [(0, 3), (1, 4)]}

    def test_histograms_in_a_summary_are_no_curves(self, tfev):
        histogram = {"values": [1, 4], "bins": [-1, 0, 1]}
        summary = {"w": histogram, "b": histogram, "loss": 0.5, "_timestamp": JAN_31, "_step": 7}
        assert imported(tfev, json.dumps(summary), note='left out: "w", "b"') == {"loss": [(7, 0.5)]}
        assert times("log") == [JAN_31]


SAR = """Linux 6.1.0 (box) \t01/31/24 \t_x86_64_\t(2 CPU)

11:59:58 PM     CPU     %user     %idle
11:59:59 PM     all      1.50     98.50
11:59:59 PM       0      3.00     97.00

11:59:59 PM     CPU     %user     %idle
12:00:00 AM     all      2.50     97.50
12:00:00 AM       0      5.00     95.00

Average:        CPU     %user     %idle
Average:        all      2.00     98.00
"""
VMSTAT = """procs -----memory----- -----timestamp-----
 r  b   swpd   free  buff                 UTC
 0  0      0   9000   200 2024-01-31 00:00:00
"""
PIDSTAT = """Linux 6.1.0 (box) \t01/31/24 \t_x86_64_\t(2 CPU)

00:00:00      PID    %usr %system  Command
00:00:01       14    1.00    0.00  python train.py --lr 3
00:00:01       15    2.00    0.00  python train.py --lr 4
"""
DF = """Wed Jan 31 00:00:0{0} UTC 2024
Filesystem      Size  Used Avail Use% Mounted on
tmpfs           252G   21G   76G  2{0}% /run
tmpfs            12G     0   12G   0% /dev/shm
"""
FREE = """               total        used        free      shared
Mem:            23Gi       68{0}Mi        22Gi        13Mi
Swap:             0B          0B          0B

"""
IOSTAT = """avg-cpu:  %user   %nice   %idle
           {0}.00    0.00   75.00

Device             tps    kB_read/s    kB_wrtn/s    kB_read
vda               {0}.50         0.00         0.00          0

"""


class TestReports:
    def test_sar(self, tfev):
        found = imported(tfev, SAR, "--key=%user", note="passed over 2 lines of totals")
        assert found == {"all:%user": [(0, 1.5), (1, 2.5)], "0:%user": [(0, 3), (1, 5)]}
        assert times("log/all") == [JAN_31 + 86399, JAN_31 + 86400]

    def test_an_ambiguous_date_in_the_banner_is_not_guessed(self, tfev):
        imported(tfev, SAR.replace("01/31", "01/05"), "--time-col=none")
        assert "give --date-order" in tfev("import", "loss.txt", "-o", "other").err

    def test_vmstat(self, tfev):
        found = imported(tfev, VMSTAT + VMSTAT.replace("9000", "8999"), env={"TZ": "EST5"})
        assert list(found) == ["r", "b", "swpd", "free", "buff"]
        assert found["free"] == [(0, 9000), (1, 8999)]
        assert set(times("log")) == {JAN_31}

    def test_pidstat(self, tfev):
        assert imported(tfev, PIDSTAT, "--key=%usr") == {"14:%usr": [(0, 1)], "15:%usr": [(0, 2)]}

    def test_df(self, tfev):
        found = imported(tfev, DF.format(1) + DF.format(2), "--key=Use%")
        assert found == {"run:Use%": [(0, 21), (1, 22)], "dev/shm:Use%": [(0, 0), (1, 0)]}
        assert times("log/run") == [JAN_31 + 1, JAN_31 + 2]

    def test_free(self, tfev):
        found = imported(tfev, FREE.format(1) + FREE.format(2), "--key=used")
        assert found == {"Mem:used": [(0, 681), (1, 682)], "Swap:used": [(0, 0), (1, 0)]}

    def test_a_unix_time_above_each_table(self, tfev):
        imported(tfev, f"{JAN_31}\n{FREE.format(1)}{JAN_31 + 5}\n{FREE.format(2)}", "--key=used")
        assert times("log/Mem") == [JAN_31, JAN_31 + 5]

    def test_a_narrow_table_above_a_longer_one(self, tfev):
        report = (
            IOSTAT.replace("   %idle", " %system").rstrip()
            + "\nvdb               7.00         0.00         0.00          0\n\n"
        )
        found = imported(tfev, report.format(1) + report.format(2), "--key=%user", "--key=tps")
        assert found == {
            "%user": [(0, 1), (1, 2)],
            "vda:tps": [(0, 1.5), (1, 2.5)],
            "vdb:tps": [(0, 7), (1, 7)],
        }

    def test_each_process_in_several_tables(self, tfev):
        report = "".join(
            f"00:00:0{t}  PID  {name}  CPU  Command\n"
            f"00:00:0{t + 1}   14  {t}.50    0  a\n00:00:0{t + 1}   15  {t}.25    0  b\n\n"
            for t in (0, 1)
            for name in ("%usr", "%MEM")
        )
        found = imported(tfev, report, "--key=%*")
        assert found["14:%usr"] == found["14:%MEM"] == [(0, 0.5), (1, 1.5)]
        assert found["15:%usr"] == found["15:%MEM"] == [(0, 0.25), (1, 1.25)]

    def test_averages_in_another_language(self, tfev):
        found = imported(tfev, SAR.replace("Average:", "Durchschn.:"), "--key=%user")
        assert found["all:%user"] == [(0, 1.5), (1, 2.5)]

    def test_a_date_before_every_line(self, tfev):
        report = ["procs ---memory---", " r  b  free", " 0  0  9000", " 1  0  8999"] * 2
        found = imported(
            tfev, "".join(f"2024-01-31 00:00:0{i} {line}\n" for i, line in enumerate(report)), "--key=free"
        )
        assert found == {"free": [(0, 9000), (1, 8999), (2, 9000), (3, 8999)]}
        assert times("log") == [JAN_31 + i for i in (2, 3, 6, 7)]

    def test_a_date_between_rules(self, tfev):
        imported(
            tfev, "".join(f"=== 2024-01-31 00:00:0{i} ===\n{FREE.format(i)}" for i in (1, 2)), "--key=used"
        )
        assert times("log/Mem") == [JAN_31 + 1, JAN_31 + 2]

    def test_a_first_column_with_a_space(self, tfev):
        report = DF.format(1) + "map auto_home     0     0     0 100% /home\n"
        assert imported(tfev, report, "--key=Use%")["home:Use%"] == [(0, 100)]

    def test_two_tables_of_one_width(self, tfev):
        report = "avg-cpu:  %user   %nice   %idle\n  {0}.00  0.00  75.00\n\n"
        report += "Device:  tps  read\nsda  {0}.50  0\nsdb  7  0\n\n"
        found = imported(tfev, report.format(1) + report.format(2))
        assert (found["%user"], found["sda:tps"]) == ([(0, 1), (1, 2)], [(0, 1.5), (1, 2.5)])

    def test_two_tables_in_turn(self, tfev):
        found = imported(tfev, IOSTAT.format(1) + IOSTAT.format(2))
        assert (found["%user"], found["tps"]) == ([(0, 1), (1, 2)], [(0, 1.5), (1, 2.5)])


@pytest.mark.parametrize(
    ("table", "note"),
    [
        ("step,loss\n10,0.5\n20,0.25\nTotal,0.75\n", "1 line of totals or averages, the first at line 4"),
        ("name,step,loss\na,10,0.5\na,20,0.25\nTotal,,0.75\n", "1 line of totals"),
        ("step,loss,note\n10,0.5,\n20,0.25,\n,0.75,Total\n", "1 line of totals"),
        ("step,loss\n10,0.5\n20,0.25\n,0.75\n", "1 line of totals"),
        ("step,loss\n10,0.5\n20,0.25\nAll,0.375\nTotal (2 rows),0.75\n", "2 lines of totals"),
        ("loss,step\n0.5,10\n0.25,20\n0.375,Average\n", "1 line of totals"),
        ("~~~\nstep,loss\n10,0.5\n20,0.25\n~~~\n", "Markdown"),
        ("| step | loss |\n|--|--|\n| 10 | 0.5 |\n| 20 | 0.25 |\n\nIt took 2 days.\n", "passed over 1 line"),
        ("step,loss\n10,0.5 \u00b1 0.1\n20,0.25 +/- 0.1\n", "the spread after each number is left out"),
        ("```csv\nstep,loss\n10,0.5\n20,0.25\n```\nThat is all.\n", "2 lines of Markdown"),
        ('```json\n[{"step": 10, "loss": 0.5},\n{"step": 20, "loss": 0.25}]\n```\n', "Markdown fence"),
    ],
)
def test_what_is_no_data_is_passed_over(tfev, table, note):
    assert imported(tfev, table, note=note) == LOSS


def test_a_row_without_a_step_that_is_no_total_is_refused(tfev):
    assert "no step" in refused(tfev, "step,loss\n10,0.5\n20,0.25\n,0.7\n")


@pytest.mark.parametrize(
    ("table", "tags"),
    [
        ("algo,ppo,ppo\nseed,0,1\nstep,,\n10,0.5,1\n20,0.25,2\n", ["ppo/0", "ppo/1"]),
        ("Results\n,,r,r\n,,mean,std\nalgo,step,,\nppo,10,0.5,1\nppo,20,0.25,2\n", ["r/mean", "r/std"]),
    ],
)
def test_the_levels_of_a_pandas_header(tfev, table, tags):
    assert imported(tfev, table) == {tags[0]: LOSS["loss"], tags[1]: [(10, 1), (20, 2)]}


def test_a_metric_called_total_is_kept(tfev):
    assert imported(tfev, "tag,value\npart,1\ntotal,2\n") == {"part": [(0, 1)], "total": [(0, 2)]}


class TestAdvice:
    def test_rows_before_the_first_step(self, tfev):
        table = lines({"x": 1}, {"x": 2}, {"best": 3, "step": 2})
        imported(tfev, table, note="2 of 3 numbers are left out; --step-col none")

    def test_the_numbers_outside_the_lists(self, tfev):
        table = json.dumps({"a": 1, "b": 2, "c": 3, "shape": [4, 5]}, indent=1)
        imported(tfev, table, note="3 of 5 numbers are left out; --format jsonl")
        tfev("import", "loss.txt", "--format=jsonl", "-o", "other")
        assert all_scalars("other") == {"a": [(0, 1)], "b": [(0, 2)], "c": [(0, 3)]}

    def test_no_run_is_advised_for_each_row(self, tfev):
        table = "step,file,x\n" + "".join(f"{i // 2},{i}.png,0.5\n" for i in range(40))
        assert "--run-col" not in tfev("import", save(table), "-o", "log").err

    def test_the_other_columns_of_a_long_table(self, tfev):
        table = "step,metric,value,std,low\n1,a,1,0.5,0.5\n1,b,2,0.25,0.5\n"
        imported(tfev, table, note='4 of 6 numbers are left out; --key "std"')
        tfev("import", "loss.txt", "--key=std", "-o", "other")
        assert all_scalars("other") == {"a:std": [(1, 0.5)], "b:std": [(1, 0.25)]}

    @pytest.mark.parametrize(
        ("table", "option"),
        [("a,b\n1,2,3\n4,5,6\n7,8,9\n", "--columns"), ("step,x\n0.5,1\n1.5,1\n2,1\n", "--step-col")],
    )
    def test_skip_bad_is_not_advised_if_it_would_drop_most(self, tfev, table, option):
        message = refused(tfev, table)
        assert option in message
        assert "--skip-bad" not in message


def test_a_row_of_tags_of_every_length_fills_several_events(tfev):
    names = [f"{i}_" + "x" * (i % 140) for i in range(1000)]
    rows = [["step", *names], *([step, *range(step, step + 1000)] for step in (1, 2))]
    found = imported(tfev, "".join(",".join(map(str, row)) + "\n" for row in rows))
    assert found == {name: [(1, i + 1), (2, i + 2)] for i, name in enumerate(names)}
