"""Numbers, money and dates as a brief prints them."""

import math
from collections.abc import Iterable
from datetime import date
from decimal import localcontext
from functools import cache

from babel import Locale
from babel.dates import format_date
from babel.numbers import (
    NumberPattern,
    format_decimal,
    get_currency_symbol,
    get_decimal_symbol,
    get_group_symbol,
    parse_pattern,
)

UNKNOWN = "–"
LARGE_WORDS = ("million", "billion", "trillion", "quadrillion", "quintillion")
_pattern = cache(parse_pattern)


def places(value: float, digits: int = 3) -> int:
    """The decimal places that leave this many significant digits; negative for tens, hundreds and so on."""
    return min(digits - 1 - int(f"{value:.{digits - 1}e}".split("e")[1]), 12) if value else 0


def significant(value: float, beside: float = 0.0) -> float:
    """Three significant digits, or fewer for a value that is tiny beside the size it is read against."""
    return round(value, places(max(abs(value), abs(beside) / 10))) + 0.0


def listing(names: Iterable[str], most: int = 5, joiner: str = "and") -> str:
    items = list(names)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} others"]
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


class Formats:
    """`unit` is "money", a plural noun, or None for an outcome of unknown kind."""

    def __init__(self, locale: str | None, currency: str | None, outcome: str, unit: str | None) -> None:
        self._locale = Locale.parse(locale or "en_US")
        self._dates = self._locale if locale else None
        self._symbol = get_currency_symbol(currency, self._locale) if currency else ""
        self.is_money = unit == "money"
        self.is_counted = unit not in (None, "money")
        self.noun = "sales" if self.is_money else unit or outcome

    def number(self, value: float | None, decimals: int = 0, signed: bool = False) -> str:
        if value is None or not math.isfinite(value):
            return UNKNOWN
        rounded = round(value, decimals) + 0.0
        grouping = self._locale.decimal_formats[None].pattern.split(".")[0]
        pattern = _pattern(f"{grouping}.{'0' * max(decimals, 0)}".rstrip("."))
        with localcontext(prec=400):  # enough digits for any float
            text = self._digits(abs(rounded), pattern)
        sign = "−" if rounded < 0 else "+" if signed and rounded else ""
        return sign + text

    def _digits(self, value: float, pattern: NumberPattern) -> str:
        if get_group_symbol(self._locale) == "'":  # Babel takes the Swiss apostrophe for a quotation mark, and drops it
            return format_decimal(value, pattern, "en").replace(",", "'").replace(".", get_decimal_symbol(self._locale))
        return format_decimal(value, pattern, self._locale).replace("\u202f", "\xa0")

    def money(self, value: float | None, decimals: int = 0, signed: bool = False) -> str:
        return self._with_symbol(self.number(value, decimals, signed))

    def _with_symbol(self, text: str) -> str:
        if not self._symbol or text == UNKNOWN:
            return text
        sign, digits = (text[0], text[1:]) if text[0] in "+−" else ("", text)
        prefix = self._locale.currency_formats["standard"].prefix[0]
        if "¤" not in prefix:
            return f"{sign}{digits}\xa0{self._symbol}"
        gap = "\xa0" if self._symbol[-1].isalpha() or "¤\xa0" in prefix else ""
        return f"{sign}{self._symbol}{gap}{digits}"

    def outcome(self, value: float | None, decimals: int = 0, signed: bool = False) -> str:
        return (self.money if self.is_money else self.number)(value, decimals, signed)

    def estimate(self, value: float | None, kind: str = "number", beside: float = 0.0, signed: bool = False) -> str:
        """`kind` is number, money or outcome."""
        if value is None:
            return UNKNOWN
        decimals = places(max(abs(value), abs(beside) / 10)) if significant(value, beside) else 0
        if decimals == 1 and self._symbol and (kind == "money" or (kind == "outcome" and self.is_money)):
            return getattr(self, kind)(value, 2, signed)  # $21.0 is not how money is written
        return getattr(self, kind)(significant(value, beside), decimals, signed)

    def intercept(self, value: float) -> str:
        """Four digits, since a reader may check a line against a textbook or a spreadsheet."""
        decimals = places(value, 4) if abs(value) > 1e-9 else 0
        return (
            self.outcome(value, decimals) if abs(value) >= 1000 else self.estimate(value if decimals else 0, "outcome")
        )

    def range(self, interval: tuple[float, float] | None, kind: str = "number", signed: bool = False) -> str:
        if interval is None:
            return ""
        size = max(map(abs, interval))
        return " to ".join(self.estimate(end, kind, size, signed) for end in interval)

    def exact(self, value: float | None, kind: str = "money") -> str:
        """A figure that is known and not estimated: whole units, with decimals only where it is small."""
        return getattr(self, kind)(
            value, 0 if value is None or abs(value) >= 100 or value % 1 == 0 else max(places(value), 2)
        )

    def large(self, value: float) -> str:
        """For squared errors, which can have twenty digits."""
        thousands = (2 - places(value)) // 3
        if thousands < 2:
            return self.estimate(value)
        thousands = min(thousands, len(LARGE_WORDS) + 1)
        return f"{self.estimate(value / 1000**thousands)} {LARGE_WORDS[thousands - 2]}"

    def short(self, value: float, kind: str = "number") -> str:
        """For an axis."""
        size, suffix = next(
            ((s, x) for s, x in ((1e12, "tn"), (1e9, "bn"), (1e6, "m"), (1e3, "k")) if abs(value) >= s), (1, "")
        )
        decimals = next(
            (count for count in range(12) if abs(round(value / size, count) * size - value) <= 1e-4 * abs(value)), 0
        )
        text = self.number(value / size, decimals) + suffix
        return self._with_symbol(text) if kind == "money" or (kind == "outcome" and self.is_money) else text

    def percent(self, share: float | None) -> str:
        return UNKNOWN if share is None else self.number(100 * share, int(0 < abs(share) < 0.0995)) + "%"

    def stated_percent(self, share: float) -> str:
        """A percentage from the config, with all its digits."""
        return self.number(100 * share, len(f"{100 * share:.4f}".rstrip("0").split(".")[1])) + "%"

    def quantity(self, text: str) -> str:
        """A printed amount of the outcome, with its noun."""
        return f"{text} {self.noun}" if self.is_counted else f"{text} in {self.noun}"

    def day(self, day: date) -> str:
        return (
            format_date(day, "medium", self._dates).translate({0x202F: " "})
            if self._dates
            else f"{day.day} {self.month(day)}"
        )

    def month(self, day: date) -> str:
        return format_date(day, "MMM y", self._locale)
