"""The sliders and the index, in one shared Chromium."""

import io
import json
import re
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from pytest import approx  # noqa: PT013
from ruamel.yaml import YAML

import reportgen
from helpers import AWKWARD_NAMES, QUARTERLY, market
from reportgen.render.html.index import render_index
from reportgen.schema.stored import load_figures

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
RESULTS = ("budget", "outcome", "outcomeRange", "gain", "gainRange", "profit", "profitRange")


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as running:
        yield running


@pytest.fixture
def opened(browser):
    """Open a file in a new page. The test fails if the page makes a request, logs anything or has an error."""
    contexts, events = [], []

    def open_page(file, address="", **options):
        contexts.append(browser.new_context(**options))
        contexts[-1].set_default_timeout(15_000)
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url.startswith(("data:", "file:")) or events.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(str(what)))
        page.goto(Path(file).resolve().as_uri() + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert events == []


def saved(factory, config, table=None):
    report = reportgen.build(config, table)
    return SimpleNamespace(file=report.save(factory.mktemp("sliders"), "html")[0], plan=report.to_dict()["plan"])


@pytest.fixture(scope="module")
def example(quarterly):
    return quarterly / "brief.html"


@pytest.fixture(scope="module")
def mixed_inputs():
    """TV and radio return 1 and 3, and are never off. Print does nothing, so it is unclear."""
    table, config = market(names=("tv", "radio", "print"), returns=[1, 3, 0], noise=900)
    table["radio"] += 3000
    table["sales"] += 9000
    plan = {"set_aside": {"Trial": 2000}, "scenarios": {"Mine": {"tv": 9000}}}
    return config | {"margin": 0.4, "currency": "USD", "plan": plan}, table


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, mixed_inputs):
    return saved(tmp_path_factory, *mixed_inputs)


def text(page, name):
    return page.inner_text(f"[data-shows={name}]")


def shown(page, name):
    value = page.locator(f"[data-shows={name}]").get_attribute("data-value")
    return [float(part) for part in value.split(",") if part]


def row(page, label):
    return page.locator("#what-if .slider").filter(has=page.locator("b").get_by_text(label, exact=True))


def slider(page, label):
    return row(page, label).get_by_role("slider")


def box(page, label):
    return row(page, label).get_by_role("textbox")


def type_in(page, label, amount):
    box(page, label).fill(str(amount))
    box(page, label).press("Enter")


def press(page, name):
    page.get_by_role("button", name=name).click()


def scenario(plan, kind):
    return next(each for each in plan["scenarios"] if each["kind"] == kind)


@pytest.mark.parametrize("typed", ["$320,000", "320000", "320k", " 0.32M "])
def test_any_amount_can_be_typed(opened, example, typed):
    page = opened(example)
    others = shown(page, "budget")[0] - float(slider(page, "TV").input_value())
    type_in(page, "TV", typed)
    assert (box(page, "TV").input_value(), slider(page, "TV").input_value()) == ("$320,000", "320000")
    assert shown(page, "budget") == approx([others + 320_000])


def test_what_is_no_amount_is_refused_beside_its_box(opened, example):
    page = opened(example)
    budget = shown(page, "budget")
    for typed in ("abc", "-5", "1,5", "1.000.000", "", "1e999", "5 constructor"):
        type_in(page, "TV", typed)
        assert (box(page, "TV").get_attribute("aria-invalid"), shown(page, "budget")) == ("true", budget), typed
    press(page, "Back to the proposal")
    assert box(page, "TV").get_attribute("aria-invalid") == "false"


def test_amounts_are_typed_in_the_briefs_own_locale(opened, tmp_path_factory):
    table, config = market(30, ["tv"], frequency=None)
    page = opened(saved(tmp_path_factory, config | {"locale": "de_DE", "currency": "EUR"}, table).file)
    type_in(page, "tv", "12.345,5 €")
    assert shown(page, "budget") == [12_345.5]


