"""This module prints the brief with WeasyPrint, as PDF/A-3a and PDF/UA-1."""

import contextlib
import copy
import hashlib
import io
import logging
import os
import re
import sys
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, lru_cache, partial
from logging.handlers import BufferingHandler
from typing import Any

from reportgen.archive import attachments
from reportgen.config.presentation import Brand
from reportgen.problems import OutputError, Place, Problem
from reportgen.render.charts.canvas import FONT, Canvas
from reportgen.render.charts.svg import as_image
from reportgen.render.html.pages import DECISION_END, FONTS, Pages, stylesheet
from reportgen.render.pdf.enclosures import Enclosure, enclosures
from reportgen.render.pdf.page_fitting import fit_page_one
from reportgen.render.pdf.printed_text import make_wording, page_texts
from reportgen.resources import shipped
from reportgen.schema.brief import Brief

VARIANT = "pdf/a-3a"
ATTACHED_AT = datetime(2000, 1, 1, tzinfo=UTC)  # fixed, so that the same input gives the same bytes
MISSING_LETTER = re.compile(r"\.notdef glyph .*\(U\+(\w+)\)$", re.DOTALL)
# WeasyPrint declares only PDF/A. This metadata declares PDF/UA too, and describes that property as PDF/A requires.
UA_IDENTIFIER = b"""<rdf:Description rdf:about="" xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/" pdfuaid:part="1"/>
<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/"
 xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#" xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
<pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>
<pdfaSchema:namespaceURI>http://www.aiim.org/pdfua/ns/id/</pdfaSchema:namespaceURI>
<pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>
<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">
<pdfaProperty:name>part</pdfaProperty:name>
<pdfaProperty:valueType>Integer</pdfaProperty:valueType>
<pdfaProperty:category>internal</pdfaProperty:category>
<pdfaProperty:description>The part of ISO 14289 that the file conforms to</pdfaProperty:description>
</rdf:li></rdf:Seq></pdfaSchema:property>
</rdf:li></rdf:Bag></pdfaExtension:schemas>
</rdf:Description>"""
SPECIMEN = "<title>a</title><h2>a</h2><p>a <b>b</b></p><ul><li>a</ul><table><thead><th>a<tbody><td>b</table>"
END_OF_RDF = b"</rdf:RDF>"
MOST_LETTERS_NAMED = 8


