"""This module reads the sheets of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from reportgen.config.names import fold
from reportgen.ingest.readers.formulas import uncalculated
from reportgen.ingest.readers.sheet import BATCH_ROWS, HEAD_ROWS, RowBlock, Sheet, cell_text, text_columns
from reportgen.problems import DataError, Place, Problem, quote, suggest

MOST_UNPACKED_BYTES = 500_000_000
MOST_CELLS = 20_000_000


def open_workbook(path: Path, sheet: str | None) -> list[Sheet]:
    """Return the named sheet, or every visible sheet if none is named."""
    try:
        _check_size(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        names = [
            t.name for t in tabs if (fold(t.name) == fold(sheet) if sheet else t.visible == SheetVisibleEnum.Visible)
        ]
        if sheet and not names:
            suggestion = suggest(sheet, book.sheet_names, "sheets")
            raise DataError(Problem("no_sheet", Place(path.name), sheet=sheet, suggestion=suggestion))
        return [WorkbookSheet(path, book, name) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(Problem("unreadable_file.workbook", Place(path.name), reason=str(error))) from None


def _check_size(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            megabytes = MOST_UNPACKED_BYTES // 10**6
            raise DataError(Problem("file_too_large.unpacked", Place(path.name), megabytes=megabytes))
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3}\d+)"', part.read(4096))
            if corner and np.prod(np.add(xl_cell_to_rowcol(corner[1].decode()), 1)) > MOST_CELLS:
                values = {"corner": corner[1].decode(), "most": MOST_CELLS}
                raise DataError(Problem("file_too_large.cells", Place(path.name), (), **values))


class WorkbookSheet(Sheet):
    line_word = "row"

    def __init__(self, path: Path, book: CalamineWorkbook, tab: str) -> None:
        self.path, self.tab, self.file = path, tab, Place(path.name, sheet=tab)
        self.name = path.name if len(book.sheet_names) == 1 else f"{path.name}, sheet {quote(tab)}"
        has_merges = path.suffix.lower() != ".ods"
        self._sheet = book.get_sheet_by_name(tab, load_merged_cells=has_merges)
        self._merged = self._sheet.merged_cell_ranges if has_merges else []
        self.head = self._rows(HEAD_ROWS)

    def cell(self, line: int, column: int, heading: str) -> Place:
        return replace(super().cell(line, column, heading), cell=xl_rowcol_to_cell(line - 1, column))

    def _rows(self, count: int | None) -> list[list[str]]:
        rows = self._sheet.to_python(skip_empty_area=False, nrows=count, preserve_errors=True)
        return [[cell.value if isinstance(cell, CellError) else cell_text(cell) for cell in row] for row in rows]

    def batches(self, header: int, used: Sequence[int]) -> Iterator[RowBlock]:
        rows, width = self._rows(None), len(self.head[header])
        self.check_width(width)
        for (top, left), (bottom, _) in self._merged:
            # A date or name merged down several rows belongs to each. An amount would be counted twice.
            if header < top < len(rows) and left < width and not re.fullmatch(r"[-\d.e]{1,9}|.*e0", rows[top][left]):
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
        # Salesforce marks the columns that a report is grouped by with an arrow, and names each group only once.
        for at in (at for at, heading in enumerate(self.head[header]) if heading.rstrip().endswith(("↑", "↓"))):
            for above, row in pairwise(rows[header + 1 :]):
                row[at] = row[at] or (above[at] if any(row) else "")
        if self.path.suffix.lower() in (".xlsx", ".xlsm"):
            self._show_uncalculated(rows, header, used)
        for start in range(header + 1, len(rows), BATCH_ROWS):
            part = rows[start : start + BATCH_ROWS]
            share_read = (start + len(part)) / len(rows)
            yield RowBlock(np.arange(len(part)) + start + 1, text_columns(part, width), share_read=share_read)

    def _show_uncalculated(self, rows: list[list[str]], header: int, used: Sequence[int]) -> None:
        """Put each formula that was saved without a result in its blank cell, so that it stops the run."""
        if all(row[column] or not any(row) for row in rows[header + 1 :] for column in used):
            return
        for (at, column), formula in uncalculated(self.path, self._sheet.name):
            if header < at < len(rows) and column in used and not rows[at][column]:
                rows[at][column] = f"={formula}"
