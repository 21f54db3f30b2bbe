"""What each column of an unknown file holds, from its first row to its last."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.headings import says
from reportgen.ingest.exports.dates import TIME_OF_DAY, readings_of
from reportgen.ingest.exports.numbers import NumberTexts, plain_values
from reportgen.ingest.readers.across import dated_columns
from reportgen.ingest.readers.opening import open_sheets
from reportgen.ingest.readers.sheet import Sheet, as_text
from reportgen.problems import DataError, Place, Problem

MOST_VALUES = 20_000  # distinct cells kept of one column
DATES_TRIED = 200
MOSTLY = 0.7
FEWEST_DATES_ACROSS = 3
# A file in a code page is tried under each of these, until its headings make sense.
LOCALES = (None, "ja_JP", "zh_CN", "zh_Hant_TW", "ko_KR", "ru_RU", "pl_PL", "tr_TR", "th_TH", "he_IL", "ar_SA")


@dataclass(eq=False)
class Profile:
    """This class counts the kinds of cell in one column, batch by batch."""

    heading: str
    filled: int = 0
    numbers: int = 0
    percentages: int = 0
    positive: int = 0
    negative: int = 0
    total: float = 0.0
    largest: float = 0.0
    signs: set[str] = field(default_factory=set)
    values: Counter[str] = field(default_factory=Counter)  # in the order of their first rows

    def take(self, column: pa.Array) -> None:
        texts = pc.utf8_trim_whitespace(as_text(column))
        if any(":" in text for text in texts[:8].to_pylist()):
            texts = pc.replace_substring_regex(texts, TIME_OF_DAY, "")
        distinct, counts = texts.value_counts().flatten()
        counts = counts.to_numpy()
        if len(self.values) < MOST_VALUES:
            self.values.update(dict(zip(distinct[:MOST_VALUES].to_pylist(), counts.tolist(), strict=False)))
            del self.values[""]
        values = plain_values(distinct)
        if values is None:
            figures = NumberTexts(distinct)
            values = figures.values(figures.evident_mark() or ".")
            self.filled -= counts[figures.of_kind("blank", "dash")].sum()
            self.percentages += counts[figures.of_kind("percent")].sum()
            self.signs |= figures.currencies(np.ones(len(distinct), bool))
        self.filled += len(column)
        self.numbers += counts[~np.isnan(values)].sum()
        values = np.nan_to_num(values)
        self.positive += counts[values > 0].sum()
        self.negative += counts[values < 0].sum()
        self.total += float((values * counts).sum())
        self.largest = max(self.largest, np.abs(values).max())

    def says(self, *meanings: str) -> bool:
        return says(self.heading, *meanings)

    @property
    def is_number(self) -> bool:
        return self.numbers > MOSTLY * self.filled

    @cached_property
    def days(self) -> dict[str, int]:
        """Return how many rows hold each date. The result is empty unless this is a column of dates."""
        if self.is_number and (not self.says("date") or self.says("spend", "revenue", "sales")):
            return {}
        tried = list(self.values.items())[:DATES_TRIED]
        if sum(count for text, count in tried if readings_of(text, None)) <= MOSTLY * sum(count for _, count in tried):
            return {}
        return {text: count for text, count in self.values.items() if readings_of(text, None)}

    @property
    def counts_rows(self) -> bool:
        texts = list(self.values)[:20]
        return any(texts == [str(number) for number in range(start, start + len(texts))] for start in (0, 1))


@dataclass(frozen=True)
class SurveyedTable:
    """This class says where in a file its table is."""

    path: Path
    sheet: Sheet
    header: int
    tab: str | None  # only where the workbook has several
    locale: str | None  # only where its letters need one

    @property
    def headings(self) -> list[str]:
        return [heading.strip() for heading in self.sheet.head[self.header]]

    @property
    def is_across(self) -> bool:
        return _is_across(self.headings)


def find_table(path: Path) -> SurveyedTable:
    first = _table_under(path, None)
    if not first.sheet.column_hint:
        return first

    def sense(found: SurveyedTable) -> int:
        meanings = ("date", "spend", "revenue", "sales", "campaign", "impressions")
        return sum(says(heading, *meanings) for heading in found.headings)

    return max((_table_under(path, locale) for locale in LOCALES), key=sense)


def profiles(files: list[SurveyedTable]) -> list[Profile]:
    """Return a profile of each named column in files that have the same headings."""
    headings = files[0].headings
    columns = {at: Profile(heading) for at, heading in enumerate(headings) if heading and headings.count(heading) == 1}
    for file in files:
        for batch in file.sheet.batches(file.header, []):
            for at, profile in columns.items():
                profile.take(batch.columns[at])
    if not any(profile.filled for profile in columns.values()):
        raise DataError(Problem("no_table_found.empty", Place(files[0].path.name)))
    return list(columns.values())


def _table_under(path: Path, locale: str | None) -> SurveyedTable:
    sheets = open_sheets(path, None, locale)
    tables = [(sheet, header) for sheet in sheets if (header := _header_row(sheet)) is not None]
    if not tables:
        raise DataError(Problem("no_table_found", Place(path.name)))
    sheet, header = max(tables, key=lambda table: (len(table[0].head[table[1]]), len(table[0].head)))
    return SurveyedTable(path, sheet, header, getattr(sheet, "tab", None) if len(sheets) > 1 else None, locale)


def _is_across(row: list[str]) -> bool:
    dates = len(dated_columns(row, None))
    return dates >= FEWEST_DATES_ACROSS and dates > sum(map(bool, row)) / 2


def _header_row(sheet: Sheet) -> int | None:
    """Return the position of the header, which is the first of the widest rows of words with figures below."""
    if len(sheet.head) == 1 and not sheet.separator:
        return 0
    filled = [[cell for cell in row if cell.strip()] for row in sheet.head]
    figures = [
        bool(row) and NumberTexts(pa.array(row, pa.string())).of_kind("number", "exponent").any() for row in filled
    ]
    options = [
        at for at, row in enumerate(filled) if len(row) > 1 and not figures[at] and any(figures[at + 1 : at + 5])
    ]
    return max(options, key=lambda at: len(filled[at]), default=None)
