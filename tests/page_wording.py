"""The text of a brief's HTML, for tests that read it."""

from reportgen.render.html.page_text import pieces_of


def wording_of(html):
    """Return the pieces of text of the decision, and those of the rest."""
    pieces = [piece for piece in pieces_of(html) if piece.kind != "running"]
    return {part: [piece.text for piece in pieces if piece.part == part] for part in ("decision", "rest")}
