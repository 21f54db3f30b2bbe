"""The scorecard and the campaigns, against sums made here from the same rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from businesses import lead_business, young_shop
from helpers import build, market
from reportgen.figures.activity import Delivery, activity, movement

QUARTERS = {"now": ("2026-07-01", "2026-09-30"), "before": ("2026-04-01", "2026-06-30")}
HEADINGS = {
    "spend": "Cost",
    "impressions": "Impr.",
    "clicks": "Clicks",
    "conversions": "Conversions",
    "reported": "Conv. value",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    return build(**young_shop(folder)), pd.read_csv(folder / "google.csv"), pd.read_csv(folder / "sales.csv")


@pytest.mark.parametrize("when", QUARTERS)
def test_counts_and_costs_are_those_of_the_exports(shop, when):
    brief, google, sales = shop
    sums = google[google.Day.between(*QUARTERS[when])].sum(numeric_only=True)
    row, total = brief["scorecard"]["channels"]["Google"][when], brief["scorecard"]["total"][when]
    assert {name: row[name] for name in HEADINGS} == approx({name: sums[heading] for name, heading in HEADINGS.items()})
    assert (
        row["cost_per_thousand"],
        row["cost_per_click"],
        row["cost_per_conversion"],
        row["reported_return"],
    ) == approx(
        (
            1000 * sums.Cost / sums["Impr."],
            sums.Cost / sums.Clicks,
            sums.Cost / sums.Conversions,
            sums["Conv. value"] / sums.Cost,
        )
    )
    sold = sales[sales.Day.between(*QUARTERS[when])].sum(numeric_only=True)
    assert (total["outcome"], total["measures"]["New customers"]) == approx((sold["Net sales"], sold["New customers"]))
    assert total["measure_costs"]["New customers"] == approx(total["spend"] / sold["New customers"])


def test_a_year_that_the_data_does_not_cover_is_null(shop):
    scorecard = shop[0]["scorecard"]
    assert (
        scorecard["year_before"]
        is scorecard["total"]["year_before"]
        is scorecard["channels"]["Meta"]["year_before"]
        is None
    )
    assert scorecard["before"] == {"label": "2026-Q2", "start": "2026-04-01", "end": "2026-06-30"}
    assert not shop[0]["about"]["outcome_is_claimed"]


def test_campaigns_add_up_to_their_channels_and_a_new_one_spent_nothing_before(shop):
    brief, google, _ = shop
    ours = {each["name"]: each for each in brief["campaigns"] if each["channel"] == "Google"}
    for when, dates in QUARTERS.items():
        spent = google[google.Day.between(*dates)].groupby("Campaign").Cost.sum()
        assert {name: each[when]["spend"] for name, each in ours.items()} == approx({"Video test": 0} | spent.to_dict())
    spends = [each["now"]["spend"] for each in brief["campaigns"]]
    assert spends == sorted(spends, reverse=True)
    assert sum(spends) == approx(brief["period"]["spend"])
    assert ours["Video test"]["since_before"]["spend"] is None


def test_a_platforms_own_leads_are_known_as_claimed_and_their_cost_rose_mostly_with_the_price(tmp_path):
    config = lead_business(tmp_path)
    brief = build(**config)
    drivers = brief["scorecard"]["total"]["since_year_before"]["cost_drivers"]
    assert drivers["price"] / drivers["change"] == approx(np.log(1.22) / np.log(1.22 / 0.93), abs=0.15)
    assert brief["about"]["outcome_is_claimed"]
    del config["channels"]["Google Ads"]["conversions"]
    assert build(**config)["about"]["outcome_is_claimed"]


def test_a_gap_is_never_counted_as_zero():
    table, config = market(70)
    table["clicks"], table["views"] = 10.0, 500.0
    table.loc[50, "clicks"] = np.nan  # in the quarter before
    table.loc[10, "sales"] = np.nan  # a year before
    config["channels"] = {"tv": {"spend": "tv", "clicks": "clicks"}, "radio": "radio"}
    scorecard = build(table, measures=["views"], **config)["scorecard"]
    tv, total = scorecard["channels"]["tv"], scorecard["total"]
    assert (tv["now"]["clicks"], tv["before"]["clicks"], tv["year_before"]) == (130, None, None)
    assert tv["since_before"]["clicks"] is scorecard["channels"]["radio"]["now"]["clicks"] is None
    assert total["now"]["cost_per_click"] == approx(table.tv[-13:].sum() / 130)
    assert total["before"]["measures"] == {"views": 13 * 500}


def test_undated_data_has_only_the_period_itself():
    table, config = market(30, frequency=None)
    total = build(table, spend_scale=1000, **config | {"outcome": {"column": "sales", "scale": 1000}})["scorecard"][
        "total"
    ]
    assert (total["now"]["spend"], total["before"]) == (approx(1000 * (table.tv + table.radio).sum()), None)


def test_a_doubled_price_explains_the_whole_of_a_doubled_cost():
    counts = {"impressions": 10_000, "clicks": 200, "conversions": 10}
    drivers = movement(activity([Delivery(200, counts)], 200), activity([Delivery(100, counts)], 100)).cost_drivers
    assert vars(drivers) == approx({"change": 10, "price": 10, "click_rate": 0, "conversion_rate": 0})


@given(st.lists(st.floats(1, 1e6), min_size=8, max_size=8), st.booleans())
def test_the_drivers_add_up_to_the_change_in_cost(values, has_impressions):
    names = ("clicks", "conversions", "impressions")[: 2 + has_impressions]
    now, then = (
        activity([Delivery(spend, dict(zip(names, counts, strict=False)))], spend)
        for spend, *counts in (values[:4], values[4:])
    )
    drivers = movement(now, then).cost_drivers
    size = max(now.cost_per_conversion, then.cost_per_conversion)
    assert drivers.price + (drivers.click_rate or 0) + drivers.conversion_rate == approx(
        values[0] / values[2] - values[4] / values[6], abs=1e-6 * size
    )


def test_a_claim_is_ruled_out_only_by_the_data():
    table, config = market(60, noise=300)
    config["channels"] = {"tv": {"spend": "tv", "reported": "claim"}, "radio": "radio"}
    table["claim"] = 8 * table.tv
    assert build(table, **config)["channels"]["tv"]["data_allows_claim"] is False
    table["tv"] = 1000 + table.tv / 200  # now its spend hardly varies, so only the prior bounds its return
    table["claim"] = 20 * table.tv
    table["sales"] = 21_000 + 3 * table.radio + np.random.default_rng(0).normal(0, 1500, 60)
    tv = build(table, **config)["channels"]["tv"]
    assert (tv["reported_is"], tv["data_allows_claim"]) == ("above", True)
