"""This module reports what each region sold and spent, its estimated return, and any money moved between regions."""

import numpy as np

from reportgen.document.blocks import Column, Field, Figure, Row, Section, Table, Topic, paragraph, table_of, with_total
from reportgen.document.chart_specs import Plot, Series, Span, described
from reportgen.document.context import Context
from reportgen.document.palette import INK
from reportgen.document.return_ranges import best_first, break_even_line, ranges_chart, return_span
from reportgen.document.rounding import WRITTEN_OUT_BELOW, apportion, estimate_unit
from reportgen.formats import UNKNOWN, Unit, listing
from reportgen.schema.regions import AcrossRegions, Pooling

MOST_NAMED = 20  # regions; with more, only the largest are named and the chart shows each as a dot
LARGEST = 12
MOST_MOVES = 12
DOTS_HEIGHT = 130


def regions_section(context: Context) -> Section:
    figures = context.figures
    label = context.words("regions")("label")
    if not figures.regions or not figures.model.pooling or figures.pacing:
        return Section.of(label)
    across = figures.plan.across_regions
    return Section.of(label, _regions(context, figures.model.pooling), _plan(context, across) if across else None)


def pooling_sentence(context: Context) -> str | None:
    """Return whether the estimates draw on differences between regions, and if they do not, why."""
    say = context.words("regions.method")
    pooling = context.figures.model.pooling
    if not pooling:
        return None
    if pooling.reason:
        return say("summed", reason=say(pooling.reason))
    return say("pooled", names=context.few(list(pooling.channels)))


def _named(context: Context) -> list[str]:
    """Return the regions that the table names, those with the largest outcome first."""
    regions = context.figures.regions
    ranked = sorted(regions, key=lambda name: -regions[name].outcome)
    return ranked if len(ranked) <= MOST_NAMED else ranked[:LARGEST]


def _spans(context: Context) -> list[Span]:
    """Return each region's return. One whose range starts at zero is unclear, and gets only that range."""
    spans = []
    for name, region in context.figures.regions.items() if context.figures.model.pooled else ():
        if region.return_ is not None and (interval := region.return_interval):
            estimate = region.return_ if interval[0] > 0 else None
            spans.append(return_span(context, name, estimate, interval, context.figures.about.colour))
    return best_first(spans)


def _regions(context: Context, pooling: Pooling) -> Topic:
    say = context.words("regions")
    spans = _spans(context)
    text = paragraph(pooling_sentence(context))
    foot = paragraph(
        say("foot.drawn_together") if spans else None,
        say("foot.largest") if len(context.figures.regions) > MOST_NAMED else None,
        say("foot.regional_only") if spans and context.printed.budgets.unit.round(pooling.spend_elsewhere) else None,
        say("foot.left_out", names=listing(pooling.left_out)) if pooling.left_out and spans else None,
        role="foot",
    )
    return Topic.of("regions", _heading(context, spans), text, _table(context, pooling), foot, _chart(context, spans))


def _heading(context: Context, spans: list[Span]) -> str:
    """Name a best and a worst region only if their ranges are apart. Among hundreds, some are apart by chance."""
    say = context.words("regions.heading")
    clear = [span for span in spans if span.estimate is not None]
    if len(clear) < 2:
        return say("largest", name=_named(context)[0], count=len(context.figures.regions))
    best, worst = clear[0], clear[-1]
    if len(spans) > MOST_NAMED:
        return say("spread", low=worst.text, high=best.text, count=len(clear))
    if best.interval[0] > worst.interval[1]:
        return say("differ", best=best.name, worst=worst.name)
    return say("overlap", low=worst.text, high=best.text)