def test_each_slider_shows_its_amounts_its_limits_and_its_change(opened, mixed):
    page = opened(mixed.file)
    move = mixed.plan["channels"]["tv"]
    amounts = [float(each.replace(",", "")) for each in re.findall(r"\$([\d,]+)", row(page, "tv").inner_text())]
    assert amounts == approx([move[key] for key in ("usual", "proposed", "low", "high")], abs=1)
    type_in(page, "tv", round(move["proposed"] + 500, 2))
    assert "+$500 on the proposal" in row(page, "tv").inner_text()
    assert text(page, "extra") == "+$500 on the proposal"


def test_the_figures_follow_the_model_and_the_known_return(opened, mixed):
    page = opened(mixed.file)
    assert shown(page, "outcome") + shown(page, "outcomeRange") == approx(
        [mixed.plan["outcome"], *mixed.plan["outcome_interval"]]
    )
    type_in(page, "tv", round(mixed.plan["channels"]["tv"]["proposed"] + 2000, 2))
    low, high = shown(page, "gainRange")
    assert low < 2000 < high < 4000
    type_in(page, "Margin", "20%")
    assert shown(page, "profit") == approx([0.2 * shown(page, "gain")[0] - 2000], abs=0.01)


def test_a_split_next_to_a_scenario_is_priced_as_the_planner_prices_it(opened, mixed):
    mine = scenario(mixed.plan, "named")
    page = opened(mixed.file)
    press(page, "As usual")
    type_in(page, "tv", 9001)
    expected = mine["against_proposal"]["gain_interval"]
    assert shown(page, "gainRange") == approx(expected, abs=0.03 * max(map(abs, expected)))


def test_as_usual_gives_the_tables_figures_when_money_is_set_aside(opened, mixed):
    usual = scenario(mixed.plan, "usual")
    page = opened(mixed.file)
    press(page, "As usual")
    assert shown(page, "budget") == approx([usual["result"]["total"]])
    assert shown(page, "profitRange") == approx(usual["against_proposal"]["profit_interval"])
    in_table = page.locator("tbody tr", has_text="Usual spend").first.inner_text()
    assert all(text(page, name) in in_table for name in ("budget", "gain", "profit"))
    press(page, "Back to the proposal")
    assert shown(page, "budget") == approx([mixed.plan["total"]])


def test_the_split_survives_a_reload_a_link_to_a_part_and_sharing(opened, example):
    page = opened(example)
    slider(page, "Social").press("ArrowRight")
    type_in(page, "TV", 320_000)
    type_in(page, "Margin", 25)
    figures = [text(page, name) for name in RESULTS]
    page.evaluate("location.hash = 'plan'")
    page.wait_for_url(re.compile(r"#plan\?"))
    page.reload()
    for each in (page, opened(example, "#" + page.url.partition("#")[2])):
        assert [text(each, name) for name in RESULTS] == figures
        assert slider(each, "TV").input_value() == "320000"


def test_a_long_drag_ends_in_the_address(opened, example):
    page = opened(example)
    drag = """each => {
        for (let at = 0; at <= 300; at++) { each.value = at * 1000; each.dispatchEvent(new Event("input")); }
    }"""
    slider(page, "TV").evaluate(drag)
    page.wait_for_url(re.compile(r"spend\.TV=300000"))


def test_a_garbled_address_gives_the_proposal(opened, mixed):
    page = opened(mixed.file, "#what-if?spend.tv=-1&spend.radio=NaN&spend.print=1e99&spend.other=5&margin=7")
    assert (shown(page, "budget"), box(page, "Margin").input_value()) == (approx([mixed.plan["total"]]), "40.0%")


def test_after_back_the_handles_and_the_figures_agree(opened, example, mixed):
    page = opened(example)
    slider(page, "TV").press("Home")
    figures = [text(page, name) for name in RESULTS]
    page.goto(mixed.file.as_uri())
    page.go_back()
    assert (slider(page, "TV").input_value(), [text(page, name) for name in RESULTS]) == ("0", figures)


