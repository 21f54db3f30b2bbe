"""Find the tables in an unknown file: their sheets, header rows and code page."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from reportgen.config.database import DatabaseTable, FileOrTable
from reportgen.config.encoding import DETECTED_BYTES, encoding_of
from reportgen.config.headings import says
from reportgen.ingest.exports.dates import readings_of
from reportgen.ingest.exports.numbers import NumberTexts
from reportgen.ingest.readers.across import dated_columns
from reportgen.ingest.readers.opening import open_sheets
from reportgen.ingest.readers.sheet import Sheet
from reportgen.problems import DataError, Place, Problem

FEWEST_DATES_ACROSS = 3
# One locale for each Windows code page but the Western European one, which is the default.
LOCALES = ("ja_JP", "zh_CN", "zh_Hant_TW", "ko_KR", "ru_RU", "pl_PL", "tr_TR", "el_GR", "th_TH", "he_IL", "ar_SA")
# Western languages have no three accented letters in a row, and no such signs inside a word.
GARBLED = re.compile(r"\ufffd|[^\x00-\x7f]{3}|[A-Za-z][³¹¿¥£ýþðÝÞÐ][a-z]")
FOREIGN_WORD = re.compile(r"\w*[^\x00-\x7f][^,;\t|\r\n\"]{0,24}")


@dataclass(frozen=True)
class SurveyedTable:
    """This class says where in a file a table is, and how its letters are to be read."""

    path: FileOrTable
    sheet: Sheet
    header: int
    tab: str | None  # only where the workbook has several
    locale: str | None  # only where its letters need one
    spellings: tuple[tuple[str, str], ...] = ()  # if the locale is in doubt, each possible one with a sample of text

    @property
    def headings(self) -> list[str]:
        return [heading.strip() for heading in self.sheet.head[self.header]]

    @property
    def is_in_database(self) -> bool:
        return isinstance(self.path, DatabaseTable)

    @property
    def is_across(self) -> bool:
        """Return whether the dates run across the headings."""
        dates = len(dated_columns(self.headings, None))
        return not self.is_in_database and dates >= FEWEST_DATES_ACROSS and dates > sum(map(bool, self.headings)) / 2


def find_tables(path: FileOrTable, sheet: str | None = None, locale: str | None = None) -> list[SurveyedTable]:
    """Return a text file's table, or one for each sheet of a workbook, with the widest first."""
    if isinstance(path, DatabaseTable):
        from reportgen.drafting.database_tables import sampled_sheet

        return [SurveyedTable(path, sampled_sheet(path), 0, None, None)]
    tables = _tables_under(path, sheet, locale)
    if locale or not tables[0].sheet.column_hint:
        return tables
    with path.open("rb") as file:
        raw = file.read(DETECTED_BYTES)
    spellings = _spellings(raw)
    others = {locale: _tables_under(path, None, locale)[0] for locale in spellings}
    best = max([tables[0], *others.values()], key=_known_headings)
    if best is not tables[0] or not others or not GARBLED.search(raw.decode("cp1252", errors="replace")):
        return [best]
    return [replace(next(iter(others.values())), spellings=tuple(spellings.items()))]


def _spellings(raw: bytes) -> dict[str, str]:
    """Return a sample of the text under each locale whose code page can hold it, with the likeliest first."""
    import chardet

    lines = b"\n".join([line for line in raw.splitlines()[:-1] or [raw] if not line.isascii()][:200])
    language = chardet.detect(lines)["language"] or "?"
    spellings = {}
    for locale in sorted(LOCALES, key=lambda locale: not locale.startswith(language)):
        with suppress(UnicodeError):
            if word := FOREIGN_WORD.search(lines.decode(encoding_of(lines, locale))):
                spellings[locale] = word[0]
    return spellings


def _known_headings(table: SurveyedTable) -> int:
    meanings = ("date", "spend", "revenue", "sales", "campaign", "impressions")
    return sum(says(heading, *meanings) for heading in table.headings)


def _tables_under(path: Path, tab: str | None, locale: str | None) -> list[SurveyedTable]:
    sheets = open_sheets(path, tab, locale)
    tables = [
        SurveyedTable(path, sheet, header, sheet.tab if tab or len(sheets) > 1 else None, locale)
        for sheet in sheets
        if (header := _header_row(sheet)) is not None
    ]
    if not tables:
        raise DataError(Problem("no_table_found", Place(path.name)))
    tables.sort(key=lambda table: (len(table.headings), len(table.sheet.head)), reverse=True)
    return tables[:1] if tables[0].sheet.separator else tables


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
    if not options:  # a list of leads may have dates and no figure at all
        dated = [any(readings_of(cell, None) for cell in row) for row in filled]
        options = [
            at for at, row in enumerate(filled) if len(row) > 1 and not dated[at] and any(dated[at + 1 : at + 2])
        ]
    return max(options, key=lambda at: len(filled[at]), default=None)
