"""Tables that a team keeps by hand, in which more than one column could be the spend or the outcome."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from daily_files import DAYS, amounts, apply, counts, daily, guessed, sales, saved, totals
from reportgen.api.init import init

COST, OTHER, SALES = amounts(50, 90), amounts(100, 300), amounts(5000, 9000)


def google():
    return daily("google.csv", Cost=COST)


def channel_totals(config):
    return sorted(totals()[name] for name in config.spend_columns.values())


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("Labour cost", OTHER),
        ("Personalkosten", OTHER),
        ("Customer spend", OTHER),
        ("Promo code spend", OTHER),
        ("Shipping insert spend", OTHER),
        ("Social posts", counts(100, 300)),
    ],
)
@pytest.mark.parametrize("has_other_spend", [False, True])
def test_a_column_that_may_be_marketing_is_asked_about(heading, values, has_other_spend):
    own = {"TV spend" if "spend" in heading else "TV": amounts(400, 900)}
    files = [daily("x.csv", Revenue=SALES, **own, **{heading: values})] + [google()] * has_other_spend
    (question,) = init(files).problems
    assert (question.code, question.values["heading"]) == ("unclear_spend", heading)
    assert totals_after(question) == approx(amounts(400, 900).sum() + values.sum() + has_other_spend * COST.sum())


def totals_after(question):
    return sum(channel_totals(apply(question.choices[0].edit)))


@pytest.mark.parametrize("pair", [("tv", "tv_contribution"), ("TV spend", "TV spend with markup")])
def test_a_column_that_extends_a_channels_name_is_not_counted_beside_it(pair):
    (question,) = init([daily("x.csv", Revenue=SALES, **{pair[0]: COST, pair[1]: OTHER})]).problems
    assert (question.values["heading"], question.values["other"]) == (pair[1], pair[0])
    assert totals_after(question) == approx(COST.sum())


@pytest.mark.parametrize("heading", ["Pay per click", "Catalogue cost", "Summer campaign cost", "gift_spend"])
def test_plain_marketing_is_no_question(heading):
    assert list(guessed(daily("x.csv", Revenue=SALES, TV=COST, **{heading: OTHER})).channels) == ["TV", heading]


def test_only_one_series_of_unnamed_columns_is_taken_for_spend():
    (question,) = init([daily("x.csv", x1=COST, x2=OTHER, c1=amounts(1, 9), y=SALES)]).problems
    assert (list(apply([]).channels), question.values["heading"]) == (["x1", "x2"], "c1")


def test_a_file_of_unexplained_amounts_is_asked_about():
    (question,) = init([sales(), google(), daily("offline.csv", Inserts=counts(100, 300))]).problems
    assert totals_after(question) == approx(COST.sum() + counts(100, 300).sum())


def test_an_agencys_report_may_have_a_second_cost():
    report = daily("agency.csv", Campaign="a", Impressions=9000, **{"Media cost": COST, "Ad serving cost": OTHER})
    (question,) = init([sales(), report]).problems
    assert totals_after(question) == approx(COST.sum() + OTHER.sum())


def test_a_ledger_is_spend_only_in_its_marketing_accounts():
    rows = {"Day": DAYS.repeat(2), "Account": ["Rent", "Advertising"] * 210, "Amount": np.c_[OTHER, COST].ravel()}
    (question,) = init([sales(), saved("expenses.csv", rows)]).problems
    assert (question.code, totals_after(question)) == ("ledger_accounts", approx(COST.sum()))


def test_a_second_shops_cost_of_goods_is_not_taken_for_spend():
    questions = init([sales(), google(), daily("outlet.csv", Sales=SALES / 2, Cost=OTHER)]).problems
    assert [each.code for each in questions] == ["unclear_spend", "further_sales"]
    assert list(apply([]).channels) == ["google"]


@pytest.mark.parametrize(
    ("whole", "part"), [("Sales", "Other revenue"), ("Total sales", "Amazon revenue"), ("Sales value", "Sales volume")]
)
def test_the_whole_sales_win_over_a_part(whole, part):
    assert guessed(daily("x.csv", **{part: OTHER, whole: SALES}, Spend=COST)).outcome.column == whole


@pytest.mark.parametrize("has_own_file", [True, False])
@pytest.mark.parametrize(
    "columns",
    [
        {"Trials": counts(50, 90), "Subscriptions": counts(5, 9)},
        {"GA4 revenue": OTHER, "Shopify sales": SALES},
    ],
)
def test_rival_outcomes_are_a_question(columns, has_own_file):
    files = [daily("shop.csv", **columns), google()] if has_own_file else [daily("x.csv", **columns, Spend=COST)]
    (question,) = init(files).problems
    config = apply(question.choices[-1].edit)
    assert totals()[config.outcome.column] == approx([*columns.values()][1].sum())


def test_stripes_balance_report_leaves_payouts_out_and_takes_disputes_off():
    kinds = ["charge", "payout", "dispute"] * 210
    rows = {"created": DAYS.repeat(3), "gross": np.c_[SALES, -OTHER, -COST].ravel(), "reporting_category": kinds}
    config = guessed(saved("balance.csv", rows), google())
    assert totals()[config.outcome.column] == approx(SALES.sum() - COST.sum())


def test_a_deal_is_dated_by_its_closing_date():
    deals = {"Created Time": DAYS.shift(-30), "Stage": "Closed Won", "Closing Date": DAYS, "Amount": SALES}
    assert guessed(saved("deals.csv", deals), google()).sources[0].date_parts == ["Closing Date"]


def orders(**columns):
    return saved("orders.csv", {"Order ID": np.arange(420), "Date": DAYS.repeat(2), **columns})


VALUES = amounts(200, 900, 420)


@pytest.mark.parametrize(
    "columns",
    [
        {"Gift card sales": VALUES / 9, "Total": VALUES},
        {"Customer lifetime revenue": VALUES * 7, "Order total": VALUES},
        {"Sales rep": counts(100, 120, 420), "Amount": VALUES},
        {"Order Total Amount (- Refund)": VALUES, "Order Refund Amount": 5, "Order Total Amount": VALUES + 5},
        {"Units sold": 2, "Sale price": VALUES / 2},
        {"Quantity": 2, "Unit price": VALUES, "Net amount": VALUES},
        {"Donation amount": VALUES},
        {"Sales inc VAT": VALUES * 1.2, "Sales ex VAT": VALUES},
    ],
)
def test_an_orders_own_value_is_the_outcome(columns):
    config = guessed(orders(**columns), google())
    assert totals()[config.outcome.column] == approx(VALUES.sum())


def test_two_totals_of_an_order_that_differ_much_are_a_question():
    (question,) = init([orders(**{"Amount paid": VALUES / 2, "Invoice total": VALUES}), google()]).problems
    assert totals_of_outcome(question.choices[1]) == approx(VALUES.sum())


def totals_of_outcome(choice):
    name = apply(choice.edit).outcome.column
    return totals()[name]


def test_sales_beside_a_sum_of_outlets_are_a_question():
    columns = {"Web sales": SALES, "Store sales": OTHER, "Amazon sales": COST}
    (question,) = init([daily("shop.csv", **columns), google()]).problems
    assert totals_of_outcome(question.choices[0]) == approx((SALES + OTHER + COST).sum())


def test_the_larger_sales_are_the_outcome_and_the_smaller_a_question():
    (question,) = init([daily("tool.csv", Revenue=OTHER), daily("books.csv", Sales=SALES), google()]).problems
    assert totals_of_outcome(question.choices[1]) == approx(SALES.sum())


def test_an_order_is_dated_by_the_day_it_was_placed():
    rows = {"Order ID": np.arange(210), "Delivery date": DAYS.shift(20), "Order date": DAYS, "Total": SALES}
    assert guessed(saved("orders.csv", rows), google()).sources[0].date_parts == ["Order date"]


@pytest.mark.parametrize("other", [{"Display": counts(0, 2)}, {"Plan spend": OTHER}])
def test_a_flag_or_a_plan_is_not_spend(other):
    assert list(guessed(daily("x.csv", Sales=SALES, **other, **{"TV spend": COST})).channels) == ["TV spend"]


def test_a_channels_bare_name_beside_its_cost_is_a_question():
    (question,) = init([daily("x.csv", Sales=SALES, TV=counts(100, 300), **{"TV cost": COST})]).problems
    assert totals_after(question) == approx(COST.sum())


@pytest.mark.parametrize("kind", ["sales", "leads"])
def test_outcomes_that_are_all_a_channels_may_be_added_up(kind):
    columns = {f"meta_{kind}": counts(500, 900), f"google_{kind}": counts(100, 300), "meta_spend": COST}
    (question,) = init([daily("x.csv", **columns)]).problems
    assert totals_of_outcome(question.choices[0]) == counts(500, 900).sum() + counts(100, 300).sum()


def test_a_column_that_becomes_the_outcome_is_no_longer_asked_about_as_spend():
    first, _ = init([daily("x.csv", Signups=counts(5, 9), MRR=SALES, Spend=COST)]).problems
    config = apply(first.choices[1].edit)
    assert (config.outcome.column, config.questions) == ("MRR", {})


def test_another_departments_spend_beside_all_of_marketing_is_a_question():
    (question,) = init([daily("x.csv", Sales=SALES, **{"Marketing spend": COST, "IT spend": OTHER})]).problems
    assert (question.values["heading"], list(apply([]).channels)) == ("IT spend", ["Marketing spend"])


@pytest.mark.parametrize(
    "heading", ["Comp spend", "comp_S", "Industry radio spend", "Konkurrenz Werbekosten", "Competitor search spend"]
)
def test_spend_that_may_be_a_competitors_is_a_question(heading):
    (question,) = init([daily("x.csv", Sales=SALES, **{"TV spend": COST, heading: OTHER})]).problems
    assert (totals_after(question), apply([]).controls) == (approx(COST.sum()), [heading])


@pytest.mark.parametrize("name", ["competitor_spend.csv", "spend.csv"])
def test_a_competitors_file_or_rows_are_a_question(name):
    rows = {"Day": DAYS.repeat(2), "Channel": ["TV", "Competitor"] * 210, "Spend": np.c_[COST * 2, OTHER].ravel()}
    (question,) = init([sales(), google(), saved(name, rows)]).problems
    own = COST.sum() * (3 if name == "spend.csv" else 1)
    assert (totals_after(question), len(apply([]).controls)) == (approx(own), 1)


@pytest.mark.parametrize("name", ["Competitor search", "Industry events", "Leads", "Partners", "Travel"])
def test_rows_of_a_teams_own_spend_are_a_channel(name):
    rows = {"Day": DAYS.repeat(2), "Channel": ["TV", name] * 210, "Spend": np.c_[COST, OTHER].ravel()}
    assert channel_totals(guessed(sales(), saved("spend.csv", rows))) == approx([COST.sum(), OTHER.sum()])


def test_an_overhead_called_spend_is_a_question():
    (question,) = init([daily("x.csv", Sales=SALES, **{"TV spend": COST, "Travel spend": OTHER})]).problems
    assert (question.values["heading"], list(apply([]).channels)) == ("Travel spend", ["TV spend"])


def test_a_list_with_prices_is_not_merely_counted():
    refunded = np.arange(420) % 7 == 3
    config = guessed(orders(**{"Sale Price ($)": VALUES, "Fully Refunded?": refunded.astype(int)}), google())
    assert totals()[config.outcome.column] == approx(VALUES[~refunded].sum())


def test_an_amount_to_date_is_not_a_rows_last_day():
    config = guessed(sales(), daily("ads.csv", Spend=OTHER * 9, **{"Spend to date": (OTHER * 9).cumsum().round(2)}))
    assert [source.until for source in config.sources] == [None, None]


def test_sales_of_known_and_unknown_channels_can_all_be_added():
    columns = {"meta_sales": SALES, "meta_spend": COST, "mp_sales": OTHER * 9, "mp_spend": OTHER}
    (question,) = init([daily("x.csv", **columns)]).problems
    assert totals_of_outcome(question.choices[0]) == approx(SALES.sum() + 9 * OTHER.sum())


def test_a_channels_sales_can_be_added_to_the_other_parts():
    columns = {"UK sales": SALES, "DE sales": OTHER * 9, "Meta sales": OTHER * 2, "Meta spend": COST}
    (question,) = init([daily("x.csv", **columns)]).problems
    assert totals_of_outcome(question.choices[1]) == approx(SALES.sum() + 11 * OTHER.sum())


@pytest.mark.parametrize("beside", [{}, {"Orders": counts(10, 90)}, {"Temperature": counts(5, 30)}])
def test_the_other_files_sales_can_be_counted_alone(beside):
    files = [daily("shop.csv", Revenue=SALES, **beside), daily("books.csv", Revenue=(SALES * 0.8).round(2)), google()]
    (question,) = init(files).problems
    assert question.code == "further_sales"
    assert totals_of_outcome(question.choices[2]) == approx(0.8 * SALES.sum(), rel=1e-5)


@pytest.mark.parametrize(
    ("name", "is_asked", "is_channel"),
    [
        *((name, False, False) for name in ("Cumulative", "Last year", "of which brand", "Total inc VAT")),
        *((name, True, False) for name in ("Budget", "VAT", "Leads", "Cost per lead", "Rent", "Search (USD)")),
        *((name, False, True) for name in ("Leads campaign", "Radio ex VAT")),
    ],
)
def test_a_row_among_the_channels_is_taken_for_one_only_if_its_name_allows(name, is_asked, is_channel):
    months = {month: [None, 900 + at, 310 + 7 * at] for at, month in enumerate(DAYS.strftime("%b %Y").unique())}
    files = [daily("sales.csv", Revenue=SALES), saved("spend.csv", {"Channel": ["ONLINE", "Search", name]} | months)]
    assert any(problem.code == "unclear_spend" for problem in init(files).problems) == is_asked
    assert list(apply([]).channels) == ["Search", name][: 1 + is_channel]
