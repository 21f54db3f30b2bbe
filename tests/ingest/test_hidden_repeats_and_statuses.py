"""Money that a typed config would count although it is a repeat, or was never earned, and no usual heading says so."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from daily_files import DAYS, amounts, apply, daily, saved, totals
from helpers import write
from reportgen import ReportError

COST, OTHER, SALES = amounts(50, 90), amounts(100, 300), amounts(5000, 9000)
CONFIG = """
data:
  - {file: sales.csv, date: Day, columns: {revenue: Total}}
  - {file: ads.csv, date: Day, columns: {ads: %s}}
outcome: {column: revenue, unit: money}
channels: [ads]
"""


@pytest.fixture(autouse=True)
def _plain_files():
    daily("sales.csv", Total=SALES)
    daily("ads.csv", Cost=COST)
    write("brief.yaml", CONFIG % "Cost")


def asked():
    with pytest.raises(ReportError) as raised:
        totals()
    (question,) = raised.value.problems
    return question


def two_sales_a_day(heading, cells, second=OTHER):
    saved("sales.csv", {"Day": DAYS.repeat(2), heading: cells * 210, "Total": np.c_[SALES, second].ravel()})


@pytest.mark.parametrize(
    ("heading", "cells", "second"),
    [
        ("Payment", ["Paid", "Failed"], OTHER),
        ("Disposition", ["Sold", "Cancelled"], OTHER),
        ("Document type", ["Invoice", "Quote"], OTHER),
        ("Transaction Type", ["Invoice", "Payment"], OTHER),
        ("Transaction Type", ["Sales Receipt", "Expense"], -OTHER),
        ("Type", ["Income", "Expense"], OTHER),
        ("Test", ["false", "true"], OTHER),
        ("Refunded", ["no", "yes"], OTHER),
        ("success", ["true", "false"], OTHER),
    ],
)
def test_rows_that_are_no_sales_are_a_question(heading, cells, second):
    two_sales_a_day(heading, cells, second)
    apply(asked().choices[0].edit)
    assert totals()["revenue"] == approx(SALES.sum())


def test_a_pipeline_with_its_own_stages_is_a_question():
    two_sales_a_day("Deal Stage", ["Contract signed", "Demo"])
    apply(asked().choices[1].edit)
    assert totals()["revenue"] == approx(SALES.sum())


@pytest.mark.parametrize(
    ("heading", "cells", "second"),
    [("Delivery", ["Delivered", "Failed"], OTHER), ("Type", ["Invoice", "Credit Memo"], -OTHER)],
)
def test_a_failed_delivery_and_a_negative_credit_note_count(heading, cells, second):
    two_sales_a_day(heading, cells, second)
    assert totals()["revenue"] == approx(SALES.sum() + second.sum())


@pytest.mark.parametrize(("choice", "times"), [(0, 1), (1, 2)])
def test_the_days_sales_on_each_channels_row_are_a_question(choice, times):
    two_sales_a_day("Channel", ["TV", "Search"], SALES)
    apply(asked().choices[choice].edit)
    assert totals()["revenue"] == approx(times * SALES.sum())


def test_a_cost_beside_each_kind_of_conversion_is_a_question():
    rows = {"Day": DAYS.repeat(2), "Campaign": "a", "Action type": ["purchase", "lead"] * 210, "Cost": COST.repeat(2)}
    saved("ads.csv", rows)
    question = asked()
    apply(question.choices[0].edit)
    assert (question.code, totals()["ads"]) == ("cost_for_each_kind", approx(COST.sum()))


@pytest.mark.parametrize(("heading", "values"), [("Spend to date", COST.cumsum()), ("Monthly spend", COST[DAYS.month])])
def test_an_amount_for_more_than_its_row_stops_until_it_is_confirmed(heading, values):
    daily("ads.csv", **{heading: values})
    write("brief.yaml", CONFIG % heading)
    question = asked()
    apply(question.choices[0].edit)
    assert (question.code, totals()["ads"]) == ("not_the_rows_own", approx(values.sum()))
