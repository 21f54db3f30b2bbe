import json
import re
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import reportgen
from businesses import young_shop
from helpers import AWKWARD_NAMES, market, write


def save(page, form):
    page.locator(f"form#{form} button.primary").click()


def value(app, *key):
    return reportgen.ConfigFile(app.folder / "brief.yaml").value(*key)


def test_an_empty_folder_offers_the_sample_and_the_keyboard_is_enough(app, page, look):
    page.goto(app.address + "plan")
    look("empty")
    page.get_by_role("link", name="Go to Data").press("Enter")
    page.wait_for_url("**/data")
    while page.evaluate("document.activeElement.textContent") != "Try the sample":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="The files are ready")).to_be_visible()
    page.get_by_role("button", name="Start with my own files").click()
    expect(page.get_by_role("heading", name="Start with your own files")).to_be_visible()
    assert sorted(path.name for path in app.folder.glob("replaced/*/*")) == ["brief.yaml", "sample.csv"]


def test_own_files_take_the_samples_place_and_are_never_joined_to_it(sample, page):
    young_shop(Path())
    page.goto(sample.address)
    page.locator("[type=file]").set_input_files(["google.csv", "sales.csv"])
    expect(page.locator(".ledger")).to_contain_text("google.csv")
    assert "sample" not in sample.config
    assert sorted(path.name for path in sample.folder.glob("replaced/*/*")) == ["brief.yaml", "sample.csv"]

    market(40)[0].to_csv(sample.folder / "sample.csv", index=False)
    write(sample.folder / "brief.yaml", market()[1] | {"data": "sample.csv"})
    page.reload()
    expect(page.locator(".ledger")).to_contain_text("sample.csv")
    assert page.get_by_text("simulated").count() == 0


def test_unsaved_typing_is_asked_about_before_the_next_screen_and_before_a_download(sample, page, look):
    page.goto(sample.address + "business")
    for margin in ("35", "35%"):  # the first is refused, and the page stays
        page.get_by_label("Profit margin").fill(margin)
        page.get_by_role("link", name="Next: read the brief").click()
        expect(page.get_by_role("dialog")).to_contain_text("Money and calendar")
        page.get_by_role("button", name="Save it and go on").click()
        expect(page.get_by_role("alert") if margin == "35" else page.locator("#download")).to_be_visible()
    assert value(sample, "margin") == "35%"
    page.get_by_label("Summary on page 1").fill("It rained.")
    page.get_by_role("button", name="JSON").click()
    look("unsaved")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save it and go on").click()
    assert json.loads(Path(download.value.path()).read_bytes())["commentary"]["summary"] == "It rained."


def test_a_mistake_is_shown_beside_its_field_and_a_change_can_be_undone(sample, page, look):
    before = sample.config
    page.goto(sample.address + "business")
    page.get_by_label("Profit margin").fill("35")
    save(page, "money")
    expect(page.get_by_label("Profit margin")).to_have_accessible_description(re.compile("% sign"))
    look("business-refused")
    assert (sample.config, page.get_by_label("Profit margin").input_value()) == (before, "35")
    page.get_by_label("Profit margin").fill("35%")
    save(page, "money")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert sample.config == before.replace("margin: 40%", "margin: 35%")
    page.get_by_role("button", name="Undo Changed “Profit margin”").click()
    expect(page.get_by_label("Profit margin", exact=True)).to_have_value("40%")
    assert sample.config == before
    look("business-undone")
    page.get_by_role("button", name="Redo Changed “Profit margin”").click()
    expect(page.get_by_label("Profit margin", exact=True)).to_have_value("35%")
    assert sample.config == before.replace("margin: 40%", "margin: 35%")


def test_a_mistake_is_worded_with_the_labels_on_the_screen(sample, page):
    page.goto(sample.address + "business")
    page.get_by_label("Colour of the headings").fill("#12")
    save(page, "brand")
    expect(page.get_by_role("alert")).to_contain_text("is not a hex code")
    page.get_by_label("Colour of the headings").fill("#0b5394")  # as the message advises
    save(page, "brand")
    expect(page.get_by_role("status")).to_be_visible()
    page.goto(sample.address + "plan")
    page.get_by_label("Largest move").fill("25")
    save(page, "plan")
    expect(page.get_by_role("alert")).to_contain_text("“Largest move” is '25'")


