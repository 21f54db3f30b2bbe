"""Set what happened against the approved budget, and the request against the amounts that finance knows."""

from typing import Literal

from reportgen.dataset.dataset import Dataset
from reportgen.figures.activity import change, ratio
from reportgen.figures.timeline import is_covered
from reportgen.periods import Period
from reportgen.plan.approved import ApprovedPeriod
from reportgen.schema.budget import Against, BudgetAgainstActual, BudgetRequest, RequestLine, UnequalWeeks, Variance
from reportgen.schema.plan import Plan

SAME_LENGTH = 0.1  # two spans of dates are comparable if their lengths are within this share
HALF_A_CENT = 0.005


def budget_against_actual(dataset: Dataset, approved: ApprovedPeriod) -> BudgetAgainstActual | None:
    if approved.outcome is None and approved.spend is None:
        return None
    is_whole = is_covered(dataset, dataset.period)

    def against(amount: float | None, actual: float | None) -> Variance | None:
        if amount is None or actual is None:
            return None
        return Variance(amount, actual, *((actual - amount, change(actual, amount)) if is_whole else (None, None)))

    outcome = dataset.reported.outcome
    spent = dict(zip(dataset.labels, dataset.reported.cost.tolist(), strict=True))
    unbudgeted = {label: amount for label, amount in spent.items() if amount and not approved.covers(label)}
    spend = sum(amount for label, amount in spent.items() if approved.covers(label))
    by_channel = {label: against(approved.channels.get(label), amount) for label, amount in spent.items()}
    all_approved = None if unbudgeted else approved.spend
    return BudgetAgainstActual(
        outcome=against(approved.outcome, outcome),
        spend=against(approved.spend, spend),
        channels={label: variance for label, variance in by_channel.items() if variance},
        unbudgeted=unbudgeted,
        outcome_per_spend=against(ratio(approved.outcome, all_approved), ratio(outcome, spend)),
        cost_per_outcome=against(ratio(all_approved, approved.outcome), ratio(spend, outcome)),
    )


def request(plan: Plan, dataset: Dataset, planned: Period | None, approved: ApprovedPeriod) -> BudgetRequest:
    """Return the request against the last period, the same period a year before, and what was approved for it."""

    def spend_in(period: Period | None) -> dict[str, float]:
        return dict(zip(dataset.labels, dataset.window(period).cost.tolist(), strict=True))

    last = spend_in(dataset.period) if _is_comparable(dataset, planned) else {}
    a_year_ago = planned.a_year_earlier() if planned and is_covered(dataset, planned.a_year_earlier()) else None
    year_before = spend_in(a_year_ago) if a_year_ago else {}
    channels = {
        label: _line(move.proposed, last.get(label), year_before.get(label), approved.channels.get(label))
        for label, move in plan.channels.items()
    }
    # A budget that omits a channel in the plan cannot be set against the whole request.
    is_all_approved = all(approved.covers(label) or not move.proposed for label, move in plan.channels.items())
    totals = [sum(amounts.values()) if amounts else None for amounts in (last, year_before)]
    total = _line(plan.total - plan.unspent, *totals, approved.spend if is_all_approved else None)
    weeks = _unequal_weeks(dataset, total, planned, a_year_ago) if planned else None
    return BudgetRequest(total, channels, a_year_ago.label if a_year_ago else None, weeks, approved.outcome)


def _unequal_weeks(
    dataset: Dataset, total: RequestLine, planned: Period, a_year_ago: Period | None
) -> UnequalWeeks | None:
    """Return the periods' lengths if they differ, as they can where a period is made of whole weeks."""
    calendar = dataset.calendar
    if dataset.days or not calendar or calendar.grain != "week" or not total.last_period:
        return None
    coming, last = len(calendar.rows_in(planned)), len(dataset.reported.rows)
    if coming in (last, 0):
        return None
    per_week = change(total.amount / coming, total.last_period.amount / last)
    year_before = len(calendar.rows_in(a_year_ago)) if a_year_ago else None
    return None if per_week is None else UnequalWeeks(coming, last, year_before, per_week)


def _is_comparable(dataset: Dataset, planned: Period | None) -> bool:
    """Return whether the reported period is whole, and as long as the planned one."""
    reported = dataset.period
    if not planned:
        return True  # the plan is for one more period like the reported one
    if not reported or not is_covered(dataset, reported):
        return False
    return abs(planned.days / reported.days - 1) <= SAME_LENGTH or bool(
        planned.months and planned.months == reported.months
    )


def _line(amount: float, *others: float | None) -> RequestLine:
    return RequestLine(amount, *(None if other is None else _against(amount, other) for other in others))


def _against(amount: float, other: float) -> Against:
    direction: Literal["raise", "cut", "hold"] = "raise" if amount > other else "cut"
    if abs(amount - other) < HALF_A_CENT:
        return Against(other, 0.0, change(other, other), "hold")
    return Against(other, amount - other, change(amount, other), direction)
