"""This module makes a brief's files in memory. Each writer is imported only when its format is asked for."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from reportgen.problems import ConfigError, Place, Problem, suggest
from reportgen.stack_room import with_stack_room

if TYPE_CHECKING:
    from reportgen.schema.brief import Brief

USUAL_FORMATS = ("html", "pdf", "xlsx", "json")
FORMATS = (*USUAL_FORMATS, "pptx")
PAGED = ("html", "pdf")


@dataclass
class Outputs:
    files: dict[str, bytes] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    missing: list[Problem] = field(default_factory=list)  # why this machine could not make a file

    def __or__(self, other: "Outputs") -> "Outputs":
        return Outputs(self.files | other.files, self.notices + other.notices, self.missing + other.missing)


def parse_formats(formats: str | Iterable[str]) -> list[str]:
    names = [name.strip(" .").lower() for name in (formats.split(",") if isinstance(formats, str) else formats)]
    for name in names or [""]:
        if name not in FORMATS:
            suggestion = suggest(name, FORMATS, "formats")
            raise ConfigError(Problem("unknown_format", Place(key=("format",)), name=name, suggestion=suggestion))
    return [name for name in FORMATS if name in names]


@with_stack_room
def render(brief: "Brief", formats: list[str]) -> Outputs:
    outputs = Outputs()
    if set(PAGED) & set(formats):
        from reportgen.render.html.pages import Pages

        pages = Pages.of(brief)
        if "html" in formats:
            outputs.files["brief.html"] = pages.html().encode()
        if "pdf" in formats:
            from reportgen.render.pdf.engines import NoEngine, render_pdf

            try:
                outputs.files["brief.pdf"], outputs.notices = render_pdf(brief, pages)
            except NoEngine as error:
                outputs.missing += error.problems
    if "xlsx" in formats:
        from reportgen.render.xlsx import render_workbook

        outputs.files["brief.xlsx"] = render_workbook(brief)
    if "json" in formats:
        outputs.files["brief.json"] = brief.json
    if "pptx" in formats:
        from reportgen.render.slides.deck_file import render_slides

        outputs.files["brief.pptx"], notices = render_slides(brief)
        outputs.notices += notices
    if outputs.files:
        outputs.files |= brief.summed_rows
    return outputs


def prepare(formats: list[str]) -> None:
    """Load what `render` will need, while the data is still being read and fitted."""
    if set(PAGED) & set(formats):
        from reportgen.render.html import pages

        pages.prepare()
    if "pdf" in formats:
        from reportgen.render.pdf import engines

        engines.prepare()
