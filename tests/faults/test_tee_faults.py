"""`import --tee` with each call failing in turn. The copier and the importer both count, and both report."""

import itertools
import re
import shutil
import subprocess

import pytest
from test_faults import CAUSES, LASTING
from trial import BINARY, ENVIRONMENT, TIMEOUT, meaning, read_tree

# More than a pipe holds, so that the job would notice if tfev stopped reading.
TABLE = b"step,loss\n" + b"".join(b"%d,%s%d\n" % (step, b"0" * 500, step) for step in range(300))


def run_behind_job(top, fault):
    """Gives the finished process, the records that it wrote, and how many calls failed."""
    (top / "table.csv").write_bytes(TABLE)
    shutil.rmtree(top / "log", ignore_errors=True)
    with subprocess.Popen(["cat", "table.csv"], cwd=top, stdout=subprocess.PIPE) as job:
        done = subprocess.run(
            [BINARY, "import", "-j1", "-", "--tee", "-o", "log"],
            cwd=top,
            env={"TFEV_FAULT": fault, "TMPDIR": str(top), **ENVIRONMENT},
            stdin=job.stdout,
            capture_output=True,
            timeout=TIMEOUT,
        )
    if b"AddressSanitizer: CHECK failed" in done.stderr and b"pthread_getattr_np" in done.stderr:
        pytest.skip("ASan itself needs memory to start a thread")
    reports = re.findall(rb"injected: (\d+) (\d+) (-?\d+)\n", done.stderr)
    assert job.returncode == 0, f"{fault}: the job died"
    assert [report[1:] for report in reports] == [(b"0", b"0")] * 2, f"{fault}: crash or leak: {done.stderr}"
    return done, meaning(read_tree(top)).get("log/RECORDS", b""), sum(int(report[0]) for report in reports)


@pytest.mark.parametrize("kind", sorted(set(CAUSES) - {"read"}))
def test_the_job_never_notices(tmp_path, kind):
    _, right, _ = run_behind_job(tmp_path, "")
    assert right
    for suffix in ["", " onward"] if kind in LASTING else [""]:
        for count in itertools.count(1):
            done, records, failed_calls = run_behind_job(tmp_path, f"{kind} {count}{suffix}")
            story = f"{kind} {count}{suffix}: {done.stderr}"

            assert done.stdout == TABLE or (kind == "write" and b"tfev: stdout: " in done.stderr), story
            if done.returncode == 0:
                assert records == right, story
            else:
                assert done.returncode == 3, story
                assert right.startswith(records), story
                assert any(cause.encode() in done.stderr for cause in CAUSES[kind]), story
            if not failed_calls:
                break
        assert count > 1, "nothing was injected"
