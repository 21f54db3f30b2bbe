"""Compare the text of a PDF's pages with what its stored figures would print."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.brief.brief import Look
from reportgen.brief.figures import Figures
from reportgen.wording import say

TAKEN = "\0"


def squash(text: str) -> str:
    """Only what survives a trip through a PDF: no spacing, and no letters that a font may lack or reshape."""
    return re.sub(r"[^!-{}~\xa1-\u017f\u20a0-\u20bf−†‡]", "", text.replace("\ufffe", "-").replace("\x02", "-"))


def page_differences(
    pages: list[str], figures: Figures, fingerprint: str, wording: Mapping[str, list[str]] | None
) -> list[str]:
    """Every paragraph and table row must be there, and page 1 may have no other figure."""
    if wording is None:
        try:
            wording = _built_in_wording(figures, fingerprint)
        except Exception:  # figures that no build could have made
            return ["The attachment brief.json has been changed: its figures cannot be printed."]
    texts, differences = [squash(page) for page in pages], []
    is_exact = not any(_right_to_left(str(piece)) for pieces in wording.values() for piece in pieces)
    for part, pieces in wording.items():
        for piece in map(str, pieces):
            # Right-to-left text comes out of a PDF in another order, so only its numbers are looked for.
            wanted = re.findall(r"\d[\d,.]*\d", piece) if _right_to_left(piece) else [squash(piece)]
            if not all(_take(texts, text, is_exact) for text in wanted):
                differences.append(
                    f"{'Page 1' if part == 'decision' else 'A later page'} should read, and does not: {piece}"
                )
    first_page = _page_count().sub("", texts[0] if texts else "")
    extras = [text for text in first_page.split(TAKEN) if re.search(r"\d", text)]
    if is_exact and not figures.record.own_templates:
        differences += [f"Page 1 has text that the stored figures do not give: {text[:300]}" for text in extras]
    return differences


def additions(pdf: Any, pages: list[str]) -> Iterator[str]:
    """Pages put in or taken out, and annotations that could cover a figure. Highlights and sticky notes cannot."""
    from pypdfium2 import raw

    if (counted := _page_count().search(squash("".join(pages[:1])))) and int(counted[1]) != len(pages):
        yield f"It has {len(pages)} pages, and was built with {counted[1]}."
    covering = {raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_WIDGET}
    for number, page in enumerate(pdf, start=1):
        for at in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, at)
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            raw.FPDFPage_CloseAnnot(annotation)
            if kind in covering:
                yield f"Page {number} has a text box or stamp laid over it."


def _page_count() -> re.Pattern[str]:
    """Page 1's footer, once squashed."""
    return re.compile(re.escape(squash(f"{say('common.page')} 1 {say('common.page_of')}")) + r"(\d+)")


def _built_in_wording(figures: Figures, fingerprint: str) -> dict[str, list[str]]:
    from reportgen.render.page_text import wording_of
    from reportgen.render.pages import Pages

    return wording_of(Pages(figures, fingerprint, Look(None, {})).html(for_pdf=True))


def _take(texts: list[str], wanted: str, use_up: bool) -> bool:
    for at, text in enumerate(texts):
        if wanted in text:
            texts[at] = text.replace(wanted, TAKEN, 1) if use_up and wanted else text
            return True
    return False


def _right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)
