"""The brief as a browser prints it: the same pages and attachments, tagged, but not PDF/A."""

import base64
import hashlib
import io
import re

from pypdf import PdfReader, PdfWriter
from pypdf.generic import NameObject, TextStringObject

from reportgen.render.html.page_text import headings_of
from reportgen.render.html.pages import DECISION_END, RUNS_ON, Pages, web_fonts
from reportgen.render.pdf import browser
from reportgen.render.pdf.browser_tags import renumber_tags
from reportgen.render.pdf.enclosures import enclosures
from reportgen.render.pdf.faults import asks_for_a_file, cannot_be_drawn
from reportgen.render.pdf.printed_text import make_wording, page_texts
from reportgen.schema.brief import Brief

NOT_ARCHIVAL = (
    "A browser printed the PDF, because the Pango library is missing. It verifies like any other, but is not PDF/A."
)
ASKED = "reportgen-asked-for:"
BROKEN = "reportgen-broken-image"
# The title is the one thing that a page can hand back through its PDF. A browser has no string-set, hence the header.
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
    html, pdf = _lay_out(pages)
    printed = PdfReader(io.BytesIO(pdf))
    _check_whole(printed)
    writer = PdfWriter(clone_from=printed, keep_initial_header=True)
    # This replaces the browser's own, which has the time.
    writer.metadata = {
        "/Title": _title(printed),
        "/Author": brief.figures.about.brand or "",
        "/Creator": "reportgen",
        "/Fingerprint": brief.fingerprint,
    }
    _mend_bookmarks(writer, html)
    renumber_tags(writer)
    texts = page_texts(pdf)
    for enclosure in enclosures(brief, make_wording(brief, texts)):
        attached = writer.add_attachment(enclosure.name, enclosure.content)
        attached.description = TextStringObject(enclosure.description)
        attached.associated_file_relationship = NameObject(f"/{enclosure.relationship}")
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue(), [NOT_ARCHIVAL]


def print_markup(html: str, style: str = "") -> bytes:
    """The policy comes before anything that a template wrote, so no template can lift it."""
    opening = (
        f'<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f"<script>{SCRIPT}</script><style>{web_fonts()}{STYLE}{style}</style>"
    )
    # No policy stops a refresh from opening a file. Spelled so, the word still prints, but names no attribute.
    return browser.print_page(opening + HTTP_EQUIV.sub(r"\1&#45;\2", html))


def _lay_out(pages: Pages) -> tuple[str, bytes]:
    """Page 1 is set tighter until the decision fits on it. If it never does, it runs on."""
    link = f'<a hidden href="#{DECISION_END}"></a>'  # a browser records only the places that are linked to
    for squeeze in range(pages.likely_squeeze(), RUNS_ON + 1):
        # A chart that is an image cannot use the page's fonts.
        html = pages.html(for_pdf=True, squeeze=squeeze, inline_charts=True)
        pdf = print_markup(html + link, pages.stylesheet())
        printed = PdfReader(io.BytesIO(pdf))
        end = printed.named_destinations.get(f"/{DECISION_END}")
        if end is None or not printed.get_destination_page_number(end):
            break
    return html, pdf


def _mend_bookmarks(writer: PdfWriter, html: str) -> None:
    """A browser drops the space where a heading wraps, and doubles a heading that opens a page."""
    headings = {"".join(heading.split()) * times: heading for heading in headings_of(html) for times in (2, 1)}
    outline = writer.root_object.get("/Outlines")
    waiting = [outline] if outline else []
    while waiting:
        bookmark = waiting.pop().get_object()
        waiting += [bookmark[link] for link in ("/First", "/Next") if link in bookmark]
        if heading := headings.get("".join(bookmark.get("/Title", "").split())):
            bookmark[NameObject("/Title")] = TextStringObject(heading)


def _title(printed: PdfReader) -> str:
    return (printed.metadata and printed.metadata.title) or ""


def _check_whole(printed: PdfReader) -> None:
    title = _title(printed)
    if title.startswith(ASKED):
        raise asks_for_a_file(title.removeprefix(ASKED))
    if title == BROKEN:
        raise cannot_be_drawn("an image is broken")
