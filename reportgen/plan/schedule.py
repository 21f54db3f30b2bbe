"""A schedule says how much spend was due by a given day, under the approved budget or the last brief's plan."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from math import isclose
from typing import Literal

from reportgen.dataset.dataset import Dataset
from reportgen.periods import DAY
from reportgen.plan.approved import ApprovedPeriod, spend_of
from reportgen.schema.over_time import Published
from reportgen.schema.plan import Slot

SAME_TOTAL = 0.005  # within this share, the last plan is taken to be the split of the approved total

Instalments = list[tuple[date, date, float]]  # each amount falls due evenly from its first day to its last


@dataclass(frozen=True)
class Due:
    so_far: float
    whole: float


@dataclass(frozen=True)
class Schedule:
    basis: Literal["approved", "last_plan"] | None
    total: Due | None
    channels: dict[str, Due]


def schedule_for(dataset: Dataset, approved: ApprovedPeriod, published: Published | None) -> Schedule:
    """Return what was due in the unfinished period. The approved budget comes first, and then the last plan."""
    planned = _last_plan(dataset, published) if published else {}
    if approved.spend is None:
        return Schedule("last_plan" if planned else None, _summed(planned), planned)

    period, calendar, window = dataset.period, dataset.calendar, dataset.reported
    assert period and calendar and window.end  # noqa: PT018
    days_gone: float = (window.end - period.first).days + 1
    if calendar.grain == "week" and not dataset.days:  # whole weeks do not line up with a budget's own dates
        rows = calendar.rows_in(period)
        days_gone = period.days * (window.rows[-1] - rows.start + window.shares[-1]) / len(rows)

    def due(amounts: list[float]) -> Due:
        instalments = [(each.start, each.end, amount) for each, amount in zip(approved.budgets, amounts, strict=True)]
        return Due(_due_in(instalments, period.first, days_gone), sum(amounts))

    channels = {label: due([each.channels.get(label, 0.0) for each in approved.budgets]) for label in approved.channels}
    if not channels and isclose(sum(each.whole for each in planned.values()), approved.spend, rel_tol=SAME_TOTAL):
        total = due(list(map(spend_of, approved.budgets)))
        shares = {label: each.whole / (approved.spend or 1) for label, each in planned.items()}
        return Schedule(
            "approved",
            total,
            {label: Due(share * total.so_far, share * total.whole) for label, share in shares.items()},
        )
    return Schedule("approved", due(list(map(spend_of, approved.budgets))), channels)


def _last_plan(dataset: Dataset, published: Published) -> dict[str, Due]:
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
        dues[label] = Due(_due_in(instalments, start, days_gone), _due_in(instalments, start, days))
    return dues


def _due_in(instalments: Instalments, start: date, days: float) -> float:
    """Return what falls due in this many days from the start."""
    due = 0.0
    for first, last, amount in instalments:
        opens, closes = (first - start).days, (last - start).days + 1
        due += amount * max(min(closes, days) - max(opens, 0), 0) / (closes - opens)
    return float(due)


def _summed(dues: dict[str, Due]) -> Due | None:
    return Due(sum(each.so_far for each in dues.values()), sum(each.whole for each in dues.values())) if dues else None
