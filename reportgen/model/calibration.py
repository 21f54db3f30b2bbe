"""Lift tests as observations: each measures return × what its spend would buy at a return of 1.

lift ~ N(return × response[shape], error² + (transfer × lift)²)
"""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.experiment import Experiment, Lift
from reportgen.model.media import Transform


@dataclass(frozen=True)
class LiftTest:
    experiment: Experiment
    lift: Lift


@dataclass(frozen=True)
class Observed:
    """Channel by shape, what the tests add to a return's log posterior: return × cross − return² × precision / 2."""

    precision: Array
    cross: Array

    @classmethod
    def of(cls, tests: tuple[LiftTest, ...], transforms: list[Transform], transfer: float, unit: float) -> "Observed":
        """`unit` is the return that the sampler calls 1."""
        precision, cross = np.zeros((2, len(transforms), len(transforms[0].shapes.prior)))
        for test in tests:
            for at, transform in enumerate(transforms):
                if test.experiment.channel in transform.channels:
                    variance = test.lift.error**2 + (transfer * test.lift.estimate) ** 2
                    response = unit * response_to(test.experiment, transform)
                    precision[at] += response**2 / variance
                    cross[at] += response * test.lift.estimate / variance
        return cls(precision, cross)


def response_to(experiment: Experiment, transform: Transform) -> Array:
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
