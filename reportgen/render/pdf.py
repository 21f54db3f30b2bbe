"""The brief as a tagged PDF/A-3 that carries its own figures."""

import contextlib
import io
import json
import logging
import os
import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, lru_cache
from logging.handlers import BufferingHandler
from typing import Any

from reportgen.brief import attachments
from reportgen.brief.brief import Brief
from reportgen.config.models import Brand
from reportgen.errors import OutputError, Problem
from reportgen.render.canvas import FONT
from reportgen.render.page_text import wording_of
from reportgen.render.pages import FONTS, RUNS_ON, Pages, stylesheet
from reportgen.resources import shipped

VARIANT = "pdf/a-3a"
LOGO_STYLE = (
    "position: absolute; top: 0; width: 200pt; height: 40pt; left: 0; object-fit: contain; object-position: right"
)
LOGO_SCALE = 4  # pixels to a point
ATTACHED_AT = datetime(2000, 1, 1, tzinfo=UTC)  # fixed, so that the same input gives the same bytes
INSTALL_PANGO = {
    "darwin": "Run `brew install pango`, and set DYLD_FALLBACK_LIBRARY_PATH to Homebrew's lib folder.",
    "win32": "Install MSYS2 from msys2.org, and in its shell run `pacman -S mingw-w64-ucrt-x86_64-pango`.",
    "linux": "Run `sudo apt install libpangoft2-1.0-0 libharfbuzz-subset0`, or on Fedora `sudo dnf install pango`.",
}


class NoPango(OutputError):
    """The system library that lays out PDFs is missing. The other formats do not need it."""


@cache
def _weasyprint() -> Any:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints a banner before it fails
            import weasyprint
    except OSError:
        fix = INSTALL_PANGO.get(sys.platform, INSTALL_PANGO["linux"])
        raise NoPango(Problem("brief.pdf", "It was not written, because the Pango library is missing.", fix)) from None
    return weasyprint


@cache
def _fetcher() -> Any:
    return _weasyprint().urls.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)


@cache
def _fonts() -> Any:
    """The bundled fonts, loaded once a process. This fixed stylesheet is the only one that may open a file."""
    weasyprint = _weasyprint()
    fonts = weasyprint.text.fonts.FontConfiguration()
    rule = '@font-face {{ font-family: "{}"; font-weight: {}; src: url("{}"); }}'
    rules = (
        rule.format(FONT, weight, (shipped("templates") / "fonts" / name).as_uri()) for weight, name in FONTS.items()
    )
    own_files = weasyprint.urls.URLFetcher(allowed_protocols={"file"}, fail_on_errors=True)
    weasyprint.CSS(string="".join(rules), font_config=fonts, url_fetcher=own_files)
    return fonts


@lru_cache(maxsize=4)
def _stylesheet(text: str) -> Any:
    return _weasyprint().CSS(string=text, font_config=_fonts(), url_fetcher=_fetcher())


def prepare() -> None:
    """Do the work that needs no brief."""
    with contextlib.suppress(NoPango):
        page = _weasyprint().HTML(string="<title>a</title><h2>a</h2><table><td>b", url_fetcher=_fetcher())
        style = _stylesheet(stylesheet(Brand.model_construct(), {}))
        with _log():
            page.render(_fonts(), stylesheets=[style]).write_pdf(pdf_variant=VARIANT)


def render_pdf(brief: Brief, pages: Pages) -> tuple[bytes, list[str]]:
    """The file, and notices about characters that no font has."""
    weasyprint = _weasyprint()
    try:
        with _log() as records:
            document, html = _lay_out(pages)
            pdf = document.write_pdf(
                pdf_variant=VARIANT,
                pdf_identifier=brief.fingerprint.encode(),
                attachments=_attachments(brief, html),
            )
    except weasyprint.urls.FatalURLFetchingError as error:
        found = f"A template or the logo asks for another file ({str(error)[:200]})."
        raise OutputError(Problem("brief.pdf", found, "Nothing is fetched: embed it as a data URL.")) from None
    if errors := [record.getMessage()[:200] for record in records if record.levelno >= logging.ERROR]:
        raise OutputError(
            Problem("brief.pdf", f"Part of it could not be drawn ({errors[0]}).", "Check the logo and templates.")
        )
    missing = sorted(
        {code for r in records if ".notdef" in r.getMessage() for code in re.findall(r"U\+\w+", r.getMessage())}
    )
    notice = (
        f"No font here has {', '.join(missing[:8])}, so the PDF shows a box. Install a font that has, such as Noto."
    )
    return pdf, [notice] * bool(missing)


def as_png(svg_url: str) -> bytes:
    """An SVG logo as a picture, for the slides."""
    import pypdfium2

    page = f'<style>@page {{ size: 200pt 40pt; margin: 0 }}</style><img style="{LOGO_STYLE}" src="{svg_url}">'
    try:
        with _log():
            pdf = _weasyprint().HTML(string=page, url_fetcher=_fetcher()).write_pdf(font_config=_fonts())
    except _weasyprint().urls.FatalURLFetchingError:
        raise OutputError(Problem("brief.pptx", "The logo asks for another file.", "Embed it as a data URL.")) from None
    picture = io.BytesIO()
    with pypdfium2.PdfDocument(pdf) as opened:
        opened[0].render(scale=LOGO_SCALE).to_pil().save(picture, "PNG")
    return picture.getvalue()


def _lay_out(pages: Pages) -> tuple[Any, str]:
    """Page 1 is set tighter until the decision fits on it. If it never does, it runs on."""
    style = _stylesheet(pages.stylesheet())
    for squeeze in range(pages.likely_squeeze(), RUNS_ON + 1):
        html = pages.html(for_pdf=True, squeeze=squeeze)
        document = _weasyprint().HTML(string=html, url_fetcher=_fetcher()).render(_fonts(), stylesheets=[style])
        if not any("decision-end" in page.anchors for page in document.pages[1:]):
            break
    return document, html


def _attachments(brief: Brief, html: str) -> list[Any]:
    wording = json.dumps(wording_of(html), ensure_ascii=False).encode() if brief.look.templates else None
    files = (
        (attachments.FIGURES, brief.json, "Every figure in this brief", "Data"),
        (attachments.SETTINGS, brief.settings_json, "The settings that it was built with", "Source"),
        (attachments.TABLE, brief.attached_table, "The table that was modelled", "Source"),
        (attachments.DAYS, brief.attached_days, "The same amounts by day", "Source"),
        (attachments.WORDING, wording, "The text that the user's own templates gave", "Supplement"),
    )
    dates = {"created": ATTACHED_AT, "modified": ATTACHED_AT}
    return [
        _weasyprint().Attachment(
            file_obj=io.BytesIO(content),
            name=name,
            description=about,
            relationship=role,
            url_fetcher=_fetcher(),
            **dates,
        )
        for name, content, about, role in files
        if content
    ]


@contextlib.contextmanager
def _log() -> Iterator[list[logging.LogRecord]]:
    """WeasyPrint only logs an image that it cannot draw."""
    logger, handler = logging.getLogger("weasyprint"), BufferingHandler(sys.maxsize)
    level, epoch = logger.level, os.environ.get("SOURCE_DATE_EPOCH")
    logger.addHandler(handler)
    logger.setLevel(logging.WARNING)
    os.environ["SOURCE_DATE_EPOCH"] = epoch or "946684800"  # or fontTools stamps each font with the time
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        if epoch is None:
            del os.environ["SOURCE_DATE_EPOCH"]
