"""This module knows where the workbook keeps the cells that other sheets' formulas refer to."""

from datetime import date
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.document.context import Context
from reportgen.document.workbook.cells import FIRST_ROW, Worksheet, letter, on, span
from reportgen.document.workbook.number_formats import CENTS, DAY, WHOLE
from reportgen.schema.brief import Brief
from reportgen.schema.groups import group_name
from reportgen.wording import say

MOST_ROWS_IN_FULL = 10_000  # of undated data; with more, the Model and Fit sheets only sum the rows up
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
        self.is_condensed = not self.detail.dates and len(self.rows) > MOST_ROWS_IN_FULL
        self.leading_columns = self._leading_columns()

    def _leading_columns(self) -> dict[str, Array]:
        """Return the Table sheet's columns before the spends. A condensed workbook has none that says nothing new."""
        detail = self.detail
        outcome = detail.outcome[self.rows]
        shares = np.bincount(detail.reported, detail.shares, len(detail.outcome))[self.rows]
        is_fitted = np.isin(self.rows, detail.fitted)
        columns = {"share": shares, "outcome": outcome, "in_fit": np.where(is_fitted, outcome, np.nan)}
        is_needless = {"share": (shares == 1).all(), "in_fit": is_fitted.all()} if self.is_condensed else {}
        return {key: values for key, values in columns.items() if not is_needless.get(key)}

    def table_column(self, key: str) -> int:
        """Return the position on the Table sheet of one of `leading_columns`."""
        return 1 + list(self.leading_columns).index(key)

    def spend_column(self, label: str) -> int:
        return 1 + len(self.leading_columns) + self.labels.index(label)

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
        if sheet == "model" and self.is_condensed:
            return f"{on('model')}{letter(column)}{MODEL_FIRST_ROW}"
        cells = span(sheet, column, len(self.rows), MODEL_FIRST_ROW if sheet == "model" else FIRST_ROW)
        if "share" not in self.leading_columns:
            return f"SUM({cells})"
        return f"SUMPRODUCT({span('table', self.table_column('share'), len(self.rows))},{cells})"

    def spent(self, label: str) -> str:
        """Return the sum of what a channel spent in the period. It adds up the days, if the data has them."""
        if self.detail.days:
            return f"SUM({span('days', 2 + self.labels.index(label), len(self.detail.days))})"
        return self.in_period("table", self.spend_column(label))

    def outcome(self) -> str:
        """Return the sum of the outcome in the period. It adds up the days, if the data has them."""
        if self.detail.days:
            return f"SUM({span('days', 1, len(self.detail.days))})"
        return self.in_period("table", self.table_column("outcome"))

    def spend(self, group: tuple[str, ...]) -> str:
        return "+".join(map(self.spent, group))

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
