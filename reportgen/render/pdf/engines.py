"""The brief as a PDF that carries its own figures and wording: by WeasyPrint, or without Pango by a browser."""

import io
import sys
from dataclasses import replace

from reportgen.archive.attachments import opened
from reportgen.errors import OutputError
from reportgen.render.html.pages import Pages
from reportgen.render.pdf import weasy_pdf
from reportgen.render.pdf.browser import BrowserFailed
from reportgen.schema.brief import Brief

LOGO_PAGE = """<style>
@page {{ size: 200pt 40pt; margin: 0 }}
img {{ position: absolute; top: 0; left: 0; width: 200pt; height: 40pt; object-fit: contain; object-position: right }}
</style><img src="{url}">"""
LOGO_SCALE = 4  # pixels to a point
INSTALL_PANGO = {
    "darwin": "Or run `brew install pango`, and set DYLD_FALLBACK_LIBRARY_PATH to Homebrew's lib folder.",
    "win32": "Or install MSYS2 from msys2.org, and in its shell run `pacman -S mingw-w64-ucrt-x86_64-pango`.",
    "linux": "Or run `sudo apt install libpangoft2-1.0-0 libharfbuzz-subset0`, or on Fedora `sudo dnf install pango`.",
}


class NoEngine(OutputError):
    """Nothing on this machine can print a PDF. The other formats do not need that."""


def prepare() -> None:
    """Do the work that needs no brief."""
    if weasy_pdf.can_load():
        weasy_pdf.prepare()


def render_pdf(brief: Brief, pages: Pages) -> tuple[bytes, list[str]]:
    """The file, and what its maker should be told about it."""
    if weasy_pdf.can_load():
        return weasy_pdf.render(brief, pages)
    from reportgen.render.pdf import browser_pdf

    try:
        return browser_pdf.render(brief, pages)
    except BrowserFailed as error:
        (problem,) = error.problems
        pango = INSTALL_PANGO.get(sys.platform, INSTALL_PANGO["linux"])
        raise NoEngine(replace(problem, fix=f"{problem.fix} {pango}")) from None


def as_png(svg_url: str) -> bytes:
    """An SVG logo as a picture, for the slides."""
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
