"""Experiments as observations in the model's likelihood.

    lift ~ N(sum over effects of return × response[shape] × exp(depth × error), standard error² + (transfer × lift)²)

A response is the lift that the tested spend would give at a return of 1. The error is the allowance for a wrong curve,
which past spend cannot narrow, as it lies mostly where spend was never low. An experiment measures it in proportion to
its depth, which is 1 if it compares some spend with none, and near 0 for a small change. The sampler draws the returns
with the errors integrated out, and the errors are then drawn given the returns.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.experiment import Experiment, LiftObservation
from reportgen.model.engine.media import MediaTransform

ERROR_GRID = np.linspace(-5, 5, 101)  # in standard deviations
ERROR_SWEEPS = 5  # a joint experiment ties the errors of its channels, so each is drawn several times


@dataclass(frozen=True)
class LiftLikelihood:
    """This class holds the lifts as a regression on the returns, with every row divided by its standard error."""

    responses: Array  # experiment by effect by shape
    lifts: Array  # by experiment
    depths: Array  # experiment by effect
    parts: Array  # experiment by effect: what each effect seems to add to the lift, judged by the experiments alone

    @classmethod
    def of(
        cls, observations: tuple[LiftObservation, ...], transforms: list[MediaTransform], transfer: float, unit: float
    ) -> "LiftLikelihood":
        """Return the likelihood. `transfer` is the relative error of carrying a lift to other dates.

        The sampler calls a return of `unit` 1.
        """
        experiments = [seen.experiment for seen in observations]
        responses = unit * np.array([[response_to(tested, each) for each in transforms] for tested in experiments])
        lifts = np.array([seen.lift.estimate for seen in observations])
        variances = np.array([seen.lift.standard_error for seen in observations]) ** 2 + (transfer * lifts) ** 2
        typical = responses @ transforms[0].shapes.prior
        parts = np.zeros(typical.shape)
        for tested in np.unique(typical != 0, axis=0):
            alike = ((typical != 0) == tested).all(axis=1)
            variances[alike] += _heterogeneity(lifts[alike], variances[alike], typical[alike].sum(axis=1))
            parts[alike] = typical[alike] * max(_pooled(lifts[alike], variances[alike], typical[alike].sum(axis=1)), 0)
        depths = np.array([[_depth(tested, each) for each in transforms] for tested in experiments])
        errors = np.sqrt(variances)
        return cls(responses / errors[:, None, None], lifts / errors, depths, parts / errors[:, None])

    def with_errors_integrated_out(self, spread: float) -> "LiftLikelihood":
        """Return the likelihood of the returns alone, to first order in errors that have this standard deviation."""
        loadings = spread * self.depths * self.parts
        whitener = np.linalg.inv(np.linalg.cholesky(np.eye(len(loadings)) + loadings @ loadings.T))
        return replace(self, responses=np.tensordot(whitener, self.responses, 1), lifts=whitener @ self.lifts)

    def draw_errors(self, returns: Array, shapes: Array, spread: float, rng: np.random.Generator) -> Array:
        """Return a draw of the errors for each draw of the returns and shapes, by Gibbs sampling on a grid.

        All three arrays are (draw, effect). An effect that no experiment measured is left at zero.
        """
        uncorrected = self._under(shapes) * returns  # (experiment, draw, effect)
        errors, grid = np.zeros(returns.shape), spread * ERROR_GRID
        is_joint = np.count_nonzero(self.depths, axis=1).max() > 1
        for effect in np.tile(np.flatnonzero(self.depths.any(axis=0)), ERROR_SWEEPS if is_joint else 1):
            others = np.delete(uncorrected * np.exp(self.depths[:, None] * errors), effect, axis=2).sum(axis=2)
            own = uncorrected[..., effect, None] * np.exp(self.depths[:, effect, None, None] * grid)
            misses = (self.lifts[:, None] - others)[..., None] - own  # (experiment, draw, grid point)
            log_density = -(np.sum(misses**2, axis=0) + ERROR_GRID**2) / 2
            errors[:, effect] = grid[np.argmax(log_density + rng.gumbel(size=log_density.shape), axis=1)]
        return errors

    @cached_property
    def precision(self) -> Array:
        """Return what the lifts add to the precision of each return given the others, by effect and shape."""
        return np.sum(self.responses**2, axis=0)

    def cross_given(self, effect: int, candidates: Array, returns: Array, shapes: Array) -> Array:
        """Return an effect's responses times the lifts that the others leave unexplained, by chain and candidate.

        `returns` and `shapes` are chain by effect, and this effect's return must be zero in them.
        """
        unexplained = self.lifts - np.sum(self._under(shapes) * returns, axis=2).T
        responses = self.responses[:, effect].take(np.atleast_2d(candidates), axis=1)
        return np.sum(unexplained.T[..., None] * responses, axis=0)

    def normal_equations(self, shapes: Array) -> tuple[Array, Array]:
        """Return X'X (chain by effect by effect) and X'y (chain by effect), where X holds each chain's responses."""
        responses = self._under(shapes)
        return np.einsum("kce,kcf->cef", responses, responses), np.tensordot(self.lifts, responses, 1)

    def _under(self, shapes: Array) -> Array:
        """Return the responses under each chain's shapes, by experiment, chain and effect."""
        return self.responses[:, np.arange(shapes.shape[1]), shapes]


def _pooled(lifts: Array, variances: Array, responses: Array) -> float:
    """Return the one return that best fits these lifts, by weighted least squares."""
    return float(np.sum(responses * lifts / variances) / (np.sum(responses**2 / variances) or np.inf))


def _heterogeneity(lifts: Array, variances: Array, responses: Array) -> Array:
    """Return the variance to add to each lift, if experiments on the same channels disagree beyond their errors.

    All three arrays are by experiment. See DerSimonian and Laird, "Meta-analysis in clinical trials" (1986).
    """
    weights = responses**2 / variances
    if np.count_nonzero(weights) < 2:
        return np.zeros(len(lifts))
    excess = np.sum((lifts - _pooled(lifts, variances, responses) * responses) ** 2 / variances) - (len(lifts) - 1)
    return responses**2 * max(excess, 0) / (weights.sum() - weights @ weights / weights.sum())


def _depth(experiment: Experiment, transform: MediaTransform) -> float:
    """Return the share by which the lower of the two exposures that the experiment compares is below the higher."""
    lower, higher = sorted(path[experiment.rows].sum() for path in transform.experiment_paths(experiment))
    return float(1 - lower / higher) if higher else 0.0


def response_to(experiment: Experiment, transform: MediaTransform) -> Array:
    """Return the lift that this effect would give at a return of 1, by shape, over the rows that the lift counts."""
    if set(experiment.channels).isdisjoint(transform.group.indices):
        return np.zeros(len(transform.shapes.prior))
    if experiment.contrast and not experiment.stated:
        rows = experiment.contrast.during
        counted = np.ones(len(rows))
    else:
        rows = np.arange(experiment.rows[0], experiment.rows[-1] + transform.shapes.lags)
        counted = np.clip(experiment.counted_rows - rows, 0, 1)
    later = np.full(len(rows), transform.exposure[-transform.shapes.lags :].mean())  # carry-over may outlast the data
    untreated, treated = (
        transform.columns(rows, np.r_[path, later][: rows[-1] + 1]).products(counted[None])[:, 0]
        for path in transform.experiment_paths(experiment)
    )
    return experiment.share * (untreated - treated if experiment.is_withheld else treated - untreated)
