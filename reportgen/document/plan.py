"""The plan: each move, why it was made and what stopped it."""

from reportgen.document.blocks import Field, Figure, Row, Section, Table, Topic, paragraph
from reportgen.document.calendar import calendar_topics
from reportgen.document.chart_specs import Ranges, Span, described
from reportgen.document.context import BEYOND, Context
from reportgen.document.forecast import forecast_topic
from reportgen.document.options import all_options, is_beyond, named_splits
from reportgen.document.request import usual_basis
from reportgen.formats import UNKNOWN, listing
from reportgen.schema.plan import Move


def plan_section(context: Context) -> Section:
    return Section.of(
        context.words("plan")("label"),
        _next_unit(context),
        _moves(context),
        all_options(context),
        named_splits(context),
        *calendar_topics(context),
        forecast_topic(context),
    )


def _spans(context: Context) -> list[Span]:
    """What the next unit buys, the best first. Unclear channels follow in their own order, which ranks nothing."""
    printed = context.printed
    per = context.figures.about.rate_per
    spans = []
    for label, channel in context.figures.channels.items():
        interval = channel.marginal_interval
        if interval is None or channel.marginal_return is None:
            continue
        is_clear = channel.evidence == "clear"
        text = printed.rate(channel.marginal_return, interval) if is_clear else printed.rate_range(interval)
        estimate = channel.marginal_return * per if is_clear else None
        spans.append(Span(label, (interval[0] * per, interval[1] * per), estimate, text, context.colour(label)))
    return sorted(spans, key=lambda span: (span.estimate is None, -(span.estimate or 0)))


def _next_unit(context: Context) -> Topic | None:
    say = context.words("plan.next")
    figures = context.figures
    spans = _spans(context)
    if not spans:
        return None
    ranked = [span for span in spans if span.estimate is not None and context.printed.budgets.usual[span.name] > 0]
    if not ranked or (figures.plan.hold_reason and len(figures.channels) > 1):
        heading = say("no_better" if len(figures.channels) > 1 else "unclear")
    else:
        heading = say(
            "two" if ranked[1:] else "one",
            best=ranked[0].name,
            most=context.fmt.quantity(ranked[0].text),
            worst=ranked[-1].name,
            least=ranked[-1].text,
        )
    margin = figures.about.margin
    threshold = figures.about.rate_per / margin if margin else None
    pays = say("pays", rate=context.printed.rate(1 / margin)) if margin else ""
    has_unclear = any(span.estimate is None for span in spans)
    caption = context.in_units(say("caption_unclear" if has_unclear else "caption"))
    alt = say("alt", parts=described(spans))
    return Topic.of("next", heading, Figure(caption, alt, Ranges(tuple(spans), threshold, pays, context.outcome_tick)))


def _stop(context: Context, move: Move) -> str:
    plan = context.figures.plan
    free = "alone" if len(plan.channels) == 1 else "no_evidence" if plan.hold_reason else "no_better_use"
    reason = move.stopped_by or free
    return context.words("plan.stop")(reason, limit=context.fmt.stated_percent(plan.max_change))


def _moves(context: Context) -> Topic:
    say = context.words("plan.moves")
    plan = context.figures.plan
    printed = context.printed
    budgets = printed.budgets
    rows = []
    for label, move in plan.channels.items():
        allowed = context.common("range", low=printed.money(move.low), high=printed.money(move.high))
        row = Row.of(
            context.name(label),
            printed.usual_of(label),
            printed.change_of(label),
            printed.proposed_of(label),
            allowed if move.high > move.low else UNKNOWN,
            _stop(context, move) + BEYOND * move.beyond_observed,
        )
        rows.append(row)
    for name, amount in budgets.set_aside.items():
        added = printed.money(amount, signed=True)
        label = context.words("decision.table")("set_aside", name=name)
        rows.append(Row.of(label, printed.money(0), added, printed.money(amount), UNKNOWN, say("set_aside")))
    change = printed.money(budgets.requested - sum(budgets.usual.values()), signed=True)
    rows.append(Row.of(context.common("total"), printed.usual, change, printed.requested, "", "", role="total"))
    if plan.unspent:
        rows.append(Row.of(say("unspent"), "", "", printed.money(budgets.unspent), "", say("at_limits")))
    titles = (say(key) for key in ("usual", "change", "proposed", "allowed"))
    table = Table.of([context.common("channel"), *titles, Field(say("stopped"), "words")], rows)
    foot = paragraph(
        usual_basis(context),
        *_usual_changes(context),
        say("year_before", amount=printed.money(plan.year_before)) if plan.year_before else None,
        say("shares") if printed.placed != printed.usual else None,
        say("rounded") if plan.chance is not None else None,
        say("beyond") if is_beyond(plan) else None,
        role="foot",
    )
    below_cost = _raised_below_cost(context)
    caution = paragraph(say("below_cost", names=listing(below_cost, 4)) if below_cost else None)
    return Topic.of("moves", _moves_heading(context), table, caution, foot)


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


def _moves_heading(context: Context) -> str:
    say = context.words("plan.moves")
    printed = context.printed
    largest = max(printed.budgets.usual, key=lambda label: abs(printed.budgets.change(label)))
    change = printed.budgets.change(largest)
    if not change:
        return say("heading_held")
    return say("heading_more" if change > 0 else "heading_less", name=largest, amount=printed.money(abs(change)))
