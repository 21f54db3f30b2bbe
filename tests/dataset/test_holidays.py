from datetime import date

import numpy as np
import pandas as pd
import pytest
from holidays.registry import COUNTRIES
from pytest import approx  # noqa: PT013

from helpers import build, codes, market, problems
from reportgen.dataset.holidays import country_of, occasions, rival_countries

YEARS = range(2024, 2028)
BLACK_FRIDAYS = pd.to_datetime(["2023-11-24", "2024-11-29", "2025-11-28"])
EIDS = pd.to_datetime(["2024-04-10", "2025-03-30", "2026-03-20"])


@pytest.mark.parametrize(
    ("country", "name", "day"),
    [
        (None, "Black Friday", date(2024, 11, 29)),
        ("US", "Easter", date(2025, 4, 20)),
        ("GR", "Easter", date(2024, 5, 5)),
        ("CN", "Lunar New Year", date(2026, 2, 17)),
        ("VN", "Lunar New Year", date(2025, 1, 29)),
        ("KR", "Lunar New Year", date(2025, 1, 29)),
        ("SA", "Ramadan and Eid al-Fitr", date(2025, 3, 30)),
        ("MY", "Ramadan and Eid al-Fitr", date(2025, 3, 31)),
        ("IN", "Diwali", date(2025, 10, 20)),
        ("GB", "Mother's Day", date(2025, 3, 30)),
        ("MY", "Diwali", date(2025, 10, 20)),
        ("GB", "Late Summer Bank Holiday", date(2025, 8, 25)),
        ("CA", "Thanksgiving Day", date(2025, 10, 13)),
        ("CA", "Victoria Day", date(2025, 5, 19)),
        ("CO", "Saint Joseph's Day", date(2025, 3, 24)),
        ("CO", "Independence of Cartagena", date(2025, 11, 17)),
        ("HK", "Easter", date(2024, 3, 31)),
        ("RU", "Easter", date(2024, 5, 5)),
        ("UA", "Easter", date(2024, 5, 5)),
        ("US", "Independence Day", date(2026, 7, 4)),
        ("US", "Memorial Day", date(2026, 5, 25)),
    ],
)
def test_published_dates(country, name, day):
    (occasion,) = (each for each in occasions(country, YEARS) if each.name == name)
    assert day in occasion.days
    assert len(occasion.days) == len(YEARS)


def test_days_that_the_default_list_lacks_are_known():
    days = {
        (country, each.name): each.days for country in ("HK", "BR") for each in occasions(country, range(2022, 2026))
    }
    assert date(2023, 1, 22) in days["HK", "Lunar New Year"]
    assert date(2025, 3, 4) in days["BR", "Carnival"]


@pytest.mark.parametrize(
    ("locale", "currency"),
    [("de_DE", "EUR"), ("en_GB", "GBP"), ("es_EC", "USD"), ("de_LI", "CHF"), ("de", "INR"), (None, "INR")],
)
def test_an_ordinary_pair_of_locale_and_currency_is_no_question(locale, currency):
    assert rival_countries(locale, currency) == ()


def test_a_locale_and_a_currency_of_two_countries_are_a_question():
    table, config = market(20)
    (question,) = problems(table, locale="en_GB", currency="INR", **config)
    assert (question.code, [choice.edit[0].value for choice in question.choices]) == ("unclear_country", ["GB", "IN"])
    assert build(table, locale="en_GB", currency="INR", country="IN", **config)["channels"]


def test_every_country_has_a_calendar():
    for _, code, *_ in COUNTRIES.values():
        assert 6 < len(occasions(code, range(2025, 2027))) < 80, code


@pytest.mark.parametrize(
    ("locale", "currency", "country"),
    [("de_AT", "USD", "AT"), ("de", "CHF", "CH"), (None, "EUR", None), (None, None, None)],
)
def test_the_country_comes_from_the_locale_then_the_currency(locale, currency, country):
    assert country_of(locale, currency) == country


def with_peaks(frequency, firsts, days):
    """Sales jump by 16,000 on these days, and a channel that does nothing triples."""
    table, config = market(1092, ("tv", "dud"), [2, 0], "D", noise=600)
    peak = np.any([table.day.between(first, first + pd.Timedelta(days=days - 1)) for first in firsts], axis=0)
    table = table.assign(dud=table.dud * (1 + 2 * peak), added=16_000 * peak)
    table["sales"] += table.added
    if frequency == "week":
        table = table.resample("W-SUN", on="day").sum().iloc[1:-1].reset_index()
        config["week"] = "ending"
    return table, config


@pytest.mark.parametrize("frequency", ["day", "week"])
@pytest.mark.parametrize(
    ("country", "firsts", "days", "period", "name"),
    [
        ("US", BLACK_FRIDAYS, 4, "2025-Q4", "Black Friday"),
        ("SA", EIDS - pd.Timedelta(days=10), 10, "2026-Q1", "Ramadan and Eid al-Fitr"),
    ],
)
def test_a_holiday_is_not_credited_to_the_spend_that_follows_it(frequency, country, firsts, days, period, name):
    table, config = with_peaks(frequency, firsts, days)
    brief = build(table, country=country, period=period, **config)
    assert brief["channels"]["dud"]["evidence"] == "unclear"
    assert brief["channels"]["dud"]["return"] < 0.4
    assert brief["period"]["holiday_parts"][name] == approx(16_000 * days, rel=0.25)
    assert brief["period"]["base_parts"]["holidays"] == approx(sum(brief["period"]["holiday_parts"].values()))


def test_events_with_one_name_share_an_effect_and_one_with_no_end_is_a_step():
    table, config = market(150)
    sales = [("2025-02-03", "2025-02-09"), ("2026-08-03", "2026-08-16")]
    for first, last in sales:
        table.loc[table.day.between(first, last), "sales"] += 9000
    table.loc[table.day >= "2026-03-02", "sales"] += 3000
    events = [
        {"name": name, "from": first, "to": last} for name, (first, last) in zip(("Sale", "sale"), sales, strict=True)
    ]
    brief = build(table, events=[*events, {"name": "season", "from": "2026-03-02"}], **config)
    parts = brief["period"]["base_parts"]
    assert (parts["Sale"], parts["season (event)"]) == approx((2 * 9000, 13 * 3000), rel=0.15)
    assert parts["level"] == approx(13 * 20_000, rel=0.04)
    assert brief["model"]["steps"] == []


def test_a_step_that_nobody_named_is_found():
    table, config = market(150)
    table.loc[table.day >= "2025-09-01", "sales"] += 5000
    assert build(table, **config)["model"]["steps"] == ["2025-09-01"]


def test_a_control_is_worth_its_known_effect():
    table, config = market()
    table["promo"] = 1 * (table.index % 5 == 0)
    table["sales"] += 4000 * table.promo
    parts = build(table, controls=["promo"], **config)["period"]["base_parts"]
    assert parts["promo"] == approx(4000 * table.promo[-13:].sum(), rel=0.08)


def test_mistakes_are_named():
    table, config = market(20)
    assert codes(table, country="Narnia", **config) == ["unknown_country"]
    assert codes(table, events=[{"name": "a", "from": "2026-02-02", "to": "2026-01-01"}], **config) == ["ends_swapped"]
    assert codes(*market(frequency=None)[:1], events=[{"name": "a", "from": "2026-02-02"}]) == ["needs_dates"]
