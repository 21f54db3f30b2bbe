import pytest
from babel.numbers import format_currency, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from helpers import read
from ingest.stops import facts, stop

LOCALES = ["en_US", "de_DE", "fr_FR", "en_IN", "nl_NL", "sv_SE", "pt_BR"]


def column(cells, separator=";", **config):
    text = "".join(f'"{cell}"{separator}{row}\n' for row, cell in enumerate(cells))
    return read(f"spend{separator}sales\n{text}", **config).frame["spend"].tolist()


@pytest.mark.parametrize(
    "cell", ["1,000", "$1,000.00", "1.000,00 €", "1 000", "1'000.00", "US$1,000", "1E+3", "１０００"]
)
def test_a_thousand_is_read_as_a_thousand(cell):
    assert column([cell, "5", "7"], ",") == [1000, 5, 7]


def test_brackets_and_minus_signs_are_negative_and_a_dash_is_zero():
    assert column(["(500)", "−€1’234’005.50", "€-2", "3-", " --", "–", "0.125"]) == [
        -500,
        -1234005.5,
        -2,
        -3,
        0,
        0,
        0.125,
    ]


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=3, unique=True),
    st.sampled_from(LOCALES),
    st.sampled_from([None, "standard", "accounting"]),
)
def test_amounts_round_trip_through_the_usual_spellings(cents, locale, style):
    amounts = [cent / 100 for cent in cents]
    if style:
        cells = [format_currency(amount, "EUR", locale=locale, format_type=style) for amount in amounts]
    else:
        cells = [format_decimal(amount, "#,##0.00", locale=locale) for amount in amounts]
    assert column(cells) == amounts


def test_an_ambiguous_column_is_settled_by_the_file_then_the_locale():
    cells = ["1.234", "2.500", "900"]
    assert column(cells, ",", locale="de_DE") == [1.234, 2.5, 900]
    assert column([*cells, "1,50"]) == [1234, 2500, 900, 1.5]
    assert column([*cells, "0.125"]) == [1.234, 2.5, 900, 0.125]
    assert column(cells, locale="de_DE") == [1234, 2500, 900]
    assert read("spend;sales;ctr\n1.234;5;0,4%\n2.000;7;1,5%\n").frame["spend"].tolist() == [1234, 2000]


def test_an_ambiguous_column_stops_with_the_cell_and_the_key():
    problem = stop("spend;sales\n900;5\n1.234;7\n2.500;9\n")
    assert facts(problem, "line", "column") == ("ambiguous_number", 3, "spend")
    assert problem.choices[0].edit[0].key == ("locale",)


@pytest.mark.parametrize("cell", ["n/a yet", "inf", "#REF!", "12%", "1.2k", "1,50", "1.2.3", "1e99"])
def test_a_cell_that_is_not_a_number_is_named(cell):
    problem = stop(f"spend;sales\n1.5;12\n2.5;14\n{cell};15\n4;14\n")
    assert facts(problem, "line", "column", "text") == ("not_a_number", 4, "spend", cell)
