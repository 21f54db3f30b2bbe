"""Draw every channel's shape and return from their posterior, by Gibbs sampling among candidates.

Each step lists some candidates, of which the present state is one, and picks among them by importance weight. That
leaves the posterior unchanged however few they are: see Andrieu, Lee and Vihola, "Uniform ergodicity of the iterated
conditional SMC" (2018), on iterated sampling importance resampling. All the chains advance at once, as arrays.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit

from reportgen.arrays import Array
from reportgen.model.engine.convergence import r_hat
from reportgen.model.engine.likelihood import Likelihood
from reportgen.model.engine.prior import Prior
from reportgen.model.spec import SamplerSettings

CANDIDATES = 64  # the pairs of a shape and a return that each redraw of a channel chooses among
PRIOR_SHARE = 0.15  # this share of the candidates' shapes comes from the prior, so that none is out of reach
GRID_POINTS = 12  # the points on a line that a joint move chooses among
LINE_STEP = 0.7  # their spacing, in posterior standard deviations
LEVEL_STEP = 0.2  # in logs
STRETCH_STEPS = (0.1, 0.25, 0.8)  # in logs
LEAST_LOG_WEIGHT = -60  # below this, exp is slow and the weight is nothing


@dataclass(frozen=True)
class Posterior:
    """This class holds the draws of all the chains together. Returns are in the sampler's units: see `prior.py`."""

    shapes: Array  # (draw, channel): the number of the shape
    returns: Array  # (draw, channel)
    r_hat: float  # the largest among the channels' returns
    negligible: Array  # (channel,): the size of a return that is as good as zero
    variance: float  # the errors' posterior mean variance


def sample(likelihood: Likelihood, prior: Prior, effort: SamplerSettings, seed: int) -> Posterior:
    """Return the draws. While the chains disagree the run doubles, and the same share of its end is kept."""
    rng = np.random.default_rng(seed)
    chains = _Chains(likelihood, prior, effort.chains, rng)
    states: list[tuple[Array, Array]] = []
    for extension in range(effort.most_extensions + 1):
        while len(states) < (effort.warm_up + effort.kept) * 2**extension:
            # Adapting only before sweeps 1, 2, 4, 8 and so on soon leaves the proposals as good as fixed.
            if (len(states) + 1).bit_count() == 1:
                chains.adapt()
            chains.sweep()
            states.append((chains.shapes.copy(), chains.returns.copy()))
        shapes, returns = (np.array(each) for each in zip(*states[-effort.kept * 2**extension :], strict=True))
        # The chains need not agree on the size of a return that is as good as zero.
        worst = max(r_hat(each) for each in np.moveaxis(np.maximum(returns, chains.negligible), 2, 0))
        if worst <= effort.most_r_hat:
            break
    shapes, returns = (np.concatenate(each[:: 2**extension]) for each in (shapes, returns))
    # The data says nothing of the shape of a channel that does nothing.
    shapes = np.where(returns > 0, shapes, rng.choice(len(prior.shapes), shapes.shape, p=prior.shapes))
    return Posterior(shapes, returns, worst, chains.negligible, float(chains.variance.mean()))


