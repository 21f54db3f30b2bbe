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
    rows is weighted by all the later rows that it carries over into. Rows that the budget cannot change are left out,
    so only the differences between multiples have a meaning.
    """

    def __init__(self, active: MediaColumns, idle: MediaColumns | None, shares: Array) -> None:
        shapes = active.shapes
        self._curves, self._scales = shapes.curves, active.scales
        by_row = (shares[:, None] * active.gains).reshape(-1, shares.shape[1])
        self._sums = len(by_row)
        if idle:
            self._orders = [(idle.stocks, (active.stocks - idle.stocks).clip(0), by_row.T)]
        else:
            self._orders = [_pooled(active.stocks, by_row.T)]
        if shapes.orders == 1:
            return
        rise = (active.path - idle.path).clip(0) if idle else active.path
        changed = np.flatnonzero(rise) if idle else np.arange(len(rise))
        padded = np.zeros((len(by_row), len(rise) + shapes.lags - 1))
        padded[:, active.places + shapes.lags - 1] = by_row
        carried = adstock(padded, shapes.kernels[:, ::-1], changed).T  # (row, kernel, sum)
        weights = carried.reshape(len(changed), len(shapes.kernels) * len(by_row))
        self._orders.append(
            (idle.path[None, changed], rise[None, changed], weights) if idle else _pooled(rise[None], weights)
        )

    def __call__(self, multiples: Array) -> Array:
        count, curves, sums = len(multiples), self._curves, self._sums
        stocks_first, *saturation_first = (self._summed(*order, multiples) for order in self._orders)
        by_order = [stocks_first.reshape(curves, -1, count, sums).transpose(3, 2, 1, 0)]
        by_order += [each.reshape(curves, count, -1, sums).transpose(3, 1, 2, 0) for each in saturation_first]
        totals = np.stack(by_order, axis=2)  # (sum and gain, multiple, order, kernel, curve)
        by_gain = totals.reshape(-1, len(self._scales), count, self._scales.shape[1]) * self._scales[:, None]
        return by_gain.swapaxes(1, 2).reshape(-1, count, self._scales.size)

    def _summed(self, start: Array, rise: Array, weights: Array, multiples: Array) -> Array:
        """Return the weighted sums over the rows of responses that are (curve, kernel or 1, multiple, row)."""
        responses = saturate(start[:, None] + rise[:, None] * multiples[:, None], self._curves)
        if weights.ndim == 2:  # one product is far quicker than one for each curve and kernel
            responses = responses.reshape(np.prod(responses.shape[:3]), len(weights))
        return responses @ weights


def _pooled(inputs: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Return the start, the rise and the weights of inputs that rise from zero, with similar rows merged for speed.

    `inputs` is (kernel or 1, row), and `weights` is (row, sum). The merged weights are (kernel or 1, row, sum).
    """
    rows = inputs.shape[1]
    order = np.argsort(inputs, axis=1)
    firsts = np.linspace(0, rows, min(POOLED_ROWS, rows), endpoint=False).astype(int)
    means = np.add.reduceat(np.take_along_axis(inputs, order, 1), firsts, axis=1) / np.diff(firsts, append=rows)
    return np.zeros_like(means), means, np.add.reduceat(weights[order], firsts, axis=1)
