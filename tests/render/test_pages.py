import re

import pytest
from playwright.sync_api import sync_playwright

import reportgen
from helpers import AWKWARD_NAMES, market, pdf_pages, write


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
    assert re.search(r"<p>([\d,]+)\|\1\|Keep the budget[^|]+\|<span[^>]+>tv</span></p>", page)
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


def test_in_chromium_there_is_no_request_no_error_and_no_sideways_scroll(program, quarterly):
    table, config = market(60, [*AWKWARD_NAMES, "x" * 90])
    awkward = reportgen.build(config, table).save("out", "html")[0].resolve()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", "chromium-browser", "google-chrome"))
        for file in (quarterly / "brief.html", awkward):
            page, events = browser.new_page(viewport={"width": 360, "height": 740}), []
            page.on("request", lambda request, events=events: events.append(request.url))
            for event in ("console", "pageerror", "dialog"):
                page.on(event, lambda what, events=events: events.append(what))
            page.goto(file.as_uri(), wait_until="networkidle")
            assert [event for event in events if not str(event).startswith("data:")] == [file.as_uri()]
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            proposals = page.locator("#decision td[data-title=Proposed]").all()
            assert max(cell.bounding_box()["x"] + cell.bounding_box()["width"] for cell in proposals) <= 360
            assert page.locator("#what-if").is_visible()
            assert page.locator("svg[aria-label]").count() == page.locator("svg").count() > 20
        assert all(name in page.inner_text("body") for name in AWKWARD_NAMES)
        browser.close()
