"""Completion, by pressing Tab in real shells."""

import os
import pty
import select
import shutil
from pathlib import Path

import pytest

from support import ROOT
from support import events as ev
from support.binary import TIMEOUT

SCRIPTS = ROOT / "scripts" / "completions"

# Each shell's command, and the line that loads the completions as an installation would.
SHELLS = {
    "bash": ("bash --norc --noprofile", f". '{SCRIPTS}/tfev.bash'"),
    "zsh": ("zsh --no-rcs", "fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D"),
    "fish": ("fish --no-config --private", f"source '{SCRIPTS}/tfev.fish'"),
}

# What is typed, with \t for Tab, and the words that the command line must then hold.
CASES = [
    ("insp\t", ["inspect"]),
    ("help veri\t", ["help", "verify"]),
    ("dump --over\tres\t", ["dump", "--overlap", "resume"]),
    ("dump --format=ts\t", ["dump", "--format=tsv"]),
    ("dump log --tag train/l\t", ["dump", "log", "--tag", "train/loss"]),
    ("dump ~/log -t W:\t", ["dump", "{home}/log", "-t", "W:0"]),
    ("dump log -t two\t", ["dump", "log", "-t", "two words; $(touch ran)"]),
    ("dump log -t two\\ w\t", ["dump", "log", "-t", "two words; $(touch ran)"]),
    ("dump log -t 'train/l\t", ["dump", "log", "-t", "train/loss"]),
    ("dump log --run=lr=\t", ["dump", "log", "--run=lr=0.1"]),
    ("text x not\t", ["text", "x", "notes.md"]),
]


@pytest.fixture(autouse=True)
def log(own_directory):
    ev.write("log/lr=0.1", *(ev.scalar(tag, 1) for tag in ["train/loss", "W:0", "two words; $(touch ran)"]))
    Path("notes.md").touch()


def read_until(keyboard, ending):
    shown = b""
    while ending not in shown:
        assert select.select([keyboard], [], [], TIMEOUT / 4)[0], f"the shell stopped after {shown[-500:]!r}"
        shown += os.read(keyboard, 4096)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab(tfev, need, shell, tmp_path):
    """Control-A puts printf in front of the completed line, so that Enter only lists its words."""
    need(shell)
    command, load = SHELLS[shell]
    Path("functions").mkdir()
    shutil.copy(SCRIPTS / "tfev.zsh", "functions/_tfev")

    keyboard, device = pty.openpty()
    under = ["setsid", "--ctty", "sh", "-c", f"exec {command}"]
    tfev.start(under=under, stdin=device, stdout=device, stderr=device, env={"HOME": tmp_path})
    os.close(device)

    def enter(line):
        os.write(keyboard, f"{line}; echo finished-{{1,2}}\r".encode())
        read_until(keyboard, b"finished-1 finished-2")

    try:
        enter(load)
        for typed, expected in CASES:
            enter(f"tfev {typed}\x01printf '%s\\n' > words \x05")
            words = Path("words").read_text().splitlines()
            assert words == ["tfev", *(word.format(home=tmp_path) for word in expected)], typed
    finally:
        os.close(keyboard)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "words, expected",
    [
        (["dump", ""], ["files"]),
        (["scalar", "-o", ""], ["files"]),
        (["dump", "--wi"], ["words", "--wide"]),
        (["dump", "log", "-x", "tr"], ["words", "train/loss"]),
        (["dump", "-k", "h"], ["words", "histogram", "hparams"]),
        (["dump", "notes.md", "absent", "-t", ""], ["words"]),
        (["nonsense", ""], ["words"]),
    ],
)
def test_what_the_shells_are_told(tfev, words, expected):
    result = tfev("__complete", *words)
    assert ([line.split("\t")[0] for line in result.lines], result.err) == (expected, "")
