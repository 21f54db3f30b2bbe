"""Slips and habits of tables that people keep by hand."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from helpers import read, write
from ingest.stops import DAYS, amounts, answered, facts, outcomes, saved, stop, with_sales

SPEND = amounts()


def daily(spend, **columns):
    return with_sales(saved({"day": DAYS, "spend": spend} | columns))


@pytest.mark.parametrize("starts_again", [False, True])
def test_a_running_total_under_a_plain_heading_is_a_question(starts_again):
    running = pd.Series(SPEND).groupby(DAYS.str[:7] if starts_again else [0] * 84).cumsum().round(2)
    assert stop(**daily(running)).code == "not_the_rows_own"
    assert answered(daily(running), 0).frame["spend"].sum() == approx(running.sum())


@pytest.mark.parametrize(
    "spend",
    [10 + 10 * np.arange(84), 5000 + SPEND.cumsum(), np.repeat([5, 900], 42), (50 * 1.05 ** np.arange(84)).round()],
)
def test_a_budget_that_grows_is_no_question(spend):
    assert read(**daily(spend)).frame["spend"].sum() == approx(spend.sum())


def test_a_column_that_changes_to_thousands_is_a_question():
    config = daily(np.r_[SPEND[:40] * 1000, SPEND[40:]])
    assert facts(stop(**config), "day") == ("unit_changes", pd.Timestamp(DAYS[40]).date())


@pytest.mark.parametrize("year", ["2025", "2027"])
def test_rows_with_the_wrong_year_stop(year):
    days = [year + day[4:] if 10 <= at < 13 else day for at, day in enumerate(DAYS)]
    assert facts(stop(**daily(SPEND, day=days)), "line", "meant") == ("stray_date", 12, pd.Timestamp(DAYS[10]).date())


@pytest.mark.parametrize(
    ("form", "shift"), [("w/e %d %b %Y", 6), ("Week ending %d/%m/%Y", 6), ("Week commencing %d %b %Y", 0)]
)
def test_a_date_may_say_which_end_of_its_week_it_is(form, shift):
    weeks = (pd.DatetimeIndex(DAYS[::7]) + pd.Timedelta(days=shift)).strftime(form)
    rows = pd.DataFrame({"week": weeks, "spend": SPEND[:12], "sales": 900})
    table = read(rows.to_csv(index=False), date="week")
    assert [str(day) for day in table.calendar.covers(range(12))] == [DAYS[0], DAYS[-1]]
    assert table.frame["spend"].tolist() == SPEND[:12].tolist()


def test_the_payments_on_a_cards_statement_are_a_question():
    rows = {"day": DAYS.append(DAYS[[30, 60]]), "Amount": [*SPEND, -4000, -4500]}
    config = with_sales(saved(rows, columns={"spend": "Amount"}))
    assert outcomes(config, "spend") == approx([SPEND.sum(), SPEND.sum() - 8500])


def test_forecasts_beside_actuals_are_a_question_under_any_heading():
    rows = {"day": DAYS.repeat(2), "View": ["Forecast", "Actual"] * 84, "spend": amounts(168)}
    assert answered(with_sales(saved(rows)), 0).frame["spend"].sum() == approx(amounts(168)[1::2].sum())


def test_a_last_row_that_sums_its_date_under_a_changing_name_is_a_question():
    parts = amounts(168).reshape(84, 2)
    names = [name for at in range(84) for name in ("Search", "Social", f"Day {at}")]
    rows = {"day": DAYS.repeat(3), "item": names, "spend": np.c_[parts, parts.sum(axis=1)].ravel()}
    assert outcomes(with_sales(saved(rows)), "spend") == approx([parts.sum(), 2 * parts.sum()])


def test_a_balance_that_is_brought_forward_is_a_question():
    rows = {"day": DAYS.insert(0, DAYS[0]), "Description": ["Balance b/f"] + ["Ads"] * 84, "spend": [4821, *SPEND]}
    assert outcomes(with_sales(saved(rows)), "spend") == approx([SPEND.sum(), SPEND.sum() + 4821])


def test_a_ditto_mark_is_no_channel():
    rows = {"day": DAYS, "channel": ["spend"] + ['"'] * 83, "cost": SPEND}
    problem = stop(**with_sales(saved(rows, pivot={"names": "channel", "values": "cost"})))
    assert facts(problem, "line") == ("blank_cell", 3)


def sections(first, second):
    text = f"Channel,Jan 2026,Feb 2026,Mar 2026\n{first},,,\nspend,5,6,7\n{second},,,\nspend,30,20,10\n"
    return with_sales({"file": write("plan.csv", text), "across": "Channel"}, grain="month")


def test_a_channel_is_added_up_over_sections_of_spend_but_not_of_clicks():
    assert read(**sections("Brand", "Sales activation")).frame["spend"].tolist() == [26]
    assert facts(stop(**sections("Spend", "Clicks")), "second") == ("mixed_sections", "Clicks")
