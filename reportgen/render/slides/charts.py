"""This module adds charts that PowerPoint can edit, each with its data in a workbook behind it."""

from collections.abc import Sequence
from datetime import date
from itertools import accumulate, pairwise
from math import ceil
from typing import Any

import numpy as np
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from reportgen.document.blocks import Figure, Run
from reportgen.document.chart_specs import Plot, StackedColumns, Waterfall
from reportgen.document.deck import RangesPart
from reportgen.document.palette import BASE, SOFT
from reportgen.render.slides.chart_parts import (
    SIZE,
    CategoryData,
    label_point,
    new_chart,
    set_layout,
    shortened,
    style_scale,
)
from reportgen.render.slides.range_chart import add_ranges
from reportgen.render.slides.style import Box, rgb
from reportgen.render.slides.text import add_run
from reportgen.wording import say

DAYS_A_MONTH = 30
MOST_DATES = 10  # along an axis
LABEL_ROOM = 90  # points to the right of a waterfall's bars


def add_chart(slide: Any, figure: Figure, box: Box) -> None:
    match figure.chart:
        case Waterfall() as chart:
            frame = _waterfall(slide, chart, box)
        case RangesPart() as chart:
            frame = add_ranges(slide, chart, box)
        case StackedColumns() as chart:
            frame = _columns(slide, chart, box)
        case Plot() as chart:
            frame = _lines(slide, chart, box)
        case other:
            raise TypeError(f"{type(other).__name__} is drawn only on pages")
    frame.element.xpath(".//p:cNvPr")[0].set("descr", figure.alt)  # python-pptx has no property for alt text
    title = frame.chart.chart_title
    add_run(title.text_frame.paragraphs[0], Run(figure.caption), SIZE, SOFT)
    set_layout(title.element, xMode="edge", yMode="edge", x=0, y=0)


def _add(slide: Any, kind: XL_CHART_TYPE, categories: Sequence[Any], series: list[tuple[str, Any]], box: Box) -> Any:
    data = CategoryData()
    data.categories = categories
    for name, values in series:
        data.add_series(name, [None if np.isnan(value) else float(value) for value in values])
    frame = new_chart(slide, kind, data, box)
    axis = frame.chart.category_axis
    axis.major_tick_mark = XL_TICK_MARK.NONE
    axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    axis.format.line.color.rgb = rgb(BASE)
    frame.chart.value_axis.major_tick_mark = XL_TICK_MARK.NONE
    style_scale(frame.chart.value_axis, float(np.nanmax(np.abs([values for _, values in series]))))
    return frame


def _fill(shape: Any, colour: str) -> None:
    shape.format.fill.solid()
    shape.format.fill.fore_color.rgb = rgb(colour)


def _legend(chart: Any) -> None:
    chart.has_legend = True
    chart.legend.position = XL_LEGEND_POSITION.BOTTOM
    chart.legend.include_in_layout = False


def _waterfall(slide: Any, chart: Waterfall, box: Box) -> Any:
    """Add bars that float on an invisible offset. A stacked bar cannot cross zero, so each side is a series."""
    bars = (*chart.steps, chart.total)
    ends = list(accumulate((step.value for step in chart.steps), initial=0.0))
    low, high = np.sort([*pairwise(ends), (0, ends[-1])]).T
    room = (max(ends) - min(ends) or 1) * 2 * LABEL_ROOM / box.width  # the bars take about half of the width
    gains, losses = np.maximum(high, 0) - np.maximum(low, 0), np.minimum(low, 0) - np.minimum(high, 0)
    series = [
        (say("slides.offset"), np.maximum(low, 0) + np.minimum(high, 0)),
        (say("slides.above"), np.where(gains, gains, np.nan)),
        (say("slides.below"), np.where(losses, losses, np.nan)),
        (say("slides.labels"), np.full(len(bars), room)),
    ]
    frame = _add(slide, XL_CHART_TYPE.BAR_STACKED, [shortened(bar.name) for bar in bars], series, box)
    frame.chart.category_axis.reverse_order = True
    scale = frame.chart.value_axis
    scale.visible = scale.has_major_gridlines = False
    scale.minimum_scale, scale.maximum_scale = min(ends), max(ends) + room
    plot = frame.chart.plots[0]
    plot.gap_width = 50
    offset, above, below, labels = plot.series
    offset.format.fill.background()
    labels.format.fill.background()
    for at, bar in enumerate(bars):
        _fill(above.points[at], bar.colour)
        _fill(below.points[at], bar.colour)
        label_point(labels.points[at], Run(bar.text, bold=bar is chart.total), XL_LABEL_POSITION.INSIDE_BASE)
    # PowerPoint draws a negative bar white unless the point itself says otherwise, whatever its series says.
    for index in frame.chart.element.xpath(".//c:dPt/c:idx"):
        index.addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
    return frame


def _columns(slide: Any, chart: StackedColumns, box: Box) -> Any:
    series = [(shortened(stack.name), stack.values) for stack in chart.stacks]
    frame = _add(slide, XL_CHART_TYPE.COLUMN_STACKED, chart.categories, series, box)
    frame.chart.plots[0].gap_width = 40
    for drawn, stack in zip(frame.chart.plots[0].series, chart.stacks, strict=True):
        _fill(drawn, stack.colour)
    _legend(frame.chart)
    return frame


def _lines(slide: Any, chart: Plot, box: Box) -> Any:
    """Add a line chart over time. The top of an area is drawn as a line."""
    days = np.unique(np.concatenate([series.x for series in chart.series]))
    columns = []
    for series in chart.series:
        values = np.full(len(days), np.nan)
        values[np.searchsorted(days, series.x)] = series.y
        columns.append((shortened(series.name), values))
    frame = _add(slide, XL_CHART_TYPE.LINE, [date.fromordinal(round(day)) for day in days], columns, box)
    for drawn, series in zip(frame.chart.plots[0].series, chart.series, strict=True):
        drawn.smooth = False
        drawn.format.line.width = Pt(2.25)
        drawn.format.line.color.rgb = rgb(series.colour)
        drawn.format.line.dash_style = MSO_LINE.SQUARE_DOT if series.style == "dashed" else MSO_LINE.SOLID
    months = ceil((days[-1] - days[0] + 1) / DAYS_A_MONTH / MOST_DATES)
    (base_unit,) = frame.chart.element.xpath(".//c:baseTimeUnit")  # python-pptx has no property for a date axis's step
    base_unit.addnext(parse_xml(f'<c:majorTimeUnit {nsdecls("c")} val="months"/>'))
    base_unit.addnext(parse_xml(f'<c:majorUnit {nsdecls("c")} val="{months}"/>'))
    frame.chart.category_axis.tick_labels.number_format = "mmm yy"
    frame.chart.category_axis.tick_labels.number_format_is_linked = False
    _legend(frame.chart)
    return frame
