"""The commands that meet faults, and their inputs. These are small, since each call costs a run."""

import gzip
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
from trial import run

WRITERS = Path(__file__).resolve().parent.parent / "data" / "writers"
CHECKPOINTS = WRITERS.parent / "checkpoints"
PLUGINS = WRITERS.parent / "plugins"
TRACKER_CASES = WRITERS.parent.parent / "fuzz" / "cases"

# These add to a run. When they fail they leave nothing, but for the rows that came down a pipe.
APPENDING = {"scalar", "text", "hparams", "import", "histogram", "image", "summarize"}
APPENDING |= {"audio", "pr-curve", "embedding"}

# "COMMAND < FILE" sends the file through a pipe.
SCENARIOS = [
    "help dump",
    "scalar loss=3 acc=1 -o runs/a",
    "scalar --ema 0.9 loss=3 -o new/run",
    "scalar - -o runs/a < lines.txt",
    "scalar loss=3 -o -",
    "text notes lines.txt -o runs/a",
    "text notes large.txt.gz -o runs/a",  # Enough to wait in a file, and to get the run an index.
    "text notes large.txt.gz -o -",
    "hparams hparams.json -o new",
    "hparams hparams.yaml -o new",
    "import table.csv -o runs/a",
    "import - --new-only -o runs/a < table.jsonl",
    "import history.json series.npz -o new",
    "import long.csv -o runs",
    "import events.jsonl -o new",
    "import table.csv --dry-run",
    "import train.log -o new",
    "import train.log --new-only -o new",
    "import - -o new < train.log",
    "import train.log --pattern 'step {step} loss {loss}' --dry-run",
    "histogram numbers.txt --buckets 3 -o runs/a",
    "histogram - -o new < step-1.npz",
    "image step-1.npz --key pictures --montage -o runs/a",
    "summarize -j2 step-1.npz step-2.npz --rule '(W)=histogram,rms' -o runs/a",
    "summarize step-1.npz step-2.npz --key W --across-files --stats mean --check-numerics -o new",
    "import mlruns --new-only -o mirror",
    "dump wandb --system-stats",
    "dump - < mlflow.db",
    "summarize sharded --against sharded/one.safetensors --stats cosine -f csv",
    "histogram views-legacy.pt --key row -o new",
    "histogram halves.npy -o new",
    "check sharded",
    "check numpy-protocol5.pt.gz tar.pt",
    "diff bare.pt sharded/one.safetensors",
    "audio wave.npy --rate 8000 -o new",
    "pr-curve scores.csv --labels y --scores p --step-col step -o new",
    "embedding step-1.npz --key W --metadata labels.csv -o new",
    "embedding step-1.npz --key W -o plugins",
    "inspect runs",
    "inspect -j2 damaged resumed --by file -f json",
    "inspect - --overlap last < log.gz",
    "dump runs damaged",
    "dump logs.zip logs.tar",
    "dump - < logs.tar.gz",
    "merge logs.tar.zst -r a -o out",
    "dump -j2 resumed --overlap purge --last 2 -f table",
    "dump resumed --wide",
    "dump - --follow < log.gz",
    "dump runs -k hparams,text -f jsonl",
    "dump runs --derive 'a=exp(loss)' --derive 'b=a - acc'",
    "dump - --follow --derive 'a=cumsum(l*)' --derive 'b=a / first(a)' < log.gz",
    "dump runs -f events",
    "dump runs -f npz",
    "dump runs --hparams -f parquet",
    "dump runs --wide --wall-time --hparams",
    "dump runs --last 1 -f prometheus",
    "compare runs -f parquet",
    "compare runs -f prometheus",
    "verify runs damaged",
    "verify --lint resumed",
    "get runs/a 'median(loss)' 'hparam(optimizer)'",
    "get runs/a 'mean(rolling(loss * 2, 2), last=50%)' 'at(loss, first_step(loss - acc > 0))'",
    "check runs -e 'max(loss - baseline(loss)) <= 0' --baseline runs/b",
    "check runs --finite --rules gate.rules --baseline long.csv -f junit",
    "check resumed --no-spikes --no-plateau -f json",
    "diff runs/a runs/b --rtol 'loss=0.1'",
    "diff runs/a runs/a --x acc --align interp --smooth",
    "compare runs --sort loss --where 'lr > 0' -e 'max(*)'",
    "compare trials -e 'hparam(lr)'",
    "compare trials --by lr -e 'best: min(*loss)' --where 'n > 0' --sort best --digits 2 -f latex",
    "watch runs/a --when 'loss > 0' --once -- true",
    "plot runs media --smooth",
    "plot trials --by lr --sort 'hparam(lr)' --top 1",
    "plot sharded sharded --top 1",
    "plot runs --tag loss --band sd --overlay -o old.svg",
    "report runs/b -e 'max(loss)<1' --baseline runs/b -o gate.html",
    "report runs/a media -e 'count(*) > 0' -o report.html",
    "merge runs/a runs/b --concat -o out",
    "merge runs damaged --flatten -o -",
    "edit runs --rename loss=cost --max-points 2 --split-by kind -o deep/out",
    "edit resumed --overlap resume --shift-steps 1 --in-place",
    "edit --undo edited",
    "edit runs/b --steps 1: --in-place --no-backup",
    "edit runs/b --split-by writer --resample 1h --thin 'l*' -o out",
    "edit runs/a --derive 'ppl=exp(loss)' -o out",
    "edit runs/a --derive 'ppl=exp(loss)' --in-place",
    "merge plugins --flatten --rename-regex ^=x/ -o out",
    "repair damaged -o out",
    "repair damaged --in-place",
    "reduce runs --op mean,median -o out",
    "reduce runs --align interp -f csv",
    "reduce runs --x acc -o out",
    "reduce trials --by lr --op sum,ci95 -f csv",
    "edit trials/b --fold --overlap purge -o -",
    "extract media -o out",
    "extract media --per-step -o out",
]

