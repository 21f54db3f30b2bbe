"""One channel's column under every shape, and its totals as the budget moves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.model.engine.adstock import adstock
from reportgen.model.engine.saturation import saturate
from reportgen.model.engine.shapes import Shapes

POOLED_ROWS = 32


@dataclass(frozen=True)
class MediaColumns:
    """This class keeps the columns as gains and responses, because their product is large.

    A response is an order, a kernel and a curve. The path starts `lags - 1` rows before the first of the rows.
    """

    shapes: Shapes
    path: Array  # the exposure, in multiples of typical exposure at the size of the business
    stocks: Array  # (kernel, row): the adstock, in the same unit
    places: Array  # (row,): each row's distance from the first
    reach: tuple[Array, Array]  # the share of the market that the stocks work on, and that the path does
    gains: Array  # (gain, row)
    scales: Array  # (gain, response)

    @cached_property
    def responses(self) -> Array:
        """Return every response as (response, row)."""
        shapes, (stock_reach, path_reach) = self.shapes, self.reach
        by_order = [saturate(self.stocks / stock_reach, shapes.curves) * stock_reach]
        if shapes.orders > 1:
            saturated = saturate(self.path / path_reach, shapes.curves) * path_reach
            by_order.append(adstock(saturated, shapes.kernels, self.places))
        return np.array(by_order).swapaxes(1, 2).reshape(-1, len(self.places))

    def mixed(self, weights: Array) -> Array:
        """Return the columns' weighted sum: weights of (..., shape) give (..., row)."""
        scaled = weights.reshape(-1, *self.scales.shape) * self.scales
        by_gain = scaled.reshape(-1, len(self.responses)) @ self.responses
        mixtures = (by_gain.reshape(len(scaled), *self.gains.shape) * self.gains).sum(axis=1)
        return mixtures if weights.ndim > 1 else mixtures[0]

    def products(self, series: Array) -> Array:
        """Return each column's inner product with each series: (series, row) gives (shape, series)."""
        by_gain = self.responses @ (self.gains[:, None, :] * series).transpose(0, 2, 1)
        return (by_gain * self.scales[..., None]).reshape(-1, len(series))


@dataclass(frozen=True)
class SuppliedColumns(MediaColumns):
    """These columns get their responses from a function, such as one that looks them up or sums them over regions."""

    supply: Callable[[], Array]

    @cached_property
    def responses(self) -> Array:
        return self.supply()


class BudgetTotals:
    """This class is a function from multiples of a budget to the columns' sums, as (sum, multiple, shape).

    Multiple 0 is the `idle` exposure, or none at all, and multiple 1 is the `active` one. `shares` is (sum, row).
    In either order a sum is Σ weight × curve(input). If saturation comes first, the input is the path, and each of its
    rows is weighted by all the later rows that it carries over into.
    """

    def __init__(self, active: MediaColumns, idle: MediaColumns | None, shares: Array) -> None:
        shapes = active.shapes
        self._curves, self._scales = shapes.curves, active.scales
        by_row = (shares[:, None] * active.gains).reshape(-1, shares.shape[1])
        weights = [np.broadcast_to(by_row, (len(shapes.kernels), *by_row.shape))]
        if shapes.orders > 1:
            padded = np.zeros((len(by_row), len(active.path) + shapes.lags - 1))
            padded[:, active.places + shapes.lags - 1] = by_row
            weights.append(adstock(padded, shapes.kernels[:, ::-1], np.arange(len(active.path))).swapaxes(0, 1))
        starts = (idle.stocks, idle.path[None]) if idle else (None, None)
        self._orders = [
            _pooled(end, weight) if start is None else (start, (end - start).clip(0), weight)
            for start, end, weight in zip(starts, (active.stocks, active.path[None]), weights, strict=False)
        ]

    def __call__(self, multiples: Array) -> Array:
        by_order = [
            saturate(start[:, None] + rise[:, None] * multiples[:, None], self._curves) @ weights.swapaxes(1, 2)
            for start, rise, weights in self._orders
        ]
        totals = np.array(by_order).transpose(4, 0, 2, 1, 3)  # (sum and gain, order, kernel, curve, multiple)
        scaled = totals.reshape(-1, self._scales.size, len(multiples)) * self._scales.reshape(-1, 1)
        return scaled.swapaxes(1, 2)


def _pooled(inputs: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Return the start, the rise and the weights of inputs that rise from zero, with similar rows merged for speed.

    `inputs` is (kernel or 1, row), and `weights` is (kernel, sum, row).
    """
    rows = inputs.shape[1]
    order = np.argsort(inputs, axis=1)
    firsts = np.linspace(0, rows, min(POOLED_ROWS, rows), endpoint=False).astype(int)
    means = np.add.reduceat(np.take_along_axis(inputs, order, 1), firsts, axis=1) / np.diff(firsts, append=rows)
    summed = np.add.reduceat(np.take_along_axis(weights, order[:, None], 2), firsts, axis=2)
    return np.zeros_like(means), means, summed
