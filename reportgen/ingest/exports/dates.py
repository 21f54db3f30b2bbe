"""This module reads dates as people write them, and tells whether they are daily, weekly or monthly."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, lru_cache

import numpy as np

from reportgen.periods import DAYS_PER_ROW, Grain

DAY_ORDERS = ("dmy", "mdy", "ymd")
YEAR_WEEK = "yw"  # 202340, which up to week 12 could be a month
ORDERS = (*DAY_ORDERS, YEAR_WEEK)
LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "sv", "da", "pl")
FILLER = {"st", "nd", "rd", "th", "of", "de", "er", "w", "c", "wc", "week", "年", "月", "日", "년", "월", "일"}
TIME_OF_DAY = r"(,? +|T)(at )?\d\d?:\d\d.*$"
WEEK_ENDING = re.compile(r"\s*(w[/. ]?e\b|we(?=\d)|(week|wk) end(ing|ed)?)", re.I)
WEEK_STARTING = re.compile(r"\s*(week|wk) (commencing|beginning|starting)", re.I)
RANGE_MARK = re.compile(r"\s+(?:-|to|bis|au|a|al|até|tot)\s+|\s*(?:[–—~〜]|\.\.)\s*|(?<=\d\d[./]\d{4})-", re.I)
WEEK_WORD = "(?:w|wk|week|kw|cw|semaine|semana)"
UTC_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ](\d\d:[03]0)(?::00(?:\.0+)?)? ?(?:Z|UTC|\+00(?::?00)?)")
REGULAR = 0.8  # the share of its calendar that a column of dates fills
EXCEL_EPOCH = date(1899, 12, 30)
FIRST_YEAR, LAST_YEAR = 1950, 2100

Readings = dict[str, date]  # by order of day, month and year


@lru_cache(maxsize=50_000)
def readings_of(text: str, locale: str | None) -> Readings:
    """Return the date that the text means under each order of day, month and year in which it can be read."""
    text = re.sub(TIME_OF_DAY, "", text.strip()).casefold()
    if prefix := WEEK_ENDING.match(text) or WEEK_STARTING.match(text):
        text = text[prefix.end() :].lstrip(" .:")
    if len(text) > 80:
        return {}
    if iso := re.fullmatch(r"(\d{4})-?(\d\d)-?(\d\d)", text):
        return _certain(_date(*iso.groups()))
    if ends := range_in(text, locale):
        return readings_of(ends[0], locale)
    if week := re.fullmatch(rf"(\d{{4}})[-/ ]*{WEEK_WORD} ?(\d\d?)(?:-1)?", text):
        return _certain(_week(week[1], week[2]))
    if week := re.fullmatch(rf"{WEEK_WORD} ?(\d\d?)[-/, ]+(\d{{4}})", text):
        return _certain(_week(week[2], week[1]))
    if pair := re.fullmatch(r"(\d{4})[-/]?(\d\d)", text):
        options = dict.fromkeys(DAY_ORDERS, _date(pair[1], pair[2], "1")) | {YEAR_WEEK: _week(pair[1], pair[2])}
        return {order: day for order, day in options.items() if day}
    if serial := re.fullmatch(r"([2-6]\d{4})(\.\d+(e0)?)?", text):
        return _certain(EXCEL_EPOCH + timedelta(int(serial[1])))

    words = [word for word in re.findall(r"[^\W\d_]+", text) if word not in FILLER]
    numbers = re.findall(r"[0-9]+", text)
    named = _month_named(words, locale) if numbers else None
    if named is None:
        return {}
    if named and len(numbers) < 3:
        if len(numbers) == 1:  # a month: "Jan 2026" or Excel's "Jan-26", but not "1 Jan"
            return _certain(_date(numbers[0], named, "1")) if re.search(r"\d{4}|\w[-'’]\d\d$", text) else {}
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return _certain(_date(year, named, day))
    if len(numbers) == 2 and not words:
        month, year = sorted(numbers, key=len)
        return _certain(_date(year, month, "1")) if len(year) == 4 else {}
    if len(numbers) != 3:
        return {}
    if len(numbers[0]) == 4:
        return _certain(_date(*numbers))
    options = {order: _date(*(numbers[order.index(part)] for part in "ymd")) for order in DAY_ORDERS}
    return {order: day for order, day in options.items() if day}


def range_in(text: str, locale: str | None) -> tuple[str, str] | None:
    """Return the first and last date of a cell such as 2025-01-01 - 2025-01-31, or None if it is no range."""
    ends = RANGE_MARK.split(text)
    return (ends[0], ends[1]) if len(ends) == 2 and all(readings_of(end, locale) for end in ends) else None


def names_a_month(text: str, day: date) -> bool:
    """Return whether the text, which was read as `day`, names a whole month, as Jan 2026 does."""
    if day.day != 1:
        return False
    has_word = bool(re.search(r"[^\W\d]{3}", text))
    numbers = re.findall(r"\d+", re.sub(TIME_OF_DAY, "", text))
    return len(numbers) == (1 if has_word else 2) and "w" not in text.lower()


def local_midnights(texts: list[str]) -> list[str]:
    """Return the UTC times in a column that are midnight east of Greenwich, and so belong to the next day.

    Such a column has one time, or two an hour apart for summer time. Noon alone is a way to write any day.
    """
    found = [UTC_TIME.fullmatch(text) for text in texts if ":" in text and text[:1].isdigit()]
    times = sorted({match[1] for match in found if match})
    if not times or not all(found) or len(times) > 2 or times == ["12:00"]:
        return []
    if len(times) == 2 and int(times[1][:2]) - int(times[0][:2]) not in (1, 23):
        return []
    return [time for time in times if time >= "11:00"] if times[-1] >= "12:00" else []


def _week(year: str, week: str) -> date | None:
    with suppress(ValueError):
        return date.fromisocalendar(int(year), int(week), 1) if FIRST_YEAR <= int(year) <= LAST_YEAR else None
    return None


def _certain(day: date | None) -> Readings:
    return dict.fromkeys(ORDERS, day) if day else {}


def _date(year: str, month: str | int, day: str) -> date | None:
    full_year = int(year) + (0 if len(year) != 2 else 2000 if int(year) < 70 else 1900)
    with suppress(ValueError, OverflowError):
        return date(full_year, int(month), int(day)) if FIRST_YEAR <= full_year <= LAST_YEAR else None
    return None


def _month_named(words: list[str], locale: str | None) -> int | None:
    """Return the month that the words name, 0 if they name only a weekday, or None if they are no part of a date."""
    if not words:
        return 0
    for language in (locale or "en", *LANGUAGES):
        known = _date_words(language)
        if all(word in known for word in words):
            return next((known[word] for word in reversed(words) if known[word]), 0)
    return None


@cache
def _date_words(language: str) -> dict[str, int]:
    from babel import Locale

    locale, words = Locale.parse(language), {"sept": 9, "tues": 0, "thur": 0, "thurs": 0}
    for names, are_months in ((locale.days, False), (locale.months, True)):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in names[context][width].items():
                    for word in re.findall(r"[^\W\d_]+", name.casefold()):
                        words |= dict.fromkeys((word, word[:3]), number * are_months)
    return words


def spacing_of(days: Collection[date]) -> Grain:
    """Return the coarsest grain (month, week or day) on which all the dates sit."""
    if len(set(days)) > 1:
        month_ends = all((day + timedelta(1)).day == 1 for day in days)
        if month_ends or len({day.day for day in days}) == 1:
            return "month"
        if len({day.weekday() for day in days}) == 1:
            return "week"
    return "day"


def _regularity(days: set[date]) -> float:
    """Return the share of the days, weeks or months between the first date and the last that have a date."""
    return len(days) / (1 + round((max(days) - min(days)).days / DAYS_PER_ROW[spacing_of(days)]))


def likely_orders(readings: Iterable[Readings], locale: str | None) -> list[str]:
    """Return the orders of day, month and year that could fit a column. More than one means that it is ambiguous.

    The order that reads the most cells wins, then the one that gives regular dates, and then the locale's own.
    """
    distinct = list(readings)
    by_order = {order: [reading.get(order) for reading in distinct] for order in ORDERS}
    readable = {order: np.count_nonzero([day is not None for day in days]) for order, days in by_order.items()}
    most = max(readable[order] for order in DAY_ORDERS)
    if readable[YEAR_WEEK] > most and _regularity({day for day in by_order[YEAR_WEEK] if day}) >= REGULAR:
        return [YEAR_WEEK]
    orders = [order for order in DAY_ORDERS if readable[order] == most]
    if len({tuple(by_order[order]) for order in orders}) == 1:
        return orders[:1]
    orders = [order for order in orders if _regularity({day for day in by_order[order] if day}) >= REGULAR] or orders
    if locale and len(orders) > 1:
        from babel import Locale

        pattern = Locale.parse(locale).date_formats["short"].pattern.lower()
        usual = "".join(sorted("dmy", key=pattern.find))
        return [usual] if usual in orders else orders
    return orders
