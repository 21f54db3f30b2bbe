"""A planned period's amounts, laid out by week or month, and by quarter."""

from collections import defaultdict
from datetime import date

import numpy as np

from reportgen.arrays import Array
from reportgen.periods import DAY, Period
from reportgen.plan.outlook import PlannedPeriod


def by_slot(coming: PlannedPeriod, by_row: Array) -> dict[date, Array]:
    """Keyed by each week's or month's first day in the period. Days are summed to weeks from Monday."""
    calendar = coming.model.dataset.calendar
    assert calendar
    slots: dict[date, Array] = defaultdict(lambda: np.zeros(by_row.shape[1:]))
    for row, values in zip(coming.rows.tolist(), by_row, strict=True):
        first = calendar.days_of(row)[0]
        first -= first.weekday() * DAY * (calendar.grain == "day")
        slots[max(first, coming.start)] += values
    return dict(slots)


def by_quarter(coming: PlannedPeriod, by_row: Array, fiscal_year_start: int) -> dict[str, Array]:
    """A row goes where its date falls or, where periods are summed from days, is shared by its days."""
    dataset = coming.model.dataset
    assert dataset.calendar
    quarters: dict[str, Array] = defaultdict(lambda: np.zeros(by_row.shape[1:]))
    for row, values in zip(coming.rows.tolist(), by_row, strict=True):
        first, last = dataset.calendar.days_of(row)
        first, last = max(first, coming.start), min(last, coming.end)
        days = (
            [first + n * DAY for n in range((last - first).days + 1)]
            if dataset.days
            else [dataset.calendar.date_of(row)]
        )
        for day in days:
            quarters[Period.quarter_of(day, fiscal_year_start).label] += values / len(days)
    return dict(quarters)


def to_the_cent(parts: Array, total: float) -> list[float]:
    """Rounded so that they still add up, with what is left on the largest."""
    rounded = np.round(parts, 2)
    rounded[np.argmax(np.abs(parts))] += total - rounded.sum()
    return np.round(rounded, 9).tolist()
