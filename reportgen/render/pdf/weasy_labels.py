"""This module has WeasyPrint set a chart's labels a whole line at a time.

It sets SVG's own <text> letter by letter, which leaves Arabic and Indic letters unjoined and takes a tenth of a brief's
time. So the charts use an element of their own, and any other SVG is drawn as before.
"""

from math import inf
from typing import Any

from weasyprint.css.properties import INITIAL_VALUES
from weasyprint.draw.text import draw_emojis, draw_first_line
from weasyprint.matrix import Matrix
from weasyprint.svg import TAGS
from weasyprint.svg.text import Style, TextBox
from weasyprint.svg.utils import color
from weasyprint.text.line_break import split_first_line

from reportgen.render.charts.svg import LABEL

ANCHORS = {"start": 0, "middle": 0.5, "end": 1}  # the share of a label's width that lies left of its x


def register() -> None:
    TAGS[LABEL] = _draw_label


def _draw_label(svg: Any, node: Any, font_size: float) -> None:
    if not node.text:
        return
    style = Style(INITIAL_VALUES)
    style.font_config = svg.font_config
    style["font_family"] = [node.get("font-family")]
    style["font_weight"] = int(node.get("font-weight", 400))
    style["font_size"] = font_size
    style["font_variant_ligatures"] = ("no-common-ligatures",)
    layout, _, _, width, _, baseline = split_first_line(node.text, style, svg.context, inf, 0)
    x = float(node.get("x")) - ANCHORS[node.get("text-anchor", "start")] * width
    y = float(node.get("y"))
    box = TextBox(layout, style)
    box.baseline = baseline

    layout.reactivate(style)
    svg.stream.set_color(color(node.get("fill", "black")))
    svg.stream.begin_text()
    emojis = draw_first_line(svg.stream, box, "none", "none", Matrix(d=-1, e=x, f=y))
    svg.stream.end_text()
    draw_emojis(svg.stream, style, x, y, emojis)
