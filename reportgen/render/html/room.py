"""This module estimates the room that blocks need. Fixed column widths save the PDF engine from measuring cells."""

from reportgen.document.blocks import Beside, Bullets, Comment, Paragraph, Passage, Table, Topic

DETAIL_SIZE = 0.82  # of the text above it
GAP = 2.5  # these are in letters
LONGEST_NAME = 30
LONGEST_WORDS = 44
GAUGE = 24
TITLE_SIZE = 0.9
ROOMY = 105
WHOLE_TITLE = 10  # a longer title may take two lines
MOST_ON_A_TABLET = 5  # columns
KEY_NAMES = 0.29  # of the width
MOST_LINES_KEPT = 9
MOST_TABLE_LINES_KEPT = 12
CHART_LINES = 6
LETTERS_A_LINE = 110


def column_letters(table: Table, line: int = ROOMY) -> list[float]:
    """Return each column's width in letters. Titles, and then long names, stay whole if a `line` has room."""
    places = range(len(table.fields))
    widths = [_letters(table, at, LONGEST_NAME) for at in places]
    if sum(widths) > line:
        widths = [_letters(table, at, WHOLE_TITLE) for at in places]
    names = 2 * GAP + max((len(row.cells[0].text) for row in table.rows), default=0)
    widths[0] = max(widths[0], min(names, line - sum(widths[1:])))
    return widths


def _letters(table: Table, at: int, whole_title: int) -> float:
    field = table.fields[at]
    cells = [row.cells[at] for row in table.rows]
    longest = max((max(len(cell.text), DETAIL_SIZE * len(cell.detail)) for cell in cells), default=0)
    if field.holds == "gauges":
        longest = GAUGE
    elif field.holds == "words" or not at:
        longest = min(longest + 2, LONGEST_WORDS if at else LONGEST_NAME)
    longest_word = min(max(map(len, field.title.split()), default=0), LONGEST_NAME)
    title = len(field.title) if len(field.title) <= whole_title else max(longest_word, len(field.title) / 2.5)
    return GAP + max(longest, TITLE_SIZE * title)


def column_shares(table: Table, line: int = ROOMY) -> list[float]:
    if table.role == "key":  # its figures are set large, in columns of one width
        return [KEY_NAMES, *[(1 - KEY_NAMES) / (len(table.fields) - 1)] * (len(table.fields) - 1)]
    widths = column_letters(table, line)
    return [width / sum(widths) for width in widths]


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
