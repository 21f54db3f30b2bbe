"""The brief as HTML, from the templates, in Jinja's sandbox."""

import base64
import re
import traceback
from collections.abc import Mapping
from functools import cache, lru_cache, partial
from typing import Any

from babel import Locale
from jinja2 import ChoiceLoader, DictLoader, FileSystemLoader, StrictUndefined, TemplateNotFound
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.brief.brief import Brief, Detail, Look, formats_for
from reportgen.brief.figures import Figures
from reportgen.errors import ConfigError, Problem
from reportgen.formats import Formats, counted, listing
from reportgen.render.canvas import Canvas, width_of
from reportgen.render.charts import Charts
from reportgen.render.headline import headline
from reportgen.render.palette import channel_colours
from reportgen.render.printed import Printed
from reportgen.resources import shipped

FONTS = {400: "SourceSans3-Regular.ttf", 600: "SourceSans3-Semibold.ttf"}


@lru_cache(maxsize=4)
def environment(overrides: tuple[tuple[str, str], ...]) -> ImmutableSandboxedEnvironment:
    jinja = ImmutableSandboxedEnvironment(
        loader=ChoiceLoader([DictLoader(dict(overrides)), FileSystemLoader(shipped("templates"))]),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters |= {"listing": listing, "counted": counted}
    return jinja


@cache
def web_fonts() -> Markup:
    """The fonts as data URLs, so that the page makes no request."""
    rule = '@font-face {{ font-family: "Source Sans 3"; font-weight: {}; src: url(data:font/woff2;base64,{}); }}'
    files = {weight: (shipped("templates") / "fonts" / f"{name}.woff2").read_bytes() for weight, name in FONTS.items()}
    return Markup("\n".join(rule.format(weight, base64.b64encode(file).decode()) for weight, file in files.items()))


def prepare() -> None:
    """Do the work that needs no brief."""
    jinja = environment(())
    for name in jinja.list_templates(["html", "css"]):
        jinja.get_template(name)
    Canvas(1, 1).svg()
    width_of("0")
    web_fonts()
    Formats(None, "USD", "", None).money(0)


def render_template(name: str, overrides: Mapping[str, str], context: Mapping[str, Any]) -> str:
    try:
        return environment(tuple(overrides.items())).get_template(name).render(context)
    except Exception as error:
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename in ("<template>", "<unknown>")
        ]
        if not overrides or not frames:
            raise
        where = f"{getattr(error, 'name', None) or 'your templates'}, line {frames[-1].lineno}"
        found = (
            f"There is no template {error}." if isinstance(error, TemplateNotFound) else f"{str(error).rstrip('.')}."
        )
        raise ConfigError(
            Problem(where, found, f"Check {listing(overrides, joiner='or')} under `templates`.")
        ) from None


class Pages:
    """One brief's HTML. The browser's and the PDF's differ only in how charts, fonts and styles are included."""

    def __init__(self, figures: Figures, fingerprint: str, look: Look, detail: Detail | None = None) -> None:
        printed = Printed(figures)
        self._overrides, self._charts = look.templates, Charts(figures, printed, detail)
        self._context = {
            **vars(figures),
            "fmt": formats_for(figures.about),
            "printed": printed,
            "headline": headline(figures),
            "fingerprint": fingerprint,
            "country_name": Locale("en").territories.get(figures.model.country or ""),
            "logo": look.logo,
            "colours": channel_colours(list(figures.channels)),
        }

    @classmethod
    def of(cls, brief: Brief) -> "Pages":
        return cls(brief.figures, brief.fingerprint, brief.look, brief.detail)

    def stylesheet(self) -> str:
        return render_template("style.css", self._overrides, {"about": self._context["about"]})

    def html(self, for_pdf: bool = False, squeeze: int = 0) -> str:
        """`squeeze` sets page 1 tighter, by steps."""
        style = "" if for_pdf else web_fonts() + Markup(self.stylesheet())
        placing = {"chart": partial(self._charts.place, for_pdf), "style": style, "squeeze": squeeze}
        return re.sub(r"\n\s+", "\n", render_template("brief.html", self._overrides, self._context | placing))
