"""The candidate shapes of a channel's effect, and the prior probability of each.

A shape is one gain, one order, one adstock kernel and one saturation curve, and they are numbered in that order. The
gain says how effectiveness varies with time. The order says whether saturation comes after carry-over or before it.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.model.engine.adstock import kernels_for
from reportgen.model.recurring import is_recurring, longest_days
from reportgen.model.spec import CURVES, KERNELS, RECURRING_KERNELS, MediaPrior


@dataclass(frozen=True)
class Shapes:
    """This class lists the candidate shapes, which all of a dataset's channels share."""

    gains: Array  # (gain, 3): the yearly log change, and the powers of demand and of the weekday pattern
    orders: int  # 1 if saturation only comes after carry-over, and otherwise 2
    kernels: Array  # (kernel, lag)
    curves: int
    prior: Array  # (shape,)

    @classmethod
    def straight(cls) -> "Shapes":
        return cls(np.zeros((1, 3)), 1, np.ones((1, 1)), 1, np.ones(1))

    @classmethod
    def for_dataset(cls, dataset: Dataset, media: MediaPrior, has_demand: bool, has_weekdays: bool) -> "Shapes":
        """Return the candidates that the data has room for. The flags say which patterns an effect may follow."""
        changes = {0.0: 1 - media.change_chance}
        if np.ptp(dataset.years(dataset.fitted)) >= media.years_for_change:
            changes |= {sign * media.yearly_change: media.change_chance / 2 for sign in (-1, 1)}
        demands = _off_or_on(media.demand_chance if has_demand else 0)
        weekdays = _off_or_on(media.weekday_chance if has_weekdays else 0)
        orders = _off_or_on(media.saturation_first_chance if dataset.calendar else 0)
        candidates = RECURRING_KERNELS if is_recurring(dataset) else KERNELS
        kernels, kernel_prior = kernels_for(candidates, longest_days(dataset), dataset.days_per_row)
        chances = [np.array([*each.values()]) for each in (changes, demands, weekdays, orders)]
        prior = reduce(np.kron, [*chances, kernel_prior, np.array([curve.weight for curve in CURVES])])
        gains = np.array([*product(changes, demands, weekdays)])
        return cls(gains, len(orders), kernels, len(CURVES), prior / prior.sum())

    @property
    def lags(self) -> int:
        return int(self.kernels.shape[1])

    def by_kernel(self, weights: Array) -> Array:
        """Return weights over shapes, summed to weights over kernels."""
        return weights.reshape(-1, len(self.kernels), self.curves).sum(axis=(0, 2))

    def mean_lag(self, weights: Array) -> float:
        """Return the mean lag in rows, under these weights over shapes."""
        return float(self.by_kernel(weights) @ self.kernels @ np.arange(self.lags))


def _off_or_on(chance: float) -> dict[float, float]:
    return {0: 1 - chance, 1: chance} if chance else {0: 1}
