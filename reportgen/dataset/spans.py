"""Work out how much of each row falls in a span of days."""

from datetime import date

import numpy as np

from reportgen.arrays import Array
from reportgen.periods import Calendar


def share_in_span(calendar: Calendar, rows: Array, first: date, last: date) -> Array:
    """Return the share of each row's days that fall from `first` to `last`, both included."""
    return shares_in_spans(calendar, rows, np.array([[first.toordinal()]]), np.array([[last.toordinal()]]))[:, 0]


def shares_in_spans(calendar: Calendar, rows: Array, firsts: Array, lasts: Array) -> Array:
    """Return, as (row, column), the share of a row's days that fall in any of a column's spans.

    `firsts` and `lasts` are (column, span), and hold the spans' first and last days as ordinals.
    """
    starts, ends = _row_bounds(calendar, rows)
    origin, days = starts.min(), ends.max() - starts.min()
    opened = np.zeros((days + 1, len(firsts)))
    columns = np.arange(len(firsts))[:, None]
    np.add.at(opened, (np.clip(firsts - origin, 0, days), columns), 1)
    np.add.at(opened, (np.clip(lasts + 1 - origin, 0, days), columns), -1)
    inside = opened.cumsum(axis=0) > 0
    so_far = inside.cumsum(axis=0) - inside
    return (so_far[ends - origin] - so_far[starts - origin]) / (ends - starts)[:, None]


def _row_bounds(calendar: Calendar, rows: Array) -> tuple[Array, Array]:
    """Return each row's first day and the day after its last, as ordinals."""
    if calendar.grain == "month":
        bounds = [[calendar.date_of(row + later).toordinal() for row in rows.tolist()] for later in (0, 1)]
        return np.array(bounds[0], int), np.array(bounds[1], int)
    first, last = (day.toordinal() for day in calendar.days_of(0))
    length = last - first + 1
    return first + rows * length, first + (rows + 1) * length
