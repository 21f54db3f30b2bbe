"""This module settles a source's regions: their names, and national amounts that stand on every region's row."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.ingest.exports.tallies import PIVOT_VALUES, figure
from reportgen.ingest.questions import confirmation
from reportgen.ingest.sources.source_rows import SourceRows, counted_rows, is_counted
from reportgen.problems import Change, Choice, Problem

NEARLY_ALWAYS = 0.9  # of the dates with spend
FEWEST_DATES = 4


def with_regions_renamed(source: SourceRows) -> SourceRows:
    names = {fold(old): new for old, new in source.keys.region_names.items()}
    if not names or "region" not in source.tallies:
        return source
    regions = source.tallies["region"]
    renamed = regions.map({name: names.get(fold(name), name) for name in regions.unique()})
    return replace(source, tallies=source.tallies.assign(region=renamed))


def with_national_counted_once(source: SourceRows) -> SourceRows:
    """Divide each `national` column by the number of times that it stands on a date, and keep the rest as `copies:`."""
    tallies = source.tallies
    for name in source.national:
        places = _by_place(tallies, name)
        copies = places.groupby(level="day")["copies"].sum().reindex(_days(tallies)).fillna(1).to_numpy()
        excess = tallies[f"sum:{name}"] * is_counted(tallies) * (1 - 1 / copies)
        amount = source.amount_of(name)
        changes = {f"sum:{key}": tallies[f"sum:{key}"] - excess for key in {name, amount}}
        tallies = tallies.assign(**changes, **{f"copies:{amount}": tallies.get(f"copies:{amount}", 0) + excess})
    return replace(source, tallies=tallies) if source.national else source


def repeated_amounts(source: SourceRows, config: Config) -> Iterator[Problem]:
    """Yield a question for each amount that is the same on every row of a date, and so may be one figure repeated."""
    if source.keys.duplicates != "keep":
        yield from _repeated_sales(source, config)
        yield from _repeated_spend(source, config)


def _repeated_sales(source: SourceRows, config: Config) -> Iterator[Problem]:
    """Yield a question if a table with a row for each channel or campaign gives the whole day's sales on each."""
    name, tallies = config.outcome.column, source.tallies
    if name not in source.headings or name in (*source.national, *config.confirmed) or "region" in tallies:
        return
    is_summed = source.spacing and (config.grain or config.sources)
    can_tell = len(tallies) >= 2 * len(source.dates) or f"varies:{name}" in tallies
    if is_summed and can_tell and _is_repeated(tallies, name):
        yield _question("repeated_sales", source, [name], name)


def _repeated_spend(source: SourceRows, config: Config) -> Iterator[Problem]:
    """Yield a question for each channel whose spend is the same in every region, or on every row of a date's sales."""
    tallies = source.tallies
    is_summed = config.grain or config.sources
    beside_outcome = is_summed and config.outcome.column in source.headings and PIVOT_VALUES not in source.headings
    if not ("region" in tallies or beside_outcome):
        return
    for label, channel in config.channels.items():
        own = [name for name in channel.spend if name in source.columns and name not in source.national]
        repeated = [name for name in own if _is_repeated(tallies, name)]
        if repeated and label not in config.confirmed:
            metrics = (channel.impressions, channel.clicks, channel.conversions, channel.reported)
            repeated += [name for name in metrics if name and name in source.columns and _is_repeated(tallies, name)]
            yield _question("national_spend", source, repeated, label)


def _question(code: str, source: SourceRows, repeated: list[str], label: str) -> Problem:
    tallies = source.tallies
    once = Choice.of(f"{code}.once", Change("set", (*source.key, "national"), source.national + repeated))
    places = _by_place(tallies, repeated[0])
    facts = {
        "name": repeated[0],
        "amount": float((places["amount"] * places["copies"]).sum()),
        "once": float(places["amount"].groupby(level="day").mean().sum()),
    }
    rows = tallies[is_counted(tallies) & (tallies[f"sum:{repeated[0]}"] != 0)]
    return Problem(code, source.place_of(rows), [once, confirmation(f"{code}.each", label)], **facts)


def _is_repeated(tallies: pd.DataFrame, name: str) -> bool:
    """Return whether nearly every date has one amount in all its places, and not only in a geo test's few."""
    if "region" not in tallies and f"varies:{name}" in tallies:  # such a tally was merged from many rows
        rows = counted_rows(tallies)
        if rows[f"varies:{name}"].groupby(_days(rows)).any().mean() > 1 - NEARLY_ALWAYS:
            return False
    days = _by_place(tallies, name).groupby(level="day")
    counted = tallies.groupby(_days(tallies).where(is_counted(tallies), -1))
    places = counted["region"].nunique() if "region" in tallies else counted["rows"].sum()
    copies = days["copies"].sum()
    is_alike = np.isclose(days["amount"].min(), days["amount"].max()) & (copies > 1) & (copies == places[copies.index])
    # Without regions, an amount that never changes is a fixed cost for each sale.
    dates = len(is_alike) if "region" in tallies else days["amount"].max().round(2).nunique()
    return dates >= FEWEST_DATES and is_alike.mean() >= NEARLY_ALWAYS


def _by_place(tallies: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return a column's `amount` by day and place, and how many `copies` of it stand there.

    A place is a region. In a file without regions it is a tally, whose rows each hold a copy.
    """
    has_amount = is_counted(tallies) & (figure(tallies, "sum", name) != 0)
    places = tallies["region"] if "region" in tallies else tallies.index.to_series()
    keys = [_days(tallies)[has_amount].rename("day"), places[has_amount]]
    figures = pd.DataFrame({kind: figure(tallies, kind, name) for kind in ("sum", "count")}, tallies.index)
    sums = figures[has_amount].groupby(keys).sum()
    copies = 1 if "region" in tallies else sums["count"]
    return pd.DataFrame({"amount": sums["sum"] / copies, "copies": copies})


def _days(tallies: pd.DataFrame) -> pd.Series:
    """Return a number for each tally's date, which differs between the groups of `by`."""
    return tallies.groupby([key for key in ("group", "date") if key in tallies]).ngroup()
