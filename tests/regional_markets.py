"""A small simulated business with weekly sales by region, whose true returns are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter

LAST_QUARTER = 13  # weeks


@dataclass
class RegionalBusiness:
    """Every array is region by week. A channel's sales rise with the square root of its spend for a region's size."""

    sizes: np.ndarray
    base: np.ndarray
    spend: dict[str, np.ndarray]
    strength: dict[str, np.ndarray]

    @property
    def names(self):
        return [f"R{at}" for at in range(len(self.base))]

    @property
    def days(self):
        return pd.date_range(end="2026-09-28", periods=self.base.shape[1], freq="W-MON")

    @property
    def config(self):
        outcome = {"column": "sales", "unit": "money"}
        return {"outcome": outcome, "channels": list(self.spend), "date": "day", "regions": "region"}

    def sales_from(self, name, spend=None):
        spend = self.spend[name] if spend is None else spend
        return self.strength[name] * np.sqrt(spend * 1000 * self.sizes)

    def bought(self, name):
        """Each region's true incremental sales in the last quarter."""
        return self.sales_from(name)[:, -LAST_QUARTER:].sum(axis=1)

    def table(self, **more):
        columns = {"sales": self.base + sum(map(self.sales_from, self.spend)), **self.spend, **more}
        table = pd.DataFrame({name: values.ravel() for name, values in columns.items()})
        return table.assign(day=np.tile(self.days, len(self.base)), region=np.repeat(self.names, len(self.days)))


def regional_business(regions=8, weeks=78, returns=(3, 1.5), seed=0, split="varied"):
    """National demand is noisy and national spend is steady, so that the totals alone say little.

    `split` is "varied", "even" (by size) or "chased" (spend also follows each region's demand that month).
    """
    rng = np.random.default_rng(seed)
    sizes = rng.uniform(0.5, 1.5, (regions, 1))
    local = lfilter([0.6], [1, -0.8], rng.normal(0, 0.04, (regions, weeks)))
    base = 10_000 * sizes * np.exp(rng.normal(0, 0.08, weeks) + local + rng.normal(0, 0.01, (regions, weeks)))
    spend, strength = {}, {}
    for name, return_ in zip(("tv", "search"), returns, strict=True):
        shares = sizes * np.repeat(rng.lognormal(0, 0.4, (regions, weeks)), 3, axis=1)[:, :weeks]
        if split == "even":
            shares = np.repeat(sizes, weeks, axis=1)
        if split == "chased":
            shares = shares**0.4 * sizes**0.6 * np.exp(2 * uniform_filter1d(local, 5))
        spend[name] = 1000 * sizes.sum() * rng.lognormal(0, 0.05, weeks) * shares / shares.sum(axis=0)
        strength[name] = np.full((regions, 1), float(return_))
    return RegionalBusiness(sizes, base, spend, strength)
