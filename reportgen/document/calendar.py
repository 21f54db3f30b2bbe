"""This module says when the proposed money is to be spent, by week or, in a long plan, by month."""

import math
from datetime import date

from reportgen.document.blocks import Figure, Row, Table, Topic, paragraph
from reportgen.document.chart_specs import Stack, StackedColumns
from reportgen.document.context import Context
from reportgen.document.palette import SEVERAL
from reportgen.document.rounding import apportion
from reportgen.document.split import largest
from reportgen.formats import Unit, places, power_for

MOST_COLUMNS = 14  # a quarter can touch this many weeks
MOST_STACKS = 8
EVEN_WITHIN = 0.02


def _slots(context: Context) -> tuple[str, list[str], dict[str, list[float]]]:
    """Return "week" or "month", the name of each, and every channel's amounts. A long plan goes by month."""
    plan = context.figures.plan
    if plan.months:
        names = [context.fmt.month(date.fromisoformat(f"{month.label}-01")) for month in plan.months]
        return "month", names, {label: [month.amounts[label] for month in plan.months] for label in plan.channels}
    step = "month" if context.grain == "month" else "week"
    write = context.fmt.month if step == "month" else context.fmt.day_and_month
    names = [write(slot.start) for slot in next(iter(plan.calendar.values()))]
    return step, names, {label: [slot.amount for slot in slots] for label, slots in plan.calendar.items()}


def calendar_topics(context: Context) -> list[Topic]:
    say = context.words("plan.calendar")
    plan = context.figures.plan
    if not plan.calendar:
        return []
    step, names, exact = _slots(context)
    unit, amounts = _rounded(context, exact)
    totals = [sum(column) for column in zip(*amounts.values(), strict=True)]
    busiest = max(range(len(totals)), key=totals.__getitem__)
    whole = totals[1:-1] if step == "week" and totals[2:] else totals  # the first and last weeks may be short
    is_even = max(whole) - min(whole) <= EVEN_WITHIN * max(whole)
    in_millions = context.printed.budgets.unit.power
    peak = context.fmt.amount(totals[busiest], "money", Unit(unit.decimals, in_millions))
    heading = say(f"{'even' if is_even else 'peak'}.{step}", when=names[busiest], amount=peak)
    width = math.ceil(len(names) / math.ceil(len(names) / MOST_COLUMNS))
    tables = [_table(context, unit, names, amounts, slice(at, at + width)) for at in range(0, len(names), width)]
    foot = paragraph(
        say(f"foot.{step}"),
        say("follows_budget") if plan.follows_budget else say("usual_pattern") if step == "month" else None,
        say("short_weeks") if step == "week" and context.figures.period.basis == "days" else None,
        say("set_aside") if plan.set_aside else None,
        role="foot",
    )
    return [*_quarters(context), Topic.of("calendar", heading, *tables, foot)]


def calendar_figure(context: Context) -> Figure:
    """Return the calendar as a chart, for a slide."""
    step, names, exact = _slots(context)
    _, amounts = _rounded(context, exact)
    kept = largest({label: sum(values) for label, values in amounts.items()}, MOST_STACKS)
    stacks = [Stack(label, tuple(amounts[label]), context.colour(label)) for label in amounts if label in kept]
    if rest := [amounts[label] for label in amounts if label not in kept]:
        together = tuple(map(sum, zip(*rest, strict=True)))
        stacks.append(Stack(context.common("others", count=len(rest)), together, SEVERAL))
    caption = context.words("plan.calendar")(f"caption.{step}")
    return Figure(caption, caption, StackedColumns(tuple(names), tuple(stacks)))


def _rounded(context: Context, exact: dict[str, list[float]]) -> tuple[Unit, dict[str, list[float]]]:
    """Return a unit with four digits, so that a quarter's weeks fit across the page, and the amounts rounded to it."""
    budgets = context.printed.budgets
    peak = max(map(sum, zip(*exact.values(), strict=True)))
    decimals = max(places(peak, 4), budgets.unit.decimals) if budgets.unit.power else places(peak, 4)
    unit = Unit(decimals if budgets.unit.power else min(decimals, budgets.unit.decimals), power_for(peak / 10, least=3))
    totals = apportion(list(budgets.proposed.values()), sum(budgets.proposed.values()), unit)
    return unit, {
        label: apportion(exact[label], total, unit) for label, total in zip(budgets.proposed, totals, strict=True)
    }


def _table(context: Context, unit: Unit, names: list[str], amounts: dict[str, list[float]], part: slice) -> Table:
    def cells(values: list[float]) -> list[str]:
        return [context.fmt.bare(value, unit) for value in (*values, sum(values))]

    rows = [Row.of(context.name(label), *cells(values[part])) for label, values in amounts.items()]
    if len(amounts) > 1:
        totals = [sum(column) for column in zip(*amounts.values(), strict=True)]
        rows.append(Row.of(context.common("total"), *cells(totals[part]), role="total"))
    corner = context.common("channel")
    if unit_name := context.fmt.unit_name("money", unit):
        corner = context.words("plan.calendar")("corner", unit=unit_name)
    return Table.of([corner, *names[part], context.common("total")], rows, "dense")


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
