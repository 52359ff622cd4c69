"""Holds the manual to the option tables and the limits, and runs its examples and the README's."""

import math
import os
import re
import shlex
import shutil
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import ROOT, binary, events, manual, workshop
from support.manual import PAGES, README

COMMANDS = sorted(path.stem for path in (ROOT / "cmd").glob("*.c") if path.stem != "main")
RECIPES = "tfev-recipes.7"
# The pages that describe the options which several commands share.
TOPICS = ["logs", "selecting", "sweeps", "output", "writing", "arrays", "rewriting"]
SHARED_PAGES = ["tfev.1", *(f"tfev-{topic}.7" for topic in TOPICS)]
REAL_TOOLS = ["jq", "parallel", "duckdb", "rsvg-convert"]

# From each row of the table in tfev(1) to the macro that sets the limit.
LIMITS = {
    "Record": "TFEV_MAX_RECORD",
    "Values in one event": "TFEV_MAX_EVENT_VALUES",
    "Tag that tfev writes": "TFEV_MAX_TAG",
    "Row of a table": "TFEV_MAX_LINE",
    "Columns of a table": "TFEV_MAX_COLUMNS",
    "Nesting of JSON, pickles, hparams and expressions": "TFEV_MAX_NESTING",
    "Objects in a pickle": "TFEV_MAX_PICKLED_OBJECTS",
    "Items that a pickle's shared references repeat": "TFEV_MAX_PICKLED_REPEATS",
    "Text, pickle or picture read whole, once inflated": "TFEV_MAX_DOCUMENT",
    "YAML, with its aliases expanded": "TFEV_MAX_YAML",
    "Inflated size of a zip member": "TFEV_MAX_DEFLATE_RATIO",
    "Event files inflated from an archive": "TFEV_MAX_DEFLATE_RATIO",
    "Files and directories in an archive": "TFEV_MAX_MEMBERS",
    "Path in an archive": "TFEV_MAX_MEMBER_PATH",
    "All paths in an archive": "TFEV_MAX_DOCUMENT",
    "Extended header in a tar archive": "TFEV_MAX_LINE",
    "Window of zstd data": "TFEV_MAX_ZSTD_WINDOW",
    "Dimensions of an array or tensor": "TFEV_MAX_RANK",
    "Tensor elements claimed but not stored": "TFEV_MAX_UNSTORED",
    "Pixels in a picture": "TFEV_MAX_PIXELS",
    "Side of a picture": "TFEV_MAX_IMAGE_SIDE",
    "Buckets asked for by number": "TFEV_MAX_BUCKETS",
    "Parts of a split": "TFEV_MAX_PARTS",
    "Parts of an expression": "TFEV_MAX_NODES",
    "Ways for an expression's globs to match": "TFEV_MAX_BINDINGS",
    "Count of a repeat in a REGEX": "TFEV_MAX_REGEX_ROUNDS",
    "Steps to match a REGEX against one name": "TFEV_MAX_REGEX_STEPS",
    "Threads": "TFEV_MAX_THREADS",
    "Line of a printed log": "TFEV_MAX_PRINTED_LINE",
    "Numbers in a line whose pattern is to be found": "TFEV_MAX_PRINTED_NUMBERS",
    "Patterns": "TFEV_MAX_PATTERNS",
    "Lines from which patterns are found": "TFEV_MAX_LINE_SAMPLE",
    "Shapes of those lines, and their numbers": "TFEV_MAX_SHAPE_FIELDS",
    "Input waiting on disk under --tee": "TFEV_MAX_QUEUED",
}
UNITS = {"KiB": 2**10, "MiB": 2**20}


def page_of(command):
    return f"tfev-{command}.1"


def shared_names(command):
    return manual.long_names(manual.section(page_of(command), "SHARED OPTIONS"))


def shared_options():
    return [heading for page in SHARED_PAGES for heading in manual.described_options(page)]


def without_value(heading):
    """Commands may have their own word for the value of a shared option."""
    return re.sub(r" [^-].*", "", heading)