def test_a_copied_scenario_builds_with_the_same_amounts(opened, mixed, mixed_inputs):
    page = opened(mixed.file)
    type_in(page, "tv", 11_111)
    press(page, "Copy as a scenario")
    copied = YAML(typ="safe").load(page.locator("#what-if textarea").input_value())
    config, table = mixed_inputs
    built = scenario(reportgen.build(config | copied, table).to_dict()["plan"], "named")["result"]["channels"]
    expected = {label: move["proposed"] for label, move in mixed.plan["channels"].items()} | {"tv": 11_111}
    assert {label: move["proposed"] for label, move in built.items()} == approx(expected, abs=0.01)


def test_a_parent_window_is_told_the_split(opened, mixed):
    listen = "<script>addEventListener('message', (event) => (window.last = event.data))</script>"
    Path("app.html").write_text(f'{listen}<iframe src="{mixed.file.as_uri()}" width="900" height="700"></iframe>')
    page = opened("app.html")
    type_in(page.frames[1], "tv", 11_111)
    page.wait_for_function("window.last?.amounts.tv === 11111")
    assert page.evaluate("[last.reportgen, ...Object.keys(last.amounts)]") == ["split", "tv", "radio", "print"]


def test_the_margin_stays_when_the_split_is_reset(opened, example):
    page = opened(example)
    type_in(page, "Margin", 25)
    for name in ("As usual", "Back to the proposal"):
        press(page, name)
        assert (box(page, "Margin").input_value(), slider(page, "Margin").input_value()) == ("25.0%", "0.25")


def test_moving_an_unclear_channel_gives_only_ranges_and_widens_the_forecast(opened, mixed):
    page = opened(mixed.file)
    before = shown(page, "outcomeRange")
    slider(page, "print").press("Home")
    for name in ("outcome", "gain", "profit"):
        assert shown(page, name) == []
        assert " to " in text(page, name)
    low, high = shown(page, "outcomeRange")
    assert high - low > before[1] - before[0]


@pytest.mark.once
def test_advertisings_newspaper_at_zero_is_a_range(opened, public_data):
    report = reportgen.build(QUARTERLY.with_name("advertising.yaml"), public_data / "advertising_islr.csv")
    page = opened(report.save("out", "html")[0])
    slider(page, "Newspaper").press("Home")
    assert shown(page, "gain") == shown(page, "outcome") == []
    assert " to " in text(page, "gain")


@pytest.mark.once
def test_the_retailers_search_at_zero_shows_no_withheld_estimate(opened, public_data):
    config = {"data": str(public_data / "retailer_weekly.csv"), "date": "wk_strt_dt", "outcome": "sales"}
    report = reportgen.build(config | {"channels": {"Search": "mdsp_sem", "Direct mail": "mdsp_dm"}})
    assert report.to_dict()["channels"]["Search"]["evidence"] == "unclear"
    page = opened(report.save("out", "html")[0])
    slider(page, "Search").press("Home")
    assert shown(page, "gain") == shown(page, "outcome") == []
    assert " to " in text(page, "outcome")


def test_amounts_outside_experience_are_marked(opened, mixed, mixed_inputs):
    page = opened(mixed.file)
    press(page, "As usual")
    assert text(page, "outside") == ""
    most = mixed_inputs[1]["radio"].rolling(13).sum().max()
    for amount, caution in ((0, "lower rate"), (round(1.5 * most), "higher rate"), (round(9 * most), "far above")):
        type_in(page, "radio", amount)
        assert "radio" in text(page, "outside")
        assert caution in slider(page, "radio").get_attribute("aria-valuetext")
    type_in(page, "radio", round(mixed_inputs[1]["radio"].rolling(13).sum().median()))
    assert text(page, "outside") == ""