SET_UP = [
    "hparams --time 1 lr=0.1 optimizer=adam -o runs/a",
    "scalar --time 1 loss=2 acc=0.5 -o runs/a",
    "scalar --time 2 loss=1 -o runs/a",
    "text --time 2 notes lines.txt -o runs/a",
    "hparams --time 1 lr=0.2 -o runs/b",
    "scalar --time 1 loss=4 -o runs/b",
    "scalar --time 1 loss=2 -o trials/a",
    "scalar --time 1 loss=3 -o trials/a/loss_val",
    "hparams --time 1 lr=0.1 optimizer=adam -o trials/a/1798166200.5",
    "scalar --time 1 loss=1 -o trials/a/1798166200.5",
    "hparams --time 1 lr=0.1 -o trials/b",
    "scalar --time 1 loss=4 -o trials/b/train",
    "image --time 1 step-1.npz --key pictures --max-images 1 -o media",
    "histogram --time 1 numbers.txt -o media",
    "text --time 1 notes lines.txt -o media",
]


def make_trackers(top: Path) -> None:
    run = "mlruns/0/0123456789abcdef0123456789abcdef"
    files = {
        "wandb/run-1/run-a.wandb": (TRACKER_CASES / "wandb" / "every-kind").read_bytes(),
        "wandb/latest-run/run-a.wandb": (TRACKER_CASES / "wandb" / "every-kind").read_bytes()[:-9],
        "mlflow.db": (TRACKER_CASES / "mlflow" / "database").read_bytes(),
        "mlruns/0/meta.yaml": b"experiment_id: 0\nname: exp\n",
        f"{run}/meta.yaml": b"run_id: a\nexperiment_id: 0\nstart_time: 1000\n",
        f"{run}/tags/mlflow.runName": b"name",
        f"{run}/params/lr": b"0.1",
        f"{run}/metrics/val/acc": b"1000 0.5 0\nbad\n2000 0.75 1\n",
    }
    for name, content in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_bytes(content)


