"""This module finds a file's header row, and the columns in it that the config asks for."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from reportgen.config.currencies import meanings, sign_in_heading
from reportgen.config.exports import Platform, currency_column, fits, platform_of, with_currencies_named
from reportgen.config.headings import says
from reportgen.config.names import fold
from reportgen.config.sources import Formula, Source
from reportgen.config.statuses import reads_like_a_status, status_rules
from reportgen.ingest.exports.dates import WEEK_ENDING, readings_of
from reportgen.ingest.readers.sheet import Sheet
from reportgen.problems import Change, Choice, DataError, KeyPath, Place, Problem, suggest


@dataclass(frozen=True)
class Request:
    """This class says what the config asks of a file. Columns are named by their headings."""

    origin: str  # where the config asks for it, in words
    key: KeyPath  # the path to the source's keys in the config
    source: Source
    amounts: dict[str, str | Formula]  # by the name that the config uses
    controls: dict[str, str | Formula] = field(default_factory=dict)
    metrics: dict[str, list[str]] = field(default_factory=dict)  # amounts that may have gaps, each with its spend
    outcome: str = ""
    date: list[str] = field(default_factory=list)
    across: str | None = None
    group: str | None = None
    region: str | None = None  # a file that lacks it is national
    pivot: str | None = None
    optional: frozenset[str] = frozenset()  # the amounts and controls that a file may lack
    wanted: frozenset[str] = frozenset()  # the config's names, folded
    is_clean: bool = False
    is_one_file: bool = True
    locale: str | None = None
    timezone: str | None = None

    @property
    def locale_key(self) -> KeyPath:
        """Return the key that settles this file's numbers and dates. In a list, each source has its own."""
        return (*self.key, "locale")

    @property
    def headings(self) -> list[str]:
        source = self.source
        keys = (*self.date, source.until, self.group, self.pivot, source.campaign, *source.where, *source.unless)
        numbers = (*self.amounts.values(), *self.controls.values())
        return [*filter(None, keys), *(heading for column in numbers for heading in _headings_in(column))]


def _headings_in(column: str | Formula) -> list[str]:
    return column.headings if isinstance(column, Formula) else [column]


