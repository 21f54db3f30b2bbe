"""The days on which a country shops differently: its public holidays, and the shopping days that are not holidays."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import holidays
from babel import Locale
from dateutil.easter import easter
from dateutil.relativedelta import MO, SU, TH, relativedelta
from holidays.registry import COUNTRIES

Spans = tuple[tuple[int, int], ...]  # first and last days, counted from the occasion; each span has its own effect
Rule = Callable[[int], date]

AROUND_A_DAY: Spans = ((-3, -1), (0, 0), (1, 3))
BEFORE_A_GIFT_DAY: Spans = ((-7, -1), (0, 3))
AROUND_A_FESTIVAL: Spans = ((-21, -15), (-14, -8), (-7, -2), (-1, 1), (2, 6), (7, 13))
AROUND_EASTER: Spans = ((-13, -7), (-6, -3), (-2, 1), (2, 7))
AROUND_A_SALE: Spans = ((-11, -5), (-4, -2), (-1, 3), (4, 10))
THROUGH_RAMADAN: Spans = ((-37, -31), (-30, -21), (-20, -11), (-10, -6), (-5, -1), (0, 2), (3, 9))
PART_OF_A_FEAST = range(-3, 5)  # a public holiday this near to a major occasion is one of its days

# Moving feasts, by what the holidays package calls them, with the days from that holiday to the feast.
FEASTS: tuple[tuple[str, str, int, Spans], ...] = (
    ("Easter", r"(Good|Holy|Great) Friday", 2, AROUND_EASTER),
    ("Easter", r"Easter Monday", -1, AROUND_EASTER),
    ("Easter", r"Easter( Sunday| Day)?$", 0, AROUND_EASTER),
    ("Ramadan and Eid al-Fitr", r"Eid.{1,4}Fit[ae]?r|Hari Raya Puasa|End of Ramadan", 0, THROUGH_RAMADAN),
    ("Eid al-Adha", r"Eid.{1,4}Ad[hz]a|Hari Raya (Haji|Qurban)", 0, AROUND_EASTER),
    ("Lunar New Year", r"^(Lunar|Chinese|Korean) New Year(?!'s Eve)", 0, AROUND_A_FESTIVAL),
    ("Diwali", r"Diwali|Deepavali", 0, AROUND_A_FESTIVAL),
    ("Chuseok", r"^Chuseok", 0, AROUND_EASTER),
    ("Passover", r"^Pesach", 0, AROUND_EASTER),
)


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


@lru_cache(maxsize=16)
def occasions(country: str | None, years: range) -> tuple[Occasion, ...]:
    """Return the country's holidays and shopping days, or with no country those that most markets share."""
    public = _public_holidays(country, years) if country else _shared_holidays(years)
    known = _shopping_days(country, years) | _feasts(public)
    major_days = [day for occasion in known.values() if occasion.major for day in occasion.days]
    feast_days = {day.toordinal() + offset for day in major_days for offset in PART_OF_A_FEAST}
    for name, days in public.items():
        if 2 * sum(day.toordinal() in feast_days for day in days) <= len(days):
            known.setdefault(name, Occasion(name, tuple(days), AROUND_A_DAY))
    return tuple(known.values())


def _public_holidays(country: str, years: range) -> dict[str, list[date]]:
    calendar = holidays.country_holidays(country, years=years, language="en_US", observed=False)
    by_name = defaultdict(list)
    for day in sorted(calendar):
        for name in calendar.get_list(day):
            by_name[re.sub(r"\s*\(.*\)", "", name)].append(day)  # "(estimated)" is still the same holiday
    by_name.pop("Sunday", None)  # Sweden lists every one
    return by_name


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
        ("Easter", easter, AROUND_EASTER, True),
        ("El Buen Fin", _on(11, 1, MO(3)) if country == "MX" else None, ((-10, -4), (-3, 0), (1, 7)), True),
        ("Singles' Day", _on(11, 11), ((-10, -1), (0, 0), (1, 5)), singles_day_is_major),
        ("Valentine's Day", _on(2, 14), BEFORE_A_GIFT_DAY, False),
        ("Mother's Day", MOTHERS_DAY.get(country or "", _on(5, 1, SU(2))), BEFORE_A_GIFT_DAY, False),
        ("Father's Day", FATHERS_DAY.get(country or ""), BEFORE_A_GIFT_DAY, False),
        ("Halloween", _on(10, 31), BEFORE_A_GIFT_DAY, False),
    ]
    return {name: Occasion(name, tuple(map(rule, years)), spans, major) for name, rule, spans, major in entries if rule}


def _feasts(public: dict[str, list[date]]) -> dict[str, Occasion]:
    feasts: dict[str, Occasion] = {}
    for feast, pattern, offset, spans in FEASTS:
        days = sorted(day for name, days in public.items() if re.search(pattern, name, re.I) for day in days)
        # A feast of several days is dated by its first.
        firsts = [day for at, day in enumerate(days) if not at or (day - days[at - 1]).days > 20]
        if firsts:
            dated = tuple(day + relativedelta(days=offset) for day in firsts)
            feasts.setdefault(feast, Occasion(feast, dated, spans, major=True))
    return feasts
