"""Add the figures that come from the ad platforms: their own claims, and the price of impressions."""

import re
from dataclasses import replace

import numpy as np

from reportgen.arrays import Array
from reportgen.config.headings import says
from reportgen.config.models import Config
from reportgen.dataset.dataset import Dataset
from reportgen.ingest.table import CleanTable
from reportgen.schema.channels import ChannelFigures
from reportgen.schema.scorecard import Scorecard

THOUSAND = 1000
PLATFORM_COUNT = re.compile(r"conv|results|purchases|leads|installs|コンバージョン", re.IGNORECASE)


def with_platform_figures(
    channels: dict[str, ChannelFigures], scores: Scorecard, dataset: Dataset, planned_delivery: Array
) -> dict[str, ChannelFigures]:
    channels = dict(channels)
    for at, label in enumerate(dataset.labels):
        now = scores.channels[label].now
        channel = replace(channels[label], cost_per_thousand=now.cost_per_thousand)
        if at in dataset.impressions:
            price = THOUSAND * dataset.average_price(at) / float(planned_delivery[at])
            channel = replace(channel, planned_cost_per_thousand=price)
        channels[label] = channel if now.reported is None else _with_claim(channel, now.reported)
    return channels


def _with_claim(channel: ChannelFigures, claim: float) -> ChannelFigures:
    if not channel.incremental_interval:
        return replace(channel, reported=claim)
    low, high = channel.incremental_interval
    bought = channel.incremental or 0
    is_allowed = low <= claim <= high
    if channel.data_alone and not channel.tested:  # the fit with no prior ignores experiments
        least, most = channel.data_alone.return_interval
        is_allowed = is_allowed or least <= claim / channel.spend <= most
    return replace(
        channel,
        reported=claim,
        reported_is="above" if claim > high else "below" if claim < low else "within",
        reported_times=claim / bought if bought > 0 else None,
        data_allows_claim=is_allowed,
    )


def outcome_is_claimed(table: CleanTable, config: Config) -> bool:
    """Return whether the outcome is what the platforms themselves count, which holds no sales from elsewhere."""
    if config.outcome.claimed is not None:
        return config.outcome.claimed
    outcome = table.frame[config.outcome.column]
    for columns in (config.conversion_columns, config.claim_columns):
        if columns and np.allclose(
            table.frame[list(columns.values())].sum(axis=1, skipna=False), outcome, equal_nan=True
        ):
            return True
    # Otherwise it is claimed if it comes from a file of spend, under a heading that a platform would give it.
    spend_sources = {each.source for each in table.ledger if set(each.columns) & set(config.spend_parts)}
    return any(
        says(each.heading, "claim") or PLATFORM_COUNT.search(each.heading)
        for each in table.ledger
        if config.outcome.column in each.columns
        and each.source in spend_sources
        and _is_an_export(config, each.source, table)
    )


def _is_an_export(config: Config, source: str, table: CleanTable) -> bool:
    """Return whether the source is one platform's own file. A team's sheet of several channels is not."""
    columns = {column for each in table.ledger if each.source == source for column in each.columns}
    channels = [channel for channel in config.channels.values() if columns & set(channel.spend)]
    return len(channels) == 1 and bool(channels[0].impressions or channels[0].clicks or table.campaigns)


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
