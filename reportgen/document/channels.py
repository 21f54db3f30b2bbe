"""Each channel by the planning model: what it bought, whether it paid, and its response curve."""

import numpy as np

from reportgen.document import lines
from reportgen.document.blocks import Beside, Block, Cell, Figure, Row, Section, Table, Topic, paragraph
from reportgen.document.budget import usual_of
from reportgen.document.chart_specs import Mark, Panels, Plot, Series
from reportgen.document.commentary import comment
from reportgen.document.context import Context
from reportgen.document.organic import organic_topic
from reportgen.document.palette import SOFT, tint
from reportgen.document.printed import PrintedEffect
from reportgen.document.series import Timeline
from reportgen.formats import UNKNOWN, counted
from reportgen.schema.brief import ResponseCurve
from reportgen.schema.figures import ChannelFigures

HEIGHT = 94
FULL_HEIGHT = 112  # for undated data
UNCLEAR_HEIGHT = 70
PRICE_HEIGHT = 40
SAME_ROW_DAYS = {"day": 0.7, "week": 4, "month": 15}  # a shorter delay is mostly within the row


def channels_section(context: Context) -> Section:
    topics = (_channel(context, label) for label in context.figures.channels)
    return Section.of(context.words("channels")("label"), _profits(context), *topics, organic_topic(context))


def _profits(context: Context) -> Topic | None:
    say = context.words("channels.table")
    period = context.figures.period
    printed = context.printed
    if period.return_ is None:
        return None
    has_profit = bool(context.figures.about.margin) and context.is_clear
    bought_range = printed.amount_range(period.incremental_interval)
    titles = [context.common("channel"), say("spent"), context.in_units(say("bought"))]
    margin = say("margin" if context.fmt.is_money else "margin_per_unit")
    table = Table.of([*titles, margin, say("profit") if has_profit else None], _profit_rows(context, has_profit))
    average = context.fmt.quantity(printed.rate(period.return_))
    foot = paragraph(
        say("average", rate=average, naive=printed.rate(period.outcome_per_spend)) if context.is_clear else None,
        say("margin_means"),
        say("unclear") if printed.has_unclear and context.is_clear else None,
        role="foot",
    )
    heading = say(
        "heading" if context.is_clear else "heading_unclear",
        spend=printed.spend,
        bought=context.fmt.quantity(printed.incremental if context.is_clear else bought_range),
    )
    return Topic.of("profits", heading, table, foot)


def _profit_rows(context: Context, has_profit: bool) -> list[Row]:
    """No estimate is printed for an unclear channel, so a sum is printed only for the clear ones."""
    printed = context.printed
    period = context.figures.period
    bought = Cell(printed.amount_range(period.incremental_interval))
    profit = Cell(printed.profit_range(period.profit_interval))

    def rows(effects: list[PrintedEffect]) -> list[Row]:
        return [_profit_row(context, effect, has_profit) for effect in effects]

    def total(name: str, spend: str, bought: Cell, profit: Cell) -> Row:
        return Row.of(context.common(name), spend, bought, "", profit if has_profit else None, role="total")

    if context.is_clear and not printed.has_unclear:
        sums = Cell(printed.incremental, bought.text), Cell(printed.profit, profit.text)
        return [*rows(printed.effects), total("all_channels", printed.spend, *sums)]
    clear = [effect for effect in printed.effects if effect.has_estimate]
    others = [effect for effect in printed.effects if not effect.has_estimate]
    rest = [*rows(others), total("all_channels", printed.spend, bought, profit)]
    if len(clear) < 2:
        return [*rows(clear), *rest]
    subtotal = total(
        "clear_channels",
        printed.spend_of(*(label for effect in clear for label in effect.labels)),
        Cell(printed.amount(sum(printed.bought[effect.name] for effect in clear))),
        Cell(printed.profit_of(sum(printed.profits[effect.name] for effect in clear))),
    )
    return [*rows(clear), subtotal, *rest]


def _profit_row(context: Context, effect: PrintedEffect, has_profit: bool) -> Row:
    printed = context.printed
    figures = effect.figures
    bought = context.amount_cell(figures.incremental, figures.incremental_interval, effect.has_estimate)
    profit = Cell(UNKNOWN)
    if effect.has_estimate:
        profit = Cell(printed.profit_of(printed.profits[effect.name]), printed.profit_range(figures.profit_interval))
    margin = Cell(*printed.break_even(figures)) if isinstance(figures, ChannelFigures) else Cell(UNKNOWN)
    spend = printed.spend_of(*effect.labels)
    return Row.of(context.name(effect.name), spend, bought, margin, profit if has_profit else None)


def _channel(context: Context, label: str) -> Topic:
    """Undated data has no history to draw, so there the channel's own line stands here in full."""
    figures = context.figures
    channel = figures.channels[label]
    curve = _curve_figure(context, label) if any(channel.marginal_interval or ()) else None
    said = comment(figures.commentary.channels.get(label))
    sentences = [*_sentences(context, channel), *_price(context, channel)]
    drawn: list[Block] = []
    if figures.about.grain:
        over_time = _over_time(context, label)
        drawn = [Beside(((over_time,), (curve,)), (0.6, 0.4)) if curve else over_time]
    elif figures.alone[label]:
        advice = [context.words("channels.text")("use_the_model"), *sentences] if sentences else []
        sentences = [*lines.in_words(context, label), *lines.against_the_model(context, label), *advice]
        scatter, residuals, split = lines.figures_of(context, label, FULL_HEIGHT, is_full=True)
        drawn = [Beside.evenly(scatter, residuals), Beside(((split,), (curve,) if curve else ()), (0.5, 0.5))]
    heading = _heading(context, label, channel)
    return Topic.of("channel", heading, paragraph(*sentences), said, *drawn, colour=context.colour(label))


