"""A report in headless Chromium."""

import itertools
import math
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from support import corpus
from support import events as ev
from support.binary import wait_until
from support.browser import Browser

# Whatever of this became markup would be an element or an attribute called "evil".
HOSTILE = """"'></title></text></svg></pre><evil evil='1'><img src=missing.png><script>evil=1</script>&lt;"""


@pytest.fixture(scope="module")
def browser(need, tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    opened = Browser(need("chromium"), profile)
    yield opened
    opened.close()
    shutil.rmtree(profile, ignore_errors=True)


@pytest.fixture
def page(tfev):
    """It has every part, every colour, and long names."""
    for seed in range(10):
        settings = ev.event(ev.hparams({"seed": seed, "data": "path/" * 40}))
        loss = ev.series("train/loss", [seed + 1, math.nan, 1e-3 * seed, 12345.678])
        ev.write(f"log/{seed}_{'long_name_' * 6}", settings, *loss, ev.scalar("train/" + "wide" * 30, seed))
    shutil.copytree(corpus.WRITERS / "torch", "log/torch")
    tfev("report", "log", "-o", "page.html", "-e", "last(train/loss) < 1")
    return Path("page.html")


def assert_inert(browser, path):
    asked = [event["request"]["url"] for event in browser.events("Network.requestWillBeSent")]
    assert [url for url in asked if not url.startswith("data:")] == [path.resolve().as_uri()]
    assert browser.events("Log.entryAdded") == []  # Whatever the page's policy blocked would be here.
    assert browser.each("script, evil, [evil]", "e.outerHTML") == []


def test_it_stands_alone(browser, page):
    browser.open(page)
    assert_inert(browser, page)
    assert set(browser.each("img", "e.naturalWidth > 0")) == {True}
    assert browser.each("nav a", "document.querySelector(e.hash).firstChild.data.trim()") == (
        "Checks,Runs,Scalars,PR curves,Histograms,Images,Audio,Text".split(",")
    )
    assert browser.each("td a", "document.querySelector(e.hash).ariaLabel")[0] == "train/loss"
    wait_until(lambda: set(browser.each("audio", "e.duration > 0")) == {True})


def test_its_policy_would_stop_a_script(browser, page):
    page.write_text(page.read_text().replace("<h1>", "<script>evil = 1</script><h1>"))
    browser.open(page)
    assert browser.evaluate("typeof evil") == "undefined" and browser.events("Log.entryAdded")


def test_text_from_a_log_stays_text(tfev, browser):
    run = HOSTILE.replace("/", "")
    values = [ev.simple(f"{run}/{HOSTILE}{i}", i) for i in range(3)]
    values += [
        ev.histogram(f"h{HOSTILE}", [1, 2]),
        ev.image(f"i{HOSTILE}", ev.png()),
        ev.text(HOSTILE, HOSTILE),
    ]
    for name in run, "other":
        ev.write(f"log/{name}", ev.event(*values, ev.hparams({HOSTILE: HOSTILE, run: name})))
    rules = ["-e", "count(*0) > 1", "-e", "count(*) > 0"]
    tfev("report", "log", "-o", "page.html", "--title", HOSTILE, *rules)

    browser.open("page.html")
    assert_inert(browser, Path("page.html"))
    for selector in (
        "head title",
        "h1",
        "pre",
        "dt",
        "dd",
        ".tag title",
        "figcaption b",
        "td.wide",
        ".failure",
    ):
        assert any(HOSTILE in text for text in browser.each(selector, "e.textContent")), selector
    for selector in "summary", "th", "td.run", "label":
        assert any(run in text for text in browser.each(selector, "e.textContent")), selector
    assert browser.each("img", "e.alt") == [f"i{HOSTILE}"] * 2


@pytest.mark.parametrize("command, name", [("report", "page.html"), ("plot", "chart.svg")])
def test_values_show_on_hover_without_scripts(tfev, browser, command, name):
    ev.write("log", *ev.series("loss", [0.5, 0.25, 0.125]))
    tfev(command, "log", "-o", name)
    browser.open(name, scripts=False)
    (frame,) = browser.each(".grid", "e.getBoundingClientRect().toJSON()")

    def shown_at(share):
        browser.hover(frame["x"] + share * frame["width"], frame["y"] + frame["height"] / 2)
        return [
            tip for tip in browser.each(".tip", "e.getBoundingClientRect().width && e.textContent") if tip
        ]

    assert [shown_at(share) for share in (0.1, 0.4, 0.6, 0.99, 1.2)] == [
        ["0.5 at step 0"],
        ["0.25 at step 1"],
        ["0.25 at step 1"],
        ["0.125 at step 2"],
        [],
    ]


# From linear RGB to what is seen: with usual sight, and without each kind of cone (Machado et al., 2009).
VISIONS = [
    np.eye(3),
    [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
]
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def linear(colour):
    channels = np.array(re.findall(r"\d+", colour), float) / 255
    return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)


def luminance(colour):
    """As WCAG 2 defines it, like the ratios below."""
    return TO_XYZ[1] @ linear(colour)


def as_seen(colour, vision):
    """In CIELAB, where a distance of about 2 can just be noticed."""
    xyz = TO_XYZ @ np.clip(vision @ linear(colour), 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast(browser, page, scheme):
    browser.open(page, scheme=scheme)

    def colours(selector, name):
        return set(browser.each(selector, f"getComputedStyle(e).{name}"))

    (background,) = map(luminance, colours("body", "backgroundColor") | colours(".tip rect", "fill"))
    assert (background > 0.5) == (scheme == "light")
    text = colours("body *:not(svg *, .key, input)", "color") | colours("text, tspan", "fill")
    lines = colours(".line", "stroke")
    for least, found in (4.5, text), (3, lines | colours(".nan, .failure, .limit", "stroke")):
        for colour in found:
            darker, lighter = sorted([luminance(colour), background])
            assert (lighter + 0.05) / (darker + 0.05) >= least, colour

    assert len(lines) == 6
    for vision in VISIONS:
        for a, b in itertools.combinations(lines, 2):
            assert np.linalg.norm(as_seen(a, vision) - as_seen(b, vision)) > 15, (a, b)


def test_runs_hide_and_show_without_scripts(tfev, browser):
    for run in "a", "b":
        ev.write(f"log/{run}", *ev.series("loss", [2, 1]), ev.event(ev.text("note", run)))
    tfev("report", "log", "-o", "page.html", "--baseline", "log", "-e", "last(loss) < 0")
    browser.open("page.html", scripts=False)

    def shown_after_clicking(selector):
        box = browser.each(selector, "e.getBoundingClientRect().toJSON()")[0]
        browser.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        parts = [".line", "svg > .baseline", ".failure", "pre"]
        return [sum(browser.each(part, "e.getBoundingClientRect().width > 0")) for part in parts]

    assert shown_after_clicking("label") == [1, 1, 1, 1]
    assert browser.each("pre", "e.offsetWidth > 0") == [False, True]
    assert shown_after_clicking("[type=reset]") == [2, 2, 2, 2]


@pytest.mark.parametrize("width", [360, 1280])
def test_nothing_sticks_out(browser, page, width):
    browser.open(page, width=width)
    assert browser.each("html", "e.scrollWidth - e.clientWidth") == [0]
    boxes = "[e, e.ownerSVGElement].map(part => part.getBoundingClientRect().toJSON())"
    for text, chart in browser.each("svg > text, .legend", boxes):
        assert text["width"] == 0 or chart["left"] <= text["left"] < text["right"] <= chart["right"]
