"""Costs that follow the outcome, as a commission does. A regression would take them for its cause.

A cause moves the outcome by less than it moves itself, since the outcome has a base and other causes. A commission
moves as much as the outcome does, whatever moved that.
"""

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset

FEWEST_CHANGES = 10
FIXED_RATE = 0.3  # the rate's usual change over the outcome's, below which the rate is all but fixed
MOST_RATE_CHANGE = 0.05  # in logs, for a fixed rate
SMALL_COST = 0.1  # of sales: too little to cause most of their changes
CLOSE = 0.7  # rank correlation of the changes, for a small cost whose rate varies
STEADY_RATE = 0.85  # for such a cost, the most that its rate may change beside the outcome


def follows_outcome(dataset: Dataset, group: ChannelGroup) -> bool:
    """Return whether the group's cost follows the outcome, in the same row or paid a row later."""
    cost = dataset.cost[:, group.indices].sum(axis=1)
    outcome = np.full(len(dataset), np.nan)
    outcome[dataset.fitted] = dataset.outcome[dataset.fitted]
    if _follows(cost, outcome, dataset):
        return True
    return bool(dataset.calendar) and _follows(cost[1:], outcome[:-1], dataset)


def _follows(cost: Array, outcome: Array, dataset: Dataset) -> bool:
    paid = (cost > 0) & (outcome > 0)
    logs = np.log(np.where(paid, [cost, outcome], np.nan))
    gap = dataset.rows_in(7)  # days are set against the same weekday, whose rhythm ads and sales share
    changes = logs[:, gap:] - logs[:, :-gap]
    cost_changes, outcome_changes = changes[:, ~np.isnan(changes[0])]
    if len(cost_changes) < max(FEWEST_CHANGES, len(dataset.fitted) / 5) or not _usual(cost_changes):
        return False
    rate_change = _usual(cost_changes - outcome_changes)
    if rate_change < min(FIXED_RATE * _usual(outcome_changes), MOST_RATE_CHANGE):
        return True
    if not dataset.is_money or cost[paid].sum() > SMALL_COST * outcome[paid].sum():
        return False
    correlation = np.corrcoef(_ranks(cost_changes), _ranks(outcome_changes))[0, 1]
    closely = correlation > CLOSE + (1 - CLOSE) * FEWEST_CHANGES / (2 * len(cost_changes))  # few rows agree by chance
    return bool(closely and rate_change < STEADY_RATE * _usual(outcome_changes))


def _usual(changes: Array) -> float:
    """Return the median size of the changes, so that a few holiday weeks do not decide."""
    return float(np.median(np.abs(changes)))


def _ranks(values: Array) -> Array:
    return np.argsort(np.argsort(values, kind="stable"))
