"""Usage: line_coverage.py BUILD. Prints the share of lib/ lines that ran, and fails if that is too small."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

REQUIRED = 0.90


def count_runs(build: Path) -> dict[str, dict[int, int]]:
    """How often each line of each file ran. A header's lines are summed over the files that include it."""
    counts: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    notes = sorted(str(path) for path in build.glob("lib/*/*.gcno"))
    reports = subprocess.run(["gcov", "--json-format", "--stdout", *notes], capture_output=True, check=True)
    for report in reports.stdout.splitlines():
        for source in json.loads(report)["files"]:
            for line in source["lines"] if source["file"].startswith("lib/") else []:
                counts[source["file"]][line["line_number"]] += line["count"]
    return counts


def main() -> int:
    total = missed = 0
    for name, lines in sorted(count_runs(Path(sys.argv[1])).items()):
        never = [str(number) for number, count in sorted(lines.items()) if count == 0]
        total += len(lines)
        missed += len(never)
        if never:
            print(f"{1 - len(never) / len(lines):6.1%}  {name}, not run: {' '.join(never)}")

    share = 1 - missed / total
    print(f"{share:6.1%}  of the {total} lines in lib/ ran; {REQUIRED:.0%} must")
    return int(share < REQUIRED)


if __name__ == "__main__":
    sys.exit(main())
