"""Dated sources on one calendar."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from reportgen.config.models import Config
from reportgen.data.merge import Merged
from reportgen.data.sources import SourceRows
from reportgen.errors import DataError, Problem
from reportgen.periods import DAY, DAYS_PER_ROW, Calendar, Grain, Period, month_start

ADJECTIVES = {"day": "daily", "week": "weekly", "month": "monthly"}


@dataclass(frozen=True)
class Part:
    """One group's rows of a source."""

    source: SourceRows
    tallies: pd.DataFrame
    first: date
    last: date


def join(parts: list[Part], config: Config) -> tuple[Merged, pd.DataFrame | None]:
    """The table's columns, and the amounts by day of the sources that have days."""
    summing = bool(config.grain or config.sources)
    grain = config.grain or ("week" if config.sources else parts[0].source.spacing or "day")
    calendar, rows, notes = _calendar(parts, grain, config)
    merged = Merged(rows, calendar, notes=notes)
    holds_outcome = [config.outcome.column in part.source.columns for part in parts]
    for _, part in sorted(zip(holds_outcome, parts, strict=True), key=lambda pair: not pair[0]):
        tallies = part.tallies[part.tallies["kept"]]
        if part.source.spacing == "week" and grain == "month":
            tallies = _spread_over_days(tallies, part.source.week_ending)
        places = _places(tallies, calendar)
        inside = (places >= 0) & (places < rows)
        if not summing:
            merged.problems += _repeated_dates(part.source, tallies)
        merged.add(part.source, tallies[inside], places[inside], config)
        _absences(merged, part, places[inside], config, summing)
    daily = [_by_day(part, config) for part in parts if part.source.spacing == "day" and grain != "day"]
    return merged, pd.concat(daily, axis=1, sort=True) if daily else None


def _calendar(parts: list[Part], grain: Grain, config: Config) -> tuple[Calendar, int, list[str]]:
    """The whole rows that every source covers."""
    for part in parts:
        spacing = part.source.spacing or "day"
        if DAYS_PER_ROW[spacing] > DAYS_PER_ROW[grain]:
            found = f"It is {ADJECTIVES[spacing]}, which cannot be split into {grain}s."
            raise DataError(Problem(part.source.name, found, f"Set `grain: {spacing}`, or export it by {grain}."))
    bounding = [part for part in parts if not part.source.zero_outside] or parts
    latest, earliest = max(bounding, key=lambda part: part.first), min(bounding, key=lambda part: part.last)
    first, last = latest.first, earliest.last

    ending = config.week == "ending" and grain == "week"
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
            notes.append(f"The part {grain} from {cut_from} to {cut_to} is left out.")
    return Calendar(grain, grid.date_of(whole.start), ending), len(whole), notes


def _spread_over_days(weeks: pd.DataFrame, week_ending: bool) -> pd.DataFrame:
    """Counted whole, a fifth week would lift a month's spend and sales together, and pass for an effect."""
    sevenths = {key: weeks[key] / 7 for key in weeks.columns if key.startswith(("sum:", "count:"))}
    offsets = range(-6, 1) if week_ending else range(7)
    return pd.concat(weeks.assign(date=weeks["date"] + offset * DAY, **sevenths) for offset in offsets)


def _places(tallies: pd.DataFrame, calendar: Calendar) -> np.ndarray:
    days = tallies["date"].to_numpy().astype("datetime64[D]")
    if calendar.grain == "month":
        return (days.astype("datetime64[M]") - np.datetime64(calendar.origin, "M")).astype(int)
    return (days - np.datetime64(calendar.covers(range(1))[0])).astype(int) // int(DAYS_PER_ROW[calendar.grain])


def _repeated_dates(source: SourceRows, tallies: pd.DataFrame) -> list[Problem]:
    if tallies["date"].is_unique and tallies["rows"].max() == 1:
        return []
    by_date = tallies.groupby("date").agg({"rows": "sum", "line": "min", "last_line": "max", "file": "first"})
    repeated = by_date[by_date["rows"] > 1]
    fix = "Set `grain` to add such rows up, or `by` to write a brief for each group, or delete one."
    return [
        Problem(
            source.place_of(repeated.loc[[day]]), f"{day.date()} is also on line {repeated['last_line'][day]}.", fix
        )
        for day in repeated.index[:3]
    ]


def _absences(merged: Merged, part: Part, places: np.ndarray, config: Config, summing: bool) -> None:
    """An absent day is zero, since platforms write no row for it. A whole week with no outcome is unknown."""
    source, calendar = part.source, merged.calendar
    assert calendar
    amounts = [name for name in config.amount_columns if name in source.columns]
    if not amounts:
        return
    start, end = calendar.covers(range(merged.rows))
    own = Calendar(source.spacing or "day", max(start, part.first))
    expected = own.row_on_or_before(min(end, part.last)) + 1
    dates = part.tallies["date"][part.tallies["kept"]]
    absent = expected - dates[dates.between(pd.Timestamp(start), pd.Timestamp(end))].nunique()

    if config.outcome.column in amounts:
        unknown = np.bincount(places, minlength=merged.rows) == 0
        if summing and calendar.grain == "day":
            runs = np.cumsum(~unknown)
            unknown &= np.bincount(runs, unknown)[runs] >= 7
        for name in amounts:
            merged.columns[name][unknown] = np.nan
        absent -= round(unknown.sum() * DAYS_PER_ROW[calendar.grain] / DAYS_PER_ROW[own.grain])
    if summing and absent > 0:
        count = f"1 {own.grain} has" if absent == 1 else f"{absent:,} {own.grain}s have"
        merged.notes.append(f"{source.name}: {count} no row, and counted as zero.")
    for fill_from, fill_to in ((start, min(part.first - DAY, end)), (max(part.last + DAY, start), end)):
        if fill_from <= fill_to:
            merged.notes.append(f"{source.name}: {fill_from} to {fill_to} is outside the file, and counted as zero.")
    if source.spacing == "week" and calendar.grain == "month":
        merged.notes.append(f"{source.name}: a week that straddles two months is shared between them by days.")


def _by_day(part: Part, config: Config) -> pd.DataFrame:
    names = {f"sum:{name}": name for name in config.amount_columns if name in part.source.columns}
    days = part.tallies[part.tallies["kept"]].groupby("date")[list(names)].sum().rename(columns=names)
    first = part.first - 366 * DAY * part.source.zero_outside
    return days.reindex(pd.date_range(first, part.last + 366 * DAY * part.source.zero_outside), fill_value=0.0)
