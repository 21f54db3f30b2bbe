"""This module parses a whole column of numbers at once. A column has few forms, so each form is analysed once."""

from contextlib import suppress
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.config.number_forms import LARGEST, MARKS, TO_NINES, form_of
from reportgen.ingest.readers.sheet import text_bytes

FULL_WIDTH_LEAD = 0xEF  # the first byte of a digit typed on a Japanese or Chinese keyboard


class NumberTexts:
    """This class holds one block of a text column, before its decimal mark is known."""

    def __init__(self, column: pa.Array) -> None:
        if FULL_WIDTH_LEAD in text_bytes(column)[1]:
            column = pc.utf8_normalize(column, "NFKC")
        self._column = column
        self._starts, self._bytes = text_bytes(column)
        encoded = _strings(self._starts, self._bytes.tobytes().translate(TO_NINES)).dictionary_encode()
        self.forms = [form_of(nines[:80]) for nines in encoded.dictionary.to_pylist()]
        self._codes = encoded.indices.to_numpy()

    def of_kind(self, *kinds: str) -> NDArray[np.bool_]:
        return np.array([form.kind in kinds for form in self.forms])[self._codes]

    def currencies(self, rows: NDArray[np.bool_]) -> set[str]:
        """Return the currency signs and codes that stand in these rows."""
        present = np.flatnonzero(np.bincount(self._codes[rows]))
        return {sign for code in present if (sign := self.forms[code].currency)}

    @cached_property
    def _whole(self) -> NDArray[np.float64]:
        """Return each cell's digits as one whole number, so that $1,234.50 gives 123450."""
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
        """Return the decimal places under each mark, as cell by mark, with NaN where the mark cannot be meant."""
        decimals = np.array([form.decimals for form in self.forms], float)[self._codes]
        # 0.125 has the form of 1.234, but no thousands start with a zero.
        smallest = np.array([10.0 ** (form.digits - 1) for form in self.forms])[self._codes]
        decimals[(decimals == 0) & (decimals[:, ::-1] > 0) & (self._whole < smallest)[:, None]] = np.nan
        return decimals

    def evident_mark(self) -> str | None:
        """Return the decimal mark that most of the unambiguous cells use, or None if there are none."""
        possible = ~np.isnan(self._decimals)
        votes = (possible & ~possible[:, ::-1]).sum(axis=0)
        return MARKS[votes.argmax()] if votes.any() else None

    def ambiguous_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.abs(self._decimals[:, 0] - self._decimals[:, 1]) > 0)

    def values(self, mark: str) -> NDArray[np.float64]:
        """Return the cells as numbers, with NaN for any that is not a number under this decimal mark."""
        signs = np.array([form.sign for form in self.forms])[self._codes]
        values = signs * self._whole / 10.0 ** self._decimals[:, MARKS.index(mark)]
        exponents = self.of_kind("exponent")
        values[exponents] = [float(text.replace(",", ".")) for text in self._column.filter(exponents).to_pylist()]
        return np.where(np.abs(values) <= LARGEST, values, np.nan)


def plain_values(column: pa.Array) -> NDArray[np.float64] | None:
    """Return a column of bare numbers by Arrow's own fast cast, or None if it holds anything else."""
    with suppress(pa.ArrowInvalid):
        values = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if values.min() >= -LARGEST and values.max() <= LARGEST:
            return values
    return None


def _strings(starts: NDArray[np.int32], data: bytes) -> pa.Array:
    return pa.StringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), pa.py_buffer(data))
