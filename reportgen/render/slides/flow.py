"""This module lays blocks out down a slide, and carries on to another slide where they do not fit."""

from dataclasses import replace
from typing import Any

from reportgen.document.blocks import Beside, Comment, Figure, Paragraph, Table
from reportgen.document.deck import Cards, SlideBlock
from reportgen.render.slides import tables, text
from reportgen.render.slides.cards import add_cards
from reportgen.render.slides.charts import add_chart
from reportgen.render.slides.style import BODY, GAP, GUTTER, Box

LEAST_CHART = 220
LEAST_ROOM = 120  # with less room than this, a block moves whole to the next slide


def _widths(block: Beside, width: float) -> list[float]:
    return [share * (width - GUTTER * (len(block.stacks) - 1)) for share in block.shares]


def _height(block: SlideBlock, width: float) -> float:
    if isinstance(block, Paragraph | Comment):
        return text.height_of(block, width)
    if isinstance(block, Table):
        return tables.least_height(block, width)
    if isinstance(block, Beside):
        stacks = zip(block.stacks, _widths(block, width), strict=True)
        return max(sum(_height(each, own) + GAP for each in stack) - GAP for stack, own in stacks)
    return LEAST_CHART


def _divide(block: SlideBlock, room: float) -> tuple[SlideBlock, SlideBlock] | None:
    if isinstance(block, Table):
        return tables.divide(block, BODY.width, room)
    if isinstance(block, Comment):
        for count in range(len(block.passages) - 1, 0, -1):
            first = replace(block, passages=block.passages[:count])
            if _height(first, BODY.width) <= room or count == 1:
                return first, replace(block, passages=block.passages[count:])
    return None


def paginate(blocks: tuple[SlideBlock, ...]) -> list[list[SlideBlock]]:
    pages: list[list[SlideBlock]] = [[]]
    waiting = list(blocks)
    room = BODY.height
    while waiting:
        block = waiting.pop(0)
        if _height(block, BODY.width) > room:
            if room >= LEAST_ROOM and (parts := _divide(block, room)):
                pages[-1].append(parts[0])
                block = parts[1]
            if pages[-1]:
                waiting.insert(0, block)
                pages.append([])
                room = BODY.height
                continue
        pages[-1].append(block)
        room -= _height(block, BODY.width) + GAP
    return pages


def place(slide: Any, blocks: list[SlideBlock], box: Box, brand: str) -> None:
    """Stack the blocks in the box. Charts take up any spare height, and without charts the tables do."""
    heights = [_height(block, box.width) for block in blocks]
    spare = max(box.height - sum(heights) - GAP * (len(blocks) - 1), 0)
    charts = [at for at, block in enumerate(blocks) if isinstance(block, Figure | Beside | Cards)]
    growing = charts or [at for at, block in enumerate(blocks) if isinstance(block, Table)]
    for at in growing:
        heights[at] += spare / len(growing)
    top = box.top
    for block, height in zip(blocks, heights, strict=True):
        own = Box(box.left, top, box.width, height)
        _add(slide, block, own, brand)
        top += own.height + GAP


def _add(slide: Any, block: SlideBlock, box: Box, brand: str) -> None:
    if isinstance(block, Figure):
        add_chart(slide, block, box)
    elif isinstance(block, Table):
        tables.add_table(slide, block, box)
    elif isinstance(block, Cards):
        add_cards(slide, block, box, brand)
    elif isinstance(block, Beside):
        left = box.left
        for stack, width in zip(block.stacks, _widths(block, box.width), strict=True):
            place(slide, list(stack), replace(box, left=left, width=width), brand)
            left += width + GUTTER
    elif isinstance(block, Paragraph | Comment):
        text.add_words(slide, block, box)
