"""The presentation: its master, each slide's title and footer, and the file."""

import base64
import io
import zipfile
from copy import deepcopy
from typing import Any

from PIL import Image
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR
from pptx.oxml.ns import qn
from pptx.text.text import Font
from pptx.util import Pt

from reportgen.document.blocks import Run
from reportgen.document.context import Context
from reportgen.document.deck import make_deck
from reportgen.document.document import make_document
from reportgen.document.palette import SOFT
from reportgen.problems import OutputError, Problem
from reportgen.render.slides.flow import paginate, place
from reportgen.render.slides.style import BODY, FONT, FOOTER, HEIGHT, LOGO, MADE_AT, NUMBER, TITLE, WIDTH, rgb
from reportgen.render.slides.text import add_run, text_frame
from reportgen.schema.brief import Brief
from reportgen.wording import say

TITLE_ONLY = "Title Only"
TITLE_SIZE = 26
LONG_TITLE = 130  # letters, above which it is set smaller
FOOTER_SIZE = 10
LONGEST_PROPERTY = 255


def render_slides(brief: Brief) -> tuple[bytes, list[str]]:
    """Return the PowerPoint file, and a notice if the logo had to be left out."""
    context = Context(brief.figures, brief.detail)
    document = make_document(context, brief.fingerprint)
    about = brief.figures.about
    presentation = Presentation()
    layout = _only_layout(presentation, about.colour)
    logo, notices = _logo(brief.look.logo)
    footer = " · ".join(filter(None, [about.brand, document.title, document.period_name]))
    for planned in make_deck(context, document):
        for at, blocks in enumerate(paginate(planned.blocks)):
            slide = presentation.slides.add_slide(layout)
            _title(slide, say("slides.continued", title=planned.title) if at else planned.title)
            place(slide, blocks, BODY, about.colour)
            add_run(text_frame(slide, FOOTER).paragraphs[0], Run(footer), FOOTER_SIZE, SOFT)
            _number(slide)
            if logo:
                _add_logo(slide, logo, document.logo_alt)
    properties = presentation.core_properties
    properties.title = document.title[:LONGEST_PROPERTY]
    properties.author = properties.last_modified_by = about.brand or ""
    properties.comments = document.subtitle
    properties.identifier = brief.fingerprint
    properties.created = properties.modified = MADE_AT
    return _saved(presentation), notices


def _only_layout(presentation: Any, colour: str) -> Any:
    """Make python-pptx's master 16:9, style its title so that slides added later match, and return its one layout."""
    presentation.slide_width = Pt(WIDTH)
    presentation.slide_height = Pt(HEIGHT)
    presentation.element.sldSz.attrib.pop("type", None)
    for layout in list(presentation.slide_layouts):
        if layout.name != TITLE_ONLY:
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
    return presentation.slide_layouts[0]


def _title(slide: Any, title: str) -> None:
    slide.shapes.title.text = title
    if len(title) > LONG_TITLE:
        slide.shapes.title.text_frame.paragraphs[0].runs[0].font.size = Pt(0.7 * TITLE_SIZE)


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


def _add_logo(slide: Any, logo: bytes, alt: str) -> None:
    with Image.open(io.BytesIO(logo)) as image:
        scale = min(LOGO.width / image.width, LOGO.height / image.height)
        width = scale * image.width
    picture = slide.shapes.add_picture(io.BytesIO(logo), Pt(LOGO.left + LOGO.width - width), Pt(LOGO.top), Pt(width))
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
