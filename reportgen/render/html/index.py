"""This module lays out the page that compares the groups' briefs."""

from collections.abc import Mapping
from urllib.parse import quote

from markupsafe import Markup

from reportgen.document.context import Context
from reportgen.document.index import make_index, natural_order
from reportgen.render.html.pages import render_template, stylesheet, web_fonts
from reportgen.schema.figures import Figures


def render_index(
    briefs: Mapping[str, Figures], failures: Mapping[str, str], by: str, file: str, templates: Mapping[str, str]
) -> bytes:
    """Return index.html. `briefs` are keyed by folder, and each row links to `file` in its folder."""
    contexts = {folder: Context(figures) for folder, figures in sorted(briefs.items(), key=_by_group)}
    first = next(iter(contexts.values()))
    names = {
        "index": make_index({f"{quote(folder)}/{file}": each for folder, each in contexts.items()}, failures, by),
        "about": first.figures.about,
        "fmt": first.fmt,
        "by": by,
        "file": file,
        "failures": failures,
        "groups": [
            {"folder": folder, "figures": each.figures, "printed": each.printed} for folder, each in contexts.items()
        ],
        "style": web_fonts() + Markup(stylesheet(first.figures.about, templates)),
        "for_pdf": False,
        "what_if": "",
    }
    return render_template("index.html", templates, names).encode()


def _by_group(entry: tuple[str, Figures]) -> list[str | int]:
    return natural_order(entry[1].about.group or "")
