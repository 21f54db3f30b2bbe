"""This module explains the plan: each channel's budget, why it is what it is, and the marginal returns behind it."""

from reportgen.document.actions import moved_channels, promise, why_hold
from reportgen.document.blocks import Column, Field, Figure, Section, Table, Topic, paragraph, table_of, with_total
from reportgen.document.calendar import calendar_topics
from reportgen.document.channel_rows import last_year, spent_a_year_before
from reportgen.document.chart_specs import Span, described
from reportgen.document.context import Context, flagged
from reportgen.document.forecast import forecast_topic
from reportgen.document.options import adds_nothing_to_page_one, is_beyond, left_out, named_splits, options_topic
from reportgen.document.request import usual_basis
from reportgen.document.return_ranges import best_first, ranges_chart, return_span
from reportgen.formats import UNKNOWN, listing
from reportgen.schema.plan import Move

SURE = 0.95


def plan_section(context: Context) -> Section:
    return Section.of(
        context.words("plan")("label"),
        _moves(context),
        _marginal_returns(context),
        options_topic(context),
        named_splits(context),
        *calendar_topics(context),
        forecast_topic(context),
    )


def _moves(context: Context) -> Topic:
    say = context.words("plan.moves")
    plan = context.figures.plan
    raised, cut = moved_channels(context)
    is_moved = bool(raised or cut)
    text = paragraph(
        usual_basis(context),
        *_usual_changes(context),
        why_hold(context) if plan.hold_reason or not is_moved else None,
        *(_expected(context) if is_moved else ()),
        say("below_cost", names=listing(losing, 4)) if (losing := _raised_below_cost(context)) else None,
        say("rising", names=listing(rising, 4)) if (rising := context.rising_returns) else None,
        *(left_out(context) if adds_nothing_to_page_one(context) else ()),
    )
    capped = [label for label, move in plan.channels.items() if move.stopped_by == "max_change"]
    limit = context.fmt.stated_percent(plan.max_change)
    table = _moves_table(context, is_moved) if _needs_table(context, is_moved) else None
    foot = paragraph(
        say("limit" if table else "capped", limit=limit, names=context.few(capped)) if capped else None,
        say("set_aside") if plan.set_aside else None,
        context.beyond_note() if table and is_beyond(plan) else None,
        role="foot",
    )
    return Topic.of("moves", _moves_heading(context, raised, cut), text, table, foot)


def _needs_table(context: Context, is_moved: bool) -> bool:
    """Return whether a table of the moves would say more than page 1's table of spent and proposed amounts."""
    plan = context.figures.plan
    budgets = context.printed.budgets
    has_own_limit = any(move.stopped_by not in (None, "max_change") for move in plan.channels.values())
    has_more = budgets.usual != budgets.spent or has_own_limit or bool(plan.set_aside)
    return (is_moved and has_more) or bool(_approved(context) or plan.unspent)


def _expected(context: Context) -> list[str | None]:
    """Return the sentences on what the proposal should bring, and how likely it is to beat usual spend."""
    say = context.words("plan.moves")
    plan = context.figures.plan
    printed = context.printed
    sentences = [promise(context, "plan.promise")]
    if not context.has_estimate(plan) or context.moves_unmeasured(plan):
        return sentences
    if plan.profit_gain is not None:
        amount = printed.profit_gain(abs(plan.profit_gain), signed=False)
        key = "more_profit" if plan.profit_gain >= 0 else "less_profit"
        sentences.append(say(key, amount=amount, range=printed.profit_gain_range(plan)))
    if plan.chance is not None and printed.placed == printed.usual:
        is_sure = plan.chance > SURE and plan.gain_interval[0] > 0
        chance = context.fmt.percent(round(min(plan.chance, SURE), 2))
        sentences.append(say("chance_over" if is_sure else "chance_about", chance=chance))
    return sentences


def _approved(context: Context) -> dict[str, float]:
    lines = context.figures.request.channels if context.figures.request else {}
    return {label: line.approved.amount for label, line in lines.items() if line.approved}


