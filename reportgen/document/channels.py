"""This module reports what each channel added and whether it paid. A channel that is not clear gets no charts."""

import numpy as np

from reportgen.document.blocks import Beside, Block, Cell, Field, Figure, Row, Section, Table, Topic, paragraph
from reportgen.document.budget import usual_of
from reportgen.document.chart_specs import Mark, Panels, Plot, Series
from reportgen.document.commentary import comment
from reportgen.document.context import Context
from reportgen.document.organic import organic_topic
from reportgen.document.palette import SOFT, tint
from reportgen.document.printed import PrintedEffect
from reportgen.document.series import TimeAxis
from reportgen.formats import UNKNOWN, counted
from reportgen.schema.brief import ResponseCurve
from reportgen.schema.channels import ChannelFigures

HEIGHT = 86
PRICE_HEIGHT = 40
CURVES_ABREAST = 2
SAME_ROW_DAYS = {"day": 0.7, "week": 4, "month": 15}  # a shorter delay is mostly within the row


def channels_section(context: Context) -> Section:
    label = context.words("channels")("label")
    topics = [_channel(context, name, f"channel-{at}") for at, name in enumerate(context.figures.channels)]
    if context.figures.pacing:
        return Section.of(label, *topics)
    return Section.of(label, _profits(context), _curves(context), *topics, organic_topic(context))


def _profits(context: Context) -> Topic | None:
    say = context.words("channels.table")
    period = context.figures.period
    printed = context.printed
    if period.return_ is None or not context.has_clear_channel:
        return None
    has_profit = bool(context.figures.about.margin) and context.is_clear
    bought_range = printed.amount_range(period.incremental_interval)
    estimated = [context.common("incremental"), say("margin"), *[say("profit")] * has_profit]
    titles = [Field(say("spent"), basis="measured"), *(Field(title, basis="estimated") for title in estimated)]
    table = Table.of([context.common("channel"), *titles], _profit_rows(context, has_profit))
    average = printed.rate(sum(printed.bought.values()) / period.spend)  # as printed, so that a reader's sum agrees
    has_true_base = context.is_clear and not context.figures.about.outcome_is_claimed
    unclear = [each.name for each in printed.effects if each.is_unclear]
    foot = paragraph(
        say("average", rate=average, naive=printed.rate(period.outcome_per_spend)) if has_true_base else None,
        say("margin_means"),
        say("ranges") if len(printed.effects) > 1 else None,
        say("unclear", names=context.few(unclear)) if unclear and context.is_clear else None,
        role="foot",
    )
    heading = say(
        "heading" if context.is_clear else "heading_unclear",
        spend=printed.spend,
        bought=context.fmt.quantity(printed.incremental if context.is_clear else bought_range),
    )
    return Topic.of("profits", heading, table, foot)


def _profit_rows(context: Context, has_profit: bool) -> list[Row]:
    """Return the table's rows. An unclear channel has only a range, so the clear ones get a subtotal."""
    printed = context.printed
    period = context.figures.period
    bought = Cell(printed.amount_range(period.incremental_interval))
    profit = Cell(printed.profit_range(period.profit_interval))

    def rows(effects: list[PrintedEffect]) -> list[Row]:
        return [_profit_row(context, effect, has_profit) for effect in effects]

    def total(name: str, spend: str, bought: Cell, profit: Cell) -> Row:
        return Row.of(context.common(name), spend, bought, "", profit if has_profit else None, role="total")

    if len(printed.effects) == 1:
        return rows(printed.effects)
    if context.is_clear:
        bought, profit = Cell(printed.incremental, bought.text), Cell(printed.profit, profit.text)
    if not printed.has_unclear and context.is_clear:
        return [*rows(printed.effects), total("all_channels", printed.spend, bought, profit)]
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


def _channel(context: Context, label: str, anchor: str) -> Topic | None:
    """Return a clear channel's history and response curve. Any other channel appears only for the team's comment."""
    figures = context.figures
    channel = figures.channels[label]
    said = comment(figures.commentary.channels.get(label))
    colour = context.colour(label)
    if channel.evidence != "clear" or figures.pacing or not figures.about.grain:
        heading = context.words("channels.heading")("comment", name=label)
        return Topic.of("channel", heading, said, colour=colour, anchor=anchor) if said else None
    text = paragraph(*_sentences(context, channel), *_price(context, channel))
    charts: Block = _over_time(context, label)
    if _has_curve(channel):
        curve = _curve_figure(context, label, context.words("channels.curve")("caption"))
        charts = Beside(((charts,), (curve,)), (0.6, 0.4))
    return Topic.of("channel", _heading(context, label, channel), text, said, charts, colour=colour, anchor=anchor)


