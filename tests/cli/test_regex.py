"""Regular expressions do what Python's do, or are refused."""

import random
import re
import unicodedata
import warnings

import pytest

from support import events as ev

TAGS = ["a/b/c", "ab", "aab/ba", "val/loss_2", "é/b٣ c", "a-b.c]", "abab", "b\n", "c{1}", "損失/a"]
ATOMS = [*"aab/c.é_-]}{", *r"\w \W \d \D \s \S \. \/ \x61 \n \1 \2".split()]
SETS = r"[ab] [^/] [\W] [^\W\d] [a-c] []a] [\]-] [\S] [^\D] [à-ü] [a\-c] [\b] [\w-]".split()
ANCHORS = r"^ $ \b \B \A \Z".split()
REPEATS = ["", "", "", "", *"* + ? *? +? ?? {2} {1,2} {,2} {2,} {0,1}?".split()]
GROUPS = "( ( ( (?: (?: (?= (?! (?<= (?<!".split()


def renamed(tfev, rule, tags):
    """The tags after the rule, or None if it is refused."""
    log = ev.frame(ev.version(), *(ev.scalar(tag, 1, step) for step, tag in enumerate(tags)))
    result = tfev("edit", "-", "-o", "-", f"--rename-regex={rule}", stdin=log, status=None)
    assert result.status in (0, 2), result.err
    return [point.tag for point in ev.points(result.data)] if result.status == 0 else None


def check_against_python(tfev, pattern, tags=TAGS):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)
            regex = re.compile(pattern)
    except re.error:
        assert renamed(tfev, f"{pattern}=x", tags) is None, pattern
        return
    new = "<" + "|".join(rf"\g<{group}>" for group in range(min(regex.groups, 9) + 1)) + ">"
    assert renamed(tfev, f"{pattern}={new}", tags) == [regex.sub(new, tag, count=1) for tag in tags], pattern


def random_pattern(rng, depth=2):
    def piece():
        kind = rng.random()
        if kind < 0.1:
            return rng.choice(ANCHORS)
        if kind < 0.4 and depth:
            group = rng.choice(GROUPS)
            inside = (
                rng.choice(["a", "/|b", "[ab]{2}", "a+"]) if "<" in group else random_pattern(rng, depth - 1)
            )
            return f"{group}{inside}){rng.choice(REPEATS)}"
        return rng.choice(SETS if kind < 0.55 else ATOMS) + rng.choice(REPEATS)

    return "|".join("".join(piece() for _ in range(rng.randint(1, 3))) for _ in range(rng.choice([1, 1, 2])))


@pytest.mark.parametrize(
    "pattern",
    r"""^.*?/ [\W] a|ab (a|ab)(c|bab)? (a*)* (a|b)*?/ (|a)+ (ab)\1 ^(?!val)(.) (?<=/). \w+ ^. b$ c{1 c{}
    \u00e9 (a)(b)?(c)?(d)?(e)?(f)?(g)?(h)?(i)?(/) a** (a a) [b-a] [\d-z] \q
    a{2,1} ^* \1(a) (?<=a*)b""".split(),
)
def test_a_pattern_does_what_python_does(tfev, pattern):
    check_against_python(tfev, pattern)


def test_random_patterns_do_what_python_does(tfev):
    rng = random.Random(1)
    for _ in range(400):
        check_against_python(tfev, random_pattern(rng))


@pytest.mark.parametrize("pattern", [r"\w", r"\d", r"\s"])
def test_the_classes_are_pythons(tfev, pattern):
    """For characters old enough to be the same in every Python."""
    old = [chr(code) for code in range(1, 0x3100) if unicodedata.ucd_3_2_0.category(chr(code)) != "Cn"]
    check_against_python(tfev, f"^{pattern}", old)


@pytest.mark.parametrize(
    "rule",
    ["(?i)a=x", "(?P<n>a)=x", "a*+=x", "(?>a)=x", r"\<a=x", "[[.a.]]=x", r"a=\n", r"(a)=\g<n>", r"a=\g<1>"],
)
def test_what_would_mean_something_else_is_refused(tfev, rule):
    assert renamed(tfev, rule, TAGS) is None


def test_endless_backtracking_is_an_error(tfev):
    ev.write("log", ev.scalar("a" * 60, 1))
    assert "too many ways" in tfev("edit", "log", "-o", "out", "--rename-regex", "(a+)+b=x", status=3).err
