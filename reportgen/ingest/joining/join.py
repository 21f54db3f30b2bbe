"""This module joins dated sources on one calendar."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.models import Config
from reportgen.ingest.exports.repeats import run_lengths
from reportgen.ingest.exports.tallies import days_of
from reportgen.ingest.joining.days import amounts_by_day
from reportgen.ingest.joining.merge import Merged, with_channel_sums
from reportgen.ingest.joining.part import Part, by_single_days, rows_holding
from reportgen.ingest.joining.regions import regional_gaps
from reportgen.ingest.questions import answers
from reportgen.ingest.sources.coverage import LONG_GAP, Span, has_rows_on_most_days, long_gaps
from reportgen.ingest.sources.read_source import is_week_ending
from reportgen.ingest.sources.source_rows import SourceRows, is_counted, only, with_fate
from reportgen.periods import DAY, DAYS_PER_ROW, Calendar, Grain, Period, month_start
from reportgen.problems import Change, Choice, DataError, Problem, quote
from reportgen.schema.ledger import Fate
from reportgen.wording import say


@dataclass(frozen=True)
class Joined:
    merged: Merged
    placed: list[tuple[pd.DataFrame, Array]]  # for each part, its tallies with their fates, and the row of each
    days: pd.DataFrame | None
    shared_by_days: frozenset[str] = frozenset()


def join(parts: list[Part], config: Config) -> Joined:
    source = parts[0].source
    summing = bool(config.grain or config.sources or config.pivot or config.across or source.is_spread)
    grain = config.grain or ("week" if config.sources or source.is_spread else source.spacing or "day")
    calendar, rows, notes = _calendar(_main(parts), grain, config)
    merged = Merged(rows, calendar, notes=notes)
    placed = [_placed(part, calendar, rows, _shared_span(parts)) for part in parts]
    unknown: list[list[Span]] = [[] for _ in parts]
    outcome_first = sorted(range(len(parts)), key=lambda at: not parts[at].source.holds_outcome)
    for at in outcome_first:
        part = parts[at]
        tallies, places = placed[at]
        counted = is_counted(tallies)
        if not summing:
            merged.problems += _repeated_dates(part.source, only(tallies, counted))
        merged.problems += part.money.missing_rates(tallies)
        merged.add(part.money, tallies, places, config)
        unknown[at] = _absences(merged, part, places[counted], config, summing)

    coarse = {name for part in parts if part.source.spacing != "day" for name in part.source.columns}
    has_days = config.outcome.column not in coarse and grain != "day"
    if not has_days and not source.metrics:
        return Joined(merged, placed, None)
    index = pd.date_range(min(part.first for part in _main(parts)), max(part.last for part in _main(parts)))
    dates = index.to_numpy().astype("datetime64[D]")
    daily = amounts_by_day(parts, unknown, dates, config)
    for name in source.metrics:
        gaps = rows_holding(dates[np.isnan(daily[name])], calendar)
        merged.columns[name][gaps[(gaps >= 0) & (gaps < rows)]] = np.nan
    if not has_days:
        return Joined(merged, placed, None)
    days = with_channel_sums(pd.DataFrame(daily, index), config)
    shared = [config.spend_columns[label] for label, channel in config.channels.items() if coarse & set(channel.spend)]
    return Joined(merged, placed, days[config.amount_columns], frozenset(shared))


def _main(parts: list[Part]) -> list[Part]:
    """Return the parts that decide the calendar, which are all but the files of only clicks or other metrics."""
    return [part for part in parts if not part.source.has_only_metrics]


def _bounding(parts: list[Part]) -> list[Part]:
    """Return the parts that limit the table's dates, which are those without `outside: zero`."""
    return [part for part in _main(parts) if not part.source.keys.outside] or _main(parts)


def _shared_span(parts: list[Part]) -> Span:
    return max(part.first for part in _bounding(parts)), min(part.last for part in _bounding(parts))


