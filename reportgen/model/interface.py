"""What the rest of the project may ask of a fitted model. An engine implements the two abstract classes.

    outcome = base + sum over effects of return × column[shape] + error

A shape is one candidate for a channel's adstock and saturation curve, and a posterior draw is one return with one
shape. So a question about spend is first answered "by shape", with what a return of 1 would buy under each candidate.
`MediaEffect.estimate` and `MediaEffect.draws` then turn that array into the outcome's units.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import Experiment, LiftObservation
from reportgen.model.regional import RegionalEffects
from reportgen.model.spec import ModelSpec
from reportgen.schema.model import Sampling

StatedControls = Mapping[str, float | str]


@dataclass(frozen=True)
class MediaEffect(ABC):
    """This class holds the posterior of one channel, or of channels that can only be estimated together.

    A method's `exposure` replaces the real one. It ends at the last of `rows`, and starts early enough for carry-over.
    """

    group: ChannelGroup
    exposure: Array  # (row,): the spend, or the impressions at their average price
    typical: float  # the average exposure while the channel is on, at a `size` of 1
    lags: int  # the most rows that exposure can work for, counting its own
    mean_lag: float  # in rows
    coefficient: float  # the estimated return over the fitted rows
    weights: Array  # (shape,): the mix of shapes that the estimate uses
    drawn_shapes: Array  # (draw,)
    drawn_returns: Array  # (draw,)
    exact_margin: float | None  # half the 95% range of a least-squares return, which needs no draws

    def estimate(self, by_shape: Array) -> Array:
        """Return the point estimate of an amount that is given as (..., shape)."""
        return self.coefficient * (by_shape @ self.weights)

    def draws(self, by_shape: Array) -> Array:
        """Return the posterior draws of an amount that is given as (shape,)."""
        return self.drawn_returns * by_shape[self.drawn_shapes]

    @abstractmethod
    def column(self, rows: Array, exposure: Array | None = None) -> Array:
        """Return what a return of 1 buys in each of these rows, under the estimated mix of shapes."""

    @abstractmethod
    def by_shape(self, rows: Array, shares: Array, exposure: Array | None = None) -> Array:
        """Return what a return of 1 buys in these shares of the rows: (..., row) gives (..., shape)."""

    @abstractmethod
    def lift_by_shape(self, experiment: Experiment) -> Array:
        """Return the lift that an experiment would measure at a return of 1, as (shape,)."""

    @abstractmethod
    def response_curve(
        self, rows: Array, exposure: Array, idle_exposure: Array | None = None, inside: Array | None = None
    ) -> Callable[[Array], Array]:
        """Return a function from multiples of a budget to what a return of 1 buys, as (2, multiple, shape).

        Multiple 1 is `exposure`, and multiple 0 is `idle_exposure`, or none at all. The first of the two totals is
        over all the rows, and the second over the shares of them that are `inside` the planned period. Only the
        differences between multiples have a meaning.
        """

    @abstractmethod
    def size(self, rows: Array) -> Array:
        """Return how far the saturation curve has grown with the business in each row. It is 1 in mid-history."""

    @abstractmethod
    def relative_adstock(self, rows: Array) -> Array:
        """Return the estimated adstock in each row, in multiples of `typical` × `size`."""


@dataclass(frozen=True)
class BaseTerm:
    """This class names one part of the base, such as the season or a control, and its columns."""

    kind: str  # level, trend, weekday, drift, step, endogeneity, season, holidays, event, control or organic
    name: str
    titles: tuple[str, ...]  # one for each of its columns


@dataclass(frozen=True)
class BaseSummary:
    """This class says what the base allows for, and what the fit learned about it."""

    terms: tuple[BaseTerm, ...]
    left_out: tuple[str, ...]  # the kinds of term that the data was too short for
    controls_left_out: tuple[str, ...]
    logged_controls: tuple[str, ...]  # these act through their logarithm, so they must stay above zero
    steps: tuple[int, ...]  # the rows in which the level was found to jump
    outliers: tuple[int, ...]  # rows, the worst first
    yearly_growth: float  # in logs
    is_multiplicative: bool  # whether the season, holidays and controls scale with the level

    def has(self, kind: str) -> bool:
        return any(term.kind == kind for term in self.terms)


@dataclass(frozen=True)
class NoiseSummary:
    """This class describes a row's error, which is an AR(1) process plus white noise."""

    scale: float  # errors are in proportion to this size, which is the latest quarter's
    variance: float  # of an error over that size
    persistent_share: float  # the AR(1) part's share of the variance
    autocorrelation: float  # of that part, from one row to the next


