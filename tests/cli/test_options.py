"""The command line itself: help, GNU options, hints and exit statuses."""

import re
import signal

import pytest

from support import events as ev

COMMANDS = """scalar histogram image text hparams import summarize inspect dump get compare extract
plot report verify check diff watch merge edit reduce repair audio pr-curve embedding""".split()


@pytest.fixture(autouse=True)
def log(own_directory):
    ev.write("log", *ev.series("a", [1, 2]), ev.scalar("b", 3))


def test_version(tfev):
    version, libraries = tfev("--version").lines
    assert re.fullmatch(r"tfev \d+\.\d+\.\d+", version)
    assert re.fullmatch(r"libraries: sqlite=(yes|no) zstd=(yes|no) yaml=(yes|no)", libraries)


def test_tfev_works_without_the_optional_libraries(bare):
    assert bare("--version").lines[1] == "libraries: sqlite=no zstd=no yaml=no"
    assert bare("get", "log", "max(a)").out == "2\n"


@pytest.mark.parametrize("words", ["--help", "-h", "help"])
def test_the_overview_lists_every_command(tfev, words):
    assert sorted(re.findall(r"^  (\w[\w-]*)  ", tfev(words).out, re.MULTILINE)) == sorted(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_an_example(tfev, command):
    result = tfev("help", command)
    assert result.out == tfev(command, "--help").out
    assert f"Usage: tfev {command} " in result.out and result.err == ""
    assert f"tfev {command} " in result.out.partition("Examples:")[2]
    assert max(map(len, result.out.partition("Examples:")[0].splitlines())) <= 100


def help_sections(tfev, command):
    """From each heading of the options, in order, to the long names below it."""
    sections = re.findall(r"^(Options.*):\n((?:.+\n)*)", tfev("help", command).out, re.M)
    return {title: re.findall(r"^  (?:-\w,|   ) --([\w-]+)", rows, re.M) for title, rows in sections}


def test_help_lists_a_commands_own_options_before_the_shared_ones(tfev):
    assert list(help_sections(tfev, "text").items()) == [
        ("Options", ["code"]),
        ("Options for writing", ["output", "step", "time", "prefix", "dry-run", "no-sync"]),
        ("Options of every command", ["threads", "quiet", "help"]),
    ]


@pytest.mark.parametrize(
    ("command", "option", "heading"),
    [
        ("dump", "format", "Options for printing"),
        ("check", "save", "Options for printing"),
        ("compare", "digits", "Options for printing"),
        ("scalar", "ema", "Options for writing"),
        ("image", "new-only", "Options for writing"),
        ("get", "baseline", "Options for expressions"),
        ("check", "baseline", "Options for expressions"),
        ("audio", "slice", "Options for columns and arrays"),
        ("import", "format", "Options"),  # The format of the input.
    ],
)
def test_help_has_a_heading_for_an_option_that_is_shared_by_itself(tfev, command, option, heading):
    assert option in help_sections(tfev, command)[heading]


def test_help_gathers_shared_options_by_topic_from_nested_tables(tfev):
    sections = help_sections(tfev, "histogram")
    assert {"key", "layout"} <= set(sections["Options for columns and arrays"])
    assert "delimiter" in sections["Options for reading tables"]
    assert {"tag", "skim"} <= set(help_sections(tfev, "dump")["Options for selecting"])


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_refuses_wrong_usage(tfev, command):
    for arguments in ([], ["--no-such-option"]):
        result = tfev(command, *arguments, status=2)
        assert result.out == ""
        assert result.err.startswith("tfev: ") and f"tfev help {command}" in result.err


@pytest.mark.parametrize(
    "line",
    [
        "dump log --tag b --quiet",
        "dump --tag=b log",
        "dump -t b log -q",
        "dump -tb log",
        "dump -qtb log",
        "dump -qt b -j2 log",
        "dump -t b -- log",
        "-q -j 2 dump log -t b",
        "--threads=2 dump log -t b",
        "dump log -t b -f json -f csv",
        "dump log -t b -j 100000",
    ],
)
def test_options_in_any_gnu_spelling_and_position(tfev, line):
    assert tfev(*line.split()).column("value") == ["3"]


def test_two_dashes_end_the_options(tfev):
    ev.write("--wide", ev.scalar("c", 4))
    assert tfev("dump", "--", "--wide").column("value") == ["4"]


def test_help_wins_over_work(tfev):
    assert "Usage:" in tfev("scalar", "-o", "new", "x=1", "--help").out
    assert ev.runs(".") == ["log"]


@pytest.mark.parametrize(
    "line, hint",
    [
        ("dupm log", "dump"),
        ("help inspetc", "inspect"),
        ("dump log --tga a", "--tag"),
        ("dump log --exlude=a", "--exclude"),
        ("dump log -k scalr", "scalar"),
        ("dump log -f jsnol", "jsonl"),
        ("dump log --overlap resum", "resume"),
        ("inspect log --by runs", "run"),
    ],
)
def test_a_typo_gets_the_nearest_match(tfev, line, hint):
    assert f'did you mean "{hint}"?' in tfev(*line.split(), status=2).err


def test_nothing_near_gets_no_guess(tfev):
    assert "did you mean" not in tfev("xylophone", status=2).err


@pytest.mark.parametrize(
    "line, named",
    [
        ("", "command"),
        ("dump log -Z", "-Z"),
        ("dump log --tag", "--tag"),
        ("dump log --wide=yes", "--wide"),
        ("dump log --steps 5:2", "5:2"),
        ("dump log --steps a:b", "--steps"),
        ("dump log --steps 1.5:", "--steps"),
        ("dump log --steps 0:9223372036854775808", "--steps"),
        ("dump log --since soon", "soon"),
        ("dump log --since 2026-02-30", "2026-02-30"),
        ("dump log --since nan", "--since"),
        ("dump log --last 0", "--last"),
        ("dump log --last -1", "--last"),
        ("dump log --kind=", "--kind"),
        ("dump log --shard 0/2", "--shard"),
        ("dump log --shard 3/2", "--shard"),
        ("dump log --shard 2", "--shard"),
        ("dump log -j 0", "--threads"),
        ("dump log --follow --interval often", "--interval"),
        ("inspect log -f npz", "npz"),
        ("scalar -o new --step 1.5 a=1", "--step"),
        ("scalar -o new --ema=1 a=1", "--ema"),
        ("text -o new a b c", "c"),
    ],
)
def test_wrong_usage_names_what_is_wrong(tfev, line, named):
    result = tfev(*line.split(), status=2)
    assert result.out == "" and named in result.err.splitlines()[0]


def test_a_closed_pipe_ends_tfev_quietly(tfev):
    ev.write_bytes("large", ev.frame(ev.scalar("x", 1)) * 100_000)
    result = tfev.shell("trap '' PIPE; tfev dump large | head -1 || echo ${PIPESTATUS[0]}")
    assert (result.lines[1:], result.err) == ([str(128 + signal.SIGPIPE)], "")


@pytest.mark.parametrize(
    "command", ["dump log", "inspect log", "dump log -f npz", "scalar -o - a=1", "--help"]
)
@pytest.mark.parametrize("redirection, cause", [("> /dev/full", "No space left"), (">&-", "stdout")])
def test_output_that_cannot_be_written_is_an_error(tfev, command, redirection, cause):
    assert cause in tfev.shell(f"tfev {command} {redirection}", status=3).err


@pytest.mark.parametrize("locale", ["C", "de_DE.UTF-8"])
def test_output_does_not_depend_on_the_locale(tfev, locale):
    ev.write("other", ev.scalar("é" * 80, 0.5), ev.scalar("Z", 1234.5), ev.scalar("a", 1))
    for command in ("inspect", "dump"):
        assert tfev(command, "other", env={"LC_ALL": locale}).out == tfev(command, "other").out
