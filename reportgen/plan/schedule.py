"""A schedule says how much spend was due by a given day, under the approved budget or the last brief's plan."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from math import isclose
from typing import Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.periods import DAY
from reportgen.plan.approved import ApprovedPeriod, spend_of
from reportgen.schema.over_time import Published
from reportgen.schema.plan import Slot

WEEK = 7
SAME_TOTAL = 0.005  # within this share, the last plan is taken to be the split of the approved total

Instalments = list[tuple[date, date, float]]  # each amount falls due evenly from its first day to its last


@dataclass(frozen=True)
class Due:
    so_far: float
    whole: float
    weeks: Array  # what falls due in each week to come

    def times(self, share: float) -> "Due":
        return Due(share * self.so_far, share * self.whole, share * self.weeks)


@dataclass(frozen=True)
class Schedule:
    basis: Literal["approved", "last_plan"] | None
    total: Due | None
    channels: dict[str, Due]


def schedule_for(dataset: Dataset, approved: ApprovedPeriod, published: Published | None) -> Schedule:
    """Return what was due in the unfinished period. The approved budget comes first, and then the last plan."""
    period, calendar, window = dataset.period, dataset.calendar, dataset.reported
    assert period and calendar and window.end  # noqa: PT018
    days_left = (dataset.span(period)[3] - window.end).days
    weeks = np.r_[0:days_left:WEEK, days_left] / days_left
    planned = _last_plan(dataset, published, weeks) if published else {}
    if approved.spend is None:
        return Schedule("last_plan" if planned else None, _summed(planned), planned)

    days_gone: float = (window.end - period.first).days + 1
    if calendar.grain == "week" and not dataset.days:  # whole weeks do not line up with a budget's own dates
        rows = calendar.rows_in(period)
        days_gone = period.days * (window.rows[-1] - rows.start + window.shares[-1]) / len(rows)

    def due(amounts: list[float]) -> Due:
        instalments = [(each.start, each.end, amount) for each, amount in zip(approved.budgets, amounts, strict=True)]
        return replace(_due(instalments, period.first, days_gone, period.days, weeks), whole=sum(amounts))

    channels = {label: due([each.channels.get(label, 0.0) for each in approved.budgets]) for label in approved.channels}
    total = due(list(map(spend_of, approved.budgets)))
    if not channels and isclose(sum(each.whole for each in planned.values()), approved.spend, rel_tol=SAME_TOTAL):
        channels = {label: total.times(each.whole / (approved.spend or 1)) for label, each in planned.items()}
    return Schedule("approved", total, channels)


def _last_plan(dataset: Dataset, published: Published, weeks: Array) -> dict[str, Due]:
    """Return what the previous brief planned for each of today's channels, or nothing if it planned other dates."""
    assert dataset.period and dataset.reported.end  # noqa: PT018
    forecast = published.forecast
    _, _, start, end = dataset.span(dataset.period)
    if not forecast or forecast.start > start or forecast.end < end:
        return {}
    days_gone, days = (dataset.reported.end - start).days + 1, (end - start).days + 1
    amounts, dues = published.set_aside | forecast.spends, {}
    for label in dataset.labels:
        slots = published.calendar.get(label) or (Slot(forecast.start, amounts.get(label, 0.0)),)
        spans = pairwise([*slots, Slot(forecast.end + DAY, 0.0)])
        instalments = [(slot.start, following.start - DAY, slot.amount) for slot, following in spans]
        dues[label] = _due(instalments, start, days_gone, days, weeks)
    return dues


def _due(instalments: Instalments, start: date, days_gone: float, days: int, weeks: Array) -> Due:
    """Return what falls due in this many days from the start.

    `weeks` holds the edges of the weeks to come, as shares of the time that is left.
    """
    edges = days_gone + (days - days_gone) * weeks
    due = np.zeros(len(edges))
    for first, last, amount in instalments:
        opens, closes = (first - start).days, (last - start).days + 1
        due += amount * np.maximum(np.minimum(closes, edges) - max(opens, 0), 0) / (closes - opens)
    return Due(float(due[0]), float(due[-1]), np.diff(due))


def _summed(dues: dict[str, Due]) -> Due | None:
    if not dues:
        return None
    so_far, whole, weeks = zip(*((each.so_far, each.whole, each.weeks) for each in dues.values()), strict=True)
    return Due(sum(so_far), sum(whole), np.sum(weeks, axis=0))