def test_a_lead_business_is_never_asked_about_sales(app, page):
    table, config = market(40)
    table.to_csv(app.folder / "d.csv", index=False)
    write(app.folder / "brief.yaml", config | {"data": "d.csv", "outcome": {"column": "sales", "unit": "leads"}})
    for screen in ("business", "plan", "experiments"):
        page.goto(app.address + screen)
        labels = " ".join(page.locator("main :is(label, option)").all_text_contents()).lower()
        assert ("leads" in labels, "sales" in labels) == (True, False)
    expect(page.get_by_role("heading", name="Did you test in some regions only?")).to_be_visible()


def test_a_reload_back_a_second_tab_and_a_hand_edit_lose_nothing(sample, page):
    page.goto(sample.address + "business")
    page.get_by_label("Profit margin").fill("31%")
    page.reload()
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Go on without it").click()
    page.wait_for_url("**/history")
    page.go_back()
    expect(page.get_by_label("Profit margin")).to_have_value("31%")

    other = page.context.new_page()
    other.goto(sample.address + "business")
    other.get_by_label("Company name").fill("Shop")
    save(other, "brand")
    expect(other.get_by_role("status")).to_be_visible()
    write(sample.folder / "brief.yaml", sample.config.replace("USD", "EUR  # by hand").replace("40%", "20%"))
    save(page, "money")
    expect(page.get_by_role("alert")).to_contain_text("'20%'")
    save(page, "money")
    expect(page.get_by_role("status")).to_be_visible()
    assert (value(sample, "margin"), value(sample, "brand", "name")) == ("31%", "Shop")
    assert "EUR  # by hand" in sample.config


@pytest.mark.once
def test_a_killed_server_loses_neither_settings_nor_typing(start_app, page):
    reportgen.init([], "project/brief.yaml")
    first = start_app(Path("project").absolute())
    page.goto(first.address + "business")
    page.get_by_label("Company name").fill("Half typed")
    page.get_by_label("Profit margin").fill("33%")
    save(page, "money")
    expect(page.get_by_role("status")).to_be_visible()
    first.stop(signal.SIGKILL)
    save(page, "brand")
    expect(page.get_by_text("no longer running")).to_be_in_viewport()
    page.goto(start_app(first.folder, first.port).address + "business")
    expect(page.get_by_label("Profit margin")).to_have_value("33%")
    expect(page.get_by_label("Company name")).to_have_value("Half typed")


def test_a_question_is_answered_by_a_click(app, page, look):
    for file in (Path(__file__).parents[1] / "cases" / "failed-payments").iterdir():
        shutil.copy(file, app.folder)
    page.goto(app.address)
    expect(page.get_by_role("heading", name="Answer this question")).to_be_visible()
    look("data-question")
    page.locator(".question button").first.click()
    expect(page.get_by_role("heading", name="The files are ready")).to_be_visible()
    assert "unless" in app.config


def test_the_plan_a_scenario_and_a_failed_build(sample, page, look):
    page.goto(sample.address + "plan")
    page.evaluate("window.hasStayed = true")
    page.get_by_label("Total budget").fill("100,000")
    save(page, "plan")
    expect(page.get_by_label("Total budget")).to_have_accessible_description(re.compile("Check its zeros"))
    assert page.evaluate("window.hasStayed")  # a save does not leave the page
    look("plan-doubt")
    page.get_by_role("button", name="Make it 1,000,000").click()
    brief = page.frame_locator("iframe")
    expect(brief.locator("#decision")).to_contain_text("$1,000,000")
    look("plan")
    page.get_by_role("button", name="Show the sliders").click()
    before = page.locator("#scenario").get_by_label("TV").input_value()
    brief.get_by_role("slider").first.press("ArrowLeft")
    expect(page.locator("#scenario").get_by_label("TV")).not_to_have_value(before)
    moved = page.locator("#scenario").get_by_label("TV").input_value()
    page.get_by_label("Name of the scenario").fill("Less TV")
    look("plan-sliders")
    save(page, "scenario")
    expect(brief.locator("body")).to_contain_text("Less TV")
    assert value(sample, "plan", "scenarios", "Less TV", "TV") == moved

    page.get_by_text("Limits for each channel").click()
    page.get_by_label("TV, at least").fill("5000000")
    save(page, "plan")
    expect(page.locator(".instead .problem")).to_be_visible()
    expect(page.get_by_label("Total budget")).to_have_accessible_description(re.compile("less than the channels must"))
    look("plan-failed")
    page.get_by_role("button", name="Undo").click()
    expect(brief.locator("#decision")).to_contain_text("$1,000,000")


