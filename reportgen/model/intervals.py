"""The two kinds of 95% range that are taken from posterior draws."""

import numpy as np

from reportgen.arrays import Array, Interval


def highest_density_interval(draws: Array, estimate: float) -> Interval:
    """Return the shortest range that holds 95% of the draws, stretched if need be to hold the estimate."""
    ordered = np.sort(draws)
    inside = int(0.95 * len(draws))
    start = int(np.argmin(ordered[inside:] - ordered[:-inside]))
    return min(float(ordered[start]), estimate) + 0.0, max(float(ordered[start + inside]), estimate)


def interval_from_zero(draws: Array, estimate: float) -> Interval:
    """Return a range that holds zero and 95% of the draws. It is one-sided if all the draws have one sign."""
    ordered = np.sort(draws)
    tails = (0, 0.95) if ordered[0] >= 0 else (0.05, 1) if ordered[-1] <= 0 else (0.025, 0.975)
    low, high = np.interp(tails, np.linspace(0, 1, len(ordered)), ordered).tolist()  # np.quantile, but quicker
    return min(low, estimate, 0.0) + 0.0, max(high, estimate, 0.0)
