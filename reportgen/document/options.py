"""This module compares other budgets with the proposal: a sentence on page 1, and a table in the plan."""

from reportgen.document.blocks import Cell, Field, Paragraph, Row, RowRole, Table, Topic, paragraph, table_of_rows
from reportgen.document.budget import usual_of
from reportgen.document.context import BEYOND, Context
from reportgen.formats import UNKNOWN
from reportgen.schema.plan import Result, Scenario

MOST_SIDE_BY_SIDE = 4
EDGE = "\xa0‡"  # marks a search that stopped at its end


def scenario(context: Context, kind: str) -> Scenario | None:
    return next((each for each in context.figures.plan.scenarios if each.kind == kind), None)


def is_beyond(result: Result) -> bool:
    return any(move.beyond_observed for move in result.channels.values())


def step_of(context: Context, result: Result) -> str:
    """Return how far a scenario's total is from the proposal's, as a percentage."""
    total = context.figures.plan.total
    return context.fmt.percent(abs(result.total / total - 1)) if total else ""


def _name(context: Context, option: Scenario) -> str:
    target = context.fmt.exact(context.figures.plan.target, "outcome")
    step = step_of(context, option.result) if option.result else None
    kind = "smaller" if option.kind == "less" and not step else option.kind
    return option.name or context.words("plan.option")(kind, target=target, step=step)


def _is_supported(context: Context, option: Scenario) -> bool:
    """Return whether a scenario may be shown. A most profitable budget needs a profit that rests on the data."""
    if option.kind != "most_profitable" or not option.result:
        return bool(option.result)
    figures = context.figures
    doubts = ("weak_backtest", "not_converged")
    is_doubted = any(each.code in doubts and each.severity == "warning" for each in figures.findings)
    is_known = context.has_estimate(option.result, figures.plan) and figures.plan.hold_reason != "short_history"
    return is_known and not is_doubted and not figures.about.outcome_is_claimed


def _options(context: Context) -> list[tuple[Scenario, Result]]:
    """Return the scenarios to show with their results, less any that only repeats the proposal or its promise."""
    plan = context.figures.plan
    proposed = [move.proposed for move in plan.channels.values()]
    options = [(each, each.result) for each in plan.scenarios if each.result and _is_supported(context, each)]
    if context.printed.usual == context.printed.requested == context.printed.placed:
        options = [(option, result) for option, result in options if option.kind != "usual"]
    return [
        (option, result)
        for option, result in options
        if option.kind == "named" or [move.proposed for move in result.channels.values()] != proposed
    ]


def _changes(context: Context, option: Scenario, result: Result) -> tuple[Cell | str, Cell | str]:
    """Return the scenario's change in the outcome and in profit, against the proposal."""
    printed = context.printed
    plan = context.figures.plan
    difference = option.against_proposal
    if not difference or context.moves_unmeasured(result, plan):
        return context.common("evidence.none"), UNKNOWN
    is_clear = context.has_estimate(result, plan)
    gain = Cell.estimate(printed.gain(difference.gain), printed.gain_range(difference), is_clear)
    if difference.profit is None:
        return gain, UNKNOWN
    return gain, Cell.estimate(printed.profit_gain(difference.profit), printed.profit_gain_range(difference), is_clear)


def options_table(context: Context) -> Table | None:
    say = context.words("plan.options")
    printed = context.printed
    options = _options(context)
    if not options:
        return None
    rows: list[tuple[Cell | str, ...]] = [(context.words("plan.option")("proposed"), printed.requested, "", "", "")]
    for option, result in options:
        name = _name(context, option) + EDGE * option.at_edge + BEYOND * is_beyond(result)
        unspent = say("unspent", amount=printed.money(result.unspent)) if result.unspent else ""
        change = printed.money(printed.budgets.total_of(result) - printed.budgets.requested, signed=True)
        rows.append((name, Cell(printed.placed_in(result), unspent), change, *_changes(context, option, result)))
    fields = [Field(say("option")), *(Field(say(key), basis="planned") for key in ("budget", "spend"))]
    fields += [Field(say(key), basis="estimated") for key in ("gain", "profit")]
    roles: list[RowRole] = ["" if at else "lead" for at in range(len(rows))]
    return table_of_rows(fields, rows, roles)


