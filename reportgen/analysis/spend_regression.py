"""A rough regression on spend, for the checks before a fit. It spares `check` the import of statsmodels."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset

ROWS_PER_TERM = 4  # with fewer, a regression is no evidence
MOST_ROWS = 5_000
SURE = 4  # an estimate counts once it is this many standard errors beyond its limit


@dataclass(frozen=True)
class SpendRegression:
    """This class holds least squares of one series on each channel's spend, a trend and a yearly season."""

    slopes: Array  # by channel
    errors: Array  # their standard errors
    effect: float  # the slopes times each channel's mean spend, summed
    effect_error: float
    explained: float  # the partial R² of spend


def regress_on_spend(dataset: Dataset, series: Array, held_fixed: Array | None = None) -> SpendRegression | None:
    """Return the regression of a series, which has a value for each row, or None if there are too few rows."""
    rows = dataset.fitted[-MOST_ROWS:]
    base = [np.ones(len(rows))] + ([] if held_fixed is None else [held_fixed[rows]])
    if dataset.calendar:
        years = dataset.years(rows)
        base += [years, np.sin(2 * np.pi * years), np.cos(2 * np.pi * years)]
    spend = dataset.cost[rows]
    terms = len(base) + spend.shape[1]
    if len(rows) < ROWS_PER_TERM * terms:
        return None
    # By the Frisch-Waugh-Lovell theorem, the slopes are those between what the base leaves of each side.
    basis = np.linalg.qr(np.column_stack(base))[0]
    x, y = (values - basis @ (basis.T @ values) for values in (spend, series[rows]))
    sizes = np.where(spend.any(axis=0), np.linalg.norm(spend, axis=0), 1)
    inverse = np.linalg.pinv((x / sizes).T @ (x / sizes), 1e-10, hermitian=True)
    slopes = inverse @ (x / sizes).T @ y
    squared_residuals = np.sum((y - x / sizes @ slopes) ** 2)
    covariance, means = inverse * squared_residuals / (len(rows) - terms), spend.mean(axis=0) / sizes
    errors, effect_error = np.sqrt(np.abs(np.diag(covariance))) / sizes, np.sqrt(abs(means @ covariance @ means))
    return SpendRegression(slopes / sizes, errors, means @ slopes, effect_error, 1 - squared_residuals / (y @ y or 1))