def _heading(context: Context, label: str, channel: ChannelFigures) -> str:
    say = context.words("channels.heading")
    if channel.evidence == "none":
        return say("unmeasured", name=label)
    if channel.return_ is None:
        return say("unspent", name=label)
    if channel.evidence == "unclear":
        return say("unclear", name=label)
    rate = context.printed.rate(channel.return_, channel.return_interval)
    return say("clear", name=label, rate=context.fmt.quantity(rate))


def _sentences(context: Context, channel: ChannelFigures) -> list[str]:
    say = context.words("channels.text")
    printed = context.printed
    if not channel.marginal_interval:
        return []
    reach = printed.rate_range(channel.marginal_interval)
    if channel.evidence == "unclear":
        return [say("next_unclear", range=context.fmt.quantity(reach))]
    rate = context.fmt.quantity(printed.rate(channel.marginal_return, channel.marginal_interval))
    sentences = [say("next", rate=rate, range=reach)]
    if channel.delay_days:
        is_prompt = channel.delay_days < SAME_ROW_DAYS[context.grain]
        sentences.append(say("prompt" if is_prompt else "delay", days=counted(round(channel.delay_days), "day")))
    return sentences


def _price(context: Context, channel: ChannelFigures) -> list[str]:
    say = context.words("channels.text")
    if channel.planned_cost_per_thousand is None:
        return []
    now = context.fmt.estimate(channel.cost_per_thousand, "money")
    planned = context.fmt.estimate(channel.planned_cost_per_thousand, "money")
    return [say("price" if channel.cost_per_thousand else "planned_price", now=now, planned=planned)]


def _height(context: Context, label: str) -> float:
    channel = context.figures.channels[label]
    if not context.figures.about.grain:
        return FULL_HEIGHT
    height = HEIGHT if channel.evidence == "clear" else UNCLEAR_HEIGHT
    return height + PRICE_HEIGHT * (channel.planned_cost_per_thousand is not None)


def _over_time(context: Context, label: str) -> Figure:
    say = context.words("channels.over_time")
    is_clear = context.figures.channels[label].evidence == "clear"
    has_price = context.figures.channels[label].planned_cost_per_thousand is not None
    caption = say(("both" if is_clear else "spend_only") + "_and_price" * has_price)
    alt = say("alt", name=label, caption=caption)
    if not context.detail:
        return Figure(caption, alt, None)
    timeline = Timeline(context)
    colour = context.colour(label)
    spend = Series("area", timeline.x, timeline.of(context.detail.spend[label]), tint(colour, 0.45))
    panels = [(say("spend"), spend, context.money_tick)]
    if has_price:
        prices = timeline.where_known(context.detail.prices[label])
        price = Series("line", timeline.x, prices, SOFT, floor=np.zeros(len(prices)))
        panels.append((say("price"), price, context.money_tick))
    if is_clear:
        bought = Series("area", timeline.x, timeline.of(context.detail.contributions[label,]), colour)
        panels.append((say("bought"), bought, context.outcome_tick))
    plots = tuple(
        Plot(
            (series,),
            context.date_tick,
            tick,
            _height(context, label) / len(panels),
            timeline.period_start(labelled=not at),
            is_dated=True,
            title=title if len(panels) > 1 else "",
        )
        for at, (title, series, tick) in enumerate(panels)
    )
    return Figure(caption, alt, Panels(plots))


def _curve_figure(context: Context, label: str) -> Figure:
    say = context.words("channels.curve")
    is_clear = context.figures.channels[label].evidence == "clear"
    caption = say("caption" if is_clear else "caption_unclear")
    alt = say("alt", name=label)
    if not context.detail:
        return Figure(caption, alt, None)
    curve = context.detail.curves[label]
    move = context.figures.plan.channels[label]
    colour = context.colour(label)
    series = [Series("band", curve.amounts, curve.high, tint(colour, 0.2), floor=curve.low)]
    usual = max(usual_of(move), 0)
    marks = [Mark(usual, None, say("usual"))]
    if is_clear:  # otherwise a line would be the prior's, so there is only the range
        series += _curve_lines(curve, colour)
        marks = [Mark(usual, float(np.interp(usual, curve.amounts, curve.outcome)), say("usual"))]
        if move.proposed != usual_of(move):
            bought = float(np.interp(move.proposed, curve.amounts, curve.outcome))
            marks.append(Mark(max(move.proposed, 0), bought, say("proposed"), is_hollow=True))
    plot = Plot(tuple(series), context.money_tick, context.outcome_tick, _height(context, label), tuple(marks))
    return Figure(caption, alt, plot)


def _curve_lines(curve: ResponseCurve, colour: str) -> list[Series]:
    """Dashed beyond the spend that has been observed."""
    edge = min(curve.observed_up_to, curve.amounts[-1])
    seen = np.append(curve.amounts[curve.amounts < edge], edge)
    unseen = np.append(edge, curve.amounts[curve.amounts >= edge])
    return [
        Series("line", seen, np.interp(seen, curve.amounts, curve.outcome), colour),
        Series("dashed", unseen, np.interp(unseen, curve.amounts, curve.outcome), colour),
    ]