def make_checkpoints(top: Path) -> None:
    for name in ["views-legacy.pt", "bare.pt", "tar.pt"]:
        shutil.copy(CHECKPOINTS / name, top)
    header = json.dumps({"w": {"dtype": "U8", "shape": [2], "data_offsets": [0, 2]}}).encode()
    (top / "numpy-protocol5.pt.gz").write_bytes(
        gzip.compress((CHECKPOINTS / "numpy-protocol5.pt").read_bytes())
    )
    (top / "sharded").mkdir()
    (top / "sharded/one.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + b"\1\2")
    (top / "sharded/model.safetensors.index.json").write_text('{"weight_map": {"w": "one.safetensors"}}')


def make_inputs(top: Path) -> None:
    files = {
        "lines.txt": "loss 0.5\nacc=0.75\n",
        "hparams.json": json.dumps({"lr": 0.1, "model": {"layers": [1, 2], "name": "mlp"}}),
        "hparams.yaml": "a: &a {lr: 1e-3}\nb:\n  <<: *a\n  at: !!python/object/apply:pathlib.Path [x, y]\n",
        "table.csv": 'step,loss,"val ""acc""",note\n5,0.5,37 %,a\n6,0.25,,b\n',
        "table.jsonl": '{"step": 1, "loss": 0.5}\n{"step": 7, "val": {"acc": NaN}}\n',
        "history.json": json.dumps({"epoch": [0, 1], "loss": [0.5, 0.4]}),
        "long.csv": "run,tag,step,wall_time,value\na,loss,5,9,1\nc,loss,0,9,2\n",
        "events.jsonl": '{"wall_time": 9, "summary": {"value": [{"tag": "x", "simple_value": 1}]}}\n',
        "gate.rules": "low: last(loss) <= baseline(max(loss))\n",
        "train.log": "".join(f"epoch {n}\nstep 1 loss 0.{n} (0.5)\n a  acc\n 1 0.{n}\n" for n in (1, 2)),
        "numbers.txt": "1 2 3\n4 5 6\n",
        "scores.csv": "step,y,p\n1,1,0.5\n2,0,0.5\n",
        "labels.csv": "word,count\na,1\nb,2\nc,3\n",
        "old.svg": "<svg/>",
    }
    for name, text in files.items():
        (top / name).write_text(text)
    (top / "large.txt.gz").write_bytes(gzip.compress(b"x" * 600_000))
    np.savez(top / "series.npz", step=[1, 2], lr=[0.1, 0.2])
    np.savez(top / "step-1.npz", W=np.eye(3), pictures=np.zeros((2, 5, 6, 3), np.uint8))
    np.savez_compressed(top / "step-2.npz", W=np.full((3, 3), np.nan))
    make_trackers(top)
    np.save(top / "wave.npy", [0.5, -0.5])
    np.save(top / "halves.npy", np.ones(1 << 16, "f2"))  # Enough for their bit patterns to be counted.
    make_checkpoints(top)
    for command in SET_UP:
        outcome = run(shlex.split(command), top, b"")
        assert outcome.status == 0, outcome.err

    shutil.copytree(WRITERS / "resumed" / "purge_step", top / "resumed")
    for case in ["projector", "profile", "custom-scalars", "mesh/a", "hparams-rename/a"]:
        shutil.copytree(PLUGINS / case, top / "plugins", dirs_exist_ok=True)
    log = next((top / "runs" / "a").glob("*tfevents*")).read_bytes()
    (top / "log.gz").write_bytes(gzip.compress(log))
    for archive in (WRITERS.parent / "archives").glob("logs.*"):
        shutil.copyfile(archive, top / archive.name)
    for name in ["a/1.tfevents", "b/1.tfevents", "b/2.tfevents"]:
        (top / "edited" / name).parent.mkdir(parents=True, exist_ok=True)
        (top / "edited" / name).write_bytes(log * 2)
        (top / "edited" / name.replace("tfevents", "tfev-backup")).write_bytes(log)
    (top / "damaged").mkdir()
    (top / "damaged" / "events.out.tfevents.1").write_bytes(log[:20] + b"?" + log[21:-3])
