"""This module turns the team's Markdown into plain, bold and italic text. No markup, picture or link comes through."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reportgen.config.names import printable
from reportgen.document.blocks import Comment, Passage, Run
from reportgen.wording import say

if TYPE_CHECKING:
    from markdown_it.token import Token

BULLET = "•"
DEEPEST = 3
PAGE_ONE_LETTERS = 900
LEAST_LETTERS = 100  # a passage takes a line, however short it is


def comment(markdown: str | None) -> Comment | None:
    return _marked("common.team", passages(markdown)) if markdown else None


def summary(markdown: str | None) -> tuple[Comment | None, Comment | None]:
    """Return the part of the team's summary that page 1 has room for, and then the rest."""
    every = passages(markdown) if markdown else []
    letters = 0
    for at, passage in enumerate(every):
        letters += max(len(passage.text), LEAST_LETTERS)
        if at and letters > PAGE_ONE_LETTERS:
            return _marked("common.team", every[:at]), _marked("common.team_continued", every[at:])
    return _marked("common.team", every), None


def _marked(label: str, parts: list[Passage]) -> Comment | None:
    return Comment(say(label), say("common.team_note"), tuple(parts)) if parts else None


def passages(markdown: str) -> list[Passage]:
    from markdown_it import MarkdownIt

    found: list[Passage] = []
    numbers: list[int | None] = []  # the next number of each open list; None for bullets
    marker = ""
    is_heading = False
    for token in MarkdownIt("commonmark", {"html": False}).enable("table").parse(markdown):
        depth = min(len(numbers), DEEPEST)
        match token.type:
            case "bullet_list_open":
                numbers.append(None)
            case "ordered_list_open":
                numbers.append(int(token.attrs.get("start", 1)))
            case "bullet_list_close" | "ordered_list_close":
                numbers.pop()
            case "list_item_open":
                number = numbers[-1]
                marker = BULLET if number is None else f"{number}."
                numbers[-1] = None if number is None else number + 1
            case "heading_open" | "heading_close" | "thead_open" | "thead_close":
                is_heading = token.nesting > 0
            case "code_block" | "fence":
                found += [Passage((Run(printable(line)),), depth=depth) for line in token.content.splitlines()]
            case "inline":
                found.append(Passage(tuple(_runs(token, is_heading)), marker, depth))
                marker = ""
            case "tr_open":
                first_cell = len(found)
            case "tr_close":
                found[first_cell:] = [_as_one_line(found[first_cell:])]
    return [passage for passage in found if passage.text.strip()]


def _as_one_line(cells: list[Passage]) -> Passage:
    runs = [run for cell in cells for run in (Run(" · "), *cell.runs)]
    return Passage(tuple(runs[1:]))


def _runs(inline: "Token", is_heading: bool) -> Iterator[Run]:
    """Yield a paragraph's runs of text. A link's address follows its words, and a picture leaves its description."""
    bold = int(is_heading)
    italic = 0
    address = ""
    for token in inline.children or ():
        match token.type:
            case "strong_open" | "strong_close":
                bold += token.nesting
            case "em_open" | "em_close":
                italic += token.nesting
            case "link_open":
                address = "" if token.markup == "autolink" else str(token.attrs["href"])
            case "link_close" if address:
                yield Run(f" ({address})")
            case "softbreak" | "hardbreak":
                yield Run(" ")
            case _ if token.content:
                letters = (letter if printable(letter) else " " for letter in token.content)
                yield Run("".join(letters), bold > 0, italic > 0)
