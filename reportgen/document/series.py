"""This module turns rows of data into series over time. A long run of days is averaged by week."""

import numpy as np

from reportgen.arrays import Array
from reportgen.document.chart_specs import Mark
from reportgen.document.context import Context

MOST_DAYS = 200  # above this, days are averaged over weeks
DAYS_A_WEEK = 7


class TimeAxis:
    """This class holds the dates at which a chart of the history has a point, as ordinals in `x`."""

    def __init__(self, context: Context) -> None:
        assert context.detail
        assert context.detail.dates
        self._context = context
        self._days = np.array([day.toordinal() for day in context.detail.dates], float)
        self._reported = self._days[context.detail.reported[0]]
        self._shown = context.detail.whole_rows  # a part week would look like a slump
        is_long = context.grain == "day" and len(self._days) > MOST_DAYS
        self._together = DAYS_A_WEEK if is_long else 1
        self.x = self.of(self._days)

    def of(self, by_row: Array) -> Array:
        first = self._shown % self._together
        return by_row[first : self._shown].reshape(-1, self._together).mean(axis=1)

    def where_known(self, by_row: Array) -> Array:
        """Return the series averaged over only the rows that have a value, such as a price on days with spend."""
        known = self.of(~np.isnan(by_row))
        return self.of(np.nan_to_num(by_row)) / np.where(known > 0, known, np.nan)

    def period_start(self, labelled: bool = True) -> tuple[Mark, ...]:
        context = self._context
        if self._reported <= self.x[0]:
            return ()
        return (Mark(self._reported, None, context.common("starts", label=context.period_name) if labelled else ""),)
