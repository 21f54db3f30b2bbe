"""This module finds a file's header row, and the columns in it that the config asks for."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from reportgen.config.headings import says
from reportgen.config.names import fold
from reportgen.ingest.exports.dates import readings_of
from reportgen.ingest.readers.sheet import Sheet
from reportgen.problems import Change, Choice, DataError, KeyPath, Place, Problem, suggest


@dataclass(frozen=True)
class Request:
    """What the config asks of a file. Columns are named by their headings."""

    origin: str  # where the config asks for it, in words
    key: KeyPath  # the path to the source's keys in the config
    amounts: dict[str, str]  # by the name that the config uses
    controls: dict[str, str] = field(default_factory=dict)
    date: list[str] = field(default_factory=list)
    until: str | None = None
    across: str | None = None
    group: str | None = None
    region: str | None = None  # a file that lacks it is national
    where: dict[str, list[str]] = field(default_factory=dict)
    pivot: str | None = None
    optional: bool = False  # take only those amounts and controls that the file has
    wanted: frozenset[str] = frozenset()  # the config's names, folded
    duplicates: str | None = None
    is_clean: bool = False
    locale: str | None = None

    @property
    def keys(self) -> list[str]:
        return [heading for heading in (*self.date, self.until, self.group, self.pivot, *self.where) if heading]

    @property
    def headings(self) -> list[str]:
        return [*self.keys, *self.amounts.values(), *self.controls.values()]


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    header: int  # row of the sheet's head
    amounts: dict[str, int]
    controls: dict[str, int]
    date_parts: list[int]  # the year first
    until: int | None  # without `is_spread`, a column that only looks like one
    is_spread: bool
    group: int | None
    region: int | None
    pivot: int | None
    where: dict[int, list[str]]
    currency: int | None

    @property
    def date(self) -> int | None:
        return self.date_parts[0] if self.date_parts else None

    @cached_property
    def order_columns(self) -> list[int]:
        """Return the columns that could hold an order number."""
        unused = (at for at in range(len(self.headings)) if at not in self.used)
        return [at for at in unused if not says(self.headings[at], "date", "end")]

    @cached_property
    def headings(self) -> list[str]:
        return [heading.strip() for heading in self.sheet.head[self.header]]

    @property
    def used(self) -> list[int]:
        keys = [at for at in (*self.date_parts, self.group, self.region, self.pivot, *self.where) if at is not None]
        return [*keys, *self.amounts.values(), *self.controls.values()]

    def cell(self, line: int, column: int) -> Place:
        return self.sheet.cell(line, column, self.headings[column])


def find_layout(sheets: list[Sheet], request: Request, file_name: str) -> Layout:
    """Return the layout of the sheet whose header holds the most of the headings that are asked for."""
    wanted = {fold(heading) for heading in request.headings}
    best = []
    for sheet in sheets:
        scores = [(len(wanted & set(map(fold, row))), sum(map(bool, row))) for row in sheet.head]
        if any(filled for _, filled in scores):
            found = max(scores)[0]
            header = next(
                at for at, score in enumerate(scores) if (score[0] == found if found else score == max(scores))
            )
            best.append((found, sheet, header))
    if not best:
        raise DataError(Problem("empty_file", Place(file_name)))
    most = max(found for found, _, _ in best)
    (sheet, header), *others = [(sheet, header) for found, sheet, header in best if found == most]
    if not most and not any(re.fullmatch(r"\W*[\d.,' ]+\W*", cell) for row in sheet.head for cell in row):
        raise sheet.refuse("no_header", heading=request.headings[0], hint=sheet.column_hint)
    if others and most == len(wanted) and not sheet.separator:
        tabs = [sheet.tab, *(other.tab for other, _ in others)]
        choices = [Choice.of("which_sheet.read", Change("set", (*request.key, "sheet"), t), sheet=t) for t in tabs]
        raise sheet.refuse("which_sheet", choices=choices, other=others[0][0].name)
    return _match(sheet, header, request)


def _match(sheet: Sheet, header: int, request: Request) -> Layout:
    headings = [heading.strip() for heading in sheet.head[header]]
    folded, problems = [fold(heading) for heading in headings], []

    def place(name: str) -> int:
        places = [at for at, heading in enumerate(folded) if heading == fold(name)]
        if len(places) > 1:
            places = [at for at in places if headings[at] == name] or places
        if not places:
            values = {"origin": request.origin, "suggestion": suggest(name, headings, "columns")}
            problems.append(Problem("no_column", sheet.file, (), heading=name, hint=sheet.column_hint, **values))
        elif len(places) > 1:
            first, second = places[0] + 1, places[1] + 1
            problems.append(Problem("repeated_heading", sheet.file, heading=name, first=first, second=second))
        return places[0] if places else -1

    def places(names: dict[str, str]) -> dict[str, int]:
        return {key: place(name) for key, name in names.items() if not request.optional or fold(name) in folded}

    asked_for = set(map(fold, request.headings))
    unused = [at for at, heading in enumerate(folded) if heading not in asked_for]
    ends = (at for at in unused if request.date and says(headings[at], "end") and _has_dates(sheet, at, request))
    is_spread = bool(request.until) and fold(request.until or "") not in map(fold, request.date)
    layout = Layout(
        sheet=sheet,
        header=header,
        amounts=places(request.amounts),
        controls=places(request.controls),
        date_parts=[place(name) for name in sorted(request.date, key=_largest_unit_first)],
        until=place(request.until) if request.until else next(ends, None),
        is_spread=is_spread,
        group=place(request.group) if request.group else None,
        region=place(request.region) if request.region and fold(request.region) in folded else None,
        pivot=place(request.pivot) if request.pivot else None,
        where={place(name): values for name, values in request.where.items()},
        currency=next((at for at in unused if says(headings[at], "currency")), None),
    )
    if not layout.amounts and not layout.controls:
        problems.append(Problem("no_column.any", sheet.file, origin=request.origin))
    if problems:
        raise DataError(*problems)
    return layout


def _has_dates(sheet: Sheet, column: int, request: Request) -> bool:
    """Return whether the column starts with dates. A typed table shows only headings at first, so it passes."""
    cells = (row[column] for row in sheet.head if column < len(row))
    return len(sheet.head) == 1 or any(readings_of(cell, request.locale) for cell in cells)


def _largest_unit_first(heading: str) -> int:
    return 0 if says(heading, "year") else 2 if says(heading, "day") else 1
