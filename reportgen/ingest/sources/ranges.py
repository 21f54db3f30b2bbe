"""Rows that stand for a range of days, such as a flight with a start and an end."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.arrays import ONE_DAY, ONE_MONTH
from reportgen.errors import DataError, Problem, quote
from reportgen.ingest.exports.scan import MOST_TALLIES
from reportgen.ingest.exports.tallies import days_of, spread
from reportgen.ingest.sources.source_rows import SourceRows, is_counted

LONGEST_RANGE = 1_100  # days
LONGEST_ROW = {"day": 1, "week": 7, "month": 31}  # days to the end, which some exports give as the next row's start
OWN_END_SHARE = 0.5  # flights each have their own end; daily rows share that of their campaign or report
MOST_PROBLEMS = 5


class EndsIgnored(DataError):
    """The rows have last days that the config does not name."""


def with_ranges_spread(source: SourceRows) -> SourceRows:
    """Cells that each give a whole month or week are simply that month or week."""
    tallies = source.tallies
    first = days_of(tallies)
    last = days_of(tallies, "until")
    lengths = (last - first).astype(int) + 1
    if not source.keys.until:
        months = first.astype("datetime64[M]")
        if (first == months).all() and (last + ONE_DAY == months + ONE_MONTH).all():
            return replace(source, spacing="month")
        if (lengths == 7).all() and not ((first - first[0]).astype(int) % 7).any():
            return replace(source, spacing="week")

    is_possible = (lengths > 0) & (lengths <= LONGEST_RANGE)
    problems = [
        Problem(
            source.place_of(tallies.iloc[[at]]),
            f"This row runs from {first[at]} to {last[at]}.",
            f"Correct the dates: a row may last from 1 to {LONGEST_RANGE:,} days.",
        )
        for at in np.flatnonzero(~is_possible & is_counted(tallies))[:MOST_PROBLEMS]
    ]
    lengths = np.where(is_possible, lengths, 1)
    if lengths.sum() > MOST_TALLIES:
        problems.append(Problem(source.name, f"Its rows last over {MOST_TALLIES:,} days in all.", "Export it by day."))
    if source.keys.duplicates != "keep":
        problems += _overlaps(source)
    if problems:
        raise DataError(*problems)
    return replace(source, tallies=spread(tallies, first, lengths), spacing="day", is_spread=True)


def _overlaps(source: SourceRows) -> Iterator[Problem]:
    """Where no cell names the item, only ranges with one start are suspect: they may be running totals."""
    tallies = source.tallies
    rows = tallies[is_counted(tallies) & (tallies["until"] > tallies["date"])].sort_values(["date", "until"])
    if "item" not in rows:
        return
    items = rows["item"].where(rows["item"].str.strip() != "", rows["date"].astype(str))
    earlier = rows.groupby([rows["file"], items])[["until", "line"]].shift()
    for at in rows.index[rows["date"] <= earlier["until"]][:MOST_PROBLEMS]:
        found = (
            f"Its days overlap those of line {earlier['line'][at]:.0f}, for the same item, "
            f"from {rows['date'][at].date()} to {min(rows['until'][at], earlier['until'][at]).date()}."
        )
        yield Problem(source.place_of(rows.loc[[at]]), found, "Remove one. If both were spent, set `duplicates: keep`.")


def check_no_end_is_ignored(source: SourceRows) -> None:
    """Without `until`, all of a flight's spend would land on its first day."""
    if "ends" not in source.tallies or source.is_spread:
        return
    rows = source.tallies[is_counted(source.tallies)].dropna(subset="ends").drop_duplicates(["date", "ends"])
    longer = rows[rows["ends"] - rows["date"] > pd.Timedelta(days=LONGEST_ROW[source.spacing or "day"])]
    if len(longer) and longer["ends"].nunique() > OWN_END_SHARE * len(longer):
        layout = source.files[longer["file"].iloc[0]].layout
        heading = layout.headings[layout.until or 0]
        found = f"This row runs to {longer['ends'].iloc[0].date()}, but all of it would count on its first day."
        fix = f"Set `until` to {quote(heading)} to spread each row over its days, or to the date column to leave it."
        raise EndsIgnored(Problem(source.place_of(longer), found, fix))
