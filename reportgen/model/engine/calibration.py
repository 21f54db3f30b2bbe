"""Experiments as observations in the model's likelihood.

    lift ~ N(return × response[shape], standard error² + (transfer × lift)²)

A response is the lift that the tested spend would give at a return of 1.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.experiment import Experiment, LiftObservation
from reportgen.model.engine.media import MediaTransform


@dataclass(frozen=True)
class LiftLikelihood:
    """The experiments add return × cross − return² × precision / 2 to the log posterior. Both are effect by shape."""

    precision: Array
    cross: Array

    @classmethod
    def of(
        cls, observations: tuple[LiftObservation, ...], transforms: list[MediaTransform], transfer: float, unit: float
    ) -> "LiftLikelihood":
        """`transfer` is the relative error of carrying a lift to other dates. The sampler calls `unit` 1."""
        precision, cross = np.zeros((2, len(transforms), len(transforms[0].shapes.prior)))
        for at, transform in enumerate(transforms):
            own = [each for each in observations if set(each.experiment.channels) & set(transform.group.indices)]
            if not own:
                continue
            lifts = np.array([each.lift.estimate for each in own])
            variances = np.array([each.lift.standard_error for each in own]) ** 2 + (transfer * lifts) ** 2
            responses = unit * np.array([response_to(each.experiment, transform) for each in own])
            variances += _heterogeneity(lifts, variances, responses @ transform.shapes.prior)
            precision[at] = 1 / variances @ responses**2
            cross[at] = lifts / variances @ responses
        return cls(precision, cross)

    def cross_given(self, effect: int, returns: Array, shapes: Array) -> Array:
        """Return one effect's cross term by shape, given the other effects' returns and shapes (chain by effect)."""
        return self.cross[effect]

    def normal_equations(self, shapes: Array) -> tuple[Array, Array]:
        """Return the precision (chain by effect by effect) and the cross term (chain by effect) under these shapes."""
        effects = np.arange(shapes.shape[1])
        return self.precision[effects, shapes][..., None] * np.eye(len(effects)), self.cross[effects, shapes]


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
    if experiment.contrast and not experiment.stated:
        rows = experiment.contrast.during
    else:
        rows = np.arange(experiment.rows[0], experiment.rows[-1] + transform.shapes.lags)
    later = np.full(len(rows), transform.exposure[-transform.shapes.lags :].mean())  # carry-over may outlast the data
    untreated, treated = (
        transform.columns(rows, np.r_[path, later][: rows[-1] + 1]).products(np.ones((1, len(rows))))[:, 0]
        for path in transform.experiment_paths(experiment)
    )
    return experiment.share * (untreated - treated if experiment.is_withheld else treated - untreated)