def _placed(part: Part, calendar: Calendar, rows: int, shared: Span) -> tuple[pd.DataFrame, Array]:
    """Return the part's tallies, with those outside the table marked as such, and the table row of each."""
    tallies = part.tallies
    if part.source.has_only_metrics or (part.source.spacing == "week" and calendar.grain == "month"):
        # Counted whole, a fifth week would lift a month's spend and sales together, and pass for an effect.
        tallies = by_single_days(tallies, part.source)
    days = days_of(tallies)
    places = rows_holding(days, calendar)
    outside = is_counted(tallies) & ((places < 0) | (places >= rows))
    if outside.any():
        is_shared = (days >= np.datetime64(shared[0])) & (days <= np.datetime64(shared[1]))
        tallies = with_fate(tallies, outside & is_shared, Fate.PART_PERIOD)
        tallies = with_fate(tallies, outside & ~is_shared, Fate.OUTSIDE_DATES)
    return tallies, places


def _calendar(parts: list[Part], grain: Grain, config: Config) -> tuple[Calendar, int, list[str]]:
    """Return the calendar of the whole rows that every source covers, their number, and notes on what is cut off."""
    for part in parts:
        spacing = "month" if part.source.is_monthly else part.source.spacing or "day"
        if DAYS_PER_ROW[spacing] > DAYS_PER_ROW[grain]:
            choices = answers("coarser_than_grain", ("grain",), spacing)
            raise DataError(Problem("coarser_than_grain", part.source.place, choices, spacing=spacing, grain=grain))
    latest = max(_bounding(parts), key=lambda part: part.first)
    earliest = min(_bounding(parts), key=lambda part: part.last)
    first, last = _shared_span(parts)

    ending = grain == "week" and is_week_ending(config.week, config.date_column)
    anchor = month_start(first) if grain == "month" else first
    if grain == "week":
        weekly = [part for part in parts if part.source.spacing == "week"]
        if other := next((part for part in weekly if part.first.weekday() != weekly[0].first.weekday()), None):
            starts = {"first": other.first, "other_first": weekly[0].first}
            raise DataError(Problem("weeks_differ", other.source.place, (), other=weekly[0].source.name, **starts))
        anchor = (weekly[0].first if weekly else first - first.weekday() * DAY) + 6 * DAY * ending
    grid = Calendar(grain, anchor, ending)
    touched = grid.rows_in(Period(first + 6 * DAY * ending, last))
    whole = range(touched.start, touched.stop - (grid.covers(touched)[1] > last))
    if not whole:
        place, name = latest.source.place, earliest.source.name
        raise DataError(Problem("no_shared_dates", place, first=first, other=name, last=last, grain=grain))

    start, end = grid.covers(whole)
    notes = []
    if first > min(part.first for part in parts):
        notes.append(say("ledger.note.starts_late", first=first, source=latest.source.name))
    if last < max(part.last for part in parts):
        notes.append(say("ledger.note.ends_early", last=last, source=earliest.source.name))
    for cut_from, cut_to in ((first, start - DAY), (end + DAY, last)):
        if cut_from <= cut_to:
            notes.append(say("ledger.note.part_row", grain=grain, first=cut_from, last=cut_to))
    return Calendar(grain, grid.date_of(whole.start), ending), len(whole), notes


def _repeated_dates(source: SourceRows, tallies: pd.DataFrame) -> list[Problem]:
    keys = ["date", "region"] if "region" in tallies else ["date"]
    if not tallies.duplicated(keys).any() and (tallies["rows"].to_numpy() == 1).all():
        return []
    steps = {"rows": "sum", "line": "min", "last_line": "max", "file": "first"}
    by_date = tallies.groupby(keys, as_index=False).agg(steps)
    repeated = by_date[by_date["rows"] > 1]
    facts = source.at_stake(tallies[tallies["date"].isin(repeated["date"])])
    choices = [Choice.of("repeated_date.add", Change("set", ("grain",), source.spacing), grain=source.spacing)]
    return [
        Problem(
            "repeated_date",
            source.place_of(repeated.loc[[at]]),
            choices,
            day=row.date.date(),
            other=row.last_line,
            **facts,
        )
        for at, row in repeated.head(3).iterrows()
    ]


