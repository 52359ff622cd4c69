"""What counts as a LOG, how its runs are named and ordered, and the odd things that a tree can hold."""

import gzip
import os
from pathlib import Path

import pytest

from support import events as ev
from support.binary import as_ordinary_user

READERS = ["inspect", "dump", "verify"]


def runs_and_values(result):
    return [(row["run"], int(row["value"])) for row in result.rows]


@pytest.fixture
def tree():
    for value, run in enumerate(["log", "log/a", "log/a/b", "log/.hidden"]):
        ev.write(run, ev.scalar("x", value))
    Path("log/notes.txt").write_text("not a log")
    Path("log/no-run").mkdir()


@pytest.mark.parametrize("typed", ["log", "log/", "./log//", "log/a/.."])
def test_with_one_log_a_run_is_named_by_its_path_below_it(tfev, tree, typed):
    assert runs_and_values(tfev("dump", typed)) == [(".", 0), (".hidden", 3), ("a", 1), ("a/b", 2)]


def test_with_several_logs_the_log_as_typed_goes_in_front(tfev, tree):
    lone = f"log/{ev.FILE_NAME}"
    result = tfev("dump", lone, "log/a/", "-", "--verbatim", stdin=ev.frame(ev.scalar("x", 9)))
    assert runs_and_values(result) == [("-", 9), ("log/a", 1), ("log/a/b", 2), (lone, 0)]


def test_runs_and_files_are_in_bytewise_order(tfev):
    for value, run in enumerate(["B", "a-b", "a/b", "a0", "é"]):
        ev.write(f"log/{run}", ev.scalar("x", value))
    for value, name in [(7, "tfevents.9"), (6, "tfevents.10"), (5, ".tfevents.bak")]:
        ev.write("log/ü", ev.scalar("x", value), name=name)
    ev.write("log/ü", ev.scalar("x", 99), name="TFEVENTS")
    assert tfev("dump", "log").column("value") == list("01234567")


@pytest.mark.parametrize(
    "pack",
    [lambda data: data, gzip.compress, lambda data: gzip.compress(data[:100]) + gzip.compress(data[100:])],
    ids=["plain", "gzip", "joined-gzip"],
)
@pytest.mark.parametrize(
    "command",
    [
        "tfev dump log",
        "tfev dump log/*",
        "cp log/* any-name; tfev dump any-name",
        "tfev dump - < log/*",
        "cat log/* | tfev dump -",
        "tfev dump <(cat log/*)",
        "cat log/* | tfev dump - --overlap resume",
    ],
)
def test_every_way_to_give_one_file(tfev, pack, command):
    ev.write_bytes("log", pack(ev.frame(ev.version(), *ev.series("x", range(5)))))
    assert runs_and_values(tfev.shell(command)) == [(".", value) for value in range(5)]


def test_stdin_is_read_from_where_it_stands(tfev):
    Path("file").write_bytes(b"title\n" + ev.frame(ev.scalar("x", 1)))
    assert tfev.shell("{ read -r _; tfev dump -; } < file").column("value") == ["1"]


def test_a_plain_file_that_starts_like_gzip(tfev):
    first = next(e for n in range(35590, 35615) if (e := ev.event(graph_def=bytes(n))).ByteSize() == 35615)
    path = ev.write_bytes("log", ev.frame(first, ev.scalar("x", 1)))
    assert path.read_bytes()[:2] == b"\x1f\x8b"
    assert tfev("dump", "log").column("value") == ["1"]


@pytest.mark.parametrize("command", READERS)
class TestEachCommand:
    @pytest.mark.parametrize(
        "data", [b"", ev.frame(b""), gzip.compress(b"", mtime=0)], ids=["file", "event", "gzip"]
    )
    def test_emptiness_is_valid(self, tfev, command, data):
        ev.write_bytes("log", data)
        assert tfev(command, "log", "-f", "csv").rows == []

    def test_a_missing_log(self, tfev, command, tree):
        result = tfev(command, "log", "absent", status=3)
        assert (result.out, result.err) == ("", "tfev: absent: No such file or directory\n")

    def test_a_directory_with_no_event_file(self, tfev, command, tree):
        assert tfev(command, "log/no-run", status=3).err.startswith("tfev: log/no-run: no event file")

    @pytest.mark.parametrize("locked", ["log/a", f"log/a/{ev.FILE_NAME}"])
    def test_what_cannot_be_read_is_an_error(self, tfev, command, tree, locked):
        os.chmod(locked, 0)
        result = tfev(command, "log", status=3, under=as_ordinary_user())
        os.chmod(locked, 0o700)
        assert locked in result.err and "Permission denied" in result.err


