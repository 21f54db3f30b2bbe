"""This module writes numbers, money and dates as a brief prints them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import localcontext
from functools import cache, lru_cache

from babel import Locale
from babel.dates import format_date
from babel.numbers import (
    format_decimal,
    get_currency_precision,
    get_currency_symbol,
    get_decimal_symbol,
    get_group_symbol,
    parse_pattern,
)

from reportgen.wording import entry, say

UNKNOWN = "–"
MILLION = 6  # as a power of ten; smaller amounts are written out
LARGEST_POWER = 12
NUMBERS_KEPT = 4096
WHOLE_PRICES_FROM = 1000
_pattern = cache(parse_pattern)


def places(value: float, digits: int = 3) -> int:
    """Return the decimal places that leave this many significant digits: -1 rounds to tens, and -2 to hundreds."""
    return min(digits - 1 - int(f"{value:.{digits - 1}e}".split("e")[1]), 12) if value else 0


def significant(value: float, beside: float = 0.0) -> float:
    """Round to three significant digits, or to fewer if the value is tiny compared with `beside`."""
    return round(value, places(max(abs(value), abs(beside) / 10))) + 0.0


def listing(names: Iterable[str], most: int = 5, joiner: str = "and") -> str:
    items = list(names)
    if len(items) > most:
        items = [*items[: most - 1], say("common.others", count=len(items) - most + 1)]
    if len(items) < 2:
        return "".join(items)
    return say(f"common.list.{joiner}", first=", ".join(items[:-1]), last=items[-1])


def counted(count: int, noun: str) -> str:
    return say(f"common.count.{noun if entry(f'common.count.{noun}') else 'any'}", count=count, noun=noun)


def singular(plural: str) -> str | None:
    """Return "new customer" for "New customers", or None for a name that is not plainly an English plural."""
    if not re.fullmatch(r"([A-Za-z-]+ )?[A-Za-z-]+[^sui]s", plural):
        return None
    one = re.sub(r"(?<=[^aeiou])ies$", "y", plural)
    one = re.sub(r"(?:(?<=ss)|(?<=sh)|(?<=ch)|(?<=x))es$|s$", "", one)
    return one if one[1].isupper() else one[0].lower() + one[1:]


def direction(share: float | None) -> str | None:
    """Return "up", "down" or "level" for a relative change, in agreement with how the change is printed."""
    if share is None:
        return None
    return "level" if not round(100 * share, 1) else "up" if share > 0 else "down"


def power_for(size: float, least: int = MILLION) -> int:
    """Return 3, 6, 9 or 12, to write this size in thousands, millions and so on. A power below `least` becomes 0."""
    power = min((2 - places(size)) // 3 * 3, LARGEST_POWER)
    return power if size and power >= least else 0


@lru_cache(maxsize=NUMBERS_KEPT)
def _digits(value: float, decimals: int, locale: Locale) -> str:
    """Return a value that is not negative with the locale's grouping and decimal mark."""
    grouping = locale.decimal_formats[None].pattern.split(".")[0]
    pattern = _pattern(f"{grouping}.{'0' * decimals}".rstrip("."))
    with localcontext(prec=400):  # enough digits for any float
        if get_group_symbol(locale) == "'":  # Babel takes the Swiss apostrophe for a quotation mark, and drops it
            return format_decimal(value, pattern, "en").replace(",", "'").replace(".", get_decimal_symbol(locale))
        return format_decimal(value, pattern, locale).replace("\u202f", "\xa0")


@dataclass(frozen=True)
class Unit:
    """A unit says how a column of amounts is rounded and written. Unit(-4, 6) writes 10,178,903 as 10.18m."""

    decimals: int  # of the amount itself, so negative for tens, hundreds and so on
    power: int = 0

    @property
    def step(self) -> float:
        return 10.0**-self.decimals

    @property
    def suffix(self) -> str:
        return say(f"common.suffix.{self.power}") if self.power else ""

    def round(self, value: float) -> float:
        return round(value, self.decimals) + 0.0


