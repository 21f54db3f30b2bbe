"""This module holds what every chart on a slide shares: its workbook, its font, its axes and its labels."""

import io
from collections.abc import Sequence
from typing import Any

import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from reportgen.document.blocks import Run
from reportgen.document.palette import INK, RULE
from reportgen.formats import power_for
from reportgen.render.slides.style import FONT, MADE_AT, Box, rgb
from reportgen.render.slides.text import add_run
from reportgen.wording import say

SIZE = 14
LONGEST_NAME = 34
WHOLE_TICKS = 20  # an axis that reaches this many thousands needs no fraction of one


def _workbook(rows: Sequence[Sequence[Any]]) -> bytes:
    """Return a chart's workbook. python-pptx's own has a time stamp, and takes the name =1+1 for a formula."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        book.set_properties({"created": MADE_AT})
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    return content.getvalue()


class CategoryData(CategoryChartData):
    @property
    def xlsx_blob(self) -> bytes:
        columns = [[None, *(each.label for each in self.categories)], *([each.name, *each.values] for each in self)]
        return _workbook(list(zip(*columns, strict=True)))


class ScatterData(XyChartData):
    @property
    def xlsx_blob(self) -> bytes:
        """Return each series as its name, its points and an empty row, which is where python-pptx refers to them."""
        tables = ([(None, each.name), *zip(each.x_values, each.y_values, strict=True), ()] for each in self)
        return _workbook([row for table in tables for row in table])


def new_chart(slide: Any, kind: XL_CHART_TYPE, data: CategoryData | ScatterData, box: Box) -> Any:
    """Add a chart in the deck's type, and return the frame that holds it."""
    frame = slide.shapes.add_chart(kind, *box.lengths, data)
    frame.chart.font.name = FONT
    frame.chart.font.size = Pt(SIZE)
    frame.chart.font.color.rgb = rgb(INK)
    frame.chart.has_legend = False
    return frame


def style_scale(axis: Any, largest: float) -> None:
    axis.format.line.fill.background()
    axis.major_gridlines.format.line.color.rgb = rgb(RULE)
    axis.tick_labels.number_format = _tick_format(largest)
    axis.tick_labels.number_format_is_linked = False


def _tick_format(largest: float) -> str:
    """Return the axis's number format, in which each comma at the end divides by a thousand."""
    power = power_for(largest / WHOLE_TICKS, least=3)
    if not power:
        return "#,##0" if largest >= WHOLE_TICKS else "General"
    suffix = say(f"common.suffix.{power}")
    scaled = "#,##0" + "," * (power // 3) + f'"{suffix}"'
    return f"{scaled};-{scaled};0"


def label_point(point: Any, run: Run, position: XL_LABEL_POSITION, size: float = SIZE, colour: str = INK) -> None:
    frame = point.data_label.text_frame
    frame.word_wrap = False
    add_run(frame.paragraphs[0], run, size, colour)
    point.data_label.position = position


def set_layout(holder: Any, **settings: object) -> None:
    """Place a chart's title or plot area by hand, in shares of the chart. python-pptx has no property for this."""
    parts = "".join(f'<c:{name} val="{value}"/>' for name, value in settings.items())
    layout = parse_xml(f"<c:layout {nsdecls('c')}><c:manualLayout>{parts}</c:manualLayout></c:layout>")
    if present := holder.xpath("c:layout"):
        holder.replace(present[0], layout)
    else:
        holder.insert(0, layout)


def shortened(name: str) -> str:
    half = LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[:half]}…{name[-half:]}"
