"""The files that a brief's PDF carries, read back."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reportgen.errors import DataError, Problem

FIGURES = "brief.json"
SETTINGS = "settings.json"
TABLE = "table.csv"
DAYS = "days.csv"
REGIONS = "regions.csv"
WORDING = "wording.json"
MOST_BYTES = 200_000_000
_PDFIUM = threading.RLock()


def figures_in(path: Path) -> bytes:
    """The figures of a brief.json, or those attached to a brief.pdf."""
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
        raise DataError(
            Problem(str(path), "It cannot be read as a PDF.", "Use the brief.pdf as it was built.")
        ) from None


@contextmanager
def opened(content: bytes) -> Iterator[Any]:
    """PDFium is not safe in two threads, and a batch reads last period's PDFs while it prints the new ones."""
    import pypdfium2

    with _PDFIUM, pypdfium2.PdfDocument(content) as pdf:
        yield pdf


def attachments_of(pdf: Any) -> dict[str, bytes]:
    attachments = (pdf.get_attachment(at) for at in range(pdf.count_attachments()))
    ours = (FIGURES, SETTINGS, TABLE, DAYS, REGIONS, WORDING)
    return {each.get_name(): bytes(each.get_data()) for each in attachments if each.get_name() in ours}


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise DataError(Problem(str(path), f"It is over {MOST_BYTES // 10**6} MB.", "No brief is that large."))
        return path.read_bytes()
    except OSError as error:
        raise DataError(Problem(str(path), f"It cannot be opened ({error.strerror}).", "Check the name.")) from None