class Formats:
    """This class writes figures in one locale. `unit` is the outcome's: "money", a plural noun, or None if unknown."""

    def __init__(self, locale: str | None, currency: str | None, outcome: str, unit: str | None) -> None:
        self._locale = Locale.parse(locale or "en_US")
        self._dates = self._locale if locale else None
        self._symbol = get_currency_symbol(currency, self._locale) if currency else ""
        self._cents = get_currency_precision(currency) if currency else 2  # the yen has none, and the dinar three
        self.is_money = unit == "money"
        self.is_counted = unit not in (None, "money")
        self.noun = say("common.sales") if self.is_money else unit or outcome

    def number(self, value: float | None, decimals: int = 0, signed: bool = False) -> str:
        if value is None or not math.isfinite(value):
            return UNKNOWN
        rounded = round(value, decimals) + 0.0
        sign = "−" if rounded < 0 else "+" if signed and rounded else ""
        return sign + _digits(abs(rounded), max(decimals, 0), self._locale)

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

    def amount(self, value: float | None, kind: str, unit: Unit, signed: bool = False) -> str:
        """Return the value rounded and written in this unit. `kind` is "number", "money" or "outcome"."""
        if value is None:
            return UNKNOWN
        has_symbol = self._has_symbol(kind)
        rounded = unit.round(value)
        if not rounded and unit.decimals <= 0:
            return self._with_symbol("0") if has_symbol else "0"
        if has_symbol and unit == Unit(1):
            return self.money(rounded, self._cents or 1, signed)  # $21.0 is not how money is written
        text = self.bare(value, unit, signed) + unit.suffix
        return self._with_symbol(text) if has_symbol else text

    def bare(self, value: float, unit: Unit, signed: bool = False) -> str:
        """Return the digits alone, with no symbol or suffix, for a column whose heading states the unit."""
        return self.number(unit.round(value) / 10**unit.power, max(unit.decimals + unit.power, 0), signed)

    def unit_name(self, kind: str, unit: Unit) -> str:
        if self._has_symbol(kind):
            return self._symbol + unit.suffix
        return say(f"common.size.{unit.power}") if unit.power else ""

    def _has_symbol(self, kind: str) -> bool:
        return bool(self._symbol) and (kind == "money" or (kind == "outcome" and self.is_money))

    def estimate(self, value: float | None, kind: str = "number", beside: float = 0.0, signed: bool = False) -> str:
        """Return three significant digits, with the suffix that suits the larger of the value and `beside`."""
        if value is None:
            return UNKNOWN
        unit = Unit(self._decimals(value, kind, beside), power_for(max(abs(value), abs(beside))))
        return self.amount(value, kind, unit, signed)

    def written_out(self, value: float, kind: str, beside: float = 0.0) -> str:
        """Return three significant digits with no suffix, for a column in which some are small."""
        return self.amount(value, kind, Unit(self._decimals(value, kind, beside)))

    def _decimals(self, value: float, kind: str, beside: float) -> int:
        decimals = places(max(abs(value), abs(beside) / 10))
        if not significant(value, beside):
            return min(decimals, 0)
        return self._cents if decimals == 1 and self._has_symbol(kind) else decimals

    def intercept(self, value: float) -> str:
        """Return a line's intercept to four digits, since a reader may check it against a textbook or spreadsheet."""
        if abs(value) >= 1000:
            return self.amount(value, "outcome", Unit(places(value, 4), power_for(value)))
        return self.estimate(round(value, 9), "outcome")

    def range(self, interval: tuple[float, float] | None, kind: str = "number", signed: bool = False) -> str:
        if interval is None:
            return ""
        size = max(map(abs, interval))
        low, high = (self.estimate(end, kind, size, signed) for end in interval)
        return say("common.range", low=low, high=high)

    def exact(self, value: float | None, kind: str = "money") -> str:
        """Return a measured figure in whole units, with decimals only where it is small."""
        decimals = 0 if value is None or abs(value) >= 100 or value % 1 == 0 else max(places(value), 2)
        return getattr(self, kind)(value, decimals)

    def price_unit(self, prices: Iterable[float | None]) -> Unit:
        """Return the unit for a column of prices: the currency's own decimals, unless all are large or one is tiny."""
        least = min((abs(price) for price in prices if price), default=1)
        return Unit(0 if least >= WHOLE_PRICES_FROM else max(self._cents, places(least, 2)))

    def price(self, value: float | None, unit: Unit | None = None, signed: bool = False) -> str:
        return self.money(value, (unit or self.price_unit([value])).decimals, signed)

    def short(self, value: float, kind: str = "number") -> str:
        """Return a round value in as few digits as it needs, such as $2.5k, for a chart's axis."""
        power = power_for(value, least=3)
        decimals = next((count for count in range(-power, 12) if math.isclose(round(value, count), value)), 0)
        return self.amount(value, kind, Unit(decimals, power))

    def percent(self, share: float | None, signed: bool = False) -> str:
        return UNKNOWN if share is None else self.number(100 * share, int(0 < abs(share) < 0.0995), signed) + "%"

    def change(self, share: float | None) -> str:
        return self.percent(0 if direction(share) == "level" else share, signed=True)

    def stated(self, value: float) -> str:
        """Return a number that the config states, with all its digits."""
        return self.number(value, len(f"{value:.4f}".rstrip("0").split(".")[1]))

    def stated_percent(self, share: float) -> str:
        return self.stated(100 * share) + "%"

    def quantity(self, text: str) -> str:
        """Return a printed amount of the outcome with its noun, such as "$500 in sales" or "12 leads"."""
        return say("common.counted_outcome" if self.is_counted else "common.other_outcome", amount=text, noun=self.noun)

    def day(self, day: date) -> str:
        if self._dates:
            return format_date(day, "medium", self._dates).translate({0x202F: " "})
        return f"{day.day} {self.month(day)}"

    def days(self, first: date, last: date) -> str:
        return say("common.range", low=self.day(first), high=self.day(last))

    def day_and_month(self, day: date) -> str:
        return format_date(day, "d MMM", self._locale)

    def month(self, day: date) -> str:
        return format_date(day, "MMM y", self._locale)
