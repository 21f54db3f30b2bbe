"""This module checks the dates that a source covers, for mistyped dates, gaps and downloads that are out of date."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from reportgen.arrays import ONE_DAY, ONE_MONTH
from reportgen.config.models import Config
from reportgen.ingest.exports.repeats import run_lengths
from reportgen.ingest.exports.tallies import days_of
from reportgen.ingest.questions import answers
from reportgen.ingest.sources.source_rows import SourceRows, is_counted, with_fate
from reportgen.periods import DAY, DAYS_PER_ROW, Period
from reportgen.problems import Change, Choice, Problem
from reportgen.schema.ledger import Fate

MOST_YEARS = 40
COARSEST_STEP = 45  # days
FAR = 300  # days
LONG_GAP = 7  # days
MOST_PROBLEMS = 5

Span = tuple[date, date]


def stray_dates(source: SourceRows) -> Iterator[Problem]:
    """Yield a problem for each date that looks mistyped, because it is off the others' weekday or in a far year."""
    days = source.dates.tolist()
    steps = np.diff(source.dates).astype(int)
    if not len(steps):
        return

    def stray(kind: str, day: date, **values: Any) -> Problem:
        rows = source.tallies[source.tallies["date"] == pd.Timestamp(day)]
        return Problem(f"stray_date.{kind}", source.place_of(rows), day=day, **values)

    widest = int(np.argmax(steps))
    usual = np.median(steps)
    if usual > COARSEST_STEP and len(steps) > 1 and not source.keys.outside and not source.has_only_metrics:
        yield Problem("rows_too_coarse", source.place, step=float(usual))
    elif steps[widest] > FAR and len(steps) > 5 and widest in (0, len(steps) - 1):
        yield stray("far", days[0 if widest == 0 else -1], distance=int(steps[widest]))
    elif steps.sum() > 366 * MOST_YEARS:
        yield Problem("too_many_years", source.place, first=days[0], last=days[-1], most=MOST_YEARS)
    elif source.spacing == "day" and usual == 7 and not source.is_spread:
        weekday = np.bincount([day.weekday() for day in days]).argmax()
        yield from [stray("weekday", day) for day in days if day.weekday() != weekday][:MOST_PROBLEMS]
    elif source.spacing == "day" and 28 <= usual <= 31 and len(steps) > 2 and not source.is_spread:
        day_of_month = np.bincount([day.day for day in days]).argmax()
        yield from [stray("month", day) for day in days if day.day != day_of_month][:MOST_PROBLEMS]


def mistyped_years(source: SourceRows) -> Iterator[Problem]:
    """Yield a problem for rows that are a year out from the rows around them, as is often typed in January."""
    if source.is_spread or source.platform or source.keys.database:
        return
    days = days_of(source.tallies)
    steps = np.diff(days).astype(int)
    if (steps < 0).sum() > MOST_PROBLEMS:  # the rows are in no order
        return
    for before, last in pairwise(np.flatnonzero(np.abs(steps) > FAR).tolist()):
        if steps[before] * steps[last] > 0:  # the dates go on in order, as those of a yearly campaign do
            continue
        rows = source.tallies.iloc[before : last + 2]
        mended = rows["date"].iloc[1:-1] - pd.DateOffset(years=int(np.sign(steps[before])))
        if rows["file"].nunique() == 1 and mended.between(rows["date"].iloc[0], rows["date"].iloc[-1]).all():
            values = {"day": days[before + 1].item(), "meant": mended.iloc[0].date()}
            yield Problem("stray_date.year", source.place_of(rows.iloc[1:]), (), **values)


def long_gaps(source: SourceRows) -> list[Span]:
    """Return the runs of a week or more for which the source has no row at all."""
    if source.spacing == "month":
        starts = source.dates.astype("datetime64[M]")
    else:
        starts = source.dates - 6 * ONE_DAY * (source.spacing == "week" and source.week_ending)
    step = {"week": 7 * ONE_DAY, "month": ONE_MONTH}.get(source.spacing or "day", ONE_DAY)
    after = (starts + step).astype("datetime64[D]")[:-1]
    resumes = starts.astype("datetime64[D]")[1:]
    is_long = (resumes - after).astype(int) >= LONG_GAP
    return list(zip(after[is_long].tolist(), (resumes[is_long] - ONE_DAY).tolist(), strict=True))


def has_rows_on_most_days(source: SourceRows) -> bool:
    first, last = source.whole_span
    covered = len(source.dates) * DAYS_PER_ROW[source.spacing or "day"]
    return not source.is_spread and covered > (last - first + DAY).days / 2


def with_outcome_so_far(source: SourceRows, config: Config) -> SourceRows:
    """Mark the last dates as still to come if their outcome is zero for longer than it has ever been before."""
    outcome = config.outcome.column
    if not source.holds_outcome:
        return source
    tallies = source.tallies
    to_come = np.zeros(len(tallies), bool)
    is_ours = tallies["fate"].to_numpy() != Fate.FILTERED
    dates, counted = days_of(tallies), is_counted(tallies)
    amounts, cells = (np.abs(tallies[f"{kind}:{outcome}"].to_numpy()) * counted for kind in ("sum", "count"))
    for group in tallies.groupby("group").indices.values() if "group" in tallies else [np.arange(len(tallies))]:
        if not len(rows := group[is_ours[group]]):
            continue
        days, places = np.unique(dates[rows], return_inverse=True)
        is_zero = np.bincount(places, amounts[rows]) == 0
        is_written = np.bincount(places, cells[rows]) > 0
        trailing = run_lengths(is_zero)[-1]
        if not 0 < trailing < len(days):
            continue
        is_only_blank = not config.sources and not is_written[-trailing:].any()  # blank rows are left out by name
        if trailing > run_lengths(is_zero & is_written)[:-trailing].max() and not is_only_blank:
            to_come[rows[places >= len(days) - trailing]] = True
    return replace(source, tallies=with_fate(tallies, to_come, Fate.NO_OUTCOME_YET)) if to_come.any() else source


def stale_sources(sources: list[SourceRows], config: Config) -> Iterator[Problem]:
    """Yield a problem for each source that ends a quarter early, which would quietly give an older brief."""
    bounding = [source for source in sources if not source.keys.outside and not source.has_only_metrics]
    if config.period or len(bounding) < 2:
        return
    start = max(source.whole_span[0] for source in bounding)

    for source in bounding:
        holds_outcome = source.holds_outcome
        others = [other for other in bounding if other is not source and (holds_outcome or other.holds_outcome)]
        if not others:
            continue
        # A plan may run into the future, so the outcome is stale only if every other source has the later quarter.
        other = min(others, key=lambda other: _last_quarter(other, config).last)
        own, later = _last_quarter(source, config), _last_quarter(other, config)
        if later.last > own.last and (own if holds_outcome else later).first >= start:
            choices = [] if holds_outcome else answers("stale_file", (*source.key, "outside"), "zero")
            choices.append(Choice.of("stale_file.earlier", Change("set", ("period",), own.label), quarter=own.label))
            code = "stale_file" if holds_outcome else "stale_file.spend"
            yield Problem(code, source.place, choices, last=source.whole_span[1], other=other.name, quarter=later.label)


def _last_quarter(source: SourceRows, config: Config) -> Period:
    ends_weeks = source.spacing == "week" and source.week_ending
    next_date = source.whole_span[1] + (7 if ends_weeks else 1) * DAY
    return Period.quarter_of(next_date, config.fiscal_year_start).shifted(-1)
