"""Forecast where an unfinished period's outcome will land."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Interval
from reportgen.model.interface import Model
from reportgen.periods import Period
from reportgen.plan.outlook import PlannedPeriod
from reportgen.plan.response import WITHIN_PERIOD
from reportgen.plan.schedule import Schedule

# Spend that has no budget is taken to be uncertain by this much, in logs, for each channel and for all together.
OWN_SPEND_DOUBT = 0.3
COMMON_SPEND_DOUBT = 0.15
UNSEEN_SEASON = 0.1  # of the outcome to come, where the history is too short to show the season
NORMAL_95 = 1.96


@dataclass(frozen=True)
class Landing:
    """This class holds the outcome still to come in the period, and the spend that is assumed for it."""

    outcome: float
    interval: Interval
    spend: float


def forecast_rest(model: Model, rest: Period, schedule: Schedule) -> Landing:
    """Return the forecast if what is left of the budget is spent or, with no budget, if spend goes on as usual.

    A team that is off its budget may never catch up, so the range also holds the range at usual spend.
    """
    outlook = PlannedPeriod(model, rest, {})
    outcome, (low, high) = _forecast(outlook, outlook.usual, _spend_variance(outlook))
    if not schedule.total:
        return Landing(outcome, (low, high), float(outlook.usual.sum()))
    amounts = _left_to_spend(outlook, schedule)
    outcome, interval = _forecast(outlook, amounts, 0.0)
    return Landing(outcome, (min(low, interval[0]), max(high, interval[1])), float(amounts.sum()))


def _forecast(outlook: PlannedPeriod, amounts: Array, spend_variance: float) -> tuple[float, Interval]:
    """Return the model's forecast, with its range widened by the doubts that the model leaves out."""
    outcome, (low, high) = outlook.forecast_at(amounts)
    season_variance = 0.0 if outlook.model.base.has("season") else (UNSEEN_SEASON * outcome) ** 2
    margin = float(np.sqrt((high - outcome) ** 2 + NORMAL_95**2 * (spend_variance + season_variance)))
    return outcome, (max(outcome - margin, 0.0) if low >= 0 else outcome - margin, outcome + margin)


def _left_to_spend(outlook: PlannedPeriod, schedule: Schedule) -> Array:
    """Return the amounts by channel. A total alone is shared as usual, and a channel with no budget spends as usual."""
    dataset, usual = outlook.model.dataset, outlook.usual
    spent = dataset.reported.cost
    if schedule.total and not schedule.channels:
        return usual * max(schedule.total.whole - spent.sum(), 0) / (usual.sum() or 1)
    dues = [schedule.channels.get(label) for label in dataset.labels]
    return np.array([max(due.whole - spent[at], 0) if due else usual[at] for at, due in enumerate(dues)])


def _spend_variance(outlook: PlannedPeriod) -> float:
    """Return the variance that unknown spend adds to the outcome, from each channel's response to a change in it."""
    swings = np.zeros(len(outlook.usual))  # by channel, the change in outcome for each 100% more spend
    for at, response in outlook.responses.items():
        raised = response.change(response.usual * (1 + OWN_SPEND_DOUBT))[WITHIN_PERIOD]
        swings[at] = response.effect.estimate(raised) / OWN_SPEND_DOUBT
    return float(OWN_SPEND_DOUBT**2 * swings @ swings + (COMMON_SPEND_DOUBT * swings.sum()) ** 2)
