import json
from pathlib import Path

import pytest

import reportgen
from helpers import SHOP, market, run, write
from reportgen.config.load import load_settings
from reportgen.jobs.starter import start


def guessed(*files):
    assert start(Path("sub/brief.yaml"), list(files)).problems == []
    return load_settings("sub/brief.yaml").config


def test_the_sample_builds_and_is_never_overwritten():
    assert run("init").returncode == 0
    assert reportgen.build("brief.yaml").to_dict()["period"]["label"] == "2026-Q3"
    write("brief.yaml", "mine")
    assert run("init").returncode == run("init", "sample.csv").returncode == 2
    assert Path("brief.yaml").read_text() == "mine"


def test_the_shops_downloads_give_a_config_that_builds():
    config = guessed(*sorted(path for path in SHOP.iterdir() if path.suffix in (".csv", ".xlsx")))
    assert (config.outcome.column, config.currency, config.controls) == ("Net sales", "EUR", ["Sessions"])
    assert set(config.channels) == {
        "Radio",
        "Plakat",
        "google",
        "google_excel",
        "linkedin",
        "meta",
        "microsoft",
        "tiktok",
    }
    tiktok = reportgen.build("sub/brief.yaml", period="all").to_dict()["channels"]["tiktok"]
    assert round(tiktok["spend"], 2) == json.loads((SHOP / "expected.json").read_text())["spend"]["tiktok"]


def test_impressions_clicks_and_an_index_are_never_spend():
    table = market(30, ["Partner A", "NO", "TV impressions", "Clicks", "Cost per click"])[0]
    table.to_csv("x.csv", index_label="row", sep=";", decimal=",")
    config = guessed(Path("x.csv"))
    assert (list(config.channels), config.outcome.column, config.date) == (["Partner A", "NO"], "sales", "day")


@pytest.mark.parametrize(
    ("file", "outcome", "date", "channels"),
    [
        ("advertising_islr.csv", "Sales", None, "TV Radio Newspaper"),
        ("robyn_weekly.csv", "revenue", "DATE", "tv_S ooh_S print_S search_S facebook_S"),
        ("pymc_example.csv", "y", "date_week", "x1 x2"),
        ("meridian_geo.csv", "conversions", "time", " ".join(f"Channel{n}_spend" for n in range(4))),
        (
            "retailer_weekly.csv",
            "sales",
            "wk_strt_dt",
            " ".join(
                f"mdsp_{n}" for n in ["dm", "inst", "nsp", "auddig", "audtr", "vidtr", "viddig", "so", "on", "sem"]
            ),
        ),
    ],
)
def test_public_data_sets_are_understood(public_data, file, outcome, date, channels):
    config = guessed(public_data / file)
    assert (config.outcome.column, config.date, list(config.channels)) == (outcome, date, channels.split())
    assert (reportgen.build_all if config.by else reportgen.build)("sub/brief.yaml")
