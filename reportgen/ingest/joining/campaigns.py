"""This module keeps each campaign's amounts, so that they add up to their channel's in any period."""

from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from reportgen.arrays import Array
from reportgen.config.channels import ChannelSettings
from reportgen.config.models import Config
from reportgen.config.names import printable
from reportgen.ingest.exports.tallies import days_of, figure
from reportgen.ingest.joining.days import has_gap
from reportgen.ingest.joining.join import Joined
from reportgen.ingest.joining.part import Part, rows_holding
from reportgen.ingest.sources.source_rows import is_counted
from reportgen.ingest.table import CAMPAIGN_METRICS, Campaigns
from reportgen.wording import say

Dated = tuple[Part, pd.DataFrame, Array]  # a part, its tallies, and the position of each among the totals, or -1


def by_campaign(parts: list[Part], joined: Joined, frame: pd.DataFrame, config: Config) -> Campaigns | None:
    """Return the campaigns by day if the table has days, or else by row, on the dates that count in totals."""
    calendar = joined.merged.calendar
    if not calendar or not any("campaign" in part.tallies for part in parts):
        return None
    has_outcome = frame[config.outcome.column].notna().to_numpy()
    if joined.days is None:
        totals = frame.set_axis(pd.DatetimeIndex([calendar.date_of(row) for row in range(len(frame))]))
        is_known = has_outcome
    else:
        totals = joined.days
        rows = rows_holding(totals.index.to_numpy().astype("datetime64[D]"), calendar)
        is_known = totals[[config.outcome.column, *config.spend_columns.values()]].notna().all(axis=1).to_numpy()
        is_known = is_known & ~np.isin(rows, np.flatnonzero(~has_outcome))

    holders: dict[str, Dated] = {}
    for part, (tallies, places) in zip(parts, joined.placed, strict=True):
        if joined.days is not None:
            tallies = part.counted_by_day()
            places = (days_of(tallies) - np.datetime64(totals.index[0], "D")).astype(np.int32)
        kept = is_counted(tallies) & (places >= 0) & (places < len(is_known)) & is_known.take(places, mode="clip")
        holders |= dict.fromkeys(part.source.columns, (part, tallies, np.where(kept, places, -1)))
    channels = {
        label: _of_channel(channel, holders, totals)
        for label, channel in config.channels.items()
        if any("campaign" in holders[name][1] for name in channel.spend)
    }
    return _as_one(channels) if channels else None


def _as_one(channels: dict[str, pd.DataFrame]) -> Campaigns:
    """Return the channels' campaigns in one frame. The names stay categories, since text would take much memory."""
    frames = list(channels.values())
    campaigns = union_categoricals([frame.pop("campaign") for frame in frames], sort_categories=True)
    labels = pd.Categorical(list(channels)).repeat(list(map(len, frames)))
    columns = {name: np.concatenate([frame.pop(name) for frame in frames]) for name in list(frames[0])}
    return Campaigns.of(pd.DataFrame({"channel": labels, "campaign": campaigns, **columns}, copy=False))


def _of_channel(channel: ChannelSettings, holders: dict[str, Dated], totals: pd.DataFrame) -> pd.DataFrame:
    columns = {metric: name for metric in CAMPAIGN_METRICS if (name := getattr(channel, metric))}
    columns = {metric: name for metric, name in columns.items() if "campaign" in holders[name][1]}
    names, keys = _keys({name: holders[name] for name in (*channel.spend, *columns.values())}, len(totals))
    owned = [own_keys for _, own_keys in keys.values()]
    slots, positions = np.unique(np.concatenate(owned), return_inverse=True)
    slot_of = dict(zip(keys, np.split(positions, np.cumsum(list(map(len, owned)))[:-1]), strict=True))
    places = slots % len(totals)

    def summed(name: str, values: Array) -> Array:
        is_own, _ = keys[name]
        return np.bincount(slot_of[name], values[is_own], len(slots))

    def amount(name: str) -> Array:
        part, tallies, _ = holders[name]
        return summed(name, part.money.converted(tallies, name))

    amounts = {"spend": np.sum([amount(name) for name in channel.spend], axis=0)}
    amounts |= {metric: np.full(len(slots), np.nan) for metric in CAMPAIGN_METRICS if metric not in columns}
    for metric, name in columns.items():
        part, tallies, _ = holders[name]
        lacks_figure = summed(name, figure(tallies, "count", name)) == 0
        is_gap = (summed(name, has_gap(part, tallies, name)) > 0) | (
            lacks_figure & totals[name].isna().to_numpy()[places]
        )
        amounts[metric] = np.where(is_gap, np.nan, amount(name))
    campaigns = pd.Categorical.from_codes(slots // len(totals), pd.Index(names, dtype=str))
    return pd.DataFrame({"campaign": campaigns, "date": totals.index[places], **amounts}, copy=False)


def _keys(holders: dict[str, Dated], dates: int) -> tuple[list[str], dict[str, tuple[Array, Array]]]:
    """Return the campaigns' names, and for each column its own tallies, with a number for their campaign and date.

    A tally that adds nothing to the column, such as another channel's row in a pivot, is not its own.
    """
    numbers: dict[str, int] = {}
    keys = {}
    for name, (part, tallies, places) in holders.items():
        is_own = (places >= 0) & ((figure(tallies, "sum", name) != 0) | has_gap(part, tallies, name))
        codes, distinct = pd.factorize(tallies["campaign"][is_own] if "campaign" in tallies else pd.Series([""]))
        shown = (normalize("NFC", printable(each)) or say("ledger.no_campaign") for each in distinct)
        campaigns = np.array([numbers.setdefault(each, len(numbers)) for each in shown], int)[codes]
        keys[name] = is_own, campaigns * dates + places[is_own]
    return list(numbers), keys
