"""Short names for the arrays and ranges that are passed around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Interval = tuple[float, float]

ONE_DAY = np.timedelta64(1, "D")
ONE_MONTH = np.timedelta64(1, "M")


def ar1_sum_variance(count: int, autocorrelation: float) -> float:
    """Return the variance of a sum of n consecutive values of an AR(1) process of variance 1: n + 2 Σ (n - k) r^k."""
    lags = np.arange(1, count)
    return float(count + 2 * (count - lags) @ autocorrelation**lags)
