"""This module sets what was spent and sold against the budget that finance approved."""

from collections.abc import Callable

from reportgen.document.blocks import Column, Field, Row, Table, Topic, paragraph, table_of, with_total
from reportgen.document.context import Context
from reportgen.document.results import main_metrics
from reportgen.formats import UNKNOWN
from reportgen.schema.budget import BudgetAgainstActual


def budget_topic(context: Context) -> Topic | None:
    say = context.words("scorecard.budget")
    budget = context.figures.budget
    if not budget or context.figures.pacing or not (budget.outcome or budget.spend):
        return None
    by_channel = _by_channel(context, budget) if budget.channels else None
    unbudgeted = [label for label, amount in budget.unbudgeted.items() if amount]
    foot = paragraph(
        say("variance"), say("unbudgeted", names=context.few(unbudgeted)) if unbudgeted else None, role="foot"
    )
    totals = _totals(context, has_spend=not by_channel)
    return Topic.of("budget", _heading(context, budget, bool(unbudgeted)), totals, by_channel, foot)


def _heading(context: Context, budget: BudgetAgainstActual, is_partial: bool) -> str:
    what = context.words("scorecard.budget")("some_spend" if is_partial else "all_spend")
    spend = budget.spend and context.changed("scorecard.budget.spend", budget.spend.variance_share, what=what)
    if not budget.outcome:
        return spend or ""
    key = "scorecard.budget.and_outcome" if spend else "scorecard.budget.outcome"
    return context.changed(key, budget.outcome.variance_share, spend=spend)


def _totals(context: Context, has_spend: bool) -> Table | None:
    say = context.words("scorecard.budget")
    printed = context.printed
    outcome, spend, _ = main_metrics(context)
    writers: list[Callable[..., str]] = [printed.amount, printed.money]
    units = printed.sales_unit, printed.budgets.unit
    rows = []
    for metric, write, unit in zip((outcome, spend), writers, units, strict=True):
        if (line := metric.budget) and (has_spend or metric is outcome):
            variance = write(unit.round(line.actual) - unit.round(line.approved), signed=True)
            share = context.fmt.change(line.variance_share)
            rows.append(Row.of(metric.title, write(line.approved), write(line.actual), variance, share))
    return Table.of([say("line"), *_fields(context)], rows) if rows else None


def _fields(context: Context) -> list[Field]:
    return [Field(context.words("scorecard.budget.title")(key)) for key in ("approved", "actual", "variance", "share")]


def _by_channel(context: Context, budget: BudgetAgainstActual) -> Table:
    printed = context.printed
    approved = list(printed.budgets.parts({label: line.approved for label, line in budget.channels.items()}).values())
    actual = [printed.budgets.spent[label] for label in budget.channels]
    shares = [context.fmt.change(line.variance_share) for line in budget.channels.values()]
    approved.append(sum(approved))
    actual.append(sum(actual))
    shares.append(context.fmt.change(actual[-1] / approved[-1] - 1) if approved[-1] else UNKNOWN)
    variances = [printed.money(spent - planned, signed=True) for spent, planned in zip(actual, approved, strict=True)]
    cells = [list(map(printed.money, approved)), list(map(printed.money, actual)), variances, shares]
    names: Column = Field(context.common("channel")), [*map(context.name, budget.channels), context.common("total")]
    return table_of([names, *zip(_fields(context), cells, strict=True)], with_total(len(budget.channels)))
