"""`wording.json`: the text of each page as it was printed, so that no later release has to print it again."""

import pypdfium2
from pydantic import BaseModel

from reportgen.archive.attachments import opened
from reportgen.render.pdf.locale_forms import LocaleForms, forms_of
from reportgen.schema.brief import Brief


class PrintedText(BaseModel):
    figures_sha256: str
    locale: LocaleForms
    pages: list[str]


def page_texts(pdf: bytes) -> list[str]:
    with opened(pdf) as document:
        return texts_of(document)


def texts_of(pdf: pypdfium2.PdfDocument) -> list[str]:
    """PDFium marks a hyphen at the end of a line with a character of its own."""
    texts = (page.get_textpage().get_text_range() for page in pdf)
    return [text.replace("\ufffe", "-").replace("\x02", "-").replace("\r\n", "\n") for text in texts]


def make_wording(brief: Brief, pages: list[str]) -> bytes:
    wording = PrintedText(figures_sha256=brief.fingerprint, locale=forms_of(brief.figures), pages=pages)
    return wording.model_dump_json(indent=2).encode() + b"\n"
