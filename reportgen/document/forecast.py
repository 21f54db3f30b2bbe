"""This module states the forecast for the planned period, and draws it after the history."""

import numpy as np

from reportgen.arrays import Array
from reportgen.document.blocks import Figure, Topic, paragraph
from reportgen.document.chart_specs import Mark, Plot, Series
from reportgen.document.context import Context
from reportgen.document.palette import SOFT
from reportgen.document.series import DAYS_A_WEEK
from reportgen.formats import listing
from reportgen.schema.plan import Forecast

HEIGHT = 85
DAYS_SHOWN = 500  # enough to show the same season a year before


def forecast_topic(context: Context) -> Topic | None:
    say = context.words("plan.forecast")
    figures = context.figures
    printed = context.printed
    forecast = figures.forecast
    if not forecast:
        return None
    dates = context.fmt.days(forecast.start, forecast.end)
    outcome = context.fmt.quantity(printed.amount(printed.rounded(forecast.outcome)))
    stated = [
        say("control", name=name, value=value if isinstance(value, str) else context.fmt.stated(value))
        for name, value in figures.plan.controls.items()
    ]
    spend = printed.placed if figures.plan.label else printed.money(forecast.spend)
    text = paragraph(
        say("range", range=printed.amount_range(forecast.interval), dates=dates, spend=spend),
        against_target(context),
        say("seasonal" if "season" in figures.model.allowed_for else "no_season"),
        say("stated", controls=listing(stated, 8)) if stated else None,
        say("unmeasured", names=listing(figures.plan.unmeasured_events)) if figures.plan.unmeasured_events else None,
    )
    heading = say("heading", when=forecast.label or dates, outcome=outcome)
    return Topic.of("forecast", heading, text, _figure(context, forecast) if forecast.by_row else None)


def gap_to_target(context: Context) -> tuple[float, float] | None:
    """Return the target for the planned period, approved or else the team's own, and the forecast's share above it.

    The share is from the figures as printed, so that a reader's own sum agrees.
    """
    figures = context.figures
    target = (figures.request.approved_outcome if figures.request else None) or figures.plan.target
    if not target or not figures.forecast or not figures.plan.label:
        return None
    return target, context.printed.rounded(figures.forecast.outcome) / target - 1


def against_target(context: Context) -> str | None:
    if not (found := gap_to_target(context)):
        return None
    target, gap = found
    return context.changed("plan.forecast.against_target", gap, target=context.printed.amount(target))


def _figure(context: Context, forecast: Forecast) -> Figure:
    say = context.words("plan.forecast")
    caption = say("caption.month" if context.grain == "month" else "caption.week")
    if not context.detail:
        return Figure(caption, caption, None)
    days, actual = _actual(context)
    past = Series("line", days, actual, SOFT, say("actual"), floor=np.zeros(len(days)))
    coming = Series("dashed", *_expected(context, forecast), context.figures.about.colour, say("forecast"))
    start = Mark(coming.x[0], None, context.common("starts", label=forecast.label) if forecast.label else "")
    plot = Plot((past, coming), context.date_tick, context.outcome_tick, HEIGHT, (start,), is_dated=True)
    return Figure(caption, caption, plot)


def _actual(context: Context) -> tuple[Array, Array]:
    assert context.detail
    days = np.array([day.toordinal() for day in context.detail.dates or ()], float)
    days = days[: context.detail.whole_rows]
    outcome = context.detail.outcome[: len(days)]
    if context.grain == "day" and len(days) >= DAYS_A_WEEK:
        first = len(days) % DAYS_A_WEEK
        days = days[first::DAYS_A_WEEK]
        outcome = outcome[first:].reshape(-1, DAYS_A_WEEK).sum(axis=1)
    recent = days >= days[-1] - DAYS_SHOWN
    return days[recent], outcome[recent]


def _expected(context: Context, forecast: Forecast) -> tuple[Array, Array]:
    """Return the forecast by date. A part week is scaled up to a whole one, or it would look like a slump."""
    starts = np.array([max(slot.start, forecast.start).toordinal() for slot in forecast.by_row], float)
    amounts = np.array([slot.amount for slot in forecast.by_row])
    if context.grain == "month":
        return starts, amounts
    lengths = np.diff(np.r_[starts, forecast.end.toordinal() + 1])
    return starts, amounts * DAYS_A_WEEK / np.clip(lengths, 1, DAYS_A_WEEK)
