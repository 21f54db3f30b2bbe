"""A change of spend in some regions: how much changed, and on what share of the market."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.config.experiments import ExperimentEntry
from reportgen.dataset.dataset import Dataset
from reportgen.errors import ConfigError, Problem, quote
from reportgen.experiments.contrast import Sides

LEAST_CHANGE = 0.15  # of the tested regions' expected spend; less is the ordinary difference between regions


@dataclass(frozen=True)
class RegionalChange:
    spend: Array  # by row, what was withheld or added
    share: float  # of the channel's market


def regional_change(
    entry: ExperimentEntry, channel: int, inside: Array, sides: Sides, dataset: Dataset, where: str
) -> RegionalChange:
    """`inside` is the share of each row's days that the test covers."""
    regions = dataset.regions
    assert regions
    before = regions.outcome[:, sides.before].sum(axis=1)
    outcome_share = float(before[sides.treated].sum() / before.sum())
    cost = np.maximum(np.nan_to_num(dataset.cost[:, channel]), 0)
    by_region = regions.spend.get(dataset.labels[channel])
    if by_region is not None:
        own, elsewhere = sides.totals(by_region)
        spend = _changed_spend(entry, own, elsewhere, sides.before, inside, where)
        if spend is not None:
            usual = own[sides.before].sum()
            return RegionalChange(spend, min(usual / cost[sides.before].sum(), 1.0) if usual > 0 else outcome_share)
    spend = _stated_spend(entry, cost, inside, where)
    if entry.change == "added":
        return RegionalChange(spend, outcome_share)
    return RegionalChange(spend, float(spend.sum() / (spend.sum() + cost @ inside)))


def _changed_spend(
    entry: ExperimentEntry, own: Array, elsewhere: Array, before: Array, inside: Array, where: str
) -> Array | None:
    """By row, how far the regions' spend was from its usual ratio to the others'. None if there is no such ratio."""
    if not own.any() or (own[before].any() and not elsewhere[before].any()):
        return None
    rows = inside > 0
    if not (own @ rows or elsewhere @ rows):  # the channel was off everywhere, as between two flights
        return np.zeros(len(own))
    expected = elsewhere * rows * own[before].sum() / (elsewhere[before].sum() or 1)
    excess = own * rows - expected
    changed = excess if entry.change == "added" else -excess
    if changed.sum() <= LEAST_CHANGE * (expected @ inside):
        found = f"Those regions spent {own[rows].sum():,.0f} then, against about {expected.sum():,.0f} as usual."
        fix = "Check its regions and dates. For extra spend write `change: added`, and for a pause leave `change` out."
        raise ConfigError(Problem(where, found, fix))
    pattern = np.maximum(changed, 0)
    return pattern * (entry.spend or changed.sum()) / pattern.sum()


def _stated_spend(entry: ExperimentEntry, cost: Array, inside: Array, where: str) -> Array:
    if not entry.spend:
        found = f"The data does not show what {quote(entry.channel)} would have spent in those regions."
        raise ConfigError(Problem(where, found, "Add `spend`, with what was withheld or added."))
    if entry.change == "added" and entry.spend > cost[inside > 0].sum():
        found = f"Its `spend` is {entry.spend:,.0f}, but {quote(entry.channel)} spent {cost[inside > 0].sum():,.0f}."
        raise ConfigError(Problem(where, found, "Give only what was added, which the data must include."))
    pattern = cost * inside if cost @ inside else inside
    return pattern * entry.spend / pattern.sum()