def _absences(merged: Merged, part: Part, places: Array, config: Config, summing: bool) -> list[Span]:
    """Mark the rows that a source's missing dates make unknown, and return those dates. Other missing days are zero."""
    source = part.source
    calendar = merged.calendar
    assert calendar
    amounts = [name for name in config.read_amounts if name in source.columns]
    if not set(amounts) - source.metrics.keys():
        return []
    start, end = calendar.covers(range(merged.rows))
    holds_outcome = source.holds_outcome
    unknown = np.zeros(merged.rows, bool)
    if holds_outcome and source.absent != "zero":
        unknown = np.bincount(places, minlength=merged.rows) == 0
        if calendar.grain == "day":
            unknown &= ~np.isin((start.weekday() + np.arange(merged.rows)) % 7, list(source.closed_weekdays))
        if summing and calendar.grain == "day":
            unknown = run_lengths(np.bincount(places, minlength=merged.rows) == 0) >= LONG_GAP
    spans = [calendar.days_of(row) for row in np.flatnonzero(unknown).tolist()]

    # Where a missing date is a whole row of the outcome's own table, nothing is taken for zero.
    is_plain_gap = holds_outcome and (not summing or source.spacing == calendar.grain != "day")
    gaps: list[tuple[str | None, date, date]] = [(None, first, last) for first, last in long_gaps(source)]
    gaps += regional_gaps(source, part.tallies) if holds_outcome else ()
    for region, first, last in gaps:
        rows = rows_holding(np.array([first, last], "datetime64[D]"), calendar)
        if source.keys.absent == "unknown":
            unknown[max(rows[0], 0) : max(rows[1] + 1, 0)] = True
            spans.append((first, last))
            note = "ledger.note.unknown_in_region" if region else "ledger.note.unknown"
            merged.notes.append(say(note, source=source.name, first=first, last=last, region=quote(region)))
        elif (
            first <= end
            and last >= start
            and not source.absent
            and (region or (not is_plain_gap and has_rows_on_most_days(source)))
        ):
            choices = answers("missing_dates", (*source.key, "absent"), "zero", "unknown")
            code = "missing_dates.region" if region else "missing_dates"
            merged.problems.append(Problem(code, source.place, choices, first=first, last=last, region=region))
    for name in amounts:
        merged.columns[name][unknown] = np.nan
    merged.unknown.update(np.flatnonzero(unknown).tolist())
    merged.notes += _filled(part, calendar, unknown, summing)
    return spans


def _filled(part: Part, calendar: Calendar, unknown: Array, summing: bool) -> Iterator[str]:
    """Yield notes on the amounts that no row of the source gives."""
    source = part.source
    start, end = calendar.covers(range(len(unknown)))
    own = Calendar(source.spacing or "day", max(start, part.first))
    expected = own.row_on_or_before(min(end, part.last)) + 1
    dates = np.unique(days_of(part.tallies)[is_counted(part.tallies)])
    dates = dates[(dates >= np.datetime64(start)) & (dates <= np.datetime64(end))]
    in_known_rows = np.count_nonzero(~unknown[rows_holding(dates, calendar)])
    absent = expected - in_known_rows - round(unknown.sum() * DAYS_PER_ROW[calendar.grain] / DAYS_PER_ROW[own.grain])
    if source.is_spread:
        yield say("ledger.note.spread", source=source.name)
    elif (summing or source.absent == "zero" or source.closed_weekdays) and absent > 0:
        yield say("ledger.note.absent", source=source.name, count=absent, grain=own.grain)
    for fill_from, fill_to in ((start, min(part.first - DAY, end)), (max(part.last + DAY, start), end)):
        if fill_from <= fill_to:
            yield say("ledger.note.outside", source=source.name, first=fill_from, last=fill_to)
    if source.spacing == "week" and calendar.grain == "month":
        yield say("ledger.note.straddling_weeks", source=source.name)
