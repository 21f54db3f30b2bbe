"""This module says how the period went, from measured figures alone: on page 1, and at the head of the scorecard."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial

from reportgen.document.blocks import (
    Basis,
    Cell,
    Column,
    Field,
    RowRole,
    Table,
    Topic,
    paragraph,
    table_of,
    table_of_rows,
)
from reportgen.document.context import Context, capitalised
from reportgen.formats import UNKNOWN, listing, singular
from reportgen.schema.budget import Variance
from reportgen.schema.scorecard import ChannelScore, EarlierPeriod, Movement, Scorecard, TotalActivity, TotalScore

MOST_COLUMNS = 7
SAME_LENGTH_WITHIN = 0.04


@dataclass(frozen=True)
class Comparison:
    """This is one of the two earlier periods. `key` is its name in the scorecard's records and in the wording."""

    key: str
    period: EarlierPeriod

    def movement(self, score: ChannelScore | TotalScore) -> Movement | None:
        return score.since_before if self.key == "before" else score.since_year_before


def comparisons(context: Context) -> list[Comparison]:
    """Return the period before and the same period a year before, as far as the data covers them."""
    scorecard = context.figures.scorecard
    earlier = {"before": scorecard.before, "year_before": scorecard.year_before} if scorecard else {}
    found = [Comparison(key, period) for key, period in earlier.items() if period]
    return found[:1] if len(found) == 2 and found[0].period == found[1].period else found


def than(context: Context, comparison: Comparison) -> str:
    """Return the words for an earlier period, such as "a year before"."""
    return context.common(f"{'same_days' if context.figures.pacing else 'earlier'}.{comparison.key}")


@dataclass(frozen=True)
class Metric:
    """This is one figure for the whole business. `read` takes it from a period's totals or from their changes."""

    title: str
    read: Callable[[TotalActivity | Movement], float | None]
    write: Callable[[float | None], str]
    budget: Variance | None = None
    basis: Basis = "measured"


def main_metrics(context: Context) -> list[Metric]:
    """Return the outcome, the spend, and the outcome per unit of spend or the cost of each."""
    say = context.words("results.title")
    printed = context.printed
    budget = context.figures.budget
    basis: Basis = "claimed" if context.figures.about.outcome_is_claimed else "measured"
    if context.fmt.is_counted:
        title = context.cost_title(context.fmt.noun)
        planned = budget.cost_per_outcome if budget else None
        efficiency = Metric(title, lambda each: each.cost_per_outcome, context.fmt.price, planned, basis)
    else:

        def write(value: float | None) -> str:
            return UNKNOWN if value is None else printed.rate_amount(value)

        planned = budget.outcome_per_spend if budget else None
        efficiency = Metric(say("per_spend"), lambda each: each.outcome_per_spend, write, planned, basis)
    return [
        Metric(say("outcome"), lambda each: each.outcome, printed.amount, budget.outcome if budget else None, basis),
        Metric(say("spend"), lambda each: each.spend, printed.money, budget.spend if budget else None),
        efficiency,
    ]


def _measure_metrics(context: Context, scorecard: Scorecard) -> list[Metric]:
    """Return the count and then the cost of each of the business's own measures."""

    def count(name: str, each: TotalActivity | Movement) -> float | None:
        return each.measures.get(name)

    def cost(name: str, each: TotalActivity | Movement) -> float | None:
        return each.measure_costs.get(name)

    metrics = []
    for name in scorecard.total.now.measures:
        metrics.append(Metric(capitalised(name), partial(count, name), context.fmt.number))
        metrics.append(Metric(context.cost_title(name), partial(cost, name), context.fmt.price))
    return metrics


def result(context: Context) -> str:
    """Return page 1's first heading, which compares with a year before if it can, since that leaves out the season."""
    say = context.words("results.heading")
    scorecard = context.figures.scorecard
    outcome, spend = ("so_far", "spend_so_far") if context.figures.pacing else ("outcome", "spend")
    for comparison in reversed(comparisons(context)):
        moved = comparison.movement(scorecard.total) if scorecard else None
        if not moved or moved.outcome is None or moved.spend is None:
            continue
        first = context.changed(
            f"results.heading.{outcome}",
            moved.outcome,
            then=than(context, comparison),
        )
        if context.fmt.is_counted and moved.cost_per_outcome is not None:
            return say("both", first=first, second=context.changed("results.heading.cost", moved.cost_per_outcome))
        return say("both", first=first, second=context.changed(f"results.heading.{spend}", moved.spend))
    return say("alone", outcome=context.printed.outcome, spend=context.printed.spend)


def key_figures(context: Context) -> Table | None:
    """Return page 1's large figures, each over its change on the earlier periods and on the budget."""
    say = context.words("results.key")
    scorecard = context.figures.scorecard
    pacing = context.figures.pacing
    if not scorecard:
        return None
    earlier = comparisons(context)
    metrics = [*main_metrics(context), *_measure_metrics(context, scorecard)[1:2]]
    variances = [metric.budget.variance_share if metric.budget else None for metric in metrics]
    if context.figures.budget and any(context.figures.budget.unbudgeted.values()):
        variances[1:] = [None] * len(variances[1:])  # the budget covers only part of the spend that is printed above it
    has_budget = not pacing and any(share is not None for share in variances)
    names = [
        say("so_far" if pacing else "now"),
        *(say(f"same_days.{each.key}" if pacing else "against", then=than(context, each)) for each in earlier),
    ]
    columns: list[Column] = [
        (
            Field(say("corner" if metrics[0].basis == "claimed" else "corner_measured")),
            [*names, *[say("budget")] * has_budget],
        )
    ]
    for metric, variance in zip(metrics, variances, strict=True):
        cells = [metric.write(metric.read(scorecard.total.now))]
        cells += [_change(context, metric, each.movement(scorecard.total)) for each in earlier]
        cells += [context.fmt.change(variance)] * has_budget
        columns.append((Field(metric.title, basis=metric.basis), cells))
    roles: list[RowRole] = ["lead", *["change"] * (len(earlier) + has_budget)]  # type: ignore[list-item]
    return table_of(columns, roles, "key")