def swipe(page, target, across, down):
    target.evaluate("each => each.scrollIntoView({block: 'center'})")
    area = target.bounding_box()
    x, y = area["x"] + 0.15 * area["width"], area["y"] + area["height"] / 2
    touch = page.context.new_cdp_session(page)
    for step in range(11):
        point = {"x": x + across * step / 10, "y": y + down * step / 10}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_on_a_phone_a_scroll_from_a_slider_changes_nothing_and_a_drag_does(opened, example):
    page = opened(example, **PHONE)
    budget, handle = shown(page, "budget"), slider(page, "TV").input_value()
    slider(page, "TV").evaluate("each => each.scrollIntoView({block: 'center'})")
    top = page.evaluate("scrollY")
    swipe(page, slider(page, "TV"), across=2, down=-150)
    assert page.evaluate("scrollY") > top
    assert (shown(page, "budget"), slider(page, "TV").input_value()) == (budget, handle)
    page = opened(example, **PHONE)
    swipe(page, slider(page, "TV"), across=200, down=2)
    assert shown(page, "budget") > budget
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_in_high_contrast_mode_the_sliders_and_their_labels_show(opened, example, scheme):
    page = opened(example, forced_colors="active", color_scheme=scheme)
    track = Image.open(io.BytesIO(slider(page, "TV").screenshot())).convert("L")
    label = Image.open(io.BytesIO(row(page, "TV").locator("b").screenshot())).convert("L")
    ends = [track.crop((left, 0, left + 20, track.height)) for left in (10, track.width - 30)]
    for picture in (label, *ends):
        darkest, lightest = picture.getextrema()
        assert lightest - darkest > 100


def test_names_stay_text_in_the_page_the_address_and_the_scenario(opened, tmp_path_factory):
    names = [*AWKWARD_NAMES[:3], 'a?b&c="#d: $&', "__proto__"]
    table, config = market(40, names, frequency=None)
    page = opened(saved(tmp_path_factory, config, table).file)
    for amount, name in enumerate(names):
        type_in(page, name, amount)
    page.reload()
    press(page, "Copy as a scenario")
    (copied,) = YAML(typ="safe").load(page.locator("#what-if textarea").input_value())["plan"]["scenarios"].values()
    assert copied == {name: amount for amount, name in enumerate(names)}


def test_with_scripts_off_the_sliders_stay_out_of_the_way(opened, example):
    assert not opened(example, java_script_enabled=False).locator("#what-if").is_visible()


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    names = [f"Paid social and video {number}" for number in range(9)]
    table, config = market(60, names, noise=50)
    table[[*names, "sales"]] *= 1000
    groups = pd.concat([table.assign(geo=f"Geo{number}", sales=number * table["sales"]) for number in (10, 2, 1)])
    reports = reportgen.build_all(config | {"by": "geo", "currency": "USD"}, groups, jobs=1)
    briefs = {name: load_figures(json.dumps(each.to_dict()).encode(), "") for name, each in reports.items()}
    file = tmp_path_factory.mktemp("index") / "index.html"
    file.write_bytes(render_index(briefs, {}, "geo", "brief.html", {}))
    return SimpleNamespace(file=file, briefs=briefs)


def test_the_index_sorts_naturally_names_the_planned_period_and_adds_up(opened, index):
    results, requests, *_ = opened(index.file).locator("table").all()
    assert results.locator("tbody th").all_inner_texts() == ["Geo1", "Geo2", "Geo10", "Total"]
    assert requests.locator("thead th").all_inner_texts()[1] == "Requested for 2026-Q4"
    exact = {results: lambda each: each.period.outcome, requests: lambda each: each.plan.total}
    for table, read in exact.items():
        *parts, total = (
            int(re.sub(r"\D", "", cell)) for cell in table.locator("tbody td:nth-child(2)").all_inner_texts()
        )
        assert sum(parts) == total == approx(sum(map(read, index.briefs.values())), rel=1e-3)


def test_the_printed_index_has_nothing_cut_off_or_overprinted(opened, index):
    page = opened(index.file, viewport={"width": 665, "height": 900})  # an A4 page inside its margins
    page.emulate_media(media="print")
    spills = "[...document.querySelectorAll('td, th')].filter(each => each.scrollWidth > each.clientWidth + 1).length"
    assert (page.evaluate(spills), page.evaluate("document.documentElement.scrollWidth")) == (0, 665)
