"""Everything that the model may know, on one calendar: outcome, cost, exposure, controls, events and holidays."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from reportgen.arrays import Array
from reportgen.periods import DAYS_PER_ROW, Calendar, Period

DAYS_A_QUARTER = 91
DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class Event:
    name: str
    spans: tuple[tuple[date, date | None], ...]  # first and last days; a lasting step has no last


@dataclass(frozen=True)
class Window:
    """A stretch of the dataset that is reported on, with its exact totals."""

    rows: Array
    shares: Array  # of each row's days, those inside the window
    start: date | None
    end: date | None
    outcome: float
    cost: Array  # by channel


@dataclass(frozen=True)
class Dataset:
    """Scales are applied. Rows are numbered from 0, and numbers past the last row are the time to come."""

    labels: tuple[str, ...]
    outcome: Array  # NaN in a gap or a row left out
    is_money: bool
    cost: Array  # row by channel; NaN where unknown
    controls: dict[str, Array]
    fitted: Array  # the numbers of the rows in the fit
    calendar: Calendar | None = None
    period: Period | None = None  # None: all the rows
    country: str | None = None
    events: tuple[Event, ...] = ()

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def rows(self) -> Array:
        return np.arange(len(self))

    @property
    def days_per_row(self) -> float | None:
        return DAYS_PER_ROW[self.calendar.grain] if self.calendar else None

    @property
    def rows_a_quarter(self) -> int:
        return self.rows_in(DAYS_A_QUARTER)

    @property
    def rows_a_year(self) -> int:
        return self.rows_in(364)  # whole weeks, so that weekdays line up

    def rows_in(self, days: float) -> int:
        """How many rows make up this many days; at least one."""
        return max(round(days / (self.days_per_row or days)), 1)

    def years(self, rows: Array) -> Array:
        """Time since the middle of the fitted rows."""
        return (rows - self.fitted.mean()) * (self.days_per_row or 0) / DAYS_A_YEAR

    def exposure(self, channels: tuple[int, ...]) -> Array:
        """What drives these channels' effect, row by row.

        A gap takes the average of the half year around it, so that carry-over keeps its timing.
        """
        exposure = self.cost[:, channels].sum(axis=1)
        known = np.flatnonzero(~np.isnan(exposure))
        reach = self.rows_a_quarter
        for row in np.flatnonzero(np.isnan(exposure)) if self.calendar else ():
            at = np.searchsorted(known, row)
            around = exposure[known[max(at - reach, 0) : at + reach]]
            exposure[row] = np.minimum(around, np.quantile(around, 0.9)).mean()  # one burst should not fill a gap
        return np.nan_to_num(exposure)

    @property
    def reported(self) -> Window:
        return self.window(self.period)

    def window(self, period: Period | None) -> Window:
        """The period's rows that have an outcome; with None, all such rows."""
        places = self.calendar.rows_in(period) if self.calendar and period else range(len(self))
        rows = np.arange(max(places.start, 0), min(places.stop, len(self)))
        rows = rows[~np.isnan(self.outcome[rows])]
        start = end = None
        if self.calendar and len(rows):
            start, end = self.calendar.covers(range(int(rows[0]), int(rows[-1]) + 1))
        outcome = float(self.outcome[rows].sum())
        return Window(rows, np.ones(len(rows)), start, end, outcome, self.cost[rows].sum(axis=0))