def _best(context: Context) -> Result | None:
    """Return the most profitable budget, if it is not the proposal and the search found it short of its limits."""
    found = (result for option, result in _options(context) if option.kind == "most_profitable" and not option.at_edge)
    return next(found, None)


def options_note(context: Context) -> Paragraph | None:
    """Return what a cut would do and whether another budget would earn more, unless the first action says so."""
    if context.figures.plan.smaller_earns_more:
        return None
    return paragraph(_cost_of_a_cut(context), best_budget(context) or _gain_from_more(context))


def _gain_from_more(context: Context) -> str | None:
    """Return what a larger budget would add, if it raises profit over the whole of its range."""
    more = scenario(context, "more")
    if not more or not more.result or not (difference := more.against_proposal) or not difference.profit_interval:
        return None
    if difference.profit_interval[0] <= 0 or not context.has_estimate(more.result, context.figures.plan):
        return None
    say = context.words("plan.options")
    sentence = say(
        "more_claimed" if context.figures.about.outcome_is_claimed else "more",
        step=step_of(context, more.result),
        gain=context.fmt.quantity(context.printed.gain(difference.gain, signed=False)),
        profit=context.printed.profit_gain(difference.profit, signed=False),
    )
    return f"{sentence} {say('more_unusual')}" if context.rising_returns else sentence


def _surely_gains(context: Context) -> bool:
    """Return whether the most profitable budget beats the proposal over the whole of its range."""
    best = scenario(context, "most_profitable")
    interval = best.against_proposal.profit_interval if best and best.against_proposal else None
    return bool(interval and interval[0] > 0)


def best_budget(context: Context) -> str | None:
    best = _best(context)
    if not best or is_beyond(best) or not _surely_gains(context):
        return None
    return context.words("plan.options")("best", budget=context.printed.placed_in(best))


def _cost_of_a_cut(context: Context) -> str | None:
    say = context.words("plan.cut")
    plan = context.figures.plan
    printed = context.printed
    less = scenario(context, "less")
    if not less or not less.result or not less.against_proposal or context.moves_unmeasured(less.result, plan):
        return None
    difference = less.against_proposal
    step = step_of(context, less.result)
    if not context.has_estimate(less.result, plan):
        most = context.fmt.quantity(printed.gain(abs(difference.gain_interval[0]), signed=False))
        saved = printed.money(printed.budgets.requested - printed.budgets.total_of(less.result))
        least = printed.gain_unit.round(-difference.gain_interval[1])
        key = "unclear_range" if least > 0 else "unclear"
        return say(key, step=step, saved=saved, least=printed.gain(least, signed=False), most=most)
    if difference.gain >= 0:
        return None
    lost = context.fmt.quantity(printed.gain(-difference.gain, signed=False))
    is_claimed = context.figures.about.outcome_is_claimed
    if is_claimed or not difference.profit or not printed.profit_gain_unit.round(difference.profit):
        return say("outcome", step=step, lost=lost)
    profit = printed.profit_gain(abs(difference.profit), signed=False)
    return say("more_profit" if difference.profit > 0 else "less_profit", step=step, lost=lost, profit=profit)


def adds_nothing_to_page_one(context: Context) -> bool:
    """Return whether the only options are a little less or more of spend that shows no effect."""
    return not context.is_clear and all(option.kind in ("less", "more") for option, _ in _options(context))


def options_topic(context: Context) -> Topic | None:
    say = context.words("plan.options")
    plan = context.figures.plan
    options = _options(context)
    if not plan.scenarios or adds_nothing_to_page_one(context):
        return None
    has_ranges_only = not all(context.has_estimate(result, plan) for _, result in options)
    foot = paragraph(
        say("against"),
        say("carry_over") if any(result.gain_later for _, result in options) else None,
        None if len(plan.channels) == 1 else say("in_proportion" if plan.hold_reason else "reallocated"),
        say("ranges_only") if has_ranges_only else None,
        say("set_aside") if plan.set_aside else None,
        say("claimed") if context.figures.about.outcome_is_claimed else None,
        say("beyond") if any(is_beyond(result) for _, result in options) else None,
        say("edge") if any(option.at_edge for option, _ in options) else None,
        role="foot",
    )
    best = _best(context)
    heading = say("heading_unclear") if has_ranges_only else (_cost_of_a_cut(context) or say("heading")).rstrip(".")
    if best:
        heading = say(
            "heading_best" if _surely_gains(context) else "heading_best_maybe", budget=context.printed.placed_in(best)
        )
    return Topic.of("options", heading, options_table(context), paragraph(*left_out(context)), foot)


