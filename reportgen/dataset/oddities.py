"""Find the rows that would mislead the fit and the plan: part rows, and cells that may be typing errors."""

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset, OddValue

ROWS_TO_COMPARE = 4
FEWEST_ROWS = 12
SHORT = 0.78  # a part row has under this share of the usual outcome and spend; five days of seven are 0.71
BEYOND_CHANCE = 5  # its outcome must be down by this many median changes from one row to the next
ODD_SPEND = 6  # a cell is odd at this many times the channel's next highest
ODD_ANYWAY = 25  # the same for the outcome, and for spend in a row whose outcome jumped too
BUSY = 2  # the outcome has jumped if it is this many times the rows around it
MOST_ODD_CELLS = 3  # in one column; more are a pattern
FEWEST_OTHERS = 8


def short_share(dataset: Dataset, row: int) -> float | None:
    """Return roughly what share of its days the first or last row holds, or None if it looks whole.

    Sales and spend must both be well down. A holiday week that was as low a year before counts as whole.
    """
    gap = dataset.rows_in(7)  # a day is set against the same weekday
    others = row + (gap if row == 0 else -gap) * np.arange(1, ROWS_TO_COMPARE + 1)
    outcome = dataset.outcome
    if len(dataset) < max(FEWEST_ROWS, ROWS_TO_COMPARE * gap + 1) or not np.all(outcome[[row, *others]] > 0):
        return None
    # The nearest rows may be a holiday's peak, so the quarter around it must be higher too.
    quarter = outcome[row :: gap if row == 0 else -gap][1 : dataset.rows_a_quarter // gap + 1]
    share = outcome[row] / min(np.median(outcome[others]), np.nanmedian(quarter))
    logs = np.log(np.where(outcome > 0, outcome, np.nan))
    if share > SHORT or -np.log(share) < BEYOND_CHANCE * np.nanmedian(np.abs(logs[gap:] - logs[:-gap])):
        return None
    year = dataset.rows_a_year * (1 if row == 0 else -1)
    if min(row, others.min()) + year >= 0 and max(row, others.max()) + year < len(dataset):
        share_then = outcome[row + year] / np.median(outcome[others + year])
        if share > SHORT * share_then:
            return None
    return float(share) if _spend_is_short(dataset.cost[row], dataset.cost[others]) else None


def _spend_is_short(cost: Array, around: Array) -> bool:
    """Return whether a row's cost is well below the rows around it, judged on always-on channels if there are any."""
    steady = np.all(around > 0, axis=0)
    channels = steady if steady.any() else ~steady
    return bool(cost[channels].sum() < SHORT * around[:, channels].sum(axis=1).mean())


def odd_values(dataset: Dataset) -> Iterator[OddValue]:
    outcome = dataset.outcome
    for row in _far_above(outcome, ODD_ANYWAY):
        yield OddValue(row, None, float(outcome[row]), _usual(dataset, outcome, row))
    for channel, cost in enumerate(dataset.cost.T):
        for row in _far_above(cost, ODD_SPEND):
            is_busy = outcome[row] > BUSY * _usual(dataset, outcome, row) > 0
            if not is_busy or row in _far_above(cost, ODD_ANYWAY):
                yield OddValue(row, channel, float(cost[row]), _usual(dataset, cost, row))


def _far_above(values: Array, times: float) -> list[int]:
    """Return the few rows, if any, that are this many times the highest of the rest."""
    positive = np.flatnonzero(values > 0)
    if len(positive) <= FEWEST_OTHERS + MOST_ODD_CELLS:
        return []
    highest = positive[np.argsort(-values[positive], kind="stable")[: MOST_ODD_CELLS + 1]]
    jumps = np.flatnonzero(values[highest[:-1]] > times * values[highest[1:]])
    return sorted(highest[: jumps[-1] + 1].tolist()) if len(jumps) else []


def _usual(dataset: Dataset, values: Array, row: int) -> float:
    """Return the median of the other rows, which for dated data are those of the half year around this one."""
    reach = dataset.rows_a_quarter if dataset.calendar else len(values)
    around = np.r_[values[max(row - reach, 0) : row], values[row + 1 : row + reach + 1]]
    known = around[~np.isnan(around)]
    return float(np.median(known)) if len(known) else 0.0
