"""This module estimates page 1's height, to choose how tightly to set it. The sizes are those of templates/style.css.

The browser's page cannot try several settings as the PDF can, so the estimate errs on the tall side, and both use it.
"""

import math
from dataclasses import dataclass

from reportgen.document.blocks import Beside, Block, Bullets, Comment, Figure, Paragraph, Table
from reportgen.document.chart_specs import Waterfall
from reportgen.document.document import Document
from reportgen.render.charts.canvas import SIZE, width_of
from reportgen.render.column_widths import column_shares
from reportgen.schema.figures import About

SETTINGS = ((10, 1.3), (9.1, 1.26), (8.3, 1.2))  # the font size in points and the line height, at each `squeeze`
PAPERS = {"A4": (499, 762), "Letter": (515, 712)}  # the width and height inside page 1's margins, in points
LINE_FILL = 0.95  # of a line, since a word that does not fit leaves the end of it empty
SPARE = 8  # points
GAPS = 6
MOST_AIR = 24
SIZES = {"lede": 1.05, "foot": 0.82, "fact": 0.93}  # of each kind of paragraph, in ems
TABLE_SIZE = 0.95
TABLE_LEADING = 1.18


@dataclass(frozen=True)
class PageFit:
    squeeze: int  # a position in SETTINGS, or one past the last if the page must run on
    air: int  # the points to add to each gap between the page's parts


def estimate_fit(document: Document, about: About) -> PageFit:
    """Return the loosest setting at which page 1 should fit."""
    width, height = PAPERS[about.paper]
    for squeeze, (size, leading) in enumerate(SETTINGS):
        spare = height - SPARE - _Ruler(size, leading).page(document, f"{about.brand or ''} {document.title}", width)
        if spare >= 0:
            return PageFit(squeeze, min(int(spare / GAPS), MOST_AIR))
    return PageFit(len(SETTINGS), 0)


def _lines(text: str, size: float, width: float) -> int:
    return math.ceil(width_of(text) * size / SIZE / (LINE_FILL * width))


class _Ruler:
    """This class measures blocks, in points and with their margins, at one font size and line height."""

    def __init__(self, em: float, leading: float) -> None:
        self._em = em
        self._leading = leading

    def page(self, document: Document, title: str, width: float) -> float:
        page = document.decision
        em = self._em
        header: float = 15 * _lines(title, 12.5, width)
        header += sum(self._text(text, 1, width) for text in (document.subtitle, page.sign_off))
        headings = sum(1.83 * em * _lines(text, 1.6 * em, width) for text in (page.result, page.request))
        blocks = (page.key_figures, page.lede, page.notice, page.actions, page.options_note, page.summary)
        body = sum(self._block(block, width) for block in (*blocks, page.channels, page.overview, page.foot) if block)
        texts = [block.text for caveat in page.caveats for block in caveat.blocks if isinstance(block, Paragraph)]
        caveats = max(self._text(text, 0.9, width / 3 - 8.5) for text in texts)
        return header + headings + body + caveats + 6.4 * em  # the margins of the header, headings and caveats

    def _text(self, text: str, scale: float, width: float) -> float:
        size = scale * self._em
        return _lines(text, size, width) * size * self._leading

    def _block(self, block: Block, width: float) -> float:
        em = self._em
        match block:
            case Paragraph(role="notice"):
                return self._text(f"{block.lead} {block.text}", 1, width - 2 * em) + 1.35 * em
            case Paragraph(role="foot"):
                return self._text(f"{block.lead} {block.text}", SIZES["foot"], width) + 0.55 * em
            case Paragraph():
                return self._text(block.text, SIZES.get(block.role, 1), width) + (2.6 if block.lead else 0.55) * em
            case Bullets():
                items = (self._text(f"{item.lead} {item.text}", 1, width - 2 * em) for item in block.items)
                return sum(item + 0.4 * em for item in items) + 1.15 * em
            case Comment():
                passages = (self._text(each.text, 1, width - (2 + 1.4 * each.depth) * em) for each in block.passages)
                return sum(passage + 0.3 * em for passage in passages) + 3.2 * em
            case Table():
                return self._table(block, width)
            case Beside():
                stacks = zip(block.stacks, block.shares, strict=True)
                return max(sum(self._block(each, share * (width - 14)) for each in stack) for stack, share in stacks)
            case Figure(chart=Waterfall() as chart):
                return chart.pitch * (len(chart.steps) + 1) + 17
        return 0

    def _table(self, table: Table, width: float) -> float:
        size = TABLE_SIZE * self._em
        widths = [share * width - 7 for share in column_shares(table)]

        def row(lines: int, scale: float) -> float:
            return scale * size * (lines * TABLE_LEADING + 0.48) + 0.5

        titles = max(_lines(field.title, 0.86 * size, room) for field, room in zip(table.fields, widths, strict=True))
        head = row(titles, 0.86) + row(1, 0.8) * bool(table.bands())
        if table.role == "key":
            return head + row(1, 1.55) + (len(table.rows) - 1) * row(1, 0.86) + 0.8 * size
        return head + sum(row(_lines(each.cells[0].text, size, widths[0]), 1) for each in table.rows) + 0.8 * size
