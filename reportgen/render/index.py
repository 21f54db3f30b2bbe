"""The page that compares the groups' briefs."""

from collections.abc import Mapping

from markupsafe import Markup

from reportgen.brief.brief import formats_for
from reportgen.brief.figures import Figures
from reportgen.render.pages import render_template, web_fonts
from reportgen.render.printed import Printed


def render_index(
    briefs: Mapping[str, Figures], failures: Mapping[str, str], by: str, file: str, templates: Mapping[str, str]
) -> bytes:
    """`briefs` are keyed by folder, and each row links to `file` in its folder."""
    about = next(iter(briefs.values())).about
    context = {
        "about": about,
        "fmt": formats_for(about),
        "by": by,
        "file": file,
        "failures": failures,
        "groups": [
            {"folder": folder, "figures": figures, "printed": Printed(figures)} for folder, figures in briefs.items()
        ],
        "style": web_fonts() + Markup(render_template("style.css", templates, {"about": about})),
    }
    return render_template("index.html", templates, context).encode()
