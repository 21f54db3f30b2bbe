"""Measure a geo experiment's lift, by statsmodels GLS of its treated regions on its control regions.

    log treated[t] = a + b × log control[t] + gap[t] + error[t]

The errors are AR(1), and `gap` is zero before the experiment and free in each of its weeks, so those weeks teach the
regression nothing. Kerman, Wang and Vaver, "Estimating Ad Effectiveness using Geo Experiments in a Time-Based
Regression Framework" (2017), fit the same relation with independent errors.
"""

from dataclasses import dataclass

import numpy as np
from statsmodels.regression.linear_model import GLS, OLS

from reportgen.arrays import Array, Interval
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import Contrast

COOLDOWN_DAYS = 28  # an experiment's carry-over is counted for this long after its end
YEARS_BEFORE = 2
FEWEST_BEFORE = 8  # weeks, or months of monthly data
FAR_OFF = 3  # a region at this many times its usual size has had an opening, an outage or a typing slip
MOST_PERSISTENCE = 0.9
SMALLEST_ERROR = 1e-6  # of the expected outcome


@dataclass(frozen=True)
class GeoComparison:
    """This class holds the treated regions' outcome per row, averaged over each week (or month)."""

    rows: Array  # the first row of each week
    actual: Array
    expected: Array
    gap: float  # actual less expected, summed over the experiment and its cooldown
    interval: Interval


def compare_regions(contrast: Contrast, rows_a_week: int) -> GeoComparison:
    rows = np.r_[contrast.before, contrast.during]
    start = contrast.during[0]
    weeks, places, lengths = np.unique((rows - start) // rows_a_week, return_inverse=True, return_counts=True)
    actual, control = (np.bincount(places, each[rows]) / lengths for each in (contrast.treated, contrast.control))
    # A week with no sales has no logarithm, so its expected level is found from a small positive amount.
    logs = np.log(np.maximum([actual, control], SMALLEST_ERROR * np.mean([actual, control])))
    is_during = weeks >= 0
    line = np.column_stack([np.ones(len(weeks)), logs[1] - logs[1, ~is_during].mean()])
    persistence = _persistence(OLS(logs[0, ~is_during], line[~is_during], hasconst=True).fit().resid, weeks[~is_during])
    correlations = persistence ** np.abs(np.subtract.outer(weeks, weeks))
    gaps = np.eye(len(weeks))[:, is_during]
    fit = GLS(logs[0], np.hstack([line, gaps]), sigma=correlations, hasconst=True).fit()

    expected = np.exp(line @ fit.params[:2])
    expected[is_during] = np.exp(logs[0, is_during] - fit.params[2:])
    amounts = (expected * lengths)[is_during]
    gap = float((actual * lengths)[is_during].sum() - amounts.sum())
    # To first order, an error in a week's log gap moves the total by that week's expected amount.
    spread = np.ptp(fit.t_test(np.r_[0, 0, amounts]).conf_int()) / 2
    margin = max(float(spread), SMALLEST_ERROR * amounts.sum())
    return GeoComparison(start + weeks * rows_a_week, actual, expected, gap, (gap - margin, gap + margin))


def _persistence(residuals: Array, weeks: Array) -> float:
    """Return the lag-one correlation, with Kendall's correction, since a short series understates it."""
    pairs = np.diff(weeks) == 1
    correlation = residuals[1:][pairs] @ residuals[:-1][pairs] / (residuals @ residuals or 1)
    return float(np.clip(correlation + (2 + 4 * correlation) / len(residuals), 0, MOST_PERSISTENCE))


def relative_sizes(outcome: Array, rows: Array, dataset: Dataset) -> Array:
    """Return each region's weekly outcome over its own median and over the median region's, by region and row."""
    weeks = np.unique((rows[-1] - rows) // dataset.rows_in(7), return_inverse=True)[1]
    by_week = outcome[:, rows] @ np.eye(weeks.max() + 1)[weeks]
    usual = np.array([np.median(sold[sold > 0]) if (sold > 0).any() else np.inf for sold in by_week])
    sizes = by_week / usual[:, None]
    typical = np.array([np.median(week[week > 0]) if (week > 0).any() else np.inf for week in sizes.T])
    return (sizes / typical)[:, weeks]


def steady(sizes: Array) -> Array:
    return (sizes > 1 / FAR_OFF) & (sizes < FAR_OFF)