def _table(context: Context, pooling: Pooling) -> Table:
    say = context.words("regions.table")
    printed = context.printed
    regions = context.figures.regions
    named = _named(context)
    lines = [(name, regions[name].outcome, regions[name].spend) for name in named]
    if rest := [region for name, region in regions.items() if name not in named]:
        lines.append(
            (say("others", count=len(rest)), sum(each.outcome for each in rest), sum(each.spend for each in rest))
        )
    if printed.sales_unit.round(pooling.outcome_elsewhere) or printed.budgets.unit.round(pooling.spend_elsewhere):
        lines.append((say("elsewhere"), pooling.outcome_elsewhere, pooling.spend_elsewhere))
    names, outcomes, spends = zip(*lines, strict=True)
    total = context.figures.period.outcome
    unit = printed.sales_unit
    if abs(total) < WRITTEN_OUT_BELOW:  # a region's $43,000 reads better than its $0.043m
        unit = Unit(max(unit.decimals, 0))
    sold = [context.fmt.amount(each, "outcome", unit) for each in (*apportion(outcomes, total, unit), total)]
    spent = apportion(spends, context.figures.period.spend, printed.budgets.unit)
    columns: list[Column] = [
        (Field(say("region")), [*names, context.common("total")]),
        (Field(say("outcome"), basis="measured"), sold),
        (Field(say("spend"), basis="measured"), [*map(printed.money, spent), printed.spend]),
    ]
    if context.figures.model.pooled:
        blanks = [""] * (len(lines) - len(named) + 1)
        estimates = {span.name: span.text for span in _spans(context) if span.estimate is not None}
        returns = [estimates.get(name, UNKNOWN) for name in named]
        ranges = [printed.rate_range(regions[name].return_interval) or UNKNOWN for name in named]
        columns.append((Field(context.common("incremental_roas"), basis="estimated"), [*returns, *blanks]))
        columns.append((Field(say("range"), basis="estimated"), [*ranges, *blanks]))
    return table_of(columns, with_total(len(lines)), "dense")


def _chart(context: Context, spans: list[Span]) -> Figure | None:
    say = context.words("regions.chart")
    clear = [span for span in spans if span.estimate is not None]
    if not clear:
        return None
    if len(spans) <= MOST_NAMED:
        return Figure(say("ranges"), say("alt", parts=described(spans)), ranges_chart(context, spans))
    spend = np.array([context.figures.regions[span.name].spend for span in clear])
    returns = np.array([span.estimate for span in clear], float)
    series = [Series("dots", spend, returns, context.figures.about.colour, floor=np.zeros(len(clear)))]
    if threshold := break_even_line(context):
        series.append(Series("dashed", np.array([spend.min(), spend.max()]), np.full(2, threshold), INK, say("pays")))
    return Figure(say("dots"), say("dots"), Plot(tuple(series), context.money_tick, context.fmt.short, DOTS_HEIGHT))


def _plan(context: Context, across: AcrossRegions) -> Topic:
    say = context.words("regions.plan")
    by_verdict: dict[str, list[str]] = {}
    for label, verdict in across.channels.items():
        by_verdict.setdefault(verdict, []).append(label)
    verdicts = [say(f"verdict.{verdict}", names=context.few(labels)) for verdict, labels in by_verdict.items()]
    if not across.moved:
        return Topic.of("regional_plan", say("heading_held"), paragraph(*verdicts))
    unit = estimate_unit(across.gain_interval)
    gain = context.fmt.quantity(context.fmt.amount(across.gain, "outcome", unit))
    low, high = (context.fmt.amount(end, "outcome", unit, signed=True) for end in across.gain_interval)
    heading = say("heading", moved=context.printed.money(across.moved), gain=gain)
    text = paragraph(say("range", low=low, high=high), say("reason"), *verdicts)
    return Topic.of("regional_plan", heading, text, _largest_moves(context), paragraph(say("foot"), role="foot"))


def _largest_moves(context: Context) -> Table:
    say = context.words("regions.plan.title")
    printed = context.printed
    rounded = printed.budgets.unit.round
    moves = [
        (region, label, rounded(move.proposed - move.moved), rounded(move.proposed))
        for region, by_channel in context.figures.plan.regions.items()
        for label, move in by_channel.items()
        if rounded(move.moved)
    ]
    moves.sort(key=lambda move: -abs(move[3] - move[2]))
    rows = [
        Row.of(region, label, printed.money(usual), printed.money(proposed - usual, True), printed.money(proposed))
        for region, label, usual, proposed in moves[:MOST_MOVES]
    ]
    amounts = (Field(say(key), basis="planned") for key in ("usual", "change", "proposed"))
    return Table.of([say("region"), Field(context.common("channel"), "words"), *amounts], rows, "dense")
