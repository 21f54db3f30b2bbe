"""From a channel's exposure to its effect, under every candidate shape.

    effect[t] = return × scale × gain[t] × curve(adstock(exposure)[t] / (typical × size[t]))
           or = return × scale × gain[t] × adstock(curve(exposure / (typical × size)))[t]
    gain[t]   = size[t] × exp(change × years[t]) × demand[t]^p × weekday[t]^q, and zero while the business is closed

A shape's scale makes it sum to the channel's cost over the fitted rows, so that its coefficient is a return.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import Experiment
from reportgen.model.engine.adstock import adstock
from reportgen.model.engine.columns import BudgetTotals, MediaColumns, SuppliedColumns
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

    def with_gains(self, shapes: Shapes, conditions: Conditions) -> Self:
        """Return the transform under shapes and conditions that differ only in their gains, so the responses hold."""
        changed = copy(self)
        changed.shapes, changed._conditions = shapes, conditions
        changed._past_responses = self._past_responses
        changed._scales = changed._scales_to_cost()
        return changed

    @cached_property
    def _past_responses(self) -> Array:
        """Return the responses to the real exposure as (response, row), over all the dataset's rows."""
        return self._whole_market(self.dataset.rows, None, scales=np.ones(1)).responses

    @cached_property
    def _scales(self) -> Array:
        return self._scales_to_cost()

    def _scales_to_cost(self) -> Array:
        """Return the (gain, response) factors that make each shape sum to the cost over the fitted rows."""
        fitted = self.dataset.fitted
        sums = self._gains(fitted) @ self._past_responses.take(fitted, axis=1).T
        return self.cost / np.maximum(sums, 1e-9)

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
        columns = self._whole_market(rows, exposure, self._scales)
        if exposure is not None:
            return columns
        return SuppliedColumns(**vars(columns), supply=lambda: self._past_responses.take(rows, axis=1))

    def _whole_market(self, rows: Array, exposure: Array | None, scales: Array) -> MediaColumns:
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
        return MediaColumns(self.shapes, path, stocks, places, reach, self._gains(rows), scales)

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
