"""A source: the files that one entry of `data` names, as one run of rows."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.config.load import Settings
from reportgen.config.models import Config, Source
from reportgen.config.names import fold
from reportgen.data.dates import spacing_of
from reportgen.data.files import PIVOT_VALUES, FileRows, read_file, spread_pivot
from reportgen.data.layout import Request
from reportgen.data.sheets.base import Progress
from reportgen.errors import DataError, Problem, quote, suggest
from reportgen.periods import DAY, Calendar, Grain

Files = list[Path] | list[pd.DataFrame]
MOST_YEARS = 40


@dataclass(frozen=True)
class SourceRows:
    name: str
    place: int
    files: list[FileRows]
    tallies: pd.DataFrame  # every file's, with `file` saying whose
    spacing: Grain | None  # None if undated
    week_ending: bool
    zero_outside: bool

    @property
    def columns(self) -> list[str]:
        return [key.split(":", 1)[1] for key in self.tallies.columns if key.startswith(("sum:", "text:"))]

    def span(self, tallies: pd.DataFrame) -> tuple[date, date]:
        """The first and last day that these rows stand for."""
        first, last = tallies["date"].min().date(), tallies["date"].max().date()
        calendar = Calendar(self.spacing or "day", first, self.week_ending)
        return calendar.covers(range(calendar.row_on_or_before(last) + 1))

    def place_of(self, tallies: pd.DataFrame) -> str:
        return self.files[tallies["file"].iloc[0]].layout.sheet.place(tallies["line"].iloc[0])


def find_files(settings: Settings, place: int, name: str) -> list[Path]:
    path = settings.path(name)
    matches = (
        [path] if os.path.isfile(path) else map(Path, glob.glob(os.path.expanduser(name), root_dir=settings.folder))
    )
    files = sorted(match if match is path else settings.folder / match for match in matches)
    if files := [file for file in files if file.is_file() and not file.name.startswith("~$")]:
        return files
    neighbours = sorted(os.listdir(path.parent)) if os.path.isdir(path.parent) else []
    fix = f"Paths are relative to the config. {suggest(path.name, neighbours, 'files there')}"
    raise DataError(Problem(settings.where("data", place), f"There is no file {quote(name)}.", fix))


def read_source(settings: Settings, place: int, source: Source, files: Files, progress: Progress | None) -> SourceRows:
    config = settings.config
    request = _request(settings, place, source)
    read = [read_file(file, source.sheet, request, progress) for file in files]
    parts = [file.tallies.assign(file=at) for at, file in enumerate(read)]
    for file, part in zip(read, parts, strict=True):
        if differing := set(part.columns) ^ set(parts[0].columns):
            found = (
                f"Its column {quote(min(differing).split(':', 1)[-1])} is not like that in {read[0].layout.sheet.name}."
            )
            raise DataError(Problem(file.layout.sheet.name, found, "Export every file of a source the same way."))
    tallies = pd.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0].reset_index(drop=True)
    if source.pivot:
        tallies = spread_pivot(tallies, [*config.amount_columns, *config.controls])
    name = read[0].layout.sheet.name if len(read) == 1 else Path(source.file).name
    spacing = spacing_of(_distinct_dates(tallies)) if request.date else None
    rows = SourceRows(
        name, place, read, tallies, spacing, (source.week or config.week) == "ending", bool(source.outside)
    )
    if spacing and (problems := [*_stray_dates(rows), *_seams(rows)]):
        raise DataError(*problems)
    return rows


def _request(settings: Settings, place: int, source: Source) -> Request:
    config = settings.config
    headings = {fold(name): heading for name, heading in source.columns.items()}
    group = config.by and headings.pop(fold(config.by), config.by)

    def take(names: list[str]) -> dict[str, str]:
        if source.pivot:
            return {}
        return {name: headings.get(fold(name), name) for name in names if not headings or fold(name) in headings}

    amounts, controls = take(config.amount_columns), take(config.controls)
    if source.pivot:
        amounts = {PIVOT_VALUES: source.pivot.values}
    elif not amounts and not controls:  # nothing here is used, but the source still bounds the dates
        amounts = {name: heading for name, heading in source.columns.items() if fold(name) in headings}
    return Request(
        origin=settings.where("data", place) if config.sources else settings.origin,
        amounts=amounts,
        controls=controls,
        date=source.date or config.date,
        group=group,
        where=source.where,
        pivot=source.pivot.names if source.pivot else None,
        optional=bool(config.sources) and not headings and not source.pivot,
        money=_money_columns(config),
        locale=config.locale,
    )


def _money_columns(config: Config) -> frozenset[str]:
    counted = config.outcome.unit and not config.outcome.is_money
    return frozenset([PIVOT_VALUES, *config.amount_columns[1 if counted else 0 :]])


def _distinct_dates(tallies: pd.DataFrame) -> list[date]:
    return np.unique(tallies["date"].to_numpy().astype("datetime64[D]")).tolist()


def _stray_dates(source: SourceRows) -> Iterator[Problem]:
    """A mistyped date can be a real one, off the others' weekday or in a far year."""
    days = _distinct_dates(source.tallies)
    steps = [(later - earlier).days for earlier, later in pairwise(days)]
    if not steps:
        return

    def stray(day: date, found: str, fix: str = "Correct the date.") -> Problem:
        return Problem(
            source.place_of(source.tallies[source.tallies["date"] == pd.Timestamp(day)]), f"{day} {found}", fix
        )

    widest, usual = int(np.argmax(steps)), np.median(steps)
    if usual > 45 and len(steps) > 1 and not source.zero_outside:
        found = f"Its dates are about {usual:.0f} days apart, but rows must be days, weeks or months."
        yield Problem(source.name, found, "Use finer data, or remove `date` to treat the rows as undated.")
    elif steps[widest] > 300 and len(steps) > 5 and widest in (0, len(steps) - 1):
        yield stray(days[0 if widest == 0 else -1], f"is {steps[widest]:,} days from any other date.")
    elif sum(steps) > 366 * MOST_YEARS:
        yield Problem(source.name, f"Its dates run from {days[0]} to {days[-1]}.", f"The limit is {MOST_YEARS} years.")
    elif source.spacing == "day" and usual == 7:
        weekday = np.bincount([day.weekday() for day in days]).argmax()
        for day in [day for day in days if day.weekday() != weekday][:5]:
            yield stray(day, f"is a {day:%A}, unlike the other weekly dates.")
    elif source.spacing == "day" and 28 <= usual <= 31 and len(steps) > 2:
        day_of_month = np.bincount([day.day for day in days]).argmax()
        for day in [day for day in days if day.day != day_of_month][:5]:
            yield stray(day, "is not on the same day of the month as the others.", "Date each month on its first day.")


def _seams(source: SourceRows) -> Iterator[Problem]:
    """The files of one pattern must meet exactly: an overlap counts days twice, and a hole would pass for zero."""
    if len(source.files) < 2:
        return
    for _, tallies in source.tallies.groupby("group") if "group" in source.tallies else [(None, source.tallies)]:
        spans = sorted((source.span(part), source.files[at].layout.sheet.name) for at, part in tallies.groupby("file"))
        for ((_, end), earlier), ((start, later_end), later) in pairwise(spans):
            if start <= end:
                found = f"Its dates overlap those of {earlier}, from {start} to {min(end, later_end)}."
                yield Problem(later, found, "Remove those days from one of the files.")
            elif start > end + DAY:
                found = f"There is a hole between it and {earlier}, from {end + DAY} to {start - DAY}."
                yield Problem(later, found, "Download those days too, or add rows of zero for them.")
