"""A synthetic control: the weighted sum of control regions that best tracked the treated regions before.

    treated[t] / total[t] = a + sum over regions of b[i] × share[i, t] + error[t]

`total` is the control regions' outcome, and `share` is each one's part of it. A ridge penalty draws b towards zero,
which weights regions by their size. The errors are AR(1) plus white noise, so the latest weeks count most. With a and
b integrated out this is a Gaussian process, and one Cholesky factor gives the forecast from every origin. See
Rasmussen and Williams, "Gaussian Processes for Machine Learning" (2006), section 2.2.

The constants fix only the errors' pattern. Their size comes from placebo tests, in `measure.py`.
"""

from functools import cached_property

import numpy as np
import scipy  # its parts load on first use, which spares `check` their time

from reportgen.arrays import Array
from reportgen.model.spec import GEO_AUTOCORRELATION, GEO_PERSISTENT_SHARE

LEVEL_VARIANCE = 100  # the prior on a is nearly flat


def error_covariance(weeks: Array) -> Array:
    """Return the covariance of a + error between points at these times, which are counted in weeks."""
    apart = np.abs(np.subtract.outer(weeks, weeks))
    persistent = GEO_PERSISTENT_SHARE * GEO_AUTOCORRELATION**apart
    return persistent + (1 - GEO_PERSISTENT_SHARE) * np.eye(len(weeks)) + LEVEL_VARIANCE


class SyntheticControl:
    """This class is fitted on the first `before` weeks, and forecasts the others."""

    def __init__(self, treated: Array, controls: Array, before: int, covariance: Array) -> None:
        """`treated` is (week,), `controls` is (region, week), and `covariance` comes from `error_covariance`."""
        self._before = before
        total = controls.sum(axis=0)
        total = np.maximum(total, 1e-9 * total.max())
        self._usual = total * treated[:before].sum() / total[:before].sum()

        # A region's share varies with the root of its size, so this scaling gives each region its due.
        sizes = controls[:, :before].sum(axis=1, keepdims=True) / total[:before].sum()
        departures = (controls / total - sizes) / np.sqrt(np.maximum(sizes, 1e-12)) * (sizes > 0)
        # Under the prior, the weights explain as much variance as the errors do.
        departures /= np.sqrt(np.sum(departures[:, :before] ** 2) / before + 1e-18)
        self._root = np.linalg.cholesky(covariance + departures.T @ departures)
        self._innovations = scipy.linalg.solve_triangular(
            self._root, treated / self._usual - 1, lower=True, check_finite=False
        )

    @cached_property
    def expected(self) -> Array:
        """Return the treated regions' expected outcome by week: one week ahead at first, and then the forecast."""
        known = self._innovations * (np.arange(len(self._usual)) < self._before)
        return self._usual * (1 + np.tril(self._root, -1) @ known)

    @property
    def spreads(self) -> Array:
        """Return the standard deviation of the forecast's running total, by week, if the errors' variance were 1."""
        during = slice(self._before, None)
        return np.linalg.norm(np.cumsum(self._usual[during, None] * self._root[during, during], axis=0), axis=1)

    def score(self, start: int, stop: int) -> float:
        """Return the error of forecasting these weeks' total from the weeks before them, over its spread."""
        loadings = self._usual[start:stop] @ self._root[start:stop, start:stop]
        return float(loadings @ self._innovations[start:stop] / np.linalg.norm(loadings))