def _moves_table(context: Context, is_moved: bool) -> Table:
    say = context.words("plan.moves.title")
    plan = context.figures.plan
    printed = context.printed
    budgets = printed.budgets
    aside = list(budgets.set_aside.values())
    blanks = [""] * len(aside)

    def amounts(by_channel: dict[str, float], signed: bool = False, own: bool = False) -> list[str]:
        """Write a column and its total. `own` says that the money set aside belongs in it."""
        cells = [
            printed.money(by_channel[label], signed) if label in by_channel else UNKNOWN for label in plan.channels
        ]
        if own:
            return [*cells, *(printed.money(each, signed) for each in (*aside, sum(by_channel.values()) + sum(aside)))]
        return [*cells, *blanks, printed.money(sum(by_channel.values()), signed) if by_channel else ""]

    names = [*map(context.name, plan.channels)]
    set_aside = [context.words("decision.table")("set_aside", name=name) for name in budgets.set_aside]
    approved = _approved(context)
    changes = {label: budgets.change(label) for label in plan.channels}
    limits = [_limit(context, move) for move in plan.channels.values()]
    proposed = amounts(budgets.proposed, own=True)
    for at, move in enumerate(plan.channels.values()):
        proposed[at] = flagged(proposed[at], move.beyond_observed)
    has_usual = budgets.usual != budgets.spent
    change_title = say("change" if has_usual else "change_from_spent")
    columns: list[Column | None] = [
        (Field(context.common("channel")), [*names, *set_aside, context.common("total")]),
        (Field(say("spent"), basis="measured"), amounts(budgets.spent)),
        (Field(say("year_before", then=last_year(context)), basis="measured"), amounts(spent_a_year_before(context))),
        (Field(say("approved"), basis="planned"), amounts(budgets.parts(approved) if approved else {})),
        (Field(say("usual"), basis="planned"), amounts(budgets.usual)) if has_usual else None,
        (Field(change_title, basis="planned"), amounts(changes, signed=True, own=True)) if is_moved else None,
        (Field(say("proposed"), basis="planned"), proposed),
        (Field(say("limit"), "words", "planned"), [*limits, *blanks, ""]),
    ]
    return table_of(columns, with_total(len(names) + len(aside)))


def _limit(context: Context, move: Move) -> str:
    """Return the limit that kept a channel's budget from moving further, if one did."""
    return context.words("plan.limit")(move.stopped_by) if move.stopped_by else UNKNOWN


def _raised_below_cost(context: Context) -> list[str]:
    margin = context.figures.about.margin
    clear = {label: channel for label, channel in context.figures.channels.items() if channel.evidence == "clear"}
    return [
        label
        for label, channel in clear.items()
        if margin and channel.action == "raise" and margin * (channel.marginal_return or 0) < 1
    ]


def _usual_changes(context: Context) -> list[str]:
    labels: dict[str, list[str]] = {}
    for label, change in context.figures.plan.usual_changes.items():
        labels.setdefault(change, []).append(label)
    return [context.words("plan.usual")(change, names=listing(names, 4)) for change, names in labels.items()]


def _moves_heading(context: Context, raised: list[str], cut: list[str]) -> str:
    say = context.words("plan.moves")
    budgets = context.printed.budgets
    if not raised and not cut:
        return say("heading_held", count=len(budgets.usual), name=next(iter(budgets.usual)))
    if context.figures.plan.hold_reason and len(budgets.usual) > 1 and not (raised and cut):
        return say("heading_shares")
    largest = max([*raised, *cut], key=lambda label: abs(budgets.change(label)))
    amount = context.printed.money(abs(budgets.change(largest)))
    return say("heading_more" if largest in raised else "heading_less", name=largest, amount=amount)


def _spans(context: Context) -> list[Span]:
    """Return the marginal returns, the best first."""
    spans = []
    for label, channel in context.figures.channels.items():
        if channel.marginal_interval and channel.marginal_return is not None:
            estimate = channel.marginal_return if channel.evidence == "clear" else None
            spans.append(return_span(context, label, estimate, channel.marginal_interval, context.colour(label)))
    return best_first(spans)


def _marginal_returns(context: Context) -> Topic | None:
    say = context.words("plan.next")
    figures = context.figures
    spans = _spans(context)
    ranked = [span for span in spans if span.estimate is not None and context.printed.budgets.usual[span.name] > 0]
    if not ranked:
        return None
    if figures.plan.hold_reason and ranked[1:]:
        heading = say("no_better")
    else:
        best, worst = ranked[0], ranked[-1]
        heading = say(
            "two" if ranked[1:] else "one", best=best.name, most=best.text, worst=worst.name, least=worst.text
        )
    caption = say("caption_unclear" if any(span.estimate is None for span in spans) else "caption")
    chart = ranges_chart(context, spans)
    text = paragraph(say("means"), say("why") if len(spans) > 1 else None)
    return Topic.of("next", heading, text, Figure(caption, say("alt", parts=described(spans)), chart))
