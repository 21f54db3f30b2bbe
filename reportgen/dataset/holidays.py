"""List the days on which a country shops differently: its public holidays and its other shopping days."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import holidays
from babel import Locale
from babel.numbers import get_territory_currencies
from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter
from dateutil.relativedelta import MO, SU, TH, relativedelta
from holidays.registry import COUNTRIES

Spans = tuple[tuple[int, int], ...]  # first and last days, counted from the occasion; each span has its own effect
Rule = Callable[[int], date]
Listed = list[tuple[date, str]]  # days with their holidays' names

AROUND_A_DAY: Spans = ((-3, -1), (0, 0), (1, 3))
BEFORE_A_GIFT_DAY: Spans = ((-7, -1), (0, 3))
AROUND_A_FESTIVAL: Spans = ((-21, -15), (-14, -8), (-7, -2), (-1, 1), (2, 6), (7, 13))
AROUND_EASTER: Spans = ((-13, -7), (-6, -3), (-2, 1), (2, 7))
AROUND_A_SALE: Spans = ((-11, -5), (-4, -2), (-1, 3), (4, 10))
# Shopping for Eid starts on no fixed day, so its last three weeks are cut finely.
BEFORE_EID: Spans = ((-37, -31), (-30, -22), (-21, -18), (-17, -15), (-14, -11), (-10, -8), (-7, -4), (-3, -1))
THROUGH_RAMADAN: Spans = (*BEFORE_EID, (0, 2), (3, 9))
PART_OF_A_FEAST = range(-3, 5)  # a public holiday this near to a major occasion is one of its days

# Moving feasts, by what the holidays package calls them, with a country that lists the feast in every year.
FEASTS: tuple[tuple[str, str, str, Spans], ...] = (
    ("Ramadan and Eid al-Fitr", r"Eid.{1,4}Fit[ae]?r|Hari Raya Puasa|End of Ramadan", "TR", THROUGH_RAMADAN),
    ("Eid al-Adha", r"Eid.{1,4}Ad[hz]a|Hari Raya (Haji|Qurban)", "TR", AROUND_EASTER),
    ("Lunar New Year", r"^(Lunar|Chinese|Korean) New Year(?!'s Eve)", "SG", AROUND_A_FESTIVAL),
    ("Diwali", r"Diwali|Deepavali", "IN", AROUND_A_FESTIVAL),
    ("Chuseok", r"^Chuseok", "KR", AROUND_EASTER),
    ("Passover", r"^Pesach", "IL", AROUND_EASTER),
)
SAME_FEAST = 20  # days
ORTHODOX = ("BG", "BY", "CY", "EG", "ER", "ET", "GE", "GR", "MD", "ME", "MK", "PS", "RO", "RS", "RU", "SD", "UA")
# The package files some days that the whole country keeps under other categories, as it does Brazil's Carnival.
OTHER_CATEGORIES = {"BR": "optional", "HK": "optional", "UA": "workday"}
LARGEST_IN_EURO = ("DE", "FR", "IT", "ES", "NL", "IE")
FULLY_LISTED = ("US",)  # its states add no day that most of them keep, and they are slow to load


def _on(month: int, day: int, weekday: object = None) -> Rule:
    return lambda year: date(year, month, day) + relativedelta(weekday=weekday)


def _by_country(rules: dict[str, Rule]) -> dict[str, Rule]:
    return {country: rule for countries, rule in rules.items() for country in countries.split()}


MOTHERS_DAY = _by_country(
    {
        "GB IE NG": lambda year: easter(year) - relativedelta(weeks=3),
        "ES PT HU LT": _on(5, 1, SU),
        "FR SE": _on(5, 31, SU(-1)),
        "MX GT SV": _on(5, 10),
        "PL": _on(5, 26),
        "NO": _on(2, 1, SU(2)),
        "AR": _on(10, 1, SU(3)),
        "AE SA EG KW QA JO": _on(3, 21),
    }
)
FATHERS_DAY = _by_country(
    {
        "AU NZ": _on(9, 1, SU),
        "BR": _on(8, 1, SU(2)),
        "ES IT PT": _on(3, 19),
        "SE NO FI EE": _on(11, 1, SU(2)),
        "US CA GB IE FR NL MX JP ZA IN SG AR CL CO": _on(6, 1, SU(3)),
    }
)
SINGLES_DAY_IS_MAJOR = ("CN", "HK", "TW", "SG", "MY", "TH", "VN", "ID", "PH")


@dataclass(frozen=True)
class Occasion:
    name: str
    days: tuple[date, ...]
    spans: Spans
    major: bool = False  # one of the few that can move a week's sales by half


def country_of(locale: str | None, currency: str | None) -> str | None:
    """Return the locale's country, or else the one whose code starts the currency's. The euro names no country."""
    known = {code for _, code, *_ in COUNTRIES.values()}
    guesses = (locale and Locale.parse(locale).territory, currency and currency[:2])
    return next((code for code in guesses if code in known), None)


def rival_countries(locale: str | None, currency: str | None) -> tuple[str, ...]:
    """Return the locale's country and then the currency's likeliest, or nothing if the two keys agree."""
    by_locale, by_currency = country_of(locale, None), country_of(None, currency)
    if not (by_locale and currency) or by_locale == by_currency or currency in get_territory_currencies(by_locale):
        return ()
    others = (by_currency,) if by_currency else LARGEST_IN_EURO if currency == "EUR" else ()
    return (by_locale, *others) if others else ()


@lru_cache(maxsize=16)
def occasions(country: str | None, years: range) -> tuple[Occasion, ...]:
    """Return the country's holidays and shopping days, or with no country those that most markets share."""
    public = _public_holidays(country, years) if country else _shared_holidays(years)
    known = _shopping_days(country, years) | _feasts(public, years)
    major_days = [day for occasion in known.values() if occasion.major for day in occasion.days]
    feast_days = {day.toordinal() + offset for day in major_days for offset in PART_OF_A_FEAST}
    for name, days in public.items():
        if 2 * sum(day.toordinal() in feast_days for day in days) <= len(days):
            known.setdefault(name, Occasion(name, tuple(days), AROUND_A_DAY))
    return tuple(known.values())


