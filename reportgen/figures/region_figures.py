"""Turn what each region sold and spent, its share of each effect and its part of the plan into figures."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.analyse import Analysis
from reportgen.analysis.attribution import Attribution
from reportgen.analysis.by_region import RegionalCredit, attribute_by_region
from reportgen.arrays import Array, Interval
from reportgen.config.models import Config
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.regional import RegionalMarket
from reportgen.ingest.table import Regions
from reportgen.model.intervals import highest_density_interval, interval_from_zero
from reportgen.plan.across_regions import RegionalSplit, split_by_region
from reportgen.plan.planner import Planner
from reportgen.schema.regions import (
    AcrossRegions,
    Pooling,
    RegionalMove,
    RegionChannel,
    RegionFigures,
    UnpooledReason,
)

ROUNDING = 1e-9  # of a total
# Where the channels have different reasons, the brief gives the first of these that one of them has.
REASONS: tuple[UnpooledReason, ...] = ("short_history", "few_regions", "follows_sales", "fixed_shares")


@dataclass(frozen=True)
class _RegionalBooks:
    """This class holds the reported period's measured amounts, each as (region,)."""

    outcome: Array
    spend: dict[str, Array]


def by_region(
    analysis: Analysis, attribution: Attribution, regions: Regions | None, config: Config
) -> tuple[dict[str, RegionFigures], Pooling | None]:
    """Return each region's figures, and how the model used the regions."""
    if not regions or not regions.names:
        return {}, None
    dataset, clear = analysis.dataset, analysis.evidence.clear
    books = _books(dataset, regions, config)
    credits = attribute_by_region(analysis.model, attribution)
    single = {group.name: group for group in credits if group.is_single}
    split = [group for group in credits if set(group.labels) <= books.spend.keys()]
    total = RegionalCredit(
        np.sum([credits[group].estimates for group in split], axis=0),
        np.sum([credits[group].draws for group in split], axis=0),
    )

    def channel(label: str, at: int) -> RegionChannel:
        spend = float(books.spend[label][at]) if label in books.spend else None
        if label not in single:
            return RegionChannel(spend, None, None)
        return RegionChannel(spend, *_in_region(credits[single[label]], at, clear[single[label]]))

    def region(at: int) -> RegionFigures:
        channels = {label: channel(label, at) for label in dataset.labels}
        spend = float(sum(amounts[at] for amounts in books.spend.values()))
        if not split:
            return RegionFigures(float(books.outcome[at]), channels, spend, None, None, None, None)
        is_clear = any(clear[group] and credits[group].estimates[at] > 0 for group in split)
        incremental, (low, high) = _in_region(total, at, is_clear)
        cost = float(sum(books.spend[label][at] for group in split for label in group.labels))
        returns = (
            (incremental / cost, (low / cost, high / cost)) if cost > 0 and books.outcome[at] > 0 else (None, None)
        )
        return RegionFigures(float(books.outcome[at]), channels, spend, incremental, (low, high), *returns)

    return {name: region(at) for at, name in enumerate(regions.names)}, _pooling(analysis, books)


def _in_region(credit: RegionalCredit, at: int, is_clear: bool) -> tuple[float, Interval]:
    estimate = float(credit.estimates[at])
    interval_of = highest_density_interval if is_clear and estimate > 0 else interval_from_zero
    return estimate, interval_of(credit.draws[:, at], estimate)


def _books(dataset: Dataset, regions: Regions, config: Config) -> _RegionalBooks:
    """Return the amounts over the same days or rows as the whole market's totals."""
    outcome, spend, places = regions.outcome, regions.spend, dataset.reported.rows
    if dataset.days and dataset.period and regions.days:
        outcome, spend = regions.days.outcome, regions.days.spend
        places = dataset.days.between(dataset.period) + (dataset.days.first - regions.days.first).days
    places = places[places < outcome.shape[1]]
    return _RegionalBooks(
        np.nansum(outcome[:, places], axis=1) * config.outcome.scale,
        {label: np.nansum(amounts[:, places], axis=1) * config.spend_scale for label, amounts in spend.items()},
    )


def _pooling(analysis: Analysis, books: _RegionalBooks) -> Pooling:
    model, window = analysis.model, analysis.dataset.reported
    market, labels = RegionalMarket(model.dataset), model.dataset.labels
    informed = {label for group in model.regional_effects for label in group.labels}
    reason: UnpooledReason | None = None
    if not informed:
        # A channel that has no obstacle was not pooled because the rows were too few for the full model.
        found = {market.obstacle(effect.group) or "short_history" for effect in model.effects}
        reason = next((each for each in REASONS if each in found), "fixed_shares" if books.spend else "national_spend")
    return Pooling(
        channels=tuple(label for label in labels if label in informed),
        reason=reason,
        left_out=tuple(np.delete(model.dataset.panel.regions, market.compared).tolist()) if informed else (),
        spread=model.spec.regions.spread,
        outcome_elsewhere=_rest(window.outcome, books.outcome.sum()),
        spend_elsewhere=_rest(window.cost.sum(), np.sum([*books.spend.values()])),
    )


def _rest(total: float, part: float) -> float:
    return float(total - part) if abs(total - part) > ROUNDING * abs(total) else 0.0


def regional_plan(
    planner: Planner, amounts: dict[str, float]
) -> tuple[dict[str, dict[str, RegionalMove]], AcrossRegions | None]:
    """Return the plan by region and channel and, if it was asked for, what moving money between regions adds."""
    config, names = planner.settings.config, planner.outlook.model.dataset.panel.regions
    splits = split_by_region(planner, amounts) if config.regions else {}
    moves = {
        name: {label: _move(split, at) for label, split in splits.items()}
        for at, name in enumerate(names if splits else ())
    }
    if not config.plan.across_regions:
        return moves, None
    gain = float(sum(each.gain for each in splits.values()))
    draws = np.asarray(sum(each.gain_draws for each in splits.values()))
    return moves, AcrossRegions(
        moved=float(sum(each.moved for each in splits.values())),
        gain=gain,
        gain_interval=highest_density_interval(draws, gain) if gain else (0.0, 0.0),
        channels={label: each.verdict for label, each in splits.items()},
    )


def _move(split: RegionalSplit, at: int) -> RegionalMove:
    proposed = float(split.proposed[at])
    return RegionalMove(float(split.usual[at]), proposed, proposed - float(split.at_usual_shares[at]))
