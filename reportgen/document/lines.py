"""This module reports the straight line that is fitted to each channel alone: its fit, its charts and its split."""

from dataclasses import replace

import numpy as np

from reportgen.document.blocks import Beside, Block, Cell, Figure, Paragraph, Row, Section, Table, Topic, paragraph
from reportgen.document.chart_specs import Bar, Plot, Series, Splits
from reportgen.document.context import BEYOND, Context
from reportgen.document.palette import INK, tint
from reportgen.document.rounding import estimate_unit
from reportgen.formats import Unit, places, power_for
from reportgen.schema.lines import Line

COMPACT_HEIGHT = 60
FULL_HEIGHT = 80  # for undated data, where a line is most of what can be drawn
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
    return context.words("lines")(
        f"heading.{'rises' if line.slope >= 0 else 'falls'}",
        name=label,
        base=context.fmt.quantity(context.fmt.intercept(line.intercept)),
        slope=context.printed.rate_amount(abs(line.slope), line.slope_interval),
    )


def _break_even(context: Context, label: str) -> str | None:
    """Return the margin at which the channel would pay if its line were right, for a channel with a clear effect."""
    line = _line(context, label)
    if not line.break_even_margin or line.slope_interval[0] <= 0 or context.figures.channels[label].evidence != "clear":
        return None
    return context.words("lines.text")("break_even", margin=context.printed.margin(line.break_even_margin))


def _line_topic(context: Context, label: str) -> Topic:
    is_full = not context.figures.about.grain
    drawn = _figures(context, label, FULL_HEIGHT if is_full else COMPACT_HEIGHT)
    beside = Beside(tuple((each,) for each in drawn), (0.3, 0.3, 0.4))
    text = paragraph(_break_even(context, label)) if is_full else None
    return Topic.of("line", _equation(context, label), text, beside, colour=context.colour(label))


def _figures(context: Context, label: str, height: float) -> tuple[Block, Block, Block]:
    """Return the scatter with its line, the residuals, and the split into base and incremental."""
    say = context.words("lines.caption")
    alt = context.words("lines.alt")
    scatter, residuals = _plots(context, label, height) if context.detail else (None, None)
    return (
        Figure(say("scatter"), alt("scatter", name=label), scatter),
        Figure(say("residuals"), alt("residuals", name=label), residuals),
        _split(context, label, height, say("split")),
    )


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
    fmt = context.fmt
    ranked = sorted(fitted, key=lambda label: fitted[label].rank)
    worst = max(line.rmse for line in fitted.values())
    power = power_for(worst, least=3)
    error_unit = Unit(places(worst), power)
    squared_decimals = max(places((worst / 10**power) ** 2, 3), 0)

    def squared(value: float) -> str:
        return fmt.number(value / 10 ** (2 * power), squared_decimals)

    def errors(r2: float, mse: float, rmse: float) -> tuple[str, str, str]:
        return fmt.number(r2, 3), squared(mse), fmt.amount(rmse, "outcome", error_unit)

    joint = figures.together
    has_joint = len(fitted) > 1 and not context.has_clear_channel  # the table of estimates then has only its ranges
    rows = []
    for label in ranked:
        line = fitted[label]
        row = Row.of(
            context.name(label),
            Cell.estimate(fmt.intercept(line.intercept), fmt.range(line.intercept_interval, "outcome")),
            context.rate_cell(line.slope, line.slope_interval),
            context.rate_cell(joint.slopes[label], joint.slope_intervals[label]) if has_joint else None,
            fmt.number(line.correlation, 3),
            *errors(line.r2, line.mse, line.rmse),
            squared(line.sse),
        )
        rows.append(row)
    if rows[1:]:
        intercept = Cell(fmt.intercept(joint.intercept), fmt.range(joint.intercept_interval, "outcome"))
        rows.append(
            Row.of(
                say("joint"),
                intercept,
                *[""] * (2 + has_joint),
                *errors(joint.r2, joint.mse, joint.rmse),
                "",
                role="total",
            )
        )
    titles = ("line", "intercept", "slope", *["joint_slope"] * has_joint, "correlation", "r2", "mse", "rmse", "sse")
    best = fitted[ranked[0]]
    has_charts = not figures.pacing
    too_steep = _too_steep(context, fitted)
    text = paragraph(say("intro"), say("no_proof"), say("charts") if has_charts else None)
    caution = paragraph(say("caution", names=context.few(too_steep)) if too_steep else None, role="notice")
    foot = paragraph(
        say("ranked", counted=context.rows(figures.rows.used), flat=squared(best.flat_sse)),
        say("beyond")
        if has_charts and any(step.beyond_observed for line in fitted.values() for step in line.split)
        else None,
        say("squared_in", size=context.common(f"size.{power}")) if power else None,
        role="foot",
    )
    if figures.about.grain:  # the slopes' ranges are among the estimates, and a dated brief is long enough without more
        rows = [replace(row, cells=tuple(replace(cell, detail="") for cell in row.cells)) for row in rows]
    heading = say("heading", count=len(ranked), name=ranked[0], share=fmt.percent(best.r2))
    return Topic.of("scores", heading, text, Table.of([say(title) for title in titles], rows, "dense"), foot, caution)
