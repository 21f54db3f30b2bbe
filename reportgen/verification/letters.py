"""This module finds a brief's sentences in the text that comes out of its PDF."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate

TAKEN = "\0"
# A font may lack or reshape accents and letters beyond Latin, and `|` stands between a row's cells.
UNRELIABLE = re.compile(r"[^\s!-{}~\xa1-\xac\xae-\u017f€−†‡]")
# Each pair can be one shape in a font, and then either may come out.
SAME_SHAPE = str.maketrans({"\u2010": "-", "\u2011": "-", "\xb5": "\u03bc", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl"})
LONG_PASSAGE = 1000  # letters, above which it may run over the end of a page


def words_of(text: str) -> list[str]:
    """Return the text's words, with only the characters that come out of a PDF as they went in."""
    return UNRELIABLE.sub("", unicodedata.normalize("NFD", text).translate(SAME_SHAPE)).split()


def squash(text: str) -> str:
    return "".join(words_of(text))


def is_right_to_left(text: str) -> bool:
    """Return whether the text has Hebrew or Arabic letters, which come out of a PDF in another order."""
    return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)


class Letters:
    """This class crosses expected passages off the pages' text, so that what is left at the end was not expected."""

    def __init__(self, pages: list[str]) -> None:
        words = [words_of(page) for page in pages]
        self._pages = ["".join(page) for page in words]
        self._word_edges = [{0, *accumulate(map(len, page))} for page in words]

    def take(self, text: str) -> int | None:
        """Cross the text off, as whole words with any spacing. Return its page's index, or None if it is absent."""
        words = words_of(text)
        page = self._take("".join(words))
        if page is not None or len(text) < LONG_PASSAGE:
            return page
        for cut in range(len(words) - 1, 0, -1):
            page = self._take("".join(words[:cut]))
            if page is not None:
                return self.take(" ".join(words[cut:]))
        return None

    def take_every(self, text: str) -> None:
        wanted = squash(text)
        while wanted and self._take(wanted) is not None:
            continue

    def _take(self, wanted: str) -> int | None:
        if not wanted:
            return 0
        for number, (page, edges) in enumerate(zip(self._pages, self._word_edges, strict=True)):
            start = page.find(wanted)
            while start >= 0:
                end = start + len(wanted)
                if start in edges and end in edges:
                    self._pages[number] = page[:start] + TAKEN * len(wanted) + page[end:]
                    return number
                start = page.find(wanted, start + 1)
        return None

    def place_of(self, text: str) -> tuple[int, int]:
        """Return the page and the letter at which the text last starts, or a place after the last page."""
        places = ((number, page.rfind(squash(text))) for number, page in enumerate(self._pages))
        return max((place for place in places if place[1] >= 0), default=(len(self._pages), 0))

    def left(self, since: tuple[int, int] = (0, 0)) -> Iterator[tuple[int, str]]:
        """Yield each stretch of text from a place on that was not crossed off, with the index of its page."""
        for number, (page, edges) in enumerate(zip(self._pages, self._word_edges, strict=True)):
            skipped = len(page) if number < since[0] else since[1] * (number == since[0])
            page = TAKEN * skipped + page[skipped:]
            spaced = "".join(f" {letter}" if at in edges else letter for at, letter in enumerate(page))
            yield from ((number, stretch.strip()) for stretch in spaced.split(TAKEN) if stretch.strip())