@cache
def _weasyprint() -> Any:
    """Return the weasyprint module, or None if the Pango library is missing."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints a banner before it fails
            import weasyprint
    except OSError:
        return None
    from reportgen.render.pdf import weasy_labels

    weasy_labels.register()
    return weasyprint


def can_load() -> bool:
    return _weasyprint() is not None


@cache
def _fetcher() -> Any:
    return _weasyprint().urls.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)


@cache
def _fonts() -> Any:
    """Return the bundled fonts, loaded once a process. This fixed stylesheet is the only one that may open a file."""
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
    """Print a specimen page ahead of time, because much of WeasyPrint loads only when it is first used."""
    canvas = Canvas(9, 9)
    canvas.text(1, 1, "a")
    canvas.lines([[(0, 0), (9, 9)]], "#000000", dashed=True)
    chart = as_image(canvas.svg(), 9, 9, "a")
    page = _weasyprint().HTML(string=f"{SPECIMEN}{chart}", url_fetcher=_fetcher())
    style = _stylesheet(stylesheet(Brand.model_construct(), {}, for_screen=False))
    with _log():
        page_texts(page.render(_fonts(), stylesheets=[style]).write_pdf(pdf_variant=VARIANT))


def render(brief: Brief, pages: Pages) -> tuple[bytes, list[str]]:
    """Return the PDF, and a notice if it has letters that no font here can draw."""
    pdf, missing = _print(brief, pages, frozenset())
    if not missing:
        return pdf, []
    # PDF/A forbids a font's own sign for a missing letter, so the brief is printed again with boxes in their place.
    pdf, _ = _print(brief, pages, missing)
    letters = ", ".join(f"U+{ord(letter):04X}" for letter in sorted(missing)[:MOST_LETTERS_NAMED])
    return pdf, [Problem("missing_letters", letters=letters).message]


def print_markup(html: str) -> bytes:
    with _log():
        return _weasyprint().HTML(string=html, url_fetcher=_fetcher()).write_pdf(font_config=_fonts())


def _print(brief: Brief, pages: Pages, boxed: frozenset[str]) -> tuple[bytes, frozenset[str]]:
    """Return the PDF with the `boxed` letters printed as boxes, and any other letters that no font has."""
    with _log() as records:
        pdf = fit_page_one(pages, partial(_lay_out, pages, boxed), _overflows).write_pdf(
            pdf_variant=VARIANT,
            pdf_identifier=brief.fingerprint.encode(),
            attachments=[_attachment(each) for each in enclosures(brief, wording=b"{}")],
            finisher=partial(_finish, brief),
        )
    if errors := [record for record in records if record.levelno >= logging.ERROR]:
        raise OutputError(Problem("cannot_be_drawn", Place("brief.pdf"), detail=errors[0].getMessage()))
    matches = (MISSING_LETTER.match(record.getMessage()) for record in records)
    return pdf, frozenset(chr(int(match[1], 16)) for match in matches if match)


def _lay_out(pages: Pages, boxed: frozenset[str], squeeze: int) -> Any:
    page = _weasyprint().HTML(string=pages.html(for_pdf=True, squeeze=squeeze, boxed=boxed), url_fetcher=_fetcher())
    return page.render(_fonts(), stylesheets=[_stylesheet(pages.stylesheet())])


def _overflows(document: Any) -> bool:
    return any(DECISION_END in page.anchors for page in document.pages[1:])


def _attachment(enclosure: Enclosure) -> Any:
    return _weasyprint().Attachment(
        file_obj=io.BytesIO(enclosure.content),
        name=enclosure.name,
        description=enclosure.description,
        relationship=enclosure.relationship,
        url_fetcher=_fetcher(),
        created=ATTACHED_AT,
        modified=ATTACHED_AT,
    )


def _finish(brief: Brief, _document: Any, pdf: Any) -> None:
    """Attach the pages' own text and meet the two standards. `pdf` is a pydyf document that is yet to be written."""
    metadata, wording = _referred_to(pdf, pdf.catalog["Metadata"]), _attached_wording(pdf)
    for each in pdf.objects:
        if getattr(each, "compress", False) and each is not metadata and each is not wording:
            _compress_once(each)
    _replace_content(wording, make_wording(brief, page_texts(_draft(pdf))))
    for each in pdf.objects:  # PDF/A forbids asking a reader to smooth a picture, even one inside an SVG
        getattr(each, "extra", {}).pop("Interpolate", None)
    metadata.stream = [part.replace(END_OF_RDF, UA_IDENTIFIER + END_OF_RDF) for part in metadata.stream]


def _compress_once(stream: Any) -> None:
    """Compress the stream now. pydyf would do so three times: for the draft, the file and the file's identifier."""
    stream.compress = False
    content = stream.data.partition(b"\nstream\n")[2].removesuffix(b"\nendstream")
    stream.stream = [zlib.compress(content)]
    stream.extra["Filter"] = "/FlateDecode"


def _draft(pdf: Any) -> bytes:
    """Return the PDF as it stands. A copy is written, because writing changes a pydyf document."""
    draft = copy.copy(pdf)
    draft.objects = list(pdf.objects)
    file = io.BytesIO()
    draft.write(file)
    return file.getvalue()


def _attached_wording(pdf: Any) -> Any:
    """Return the stream of wording.json, which holds a placeholder until the text of the pages is known."""
    specifications = [each for each in pdf.objects if isinstance(each, dict) and each.get("Type") == "/Filespec"]
    named = [each for each in specifications if each["UF"].string == attachments.WORDING]
    return _referred_to(pdf, named[-1]["EF"]["F"])


def _replace_content(file: Any, content: bytes) -> None:
    file.stream = [content]
    file.extra["Params"]["Size"] = len(content)
    file.extra["Params"]["CheckSum"] = f"<{hashlib.md5(content, usedforsecurity=False).hexdigest()}>"


def _referred_to(pdf: Any, reference: bytes) -> Any:
    return pdf.objects[int(reference.split()[0])]


@contextlib.contextmanager
def _log() -> Iterator[list[logging.LogRecord]]:
    """Collect WeasyPrint's log, where alone it reports a broken image, and turn a refused fetch into our own error."""
    logger = logging.getLogger("weasyprint")
    handler = BufferingHandler(sys.maxsize)
    level = logger.level
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    logger.addHandler(handler)
    logger.setLevel(logging.WARNING)
    os.environ["SOURCE_DATE_EPOCH"] = epoch or "946684800"  # otherwise fontTools stamps each font with the time
    try:
        yield handler.buffer
    except _weasyprint().urls.FatalURLFetchingError as error:
        raise OutputError(Problem("outside_file", Place("brief.pdf"), detail=str(error))) from None
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        if epoch is None:
            del os.environ["SOURCE_DATE_EPOCH"]
