"""Ordinary downloads need no question. The headings are the platforms' own, and the values are invented."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from daily_files import DAYS, amounts, apply, counts, daily, guessed, sales, saved, totals
from reportgen.api.editing import remove_file
from reportgen.api.init import init

COST = amounts(50, 400, 420)
CELLS = {
    "day": DAYS.repeat(2),
    "launch": ["2025-03-01", "2025-07-14"] * 210,
    "campaign": ["Brand", "Generic"] * 210,
    "text": "Active",
    "usd": "USD",
    "id": [120210001, 120210002] * 210,
    "spend": COST,
    "impressions": (COST * 90).astype(int),
    "clicks": counts(20, 90, 420),
    "conversions": counts(1, 9, 420),
    "reported": amounts(200, 900, 420),
}
# Each heading is followed by what its column holds. One with nothing after it is a decoy.
ADS = {
    "Google Ads": "Day=day|Campaign status=text|Campaign=campaign|Budget|Budget type=text|Currency code=usd"
    "|Impr.=impressions|Interactions|Clicks=clicks|CTR|Avg. CPC|Cost=spend|Conversions=conversions|All conv."
    "|View-through conv.|Cost / conv.|Conv. value=reported|All conv. value|Conv. value / cost|Search impr. share",
    "Meta": "Reporting starts=day|Reporting ends=day|Campaign name=campaign|Campaign delivery=text|Ad set budget"
    "|Starts=launch|Results|Reach|Frequency|Impressions=impressions|Cost per results|Amount spent (USD)=spend"
    "|Clicks (all)|Link clicks=clicks|Adds to cart|Adds to cart conversion value|Checkouts initiated conversion value"
    "|Purchases=conversions|Purchases conversion value=reported|Purchase ROAS (return on ad spend)",
    "Microsoft Advertising": "TimePeriod=day|AccountNumber=text|CampaignName=campaign|CampaignId=id|CurrencyCode=usd"
    "|Impressions=impressions|Clicks=clicks|AverageCpc|Spend=spend|Conversions=conversions|Revenue=reported|Assists",
    "TikTok": "Campaign name=campaign|By Day=day|Cost=spend|CPC (destination)|CPM|Impressions=impressions"
    "|Clicks (destination)=clicks|Conversions=conversions|Cost per conversion|Total add to cart value"
    "|Total complete payment value=reported|Currency=usd",
    "LinkedIn": "Start Date (in UTC)=day|Account Name=text|Currency=usd|Campaign Group Name=text|Campaign ID=id"
    "|Campaign Name=campaign|Campaign Start Date=launch|Cost Type=text|Daily Budget|Total Budget|Total Spent=spend"
    "|Impressions=impressions|Clicks=clicks|Clicks to Landing Page|Total Social Actions|Viral Impressions"
    "|Conversions=conversions|Post-Click Conversions|Total Conversion Value=reported|Leads",
    "Pinterest": "Date=day|Campaign name=campaign|Campaign status=text|Spend in account currency=spend"
    "|Impressions=impressions|Pin clicks=clicks|Outbound clicks|Total conversions (Add to cart)"
    "|Total conversions (Checkout)=conversions|Total order value (Add to cart)|Total order value (Checkout)=reported",
    "Snapchat": "Start Time=day|End Time=day|Campaign Id=id|Campaign Name=campaign|Amount Spent=spend"
    "|Paid Impressions=impressions|eCPM|Swipe Ups=clicks|Purchases=conversions|Purchases Value=reported"
    "|Add To Cart Value",
    "Reddit": "Date=day|Campaign Name=campaign|Impressions=impressions|Clicks=clicks|Amount Spent (USD)=spend"
    "|eCPM (USD)|Purchase Conversions=conversions|Purchase Total Value=reported|Currency=usd",
    "Amazon": "Date=day|Portfolio name=text|Campaign Name=campaign|Currency=usd|Budget|Impressions=impressions"
    "|Last Year Impressions|Clicks=clicks|Spend=spend|Last Year Spend|Cost Per Click (CPC)"
    "|7 Day Total Orders (#)=conversions|Total Advertising Cost of Sales (ACOS)|7 Day Total Sales=reported"
    "|7 Day Advertised SKU Sales|7 Day Total Units (#)",
}


@pytest.mark.parametrize("platform", ADS)
def test_an_ad_platforms_download_gives_its_spend_and_scorecard(platform):
    entries = [entry.partition("=") for entry in ADS[platform].split("|")]
    columns = {name: CELLS[kind] if kind else amounts(10 + at, 900, 420) for at, (name, _, kind) in enumerate(entries)}
    config = guessed(sales(), saved("Campaign report.csv", columns))
    assert (list(config.channels), config.controls) == ([platform], [])
    assert config.sources[1].campaign == next(name for name, _, kind in entries if kind == "campaign")
    channel, read = config.channels[platform], totals()
    assert read[platform] == approx(COST.sum())
    for key in ("impressions", "clicks", "conversions", "reported"):
        assert read[getattr(channel, key)] == approx(CELLS[key].sum()), key


ROWS = 1050
AMOUNT = amounts(80, 900, ROWS)
KIND = np.random.default_rng(0).choice(4, ROWS, p=[0.7, 0.1, 0.1, 0.1])  # paid, unpaid, part refunded, refunded
KIND[:5] = KIND[-5:] = 0
REFUNDED = AMOUNT * (KIND == 3) + 10 * (KIND == 2)
EARNED = (AMOUNT - REFUNDED)[KIND != 1].sum()
STAMPS = DAYS.repeat(5) + pd.to_timedelta(counts(36_000, 60_000, ROWS), "s")
IDS = np.arange(1001, 1001 + ROWS)


def by_kind(*names):
    return np.array(names)[KIND]


def ads():
    return daily("google.csv", Cost=amounts(50, 90))


SALES = {
    "Shopify": {
        "Name": [f"#{number}" for number in IDS],
        "Financial Status": by_kind("paid", "voided", "partially_refunded", "refunded"),
        "Paid at": STAMPS + pd.Timedelta(days=2),
        "Fulfillment Status": by_kind("fulfilled", "unfulfilled", "fulfilled", "restocked"),
        "Currency": "USD",
        "Subtotal": AMOUNT - 5,
        "Shipping": 5,
        "Total": AMOUNT,
        "Discount Amount": amounts(0, 9, ROWS),
        "Created at": STAMPS.strftime("%Y-%m-%d %H:%M:%S -0500"),
        "Lineitem quantity": counts(1, 4, ROWS),
        "Lineitem price": amounts(5, 50, ROWS),
        "Billing Country": by_kind("US", "US", "CA", "US"),
        "Refunded Amount": REFUNDED,
    },
    "WooCommerce": {
        "Order Number": IDS,
        "Order Status": by_kind("Completed", "Failed", "Processing", "Refunded"),
        "Order Date": STAMPS,
        "Cart Discount Amount": amounts(0, 9, ROWS),
        "Order Subtotal Amount": AMOUNT - 5,
        "Order Refund Amount": REFUNDED,
        "Order Total Amount": AMOUNT,
        "Item Cost": amounts(5, 50, ROWS),
    },
    "Stripe": {
        "id": [f"ch_{number}" for number in IDS],
        "Created date (UTC)": STAMPS,
        "Amount": (AMOUNT * 0.9).round(2),
        "Amount Refunded": (REFUNDED * 0.9).round(2),
        "Currency": "eur",
        "Converted Amount": AMOUNT,
        "Converted Amount Refunded": REFUNDED,
        "Converted Currency": "usd",
        "Fee": (AMOUNT * 0.03).round(2),
        "Status": by_kind("Paid", "Failed", "Paid", "Refunded"),
    },
}


@pytest.mark.parametrize("platform", SALES)
def test_unpaid_orders_and_refunds_are_not_revenue(platform):
    config = guessed(saved("orders.csv", SALES[platform]), ads())
    assert (config.outcome.is_money, config.controls, config.regions, list(config.channels)) == (
        True,
        [],
        None,
        ["google"],
    )
    assert totals()[config.outcome.column] == approx(EARNED)


def test_paypals_withdrawals_and_denied_payments_are_not_revenue():
    gross = np.where(KIND > 1, -AMOUNT / 2, AMOUNT).round(2)
    rows = {
        "Date": STAMPS.strftime("%m/%d/%Y"),
        "Time": STAMPS.strftime("%H:%M:%S"),
        "Type": by_kind("Express Checkout Payment", "Express Checkout Payment", "Payment Refund", "General Withdrawal"),
        "Status": by_kind("Completed", "Denied", "Completed", "Completed"),
        "Currency": "USD",
        "Gross": gross,
        "Fee": -amounts(1, 9, ROWS),
        "Net": gross - amounts(1, 9, ROWS),
        "Transaction ID": [f"T{number}" for number in IDS],
    }
    config = guessed(saved("Download.csv", rows), ads())
    assert totals()[config.outcome.column] == approx(gross[KIND % 2 == 0].sum())


@pytest.mark.parametrize(
    ("stage", "created", "amount", "hoped"),
    [
        ("Deal Stage", "Create Date", "Amount in company currency", "Forecast amount"),
        ("Stage", "Created Date", "Amount", "Expected Revenue"),
    ],
)
def test_only_won_deals_count_and_on_the_day_they_closed(stage, created, amount, hoped):
    rows = {
        created: STAMPS - pd.Timedelta(days=40),
        hoped: AMOUNT / 2,
        "Amount": AMOUNT * 3,
        amount: AMOUNT,
        "Close Date": STAMPS,
    }
    rows[stage] = by_kind("Closed Won", "Closed Lost", "Negotiation/Review", "Qualified to buy")
    config = guessed(saved("deals.csv", rows), ads())
    assert totals()[config.outcome.column] == approx(AMOUNT[KIND == 0].sum())


def test_a_second_file_of_sales_is_a_question():
    done = init([saved("orders.csv", SALES["Shopify"]), saved("stripe.csv", SALES["Stripe"]), ads()])
    assert [(each.code, each.place.file) for each in done.problems] == [("further_sales", "stripe.csv")]


@pytest.mark.parametrize(("choice", "share"), [(0, 1), (1, 0)])
def test_a_marketplaces_daily_sales_can_be_added_to_the_shops(choice, share):
    shop, market = amounts(2000, 4000), amounts(300, 900)
    files = [daily("shop.csv", **{"Net sales": shop}), daily("amazon.csv", **{"Ordered Product Sales": market}), ads()]
    (question,) = init(files).problems
    config = apply(question.choices[choice].edit)
    assert totals()[config.outcome.column] == approx(shop.sum() + share * market.sum())
    apply(remove_file("brief.yaml", "amazon.csv"))
    assert totals()[config.outcome.column] == approx(shop.sum())


@pytest.mark.parametrize(
    "headings",
    [
        ("Pedido", "Fecha", "Importe total"),
        ("Ordernummer", "Datum", "Totaalbedrag"),
        ("ID", "Purchase Date", "Grand Total (Base)"),
        ("Order ID", "Order Date", "Order Total (inc tax)"),
        ("order_id", "created_at", "total_price"),
        ("amazon-order-id", "purchase-date", "item-price"),
    ],
)
def test_an_orders_total_is_the_outcome_and_its_number_is_not(headings):
    config = guessed(saved("orders.csv", dict(zip(headings, (IDS, STAMPS, AMOUNT), strict=True))), ads())
    assert (totals()[config.outcome.column], config.outcome.unit) == (approx(AMOUNT.sum()), "money")


@pytest.mark.parametrize("heading", ["Home currency amount", "amount_usd"])
def test_amounts_in_several_currencies_are_read_from_their_converted_column(heading):
    rows = {"Date": STAMPS, "Ccy": by_kind("USD", "EUR", "GBP", "USD"), "Amount": AMOUNT, heading: AMOUNT * 2}
    config = guessed(saved("orders.csv", rows), ads())
    assert totals()[config.outcome.column] == approx(2 * AMOUNT.sum())


def test_a_list_of_leads_with_no_amount_is_counted():
    rows = {"Email": [f"p{at}@example.com" for at in range(ROWS)], "Create Date": STAMPS, "Lead Source": "Web"}
    config = guessed(saved("export.csv", rows), ads())
    assert (config.outcome.unit, totals()[config.outcome.column]) == ("leads", ROWS)


def test_declined_commissions_are_not_spend():
    commission = (AMOUNT / 20).round(2)
    rows = {"id": IDS, "advertiser_id": 77, "sale_amount": AMOUNT, "commission": commission, "date": STAMPS}
    rows |= {
        "commission_status": by_kind("approved", "declined", "pending", "approved"),
        "validation_date": STAMPS + pd.Timedelta(days=30),
    }
    assert guessed(sales(), saved("awin.csv", rows)).channels["awin"].commission
    assert totals()["awin"] == approx(commission[KIND != 1].sum())


@pytest.mark.parametrize("with_total", [False, True])
def test_order_lines_are_multiplied_out(with_total):
    rows = pd.DataFrame(
        {"Order ID": IDS // 2, "Date": DAYS.repeat(5), "Quantity": counts(1, 4, ROWS), "Unit price": AMOUNT}
    )
    earned = rows["Quantity"] * rows["Unit price"]
    if with_total:
        rows["Order total"] = earned.groupby(rows["Order ID"]).transform("sum").round(2)
    config = guessed(saved("orders.csv", rows), ads())
    assert totals()[config.outcome.column] == approx(earned.sum())


@pytest.mark.parametrize(
    ("columns", "signs"),
    [(["Online sales", "Store sales"], [1, 1]), (["Gross sales", "Discounts", "Returns"], [1, -1, -1])],
)
def test_sales_in_several_columns_are_added_up(columns, signs):
    values = [amounts(5000, 9000), amounts(100, 300), amounts(60, 200)]
    guessed(daily("shop.csv", **dict(zip(columns, values, strict=False))), ads())
    assert totals()["revenue"] == approx(sum(sign * each.sum() for sign, each in zip(signs, values, strict=False)))


def test_analytics_gives_neither_the_sales_nor_a_control_nor_a_second_cost():
    columns = {"Sessions": counts(900, 2000), "Event count": counts(5000, 9000), "Total revenue": amounts(900, 2000)}
    analytics = daily("ga4.csv", **columns, **{"Google Ads cost": amounts(50, 90)})
    config = guessed(analytics, saved("orders.csv", SALES["Shopify"]), ads())
    assert (list(config.channels), config.controls) == (["google"], [])
    assert totals()[config.outcome.column] == approx(EARNED)


def payments(currency):
    return saved(
        "payments.csv", {"created": STAMPS.strftime("%Y-%m-%dT%H:%M:%SZ"), "amount": AMOUNT, "currency": currency}
    )


def test_the_time_zone_comes_from_a_currency_of_one_zone():
    assert guessed(payments("gbp"), ads()).timezone == "Europe/London"


def test_the_time_zone_comes_from_another_file():
    google = daily("google.csv", **{"Cost": amounts(50, 90), "Time zone": "America/Phoenix"})
    assert guessed(payments("usd"), google).timezone == "America/Phoenix"


def test_a_time_zone_that_nothing_states_is_offered():
    (doubt,) = init([payments("usd"), ads()]).doubts
    assert (doubt.code, apply(doubt.choices[0].edit).timezone) == ("stamps_in_utc", "America/New_York")
