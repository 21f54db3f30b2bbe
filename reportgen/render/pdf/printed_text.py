"""`wording.json` holds the text of each page as it was printed, so that no later release has to print it again."""

from typing import Any

import pypdfium2
from babel import Locale
from babel.numbers import get_currency_symbol, get_decimal_symbol, get_group_symbol
from pydantic import BaseModel

from reportgen.archive.attachments import opened
from reportgen.schema.brief import Brief
from reportgen.schema.figures import Figures
from reportgen.wording import LANGUAGE


class PrintedText(BaseModel):
    figures_sha256: str
    locale: dict[str, Any]  # as `locale_data` gave it
    pages: list[str]


def page_texts(pdf: bytes) -> list[str]:
    with opened(pdf) as document:
        return texts_of(document)


def texts_of(pdf: pypdfium2.PdfDocument) -> list[str]:
    """Return the text of each page. PDFium has its own marks for a hyphen that ends a line, which are put back."""
    texts = (page.get_textpage().get_text_range() for page in pdf)
    return [text.replace("\ufffe", "-").replace("\x02", "-").replace("\r\n", "\n") for text in texts]


def locale_data(figures: Figures) -> dict[str, Any]:
    """Return what a brief takes from Babel's data. It changes between Babel's releases, so the PDF records it."""
    about = figures.about
    locale = Locale.parse(about.locale or "en_US")
    months = locale.months["format"]["abbreviated"]
    return {
        "group_mark": get_group_symbol(locale),
        "decimal_mark": get_decimal_symbol(locale),
        "currency_symbol": get_currency_symbol(about.currency, locale) if about.currency else "",
        "number": locale.decimal_formats[None].pattern,
        "money": locale.currency_formats["standard"].pattern,
        "day": locale.date_formats["medium"].pattern,
        "months": [months[number] for number in range(1, 13)],
        "country": Locale(LANGUAGE).territories.get(figures.model.country or "", ""),
    }


def make_wording(brief: Brief, pages: list[str]) -> bytes:
    wording = PrintedText(figures_sha256=brief.fingerprint, locale=locale_data(brief.figures), pages=pages)
    return wording.model_dump_json(indent=2).encode() + b"\n"
