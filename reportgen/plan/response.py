"""What a channel would buy at any amount, over one more period like the reported one."""

from functools import cached_property

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from reportgen.arrays import Array
from reportgen.dataset.dataset import Window
from reportgen.model.effect import Model
from reportgen.model.predict import Contribution, predict

MULTIPLES = np.r_[0, 0.01, 0.04, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1, 1.15, 1.3, 1.6, 2, 2.7, 4, 7, 15, 50, 300, 1e4, 1e7]
NUDGE = 1e-4  # of an amount, to find the slope there
FIRST_STEP = 0.25  # of typical spend, for a channel that spent nothing: some curves are vertical at zero


class Response:
    """The amount is spread over the period as the channel's spend was."""

    def __init__(self, contribution: Contribution, current: float, pattern: Array, length: float) -> None:
        """`length` is the period's, as a share of its rows' full length."""
        self.effect = contribution.effect
        self.current = current
        self.reference = current if current > 0 else float(pattern.sum()) * length
        self.peak = float(pattern.max() / (pattern.sum() * length))  # the busiest row's share of the amount
        self._columns = contribution.columns
        self._pattern_amount = float(pattern.sum()) * length
        self._length = length

    def by_shape(self, amounts: Array) -> Array:
        """Amount by shape, what a return of 1 would buy."""
        return self._columns.totals_at(np.maximum(amounts, 0) / self._pattern_amount) * self._length

    def slope(self, below: float = 0, above: float = 0.005) -> Array:
        """By shape, the outcome per extra unit of spend, between shares of the present amount below and above it."""
        if self.current <= 0:
            below, above = 0, FIRST_STEP
        low, high = self.by_shape(max(self.current, 0) + self.reference * np.array([-below, above]))
        return (high - low) / (self.reference * (below + above))

    @cached_property
    def curve(self) -> CubicHermiteSpline:
        """The estimate as a smooth function of the amount, which is quick enough to optimise."""
        amounts = MULTIPLES * self.reference
        nudge = NUDGE * np.maximum(amounts, amounts[1])
        values, nudged = self.effect.estimate(self.by_shape(np.r_[amounts, amounts + nudge])).reshape(2, -1)
        secants = np.abs(np.diff(values) / np.diff(amounts))
        # Fritsch and Carlson's bound keeps each piece monotone.
        steepest = 3 * np.minimum(np.r_[secants[0], secants], np.r_[secants, secants[-1]])
        return CubicHermiteSpline(amounts, values, np.clip((nudged - values) / nudge, -steepest, steepest))


def responses(model: Model, window: Window) -> dict[int, Response]:
    """For each channel that is estimated on its own.

    The period is treated as repeating, so that what its spend buys after it ends is counted.
    """
    span = np.arange(window.rows[-1] - len(window.rows), window.rows[-1]) + 1
    patterns, paths = {}, {}
    for effect in model.effects:
        transform = effect.transform
        pattern = np.maximum(transform.exposure[window.rows], 0)
        if window.cost[list(effect.channels)].sum() <= 0 or not pattern.any():
            pattern = transform.typical * transform.size(span)
        patterns[effect.channels] = pattern
        paths[effect.channels] = np.resize(pattern[::-1], len(span) + transform.shapes.lags)[::-1]
    length = float(window.shares.mean())
    return {
        channels[0]: Response(contribution, float(window.cost[channels[0]]), patterns[channels], length)
        for contribution in predict(model, span, paths).contributions
        if len(channels := contribution.effect.channels) == 1
    }
