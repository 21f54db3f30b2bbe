"""The prior on returns as a density, in the sampler's units.

There, the whole budget at a return of 1 would buy the whole outcome, so the unit of money plays no part.
"""

from dataclasses import dataclass, field, replace
from math import lgamma, log, pi

import numpy as np
from scipy.special import ndtri

from reportgen.arrays import Array
from reportgen.model.spec import ReturnPrior


@dataclass(frozen=True)
class Prior:
    """This class is a hierarchical prior on the returns, in which each may also be exactly zero (spike and slab)."""

    spec: ReturnPrior
    level: float  # the median of the channels' common level
    level_spread: float
    cost_shares: Array  # by channel
    shapes: Array  # each candidate shape's probability
    expected: dict[int, tuple[float, float]] = field(default_factory=dict)  # the team's own mean and spread
    working: frozenset[int] = frozenset()  # channels that are known to have some effect

    @classmethod
    def of(cls, spec: ReturnPrior, cost_over_outcome: float | None, cost_shares: Array, shapes: Array) -> "Prior":
        """Return the prior. `cost_over_outcome` is None if the outcome is not money, as no return is typical then."""
        if cost_over_outcome is None:
            return cls(spec, spec.typical_share, spec.share_spread, cost_shares, shapes)
        return cls(spec, spec.typical_return * cost_over_outcome, spec.return_spread, cost_shares, shapes)

    def expecting(self, ranges: dict[int, Array]) -> "Prior":
        """Return the prior with the team's own 90% ranges, by channel. Each becomes a normal cut off at zero."""
        margin = float(ndtri(0.95))
        expected = {at: (ends.mean(), np.ptp(ends) / (2 * margin)) for at, ends in ranges.items()}
        return replace(self, expected=expected)

    def draw_returns(self, channel: int, level: Array, count: int, rng: np.random.Generator) -> Array:
        """Return this many draws of a working channel's return. `level` is (chain, 1), and chains share the draws."""
        if channel in self.expected:
            return rng.normal(*self.expected[channel], count)
        return level * np.exp(self.spec.channel_spread * rng.standard_t(self.spec.channel_tails, count))

    def log_channel_density(self, channel: int, returns: Array, level: Array) -> Array:
        """Return the log density of one channel's returns, under the team's own range if it has one."""
        if channel not in self.expected:
            return self.log_return_density(returns, level)
        mean, spread = self.expected[channel]
        density = -(((returns - mean) / spread) ** 2) / 2 - np.log(np.sqrt(2 * np.pi) * spread)
        return np.where(returns > 0, density, -np.inf)

    def log_densities(self, returns: Array, level: Array) -> Array:
        """Return the log density of each return. Both are (..., channel), and `level` is (...)."""
        densities = self.log_return_density(returns, level[..., None])
        for channel in self.expected:
            densities[..., channel] = self.log_channel_density(channel, returns[..., channel], level)
        return densities

    def log_return_density(self, returns: Array, level: Array) -> Array:
        """Return the log density of a working channel's return, which is minus infinity unless that is positive."""
        logs = np.log(np.where(returns > 0, returns, 1.0))
        density = _log_student(logs - np.log(level), self.spec.channel_spread, self.spec.channel_tails) - logs
        return np.where(returns > 0, density, -np.inf)

    def log_odds_of_working(self, channel: int, returns: Array) -> Array:
        """Return, by chain, the log odds that a channel works, given how many others do. Its own return must be 0."""
        if channel in self.expected or channel in self.working:
            return np.full(len(returns), np.inf)
        working = (returns > 0).sum(axis=1)
        idle_weight, working_weight = self.spec.no_effect
        return np.log((working_weight + working) / (idle_weight + returns.shape[1] - 1 - working))

    def log_level_density(self, level: Array) -> Array:
        """Return the log density of the level's logarithm."""
        return _log_student(np.log(level / self.level), self.level_spread, self.spec.level_tails)

    def log_total_penalty(self, share: Array) -> Array:
        """Return the log penalty on marketing's share of the outcome, which is unlikely to be nearly all of it."""
        overshoot = (share - self.spec.unlikely_share) / (1 - self.spec.unlikely_share)
        return -self.spec.no_base_penalty * np.maximum(overshoot, 0) ** 2


def _log_student(value: Array, spread: float, tails: float) -> Array:
    log_area = log(spread * (pi * tails) ** 0.5) + lgamma(tails / 2) - lgamma((tails + 1) / 2)
    return -(tails + 1) / 2 * np.log1p(value**2 / (spread**2 * tails)) - log_area
