import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from daily_files import amounts, apply, daily, guessed, sales
from helpers import AWKWARD_NAMES, SHOP, market, write
from reportgen.api.init import init
from reportgen.config.load import load_settings


def test_the_sample_builds_and_is_never_overwritten():
    assert init().files == (Path("brief.yaml"), Path("sample.csv"))
    assert reportgen.build("brief.yaml").to_dict()["period"]["label"] == "2026-Q3"
    write("brief.yaml", "mine")
    for files in ([], ["sample.csv"]):
        with pytest.raises(reportgen.ConfigError) as caught:
            init(files)
        assert caught.value.problems[0].code == "already_exists"
    assert Path("brief.yaml").read_text() == "mine"


def test_the_shops_downloads_give_a_config_that_builds():
    config = guessed(*sorted(path for path in SHOP.iterdir() if path.suffix in (".csv", ".xlsx")))
    assert (config.outcome.column, config.currency, config.controls) == ("Net sales", "EUR", [])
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
    tiktok = reportgen.build("brief.yaml", period="all").to_dict()["channels"]["tiktok"]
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


def spend_headings(config):
    columns = (pair for source in config.sources[1:] for pair in source.columns.items())
    return [heading for name, heading in columns if name in config.spend_parts]


def test_ratios_counts_and_duties_are_neither_spend_nor_sales():
    decoys = {"Cost ratio": amounts(0, 1), "Cost per customer": amounts(3, 9), "Facebook likes": amounts(4, 90).round()}
    columns = {"Advertising Expenses (TV)": amounts(50, 90), "Proceeds": amounts(900, 2000), "Duties": amounts(1, 5)}
    started = init(daily("x.csv", **decoys, **columns))
    config = load_settings("brief.yaml").config
    assert (list(config.channels), config.outcome.column) == (["Advertising Expenses (TV)"], "Proceeds")
    assert f"# Doubt: {started.doubts[0]}" in Path("brief.yaml").read_text("utf-8")
    assert (started.doubts[0].code, started.doubts[0].values) == ("doubtful_outcome", {"heading": "Proceeds"})


@pytest.mark.parametrize(
    ("encoding", "cost", "decoy"),
    [
        *[("utf-8", "費用", "平均クリック単価"), ("cp932", "消化金額 (JPY)", "表示回数"), ("gbk", "花费", "展示次数")],
        *[("cp1252", "Coût", "Coût par clic"), ("utf-16", "Ausgegebener Betrag (EUR)", "Kosten pro Ergebnis")],
        *[("utf-8", "Importe gastado (EUR)", "Coste por resultado"), ("cp1251", "Расход", "Показы")],
    ],
)
def test_the_platforms_headings_are_known_in_other_languages(encoding, cost, decoy):
    ads = daily("ads.csv", encoding, **{decoy: amounts(2, 9), cost: amounts(50, 90)})
    assert spend_headings(guessed(sales(), ads)) == [cost]


def test_what_first_appears_late_in_a_long_file_is_seen():
    days = pd.date_range("2026-01-05", periods=210).repeat(400)
    late = np.arange(len(days)) > 83_000
    rows = {"Day": days, "Row": range(len(days)), "Channel": np.where(late, "Podcast", "Search, on all networks")}
    pd.DataFrame(rows | {"Cost": amounts(1, 9, len(days))}).to_csv("ads.csv", index=False)
    assert list(guessed(sales(), Path("ads.csv")).channels) == ["Search, on all networks", "Podcast"]


def test_a_discount_that_adds_up_is_not_averaged():
    shop = daily("shop.csv", **{"Net sales": amounts(5000, 9000), "Discounts": amounts(20, 90), "Price": amounts(8, 9)})
    assert guessed(shop, daily("ads.csv", Cost=amounts(50, 90))).controls == ["Price"]


def test_one_usable_week_is_no_reason_to_build():
    (problem,) = init([sales(), daily("ads.csv", days=9, Cost=amounts(50, 90, 9))]).problems
    assert (problem.code, problem.values["usable"]) == ("little_data", 1)


def test_a_second_client_is_a_doubt_and_a_second_currency_needs_a_rate():
    shop = daily("shop.csv", **{"Net sales (EUR)": amounts(5000, 9000)})
    ads = daily("ads.csv", **{"Client": ["A", "B"] * 105, "Cost (GBP)": amounts(50, 90)})
    done = init([shop, ads])
    assert [doubt.code for doubt in done.doubts] == ["several_clients"]
    assert "GBP" in done.problems[0].values.values()