@dataclass(frozen=True)
class Layout:
    """This class says where a file holds what the config asks for. Columns are given by their positions."""

    sheet: Sheet
    header: int  # row of the sheet's head
    amounts: dict[str, int]  # for a formula, its first column
    controls: dict[str, int]
    formulas: dict[str, tuple[Formula, list[int]]]
    required: list[str]  # the amounts that are not metrics
    date_parts: list[int]  # the year first
    until: int | None  # the column of last days; without `is_spread`, it was found here and not named in the config
    is_spread: bool
    has_own_ends: bool  # the platform is known to give each row's last day under `until`
    group: int | None
    region: int | None
    pivot: int | None
    campaign: int | None
    where: dict[int, tuple[str, ...]]
    unless: dict[int, tuple[str, ...]]
    platform: Platform | None

    @property
    def date(self) -> int | None:
        return self.date_parts[0] if self.date_parts else None

    @cached_property
    def order_columns(self) -> list[int]:
        """Return the columns that could hold an order number."""
        unused = (at for at in range(len(self.headings)) if at not in self.number_columns and at not in self.date_parts)
        return [at for at in unused if not says(self.headings[at], "date", "end")]

    @property
    def is_a_download(self) -> bool:
        """Return whether a known ad platform wrote the file, so that nobody keeps it by hand."""
        return bool(self.platform and not self.platform.is_generic)

    @cached_property
    def impressions(self) -> int | None:
        """Return the column of impressions in a platform's own download, whether or not the config reads it."""
        found = (at for at, heading in enumerate(self.headings) if says(heading, "impressions"))
        return next(found, None) if self.is_a_download else None

    @cached_property
    def order_number(self) -> int | None:
        """Return the column that tells one order, payment or deal from another."""
        found = (at for at in self.order_columns if says(self.headings[at], "order_id", "record_id"))
        return None if self.platform else next(found, None)

    @cached_property
    def headings(self) -> list[str]:
        return [heading.strip() for heading in self.sheet.head[self.header]]

    @cached_property
    def currencies(self) -> dict[str, int]:
        """Return the column that gives each amount's currency. A code in the amount's own heading overrules it."""
        unstated = (
            name for name, at in self.amounts.items() if len(meanings(sign_in_heading(self.headings[at]) or "")) != 1
        )
        headings = with_currencies_named(self.headings, self.sheet.head[self.header + 1 :])
        found = {name: currency_column(self.headings[self.amounts[name]], headings) for name in unstated}
        return {name: at for name, at in found.items() if at is not None and at not in self.number_columns}

    @cached_property
    def statuses(self) -> list[int]:
        """Return the columns that may mark a row's money as not real, unless `where` has said which rows count."""
        kinds = {at: {rule.kind for rule in status_rules(heading)} for at, heading in enumerate(self.headings)}
        if any("payment" in each for each in kinds.values()):  # it says whether a cancelled order's money was kept
            kinds = {at: each - {"cancellation"} for at, each in kinds.items()}
        found = [at for at in kinds if kinds[at]]
        if self.platform and not self.platform.has_statuses:  # its statuses are those of campaigns, which were paid for
            found = [at for at in found if kinds[at] & {"deletion", "deletion_date"}]
        elif not any(each & {"payment", "deal"} for each in kinds.values()):
            found += [at for at in kinds if not kinds[at] and reads_like_a_status(self.headings[at], self._cells(at))]
        return [at for at in found if at not in (*self.where, *self.number_columns, *self.date_parts)]

    @property
    def has_week_ends(self) -> bool:
        """Return whether the dates themselves say that they end a week, as "w/e 5 Jan 2026" does."""
        return self.date is not None and any(map(WEEK_ENDING.match, self._cells(self.date)))

    def _cells(self, at: int) -> set[str]:
        """Return the distinct cells of a column's first rows."""
        return {row[at].strip() for row in self.sheet.head[self.header + 1 :] if at < len(row)} - {""}

    @property
    def key_columns(self) -> list[int]:
        keys = (*self.date_parts, self.group, self.region, self.pivot, self.campaign, *self.where, *self.unless)
        return [at for at in keys if at is not None]

    @cached_property
    def number_columns(self) -> list[int]:
        terms = (at for _, columns in self.formulas.values() for at in columns)
        return [*self.amounts.values(), *self.controls.values(), *terms]

    @cached_property
    def used(self) -> list[int]:
        return [*self.key_columns, *self.number_columns]

    def heading_of(self, name: str) -> str:
        return str(self.formulas[name][0]) if name in self.formulas else self.headings[self.amounts[name]]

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

    numbers = {
        name: [place(heading) for heading in _headings_in(column)]
        for name, column in (request.amounts | request.controls).items()
        if name not in request.optional or all(fold(heading) in folded for heading in _headings_in(column))
    }
    source, platform = request.source, platform_of(headings)
    asked_for = set(map(fold, request.headings))
    unused = [at for at, heading in enumerate(folded) if heading not in asked_for]
    ends = [at for at in unused if request.date and says(headings[at], "end") and _has_dates(sheet, at, request)]
    is_first_day = platform and len(request.date) == 1 and fits(request.date[0], platform.first_day)
    own_ends = [at for at in unused if platform and is_first_day and fits(headings[at], platform.last_day)]
    layout = Layout(
        sheet=sheet,
        header=header,
        amounts={name: numbers[name][0] for name in request.amounts if name in numbers},
        controls={name: numbers[name][0] for name in request.controls if name in numbers},
        formulas={
            name: (column, numbers[name])
            for name, column in (request.amounts | request.controls).items()
            if isinstance(column, Formula) and name in numbers
        },
        required=[name for name in request.amounts if name in numbers and name not in request.metrics],
        date_parts=[place(name) for name in sorted(request.date, key=_largest_unit_first)],
        until=place(source.until) if source.until else next(iter(own_ends + ends), None),
        is_spread=bool(source.until) and fold(source.until or "") not in map(fold, request.date),
        has_own_ends=bool(own_ends) and not source.until,
        group=place(request.group) if request.group else None,
        region=place(request.region) if request.region and fold(request.region) in folded else None,
        pivot=place(request.pivot) if request.pivot else None,
        campaign=place(source.campaign) if source.campaign else None,
        where={place(name): tuple(values) for name, values in source.where.items()},
        unless={place(name): tuple(values) for name, values in source.unless.items()},
        platform=platform,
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
