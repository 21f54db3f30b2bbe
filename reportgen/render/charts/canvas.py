"""This module is a thin drawing surface over matplotlib that gives small SVG with real text.

Paths and text go straight to the SVG renderer, in points. A small scatter took 8 times as long through Axes and savefig
(12 ms against 1.5), which over the 30 charts of a dated brief would make a batch 30% slower.
"""

import io
import warnings
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any
from xml.etree import ElementTree

import numpy as np

from reportgen.arrays import Array
from reportgen.document.palette import SOFT
from reportgen.render.charts.backend_setting import any_backend
from reportgen.resources import shipped

with any_backend():
    import matplotlib
    from matplotlib.backends.backend_svg import RendererSVG
    from matplotlib.colors import to_rgba
    from matplotlib.font_manager import FontProperties, fontManager
    from matplotlib.path import Path
    from matplotlib.text import Text
    from matplotlib.textpath import text_to_path
    from matplotlib.ticker import MaxNLocator
    from matplotlib.transforms import IdentityTransform

FONT = "Source Sans 3"
SIZE = 7.5
MOST_DOTS = 400
CHARTS_KEPT = 200  # a brief that is rebuilt with another margin or plan redraws only the charts that changed
DASHES = (3, 2)  # in line widths
SVG = "{http://www.w3.org/2000/svg}"
SETTINGS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "reportgen",
    "path.simplify": False,
    "path.sketch": None,
    "path.effects": [],
}


@cache
def _font(bold: bool) -> FontProperties:
    file = shipped("templates") / "fonts" / f"SourceSans3-{'Semibold' if bold else 'Regular'}.ttf"
    fontManager.addfont(file)
    return FontProperties(family=[FONT], style="normal", weight=600 if bold else 400, size=SIZE, fname=file)


@cache
def _letter_width(letter: str) -> float:
    if ord(letter) >= 0x2E80:  # CJK and emoji come from a system font, and are about square
        return SIZE * 1.1
    with warnings.catch_warnings(action="ignore"):
        # The letter is measured between two bars, since a space alone has no ink.
        framed, frame = (
            text_to_path.get_text_width_height_descent(t, _font(False), False)[0] for t in (f"|{letter}|", "||")
        )
    return float(framed - frame)


def width_of(text: str) -> float:
    return sum(map(_letter_width, text))


def fit(text: str, room: float) -> str:
    """Return the text cut to `room` points. It is cut in the middle, since long names tend to differ at their ends."""
    shown, keep = text, len(text) // 2
    while width_of(shown) > room and keep > 1:
        keep -= 1
        shown = f"{text[:keep].rstrip()}…{text[-keep:].lstrip()}"
    return shown


@dataclass(frozen=True)
class Scale:
    """A scale maps data from `low` to `high` onto points from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, values: Any) -> Any:
        share = (np.asarray(values, float) - self.low) / ((self.high - self.low) or 1)
        return self.start + share * (self.end - self.start)


def ticks_for(values: Array, count: int) -> list[float]:
    """Return about `count` round values that span the data."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    locator = MaxNLocator(count, steps=[1, 2, 2.5, 5, 10], min_n_ticks=2)
    ticks = locator.tick_values(low, high if high > low else low + max(abs(low), 1))
    return [float(f"{tick:.12g}") if abs(tick) > 1e-9 * abs(ticks[-1] - ticks[0]) else 0.0 for tick in ticks]


@dataclass(frozen=True)
class _Label:
    x: float
    baseline: float
    text: str
    align: str
    colour: str
    bold: bool

    def draw(self, renderer: RendererSVG) -> None:
        # SVG anchors text itself, so the measuring that Text.draw does would be wasted.
        anchor = copy(_anchor(self.align))
        anchor.set_position((self.x, self.baseline))
        pen = renderer.new_gc()
        pen.set_foreground(self.colour)
        renderer.draw_text(pen, self.x, renderer.height - self.baseline, self.text, _font(self.bold), 0, mtext=anchor)