class TestOptions:
    def test_each_command_has_a_page_and_each_page_a_command(self, tfev):
        listed = re.findall(r"^  ([a-z][a-z-]*)  ", tfev("help").out, re.M)
        assert sorted(listed) == COMMANDS
        assert {name for name in PAGES if name.endswith(".1")} == {"tfev.1", *map(page_of, COMMANDS)}
        assert re.findall(r"^tfev-([\w-]+)\(1\)$", manual.section("tfev.1", "COMMANDS"), re.M) == listed

    @pytest.mark.parametrize("command", COMMANDS)
    def test_a_page_has_the_options_of_its_command_and_no_others(self, tfev, command):
        headings = manual.options_in_help(tfev("help", command).out)
        shared = [heading for heading in headings if manual.long_names(heading)[0] in shared_names(command)]

        assert len(shared) == len(shared_names(command))
        assert sorted(manual.described_options(page_of(command)) + shared) == sorted(headings)
        assert set(map(without_value, shared)) <= set(map(without_value, shared_options()))

    @pytest.mark.parametrize("command", COMMANDS)
    def test_every_choice_of_a_value_is_named(self, tfev, command):
        said = manual.options_in_help(tfev("help", command).out)
        text = "".join(PAGES[page] for page in [page_of(command), *SHARED_PAGES])
        choices = [found[1] for words in said.values() if (found := re.search(r": (\w+(, \w+)+)$", words))]
        assert set(re.findall(r"\w+", " ".join(choices))) <= set(re.findall(r"\w+", text))

    @pytest.mark.parametrize("command", COMMANDS)
    def test_a_shared_option_is_in_the_page_that_is_named_for_it(self, command):
        for sentence in manual.section(page_of(command), "SHARED OPTIONS").split("\n.br\n"):
            page = ".".join(re.match(r"([\w-]+)\((\d)\) describes", sentence).groups())
            described = manual.long_names(" ".join(manual.described_options(page)))
            assert set(manual.long_names(sentence)) <= set(described)

    def test_every_option_in_a_shared_page_is_shared(self):
        described = manual.long_names(" ".join(shared_options()))
        assert set(described) == {name for command in COMMANDS for name in shared_names(command)}


class TestFacts:
    def test_the_table_has_every_limit_with_its_value(self):
        code = (ROOT / "lib/base/limits.h").read_text()
        rows = re.findall(r"^(.+)\|([\d,]+) ?(\w*)", manual.section("tfev.1", "LIMITS"), re.M)

        def value_of(macro):
            text = re.search(rf"^#define {macro} (.*?)(/\*.*)?$", code, re.M)[1]
            text = re.sub(r"\(\w+_t\)", "", text).replace("INT32_MAX", str(2**31 - 1))
            text = re.sub(r"1 << (\d+)", lambda found: str(2 ** int(found[1])), text)
            return math.prod(
                value_of(word) if word[0].isalpha() else int(word) for word in re.findall(r"\w+", text)
            )

        shown = {what: int(number.replace(",", "")) * UNITS.get(unit, 1) for what, number, unit in rows}
        assert shown == {what: value_of(macro) for what, macro in LIMITS.items()}
        assert set(re.findall(r"TFEV_MAX_\w+", code)) == set(LIMITS.values())

    def test_every_function_of_the_language_is_described(self):
        tables = re.findall(r"_names\[\] = \{(.*?)\}", (ROOT / "lib/expr/calls.c").read_text(), re.S)
        functions = manual.section("tfev-expressions.7", "FUNCTIONS").split(".SS Windows")[0]
        functions += manual.section("tfev-expressions.7", "SERIES")
        headings = "\n".join(re.findall(r"^\.TP\n(.*)", functions, re.M))
        described = re.findall(r"\w+", re.sub(r"\(.*?\)", "", headings))
        assert set(described) == set(re.findall(r'"(\w+)"', "".join(tables)))

    def test_references_lead_to_pages(self):
        references = re.findall(r"(tfev[\w-]*) ?\((\d)\)", "".join(PAGES.values()) + README)
        assert {f"{name}.{number}" for name, number in references} == set(PAGES)

    def test_the_main_page_lists_every_topic(self):
        listed = re.findall(r"(tfev-\w+)\(7\)", manual.section("tfev.1", "TOPICS"))
        assert {f"{name}.7" for name in listed} == {page for page in PAGES if page.endswith(".7")}

    def test_the_readme_links_to_every_page_and_to_nothing_missing(self):
        links = set(re.findall(r"\]\((.*?)\)", README))
        assert {f"man/{page}" for page in PAGES} <= links
        assert [link for link in links if not (ROOT / link).exists()] == []

    def test_the_map_has_the_layers_in_order(self):
        layers = re.search(r"LAYERS='(.*)'", (ROOT / "scripts/dev/check-layers").read_text())[1].split()
        assert re.findall(r"^\| `(\w+)/` \|", (ROOT / "lib/README.md").read_text(), re.M) == layers


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    directory = tmp_path_factory.mktemp("workshop")
    workshop.build(directory)
    return directory


