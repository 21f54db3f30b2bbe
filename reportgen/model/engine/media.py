"""From a channel's exposure to its effect, under every candidate shape.

    effect[t] = return × scale × gain[t] × curve(adstock(exposure)[t] / (typical × size[t]))
           or = return × scale × gain[t] × adstock(curve(exposure / (typical × size)))[t]
    gain[t]   = size[t] × exp(change × years[t]) × demand[t]^p × weekday[t]^q, and zero while the business is closed

A shape's scale makes it sum to the channel's cost over the fitted rows, so that its coefficient is a return.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import Experiment
from reportgen.model.engine.adstock import adstock
from reportgen.model.engine.columns import BudgetTotals, MediaColumns
from reportgen.model.engine.shapes import Shapes

LEAST_REACH = 1e-3


@dataclass(frozen=True)
class Conditions:
    """This class holds what every channel's effect may scale with."""

    size: Callable[[Array], Array] | None = None  # from row numbers to how far the saturation curve has grown
    weekdays: Array | None = None  # the outcome's pattern, by row number modulo 7; zero on a closed day
    demand: Callable[[Array], Array] | None = None  # from row numbers to the base over its level


class MediaTransform:
    """This class turns a group's exposure into columns, with the constants that the fitted rows give."""

    def __init__(self, dataset: Dataset, group: ChannelGroup, shapes: Shapes, conditions: Conditions) -> None:
        self.group = group
        self.shapes = shapes
        self.exposure = dataset.exposure(group)
        self.dataset = dataset
        self._conditions = conditions
        self._stock_reach = self._reach_by_row(shapes.by_kernel(shapes.prior) @ shapes.kernels)
        self._path_reach = self._reach_by_row(np.ones(1))
        fitted = dataset.fitted
        spent = np.maximum(self.exposure[fitted], 0)
        self.cost = float(spent.sum())
        self.typical = float((spent / self.size(fitted))[spent > 0].mean())
        self._scales = np.ones((len(shapes.gains), len(shapes.prior) // len(shapes.gains)))
        sums = self.columns(fitted).products(np.ones((1, len(fitted))))
        self._scales = self.cost / np.maximum(sums.reshape(self._scales.shape), 1e-9)

    def experiment_paths(self, experiment: Experiment) -> tuple[Array, Array]:
        """Return the exposure by row had no part of the market been treated, and had all of it been treated."""
        change = (experiment.changes * self.dataset.delivery(experiment.rows))[:, self.group.indices].sum(axis=1)
        untreated = self.exposure - change
        treated = untreated + change / experiment.share
        return np.maximum(untreated, 0), np.maximum(treated, 0)

    def _reach_by_row(self, kernel: Array) -> Array:
        """Return the share of the market that each row's adstock works on.

        A pause in half the regions halves the effect, where the same cut everywhere would only move down the curve.
        Two unequal parts count as one even part of size (Σ share × stock)² / Σ share × stock², as in Kish's formula.
        """
        reach = np.ones(len(self.dataset))
        for experiment in self.dataset.experiments:
            if not experiment.regions or set(experiment.channels).isdisjoint(self.group.indices):
                continue
            stocks = np.array([np.convolve(path, kernel)[: len(path)] for path in self.experiment_paths(experiment)])
            shares = np.array([1 - experiment.share, experiment.share])
            squares = shares @ stocks**2
            reach *= np.divide((shares @ stocks) ** 2, squares, out=np.ones(len(squares)), where=squares > 0)
        return np.maximum(reach, LEAST_REACH)

    def size(self, rows: Array) -> Array:
        return self._conditions.size(rows) if self._conditions.size else np.ones(len(rows))

    def columns(self, rows: Array, exposure: Array | None = None) -> MediaColumns:
        """Return the columns for these rows, under the real exposure or under the one that is given.

        A given `exposure` is spread evenly over the market. It ends at the last of `rows`, and may start at any row.
        """
        first_row = 0 if exposure is None else rows.max() + 1 - len(exposure)
        known = self.exposure if exposure is None else exposure
        span = np.arange(rows.min() - self.shapes.lags + 1, rows.max() + 1)
        # Exposure before the first row is taken to be like that of the first quarter.
        before = known[: self.dataset.rows_a_quarter].mean()
        path = np.where(span < first_row, before, known[np.maximum(span - first_row, 0)]) / self.typical
        places = rows - rows.min()
        stocks = adstock(path, self.shapes.kernels, places) / self.size(rows)
        reach = np.ones(1), np.ones(1)
        if exposure is None:
            reach = self._stock_reach[rows], self._path_reach[np.maximum(span, 0)]
        path = np.maximum(path, 0) / self.size(span)
        return MediaColumns(self.shapes, path, stocks, places, reach, self._gains(rows), self._scales)

    def budget_totals(self, active: MediaColumns, idle: MediaColumns | None, shares: Array) -> Callable[[Array], Array]:
        return BudgetTotals(active, idle, shares)

    def _gains(self, rows: Array) -> Array:
        """Return each gain in these rows, as (gain, row)."""
        conditions = self._conditions
        changes, demand_powers, weekday_powers = self.shapes.gains.T[..., None]
        # A change in effectiveness is not projected past the data.
        years = self.dataset.years(np.minimum(rows, self.dataset.fitted[-1]))
        gains = self.size(rows) * np.exp(changes * years)
        if conditions.demand:
            gains *= conditions.demand(rows) ** demand_powers
        if conditions.weekdays is not None:
            pattern = conditions.weekdays[rows % 7]
            gains *= pattern**weekday_powers * (pattern > 0)
        return gains
