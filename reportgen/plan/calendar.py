"""Lay out a planned period's amounts over its dates, with their usual timing or that of the approved budget."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date
from typing import TypeVar

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.periods import DAY, Period
from reportgen.plan.approved import ApprovedPeriod, spend_of

TRACE = 1e-9  # of a channel's amount; it is spread evenly, so that a month with no usual spend can still be filled
RAKING_ROUNDS = 200

Key = TypeVar("Key")


class SpendCalendar:
    """This class shares amounts between a period's dates: its days if the data has days, or else its rows' dates."""

    def __init__(self, dataset: Dataset, period: Period, approved: ApprovedPeriod) -> None:
        assert dataset.calendar
        self._calendar, self._labels, self._approved = dataset.calendar, dataset.labels, approved
        rows, self._row_shares, self._start, _ = dataset.span(period)
        if dataset.days:
            self._dates = [period.first + n * DAY for n in range(period.days)]
            self._places = np.array([self._calendar.row_holding(day) for day in self._dates]) - rows[0]
        else:
            self._dates, self._places = [self._calendar.date_of(row) for row in rows.tolist()], rows - rows[0]
        self.follows_budget = len(approved.budgets) > 1 and bool(approved.spend)

    def by_date(self, by_row: Array) -> Array:
        """Return (row, ...) amounts as (date, ...), each shared evenly between its row's dates."""
        return (by_row[self._places].T / np.bincount(self._places)[self._places]).T

    def timing(self, rates: Array, amounts: Array) -> Array:
        """Return the share of each channel's amount that falls on each date, as (date, channel).

        `rates` (row, channel) is the usual timing: what a whole row would spend of an amount of 1. If the budget was
        approved in parts, such as months, each part gets its share, and the usual timing holds only within a part.
        """
        usual = self.by_date(rates * self._row_shares[:, None])
        if not self.follows_budget:
            return usual
        inside = np.array([[part.start <= day <= part.end for part in self._approved.budgets] for day in self._dates])
        usual = usual + TRACE
        usual_by_part = inside.T @ usual
        return usual * (inside @ (self._shares_by_part(usual_by_part, amounts) / usual_by_part))

    def _shares_by_part(self, usual: Array, amounts: Array) -> Array:
        """Return the channels' shares as (part, channel), so that the parts' totals are in the approved proportions.

        A channel starts from its own approved parts if it has any. It keeps them exactly if it is planned at their sum.
        """
        approved, shares = self._approved, usual / usual.sum(axis=0)
        if not approved.channels:
            return _raked(shares, amounts, np.array([spend_of(part) for part in approved.budgets]))
        own = np.array([[part.channels.get(label, 0.0) for label in self._labels] for part in approved.budgets])
        totals = own.sum(axis=0)
        np.divide(own, totals, out=shares, where=totals > 0)
        is_moved = np.array([approved.covers(label) for label in self._labels]) & ~np.isclose(amounts, totals)
        shares[:, is_moved] = _raked(shares[:, is_moved], amounts[is_moved], own[:, is_moved].sum(axis=1))
        return shares

    def rates_of(self, timing: Array) -> Array:
        """Return a (date, channel) timing as what a whole row would spend, which is (row, channel)."""
        firsts = np.flatnonzero(np.diff(self._places, prepend=-1))
        return np.add.reduceat(timing, firsts) / self._row_shares[:, None]

    def by_slot(self, by_date: Array) -> dict[date, Array]:
        """Return the amounts by the first day of each week or month. Daily rows are summed to weeks from Monday."""
        calendar = self._calendar

        def slot_of(day: date) -> date:
            first = calendar.days_of(calendar.row_holding(day))[0]
            first -= first.weekday() * DAY * (calendar.grain == "day")
            return max(first, self._start)

        return self.summed(by_date, slot_of)

    def summed(self, by_date: Array, key_of: Callable[[date], Key]) -> dict[Key, Array]:
        """Return the (date, ...) amounts summed over the dates that have the same key."""
        sums: dict[Key, Array] = defaultdict(lambda: np.zeros(by_date.shape[1:]))
        for day, values in zip(self._dates, by_date, strict=True):
            sums[key_of(day)] += values
        return dict(sums)


def _raked(shares: Array, amounts: Array, wanted: Array) -> Array:
    """Return (part, channel) shares under which the channels' amounts add up to parts in the `wanted` proportions.

    This is iterative proportional fitting (Deming and Stephan, 1940). Each channel's shares always sum to 1.
    """
    weights = np.maximum(amounts, 0)
    if not weights.any() or not wanted.any():
        return shares
    for _ in range(RAKING_ROUNDS):
        totals = shares @ weights
        shares = shares * np.divide(wanted, totals, out=wanted / weights.sum(), where=totals > 0)[:, None]
        shares /= shares.sum(axis=0)
    return shares


def to_the_cent(parts: Array, total: float) -> list[float]:
    """Round the parts so that they still add up to the total. The largest takes the remainder."""
    rounded = np.round(parts, 2)
    rounded[np.argmax(np.abs(parts))] += total - rounded.sum()
    return np.round(rounded, 9).tolist()