@dataclass(frozen=True)
class Model(ABC):
    """This class is a fitted model of the whole market. `fit_model` makes one."""

    spec: ModelSpec
    dataset: Dataset
    effects: tuple[MediaEffect, ...]
    training_rows: Array  # the rows that the base is fitted on
    experiment_only: tuple[ChannelGroup, ...]  # the effects that only an experiment can measure
    sampling: Sampling | None  # None where the model is plain least squares, or has no channels

    def effect_of(self, channel: int) -> MediaEffect | None:
        """Return the effect that includes the channel at this position, or None if it could not be estimated."""
        return next((effect for effect in self.effects if channel in effect.group.indices), None)

    def place_of(self, group: ChannelGroup) -> int:
        return [effect.group for effect in self.effects].index(group)

    @property
    def is_observable(self) -> Array:
        """Return, for each effect, whether the rows can measure it without an experiment."""
        return np.array([effect.group not in self.experiment_only for effect in self.effects])

    @property
    def regional_effects(self) -> RegionalEffects:
        """Return the effects that differences between regions informed, each as it divides between them."""
        return {}

    def regional_regression(self) -> tuple[Array, Array]:
        """Return a few more rows for `partial_regression`, which hold all that the contrasts between regions say."""
        return np.zeros(0), np.zeros((len(self.effects), 0))

    def predict(
        self, rows: Array, exposure: Mapping[ChannelGroup, Array] | None = None, controls: StatedControls | None = None
    ) -> "Prediction":
        """Return the prediction for past or coming rows. Coming rows need every effect's `exposure`."""
        return Prediction(self, rows, exposure or {}, controls or {})

    def trained_on(self, rows: Array) -> Self:
        """Return the model with the same returns, shapes and hyperparameters, and its base fitted on other rows."""
        return replace(self, training_rows=rows)

    @abstractmethod
    def with_experiments(
        self,
        lifts: tuple[LiftObservation, ...],
        overruled: Collection[ChannelGroup],
        proven: Collection[ChannelGroup],
    ) -> Self:
        """Return the model sampled again, with the lifts as further observations.

        The rows no longer inform an `overruled` effect. If experiments have also `proven` it, it cannot be zero.
        """

    @abstractmethod
    def with_shapes_as_known(self) -> Self:
        """Return the model whose regressions make no allowance for a wrong shape, so that one can be tested for."""

    @property
    @abstractmethod
    def base(self) -> BaseSummary: ...

    @property
    @abstractmethod
    def noise(self) -> NoiseSummary: ...

    @property
    @abstractmethod
    def degrees_of_freedom(self) -> int: ...

    @property
    @abstractmethod
    def base_coefficients(self) -> Array: ...

    @abstractmethod
    def base_columns(self, rows: Array, controls: StatedControls) -> Array:
        """Return the base's design matrix as (row, column), with its columns in the order of `base.terms`."""

    @abstractmethod
    def base_variance(self, combination: Array) -> float:
        """Return the posterior variance of a weighted sum of the base's coefficients, with the effects as known."""

    @abstractmethod
    def forecast_variance(self, prediction: "Prediction", shares: Array) -> float:
        """Return the variance of the total over these shares of the coming rows, with the effects as known."""

    @abstractmethod
    def net_of_base(self, series: Array) -> Array:
        """Return (series, training row) values less what the base explains, weighted so that errors are independent."""

    @abstractmethod
    def partial_regression(self) -> tuple[Array, Array]:
        """Return the outcome (row,) and the effects' columns (effect, row), both net of the base."""


@dataclass(frozen=True)
class Prediction:
    """This class holds the predicted outcome of some rows, and its parts. Every figure of the model comes from one."""

    model: Model
    rows: Array
    exposure: Mapping[ChannelGroup, Array] = field(repr=False)
    controls: StatedControls

    @cached_property
    def base_columns(self) -> Array:
        return self.model.base_columns(self.rows, self.controls)

    @cached_property
    def media_columns(self) -> list[Array]:
        return [effect.column(self.rows, self.exposure.get(effect.group)) for effect in self.model.effects]

    @property
    def base(self) -> Array:
        return self.base_columns @ self.model.base_coefficients

    @property
    def contributions(self) -> dict[ChannelGroup, Array]:
        """Return what each effect adds to each row."""
        pairs = zip(self.model.effects, self.media_columns, strict=True)
        return {effect.group: effect.coefficient * column for effect, column in pairs}

    @property
    def outcome(self) -> Array:
        return self.base + sum(self.contributions.values())

    def base_by_term(self, shares: Array) -> Array:
        """Return each term of the base, summed over these shares of the rows."""
        by_column = shares @ self.base_columns * self.model.base_coefficients
        widths = [len(term.titles) for term in self.model.base.terms]
        return np.add.reduceat(by_column, np.cumsum([0, *widths[:-1]]))
