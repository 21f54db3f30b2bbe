"""Clicks, conversions, claims and measures, whose gaps change nothing else, and the campaigns behind each channel."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import findings, read
from ingest.stops import DAYS, amounts, saved, with_sales
from reportgen.config.load import load_settings
from reportgen.ingest.read import SourceSet
from reportgen.ingest.readers import text

ROWS = pd.DataFrame({"day": DAYS, "spend": 10.0, "count": 2})
NAN = float("nan")


def weeks(*sources, metric="clicks"):
    """Return the weekly sums of `count`, having checked that all the money is still there."""
    uses = (
        {"measures": ["count"]} if metric == "measure" else {"channels": {"spend": {"spend": "spend", metric: "count"}}}
    )
    table = read(**with_sales(*sources, **uses))
    assert len(table.frame) == 12
    assert table.frame[["sales", "spend"]].notna().all(axis=None)
    return table.frame["count"].tolist()


def changed(row, **cells):
    rows = ROWS.astype(object)
    rows.loc[row, list(cells)] = list(cells.values())
    return rows


@pytest.mark.parametrize(
    ("metric", "cell"),
    [("impressions", ""), ("clicks", "< 10"), ("conversions", "n/a"), ("reported", ""), ("measure", "")],
)
def test_a_gap_is_unknown_and_stops_nothing(metric, cell):
    assert weeks(saved(changed(8, count=cell)), metric=metric) == approx([14, NAN, *[14] * 10], nan_ok=True)


def test_a_blank_on_a_day_without_spend_is_zero():
    assert weeks(saved(changed(8, count="", spend=0)))[:3] == [14, 12, 14]


def test_a_platform_that_leaves_zeros_blank_has_a_gap_only_where_it_tracked_nothing_for_weeks():
    rows = changed([*range(28), 40], count="").rename(columns={"spend": "Amount spent (EUR)"})
    source = saved(rows, columns={"spend": "Amount spent (EUR)", "count": "count"})
    assert weeks(source, metric="reported")[3:7] == approx([NAN, 14, 12, 14], nan_ok=True)


def test_an_older_download_may_lack_the_column():
    saved(ROWS[:14].drop(columns="count"), "part0.csv")
    saved(ROWS[14:], "part1.csv")
    source = {"file": "part*.csv", "columns": ["spend", "count"]}
    assert weeks(source)[:3] == approx([NAN, NAN, 14], nan_ok=True)


@pytest.mark.parametrize(("metric", "short_gap"), [("clicks", NAN), ("measure", 12)])
def test_a_file_of_counts_alone_limits_no_dates(metric, short_gap):
    counts = saved(ROWS[["day", "count"]][7:70].drop([15, *range(28, 35)]), "counts.csv")
    found = weeks(saved(ROWS.drop(columns="count")), counts, metric=metric)
    assert found == approx([NAN, 14, short_gap, 14, NAN, *[14] * 5, NAN, NAN], nan_ok=True)


def test_monthly_measures_are_shared_between_days():
    counts = saved({"day": ["2026-01-01", "2026-02-01", "2026-03-01"], "count": [31, 56, 93]}, "counts.csv")
    assert weeks(saved(ROWS.drop(columns="count")), counts, metric="measure")[2:5] == [7, 8, 14]


def test_gaps_take_no_money_out_of_a_brief_and_days_to_come_are_not_missing():
    rows = pd.DataFrame({"day": DAYS, "spend": amounts(), "clicks": 5.0, "seen": 100 * amounts(seed=2)})
    rows.loc[[8, 83], ["clicks", "seen"]] = None
    channels = {"spend": {"spend": "spend", "clicks": "clicks", "impressions": "seen"}}
    brief = reportgen.build(with_sales(saved(rows), channels=channels, period="2026-03")).to_dict()
    assert brief["channels"]["spend"]["spend"] == approx(amounts()[55:].sum())
    assert brief["scorecard"]["total"]["now"]["clicks"] is None
    assert findings(brief, "date_gap") == []


ADS = pd.DataFrame(
    {
        "day": np.repeat(DAYS, 4),
        "Client": ["Us", "Us", "Us", "Rival"] * 84,
        "Campaign": ["=Brand", "Shoes", "Shoes", "Secret"] * 84,
        "Cost (GBP)": amounts(336),
        "Clicks": np.arange(336.0),
        "Value": amounts(336, 3),
    }
)


def campaign_config(rows=ADS, **config):
    columns = {"spend": "Cost (GBP)", "clicks": "Clicks", "value": "Value"}
    source = saved(rows, columns=columns, campaign="Campaign", unless={"Client": "Rival"}, fee="10%", currency="GBP")
    channels = {"Search": {"spend": "spend", "clicks": "clicks", "reported": "value"}}
    return with_sales(source, channels=channels, currency="USD", rates={"GBP": 2}, **config)


@pytest.mark.parametrize("block_bytes", [2048, 1 << 20])
@pytest.mark.parametrize("grain", ["day", "week"])
def test_campaigns_hold_the_sums_of_their_rows_after_the_fee_and_the_rate(monkeypatch, block_bytes, grain):
    monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
    found = read(**campaign_config(grain=grain)).campaigns.totals(date(2026, 2, 1), date(2026, 2, 28))
    expected = ADS[ADS.day.str.startswith("2026-02") & (ADS.Client == "Us")].groupby("Campaign").sum()
    assert found[["channel", "campaign"]].to_numpy().tolist() == [["Search", "=Brand"], ["Search", "Shoes"]]
    assert found.spend.tolist() == approx((expected["Cost (GBP)"] * 2.2).tolist())
    assert found.reported.tolist() == approx((expected.Value * 2).tolist())
    assert found.clicks.tolist() == expected.Clicks.tolist()
    assert found.impressions.isna().all()


def test_a_gap_in_one_campaign_leaves_the_others_known():
    table = read(**campaign_config(ADS.assign(Clicks=ADS.Clicks.mask(ADS.index == 5))))
    assert table.campaigns.totals(None, None).clicks.isna().tolist() == [False, True]


def test_campaigns_are_read_back_as_they_were_written_and_stay_text():
    table = read(**campaign_config(ADS.replace("Shoes", "NA")))
    written = table.campaigns.to_csv(None)
    assert "'=Brand" in written
    assert "Secret" not in written
    assert (
        table.with_campaigns(written.encode()).campaigns.totals(None, None).equals(table.campaigns.totals(None, None))
    )


def test_campaigns_that_a_pivot_sorts_into_channels_add_up_to_them_without_a_week_that_is_left_out():
    pivot = {"names": "Campaign", "values": "Cost (GBP)", "into": {"brand": "*brand", "generic": "*"}}
    config = with_sales(saved(ADS, pivot=pivot, campaign="Campaign"), channels=["brand", "generic"])
    saved({"day": DAYS, "sales": pd.Series(amounts()).mask(DAYS[10] == DAYS)}, "sales.csv")
    table = read(**config)
    found = table.campaigns.totals(None, None)
    assert found.campaign.tolist() == ["=Brand", "Secret", "Shoes"]
    assert found.groupby("channel").spend.sum().to_dict() == approx(
        table.frame.dropna()[["brand", "generic"]].sum().to_dict()
    )


def test_a_brief_with_campaigns_and_gaps_verifies_and_names_no_filtered_campaign():
    config = campaign_config(ADS.assign(Clicks=ADS.Clicks.mask(ADS.index == 5)), attach_data=True, period="2026-02")
    report = reportgen.build(config)
    (pdf,), others = report.save("pdf", "pdf"), report.save("out", ["json", "html"])
    assert reportgen.verify(pdf).passed
    assert reportgen.verify(pdf, data=["sales.csv", "ads.csv"]).passed
    assert all("Shoes" in file.read_text() and "Secret" not in file.read_text() for file in others)


def test_a_group_sees_only_its_own_campaigns():
    config = {"data": saved(ADS)["file"], "date": "day", "grain": "week", "by": "Client", "campaign": "Campaign"}
    sources = SourceSet(load_settings(config | {"outcome": "Value", "channels": ["Cost (GBP)"]}))
    assert sources.table("Rival").campaigns.totals(None, None).campaign.tolist() == ["Secret"]


def test_a_blank_metric_in_an_undated_table_is_unknown():
    text = "spend,sales,clicks\n1,12,5\n2,14,\n3,15,7\n"
    table = read(text, channels={"ads": {"spend": "spend", "clicks": "clicks"}})
    assert table.frame["clicks"].isna().tolist() == [False, True, False]
