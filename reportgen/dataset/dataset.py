"""The dataset holds all that the model may know, on one calendar: outcome, cost, controls, events and experiments."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np

from reportgen.arrays import Array, Interval
from reportgen.dataset.axes import ChannelGroup, Panel
from reportgen.dataset.experiment import Experiment
from reportgen.periods import DAY, DAYS_PER_ROW, Calendar, Period

DAYS_A_QUARTER = 91
DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class Event:
    name: str
    spans: tuple[tuple[date, date | None], ...]  # first and last days; a lasting step has no last

    def touches(self, start: date, end: date) -> bool:
        return any(first <= end and (last or end) >= start for first, last in self.spans)


@dataclass(frozen=True)
class Window:
    """This class is a stretch of the dataset that is reported on, with its exact totals."""

    rows: Array
    shares: Array  # the share of each row's days that are inside the window
    start: date | None
    end: date | None
    outcome: float
    cost: Array  # by channel
    is_whole: bool = True  # no row inside it is missing


@dataclass(frozen=True)
class Days:
    """This class holds the amounts by day, where rows were summed from days. The days stop at the period's end."""

    first: date
    rows: Array  # by day, the row that holds it
    outcome: Array  # NaN where any amount is unknown
    cost: Array  # (day, channel)

    def between(self, period: Period) -> Array:
        """Return the positions of the period's days whose amounts are known."""
        first, last = ((day - self.first).days for day in (period.first, period.last))
        places = np.arange(max(first, 0), min(last + 1, len(self.outcome)))
        return places[~np.isnan(self.outcome[places])]


@dataclass(frozen=True)
class OddValue:
    """This class is a cell so far above the others that it may be a typing error. It is kept out of the fit."""

    row: int
    channel: int | None  # None for the outcome
    value: float
    usual: float


