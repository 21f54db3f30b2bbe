"""This module splits the text of a brief's HTML into pieces that can be looked for in its PDF."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

import tinyhtml5

HEADINGS = {"h1", "h2", "h3"}
PIECES = {"p", "li", "tr", "figcaption", *HEADINGS}
SVG_DATA = "data:image/svg+xml;base64,"

# `titles` is a table's first row, `undrawn` is the caption of a chart that is left out, and `running` is the header.
Kind = Literal["text", "heading", "titles", "chart", "undrawn", "running"]


@dataclass(frozen=True)
class Piece:
    text: str
    kind: Kind
    part: str  # "decision" for page 1, and otherwise "rest"


def pieces_of(html: str) -> list[Piece]:
    """Return each paragraph, heading, table row and chart, in order."""
    return list(_walk(tinyhtml5.parse(html, namespace_html_elements=False), "text", "rest"))


def headings_of(html: str) -> list[str]:
    return [piece.text for piece in pieces_of(html) if piece.kind == "heading"]


def _walk(node: ElementTree.Element, kind: Kind, part: str) -> Iterator[Piece]:
    if node.get("id") == "decision":
        part = "decision"
    if node.tag == "thead":
        kind = "titles"
    if node.tag == "figure" and len(node) == 1:
        kind = "undrawn"
    if node.tag == "tr":
        yield Piece(" | ".join(map(_text_of, node)), kind, part)
    elif node.tag in PIECES and not any(inner.tag in PIECES for child in node for inner in child.iter()):
        yield Piece(_text_of(node), "heading" if node.tag in HEADINGS else kind, part)
    elif node.tag == "img" and node.get("class") == "chart":
        svg = ElementTree.fromstring(base64.b64decode(node.attrib["src"].removeprefix(SVG_DATA)))
        yield Piece(" | ".join(svg.itertext()), "chart", part)
    elif node.get("class") == "running":
        yield Piece(_text_of(node), "running", part)
    elif node.get("id") != "what-if":
        for child in node:
            yield from _walk(child, kind, part)


def _text_of(node: ElementTree.Element) -> str:
    return " ".join("".join(node.itertext()).split())
