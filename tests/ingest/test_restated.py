"""Rows that state another row's money again, and the days that a download says it covers."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from helpers import read, write
from ingest.stops import DAYS, amounts, answered, facts, outcomes, saved, stop, with_sales

ADS = pd.DataFrame({"day": DAYS, "Campaign": "Brand", "spend": amounts(), "Impressions": 900, "Conversions": 1})
TOTAL = amounts().sum()


def test_a_download_pasted_below_another_is_a_question_although_its_conversions_were_restated():
    config = with_sales(saved(pd.concat([ADS[:60], ADS[50:].assign(Conversions=np.arange(34) % 2 + 1)])))
    twice = amounts()[50:60].sum()
    assert facts(stop(**config), "count", "amount") == ("downloaded_again", 10, approx(twice))
    assert outcomes(config, "spend") == approx([TOTAL, TOTAL + twice])


def test_two_campaigns_with_one_name_are_both_counted():
    config = with_sales(saved(pd.concat([ADS, ADS.assign(spend=amounts(seed=2))])))
    assert read(**config).frame["spend"].sum() == approx(TOTAL + amounts(seed=2).sum())


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [("Export date", "2026-03-30", "2026-04-02"), ("_dlt_load_id", "1774828800.25", "1775088000.5")],
)
def test_only_the_latest_load_of_a_row_counts(heading, first, second):
    rows = pd.concat([ADS.assign(**{heading: first}), ADS[80:].assign(spend=5, **{heading: second})])
    assert answered(with_sales(saved(rows)), 0).frame["spend"].sum() == approx(amounts()[:80].sum() + 20)


def order_lines(totals, **columns):
    rows = {"day": DAYS.repeat(3), "Order ID": np.arange(84).repeat(3), "Item": ["Hat", "Cap", "Mug"] * 84}
    orders = saved(rows | {"sales": totals, "units": [1, 2, 3] * 84} | columns, "orders.csv")
    data = [orders, saved({"day": DAYS, "spend": 1})]
    return {"data": data, "date": "day", "outcome": "sales", "channels": ["spend"], "measures": ["units"]}


def test_an_orders_total_on_each_of_its_lines_counts_once_and_the_lines_keep_their_quantities():
    config = order_lines(amounts().repeat(3))
    assert facts(stop(**config), "amount") == ("order_total_repeated", approx(2 * TOTAL))
    assert outcomes(config, "sales") == approx([TOTAL, 3 * TOTAL])
    assert outcomes(config, "units") == [6 * 84, 6 * 84]


def test_an_orders_repeated_total_is_found_beside_each_lines_own_cost():
    config = order_lines(amounts().repeat(3), spend=[1, 2, 4] * 84)
    config["data"].pop()
    assert facts(stop(**config), "amount") == ("order_total_repeated", approx(2 * TOTAL))
    table = answered(config, 0).frame
    assert (table["sales"].sum(), table["spend"].sum()) == approx((TOTAL, 7 * 84))


def test_order_lines_with_their_own_amounts_are_no_question():
    assert read(**order_lines(amounts(252))).frame["sales"].sum() == approx(amounts(252).sum())


def test_a_payment_that_was_tried_again_is_asked_about_by_its_status():
    config = order_lines(amounts().repeat(3), Item="Hat", Status=["Failed", "Declined", "Paid"] * 84)
    assert answered(config, 0).frame["sales"].sum() == approx(TOTAL)


def test_end_dates_a_day_later_may_be_a_second_day_or_the_next_rows_start():
    ends = (pd.to_datetime(DAYS) + pd.Timedelta(days=1)).strftime("%Y-%m-%d")
    rows = ADS.assign(end_date=ends)
    assert stop(**with_sales(saved(rows))).code == "end_ignored"
    config = with_sales(saved(rows, until="end_date"))
    assert stop(**config).code == "overlapping_ranges"
    assert answered(config, 1).frame["spend"].sum() == approx(TOTAL)


def test_a_campaigns_start_date_is_not_the_day_of_its_spend():
    rows = ADS.assign(**{"Campaign start date": ["2026-01-05", "2026-02-02"] * 42})
    assert outcomes(with_sales(saved(rows, date="Campaign start date")), "spend") == approx([TOTAL])


@pytest.mark.parametrize(
    ("name", "title", "weeks"),
    [
        ("ads.csv", 'Campaign report\n"January 5, 2026 - March 29, 2026"\n', 12),
        ("ads.csv", "5. Januar 2026 - 29. März 2026\n", 12),
        ("ads.csv", "Report Start: 1/5/2026\nReport End: 3/29/2026\nDate Generated: 4/2/2026\n", 12),
        ("Acme-Campaigns-Jan-5-2026-Mar-29-2026.csv", "", 12),
        ("ads.csv", "Start: 1/5/2026\nDate Generated: 4/2/2026\n", 7),
        ("ads 2026-03-29.csv", "", 7),
    ],
)
def test_a_pause_at_either_end_is_zero_spend_only_if_the_download_says_that_it_covers_those_days(name, title, weeks):
    write(name, title + ADS[14:63].to_csv(index=False))
    spend = read(**with_sales({"file": name})).frame["spend"]
    assert (len(spend), spend.sum()) == (weeks, approx(amounts()[14:63].sum()))
