"""Match names in the config to names in the data."""

import re
import unicodedata
from fnmatch import fnmatchcase
from functools import lru_cache


def printable(name: str) -> str:
    """Return the name on one line, without the control characters that XML forbids and terminals act on."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+", " ", name).strip()


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """Return a key for matching names, which ignores case, spaces, a final full stop and Excel's leading apostrophe."""
    letters = "".join(unicodedata.normalize("NFKC", printable(name)).casefold().split())
    return letters.strip("\ufeff\u200b").lstrip("'").removesuffix(".")


def matches(name: str, pattern: str) -> bool:
    """Return whether the name fits the pattern, in which * stands for any text."""
    if "*" not in pattern:
        return fold(name) == fold(pattern)
    only_stars = re.sub(r"[\[?]", r"[\g<0>]", _lowered(pattern))
    return fnmatchcase(_lowered(name), only_stars)


def _lowered(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
