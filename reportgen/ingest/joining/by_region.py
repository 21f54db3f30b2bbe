"""This module keeps each region's own amounts and controls, beside the table in which the regions are summed."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.experiments import MOST_REGIONS
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.config.names import fold, printable
from reportgen.ingest.exports.tallies import days_of, figure
from reportgen.ingest.joining.days import has_gap
from reportgen.ingest.joining.join import Joined
from reportgen.ingest.joining.merge import in_one_spelling
from reportgen.ingest.joining.part import Part
from reportgen.ingest.sources.source_rows import is_counted
from reportgen.ingest.table import RegionDays, Regions
from reportgen.problems import DataError, Problem

MOST_CATEGORIES = 12  # of a control, beside its commonest


class _Grid:
    """This class sums one source's counted tallies as (region, place). A place is a table row or a day."""

    def __init__(self, part: Part, tallies: pd.DataFrame, places: Array, names: list[str], width: int) -> None:
        numbers = {fold(name): at for at, name in enumerate(names)}
        codes, spellings = pd.factorize(tallies["region"], use_na_sentinel=False)
        # An amount under another name, or under none, is in no region.
        regions = np.array([numbers.get(fold(str(name)), -1) for name in spellings], int)[codes]
        kept = is_counted(tallies) & (regions >= 0) & (places >= 0) & (places < width)
        self.part = part
        self.tallies = tallies[kept]
        self._shape = len(names), width
        self._cells = regions[kept] * width + places[kept]

    def summed(self, values: Array | pd.Series) -> Array:
        return np.bincount(self._cells, values, self._shape[0] * self._shape[1]).reshape(self._shape).astype(float)

    def amount(self, column: str) -> Array:
        return self.summed(self.part.money.converted(self.tallies, column))

    def mean(self, values: pd.Series, counts: pd.Series) -> Array:
        totals = self.summed(counts)
        return self.summed(values) / np.where(totals > 0, totals, np.nan)


def by_region(parts: list[Part], joined: Joined, rows: slice, settings: Settings) -> Regions | None:
    """Return each region's figures in these rows, for the columns whose files have regions."""
    config = settings.config
    if not config.regions or config.is_clean:
        return None
    regional = [(part, *placed) for part, placed in zip(parts, joined.placed, strict=True) if "region" in part.tallies]
    names = next(_names(tallies) for part, tallies, _ in regional if part.source.holds_outcome)
    if len(names) > MOST_REGIONS:
        limit = {"count": len(names), "most": MOST_REGIONS, "noun": "regions"}
        raise DataError(Problem("too_many_values", settings.where("regions"), (), heading=config.regions, **limit))

    width = rows.stop - rows.start
    by_source = [_Grid(part, tallies, places - rows.start, names, width) for part, tallies, places in regional]
    grids = _by_column(by_source)
    spend = _spend(grids, config)
    impressions = {
        label: _impressions(grids[column], column, spend.get(label))
        for label, column in config.impression_columns.items()
        if column in grids
    }
    days = None if joined.days is None else _days([part for part, _, _ in regional], joined.days, names, config)
    outcome = _outcome(by_source, config)
    return Regions(tuple(names), outcome, spend, impressions, dict(_controls(grids, config)), days)


def _names(tallies: pd.DataFrame) -> list[str]:
    """Return the regions' names, each in its commonest spelling."""
    spellings = tallies["region"][is_counted(tallies)].value_counts().sort_index().sort_values(kind="stable").index
    return sorted({fold(name): printable(name) for name in spellings if fold(name)}.values())


def _by_column(grids: list[_Grid]) -> dict[str, _Grid]:
    return {name: grid for grid in grids for name in grid.part.source.columns if name not in grid.part.source.national}


def _outcome(grids: list[_Grid], config: Config) -> Array:
    column = config.outcome.column
    return np.sum([grid.amount(column) for grid in grids if column in grid.part.source.columns], axis=0)


def _spend(grids: dict[str, _Grid], config: Config) -> dict[str, Array]:
    return {
        label: np.sum([grids[column].amount(column) for column in channel.spend], axis=0)
        for label, channel in config.channels.items()
        if grids.keys() >= set(channel.spend)
    }


def _impressions(grid: _Grid, column: str, spend: Array | None) -> Array:
    is_gap = grid.summed(has_gap(grid.part, grid.tallies, column)) > 0
    if spend is not None:
        is_gap = (is_gap | (grid.summed(figure(grid.tallies, "count", column)) == 0)) & (spend != 0)
    return np.where(is_gap, np.nan, grid.amount(column))


def _controls(grids: dict[str, _Grid], config: Config) -> Iterator[tuple[str, Array]]:
    """Yield the controls and the organic activity that differ between regions."""
    found = {name: grids[name].amount(name) for name in config.organic.values() if name in grids}
    for name in (name for name in config.controls if name in grids):
        grid, tallies = grids[name], grids[name].tallies
        if f"text:{name}" in tallies:
            found |= _categories(grid, name)
        else:
            found[name] = grid.mean(tallies[f"sum:{name}"], tallies[f"count:{name}"])
    for name, values in found.items():
        if not np.allclose(np.fmin.reduce(values), np.fmax.reduce(values), rtol=1e-9, atol=0, equal_nan=True):
            yield name, values


def _categories(grid: _Grid, name: str) -> dict[str, Array]:
    """Return 1 where most rows have a category and 0 elsewhere, for each category but the commonest."""
    texts, rows = in_one_spelling(grid.tallies[f"text:{name}"]), grid.tallies["rows"]
    by_use = rows.groupby(texts).sum().sort_values(ascending=False, kind="stable").index
    return {
        f"{name}={printable(text)}": grid.mean(rows * (texts == text), rows).round()
        for text in by_use[1:][:MOST_CATEGORIES]
    }


def _days(parts: list[Part], national: pd.DataFrame, names: list[str], config: Config) -> RegionDays:
    """Return the outcome and spend by region and day, unknown on the days for which the national figure is."""
    first = np.datetime64(national.index[0], "D")
    by_day = ((part, part.counted_by_day()) for part in parts)
    grids = [_Grid(part, each, (days_of(each) - first).astype(int), names, len(national)) for part, each in by_day]

    def where_known(values: Array, column: str) -> Array:
        return np.where(national[column].isna().to_numpy(), np.nan, values)

    by_channel = _spend(_by_column(grids), config)
    spend = {label: where_known(each, config.spend_columns[label]) for label, each in by_channel.items()}
    return RegionDays(first.item(), where_known(_outcome(grids, config), config.outcome.column), spend)
