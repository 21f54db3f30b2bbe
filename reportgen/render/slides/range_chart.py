"""This module draws ranges as a scatter chart, the only kind in PowerPoint that can also show a break-even line."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import Any

from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_MARKER_STYLE, XL_TICK_MARK
from pptx.enum.dml import MSO_LINE
from pptx.util import Pt

from reportgen.document.blocks import Run
from reportgen.document.deck import RangesPart
from reportgen.document.palette import INK, tint
from reportgen.render.slides.chart_parts import (
    SIZE,
    ScatterData,
    label_point,
    new_chart,
    set_layout,
    shortened,
    style_scale,
)
from reportgen.render.slides.style import LETTER, Box, rgb
from reportgen.wording import say

MOST_TICKS = 8
MARGIN = 24  # points beside the longest label
THICKNESS = 6
DOT = 15
UNCLEAR_TINT = 0.4


def add_ranges(slide: Any, chart: RangesPart, box: Box) -> Any:
    """Add a row for each range, with its name on the left of the plot and its figures on the right."""
    count = len(chart.spans)
    heights = range(count, 0, -1)
    low, high, step = _scale([0, chart.threshold or 0, *chart.reach])
    data = ScatterData()
    # The longest series goes first, because LibreOffice loses any series that comes before a longer one.
    _add_series(data, say("slides.names"), [(edge, height) for edge in (low, high) for height in heights])
    for span, height in zip(chart.spans, heights, strict=True):
        _add_series(data, span.name, [(end, height) for end in span.interval])
    estimates = [(span.estimate, y) for span, y in zip(chart.spans, heights, strict=True) if span.estimate is not None]
    _add_series(data, say("slides.estimates"), estimates)
    if chart.threshold:
        _add_series(data, chart.threshold_text, [(chart.threshold, 0.4), (chart.threshold, count + 0.6)])
    frame = new_chart(slide, XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS, data, box)

    labels, *series = frame.chart.plots[0].series
    for drawn, span in zip(series, chart.spans, strict=False):
        drawn.format.line.width = Pt(THICKNESS)
        drawn.format.line.color.rgb = rgb(tint(span.colour, UNCLEAR_TINT if span.estimate is None else 1))
    dots, *threshold = series[count:]
    _label_rows(frame.chart, labels, chart, box)
    _draw_dots(dots)
    for line in threshold:
        line.format.line.width = Pt(1.5)
        line.format.line.color.rgb = rgb(INK)
        line.format.line.dash_style = MSO_LINE.DASH
        label_point(line.points[1], Run(chart.threshold_text, bold=True), XL_LABEL_POSITION.ABOVE)

    across, down = frame.chart.category_axis, frame.chart.value_axis
    across.minimum_scale, across.maximum_scale, across.major_unit = low, high, step
    across.major_tick_mark = XL_TICK_MARK.NONE
    style_scale(across, max(high, -low))
    down.minimum_scale, down.maximum_scale = 0.4, count + 0.6
    down.has_major_gridlines = down.visible = False
    return frame


def _scale(values: list[float]) -> tuple[float, float, float]:
    """Return an axis's two ends and its step, which is 1, 2 or 5 times a power of ten."""
    least = (max(values) - min(values) or 1) / MOST_TICKS
    power = 10.0 ** floor(log10(least))
    step = next(multiple * power for multiple in (1, 2, 5, 10) if multiple * power >= least)
    return floor(min(values) / step) * step, max(ceil(max(values) / step), 1) * step, step


def _add_series(data: ScatterData, name: str, points: Sequence[tuple[float, float]]) -> None:
    series = data.add_series(name)
    for x, y in points:
        series.add_data_point(float(x), float(y))


def _label_rows(drawn: Any, series: Any, chart: RangesPart, box: Box) -> None:
    """Hang the names and figures on unseen points at the plot's edges, and leave room for them."""
    series.format.line.fill.background()
    names = [shortened(span.name) for span in chart.spans]
    texts = [span.text for span in chart.spans]
    for at, (name, text) in enumerate(zip(names, texts, strict=True)):
        label_point(series.points[at], Run(name, bold=True), XL_LABEL_POSITION.LEFT)
        label_point(series.points[len(names) + at], Run(text), XL_LABEL_POSITION.RIGHT)
    left, right = (
        round((MARGIN + 1.1 * LETTER * SIZE * max(map(len, each))) / box.width, 3) for each in (names, texts)
    )
    place = {"xMode": "edge", "yMode": "edge", "x": left, "y": 0.17, "w": round(1 - left - right, 3), "h": 0.74}
    set_layout(drawn.element.chart.plotArea, layoutTarget="inner", **place)


def _draw_dots(series: Any) -> None:
    series.format.line.fill.background()
    series.marker.style = XL_MARKER_STYLE.CIRCLE
    series.marker.size = DOT
    series.marker.format.fill.solid()
    series.marker.format.fill.fore_color.rgb = rgb(INK)
    series.marker.format.line.color.rgb = rgb("#ffffff")
