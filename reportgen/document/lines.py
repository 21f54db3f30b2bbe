"""This module reports the straight line that is fitted to each channel alone: its fit, its charts and its split."""

import numpy as np

from reportgen.arrays import Interval
from reportgen.document.blocks import Beside, Block, Figure, Paragraph, Row, Section, Table, Topic, paragraph
from reportgen.document.chart_specs import Bar, Plot, Series, Splits
from reportgen.document.context import BEYOND, Context
from reportgen.document.palette import INK, tint
from reportgen.document.rounding import estimate_unit
from reportgen.formats import LARGEST_POWER, Unit, places, power_for
from reportgen.schema.lines import Line, Together

COMPACT_HEIGHT = 54
FULL_HEIGHT = 74  # for undated data, where a line is most of what can be drawn
FLAT_BELOW = 0.1  # of R²; the residuals of so flat a line look just like its scatter
FAR_ABOVE = 1.5  # times
ROUNDING = 1e-9  # of the outcome


def lines_section(context: Context) -> Section:
    fitted = {label: line for label, line in context.figures.alone.items() if line}
    charts = [] if context.figures.pacing else [_line_topic(context, label) for label in fitted]
    return Section.of(context.words("lines")("label"), _scores(context, fitted) if fitted else None, *charts)


def _line(context: Context, label: str) -> Line:
    line = context.figures.alone[label]
    assert line
    return line


def _equation(context: Context, label: str) -> str:
    """Return the line in words. One that is too steep to be a return says so, in place of its slope."""
    line = _line(context, label)
    if _too_steep(context, {label: line}):
        return context.words("lines")("heading.too_steep", name=label, share=context.fmt.percent(line.r2))
    base = context.fmt.quantity(context.fmt.intercept(line.intercept))
    return context.words("lines")(
        f"heading.{'rises' if line.slope >= 0 else 'falls'}",
        name=label,
        base=context.words("lines")("heading.per_row", base=base) if context.figures.about.grain else base,
        slope=context.printed.rate_amount(abs(line.slope), line.slope_interval),
    )


def _break_even(context: Context, label: str) -> str | None:
    """Return the margin at which the channel would pay if its line were right, for a channel with a clear effect."""
    line = _line(context, label)
    if not line.break_even_margin or line.slope_interval[0] <= 0 or context.figures.channels[label].evidence != "clear":
        return None
    return context.words("lines.text")("break_even", margin=context.printed.margin(line.break_even_margin))


def _line_topic(context: Context, label: str) -> Topic:
    """Return a line's scatter, its residuals, and its split into base and incremental."""
    say = context.words("lines.caption")
    alt = context.words("lines.alt")
    is_undated = not context.figures.about.grain
    height = FULL_HEIGHT if is_undated else COMPACT_HEIGHT
    scatter_plot, residual_plot = _plots(context, label, height) if context.detail else (None, None)
    scatter = Figure(say("scatter"), alt("scatter", name=label), scatter_plot)
    residuals = Figure(say("residuals"), alt("residuals", name=label), residual_plot)
    split = _split(context, label, height, say("split"))
    if _shows_residuals(context, _line(context, label)):
        charts = Beside(((scatter,), (residuals,), (split,)), (0.3, 0.3, 0.4))
    else:
        charts = Beside(((scatter,), (split,)), (0.6, 0.4))
    text = paragraph(_break_even(context, label)) if is_undated else None
    return Topic.of("line", _equation(context, label), text, charts, colour=context.colour(label))


def _shows_residuals(context: Context, line: Line) -> bool:
    return not context.figures.about.grain or line.r2 >= FLAT_BELOW


def _plots(context: Context, label: str, height: float) -> tuple[Plot, Plot]:
    detail = context.detail
    assert detail
    line = _line(context, label)
    spend = detail.spend[label][detail.fitted]
    misses = detail.residuals[label]
    misses = np.where(np.abs(misses) < ROUNDING * np.nanmax(np.abs(detail.outcome)), 0, misses)
    ends = np.array([min(spend.min(), 0), spend.max()])

    def plot(dots: np.ndarray, through: np.ndarray) -> Plot:
        series = Series("dots", spend, dots, tint(context.colour(label), 0.7)), Series("line", ends, through, INK)
        return Plot(series, context.money_tick, context.outcome_tick, height)

    return plot(detail.outcome[detail.fitted], line.intercept + line.slope * ends), plot(misses, np.zeros(2))


