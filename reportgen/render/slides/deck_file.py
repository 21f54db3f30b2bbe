"""This module writes the presentation: its master, and each slide's title, body and footer."""

import base64
import io
import zipfile
from copy import deepcopy
from typing import Any

from PIL import Image
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.text.text import Font
from pptx.util import Pt

from reportgen.document.blocks import Run
from reportgen.document.context import Context, capitalised
from reportgen.document.deck import make_deck
from reportgen.document.document import Document, make_document
from reportgen.document.palette import INK, SOFT
from reportgen.problems import OutputError, Problem
from reportgen.render.slides.cards import add_rectangle
from reportgen.render.slides.flow import paginate, place
from reportgen.render.slides.style import (
    BODY,
    COVER_BAND,
    COVER_LOGO,
    COVER_TEXT,
    COVER_TITLE,
    FONT,
    FOOTER,
    FOOTNOTE,
    HEIGHT,
    LOGO,
    MADE_AT,
    NUMBER,
    TITLE,
    WIDTH,
    Box,
    rgb,
)
from reportgen.render.slides.text import add_run, text_frame
from reportgen.schema.brief import Brief
from reportgen.schema.figures import About
from reportgen.wording import say

COVER = "Title Slide"  # these two are the names of layouts in python-pptx's template
TITLE_ONLY = "Title Only"
COVER_SIZE = 40
TITLE_SIZE = 26
LONG_TITLE = 115  # letters, above which it is set smaller
FOOTER_SIZE = 10
FOOTNOTE_SIZE = 12
LONGEST_PROPERTY = 255


def render_slides(brief: Brief) -> tuple[bytes, list[str]]:
    """Return the PowerPoint file, and a notice if the logo had to be left out."""
    context = Context(brief.figures, brief.detail)
    document = make_document(context, brief.fingerprint)
    about = brief.figures.about
    presentation = Presentation()
    _style_master(presentation, about.colour)
    logo, notices = _logo(brief.look.logo)
    cover = _add_cover(presentation, document, about)
    if logo:
        _add_logo(cover, logo, document.logo_alt, COVER_LOGO, from_right=False)
    footer = " · ".join(filter(None, [about.brand, document.title, document.period_name]))
    for planned in make_deck(context, document):
        for at, blocks in enumerate(paginate(planned.blocks)):
            slide = presentation.slides.add_slide(presentation.slide_layouts.get_by_name(TITLE_ONLY))
            _title(slide, say("slides.continued", title=planned.title) if at else planned.title, TITLE_SIZE)
            place(slide, blocks, BODY, about.colour)
            add_run(text_frame(slide, FOOTER).paragraphs[0], Run(footer), FOOTER_SIZE, SOFT)
            _number(slide)
            if planned.footnote:
                add_run(text_frame(slide, FOOTNOTE).paragraphs[0], Run(planned.footnote), FOOTNOTE_SIZE, SOFT)
            if planned.notes:
                slide.notes_slide.notes_text_frame.text = "\n".join(planned.notes)
            if logo:
                _add_logo(slide, logo, document.logo_alt, LOGO, from_right=True)
    properties = presentation.core_properties
    properties.title = document.title[:LONGEST_PROPERTY]
    properties.author = properties.last_modified_by = about.brand or ""
    properties.comments = document.subtitle
    properties.identifier = brief.fingerprint
    properties.created = properties.modified = MADE_AT
    return _saved(presentation), notices


