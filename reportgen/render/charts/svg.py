"""This module turns the document's charts into SVG. Each is drawn once, however often a template places it."""

import base64

from markupsafe import Markup, escape

from reportgen.document.chart_specs import Chart, Gauge, Panels, Plot, Ranges, Splits, Waterfall
from reportgen.document.palette import SOFT
from reportgen.render.charts import bars, plots
from reportgen.render.charts.canvas import FONT, SIZE, Canvas

LABEL = "chart-label"  # stands for <text> in the images that WeasyPrint draws


def _draw(chart: Chart | Gauge, width: float) -> Canvas:
    match chart:
        case Waterfall():
            return bars.waterfall(chart, width)
        case Splits():
            return bars.splits(chart, width)
        case Ranges():
            return bars.ranges(chart, width)
        case Gauge():
            return bars.gauge(chart, width)
        case Panels():
            return plots.panels(chart.plots, width)
        case Plot():
            return plots.panels((chart,), width)
    raise TypeError(f"{type(chart).__name__} is drawn only on slides")


class Charts:
    """This class keeps one brief's drawings, which its HTML and its PDF share."""

    def __init__(self) -> None:
        self._drawn: dict[tuple[int, int], tuple[int, str]] = {}

    def place(self, for_pdf: bool, chart: Chart | Gauge | None, alt: str, width: float) -> Markup:
        """Return inline SVG for a browser, which then uses the page's font, or an image, which the PDF can tag."""
        if chart is None:
            return Markup("")
        width = round(width)
        key = id(chart), width
        if key not in self._drawn:
            canvas = _draw(chart, width)
            self._drawn[key] = round(canvas.height), canvas.svg()
        height, body = self._drawn[key]
        if for_pdf:
            return as_image(body, width, height, alt)
        return Markup(f'<svg class="chart" role="img" aria-label="{escape(alt)}" {_frame(width, height)}>{body}</svg>')


def as_image(body: str, width: int, height: int, alt: str) -> Markup:
    body = body.replace("<text ", f"<{LABEL} ").replace("</text>", f"</{LABEL}>")
    size = f'width="{width}" height="{height}" {_frame(width, height)}'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{body}</svg>'
    source = base64.b64encode(svg.encode()).decode()
    return Markup(f'<img class="chart" alt="{escape(alt)}" src="data:image/svg+xml;base64,{source}">')


def _frame(width: int, height: int) -> str:
    return f'viewBox="0 0 {width} {height}" font-family="{FONT}" font-size="{SIZE}" fill="{SOFT}"'
