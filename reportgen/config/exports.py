"""This module looks up what is known of the usual exports. The knowledge itself is in exports.toml."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from reportgen.config.currencies import CODES
from reportgen.config.headings import says, without


@dataclass(frozen=True)
class Platform:
    """This class describes a platform's export. Its fields are explained in exports.toml."""

    name: str
    signatures: list[list[str]]
    meanings: list[list[str]] = field(default_factory=list)
    first_day: str | None = None
    last_day: str | None = None
    launch_day: str | None = None
    blank_is_zero: bool = False
    is_secondhand: bool = False
    has_statuses: bool = False
    is_generic: bool = False

    def wrote(self, headings: list[str]) -> bool:
        has_signature = (all(any(fits(h, pattern) for h in headings) for pattern in each) for each in self.signatures)
        has_meanings = (all(any(says(h, meaning) for h in headings) for meaning in each) for each in self.meanings)
        return any(has_signature) or any(has_meanings)


@cache
def known() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("exports.toml").read_text("utf-8"))


def fits(text: str, pattern: str | None) -> re.Match[str] | None:
    """Return the match of a pattern against all the words of a heading or cell, if there is one."""
    return re.fullmatch(pattern, without(text)) if pattern else None


def is_a(heading: str, *kinds: str) -> bool:
    """Return whether the heading fits any of these patterns from the top of exports.toml."""
    return any(fits(heading, known()[kind]) for kind in kinds)


def platform_of(headings: list[str]) -> Platform | None:
    platforms = (Platform(**entry) for entry in known()["platforms"])
    return next((platform for platform in platforms if platform.wrote(headings)), None)


def unit_in_heading(heading: str) -> tuple[str, float] | None:
    """Return the unit that a heading such as "Sales ($000)" states, and the factor that undoes it."""
    if says(heading, "micros"):
        return "micros", 1e-6
    written = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading).lower()
    units = known()["units"].items()
    return next(((name, unit["factor"]) for name, unit in units if re.search(unit["heading"], written)), None)


def with_currencies_named(headings: list[str], rows: list[list[str]]) -> list[str]:
    """Return the headings, with "Currency" for a column of currency codes if no heading speaks of a currency."""
    if any(is_a(heading, "currency") for heading in headings):
        return headings
    cells = [{row[at].strip().upper() for row in rows if at < len(row)} - {""} for at in range(len(headings))]
    are_codes = [bool(each) and each <= set(CODES.split()) for each in cells]
    return ["Currency" if is_code else heading for heading, is_code in zip(headings, are_codes, strict=True)]


def currency_column(amount: str, headings: list[str]) -> int | None:
    """Return the position of the column that gives an amount's currency, if the file has one.

    "Converted cost" goes with "Converted currency code", and never with the plain "Currency code" beside it.
    """
    qualifiers = {
        at: match["qualifier"]
        for at, heading in enumerate(headings)
        if (match := fits(heading, known()["currency"])) and "(" not in heading and heading != amount
    }
    alike = {at: words for at, words in qualifiers.items() if is_a(words, "converted") == is_a(amount, "converted")}
    own_words = set(without(amount).split())

    def closeness(at: int) -> tuple[int, int]:
        words = set(alike[at].split())
        return len(words & own_words), -len(words - own_words)

    return max(alike, key=closeness, default=None)