def test_a_second_download_is_the_same_source():
    files = [daily(name, Cost=amounts(50, 90)) for name in ("ads.csv", "ads (1).csv")]
    assert [source.file for source in guessed(sales(), *files).sources[1:]] == ["ads*.csv"]


def test_awkward_names_survive_the_config():
    names = [*AWKWARD_NAMES[:3], "null", "a: b #c", "*star"]
    table = market(30, [f"{name} spend" for name in names])[0].rename(columns={"sales": "null"})
    table.to_csv("x.csv", index=False)
    config = guessed(Path("x.csv"))
    assert (list(config.channels), config.outcome.column) == ([f"{name} spend" for name in names], "null")


def test_a_shops_cost_of_goods_and_a_platforms_returns_are_not_spend():
    shop = daily("shop.csv", **{"Sales excl. tax": amounts(5000, 9000), "Cost": amounts(900, 2000)})
    ratios = dict.fromkeys(["ReturnOnAdSpend", "Conv. value / cost"], amounts(2, 9))
    config = guessed(shop, daily("ads.csv", **ratios, Spend=amounts(50, 90)))
    assert (config.outcome.column, list(config.channels), spend_headings(config)) == (
        "Sales excl. tax",
        ["ads"],
        ["Spend"],
    )


def test_a_total_among_a_pivots_names_is_a_question():
    costs = {"TV": amounts(50, 90), "Radio": amounts(5, 90)}
    wide = pd.read_csv(daily("ads.csv", **costs, Everything=sum(costs.values()).round(2)))
    wide.melt("Day", var_name="Channel", value_name="Cost").to_csv("ads.csv", index=False)
    (question,) = init([sales(), "ads.csv"]).problems
    assert list(apply(question.choices[0].edit).channels) == ["TV", "Radio"]


def test_impressions_and_reported_values_are_proposed_where_they_can_be_used():
    cost = amounts(50, 90)
    decoys = {"Impr. (Top) %": amounts(1, 9), "CPM (cost per 1,000 impressions)": amounts(4, 9)}
    decoys["Conv. value / cost"] = amounts(2, 9)
    google = daily("google.csv", **decoys, **{"Cost": cost, "Impr.": cost * 100, "Conv. value": cost * 7})
    patchy = daily("meta.csv", Spend=amounts(20, 90), Impressions=np.r_[np.zeros(100), amounts(100, 900, 110)])
    channels = guessed(sales(), google, patchy).channels
    assert (channels["meta"].impressions, channels["meta"].reported) == (None, None)
    figures = reportgen.build("brief.yaml").to_dict()["channels"]["google"]
    assert (figures["cost_per_thousand"], figures["reported"]) == pytest.approx((10, 7 * figures["spend"]))


def test_in_a_long_file_each_channel_gets_its_own_impressions():
    cost, prices = amounts(50, 90, 420), np.tile([4, 25], 210)
    rows = {"Day": pd.date_range("2026-01-05", periods=210).repeat(2), "Channel": ["Display", "Video"] * 210}
    pd.DataFrame(rows | {"Cost": cost, "Impressions": 1000 * cost / prices}).to_csv("ads.csv", index=False)
    guessed(sales(), Path("ads.csv"))
    channels = reportgen.build("brief.yaml").to_dict()["channels"]
    assert [channels[name]["cost_per_thousand"] for name in ("Display", "Video")] == pytest.approx([4, 25])


def test_in_one_table_impressions_go_with_the_spend_of_the_same_name():
    columns = {"TV spend": amounts(50, 90), "Radio spend": amounts(20, 90), "Organic impressions": amounts(50, 90)}
    columns |= {"radio_impressions": 70 * columns["Radio spend"], "tv_impressions": amounts(200, 900)}
    channels = guessed(daily("x.csv", Revenue=amounts(5000, 9000), **columns)).channels
    assert [channel.impressions for channel in channels.values()] == [None, "radio_impressions"]


def test_regions_are_proposed_and_a_total_row_does_not_spoil_impressions():
    rows = {"Day": pd.date_range("2026-01-05", periods=210).repeat(3), "Region": ["North", "South", "East"] * 210}
    pd.DataFrame(rows | {"Net sales": amounts(5000, 9000, 630)}).to_csv("sales.csv", index=False)
    ads = daily("ads.csv", Cost=amounts(50, 90), Impressions=100 * amounts(50, 90))
    write(ads, ads.read_text() + f"Total,{amounts(50, 90).sum():.2f},\n")
    config = guessed(Path("sales.csv"), ads)
    assert (config.regions, config.channels["ads"].impressions) == ("Region", "ads impressions")
