"""The ways a channel's spend might turn into sales: every carry-over pattern crossed with every curve."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import toeplitz

from reportgen.arrays import Array

LONGEST_CARRY_OVER_DAYS = 182
# (mean delay in weeks, prior weight) of effects that are strongest at once and then fade.
FADING = ((0, 0.8), (0.2, 1.0), (0.45, 1.0), (0.8, 1.0), (1.4, 1.0), (2.4, 0.8), (4.2, 0.15), (8, 0.02))
# (peak in weeks, spread in weeks, prior weight) of effects that build up first.
DELAYED = ((1, 0.7, 0.6), (1, 1.1, 0.6), (1, 1.7, 0.5), (2, 2.2, 0.15), (4, 3, 0.03))
# (exponent, prior weight) of effects that are mostly quick but have a long tail.
LONG_TAILED = ((1.6, 0.2),)


def _power(exponent: float) -> Callable[[Array], Array]:
    return lambda stock: stock**exponent


def _hill(knee: float, steepness: int = 1) -> Callable[[Array], Array]:
    return lambda stock: 1 - 1 / (1 + (stock / knee) ** steepness)


def _ceiling(knee: float) -> Callable[[Array], Array]:
    return lambda stock: -np.expm1(-stock / knee)


# (curve, prior weight). Knees are in multiples of the channel's typical spend. The straight line comes first.
CURVES = (
    (_power(1), 2.4),
    (_power(0.8), 0.6),
    (_power(0.62), 1.6),
    (_power(0.45), 0.25),
    (_hill(0.35), 0.1),
    (_hill(0.8), 0.8),
    (_hill(1.8), 1.6),
    (_ceiling(0.65), 0.4),
    (_ceiling(1.2), 1.0),
    (_ceiling(2.3), 1.2),
    (_hill(0.65, 2), 0.4),
    (_hill(1.15, 2), 0.9),
    (_hill(2.0, 2), 1.0),
    (_hill(1.3, 3), 0.25),
)


@dataclass(frozen=True)
class Shapes:
    """Candidate shapes, numbered pattern by pattern and within a pattern curve by curve."""

    patterns: Array  # pattern by lag; each sums to 1
    curve_count: int
    prior: Array

    def stocks(self, spend: Array, before: Array) -> Array:
        """Spend still at work in each row, pattern by row. `before` is the spend of the preceding rows."""
        lags = self.patterns.shape[1]
        lagged = toeplitz(np.r_[spend[0], before[::-1][: lags - 1]], spend)
        return np.maximum(self.patterns @ lagged, 0)

    def bend(self, stocks: Array) -> Array:
        """Apply every curve to stocks (pattern by anything), giving shape by anything."""
        bent = np.stack([curve(stocks) for curve, _ in CURVES[: self.curve_count]], axis=1)
        return bent.reshape(-1, *stocks.shape[1:])

    @property
    def lags(self) -> int:
        return int(self.patterns.shape[1])

    @property
    def delays(self) -> Array:
        """Each shape's mean delay, in rows."""
        return np.repeat(self.patterns @ np.arange(self.lags), self.curve_count)


@cache
def candidate_shapes(days_per_row: float | None, bends: bool) -> Shapes:
    """The shapes to weigh. With no `days_per_row` there is no carry-over."""
    patterns, pattern_prior = _patterns(days_per_row) if days_per_row else (np.ones((1, 1)), np.ones(1))
    curve_prior = [weight for _, weight in CURVES] if bends else [1.0]
    prior = np.outer(pattern_prior, curve_prior).ravel()
    return Shapes(patterns, len(curve_prior), prior / prior.sum())


def _patterns(days_per_row: float) -> tuple[Array, Array]:
    lag = np.arange(round(LONGEST_CARRY_OVER_DAYS / days_per_row))
    weeks_per_row = days_per_row / 7
    fading = [(delay / (delay + weeks_per_row)) ** lag for delay, _ in FADING]
    delayed = [np.exp(-(((lag * weeks_per_row - peak) / spread) ** 2) / 2) for peak, spread, _ in DELAYED]
    long_tailed = [(1 + lag * weeks_per_row) ** -exponent for exponent, _ in LONG_TAILED]
    patterns = np.array(fading + delayed + long_tailed)
    return patterns / patterns.sum(axis=1, keepdims=True), np.array(
        [entry[-1] for entry in FADING + DELAYED + LONG_TAILED]
    )
