"""The long runs of rows that end some sheets, written by column.

XlsxWriter makes about ten Python calls a cell, which was three quarters of the time for 100,000 rows. So it writes all
else, with one row of formatted blanks where a run ends, and that row is replaced in the finished file.
"""

import io
import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from reportgen.arrays import Array

ROWS_AT_ONCE = 5_000
COMPRESSION = 1  # the quickest, for a file that is a little larger
EXCEL_EPOCH = np.datetime64("1899-12-30")
LONGEST_TEXT = 32_767
BLANK_CELL = re.compile(r'<c r="([A-Z]+)\d+" s="(\d+)"/>')
NEEDS_A_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")  # ECMA-376's ST_Xstring


@dataclass(frozen=True)
class Formulas:
    """One formula filled down. In `text`, {row} is its own row's number, and {below} the next one's."""

    text: str
    values: Array

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice) -> "Formulas":
        return Formulas(self.text, self.values[rows])


CellColumn = Formulas | Array  # an array holds numbers, days or text


class LongRows:
    def __init__(self) -> None:
        self._runs: dict[str, tuple[int, Sequence[CellColumn]]] = {}  # by the sheet's part of the file

    def reserve(self, sheet: Any, first_row: int, columns: Sequence[CellColumn], formats: Sequence[Any]) -> None:
        """`first_row` is as Excel counts. Nothing may be written to the sheet from there down."""
        last_row = first_row + len(columns[0]) - 1
        for at, look in enumerate(formats):
            sheet.write_blank(last_row - 1, at, None, look)
        self._runs[f"xl/worksheets/sheet{sheet.index + 1}.xml"] = first_row, columns

    def filled_in(self, workbook: io.BytesIO) -> bytes:
        file = io.BytesIO()
        with (
            zipfile.ZipFile(workbook) as source,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=COMPRESSION) as target,
        ):
            for name in source.namelist():
                content = source.read(name)
                with target.open(name, "w") as part:
                    part.writelines(_sheet(content.decode(), *self._runs[name]) if name in self._runs else [content])
        return file.getvalue()


def _sheet(xml: str, first_row: int, columns: Sequence[CellColumn]) -> Iterator[bytes]:
    count = len(columns[0])
    above, rest = xml.split(f'<row r="{first_row + count - 1}"')
    blanks, after = rest.split("</row>")
    places = BLANK_CELL.findall(blanks)
    yield above.encode()
    for start in range(0, count, ROWS_AT_ONCE):
        stop = min(start + ROWS_AT_ONCE, count)
        rows = [str(first_row + at) for at in range(start, stop)]
        cells = [_cells(column[start:stop], rows, *place) for column, place in zip(columns, places, strict=True)]
        lines = (f'<row r="{row}">{"".join(line)}</row>' for row, *line in zip(rows, *cells, strict=True))
        yield "".join(lines).encode()
    yield after.encode()


def _cells(column: CellColumn, rows: list[str], letter: str, style: str) -> list[str]:
    start = f'<c r="{letter}'
    styled = f'" s="{style}"'
    if isinstance(column, Formulas):
        text = escape(column.text.removeprefix("="))
        return [
            f"{start}{row}{styled}><f>{text.format(row=row, below=int(row) + 1)}</f><v>{value!r}</v></c>"
            for row, value in zip(rows, column.values.tolist(), strict=True)
        ]
    if column.dtype.kind in "OU":
        return [
            f'{start}{row}{styled} t="inlineStr"><is>{_text(value)}</is></c>' if isinstance(value, str) else ""
            for row, value in zip(rows, column.tolist(), strict=True)
        ]
    numbers = column - EXCEL_EPOCH if column.dtype.kind == "M" else column
    return [
        f"{start}{row}{styled}><v>{value:.16G}</v></c>" if math.isfinite(value) else ""
        for row, value in zip(rows, numbers.astype(float).tolist(), strict=True)
    ]


def _text(text: str) -> str:
    coded = NEEDS_A_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:LONGEST_TEXT])
    keep_spaces = ' xml:space="preserve"' if text != text.strip() else ""
    return f"<t{keep_spaces}>{escape(coded)}</t>"
