"""Short names for the arrays and ranges that are passed around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Interval = tuple[float, float]

ONE_DAY = np.timedelta64(1, "D")
ONE_MONTH = np.timedelta64(1, "M")


def ar1_sum_variance(count: int, autocorrelation: float, share: float = 1.0) -> float:
    """Return the variance of a sum of n consecutive values of variance 1, which is n + 2 × share × Σ (n - k) r^k.

    This `share` of the variance is an AR(1) process with autocorrelation r, and the rest is white noise.
    """
    lags = np.arange(1, count)
    return float(count + 2 * share * (count - lags) @ autocorrelation**lags)
