"""Seeded refits that weigh every channel's shapes and return by how well they explain the outcome.

This is Metropolis-within-Gibbs, with all chains advanced at once as arrays. Returns are in units where 1 means
that the whole budget at that return would buy the whole outcome, so the unit of money plays no part.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import beta

from reportgen.arrays import Array

SEED = 0
NO_EFFECT_ODDS = (1.0, 6.0)  # Beta prior on the share of channels that do nothing
RETURN_SPREAD = 0.6  # of log returns around their common level
TYPICAL_LEVEL, LEVEL_SPREAD = 0.25, 0.6  # marketing's share of the outcome, and the spread of its log
NO_BASE_PENALTY = 10  # log odds against a base of zero; four times this is the most, so strong data gets past it
TAIL = 8  # Student-t degrees of freedom in both priors, so that clear data overrules them
STUDENT_AREA = np.sqrt(TAIL) * beta(0.5, TAIL / 2)


@dataclass(frozen=True)
class Effort:
    chains: int
    warm_up: int
    kept: int

    @property
    def draws(self) -> int:
        return self.chains * self.kept


THOROUGH = Effort(chains=48, warm_up=10, kept=25)
QUICK = Effort(chains=12, warm_up=6, kept=6)


@dataclass(frozen=True)
class Draws:
    shapes: Array  # draw by channel: the number of the shape chosen
    returns: Array  # draw by channel


def sample(outcome: Array, candidates: list[Array], prior: Array, shares: Array, freedom: int, effort: Effort) -> Draws:
    """Draw shapes and returns.

    The baseline is already taken out of `outcome` and `candidates` (shape by row). `shares` are of the whole spend.
    """
    chains = _Chains(outcome, candidates, prior, shares, freedom, effort.chains)
    shapes, returns = [], []
    for sweep in range(effort.warm_up + effort.kept):
        chains.sweep()
        if sweep >= effort.warm_up:
            shapes.append(chains.shapes.copy())
            returns.append(chains.returns.copy())
    return Draws(np.concatenate(shapes), np.concatenate(returns))


def _log_student(value: Array, spread: float) -> Array:
    return -(TAIL + 1) / 2 * np.log1p((value / spread) ** 2 / TAIL)


def _log_return_prior(returns: Array, level: Array) -> Array:
    """Log density of a working channel's return; minus infinity unless it is positive."""
    log_return = np.log(np.where(returns > 0, returns, 1.0))
    density = (
        _log_student(log_return - np.log(level), RETURN_SPREAD) - log_return - np.log(STUDENT_AREA * RETURN_SPREAD)
    )
    return np.where(returns > 0, density, -np.inf)


def _log_level_prior(level: Array) -> Array:
    return _log_student(np.log(level / TYPICAL_LEVEL), LEVEL_SPREAD)


def _log_base_prior(marketing_share: Array) -> Array:
    """Marketing is unlikely to buy nearly all of the outcome, and cannot buy more."""
    if marketing_share.max() <= 0.8:
        return np.zeros_like(marketing_share)
    return -NO_BASE_PENALTY * np.clip((marketing_share - 0.8) / 0.2, 0, 2) ** 2


