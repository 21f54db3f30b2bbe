"""Dated sources on one calendar."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from reportgen.arrays import ONE_DAY, Array
from reportgen.config.models import Config
from reportgen.errors import DataError, Problem, quote
from reportgen.ingest.exports.repeats import run_lengths
from reportgen.ingest.exports.tallies import NO_LINE, days_of, spread
from reportgen.ingest.regions import regional_gaps
from reportgen.ingest.sources.coverage import LONG_GAP, Span, has_rows_on_most_days, long_gaps
from reportgen.ingest.sources.merge import Merged, with_channel_sums
from reportgen.ingest.sources.money import Money
from reportgen.ingest.sources.read_source import is_week_ending
from reportgen.ingest.sources.source_rows import SourceRows, is_counted, with_fate
from reportgen.periods import DAY, DAYS_PER_ROW, Calendar, Grain, Period, month_start
from reportgen.schema.ledger import Fate

ADJECTIVES = {"day": "daily", "week": "weekly", "month": "monthly"}


@dataclass(frozen=True)
class Part:
    """One group's rows of a source."""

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
    return [part for part in parts if not part.source.keys.outside] or parts


def _shared_span(parts: list[Part]) -> Span:
    return max(part.first for part in _bounding(parts)), min(part.last for part in _bounding(parts))


def _placed(part: Part, calendar: Calendar, rows: int, shared: Span) -> tuple[pd.DataFrame, Array]:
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
    """A week or a month is shared evenly between its days."""
    if source.spacing == "week":
        return spread(tallies, days_of(tallies) - 6 * ONE_DAY * source.week_ending, np.full(len(tallies), 7))
    if source.spacing == "month":
        months = days_of(tallies).astype("datetime64[M]")
        firsts = months.astype("datetime64[D]")
        return spread(tallies, firsts, ((months + 1).astype("datetime64[D]") - firsts).astype(int))
    return tallies


def _calendar(parts: list[Part], grain: Grain, config: Config) -> tuple[Calendar, int, list[str]]:
    """The whole rows that every source covers."""
    for part in parts:
        spacing = part.source.spacing or "day"
        if DAYS_PER_ROW[spacing] > DAYS_PER_ROW[grain]:
            found = f"It is {ADJECTIVES[spacing]}, which cannot be split into {grain}s."
            raise DataError(Problem(part.source.name, found, f"Set `grain: {spacing}`, or export it by {grain}."))
    latest = max(_bounding(parts), key=lambda part: part.first)
    earliest = min(_bounding(parts), key=lambda part: part.last)
    first, last = _shared_span(parts)

    ending = grain == "week" and is_week_ending(config.week, config.date_column)
    anchor = month_start(first) if grain == "month" else first
    if grain == "week":
        weekly = [part for part in parts if part.source.spacing == "week"]
        if other := next((part for part in weekly if part.first.weekday() != weekly[0].first.weekday()), None):
            found = (
                f"Its weeks start on {other.first:%A}, but those of {weekly[0].source.name} on {weekly[0].first:%A}."
            )
            raise DataError(
                Problem(other.source.name, found, "If one is dated by its last day, give it `week: ending`.")
            )
        anchor = (weekly[0].first if weekly else first - first.weekday() * DAY) + 6 * DAY * ending
    grid = Calendar(grain, anchor, ending)
    touched = grid.rows_in(Period(first + 6 * DAY * ending, last))
    whole = range(touched.start, touched.stop - (grid.covers(touched)[1] > last))
    if not whole:
        found = f"It starts on {first}, and {earliest.source.name} ends on {last}, which leaves no whole {grain}."
        raise DataError(Problem(latest.source.name, found, "Export the same dates from every source."))

    start, end = grid.covers(whole)
    notes = []
    if first > min(part.first for part in parts):
        notes.append(f"Dates before {first} are left out, since {latest.source.name} starts then.")
    if last < max(part.last for part in parts):
        notes.append(f"Dates after {last} are left out, since {earliest.source.name} ends then.")
    for cut_from, cut_to in ((first, start - DAY), (end + DAY, last)):
        if cut_from <= cut_to:
            notes.append(f"The part {grain} from {cut_from} to {cut_to} is not fitted.")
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
    fix = "Delete one. If each holds only part of that date, set `grain` or `regions` to add them, "
    fix += "or `by` for a brief per group."
    return [
        Problem(source.place_of(repeated.loc[[at]]), f"{row['date'].date()} is also on line {row['last_line']}.", fix)
        for at, row in repeated.iterrows()
    ]


def _absences(merged: Merged, part: Part, places: Array, config: Config, summing: bool) -> list[Span]:
    """An absent day is zero, since platforms write no row for it. Returns the dates whose amounts are unknown."""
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
        lacking = f"no rows for {quote(region)}" if region else "no rows"
        if source.keys.absent == "unknown":
            unknown[max(rows[0], 0) : max(rows[1] + 1, 0)] = True
            spans.append((first, last))
            merged.notes.append(f"{source.name}: {first} to {last} has {lacking}, and is left out as unknown.")
        elif (
            first <= end
            and last >= start
            and not source.keys.absent
            and (region or (not is_plain_gap and has_rows_on_most_days(source)))
        ):
            found = f"It has {lacking} from {first} to {last}, though it has them for most dates."
            fix = "Download those days, or set `absent` to zero (there was none) or unknown (leave them out)."
            merged.problems.append(Problem(source.name, found, fix))
    for name in amounts:
        merged.columns[name][unknown] = np.nan
    merged.unknown.update(np.flatnonzero(unknown).tolist())
    merged.notes += _filled(part, calendar, unknown, summing)
    return spans


def _filled(part: Part, calendar: Calendar, unknown: Array, summing: bool) -> Iterator[str]:
    """Notes on the amounts that no row of the source gives."""
    source = part.source
    start, end = calendar.covers(range(len(unknown)))
    own = Calendar(source.spacing or "day", max(start, part.first))
    expected = own.row_on_or_before(min(end, part.last)) + 1
    dates = np.unique(days_of(part.tallies)[is_counted(part.tallies)])
    dates = dates[(dates >= np.datetime64(start)) & (dates <= np.datetime64(end))]
    in_known_rows = np.count_nonzero(~unknown[_places(dates, calendar)])
    absent = expected - in_known_rows - round(unknown.sum() * DAYS_PER_ROW[calendar.grain] / DAYS_PER_ROW[own.grain])
    if source.is_spread:
        yield f"{source.name}: each row is spread evenly over its days."
    elif (summing or source.keys.absent == "zero") and absent > 0:
        count = f"1 {own.grain} has" if absent == 1 else f"{absent:,} {own.grain}s have"
        yield f"{source.name}: {count} no row, and counted as zero."
    for fill_from, fill_to in ((start, min(part.first - DAY, end)), (max(part.last + DAY, start), end)):
        if fill_from <= fill_to:
            yield f"{source.name}: {fill_from} to {fill_to} is outside the file, and counted as zero."
    if source.spacing == "week" and calendar.grain == "month":
        yield f"{source.name}: a week that straddles two months is shared between them by days."


def _by_day(part: Part, index: pd.DatetimeIndex, unknown: list[Span], config: Config) -> dict[str, pd.Series]:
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
