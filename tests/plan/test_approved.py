"""The approved budget, as it is typed or read from a spreadsheet, and the request that is set against it."""

import hashlib
import json
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import reportgen
from helpers import build, codes, market, problems, write
from reportgen.api.single import make_brief
from reportgen.config.load import load_settings
from reportgen.periods import Period
from reportgen.plan.approved import ApprovedPeriod, approvals_to_verify, load_approvals

CONFIG = {"outcome": "sales", "channels": ["tv", "radio"], "date": "day"}
FILE = {"file": "budget.csv", "date": "When", "outcome": "Target", "spend": "Spend"}


def settings_for(budget, **more):
    return load_settings(CONFIG | {"approved_budget": budget} | more, has_table=True)


def approved(budget, period="2026-Q3", **more):
    settings = settings_for(budget, **more)
    return ApprovedPeriod.of(load_approvals(settings), Period.named(period, settings.config.fiscal_year_start))


def months(*amounts, first=7):
    return {f"2026-{first + at:02}": {"spend": amount} for at, amount in enumerate(amounts)}


@pytest.mark.parametrize(
    ("budget", "spend", "channels"),
    [
        (months(1, 2, 4), 7, {}),
        (months(1, 2), None, {}),
        ({2026: {"spend": 400}}, None, {}),
        (months(1, 2, 4) | {"Q3 2026": {"spend": 10}}, 10, {}),
        (months({"tv": 1}, {"tv": 1, "radio": 5}, {"tv": 3}) | {"2026-Q3": {"spend": 10}}, 10, {"tv": 5, "radio": 5}),
        (months(1, 2, 4) | {"2026-Q3": {"spend": {"tv": 7}}}, 7, {"tv": 7}),
        (months({"tv": 1}, 2, 4), 7, {}),
    ],
    ids=["months", "a month short", "only the year", "the quarter wins", "split by month", "split by quarter", "mixed"],
)
def test_a_period_is_made_of_whole_entries_and_never_pro_rated(budget, spend, channels):
    found = approved(budget)
    assert (found.spend, found.channels, found.outcome) == (spend, channels, None)


def test_quarters_and_years_follow_the_fiscal_year():
    budget = months(1, 2, 4) | {"2026-Q1": {"spend": 10}, "2026-Q3": {"spend": 100}, "2026-Q4": {"spend": 1000}}
    assert approved(budget, "2026-Q2", fiscal_year_start=4).spend == 7
    assert approved(budget, "2026", fiscal_year_start=4).spend == 1117


@given(st.lists(st.integers(0, 10**6), min_size=12, max_size=12), st.sets(st.integers(1, 4)))
def test_any_mix_of_months_and_quarters_makes_the_same_year(amounts, whole_quarters):
    budget = {}
    for quarter in range(1, 5):
        own = amounts[3 * quarter - 3 : 3 * quarter]
        budget |= (
            {f"2026-Q{quarter}": {"spend": sum(own)}}
            if quarter in whole_quarters
            else months(*own, first=3 * quarter - 2)
        )
    assert approved(budget, "2026").spend == sum(amounts)


@pytest.mark.parametrize(
    "content",
    [
        "When,Target,Spend\n2026-07,1000,100\n2026-08,2000,200\n2026-09,3000,300\n",
        'Plan 2026\n\nwhen,TARGET,spend\nJul-26,"$1,000.00",100\n\n'
        'Aug-26,"$2,000.00",200\nSep-26,"$3,000.00",300\nTotal,"$6,000.00",600\n',
        "When;Target;Spend\n01.07.2026;1.000,00;100\n01.08.2026;2.000,00;200\n01.09.2026;3.000,00;300\n;6.000,00;600\n",
        "When,Target,Spend\n7/1/2026,1000,100\n8/1/2026,2000,200\n9/1/2026,3000,300\n10/1/2026,,\n",
        "When,Target,Spend\n2026-07-31,1000,100\n2026-08-31,2000,200\n2026-09-30,3000,300\n",
        "When,Target,Spend\nQ3 2026,6000,600\nQ4 2026,1,1\n",
        "When,Target,Spend\n2026-07-01,6000,600\n2026-10-01,1,1\n",
        "When,Target,Spend\n2026-06-30,1,1\n2026-09-30,6000,600\n",
        "When,Target,Spend\nJuly 2026,1000,100\nAugust 2026,2000,200\nSeptember 2026,3000,300\n2026 Q3,6000,600\n",
    ],
)
def test_a_spreadsheet_reads_the_same_however_it_was_saved(content):
    write("budget.csv", content)
    found = approved(FILE)
    assert (found.outcome, found.spend) == (6000, 600)


