"""Reads the man pages and the README: their options, their references and their examples.

In a man page, an example stands between .EX and .EE. It is a shell script, or a transcript if it starts with
"$ ". A comment `.\\" example: KIND` just before it marks any other kind, which has its own test.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from support import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")

ESCAPES = {r"\-": "-", r"\&": "", r"\(aq": "'", r"\(ga": "`", r"\(ha": "^", r"\(ti": "~", r"\e": "\\"}
ESCAPE = re.compile("|".join([r"\\f[BIR]", *map(re.escape, ESCAPES)]))
EXAMPLE = re.compile(r'^(?:\.\\" example: ([^\n]*)\n)?\.RS 4\n\.EX\n(.*?)^\.EE$', re.M | re.S)

# The pages by name, such as "tfev-dump.1", with macros but without fonts and escapes.
PAGES = {
    path.name: ESCAPE.sub(lambda found: ESCAPES.get(found[0], ""), path.read_text(encoding="ascii"))
    for path in sorted((ROOT / "man").glob("*.[17]"))
}


@dataclass
class Example:
    kind: str
    text: str
    argument: str = ""


def section(page: str, title: str) -> str:
    """Empty if the page has none of that title."""
    found = re.search(rf"^\.SH {title}\n(.*?)(?=^\.SH |\Z)", PAGES[page], re.M | re.S)
    return found[1] if found else ""


def described_options(page: str) -> list[str]:
    """The headings of a page's options, such as "-o, --output RUN"."""
    return re.findall(r"^\.TP\n((?:-\w, )?--[\w-]+(?: .*)?)$", PAGES[page], re.M)


def options_in_help(text: str) -> dict[str, str]:
    """From the headings in --help to what it says of each."""
    table = "".join(re.findall(r"^Options.*:\n((?:.+\n)+)", text, re.M))
    rows = re.split(r"^ {2,6}(?=-)", table, flags=re.M)[1:]
    return {
        heading: " ".join(words.split())
        for heading, words in (re.split(r"\s{2,}", r, maxsplit=1) for r in rows)
    }


def long_names(text: str) -> list[str]:
    return re.findall(r"--[a-z][\w-]*", text)


def examples(page: str) -> list[Example]:
    found = []
    for mark, text in EXAMPLE.findall(PAGES[page]):
        kind, _, argument = mark.partition(" ")
        found.append(Example(kind or ("transcript" if text.startswith("$ ") else "script"), text, argument))
    return found


def fenced(markdown: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", markdown, re.M | re.S)


def split_transcript(text: str) -> tuple[str, str]:
    """The commands, and what they print. A command goes on after a backslash or a bar, and within quotes."""
    commands: list[str] = []
    printed = ""
    for line in text.splitlines(keepends=True):
        if commands and _is_unfinished(commands[-1]):
            commands[-1] += line
        elif line.startswith("$ "):
            commands.append(line[2:])
        else:
            printed += line
    return "".join(commands), printed


def _is_unfinished(command: str) -> bool:
    unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", command)
    return command.endswith(("\\\n", "|\n")) or "'" in unquoted or '"' in unquoted


def crontab_commands(text: str) -> list[str]:
    """As cron hands them to the shell: it ends a command at the first % without a backslash."""
    lines = [line for line in text.splitlines() if not re.match(r"\w+=", line)]
    commands = [re.split(r"(?<!\\)%", line.split(maxsplit=5)[5])[0] for line in lines]
    return [command.replace(r"\%", "%") for command in commands]


def yaml_block(text: str, key: str) -> str:
    """The lines that are indented below a key."""
    found = re.search(rf"^( *){key}:(?: \|)?\n((?:\1 .*\n)+)", text, re.M)
    assert found, f"no {key}: in {text}"
    return found[2]
