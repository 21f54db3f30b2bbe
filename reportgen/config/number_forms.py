"""Read numbers as people write them, in a config or in a cell.

Once every digit is a 9 ("$9,999.99"), a text is a form, which says where the decimal point goes among the digits.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from math import isnan, nan

from reportgen.config.currencies import SIGN_PATTERN

LARGEST = 1e18
MARKS = (".", ",")
BLANKS = {"", "na", "n/a", "nan", "null", "none"}
TO_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_CURRENCY = re.compile(rf"(?:{SIGN_PATTERN})(?!\w*[a-z])")
_SIGNED = re.compile(r"\+?(?P<plus>[9.,' ]+)|-(?P<minus>[9.,' ]+)|(?P<after>[9.,' ]+)-|\((?P<bracket>[9.,' ]+)\)")
_DIGITS = {
    mark: re.compile(rf"(?:9*|9{{1,3}}([{other}' ])(?:999?\1)*999)(?:[{mark}](?P<decimals>9*))?")
    for mark, other in (MARKS, MARKS[::-1])
}


@dataclass(frozen=True)
class NumberForm:
    kind: str  # number, exponent, percent, dash, blank or text
    decimals: tuple[float, ...] = (nan, nan)  # places under each of MARKS; NaN where that mark cannot be meant
    sign: int = 1
    currency: str | None = None
    digits: int = 0


@lru_cache(maxsize=4096)
def form_of(nines: str) -> NumberForm:
    text = " ".join(nines.translate({0x2212: "-", 0x2013: "-", 0x2014: "-", 0x2019: "'"}).split()).lstrip("'")
    if text.casefold() in BLANKS:
        return NumberForm("blank")
    if re.fullmatch(r"[-+]?9+([.,]9*)?[eE][-+]?9+", nines.strip()):
        return NumberForm("exponent")
    currency = _CURRENCY.search(text)
    kind = "percent" if text.endswith("%") else "number"
    text = _CURRENCY.sub("", text, count=1).removesuffix("%").strip()
    if text in ("-", "--"):
        return NumberForm("dash")
    signed = _SIGNED.fullmatch(text)
    if not signed or not 0 < text.count("9") < 40:
        return NumberForm("text")
    readings = [_DIGITS[mark].fullmatch(signed[signed.lastgroup or 0].strip()) for mark in MARKS]
    if not any(readings):
        return NumberForm("text")
    decimals = tuple(len(reading["decimals"] or "") if reading else nan for reading in readings)
    return NumberForm(kind, decimals, 1 if signed["plus"] else -1, currency[0] if currency else None, text.count("9"))


def readings(text: str) -> dict[str, float]:
    """Return what one number is worth under each decimal mark that it could have."""
    form = form_of(text.encode(errors="replace").translate(TO_NINES).decode())
    if form.kind != "number":
        return {}
    digits = re.sub(r"[^0-9]", "", text)
    places = {mark: count for mark, count in zip(MARKS, form.decimals, strict=True) if not isnan(count)}
    if digits.startswith("0") and any(places.values()):  # no thousands start with a zero
        places = {mark: count for mark, count in places.items() if count}
    return {mark: form.sign * int(digits) / 10**count for mark, count in places.items()}
