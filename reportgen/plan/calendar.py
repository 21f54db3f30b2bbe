"""Lay out a planned period's amounts by week or month, and by quarter or month."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date

import numpy as np

from reportgen.arrays import Array
from reportgen.periods import DAY
from reportgen.plan.outlook import PlannedPeriod


def by_slot(coming: PlannedPeriod, by_row: Array) -> dict[date, Array]:
    """Return the amounts by the first day of each week or month. Daily rows are summed to weeks from Monday."""
    calendar = coming.model.dataset.calendar
    assert calendar
    slots: dict[date, Array] = defaultdict(lambda: np.zeros(by_row.shape[1:]))
    for row, values in zip(coming.rows.tolist(), by_row, strict=True):
        first = calendar.days_of(row)[0]
        first -= first.weekday() * DAY * (calendar.grain == "day")
        slots[max(first, coming.start)] += values
    return dict(slots)


def by_period(coming: PlannedPeriod, by_row: Array, label_of: Callable[[date], str]) -> dict[str, Array]:
    """Return the amounts by quarter or month. A row goes where its date falls, or is shared by its days if known."""
    dataset = coming.model.dataset
    assert dataset.calendar
    periods: dict[str, Array] = defaultdict(lambda: np.zeros(by_row.shape[1:]))
    for row, values in zip(coming.rows.tolist(), by_row, strict=True):
        first, last = dataset.calendar.days_of(row)
        first, last = max(first, coming.start), min(last, coming.end)
        own_days = [first + n * DAY for n in range((last - first).days + 1)]
        days = own_days if dataset.days else [dataset.calendar.date_of(row)]
        for day in days:
            periods[label_of(day)] += values / len(days)
    return dict(periods)


def to_the_cent(parts: Array, total: float) -> list[float]:
    """Round the parts so that they still add up to the total. The largest takes the remainder."""
    rounded = np.round(parts, 2)
    rounded[np.argmax(np.abs(parts))] += total - rounded.sum()
    return np.round(rounded, 9).tolist()
