"""Report the progress of an unfinished period: spend against what was due, and where the outcome should land."""

from datetime import date

import numpy as np

from reportgen.figures.activity import change
from reportgen.model.interface import Model
from reportgen.periods import DAY, Period
from reportgen.plan.approved import ApprovedPeriod
from reportgen.plan.calendar import to_the_cent
from reportgen.plan.landing import forecast_rest
from reportgen.plan.schedule import WEEK, Due, Schedule, schedule_for
from reportgen.schema.budget import OutcomePace, Pacing, SpendPace
from reportgen.schema.over_time import Published
from reportgen.schema.plan import Slot


def pacing(model: Model, rest: Period, approved: ApprovedPeriod, published: Published | None) -> Pacing:
    dataset = model.dataset
    assert dataset.period
    _, _, start, end = dataset.span(dataset.period)
    through = rest.first - DAY
    schedule = schedule_for(dataset, approved, published)
    spent = dict(zip(dataset.labels, dataset.reported.cost.tolist(), strict=True))
    in_total = sum(amount for label, amount in spent.items() if label in schedule.channels or not schedule.channels)
    return Pacing(
        through=through,
        end=end,
        days_gone=(through - start).days + 1,
        days_left=(end - through).days,
        basis=schedule.basis,
        total=_spend_pace(in_total, schedule.total, through, end),
        channels={label: _spend_pace(spent[label], schedule.channels.get(label), through, end) for label in spent},
        outcome=_outcome_pace(model, rest, schedule, approved.outcome),
    )


def _spend_pace(spent: float, due: Due | None, through: date, end: date) -> SpendPace:
    if not due:
        return SpendPace(spent)
    days_left, left = (end - through).days, due.whole - spent
    to_spend = max(left, 0.0)
    # What is left keeps the schedule's own timing or, if no more was due, is spread evenly.
    timing = due.weeks if due.weeks.sum() > 0 else np.minimum(np.arange(days_left, 0, -WEEK), WEEK)
    by_week = to_the_cent(to_spend * timing / timing.sum(), to_spend)
    return SpendPace(
        spent=spent,
        planned=due.so_far,
        left=left,
        whole=due.whole,
        variance=spent - due.so_far,
        variance_share=change(spent, due.so_far),
        left_per_week=to_spend / max(days_left / WEEK, 1),
        weeks=tuple(Slot(through + (WEEK * week + 1) * DAY, amount) for week, amount in enumerate(by_week)),
    )


def _outcome_pace(model: Model, rest: Period, schedule: Schedule, target: float | None) -> OutcomePace:
    dataset = model.dataset
    so_far, last_row = dataset.reported.outcome, len(dataset) - 1
    landing = forecast_rest(model, rest, schedule)
    settled = so_far
    if not dataset.days and last_row in dataset.part_rows:  # the last week or month was exported before its end
        settled += float(dataset.outcome[last_row] * (1 / dataset.part_rows[last_row] - 1))
    expected, low, high = (settled + amount for amount in (landing.outcome, *landing.interval))
    return OutcomePace(
        so_far=so_far,
        expected=expected,
        interval=(low, high),
        spend_to_come=landing.spend,
        assumes="left" if schedule.total else "recent",
        knows_season=model.base.has("season"),
        target=target,
        against_target=change(expected, target),
        target_is=None if target is None else "above" if target > high else "below" if target < low else "within",
    )
