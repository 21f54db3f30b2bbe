"""Adding, dropping and understanding files on the Data screen."""

import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

import reportgen
from businesses import young_shop
from daily_files import DAYS, amounts, counts, saved
from helpers import write


@pytest.fixture
def shop(app):
    young_shop(app.folder)
    reportgen.init(sorted(app.folder.glob("*.csv")), app.folder / "brief.yaml")
    return app


def ready(page):
    expect(page.get_by_role("heading", name="The files are ready")).to_be_visible()


def test_the_first_screen_lets_a_bad_file_go_and_does_not_tick_old_ones(app, page, look):
    young_shop(app.folder)
    write(app.folder / "blank.csv", "Day,Cost\n")
    page.goto(app.address)
    for name in ("google.csv", "meta.csv", "sales.csv", "targets.csv"):
        page.get_by_role("checkbox", name=name).uncheck()
    page.get_by_role("button", name="Read these files").click()
    expect(page.locator(".problem")).to_contain_text("blank.csv")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(0)
    look("start-failed")
    page.get_by_role("button", name="Remove: blank.csv").click()
    expect(page.get_by_role("status")).to_contain_text("was moved to replaced")
    assert (page.locator(".problem").count(), len(list(app.folder.glob("replaced/*/blank.csv")))) == (0, 1)

    for name in ("google.csv", "sales.csv"):
        page.get_by_role("checkbox", name=name).check()
    page.get_by_role("button", name="Read these files").click()
    ready(page)
    page.get_by_text("Start again", exact=True).click()
    page.get_by_role("button", name="Put them aside").click()
    expect(page.get_by_role("checkbox", checked=False)).to_have_count(4)
    page.locator("[type=file]").set_input_files(shutil.copy(app.folder / "sales.csv", "sales.csv"))
    expect(page.get_by_role("checkbox", name="sales.csv")).to_be_checked()


def test_stop_using_says_first_what_would_go(shop, page, look):
    file = shop.folder / "brief.yaml"
    position = next(named.source for named in reportgen.ConfigFile(file).data_files if named.path.name == "google.csv")
    campaign = reportgen.campaign_channels(file, position)[-1].campaign
    reportgen.edit_config(file, reportgen.sort_campaigns(file, position, {campaign: "Own name"}))
    study = {"channel": "Own name", "from": "2026-05-04", "to": "2026-05-31", "spend": 200, "lift": 600}
    reportgen.edit_config(file, [reportgen.Change("add", ("experiments",), study | {"range": [100, 1100]})])
    before = shop.config
    page.goto(shop.address)
    page.get_by_role("button", name="Stop using: google.csv").click()
    for lost in ("the channel Own name", "sorting of their campaigns", "the test of Own name"):
        expect(page.get_by_role("dialog")).to_contain_text(lost)
    look("stop-using")
    page.get_by_role("button", name="Change nothing").click()
    assert shop.config == before
    page.get_by_role("button", name="Stop using: google.csv").click()
    page.get_by_role("dialog").get_by_role("button", name="Stop using").click()
    page.get_by_role("button", name="Undo Stopped using google.csv").click()
    expect(page.get_by_role("status").first).to_contain_text("undone")
    assert shop.config == before


def test_a_file_in_another_currency_gets_its_rate_and_fee_in_every_channel_split_from_it(app, page, look):
    costs = amounts(20, 90, 420)
    ads = {"Day": DAYS.repeat(2), "Campaign": ["Brand", "Hats"] * len(DAYS), "Cost (USD)": costs}
    saved(app.folder / "ads.csv", ads)
    saved(app.folder / "sales.csv", {"Day": DAYS, "Sales": amounts(900, 2000)})
    parts = [
        {"file": "ads.csv", "date": "Day", "columns": {name: "Cost (USD)"}, "where": {"Campaign": name}}
        for name in ("Brand", "Hats")
    ]
    config = {"outcome": {"column": "Sales", "unit": "money"}, "channels": ["Brand", "Hats"], "currency": "EUR"}
    write(app.folder / "brief.yaml", config | {"data": [*parts, {"file": "sales.csv", "date": "Day"}]})
    page.goto(app.address)
    page.get_by_role("link", name="Go to the exchange rates").first.click()
    page.get_by_label("The other currency").select_option("USD")
    page.get_by_label("What 1 of it is worth in EUR").fill("0.8")
    page.get_by_role("button", name="Add this rate").click()
    expect(page.get_by_role("button", name="Remove: the rate for USD")).to_be_visible()
    page.get_by_role("link", name="Data").click()
    page.get_by_label("Columns of ads.csv").click()
    page.get_by_label("Fee on top").fill("10%")
    look("columns-fee")
    page.get_by_role("button", name="Save", exact=True).click()
    for part in (costs[::2], costs[1::2]):
        expect(page.locator(".ledger")).to_contain_text(f"{part.sum() * 0.8 * 1.1:,.2f}")
    look("data-rates")


def test_a_budget_file_shows_its_amounts(shop, page, look):
    for screen in ("data", "business"):
        page.goto(shop.address + screen)
        expect(page.get_by_role("row", name="Oct 2026")).to_have_text("Oct 2026 105,000 16,000", use_inner_text=True)
        look(f"{screen}-budget")


def test_a_file_that_gives_nothing_is_said_to_be_unused(shop, page, look):
    saved(shop.folder / "notes.csv", {"Day": DAYS, "Note": "Nothing to report", "CTR": amounts(1, 3)})
    page.goto(shop.address)
    page.get_by_role("button", name="Use it: notes.csv").click()
    expect(page.locator(".notice:visible, .question")).to_contain_text("notes.csv")
    look("data-not-used")


@pytest.mark.once
def test_regional_downloads_lead_to_a_question_about_names_and_then_to_the_regional_settings(app, page, look):
    def by_region(names, heading, values):
        return pd.DataFrame({"Day": DAYS.repeat(3), "Region": names * len(DAYS), heading: values})

    saved(app.folder / "sales.csv", by_region(["North", "South", "Wales"], "Net sales", counts(900, 2000, 630) + 0.5))
    saved(app.folder / "radio.csv", by_region(["North", "South", "Cymru"], "Spend", amounts(20, 90, 630)))
    page.goto(app.address)
    for name in ("sales.csv", "radio.csv"):
        page.get_by_role("checkbox", name=name).check()
    page.get_by_role("button", name="Read these files").click()
    expect(page.locator(".question")).to_contain_text("Cymru")
    look("data-regions")
    page.get_by_role("button", name="It is 'Wales'").click()
    ready(page)
    page.get_by_role("link", name="Plan").click()
    page.get_by_role("switch", name="between regions").check()
    page.get_by_role("button", name="Save the plan").click()
    expect(page.get_by_role("status").first).to_contain_text("Saved")
    expect(page.get_by_role("switch", name="between regions")).to_be_checked()
    look("plan-regions")
    assert "across_regions: true" in app.config
    page.get_by_role("link", name="Experiments").click()
    expect(page.get_by_role("heading", name="Enter a test in some regions")).to_be_visible()
