"""These checks of a PDF's pages need nothing printed again, and so hold for a brief of any version."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any

from reportgen.archive.attachments import FIGURES
from reportgen.problems import Problem
from reportgen.schema.figures import Figures
from reportgen.verification.letters import is_right_to_left, squash

PAGE_COUNT = re.compile(r"^\w+ 1 \w+ (\d+)$", re.MULTILINE)  # the first footer, such as "Page 1 of 7"
NUMBER = re.compile(r"\d[\d,.]*\d")
SIGNS = re.compile(r"[0-9]+|\S")
FINGERPRINT = re.compile(r"[0-9a-f]{64}")  # only the figures' fingerprint is printed in full
WORDS_AROUND = 4


def changed_pages(pages: list[str], built: list[str]) -> Iterator[Problem]:
    """Yield the first change on each page. Spaces do not count, because a PDF reader only guesses at them."""
    if len(pages) != len(built):
        yield Problem("page_count_changed", count=len(pages), built=len(built))
    for number, (now, was) in enumerate(zip(pages, built, strict=False), start=1):
        if _characters(now) != _characters(was):
            yield _first_change(number, was.split(), now.split())


def _characters(page: str) -> list[str]:
    """Return a page's characters. A right-to-left line is sorted, since PDFium's releases order it differently."""
    lines = (" ".join(sorted(SIGNS.findall(line))) if is_right_to_left(line) else line for line in page.splitlines())
    return [letter for line in lines for letter in line if not letter.isspace()]


def _first_change(page: int, was: list[str], now: list[str]) -> Problem:
    for kind, was_start, was_end, start, end in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if kind != "equal":
            removed, added = " ".join(was[was_start:was_end]), " ".join(now[start:end])
            around = " ".join(now[max(start - WORDS_AROUND, 0) : end + WORDS_AROUND])
            return Problem(f"page_changed.{kind}", page=page, added=added, removed=removed, around=around)
    return Problem("page_changed.order", page=page)


def wrong_page_count(pages: list[str]) -> Iterator[Problem]:
    """Compare the number of pages with the first footer, for a brief that carries no wording."""
    counts = PAGE_COUNT.findall("".join(pages[:1]))
    if counts and int(counts[-1]) != len(pages):
        yield Problem("page_count_changed", count=len(pages), built=int(counts[-1]))


def absent_passages(pages: list[str], passages: Iterable[str]) -> Iterator[Problem]:
    text = squash(" ".join(pages))
    for passage in passages:
        wanted = NUMBER.findall(passage) if is_right_to_left(passage) else [squash(passage)]
        if not all(each in text for each in wanted):
            yield Problem("passage_missing", text=passage)


def imprint(version: str) -> str:
    """Return how the pages name the version that built them, without spaces."""
    return squash(f"reportgen {version}.")


def wrong_imprint(pages: list[str], figures: Figures, fingerprint: str) -> Iterator[Problem]:
    """Yield a problem unless the pages print the attached figures' fingerprint and version."""
    text = squash(" ".join(pages))
    if figures.record.own_templates and not FINGERPRINT.search(text):
        return  # a team's own templates may leave it out
    if fingerprint not in text:
        yield Problem("attachment_changed.fingerprint", name=FIGURES)
    if not figures.record.own_templates and imprint(figures.version) not in text:
        yield Problem("version_not_printed", version=figures.version)


def overlays(pdf: Any) -> Iterator[Problem]:
    """Yield a problem for each annotation that could cover or add a figure. Highlights and notes are harmless."""
    from pypdfium2 import raw

    harmless = {
        raw.FPDF_ANNOT_LINK,
        raw.FPDF_ANNOT_TEXT,
        raw.FPDF_ANNOT_POPUP,
        raw.FPDF_ANNOT_HIGHLIGHT,
        raw.FPDF_ANNOT_UNDERLINE,
        raw.FPDF_ANNOT_SQUIGGLY,
        raw.FPDF_ANNOT_STRIKEOUT,
    }
    for number, page in enumerate(pdf, start=1):
        for at in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, at)
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            raw.FPDFPage_CloseAnnot(annotation)
            if kind not in harmless:
                yield Problem("page_overlaid", page=number)
