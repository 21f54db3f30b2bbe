"""Amounts as people write them, read a whole column at a time.

A column has few distinct layouts once every digit is a 9 ("$9,999.99"). Each layout is understood once, in Python,
and says where the decimal point goes among the digits.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.data.currencies import SIGN_PATTERN
from reportgen.data.sheets.base import text_bytes

LARGEST = 1e18
FULL_WIDTH_LEAD = 0xEF  # the first byte of a digit typed on a Japanese or Chinese keyboard
MARKS = (".", ",")
BLANKS = {"", "na", "n/a", "nan", "null", "none"}
_TO_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_CURRENCY = re.compile(rf"(?:{SIGN_PATTERN})(?!\w*[a-z])")
_SIGNED = re.compile(r"\+?(?P<plus>[9.,' ]+)|-(?P<minus>[9.,' ]+)|(?P<after>[9.,' ]+)-|\((?P<bracket>[9.,' ]+)\)")
_DIGITS = {
    mark: re.compile(rf"(?:9*|9{{1,3}}([{other}' ])(?:999?\1)*999)(?:[{mark}](?P<decimals>9*))?")
    for mark, other in (MARKS, MARKS[::-1])
}


@dataclass(frozen=True)
class Layout:
    kind: str  # number, exponent, percent, dash, blank or text
    decimals: tuple[float, ...] = (np.nan, np.nan)  # places under each of MARKS; NaN where that mark cannot be meant
    sign: int = 1
    currency: str | None = None
    digits: int = 0


@lru_cache(maxsize=4096)
def layout_of(nines: str) -> Layout:
    text = " ".join(nines.translate({0x2212: "-", 0x2013: "-", 0x2014: "-", 0x2019: "'"}).split()).lstrip("'")
    if text.casefold() in BLANKS:
        return Layout("blank")
    if re.fullmatch(r"[-+]?9+([.,]9*)?[eE][-+]?9+", nines.strip()):
        return Layout("exponent")
    currency = _CURRENCY.search(text)
    kind = "percent" if text.endswith("%") else "number"
    text = _CURRENCY.sub("", text, count=1).removesuffix("%").strip()
    if text in ("-", "--"):
        return Layout("dash")
    signed = _SIGNED.fullmatch(text)
    if not signed or not 0 < text.count("9") < 40:
        return Layout("text")
    readings = [_DIGITS[mark].fullmatch(signed[signed.lastgroup or 0].strip()) for mark in MARKS]
    if not any(readings):
        return Layout("text")
    decimals = tuple(len(reading["decimals"] or "") if reading else np.nan for reading in readings)
    return Layout(kind, decimals, 1 if signed["plus"] else -1, currency[0] if currency else None, text.count("9"))


class Figures:
    """One batch of a text column, before its decimal mark is known."""

    def __init__(self, column: pa.Array) -> None:
        if FULL_WIDTH_LEAD in text_bytes(column)[1]:
            column = pc.utf8_normalize(column, "NFKC")
        self._column = column
        self._starts, self._bytes = text_bytes(column)
        encoded = _strings(self._starts, self._bytes.tobytes().translate(_TO_NINES)).dictionary_encode()
        self.layouts = [layout_of(nines[:80]) for nines in encoded.dictionary.to_pylist()]
        self._codes = encoded.indices.to_numpy()

    def of_kind(self, *kinds: str) -> NDArray[np.bool_]:
        return np.array([layout.kind in kinds for layout in self.layouts])[self._codes]

    @cached_property
    def _whole(self) -> NDArray[np.float64]:
        """Each cell's digits as one whole number."""
        data = self._bytes
        is_digit = data - ord("0") < 10
        starts = np.r_[0, np.cumsum(is_digit, dtype=np.int32)].astype(np.int32)[self._starts]
        digits = _strings(starts, data[is_digit].tobytes())
        known = self.of_kind("number", "percent")
        whole = np.zeros(len(known))
        whole[known] = digits.filter(known).cast(pa.float64()).to_numpy()
        return whole

    @cached_property
    def _decimals(self) -> NDArray[np.float64]:
        decimals = np.array([layout.decimals for layout in self.layouts], float)[self._codes]
        # 0.125 has the layout of 1.234, but no thousands start with a zero.
        smallest = np.array([10.0 ** (layout.digits - 1) for layout in self.layouts])[self._codes]
        decimals[(decimals == 0) & (decimals[:, ::-1] > 0) & (self._whole < smallest)[:, None]] = np.nan
        return decimals

    def evident_mark(self) -> str | None:
        """The mark that most of the cells with only one reading use."""
        possible = ~np.isnan(self._decimals)
        votes = (possible & ~possible[:, ::-1]).sum(axis=0)
        return MARKS[votes.argmax()] if votes.any() else None

    def ambiguous_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.abs(self._decimals[:, 0] - self._decimals[:, 1]) > 0)

    def values(self, mark: str) -> NDArray[np.float64]:
        """NaN for anything that is not a number under this mark."""
        signs = np.array([layout.sign for layout in self.layouts])[self._codes]
        values = signs * self._whole / 10.0 ** self._decimals[:, MARKS.index(mark)]
        exponents = self.of_kind("exponent")
        values[exponents] = [float(text.replace(",", ".")) for text in self._column.filter(exponents).to_pylist()]
        return np.where(np.abs(values) <= LARGEST, values, np.nan)


def plain_values(column: pa.Array) -> NDArray[np.float64] | None:
    """The quick way, for a column with nothing but bare numbers."""
    with suppress(pa.ArrowInvalid):
        values = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if values.min() >= -LARGEST and values.max() <= LARGEST:
            return values
    return None


def _strings(starts: NDArray[np.int32], data: bytes) -> pa.Array:
    return pa.StringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), pa.py_buffer(data))
