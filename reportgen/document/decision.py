"""Page 1: all that is needed to approve or refuse the request."""

from dataclasses import dataclass

from reportgen.arrays import Interval
from reportgen.document import options, request
from reportgen.document.blocks import Block, Cell, Comment, Field, Paragraph, Row, Table, Topic, paragraph
from reportgen.document.caveats import caveats
from reportgen.document.chart_specs import Gauge, Span
from reportgen.document.context import BEYOND, Context
from reportgen.document.printed import PrintedEffect
from reportgen.document.split import overview
from reportgen.formats import UNKNOWN, listing

ROOM_BEYOND = 1.15  # of break-even, so that its line is never at the edge


@dataclass(frozen=True)
class Decision:
    request: str
    lede: Paragraph | None
    notice: Paragraph | None
    summary: Comment | None
    options: Table | None
    options_note: Paragraph | None
    overview: Block
    channels: Table
    foot: Paragraph | None
    caveats: tuple[Topic, ...]


def decision(context: Context, summary: Comment | None) -> Decision:
    return Decision(
        request=request.request(context),
        lede=request.lede(context),
        notice=request.notices(context),
        summary=summary,
        options=options.three_options(context),
        options_note=options.options_note(context),
        overview=overview(context),
        channels=_channels(context),
        foot=_foot(context),
        caveats=caveats(context),
    )


def _channels(context: Context) -> Table:
    say = context.words("decision.table")
    printed = context.printed
    budgets = printed.budgets
    has_usual = budgets.usual != budgets.spent
    gauges = _gauges(context)
    rows = []
    for effect in printed.effects:
        gauge = gauges.get(effect.name)
        is_beyond = any(context.figures.plan.channels[label].beyond_observed for label in effect.labels)
        row = Row.of(
            context.name(effect.name),
            printed.spend_of(*effect.labels),
            gauge.span.text if gauge else UNKNOWN,
            Cell(gauge=gauge) if gauges else None,
            evidence(context, effect),
            printed.usual_of(*effect.labels) if has_usual else None,
            printed.proposed_of(*effect.labels),
            context.common(f"action.{context.figures.channels[effect.labels[0]].action}") + BEYOND * is_beyond,
        )
        rows.append(row)

    def plain_row(name: str, spent: str, usual: str, proposed: str) -> Row:
        return Row.of(name, spent, "", "" if gauges else None, "", usual if has_usual else None, proposed, "")

    for name, amount in budgets.set_aside.items():
        rows.append(plain_row(say("set_aside", name=name), "", "", printed.money(amount)))
    rows.append(Row(plain_row(context.common("total"), printed.spend, printed.usual, printed.requested).cells, "total"))
    margin = context.figures.about.margin
    drawn = say("against", rate=printed.rate(1 / margin)) if margin else say("range")
    titles: list[Field | str | None] = [
        context.common("channel"),
        say("spent_in" if has_usual else "spent"),
        context.in_units(say("bought")),
        Field(drawn, "gauges") if gauges else None,
        Field(say("evidence"), "words"),
        say("usual") if has_usual else None,
        say("proposed"),
        Field(say("move"), "words"),
    ]
    return Table.of(titles, rows, "decision")


def evidence(context: Context, effect: PrintedEffect) -> str:
    follows = any(each.code == "follows_sales" and each.channel == effect.name for each in context.figures.findings)
    kind = "together" if len(effect.labels) > 1 else "follows" if follows else effect.figures.evidence
    is_tested = len(effect.labels) == 1 and context.figures.channels[effect.name].tested
    return context.common(f"evidence.tested_{kind}" if is_tested else f"evidence.{kind}")


def _return_interval(effect: PrintedEffect) -> Interval | None:
    figures = effect.figures
    if figures.return_ is None or not figures.incremental_interval:
        return None
    low, high = figures.incremental_interval
    return low / figures.spend, high / figures.spend


def _gauges(context: Context) -> dict[str, Gauge]:
    printed = context.printed
    spans = []
    for effect in printed.effects:
        if interval := _return_interval(effect):
            estimate = None if effect.is_unclear else effect.figures.return_
            text = printed.rate_range(interval) if effect.is_unclear else printed.rate(estimate, interval)
            spans.append(Span(effect.name, interval, estimate, text, context.colour(effect.name)))
    margin = context.figures.about.margin
    threshold = 1 / margin if margin else None
    ends = [0, ROOM_BEYOND * (threshold or 0), *(end for span in spans for end in span.interval)]
    reach = min(ends), max(ends)
    return {span.name: Gauge(span, printed.rate_range(span.interval), reach, threshold) for span in spans}


def _foot(context: Context) -> Paragraph | None:
    say = context.words("decision.foot")
    figures = context.figures
    is_reallocated = figures.plan.chance is not None and not figures.plan.hold_reason
    return paragraph(
        None if context.planned_name else request.usual_basis(context),
        say("marginal") if is_reallocated else None,
        *_sources_of_returns(context),
        say("unclear") if context.printed.has_unclear and context.is_clear else None,
        say("set_aside") if figures.plan.set_aside else None,
        say("beyond") if options.is_beyond(figures.plan) else None,
        *_ledger(context),
        role="foot",
    )


def _sources_of_returns(context: Context) -> list[str]:
    say = context.words("decision.foot")
    channels = context.figures.channels
    assumed = context.figures.assumptions
    sentences = [say("with_tests" if any(channel.tested for channel in channels.values()) else "estimates")]
    if expected := [label for label in (assumed.expected if assumed else ()) if channels[label].evidence != "none"]:
        sentences.append(say("expected", names=listing(expected, 3)))
    return sentences


def _ledger(context: Context) -> list[str]:
    say = context.words("decision.foot")
    figures = context.figures
    if not figures.tie_out:
        return [say("no_ledger")]
    outcome = say("outcome_of", amount=context.fmt.exact(figures.period.outcome, "outcome"))
    agreed = [tie.channel or outcome for tie in figures.tie_out if tie.status == "agrees"]
    tied = {tie.channel for tie in figures.tie_out}
    unchecked = [label or context.fmt.noun for label in (None, *figures.channels) if label not in tied]
    sentences = [say("agrees", names=listing(agreed, 4))] if agreed else []
    return sentences + ([say("unchecked", names=listing(unchecked, 4, "or"))] if unchecked else [])
