"""This module joins dated sources on one calendar."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from reportgen.arrays import ONE_DAY, Array
from reportgen.config.models import Config
from reportgen.ingest.exports.repeats import run_lengths
from reportgen.ingest.exports.tallies import NO_LINE, days_of, spread
from reportgen.ingest.joining.merge import Merged, with_channel_sums
from reportgen.ingest.joining.regions import regional_gaps
from reportgen.ingest.questions import answers
from reportgen.ingest.sources.coverage import LONG_GAP, Span, has_rows_on_most_days, long_gaps
from reportgen.ingest.sources.money import Money
from reportgen.ingest.sources.read_source import is_week_ending
from reportgen.ingest.sources.source_rows import SourceRows, is_counted, with_fate
from reportgen.periods import DAY, DAYS_PER_ROW, Calendar, Grain, Period, month_start
from reportgen.problems import Change, Choice, DataError, Problem, quote
from reportgen.schema.ledger import Fate
from reportgen.wording import say


@dataclass(frozen=True)
class Part:
    """One group's tallies from one source, and the first and last day that they cover."""

    money: Money
    tallies: pd.DataFrame
    first: date
    last: date

    @property
    def source(self) -> SourceRows:
        return self.money.source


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
    calendar, rows, notes = _calendar(parts, grain, config)
    merged = Merged(rows, calendar, notes=notes)
    placed = [_placed(part, calendar, rows, _shared_span(parts)) for part in parts]
    index = pd.date_range(min(part.first for part in parts), max(part.last for part in parts))
    daily: dict[str, pd.Series] = {}
    coarse = {name for part in parts if part.source.spacing != "day" for name in part.source.columns}
    has_days = config.outcome.column not in coarse and grain != "day"
    outcome_first = sorted(range(len(parts)), key=lambda at: config.outcome.column not in parts[at].source.columns)
    for at in outcome_first:
        part = parts[at]
        tallies, places = placed[at]
        counted = is_counted(tallies)
        if not summing:
            merged.problems += _repeated_dates(part.source, tallies[counted])
        merged.problems += part.money.missing_rates(tallies)
        merged.add(part.money, tallies[counted], places[counted], config)
        unknown = _absences(merged, part, places[counted], config, summing)
        if has_days:
            daily |= _by_day(part, index, unknown, config)
    if not has_days:
        return Joined(merged, placed, None)
    days = with_channel_sums(pd.DataFrame(daily), config)
    shared = [config.spend_columns[label] for label, channel in config.channels.items() if coarse & set(channel.spend)]
    return Joined(merged, placed, days[config.amount_columns], frozenset(shared))


def _bounding(parts: list[Part]) -> list[Part]:
    """Return the parts that limit the table's dates, which are those without `outside: zero`."""
    return [part for part in parts if not part.source.keys.outside] or parts


def _shared_span(parts: list[Part]) -> Span:
    return max(part.first for part in _bounding(parts)), min(part.last for part in _bounding(parts))


def _placed(part: Part, calendar: Calendar, rows: int, shared: Span) -> tuple[pd.DataFrame, Array]:
    """Return the part's tallies, with those outside the table marked as such, and the table row of each."""
    tallies = part.tallies
    if part.source.spacing == "week" and calendar.grain == "month":
        # Counted whole, a fifth week would lift a month's spend and sales together, and pass for an effect.
        tallies = _by_single_days(tallies, part.source)
    days = days_of(tallies)
    places = _places(days, calendar)
    outside = is_counted(tallies) & ((places < 0) | (places >= rows))
    if outside.any():
        is_shared = (days >= np.datetime64(shared[0])) & (days <= np.datetime64(shared[1]))
        tallies = with_fate(tallies, outside & is_shared, Fate.PART_PERIOD)
        tallies = with_fate(tallies, outside & ~is_shared, Fate.OUTSIDE_DATES)
    return tallies, places


def _by_single_days(tallies: pd.DataFrame, source: SourceRows) -> pd.DataFrame:
    """Return the tallies with each week or month shared evenly between its days."""
    if source.spacing == "week":
        return spread(tallies, days_of(tallies) - 6 * ONE_DAY * source.week_ending, np.full(len(tallies), 7))
    if source.spacing == "month":
        months = days_of(tallies).astype("datetime64[M]")
        firsts = months.astype("datetime64[D]")
        return spread(tallies, firsts, ((months + 1).astype("datetime64[D]") - firsts).astype(int))
    return tallies


def _calendar(parts: list[Part], grain: Grain, config: Config) -> tuple[Calendar, int, list[str]]:
    """Return the calendar of the whole rows that every source covers, their number, and notes on what is cut off."""
    for part in parts:
        spacing = part.source.spacing or "day"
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


