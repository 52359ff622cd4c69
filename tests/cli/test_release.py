"""The guard of the two promises of compatibility: the released binary is the judge of this one.

Statuses, stdout and the files that are written must be the same. The wording on stderr may change. Where a
result of the release was wrong, the command is not listed here, and another test has the right value.
"""

import random
import re
import shlex
import shutil
from pathlib import Path

import pytest

from support import ROOT, corpus
from support import events as ev

SAMPLES = ROOT / "scripts" / "samples"

READING = """
inspect LOG -f csv
inspect LOG -f json --by run
inspect LOG -f tsv --by kind --kind all
inspect LOG -f csv --by file
inspect LOG -f csv --sort count --steps 1:20 -k scalar,histogram,image,audio,text
inspect LOG -f csv --overlap resume -k scalar
dump LOG
dump LOG -f jsonl --kind all
dump LOG -f json --last 2
dump LOG -f markdown --overlap purge --steps 2:
dump LOG -f tsv --overlap last --until 1700000030
dump LOG --overlap error
dump LOG --wide
dump LOG --wide -f jsonl --overlap all --last 3
dump LOG --wide -f json --overlap last -x '*acc*'
dump LOG -f events
dump LOG -f events -k scalar --steps 3:5
dump LOG -f npz
get LOG --shard 1/1000 'count(*) > 1' 'nonfinite(*) == 0' 'mean(*, last=3) <= max(*)'
compare LOG -f csv
compare LOG -f csv -e 'mean(*)' -e 'std(*, last=7)' -e 'sum(*, from=2, to=3000)' -e 'ema(*)'
compare LOG -f csv -e 'argmin(*)' -e 'max(*, first=5)' -e 'median(*)' -e 'quantile(*, 0.9, last=20s)'
compare LOG -f jsonl -e 'count(*)' -e 'at(*, 3)' -e 'first(*)' -e 'last_step(*)' --overlap all
check LOG -f csv
check LOG -f csv -e 'last(*) <= first(*)' --require '*loss*' --overlap purge
check LOG -f csv --no-spikes --no-plateau
check LOG -f csv -e 'max(*) <= baseline(max(*))' --baseline LOG
diff LOG LOG -f csv
verify LOG -f csv
reduce LOG -f csv --op mean,std,min,max,median,n --align union
reduce LOG -f jsonl --align interp
reduce LOG -f csv
"""

REWRITING = """
merge LOG
merge LOG --overlap resume
merge LOG --overlap last -k scalar --flatten
edit LOG --overlap purge --steps 2: -k scalar
edit LOG --every 2 --shift-steps 10 -k scalar,histogram,image
edit LOG --max-points 5 --rename-regex '^(.)=x/\\1' -k scalar
repair LOG
"""

WRITING = """
import SAMPLES/train.csv --ema
import SAMPLES/validation.json --prefix run/
import SAMPLES/train.csv --key '*loss' --step-col none
histogram SAMPLES/weights.npz
histogram SAMPLES/train.csv --buckets 7
summarize SAMPLES/weights.npz --stats mean,rms,std,norm,sparsity,histogram
image SAMPLES/inputs.npz
scalar a=1 b=0.25 --step 3
text notes SAMPLES/train.py --code
"""


def commands(lines, **names):
    for line in lines.strip().splitlines():
        yield [
            re.sub("|".join(names), lambda found: str(names[found[0]]), word) for word in shlex.split(line)
        ]


def write_resumed_sweep(log):
    """Runs that are long enough to be read in pieces, and that crash and resume."""
    rng = random.Random(1)
    for run in ("a", "b", "c"):
        events, step = [ev.event(ev.hparams({"name": run}))], 0
        for tick in range(4000):
            if run != "a" and rng.random() < 0.002:
                step = max(step - rng.randrange(60), 1)
                events.append(ev.start_marker(step, ev.T0 + tick))
            tags = ["loss", "acc", "grad"] if step % 10 else ["loss", "val/loss"]
            events += [ev.scalar(tag, rng.lognormvariate(0, 1), step, ev.T0 + tick) for tag in tags]
            step += 1
        ev.write(log / run, *events)


@pytest.fixture(scope="module")
def resumed_sweep(tmp_path_factory):
    log = tmp_path_factory.mktemp("sweep")
    write_resumed_sweep(log)
    return log


