"""This module handles rows that cover a range of days, such as a flight with a start and an end."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.arrays import ONE_DAY, ONE_MONTH
from reportgen.ingest.exports.scan import MOST_TALLIES
from reportgen.ingest.exports.tallies import days_of, spread
from reportgen.ingest.questions import answers
from reportgen.ingest.sources.source_rows import SourceRows, is_counted
from reportgen.problems import Change, Choice, DataError, Problem

LONGEST_RANGE = 1_100  # days
LONGEST_ROW = {"day": 1, "week": 7, "month": 31}  # days to the end, which some exports give as the next row's start
OWN_END_SHARE = 0.5  # flights each have their own end; daily rows share that of their campaign or report
MOST_PROBLEMS = 5


class EndsIgnored(DataError):
    """The rows have last days that the config does not name."""


def with_ranges_spread(source: SourceRows) -> SourceRows:
    """Return the source with each range spread over its days. Whole months or weeks just set its spacing."""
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
            "impossible_range",
            source.place_of(tallies.iloc[[at]]),
            first=first[at].item(),
            last=last[at].item(),
            most=LONGEST_RANGE,
        )
        for at in np.flatnonzero(~is_possible & is_counted(tallies))[:MOST_PROBLEMS]
    ]
    lengths = np.where(is_possible, lengths, 1)
    if lengths.sum() > MOST_TALLIES:
        problems.append(Problem("file_too_large.days", source.place, most=MOST_TALLIES))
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
        choices = answers("repeated_rows", (*source.key, "duplicates"), "keep")
        days = {"first": rows["date"][at].date(), "last": min(rows["until"][at], earlier["until"][at]).date()}
        other = int(earlier["line"][at])
        yield Problem("overlapping_ranges", source.place_of(rows.loc[[at]]), choices, other=other, **days)


def check_no_end_is_ignored(source: SourceRows) -> None:
    """Refuse flights whose end date the config does not name, since all their spend would land on the first day."""
    if "ends" not in source.tallies or source.is_spread:
        return
    rows = source.tallies[is_counted(source.tallies)].dropna(subset="ends").drop_duplicates(["date", "ends"])
    longer = rows[rows["ends"] - rows["date"] > pd.Timedelta(days=LONGEST_ROW[source.spacing or "day"])]
    if len(longer) and longer["ends"].nunique() > OWN_END_SHARE * len(longer):
        layout = source.files[longer["file"].iloc[0]].layout
        heading = layout.headings[layout.until or 0]
        columns = {"spread": heading, "leave": source.keys.date_parts[0]}
        key = (*source.key, "until")
        choices = [Choice.of(f"end_ignored.{name}", Change("set", key, column)) for name, column in columns.items()]
        last = longer["ends"].iloc[0].date()
        raise EndsIgnored(Problem("end_ignored", source.place_of(longer), choices, heading=heading, last=last))
