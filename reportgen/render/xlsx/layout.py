"""Where the workbook's sheets keep what other sheets refer to."""

import numpy as np
import xlsxwriter

from reportgen.arrays import Array
from reportgen.document.palette import six_digits
from reportgen.render.xlsx.rows import LongRows
from reportgen.render.xlsx.worksheet import CENTS, DAY, FIRST_ROW, WHOLE, Worksheet, letter, span
from reportgen.schema.brief import Brief

IN_PERIOD, OUTCOME, OUTCOME_IN_FIT, FIRST_SPEND = 1, 2, 3, 4  # columns of the Table sheet


class Sheets:
    def __init__(self, book: xlsxwriter.Workbook, brief: Brief, long_rows: LongRows) -> None:
        self._long_rows = long_rows
        self.book, self.figures, self.detail = book, brief.figures, brief.detail
        self.rows = np.flatnonzero(~np.isnan(self.detail.outcome))
        self.labels, self.units = list(self.figures.channels), list(self.detail.contributions)
        self.names = [" + ".join(unit) for unit in self.units]
        self.amount = WHOLE if abs(self.figures.period.outcome) >= 1e5 else CENTS
        self.first_column = ("Date", DAY) if self.detail.dates else ("Row", "0")

    def _sheet(self, name: str, note: str, *columns: tuple[str, str]) -> Worksheet:
        return Worksheet(self.book, self._long_rows, name, note, columns, six_digits(self.figures.about.colour))

    def _keys(self, rows: Array) -> Array:
        return np.array(self.detail.dates, "datetime64[D]")[rows] if self.detail.dates else rows + 1

    def _in_period(self, sheet: str, column: int, first: int = FIRST_ROW) -> str:
        return f"SUMPRODUCT({span('Table', IN_PERIOD, len(self.rows))},{span(sheet, column, len(self.rows), first)})"

    def _actual(self, label: str | None) -> str:
        """The period's total of a channel's spend, or with None, of the outcome."""
        if self.detail.days:
            return f"SUM({span('Days', 2 + self.labels.index(label) if label else 1, len(self.detail.days))})"
        return self._in_period("Table", FIRST_SPEND + self.labels.index(label) if label else OUTCOME)

    def _spend(self, labels: tuple[str, ...]) -> str:
        return "+".join(map(self._actual, labels))

    def _bought(self, unit: int) -> str:
        at = self._model_column(unit)
        return f"Model!{letter(at)}{FIRST_ROW}*{self._in_period('Model', at, FIRST_ROW + 1)}"

    def _model_column(self, unit: int) -> int:
        return 2 + len(self.detail.column_names) + unit