@dataclass(frozen=True)
class Dataset:
    """This class is the model's input. Its amounts are already scaled, so none is in thousands.

    Rows are numbered from 0, and numbers past the last row stand for the time to come.
    """

    panel: Panel
    is_money: bool
    controls: dict[str, Array]
    fitted: Array  # the numbers of the rows in the fit
    calendar: Calendar | None = None
    period: Period | None = None  # None: all the rows
    country: str | None = None
    events: tuple[Event, ...] = ()
    impressions: dict[int, Array] = field(default_factory=dict)  # for the channels that have them; NaN where unknown
    days: Days | None = None
    part_rows: dict[int, float] = field(default_factory=dict)  # rows that hold only this share of their days
    odd_values: tuple[OddValue, ...] = ()
    organic: dict[str, Array] = field(default_factory=dict)
    expected_returns: dict[int, Interval] = field(default_factory=dict)  # the team's own 90% ranges, by channel
    stated_commissions: dict[int, bool] = field(default_factory=dict)  # the channels' `commission` keys
    experiments: tuple[Experiment, ...] = ()
    unused_experiments: tuple[Experiment, ...] = ()  # these are reported and are in no fit, as when no spend changed

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.panel.channels

    @property
    def outcome(self) -> Array:
        """Return the whole market's outcome by row. It is NaN in a gap, and in a row that was left out."""
        return self.panel.total_outcome

    @property
    def cost(self) -> Array:
        """Return the whole market's cost as (row, channel). It is NaN where it is unknown."""
        return self.panel.total_cost

    @property
    def rows(self) -> Array:
        return np.arange(len(self))

    @property
    def whole_rows(self) -> int:
        """Return the number of rows, without a last week that the period's end cuts short."""
        return len(self) - (len(self.part_rows) if self.days else 0)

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
        """Return the number of rows that make up this many days, which is at least one."""
        return max(round(days / (self.days_per_row or days)), 1)

    def years(self, rows: Array) -> Array:
        """Return each row's time in years since the middle of the fitted rows."""
        return (rows - self.fitted.mean()) * (self.days_per_row or 0) / DAYS_A_YEAR

    @cached_property
    def coverage(self) -> Array:
        """Return the share of each row's days that its amounts hold."""
        coverage = np.ones(len(self))
        coverage[list(self.part_rows)] = list(self.part_rows.values())
        return coverage

    @cached_property
    def usual_cost(self) -> Array:
        """Return the cost as (row, channel), with part rows scaled up to whole ones and odd values replaced."""
        cost = self.cost / self.coverage[:, None]
        for odd in self.odd_values:
            if odd.channel is not None:
                cost[odd.row, odd.channel] = odd.usual
        return cost

    @cached_property
    def regional_changes(self) -> Array:
        """Return how far geo experiments moved the cost from what is usual, as (row, channel)."""
        return sum((each.changes for each in self.experiments if each.regions), np.zeros(self.cost.shape))

    @cached_property
    def observational_rows(self) -> Array:
        """Return the fitted rows that no geo experiment is measured on, so that no row counts as evidence twice."""
        measured = [row for each in self.experiments if each.contrast for row in each.contrast.during.tolist()]
        return np.setdiff1d(self.fitted, measured)

    @cached_property
    def usual_reported_cost(self) -> Array:
        """Return each channel's cost in the reported period, corrected for odd values, part rows and experiments."""
        window = self.reported
        return self._whole_cost(window) - window.shares @ self.regional_changes[window.rows]

    def _whole_cost(self, window: Window) -> Array:
        is_off = np.isin(window.rows, [odd.row for odd in self.odd_values])
        if not self.days:
            is_off |= np.isin(window.rows, list(self.part_rows))
        if not is_off.any():
            return window.cost
        return (window.shares if self.days else np.ones(len(window.rows))) @ np.nan_to_num(self.usual_cost[window.rows])

    @cached_property
    def delivered(self) -> Array:
        """Return what the spend bought, as (row, channel): impressions at their average price, or else the spend."""
        delivered = self.usual_cost.copy()
        for channel, impressions in self.impressions.items():
            worth = impressions / self.coverage * self.average_price(channel)
            is_known = ~np.isnan(worth + delivered[:, channel])
            # Where impressions are unknown, spend is taken to buy what it did in the nearest rows that have them.
            bought = np.flatnonzero(is_known & (worth > 0))
            for row in np.flatnonzero(np.isnan(worth)).tolist():
                near = self._nearest(bought, row)
                spent = delivered[near, channel].sum()
                worth[row] = delivered[row, channel] * (worth[near].sum() / spent if spent > 0 else 1)
            delivered[:, channel] = worth
        return delivered

    def average_price(self, channel: int) -> float:
        """Return the average price of one of the channel's impressions."""
        rows = self.fitted[~np.isnan(self.impressions[channel][self.fitted])]
        return float(self.cost[rows, channel].sum() / self.impressions[channel][rows].sum())

    def _nearest(self, rows: Array, row: int) -> Array:
        """Return a quarter's worth of these rows from each side of one. Undated rows have no order, so all are near."""
        at, reach = np.searchsorted(rows, row), self.rows_a_quarter if self.calendar else len(rows)
        return rows[max(at - reach, 0) : at + reach]

    def delivery(self, rows: Array) -> Array:
        """Return each channel's exposure per unit of spend in these rows, which is 1 at the average price."""
        delivered, cost = (np.nansum(values[rows], axis=0) for values in (self.delivered, self.usual_cost))
        return np.divide(delivered, cost, out=np.ones(len(cost)), where=(cost > 0) & (delivered > 0))

    def exposure(self, group: ChannelGroup) -> Array:
        """Return what the group delivered in each row, which is what drives its effect.

        A gap takes the average of the half year around it, so that carry-over keeps its timing.
        """
        exposure = self.delivered[:, group.indices].sum(axis=1)
        known = np.flatnonzero(~np.isnan(exposure))
        for row in np.flatnonzero(np.isnan(exposure)).tolist() if self.calendar else ():
            around = exposure[self._nearest(known, row)]
            exposure[row] = np.minimum(around, np.quantile(around, 0.9)).mean()  # one burst should not fill a gap
        return np.nan_to_num(exposure)

    @cached_property
    def reported(self) -> Window:
        return self.window(self.period)

    def window(self, period: Period | None) -> Window:
        """Return the period's days if the data has days, or else its rows that have an outcome. None is all rows."""
        if self.days and period:
            return self._window_of_days(self.days, period)
        places = self.calendar.rows_in(period) if self.calendar and period else range(len(self))
        rows = np.arange(max(places.start, 0), min(places.stop, len(self)))
        rows = rows[~np.isnan(self.outcome[rows])]
        start = end = None
        if self.calendar and len(rows):
            start, end = self.calendar.covers(range(int(rows[0]), int(rows[-1]) + 1))
        outcome, cost = float(self.outcome[rows].sum()), self.cost[rows].sum(axis=0)
        return Window(rows, self.coverage[rows], start, end, outcome, cost, is_whole=len(rows) == len(places))

    def _window_of_days(self, days: Days, period: Period) -> Window:
        places = days.between(period)
        # The days of a part week before the first row are counted with that row.
        rows, counts = np.unique(np.maximum(days.rows[places], 0), return_counts=True)
        start, end = (days.first + int(places[at]) * DAY if len(places) else None for at in (0, -1))
        outcome, cost = float(days.outcome[places].sum()), days.cost[places].sum(axis=0)
        is_whole = len(places) == period.days
        return Window(rows, counts / self._lengths(rows), start, end, outcome, cost, is_whole)

    def span(self, period: Period) -> tuple[Array, Array, date, date]:
        """Return a past or coming period's rows, the share of each that is inside it, and its first and last days."""
        assert self.calendar
        if not self.days:
            places = self.calendar.rows_in(period)
            return np.array(places, int), np.ones(len(places)), *self.calendar.covers(places)
        by_day = [self.calendar.row_holding(period.first + n * DAY) for n in range(period.days)]
        rows, counts = np.unique(by_day, return_counts=True)
        return rows, counts / self._lengths(rows), period.first, period.last

    def _lengths(self, rows: Array) -> Array:
        assert self.calendar
        return np.array([(last - first).days + 1 for first, last in map(self.calendar.days_of, rows.tolist())])
