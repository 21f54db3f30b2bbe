"""Posterior draws of every channel's shape and return, by Metropolis-within-Gibbs.

    outcome = sum over channels of return × column[shape] + error
    error ~ N(0, variance),  p(variance) ∝ 1 / variance

The baseline is already integrated out. All chains advance at once, as arrays.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from reportgen.arrays import Array
from reportgen.model.engine.calibration import LiftLikelihood
from reportgen.model.engine.prior import Prior
from reportgen.model.spec import SamplerSettings

PROPOSAL_WIDTHS = np.array([0.8, 0.8, 2.0, 20.0])  # the proposal prior's spreads, in multiples of the level
TILT_STRENGTHS = (0, 0.5, 1, 1)
JUMP = 1.9  # a joint step's size, in posterior standard deviations over the root of the number of channels
LEVEL_JUMP = 0.5
STRETCHES = (0.6, 1.6)  # the sizes of steps that scale all returns and their level, in the level's prior spreads
LEAST_LOG_WEIGHT = -60  # below this, exp is slow and the weight is nothing


@dataclass(frozen=True)
class Likelihood:
    """This class holds the inner products that the posterior depends on. Each channel has its own small basis."""

    coordinates: Array  # (channel, shape, direction)
    gram: Array  # (channel, direction, channel, direction)
    cross: Array  # (channel, direction): the inner products with the outcome
    outcome_squares: float
    degrees_of_freedom: int
    lifts: LiftLikelihood | None = None

    @classmethod
    def of(cls, coordinates: Array, products: Array, degrees_of_freedom: int) -> "Likelihood":
        """Return the likelihood, from the inner products between every channel's directions and then the outcome."""
        shape = coordinates.shape[::2]
        gram = products[:-1, :-1].reshape(*shape, *shape)
        return cls(coordinates, gram, products[-1, :-1].reshape(shape), float(products[-1, -1]), degrees_of_freedom)

    def free_of(self, channel: int, weights: Array) -> "Likelihood":
        """Return the likelihood in which the rows say nothing of a channel, as a free term has taken its place.

        That term is the mix of the channel's columns that `weights` gives.
        """
        column = weights @ self.coordinates[channel]
        overlaps = self.gram[:, :, channel] @ column
        squared_norm = column @ overlaps[channel]
        if squared_norm <= 0:
            return self
        explained = column @ self.cross[channel]
        gram = self.gram - np.multiply.outer(overlaps, overlaps) / squared_norm
        cross = self.cross - overlaps * explained / squared_norm
        gram[channel] = 0
        gram[:, :, channel] = 0
        cross[channel] = 0
        return replace(self, gram=gram, cross=cross, outcome_squares=self.outcome_squares - explained**2 / squared_norm)


@dataclass(frozen=True)
class Posterior:
    shapes: Array  # (draw, channel): the number of the shape
    returns: Array  # (draw, channel)
    r_hat: Array  # by channel
    resolution: Array  # by channel, about the standard error of its return


def sample(likelihood: Likelihood, prior: Prior, effort: SamplerSettings, seed: int) -> Posterior:
    """Return the draws. While the chains disagree the run doubles, and the same share of its end is kept."""
    chains = _Chains(likelihood, prior, effort.chains, np.random.default_rng(seed))
    states: list[tuple[Array, Array]] = []
    for extension in range(effort.most_extensions + 1):
        while len(states) < (effort.warm_up + effort.kept) * 2**extension:
            chains.sweep()
            states.append((chains.shapes.copy(), chains.returns.copy()))
        shapes, returns = (np.array(each) for each in zip(*states[-effort.kept * 2**extension :], strict=True))
        r_hat = split_r_hat(returns)
        if r_hat.max() <= effort.most_r_hat:
            break
    return Posterior(np.concatenate(shapes), np.concatenate(returns), r_hat, chains.resolution)


def split_r_hat(draws: Array) -> Array:
    """Return each channel's split R-hat, from draws of (sweep, chain, channel). It uses ranks, as tails are long.

    See Gelman and others, "Bayesian Data Analysis", third edition, section 11.4.
    """
    half = len(draws) // 2
    halves = np.concatenate([draws[:half], draws[-half:]], axis=1)
    by_channel = halves.reshape(-1, halves.shape[2]).T
    ranks = np.array([np.searchsorted(np.sort(each), each) for each in by_channel]).T.reshape(halves.shape)
    within = ranks.var(axis=0, ddof=1).mean(axis=0)
    between = ranks.mean(axis=0).var(axis=0, ddof=1)
    return np.sqrt(np.maximum((half - 1) / half + between / np.maximum(within, 1), 1))


