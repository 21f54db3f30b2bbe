"""A response curve gives what a channel would buy at any amount of spend in the planned period."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from reportgen.arrays import Array
from reportgen.model.interface import MediaEffect

MULTIPLES = np.r_[0, 0.01, 0.04, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1, 1.15, 1.3, 1.6, 2, 2.7, 4, 7, 15, 50, 300, 1e4, 1e7]
# The first axis of a response's totals: all that the spend buys, and the part that comes before the period ends.
WITH_CARRY_OVER, WITHIN_PERIOD = 0, 1
MOST_REMEMBERED = 32
NUDGE = 1e-4  # of an amount, to find the slope there
FIRST_STEP = 0.25  # of typical spend, for a channel that usually spends nothing: some curves are vertical at zero


class MonotoneCurve:
    """This class is a monotone cubic spline through known points and slopes. It stays level past its last point."""

    def __init__(self, amounts: Array, values: Array, slopes: Array) -> None:
        # Fritsch and Carlson's bound on the slopes keeps each piece monotone.
        secants = np.abs(np.diff(values) / np.diff(amounts))
        steepest = 3 * np.minimum(np.r_[secants[0], secants], np.r_[secants, secants[-1]])
        self._spline = CubicHermiteSpline(amounts, values, np.clip(slopes, -steepest, steepest))

    def at(self, amounts: Array | float, derivative: int = 0) -> Array:
        return self._spline(np.clip(amounts, 0, self._spline.x[-1]), derivative)


@dataclass(frozen=True)
class Response:
    """This class holds one channel's response. An amount follows the plan's flighting, and other dates stay as usual.

    A shape is one of the model's candidates for carry-over and saturation. Results by shape are for a return of 1,
    and `effect.estimate` or `effect.draws` turns them into outcomes.
    """

    effect: MediaEffect
    usual: float
    reference: float  # the amount that multiple 1 stands for: usual, or if that is nothing, typical spend in every row
    peak: float  # the busiest row's spend, over the amount
    by_multiple: Callable[[Array], Array]  # see `MediaEffect.response_curve`

    def totals(self, amounts: Array) -> Array:
        """Return what each amount buys, as (2, amounts, shapes), where the 2 are WITH_CARRY_OVER and WITHIN_PERIOD."""
        return self._at_multiples(tuple((np.maximum(amounts, 0) / self.reference).tolist()))

    @cached_property
    def _at_multiples(self) -> Callable[[tuple[float, ...]], Array]:
        """Return what multiples add to no spend. It is cached, since plans ask for many of the same amounts."""
        by_multiple, idle = self.by_multiple, self.by_multiple(np.zeros(1))

        def added(multiples: tuple[float, ...]) -> Array:
            totals = by_multiple(np.array(multiples)) - idle
            totals[:, np.equal(multiples, 0)] = 0  # not even a rounding error
            return totals

        return lru_cache(MOST_REMEMBERED)(added)

    def change(self, amount: float) -> Array:
        """Return the gain from usual spend to this amount, as (2, shapes) like `totals`."""
        return (self.totals(np.array([amount])) - self.totals(np.array([self.usual])))[:, 0]

    def slope(self, below: float = 0, above: float = 0.005) -> Array:
        """Return the marginal return by shape, between these fractions below and above usual spend."""
        if self.usual <= 0:
            below, above = 0, FIRST_STEP
        low, high = self.totals(max(self.usual, 0) + self.reference * np.array([-below, above]))[WITH_CARRY_OVER]
        return (high - low) / (self.reference * (below + above))

    @cached_property
    def curve(self) -> MonotoneCurve:
        """Return the estimated response with its later carry-over, in a form that is quick enough to optimise."""
        return self._smoothed(WITH_CARRY_OVER)

    @cached_property
    def curve_within(self) -> MonotoneCurve:
        return self._smoothed(WITHIN_PERIOD)

    def _smoothed(self, horizon: int) -> MonotoneCurve:
        amounts = MULTIPLES * self.reference
        nudge = NUDGE * np.maximum(amounts, amounts[1])
        values, nudged = self.effect.estimate(self.totals(np.r_[amounts, amounts + nudge]))[horizon].reshape(2, -1)
        return MonotoneCurve(amounts, values, (nudged - values) / nudge)