class _Chains:
    def __init__(
        self, outcome: Array, candidates: list[Array], prior: Array, shares: Array, freedom: int, count: int
    ) -> None:
        self.shares = shares
        self.rng = np.random.default_rng(SEED)
        self.outcome, self.candidates, self.freedom, self.count = outcome, candidates, freedom, count
        self.log_prior = np.log(prior)
        self.energies = [np.einsum("kn,kn->k", shapes, shapes) for shapes in candidates]
        self.shapes = self.rng.choice(len(prior), (count, len(candidates)), p=prior)
        self.columns = np.stack([shapes[chosen] for shapes, chosen in zip(candidates, self.shapes.T, strict=True)], 1)
        gram = self.columns @ self.columns.transpose(0, 2, 1)
        ridge = np.eye(len(candidates)) * (outcome @ outcome / freedom + 1e-12)
        start = np.linalg.solve(gram + ridge, (self.columns @ outcome)[..., None])[..., 0]
        self.returns = np.maximum(start, 0)
        self.level = np.abs(start).mean(axis=1) + 1e-9
        self.variance = np.ones(count)

    def sweep(self) -> None:
        residuals = self.outcome - np.einsum("rc,rcn->rn", self.returns, self.columns)
        squares = np.einsum("rn,rn->r", residuals, residuals) + 1e-24
        self.variance = squares / self.rng.chisquare(self.freedom, self.count)
        idle = (self.returns == 0).sum(axis=1)
        no_effect = self.rng.beta(NO_EFFECT_ODDS[0] + idle, NO_EFFECT_ODDS[1] + len(self.candidates) - idle)
        for channel in range(len(self.candidates)):
            residuals += self.returns[:, channel, None] * self.columns[:, channel]
            self._redraw_channel(channel, residuals, no_effect)
            residuals -= self.returns[:, channel, None] * self.columns[:, channel]
        self._move_together()

    def _redraw_channel(self, channel: int, residuals: Array, no_effect: Array) -> None:
        """Propose a shape and return from least squares under a normal stand-in prior, then correct for it."""
        rng, chains = self.rng, np.arange(self.count)
        centre, spread = self.level, self.level * rng.choice([1.0, 1.0, 3.0, 20.0], self.count)
        precision = self.energies[channel] / self.variance[:, None] + spread[:, None] ** -2
        pull = (residuals / self.variance[:, None]) @ self.candidates[channel].T + (centre / spread**2)[:, None]
        means, share = pull / precision, self.shares[channel]
        others = self.returns @ self.shares - self.returns[:, channel] * share
        leaning = _log_base_prior(others[:, None] + means * share)
        score = self.log_prior + pull * means / 2 + leaning
        best = score.max(axis=1)
        running = np.cumsum(np.exp(np.maximum(score - best[:, None], -60)) / np.sqrt(precision), axis=1)
        shape = (running < rng.random(self.count)[:, None] * running[:, -1:]).sum(axis=1)
        log_odds = best + np.log(running[:, -1] * (1 - no_effect) / (spread * no_effect)) - (centre / spread) ** 2 / 2
        works = rng.logistic(size=self.count) < log_odds
        proposed = works * (means[chains, shape] + rng.normal(size=self.count) / np.sqrt(precision[chains, shape]))

        both = np.array([proposed, self.returns[:, channel]])
        stand_in = -(((both - centre) / spread) ** 2) / 2 - np.log(np.sqrt(2 * np.pi) * spread)
        stand_in += leaning[chains, [shape, self.shapes[:, channel]]]
        correction = np.where(both == 0, 0, _log_return_prior(both, self.level) - stand_in)
        new, old = correction + _log_base_prior(others + both * share)
        accept = self._accept(new - old)
        self.returns[accept, channel] = proposed[accept]
        self.shapes[accept, channel] = shape[accept]
        self.columns[accept, channel] = self.candidates[channel][shape[accept]]

    def _move_together(self) -> None:
        """Move all returns and their level at once, which one-at-a-time steps do slowly when channels overlap."""
        rng, works = self.rng, self.returns > 0
        gram = self.columns @ self.columns.transpose(0, 2, 1) / self.variance[:, None, None]
        pull = self.columns @ self.outcome / self.variance[:, None]

        def log_posterior(returns: Array, level: Array) -> Array:
            fit = np.einsum("rc,rc->r", returns, pull - np.einsum("rcd,rd->rc", gram, returns) / 2)
            prior = np.where(works, _log_return_prior(returns, level[:, None]), 0).sum(axis=1)
            return fit + prior + _log_level_prior(level) + _log_base_prior(returns @ self.shares)

        def step(returns: Array, level: Array, log_jacobian: Array | float = 0.0) -> None:
            proposed = log_posterior(returns, level)
            accept = self._accept(proposed - current + log_jacobian)
            self.returns[accept], self.level[accept], current[accept] = returns[accept], level[accept], proposed[accept]

        current = log_posterior(self.returns, self.level)
        width = gram.shape[1]
        precision = gram * (works[:, :, None] & works[:, None, :])
        precision += np.eye(width) * (self.level[:, None] ** -2 + 1e-12 * np.einsum("rcc->rc", gram))[:, None, :]
        root = np.linalg.cholesky(precision).transpose(0, 2, 1)
        for jump in np.linalg.solve(root, rng.normal(size=(self.count, width, 2))).transpose(2, 0, 1):
            step(self.returns + works * jump * 1.7 / np.sqrt(width), self.level)
        step(self.returns, self.level * np.exp(rng.normal(0, 0.6, self.count)))
        stretch = np.exp(rng.normal(0, 0.4, self.count))
        step(self.returns * stretch[:, None], self.level * stretch, works.sum(axis=1) * np.log(stretch))

    def _accept(self, log_ratio: Array) -> Array:
        return -self.rng.exponential(size=self.count) < log_ratio