def _places(days: Array, calendar: Calendar) -> Array:
    if calendar.grain == "month":
        return (days.astype("datetime64[M]") - np.datetime64(calendar.origin, "M")).astype(int)
    return (days - np.datetime64(calendar.days_of(0)[0])).astype(int) // int(DAYS_PER_ROW[calendar.grain])


def _repeated_dates(source: SourceRows, tallies: pd.DataFrame) -> list[Problem]:
    keys = ["date", "region"] if "region" in tallies else ["date"]
    if not tallies.duplicated(keys).any() and tallies["rows"].max() == 1:
        return []
    steps = {"rows": "sum", "line": "min", "last_line": "max", "file": "first"}
    by_date = tallies.groupby(keys, as_index=False).agg(steps)
    repeated = by_date[by_date["rows"] > 1].head(3)
    choices = [Choice.of("repeated_date.add", Change("set", ("grain",), source.spacing), grain=source.spacing)]
    return [
        Problem("repeated_date", source.place_of(repeated.loc[[at]]), choices, day=row.date.date(), other=row.last_line)
        for at, row in repeated.iterrows()
    ]


def _absences(merged: Merged, part: Part, places: Array, config: Config, summing: bool) -> list[Span]:
    """Mark the rows that a source's missing dates make unknown, and return those dates. Other missing days are zero."""
    source = part.source
    calendar = merged.calendar
    assert calendar
    amounts = [name for name in config.read_amounts if name in source.columns]
    if not amounts:
        return []
    start, end = calendar.covers(range(merged.rows))
    holds_outcome = config.outcome.column in amounts
    unknown = np.zeros(merged.rows, bool)
    if holds_outcome and source.keys.absent != "zero":
        unknown = np.bincount(places, minlength=merged.rows) == 0
        if summing and calendar.grain == "day":
            unknown = run_lengths(unknown) >= LONG_GAP
    spans = [calendar.days_of(row) for row in np.flatnonzero(unknown).tolist()]

    # Where a missing date is a whole row of the outcome's own table, nothing is taken for zero.
    is_plain_gap = holds_outcome and (not summing or source.spacing == calendar.grain != "day")
    gaps: list[tuple[str | None, date, date]] = [(None, first, last) for first, last in long_gaps(source)]
    gaps += regional_gaps(source, part.tallies) if holds_outcome else ()
    for region, first, last in gaps:
        rows = _places(np.array([first, last], "datetime64[D]"), calendar)
        if source.keys.absent == "unknown":
            unknown[max(rows[0], 0) : max(rows[1] + 1, 0)] = True
            spans.append((first, last))
            note = "ledger.note.unknown_in_region" if region else "ledger.note.unknown"
            merged.notes.append(say(note, source=source.name, first=first, last=last, region=quote(region)))
        elif (
            first <= end
            and last >= start
            and not source.keys.absent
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
    in_known_rows = np.count_nonzero(~unknown[_places(dates, calendar)])
    absent = expected - in_known_rows - round(unknown.sum() * DAYS_PER_ROW[calendar.grain] / DAYS_PER_ROW[own.grain])
    if source.is_spread:
        yield say("ledger.note.spread", source=source.name)
    elif (summing or source.keys.absent == "zero") and absent > 0:
        yield say("ledger.note.absent", source=source.name, count=absent, grain=own.grain)
    for fill_from, fill_to in ((start, min(part.first - DAY, end)), (max(part.last + DAY, start), end)):
        if fill_from <= fill_to:
            yield say("ledger.note.outside", source=source.name, first=fill_from, last=fill_to)
    if source.spacing == "week" and calendar.grain == "month":
        yield say("ledger.note.straddling_weeks", source=source.name)


def _by_day(part: Part, index: pd.DatetimeIndex, unknown: list[Span], config: Config) -> dict[str, pd.Series]:
    """Return each of the part's amounts by calendar day, with NaN on the days for which it is unknown."""
    days = index.to_numpy().astype("datetime64[D]")
    tallies = _by_single_days(part.tallies[is_counted(part.tallies)], part.source)
    places = (days_of(tallies) - days[0]).astype(int)
    is_known = (days >= np.datetime64(part.first)) & (days <= np.datetime64(part.last)) | bool(part.source.keys.outside)
    for first, last in unknown:
        is_known[np.searchsorted(days, np.datetime64(first)) : np.searchsorted(days, np.datetime64(last + DAY))] = False
    columns = {}
    for name in (name for name in config.read_amounts if name in part.source.columns):
        sums = np.bincount(places, part.money.converted(tallies, name), len(days)).astype(float)
        is_claim = name in config.claim_columns.values()
        if name == config.outcome.column or (config.blank_spend != "zero" and not is_claim):
            sums[places[tallies[f"blank:{name}"].to_numpy() != NO_LINE]] = np.nan
        columns[name] = pd.Series(np.where(is_known, sums, np.nan), index)
    return columns
