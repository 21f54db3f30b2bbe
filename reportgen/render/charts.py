"""The brief's charts, each drawn once and placed by the templates."""

import base64
from collections.abc import Callable
from functools import partial

from markupsafe import Markup, escape

from reportgen.brief.brief import Detail, formats_for
from reportgen.brief.figures import Figures
from reportgen.render import channel_charts, period_charts
from reportgen.render.canvas import FONT, SIZE, Canvas
from reportgen.render.palette import channel_colours
from reportgen.render.printed import Printed


class Chart:
    def __init__(self, canvas: Canvas) -> None:
        self._size, self._body = (canvas.width, round(canvas.height)), canvas.svg()

    def _svg(self, attributes: str) -> str:
        width, height = self._size
        frame = f'viewBox="0 0 {width:g} {height:g}" font-family="{FONT}" font-size="{SIZE}"'
        return f"<svg {attributes} {frame}>{self._body}</svg>"

    def inline(self, alt: str) -> Markup:
        """For a browser, where only inline SVG can use the page's font."""
        return Markup(self._svg(f'class="chart" role="img" aria-label="{escape(alt)}"'))

    def image(self, alt: str) -> Markup:
        """For the PDF, where an image is tagged with its alt text and skips the CSS cascade."""
        svg = self._svg('xmlns="http://www.w3.org/2000/svg" width="{:g}" height="{:g}"'.format(*self._size))
        source = base64.b64encode(svg.encode()).decode()
        return Markup(f'<img class="chart" alt="{escape(alt)}" src="data:image/svg+xml;base64,{source}">')


class Charts:
    """Without `detail`, as when a PDF is verified, only the charts that need no rows are drawn."""

    def __init__(self, figures: Figures, printed: Printed, detail: Detail | None) -> None:
        fmt, colours = formats_for(figures.about), channel_colours(list(figures.channels))
        self._drawn: dict[tuple[str, object], Chart] = {}
        self._kinds: dict[str, Callable[..., Canvas]] = {
            "split": partial(period_charts.split, figures, printed, fmt, colours),
            "bridge": partial(period_charts.bridge, figures, printed, colours),
            "next_unit": partial(period_charts.next_unit, figures, printed, fmt, colours),
            "budgets": partial(channel_charts.budgets, figures, fmt, colours),
        }
        if detail:
            self._kinds |= {
                "history": partial(period_charts.history, figures, printed, detail, fmt, colours),
                "scatter": partial(channel_charts.scatter, figures, detail, fmt, colours),
                "residuals": partial(channel_charts.residuals, detail, fmt, colours),
                "curve": partial(channel_charts.curve, figures, detail, fmt, colours),
            }

    def place(self, for_pdf: bool, kind: str, alt: str, *subject: object) -> Markup:
        if kind not in self._kinds:
            return Markup("")
        if (kind, subject) not in self._drawn:
            self._drawn[kind, subject] = Chart(self._kinds[kind](*subject))
        chart = self._drawn[kind, subject]
        return chart.image(alt) if for_pdf else chart.inline(alt)
