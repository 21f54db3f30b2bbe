"""A new user's way from raw downloads to two quarters' briefs, by clicking alone."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from businesses import young_shop


def downloads(folder, last, first="2025"):
    Path(folder).mkdir()
    young_shop(Path(folder), last)
    files = [Path(folder, f"{name}.csv") for name in ("sales", "google", "meta")]
    for file in files:
        rows = pd.read_csv(file)
        rows[rows["Day"] >= first].to_csv(file, index=False)
    return files


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label, exact=True).click()
    return Path(started.value.path()).read_bytes()


def total(files, name, column, first, last):
    rows = pd.read_csv(next(file for file in files if file.stem == name))
    return rows.loc[rows["Day"].between(first, last), column].sum()


@pytest.mark.once
def test_from_downloads_to_two_quarters_briefs(app, page, look):
    spring = downloads("spring", "2026-06-30")
    page.goto(app.address)
    look("start")
    page.locator("[type=file]").set_input_files(spring)
    expect(page.get_by_role("checkbox", name="meta.csv")).to_be_checked()
    look("start-with-files")
    page.get_by_role("button", name="Read these files").click()
    expect(page.get_by_role("heading", name="The files are ready")).to_be_visible()
    look("data")

    page.get_by_label("Campaigns of google.csv").click()
    page.get_by_label("Put every campaign").fill("brand")
    page.get_by_label("in the channel").fill("Brand search")
    page.get_by_role("button", name="Fill in").click()
    look("campaigns")
    page.get_by_role("button", name="Save the channels").click()
    expect(page.get_by_label("Name of the channel Brand search")).to_be_visible()

    page.get_by_label("Columns of sales.csv").click()
    page.get_by_label("What Orders is").select_option("unused")
    look("columns")
    page.get_by_role("button", name="Save the columns").click()

    page.get_by_role("link", name="Next: tell us about the business").click()
    page.get_by_label("Profit margin").fill("45%")
    page.get_by_label("Currency", exact=True).select_option("USD")
    page.locator("#money").get_by_role("button", name="Save").click()
    page.locator("#budget").get_by_label("Period").fill("2026-Q3")
    page.get_by_label("Total spend").fill("36,000")
    page.get_by_role("button", name="Add this budget").click()
    look("business")

    page.get_by_role("link", name="Next: read the brief").click()
    page.get_by_label("Summary on page 1").fill("The spring campaign ran **late**.")
    page.get_by_role("button", name="Save the commentary").click()
    expect(page.frame_locator("iframe").get_by_text("The spring campaign ran late.")).to_be_visible()
    pdf = download(page, "PDF")
    look("brief")
    first = json.loads((app.folder / "output/brief/2026-Q2/brief.json").read_bytes())
    assert pdf == (app.folder / "output/brief/2026-Q2/brief.pdf").read_bytes()
    assert first["period"]["outcome"] == pytest.approx(total(spring, "sales", "Net sales", "2026-04", "2026-07"))
    assert (len(first["channels"]), first["plan"]["total"]) == (3, 36_000)
    assert list(first["scorecard"]["total"]["now"]["measures"]) == ["New customers"]

    summer = downloads("summer", "2026-09-30", first="2026-07")
    page.get_by_role("link", name="Data").click()
    expect(page.get_by_role("heading", name="The files are ready")).to_be_visible()
    page.locator("[type=file]").set_input_files(summer)
    for number, file in enumerate(summer):
        expect(page.locator("#namesake")).to_contain_text(file.name)
        if not number:
            look("namesake")
        page.get_by_role("button", name="Keep both").click()
    expect(page.get_by_role("heading", name="What the new files changed")).to_be_visible()
    look("data-added")

    page.get_by_role("link", name="Brief", exact=True).click()
    look("brief-left-over")
    page.get_by_role("button", name="Clear what is left over").click()
    made = {name: download(page, label) for name, label in (("brief.pdf", "PDF"), ("brief.xlsx", "Workbook"))}
    second = json.loads((app.folder / "output/brief/2026-Q3/brief.json").read_bytes())
    spent = [("google", "Cost"), ("meta", "Amount spent (USD)")]
    assert second["period"]["spend"] == pytest.approx(sum(total(summer, *each, "2026-07", "2026-10") for each in spent))
    assert (second["previous"]["published"]["label"], second["budget"]["spend"]["approved"]) == ("2026-Q2", 36_000)

    assert second["commentary"]["summary"] is None

    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Check the PDF: 2026-Q2").click()
    page.get_by_role("button", name="Also recompute").click()
    expect(page.locator("#verdict")).to_contain_text("recompute from the files")
    expect(page.get_by_role("heading", name="Verified.")).to_be_visible()
    look("history")

    copy = shutil.copytree(app.folder, "copy")
    subprocess.run([sys.executable, "-m", "reportgen", "build", "brief.yaml", "--out", "again"], cwd=copy, check=True)
    assert {name: Path(copy, "again", name).read_bytes() for name in made} == made
