"""This module prints the stored figures again to compare with the pages, if this version made them."""

import unicodedata
from collections import Counter
from collections.abc import Iterator

from reportgen.problems import Problem
from reportgen.render.html.page_text import Piece, pieces_of
from reportgen.render.html.pages import Pages
from reportgen.schema.brief import Brief, Look
from reportgen.schema.figures import Figures
from reportgen.verification.letters import Letters, is_right_to_left, squash
from reportgen.verification.page_check import absent_passages
from reportgen.wording import say

MEANINGFUL = ("L", "N", "Sc")  # Unicode's letters, numbers and currency signs


class Reprint:
    """This class holds the text that the figures should print as. Charts of rows need the `recomputed` brief."""

    def __init__(self, figures: Figures, fingerprint: str, recomputed: Brief | None) -> None:
        self._pieces = _print(figures, fingerprint, None)
        self._row_labels: str | None = None
        if recomputed:
            whole = _print(figures, fingerprint, recomputed)
            row_charts = Counter(piece for piece in whole if piece.kind == "chart") - Counter(self._pieces)
            self._row_labels = " ".join(piece.text for piece in row_charts.elements())
        self._is_ordered = not any(is_right_to_left(piece.text) for piece in self._pieces)

    @property
    def accounts_for_all(self) -> bool:
        """Return whether text that was added anywhere would be found."""
        return self._is_ordered and self._row_labels is not None

    @property
    def _heading_after_charts(self) -> str:
        """Return the first heading below the last chart of rows, or nothing if there is no such chart or heading."""
        last = max((at for at, piece in enumerate(self._pieces) if piece.kind == "undrawn"), default=len(self._pieces))
        return next((piece.text for piece in self._pieces[last:] if piece.kind == "heading"), "")

    def differences(self, pages: list[str], has_svg_logo: bool) -> list[Problem]:
        """Return what the pages lack or add. An SVG logo is allowed one stretch of text, in any script, on page 1."""
        if not self._is_ordered:
            return list(absent_passages(pages, (piece.text for piece in self._pieces if piece.kind != "running")))
        letters = Letters(pages)
        after_charts = letters.place_of(self._heading_after_charts) if self._heading_after_charts else (len(pages), 0)
        absent, charted = self._take_pieces(letters, len(pages))
        if absent:
            absent.sort(key=lambda piece: piece.part)
            return [Problem(f"passage_missing.{piece.part}", text=piece.text) for piece in absent]
        if closing := list(letters.left(since=after_charts)):  # it shares a page with charts, but is no label of theirs
            return [Problem("text_added", page=page + 1, text=text) for page, text in closing]
        left = list(letters.left())
        if has_svg_logo:
            left = left[1:] if left and left[0][0] == 0 else left
            pages = ["", *pages[1:]]
        return [*self._additions(left, charted), *self._strange_letters(pages)]

    def unmatched_on_page_one(self, pages: list[str]) -> list[str]:
        letters = Letters(pages)
        self._take_pieces(letters, len(pages))
        return [text for page, text in letters.left() if page == 0]

    def _take_pieces(self, letters: Letters, page_count: int) -> tuple[list[Piece], set[int]]:
        """Cross off every expected piece. Return those that are absent, and the pages with a chart drawn from rows."""
        charted: set[int] = set()
        absent = []
        tables_left = Counter(squash(piece.text) for piece in self._pieces if piece.kind == "titles")
        # The longest go first, or a short piece could be taken out of the middle of one.
        for piece in sorted(self._with_margins(page_count), key=lambda piece: -len(squash(piece.text))):
            page = letters.take(piece.text)
            if page is None:
                absent.append(piece)
            elif piece.kind == "undrawn":
                charted.add(page)
            elif piece.kind == "titles":
                tables_left[squash(piece.text)] -= 1
                if not tables_left[squash(piece.text)]:
                    letters.take_every(piece.text)  # they stand again on each page that a table runs on to
        return absent, charted

    def _with_margins(self, count: int) -> Iterator[Piece]:
        """Yield the pieces, with the running headers and page numbers that this many pages have."""
        for piece in self._pieces:
            yield from [piece] * (count - 1 if piece.kind == "running" else 1)
        for number in range(1, count + 1):
            yield Piece(f"{say('common.page')} {number} {say('common.page_of')} {count}", "text", "rest")

    def _additions(self, left: list[tuple[int, str]], charted: set[int]) -> Iterator[Problem]:
        """Yield the leftover text. Labels of charts of rows come in any order, so their letters are counted."""
        spare = Counter(squash(self._row_labels or ""))
        for page, text in left:
            if page not in charted:
                yield Problem("text_added", page=page + 1, text=text)
            else:
                spare.subtract(squash(text))
        if self._row_labels is not None and -spare:
            numbers = ", ".join(str(page + 1) for page in sorted(charted))
            yield Problem("text_added.charts", page=numbers)

    def _strange_letters(self, pages: list[str]) -> Iterator[Problem]:
        """Yield any non-Latin letters that the figures never print. Such letters cannot be matched in place."""
        if self._row_labels is None:
            pages = pages[:1]
        known = _meaningful(" ".join([*(piece.text for piece in self._with_margins(1)), self._row_labels or ""]))
        for number, page in enumerate(pages, start=1):
            if strange := sorted(letter for letter in _meaningful(page) - known if not squash(letter)):
                yield Problem("text_added.letters", page=number, text="".join(strange))


def _print(figures: Figures, fingerprint: str, recomputed: Brief | None) -> list[Piece]:
    return pieces_of(Pages(figures, fingerprint, Look(None, {}), recomputed).html(for_pdf=True))


def _meaningful(text: str) -> set[str]:
    letters = set(unicodedata.normalize("NFKC", text))
    return {letter for letter in letters if unicodedata.category(letter).startswith(MEANINGFUL)}
