"""What a channel would buy at any amount in the planned period."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from reportgen.arrays import Array
from reportgen.model.effect import MediaEffect
from reportgen.model.media import MediaColumns

MULTIPLES = np.r_[0, 0.01, 0.04, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1, 1.15, 1.3, 1.6, 2, 2.7, 4, 7, 15, 50, 300, 1e4, 1e7]
NUDGE = 1e-4  # of an amount, to find the slope there
FIRST_STEP = 0.25  # of typical spend, for a channel that usually spends nothing: some curves are vertical at zero


@dataclass(frozen=True)
class Response:
    """Any amount is spread over the period in the channel's usual rhythm, and other dates keep their usual spend."""

    effect: MediaEffect
    usual: float
    reference: float  # the amount that `columns` is for: usual, or if that is nothing, typical spend in every row
    peak: float  # the busiest row's spend, over the amount
    columns: MediaColumns
    idle_stocks: Array  # the columns' adstock with nothing spent in the period
    shares: Array  # two lines of row weights: for all that the spend buys, and for the period itself

    def totals(self, amounts: Array) -> Array:
        """Amount by shape, what a return of 1 would buy: first with what carries over, then within the period."""
        multiples = np.r_[0, np.maximum(amounts, 0) / self.reference]
        totals = self.columns.totals_along(self.idle_stocks, multiples, self.shares)
        return totals[:, 1:] - totals[:, :1]

    def change(self, amount: float) -> Array:
        """From usual to this amount, by shape: with what carries over, and within the period."""
        totals = self.totals(np.array([self.usual, amount]))
        return totals[:, 1] - totals[:, 0]

    def slope(self, below: float = 0, above: float = 0.005) -> Array:
        """By shape, the outcome per extra unit of spend, between shares of the usual amount below and above it."""
        if self.usual <= 0:
            below, above = 0, FIRST_STEP
        low, high = self.totals(max(self.usual, 0) + self.reference * np.array([-below, above]))[0]
        return (high - low) / (self.reference * (below + above))

    @cached_property
    def curves(self) -> list[CubicHermiteSpline]:
        """The estimate as smooth functions, which are quick enough to optimise: with carry-over, and within."""
        amounts = MULTIPLES * self.reference
        nudge = NUDGE * np.maximum(amounts, amounts[1])
        both = self.effect.estimate(self.totals(np.r_[amounts, amounts + nudge])).reshape(2, 2, -1)
        return [_monotone(amounts, values, (nudged - values) / nudge) for values, nudged in both]


def _monotone(amounts: Array, values: Array, slopes: Array) -> CubicHermiteSpline:
    """Fritsch and Carlson's bound on the slopes keeps each piece monotone."""
    secants = np.abs(np.diff(values) / np.diff(amounts))
    steepest = 3 * np.minimum(np.r_[secants[0], secants], np.r_[secants, secants[-1]])
    return CubicHermiteSpline(amounts, values, np.clip(slopes, -steepest, steepest))