def test_a_workbook_may_have_a_column_or_a_row_for_each_channel():
    wide = pd.DataFrame({"Month": pd.date_range("2026-07-01", periods=3, freq="MS"), "TV": [1.5, 2, 3], "Radio": 4})
    wide.to_excel("wide.xlsx", index=False)
    wide.melt("Month", var_name="Channel", value_name="Budget").to_excel("long.xlsx", index=False)
    by_column = {"file": "wide.xlsx", "spend": {"tv": "TV", "radio": "Radio"}}
    by_row = {"file": "long.xlsx", "channel": "Channel", "spend": "Budget"}
    for keys in (by_column, by_row):
        assert approved(keys | {"date": "Month", "scale": 1000}).channels == {"tv": 6500, "radio": 12_000}


@pytest.mark.parametrize(
    ("rows", "code", "line"),
    [
        ("2026-07,1,1\nJul 2026,2,2\n", "budget_period_twice", 3),
        ("2026-07,1,tbc\n", "budget_not_an_amount", 2),
        ("2026-07,1,-5\n", "budget_not_an_amount", 2),
        ("July,1,1\n", "not_a_budget_period", 2),
        ("2026-07-06,1,1\n2026-07-13,1,1\n", "not_a_budget_period", 2),
        ("2026-07-01,1,1\n", "not_a_budget_period", 2),
        ("2026-07,€1,€1\n", "budget_other_currency", 1),
        ("2026-07,,\n", "budget_file_empty", None),
    ],
)
def test_a_row_that_cannot_be_read_is_named(rows, code, line):
    write("budget.csv", "When,Target,Spend\n" + rows)
    with pytest.raises(reportgen.ReportError) as caught:
        approved(FILE, currency="USD")
    assert [(problem.code, problem.place.line) for problem in caught.value.problems] == [(code, line)]


@pytest.mark.parametrize(
    ("budget", "code"),
    [
        ({"2026-Q5": {"spend": 1}}, "not_a_budget_period"),
        ({"2026-7": {"spend": 1}, "2026-07": {"spend": 1}}, "budget_period_twice"),
        ({"2026-07": {"spend": {"TV": 1}}}, "unknown_channel"),
        ({"file": "budget.csv", "date": "When"}, "budget_file_has_no_amounts"),
    ],
)
def test_a_mistake_in_the_config_is_named(budget, code):
    write("budget.csv", "When,Spend\n")
    assert codes(market(30)[0], **CONFIG, approved_budget=budget) == [code]


def test_the_budget_is_set_against_what_happened_and_is_the_plans_total():
    table, config = market(70)
    budget = {"2026-Q3": {"outcome": 300_000, "spend": {"tv": 10_000, "radio": 15_000}}, "2026-Q4": {"spend": 27_000}}
    brief = build(table, approved_budget=budget | {"2028": {"spend": 1}}, **config)
    tv, radio, sales = table[["tv", "radio", "sales"]][-13:].sum()
    assert brief["budget"]["channels"]["tv"] == approx(
        {"approved": 10_000, "actual": tv, "variance": tv - 10_000, "variance_share": tv / 10_000 - 1}
    )
    assert [brief["budget"][name]["variance"] for name in ("spend", "outcome")] == approx(
        [tv + radio - 25_000, sales - 300_000]
    )
    assert (brief["plan"]["total"], brief["plan"]["total_basis"]) == (27_000, "approved")
    assert len(brief["approvals"]["entries"]) == 2

    request = brief["request"]["total"]
    assert request["approved"] == {"amount": 27_000, "change": 0, "share": 0, "direction": "hold"}
    assert request["last_period"]["change"] == approx(27_000 - tv - radio)
    assert request["year_before"]["amount"] == approx(table[["tv", "radio"]][-52:-39].sum().sum())
    for label, line in brief["request"]["channels"].items():
        is_more = brief["plan"]["channels"][label]["proposed"] > table[label][-13:].sum()
        assert line["last_period"]["direction"] == ("raise" if is_more else "cut")
    assert build(table, approved_budget=budget, plan={"total": 20_000}, **config)["plan"]["total"] == 20_000


def by_month(slots):
    return pd.DataFrame(slots).groupby(lambda at: slots[at]["start"][:7]).amount.sum().tolist()


def test_the_calendar_and_the_forecast_follow_the_budgets_months():
    table, config = market()
    brief = build(table, **config, approved_budget=months(4000, 20_000, 0, first=10))
    plan = brief["plan"]
    tv, radio = (by_month(plan["calendar"][name]) for name in ("tv", "radio"))
    assert plan["follows_budget"]
    assert plan["channels"]["radio"]["proposed"] > plan["channels"]["tv"]["proposed"]
    assert [a + b for a, b in zip(tv, radio, strict=True)] == approx([4000, 20_000, 0], abs=0.1)
    # The months have 4, 5 and 4 weeks at 20,000 each, and radio returns 3.
    bought = [weeks * 20_000 + a + 3 * b for weeks, a, b in zip((4, 5, 4), tv, radio, strict=True)]
    assert by_month(brief["forecast"]["by_row"]) == approx(bought, rel=0.04)


