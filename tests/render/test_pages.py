import re
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import reportgen
from businesses import young_shop
from helpers import AWKWARD_NAMES, market, pdf_pages, run, write


def html(**more):
    table, config = market(20)
    return reportgen.build(config | more, table).save("out", "html")[0].read_text("utf-8")


def problem_with_templates():
    with pytest.raises(reportgen.ConfigError) as caught:
        html(templates="mine")
    return caught.value.problems[0]


def test_a_template_replaces_the_built_in_one_and_escapes_text():
    write("mine/caveats.html", "<p>Ours: {{ about.title }}</p>")
    page = html(templates="mine", title="<i>")
    assert "<p>Ours: &lt;i&gt;</p>" in page
    assert "Sales are not profit" not in page


@pytest.mark.parametrize(
    "text",
    ["{{ fmt.__class__.__mro__ }}", "{{ nothing }}", "{% if %}", "{% include '../x.html' %}", "{{ channels.clear() }}"],
)
def test_a_template_mistake_or_escape_is_a_config_error(text):
    write("mine/caveats.html", f"\n{text}")
    problem = problem_with_templates()
    assert (problem.code, problem.place.line, problem.values["names"]) == ("template_failed", 2, ["caveats.html"])


def test_a_template_sees_the_figures_the_document_and_the_helpers():
    write("mine/period.html", "{% include 'part.html' %}")
    write(
        "mine/part.html", "<p>{{ fmt.money(period.spend) }}|{{ printed.spend }}|{{ headline }}|{{ m.name('tv') }}</p>"
    )
    write("mine/custom.css", "h1 { color: teal }")
    page = html(templates="mine")
    assert re.search(r"<p>([\d,]+)\|\1\|The request for[^|]+\|<span[^>]+>tv</span></p>", page)
    assert "h1 { color: teal }" in page


@pytest.mark.parametrize(
    ("files", "code", "value"),
    [
        ({"caveats.html": "", "apendix.html": ""}, "template_unused", "apendix.html"),
        ({"caveats.html": "", "decision.html": ""}, "template_unused", "caveats.html"),
        ({"macros.html": "{% set title = 1 %}"}, "template_failed", ["macros.html"]),
    ],
)
def test_a_file_that_cannot_serve_is_never_ignored(files, code, value):
    for name, text in files.items():
        write(f"mine/{name}", text)
    problem = problem_with_templates()
    assert problem.code == code
    assert value in problem.values.values()


def test_the_sliders_are_only_in_the_browsers_page(quarterly):
    assert 'id="what-if"' in (quarterly / "brief.html").read_text("utf-8")
    assert "Try another split" not in " ".join(pdf_pages(quarterly / "brief.pdf"))


def test_page_one_of_the_last_releases_templates_still_prints():
    parts = ("lede", "notice", "summary", "options", "options_note", "overview", "channels", "foot")
    write("mine/decision.html", "".join(f"{{{{ m.show(document.decision.{part}) }}}}" for part in parts))
    assert "10% less" in html(templates="mine").partition('id="scorecard"')[0]


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=program("chromium", "chromium-browser", "google-chrome"))
        yield started
        started.close()


@pytest.fixture(scope="module")
def briefs(quarterly, tmp_path_factory):
    """The folders of three briefs: the example, a shop with every kind of table, and one with awkward names."""
    shop, awkward = tmp_path_factory.mktemp("shop"), tmp_path_factory.mktemp("awkward")
    reportgen.build(young_shop(shop) | {"brand": {"paper": "Letter"}}).save(shop / "out", "html,pdf")
    table, config = market(60, [*AWKWARD_NAMES, "x" * 90])
    reportgen.build(config, table).save(awkward, "html")
    return {"example": quarterly, "shop": shop / "out", "awkward": awkward}


CUT_OFF = """() => [...document.querySelectorAll("td, th")].filter(cell => {
    const text = document.createRange();
    text.selectNodeContents(cell);
    const frame = cell.closest(".scroll") ?? document.body;
    return text.getBoundingClientRect().right > frame.getBoundingClientRect().right + 1;
}).map(cell => cell.textContent)"""


@pytest.mark.parametrize("name", ["example", "shop", "awkward"])
def test_every_figure_shows_on_any_screen_with_no_request_and_no_error(browser, briefs, name):
    address = (briefs[name] / "brief.html").as_uri()
    page, events = browser.new_page(), []
    page.on("request", lambda request: events.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: events.append(what))
    page.goto(address)
    for width in (320, 360, 650, 810, 1280):
        page.set_viewport_size({"width": width, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(CUT_OFF) == []
    assert [event for event in events if not str(event).startswith("data:")] == [address]
    assert page.locator("svg[aria-label]").count() == page.locator("svg").count() > 5
    assert name != "awkward" or all(label in page.inner_text("body") for label in AWKWARD_NAMES)


@pytest.mark.parametrize("name", ["example", "shop"])
def test_printing_from_the_browser_gives_the_pdfs_page_one(browser, briefs, name):
    page = browser.new_page()
    page.goto((briefs[name] / "brief.html").as_uri())
    page.pdf(path="printed.pdf", prefer_css_page_size=True)

    def letters(pdf):
        return sorted(re.sub(r"\s|Page 1 of \d+", "", pdf_pages(pdf)[0]))

    assert letters("printed.pdf") == letters(briefs[name] / "brief.pdf")


def test_the_links_reach_every_part_with_scripts_off(browser, briefs):
    page = browser.new_page(java_script_enabled=False)
    page.goto((briefs["example"] / "brief.html").as_uri())
    parts = [f"#{section.get_attribute('id')}" for section in page.locator("body > section").all()]
    assert [link.get_attribute("href") for link in page.locator("nav a").all()] == parts
    page.click("nav a[href='#lines']")
    assert 0 <= page.locator("#lines h2").bounding_box()["y"] < 200


def test_a_groups_brief_links_back_to_the_index(browser):
    table, config = market(20)
    regions = pd.concat([table.assign(region="North"), table.assign(region="South")])
    regions.to_csv("regions.csv", index=False)
    write("brief.yaml", config | {"by": "region", "data": "regions.csv"})
    assert run("build", "brief.yaml", "--format", "html", "--out", "out", "--jobs", 1).returncode == 0
    page = browser.new_page()
    page.goto(next(Path("out").resolve().glob("*/brief.html")).as_uri())
    page.click("text=All briefs")
    assert "South" in page.inner_text("body")
