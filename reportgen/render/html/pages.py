"""This module fills the templates with the document, in Jinja's sandbox, to give the brief's HTML."""

import base64
import re
import string
import traceback
from collections.abc import Collection, Mapping
from functools import cache, lru_cache, partial
from typing import Any

from jinja2 import ChoiceLoader, DictLoader, FileSystemLoader, StrictUndefined, TemplateError, TemplateNotFound, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from reportgen.config.presentation import Brand
from reportgen.document.context import Context
from reportgen.document.document import make_document
from reportgen.document.trust import country_name
from reportgen.formats import Formats, counted, listing
from reportgen.problems import ConfigError, Place, Problem, suggest
from reportgen.render.charts.canvas import Canvas, width_of
from reportgen.render.charts.svg import Charts
from reportgen.render.column_widths import column_shares
from reportgen.render.html.columns import column_runs, columns_of
from reportgen.render.html.page_one import estimate_fit
from reportgen.render.html.room import is_broad, is_short, is_small
from reportgen.render.html.what_if import SCRIPT_HASH, sliders_template, what_if_section
from reportgen.resources import shipped
from reportgen.schema.brief import Brief, Look
from reportgen.schema.figures import About, Figures
from reportgen.schema.stored import adapter
from reportgen.wording import LANGUAGE, load_all, say

FONTS = {400: "SourceSans3-Regular.ttf", 600: "SourceSans3-Semibold.ttf"}
WHAT_IF = Markup("<!-- what if -->")
ROOTS = ("brief.html", "index.html", "style.css")
DECISION_END = "decision-end"  # the id of the element that must fall on page 1
BOX = "□"  # the bundled font has it
SVG_DATA = re.compile(r'(?<=src="data:image/svg\+xml;base64,)[A-Za-z0-9+/=]+')
RUNS_ON = 3  # the `squeeze` of a decision that takes more than a page
UNBROKEN = re.compile(r"[−+][^\s\d<&]{1,4}\xa0?\d[\d,.]*|\d{4}-Q\d")  # a signed amount, or a quarter such as 2026-Q3


@lru_cache(maxsize=4)
def environment(overrides: tuple[tuple[str, str], ...]) -> ImmutableSandboxedEnvironment:
    jinja = ImmutableSandboxedEnvironment(
        loader=ChoiceLoader([DictLoader(dict(overrides)), FileSystemLoader(shipped("templates"))]),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters |= {"listing": listing, "counted": counted, "unbroken": _unbroken}
    helpers = (column_runs, column_shares, columns_of, is_broad, is_short, is_small, say, zip)
    jinja.globals |= {helper.__name__: helper for helper in helpers}
    jinja.globals |= {"language": LANGUAGE}
    return jinja


def _unbroken(text: str) -> Markup:
    """Return the text escaped, and marked up so that no line breaks inside a signed amount or a quarter's name."""
    return Markup(UNBROKEN.sub(r'<span class="whole">\g<0></span>', str(escape(text))))


@cache
def web_fonts() -> Markup:
    """Return CSS that embeds the fonts as data URLs, so that the page makes no request."""
    rule = '@font-face {{ font-family: "Source Sans 3"; font-weight: {}; src: url(data:font/woff2;base64,{}); }}'
    files = {weight: (shipped("templates") / "fonts" / f"{name}.woff2").read_bytes() for weight, name in FONTS.items()}
    return Markup("\n".join(rule.format(weight, base64.b64encode(file).decode()) for weight, file in files.items()))


def prepare() -> None:
    """Fill the caches that do not depend on a brief, so that the first page is not slower than the rest."""
    jinja = environment(())
    for name in jinja.list_templates(["html", "css"]):
        jinja.get_template(name)
    Canvas(1, 1).svg()
    width_of(string.digits + string.ascii_lowercase)
    sliders_template()
    load_all()
    web_fonts()
    adapter()
    Formats(None, "USD", "", None).money(0)


def render_template(name: str, overrides: Mapping[str, str], context: Mapping[str, Any]) -> str:
    jinja = environment(tuple(overrides.items()))
    try:
        text = jinja.get_template(name).render(context)
        unused = _unused(jinja, overrides) if overrides else []
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename in ("<template>", "<unknown>")]
        if not overrides or not (lines or isinstance(error, TemplateError)):
            raise
        place = Place(getattr(error, "name", None) or "your templates", lines[-1] if lines else None)
        code = "template_failed.missing" if isinstance(error, TemplateNotFound) else "template_failed"
        reason = str(error).rstrip(".")
        raise ConfigError(Problem(code, place, name=place.file, reason=reason, names=list(overrides))) from None
    if unused:
        built_in = environment(()).list_templates(["html", "css"])
        hint = "" if unused[0] in built_in else suggest(unused[0], built_in, "built-in templates")
        raise ConfigError(Problem("template_unused", Place(key=("templates",)), name=unused[0], suggestion=hint))
    return text


