"""The fitted planning model, and what it holds about each channel."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.model.baseline import Baseline
from reportgen.model.hyperparameters import Hyperparameters
from reportgen.model.media import MediaTransform
from reportgen.model.noise import Ridge
from reportgen.model.prior import Prior
from reportgen.model.sampler import Likelihood
from reportgen.model.spec import ModelSpec
from reportgen.model.terms import FREE

Units = tuple[tuple[int, ...], ...]  # each is a channel, or channels estimated as one


@dataclass(frozen=True)
class MediaEffect:
    """Of one channel, or of several that can only be estimated together."""

    transform: MediaTransform
    coefficient: float  # of the averaged column, and so the return over the fitted rows
    weights: Array  # of each shape in the averaged column
    drawn_shapes: Array
    drawn_returns: Array
    r_hat: float = 1.0
    exact_margin: float | None = None  # half the 95% range of a plain line, which needs no draws

    @property
    def channels(self) -> tuple[int, ...]:
        return self.transform.channels

    def estimate(self, by_shape: Array) -> Array:
        """`by_shape` is what a return of 1 would give under each shape."""
        return self.coefficient * (by_shape @ self.weights)

    def draws(self, by_shape: Array) -> Array:
        return self.drawn_returns * by_shape[self.drawn_shapes]


@dataclass(frozen=True)
class Model:
    spec: ModelSpec
    hyperparameters: Hyperparameters
    effects: tuple[MediaEffect, ...]
    prior: Prior | None  # None where the model is plain least squares, or has no channels
    seen: Array  # the rows that the baseline's coefficients are fitted on
    hidden: Units = ()  # effects that only a test can show
    likelihood: Likelihood | None = None  # kept, so that tests can be added to it

    @property
    def baseline(self) -> Baseline:
        return self.hyperparameters.baseline

    @property
    def dataset(self) -> Dataset:
        return self.baseline.dataset

    @property
    def degrees_of_freedom(self) -> int:
        return len(self.seen) - int(np.sum(self.baseline.groups == FREE)) - len(self.effects)

    @cached_property
    def ridge(self) -> Ridge:
        return self.hyperparameters.ridge(self.seen)

    @cached_property
    def target(self) -> Array:
        """Over the rows seen, the outcome less the baseline's prior mean."""
        return self.dataset.outcome[self.seen] - self.baseline.columns(self.seen) @ self.hyperparameters.prior_means

    @cached_property
    def media_columns(self) -> Array:
        """Effect by row seen, each one's averaged column."""
        columns = [effect.transform.columns(self.seen).mixed(effect.weights) for effect in self.effects]
        return np.reshape(columns, (len(columns), len(self.seen)))

    @cached_property
    def remainder(self) -> Array:
        return self.target - np.array([effect.coefficient for effect in self.effects]) @ self.media_columns

    @cached_property
    def coefficients(self) -> Array:
        """The baseline's, given the channels' estimates."""
        return self.hyperparameters.prior_means + self.ridge.coefficients(self.remainder)

    @cached_property
    def noise_variance(self) -> float:
        return max(self.ridge.products(self.remainder[None]).item() / max(self.degrees_of_freedom, 1), 0)

    def place_of(self, channels: tuple[int, ...]) -> int:
        return [effect.channels for effect in self.effects].index(channels)

    @property
    def shown(self) -> Array:
        """Effect by 1: whether the rows can show it."""
        return np.array([[effect.channels not in self.hidden] for effect in self.effects])

    def without_baseline(self, series: Array) -> Array:
        """Lines over the rows seen, less what the baseline explains and weighted for the noise, in their own units."""
        return self.ridge.residuals(series) * self.hyperparameters.noise.scales[self.seen].mean()

    def seeing(self, rows: Array) -> "Model":
        """The same returns, shapes and hyperparameters, with the baseline fitted on other rows."""
        return replace(self, seen=rows)


def highest_density_interval(draws: Array, estimate: float) -> tuple[float, float]:
    """The shortest range that holds 95% of the draws, stretched if need be to hold the estimate."""
    ordered = np.sort(draws)
    inside = int(0.95 * len(draws))
    start = int(np.argmin(ordered[inside:] - ordered[:-inside]))
    return min(float(ordered[start]), estimate) + 0.0, max(float(ordered[start + inside]), estimate)
