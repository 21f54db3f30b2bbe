"""This module adds tables that PowerPoint can edit, in the largest type that fits."""

from dataclasses import replace
from math import ceil
from typing import Any

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from reportgen.document.blocks import Cell, Row, Run, Table
from reportgen.document.palette import INK, RULE, SOFT
from reportgen.render.column_widths import DETAIL_SIZE, column_letters, column_shares
from reportgen.render.slides.style import BODY, BOLD, LEADING, LETTER, Box, rgb
from reportgen.render.slides.text import add_run, lines_in

LARGEST_SIZE = 20
SMALLEST_SIZE = 9
COMPACT_SIZE = 12  # a table that is too long even in this size goes on to another slide
TITLE_SIZE = 0.85  # of the table's own size
PADDING = 3
LINE = 70  # letters; a table that is any wider wraps its titles, to keep its type large
MOST_OPENING = 44  # points that are added to a row
SIDE = 4
FILL = 0.85  # the share of a slide that is left for rows, under the repeated titles
BAND_COLOURS = {"claimed": "#fcf3e2", "estimated": "#e3eef7"}
NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid"


def _sizes(table: Table, width: float) -> range:
    """Return the font sizes in which the table fits the width, from the largest down to the most compact."""
    widest = max(min(int(width / (BOLD * LETTER * sum(column_letters(table, LINE)))), LARGEST_SIZE), SMALLEST_SIZE)
    return range(widest, min(widest, COMPACT_SIZE) - 1, -1)


def _has_bands(table: Table) -> bool:
    """Return whether any column is claimed or estimated, and so must be marked apart from the measured ones."""
    return any(field.basis in ("claimed", "estimated") for field in table.fields)


def _headings(table: Table) -> list[Row]:
    return [*[Row.of(*("" for _ in table.fields))] * _has_bands(table), Row.of(*(each.title for each in table.fields))]


def _heights(table: Table, width: float, size: float) -> list[float]:
    widths = [max(share * width - 2 * SIDE, 1) for share in column_shares(table, LINE)]
    sized = [*((row, TITLE_SIZE * size) for row in _headings(table)), *((row, size) for row in table.rows)]
    heights = []
    for row, own in sized:
        cells = zip(row.cells, widths, strict=True)
        lines = max(lines_in(cell.text, BOLD * own, room) + DETAIL_SIZE * bool(cell.detail) for cell, room in cells)
        heights.append(lines * own * LEADING + 2 * PADDING)
    return heights


def least_height(table: Table, width: float) -> float:
    return sum(_heights(table, width, _sizes(table, width)[-1]))


def divide(table: Table, width: float, room: float) -> tuple[Table, Table] | None:
    """Return a table of the rows for this slide and a table of the rest, or None if no row fits in the room.

    The rows are shared evenly among the slides that they need, so that the last is not left with one or two.
    """
    slides = 1 + ceil(max(least_height(table, width) - room, 0) / (FILL * BODY.height))
    for count in range(min(ceil(len(table.rows) / slides), len(table.rows) - 1), 0, -1):
        first = replace(table, rows=table.rows[:count])
        if table.rows[count].role != "change" and least_height(first, width) <= room:
            return first, replace(table, rows=table.rows[count:])
    return None


def add_table(slide: Any, table: Table, box: Box) -> None:
    """Add the table in the largest type that fits the box, and open its rows out into some of the room left."""
    sizes = _sizes(table, box.width)
    size = next((each for each in sizes if sum(_heights(table, box.width, each)) <= box.height), sizes[-1])
    headings = _headings(table)
    rows = [*headings, *table.rows]
    frame = slide.shapes.add_table(len(rows), len(table.fields), *box.lengths)
    frame.element.xpath(".//a:tableStyleId")[0].text = NO_STYLE
    grid = frame.table
    for column, share in zip(grid.columns, column_shares(table, LINE), strict=True):
        column.width = Pt(share * box.width)
    heights = _heights(table, box.width, size)
    spare = min((box.height - sum(heights)) / len(table.rows), MOST_OPENING)
    for at, (row, height) in enumerate(zip(rows, heights, strict=True)):
        is_heading = at < len(headings)
        grid.rows[at].height = Pt(height if is_heading else height + spare)
        colour = SOFT if is_heading or row.role == "change" else INK
        is_bold = is_heading or row.role in ("total", "lead")
        ends_a_part = at == len(headings) - 1 or (at + 1 < len(rows) and rows[at + 1].role == "total")
        for place, (cell, field) in enumerate(zip(row.cells, table.fields, strict=True)):
            target = grid.cell(at, place)
            _write(target, cell, round(TITLE_SIZE * size) if is_heading else size, is_bold, colour)
            _align(target, is_words=not place or field.holds == "words", is_first=not place)
            target.vertical_anchor = MSO_ANCHOR.BOTTOM if is_heading else MSO_ANCHOR.MIDDLE
            if at >= len(headings) - 1:
                _underline(target, INK if ends_a_part else RULE)
    if _has_bands(table):
        _add_bands(grid, table)


def _add_bands(grid: Any, table: Table) -> None:
    """Write "Measured", "Claimed" or "Estimated" over each run of columns, in the table's first row."""
    first = 0
    for label, basis, count in table.bands():
        cell = grid.cell(0, first)
        if count > 1:
            for spanned in range(first + 1, first + count):  # merging would add each one's text as another line
                grid.cell(0, spanned).text_frame.clear()
            cell.merge(grid.cell(0, first + count - 1))
        if label:
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.runs[0].text = label
            paragraph.runs[0].font.bold = False
            paragraph.alignment = PP_ALIGN.CENTER
            cell.fill.solid()
            cell.fill.fore_color.rgb = rgb(BAND_COLOURS.get(basis, "#eef1f4"))
        first += count


def _write(target: Any, cell: Cell, size: float, is_bold: bool, colour: str) -> None:
    frame = target.text_frame
    frame.paragraphs[0].font.size = Pt(size)  # otherwise an empty cell would set the row's height
    add_run(frame.paragraphs[0], Run(cell.text or "\xa0", is_bold), size, colour)
    if cell.detail:
        add_run(frame.add_paragraph(), Run(cell.detail), round(DETAIL_SIZE * size), SOFT)


def _align(target: Any, is_words: bool, is_first: bool) -> None:
    target.margin_top = target.margin_bottom = Pt(PADDING)
    target.margin_left = Pt(0 if is_first else 3 * SIDE if is_words else SIDE)
    target.margin_right = Pt(SIDE)
    for paragraph in target.text_frame.paragraphs:
        paragraph.alignment = PP_ALIGN.LEFT if is_words else PP_ALIGN.RIGHT


def _underline(target: Any, colour: str) -> None:
    """Draw a rule under a cell. python-pptx has no property for a cell's borders."""
    fill = f'<a:solidFill><a:srgbClr val="{rgb(colour)}"/></a:solidFill>'
    target._tc.get_or_add_tcPr().insert(0, parse_xml(f'<a:lnB {nsdecls("a")} w="{Pt(0.75)}">{fill}</a:lnB>'))
