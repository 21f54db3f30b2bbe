"""From a channel's exposure to its effect, under every candidate shape.

    effect[t] = return × scale × size[t] × exp(change × years[t]) × curve(adstock[t] / (typical × size[t]))

A shape is one change in effectiveness, one adstock kernel and one curve, numbered in that order. Its scale makes it
sum to the channel's cost over the fitted rows, so that its coefficient is a return.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import Experiment
from reportgen.model.engine.adstock import adstock, kernels_for
from reportgen.model.engine.saturation import saturate
from reportgen.model.spec import CURVES, MediaPrior

POOLED_ROWS = 32
LEAST_REACH = 1e-3


@dataclass(frozen=True)
class Shapes:
    """This class holds the candidate shapes, and the prior probability of each."""

    changes: Array
    kernels: Array
    curves: int
    prior: Array

    @classmethod
    def straight(cls) -> "Shapes":
        return cls(np.zeros(1), np.ones((1, 1)), 1, np.ones(1))

    @classmethod
    def for_dataset(cls, dataset: Dataset, media: MediaPrior) -> "Shapes":
        kernels, kernel_prior = kernels_for(dataset.days_per_row)
        changes, change_prior = np.zeros(1), [1.0]
        if np.ptp(dataset.years(dataset.fitted)) >= media.years_for_change:
            changes = media.yearly_change * np.array([0, -1, 1])
            change_prior = [1 - media.change_chance, media.change_chance / 2, media.change_chance / 2]
        prior = np.einsum("i,j,k", change_prior, kernel_prior, [curve.weight for curve in CURVES]).ravel()
        return cls(changes, kernels, len(CURVES), prior / prior.sum())

    @property
    def lags(self) -> int:
        return int(self.kernels.shape[1])

    def mean_lag(self, weights: Array) -> float:
        """Return the mean lag in rows, under these weights over shapes."""
        return float(self.by_kernel(weights) @ self.kernels @ np.arange(self.lags))

    def by_kernel(self, weights: Array) -> Array:
        """Return weights over shapes, summed to weights over kernels."""
        return weights.reshape(len(self.changes), len(self.kernels), self.curves).sum(axis=(0, 2))


@dataclass(frozen=True)
class MediaColumns:
    """This class holds one channel's column under every shape. It keeps the factors, as their product is large."""

    stocks: Array  # kernel by row, in multiples of typical exposure
    gains: Array  # change by row
    curves: int
    scales: Array  # change by (kernel and curve)

    @cached_property
    def saturated(self) -> Array:
        return saturate(self.stocks, self.curves)

    def mixed(self, weights: Array) -> Array:
        """Return the columns' weighted sum: weights of (..., shape) give (..., row)."""
        scaled = weights.reshape(-1, *self.scales.shape) * self.scales
        by_change = scaled.reshape(-1, len(self.saturated)) @ self.saturated
        mixtures = (by_change.reshape(len(scaled), *self.gains.shape) * self.gains).sum(axis=1)
        return mixtures if weights.ndim > 1 else mixtures[0]

    def products(self, series: Array) -> Array:
        """Return each column's inner product with each series: (series, row) gives (shape, series)."""
        by_change = self.saturated @ (self.gains[:, None, :] * series).transpose(0, 2, 1)
        return (by_change * self.scales[..., None]).reshape(-1, len(series))

    def totals_along(self, idle_stocks: Array, shares: Array, multiples: Array) -> Array:
        """Return the columns' sums as adstock moves from `idle_stocks` (multiple 0) through these stocks (multiple 1).

        `shares` is (sum, row) and weighs the rows. The result is (sum, multiple, shape).
        """
        stocks = idle_stocks[:, None] + (self.stocks - idle_stocks).clip(0)[:, None] * multiples[:, None]
        weights = (shares[:, None] * self.gains).reshape(-1, shares.shape[1])
        totals = (saturate(stocks, self.curves).reshape(-1, shares.shape[1]) @ weights.T).T
        by_change = totals.reshape(len(shares), *self.scales.shape, len(multiples)) * self.scales[..., None]
        return by_change.reshape(len(shares), -1, len(multiples)).transpose(0, 2, 1)

    def pooled(self) -> "MediaColumns":
        """Return a long period's rows merged into groups of similar adstock, which are much quicker to sum over."""
        rows = self.stocks.shape[1]
        if rows <= POOLED_ROWS:
            return self
        starts = np.linspace(0, rows, POOLED_ROWS, endpoint=False).astype(int)
        counts = np.diff(starts, append=rows)
        stocks = np.add.reduceat(np.sort(self.stocks, axis=1), starts, axis=1) / counts
        return replace(self, stocks=stocks, gains=np.outer(self.gains.mean(axis=1), counts))


