"""These checks find regions that a source lacks, spells differently or has gaps for."""

from collections.abc import Iterator
from datetime import date
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from reportgen.config.exports import is_a
from reportgen.config.load import Settings
from reportgen.config.names import fold, printable
from reportgen.ingest.exports.tallies import days_of
from reportgen.ingest.sources.coverage import LONG_GAP
from reportgen.ingest.sources.source_rows import SourceRows, counted_rows
from reportgen.periods import DAYS_PER_ROW, Calendar
from reportgen.problems import Change, Choice, Problem, suggest

MOST_OFFERED = 5
REGULAR = 0.9  # of the file's dates; a region with fewer may well sell nothing for a week


def lacking_regions(sources: list[SourceRows], settings: Settings) -> Iterator[Problem]:
    """Yield a problem if the outcome's source has no column of regions."""
    config = settings.config
    for source in sources if config.regions and not config.is_clean else ():
        if source.holds_outcome and "region" not in source.tallies:
            suggestion = suggest(config.regions or "", source.files[0].layout.headings, "columns")
            place = settings.where("regions")
            yield Problem("no_column.regions", place, source=source.name, heading=config.regions, suggestion=suggestion)


def unmatched_regions(sources: list[SourceRows]) -> Iterator[Problem]:
    """Yield a question for each region that has spend but no outcome, since it is likely to be spelled differently."""
    regional = [source for source in sources if "region" in source.tallies]
    holder = next((source for source in regional if source.holds_outcome), None)
    if not holder:
        return
    with_outcome = {fold(name): printable(name) for name in holder.tallies["region"].unique() if fold(name)}
    for source in (source for source in regional if source.spend):
        rows = counted_rows(source.tallies)
        spend = rows[[f"sum:{name}" for name in source.spend]].sum(axis=1).groupby(rows["region"]).sum()
        accepted = {fold(old) for old, new in source.keys.region_names.items() if fold(old) == fold(new)}
        spelled = set(map(fold, spend.index))
        lacking = [name for folded, name in with_outcome.items() if folded not in spelled]
        for name, amount in spend[spend != 0].items():
            if fold(name) not in (*with_outcome, *accepted) and not is_a(name, "no_region"):
                near = _likeliest(name, lacking or list(with_outcome.values()))
                choices = [_renaming(source, "unmatched_region.is", name, other) for other in near]
                choices.append(_renaming(source, "unmatched_region.none", name, name))
                choices.append(Choice.of("unmatched_region.sum", Change("remove", ("regions",))))
                place = source.place_of(rows[rows["region"] == name])
                yield Problem("unmatched_region", place, choices, region=name, other=holder.name, amount=float(amount))


def _likeliest(name: str, others: list[str]) -> list[str]:
    """Return the names that this one most resembles. First come those that it abbreviates, as NY does New York."""

    def likeness(other: str) -> tuple[bool, float]:
        short, long = sorted((fold(name), fold(other)), key=len)
        letters = iter(long)
        is_short_for = short[0] == long[0] and all(letter in letters for letter in short)
        return is_short_for, SequenceMatcher(None, short, long).ratio()

    return sorted(others, key=likeness, reverse=True)[:MOST_OFFERED]


def _renaming(source: SourceRows, code: str, old: str, new: str) -> Choice:
    return Choice.of(code, Change("set", (*source.key, "region_names", old), new), region=new)


def regional_gaps(source: SourceRows, tallies: pd.DataFrame) -> Iterator[tuple[str, date, date]]:
    """Yield each run of a week or more in which a region lacks rows, though it has them on nearly all other dates."""
    if "region" not in tallies or source.is_spread:
        return
    counted = counted_rows(tallies)
    dates, places = np.unique(days_of(counted), return_inverse=True)
    spacing = source.spacing or "day"
    regions = counted["region"].map({name: fold(name) for name in counted["region"].unique()})
    for region, rows in regions.groupby(regions.to_numpy()).indices.items():
        own = np.unique(places[rows])
        if not region or len(own) < REGULAR * (len(dates) - own[0]):
            continue
        following = np.r_[own[1:], len(dates)]
        is_long = (following - own - 1) * DAYS_PER_ROW[spacing] >= LONG_GAP
        for before, after in zip(own[is_long], following[is_long], strict=True):
            first = Calendar(spacing, dates[before + 1].item(), source.week_ending).days_of(0)[0]
            last = Calendar(spacing, dates[after - 1].item(), source.week_ending).days_of(0)[1]
            yield counted["region"].iloc[rows[0]], first, last