def left_out(context: Context) -> list[str]:
    """Return a sentence for each option that a reader would look for in the table, saying why it is not there."""
    say = context.words("plan.left_out")
    plan = context.figures.plan
    sentences = []
    for option in plan.scenarios:
        if not option.result and option.kind != "most_profitable":
            key = "impossible" if option.kind != "target" else "out_of_reach" if context.is_clear else "unknown"
            target = context.fmt.exact(plan.target, "outcome")
            sentences.append(say(key, name=_name(context, option), target=target))
    best = scenario(context, "most_profitable")
    if not context.figures.about.margin:
        sentences.append(say("no_margin"))
    elif plan.goal != "profit" and not (best and _is_supported(context, best)):
        sentences.append(say("no_best"))
    return sentences


def named_splits(context: Context) -> Topic | None:
    """Return the team's own scenarios, the most profitable budget and any cut that page 1 advises, by channel."""
    say = context.words("plan.options")
    plan = context.figures.plan
    kinds = ("most_profitable", "named", "less") if plan.smaller_earns_more else ("most_profitable", "named")
    named = [pair for pair in _options(context) if pair[0].kind in kinds]
    if not named or len(context.figures.channels) == 1:
        return None
    key = "named" if any(option.kind == "named" for option, _ in named) else "best_split"
    chunks = [named[at : at + MOST_SIDE_BY_SIDE] for at in range(0, len(named), MOST_SIDE_BY_SIDE)]
    is_searched = not plan.hold_reason and any(option.kind != "named" for option, _ in named)
    foot = paragraph(
        say("limits", limit=context.fmt.stated_percent(plan.max_change)) if is_searched else None,
        say("own_scenarios") if is_searched and key == "named" else None,
        say("held_back", names=context.few(names)) if (names := _cut_though_profitable(context, named)) else None,
        role="foot",
    )
    return Topic.of(key, say(f"heading_{key}"), *(_side_by_side(context, each) for each in chunks), foot)


def _cut_though_profitable(context: Context, options: list[tuple[Scenario, Result]]) -> list[str]:
    """Return the channels that the most profitable budget cuts only because their share may not grow further."""
    best = next((result for option, result in options if option.kind == "most_profitable"), None)
    if not best:
        return []
    break_even = context.figures.about.break_even_return or 0
    return [
        label
        for label, channel in context.figures.channels.items()
        if channel.evidence == "clear"
        and (channel.marginal_return or 0) > break_even
        and best.channels[label].proposed < usual_of(best.channels[label])
    ]


def _side_by_side(context: Context, named: list[tuple[Scenario, Result]]) -> Table:
    say = context.words("plan.option")
    printed = context.printed
    budgets = printed.budgets
    splits = [budgets.usual, budgets.proposed]
    totals = [sum(budgets.usual.values()), budgets.requested]
    for option, result in named:
        total = budgets.total_of(result)
        aside = 0 if option.kind == "named" else sum(budgets.set_aside.values())
        splits.append(budgets.split(result, total - aside))
        totals.append(total)
    rows = [Row.of(context.name(label), *(printed.money(each[label]) for each in splits)) for label in budgets.usual]
    if budgets.set_aside:
        asides = (total - sum(split.values()) for total, split in zip(totals, splits, strict=True))
        rows.append(Row.of(say("set_aside"), *map(printed.money, asides)))
    rows.append(Row.of(context.common("total"), *map(printed.money, totals), role="total"))
    names = (_name(context, option) for option, _ in named)
    return Table.of([context.common("channel"), say("usual"), say("proposed"), *names], rows)
