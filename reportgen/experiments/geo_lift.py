"""What a change of spend in some regions did, by statsmodels GLS against the other regions.

    log treated[t] = a + b × log control[t] + gap[t] + error[t]

The errors are AR(1), and `gap` is zero before the test and free in each of its weeks, so the test's own weeks teach the
regression nothing. Kerman, Wang and Vaver, "Estimating Ad Effectiveness using Geo Experiments in a Time-Based
Regression Framework" (2017), fit the same relation with independent errors.
"""

from dataclasses import dataclass

import numpy as np
from statsmodels.regression.linear_model import GLS, OLS

from reportgen.arrays import Array, Interval
from reportgen.dataset.experiment import Contrast

MOST_PERSISTENCE = 0.9
SMALLEST_ERROR = 1e-6  # of the expected outcome


@dataclass(frozen=True)
class GeoComparison:
    """The tested regions' outcome per row, averaged over each week (or month), before and during the test."""

    rows: Array  # the first of each
    actual: Array
    expected: Array
    gap: float  # actual less expected, over all the test's rows
    interval: Interval


def compare_regions(contrast: Contrast, rows_a_week: int) -> GeoComparison:
    rows = np.r_[contrast.before, contrast.during]
    start = contrast.during[0]
    weeks, places, lengths = np.unique((rows - start) // rows_a_week, return_inverse=True, return_counts=True)
    actual, control = (np.bincount(places, each[rows]) / lengths for each in (contrast.treated, contrast.control))
    # A week with no sales has no logarithm, so its expected level is found from a small stand-in.
    logs = np.log(np.maximum([actual, control], SMALLEST_ERROR * np.mean([actual, control])))
    is_test = weeks >= 0
    line = np.column_stack([np.ones(len(weeks)), logs[1] - logs[1, ~is_test].mean()])
    persistence = _persistence(OLS(logs[0, ~is_test], line[~is_test], hasconst=True).fit().resid, weeks[~is_test])
    correlations = persistence ** np.abs(np.subtract.outer(weeks, weeks))
    gaps = np.eye(len(weeks))[:, is_test]
    fit = GLS(logs[0], np.hstack([line, gaps]), sigma=correlations, hasconst=True).fit()

    expected = np.exp(line @ fit.params[:2])
    expected[is_test] = np.exp(logs[0, is_test] - fit.params[2:])
    amounts = (expected * lengths)[is_test]
    gap = float((actual * lengths)[is_test].sum() - amounts.sum())
    # To first order, an error in a week's log gap moves the total by that week's expected amount.
    spread = np.ptp(fit.t_test(np.r_[0, 0, amounts]).conf_int()) / 2
    margin = max(float(spread), SMALLEST_ERROR * amounts.sum())
    return GeoComparison(start + weeks * rows_a_week, actual, expected, gap, (gap - margin, gap + margin))


def _persistence(residuals: Array, weeks: Array) -> float:
    """The lag-one correlation, with Kendall's correction, since a short series understates it."""
    pairs = np.diff(weeks) == 1
    correlation = residuals[1:][pairs] @ residuals[:-1][pairs] / (residuals @ residuals or 1)
    return float(np.clip(correlation + (2 + 4 * correlation) / len(residuals), 0, MOST_PERSISTENCE))
