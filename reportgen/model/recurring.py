"""Tell an outcome that recurs, such as subscription billing, from one that is won afresh in every row."""

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.model.spec import LONGEST_DAYS, LONGEST_RECURRING_DAYS, RECURRING_ROUGHNESS, RECURRING_SMOOTHNESS

LONGER = 4  # times a week or a month
FEWEST_CHANGES = 20


def is_recurring(dataset: Dataset) -> bool:
    """Return whether the outcome wanders although it barely moves from one week or month to the next."""
    if not dataset.days_per_row:
        return False
    outcome = np.full(len(dataset), np.nan)
    outcome[dataset.fitted] = dataset.outcome[dataset.fitted]
    short, long = (_second_differences(outcome, steps * dataset.rows_in(7)) for steps in (1, LONGER))
    if min(len(short), len(long)) < FEWEST_CHANGES:
        return False
    most = RECURRING_ROUGHNESS * np.sqrt(max(dataset.days_per_row / 7, 1)) * np.nanmean(outcome)
    return bool(short.mean() < min(most, RECURRING_SMOOTHNESS * long.mean()))


def longest_days(dataset: Dataset) -> int:
    """Return the most days that an effect may last."""
    return LONGEST_RECURRING_DAYS if is_recurring(dataset) else LONGEST_DAYS


def _second_differences(values: Array, gap: int) -> Array:
    """Return the known sizes of x[t + gap] - 2 x[t] + x[t - gap], which a steady trend does not add to."""
    sizes = np.abs(values[2 * gap :] - 2 * values[gap:-gap] + values[: -2 * gap])
    return sizes[~np.isnan(sizes)]