def _style_master(presentation: Any, colour: str) -> None:
    """Make python-pptx's master 16:9, and style its titles so that slides which a team adds later match."""
    presentation.slide_width = Pt(WIDTH)
    presentation.slide_height = Pt(HEIGHT)
    presentation.element.sldSz.attrib.pop("type", None)
    for layout in list(presentation.slide_layouts):
        if layout.name not in (COVER, TITLE_ONLY):
            presentation.slide_layouts.remove(layout)
    master = presentation.slide_master
    boxes = {PP_PLACEHOLDER.TITLE: TITLE, PP_PLACEHOLDER.BODY: BODY, PP_PLACEHOLDER.SLIDE_NUMBER: NUMBER}
    for shape in master.placeholders:
        shape.left, shape.top, shape.width, shape.height = boxes.get(shape.placeholder_format.type, FOOTER).lengths
        shape.text_frame.margin_left = shape.text_frame.margin_right = 0
        shape.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    (title_style,) = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")
    title_style.set("algn", "l")
    font = Font(title_style.find(qn("a:defRPr")))
    font.size = Pt(TITLE_SIZE)
    font.name = FONT
    font.bold = True
    font.color.rgb = rgb(colour)
    for shape in presentation.slide_layouts.get_by_name(COVER).placeholders:
        box = {PP_PLACEHOLDER.CENTER_TITLE: COVER_TITLE, PP_PLACEHOLDER.SUBTITLE: COVER_TEXT}.get(
            shape.placeholder_format.type
        )
        if box:
            shape.left, shape.top, shape.width, shape.height = box.lengths
            shape.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM if box is COVER_TITLE else MSO_ANCHOR.TOP


def _add_cover(presentation: Any, document: Document, about: About) -> Any:
    slide = presentation.slides.add_slide(presentation.slide_layouts.get_by_name(COVER))
    _title(slide, document.title, COVER_SIZE)
    add_rectangle(slide, COVER_BAND, about.colour)
    heading = " · ".join(filter(None, [about.brand, capitalised(document.period_name)]))
    lines = [
        (heading, TITLE_SIZE, INK),
        *((text, 16, SOFT) for text in (document.subtitle, document.decision.sign_off) if text),
    ]
    frame = slide.placeholders[1].text_frame
    for at, (text, size, colour) in enumerate(lines):
        paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.LEFT
        add_run(paragraph, Run(text), size, colour)
    return slide


def _title(slide: Any, title: str, size: float) -> None:
    slide.shapes.title.text = title
    font = slide.shapes.title.text_frame.paragraphs[0].runs[0].font
    font.size = Pt(round(0.7 * size) if len(title) > LONG_TITLE else size)


def _number(slide: Any) -> None:
    """Number the slide. It shows a number only if it has its own copy of the layout's field."""
    for shape in slide.slide_layout.placeholders:
        if shape.placeholder_format.type == PP_PLACEHOLDER.SLIDE_NUMBER:
            copy = deepcopy(shape.element)
            copy.xpath(".//p:cNvPr")[0].set("id", str(max(each.shape_id for each in slide.shapes) + 1))
            slide.shapes.title.element.addnext(copy)


def _logo(url: str | None) -> tuple[bytes | None, list[str]]:
    if not url:
        return None, []
    if not url.startswith("data:image/svg"):
        return base64.b64decode(url.partition(",")[2]), []
    from reportgen.render.pdf.engines import as_png

    try:
        return as_png(url), []
    except OutputError:
        return None, [Problem("slides_without_logo").message]


def _add_logo(slide: Any, logo: bytes, alt: str, box: Box, from_right: bool) -> None:
    with Image.open(io.BytesIO(logo)) as image:
        scale = min(box.width / image.width, box.height / image.height)
        width = scale * image.width
    left = box.left + box.width - width if from_right else box.left
    picture = slide.shapes.add_picture(io.BytesIO(logo), Pt(left), Pt(box.top), Pt(width))
    picture.element.xpath(".//p:cNvPr")[0].set("descr", alt)


def _saved(presentation: Any) -> bytes:
    """Return the file, zipped again without time stamps so that two runs give the same bytes."""
    stamped = io.BytesIO()
    presentation.save(stamped)
    fixed = io.BytesIO()
    with zipfile.ZipFile(stamped) as source, zipfile.ZipFile(fixed, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return fixed.getvalue()
