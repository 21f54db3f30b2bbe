"""This module estimates the room that blocks need, to choose which of them to keep on one page."""

from reportgen.document.blocks import Beside, Bullets, Comment, Paragraph, Passage, Table, Topic

MOST_ON_A_TABLET = 5  # columns
MOST_LINES_KEPT = 9
MOST_TABLE_LINES_KEPT = 12
CHART_LINES = 6
LETTERS_A_LINE = 110


def is_broad(table: Table) -> bool:
    """Return whether the table needs more room than a tablet's screen has."""
    return len(table.fields) > MOST_ON_A_TABLET


def _table_lines(table: Table) -> float:
    return sum(2 if any(cell.detail for cell in row.cells) else 1.2 for row in table.rows)


def is_small(table: Table) -> bool:
    """Return whether the table is too short to be worth breaking across pages."""
    return _table_lines(table) <= MOST_TABLE_LINES_KEPT


def is_short(topic: Topic) -> bool:
    """Return whether the topic can be kept on one page without leaving much of the page before it empty."""
    lines = 0.0
    for block in topic.blocks:
        if isinstance(block, Table):
            lines += _table_lines(block)
        elif isinstance(block, Paragraph):
            lines += _lines_of(block)
        elif isinstance(block, Beside):
            lines += CHART_LINES
        elif isinstance(block, Bullets):
            return False  # a list reads as well over two pages
        elif isinstance(block, Comment):
            lines += sum(map(_lines_of, block.passages))
    return lines <= MOST_LINES_KEPT


def _lines_of(words: Paragraph | Passage) -> int:
    return 1 + len(words.text) // LETTERS_A_LINE
