import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.formats import Formats, Unit, direction, singular

DOLLARS = Formats(None, "USD", "sales", "money")


@pytest.mark.parametrize(
    ("value", "text"),
    [(47.537, "47.5"), (1234567, "1.23m"), (999.7, "1,000"), (-0.0, "0"), (-0.001037, "−0.00104")],
)
def test_estimates_have_three_significant_digits(value, text):
    assert DOLLARS.estimate(value) == text


def test_money_follows_the_locale_and_is_bare_without_a_currency():
    assert Formats("de_DE", "EUR", "", None).money(-1234.5, 2) == "−1.234,50\xa0€"
    assert Formats("en_IN", "INR", "", None).money(12345678) == "₹1,23,45,678"
    assert Formats("de_CH", None, "", None).money(1234567).replace("’", "'") == "1'234'567"
    assert Formats(None, None, "", None).money(1234) == "1,234"


def test_a_unit_rounds_and_writes_a_whole_column_alike():
    texts = [DOLLARS.amount(value, "money", Unit(-4, 6)) for value in (1_171_073_022, 494_000, -20_000, 3)]
    assert texts == ["$1,171.07m", "$0.49m", "−$0.02m", "$0"]
    assert DOLLARS.range((420_000, 1_680_000), "money") == "$0.420m to $1.68m"


@pytest.mark.parametrize(
    ("currency", "price", "text"),
    [("USD", 1.2, "$1.20"), ("JPY", 45.3, "¥45"), ("KWD", 1.2, "KWD\xa01.200"), ("USD", 0.0042, "$0.0042")],
)
def test_a_price_has_its_currencys_own_decimals(currency, price, text):
    assert Formats(None, currency, "", None).price(price) == text


@pytest.mark.parametrize(
    ("plural", "one"),
    [
        ("New customers", "new customer"),
        ("enquiries", "enquiry"),
        ("Purchases", "purchase"),
        ("Boxes", "box"),
        ("MQLs", "MQL"),
        ("Units sold", None),
        ("Visits to stores", None),
        ("Business", None),
    ],
)
def test_only_a_plain_plural_is_made_singular(plural, one):
    assert singular(plural) == one


@given(st.floats(-2, 2))
def test_the_word_for_a_change_agrees_with_its_printed_sign(share):
    text = DOLLARS.change(share)
    assert direction(share) == {"+": "up", "−": "down", "0": "level"}[text[0]]


@given(st.floats(-1e18, 1e18))
def test_no_figure_prints_as_an_exponent_or_minus_zero(value):
    for text in (
        DOLLARS.estimate(value, "money"),
        DOLLARS.exact(value),
        DOLLARS.short(value),
        DOLLARS.intercept(value),
    ):
        assert re.fullmatch(r"−?\$?[\d,.]+(k|m|bn|tn)?", text)
        assert not re.fullmatch(r"−\$?[0.]+", text)
