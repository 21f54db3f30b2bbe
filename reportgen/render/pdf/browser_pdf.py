"""This module prints the brief with a browser. The PDF has its pages, tags and attachments, but is not PDF/A."""

import base64
import hashlib
import io
import re
from functools import partial

from pypdf import PdfReader, PdfWriter
from pypdf.generic import NameObject, TextStringObject

from reportgen.problems import OutputError, Place, Problem
from reportgen.render.html.page_text import headings_of
from reportgen.render.html.pages import DECISION_END, Pages, web_fonts
from reportgen.render.pdf import browser
from reportgen.render.pdf.browser_tags import renumber_tags
from reportgen.render.pdf.enclosures import enclosures
from reportgen.render.pdf.page_fitting import fit_page_one
from reportgen.render.pdf.printed_text import make_wording, page_texts
from reportgen.schema.brief import Brief

ASKED = "reportgen-asked-for:"
BROKEN = "reportgen-broken-image"
# This script reports failures in the title, which is all that a page can hand back through its PDF. It also sets the
# running header, because browsers lack CSS's string-set.
SCRIPT = f"""
addEventListener("securitypolicyviolation", (event) => {{
  if (event.blockedURI != "inline") document.title = "{ASKED}" + event.blockedURI;
}});
addEventListener("error", (event) => {{
  if (event.target.src?.startsWith("data:")) document.title = "{BROKEN}";
}}, true);
addEventListener("DOMContentLoaded", () => {{
  const running = document.querySelector(".running")?.textContent.replace(/[ \\t\\n]+/g, " ") ?? "";
  document.documentElement.style.setProperty("--running", `"${{CSS.escape(running)}}"`);
}});
"""
SCRIPT_HASH = base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
POLICY = (
    "default-src 'none'; base-uri 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; "
    f"script-src 'sha256-{SCRIPT_HASH}'"
)
STYLE = """
@page { @top-left { content: var(--running); } }
html { print-color-adjust: exact; text-rendering: geometricPrecision; }
"""
HTTP_EQUIV = re.compile("(http)-(equiv)", re.IGNORECASE)


def render(brief: Brief, pages: Pages) -> tuple[bytes, list[str]]:
    pdf = fit_page_one(pages, partial(_lay_out, pages), _overflows)
    printed = PdfReader(io.BytesIO(pdf))
    title = (printed.metadata and printed.metadata.title) or ""
    _check_whole(title)
    writer = PdfWriter(clone_from=printed, keep_initial_header=True)
    # The browser's own metadata holds the time, which would make two runs differ.
    writer.metadata = {
        "/Title": title,
        "/Author": brief.figures.about.brand or "",
        "/Creator": "reportgen",
        "/Fingerprint": brief.fingerprint,
    }
    _mend_bookmarks(writer, pages.html(for_pdf=True))
    renumber_tags(writer)
    for enclosure in enclosures(brief, make_wording(brief, page_texts(pdf))):
        attached = writer.add_attachment(enclosure.name, enclosure.content)
        attached.description = TextStringObject(enclosure.description)
        attached.associated_file_relationship = NameObject(f"/{enclosure.relationship}")
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue(), [Problem("not_archival").message]


def print_markup(html: str, style: str = "") -> bytes:
    """Return the HTML as a PDF. The security policy comes first on the page, so that no template can lift it."""
    opening = (
        f'<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f"<script>{SCRIPT}</script><style>{web_fonts()}{STYLE}{style}</style>"
    )
    # No policy stops a <meta> refresh from opening a file. With its hyphen escaped, http-equiv is only text.
    return browser.print_page(opening + HTTP_EQUIV.sub(r"\1&#45;\2", html))


def _lay_out(pages: Pages, squeeze: int) -> bytes:
    link = f'<a hidden href="#{DECISION_END}"></a>'  # a browser records only the places that are linked to
    # The charts are inline, because an SVG image cannot use the page's fonts.
    return print_markup(pages.html(for_pdf=True, squeeze=squeeze, inline_charts=True) + link, pages.stylesheet())


def _overflows(pdf: bytes) -> bool:
    printed = PdfReader(io.BytesIO(pdf))
    end = printed.named_destinations.get(f"/{DECISION_END}")
    return end is not None and bool(printed.get_destination_page_number(end))


def _mend_bookmarks(writer: PdfWriter, html: str) -> None:
    """Restore each bookmark's title.

    A browser drops the space where a heading wraps. If the heading opens a page, it doubles each run of its text.
    """
    headings = {"".join(heading.split()): heading for heading in headings_of(html)}
    doubled = {tuple(sorted(2 * letters)): heading for letters, heading in headings.items()}
    outline = writer.root_object.get("/Outlines")
    waiting = [outline] if outline else []
    while waiting:
        bookmark = waiting.pop().get_object()
        waiting += [bookmark[link] for link in ("/First", "/Next") if link in bookmark]
        letters = "".join(bookmark.get("/Title", "").split())
        if heading := headings.get(letters) or doubled.get(tuple(sorted(letters))):
            bookmark[NameObject("/Title")] = TextStringObject(heading)


def _check_whole(title: str) -> None:
    """Raise an error if the script reported, through the title, that something on the page failed to load."""
    if title.startswith(ASKED):
        raise OutputError(Problem("outside_file", Place("brief.pdf"), detail=title.removeprefix(ASKED)))
    if title == BROKEN:
        raise OutputError(Problem("broken_image", Place("brief.pdf")))
