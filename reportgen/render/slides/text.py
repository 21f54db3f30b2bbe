"""This module adds paragraphs and the team's commentary to a slide as text boxes."""

import textwrap
from typing import Any

from pptx.util import Pt

from reportgen.document.blocks import Comment, Paragraph, Run
from reportgen.document.palette import INK, SOFT
from reportgen.render.slides.style import FONT, LEADING, LETTER, Box, rgb

Words = Paragraph | Comment
SIZES = {"lede": 18, "notice": 14}
BODY_SIZE = 18
LABEL_SIZE = 12
INDENT = 18
AFTER = 5
WARNING = "#8a5200"


def lines_in(text: str, size: float, width: float) -> int:
    return max(len(textwrap.wrap(text, max(int(width / (LETTER * size)), 1))), 1)


def height_of(words: Words, width: float) -> float:
    return sum(
        lines_in("".join(run.text for run in runs), size, width - INDENT * depth) * size * LEADING + AFTER
        for runs, size, _, depth in _lines(words)
    )


def _lines(words: Words) -> list[tuple[list[Run], float, str, int]]:
    """Return each paragraph's runs of text, font size, colour and depth of indent."""
    if isinstance(words, Comment):
        label = [Run(words.label, bold=True), Run(f", {words.note}")]
        passages = [
            ([Run(f"{each.marker} " * bool(each.marker)), *each.runs], BODY_SIZE, INK, each.depth)
            for each in words.passages
        ]
        return [(label, LABEL_SIZE, SOFT, 0), *passages]
    size = SIZES.get(words.role, BODY_SIZE)
    lead = [Run(f"{words.lead} ", bold=True)] if words.lead else []
    return [([*lead, Run(words.text)], size, WARNING if words.role == "notice" else INK, 0)]


def add_run(paragraph: Any, run: Run, size: float, colour: str) -> None:
    added = paragraph.add_run()
    added.text = run.text
    added.font.name = FONT
    added.font.size = Pt(size)
    added.font.bold = run.bold
    added.font.italic = run.italic
    added.font.color.rgb = rgb(colour)


def text_frame(slide: Any, box: Box) -> Any:
    frame = slide.shapes.add_textbox(*box.lengths).text_frame
    frame.word_wrap = True
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    return frame


def add_words(slide: Any, words: Words, box: Box) -> None:
    frame = text_frame(slide, box)
    for at, (runs, size, colour, depth) in enumerate(_lines(words)):
        paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
        paragraph.level = depth
        paragraph.space_after = Pt(AFTER)
        for run in runs:
            add_run(paragraph, run, size, colour)
