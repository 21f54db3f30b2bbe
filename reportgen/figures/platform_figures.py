"""Add the figures that come from the ad platforms: their own claims, and the price of impressions."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Array
from reportgen.config.models import Config
from reportgen.dataset.dataset import Dataset
from reportgen.ingest.table import CleanTable
from reportgen.schema.figures import ChannelFigures

THOUSAND = 1000


def with_platform_figures(
    channels: dict[str, ChannelFigures], table: CleanTable, dataset: Dataset, config: Config, planned_delivery: Array
) -> dict[str, ChannelFigures]:
    channels = dict(channels)
    for label, column in config.claim_columns.items():
        channels[label] = _with_claim(channels[label], _total(column, table, dataset) * config.outcome.scale)
    for label, column in config.impression_columns.items():
        at = dataset.labels.index(label)
        shown = _total(column, table, dataset)
        channels[label] = replace(
            channels[label],
            cost_per_thousand=THOUSAND * channels[label].spend / shown if shown > 0 else None,
            planned_cost_per_thousand=THOUSAND * dataset.average_price(at) / float(planned_delivery[at]),
        )
    return channels


def _with_claim(channel: ChannelFigures, claim: float) -> ChannelFigures:
    if not channel.incremental_interval:
        return replace(channel, reported=claim)
    low, high = channel.incremental_interval
    bought = channel.incremental or 0
    return replace(
        channel,
        reported=claim,
        reported_is="above" if claim > high else "below" if claim < low else "within",
        reported_times=claim / bought if bought > 0 else None,
    )


def _total(column: str, table: CleanTable, dataset: Dataset) -> float:
    """Return the column's sum over the same days or rows that the period's spend is summed from."""
    if dataset.days and dataset.period and table.days is not None:
        return float(table.days[column].iloc[dataset.days.between(dataset.period)].sum())
    return float(table.frame[column].iloc[dataset.reported.rows].sum())


def prices(dataset: Dataset) -> dict[str, Array]:
    """Return each channel's cost of a thousand impressions by row, with NaN where nothing was bought."""
    found = {}
    for at, impressions in dataset.impressions.items():
        cost = dataset.cost[:, at]
        is_bought = (impressions > 0) & (cost > 0)
        found[dataset.labels[at]] = np.divide(
            THOUSAND * cost, impressions, out=np.full(len(cost), np.nan), where=is_bought
        )
    return found
