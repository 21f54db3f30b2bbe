"""This module words a progress report: where the unfinished period should land, and what is left to spend."""

from collections.abc import Callable

from reportgen.document.blocks import Column, Field, Paragraph, Table, paragraph, table_of, with_total
from reportgen.document.context import Context
from reportgen.document.results import comparisons
from reportgen.document.rounding import apportion, estimate_unit
from reportgen.document.series import DAYS_A_WEEK
from reportgen.formats import Unit, counted, listing
from reportgen.schema.budget import Pacing, SpendPace
from reportgen.schema.scorecard import ChannelScore, TotalScore

LONGEST_MONTH = 31
MOST_PARTS = 3


def _unit(context: Context, pacing: Pacing) -> Unit:
    sales_unit = context.printed.sales_unit
    return sales_unit if sales_unit.power else estimate_unit([max(map(abs, pacing.outcome.interval))])


def _landing(context: Context, pacing: Pacing) -> list[str]:
    """Return the expected outcome and the two ends of its range, to three digits."""
    values = pacing.outcome.expected, *pacing.outcome.interval
    unit = _unit(context, pacing)
    return [context.fmt.amount(value, "outcome", unit) for value in values]


def outlook(context: Context, pacing: Pacing) -> str:
    expected = _landing(context, pacing)[0]
    if pacing.outcome.against_target is None:
        return context.words("progress")("outlook", expected=expected)
    # The gap is between the figures as printed, so that a reader's own sum agrees.
    gap = _unit(context, pacing).round(pacing.outcome.expected) / (pacing.outcome.target or 1) - 1
    return context.changed("progress.against_target", gap, expected=expected)


def lede(context: Context, pacing: Pacing) -> Paragraph | None:
    say = context.words("progress.lede")
    outcome = pacing.outcome
    _, low, high = _landing(context, pacing)
    total = pacing.total
    basis = say(pacing.basis) if pacing.basis else ""
    has_variance = total.variance_share is not None
    return paragraph(
        say("range", low=low, high=high),
        say(f"target_{outcome.target_is}", target=context.printed.amount(outcome.target))
        if outcome.target_is
        else None,
        say(f"assumes_{outcome.assumes}", basis=basis, spend=context.fmt.estimate(outcome.spend_to_come, "money")),
        None if outcome.knows_season else say("no_season"),
        context.changed("progress.pace", total.variance_share, basis=basis) if has_variance else say("no_plan"),
        role="lede",
    )


def pace_action(context: Context, pacing: Pacing) -> Paragraph | None:
    """Return how much to spend from here on, in order to finish on the budget or the last plan."""
    say = context.words("progress.action")
    amounts = _amounts(context, pacing)
    left = amounts["left"][-1]
    if not pacing.basis or left is None:
        return None
    money = context.printed.money
    key = "spent" if left <= 0 else "weekly" if pacing.days_left >= DAYS_A_WEEK else "last_days"
    values = {
        "left": money(abs(left)),
        "weekly": money(amounts["left_per_week"][-1]),
        "days": counted(pacing.days_left, "day"),
        "basis": context.words("progress.lede")(pacing.basis),
    }
    return Paragraph(say(f"{key}.text", **values), lead=say(f"{key}.lead", **values))


def _amounts(context: Context, pacing: Pacing) -> dict[str, list[float | None]]:
    """Return each column's amounts by channel and then in total, rounded so that the table adds up both ways."""
    budgets = context.printed.budgets
    paces = list(pacing.channels.values())

    def rounded(read: Callable[[SpendPace], float | None]) -> list[float | None]:
        known = [value for pace in paces if (value := read(pace)) is not None]
        total = read(pacing.total)
        parts = iter(apportion(known, sum(known), budgets.unit) if known else [])
        by_channel = [None if read(pace) is None else next(parts) for pace in paces]
        return [*by_channel, None if total is None else budgets.unit.round(total)]

    def less(first: list[float | None], second: list[float | None]) -> list[float | None]:
        return [None if a is None or b is None else a - b for a, b in zip(first, second, strict=True)]

    spent: list[float | None] = [
        *(budgets.spent[label] for label in pacing.channels),
        budgets.unit.round(pacing.total.spent),
    ]
    planned = rounded(lambda pace: pace.planned)
    whole = rounded(lambda pace: pace.whole)
    return {
        "spent": spent,
        "planned": planned,
        "variance": less(spent, planned),
        "whole": whole,
        "left": less(whole, spent),
        "left_per_week": rounded(lambda pace: pace.left_per_week if pacing.days_left >= DAYS_A_WEEK else None),
    }


def _is_partial(context: Context, pacing: Pacing) -> bool:
    """Return whether the total leaves out some channels, because they have no budget."""
    return context.printed.money(pacing.total.spent) != context.printed.spend


def pacing_table(context: Context, pacing: Pacing) -> Table:
    say = context.words("progress.table")
    total = say("total_with_budget") if _is_partial(context, pacing) else context.common("total")
    columns: list[Column] = [(Field(context.common("channel")), [*map(context.name, pacing.channels), total])]
    for key, amounts in _amounts(context, pacing).items():
        cells = [context.printed.money(each, key == "variance") for each in amounts]
        columns.append((Field(say(key), basis="measured" if key == "spent" else "planned"), cells))
    scorecard = context.figures.scorecard
    if scorecard and not pacing.basis:  # with no plan to compare with, spend is compared with the earlier periods
        scores: list[ChannelScore | TotalScore] = [
            *(scorecard.channels[label] for label in pacing.channels),
            scorecard.total,
        ]
        for each in comparisons(context):
            changes = [context.fmt.change(moved.spend if (moved := each.movement(score)) else None) for score in scores]
            columns.append((Field(context.words("results.key.same_days")(each.key), basis="measured"), changes))
    return table_of(columns, with_total(len(pacing.channels)), "decision")


def notes(context: Context, pacing: Pacing) -> list[str]:
    say = context.words("progress.foot")
    if not pacing.basis:
        return [say("more")]
    by_channel = any(pace.whole is not None for pace in pacing.channels.values())
    due = _sum_due(context, pacing) if pacing.basis == "approved" else None
    return [
        *([] if by_channel else [say("total_only")]),
        due or say(f"due_{pacing.basis}"),
        say("variance"),
        say("more"),
    ]


def _sum_due(context: Context, pacing: Pacing) -> str | None:
    """Return the sum behind the amount due, if the approved amounts, shared evenly over their days, come to it."""
    say = context.words("progress.foot")
    approvals = context.figures.approvals
    parts = []
    due = 0.0
    for entry in approvals.entries if approvals else ():
        days = (entry.end - entry.start).days + 1
        gone = min((pacing.through - entry.start).days + 1, days)
        amount = entry.spend or sum(entry.channels.values())
        if gone > 0 and amount:
            due += amount * gone / days
            name = context.fmt.month(entry.start) if days <= LONGEST_MONTH else context.fmt.days(entry.start, entry.end)
            values = {"amount": context.printed.money(amount), "name": name, "gone": gone, "days": days}
            parts.append(say("whole_part" if gone == days else "some_days", **values))
    is_exact = context.printed.money(due) == context.printed.money(pacing.total.planned)
    return say("due_sum", parts=listing(parts)) if is_exact and 0 < len(parts) <= MOST_PARTS else None
