"""Lift tests as observations: each measures return × what its spend would buy at a return of 1.

lift ~ N(return × response[shape], error² + (transfer × lift)²)
"""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.experiment import Experiment, Lift
from reportgen.model.media import MediaTransform


@dataclass(frozen=True)
class LiftObservation:
    experiment: Experiment
    lift: Lift


@dataclass(frozen=True)
class LiftLikelihood:
    """Channel by shape, what the tests add to a return's log posterior: return × cross − return² × precision / 2."""

    precision: Array
    cross: Array

    @classmethod
    def of(
        cls, tests: tuple[LiftObservation, ...], transforms: list[MediaTransform], transfer: float, unit: float
    ) -> "LiftLikelihood":
        """`unit` is the return that the sampler calls 1."""
        precision, cross = np.zeros((2, len(transforms), len(transforms[0].shapes.prior)))
        for at, transform in enumerate(transforms):
            own = [test for test in tests if test.experiment.channel in transform.channels]
            if not own:
                continue
            lifts = np.array([test.lift.estimate for test in own])
            variances = np.array([test.lift.error for test in own]) ** 2 + (transfer * lifts) ** 2
            responses = unit * np.array([response_to(test.experiment, transform) for test in own])
            variances += _disagreement(lifts, variances, responses @ transform.shapes.prior)
            precision[at] = 1 / variances @ responses**2
            cross[at] = lifts / variances @ responses
        return cls(precision, cross)


def _disagreement(lifts: Array, variances: Array, responses: Array) -> Array:
    """The variance to add to each lift, where the returns that they imply differ by more than their errors allow.

    DerSimonian and Laird, "Meta-analysis in clinical trials" (1986).
    """
    weights = responses**2 / variances
    if np.count_nonzero(weights) < 2:
        return np.zeros(len(lifts))
    pooled = np.sum(responses * lifts / variances) / weights.sum()
    excess = np.sum((lifts - pooled * responses) ** 2 / variances) - (len(lifts) - 1)
    return responses**2 * max(excess, 0) / (weights.sum() - weights @ weights / weights.sum())


def response_to(experiment: Experiment, transform: MediaTransform) -> Array:
    """By shape, the lift that a return of 1 would give: over the rows that were measured, or else all of it."""
    if experiment.contrast and not experiment.stated:
        rows = experiment.contrast.during
    else:
        spent = np.flatnonzero(experiment.spend)
        rows = np.arange(spent[0], spent[-1] + transform.shapes.lags)
    later = np.full(len(rows), transform.exposure[-transform.shapes.lags :].mean())  # carry-over may outlast the data
    untreated, treated = (
        transform.columns(rows, np.r_[path, later][: rows[-1] + 1]).products(np.ones((1, len(rows))))[:, 0]
        for path in transform.test_paths(experiment)
    )
    return experiment.share * (untreated - treated if experiment.is_withheld else treated - untreated)