def _public_holidays(country: str, years: range) -> dict[str, list[date]]:
    """Return the days of each holiday that the whole country keeps, or that most of its subdivisions do."""
    national = _listed(country, years)
    listed = _as_observed(national, _listed(country, years, observed=True))
    subdivisions = () if country in FULLY_LISTED else holidays.country_holidays(country).subdivisions
    local = [_listed(country, years, subdivision) for subdivision in subdivisions]
    keepers = Counter(day for each in local for day in {day for day, _ in each})
    common = {day for day, count in keepers.items() if 2 * count > len(local)} - {day for day, _ in national}
    names = Counter(entry for each in local for entry in each if entry[0] in common)
    listed += {day: name for (day, name), _ in reversed(names.most_common())}.items()  # under its commonest name
    by_name = defaultdict(list)
    for day, name in sorted(listed):
        by_name[name].append(day)
    by_name.pop("Sunday", None)  # Sweden lists every one
    return by_name


def _listed(country: str, years: range, subdivision: str | None = None, observed: bool = False) -> Listed:
    categories = ("public", OTHER_CATEGORIES.get(country, "public"))
    calendar = holidays.country_holidays(
        country, subdivision, years, observed=observed, language="en_US", categories=categories
    )
    # With "(estimated)" or "(observed)" after its name, it is still the same holiday.
    return [(day, re.sub(r"\s*\(.*\)", "", name)) for day in sorted(calendar) for name in calendar.get_list(day)]


def _as_observed(nominal: Listed, observed: Listed) -> Listed:
    """Return each holiday on its own day, unless the law moves it altogether, as Colombia's does to a Monday."""
    moved = set(observed) - set(nominal)

    def kept_on(day: date, name: str) -> date:
        return min((other for other, each in moved if each == name and abs((other - day).days) < 7), default=day)

    return [(day if (day, name) in observed else kept_on(day, name), name) for day, name in nominal]


def _shared_holidays(years: range) -> dict[str, list[date]]:
    rules = {"New Year's Day": _on(1, 1), "May Day": _on(5, 1)}
    return {name: [rule(year) for year in years] for name, rule in rules.items()}


def _shopping_days(country: str | None, years: range) -> dict[str, Occasion]:
    def black_friday(year: int) -> date:
        return _on(11, 1, TH(4))(year) + relativedelta(days=1)

    singles_day_is_major = country in SINGLES_DAY_IS_MAJOR
    entries: list[tuple[str, Rule | None, Spans, bool]] = [
        ("Black Friday", black_friday, AROUND_A_SALE, True),
        ("Christmas", _on(12, 25), AROUND_A_FESTIVAL[:-1], True),
        (
            "Easter",
            lambda year: easter(year, EASTER_ORTHODOX if country in ORTHODOX else EASTER_WESTERN),
            AROUND_EASTER,
            True,
        ),
        ("El Buen Fin", _on(11, 1, MO(3)) if country == "MX" else None, ((-10, -4), (-3, 0), (1, 7)), True),
        ("Singles' Day", _on(11, 11), ((-10, -1), (0, 0), (1, 5)), singles_day_is_major),
        ("Valentine's Day", _on(2, 14), BEFORE_A_GIFT_DAY, False),
        ("Mother's Day", MOTHERS_DAY.get(country or "", _on(5, 1, SU(2))), BEFORE_A_GIFT_DAY, False),
        ("Father's Day", FATHERS_DAY.get(country or ""), BEFORE_A_GIFT_DAY, False),
        ("Halloween", _on(10, 31), BEFORE_A_GIFT_DAY, False),
    ]
    return {name: Occasion(name, tuple(map(rule, years)), spans, major) for name, rule, spans, major in entries if rule}


def _feasts(public: dict[str, list[date]], years: range) -> dict[str, Occasion]:
    """Return the moving feasts among the holidays. A year that lacks one, as when it is a Sunday, is filled in."""
    feasts: dict[str, Occasion] = {}
    for feast, pattern, reference, spans in FEASTS:
        firsts = _first_days([(day, name) for name, days in public.items() for day in days], pattern)
        if firsts and len(firsts) < len(years):
            usual = _first_days(_listed(reference, years), pattern)
            firsts += [day for day in usual if all(abs((day - own).days) > SAME_FEAST for own in firsts)]
        if firsts:
            feasts[feast] = Occasion(feast, tuple(sorted(firsts)), spans, major=True)
    return feasts


def _first_days(listed: Listed, pattern: str) -> list[date]:
    """Return the first day of each year's feast, which may last for several."""
    days = sorted(day for day, name in listed if re.search(pattern, name, re.I))
    return [day for at, day in enumerate(days) if not at or (day - days[at - 1]).days > SAME_FEAST]