def _unused(jinja: ImmutableSandboxedEnvironment, overrides: Mapping[str, str]) -> list[str]:
    """Return the team's files that no template includes, or none if some template computes the name to include."""
    assert jinja.loader
    known = jinja.list_templates()
    reached = list(ROOTS)
    for name in reached:
        source = jinja.loader.get_source(jinja, name)[0]
        for included in meta.find_referenced_templates(jinja.parse(source, name)):
            if included is None:
                return []
            if included in known and included not in reached:
                reached.append(included)
    return [name for name in overrides if name not in reached]


def stylesheet(about: About | Brand, overrides: Mapping[str, str], for_screen: bool = True) -> str:
    return render_template("style.css", overrides, {"about": about, "for_screen": for_screen})


def _with_boxes(page: str, letters: Collection[str]) -> str:
    """Return the page with a box in place of each of these letters, which no font has, in its SVG pictures too."""

    def in_picture(encoded: re.Match[str]) -> str:
        svg = base64.b64decode(encoded[0])
        for letter in letters:
            svg = svg.replace(letter.encode(), f"&#{ord(BOX)};".encode())
        return base64.b64encode(svg).decode()

    return SVG_DATA.sub(in_picture, page).translate(dict.fromkeys(map(ord, letters), BOX))


class Pages:
    """This class writes one brief's HTML, for a browser or a PDF. The two differ in how they include charts and CSS."""

    def __init__(self, figures: Figures, fingerprint: str, look: Look, brief: Brief | None = None) -> None:
        """Without `brief`, as when a PDF is verified, the charts that need rows of data are left out."""
        context = Context(figures, brief.detail if brief else None)
        self._brief = brief
        self._document = make_document(context, fingerprint)
        self._about = figures.about
        self._overrides = look.templates
        self._charts = Charts()
        self._fit = estimate_fit(self._document, figures.about)
        self._names = {
            **vars(figures),
            "document": self._document,
            "fmt": context.fmt,
            "printed": context.printed,
            "headline": self._document.decision.request,
            "fingerprint": fingerprint,
            "country_name": country_name(context),
            "logo": look.logo,
            "colours": context.colours,
        }

    @classmethod
    def of(cls, brief: Brief) -> "Pages":
        return cls(brief.figures, brief.fingerprint, brief.look, brief)

    def stylesheet(self) -> str:
        """Return the PDF's styles."""
        return stylesheet(self._about, self._overrides, for_screen=False)

    def likely_squeeze(self) -> int:
        """Return a first guess at how tightly page 1 must be set to fit. Each wrong guess costs a whole layout."""
        return self._fit.squeeze

    def html(
        self,
        for_pdf: bool = False,
        squeeze: int | None = None,
        inline_charts: bool = False,
        boxed: Collection[str] = (),
    ) -> str:
        """Return the page. Each step of `squeeze` sets page 1 tighter, and the letters in `boxed` print as a box."""
        squeeze = self.likely_squeeze() if squeeze is None else squeeze
        placing = {
            "draw": partial(self._charts.place, for_pdf and not inline_charts),
            "style": "" if for_pdf else web_fonts() + Markup(stylesheet(self._about, self._overrides)),
            "squeeze": squeeze,
            "air": self._fit.air if squeeze == self._fit.squeeze else 0,
            "runs_on": squeeze == RUNS_ON,
            "for_pdf": for_pdf,
            "what_if": WHAT_IF if self._brief and not for_pdf and self._document.plan.topics else "",
            "script_hash": SCRIPT_HASH,
        }
        page = re.sub(r"\n\s+", "\n", render_template("brief.html", self._overrides, self._names | placing))
        if boxed:
            page = _with_boxes(page, boxed)
        # The sliders go in last, because their script must keep the spacing that its hash was taken of.
        if not self._brief or WHAT_IF not in page:
            return page
        return page.replace(WHAT_IF, what_if_section(self._brief))
