"""Checks of a PDF's pages that need nothing printed again, and so hold for a brief of any version."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any

from reportgen.errors import quote
from reportgen.schema.figures import Figures
from reportgen.verification.letters import is_right_to_left, squash

PAGE_COUNT = re.compile(r"^Page 1 of (\d+)$", re.MULTILINE)  # as every release's first footer reads
NUMBER = re.compile(r"\d[\d,.]*\d")
SIGNS = re.compile(r"[0-9]+|\S")
IMPRINT = re.compile(r"Figures[0-9a-f]{64}")
WORDS_BEFORE = 4


def changed_pages(pages: list[str], built: list[str]) -> Iterator[str]:
    """Every character counts but spaces, which a reader of PDFs only guesses at."""
    if len(pages) != len(built):
        yield f"It has {len(pages)} pages, and was built with {len(built)}."
    for number, (now, was) in enumerate(zip(pages, built, strict=False), start=1):
        if _characters(now) != _characters(was):
            yield f"Page {number} {_first_change(was.split(), now.split())}."


def _characters(page: str) -> list[str]:
    """PDFium's releases order a line in different ways if any of it reads from right to left."""
    lines = (" ".join(sorted(SIGNS.findall(line))) if is_right_to_left(line) else line for line in page.splitlines())
    return [letter for line in lines for letter in line if not letter.isspace()]


def _first_change(was: list[str], now: list[str]) -> str:
    steps = SequenceMatcher(None, was, now, autojunk=False).get_opcodes()
    changes = [step for step in steps if step[0] != "equal"]
    if not changes:
        return "has its lines in another order"
    _, was_start, was_end, now_start, now_end = changes[0]
    removed = quote(" ".join(was[was_start:was_end]))
    added = quote(" ".join(now[now_start:now_end]))
    before = " ".join(was[max(was_start - WORDS_BEFORE, 0) : was_start])
    place = f"after {quote(before)}" if before else "at its start"
    if was_start == was_end:
        return f"has {added} added {place}"
    if now_start == now_end:
        return f"lacks {removed} {place}"
    return f"reads {added} {place}, and was built with {removed}"


def wrong_page_count(pages: list[str]) -> Iterator[str]:
    """For a brief that carries no wording."""
    counts = PAGE_COUNT.findall("".join(pages[:1]))
    if counts and int(counts[-1]) != len(pages):
        yield f"It has {len(pages)} pages, and was built with {counts[-1]}."


def absent_passages(pages: list[str], passages: Iterable[str]) -> Iterator[str]:
    text = squash(" ".join(pages))
    for passage in passages:
        wanted = NUMBER.findall(passage) if is_right_to_left(passage) else [squash(passage)]
        if not all(each in text for each in wanted):
            yield f"A page should read, and does not: {passage}"


def imprint(version: str) -> str:
    """How the pages name the version that built them, squashed."""
    return squash(f"reportgen {version}.")


def wrong_imprint(pages: list[str], figures: Figures, fingerprint: str) -> Iterator[str]:
    """The last page names the figures that were printed, and the version that printed them."""
    text = squash(" ".join(pages))
    if figures.record.own_templates and not IMPRINT.search(text):
        return  # they may leave it out
    if fingerprint not in text:
        yield "The attachment brief.json has been changed: the pages print another fingerprint for it."
    if not figures.record.own_templates and imprint(figures.version) not in text:
        yield f"The pages do not name the version that brief.json does, {quote(figures.version)}."


def overlays(pdf: Any) -> Iterator[str]:
    """Annotations that could cover a figure or add one. Links, highlights and sticky notes are a reader's own."""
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
                yield f"Page {number} has a text box, stamp or drawing laid over it."
