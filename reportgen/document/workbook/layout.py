"""This module knows where the workbook keeps the cells that other sheets' formulas refer to."""

from datetime import date
from functools import partial

import numpy as np

from reportgen.document.context import Context
from reportgen.document.workbook.cells import FIRST_ROW, Worksheet, letter, on, span
from reportgen.document.workbook.number_formats import CENTS, DAY, WHOLE
from reportgen.schema.brief import Brief
from reportgen.schema.groups import group_name
from reportgen.wording import say

IN_PERIOD, OUTCOME, OUTCOME_IN_FIT, FIRST_SPEND = 1, 2, 3, 4  # columns of the Table sheet
MODEL_FIRST_ROW = FIRST_ROW + 1  # the Model sheet has its coefficients above its rows


class BookLayout:
    """This class holds what all sheets share. Its methods return parts of formulas."""

    def __init__(self, brief: Brief) -> None:
        self.context = Context(brief.figures)
        self.figures = brief.figures
        self.detail = brief.detail
        self.rows: list[int] = np.flatnonzero(~np.isnan(self.detail.outcome)).tolist()
        self.labels = list(self.figures.channels)
        self.groups = list(self.detail.contributions)  # of the channels that the model estimated
        self.group_names = [group_name(group) for group in self.groups]
        self.outcome_format = WHOLE if abs(self.figures.period.outcome) >= 1e5 else CENTS
        self.key_column = (say("workbook.date"), DAY) if self.detail.dates else (say("workbook.row"), "0")

    def sheet(self, key: str, /, **values: object) -> Worksheet:
        """Return an empty sheet whose words stand under `key` in the wording's workbook.toml."""
        say = self.context.words("workbook")
        rate = say("roas" if self.context.fmt.is_money else "rate")
        return Worksheet(partial(self.context.words(f"workbook.{key}"), rate=rate, **values))

    def key_of(self, row: int) -> date | int:
        """Return what names a row of the data: its date, or its number in undated data."""
        return self.detail.dates[row] if self.detail.dates else row + 1

    def in_period(self, sheet: str, column: int) -> str:
        """Return the sum of a column over the reported period, counting each row by its share in the period."""
        cells = span(sheet, column, len(self.rows), MODEL_FIRST_ROW if sheet == "model" else FIRST_ROW)
        return f"SUMPRODUCT({span('table', IN_PERIOD, len(self.rows))},{cells})"

    def actual(self, label: str | None) -> str:
        """Return the period's total of a channel's spend or, for None, of the outcome."""
        if self.detail.days:
            return f"SUM({span('days', 2 + self.labels.index(label) if label else 1, len(self.detail.days))})"
        return self.in_period("table", FIRST_SPEND + self.labels.index(label) if label else OUTCOME)

    def spend(self, group: tuple[str, ...]) -> str:
        return "+".join(map(self.actual, group))

    def incremental(self, group: tuple[str, ...]) -> str:
        column = self.model_column(group)
        return f"{on('model')}{letter(column)}{FIRST_ROW}*{self.in_period('model', column)}"

    def model_column(self, group: tuple[str, ...]) -> int:
        return 2 + len(self.detail.column_names) + self.groups.index(group)

    def proposed(self, label: str) -> str:
        return f"{on('inputs')}B{FIRST_ROW + 1 + self.labels.index(label)}"

    def on_curve(self, label: str, amount: str) -> str:
        """Return the outcome that an amount buys, interpolated between the points of the channel's response curve."""
        first_column = 3 * list(self.detail.curves).index(label)
        points = len(self.detail.curves[label].amounts)
        amounts, outcome, slopes = (span("curves", first_column + offset, points) for offset in range(3))
        x = f"MAX({amount},0)"
        return f"(LOOKUP({x},{amounts},{outcome})+({x}-LOOKUP({x},{amounts}))*LOOKUP({x},{amounts},{slopes}))"
