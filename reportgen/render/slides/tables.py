"""Tables as PowerPoint's own."""

from dataclasses import replace
from typing import Any

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from reportgen.document.blocks import Cell, Field, Row, Run, Table
from reportgen.document.palette import INK, SOFT
from reportgen.render.html.room import DETAIL_SIZE, column_letters, column_shares
from reportgen.render.slides.style import LEADING, LETTER, Box, rgb
from reportgen.render.slides.text import add_run, lines_in

LARGEST_SIZE = 16
SMALLEST_SIZE = 9
MANY_ROWS = 7
COMPACT_SIZE = 13
BOLD = 1.12  # a bold figure's width, over a plain letter's
PADDING = 3
SIDE = 4
BANDS = {"total": "#e4e8ec", "lead": "#e4e8ec"}
PAPER = ("#ffffff", "#f6f7f9")


def _size(table: Table, width: float) -> float:
    is_tall = len(table.rows) > MANY_ROWS or any(cell.detail for row in table.rows for cell in row.cells)
    fitting = width / (BOLD * LETTER * sum(column_letters(table)))
    return max(min(int(fitting), COMPACT_SIZE if is_tall else LARGEST_SIZE), SMALLEST_SIZE)


def _all_rows(table: Table) -> list[Row]:
    return [Row.of(*(field.title for field in table.fields)), *table.rows]


def row_heights(table: Table, width: float) -> list[float]:
    """Return the height of each row in points, starting with the row of titles."""
    size = _size(table, width)
    widths = [max(share * width - 2 * SIDE, 1) for share in column_shares(table)]
    heights = []
    for row in _all_rows(table):
        cells = zip(row.cells, widths, strict=True)
        lines = max(lines_in(cell.text, size, room) + DETAIL_SIZE * bool(cell.detail) for cell, room in cells)
        heights.append(lines * size * LEADING + 2 * PADDING)
    return heights


def divide(table: Table, width: float, room: float) -> tuple[Table, Table] | None:
    """Return a table of the rows that fit in the room and a table of the rest, or None if no row fits."""
    for count in range(len(table.rows) - 1 - (len(table.rows) > 2), 0, -1):
        first = replace(table, rows=table.rows[:count])
        if sum(row_heights(first, width)) <= room:
            return first, replace(table, rows=table.rows[count:])
    return None


def add_table(slide: Any, table: Table, box: Box, brand: str) -> None:
    size = _size(table, box.width)
    rows = _all_rows(table)
    grid = slide.shapes.add_table(len(rows), len(table.fields), *box.lengths).table
    for column, share in zip(grid.columns, column_shares(table), strict=True):
        column.width = Pt(share * box.width)
    heights = row_heights(table, box.width)
    fields = Field("", "words"), *table.fields[1:]
    for at, (row, height) in enumerate(zip(rows, heights, strict=True)):
        grid.rows[at].height = Pt(height * box.height / sum(heights))
        for place, (cell, field) in enumerate(zip(row.cells, fields, strict=True)):
            target = grid.cell(at, place)
            target.fill.solid()
            target.fill.fore_color.rgb = rgb(BANDS.get(row.role, PAPER[at % 2]) if at else PAPER[0])
            _write(target, cell, field, size, is_bold=not at or bool(row.role), colour=INK if at else brand)


def _write(target: Any, cell: Cell, field: Field, size: float, is_bold: bool, colour: str) -> None:
    target.margin_top = target.margin_bottom = Pt(PADDING)
    target.margin_left = target.margin_right = Pt(SIDE)
    if field.holds == "words" and field.title:
        target.margin_left = Pt(3 * SIDE)
    target.vertical_anchor = MSO_ANCHOR.MIDDLE
    frame = target.text_frame
    frame.paragraphs[0].font.size = Pt(size)  # or an empty cell would set the row's height
    add_run(frame.paragraphs[0], Run(cell.text or "\xa0", is_bold), size, colour)
    if cell.detail:
        add_run(frame.add_paragraph(), Run(cell.detail), round(DETAIL_SIZE * size), SOFT)
    for paragraph in frame.paragraphs:
        paragraph.alignment = PP_ALIGN.LEFT if field.holds == "words" else PP_ALIGN.RIGHT
