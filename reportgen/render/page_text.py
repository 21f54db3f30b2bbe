"""The text of a brief's HTML, piece by piece, for comparing with a PDF."""

import base64
from xml.etree import ElementTree

import tinyhtml5

PIECES = {"p", "h1", "h2", "h3", "li", "tr", "figcaption"}
SVG_DATA = "data:image/svg+xml;base64,"


def wording_of(html: str) -> dict[str, list[str]]:
    """Each paragraph, heading, table row and chart, in order: those of the decision, and the rest."""
    pieces: dict[str, list[str]] = {"decision": [], "rest": []}

    def walk(node: ElementTree.Element, part: str) -> None:
        part = "decision" if node.get("id") == "decision" else part
        if node.tag == "tr":
            pieces[part].append(" | ".join(" ".join("".join(cell.itertext()).split()) for cell in node))
        elif node.tag in PIECES and not any(inner.tag in PIECES for child in node for inner in child.iter()):
            pieces[part].append(" ".join("".join(node.itertext()).split()))
        elif node.tag == "img" and node.get("class") == "chart":
            svg = ElementTree.fromstring(base64.b64decode(node.attrib["src"].removeprefix(SVG_DATA)))
            pieces[part].append(" | ".join(svg.itertext()))
        elif node.get("class") != "running" and node.get("id") != "what-if":
            for child in node:
                walk(child, part)

    walk(tinyhtml5.parse(html, namespace_html_elements=False), "rest")
    return pieces