@pytest.fixture
def shell(tfev, tmp_path, pristine, need, monkeypatch):
    """Runs a script in a copy of the workshop, where python3 is that of the tests."""
    shutil.copytree(pristine, tmp_path, dirs_exist_ok=True)
    for directory in (Path(sys.executable).parent, tmp_path / "bin"):
        monkeypatch.setenv("PATH", str(directory), prepend=os.pathsep)

    def run(script, status=0):
        for tool in {*REAL_TOOLS} & {*script.split()}:
            need(tool)
        return tfev.shell(script, status, env={"HOME": tmp_path, "GITHUB_STEP_SUMMARY": "summary.md"})

    return run


def check_transcript(shell, text):
    """A failure shows in what is printed, so the commands go on after one, as on a terminal."""
    commands, printed = manual.split_transcript(text)
    assert shell(f"set +e; exec 2>&1\n{commands}true").out == printed


def write_files(page):
    for example in manual.examples(page):
        if example.kind == "file":
            Path(example.argument).write_text(example.text)


def examples_of(*kinds):
    return [
        pytest.param(page, example.text, id=f"{page}-{number}")
        for page in PAGES
        for number, example in enumerate(manual.examples(page), 1)
        if example.kind in kinds
    ]


def recipe(kind, word=""):
    (text,) = (each.text for each in manual.examples(RECIPES) if each.kind == kind and word in each.text)
    return text


class TestExamples:
    def test_none_is_left_out(self):
        kinds = {example.kind for page in PAGES for example in manual.examples(page)}
        assert kinds == {"script", "transcript", "endless", "file", "crontab", "github", "gitlab", "shards"}
        for page, text in PAGES.items():
            assert len(manual.examples(page)) == text.count("\n.EX\n") >= page.endswith(".1"), page

    @pytest.mark.parametrize(("page", "text"), examples_of("script"))
    def test_a_script_succeeds_without_a_warning(self, shell, page, text):
        write_files(page)
        assert "warning" not in shell(text).err

    @pytest.mark.parametrize(("page", "text"), examples_of("transcript"))
    def test_a_transcript_is_what_happens(self, shell, page, text):
        check_transcript(shell, text)

    @pytest.mark.parametrize(("page", "text"), examples_of("endless"))
    def test_an_endless_command_prints_and_goes_on(self, tfev, shell, page, text):
        job = tfev.start(*shlex.split(text)[1:])
        binary.wait_until(lambda: job.so_far().out or job.process.poll() is not None)
        assert job.process.poll() is None, job.so_far()


