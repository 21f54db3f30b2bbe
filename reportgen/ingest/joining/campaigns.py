"""This module keeps each campaign's amounts, so that they add up to their channel's in any period."""

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.models import ChannelSettings, Config
from reportgen.config.names import printable
from reportgen.ingest.exports.tallies import days_of
from reportgen.ingest.joining.days import has_gap
from reportgen.ingest.joining.join import Joined
from reportgen.ingest.joining.part import Part, rows_holding
from reportgen.ingest.sources.source_rows import is_counted
from reportgen.ingest.table import CAMPAIGN_METRICS, Campaigns
from reportgen.wording import say

Dated = tuple[Part, pd.DataFrame, Array]  # a part, its counted tallies, and the position of each among the totals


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
            places = (days_of(tallies) - np.datetime64(totals.index[0], "D")).astype(int)
        kept = is_counted(tallies) & np.isin(places, np.flatnonzero(is_known))
        holders |= dict.fromkeys(part.source.columns, (part, tallies[kept], places[kept]))
    channels = [
        _of_channel(channel, holders, totals).assign(channel=label)
        for label, channel in config.channels.items()
        if any("campaign" in holders[name][1] for name in channel.spend)
    ]
    return Campaigns.of(pd.concat(channels)) if channels else None


def _of_channel(channel: ChannelSettings, holders: dict[str, Dated], totals: pd.DataFrame) -> pd.DataFrame:
    columns = {metric: name for metric in CAMPAIGN_METRICS if (name := getattr(channel, metric))}
    columns = {metric: name for metric, name in columns.items() if "campaign" in holders[name][1]}
    pieces = [_piece(holders[name], name, "spend") for name in channel.spend]
    pieces += [_piece(holders[name], name, metric) for metric, name in columns.items()]
    sums = pd.concat(pieces, axis="columns").fillna(0)
    places = sums.index.get_level_values("place")
    amounts = pd.DataFrame({"spend": sums[["spend"]].sum(axis=1), "date": totals.index[places]})
    for metric, name in columns.items():
        lacks_figure = (sums[f"count:{metric}"] == 0) & np.isnan(totals[name].to_numpy()[places])
        amounts[metric] = sums[metric].mask((sums[f"gap:{metric}"] > 0) | lacks_figure)
    return amounts.reset_index("campaign")


def _piece(holder: Dated, name: str, metric: str) -> pd.DataFrame:
    """Return one column by campaign and place: its sum, its number of figures, and its number of gaps."""
    part, tallies, places = holder
    names = tallies["campaign"] if "campaign" in tallies else pd.Series("", tallies.index)
    codes, distinct = pd.factorize(names)
    shown = pd.Categorical([printable(each) or say("ledger.no_campaign") for each in distinct])
    figures = {metric: part.money.converted(tallies, name)}
    if metric != "spend":
        figures |= {
            f"count:{metric}": tallies[f"count:{name}"].to_numpy(),
            f"gap:{metric}": has_gap(part, tallies, name),
        }
    frame = pd.DataFrame({"campaign": shown[codes], "place": places, **figures})
    # In a pivot, the other channels' rows are zeros in this column.
    is_own = (frame[list(figures)] != 0).any(axis=1)
    return frame[is_own].groupby(["campaign", "place"], observed=True).sum()
