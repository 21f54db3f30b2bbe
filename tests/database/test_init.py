"""A config can be drafted from tables, as from files."""

from pathlib import Path

import pandas as pd
import pytest

import reportgen
from databases import Warehouse, business
from helpers import run
from reportgen import DatabaseTable


def test_fivetrans_campaign_report_gives_channels_and_a_scorecard_with_no_question(warehouse, monkeypatch):
    monkeypatch.setattr("reportgen.drafting.database_tables.SAMPLE_ROWS", 300)  # these hold only one platform
    ads, sales = business()
    ads = ads.sort_values("platform").assign(account_name=lambda rows: rows["platform"] + " account")
    ads.loc[ads["platform"] == "facebook_ads", "conversions_value"] = None
    warehouse.load("ad_reporting__campaign_report", ads)
    sales.to_csv("sales.csv", index=False)
    given = ["sales.csv", DatabaseTable(warehouse.address, "ad_reporting__campaign_report")]
    started = reportgen.init(given, "team/brief.yaml")
    assert (started.problems, started.doubts) == ((), ())

    report = reportgen.build("team/brief.yaml")
    assert [path.name for path in report.save("out", "json")] == ["brief.json", "database-2.parquet"]
    scorecard = report.to_dict()["scorecard"]["channels"]
    sums = ads[pd.to_datetime(ads["date_day"]) >= "2026-07-01"].groupby("platform").sum(numeric_only=True)
    for label, platform in (("Google Ads", "google_ads"), ("Facebook Ads", "facebook_ads")):
        for figure in ("spend", "impressions", "clicks", "conversions"):
            assert scorecard[label]["now"][figure] == pytest.approx(sums[figure][platform])
    assert scorecard["Google Ads"]["now"]["reported"] == pytest.approx(sums["conversions_value"]["google_ads"])


def test_the_command_lists_the_tables_and_then_reads_them(monkeypatch):
    warehouse = Warehouse("duckdb:///books.duckdb")
    ads, sales = business()
    warehouse.load("campaign_report", ads[ads["platform"] == "google_ads"])
    warehouse.load("sales", sales)
    asked = run("init", warehouse.address)
    assert (asked.returncode, "'campaign_report', 'sales'" in asked.stderr) == (2, True)
    monkeypatch.setenv("BOOKS", warehouse.address)
    assert run("init", "--env", "BOOKS", "--table", "campaign_report", "--table", "sales").returncode == 0
    assert "books.duckdb" not in Path("brief.yaml").read_text()
    money = reportgen.check("brief.yaml").tables[None].money
    spent = ads["spend"][ads["platform"] == "google_ads"].sum()
    assert money == pytest.approx({"revenue": sales["revenue"].sum(), "Google Ads": spent})


def test_a_table_can_be_added_to_a_config_of_files_and_a_file_to_one_of_tables():
    warehouse = Warehouse("sqlite:///books.db")
    ads, sales = business()
    warehouse.load("ads", ads)
    sales.assign(radio_spend=ads["spend"][:200]).to_csv("sales.csv", index=False)
    sales[["day"]].assign(tv_spend=ads["spend"][200:400].to_numpy()).to_csv("tv.csv", index=False)
    reportgen.init(["sales.csv"])
    for new in (DatabaseTable(warehouse.address, "ads"), "tv.csv"):
        reportgen.edit_config("brief.yaml", reportgen.propose_additions("brief.yaml", [new]).edit)
    money = reportgen.check("brief.yaml").tables[None].money
    expected = ads["spend"].sum() + ads["spend"][:400].sum()
    assert sum(money.values()) - money["revenue"] == pytest.approx(expected)


def test_a_download_that_starts_late_is_asked_about_beside_a_table():
    warehouse = Warehouse("sqlite:///books.db")
    ads, sales = business()
    warehouse.load("ads", ads)
    sales.to_csv("sales.csv", index=False)
    sales[["day"]].assign(tv_spend=ads["spend"][:200])[-20:].to_csv("tv.csv", index=False)
    started = reportgen.init(["sales.csv", "tv.csv", DatabaseTable(warehouse.address, "ads")])
    (question,) = started.problems
    assert (question.code, len(question.choices[0].edit)) == ("unclear_launch", 2)