class _Chains:
    def __init__(self, likelihood: Likelihood, prior: Prior, count: int, rng: np.random.Generator) -> None:
        self.likelihood = likelihood
        self.prior = prior
        self.count = count
        self.rng = rng
        self.channels = np.arange(len(likelihood.coordinates))
        own_grams = likelihood.gram[self.channels, :, self.channels]
        self.squared_norms = np.maximum(np.sum(likelihood.coordinates @ own_grams * likelihood.coordinates, axis=2), 0)
        self.log_shape_prior = np.log(prior.shapes)
        self.cumulative_prior = np.cumsum(prior.shapes)[:-1]

        # Chains start apart: each from its own shapes, at the returns that least squares gives those.
        self.shapes = rng.choice(len(prior.shapes), (count, len(self.channels)), p=prior.shapes)
        self._multiply_out()
        ridge = np.eye(len(self.channels)) * (likelihood.outcome_squares / likelihood.degrees_of_freedom + 1e-12)
        start = np.linalg.solve(self.gram + ridge, self.cross[..., None])[..., 0]
        self.returns = np.maximum(start, 0)
        for channel, (mean, _) in prior.expected.items():
            self.returns[:, channel] = mean
        self.returns /= np.maximum(self.returns @ prior.cost_shares / prior.spec.unlikely_share, 1)[:, None]
        self.level = np.sqrt(prior.level * (np.abs(start).mean(axis=1) + 1e-9))
        self.variance = np.ones(count)

    @property
    def resolution(self) -> Array:
        precisions = self.squared_norms / self.variance.mean()
        if self.likelihood.lifts:
            precisions = precisions + self.likelihood.lifts.precision
        return (precisions @ self.prior.shapes + 1e-300) ** -0.5

    def _multiply_out(self) -> None:
        """Compute the inner products of each chain's present columns, with one another and with the outcome."""
        likelihood = self.likelihood
        self.columns = likelihood.coordinates[self.channels, self.shapes]
        channels, directions = likelihood.cross.shape
        halfway = self.columns.transpose(1, 0, 2) @ likelihood.gram.reshape(channels, directions, -1)
        self.gram = np.einsum("cred,red->rce", halfway.reshape(channels, *self.columns.shape), self.columns)
        self.cross = np.einsum("rcd,cd->rc", self.columns, likelihood.cross)

    def _explained(self, returns: Array) -> Array:
        """Return the fall in each chain's sum of squares that these returns (chain, channel) give."""
        return np.einsum("rc,rc->r", returns, 2 * self.cross - np.einsum("rcd,rd->rc", self.gram, returns))

    def sweep(self) -> None:
        """Update the noise variance, then each channel in turn, and then all the returns together."""
        total, rng = self.likelihood.outcome_squares, self.rng
        squares = np.maximum(total - self._explained(self.returns), 1e-13 * total + 1e-24)
        self.variance = squares / rng.chisquare(self.likelihood.degrees_of_freedom, self.count)
        for channel in self.channels.tolist():
            self._redraw(channel)
        self._multiply_out()
        self._move_together()

    def _redraw(self, channel: int) -> None:
        """Propose a channel's shape and return from their posterior under a normal prior, then correct for it."""
        rng, chains, share = self.rng, np.arange(self.count), self.prior.cost_shares[channel]
        present = self.returns[:, channel].copy()
        self.returns[:, channel] = 0
        others_share = self.returns @ self.prior.cost_shares
        centre = self.level
        spread = centre * PROPOSAL_WIDTHS[rng.integers(len(PROPOSAL_WIDTHS), size=self.count)]
        if channel in self.prior.expected:
            centre, spread = (np.full(self.count, each) for each in self.prior.expected[channel])
        scores, deviations = self._conditional(channel, centre, spread)

        tilt = self._tilt(scores * deviations, others_share, share)
        shape, log_weight = self._choose_shape(scores, deviations, tilt)
        log_weight -= np.log(spread) + (centre / spread) ** 2 / 2
        works = rng.logistic(size=self.count) < self.prior.log_odds_of_working(channel, self.returns) + log_weight
        shapes = np.array([shape, self.shapes[:, channel]])
        score = scores[chains, shapes]
        log_positive = log_ndtr(score)
        above_zero = score[0] - ndtri_exp(log_positive[0] - rng.exponential(size=self.count))
        proposed = works * np.maximum(above_zero, 0) * deviations[chains, shape]

        returns = np.array([proposed, present])
        log_proposal = -(((returns - centre) / spread) ** 2) / 2 - np.log(np.sqrt(2 * np.pi) * spread)
        log_proposal -= log_positive + np.minimum(score, 0) ** 2 / 2  # what the shapes' weights left out
        if tilt is not None:
            log_proposal += tilt[chains, shapes]
        corrections = np.where(returns == 0, 0, self.prior.log_return_of(channel, returns, self.level) - log_proposal)
        corrections += self.prior.log_total(others_share + returns * share)
        accept = self._accept(corrections[0] - corrections[1])

        # The data says nothing of the shape of a channel that does nothing.
        shape = np.where(works, shape, np.searchsorted(self.cumulative_prior, rng.random(self.count)))
        self.returns[:, channel] = np.where(accept, proposed, present)
        self.shapes[accept, channel] = shape[accept]
        self.columns[:, channel] = self.likelihood.coordinates[channel, self.shapes[:, channel]]

    def _conditional(self, channel: int, centre: Array, spread: Array) -> tuple[Array, Array]:
        """Return the z-score and the standard deviation of a channel's return given the others, as (chain, shape).

        The prior is normal with this `centre` and `spread`. The channel's own return must be set to zero first.
        """
        likelihood = self.likelihood
        others = (self.returns[..., None] * self.columns).reshape(self.count, -1)
        left = likelihood.cross[channel] - others @ likelihood.gram[channel].reshape(-1, others.shape[1]).T
        deviations = np.outer(1 / self.variance, self.squared_norms[channel])
        deviations += spread[:, None] ** -2
        scores = (left / self.variance[:, None]) @ likelihood.coordinates[channel].T
        scores += (centre / spread**2)[:, None]
        if likelihood.lifts:
            deviations += likelihood.lifts.precision[channel]
            scores += likelihood.lifts.cross_given(channel, self.returns, self.shapes)
        np.reciprocal(np.sqrt(deviations, out=deviations), out=deviations)
        scores *= deviations
        return scores, deviations

    def _tilt(self, means: Array, others_share: Array, share: float) -> Array | None:
        """Return the prior's penalty on the total that each shape implies, as (chain, shape), or None if it is 0."""
        if np.max(others_share + means.max(axis=1) * share) <= self.prior.spec.unlikely_share:
            return None
        # The strength is random, since a chain would stick in any state that the full penalty never proposes.
        strength = self.rng.choice(TILT_STRENGTHS, (self.count, 1))
        return strength * self.prior.log_total(others_share[:, None] + means * share)

    def _choose_shape(self, scores: Array, deviations: Array, tilt: Array | None) -> tuple[Array, Array]:
        """Return a shape for each chain, drawn with the return integrated out, and the log of the total weight."""
        weights = np.maximum(scores, 0)
        weights *= weights
        weights *= 0.5
        weights += self.log_shape_prior if tilt is None else self.log_shape_prior + tilt
        best = weights.max(axis=1)
        weights -= best[:, None]
        np.exp(np.maximum(weights, LEAST_LOG_WEIGHT, out=weights), out=weights)
        weights *= deviations
        running = np.cumsum(weights, axis=1, out=weights)
        shape = np.argmax(running >= self.rng.random(self.count)[:, None] * running[:, -1:], axis=1)
        return shape, best + np.log(running[:, -1])

    def _move_together(self) -> None:
        """Move all returns and their level at once, because single steps are slow when channels overlap."""
        rng, prior, works = self.rng, self.prior, self.returns > 0
        lift_precision, lift_cross = self._lift_equations()

        def log_posterior(returns: Array, level: Array) -> Array:
            density = np.where(works, prior.log_returns(returns, level), 0).sum(axis=1)
            density += np.sum(returns * (lift_cross - np.einsum("rcd,rd->rc", lift_precision, returns) / 2), axis=1)
            density += prior.log_level(level) + prior.log_total(returns @ prior.cost_shares)
            return density + self._explained(returns) / (2 * self.variance)

        def step(returns: Array, level: Array, log_jacobian: Array | float = 0.0) -> None:
            proposed = log_posterior(returns, level)
            accept = self._accept(proposed - current + log_jacobian)
            self.returns[accept] = returns[accept]
            self.level[accept] = level[accept]
            current[accept] = proposed[accept]

        current = log_posterior(self.returns, self.level)
        width = len(self.channels)
        both_work = works[:, :, None] & works[:, None, :]
        precision = self.gram / self.variance[:, None, None] * both_work
        precision[:, self.channels, self.channels] *= 1 + 1e-9
        precision += lift_precision * both_work + np.eye(width) * self.level[:, None, None] ** -2
        for channel, (_, spread) in prior.expected.items():
            precision[:, channel, channel] += spread**-2
        root = np.linalg.cholesky(precision).transpose(0, 2, 1)
        for jump in np.linalg.solve(root, rng.normal(size=(self.count, width, 2))).transpose(2, 0, 1):
            step(self.returns + works * jump * JUMP / np.sqrt(width), self.level)
        for size in STRETCHES:
            step(self.returns, self.level * np.exp(rng.normal(0, LEVEL_JUMP, self.count)))
            stretch = np.exp(rng.normal(0, size * prior.level_spread, self.count))
            step(self.returns * stretch[:, None], self.level * stretch, works.sum(axis=1) * np.log(stretch))

    def _lift_equations(self) -> tuple[Array, Array]:
        """Return the experiments' precision (chain, channel, channel) and cross term under the present shapes."""
        lifts = self.likelihood.lifts
        return lifts.normal_equations(self.shapes) if lifts else (np.zeros_like(self.gram), np.zeros_like(self.cross))

    def _accept(self, log_ratio: Array) -> Array:
        return -self.rng.exponential(size=self.count) < log_ratio
