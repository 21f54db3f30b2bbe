"""Describe a file that no config reads yet."""

import os
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from reportgen.config.database import DatabaseTable
from reportgen.drafting.controls import controls_in
from reportgen.drafting.outcome import choose_outcome
from reportgen.drafting.platforms import platform_columns
from reportgen.drafting.profiles import Profile, data_rows, profiles
from reportgen.drafting.roles import Roles
from reportgen.drafting.tables import find_tables
from reportgen.ingest.exports.dates import readings_of
from reportgen.periods import Period
from reportgen.problems import DataError, Place, Problem, suggest

SAMPLES = 5
MOST_NAMES = 500  # a text column with more is free text or an identifier


@dataclass(frozen=True)
class ColumnSurvey:
    heading: str
    kind: str  # date, number, text or empty
    role: str  # as guessed, and named as in ColumnRole
    samples: tuple[str, ...]
    total: float | None  # of a column that can be added up, over the rows that have a date and no total's label


@dataclass(frozen=True)
class FileSurvey:
    name: str
    sheets: tuple[str, ...]  # those that hold a table, if the file is a workbook with several
    sheet: str | None  # the one described
    platform: str | None  # if its export is recognised
    rows: int | None
    first: date | None
    last: date | None
    columns: tuple[ColumnSurvey, ...]


def survey(
    file: str | os.PathLike[str] | DatabaseTable, sheet: str | None = None, locale: str | None = None
) -> FileSurvey:
    """Return what a file holds, and what `init` would take each column for. Unset, `sheet` is the widest.

    Only a sample of a database's table is seen, so its survey has no rows, dates or totals. `check` gives those.
    """
    path = file if isinstance(file, DatabaseTable) else Path(file)
    tables = find_tables(path, None, locale)
    sheets = tuple(table.tab for table in tables if table.tab)
    table = next((each for each in tables if sheet in (None, each.sheet.tab)), None)
    if not table:
        raise DataError(
            Problem("no_sheet", Place(path.name), sheet=sheet, suggestion=suggest(sheet or "", sheets, "sheets"))
        )
    found = Roles([table], profiles(table))
    roles = _guessed_roles(found)
    rows, totals = (None, {}) if table.is_in_database else _add_up(found)
    columns = tuple(
        ColumnSurvey(
            heading=column.heading,
            kind="date" if column.days else "number" if column.is_number else "text" if column.filled else "empty",
            role=roles.get(column, "unused"),
            samples=tuple(_as_typed(column, text) for text in list(column.values)[:SAMPLES]),
            total=totals.get(column.heading),
        )
        for column in found.columns
    )
    dates = found.date[0].dates if len(found.date) == 1 and not table.is_in_database else []
    if table.is_across:
        readings = (set(readings_of(heading, locale).values()) for heading in table.headings)
        dates = [min(days) for days in readings if len(days) == 1]
        if dates and all(day.day == 1 for day in dates):
            dates.append(Period.named(f"{max(dates):%Y-%m}", 1).last)
    platform = found.export.platform if found.export else None
    return FileSurvey(
        table.path.name, sheets, table.tab, platform, rows, min(dates, default=None), max(dates, default=None), columns
    )


def _as_typed(column: Profile, text: str) -> str:
    """Return a cell without the exponent by which the reader marks a typed number."""
    return text.removesuffix("e0") if column.is_number else text


def _guessed_roles(file: Roles) -> dict[Profile | None, str]:
    outcome = None if file.is_ad_export or not file.outcomes else choose_outcome([file])
    roles: dict[Profile | None, str] = dict.fromkeys(controls_in(file)[0], "control")
    if len(file.spend) == 1:
        setting = outcome.setting if outcome else {"column": "", "unit": "money"}
        roles |= {columns[0]: key for key, columns in platform_columns(file, setting, bool(outcome)).items() if columns}
    roles |= {file.region: "region", file.campaign: "campaign", outcome.column if outcome else None: "outcome"}
    return roles | dict.fromkeys(file.spend, "spend") | dict.fromkeys(file.date, "date")


def _add_up(file: Roles) -> tuple[int, dict[str, float]]:
    """Return the number of data rows and each column's total. The text columns show which rows are totals."""
    texts = [column for column in file.texts if len(column.values) <= MOST_NAMES]
    count, totals = 0, dict.fromkeys((column.heading for column in file.numbers), 0.0)
    for rows in data_rows(
        file.tables, [*file.numbers, *texts] or file.columns[:1], file.date[0] if file.date else None
    ):
        count += len(rows)
        totals = {heading: total + float(rows[heading].sum()) for heading, total in totals.items()}
    return count, totals
