"""This module builds page 1's table of channels. If no channel is clear, it shows measured figures and no ranges."""

from dataclasses import replace

from reportgen.document.blocks import Cell, Column, Field, Table, table_of, with_total
from reportgen.document.chart_specs import Gauge
from reportgen.document.context import Context, flagged
from reportgen.document.printed import PrintedEffect
from reportgen.document.results import comparisons
from reportgen.document.return_ranges import break_even_line, return_span
from reportgen.formats import UNKNOWN

ROOM_BEYOND = 1.15  # of break-even, so that its line is never at the edge


def channel_table(context: Context) -> Table:
    """Return a row for each channel or group of channels, one for each amount that is set aside, and the total."""
    say = context.words("decision.table")
    printed = context.printed
    effects = printed.effects
    aside = printed.budgets.set_aside
    names: list[Cell | str] = [
        *(context.name(effect.name) for effect in effects),
        *(say("set_aside", name=name) for name in aside),
    ]
    spent = [*(printed.spend_of(*effect.labels) for effect in effects), printed.spend]
    proposed = [flagged(printed.proposed_of(*effect.labels), _is_beyond(context, effect)) for effect in effects]

    def with_gaps(column: Column | None) -> Column | None:
        """Leave a blank in the rows of the amounts that are set aside."""
        return column and (column[0], [*column[1][:-1], *[""] * len(aside), column[1][-1]])

    middle = [
        (Field(say("spent"), basis="measured"), spent),
        *(_estimated(context) if context.has_clear_channel else _measured(context)),
        _reference(context),
    ]
    columns: list[Column | None] = [
        (Field(context.common("channel")), [*names, context.common("total")]),
        *map(with_gaps, middle),
        (Field(say("proposed"), basis="planned"), [*proposed, *map(printed.money, aside.values()), printed.requested]),
    ]
    table = table_of(columns, with_total(len(names)), "decision")
    return table if names[1:] else replace(table, rows=table.rows[:1])


def _is_beyond(context: Context, effect: PrintedEffect) -> bool:
    return any(context.figures.plan.channels[label].beyond_observed for label in effect.labels)


def shows_usual(context: Context) -> bool:
    """Return whether page 1 needs usual spend, which it does to show a move that is measured from it."""
    budgets = context.printed.budgets
    return budgets.usual not in (budgets.spent, budgets.proposed)


def _reference(context: Context) -> Column | None:
    """Return the amounts that best explain the proposal: usual spend, or else the same period's a year before."""
    say = context.words("decision.table")
    printed = context.printed
    if shows_usual(context):
        usual = [printed.usual_of(*effect.labels) for effect in printed.effects]
        return Field(say("usual"), basis="planned"), [*usual, printed.usual]
    before = spent_a_year_before(context)
    if not before:
        return None
    amounts = [sum(before[label] for label in effect.labels) for effect in printed.effects]
    return Field(say("year_before", then=last_year(context)), basis="measured"), [
        *map(printed.money, (*amounts, sum(amounts)))
    ]


def last_year(context: Context) -> str:
    """Return words for the planned period a year earlier, such as "in 2025-Q4"."""
    label = context.figures.request.year_before_label if context.figures.request else None
    return context.common("in_period", label=label) if label and " " not in label else context.common("last_year")


def spent_a_year_before(context: Context) -> dict[str, float]:
    """Return each channel's spend a year before the planned period, rounded to add up. It is empty if not known."""
    lines = context.figures.request.channels if context.figures.request else {}
    amounts = {label: line.year_before.amount for label, line in lines.items() if line.year_before}
    return context.printed.budgets.parts(amounts) if amounts and len(amounts) == len(lines) else {}


def _measured(context: Context) -> list[Column]:
    say = context.words("decision.table")
    fmt = context.fmt
    scorecard = context.figures.scorecard
    if not scorecard:
        return []
    singles = [scorecard.channels.get(effect.name) for effect in context.printed.effects]
    scores = [*singles, scorecard.total]
    columns: list[Column] = []
    for comparison in comparisons(context):
        movements = [score and comparison.movement(score) for score in scores]
        changes = [fmt.change(moved.spend if moved else None) for moved in movements]
        columns.append((Field(say("change", then=comparison.period.label), basis="measured"), changes))
    costs = [score.now.cost_per_conversion if score else None for score in scores]
    returns = [context.printed.rate(score.now.reported_return if score else None) for score in singles]
    title = context.common("platform_roas")
    if fmt.is_money and (break_even := context.figures.about.break_even_return):
        title = say("platform_roas", rate=context.printed.rate(break_even))
    return [
        *columns,
        (Field(say("cpa"), basis="claimed"), [fmt.price(cost, fmt.price_unit(costs)) for cost in costs]),
        (Field(title, basis="claimed"), [*returns, ""]),
    ]


def _estimated(context: Context) -> list[Column]:
    say = context.words("decision.table")
    effects = context.printed.effects
    break_even = context.figures.about.break_even_return
    gauges = _gauges(context)
    returns = [gauges[effect.name].span.text if effect.name in gauges else UNKNOWN for effect in effects]
    drawn = say("against", rate=context.printed.rate(break_even)) if break_even else say("range")
    return [
        (Field(context.common("incremental_roas"), basis="estimated"), [*returns, ""]),
        (Field(drawn, "gauges", "estimated"), [*(Cell(gauge=gauges.get(effect.name)) for effect in effects), ""]),
        (Field(context.common("evidence_title"), "words", "estimated"), [*map(context.evidence, effects), ""]),
    ]


def _gauges(context: Context) -> dict[str, Gauge]:
    spans = []
    range_texts = {}
    for effect in context.printed.effects:
        if effect.figures.return_ is not None and (interval := effect.figures.return_interval):
            estimate = None if effect.is_unclear else effect.figures.return_
            spans.append(return_span(context, effect.name, estimate, interval, context.colour(effect.name)))
            range_texts[effect.name] = context.printed.rate_range(interval)
    threshold = break_even_line(context)
    ends = [0, ROOM_BEYOND * (threshold or 0), *(end for span in spans for end in span.interval)]
    reach = min(ends), max(ends)
    return {span.name: Gauge(span, range_texts[span.name], reach, threshold) for span in spans}