def leaderboard(result, hparams, runs_with_hparams):
    """The cells of compare, less those that a run now fills with the hparams of a relative."""
    return [
        [(name, cell) for name, cell in row.items() if name not in hparams or row["run"] in runs_with_hparams]
        for row in (result.rows if "csv" in result.command else result.jsonl)
    ]


def assert_same_output(tfev, released, log):
    stored = released("dump", log, "-k", "hparams", "-f", "jsonl").jsonl
    hparams = ({row["name"] for row in stored}, {row["run"] for row in stored})
    for command in commands(READING, LOG=log):
        expected = released(*command, status=None)
        result = tfev(*command, status=expected.status)
        if command[0] == "compare" and stored:
            assert leaderboard(result, *hparams) == leaderboard(expected, *hparams), command
        else:
            assert result.data == expected.data, command


def test_reading_real_logs(tfev, released, corpus_log):
    assert_same_output(tfev, released, corpus_log)


@pytest.mark.threads
def test_reading_a_resumed_sweep(tfev, released, resumed_sweep):
    assert_same_output(tfev, released, resumed_sweep)


def test_reading_a_damaged_log(tfev, released):
    data = ev.frame(ev.version(), *ev.series("loss", range(50)))
    ev.write_bytes("log", ev.flip(data, 500)[:-3])
    for command in commands("inspect LOG -f csv\ndump LOG\nget LOG loss\nverify LOG -f csv", LOG="log"):
        expected = released(*command, status=None)
        assert expected.status != 0
        assert tfev(*command, status=expected.status).data == expected.data, command


def written(log):
    """The values of each run. Version events are left out, since a new one has the time of the call."""
    return {run: ev.points(Path(log, run)) for run in ev.runs(log)}


def serialized(log, by_tag):
    return {
        run: [
            (repr(point[:3]), point.value.SerializeToString())
            for point in (sorted(points, key=lambda point: point.tag) if by_tag else points)
        ]
        for run, points in written(log).items()
    }


def assert_same_files(tfev, released, command):
    expected = released(*command, "-o", "old", "--no-sync", status=None)
    tfev(*command, "-o", "new", "--no-sync", status=expected.status)
    sorts = "last" in command  # That rule orders each tag's points, but not one tag's against another's.
    assert serialized("new", sorts) == serialized("old", sorts), command
    for log in ("old", "new"):
        shutil.rmtree(log, ignore_errors=True)
    return expected.status


@pytest.mark.parametrize("log", corpus.logs_in(corpus.WRITERS), ids=lambda log: log.name)
def test_rewriting(tfev, released, log):
    statuses = [assert_same_files(tfev, released, command) for command in commands(REWRITING, LOG=log)]
    assert 0 in statuses


def test_writing(tfev, released):
    for command in commands(WRITING, SAMPLES=SAMPLES):
        assert assert_same_files(tfev, released, [*command, "--time", "1700000000"]) == 0


@pytest.mark.parametrize("layout", [[], ["--wide"], ["-f", "tsv"], ["-f", "json"], ["-f", "jsonl"]])
def test_a_dump_of_the_release_is_a_baseline(tfev, released, layout):
    log = corpus.WRITERS / "keras"
    Path("baseline").write_bytes(released("dump", log, *layout).data)
    tfev("diff", log, "baseline")
    tfev("diff", log, "baseline", "--run", "nothing", status=1)


def test_a_run_of_the_release_can_be_continued(tfev, released):
    """The run is large enough for the release to leave an index in it."""
    released("import", "-", "-o", "run", stdin="step,loss\n" + "".join(f"{i},1\n" for i in range(50_000)))
    assert Path("run/.tfev-index").exists()
    tfev("scalar", "-o", "run", "loss=2")
    assert ev.scalars("run")["loss"] == [*((step, 1) for step in range(50_000)), (50_000, 2)]


def test_every_released_option_is_still_there(tfev, released):
    names = re.findall(r"^  ([a-z]+)  ", released("--help").out, re.MULTILINE)
    assert len(names) == 22
    for name in names:
        options = [
            set(re.findall(r"(?<!\S)--?[a-zA-Z][\w-]*", t("help", name).out)) for t in (released, tfev)
        ]
        assert options[0] <= options[1], name
