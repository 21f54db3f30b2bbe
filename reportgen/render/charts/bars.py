"""This module draws the charts that have one row for each name: waterfalls, splits and ranges."""

from itertools import pairwise

import numpy as np

from reportgen.document.chart_specs import Gauge, Ranges, Span, Splits, Waterfall
from reportgen.document.palette import BASE, INK, RULE, SOFT, tint
from reportgen.render.charts.canvas import Canvas, Scale, fit, ticks_for, width_of

THICKNESS = 0.33  # half a bar, as a share of the pitch
MOST_FOR_NAMES = 0.42  # of the width
GAUGE_HEIGHT = 11
FOOT = 15


def waterfall(chart: Waterfall, width: float) -> Canvas:
    """Draw the steps end to end, with their values in a column at the right that a reader can add up."""
    bars = (*chart.steps, chart.total)
    pitch = chart.pitch
    canvas = Canvas(width, round(pitch * len(bars) + 4))
    ends = np.cumsum([0, *(step.value for step in chart.steps)])
    left = min(max(width_of(bar.name) for bar in bars) + 10, MOST_FOR_NAMES * width)
    scale = Scale(min(ends), max(ends), left, width - max(width_of(bar.text) for bar in bars) - 12)
    spans = [*pairwise(ends), (0, ends[-1])]
    middles = [canvas.height - pitch * (at + 0.5) - 3 * (bar is chart.total) for at, bar in enumerate(bars)]
    joins = zip(scale(ends[1:]), pairwise(middles), strict=True)
    canvas.lines([[(x, above), (x, below)] for x, (above, below) in joins], BASE)
    canvas.lines([[(scale(0), 0), (scale(0), canvas.height)]], SOFT)
    for bar, span, y in zip(bars, spans, middles, strict=True):
        start, end = sorted(scale(span))
        canvas.box(start, y - THICKNESS * pitch, max(end, start + 0.6), y + THICKNESS * pitch, bar.colour)
        canvas.text(0, y, fit(bar.name, left - 8), colour=INK, bold=bar is chart.total)
        canvas.text(width - 1, y, bar.text, "right", INK, bold=bar is chart.total)
    canvas.lines([[(0, pitch + 2.5), (width, pitch + 2.5)]], SOFT)
    return canvas


def splits(chart: Splits, width: float) -> Canvas:
    bars = chart.increments
    canvas = Canvas(width, round(chart.pitch * len(bars)))
    left = max(width_of(bar.name) for bar in bars) + 6
    right = width - max(width_of(bar.text) for bar in bars) - 7
    scale = Scale(0, chart.base + max(bar.value for bar in bars), left, right)
    half = min(THICKNESS * chart.pitch, 7)
    middles = [canvas.height - chart.pitch * (at + 0.5) for at in range(len(bars))]
    canvas.lines([[(left, y), (scale(chart.base), y)] for y in middles], BASE, width=2 * half)
    for bar, y in zip(bars, middles, strict=True):
        end = scale(chart.base + bar.value)
        canvas.box(scale(chart.base), y - half, end, y + half, bar.colour)
        canvas.text(left - 5, y, bar.name, "right")
        canvas.text(end + 4, y, bar.text, colour=INK)
    return canvas


def _span(canvas: Canvas, span: Span, scale: Scale, y: float) -> None:
    low, high = scale(span.interval)
    canvas.box(low, y - 2, max(high, low + 0.6), y + 2, tint(span.colour, 0.45))
    if span.estimate is not None:
        canvas.dots(scale(span.estimate), y, span.colour, 7)


def gauge(chart: Gauge, width: float) -> Canvas:
    canvas = Canvas(width, GAUGE_HEIGHT)
    scale = Scale(*chart.reach, 4, width - 4)
    canvas.lines([[(scale(0), 0), (scale(0), GAUGE_HEIGHT)]], BASE)
    _span(canvas, chart.span, scale, GAUGE_HEIGHT / 2)
    if chart.threshold:
        canvas.lines([[(scale(chart.threshold), 0), (scale(chart.threshold), GAUGE_HEIGHT)]], INK, 0.9)
    return canvas


def ranges(chart: Ranges, width: float) -> Canvas:
    spans = chart.spans
    pitch = 13 if len(spans) <= 10 else 11
    canvas = Canvas(width, pitch * len(spans) + 2 * FOOT)
    left = min(max(width_of(span.name) for span in spans) + 14, MOST_FOR_NAMES * width)
    right = width - max(width_of(span.text) for span in spans) - 16
    ends = np.array([0, 1.05 * (chart.threshold or 0), *(end for span in spans for end in span.interval)])
    scale = Scale(ends.min(), ends.max(), left, right)
    ticks = [tick for tick in ticks_for(ends, 5) if scale.low <= tick <= scale.high]
    top = canvas.height - 12
    canvas.lines([[(x, FOOT - 2), (x, top)] for x in scale(ticks)], RULE)
    for tick in ticks:
        canvas.text(scale(tick), FOOT - 8, chart.tick_label(tick), "center")
    if chart.threshold:
        x = scale(chart.threshold)
        canvas.lines([[(x, FOOT), (x, top + 1)]], INK, 0.9)
        middle = min(x, width - width_of(chart.threshold_text) / 2 - 2)
        canvas.text(middle, top + 7, chart.threshold_text, "center", INK)
    for at, span in enumerate(spans):
        y = top - 1 - pitch * (at + 0.5)
        canvas.text(0, y, fit(span.name, left - 8), colour=INK)
        _span(canvas, span, scale, y)
        canvas.text(width - 1, y, span.text, "right", INK)
    return canvas
