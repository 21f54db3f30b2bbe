"""The progress of an unfinished period."""

import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import build, market


def until(last, days=420):
    """Daily rows whose truth is 20,000 a day, plus 1 for each 1 on tv and 3 for each 1 on radio."""
    table, config = market(days, frequency="D")
    table["day"] = pd.date_range(end=last, periods=days)
    return table, config | {"grain": "week"}


def between(table, first, last):
    return table[table.day.between(first, last)].sum(numeric_only=True)


@pytest.fixture(scope="module")
def progress():
    table, config = until("2026-11-04")
    budget = {
        f"2026-{month}": {"outcome": 800_000, "spend": {"tv": tv, "radio": 30_000}}
        for month, tv in ((10, 31_000), (11, 60_000), (12, 9_000))
    }
    return table, build(table, period="current", approved_budget=budget, **config)


def test_it_compares_the_same_days_of_other_periods(progress):
    table, brief = progress
    total = brief["scorecard"]["total"]
    expected = [between(table, *dates).sales for dates in (("2026-07-01", "2026-08-04"), ("2025-10-01", "2025-11-04"))]
    assert [total[when]["outcome"] for when in ("before", "year_before")] == approx(expected)
    assert [each["account"]["outcome"] for each in brief["comparisons"]] == approx(expected)
    assert [each["label"] for each in brief["comparisons"]] == ["2026-Q3", "2025-Q4"]


def test_spend_is_due_by_the_budgets_own_months(progress):
    table, brief = progress
    pacing, spent = brief["pacing"], between(table, "2026-10-01", "2026-11-04").tv
    tv = pacing["channels"]["tv"]
    assert (pacing["through"], pacing["days_gone"], pacing["days_left"], pacing["basis"]) == (
        "2026-11-04",
        35,
        57,
        "approved",
    )
    assert (tv["planned"], tv["spent"], tv["left"]) == approx((31_000 + 4 * 2000, spent, 100_000 - spent))
    assert sum(week["amount"] for week in tv["weeks"]) == approx(tv["left"])
    assert tv["weeks"][0] == {
        "start": "2026-11-05",
        "amount": approx(7 * 2000 / (26 * 2000 + 9000) * tv["left"], abs=0.1),
    }
    assert brief["budget"]["spend"]["variance"] is None


def test_the_range_holds_the_known_landing(progress):
    table, brief = progress
    outcome, channels = brief["pacing"]["outcome"], brief["pacing"]["channels"]
    assert outcome["so_far"] == approx(between(table, "2026-10-01", "2026-11-04").sales)
    truth = outcome["so_far"] + 57 * 20_000 + channels["tv"]["left"] + 3 * channels["radio"]["left"]
    assert 0.93 * truth < outcome["interval"][0] < truth < outcome["interval"][1] < 1.07 * truth
    assert outcome["expected"] == approx(truth, rel=0.01)
    assert (outcome["target"], outcome["target_is"]) == (2_400_000, "above")


def test_without_a_budget_spend_is_set_against_the_last_plan():
    table, config = until("2026-11-04")
    earlier = reportgen.build(config, table)
    assert earlier.to_dict()["pacing"] is None
    october = reportgen.build(config | {"previous": earlier.save("q3", "json")[0]}, table[:-10], period="current")
    # A progress report hands on the plan that it was set against.
    pacing = build(table, period="2026-Q4", previous=october.save("october", "json")[0], **config)["pacing"]
    plan = earlier.to_dict()["plan"]
    slots = [slot["amount"] for slot in plan["calendar"]["tv"]]  # the sixth week starts on 2 November
    assert pacing["basis"] == "last_plan"
    assert pacing["channels"]["tv"]["planned"] == approx(sum(slots[:5]) + slots[5] * 3 / 7)
    assert pacing["total"]["left"] == approx(plan["total"] - pacing["total"]["spent"])


@pytest.mark.parametrize(
    ("frequency", "rows", "gone", "of"), [("W-MON", 60, 5, 13), ("MS", 30, 1, 3), ("D", 100, 1, 92)]
)
def test_rows_of_any_length_are_paced_and_compared_row_for_row(frequency, rows, gone, of):
    table, config = market(rows, frequency=frequency)
    table["day"] = pd.date_range(end={"W-MON": "2026-11-02"}.get(frequency, "2026-10-01"), periods=rows, freq=frequency)
    brief = build(table, period="current", approved_budget={"2026-Q4": {"spend": 2000 * of}}, **config)
    pacing = brief["pacing"]
    assert pacing["total"]["planned"] == approx(2000 * gone, rel=0.02)
    assert pacing["channels"]["tv"]["planned"] is None
    assert brief["scorecard"]["total"]["before"]["outcome"] == approx(
        table.sales[table.day >= "2026-07-01"][:gone].sum()
    )
    assert pacing["outcome"]["expected"] == approx(24_000 * of, rel=0.08)


def test_a_finished_quarter_has_no_pacing_even_if_its_last_row_is_missing():
    table, config = market(40)
    assert build(table, period="current", **config)["pacing"] is None
    table.loc[26, "sales"] = None  # the last week of the second quarter
    assert build(table, period="2026-Q2", **config)["pacing"] is None


def test_with_weekday_rows_a_quarter_that_ends_on_a_sunday_is_finished():
    table, config = until("2024-06-28", 300)
    brief = build(table[table.day.dt.day_of_week < 5], **config)
    assert (brief["period"]["label"], brief["pacing"]) == ("2024-Q2", None)
