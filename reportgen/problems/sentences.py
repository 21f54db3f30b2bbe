"""The sentences of problems and their choices, which stand in `messages/` under their codes."""

import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Any

MOST_SUGGESTED = 25


@cache
def catalogue() -> dict[str, str]:
    """Return every sentence by its code. A dotted code, such as `repeated_rows.keep`, is a quoted TOML key."""
    tables = (tomllib.loads(file.read_text("utf-8")) for file in (files(__package__) / "messages").iterdir())
    return {code: text for table in tables for code, text in table.items()}


class _Sentences(Formatter):
    def convert_field(self, value: Any, conversion: str | None) -> Any:
        """`{name!q}` quotes a user's text, and `{names!l}` quotes and lists several."""
        if conversion == "l":
            return ", ".join(map(quote, value))
        return quote(value) if conversion == "q" else super().convert_field(value, conversion)


def sentence(code: str, values: Mapping[str, Any]) -> str:
    return _Sentences().vformat(catalogue()[code], (), values).strip()


def suggest(name: str, known: Iterable[str], noun: str) -> str:
    """Return a sentence that offers the nearest known name, or lists the known names if none is near."""
    by_case = {option.casefold(): option for option in known if option}
    if nearest := get_close_matches(name.casefold(), by_case, n=1):
        return f"Did you mean {quote(by_case[nearest[0]])}?"
    shown = ", ".join(quote(option) for option in list(by_case.values())[:MOST_SUGGESTED])
    more = " and more" if len(by_case) > MOST_SUGGESTED else ""
    return f"The {noun} are {shown}{more}." if shown else f"There are no {noun}."


def quote(text: object) -> str:
    """Return a user's text in quotes, shortened and without the characters that a terminal would act on."""
    shown = "".join(letter if letter.isprintable() else " " for letter in str(text)[:81])
    return f"'{shown[:77]}...'" if len(shown) > 80 else f"'{shown}'"
