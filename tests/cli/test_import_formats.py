"""One small series, in the formats that frameworks write and as people save them."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

from support.tables import LOSS, all_scalars, imported, refused, times

CSV = "step,loss\n10,0.5\n20,0.25\n"
JSONL = '{"step": 10, "loss": 0.5}\n{"step": 20, "loss": 0.25}\n'

# Each is LOSS and nothing else.
SAME = {
    "csv": CSV,
    "tsv": CSV.replace(",", "\t"),
    "tsv with spaces in cells": "step\ttime stamp\tloss\n10\t2024-01-31 10:00\t0.5\n"
    "20\t2024-01-31 11:00\t0.25\n",
    "semicolons": "sep=;\nstep;loss\n10;0,5\n20;2,50E-01\n;\n",
    "aligned": "step   loss\n  10    0.5\n  20   0.25\n",
    "markdown": "|    | step | loss |\n|---:|:-:|-:|\n|  0 |   10 | 0.5 |\n|  1 |   20 | 0.25 |\n",
    "padded": "    step,      loss\n      10,       0.5\n      20,      0.25\n",
    "quoted": '"step","loss","note"\n"10","0.5","a,""b""\nc"\n"20","0.25",""',
    "titles": "Results of the third run\n\n# by me\nstep,loss\n\n10,0.5\n# pause\n,\n20,0.25\n",
    "title as wide as the table": "Training log\nstep loss\n10 0.5\n20 0.25\n",
    "groups above the header": "Details,Values,\ntag,step,value\nloss,10,0.5\nloss,20,0.25\n",
    "units row": "step,loss\n(count),(nats)\n10,0.5\n20,0.25\n",
    "trailing delimiter": CSV.replace("\n", ",\n"),
    "trailing delimiter in rows": "step,loss\n10,0.5,\n20,0.25,\n",
    "no last line end": CSV.strip(),
    "cut within a number": CSV + "30,1e-",
    "cut within a row": CSV + "3",
    "cut within a date": "step,loss,time\n10,0.5,2024-01-31\n20,0.25,2024-01-31\n30,1,2024-0",
    "restarted": "step,loss\n10,0.5\n\ufeffstep,loss\n20,0.25\n",
    "restarted with other columns": "step,loss\n10,0.5\nloss,step,mode\n0.25,20,a\n",
    "R write.csv": '"","epoch","loss"\n"1",10,0.5\n"2",15,NA\n"3",20,0.25\n',
    "R write.csv2": '"";"epoch";"loss"\n"1";10;0,5\n"2";20;0,25\n',
    "R write.table": '"epoch" "loss"\n"1" 10 0.5\n"2" 20 0.25\n',
    "fastai": "epoch,loss,time\n10,0.5,00:12\n20,0.25,01:11\n",
    "CatBoost": "iter\tloss\n10\t0.5\n20\t0.25\n",
    "DVCLive": "timestamp\tstep\tloss\n1700000000000\t10\t0.5\n1700000001000\t20\t0.25\n",
    "MLflow export": "run_id,key,value,step,timestamp\nab,loss,0.5,10,1700000000000\n"
    "ab,loss,0.25,20,1700000001000\n",
    "MLflow metric file": "1700000000000 0.5 10\n1700000001000 0.25 20\n",
    "Neptune": "10.0,1700000000000,0.5\n20.0,1700000001000,0.25\n",
    "json lines": JSONL,
    "json lines with comments": "// log\n" + JSONL + "\n# end\n",
    "json lines with a preamble": '{"seed": 1, "host": "a"}\n' + JSONL,
    "json lines, cut": JSONL + '{"step": 30, "loss": 0.1',
    "json objects": JSONL.replace(", ", ",\n "),
    "json rows": '[\n{"step": 10, "loss": 0.5},\n{"step": 20, "loss": 0.25}\n]',
    "rows under a key": '{"best": 1, "sizes": [1, 2, 3],'
    '"log": [{"step": 10, "loss": 0.5}, {"step": 20, "loss": 0.25}]}',
    "object of lists": '{"epoch": [10, 20], "loss": [0.5, 0.25]}',
    "numbers in quotes": '{"epoch": ["10", "20"], "loss": ["0.5", "0.25"]}',
    "triples": "[[1700000000, 10, 0.5], [1700000001, 20, 0.25]]",
    "triples by tag": '{"loss": [[1700000000, 10, 0.5], [1700000001, 20, 0.25]]}',
    "pairs by tag": '{"loss": [[10, 0.5], [20, 0.25]]}',
    "W&B history": '{"loss": 0.5, "_step": 10, "_timestamp": 1.7e9}\n'
    '{"loss": 0.25, "_step": 20, "_timestamp": 1.8e9}\n',
    "Comet": '[{"metricName": "loss", "metricValue": "0.5", "step": 10},'
    '{"metricName": "loss", "metricValue": "0.25", "step": 20}]',
    "Sacred": '{"loss": {"steps": [10, 20], "timestamps": ["2024-01-31", "2024-02-01"],'
    '"values": [0.5, 0.25]}}',
    "Megatron list": '{"loss": {"start_step": 10, "step_interval": 10, "values": [0.5, 0.25]}}',
    "Megatron map": '{"loss": {"start_step": 10, "step_interval": 10, "values": {"10": 0.5, "20": 0.25}}}',
    "logfmt": "Starting\nINFO step=10 loss=0.5 mode=a\nINFO step=20 loss=0.25 mode=a\n",
    "XGBoost output": "[10]\tloss:0.5\n[20]\tloss:0.25\n",
    "Keras output": "Epoch 10/20\n5/5 - 1s - loss: 0.5\nEpoch 20/20\n5/5 - 1s - loss: 0.25\n",
    "Megatron output": " iteration   10/  20 | loss: 5.0E-01 |\n iteration   20/  20 | loss: 2.5E-01 |\n",
    "nanoGPT output": "iter 10: loss 0.5\niter 20: loss 0.25\n",
    "json lines below a title": "Starting\n" + JSONL,
    "settings above the table": "Run,3\nDate,2024-01-31\nstep,loss,mode\n10,0.5,a\n20,0.25,a\n",
    "Python dicts": "{'loss': 0.5, 'step': 10}\n{'loss': 0.25, 'step': 20}\n",
    "fairseq output": '2024-01-31 10:00:00 | INFO | train | {"loss": "0.5", "num_updates": "10"}\n'
    '2024-01-31 10:00:09 | INFO | train | {"loss": "0.25", "num_updates": "20"}\n',
}

OTHERS = {
    "Ultralytics": (
        "epoch,time,metrics/mAP50(B)\n1,12.5,0.25\n",
        {"time": [(1, 12.5)], "metrics/mAP50(B)": [(1, 0.25)]},
    ),
    "Stable-Baselines3": (
        "time/iterations,time/total_timesteps,train/loss\n1,2048,\n2,4096,7.5\n",
        {"time/iterations": [(2048, 1), (4096, 2)], "train/loss": [(4096, 7.5)]},
    ),
    "MMEngine": (
        '{"loss": 0.5, "iter": 50, "step": 50}\n{"coco/mAP": 0.25, "step": 1}\n',
        {"loss": [(50, 0.5)], "iter": [(50, 50)], "coco/mAP": [(1, 0.25)]},
    ),
    "fairseq": (
        '{"epoch": 1, "loss": "9.5", "num_updates": "100"}\n{"epoch": 1, "valid_loss": "8.5"}\n',
        {"epoch": [(100, 1), (100, 1)], "loss": [(100, 9.5)], "valid_loss": [(100, 8.5)]},
    ),
    "LLaMA-Factory": (
        '{"current_steps": 10, "total_steps": 99, "eval": null, "epoch": 0.5, "elapsed_time": "0:00:12"}\n',
        {"total_steps": [(10, 99)], "epoch": [(10, 0.5)]},
    ),
    "XGBoost evals_result": ('{"val": {"auc": [0.5, 0.75]}}', {"val/auc": [(0, 0.5), (1, 0.75)]}),
    "CatBoost output": (
        "0:\tlearn: 0.5\tbest: 0.25 (0)\ttotal: 900ms\n1:\tlearn: 0.25\tbest: 0.25 (0)\ttotal: 1.5s\n",
        {"learn": [(0, 0.5), (1, 0.25)], "best": [(0, 0.25), (1, 0.25)], "total": [(0, 900), (1, 1500)]},
    ),
    "names of several words": (
        "step 5 | lm loss: 0.5 | time: 3 ms grad norm: 2\n",
        {"lm loss": [(5, 0.5)], "time": [(5, 3)], "grad norm": [(5, 2)]},
    ),
    "a table with settings in a cell": ("step,config,x\n1,lr=0.1,0.5\n", {"x": [(1, 0.5)]}),
    "nested keys": ('{"step": 1, "a": {"b": {"c": 2}, "ok": true, "d": [1, 2]}}\n', {"a/b/c": [(1, 2)]}),
    "rows beside a setting": ('{"sizes": [64], "log": [{"x": 1}, {"x": 2}]}', {"x": [(0, 1), (1, 2)]}),
    "nvidia-smi": (
        "index, name, utilization.gpu [%]\n0, A100, 37 %\n1, A100, 5 %\n0, A100, 38 %\n1, A100, [N/A]\n",
        {"0:utilization.gpu [%]": [(0, 37), (1, 38)], "1:utilization.gpu [%]": [(0, 5)]},
    ),
    "nvidia-smi with one GPU": (
        "index, utilization.gpu [%]\n0, 37 %\n0, 38 %\n",
        {"index": [(0, 0), (1, 0)], "utilization.gpu [%]": [(0, 37), (1, 38)]},
    ),
    "nvidia-smi dmon": ("# pwr  gtemp\n#   W      C\n   43     35\n", {"pwr": [(0, 43)], "gtemp": [(0, 35)]}),
    "single spaces between numbers": (
        "1 100  0.5\n",
        {"column1": [(0, 1)], "column2": [(0, 100)], "column3": [(0, 0.5)]},
    ),
    "one column with decimal commas": ("x\n0,5\n1,25\n", {"x": [(0, 0.5), (1, 1.25)]}),
    "Excel, German": (
        "Step;Datum;Tokens;Quote\r\n1;31.01.2024 10:00;1.000;12,5%\r\n",
        {"Tokens": [(1, 1000)], "Quote": [(1, 12.5)]},
    ),
    "Excel, American": (
        'Step,Date,Loss,Tokens\r\n"1,000",1/31/2024 1:00 PM,0.5,"1,234"\r\n',
        {"Loss": [(1000, 0.5)], "Tokens": [(1000, 1234)]},
    ),
}

ENCODINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without bom": lambda text: text.encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}

PANDAS = {
    "csv": lambda frame: frame.to_csv(),
    "string": lambda frame: frame.to_string(),
    **{
        orient: lambda frame, orient=orient: frame.to_json(orient=orient)
        for orient in ["split", "index", "columns", "table"]
    },
}
FRAME = pd.DataFrame({"step": [10, 20], "loss": [0.5, 0.25], "val acc": [100, 200]})
IN_FRAME = {**LOSS, "val acc": [(10, 100), (20, 200)]}


@pytest.mark.parametrize("name", SAME)
def test_the_same_series(tfev, name):
    assert imported(tfev, SAME[name]) == LOSS


@pytest.mark.parametrize("name", OTHERS)
def test_other_shapes(tfev, name):
    table, expected = OTHERS[name]
    assert imported(tfev, table) == expected


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("text", [CSV, JSONL], ids=["csv", "jsonl"])
def test_encodings_in_a_file_and_on_stdin(tfev, text, encoding):
    data = ENCODINGS[encoding](text.replace("loss", "précision"))
    tfev("import", "-", "-o", "piped", "--no-sync", stdin=data)
    assert imported(tfev, data) == all_scalars("piped") == {"précision": LOSS["loss"]}


@pytest.mark.parametrize("name", ["MLflow metric file", "Neptune", "DVCLive", "triples", "triples by tag"])
def test_times_are_found_in_any_place(tfev, name):
    imported(tfev, SAME[name])
    assert times("log") == [1700000000, 1700000001]


@pytest.mark.parametrize("writer", PANDAS)
@pytest.mark.parametrize("frame", [FRAME, FRAME.set_index("step")], ids=["column", "index"])
def test_pandas(tfev, frame, writer):
    assert imported(tfev, PANDAS[writer](frame), "-x", "index") == IN_FRAME


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_string(index=False),
        FRAME.to_json(orient="records"),
        FRAME.to_json(orient="records", lines=True),
    ],
)
def test_pandas_without_an_index(tfev, text):
    assert imported(tfev, text) == IN_FRAME


def test_pandas_values_take_columns(tfev):
    assert imported(tfev, FRAME.to_json(orient="values"), "--columns=step,loss,val acc") == IN_FRAME


def test_a_pandas_series(tfev):
    assert imported(tfev, FRAME.set_index("step")["loss"].to_json()) == LOSS


def test_pandas_with_two_levels_of_names(tfev):
    columns = pd.MultiIndex.from_product([["train", "val"], ["loss"]])
    frame = pd.DataFrame([[1, 2]], pd.Index([7], name="step"), columns)
    assert imported(tfev, frame.to_csv()) == {"train/loss": [(7, 1)], "val/loss": [(7, 2)]}


@pytest.mark.parametrize("delimiter", " ,\t")
def test_savetxt(tfev, delimiter):
    out = io.StringIO()
    np.savetxt(out, LOSS["loss"], delimiter=delimiter, header=f"step{delimiter}loss")
    assert imported(tfev, out.getvalue()) == LOSS


def test_options_override_the_content(tfev):
    assert "not valid JSON" in refused(tfev, CSV, "--format=json")
    assert "no numbers" in refused(tfev, CSV, "--format=tsv")
    assert imported(tfev, CSV.replace(",", ":"), "--delimiter=:") == LOSS