def _change(context: Context, metric: Metric, moved: Movement | None) -> str:
    return context.fmt.change(metric.read(moved) if moved else None)


def unequal_lengths(context: Context) -> list[str]:
    """Return a sentence on any period that is compared with this one but is notably longer or shorter."""
    figures = context.figures
    if figures.period.basis == "days":  # the totals are then for calendar days, and not for whole weeks
        return []
    rows = figures.period.rows
    lengths = {then.label: then.rows for then in figures.comparisons}
    say = context.words("results")
    unequal = {label: count for label, count in lengths.items() if abs(count - rows) > SAME_LENGTH_WITHIN * rows}
    others = [say("length", then=label, count=count) for label, count in unequal.items()]
    return [say("other_length", now=context.rows(rows), others=listing(others))] if others else []


def not_supplied(context: Context) -> list[str]:
    """Return sentences that tell a reader why the brief is silent on the budget, campaigns, customers or last year."""
    figures = context.figures
    has_customers = "customer" in context.fmt.noun.lower() or (
        figures.scorecard and figures.scorecard.total.now.measures
    )
    given = {
        "budget": figures.budget,
        "campaigns": figures.campaigns,
        "measures": has_customers,
        "previous": figures.previous,
    }
    missing = [context.common(f"missing.{key}") for key, value in given.items() if not value]
    sentences = [context.common("not_supplied", items=listing(missing, joiner="or"))] if missing else []
    return [*sentences, *no_year(context)]


def no_year(context: Context) -> list[str]:
    """Return a sentence that says why a dated brief has no comparison with last year, if it has none."""
    figures = context.figures
    lacks_year = figures.about.grain and figures.scorecard and not figures.scorecard.year_before
    return [context.common("no_year")] if lacks_year and figures.period.kind != "all" else []


def totals_topic(context: Context, scorecard: Scorecard) -> Topic | None:
    say = context.words("results.totals")
    measures = _measure_metrics(context, scorecard)
    if not comparisons(context) and not measures:
        return None
    metrics = [*main_metrics(context), *measures]
    starts = [0, *range(MOST_COLUMNS, len(metrics), MOST_COLUMNS - 1)]  # a measure stays beside its cost
    ends = [*starts[1:], len(metrics)]
    tables = [_totals(context, scorecard, metrics[start:end]) for start, end in zip(starts, ends, strict=True)]
    foot = paragraph(
        None if context.figures.about.outcome_is_claimed else say("blended"),
        say("measures") if measures else None,
        say("rounding"),
        *not_supplied(context),
        role="foot",
    )
    return Topic.of("totals", _totals_heading(context, scorecard), *tables, foot)


def _totals(context: Context, scorecard: Scorecard, metrics: list[Metric]) -> Table:
    """Return each period's totals. Their changes are left to page 1, unless the business has measures of its own."""
    period = context.figures.period
    total = scorecard.total
    has_changes = bool(total.now.measures)

    def name(label: str, start: date | None, end: date | None) -> Cell | str:
        dates = context.fmt.days(start, end) if start and end else label
        if dates == label:
            return label
        return Cell(label, dates) if has_changes else context.words("results.totals")("dated", label=label, dates=dates)

    def amounts(activity: TotalActivity | None) -> list[str]:
        return [metric.write(metric.read(activity) if activity else None) for metric in metrics]

    rows = [(name(context.period_name, period.start, period.end), *amounts(total.now))]
    roles: list[RowRole] = ["lead"]
    for each in comparisons(context):
        rows.append((name(each.period.label, each.period.start, each.period.end), *amounts(getattr(total, each.key))))
        roles.append("")
        if has_changes:
            changes = (_change(context, metric, each.movement(total)) for metric in metrics)
            rows.append((context.words("results.totals")("change", then=each.period.label), *changes))
            roles.append("change")
    fields = [Field(context.common("period")), *(Field(metric.title, basis=metric.basis) for metric in metrics)]
    return table_of_rows(fields, rows, roles)


def _totals_heading(context: Context, scorecard: Scorecard) -> str:
    """Return what each of the first measure cost, or else how the outcome compares with the spend."""
    say = context.words("results.totals")
    now = scorecard.total.now
    name = next((name for name, cost in now.measure_costs.items() if cost is not None and singular(name)), None)
    if name:
        metric = Metric("", lambda each: each.measure_costs.get(name), context.fmt.price)
    else:
        metric = main_metrics(context)[-1]
    one = singular(name or context.fmt.noun)
    key = "cost" if one and (name or context.fmt.is_counted) else "each" if context.fmt.is_counted else "per_spend"
    if metric.read(now) is None:
        return say("no_spend")
    heading = say(key, one=one, amount=metric.write(metric.read(now)))
    for comparison in reversed(comparisons(context)):
        then = getattr(scorecard.total, comparison.key)
        if then and metric.read(then) is not None:
            return say(
                "against", heading=heading, amount=metric.write(metric.read(then)), then=than(context, comparison)
            )
    return heading
