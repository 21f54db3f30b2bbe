"""The national engine's implementation of `Model`."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.experiment import LiftObservation
from reportgen.model.engine import forecast
from reportgen.model.engine.baseline import Baseline
from reportgen.model.engine.calibration import LiftLikelihood
from reportgen.model.engine.effect import NationalEffect
from reportgen.model.engine.hyperparameters import Hyperparameters
from reportgen.model.engine.likelihood import Likelihood
from reportgen.model.engine.noise import Ridge
from reportgen.model.engine.posterior import sample_effects, unit_return
from reportgen.model.engine.prior import Prior
from reportgen.model.engine.terms import FREE
from reportgen.model.interface import BaseSummary, Model, NoiseSummary, Prediction, StatedControls


@dataclass(frozen=True)
class NationalModel(Model):
    """This class is a fit of the market's total, whose base is a ridge regression under the hyperparameters."""

    effects: tuple[NationalEffect, ...]
    hyperparameters: Hyperparameters
    prior: Prior | None = None
    likelihood: Likelihood | None = None  # kept so that experiments can be added to it
    nuisance: tuple[Array, ...] = ()  # see `allowing_for`

    @property
    def baseline(self) -> Baseline:
        return self.hyperparameters.baseline

    @cached_property
    def base(self) -> BaseSummary:
        baseline = self.baseline
        return BaseSummary(
            terms=baseline.terms,
            left_out=baseline.left_out,
            controls_left_out=baseline.controls_left_out,
            logged_controls=tuple(control.name for control in baseline.controls if control.in_logs),
            steps=baseline.steps,
            outliers=self.hyperparameters.outliers,
            yearly_growth=baseline.growth.yearly,
            is_multiplicative=baseline.growth.proportional,
        )

    @property
    def noise(self) -> NoiseSummary:
        noise, dataset = self.hyperparameters.noise, self.dataset
        scale = float(noise.scales[dataset.fitted[-dataset.rows_a_quarter :]].mean())
        return NoiseSummary(scale, self.noise_variance, noise.persistent_share, noise.autocorrelation)

    @property
    def degrees_of_freedom(self) -> int:
        return len(self.training_rows) - int(np.sum(self.baseline.groups == FREE)) - len(self.effects)

    @cached_property
    def ridge(self) -> Ridge:
        return self.hyperparameters.ridge(self.training_rows)

    @cached_property
    def partial_ridge(self) -> Ridge:
        """Return the regression that is taken out before the channels are judged: on the base and the nuisance."""
        return self.hyperparameters.ridge(self.training_rows, self.nuisance)

    def allowing_for(self, columns: Array) -> Self:
        """Return the model with more nuisance columns (row, column), which widen the effects but are no part of base.

        Each one's coefficient has a normal prior with the errors' own variance.
        """
        return replace(self, nuisance=(*self.nuisance, columns))

    @cached_property
    def target(self) -> Array:
        """Return the outcome less the base's prior mean, over the training rows."""
        rows = self.training_rows
        return self.dataset.outcome[rows] - self.baseline.columns(rows) @ self.hyperparameters.prior_means

    @cached_property
    def _media_columns(self) -> Array:
        columns = [effect.column(self.training_rows) for effect in self.effects]
        return np.reshape(columns, (len(columns), len(self.training_rows)))

    @cached_property
    def _net_of_media(self) -> Array:
        return self.target - np.array([effect.coefficient for effect in self.effects]) @ self._media_columns

    @cached_property
    def base_coefficients(self) -> Array:
        return self.hyperparameters.prior_means + self.ridge.coefficients(self._net_of_media)

    @cached_property
    def noise_variance(self) -> float:
        return max(self.ridge.products(self._net_of_media[None]).item() / max(self.degrees_of_freedom, 1), 0)

    def trained_on(self, rows: Array) -> Self:
        return replace(self, training_rows=rows[self.baseline.growth.at(rows) > 0])

    def with_shapes_as_known(self) -> Self:
        return replace(self, nuisance=())

    def base_columns(self, rows: Array, controls: StatedControls) -> Array:
        return self.baseline.columns(rows, controls)

    def base_variance(self, combination: Array) -> float:
        return self.noise_variance * self.ridge.variance_of(combination)

    def forecast_variance(self, prediction: Prediction, shares: Array) -> float:
        own = self.noise_variance * forecast.baseline_variance(self.hyperparameters, self.ridge, prediction, shares)
        holidays = forecast.holiday_variance(prediction, shares)
        return own + (holidays + forecast.control_variance(self.baseline, prediction, shares))

    def net_of_base(self, series: Array) -> Array:
        return self.partial_ridge.residuals(series) * self.hyperparameters.noise.scales[self.training_rows].mean()

    def partial_regression(self) -> tuple[Array, Array]:
        net = self.net_of_base(np.vstack([self.target, self._media_columns * self.is_observable[:, None]]))
        return net[0], net[1:]

    def with_experiments(
        self, lifts: tuple[LiftObservation, ...], overruled: Collection[ChannelGroup], proven: Collection[ChannelGroup]
    ) -> Self:
        assert self.likelihood
        assert self.prior
        prior = replace(self.prior, working=frozenset(self.place_of(group) for group in overruled if group in proven))
        likelihood = self.likelihood
        for place in map(self.place_of, overruled):
            likelihood = likelihood.free_of(place, self.effects[place].weights)
        transforms = [effect.transform for effect in self.effects]
        unit = unit_return(self.dataset, transforms)
        likelihood = replace(likelihood, lifts=LiftLikelihood.of(lifts, transforms, self.spec.media.transfer, unit))
        rng = np.random.default_rng(self.spec.seed)
        effects, sampling = sample_effects(self.dataset, transforms, likelihood, prior, self.spec, rng)
        return replace(self, effects=effects, sampling=sampling, prior=prior, likelihood=likelihood)
