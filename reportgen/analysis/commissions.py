"""Find costs that follow the outcome, as a commission does. A regression would take them for its cause.

A commission keeps its rate, whatever moved the outcome. But a channel that buys most of the sales also moves closely
with them, and so does search when it follows demand. So the data decides only where the rate is nearly fixed.
"""

import re
from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from reportgen.arrays import Array
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.problems import Change, Choice, Problem

FEWEST_CHANGES = 10
# These are the most that the rate may usually change from row to row, as a share of the outcome's own change.
EXACT_RATE = 0.05
FIXED_RATE = 0.3
STEADY_RATE = 0.7
LOOSE_RATE = 0.85
MOST_RATE_CHANGE = 0.05  # in logs, for a fixed rate
SMALL_COST = 0.1  # a cost under this share of sales seldom causes most of their changes
# These are the least rank correlations between the changes. Search that follows demand can pass the looser one.
STEADY_CORRELATION = 0.8
LOOSE_CORRELATION = 0.7
PAUSED = 0.05  # a channel pauses if it spends nothing in this share of the rows between its first and last spend
COMMISSION_WORDS = re.compile(r"affiliat|commission|referr|cashback|partner|\bfees?\b", re.IGNORECASE)


class Rate(IntEnum):
    """This says how steady a cost is as a share of the outcome."""

    FREE = 0
    LOOSE = 1
    STEADY = 2
    FIXED = 3
    EXACT = 4


def is_commission(dataset: Dataset, group: ChannelGroup) -> bool | None:
    """Return whether the group's cost follows the outcome, or None if only the user can say."""
    if stated := [dataset.stated_commissions[at] for at in group.indices if at in dataset.stated_commissions]:
        return any(stated)
    cost = dataset.cost[:, group.indices].sum(axis=1)
    outcome = np.full(len(dataset), np.nan)
    outcome[dataset.fitted] = dataset.outcome[dataset.fitted]
    rate = _rate(cost, outcome, dataset)
    if dataset.calendar:  # it may be paid a row later
        rate = max(rate, _rate(cost[1:], outcome[:-1], dataset))
    # A commission does not stop while sales go on, and it buys no impressions.
    is_bought = _pauses(cost, outcome) or any(at in dataset.impressions for at in group.indices)
    least_suspect = Rate.LOOSE if _sounds_like_commission(group.name) else Rate.EXACT if is_bought else Rate.STEADY
    if rate < least_suspect:
        return False
    return True if rate >= Rate.FIXED else None


def commission_questions(dataset: Dataset, settings: Settings) -> Iterator[Problem]:
    """Yield a question for each channel that may be a commission, unless an experiment measures it anyway."""
    tested = {fold(label) for entry in settings.config.experiments for label in entry.channels}
    for at, label in enumerate(dataset.labels):
        if fold(label) not in tested and is_commission(dataset, dataset.panel.group([at])) is None:
            key = ("channels", label, "commission")
            choices = [
                Choice.of("maybe_commission.no", Change("set", key, False)),
                Choice.of("maybe_commission.yes", Change("set", key, True)),
            ]
            if _sounds_like_commission(label):
                choices.reverse()
            yield Problem("maybe_commission", settings.where("channels", label), choices, channel=label)


def _sounds_like_commission(label: str) -> bool:
    return bool(COMMISSION_WORDS.search(label.replace("_", " ")))


def _rate(cost: Array, outcome: Array, dataset: Dataset) -> Rate:
    """Return how steady cost over outcome is, judged by the changes in their logs from row to row."""
    paid = (cost > 0) & (outcome > 0)
    logs = np.log(np.where(paid, [cost, outcome], np.nan))
    gap = dataset.rows_in(7)  # days are set against the same weekday, whose rhythm ads and sales share
    changes = logs[:, gap:] - logs[:, :-gap]
    cost_changes, outcome_changes = changes[:, ~np.isnan(changes[0])]
    if len(cost_changes) < max(FEWEST_CHANGES, len(dataset.fitted) / 5) or not _usual(cost_changes):
        return Rate.FREE
    rate_change, outcome_change = _usual(cost_changes - outcome_changes), _usual(outcome_changes)
    if rate_change < min(FIXED_RATE * outcome_change, MOST_RATE_CHANGE):
        return Rate.EXACT if rate_change < EXACT_RATE * outcome_change else Rate.FIXED
    if not dataset.is_money or cost[paid].sum() > SMALL_COST * outcome[paid].sum():
        return Rate.FREE
    correlation = np.corrcoef(_ranks(cost_changes), _ranks(outcome_changes))[0, 1]
    chance = FEWEST_CHANGES / (2 * len(cost_changes))  # few rows agree by chance, so they must agree more
    correlation = (correlation - chance) / (1 - chance)
    if correlation > STEADY_CORRELATION and rate_change < STEADY_RATE * outcome_change:
        return Rate.STEADY
    return Rate.LOOSE if correlation > LOOSE_CORRELATION and rate_change < LOOSE_RATE * outcome_change else Rate.FREE


def _pauses(cost: Array, outcome: Array) -> bool:
    is_paid = cost[outcome > 0] > 0
    running = np.trim_zeros(is_paid)
    return bool(np.sum(~running) > max(PAUSED * len(running), 2))


def _usual(changes: Array) -> float:
    """Return the median size of the changes, so that a few holiday weeks do not decide."""
    return float(np.median(np.abs(changes)))


def _ranks(values: Array) -> Array:
    return np.argsort(np.argsort(values, kind="stable"))
