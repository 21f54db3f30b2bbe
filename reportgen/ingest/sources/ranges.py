"""This module handles rows that cover a range of days, such as a flight with a start and an end."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.arrays import ONE_DAY, ONE_MONTH
from reportgen.config.exports import fits, is_a
from reportgen.ingest.exports.scan import MOST_TALLIES
from reportgen.ingest.exports.tallies import days_of, spread
from reportgen.ingest.questions import answers
from reportgen.ingest.sources.source_rows import SourceRows, counted_rows, is_counted
from reportgen.problems import Change, Choice, DataError, Problem

LONGEST_RANGE = 1_100  # days
LONGEST_ROW = {"day": 1, "week": 7, "month": 31}  # days to the end, which some exports give as the next row's start
LONGEST_REPORTED_ROW = 45  # days; a platform's longer row is a total for a campaign's life or for a whole report
OWN_END_SHARE = 0.5  # flights each have their own end; daily rows share that of their campaign or report
MOST_PROBLEMS = 5


def with_known_ends(source: SourceRows) -> SourceRows:
    """Return the source with an `until` for each row where the files leave no doubt about it.

    A platform may say when each row ends. Rows dated the 1st, 8th, 15th and 22nd each run until the next.
    """
    tallies = source.tallies
    if "until" in tallies:
        return source
    if all(file.layout.has_own_ends for file in source.files) and (tallies["ends"] > tallies["date"]).any():
        until = tallies["ends"].fillna(tallies["date"])
        is_monthly = bool(until.dt.is_month_end.mean() > 0.5 and 27 <= (until - tallies["date"]).dt.days.max() <= 30)
        return replace(source, tallies=tallies.assign(until=until), is_monthly=is_monthly)
    days = source.dates.tolist()
    days_of_month = {day.day for day in days}
    if days_of_month - {29} != {1, 8, 15, 22} or len({day.weekday() for day in days}) == 1:
        return source
    month_ends = tallies["date"] + pd.offsets.MonthEnd(0)
    week_ends = np.minimum(tallies["date"] + pd.Timedelta(days=6), month_ends)
    until = month_ends.where(tallies["date"].dt.day == max(days_of_month), week_ends)
    return replace(source, tallies=tallies.assign(until=until))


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
    if source.platform and source.spend and not source.keys.lifetime:
        problems += _lifetime_totals(source, tallies[is_counted(tallies) & (lengths > LONGEST_REPORTED_ROW)])
    if problems:
        raise DataError(*problems)
    if "item" in tallies and not source.platform:  # a flight with no name is known by its dates
        dates = tallies["date"].astype(str) + tallies["until"].astype(str)
        tallies = tallies.assign(item=tallies["item"].where(tallies["item"].str.strip() != "", dates))
    return replace(source, tallies=spread(tallies, first, lengths), spacing="day", is_spread=True)


def _lifetime_totals(source: SourceRows, rows: pd.DataFrame) -> Iterator[Problem]:
    if len(rows):
        choices = answers("lifetime_totals", (*source.key, "lifetime"), "spread")
        days = {"first": rows["date"].iloc[0].date(), "last": rows["until"].iloc[0].date()}
        facts = source.at_stake(rows, source.spend[0]) | days
        yield Problem("lifetime_totals", source.place_of(rows), choices, **facts)


def _overlaps(source: SourceRows) -> Iterator[Problem]:
    """Yield a question if one item's ranges overlap. Unnamed ranges are suspect only if they share their start."""
    tallies = source.tallies
    rows = tallies[is_counted(tallies) & (tallies["until"] > tallies["date"])].sort_values(["date", "until"])
    if "item" not in rows:
        return
    items = rows["item"].where(rows["item"].str.strip() != "", rows["date"].astype(str))
    earlier = rows.groupby([rows["file"], items])[["until", "line"]].shift()
    overlapping = rows[rows["date"] <= earlier["until"]]
    if len(overlapping):
        at = overlapping.index[0]
        choices = answers("repeated_rows", (*source.key, "duplicates"), "keep")
        lengths = rows["until"] - rows["date"]
        if source.keys.until and set(lengths.dt.days) in ({1}, {7}):  # the ends may be those of days or weeks
            first_day_only = Change("set", (*source.key, "until"), source.keys.date_parts[0])
            choices.append(Choice.of("overlapping_ranges.next_start", first_day_only))
        days = {"first": rows["date"][at].date(), "last": min(rows["until"][at], earlier["until"][at]).date()}
        facts = source.at_stake(overlapping) | days | {"other": int(earlier["line"][at])}
        yield Problem("overlapping_ranges", source.place_of(overlapping), choices, **facts)


def check_date_is_not_a_launch(source: SourceRows) -> None:
    """Refuse a date column that says when a campaign began, if the file also says when the money was spent."""
    platform, layout = source.platform, source.files[0].layout
    date = " ".join(source.keys.date_parts)
    if not platform or not (fits(date, platform.launch_day) or is_a(date, "launch_day")):
        return
    for heading in (each for each in layout.headings if fits(each, platform.first_day) or is_a(each, "report_day")):
        changes = [Change("set", (*source.key, "date"), heading)]
        changes += [Change("remove", (*source.key, "until"))] if source.keys.until else []
        choices = [Choice.of("launch_date.use", *changes, heading=heading)]
        facts = source.at_stake(source.tallies) | {"date": date, "heading": heading}
        raise DataError(Problem("launch_date", source.place, choices, **facts))


def check_no_end_is_ignored(source: SourceRows) -> None:
    """Refuse flights whose end date the config does not name, since all their spend would land on the first day."""
    if "ends" not in source.tallies or source.is_spread:
        return
    rows = counted_rows(source.tallies).dropna(subset="ends").drop_duplicates(["date", "ends"])
    layout = next(file.layout for file in source.files if file.layout.until is not None)
    heading = layout.headings[layout.until or 0]
    # An end time may be the midnight at which the next row starts, but an end date is a second day.
    has_times = any(":" in "".join(row[layout.until :][:1]) for row in layout.sheet.head[layout.header + 1 :])
    is_second_day = source.spacing == "day" and not has_times
    longest = 0 if is_second_day else LONGEST_ROW[source.spacing or "day"]
    longer = rows[rows["ends"] - rows["date"] > pd.Timedelta(days=longest)]
    if len(longer) and longer["ends"].nunique() > OWN_END_SHARE * len(longer):
        columns = {"spread": heading, "leave": source.keys.date_parts[0]}
        key = (*source.key, "until")
        choices = [Choice.of(f"end_ignored.{name}", Change("set", key, column)) for name, column in columns.items()]
        last = longer["ends"].iloc[0].date()
        facts = source.at_stake(source.tallies[source.tallies["date"].isin(longer["date"])], source.spend[0])
        raise DataError(Problem("end_ignored", source.place_of(longer), choices, heading=heading, last=last, **facts))
