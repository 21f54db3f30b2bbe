"""The dates that a source really covers: strays, gaps, rows still to come, and a download that is out of date."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from reportgen.arrays import ONE_DAY, ONE_MONTH
from reportgen.config.models import Config
from reportgen.errors import Problem
from reportgen.ingest.exports.repeats import run_lengths
from reportgen.ingest.exports.tallies import days_of
from reportgen.ingest.sources.source_rows import SourceRows, is_counted, with_fate
from reportgen.periods import DAY, DAYS_PER_ROW, Period
from reportgen.schema.ledger import Fate

MOST_YEARS = 40
COARSEST_STEP = 45  # days
FAR = 300  # days
LONG_GAP = 7  # days
MOST_PROBLEMS = 5

Span = tuple[date, date]


def stray_dates(source: SourceRows) -> Iterator[Problem]:
    """A mistyped date can be a real one, off the others' weekday or in a far year."""
    days = source.dates.tolist()
    steps = np.diff(source.dates).astype(int)
    if not len(steps):
        return

    def stray(day: date, found: str, fix: str = "Correct the date.") -> Problem:
        rows = source.tallies[source.tallies["date"] == pd.Timestamp(day)]
        return Problem(source.place_of(rows), f"{day} {found}", fix)

    widest = int(np.argmax(steps))
    usual = np.median(steps)
    if usual > COARSEST_STEP and len(steps) > 1 and not source.keys.outside:
        found = f"Its dates are about {usual:.0f} days apart, but rows must be days, weeks or months."
        yield Problem(source.name, found, "Use finer data, or remove `date` to treat the rows as undated.")
    elif steps[widest] > FAR and len(steps) > 5 and widest in (0, len(steps) - 1):
        yield stray(days[0 if widest == 0 else -1], f"is {steps[widest]:,} days from any other date.")
    elif steps.sum() > 366 * MOST_YEARS:
        yield Problem(source.name, f"Its dates run from {days[0]} to {days[-1]}.", f"The limit is {MOST_YEARS} years.")
    elif source.spacing == "day" and usual == 7 and not source.is_spread:
        weekday = np.bincount([day.weekday() for day in days]).argmax()
        for day in [day for day in days if day.weekday() != weekday][:MOST_PROBLEMS]:
            yield stray(day, f"is a {day:%A}, unlike the other weekly dates.")
    elif source.spacing == "day" and 28 <= usual <= 31 and len(steps) > 2 and not source.is_spread:
        day_of_month = np.bincount([day.day for day in days]).argmax()
        for day in [day for day in days if day.day != day_of_month][:MOST_PROBLEMS]:
            yield stray(day, "is not on the same day of the month as the others.", "Date each month on its first day.")


def long_gaps(source: SourceRows) -> list[Span]:
    """The runs of a week or more for which the files have no row at all."""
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
    """Last dates with no outcome are still to come, unless the outcome has been zero for as long before."""
    outcome = config.outcome.column
    if outcome not in source.columns:
        return source
    tallies = source.tallies
    to_come = np.zeros(len(tallies), bool)
    is_ours = tallies["fate"].to_numpy() != Fate.FILTERED
    for _, rows in tallies[is_ours].groupby("group") if "group" in tallies else [(None, tallies[is_ours])]:
        days, places = np.unique(days_of(rows), return_inverse=True)
        counted = is_counted(rows)
        is_zero = np.bincount(places, np.abs(rows[f"sum:{outcome}"]) * counted) == 0
        is_written = np.bincount(places, rows[f"count:{outcome}"] * counted) > 0
        trailing = run_lengths(is_zero)[-1]
        if not 0 < trailing < len(days):
            continue
        is_only_blank = not config.sources and not is_written[-trailing:].any()  # blank rows are left out by name
        if trailing > run_lengths(is_zero & is_written)[:-trailing].max() and not is_only_blank:
            to_come[rows.index[places >= len(days) - trailing]] = True
    return replace(source, tallies=with_fate(tallies, to_come, Fate.NO_OUTCOME_YET)) if to_come.any() else source


def stale_sources(sources: list[SourceRows], config: Config) -> Iterator[Problem]:
    """With no `period`, a file that was not downloaded again would quietly give an older quarter."""
    bounding = [source for source in sources if not source.keys.outside]
    if config.period or len(bounding) < 2:
        return
    start = max(source.whole_span[0] for source in bounding)
    quarters = {source.place: _last_quarter(source, config) for source in bounding}
    for source in bounding:
        holds_outcome = config.outcome.column in source.columns
        others = [
            other
            for other in bounding
            if other is not source and (holds_outcome or config.outcome.column in other.columns)
        ]
        if not others:
            continue
        # A plan may run into the future, so the outcome is stale only if every other source has the later quarter.
        other = min(others, key=lambda other: quarters[other.place].last)
        own = quarters[source.place]
        later = quarters[other.place]
        if later.last > own.last and (own if holds_outcome else later).first >= start:
            found = f"It ends on {source.whole_span[1]}, but {other.name} has all of {later.label}."
            fix = "Download it again, or set `period` to report an earlier one."
            fix += "" if holds_outcome else " If nothing was spent since, give it `outside: zero`."
            yield Problem(source.name, found, fix)


def _last_quarter(source: SourceRows, config: Config) -> Period:
    ends_weeks = source.spacing == "week" and source.week_ending
    next_date = source.whole_span[1] + (7 if ends_weeks else 1) * DAY
    return Period.quarter_of(next_date, config.fiscal_year_start).shifted(-1)