def test_a_channel_planned_at_its_approved_amount_keeps_its_own_months_to_the_day():
    table, config = market(420, ("tv", "radio", "web", "print"), frequency="D")
    spends = [{"tv": 0, "radio": 30_000, "web": 10_000}, {"tv": 9000, "radio": 20_000, "web": 60_000}] * 3
    budget = {
        str(month): {"spend": spend}
        for month, spend in zip(pd.period_range("2026-10", "2027-03", freq="M"), spends, strict=True)
    }
    asked = {
        "period": {"from": "2026-10-01", "to": "2027-03-31"},
        "limits": {"tv": {"min": 27_000, "max": 27_000}, "print": {"max": 0}},
    }
    plan = build(table, **config, grain="week", approved_budget=budget, plan=asked)["plan"]
    planned = pd.DataFrame([month["amounts"] for month in plan["months"]])
    assert planned.tv.tolist() == approx([0, 9000] * 3, abs=0.05)
    others = planned.radio + planned.web
    assert (others / others.sum()).tolist() == approx([40 / 360, 80 / 360] * 3)


def test_a_month_with_no_usual_spend_still_gets_its_budget():
    table, config = market(160)
    table.loc[table.day.dt.month.isin([11, 12]) | (table.day.dt.day_of_year < 7), ["tv", "radio"]] = 0
    plan = build(table, **config, approved_budget=months(3000, 2000, 5000, first=10))["plan"]
    assert by_month([*plan["calendar"]["tv"], *plan["calendar"]["radio"]]) == approx([3000, 2000, 5000], abs=0.1)


def test_a_budget_says_nothing_of_a_channel_that_it_omits():
    table, config = market(30)
    brief = build(table, approved_budget={name: {"spend": {"tv": 10_000}} for name in ("2026-Q3", "2026-Q4")}, **config)
    assert brief["budget"]["spend"]["actual"] == approx(table.tv[-13:].sum())
    assert brief["budget"]["unbudgeted"] == approx({"radio": table.radio[-13:].sum()})
    assert brief["plan"]["total"] == approx(10_000 + brief["plan"]["channels"]["radio"]["usual"])
    assert brief["request"]["total"]["approved"] is None


def test_a_budget_below_the_limits_leaves_the_request_over_it():
    table, config = market(30)
    brief = build(table, approved_budget={"2026-Q4": {"spend": 5000}}, plan={"limits": {"tv": {"min": 9000}}}, **config)
    assert (brief["plan"]["total_basis"], brief["request"]["total"]["approved"]["direction"]) == ("usual", "raise")


def test_a_years_request_is_not_set_against_a_quarter():
    table, config = market(30)
    brief = build(table, plan={"period": 2027}, **config)
    assert (
        brief["budget"] is brief["request"]["total"]["last_period"] is brief["request"]["total"]["year_before"] is None
    )


def test_a_spreadsheet_in_thousands_is_a_question():
    table, config = market(30)
    write("budget.csv", "When,Target,Spend\n2026-Q4,300,27\n")
    (problem,) = problems(table, approved_budget=FILE, **config)
    (change,) = problem.choices[0].edit
    assert (problem.code, change.key, change.value) == ("budget_in_other_unit", ("approved_budget", "scale"), 1000)
    assert build(table, approved_budget=FILE | {"scale": 1000}, **config)["plan"]["total"] == 27_000


def test_a_heading_may_state_the_unit():
    write("budget.csv", "When,Target,Spend ($000)\n2026-Q3,6000,0.6\n")
    found = approved(FILE | {"spend": "Spend ($000)"})
    assert (found.outcome, found.spend) == (6000, 600)


def test_the_stored_settings_name_no_folder(tmp_path):
    table, config = market(30)
    table.to_csv("rows.csv", index=False)
    write("budget.csv", "When,Target,Spend\n2026-Q3,300000,27000\n")
    config |= {
        "data": [{"file": [str(tmp_path / "rows.csv")]}],
        "approved_budget": FILE | {"file": str(tmp_path / "budget.csv")},
    }
    stored = json.loads(make_brief(load_settings(config))[0].settings_json)
    assert (stored["data"][0]["file"], stored["approved_budget"]["file"]) == (["rows.csv"], "budget.csv")


def test_verifying_reads_only_the_file_that_it_is_given():
    path = Path(write("budget.csv", "When,Target,Spend\n2026-Q3,300,27\n"))
    settings = settings_for(FILE)
    stored = load_approvals(settings)
    assert (stored.sha256, stored.entries[0].end) == (hashlib.sha256(path.read_bytes()).hexdigest(), date(2026, 9, 30))
    write("budget.csv", "When,Target,Spend\n2026-Q3,300,99\n")
    assert approvals_to_verify(settings, stored, None) == stored
    assert approvals_to_verify(settings, stored, path).entries[0].spend == 99
