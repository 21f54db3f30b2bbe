"""When the proposed money is to be spent."""

import math

from reportgen.document.blocks import Figure, Row, Table, Topic, paragraph
from reportgen.document.chart_specs import Stack, StackedColumns
from reportgen.document.context import Context
from reportgen.document.palette import SEVERAL
from reportgen.document.rounding import apportion
from reportgen.document.split import largest
from reportgen.formats import Unit, places, power_for

MOST_COLUMNS = 14  # a quarter can touch this many weeks
MOST_STACKS = 8


def calendar_topics(context: Context) -> list[Topic]:
    say = context.words("plan.calendar")
    if not context.figures.plan.calendar:
        return []
    names = _slot_names(context)
    unit, amounts = _rounded(context)
    totals = [sum(column) for column in zip(*amounts.values(), strict=True)]
    slot = "month" if context.grain == "month" else "week"
    busiest = max(range(len(totals)), key=totals.__getitem__)
    is_even = max(totals) == min(totals)
    peak = context.fmt.amount(totals[busiest], "money", unit)
    heading = say("even" if is_even else f"peak.{slot}", when=names[busiest], amount=peak)
    count = math.ceil(len(names) / MOST_COLUMNS)
    width = math.ceil(len(names) / count)
    tables = [_table(context, unit, amounts, slice(at, at + width)) for at in range(0, len(names), width)]
    foot = paragraph(say(f"foot.{slot}"), say("set_aside") if context.figures.plan.set_aside else None, role="foot")
    return [*_quarters(context), Topic.of("calendar", heading, *tables, foot)]


def calendar_figure(context: Context) -> Figure:
    """The same amounts drawn, for a slide."""
    say = context.words("plan.calendar")
    _, amounts = _rounded(context)
    kept = largest({label: sum(values) for label, values in amounts.items()}, MOST_STACKS)
    stacks = [Stack(label, tuple(amounts[label]), context.colour(label)) for label in amounts if label in kept]
    if rest := [amounts[label] for label in amounts if label not in kept]:
        together = tuple(map(sum, zip(*rest, strict=True)))
        stacks.append(Stack(context.common("others", count=len(rest)), together, SEVERAL))
    caption = say("caption.month" if context.grain == "month" else "caption.week")
    return Figure(caption, caption, StackedColumns(tuple(_slot_names(context)), tuple(stacks)))


def _slot_names(context: Context) -> list[str]:
    write = context.fmt.month if context.grain == "month" else context.fmt.day_and_month
    return [write(slot.start) for slot in next(iter(context.figures.plan.calendar.values()))]


def _rounded(context: Context) -> tuple[Unit, dict[str, list[float]]]:
    """Four digits of the largest amount, so that a quarter's weeks fit across the page."""
    calendar = context.figures.plan.calendar
    budgets = context.printed.budgets
    peak = max(map(sum, zip(*([slot.amount for slot in slots] for slots in calendar.values()), strict=True)))
    decimals = max(places(peak, 4), budgets.unit.decimals) if budgets.unit.power else places(peak, 4)
    unit = Unit(decimals if budgets.unit.power else min(decimals, budgets.unit.decimals), power_for(peak / 10, least=3))
    totals = apportion(list(budgets.proposed.values()), sum(budgets.proposed.values()), unit)
    return unit, {
        label: apportion([slot.amount for slot in calendar[label]], total, unit)
        for label, total in zip(budgets.proposed, totals, strict=True)
    }


def _table(context: Context, unit: Unit, amounts: dict[str, list[float]], part: slice) -> Table:
    def cells(values: list[float]) -> list[str]:
        return [context.fmt.bare(value, unit) for value in (*values, sum(values))]

    rows = [Row.of(context.name(label), *cells(values[part])) for label, values in amounts.items()]
    if len(amounts) > 1:
        totals = [sum(column) for column in zip(*amounts.values(), strict=True)]
        rows.append(Row.of(context.common("total"), *cells(totals[part]), role="total"))
    corner = context.common("channel")
    if unit_name := context.fmt.unit_name("money", unit):
        corner = context.words("plan.calendar")("corner", unit=unit_name)
    return Table.of([corner, *_slot_names(context)[part], context.common("total")], rows, "dense")


def _quarters(context: Context) -> list[Topic]:
    printed = context.printed
    quarters = context.figures.plan.quarters
    if not quarters:
        return []
    amounts = {
        label: apportion([quarter.amounts[label] for quarter in quarters], total, printed.budgets.unit)
        for label, total in printed.budgets.proposed.items()
    }
    totals = [sum(column) for column in zip(*amounts.values(), strict=True)]
    rows = [Row.of(context.name(label), *map(printed.money, (*parts, sum(parts)))) for label, parts in amounts.items()]
    rows.append(Row.of(context.common("total"), *map(printed.money, (*totals, sum(totals))), role="total"))
    table = Table.of([context.common("channel"), *(each.label for each in quarters), context.common("total")], rows)
    busiest = quarters[totals.index(max(totals))].label
    heading = context.words("plan.calendar")("quarters", quarter=busiest, amount=printed.money(max(totals)))
    return [Topic.of("quarters", heading, table)]
