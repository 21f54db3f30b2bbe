"""A table that has dates across its headings is unpivoted, so that each of its cells becomes a row."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.headings import says, without
from reportgen.config.names import fold
from reportgen.ingest.exports.dates import readings_of
from reportgen.ingest.readers.sheet import MOST_COLUMNS, RowBlock, Sheet, as_text
from reportgen.problems import Place, suggest

DATES = "the dates"
AMOUNTS = "the amounts"
NOT_SPEND = ("impressions", "activity", "count", "ratio", "revenue", "sales", "budget", "forecast", "restated")
SUMMARY = re.compile(r"\b(ytd|fy|[qht][1-4]|total|sum|gesamt)", re.I)


def turned(sheets: list[Sheet], names: str, locale: str | None) -> list[Sheet]:
    """Return the sheets that have the heading `names` beside dates, unpivoted."""
    found: list[Sheet] = []
    for sheet in sheets:
        for header, row in enumerate(sheet.head):
            if fold(names) in map(fold, row) and (dated := dated_columns(row, locale)):
                found.append(AcrossSheet(sheet, header, dated, names))
                break
    if not found:
        headers = (row for sheet in sheets for row in sheet.head if dated_columns(row, locale))
        if others := [heading for heading in next(headers, []) if not readings_of(heading, locale)]:
            raise sheets[0].refuse("no_column.across", heading=names, suggestion=suggest(names, others, "columns"))
        raise sheets[0].refuse("no_header.across", heading=names)
    return found


def dated_columns(headings: list[str], locale: str | None) -> list[int]:
    dated = [at for at, heading in enumerate(headings) if readings_of(heading, locale)]
    return dated if len(dated) > 1 else []


def _measure(title: str) -> str | None:
    """Return what a section holds instead of spend, if its title says that and nothing else."""
    return next((kind for kind in NOT_SPEND if says(title, kind) and not without(title, kind, "spend", "total")), None)


class AcrossSheet(Sheet):
    """This class is an unpivoted sheet. Each row's line number encodes the row and column of the original cell."""

    def __init__(self, sheet: Sheet, header: int, dated: list[int], names: str) -> None:
        self._sheet = sheet
        self._header = header
        self._dated = dated
        self._headings = [heading.strip() for heading in sheet.head[header]]
        self._names = [*map(fold, self._headings)].index(fold(names))
        self._others = [at for at in range(len(self._headings)) if at not in dated]
        self.name, self.file, self.tab = sheet.name, sheet.file, sheet.tab
        self.separator = sheet.separator
        self.head = [[*(self._headings[at] for at in self._others), DATES, AMOUNTS]]

    def row_of(self, line: int) -> int:
        return line // MOST_COLUMNS

    def place(self, line: int) -> Place:
        row, column = divmod(int(line), MOST_COLUMNS)
        return self._sheet.cell(row, column, self._headings[column])

    def cell(self, line: int, column: int, heading: str) -> Place:
        is_turned = column >= len(self._others)
        return self.place(line) if is_turned else self._sheet.cell(self.row_of(line), self._others[column], heading)

    def batches(self, header: int, used: Sequence[int]) -> Iterator[RowBlock]:
        self._check_headings()
        self._check_sections()
        dates = pa.array([self._headings[at] for at in self._dated])
        for batch in self._sheet.batches(self._header, self._dated):
            height = len(batch.lines)
            cells = pa.concat_arrays([self._exact_text(batch.columns[at]) for at in self._dated])
            filled = pc.not_equal(pc.utf8_trim_whitespace(cells), "").to_numpy(zero_copy_only=False)
            with_figures = np.flatnonzero(filled.reshape(-1, height).any(axis=0))
            rows = np.repeat(with_figures, len(dates))
            places = np.tile(np.arange(len(dates)), len(with_figures))
            columns = [batch.columns[at].take(rows) for at in self._others]
            columns += [dates.take(places), cells.take(places * height + rows)]
            lines = batch.lines[rows] * MOST_COLUMNS + np.array(self._dated)[places]
            overflow = {line * MOST_COLUMNS + self._dated[0]: extra for line, extra in batch.overflow.items()}
            if len(lines):
                yield RowBlock(lines, columns, overflow, batch.share_read)

    @staticmethod
    def _exact_text(column: pa.Array) -> pa.Array:
        """Return the column as text. A typed 1.234 gets an exponent, so that it is never taken for thousands."""
        if pa.types.is_string(column.type):
            return column
        return pc.replace_substring_regex(as_text(column), r"^(-?\d+\.\d+)$", r"\1e0")

    def _check_sections(self) -> None:
        """Refuse a name that stands again in a section of clicks or budgets, since its rows would be added up."""
        title, titles = self._headings[self._names], dict[str, str]()
        for row in self._sheet.head[self._header + 1 :]:
            cells = [cell.strip() for cell in row if cell.strip()]
            if len(cells) == 1:
                title = cells[0]
            elif name := "".join(row[self._names :][:1]).strip():
                first = titles.setdefault(fold(name), title)
                are_objectives = says(first, "objective") and says(title, "objective")
                if _measure(first) != _measure(title) and not are_objectives:
                    raise self.refuse("mixed_sections", name=name, first=first, second=title)

    def _check_headings(self) -> None:
        """Refuse a heading that looks like a mistyped date, which would otherwise be set aside with its money."""
        for at in self._others:
            heading = self._headings[at]
            is_among_dates = self._dated[0] < at < self._dated[-1]
            if heading and not SUMMARY.search(heading) and (is_among_dates or re.search(r"\d+\D+\d+\D+\d", heading)):
                raise self.refuse("not_a_date.heading", text=heading)
