"""This module words the index page, which sets the groups' results, requests and returns side by side."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from reportgen.document.blocks import Bullets, Cell, Field, Paragraph, Row, Table, Topic, paragraph
from reportgen.document.context import Context
from reportgen.formats import UNKNOWN, Unit

MOST_SIDE_BY_SIDE = 5  # channels in one table of returns, so that it fits a printed page


@dataclass(frozen=True)
class Index:
    subtitle: str
    topics: tuple[Topic, ...]


def natural_order(name: str) -> list[str | int]:
    """Return a sort key that puts Geo2 before Geo10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d{1,18})", name.casefold()))]


def make_index(groups: Mapping[str, Context], failures: Mapping[str, str], by: str) -> Index:
    """Return the content of the index page. `groups` are in order, keyed by the address of each one's brief."""
    contexts = list(groups.values())
    say = contexts[0].words("index")
    topics = []
    if failures:
        items = tuple(Paragraph(failures[name], "warning", f"{name}.") for name in sorted(failures, key=natural_order))
        topics.append(Topic.of("failures", say("failed", count=len(failures)), Bullets(items, "findings")))
    topics.append(_results(groups, is_partial=bool(failures)))
    if planning := [context for context in contexts if not context.figures.pacing]:
        topics.append(_requests(planning))
    topics.append(_returns(contexts))
    return Index(say("subtitle", count=len(groups), by=by), tuple(topics))


def _name(context: Context) -> str:
    return context.figures.about.group or ""


def _spent(context: Context) -> float:
    return sum(context.printed.budgets.spent.values())


def _money(contexts: list[Context], read: Callable[[Context], float], signed: bool = False) -> list[str]:
    """Return a column of spend with its total, from the rounded amounts that each group's own brief prints."""
    unit = Unit(max(0, *(context.printed.budgets.unit.decimals for context in contexts)))
    amounts = [read(context) for context in contexts]
    return [contexts[0].fmt.amount(amount, "money", unit, signed) for amount in (*amounts, sum(amounts))]


def _table(context: Context, titles: list[Field | str | None], *columns: Sequence[Cell | str]) -> Table:
    """Return a table from its columns, each of which ends with its total."""
    *rows, total = zip(*columns, strict=True)
    fields = [context.words("index")("group"), *titles]
    return Table.of(fields, [*(Row.of(*cells) for cells in rows), Row.of(*total, role="total")])


def _results(groups: Mapping[str, Context], is_partial: bool) -> Topic:
    contexts = list(groups.values())
    first = contexts[0]
    say = first.words("index")
    unit = Unit(max(0, *(context.printed.sales_unit.decimals for context in contexts)))
    outcomes = [unit.round(context.figures.period.outcome) for context in contexts]
    written = [first.fmt.amount(amount, "outcome", unit) for amount in (*outcomes, sum(outcomes))]
    spend = _money(contexts, _spent)
    names = [Cell(_name(context), link=link) for link, context in groups.items()]
    table = _table(
        first,
        [say("actual"), say("spent"), say("base"), Field(say("warnings"), "words")],
        [*names, first.common("total")],
        written,
        spend,
        [*map(_base_share, contexts), ""],
        [*map(_warnings, contexts), ""],
    )
    heading = say("so_far" if first.figures.pacing else "results", outcome=written[-1], spend=spend[-1])
    return Topic.of("results", heading, table, paragraph(say("partial") if is_partial else None, role="foot"))


def _base_share(context: Context) -> str:
    return context.fmt.percent(context.figures.period.base_share) if context.is_clear else context.common("unclear")


def _warnings(context: Context) -> str:
    titles = dict.fromkeys(finding.title for finding in context.figures.findings if finding.severity == "warning")
    return "; ".join(titles) or context.words("index")("none")


def _requests(contexts: list[Context]) -> Topic:
    first = contexts[0]
    say = first.words("index")
    requested = _money(contexts, lambda context: context.printed.budgets.requested)
    planned = first.planned_name or say("next_period")
    table = _table(
        first,
        [say("requested", planned=planned), say("change"), say("usual", planned=planned), say("gain")],
        [*map(_name, contexts), first.common("total")],
        requested,
        _money(contexts, _change, signed=True) if all(map(_is_comparable, contexts)) else [UNKNOWN] * len(requested),
        _money(contexts, lambda context: sum(context.printed.budgets.usual.values())),
        [*map(_gain, contexts), ""],
    )
    return Topic.of("plans", say("plans", planned=planned, total=requested[-1]), table)


def _is_comparable(context: Context) -> bool:
    """Return whether the planned period is as long as the reported one."""
    return bool(context.figures.request and context.figures.request.total.last_period)


def _change(context: Context) -> float:
    return context.printed.budgets.requested - _spent(context)


def _gain(context: Context) -> Cell:
    plan = context.figures.plan
    if plan.chance is None:
        return Cell(context.words("index")("no_change"))
    estimate = context.printed.gain(plan.gain) if context.has_estimate(plan) else context.common("unclear")
    return Cell(estimate, context.printed.gain_range(plan))


def _returns(contexts: list[Context]) -> Topic:
    """Return each group's returns by channel. All are quoted for the same amount of spend as the first group's."""
    first = contexts[0]
    say = first.words("index")
    labels = list(dict.fromkeys(label for context in contexts for label in context.figures.channels))
    tables = []
    for start in range(0, len(labels), MOST_SIDE_BY_SIDE):
        shown = labels[start : start + MOST_SIDE_BY_SIDE]
        rows = [Row.of(_name(context), *(_return(first, context, label) for label in shown)) for context in contexts]
        tables.append(Table.of([say("group"), *shown], rows))
    heading = say("roas" if first.fmt.is_money else "returns")
    return Topic.of("returns", heading, *tables, paragraph(say("only_a_range"), role="foot"))


def _return(first: Context, context: Context, label: str) -> Cell:
    channel = context.figures.channels.get(label)
    if not channel:
        return Cell(UNKNOWN)
    return first.rate_cell(channel.return_, channel.return_interval, channel.evidence == "unclear")
