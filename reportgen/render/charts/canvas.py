"""This module is a thin drawing surface over matplotlib that gives small SVG with real text.

Paths go straight to the SVG renderer, in points. A small scatter took 8 times as long through Axes and savefig
(12 ms against 1.5), which over the 30 charts of a dated brief would make a batch 30% slower.
"""

import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from html import escape
from itertools import accumulate
from typing import Any

import numpy as np

from reportgen.arrays import Array
from reportgen.document.palette import SOFT
from reportgen.render.charts.backend_setting import any_backend
from reportgen.resources import shipped

with any_backend():
    from matplotlib.backends.backend_svg import RendererSVG
    from matplotlib.colors import to_rgba
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path
    from matplotlib.ticker import MaxNLocator
    from matplotlib.transforms import IdentityTransform

FONT = "Source Sans 3"
SIZE = 7.5
MOST_DOTS = 400
SAME_DOT = 1.1  # points; dots that are closer than this print as one blot
CHARTS_KEPT = 200  # a brief that is rebuilt with another margin or plan redraws only the charts that changed
DASHES = (3, 2)  # in line widths
ANCHORS = {"left": "", "center": ' text-anchor="middle"', "right": ' text-anchor="end"'}
LEVEL_LINE = re.compile(r"( [-\d.]+)L([-\d.]+)\1(?![\d.])")  # a step of a path that keeps its y, as each dot does
PATH = re.compile(r'<path d="([^"]*)"(?: style="([^"]*)")?/>')


@cache
def _font() -> FontProperties:
    return FontProperties(size=SIZE, fname=shipped("templates") / "fonts" / "SourceSans3-Regular.ttf")


@cache
def _letter_width(letter: str) -> float:
    if ord(letter) >= 0x2E80:  # CJK and emoji come from a system font, and are about square
        return SIZE * 1.1
    with warnings.catch_warnings(action="ignore"):
        # The letter is measured between two bars, since a space alone has no ink.
        return _ink_width(f"|{letter}|") - _ink_width("||")


@cache
def _ink_width(text: str) -> float:
    return float(text_to_path.get_text_width_height_descent(text, _font(), False)[0])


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
        path = Path(vertices, codes)
        path.should_simplify = False  # whatever the caller's own matplotlib settings say
        renderer.draw_path(pen, path, IdentityTransform(), None if self.width else to_rgba(self.colour))


class Canvas:
    """A canvas collects strokes, measured in points from its bottom left corner, and writes them as SVG."""

    def __init__(self, width: float, height: float) -> None:
        self.width = width
        self.height = height
        self._strokes: list[_Stroke] = []
        self._labels: list[str] = []

    def text(self, x: float, y: float, text: str, align: str = "left", colour: str = SOFT, bold: bool = False) -> None:
        """Write one line of text, centred vertically on `y`."""
        place = f'x="{x:.1f}" y="{self.height - y + 0.32 * SIZE:.1f}"{ANCHORS[align]}'
        look = (f' fill="{colour}"' if colour != SOFT else "") + (' font-weight="600"' if bold else "")
        self._labels.append(f"<text {place}{look}>{escape(text)}</text>")

    def _path(
        self, pieces: Sequence[Any] | Array, colour: str, width: float, dashed: bool = False, cap: Any = "butt"
    ) -> None:
        """Draw each piece, an array of points by (x, y), as a line. With a `width` of zero it is filled instead."""
        vertices = np.round(np.concatenate(pieces), 1).astype(float)
        starts = tuple(accumulate(map(len, pieces[:-1]), initial=0))
        self._strokes.append(_Stroke(vertices.tobytes(), starts, colour, width, dashed, cap))

    def lines(self, pieces: Sequence[Any], colour: str, width: float = 0.5, dashed: bool = False) -> None:
        if len(pieces):
            self._path(pieces, colour, width, dashed)

    def areas(self, pieces: Sequence[Any], colour: str) -> None:
        if len(pieces):
            self._path(pieces, colour, width=0)

    def box(self, left: float, bottom: float, right: float, top: float, colour: str) -> None:
        self.areas([[(left, bottom), (right, bottom), (right, top), (left, top)]], colour)

    def dots(self, x: Any, y: Any, colour: str, size: float = 2.6) -> None:
        """Draw dots as one round-capped path. Of the dots in one small square only the first is drawn."""
        points = np.column_stack([np.ravel(x), np.ravel(y)])
        square = SAME_DOT
        while True:
            squares = np.round(points / square)
            _, first = np.unique(squares[:, 0] * 1e6 + squares[:, 1], return_index=True)
            if len(first) <= MOST_DOTS:
                break
            square *= 1.5
        shown = points[first]
        self._path(np.stack([shown, np.add(shown, (0.1, 0))], axis=1), colour, size, cap="round")

    def svg(self) -> str:
        """Return the paths and text alone, because ids and shared styles would clash between charts on one page."""
        return _paths(self.width, self.height, tuple(self._strokes)) + "".join(self._labels)


@lru_cache(maxsize=CHARTS_KEPT)
def _paths(width: float, height: float, strokes: tuple[_Stroke, ...]) -> str:
    markup = io.StringIO()
    renderer = RendererSVG(width, height, markup, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    for stroke in strokes:
        stroke.draw(renderer)
    renderer.finalize()
    return "".join(_lean(*path) for path in PATH.findall(markup.getvalue()))


def _lean(outline: str, style: str) -> str:
    """Return a path with no spare spaces, and with its styles as attributes, which WeasyPrint reads much faster."""
    outline = outline.replace(" \n", "").replace("M ", "M").replace("L ", "L")
    outline = LEVEL_LINE.sub(r"\1H\2", outline)
    rules = (rule.partition(": ") for rule in (style or "fill: black").split("; "))
    attributes = "".join(f' {name}="{value}"' for name, _, value in rules)
    return f'<path d="{outline}"{attributes}/>'
