"""This module shares a table's width among its columns, which saves the PDF engine from measuring every cell."""

from reportgen.document.blocks import Table

DETAIL_SIZE = 0.82  # of the text above it
GAP = 2.5  # these are in letters
LONGEST_NAME = 30
LONGEST_WORDS = 44
GAUGE = 24
TITLE_SIZE = 0.9
ROOMY = 105
WHOLE_TITLE = 10  # a longer title may take two lines
KEY_NAMES = 0.29  # of the width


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