class _Chains:
    """This class holds every chain's present state. `shapes` and `returns` are (chain, channel)."""

    def __init__(self, likelihood: Likelihood, prior: Prior, count: int, rng: np.random.Generator) -> None:
        self.likelihood = likelihood
        self.prior = prior
        self.count = count
        self.rng = rng
        self.chains = np.arange(count)
        self.channels = np.arange(len(likelihood.coordinates))
        self.favoured = np.tile(prior.shapes, (len(self.channels), 1))

        # Chains start apart: each from its own shapes, at the returns that least squares gives those.
        self.shapes = rng.choice(len(prior.shapes), (count, len(self.channels)), p=prior.shapes)
        self.columns = likelihood.coordinates[self.channels, self.shapes]
        gram, cross = self._normal_equations()
        ridge = np.eye(len(self.channels)) * (likelihood.outcome_squares / likelihood.degrees_of_freedom + 1e-12)
        start = np.linalg.solve(gram + ridge, cross[..., None])[..., 0]
        self.returns = np.maximum(start, 0)
        for channel, (mean, _) in prior.expected.items():
            self.returns[:, channel] = mean
        self.returns /= np.maximum(self.returns @ prior.cost_shares / prior.spec.unlikely_share, 1)[:, None]
        self.level = np.sqrt(prior.level * (np.abs(start).mean(axis=1) + 1e-9))
        self._draw_variance(gram, cross)

    @property
    def negligible(self) -> Array:
        """Return each channel's size of return that is too small both for the data to detect and to matter."""
        precisions = self.likelihood.squared_norms / self.variance.mean()
        if self.likelihood.lifts:
            precisions = precisions + self.likelihood.lifts.precision
        standard_errors = (precisions @ self.prior.shapes + 1e-300) ** -0.5
        return np.minimum(standard_errors, self.prior.spec.negligible * self.prior.level)

    def sweep(self) -> None:
        """Update each channel in turn, then the errors' variance, and then all the returns together."""
        for channel in self.channels.tolist():
            self._redraw(channel)
        gram, cross = self._normal_equations()
        self._draw_variance(gram, cross)
        gram, cross = gram / self.variance[:, None, None], cross / self.variance[:, None]
        if self.likelihood.lifts:
            lift_gram, lift_cross = self.likelihood.lifts.normal_equations(self.shapes)
            gram, cross = gram + lift_gram, cross + lift_cross
        self._move_together(gram, cross)

    def adapt(self) -> None:
        """Move each channel's proposal towards the shapes that the chains now favour, under a normal prior."""
        every_shape = np.arange(len(self.prior.shapes))
        level = self.level[:, None]
        for channel in self.channels.tolist():
            cross = self._residual(channel) @ self.likelihood.coordinates[channel].T
            precision, cross = self._conditional(channel, every_shape, cross)
            likelihoods = _marginal_likelihoods(precision + level**-2, cross + 1 / level)
            posterior = (1 / (likelihoods @ self.prior.shapes)) @ likelihoods * self.prior.shapes / self.count
            self.favoured[channel] = 0.3 * self.favoured[channel] + 0.7 * posterior
        proposal = (1 - PRIOR_SHARE) * self.favoured + PRIOR_SHARE * self.prior.shapes
        self.cumulative_proposal = proposal.cumsum(axis=1)[:, :-1]
        self.log_importance = np.log(self.prior.shapes / proposal)

    def _normal_equations(self) -> tuple[Array, Array]:
        """Return X'X (chain, channel, channel) and X'y (chain, channel), where X holds each chain's columns."""
        channels, directions = self.likelihood.cross.shape
        halfway = self.columns.transpose(1, 0, 2) @ self.likelihood.gram.reshape(channels, directions, -1)
        gram = np.einsum("cred,red->rce", halfway.reshape(channels, *self.columns.shape), self.columns)
        return gram, np.einsum("rcd,cd->rc", self.columns, self.likelihood.cross)

    def _draw_variance(self, gram: Array, cross: Array) -> None:
        total = self.likelihood.outcome_squares
        explained = np.einsum("rc,rc->r", self.returns, 2 * cross - np.einsum("rcd,rd->rc", gram, self.returns))
        squares = np.maximum(total - explained, 1e-13 * total + 1e-24)
        self.variance = squares / self.rng.chisquare(self.likelihood.degrees_of_freedom, self.count)

    def _residual(self, channel: int) -> Array:
        """Return the inner products of a channel's basis with what the others leave unexplained: (chain, direction).

        They are divided by each chain's variance.
        """
        others = self.returns[..., None] * self.columns
        others[:, channel] = 0
        overlaps = self.likelihood.gram[channel].reshape(others.shape[2], -1)
        return (self.likelihood.cross[channel] - others.reshape(self.count, -1) @ overlaps.T) / self.variance[:, None]

    def _conditional(self, channel: int, shapes: Array, cross: Array) -> tuple[Array, Array]:
        """Return a and b, as (chain, candidate), where b r - a r² / 2 is the log likelihood of the channel's return r.

        `cross` is the rows' part of b: each candidate's coordinates times the `_residual`.
        """
        precision = self.likelihood.squared_norms[channel].take(shapes) * (1 / self.variance[:, None])
        if lifts := self.likelihood.lifts:
            others = self.returns * (self.channels != channel)
            precision += lifts.precision[channel].take(shapes)
            cross += lifts.cross_given(channel, shapes, others, self.shapes)
        return precision, cross

    def _redraw(self, channel: int) -> None:
        """Draw one channel's shape and return given the others, from among fresh candidates and no effect at all.

        Half of the candidates' returns come from the prior and half from the likelihood, so either may be the narrower.
        """
        rng, prior, coordinates = self.rng, self.prior, self.likelihood.coordinates[channel]
        present = self.returns[:, channel].copy()
        works = present > 0
        self.returns[:, channel] = 0
        level = self.level[:, None]

        drawn = self.cumulative_proposal[channel].searchsorted(rng.random(CANDIDATES))
        residual = self._residual(channel)
        cross = residual @ coordinates.take(drawn, axis=0).T
        shapes = drawn[None].repeat(self.count, axis=0)
        np.copyto(shapes[:, 0], self.shapes[:, channel], where=works)
        np.copyto(cross[:, 0], (residual * self.columns[:, channel]).sum(axis=1), where=works)
        precision, cross = self._conditional(channel, shapes, cross)

        variance = 1 / (precision + (10 * level) ** -2)
        deviation = np.sqrt(variance)
        centre = np.maximum(cross, 0) * variance
        from_likelihood = centre + deviation * rng.normal(size=CANDIDATES)
        from_prior = prior.draw_returns(channel, level, CANDIDATES, rng)
        returns = np.where(rng.random(CANDIDATES) < 0.5, from_prior, from_likelihood)
        np.copyto(returns[:, 0], present, where=works)

        log_prior = prior.log_channel_density(channel, returns, level)
        log_normal = -0.5 * ((returns - centre) ** 2 / variance + np.log(2 * np.pi * variance))
        log_weights = returns * (cross - 0.5 * returns * precision) + self.log_importance[channel].take(shapes)
        log_weights += log_expit(log_prior - log_normal)  # the prior's density over the sum of the two
        others_share = (self.returns @ prior.cost_shares)[:, None]
        log_weights += prior.log_total_penalty(others_share + returns * prior.cost_shares[channel])
        log_idle = prior.log_total_penalty(others_share[:, 0]) - prior.log_odds_of_working(channel, self.returns)

        chosen = self._pick(np.column_stack([log_weights, log_idle + np.log(CANDIDATES / 2)]))
        place = self.chains, chosen % CANDIDATES
        self.returns[:, channel] = np.where(chosen < CANDIDATES, returns[place], 0)
        self.shapes[:, channel] = shapes[place]
        self.columns[:, channel] = coordinates.take(self.shapes[:, channel], axis=0)

    def _move_together(self, gram: Array, cross: Array) -> None:
        """Move along a random line, then move the level, then scale the returns and the level at once.

        Single steps are slow where channels overlap, or where only the prior sets their common size. Each move chooses
        among evenly spaced points, with the present state at a random place among them.
        """
        rng, prior, works = self.rng, self.prior, self.returns > 0

        def move(returns: Array, level: Array, log_jacobian: Array | float = 0.0) -> None:
            density = np.where(works[:, None], prior.log_densities(returns, level), 0)
            density += returns * (cross[:, None] - returns @ gram / 2)
            total = (
                density.sum(axis=2)
                + prior.log_level_density(level)
                + prior.log_total_penalty(returns @ prior.cost_shares)
            )
            place = self.chains, self._pick(total + log_jacobian)
            self.returns, self.level = returns[place], level[place]

        precision = gram * (works[:, :, None] & works[:, None, :])
        precision[:, self.channels, self.channels] *= 1 + 1e-9
        precision[:, self.channels, self.channels] += self.level[:, None] ** -2
        for channel, (_, spread) in prior.expected.items():
            precision[:, channel, channel] += spread**-2
        heading = rng.normal(size=(*works.shape, 1))
        heading /= np.linalg.norm(heading, axis=1, keepdims=True)
        direction = works * np.linalg.solve(np.linalg.cholesky(precision).transpose(0, 2, 1), heading)[..., 0]

        along, levels, stretches = np.arange(GRID_POINTS) - rng.integers(GRID_POINTS, size=(3, self.count, 1))
        ones = np.ones((self.count, GRID_POINTS))
        move(self.returns[:, None] + LINE_STEP * along[..., None] * direction[:, None], self.level[:, None] * ones)
        move(self.returns[:, None] * ones[..., None], self.level[:, None] * np.exp(LEVEL_STEP * levels))
        logs = STRETCH_STEPS[rng.integers(len(STRETCH_STEPS))] * stretches
        scaled = self.returns[:, None] * np.exp(logs)[..., None], self.level[:, None] * np.exp(logs)
        move(*scaled, log_jacobian=works.sum(axis=1, keepdims=True) * logs)

    def _pick(self, log_weights: Array) -> Array:
        """Return one candidate for each chain, drawn by its weight. `log_weights` is (chain, candidate)."""
        running = np.exp(log_weights - log_weights.max(axis=1, keepdims=True)).cumsum(axis=1)
        return (running > self.rng.random((self.count, 1)) * running[:, -1:]).argmax(axis=1)


def _marginal_likelihoods(precision: Array, cross: Array) -> Array:
    """Return exp(b² / 2a) / √a for each chain and shape, up to a factor for each chain. A negative b counts as zero.

    That is the integral of exp(b r - a r² / 2) over the return r. The arrays are large, so the work is done in place.
    """
    variance = 1 / precision
    weights = np.maximum(cross, 0)
    weights *= weights
    weights *= 0.5 * variance
    weights -= weights.max(axis=1, keepdims=True)
    np.exp(weights.clip(min=LEAST_LOG_WEIGHT, out=weights), out=weights)
    weights *= np.sqrt(variance, out=variance)
    return weights
