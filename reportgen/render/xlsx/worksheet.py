"""A formatted worksheet on which text is always text and every formula carries its value."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from reportgen.render.xlsx.rows import CellColumn, LongRows

FIRST_ROW = 5  # as Excel counts; above it are the title, a note, a gap and the headings
WHOLE, CENTS, FINE, SHARE, DAY = "#,##0;-#,##0", "#,##0.00;-#,##0.00", "#,##0.0000##", "0.0%", "yyyy-mm-dd"


@dataclass(frozen=True)
class Formula:
    text: str
    value: float | str | None


Cell = Formula | float | str | date | None


class Worksheet:
    def __init__(
        self, book: Any, long_rows: LongRows, name: str, note: str, columns: Sequence[tuple[str, str]], colour: str
    ) -> None:
        """`columns` are headings, each with a number format."""
        self.name, self._book, self._sheet = name, book, book.add_worksheet(name)
        self._long_rows = long_rows
        self._number_formats = [number_format for _, number_format in columns]
        self._formats = self._styled()
        self.next_row = FIRST_ROW
        self._sheet.hide_gridlines(2)
        self._sheet.freeze_panes(FIRST_ROW - 1, 1)
        self._sheet.write_string(0, 0, name, book.add_format({"bold": True, "font_size": 14, "font_color": colour}))
        self._sheet.write_string(1, 0, note, book.add_format({"font_color": "#56626d"}))
        self._sheet.set_row(FIRST_ROW - 2, 32)
        for at, (heading, number_format) in enumerate(columns):
            align = "left" if number_format in ("@", DAY) else "right"
            style = {"bold": True, "bottom": 1, "bg_color": "#eef1f4", "text_wrap": True, "align": align}
            self._sheet.write_string(FIRST_ROW - 2, at, _plain(heading), book.add_format(style))
            self._sheet.set_column(at, at, 30 if number_format == "@" and not at else 18)

    def _styled(self, **style: Any) -> list[Any]:
        return [
            self._book.add_format({"num_format": code, **({"align": "left"} if code == DAY else {}), **style})
            for code in self._number_formats
        ]

    def add(self, cells: Iterable[Cell], **style: Any) -> None:
        sheet, row = self._sheet, self.next_row - 1
        for at, (cell, look) in enumerate(zip(cells, self._styled(**style) if style else self._formats, strict=False)):
            if isinstance(cell, float | int):
                if math.isfinite(cell):
                    sheet.write_number(row, at, cell, look)
            elif isinstance(cell, str):
                sheet.write_string(row, at, _plain(cell), look)
            elif isinstance(cell, Formula):
                sheet.write_formula(row, at, cell.text, look, "" if cell.value is None else cell.value)
            elif isinstance(cell, date):
                sheet.write_datetime(row, at, cell, look)
            elif style:
                sheet.write_blank(row, at, None, look)
        self.next_row += 1

    def end_with(self, columns: Sequence[CellColumn]) -> None:
        """Add the sheet's last rows, however many, by column."""
        self._long_rows.reserve(self._sheet, self.next_row, columns, self._formats)

    def add_input(self, label: str, value: float | None, number_format: str) -> None:
        look = self._book.add_format({"num_format": number_format, "font_color": "#0000ff", "bg_color": "#fffbe6"})
        self._sheet.write(self.next_row - 1, 1, value, look)
        self.add([label])


def _plain(text: str) -> str:
    """XlsxWriter passes text of the form <r>...</r> through as XML."""
    return f"{text} " if text.endswith("</r>") else text


def letter(column: int) -> str:
    return xl_col_to_name(column)


def span(sheet: str, column: int, rows: int, first: int = FIRST_ROW) -> str:
    return f"{sheet}!${letter(column)}${first}:${letter(column)}${first + rows - 1}"
