"""Read back the files that are attached to a brief's PDF."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reportgen.problems import DataError, Place, Problem

FIGURES = "brief.json"
SETTINGS = "settings.json"
TABLE = "table.csv"
DAYS = "days.csv"
REGIONS = "regions.csv"
CAMPAIGNS = "campaigns.csv"
WORDING = "wording.json"
MOST_BYTES = 200_000_000
_PDFIUM = threading.RLock()


def figures_in(path: Path) -> bytes:
    """Return the figures of a brief.json, or those attached to a brief.pdf."""
    content = _read(path)
    if not content.startswith(b"%PDF"):
        return content
    with open_pdf(path) as pdf:
        return attachments_of(pdf).get(FIGURES, b"")


@contextmanager
def open_pdf(path: Path) -> Iterator[Any]:
    import pypdfium2

    try:
        with opened(_read(path)) as pdf:
            yield pdf
    except pypdfium2.PdfiumError:
        raise DataError(Problem("brief_not_a_pdf", Place(str(path)))) from None


@contextmanager
def opened(content: bytes) -> Iterator[Any]:
    """Open a PDF under a lock: PDFium is not thread-safe, and a batch reads old PDFs while it prints new ones."""
    import pypdfium2

    with _PDFIUM, pypdfium2.PdfDocument(content) as pdf:
        yield pdf


def attachments_of(pdf: Any) -> dict[str, bytes]:
    attachments = (pdf.get_attachment(at) for at in range(pdf.count_attachments()))
    ours = (FIGURES, SETTINGS, TABLE, DAYS, REGIONS, CAMPAIGNS, WORDING)
    return {each.get_name(): bytes(each.get_data()) for each in attachments if each.get_name() in ours}


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise DataError(Problem("brief_too_large", Place(str(path)), megabytes=MOST_BYTES // 10**6))
        return path.read_bytes()
    except OSError as error:
        raise DataError(Problem("brief_unopenable", Place(str(path)), reason=error.strerror)) from None
