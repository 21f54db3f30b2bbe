"""Work out what a heading says about its column. The words are in headings.toml."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

FIRST_JOINED_SCRIPT = "\u2e80"  # Chinese, Japanese and Korean start here


def says(heading: str, *meanings: str) -> bool:
    """Return whether the heading has a word with any of these meanings."""
    words = spaced(heading)
    return any(_pattern(meaning, words.isascii()).search(words) for meaning in meanings)


def unqualified(heading: str) -> str:
    """Return the heading without a tail such as "excl. tax"."""
    return _pattern("qualifier", True).sub("", spaced(heading)) or heading


def without(heading: str, *meanings: str) -> str:
    """Return the heading's words that have none of these meanings, such as "tv" for "TV spend"."""
    words = spaced(heading)
    for meaning in meanings:
        words = _pattern(meaning, words.isascii()).sub(" ", words)
    return " ".join(words.split())


@lru_cache(maxsize=4096)
def spaced(heading: str) -> str:
    """Return the heading as lower-case words with single spaces between, as "cost micros" for "costMicros"."""
    text = unicodedata.normalize("NFKC", heading)
    split = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", text)
    letters = (" " if unicodedata.category(letter)[0] not in "LMN" else letter for letter in split)
    return " ".join("".join(letters).lower().split())


@cache
def _words() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("headings.toml").read_text("utf-8"))


@cache
def _pattern(meaning: str, is_ascii: bool) -> re.Pattern[str]:
    """Return the pattern of a meaning's words. For an ASCII heading it omits Asian scripts, which compile slowly."""
    entries = _words()[meaning]
    whole = [rf"\b(?:{entry})\b" for entry in entries if max(entry) < FIRST_JOINED_SCRIPT]
    joined = [entry for entry in entries if max(entry) >= FIRST_JOINED_SCRIPT and not is_ascii]
    return re.compile("|".join(whole + joined))
