"""`brief.json` and the PDF's attachments, written and read back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reportgen.brief.figures import FORMAT, Figures
from reportgen.errors import DataError, Problem

FIGURES, SETTINGS, TABLE, DAYS, WORDING = "brief.json", "settings.json", "table.csv", "days.csv", "wording.json"
MOST_BYTES = 200_000_000


@cache
def _adapter() -> TypeAdapter[Figures]:
    return TypeAdapter(Figures)


def dump_figures(figures: Figures) -> bytes:
    return _adapter().dump_json(figures, by_alias=True, indent=2) + b"\n"


def parse_json(content: bytes, where: str) -> dict[str, Any]:
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise _not_a_brief(where)
    return parsed


def load_figures(content: bytes, where: str) -> Figures:
    stated = parse_json(content, where).get("format")
    if isinstance(stated, int) and stated > FORMAT:
        raise DataError(Problem(where, f"It is in format {stated}, from a later reportgen.", "Upgrade reportgen."))
    try:
        return _adapter().validate_json(content)
    except ValidationError:
        raise _not_a_brief(where) from None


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
        with pypdfium2.PdfDocument(_read(path)) as pdf:
            yield pdf
    except pypdfium2.PdfiumError:
        raise DataError(
            Problem(str(path), "It cannot be read as a PDF.", "Use the brief.pdf as it was built.")
        ) from None


def attachments_of(pdf: Any) -> dict[str, bytes]:
    attachments = (pdf.get_attachment(at) for at in range(pdf.count_attachments()))
    ours = (FIGURES, SETTINGS, TABLE, DAYS, WORDING)
    return {each.get_name(): bytes(each.get_data()) for each in attachments if each.get_name() in ours}


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise DataError(Problem(str(path), f"It is over {MOST_BYTES // 10**6} MB.", "No brief is that large."))
        return path.read_bytes()
    except OSError as error:
        raise DataError(Problem(str(path), f"It cannot be opened ({error.strerror}).", "Check the name.")) from None


def _not_a_brief(where: str) -> DataError:
    fix = "Use the brief.pdf or brief.json as it was built: printing to PDF drops the attachments."
    return DataError(Problem(where, "It does not hold the figures of a reportgen brief.", fix))
