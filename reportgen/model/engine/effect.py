"""The national engine's implementation of `MediaEffect`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.experiment import Experiment
from reportgen.model.engine.calibration import response_to
from reportgen.model.engine.media import MediaTransform
from reportgen.model.interface import MediaEffect


@dataclass(frozen=True)
class NationalEffect(MediaEffect):
    """This class answers questions about one effect from the columns that its `transform` makes."""

    transform: MediaTransform

    @classmethod
    def of(
        cls,
        transform: MediaTransform,
        coefficient: float,
        weights: Array,
        draws: tuple[Array, Array],
        exact_margin: float | None = None,
    ) -> "NationalEffect":
        """Return the effect of the transform's channels. `draws` holds the drawn shapes and the drawn returns."""
        history = transform.exposure, transform.typical, transform.shapes.lags, transform.shapes.mean_lag(weights)
        return cls(transform.group, *history, coefficient, weights, *draws, exact_margin, transform)

    def column(self, rows: Array, exposure: Array | None = None) -> Array:
        if exposure is None:
            return self._past_column[rows]
        return self.transform.columns(rows, exposure).mixed(self.weights)

    @cached_property
    def _past_column(self) -> Array:
        return self.transform.columns(self.transform.dataset.rows).mixed(self.weights)

    def by_shape(self, rows: Array, shares: Array, exposure: Array | None = None) -> Array:
        totals = self.transform.columns(rows, exposure).products(np.atleast_2d(shares)).T
        return totals if shares.ndim > 1 else totals[0]

    def lift_by_shape(self, experiment: Experiment) -> Array:
        return response_to(experiment, self.transform)

    def response_curve(
        self, rows: Array, exposure: Array, idle_exposure: Array | None = None, inside: Array | None = None
    ) -> Callable[[Array], Array]:
        idle = None if idle_exposure is None else self.transform.columns(rows, idle_exposure)
        whole = np.ones(len(rows))
        shares = np.array([whole, whole if inside is None else inside])
        return self.transform.budget_totals(self.transform.columns(rows, exposure), idle, shares)

    def size(self, rows: Array) -> Array:
        return self.transform.size(rows)

    def relative_adstock(self, rows: Array) -> Array:
        return self.transform.shapes.by_kernel(self.weights) @ self.transform.columns(rows).stocks
