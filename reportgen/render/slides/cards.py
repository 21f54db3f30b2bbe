"""This module draws cards, which set a few large figures or short points side by side."""

from typing import Any

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from reportgen.document.blocks import Run
from reportgen.document.deck import Card, Cards
from reportgen.document.palette import INK, SOFT
from reportgen.render.slides.style import BOLD, LEADING, LETTER, Box, rgb
from reportgen.render.slides.text import add_run, lines_in

BETWEEN = 16
PADDING = 16
AFTER = 10
RULE_HEIGHT = 4
PAPER = "#f3f5f7"
LARGEST_FIGURE = 48
TEXT_SIZES = (20, 18, 16, 14, 12, 10)
HEADING_SCALE = 1.15

CardText = tuple[tuple[Run, ...], float, str]  # a paragraph's runs, size and colour


def add_cards(slide: Any, block: Cards, box: Box, brand: str) -> None:
    """Add the cards in the largest type in which all of them fit."""
    width = (box.width + BETWEEN) / len(block.cards) - BETWEEN
    room = width - 2 * PADDING
    longest = max(len(card.figure) for card in block.cards) or 1
    figure_size = min(int(room / (1.1 * BOLD * LETTER * longest)), LARGEST_FIGURE)
    for size in TEXT_SIZES:
        contents = [_lines(card, size, figure_size, brand) for card in block.cards]
        height = 2 * PADDING + max(_height(lines, room) for lines in contents)
        if height <= box.height:
            break
    top = box.top + max(box.height - height, 0) / 3
    for at, lines in enumerate(contents):
        left = box.left + at * (width + BETWEEN)
        _write(add_rectangle(slide, Box(left, top, width, min(height, box.height)), PAPER).text_frame, lines)
        add_rectangle(slide, Box(left, top, width, RULE_HEIGHT), brand)


def _lines(card: Card, size: float, figure_size: float, brand: str) -> list[CardText]:
    body: list[CardText] = [(runs, min(size, 18) if card.figure else size, INK) for runs in card.lines]
    if not card.figure:
        return [((Run(card.heading, bold=True),), round(HEADING_SCALE * size), brand), *body]
    return [((Run(card.figure, bold=True),), figure_size, brand), ((Run(card.heading, bold=True),), size, SOFT), *body]


def _height(lines: list[CardText], width: float) -> float:
    counts = (
        lines_in("".join(run.text for run in runs), size * (BOLD if runs[-1].bold else 1), width)
        for runs, size, _ in lines
    )
    return sum(count * size * LEADING + AFTER for count, (_, size, _) in zip(counts, lines, strict=True))


def add_rectangle(slide: Any, box: Box, colour: str) -> Any:
    shape = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *box.lengths)
    shape.fill.solid()
    shape.fill.fore_color.rgb = rgb(colour)
    shape.line.fill.background()
    shape.element.remove(shape.element.xpath("p:style")[0])  # the theme's style would give it a shadow
    return shape


def _write(frame: Any, lines: list[CardText]) -> None:
    frame.word_wrap = True
    frame.vertical_anchor = MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_right = frame.margin_top = Pt(PADDING)
    for at, (runs, size, colour) in enumerate(lines):
        paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.LEFT
        paragraph.space_after = Pt(AFTER)
        for run in runs:
            add_run(paragraph, run, size, colour)