@dataclass(frozen=True)
class _Stroke:
    vertices: bytes  # of an array of points by (x, y); as bytes, a stroke can be the key of a cache
    starts: tuple[int, ...]  # the position of each piece's first point
    colour: str
    width: float  # zero for a filled shape
    dashed: bool
    cap: Any

    def draw(self, renderer: RendererSVG) -> None:
        vertices = np.frombuffer(self.vertices).reshape(-1, 2)
        codes = np.full(len(vertices), Path.LINETO)
        codes[list(self.starts)] = Path.MOVETO
        pen = renderer.new_gc()
        pen.set_foreground(self.colour)
        pen.set_linewidth(self.width)
        pen.set_capstyle(self.cap)
        pen.set_snap(False)
        pen.set_dashes(0, np.multiply(DASHES, self.width) if self.dashed else None)
        renderer.draw_path(
            pen, Path(vertices, codes), IdentityTransform(), None if self.width else to_rgba(self.colour)
        )


class Canvas:
    """A canvas collects strokes, measured in points from its bottom left corner, and writes them as SVG."""

    def __init__(self, width: float, height: float) -> None:
        self.width = width
        self.height = height
        self._marks: list[_Label | _Stroke] = []

    def text(self, x: float, y: float, text: str, align: str = "left", colour: str = SOFT, bold: bool = False) -> None:
        """Write one line of text, centred vertically on `y`."""
        self._marks.append(_Label(float(x), float(y) - 0.32 * SIZE, text, align, colour, bold))

    def _path(
        self, pieces: Sequence[Any] | Array, colour: str, width: float, dashed: bool = False, cap: Any = "butt"
    ) -> None:
        """Draw each piece, an array of points by (x, y), as a line. With a `width` of zero it is filled instead."""
        vertices = np.round(np.concatenate(pieces), 1).astype(float)
        starts = tuple(accumulate(map(len, pieces[:-1]), initial=0))
        self._marks.append(_Stroke(vertices.tobytes(), starts, colour, width, dashed, cap))

    def lines(self, pieces: Sequence[Any], colour: str, width: float = 0.5, dashed: bool = False) -> None:
        if len(pieces):
            self._path(pieces, colour, width, dashed)

    def areas(self, pieces: Sequence[Any], colour: str) -> None:
        if len(pieces):
            self._path(pieces, colour, width=0)

    def box(self, left: float, bottom: float, right: float, top: float, colour: str) -> None:
        self.areas([[(left, bottom), (right, bottom), (right, top), (left, top)]], colour)

    def dots(self, x: Any, y: Any, colour: str, size: float = 2.6) -> None:
        """Draw dots as one round-capped path. Overlapping dots are drawn once, which keeps the file small."""
        points, cell = np.column_stack([np.ravel(x), np.ravel(y)]), 0.2
        while True:
            cells = np.round(points / cell)
            _, first = np.unique(cells[:, 0] * 1e6 + cells[:, 1], return_index=True)
            if len(first) <= MOST_DOTS:
                break
            cell *= 1.5 if cell > 1 else 8
        shown = cells[first] * cell if cell < 1 else points[first]
        self._path(np.stack([shown, np.add(shown, (0.1, 0))], axis=1), colour, size, cap="round")

    def svg(self) -> str:
        """Return the paths and text alone, because ids and shared styles would clash between charts on one page."""
        return _svg(self.width, self.height, tuple(self._marks))


@lru_cache(maxsize=CHARTS_KEPT)
def _svg(width: float, height: float, marks: tuple[_Label | _Stroke, ...]) -> str:
    markup = io.StringIO()
    with matplotlib.rc_context(SETTINGS):
        renderer = RendererSVG(width, height, markup, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        for mark in marks:
            mark.draw(renderer)
        renderer.finalize()
    nodes = ElementTree.fromstring(markup.getvalue()).iter()
    return "".join(_lean(node) for node in nodes if node.tag in (f"{SVG}path", f"{SVG}text"))


@cache
def _anchor(align: str) -> Text:
    return Text(ha=align, rotation_mode="anchor", parse_math=False, usetex=False)


def _lean(node: ElementTree.Element) -> str:
    """Return the element's markup with its styles as attributes, which WeasyPrint reads much faster."""
    style = dict(rule.strip().split(": ", 1) for rule in node.attrib.pop("style", "").split(";") if rule.strip())
    node.attrib.pop("transform", None)
    node.attrib |= {name: value for name, value in style.items() if name not in ("font-family", "font-size")}
    node.attrib = {name: " ".join(value.split()) for name, value in node.attrib.items()}
    node.tag, node.tail = node.tag.removeprefix(SVG), None
    return ElementTree.tostring(node, encoding="unicode")
