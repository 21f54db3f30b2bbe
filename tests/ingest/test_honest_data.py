"""Ordinary data that looks a little like a mistake must be read whole, with no question."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from helpers import read, write
from ingest.stops import DAYS, amounts, saved, stop, with_sales
from reportgen.config.statuses import is_bad_status

AT = np.arange(84)
NOISE = np.random.default_rng(0).normal(0, 15, 84)
CREDITED = np.where(AT % 20 == 7, -80, amounts())


def spend_read(rows, **keys):
    return read(**with_sales(saved(rows, **keys))).frame["spend"].sum()


def pivoted(items, values="cost"):
    costs = np.column_stack([np.broadcast_to(each, 84) for each in items.values()]).ravel()
    rows = {"day": DAYS.repeat(len(items)), "channel": list(items) * 84, values: costs}
    return with_sales(saved(rows, pivot={"names": "channel", "values": values}), channels=list(items))


@pytest.mark.parametrize(
    "spend",
    [
        100 * (AT + 1) + NOISE,
        100 * (AT % 30 + 1) + NOISE,
        (AT % 11 + 1) * (100 + AT),
        50 * (AT + 1) + 20 * np.sin(AT),
        50 * (AT + 1) * (1 + AT / 500),
        np.where(AT < 20, 1, 1000 + NOISE),
        np.where(AT < 20, 1 + AT % 5, 3000 + NOISE),
    ],
    ids=["line", "ramps", "growing ramps", "wave", "curve", "launch", "launch after a trickle"],
)
def test_spend_that_grows_is_no_running_total_or_change_of_unit(spend):
    assert spend_read({"day": DAYS, "spend": spend.round(2)}) == approx(spend.round(2).sum())


@pytest.mark.parametrize(
    "items",
    [
        {"TV": 100, "Radio": 200, "Search": 300},
        {"TV": 100 + AT, "Radio": 200 + 2 * AT, "Partners": 300 + 3 * AT},
        {"Search": 100, "TV": 100, "Social": 200, "Radio": 70},
        {"Search": 100, "TV": 100, "Other": 200},
        {"Crest": 2000, "Acme": 4000, "Bolt": 6000},
        {"TV": 100 + AT, "Weekly newsletter": 50},
    ],
)
def test_channels_with_round_budgets_all_count(items):
    frame = read(**pivoted(items)).frame
    assert [frame[name].sum() for name in items] == [np.broadcast_to(each, 84).sum() for each in items.values()]


def test_social_is_a_subtotal_of_social_networks():
    assert stop(**pivoted({"Facebook": 100, "TikTok": 100, "Social": 200, "TV": 70})).code == "possible_total"


def test_a_pivot_is_judged_by_the_heading_of_its_amounts():
    assert stop(**pivoted({"TV": 100 * (AT + 1)}, "Cumulative spend")).code == "not_the_rows_own"


@pytest.mark.parametrize("words", [{}, {"Description": np.where(CREDITED < 0, "Ad credit", "Ads")}])
def test_a_few_credits_are_taken_off_spend(words):
    assert spend_read({"day": DAYS, "Amount": CREDITED} | words, columns={"spend": "Amount"}) == approx(CREDITED.sum())


@pytest.mark.parametrize(
    ("kinds", "signs"), [("ABCD", 1), (["Cash", "Debit", "Credit", "Visa"], 1), ("AAAA", [1, 1, 1, -0.4])]
)
def test_a_list_of_sales_is_no_statement(kinds, signs):
    sales = (amounts().reshape(21, 4) * signs).ravel().round(2)
    source = saved({"day": DAYS, "Type": list(kinds) * 21, "Amount": sales}, "till.csv", columns={"sales": "Amount"})
    table = read(data=[source, saved({"day": DAYS, "spend": 1})], date="day")
    assert table.frame["sales"].sum() == approx(sales.sum())


def test_ist_beside_no_plan_is_not_the_german_for_actual():
    assert spend_read({"day": DAYS, "origin": ["IST", "LHR"] * 42, "spend": amounts()}) == approx(amounts().sum())


def test_a_name_with_a_digit_is_no_bad_status():
    assert not is_bad_status("Brand 2025")


def test_a_yearly_campaign_has_no_mistyped_year():
    days = np.concatenate([pd.date_range(start, periods=10) for start in ("2024-01-05", "2025-01-25", "2026-01-12")])
    source = saved({"day": days, "spend": 7}, absent="zero", outside="zero")
    assert read(**with_sales(source)).frame["spend"].sum() == 70


def test_a_channel_is_added_up_over_a_plans_objectives():
    text = "Channel,Jan 2026,Feb 2026,Mar 2026\nAwareness,,,\nspend,5,6,7\nConversions,,,\nspend,30,20,10\n"
    config = with_sales({"file": write("plan.csv", text), "across": "Channel"}, grain="month")
    assert read(**config).frame["spend"].tolist() == [26]


def test_devices_under_codes_that_were_loaded_hours_apart_all_count():
    loads = pd.Timestamp("2026-06-01") + pd.to_timedelta(np.arange(252), "h")
    rows = {"day": DAYS.repeat(3), "device": [0, 1, 2] * 84, "spend": amounts(252), "loaded_at": loads}
    assert spend_read(rows) == approx(amounts(252).sum())
