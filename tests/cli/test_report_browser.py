"""A report in headless Chromium."""

import math
import re
import shutil
from pathlib import Path

import pytest

from support import corpus
from support import events as ev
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
        "Checks Runs Scalars Histograms Images Text".split()
    )


def test_its_policy_would_stop_a_script(browser, page):
    page.write_text(page.read_text().replace("<h1>", "<script>evil = 1</script><h1>"))
    browser.open(page)
    assert browser.evaluate("typeof evil") == "undefined" and browser.events("Log.entryAdded")


def test_text_from_a_log_stays_text(tfev, browser):
    run = HOSTILE.replace("/", "")
    values = [ev.simple(f"{run}/{HOSTILE}{i}", i) for i in range(2)]
    values += [
        ev.histogram(f"h{HOSTILE}", [1, 2]),
        ev.image(f"i{HOSTILE}", ev.png()),
        ev.text(HOSTILE, HOSTILE),
    ]
    for name in run, "other":
        ev.write(f"log/{name}", ev.event(*values, ev.hparams({HOSTILE: HOSTILE, run: name})))
    tfev("report", "log", "-o", "page.html", "--title", HOSTILE, "-e", "count(*) > 1", "-e", "count(*) > 0")

    browser.open("page.html")
    assert_inert(browser, Path("page.html"))
    for selector in "head title", "h1", "pre", "dt", "dd", ".tag title", "figcaption b", "td.wide":
        assert any(HOSTILE in text for text in browser.each(selector, "e.textContent")), selector
    for selector in "summary", "th", "td.run":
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


def luminance(colour):
    """As WCAG 2 defines it, like the ratios below."""
    channels = (int(channel) / 255 for channel in re.findall(r"\d+", colour))
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast(browser, page, scheme):
    browser.open(page, scheme=scheme)

    def colours(selector, name):
        return set(browser.each(selector, f"getComputedStyle(e).{name}"))

    (background,) = map(luminance, colours("body", "backgroundColor") | colours(".tip rect", "fill"))
    assert (background > 0.5) == (scheme == "light")
    assert len(colours(".line", "stroke")) == 10
    for colour in (
        colours("body *", "color") | colours("text, tspan", "fill") | colours(".line, .nan", "stroke")
    ):
        darker, lighter = sorted([luminance(colour), background])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, colour


@pytest.mark.parametrize("width", [360, 1280])
def test_nothing_sticks_out(browser, page, width):
    browser.open(page, width=width)
    assert browser.each("html", "e.scrollWidth - e.clientWidth") == [0]
    boxes = "[e, e.ownerSVGElement].map(part => part.getBoundingClientRect().toJSON())"
    for text, chart in browser.each("svg > text", boxes):
        assert text["width"] == 0 or chart["left"] <= text["left"] < text["right"] <= chart["right"]
