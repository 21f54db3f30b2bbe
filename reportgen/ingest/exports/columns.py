"""This module reads a file's columns of numbers. Each column has one decimal mark, which evidence must settle."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.arrays import Array
from reportgen.config.number_forms import LARGEST
from reportgen.ingest.exports.layout import Layout, Request
from reportgen.ingest.exports.numbers import NumberTexts, plain_values
from reportgen.ingest.exports.refunded_tax import RefundedTax, TaxedSales
from reportgen.ingest.questions import answers
from reportgen.ingest.readers.sheet import RowBlock, as_text, text_bytes
from reportgen.problems import DataError, Problem

FIRST_LOOK = 1_000  # rows; they nearly always show the decimal mark


@dataclass(frozen=True)
class Numbers:
    values: NDArray[np.float64]  # NaN where blank or unreadable
    unreadable: NDArray[np.bool_]


class NumberReader:
    def __init__(self, layout: Layout, request: Request) -> None:
        self.layout = layout
        self.locale = request.locale
        self._locale_key = request.locale_key
        self._percent_units: dict[int, float] = {}
        self.marks: dict[int, str] = {}
        self.currencies: dict[int, set[str]] = {}
        self.dashes = 0
        self.refunded_tax = RefundedTax()
        self._sums_with_tax = {
            name: sales
            for name, (formula, _) in layout.formulas.items()
            if request.source.refunds != "without_tax" and (sales := TaxedSales.of(formula))
        }

    def read(self, batch: RowBlock, at: int, is_control: bool, kept: NDArray[np.bool_]) -> Numbers:
        """Return a column's numbers. A dash is zero in an amount, but blank in a control, which may be a percentage."""
        column = batch.columns[at]
        if pa.types.is_floating(column.type):
            values = column.to_numpy(zero_copy_only=False)
            too_large = np.abs(values) > LARGEST
            return Numbers(np.where(too_large, np.nan, values), too_large)
        if at not in self.marks and (mark := NumberTexts(column[:FIRST_LOOK]).evident_mark()):
            self.marks[at] = mark
        if self.marks.get(at) == "." or ord(".") not in text_bytes(column)[1]:
            plain = plain_values(column)
            if plain is not None:
                return Numbers(plain, np.zeros(len(column), bool))

        figures = NumberTexts(column)
        values = figures.values(self._mark(batch, at, figures))
        dashes = figures.of_kind("dash")
        percentages = figures.of_kind("percent")
        if not is_control:
            values[percentages] = np.nan
            values[dashes] = 0
            self.dashes += int((dashes & kept).sum())
        elif percentages.any():
            values[percentages] /= self._percent_units.setdefault(at, _percent_unit(values, percentages))
        self.currencies.setdefault(at, set()).update(figures.currencies(kept))
        return Numbers(values, np.isnan(values) & ~figures.of_kind("blank", "dash"))

    def worked_out(self, batch: RowBlock, name: str, kept: NDArray[np.bool_]) -> tuple[Array, dict[int, Array]]:
        """Return the values of an amount or control, and for each of its columns the rows that are not numbers."""
        is_control = name in self.layout.controls
        if name not in self.layout.formulas:
            at = (self.layout.controls if is_control else self.layout.amounts)[name]
            numbers = self.read(batch, at, is_control, kept)
            return numbers.values, {at: numbers.unreadable}
        formula, columns = self.layout.formulas[name]
        if formula.count:
            return self._counted(batch, columns[0]), {}
        # A later factor may be a percentage, such as a rate of commission.
        read = [self.read(batch, at, bool(formula.multiply and turn), kept) for turn, at in enumerate(columns)]
        terms = np.array([each.values for each in read])
        if formula.multiply:
            values = np.where((terms == 0).any(axis=0), 0, terms.prod(axis=0))
        else:
            added, taken = np.split(terms, [len(formula.add)])
            values = np.nansum(added, axis=0) - np.nansum(taken, axis=0)
            if sales := self._sums_with_tax.get(name):
                refunded, is_whole_order = sales.refunded_tax(terms)
                self.refunded_tax.take(refunded[kept], is_whole_order[kept])
                values = np.where(refunded == 0, values, np.round(values + refunded, 8))
            values[np.isnan(added).all(axis=0) & (values == 0)] = np.nan
        return values, {at: each.unreadable for at, each in zip(columns, read, strict=True)}

    def _counted(self, batch: RowBlock, at: int) -> Array:
        """Return 1 for each row with something in this column. A footer has no digit for a date, and stays blank."""
        is_filled = pc.match_substring_regex(as_text(batch.columns[at]), r"\S").to_numpy(zero_copy_only=False)
        if self.layout.date is None:
            return is_filled.astype(float)
        is_dated = pc.match_substring_regex(as_text(batch.columns[self.layout.date]), r"\d")
        return np.where(is_dated.to_numpy(zero_copy_only=False), is_filled, np.nan)

    def _mark(self, batch: RowBlock, at: int, figures: NumberTexts) -> str:
        mark = self.marks.get(at) or figures.evident_mark()
        if not mark and len(ambiguous := figures.ambiguous_rows()):
            mark = self._settle(batch, at, int(ambiguous[0]))
        if mark:
            self.marks[at] = mark
        return mark or "."

    def _settle(self, batch: RowBlock, at: int, row: int) -> str:
        """Return the decimal mark of an ambiguous column, from the other columns, the separator or the locale."""
        others = [
            c for place, c in enumerate(batch.columns) if place != self.layout.date and pa.types.is_string(c.type)
        ]
        evident = {NumberTexts(column).evident_mark() for column in others} | set(self.marks.values())
        if len(marks := [mark for mark in evident if mark]) == 1:
            return marks[0]
        text = batch.columns[at][row].as_py().strip()
        comma_separated = self.layout.sheet.separator == ","
        if comma_separated and text.lstrip("-").replace(".", "").isdigit():
            return "."
        if self.locale:
            from babel.numbers import get_decimal_symbol

            return "," if get_decimal_symbol(self.locale) == "," else "."
        if comma_separated and "," in text:
            return "."
        choices = answers("ambiguous_number", self._locale_key, "en_US", "de_DE")
        raise DataError(Problem("ambiguous_number", self.layout.cell(int(batch.lines[row]), at), choices, text=text))


def _percent_unit(values: NDArray[np.float64], percentages: NDArray[np.bool_]) -> float:
    """Return 100, so that 49.57% is 0.4957, or 1 if the column's bare numbers are written like 49.57."""
    sizes = np.abs(np.nan_to_num(values))
    bare = sizes[~percentages & (sizes > 0)]
    signed = sizes[percentages & (sizes > 0)]
    are_alike = len(bare) and len(signed) and np.median(bare) > np.median(signed) / 10
    return 1 if are_alike else 100


def holds_numbers(column: pa.Array) -> bool:
    """Return whether a control holds numbers, with perhaps a few mistakes, rather than categories."""
    if pa.types.is_floating(column.type):
        return True
    figures = NumberTexts(column)
    numbers = figures.of_kind("number", "percent", "exponent")
    words = column.filter(figures.of_kind("text"))
    # A column of zeros with a few event names in it is categories.
    return not len(words) or (
        numbers.sum() > len(words) and (len(column.filter(numbers).unique()) > 1 or not numbers.any())
    )
