"""Transform a channel whose exposure is known by region. Each region saturates alone, and the market is their sum.

response[t] = Σ over regions of size × response of (exposure[region] / size)
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.regional import RegionalMarket
from reportgen.model.engine.adstock import adstock
from reportgen.model.engine.columns import BudgetTotals, MediaColumns, SuppliedColumns
from reportgen.model.engine.media import Conditions, MediaTransform
from reportgen.model.engine.shapes import Shapes

BATCH = 20_000  # regions are taken a few at a time, so that the product of regions, rows and lags stays near this
TIERS = 4  # the equal parts that stand for the regions, where only the whole market's exposure is given
EVEN = np.ones(1), np.ones(1)


class RegionalTransform(MediaTransform):
    def __init__(self, market: RegionalMarket, group: ChannelGroup, shapes: Shapes, conditions: Conditions) -> None:
        super().__init__(market.dataset, group, shapes, conditions)
        self.market = market
        self._regional_exposure = market.exposure(group)

    def columns(self, rows: Array, exposure: Array | None = None) -> MediaColumns:
        """Return the whole market's columns. A given `exposure` is spread as unevenly as the last year's was."""
        whole = super().columns(rows, exposure)
        if exposure is None:
            return whole

        def mean_of_tiers() -> Array:
            return np.mean([tier.responses for tier in self._in_tiers(whole)], axis=0)

        return SuppliedColumns(**vars(whole), supply=mean_of_tiers)

    def budget_totals(self, active: MediaColumns, idle: MediaColumns | None, shares: Array) -> Callable[[Array], Array]:
        idle_parts = self._in_tiers(idle) if idle else [None] * TIERS
        parts = [BudgetTotals(*pair, shares) for pair in zip(self._in_tiers(active), idle_parts, strict=True)]
        return lambda multiples: np.mean([part(multiples) for part in parts], axis=0)

    def by_region(self, regions: Array, rows: Array) -> Iterator[tuple[slice, MediaColumns]]:
        """Yield batches of these regions, each with columns that run through the rows of one region after another."""
        return self._in_batches(regions, rows, self._scales)

    def _in_batches(self, regions: Array, rows: Array, scales: Array) -> Iterator[tuple[slice, MediaColumns]]:
        count, span = max(BATCH // (len(rows) * self.shapes.lags), 1), self._span(rows)
        gains, growth, growth_in_span = self._gains(rows), self.size(rows), self.size(span)
        for first in range(0, len(regions), count):
            batch = regions[first : first + count]
            paths = self._paths(batch, span)
            places = (rows - rows.min() + len(span) * np.arange(len(batch))[:, None]).ravel()
            stocks = adstock(paths.ravel(), self.shapes.kernels, places) / np.tile(growth, len(batch))
            sized_gains = np.kron(self.market.sizes[batch], gains)
            path = (paths / growth_in_span).ravel()
            columns = MediaColumns(self.shapes, path, stocks, places, EVEN, sized_gains, scales)
            yield slice(first, first + count), columns

    def _span(self, rows: Array) -> Array:
        return np.arange(rows.min() - self.shapes.lags + 1, rows.max() + 1)

    def _paths(self, regions: Array, span: Array) -> Array:
        """Return these regions' exposure as (region, row), in multiples of what is typical for their size."""
        known = self._regional_exposure[regions] / (self.typical * self.market.sizes[regions, None])
        before = known[:, : self.dataset.rows_a_quarter].mean(axis=1, keepdims=True)
        return np.where(span < 0, before, known[:, np.maximum(span, 0)])

    @cached_property
    def _past_responses(self) -> Array:
        """Return the regions' responses to their real exposure, summed by size, as (response, row)."""
        sizes, rows = self.market.sizes, self.dataset.rows
        total = np.zeros(1)
        for batch, columns in self._in_batches(np.arange(len(sizes)), rows, scales=np.ones(1)):
            total = total + sizes[batch] @ columns.responses.reshape(len(columns.responses), -1, len(rows))
        return total

    def _in_tiers(self, whole: MediaColumns) -> list[MediaColumns]:
        """Return the columns of equal parts of the market, from the one with least exposure to the one with most."""
        return [
            MediaColumns(
                whole.shapes,
                whole.path * tier[0],
                whole.stocks * tier[1:, None],
                whole.places,
                EVEN,
                whole.gains,
                whole.scales,
            )
            for tier in self._tiers.T
        ]

    @cached_property
    def _tiers(self) -> Array:
        """Return each tier's exposure over the market's, as (1 + kernel, tier): first as it is, and then as adstock."""
        sizes, rows = self.market.sizes, self.market.ordinary_rows
        rows = rows[self.exposure[rows] > 0][-self.dataset.rows_a_year :]
        paths, places = self._paths(np.arange(len(sizes)), self._span(rows)), rows - rows.min()
        stocks = np.array([adstock(path, self.shapes.kernels, places) for path in paths]).swapaxes(0, 1)
        return np.array([_tier_means(each, sizes) for each in (paths[:, places + self.shapes.lags - 1], *stocks)])


def _tier_means(levels: Array, sizes: Array) -> Array:
    """Return the mean of (region, row) levels over their row's average, in each of `TIERS` equal parts of them."""
    average = sizes @ levels
    ratios = (levels / np.maximum(average, 1e-300)).ravel()
    order = np.argsort(ratios, kind="stable")
    weights = np.outer(sizes, average).ravel()[order] / average.sum()
    running = np.interp(
        np.linspace(0, 1, TIERS + 1), np.r_[0, weights.cumsum()], np.r_[0, (weights * ratios[order]).cumsum()]
    )
    return np.diff(running) * TIERS