@pytest.mark.parametrize("command", ["inspect", "dump"])
def test_a_file_of_another_format_is_invalid_input(tfev, command):
    Path("notes.txt").write_text("Nothing was measured.\n")
    Path("program").write_bytes(b"\x7fELF" + bytes(100))
    for name in ["notes.txt", "program"]:
        assert "not an event file" in tfev(command, name, status=3).err


def test_stdin_cannot_be_given_twice(tfev):
    assert "only once" in tfev("dump", "-", "-", status=2).err


def test_links_are_followed(tfev):
    path = ev.write("elsewhere", ev.scalar("x", 1))
    Path("log/b").mkdir(parents=True)
    Path("log/a").symlink_to("../elsewhere")
    Path("log/b/linked.tfevents").symlink_to(path.resolve())
    assert runs_and_values(tfev("dump", "log")) == [("a", 1), ("b", 1)]


@pytest.mark.parametrize(
    "name, make",
    [
        ("log/a/up", lambda path: path.symlink_to("..")),
        ("log/a/self.tfevents", lambda path: path.symlink_to(path.name)),
        ("log/a/dangling.tfevents", lambda path: path.symlink_to("gone")),
        ("log/a/fifo.tfevents", os.mkfifo),
    ],
    ids=["loop", "link-to-itself", "dangling", "fifo"],
)
def test_what_is_no_file_is_skipped_with_a_remark(tfev, name, make):
    ev.write("log/a", ev.scalar("x", 1))
    make(Path(name))
    result = tfev("dump", "log")
    assert runs_and_values(result) == [("a", 1)]
    assert f"{name}: skipped" in result.err


def test_a_fifo_that_is_named_is_read(tfev):
    ev.write("log", ev.scalar("x", 1))
    assert tfev.shell("mkfifo pipe; cat log/* > pipe & tfev dump pipe").column("value") == ["1"]


def test_a_run_name_that_is_not_utf8(tfev):
    ev.write(os.fsdecode(b"log/caf\xe9"), ev.scalar("x", 1))
    assert tfev("dump", "log", "-f", "json").json[0]["run"].startswith("caf")
    assert b"\ncaf\xe9,x," in tfev("dump", "log").data


def test_more_files_than_may_be_open(tfev):
    for number in range(100):
        ev.write(f"log/{number % 2}", ev.scalar("x", number), name=f"{number:03}.tfevents")
    assert len(tfev("dump", "log", under=["prlimit", "--nofile=24"]).rows) == 100


@pytest.mark.threads
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("change", ["rm log/b/*", "rm -r log/b", "truncate -s 4000000 log/a/*"])
def test_files_that_vanish_or_shrink_under_the_reader(tfev, change, threads):
    """The change comes after the first row is out, and while tfev waits for the pipe to take more."""
    record = ev.frame(ev.scalar("x", 1))
    ev.write_bytes("log/a", record * 300_000)
    ev.write("log/b", ev.scalar("x", 2))
    ev.write("log/c", ev.scalar("x", 3))
    result = tfev.shell(f"tfev dump log -j {threads} | {{ read -r _; {change}; cut -d, -f1,5 | uniq -c; }}")

    counts = {line.split()[1]: int(line.split()[0]) for line in result.lines}
    if change.startswith("rm"):
        assert counts == {"a,1": 300_000, "c,3": 1}
        assert "log/b" in result.err
    else:
        assert counts == {"a,1": 4_000_000 // len(record), "b,2": 1, "c,3": 1}
