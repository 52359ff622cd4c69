"""Fixtures of the command-line tests. Every test runs in an empty directory of its own.

tfev           runs the binary that $TFEV names (support/binary.py)
released       the same for the released binary; skips without the git history
bare           the same for a build without the optional libraries; skips unless `make cli-test` has made it
board          board("log") opens real TensorBoard on a directory; the test runs once for each reader
corpus_log     the test runs once for each log from a real writer, the public ones included
public_corpus  the directory of the public corpus; skips if that is absent
need           need("jq") gives the program's path; skips if it is absent

A test that needs an optional library has the mark `binary.needs_library("zstd")`.
With CASE_STRIDE=3, each test runs only for every third of its cases, from the first on.
When CI is set, a test may be skipped only for lack of the public corpus or of the git history.
"""

import collections
import itertools
import os
import shutil

# Set before their libraries load: the tests start many processes, and do no linear algebra.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

from support import binary, corpus, release


def pytest_sessionstart():
    if not binary.BINARY.is_file():
        pytest.exit(f"{binary.BINARY} is missing: run make, or set TFEV")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "board" in item.fixturenames:
            item.add_marker("interop")

    stride = int(os.environ.get("CASE_STRIDE", "1"))
    counters = collections.defaultdict(itertools.count)
    items[:] = [item for item in items if next(counters[item.nodeid.partition("[")[0]]) % stride == 0]


def forbid_skip_in_ci(report):
    excuses = (corpus.PUBLIC_IS_MISSING, release.IS_MISSING)
    if os.environ.get("CI") and report.skipped and not any(text in str(report.longrepr) for text in excuses):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skipped test: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return forbid_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return forbid_skip_in_ci((yield))


@pytest.fixture(autouse=True)
def own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tfev(tmp_path):
    runner = binary.Tfev(tmp_path)
    yield runner
    runner.close()


@pytest.fixture
def released(tmp_path):
    if not release.BINARY.is_file():
        pytest.skip(release.IS_MISSING)
    runner = binary.Tfev(tmp_path, release.BINARY)
    yield runner
    runner.close()


@pytest.fixture
def bare(tmp_path):
    if not binary.BARE_BINARY.is_file():
        pytest.skip(f"{binary.BARE_BINARY} is not built")
    runner = binary.Tfev(tmp_path, binary.BARE_BINARY)
    yield runner
    runner.close()


@pytest.fixture(params=["python", "rust"])
def reader(request):
    """The name of the TensorBoard reader behind `board`. Parametrise it to use only one."""
    return request.param


@pytest.fixture
def board(reader, tmp_path):
    boards = pytest.importorskip("support.board")
    if not boards.is_installed(reader):
        pytest.skip("TensorBoard's data server is not built for this platform")
    opened = []

    def open_board(logdir):
        opened.append(boards.READERS[reader](tmp_path / logdir))
        return opened[-1].reload()

    yield open_board
    for each in opened:
        each.close()


@pytest.fixture(scope="session")
def public_corpus():
    if not corpus.PUBLIC.is_dir():
        pytest.skip(corpus.PUBLIC_IS_MISSING)
    return corpus.PUBLIC


@pytest.fixture(
    params=corpus.logs_in(corpus.WRITERS) + (corpus.logs_in(corpus.PUBLIC / "events") or [None]),
    ids=lambda log: log.name if log else "public",
)
def corpus_log(request):
    return request.param or pytest.skip(corpus.PUBLIC_IS_MISSING)


@pytest.fixture(scope="session")
def need():
    return lambda program: shutil.which(program) or pytest.skip(f"{program} is not installed")
