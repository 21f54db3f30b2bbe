"""The room that tables and topics need. Set widths spare the PDF from measuring every cell twice."""

from reportgen.document.blocks import Bullets, Comment, Paragraph, Passage, Table, Topic

DETAIL_SIZE = 0.82  # of the text above it
GAP = 2.5  # these are in letters
LONGEST_NAME = 30
LONGEST_WORDS = 44
GAUGE = 24
WHOLE_TITLE = 14  # a longer title may take two lines
MOST_LINES_KEPT = 16
LETTERS_A_LINE = 110


def column_letters(table: Table) -> list[float]:
    widths = []
    for at, field in enumerate(table.fields):
        cells = [row.cells[at] for row in table.rows]
        longest = max((max(len(cell.text), DETAIL_SIZE * len(cell.detail)) for cell in cells), default=0)
        if field.holds == "gauges":
            longest = GAUGE
        elif field.holds == "words" or not at:
            longest = min(longest + 1, LONGEST_WORDS if at else LONGEST_NAME)
        title = field.title if len(field.title) <= WHOLE_TITLE else ""
        word = max(map(len, field.title.split()), default=0)
        widths.append(GAP + max(longest, DETAIL_SIZE * max(len(title), min(word, LONGEST_NAME), len(field.title) / 3)))
    return widths


def column_shares(table: Table) -> list[float]:
    widths = column_letters(table)
    return [width / sum(widths) for width in widths]


def is_short(topic: Topic) -> bool:
    """Whether it can be kept on one page without leaving much of the page before it empty."""
    lines = 0.0
    for block in topic.blocks:
        if isinstance(block, Table):
            lines += sum(2 if any(cell.detail for cell in row.cells) else 1.2 for row in block.rows)
        elif isinstance(block, Bullets):
            lines += sum(map(lines_of, block.items))
        elif isinstance(block, Comment):
            lines += sum(map(lines_of, block.passages))
    return lines <= MOST_LINES_KEPT


def lines_of(words: Paragraph | Passage) -> int:
    return 1 + len(words.text) // LETTERS_A_LINE