def _split(context: Context, label: str, height: float, caption: str) -> Block:
    say = context.words("lines.split")
    line = _line(context, label)
    fmt = context.fmt
    if any(step.base_share is None for step in line.split):
        return Paragraph(say("below_zero" if line.intercept <= 0 else "slopes_down"), "withheld")
    unit = estimate_unit(step.incremental for step in line.split)
    bars = tuple(
        Bar(
            fmt.short(step.budget, "money") + BEYOND * step.beyond_observed,
            step.incremental,
            say("bar", added=fmt.amount(step.incremental, "outcome", unit, True), share=fmt.percent(step.base_share)),
            tint(context.colour(label), 0.4 if step.beyond_observed else 1),
        )
        for step in line.split
    )
    alt = say("alt", name=label, parts="; ".join(f"{each.name}: {each.text}" for each in bars))
    return Figure(caption, alt, Splits(line.intercept, bars, max(height / max(len(bars), 4), 10)))


def _too_steep(context: Context, fitted: dict[str, Line]) -> list[str]:
    """Return the channels whose line's slope is far above the top of the planning model's range."""
    intervals = {label: context.figures.channels[label].return_interval for label in fitted}
    return [label for label, ends in intervals.items() if ends and fitted[label].slope > FAR_ABOVE * ends[1]]


def _scores(context: Context, fitted: dict[str, Line]) -> Topic:
    say = context.words("lines.table")
    figures = context.figures
    ranked = sorted(fitted, key=lambda label: fitted[label].rank)
    best = fitted[ranked[0]]
    too_steep = _too_steep(context, fitted)
    caution = paragraph(say("caution", names=context.few(too_steep)) if too_steep else None, role="notice")
    flat_sse = context.fmt.amount(best.flat_sse, "number", _error_units(fitted)[1])
    foot = paragraph(
        say("ranked", counted=context.rows(figures.rows.used), flat=flat_sse),
        *([] if figures.pacing else _chart_notes(context, fitted)),
        role="foot",
    )
    heading = say("heading", count=len(ranked), name=ranked[0], share=context.fmt.percent(best.r2))
    text = paragraph(say("intro"), say("no_proof"))
    return Topic.of("scores", heading, text, caution, _table(context, fitted, ranked), foot)


def _chart_notes(context: Context, fitted: dict[str, Line]) -> list[str | None]:
    say = context.words("lines.table")
    has_residuals = any(_shows_residuals(context, line) for line in fitted.values())
    is_beyond = any(step.beyond_observed for line in fitted.values() for step in line.split)
    return [say("dots"), say("residuals") if has_residuals else None, say("beyond") if is_beyond else None]


def _error_units(fitted: dict[str, Line]) -> tuple[Unit, Unit]:
    """Return the unit for RMSE, and the one for MSE and SSE, which is its square: thousands give millions."""
    worst = max(line.rmse for line in fitted.values())
    power = power_for(worst, least=3)
    squared_power = min(2 * power, LARGEST_POWER)
    return Unit(places(worst), power), Unit(max(places(worst**2), -squared_power), squared_power)


def _table(context: Context, fitted: dict[str, Line], ranked: list[str]) -> Table:
    say = context.words("lines.table")
    fmt = context.fmt
    joint = context.figures.together
    error_unit, squared_unit = _error_units(fitted)
    has_joint = len(fitted) > 1 and not context.has_clear_channel  # the table of estimates then has only its ranges
    is_undated = not context.figures.about.grain

    def intercept(fit: Line | Together) -> str:
        value = fmt.intercept(fit.intercept)
        reach = fmt.range(fit.intercept_interval, "outcome")
        return say("with_range", value=value, range=reach) if is_undated and reach else value

    def slope(value: float | None, interval: Interval | None) -> str:
        return context.rate_cell(value, interval).text  # its range is in the table of estimates

    def errors(fit: Line | Together) -> tuple[str, str, str]:
        mse = fmt.amount(fit.mse, "number", squared_unit)
        return fmt.number(fit.r2, 3), mse, fmt.amount(fit.rmse, "outcome", error_unit)

    rows = []
    for label in ranked:
        line = fitted[label]
        row = Row.of(
            context.name(label),
            intercept(line),
            slope(line.slope, line.slope_interval),
            slope(joint.slopes[label], joint.slope_intervals[label]) if has_joint else None,
            fmt.number(line.correlation, 3),
            *errors(line),
            fmt.amount(line.sse, "number", squared_unit),
        )
        rows.append(row)
    if rows[1:]:
        rows.append(Row.of(say("joint"), intercept(joint), *[""] * (2 + has_joint), *errors(joint), "", role="total"))
    titles = ("line", "intercept", "slope", *["joint_slope"] * has_joint, "correlation", "r2", "mse", "rmse", "sse")
    return Table.of([say(title) for title in titles], rows, "dense")
