"""This module writes the workbook with XlsxWriter. Text is always text, and every formula carries its result."""

import io
import math
from datetime import date, datetime
from typing import Any

import xlsxwriter

from reportgen.document.palette import SOFT, six_digits
from reportgen.document.workbook.cells import FIRST_ROW, CellFormula, InputCell, SheetCell, Worksheet
from reportgen.document.workbook.contents import make_sheets
from reportgen.document.workbook.layout import BookLayout
from reportgen.document.workbook.number_formats import CHANGE, DAY, TEXT
from reportgen.schema.brief import Brief

CREATED = datetime(2000, 1, 1)  # fixed, so that the same input gives the same bytes
HEADING = {"bold": True, "bottom": 1, "bg_color": "#eef1f4", "text_wrap": True}
INPUT = {"font_color": "#0000ff", "bg_color": "#fffbe6"}
ROW_STYLES: dict[str, dict[str, Any]] = {
    "": {},
    "total": {"bold": True, "top": 1},
    "lead": {"bold": True},
    "last_lead": {"bold": True, "bottom": 1},
    "change": {"num_format": CHANGE, "font_color": SOFT},
}


def render_workbook(brief: Brief) -> bytes:
    file = io.BytesIO()
    layout = BookLayout(brief)
    # Long data goes through temporary files a row at a time, which takes a fraction of the memory.
    options = {"constant_memory" if layout.is_condensed else "in_memory": True}
    with xlsxwriter.Workbook(file, options) as book:
        book.set_properties({"title": brief.figures.about.title, "created": CREATED})
        book.set_custom_property("Figures", brief.fingerprint)
        for content in make_sheets(layout):
            sheet = book.add_worksheet(content.name)
            _write_headings(book, sheet, content, six_digits(brief.figures.about.colour))
            _write_rows(book, sheet, content)
            for name, address in content.named_cells.items():
                book.define_name(name, f"={address}")
    return file.getvalue()


def _write_headings(book: Any, sheet: Any, content: Worksheet, colour: str) -> None:
    sheet.hide_gridlines(2)
    sheet.freeze_panes(FIRST_ROW - 1, 1)
    sheet.write_string(0, 0, content.name, book.add_format({"bold": True, "font_size": 14, "font_color": colour}))
    sheet.write_string(1, 0, content.note, book.add_format({"font_color": SOFT}))
    sheet.set_row(FIRST_ROW - 2, 46)
    for column, (heading, number_format) in enumerate(content.columns):
        align = "left" if number_format in (TEXT, DAY) else "right"
        sheet.write_string(FIRST_ROW - 2, column, _as_text(heading), book.add_format(HEADING | {"align": align}))
        sheet.set_column(column, column, (22 if column else 36) if number_format == TEXT else 16)


def _write_rows(book: Any, sheet: Any, content: Worksheet) -> None:
    by_column = [{"num_format": code} | ({"align": "left"} if code == DAY else {}) for _, code in content.columns]
    formats = {role: [book.add_format(each | style) for each in by_column] for role, style in ROW_STYLES.items()}
    for row, (cells, role) in enumerate(content.rows, start=FIRST_ROW - 1):
        for column, (cell, look) in enumerate(zip(cells, formats[role], strict=False)):
            if isinstance(cell, InputCell):
                sheet.write(row, column, cell.value, book.add_format(INPUT | {"num_format": cell.number_format}))
            elif cell is not None or role:
                _write_cell(sheet, row, column, cell, look)


def _write_cell(sheet: Any, row: int, column: int, cell: SheetCell, look: Any) -> None:
    if isinstance(cell, (float, int)) and math.isfinite(cell):
        sheet.write_number(row, column, cell, look)
    elif isinstance(cell, str):
        sheet.write_string(row, column, _as_text(cell), look)
    elif isinstance(cell, CellFormula):
        sheet.write_formula(row, column, cell.text, look, "" if cell.result is None else cell.result)
    elif isinstance(cell, date):
        sheet.write_datetime(row, column, cell, look)
    else:
        sheet.write_blank(row, column, None, look)


def _as_text(text: str) -> str:
    """Return the text with a space added if it has the form <r>...</r>, which XlsxWriter would write as raw XML."""
    return f"{text} " if text.endswith("</r>") else text
