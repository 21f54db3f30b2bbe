"""This module turns returns on spend into the rows and the break-even line of a chart of ranges."""

from collections.abc import Iterable

from reportgen.arrays import Interval
from reportgen.document.chart_specs import Ranges, Span
from reportgen.document.context import Context


def return_span(context: Context, name: str, estimate: float | None, interval: Interval, colour: str) -> Span:
    """Return one row, in the unit in which returns are printed. With no `estimate`, it shows only the range."""
    printed = context.printed
    per = printed.rate_per
    ends = per * interval[0], per * interval[1]
    if estimate is None:
        return Span(name, ends, None, printed.rate_range(interval), colour)
    return Span(name, ends, per * estimate, printed.rate(estimate, interval), colour)


def best_first(spans: Iterable[Span]) -> list[Span]:
    """Return the rows by their estimates. Those without one follow in their own order, which ranks nothing."""
    return sorted(spans, key=lambda span: (span.estimate is None, -(span.estimate or 0)))


def break_even_line(context: Context) -> float | None:
    """Return the return at which spend breaks even, in the unit in which returns are printed."""
    break_even = context.figures.about.break_even_return
    return context.printed.rate_per * break_even if break_even else None


def ranges_chart(context: Context, spans: Iterable[Span]) -> Ranges:
    break_even = context.figures.about.break_even_return
    label = context.common("break_even", rate=context.printed.rate(break_even)) if break_even else ""
    return Ranges(tuple(spans), break_even_line(context), label, context.fmt.short)
