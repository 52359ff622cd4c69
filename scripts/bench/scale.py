"""Shows how time and memory grow when the input grows tenfold. All the workloads take about 12 GB of disk."""

from __future__ import annotations

import statistics

import measure
import workloads
from measure import Bench

ROW = "{:<22} {:>18} {:>20} {:>7} {:>16}"

# The command, its workload, and the smaller of its two scales. The largest workloads start from a tenth.
JOBS = [
    ("inspect IN", "scalars", 1),
    ("inspect IN", "tensors", 1),
    ("inspect IN", "sweep", 1),
    ("inspect IN", "media", 0.1),
    ("dump IN", "scalars", 1),
    ("get IN 'last(train/metric_00)' 'std(train/metric_01)' 'mean(train/metric_02, last=100)'", "scalars", 1),
    ("check IN --finite -e 'mean(*, last=100) < 100'", "scalars", 1),
    ("compare IN", "scalars", 1),
    ("diff IN IN", "scalars", 1),
    ("merge IN OUT", "scalars", 1),
    ("edit IN OUT --exclude 'throughput/*'", "scalars", 1),
    ("import IN OUT", "table.csv", 1),
    ("import IN OUT", "table.jsonl", 1),
    ("import IN OUT", "console.log", 1),
    ("summarize IN OUT --stats histogram,rms,sparsity", "weights.npz", 0.1),
    ("image IN OUT", "images.npz", 1),
    # In these, plain code would take time or memory for each pair of two things that both grow.
    ("reduce IN -f csv --align union", "staggered", 0.1),
    ("check IN --rules RULES", "rules", 0.1),
    ("watch - --when 'nonfinite(loss) > 0' -- true", "rising", 0.1),
    ("dump IN --overlap purge", "restarts", 0.1),
    # The manual allows these up to 8 bytes a point.
    ("dump IN --overlap last", "falling", 0.1),
    ("edit IN OUT --overlap last", "falling", 0.1),
    *(
        (line, workload, 0.1)
        for workload in (
            "runs",
            "tags",
            "record",
        )  # Up to 10,000 runs, 100,000 tags, and 500 MB in one record.
        for line in ("inspect IN", "dump IN", "merge IN OUT")
    ),
]


def sample(bench: Bench, line: str, workload: str, scale: float) -> tuple[float, float, float]:
    """The megabytes of input, the seconds, and the megabytes of memory."""
    path = bench.workload(workload, scale)
    command = bench.command(line, path)
    megabytes = measure.peak_megabytes(command)  # This also warms the cache.
    times = []
    for _ in range(bench.repeat):
        bench.clear_output()
        times.append(measure.seconds(command))
    bench.clear_output()
    return workloads.size_of(path) / 1e6, statistics.median(times), megabytes


def main() -> None:
    bench = Bench.from_arguments(__doc__, repeat=3)
    jobs = {f"{line.split()[0]} {workload}": (line, workload, scale) for line, workload, scale in JOBS}
    chosen = bench.choose(list(jobs))
    bench.clear_output()
    print(bench.describe())
    print(ROW.format("job", "input", "time", "growth", "memory"), flush=True)

    for name in chosen:
        line, workload, scale = jobs[name]
        sizes, times, memory = zip(*(sample(bench, line, workload, scale * factor) for factor in (1, 10)))
        cells = ["{:.0f} to {:.0f} MB".format(*sizes), " to ".join(map(measure.show_time, times))]
        cells += [f"{times[1] / times[0]:.1f}x", "{:.0f} to {:.0f} MB".format(*memory)]
        print(ROW.format(name, *cells), flush=True)


if __name__ == "__main__":
    main()
