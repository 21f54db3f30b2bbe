"""Work out how the market divides into regions, and whether comparing them can say anything about a channel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import COOLDOWN_DAYS
from reportgen.schema.regions import UnpooledReason

SMALLEST_SIZE = 1e-6  # of the market
FEWEST_STEPS = 20
MOST_COMPARED = 300  # only the largest regions are compared, which bounds the memory
SHUT = 0.1  # a region is not trading in a month in which it has under this part of its usual share of the outcome
DAYS_A_MONTH = 28
LEAST_MOVED = 0.01  # a split is fixed if less than this share of the exposure is ever away from it
FOLLOWING = (0.8, 0.5)  # the correlation and the slope above which regional sales are taken to set the split
SHARE_FLOOR = 0.1  # this part of a usual share is added before logs are taken


@dataclass(frozen=True)
class RegionalMarket:
    """This class reads a dataset by region. Regions are compared in steps: weeks, or months if the rows are months."""

    dataset: Dataset

    @cached_property
    def is_open(self) -> Array:
        """Return, as (region, row), whether a row lies between a region's first sale and its last."""
        sold = self.dataset.panel.outcome > 0
        return np.logical_or.accumulate(sold, axis=1) & np.logical_or.accumulate(sold[:, ::-1], axis=1)[:, ::-1]

    @cached_property
    def sizes(self) -> Array:
        """Return the regions' shares of the outcome in the fitted rows, each measured while it was open."""
        fitted = self.dataset.fitted
        outcome = np.nan_to_num(self.dataset.panel.outcome[:, fitted]).clip(0)
        market_while_open = self.is_open[:, fitted] @ outcome.sum(axis=0)
        sizes = np.maximum(outcome.sum(axis=1) / np.maximum(market_while_open, 1e-300), SMALLEST_SIZE)
        return sizes / sizes.sum()

    @cached_property
    def has_sales(self) -> Array:
        return np.nansum(self.dataset.panel.outcome[:, self.dataset.fitted], axis=1) > 0

    @cached_property
    def _shares_by_size(self) -> Array:
        """Return how an amount that is in no region is shared out among those that are open, as (region, row)."""
        sizes = self.sizes[:, None] * (self.is_open | ~self.is_open.any(axis=0))
        return sizes / sizes.sum(axis=0)

    @cached_property
    def ordinary_rows(self) -> Array:
        """Return the fitted rows that no geo experiment touches. The others are evidence only through it."""
        dataset, rows = self.dataset, self.dataset.observational_rows
        for experiment in (*dataset.experiments, *dataset.unused_experiments):
            if experiment.regions and len(experiment.rows):
                last = experiment.rows[-1] + dataset.rows_in(COOLDOWN_DAYS)
                rows = rows[(rows < experiment.rows[0]) | (rows > last)]
        return rows

    @cached_property
    def steps(self) -> Array:
        """Return the numbers of the rows in each step, as (step, row). A step that lacks a row is left out."""
        length = self.dataset.rows_in(7)
        steps = np.arange(len(self.dataset) % length, len(self.dataset)).reshape(-1, length)
        return steps[np.isin(steps, self.ordinary_rows).all(axis=1)]

    def by_step(self, values: Array) -> Array:
        """Return values that are (..., row) summed to (..., step)."""
        return values[..., self.steps].sum(axis=-1)

    @cached_property
    def compared(self) -> Array:
        """Return the positions of the regions that traded throughout.

        In one that opened or closed, spend and sales start or stop together, which says nothing of cause.
        """
        outcome = self.by_step(self.dataset.panel.outcome)
        month = min(max(self.dataset.rows_in(DAYS_A_MONTH) // self.steps.shape[1], 1), outcome.shape[1])
        monthly = sliding_window_view(outcome, month, axis=1).sum(axis=2)
        usual = self.sizes[:, None] * monthly.sum(axis=0).clip(0)
        trading = np.flatnonzero((monthly >= SHUT * usual).all(axis=1) & self.has_sales)
        return np.sort(trading[np.argsort(-self.sizes[trading], kind="stable")[:MOST_COMPARED]])

    def is_split(self, group: ChannelGroup) -> bool:
        panel = self.dataset.panel
        return any(at not in panel.national_channels or at in panel.impressions for at in group.indices)

    def exposure(self, group: ChannelGroup) -> Array:
        """Return the group's exposure as (region, row). Over the regions it adds up to the whole market's."""
        delivered = np.nan_to_num(self.dataset.delivered).clip(0)
        amounts = sum(self._shares(at) * delivered[:, at] for at in group.indices)
        return self._as_shares(np.asarray(amounts), np.zeros(len(self.dataset))) * self.dataset.exposure(group).clip(0)

    def _shares(self, channel: int) -> Array:
        """Return each region's share of a channel in each row: of its impressions where they are known, or its cost."""
        panel = self.dataset.panel
        cost = panel.cost[..., channel]
        shares = self._as_shares(cost, self.dataset.cost[:, channel])
        if channel not in panel.impressions or channel not in self.dataset.impressions:
            return shares
        counts = panel.impressions[channel]
        is_known = ((counts > 0) | ((counts == 0) & ~(cost > 0))).all(axis=0) & (counts.sum(axis=0) > 0)
        return np.where(is_known, self._as_shares(counts, self.dataset.impressions[channel]), shares)

    def _as_shares(self, amounts: Array, totals: Array) -> Array:
        """Return (region, row) amounts as shares. A row with no amounts is split as all the others are.

        What is in no region, or in one that has no sales, such as a platform's "Unknown", goes by size.
        """
        amounts = np.nan_to_num(amounts).clip(0) * self.has_sales[:, None]
        whole_rows = self.dataset.whole_rows
        if not amounts[:, :whole_rows].any():
            return self._shares_by_size
        amounts += self._shares_by_size * (np.nan_to_num(totals) - amounts.sum(axis=0)).clip(0)
        amounts[:, whole_rows:] = 0
        amounts[:, amounts.sum(axis=0) == 0] = amounts.sum(axis=1, keepdims=True)
        return amounts / amounts.sum(axis=0)

    def usual_shares(self, channel: int) -> tuple[Array, Array]:
        """Return the regions' shares of a channel's cost and of its exposure, in its latest quarter's worth of rows."""
        dataset = self.dataset
        cost = np.nan_to_num(dataset.panel.cost[..., channel]).clip(0)
        rows = self.ordinary_rows[cost[:, self.ordinary_rows].any(axis=0)][-dataset.rows_a_quarter :]
        if not len(rows):
            return self.sizes, self.sizes
        spent, exposure = (each[:, rows].sum(axis=1) for each in (cost, self.exposure(dataset.panel.group([channel]))))
        return spent / spent.sum(), exposure / exposure.sum() if exposure.any() else spent / spent.sum()

    def departures(self, group: ChannelGroup) -> tuple[Array, Array]:
        """Return the log of each compared region's exposure over its usual share, and the steps that have exposure.

        The first is (region, step), with a mean of zero in every step.
        """
        return _log_departures(self.by_step(self.exposure(group)[self.compared]))

    def obstacle(self, group: ChannelGroup) -> UnpooledReason | None:
        """Return why comparing the regions can say nothing of this group, or None if it can."""
        if not self.is_split(group):
            return "national_spend"
        if not self.dataset.calendar or len(self.steps) < FEWEST_STEPS:
            return "short_history"
        if len(self.compared) < 2:
            return "few_regions"
        exposure = self.by_step(self.exposure(group)[self.compared])
        if np.abs(exposure - _at_usual_shares(exposure)).sum() / 2 <= LEAST_MOVED * exposure.sum():
            return "fixed_shares"
        departures, is_on = _log_departures(exposure)
        outcome = _log_departures(self.by_step(self.dataset.panel.outcome[self.compared]).clip(0))[0]
        spend, sales = departures[:, is_on].ravel(), outcome[:, is_on].ravel()
        correlation, slope = FOLLOWING
        bar = max(correlation * float(np.linalg.norm(spend) * np.linalg.norm(sales)), slope * spend @ spend)
        return "follows_sales" if spend @ sales > bar else None


def _at_usual_shares(amounts: Array) -> Array:
    """Return what (region, step) amounts would be if every step were split as their total is."""
    return np.outer(amounts.sum(axis=1), amounts.sum(axis=0)) / (amounts.sum() or 1)


def _log_departures(amounts: Array) -> tuple[Array, Array]:
    usual = _at_usual_shares(amounts)
    logs = np.log(SHARE_FLOOR + np.divide(amounts, usual, out=np.ones(usual.shape), where=usual > 0))
    is_on = usual.sum(axis=0) > 0
    logs = (logs - logs[:, is_on].mean(axis=1, keepdims=True)) * is_on
    return logs - logs.mean(axis=0), is_on
