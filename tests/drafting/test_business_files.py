"""Budgets, regional files, invoices and reports that a business keeps or downloads in parts."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from daily_files import DAYS, amounts, apply, counts, daily, guessed, sales, saved, totals
from reportgen import ReportError
from reportgen.api.additions import propose_additions
from reportgen.api.init import init
from reportgen.config.load import load_settings
from reportgen.plan.approved import load_approvals

COST, SALES = amounts(50, 90), amounts(5000, 9000)
MONTHS = pd.date_range("2026-01-01", periods=12, freq="MS").strftime("%b %Y")


def google():
    return daily("google.csv", Cost=COST)


def across(name, **rows):
    return saved(name, {"Channel": list(rows)} | {month: list(rows.values()) for month in MONTHS})


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ({"Google": 2500, "TV": 0, "Total": 2500}, (None, None, {"google": 2500})),
        ({"Paid search": 2500, "TV": 900, "Total": 3400, "Sales target": 90_000}, (90_000, 3400, {})),
    ],
)
def test_months_across_may_be_the_approved_budget(rows, expected):
    (question,) = init([sales(), google(), across("FY26.csv", **rows)]).problems
    assert (question.code, list(apply(question.choices[0].edit).channels)) == ("budget_or_spend", ["google"])
    entries = load_approvals(load_settings("brief.yaml")).entries
    assert [(each.outcome, each.spend, each.channels) for each in entries] == [expected] * 12
    assert (str(entries[1].start), str(entries[1].end)) == ("2026-02-01", "2026-02-28")


def test_months_across_may_be_spend_also_when_they_are_added_later():
    guessed(sales(), google())
    added = propose_additions("brief.yaml", [across("plan.csv", TV=900, Radio=300)])
    apply(added.edit)
    apply(load_settings("brief.yaml").config.questions["plan.csv"].as_problem("plan.csv", None).choices[1].edit)
    assert (totals()["TV"], totals()["Radio"]) == (6 * 900, 6 * 300)  # February to July are whole


def test_months_across_that_are_called_spend_are_no_question():
    assert list(guessed(sales(), google(), across("offline spend.csv", TV=900)).channels) == ["google", "TV"]


@pytest.mark.parametrize("days", [DAYS[-10:], DAYS[[-20, -12]]])
def test_spend_that_covers_only_the_last_days_is_a_question(days):
    (question,) = init([sales(), google(), saved("podcast.csv", {"Day": days, "Cost": COST[: len(days)]})]).problems
    assert (question.code, apply([]).sources[2].outside) == ("unclear_launch", None)
    apply(question.choices[0].edit)
    assert (totals()["podcast"], totals()["google"]) == approx((COST[: len(days)].sum(), COST.sum()))


def test_an_unmatched_region_is_a_question_that_offers_what_it_abbreviates():
    states = ["Nevada", "New York", "Kentucky"]
    shop = saved("shop.csv", {"Day": DAYS.repeat(3), "State": states * 210, "Revenue": amounts(900, 2000, 630)})
    ads = {"Day": DAYS.repeat(3), "Region": ["Nevada", "NY", "Kentucky"] * 210, "Cost": amounts(50, 90, 630)}
    (question,) = init([shop, saved("ads.csv", ads)]).problems
    config = apply(question.choices[0].edit)
    assert (config.regions, config.sources[1].region_names) == ("State", {"NY": "New York"})


def test_orders_are_split_by_the_region_that_the_spend_has():
    orders = {"Order ID": range(840), "Day": DAYS.repeat(4), "City": list("abcd") * 210, "Total": amounts(90, 900, 840)}
    ads = {"Day": DAYS.repeat(2), "Country": ["US", "CA"] * 210, "Cost": amounts(50, 90, 420)}
    files = saved("orders.csv", orders | {"Shipping Country": ["US", "CA"] * 420}), saved("ads.csv", ads)
    assert guessed(*files).regions == "Shipping Country"


@pytest.mark.parametrize(
    "heading", ["Cumulative spend", "Spend YTD", "TV spend LY", "Spend (prior year)", "tv_spend_lag1", "Spend cap"]
)
def test_running_totals_and_last_years_figures_are_neither_spend_nor_sales(heading):
    columns = {"Revenue LY": SALES / 2, "Revenue": SALES, "TV spend": COST, heading: amounts(90, 900)}
    guessed(daily("x.csv", **columns))
    assert totals() == approx({"Revenue": SALES.sum(), "TV spend": COST.sum()})


@pytest.mark.parametrize(
    "columns",
    [
        {"TV budget": counts(50, 90), "TV actual": COST, "TV variance": amounts(1, 9)},
        {"Net": COST, "VAT": COST * 0.2, "Gross": COST * 1.2},
        {"Spend (EUR)": COST * 0.9, "Spend (USD)": COST},
        {"Insertion order": "a", "Impressions": 9000, "Media cost": COST, "Total media cost": COST * 1.1},
        {
            "Currency code": "EUR",
            "Cost": COST * 0.9,
            "Converted currency code": "USD",
            "Cost (Converted currency)": COST,
        },
    ],
)
def test_one_cost_in_several_columns_counts_once(columns):
    config = guessed(daily("shop.csv", **{"Revenue (USD)": SALES}), daily("tv.csv", **columns))
    assert [totals()[name] for name in config.spend_parts] == approx([COST.sum()])


def test_a_total_of_the_media_and_the_fee_is_no_further_cost():
    fee = amounts(5, 9)
    agency = daily("tv.csv", **{"Media cost": COST, "Agency fee": fee, "Total cost": COST + fee})
    config = apply(init([sales(), agency]).problems[0].choices[0].edit)
    assert [totals()[name] for name in config.spend_parts] == approx([COST.sum(), fee.sum()])


def test_a_report_that_gained_a_column_is_still_one_source():
    rows = pd.DataFrame({"Day": DAYS, "Campaign": "a", "Amount spent": COST})
    config = guessed(sales(), saved("meta 1.csv", rows[:100]), saved("meta 2.csv", rows[90:].assign(Reach=5)))
    assert [totals()[name] for name in config.spend_parts] == approx([COST.sum()])


def test_deals_with_a_fiscal_period_are_no_targets_and_open_ones_do_not_lengthen_the_books():
    days = [*DAYS.repeat(2), pd.Timestamp("2027-01-20")]
    value = amounts(900, 2000, 421)
    deals = {
        "Stage": ["Closed Won", "Closed Lost"] * 210 + ["Proposal"],
        "Fiscal Period": "Q1-2026",
        "Close Date": days,
    }
    guessed(saved("deals.csv", deals | {"Amount": value, "Expected Revenue": value / 2}), google())
    assert totals()["Amount"] == approx(value[:420:2].sum())


@pytest.mark.parametrize(("heading", "codes"), [("Stage ↑", []), ("Stage", ["unclear_status"])])
def test_deals_whose_stage_is_named_only_once_never_all_count(heading, codes):
    stages = ["Closed Won", *[None] * 209, "Closed Lost", *[None] * 209]
    deals = {heading: stages, "Close Date": [*DAYS, *DAYS], "Amount": [*SALES, *SALES / 2]}
    pd.DataFrame(deals).to_excel("deals.xlsx", index=False)
    assert [problem.code for problem in init(["deals.xlsx", google()]).problems] == codes
    assert codes or totals()["Amount"] == approx(SALES.sum())


@pytest.mark.parametrize("has_amounts", [True, False])
def test_cancelled_orders_are_left_out_though_they_have_no_amount(has_amounts):
    orders = {"Order ID": range(420), "Day": DAYS.repeat(2), "Status": ["Shipped", "Cancelled"] * 210}
    orders |= {"Total": np.c_[SALES, np.full(210, np.nan)].ravel()} if has_amounts else {}
    config = guessed(saved("orders.csv", orders), google())
    assert totals()[config.outcome.column] == approx(SALES.sum() if has_amounts else 210)


def test_equal_lines_of_an_order_are_a_question_unless_their_heading_says_total():
    lines = {"Order ID": np.arange(420) // 2, "Day": DAYS.repeat(2), "Product": ["Red", "Blue"] * 210}
    (question,) = init([saved("orders.csv", lines | {"Net sales": SALES.repeat(2)}), google()]).problems
    assert question.code == "order_total_repeated"


@pytest.mark.parametrize("has_own_file", [True, False])
@pytest.mark.parametrize(("choice", "share"), [(0, 1.5), (1, 1), (2, 0.5)])
def test_sales_in_parts_with_no_total_are_a_question(has_own_file, choice, share):
    columns = {"Revenue UK": SALES, "Revenue DE": SALES / 2}
    files = [daily("shop.csv", **columns), google()] if has_own_file else [daily("x.csv", **columns, Spend=COST)]
    (question,) = init(files).problems
    config = apply(question.choices[choice].edit)
    assert totals()[config.outcome.column] == approx(share * SALES.sum())


@pytest.mark.parametrize(
    "headings",
    [
        ["New customer revenue", "Total revenue"],
        ["Google revenue", "Shopify revenue"],
        ["Google revenue", "Sales"],
        ["Sales Cycle Duration", "Amount"],
    ],
)
def test_the_whole_of_the_sales_is_the_outcome_wherever_it_stands(headings):
    table = daily("x.csv", **{headings[0]: SALES / 3, headings[1]: SALES, "TV spend": COST})
    assert guessed(table).outcome.column == headings[1]


def test_a_row_of_revenue_among_spend_is_no_channel():
    config = guessed(sales(), google(), across("offline spend.csv", TV=900, Revenue=90_000))
    assert (list(config.channels), totals()["TV"]) == (["google", "TV"], 6 * 900)


@pytest.mark.parametrize(
    ("heading", "cells", "step"), [("Mode", ["Live", "Test"], 2), ("Payout Status", ["paid", "pending"], 1)]
)
def test_a_test_payment_is_no_sale_but_one_that_awaits_its_payout_is(heading, cells, step):
    value = amounts(900, 2000, 420)
    guessed(saved("payments.csv", {"Day": DAYS.repeat(2), "Amount": value, heading: cells * 210}), google())
    assert totals()["Amount"] == approx(value[::step].sum())


@pytest.mark.parametrize("status", ["Preempted", "Planned"])
def test_spots_that_never_ran_are_not_spend(status):
    spots = {"Day": DAYS.repeat(2), "Status": ["Aired", status] * 210, "Cost": COST.repeat(2)}
    guessed(sales(), saved("tv.csv", spots))
    assert totals()["tv"] == approx(COST.sum())


def test_a_unit_in_the_title_is_undone():
    guessed(saved("x.csv", {"Day": DAYS, "Revenue": SALES, "TV spend": COST}, title="All figures in $000\n\n"))
    assert totals() == approx({"Revenue": 1000 * SALES.sum(), "TV spend": 1000 * COST.sum()})


def test_a_table_that_goes_on_in_another_sheet_is_not_taken_for_a_second_channel():
    rows = pd.DataFrame({"Day": DAYS, "TV spend": COST, "Revenue": SALES})
    with pd.ExcelWriter("book.xlsx") as book:
        rows[:70].to_excel(book, sheet_name="H1 2026", index=False)
        rows[70:].to_excel(book, sheet_name="H2 2026", index=False)
    (question,) = init("book.xlsx").problems
    assert (question.values["reason"].code, list(apply([]).channels)) == ("sheet_for_each_period", ["TV spend"])


def test_deals_are_dated_by_their_actual_close():
    deals = {"Est. Close Date": DAYS - pd.Timedelta(days=9), "Actual Close Date": DAYS, "Status": "Won"}
    assert guessed(saved("deals.csv", deals | {"Revenue": SALES}), google()).sources[0].date == "Actual Close Date"


@pytest.mark.parametrize(("choice", "meta"), [(0, {"meta": 900}), (-1, {})])
def test_a_budget_row_counts_under_its_channels_name_or_is_a_question(choice, meta):
    budget = across("FY26.csv", Google=2500, Radio=300, Facebook=900)
    (question,) = init([sales(), google(), daily("meta.csv", Spend=amounts(20, 90)), budget]).problems
    apply(question.choices[0].edit)
    apply(propose_additions("brief.yaml", [daily("radio.csv", Cost=amounts(5, 9))]).edit)
    with pytest.raises(ReportError) as caught:
        load_approvals(load_settings("brief.yaml"))
    apply(caught.value.problems[0].choices[choice].edit)
    assert load_approvals(load_settings("brief.yaml")).entries[0].channels == {"google": 2500, "radio": 300} | meta


def test_deals_that_were_not_won_need_no_date():
    won_at = DAYS.repeat(2).where([True, False] * 210)
    deals = {"Status": ["Won", "Lost"] * 210, "Won time": won_at, "Amount": SALES.repeat(2)}
    guessed(saved("deals.csv", deals), google())
    assert totals()["Amount"] == approx(SALES.sum())