class TestRecipes:
    def test_the_crontab_is_silent_until_a_job_goes_wrong(self, shell):
        commands = manual.crontab_commands(recipe("crontab", "PATH"))
        for command in commands * 2:
            result = shell(f"sh -c {shlex.quote(command)}")
            assert result.out + result.err == ""
        assert [step for step, _ in events.scalars("runs/disk")["used_gb"]] == [0, 1]
        assert events.scalars("runs/live") == {"loss": [(0, 2.5), (1, 1.5)]}

        shell("tfev scalar -o runs/exp1 loss=nan")
        assert "FAIL" in shell(commands[-1], status=1).out

    def test_the_nightly_edit_is_silent_and_leaves_a_point_an_hour(self, shell):
        hour = int(time.time()) // 3600 * 3600 - 7200
        for moment in (hour - 1826 * 86400, hour, hour + 300, hour + 3600):
            shell(f"tfev scalar -o runs/disk --time {moment} used_gb=1")
        (command,) = manual.crontab_commands(recipe("crontab", "--resample"))
        result = shell(f"sh -c {shlex.quote(command)}")
        assert result.out + result.err == ""
        assert events.scalars("runs/disk") == {"used_gb": [(2, 1), (3, 1)]}
        assert not list(Path("runs/disk").glob("*backup*"))

    def test_each_gpu_gets_a_run(self, shell):
        shell(recipe("script", "nvidia-smi"))
        assert len(events.runs("runs/gpu")) == 2

    def test_the_upload_is_a_log(self, shell):
        shell(recipe("script", "aws"))
        assert events.scalars("small") == events.scalars("runs/exp1")

    def test_the_download_takes_the_files_of_a_killed_job(self, shell):
        killed = events.frame(events.version(), events.scalar("loss", 1))[:-3]
        events.write_bytes("runs/exp1", killed, name="events.out.tfevents.0.killed")
        commands = re.sub(r"^\$ ", "", recipe("transcript", "aws"), flags=re.M).removesuffix("0.91\n")
        assert shell(f"set -e -o pipefail\n{commands}").out == "0.91\n"

    def test_a_diverged_job_is_cancelled(self, shell):
        shell(recipe("script", "scancel"))
        assert Path("cancelled").read_text() == "1234\n"

    @pytest.mark.parametrize("spreader", ["parallel", "sbatch"])
    def test_joined_shards_have_the_rows_of_one_process(self, tfev, shell, spreader):
        shell(recipe("shards", spreader))
        header, *rows = tfev("dump", "sweep").lines
        joined_header, *joined = Path("all.csv").read_text().splitlines()

        assert (joined_header, sorted(joined)) == (header, sorted(rows))
        assert len(rows) == 3 * len(workshop.SWEEP)
        assert [len(part.read_text().splitlines()) for part in sorted(Path().glob("part-*"))] == [7, 4, 4]


@pytest.mark.parametrize("failures", [0, 1])
class TestGates:
    @pytest.fixture(autouse=True)
    def runs(self, shell, failures):
        write_files(RECIPES)
        if failures:
            shell("tfev scalar -o runs/exp2 loss=100")

    def test_github(self, shell, failures):
        step = recipe("github")
        result = shell(manual.yaml_block(step, "run"), status=failures)

        assert len(re.findall(r"^::error title=.*converged::", result.out, re.M)) == failures
        assert Path("summary.md").read_text().count("FAIL") == failures
        assert "converged" in Path(re.search(r"path: (.*)", step)[1]).read_text()

    def test_gitlab(self, shell, failures):
        job = recipe("gitlab")
        shell(re.sub(r"^ *- ", "", manual.yaml_block(job, "script"), flags=re.M), status=failures)

        suite = ElementTree.parse(re.search(r"junit: (.*)", job)[1]).find("testsuite")
        assert (suite.get("tests"), suite.get("failures")) == ("8", str(failures))
        assert "converged" in Path(re.search(r"paths: \[(.*)\]", job)[1]).read_text()


@pytest.mark.parametrize(
    ("mishap", "status"),
    [("echo 'no record at all' > runs/exp1/z.tfevents", 1), ("ln -s gone runs/exp3", 1), ("rm -r runs", 3)],
)
class TestGatesKeepTheirVerdict:
    @pytest.fixture(autouse=True)
    def runs(self, shell, mishap):
        write_files(RECIPES)
        shell(mishap)

    def test_github(self, shell, status):
        result = shell("set -e\n" + manual.yaml_block(recipe("github"), "run"), status=status)
        assert result.out.count("::error") == Path("summary.md").read_text().count("FAIL") == 1

    def test_gitlab(self, shell, status):
        script = re.sub(r"^ *- ", "", manual.yaml_block(recipe("gitlab"), "script"), flags=re.M)
        shell(f"set -e\n{script}", status=status)
        assert ElementTree.parse("gate.xml").find("testsuite").get("failures") == "1"


class TestReadme:
    def test_its_transcripts_are_what_happens(self, shell):
        shutil.copytree(ROOT / "scripts/samples", "scripts/samples")
        transcripts = "".join(manual.fenced(README, "console"))
        assert "tfev plot" in transcripts
        check_transcript(shell, transcripts)

    def test_its_tours_succeed(self, shell):
        charts, jobs = (block for block in manual.fenced(README, "sh") if block.startswith("tfev "))
        shell(f"set -o pipefail\n{charts}{jobs}")

    def test_its_two_commands_come_first(self):
        """test_demo.py runs the first, and the second is what runs this."""
        assert re.findall(r"^\S+", manual.fenced(README, "sh")[0], re.M) == ["scripts/demo", "scripts/test"]