def _has_curve(channel: ChannelFigures) -> bool:
    return channel.evidence == "clear" and any(channel.marginal_interval or ())


def _curves(context: Context) -> Topic | None:
    """Return the clear channels' response curves side by side, for undated data, which has no history to draw."""
    say = context.words("channels.curve")
    labels = [label for label, channel in context.figures.channels.items() if _has_curve(channel)]
    if context.figures.about.grain or not labels:
        return None
    curves = [_curve_figure(context, label, label) for label in labels]
    rows = (Beside.evenly(*curves[at : at + CURVES_ABREAST]) for at in range(0, len(curves), CURVES_ABREAST))
    return Topic.of("curves", say("heading"), *rows, paragraph(say("foot"), role="foot"))


def _heading(context: Context, label: str, channel: ChannelFigures) -> str:
    say = context.words("channels.heading")
    if channel.return_ is None:
        return say("unspent", name=label)
    return say("clear", name=label, rate=context.printed.rate(channel.return_, channel.return_interval))


def _sentences(context: Context, channel: ChannelFigures) -> list[str]:
    say = context.words("channels.text")
    printed = context.printed
    if not channel.marginal_interval:
        return []
    rate = printed.rate(channel.marginal_return, channel.marginal_interval)
    sentences = [say("next", rate=rate, range=printed.rate_range(channel.marginal_interval))]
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
    return HEIGHT + PRICE_HEIGHT * (context.figures.channels[label].planned_cost_per_thousand is not None)


def _over_time(context: Context, label: str) -> Figure:
    say = context.words("channels.over_time")
    has_price = context.figures.channels[label].planned_cost_per_thousand is not None
    caption = say("caption_with_price" if has_price else "caption")
    alt = say("alt", name=label, caption=caption)
    if not context.detail:
        return Figure(caption, alt, None)
    timeline = TimeAxis(context)
    colour = context.colour(label)
    spend = Series("area", timeline.x, timeline.of(context.detail.spend[label]), tint(colour, 0.45))
    panels = [(say("spend"), spend, context.money_tick)]
    if has_price:
        prices = timeline.where_known(context.detail.prices[label])
        price = Series("line", timeline.x, prices, SOFT, floor=np.zeros(len(prices)))
        panels.append((say("price"), price, context.money_tick))
    bought = Series("area", timeline.x, timeline.of(context.detail.contributions[label,]), colour)
    panels.append((context.common("incremental"), bought, context.outcome_tick))
    plots = tuple(
        Plot(
            (series,),
            context.date_tick,
            tick,
            _height(context, label) / len(panels),
            timeline.period_start(labelled=not at),
            is_dated=True,
            title=title,
        )
        for at, (title, series, tick) in enumerate(panels)
    )
    return Figure(caption, alt, Panels(plots))


def _curve_figure(context: Context, label: str, caption: str) -> Figure:
    say = context.words("channels.curve")
    alt = say("alt", name=label)
    if not context.detail:
        return Figure(caption, alt, None)
    curve = context.detail.curves[label]
    move = context.figures.plan.channels[label]
    colour = context.colour(label)
    series = [
        Series("band", curve.amounts, curve.high, tint(colour, 0.2), floor=curve.low),
        *_curve_lines(curve, colour),
    ]
    usual = max(usual_of(move), 0)
    marks = [Mark(usual, float(np.interp(usual, curve.amounts, curve.outcome)), say("usual"))]
    if move.proposed != usual_of(move):
        bought = float(np.interp(move.proposed, curve.amounts, curve.outcome))
        marks.append(Mark(max(move.proposed, 0), bought, say("proposed"), is_hollow=True))
    plot = Plot(tuple(series), context.money_tick, context.outcome_tick, _height(context, label), tuple(marks))
    return Figure(caption, alt, plot)


def _curve_lines(curve: ResponseCurve, colour: str) -> list[Series]:
    """Return the curve as a solid line up to the most that has been spent, and a dashed one beyond it."""
    edge = min(curve.observed_up_to, curve.amounts[-1])
    seen = np.append(curve.amounts[curve.amounts < edge], edge)
    unseen = np.append(edge, curve.amounts[curve.amounts >= edge])
    return [
        Series("line", seen, np.interp(seen, curve.amounts, curve.outcome), colour),
        Series("dashed", unseen, np.interp(unseen, curve.amounts, curve.outcome), colour),
    ]
