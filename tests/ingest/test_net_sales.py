"""Sales that a file mixes with outgoings, tax, refunds or the steps of a payment."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from helpers import read
from ingest.stops import DAYS, amounts, answered, facts, outcomes, saved, stop


def books(rows, sales="Amount", **keys):
    data = [saved(rows, "books.csv", columns={"sales": sales}, **keys), saved({"day": DAYS, "spend": 1})]
    return {"data": data, "date": "day", "outcome": "sales", "channels": ["spend"]}


def statement(*descriptions):
    """Return 84 days with a receipt and two payments each, the second of which is a tenth of the receipt."""
    paid = np.column_stack([amounts() * 10, -amounts(seed=2), -amounts()]).ravel().round(2)
    return {"day": DAYS.repeat(3), "Description": list(descriptions) * 84, "Amount": paid}


def test_a_bank_statements_outgoings_are_a_question_and_its_refunds_are_not():
    config = books(statement("Card takings", "Supplier", "Refund to customer"))
    costs, net_sales = amounts(seed=2).sum(), 9 * amounts().sum()
    assert facts(stop(**config), "line", "count", "amount") == ("opposite_sign", 3, 84, approx(-costs))
    assert outcomes(config, "sales") == approx([net_sales, net_sales - costs])
    (entry,) = answered(config, 0).ledger[0].set_aside
    assert (entry.kind, entry.amount) == ("filtered", approx(-costs))


def test_a_row_of_money_out_has_no_money_in():
    rows = {"day": DAYS.repeat(2), "Paid in": [120, None] * 84, "Paid out": [None, 70] * 84}
    table = read(**books(rows, "Paid in"))
    assert (table.frame["sales"].sum(), table.left_out) == (84 * 120, ())


def test_negative_rows_among_orders_or_named_sales_are_refunds():
    rows = statement("Hat", "Shoe", "Sock")
    net = rows["Amount"].sum()
    assert read(**books(rows | {"Order ID": range(252)})).frame["sales"].sum() == approx(net)
    assert read(**books({"day": rows["day"], "Revenue": rows["Amount"]}, "Revenue")).frame["sales"].sum() == approx(net)


@pytest.mark.parametrize(("heading", "cells"), [("Dr/Cr", ["CR", "DR"]), ("Transaction Type", ["credit", "debit"])])
def test_outgoings_that_are_marked_instead_of_signed_are_a_question(heading, cells):
    rows = {"day": DAYS.repeat(2), heading: cells * 84, "Amount": amounts(168)}
    assert answered(books(rows), 0).frame["sales"].sum() == approx(amounts(168)[::2].sum())


LESS_BOTH = {"add": ["Total"], "subtract": ["Taxes", "Refunded Amount"]}


def test_a_refunded_orders_tax_is_taken_off_once():
    rows = {"day": DAYS, "Total": 120, "Taxes": 20, "Refunded Amount": [0, 120, 60, 0] * 21}
    assert read(**books(rows, LESS_BOTH)).frame["sales"].sum() == approx(21 * (100 + 0 + 50 + 100))


def test_refunds_that_are_written_as_negative_amounts_hold_their_tax_too():
    rows = {"day": DAYS, "Total": 120, "VAT": 20, "Returns": [0, -120] * 42}
    assert read(**books(rows, {"add": ["Total", "Returns"], "subtract": ["VAT"]})).frame["sales"].sum() == approx(4200)


def test_refunds_that_may_be_without_tax_are_a_question():
    config = books({"day": DAYS, "Total": 1200, "Taxes": 200, "Refunded Amount": 60}, LESS_BOTH)
    assert facts(stop(**config), "amount") == ("tax_in_refunds", approx(840))
    assert outcomes(config, "sales") == approx([84 * 950, 84 * 940])


def test_tax_and_no_refund_is_no_question():
    rows = {"day": DAYS, "Total": 120, "Taxes": 20, "Refunded Amount": 0}
    assert read(**books(rows, LESS_BOTH)).frame["sales"].sum() == 8400


def test_a_payment_with_a_row_for_each_step_can_be_counted_once_less_its_refund():
    steps = ["Received", "Authorised", "SentForSettle", "Settled", "Refunded"]
    rows = {"day": DAYS.repeat(5), "Record Type": steps * 84, "Amount": np.outer(amounts(), [2, 2, 2, 2, 1]).ravel()}
    assert answered(books(rows), 0).frame["sales"].sum() == approx(amounts().sum())
