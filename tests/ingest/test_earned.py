"""Revenue as finance defines it: statuses, `unless`, formulas, units, currencies and the zone of the books."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from helpers import read, write
from ingest.stops import DAYS, amounts, answered, facts, outcomes, saved, stop, with_sales

TOTAL = amounts().sum()


def orders(columns, sales="Total", **keys):
    source = saved({"day": DAYS} | columns, "orders.csv", columns={"sales": sales}, **keys)
    spend = saved({"day": DAYS, "spend": 1})
    return {"data": [source, spend], "date": "day", "outcome": "sales", "channels": ["spend"]}


def sales(config):
    return read(**config).frame["sales"].sum()


@pytest.mark.parametrize(
    ("heading", "real", "not_real"),
    [
        ("Financial Status", ["paid", "partially_refunded"], ["voided", "refunded"]),
        ("Status", ["Paid", "succeeded"], ["Failed", "requires_payment_method"]),
        ("order_status", ["wc-completed", "wc-processing"], ["wc-cancelled", "wc-on-hold"]),
        ("Zahlungsstatus", ["bezahlt", "teilweise bezahlt"], ["storniert", "erstattet"]),
        ("StageName", ["Closed Won", "Closed Won"], ["Negotiation", "Closed Lost"]),
        ("Deal - Status", ["Won", "Won"], ["Open", "Lost"]),
        ("IsWon", ["true", "true"], ["false", "false"]),
        ("État", ["Livré", "Paiement accepté"], ["Annulé", "Erreur de paiement"]),
        ("Booking status", ["Checked out", "Confirmed"], ["No show", "Cancelled by guest"]),
        ("Transaction Status", ["settled", "settling"], ["processor_declined", "gateway_rejected"]),
        ("Result", ["Approved", "Approved"], ["Declined", "Error"]),
        ("Status Reason", ["Won", "Won"], ["In Progress", "Out-Sold"]),
        ("is_cancelled", ["0", "0"], ["1", "1"]),
        ("Scenario", ["Actual", "Actual"], ["Budget", "Forecast"]),
    ],
)
def test_sales_that_were_never_earned_are_a_question(heading, real, not_real):
    config = orders({"Total": amounts(), heading: [real[0], not_real[0], not_real[1], real[1]] * 21})
    earned = amounts()[::4].sum() + amounts()[3::4].sum()
    problem = stop(**config)
    assert facts(problem, "amount", "count") == ("unearned_rows", approx(TOTAL - earned), 42)
    assert set(problem.values["cells"]) == set(not_real)
    assert outcomes(config, "sales") == approx([earned, TOTAL])


def test_a_status_that_the_reader_does_not_know_is_a_question():
    config = orders({"Total": [100, 20, 3, 100] * 21, "Status": ["Complete", "Canceled", "Closed", "Complete"] * 21})
    assert facts(stop(**config), "cells", "amount") == ("unclear_status", ["Canceled", "Closed"], 21 * 23)
    assert outcomes(config, "sales") == [21 * 200, 21 * 203, 21 * 223]


def test_statuses_in_an_unknown_language_can_each_be_left_out():
    config = orders({"Total": [100, 20] * 42, "Status": ["Maksettu", "Peruttu"] * 42})
    assert outcomes(config, "sales") == [42 * 20, 42 * 100, 42 * 120]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("State", ["CA", "NY"]), ("Member status", ["Gold", "Basic"]), ("Type", ["Online", "Retail"])],
)
def test_a_column_that_is_no_orders_status_is_no_question(heading, cells):
    assert sales(orders({"Total": amounts(), heading: cells * 42})) == approx(TOTAL)


def test_orders_with_a_date_of_cancellation_are_a_question():
    config = orders({"Total": [100, 20] * 42, "Cancelled at": ["", "2026-06-02 10:00"] * 42})
    assert outcomes(config, "sales") == [42 * 100, 42 * 120]


def test_refunds_that_are_written_as_positive_amounts_can_be_taken_off():
    config = orders({"Total": [100, 20] * 42, "Type": ["Payment", "Refund"] * 42})
    assert outcomes(config, "sales") == [42 * 80, 42 * 100, 42 * 120]


@pytest.mark.parametrize("heading", ["Ccy", "Deal - Currency of Value", "Unit"])
def test_a_column_of_currency_codes_is_found_under_any_heading(heading):
    config = orders({"Total": 100, heading: ["usd", "eur"] * 42}) | {"currency": "USD", "rates": {"EUR": 1.5}}
    assert sales(config) == 42 * 250


@pytest.mark.parametrize("ticks", [1, 1000])
def test_unix_times_are_moved_to_the_zone_of_the_books(ticks):
    evenings = pd.to_datetime(DAYS).tz_localize("America/Phoenix") + pd.Timedelta(hours=22)
    config = orders({"day": [int(each.timestamp()) * ticks for each in evenings], "Total": amounts()})
    table = read(**config, timezone="America/Phoenix")
    assert table.days["sales"].tolist() == approx(amounts().tolist())


def test_a_status_that_unless_does_not_list_is_still_a_question():
    columns = {"Total": amounts(), "Status": ["paid", "voided", "failed", "paid"] * 21}
    config = orders(columns, unless={"status": ["voided", "pending"]})
    assert facts(stop(**config), "cells") == ("unearned_rows", ["failed"])
    assert answered(config, 0).frame["sales"].sum() == approx(amounts()[::4].sum() + amounts()[3::4].sum())


@pytest.mark.parametrize("heading", ["Fulfillment Status", "Billing State"])
def test_other_statuses_ask_nothing(heading):
    assert sales(orders({"Total": amounts(), heading: ["pending", "done"] * 42})) == approx(TOTAL)


def test_a_lost_lead_is_still_a_lead():
    config = orders({"Total": 1, "Stage": ["Won", "Lost"] * 42}) | {"outcome": {"column": "sales", "unit": "leads"}}
    assert sales(config) == 84


def test_declined_commissions_are_a_question_but_a_cancelled_campaign_was_paid():
    rows = {"day": DAYS, "spend": 10, "commission_status": ["approved", "declined", "pending"] * 28}
    assert outcomes(with_sales(saved(rows)), "spend") == [560, 840]
    rows = {"day": DAYS, "spend": 10, "Campaign status": ["Active", "Cancelled"] * 42}
    assert read(**with_sales(saved(rows))).frame["spend"].sum() == 840


def test_a_metric_column_that_mixes_cost_with_ratings_is_a_question():
    rows = {"day": np.repeat(DAYS, 2), "Channel": "spend", "Metric": ["Net cost", "GRPs"] * 84, "Value": [10, 3] * 84}
    config = with_sales(saved(rows, pivot={"names": "Channel", "values": "Value"}))
    assert facts(stop(**config), "cells") == ("unearned_rows", ["GRPs"])
    assert outcomes(config, "spend") == [840, 84 * 13]


def test_a_forecast_column_is_a_question():
    config = orders({"Amount": amounts(), "Expected Revenue": amounts() / 2}, "Expected Revenue")
    assert stop(**config).code == "forecast_as_outcome"
    assert outcomes(config, "sales") == approx([TOTAL, TOTAL / 2])


def test_a_mistyped_value_of_unless_stops():
    config = orders({"Total": amounts(), "Source": ["web", "wholesale"] * 42}, unless={"Source": "wholsale"})
    assert facts(stop(**config), "key", "value") == ("unmatched_filter", "unless", "wholsale")


def test_refunds_are_subtracted_and_then_a_refunded_order_needs_no_question():
    columns = {"Total": 100, "Tip": 5, "Refunded": [None, 100, 30] * 28, "Status": ["paid", "refunded", "paid"] * 28}
    table = read(**orders(columns, {"add": ["Total", "Tip"], "subtract": "Refunded"}))
    assert table.frame["sales"].sum() == 28 * (105 + 5 + 75)
    assert (table.ledger[0].heading, table.ledger[0].total) == ("Total + Tip − Refunded", 28 * 185)


def test_columns_are_multiplied_row_by_row_also_in_a_single_file():
    write("x.csv", "units,price,fee,rate\n2,10.5,100,10%\n0,,200,5%\n3,20,50,8%\n")
    columns = {"sales": {"multiply": ["units", "price"]}, "spend": {"multiply": ["fee", "rate"]}}
    assert read(data="x.csv", columns=columns).frame.to_numpy().tolist() == [[21, 10], [0, 10], [60, 4]]


def test_a_bad_cell_in_a_formula_is_named_and_a_formula_is_a_sum_or_a_product():
    config = orders({"Total": 5, "Back": ["1", "TBC", *["1"] * 82]}, {"add": "Total", "subtract": "Back"})
    assert facts(stop(**config), "line", "column") == ("not_a_number", 3, "Back")
    assert stop(**orders({"Total": 5}, {"subtract": "Total"})).code == "unclear_formula"


@pytest.mark.parametrize("revenue", ["Total", {"multiply": ["Quantity", "Price"]}])
def test_an_orders_further_lines_keep_their_own_figures_and_follow_its_status(revenue):
    lines = "".join(
        f"#{at},{'voided' if at % 2 else 'paid'},{day},50,1,10\n#{at},,{day},,2,20\n" for at, day in enumerate(DAYS)
    )
    config = orders({}, unless={"Status": "voided"}) | {"measures": {"Items": "items"}}
    write("orders.csv", f"Name,Status,day,Total,Quantity,Price\n{lines}")
    config["data"][0]["columns"] = {"sales": revenue, "items": "Quantity"}
    assert read(**config).frame[["sales", "items"]].sum(skipna=False).tolist() == [42 * 50, 42 * 3]


@pytest.mark.parametrize(
    ("heading", "factor"),
    [
        *[("amount_cents", 0.01), ("Cost (in pence)", 0.01), ("Spend ($000)", 1e3), ("Cost £'000", 1e3)],
        *[("Spend (k€)", 1e3), ("Cost, in thousands", 1e3), ("Spend ($m)", 1e6), ("Cost 2000", 1), ("Recent cost", 1)],
    ],
)
def test_a_unit_in_a_heading_is_undone_once(heading, factor):
    for keys in ({}, {"scale": factor}):
        source = saved({"day": DAYS, heading: 250}, columns={"spend": heading}, **keys)
        assert read(**with_sales(source)).frame["spend"].sum() == approx(84 * 250 * factor)


@pytest.mark.parametrize(
    ("columns", "heading", "dollars"),
    [
        ({"CurrencyIsoCode": "EUR", "Amount": 10}, "Amount", 20),
        ({"Deal currency": "€", "Amount": 10, "Amount in company currency": 21}, "Amount", 20),
        ({"Currency": "EUR", "Amount": 10, "Amount in company currency": 21}, "Amount in company currency", 21),
        ({"Currency": "eur", "Converted Amount": 21, "Converted Currency": "usd"}, "Converted Amount", 21),
        ({"Converted Currency": "usd", "Amount": 10, "Currency": "eur"}, "Amount", 20),
        ({"Currency": "EUR", "Amount": 10, "Amount (USD)": 21}, "Amount (USD)", 21),
    ],
)
def test_an_amount_goes_with_its_own_column_of_currencies(columns, heading, dollars):
    config = orders(columns, heading) | {"currency": "USD", "rates": {"EUR": 2}}
    config["data"][1]["currency"] = "EUR"
    assert sales(config) == 84 * dollars


def test_a_dollar_sign_beside_a_rate_for_another_dollar_is_a_question():
    known = saved({"day": DAYS, "Cost (USD)": 1}, "known.csv", columns={"other": "Cost (USD)"})
    config = with_sales(saved({"day": DAYS, "spend": "$10"}), known, currency="AUD", rates={"USD": 1.5})
    config["channels"] = ["spend", "other"]
    assert facts(stop(**config), "file", "amount") == ("ambiguous_currency", "ads.csv", 840)
    assert outcomes(config, "spend") == [840 * 1.5, 840]
    assert answered(config, 0).spend_currencies == {"spend": {"USD"}, "other": {"USD"}}


STAMPS = pd.date_range("2026-03-01 00:30:07", periods=150, freq="7h", tz="UTC")  # across the change to summer time


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Kolkata"])
@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("at", STAMPS.strftime("%Y-%m-%dT%H:%M:%S.000Z")),
        ("at", STAMPS.tz_convert("Europe/Berlin").strftime("%Y-%m-%d %H:%M:%S %z")),
        ("at", STAMPS.tz_convert("Australia/Adelaide").astype(str)),
        ("at", STAMPS.tz_convert("America/Los_Angeles").strftime("%b %d, %Y %I:%M:%S %p %Z")),
        ("Created (UTC)", STAMPS.strftime("%d/%m/%Y %H:%M")),
        ("at", STAMPS.tz_convert("Asia/Tokyo")),
        ("created_utc", STAMPS.tz_localize(None)),
    ],
)
def test_time_stamps_that_state_a_zone_are_moved_to_that_of_the_books(zone, heading, cells):
    rows = pd.DataFrame({heading: cells, "spend": 1, "sales": amounts(150)})
    expected = rows.sales.groupby(STAMPS.tz_convert(zone).date).sum()
    table = read(rows, date=heading, grain="day", timezone=zone)
    assert (table.calendar.origin, table.frame["sales"].tolist()) == (expected.index[0], approx(expected.tolist()))


@pytest.mark.parametrize("time", ["T00:00:00Z", " 02:15"])
def test_plain_dates_and_times_with_no_zone_stay_on_their_day(time):
    table = read(
        pd.DataFrame({"day": DAYS + time, "spend": 1, "sales": amounts()}), date="day", timezone="America/Denver"
    )
    assert str(table.calendar.origin) == DAYS[0]


def test_yearly_rows_are_told_that_they_are_too_coarse():
    assert facts(stop("year,spend,sales\n2021,1,5\n2022,2,7\n2023,4,8\n", date="year"), "line") == (
        "rows_too_coarse",
        2,
    )
