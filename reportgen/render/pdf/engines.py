"""This module prints the PDF with WeasyPrint or, where the Pango library is missing, with a browser."""

import io
import sys

from reportgen.archive.attachments import opened
from reportgen.problems import OutputError, Place, Problem
from reportgen.render.html.pages import Pages
from reportgen.render.pdf import weasy_pdf
from reportgen.render.pdf.browser import BrowserFailed
from reportgen.schema.brief import Brief

LOGO_PAGE = """<style>
@page {{ size: 200pt 40pt; margin: 0 }}
img {{ position: absolute; top: 0; left: 0; width: 200pt; height: 40pt; object-fit: contain; object-position: right }}
</style><img src="{url}">"""
LOGO_SCALE = 4  # pixels to a point


class NoEngine(OutputError):
    """Nothing on this machine can print a PDF. The other formats do not need that."""


def prepare() -> None:
    """Load the engine ahead of time, while the model is still being fitted."""
    if weasy_pdf.can_load():
        weasy_pdf.prepare()


def render_pdf(brief: Brief, pages: Pages) -> tuple[bytes, list[str]]:
    """Return the PDF, and any notices about it for the user."""
    if weasy_pdf.can_load():
        return weasy_pdf.render(brief, pages)
    from reportgen.render.pdf import browser_pdf

    try:
        return browser_pdf.render(brief, pages)
    except BrowserFailed as error:
        system = sys.platform if sys.platform in ("darwin", "win32") else "linux"
        raise NoEngine(Problem(f"no_pdf_engine.{system}", Place("brief.pdf")), *error.problems) from None


def as_png(svg_url: str) -> bytes:
    """Return an SVG logo as a PNG picture, which a slide can hold."""
    page = LOGO_PAGE.format(url=svg_url)
    if weasy_pdf.can_load():
        pdf = weasy_pdf.print_markup(page)
    else:
        from reportgen.render.pdf import browser_pdf

        pdf = browser_pdf.print_markup(page)
    picture = io.BytesIO()
    with opened(pdf) as document:
        document[0].render(scale=LOGO_SCALE).to_pil().save(picture, "PNG")
    return picture.getvalue()