class MediaTransform:
    """This class turns a group's exposure into columns, with the constants that the fitted rows give."""

    def __init__(self, dataset: Dataset, group: ChannelGroup, shapes: Shapes, growth: float) -> None:
        """`growth` is the yearly log growth of the channel's curve."""
        self.group = group
        self.shapes = shapes
        self.exposure = dataset.exposure(group)
        self._dataset = dataset
        self._growth = growth
        self._reach = self._reach_by_row()
        fitted = dataset.fitted
        spent = np.maximum(self.exposure[fitted], 0)
        self.cost = float(spent.sum())
        self.typical = float((spent / self.size(fitted))[spent > 0].mean())
        self._scales = np.ones((len(shapes.changes), len(shapes.kernels) * shapes.curves))
        sums = self.columns(fitted).products(np.ones((1, len(fitted))))
        self._scales = self.cost / np.maximum(sums.reshape(self._scales.shape), 1e-9)

    def experiment_paths(self, experiment: Experiment) -> tuple[Array, Array]:
        """Return the exposure by row had no part of the market been treated, and had all of it been treated."""
        change = (experiment.changes * self._dataset.delivery(experiment.rows))[:, self.group.indices].sum(axis=1)
        untreated = self.exposure - change
        treated = untreated + change / experiment.share
        return np.maximum(untreated, 0), np.maximum(treated, 0)

    def _reach_by_row(self) -> Array:
        """Return the share of the market that each row's exposure works on.

        A pause in half the regions halves the effect, where the same cut everywhere would only move down the curve.
        Two unequal parts count as one even part of size (Σ share × stock)² / Σ share × stock², as in Kish's formula.
        """
        reach = np.ones(len(self._dataset))
        kernel = self.shapes.by_kernel(self.shapes.prior) @ self.shapes.kernels
        for experiment in self._dataset.experiments:
            if not experiment.regions or set(experiment.channels).isdisjoint(self.group.indices):
                continue
            stocks = np.array([np.convolve(path, kernel)[: len(path)] for path in self.experiment_paths(experiment)])
            shares = np.array([1 - experiment.share, experiment.share])
            squares = shares @ stocks**2
            reach *= np.divide((shares @ stocks) ** 2, squares, out=np.ones(len(squares)), where=squares > 0)
        return np.maximum(reach, LEAST_REACH)

    def size(self, rows: Array) -> Array:
        return np.exp(self._growth * self._dataset.years(rows))

    def columns(self, rows: Array, exposure: Array | None = None) -> MediaColumns:
        """Return the columns for these rows, under the real exposure or under the one that is given.

        A given `exposure` is spread evenly over the market. It ends at the last of `rows`, and may start at any row.
        """
        first_row = 0 if exposure is None else rows.max() + 1 - len(exposure)
        path = self.exposure if exposure is None else exposure
        # Exposure before the path is taken to be like its first quarter.
        before = np.full(self.shapes.lags - 1, path[: self._dataset.rows_a_quarter].mean())
        stocks = adstock(np.r_[before, path], self.shapes.kernels, rows - first_row)
        size = self.size(rows)
        if exposure is None:
            size = size * self._reach[rows]
        # A change in effectiveness is not projected past the data.
        years = self._dataset.years(np.minimum(rows, self._dataset.fitted[-1]))
        gains = size * np.exp(np.outer(self.shapes.changes, years))
        return MediaColumns(stocks / (self.typical * size), gains, self.shapes.curves, self._scales)
