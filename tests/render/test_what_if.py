"""The HTML's sliders, in Chromium."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright
from pytest import approx  # noqa: PT013

import reportgen
from helpers import AWKWARD_NAMES, QUARTERLY, market


@pytest.fixture
def opened(program):
    @contextmanager
    def open_page(report, **options):
        file = report.save("out", "html")[0].resolve()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=program("chromium", "chromium-browser", "google-chrome")
            )
            page, events = browser.new_page(**options), []
            page.on("request", lambda request: events.append(request.url))
            for event in ("console", "pageerror", "dialog"):
                page.on(event, lambda what: events.append(what))
            page.goto(file.as_uri())
            yield page
            assert [event for event in events if not str(event).startswith("data:")] == [file.as_uri()]
            browser.close()

    return open_page


def shown(page, name):
    return [float(value) for value in page.locator(f"[data-shows={name}]").get_attribute("data-value").split(",")]


def slide(page, label, value):
    move = "(slider, value) => { slider.value = value; slider.dispatchEvent(new Event('input')); }"
    page.locator("#what-if").get_by_label(label).evaluate(move, value)


def assert_shows(page, result, tolerance=1e-4):
    for name, key in {"gain": "gain", "profit": "profit_gain", "outcome": "outcome"}.items():
        assert shown(page, name) == approx([result[key]], rel=tolerance)
        assert shown(page, f"{name}Range") == approx(
            result[f"{key}_interval"], rel=tolerance, abs=tolerance * result["gain"]
        )
    assert shown(page, "budget") == approx([result["total"]])


def test_it_starts_at_the_plans_figures_and_follows_the_model(opened):
    table, config = market(noise=900)
    config |= {"margin": 0.4, "plan": {"scenarios": {"Mine": {"tv": 9000, "radio": 19_000}}}}
    report = reportgen.build(config, table)
    plan = report.to_dict()["plan"]
    with opened(report) as page:
        assert_shows(page, plan)
        slide(page, "tv", 9000)
        slide(page, "radio", 19_000)
        assert_shows(page, plan["scenarios"][-1]["result"], tolerance=0.03)
        slide(page, "Margin", 0.2)
        assert shown(page, "profit") == approx([0.2 * shown(page, "gain")[0] - (28_000 - plan["usual"])])
        page.get_by_role("button", name="As usual").click()
        assert shown(page, "gain") + shown(page, "gainRange") == [0, 0, 0]
        page.get_by_role("button", name="Back to the proposal").click()
        assert_shows(page, plan)


def test_it_works_by_keyboard_on_a_phone_and_marks_spend_never_seen(opened):
    report = reportgen.build(QUARTERLY)
    with opened(report, viewport={"width": 360, "height": 740}, has_touch=True) as page:
        assert_shows(page, report.to_dict()["plan"])
        pages = page.evaluate(
            "[...document.querySelectorAll('section:not(#what-if)')].map(each => each.innerText).join()"
        )
        for name in ("budget", "outcome", "outcomeRange", "gain", "gainRange", "profit", "profitRange"):
            assert page.inner_text(f"[data-shows={name}]") in pages.replace("\u2060", "")
        slider, (before,) = page.locator("#what-if").get_by_label("Social"), shown(page, "gain")
        slider.press("ArrowRight")
        assert shown(page, "gain")[0] > before
        slider.press("Home")
        assert slider.get_attribute("aria-valuetext") == "$0"
        slider.press("End")
        assert "never seen" in slider.get_attribute("aria-valuetext")
        slider.tap()
        assert "never seen" not in slider.get_attribute("aria-valuetext")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_an_unclear_effect_gets_only_a_range_and_names_stay_text(opened):
    table, config = market(names=AWKWARD_NAMES[:3], returns=[0, 0, 0])
    report = reportgen.build(config | {"margin": 0.4, "plan": {"total": 30_000}}, table)
    with opened(report) as page:
        assert [page.inner_text(f"[data-shows={name}]") for name in ("gain", "profit")] == ["unclear"] * 2
        assert shown(page, "gainRange") == approx(report.to_dict()["plan"]["gain_interval"], rel=1e-4, abs=0.01)
        assert all(name in page.inner_text("#what-if") for name in AWKWARD_NAMES[:3])


def test_with_scripts_off_it_stays_out_of_the_way(opened):
    with opened(reportgen.build(QUARTERLY), java_script_enabled=False) as page:
        assert not page.locator("#what-if").is_visible()
