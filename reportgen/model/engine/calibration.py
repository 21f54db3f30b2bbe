"""Experiments as observations in the model's likelihood.

    lift ~ N(sum over effects of return × response[shape], standard error² + (transfer × lift)²)

A response is the lift that the tested spend would give at a return of 1.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.experiment import Experiment, LiftObservation
from reportgen.model.engine.media import MediaTransform


@dataclass(frozen=True)
class LiftLikelihood:
    """This class holds the lifts as a regression on the returns, with every row divided by its standard error."""

    responses: Array  # experiment by effect by shape
    lifts: Array  # by experiment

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
        for tested in np.unique(typical != 0, axis=0):
            alike = ((typical != 0) == tested).all(axis=1)
            variances[alike] += _heterogeneity(lifts[alike], variances[alike], typical[alike].sum(axis=1))
        return cls(responses / np.sqrt(variances)[:, None, None], lifts / np.sqrt(variances))

    @cached_property
    def precision(self) -> Array:
        """Return what the lifts add to the precision of each return given the others, by effect and shape."""
        return np.sum(self.responses**2, axis=0)

    def cross_given(self, effect: int, returns: Array, shapes: Array) -> Array:
        """Return one effect's responses times the lifts that the other effects leave unexplained, by chain and shape.

        `returns` and `shapes` are chain by effect, and this effect's return must be zero in them.
        """
        unexplained = self.lifts - np.sum(self._under(shapes) * returns, axis=2).T
        return unexplained @ self.responses[:, effect]

    def normal_equations(self, shapes: Array) -> tuple[Array, Array]:
        """Return X'X (chain by effect by effect) and X'y (chain by effect), where X holds each chain's responses."""
        responses = self._under(shapes)
        return np.einsum("kce,kcf->cef", responses, responses), np.tensordot(self.lifts, responses, 1)

    def _under(self, shapes: Array) -> Array:
        """Return the responses under each chain's shapes, by experiment, chain and effect."""
        return self.responses[:, np.arange(shapes.shape[1]), shapes]


def _heterogeneity(lifts: Array, variances: Array, responses: Array) -> Array:
    """Return the variance to add to each lift, if experiments on the same channels disagree beyond their errors.

    All three arrays are by experiment. See DerSimonian and Laird, "Meta-analysis in clinical trials" (1986).
    """
    weights = responses**2 / variances
    if np.count_nonzero(weights) < 2:
        return np.zeros(len(lifts))
    pooled = np.sum(responses * lifts / variances) / weights.sum()
    excess = np.sum((lifts - pooled * responses) ** 2 / variances) - (len(lifts) - 1)
    return responses**2 * max(excess, 0) / (weights.sum() - weights @ weights / weights.sum())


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