def test_an_experiment_is_saved_only_after_its_return_was_shown(sample, page, look):
    before = sample.config
    page.goto(sample.address + "experiments")
    page.get_by_label("Paid search").check()
    typed = {"First day": "2026-02-02", "Cost of the campaigns": "20000", "Extra sales": "50000"}
    for label, text in (typed | {"Lower bound": "30000", "Upper bound": "70000"}).items():
        page.get_by_label(label).fill(text)
    page.get_by_label("Last day", exact=True).fill("2026-03-29")
    page.get_by_label("Confidence").select_option("95%")
    save(page, "study")
    expect(page.locator(".implied")).to_contain_text("brought 2.5 in sales, with a 95% range of 1.5 to 3.5")
    look("experiments")
    page.get_by_label("Extra sales").fill("60000")
    save(page, "study")
    expect(page.locator(".implied")).to_contain_text("brought 3 in sales,")
    assert sample.config == before
    save(page, "study")
    expect(page.get_by_role("button", name="Remove: the test of Paid search")).to_be_visible()
    assert value(sample, "experiments", 1, "lift") == "60000"


def test_the_editor_shows_mistakes_at_their_lines_and_keeps_the_text(sample, page, look):
    before = sample.config
    page.goto(sample.address + "editor")
    page.get_by_label("The text of brief.yaml").fill(before.replace("margin:", "margn:"))
    page.get_by_role("button", name="Save the settings").click()
    line = next(number for number, text in enumerate(before.splitlines(), 1) if text.startswith("margin"))
    expect(page.locator(".gutter .wrong")).to_have_text(str(line))
    look("editor")
    assert sample.config == before
    page.get_by_label("The text of brief.yaml").fill(before + "attach_data: true\n")
    page.get_by_role("button", name="Save the settings").click()
    expect(page.get_by_role("status")).to_be_visible()
    assert sample.config == before + "attach_data: true\n"


@pytest.mark.once
def test_a_long_build_leaves_the_page_alive_and_can_be_cancelled(app, page, look):
    table, config = market(40)
    pd.concat(table.assign(region=f"r{at}") for at in range(2000)).to_csv(app.folder / "d.csv", index=False)
    write(app.folder / "brief.yaml", config | {"data": "d.csv", "by": "region"})
    page.goto(app.address + "brief")
    expect(page.locator("#view .working")).to_be_visible()
    page.get_by_label("Summary on page 1").fill("Typed meanwhile")
    look("brief-busy", is_settled=False)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Try again")).to_be_visible()
    expect(page.get_by_label("Summary on page 1")).to_have_value("Typed meanwhile")
    look("brief-cancelled")

    pd.concat(table.assign(region=name) for name in ("North", "South")).to_csv(app.folder / "d.csv", index=False)
    page.reload()
    page.get_by_label("Brief for").select_option("South")
    page.get_by_role("button", name="Show").click()
    expect(page.frame_locator("iframe").locator("#decision")).to_contain_text("South")
    page.get_by_role("button", name="JSON").click()
    expect(page.get_by_role("link", name="Open their index")).to_be_visible()
    look("brief-groups")


def test_names_and_cells_stay_text_on_every_screen(app, page):
    table, config = market(30, AWKWARD_NAMES)
    table.assign(note="<img src=x onerror=alert(1)>").to_csv(app.folder / "{{ 7 }} & co.csv", index=False)
    write(app.folder / "brief.yaml", config | {"data": "{{ 7 }} & co.csv"})
    for screen in ("data", "columns?source=0", "business", "plan", "experiments"):
        page.goto(app.address + screen)
        page.locator("[data-busy]").first.wait_for(state="detached")
        shown = page.locator("main").text_content() + "".join(
            page.eval_on_selector_all("input", "all => all.map(each => each.value)")
        )
        assert all(name in shown for name in AWKWARD_NAMES), screen
        assert page.locator("main :is(script, img)").count() == 0
