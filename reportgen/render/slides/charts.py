"""Charts as PowerPoint's own, each with its data in a workbook behind it."""

import io
from collections.abc import Sequence
from datetime import date
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import xlsxwriter
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.dml import MSO_LINE
from pptx.util import Pt

from reportgen.arrays import Interval
from reportgen.document.blocks import Figure
from reportgen.document.chart_specs import Plot, Ranges, StackedColumns, Waterfall
from reportgen.document.palette import BASE, INK, RULE, tint
from reportgen.formats import power_for
from reportgen.render.slides.style import FONT, MADE_AT, Box, rgb
from reportgen.wording import say

SIZE = 12
LONGEST_NAME = 34
WHOLE_TICKS = 20  # an axis that reaches this many thousands needs no fraction of one


class ChartData(CategoryChartData):
    @property
    def xlsx_blob(self) -> bytes:
        """Return the chart's workbook. python-pptx's own has a time stamp, and takes the name =1+1 for a formula."""
        content = io.BytesIO()
        options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
        with xlsxwriter.Workbook(content, options | {"default_date_format": "yyyy-mm-dd"}) as book:
            book.set_properties({"created": MADE_AT})
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.write_column(1, 0, [each.label for each in self.categories])
            for at, series in enumerate(self, start=1):
                sheet.write_column(0, at, [series.name, *series.values])
        return content.getvalue()


def add_chart(slide: Any, figure: Figure, box: Box) -> None:
    match figure.chart:
        case Waterfall() as chart:
            frame = _waterfall(slide, chart, box)
        case Ranges() as chart:
            frame = _ranges(slide, chart, box)
        case StackedColumns() as chart:
            frame = _columns(slide, chart, box)
        case Plot() as chart:
            frame = _lines(slide, chart, box)
        case other:
            raise TypeError(f"{type(other).__name__} is drawn only on pages")
    frame.element.xpath(".//p:cNvPr")[0].set("descr", figure.alt)  # python-pptx has no property for alt text
    drawn = frame.chart
    drawn.has_title = True
    drawn.chart_title.text_frame.text = figure.caption
    font = drawn.chart_title.text_frame.paragraphs[0].runs[0].font
    font.size = Pt(SIZE + 1)
    font.name = FONT
    font.bold = True


def _add(slide: Any, kind: XL_CHART_TYPE, categories: Sequence[Any], series: list[tuple[str, Any]], box: Box) -> Any:
    data = ChartData(number_format="#,##0.##")
    data.categories = categories
    for name, values in series:
        data.add_series(name, [None if np.isnan(value) else float(value) for value in values])
    frame = slide.shapes.add_chart(kind, *box.lengths, data)
    chart = frame.chart
    chart.font.name = FONT
    chart.font.size = Pt(SIZE)
    chart.font.color.rgb = rgb(INK)
    chart.has_legend = False
    chart.category_axis.major_tick_mark = XL_TICK_MARK.NONE
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    chart.category_axis.format.line.color.rgb = rgb(BASE)
    axis = chart.value_axis
    axis.format.line.fill.background()
    axis.major_gridlines.format.line.color.rgb = rgb(RULE)
    axis.tick_labels.number_format = _tick_format(float(np.nanmax(np.abs([values for _, values in series]))))
    axis.tick_labels.number_format_is_linked = False
    return frame


def _tick_format(largest: float) -> str:
    """Return the axis's number format, in which each comma at the end divides by a thousand."""
    power = power_for(largest / WHOLE_TICKS, least=3)
    if not power:
        return "#,##0" if largest >= WHOLE_TICKS else "General"
    suffix = say(f"common.suffix.{power}")
    return "#,##0" + "," * (power // 3) + f'"{suffix}"'


def _fill(shape: Any, colour: str) -> None:
    shape.format.fill.solid()
    shape.format.fill.fore_color.rgb = rgb(colour)


def _legend(chart: Any) -> None:
    chart.has_legend = True
    chart.legend.position = XL_LEGEND_POSITION.BOTTOM
    chart.legend.include_in_layout = False
    chart.legend.font.size = Pt(SIZE - 2)


def _shortened(name: str) -> str:
    half = LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[:half]}…{name[-half:]}"


def _named(name: str, text: str) -> str:
    return say("slides.bar", name=_shortened(name), text=text)


def _floating(slide: Any, names: list[str], spans: list[Interval], colours: list[str], box: Box) -> Any:
    """Add bars that float on an invisible offset. A stacked bar cannot cross zero, so each side is a series."""
    low, high = np.sort(spans).T
    series = [
        (say("slides.offset"), np.maximum(low, 0) + np.minimum(high, 0)),
        (say("slides.above"), np.maximum(high, 0) - np.maximum(low, 0)),
        (say("slides.below"), np.minimum(low, 0) - np.minimum(high, 0)),
    ]
    frame = _add(slide, XL_CHART_TYPE.BAR_STACKED, names, series, box)
    frame.chart.category_axis.reverse_order = True
    frame.chart.value_axis.visible = False
    frame.chart.value_axis.has_major_gridlines = False
    plot = frame.chart.plots[0]
    plot.gap_width = 50
    offset, *seen = plot.series
    offset.format.fill.background()
    for each in seen:
        each.invert_if_negative = False
        for point, colour in zip(each.points, colours, strict=True):
            _fill(point, colour)
    return frame


def _waterfall(slide: Any, chart: Waterfall, box: Box) -> Any:
    ends = list(accumulate((step.value for step in chart.steps), initial=0.0))
    bars = (*chart.steps, chart.total)
    names = [_named(bar.name, bar.text) for bar in bars]
    return _floating(slide, names, [*pairwise(ends), (0, ends[-1])], [bar.colour for bar in bars], box)


def _ranges(slide: Any, chart: Ranges, box: Box) -> Any:
    names = [_named(span.name, span.text) for span in chart.spans]
    spans = [span.interval for span in chart.spans]
    colours = [tint(span.colour, 0.4 if span.estimate is None else 1) for span in chart.spans]
    if chart.threshold:
        return _floating(slide, [*names, chart.threshold_text], [*spans, (0, chart.threshold)], [*colours, BASE], box)
    return _floating(slide, names, spans, colours, box)


def _columns(slide: Any, chart: StackedColumns, box: Box) -> Any:
    series = [(_shortened(stack.name), stack.values) for stack in chart.stacks]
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
        columns.append((_shortened(series.name), values))
    frame = _add(slide, XL_CHART_TYPE.LINE, [date.fromordinal(round(day)) for day in days], columns, box)
    for drawn, series in zip(frame.chart.plots[0].series, chart.series, strict=True):
        drawn.smooth = False
        drawn.format.line.width = Pt(1.75)
        drawn.format.line.color.rgb = rgb(series.colour)
        drawn.format.line.dash_style = MSO_LINE.SQUARE_DOT if series.style == "dashed" else MSO_LINE.SOLID
    frame.chart.category_axis.tick_labels.number_format = "mmm yy"
    frame.chart.category_axis.tick_labels.number_format_is_linked = False
    _legend(frame.chart)
    return frame
