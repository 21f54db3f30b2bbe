"""Other budgets beside the proposal: three on page 1, and all of them in the plan."""

from dataclasses import dataclass

from reportgen.document.blocks import Cell, Field, Paragraph, Row, Table, Topic, paragraph
from reportgen.document.budget import usual_of
from reportgen.document.context import BEYOND, Context
from reportgen.formats import UNKNOWN, listing
from reportgen.schema.plan import Result, Scenario

WORTH_SAYING = 0.1  # of the width of its range, for a gain in profit
MOST_OPTIONS = 3
MOST_SIDE_BY_SIDE = 4
EDGE = "\xa0‡"  # marks a search that stopped at its end


@dataclass(frozen=True)
class Option:
    kind: str
    name: str
    result: Result


def _name(context: Context, scenario: Scenario) -> str:
    target = context.fmt.exact(context.figures.plan.target, "outcome")
    step = _step(context, scenario.result) if scenario.result else None
    kind = "smaller" if scenario.kind == "less" and not step else scenario.kind
    name = scenario.name or context.words("plan.option")(kind, target=target, step=step)
    return name + EDGE * scenario.at_edge


def _step(context: Context, result: Result) -> str:
    """How far a scenario's total is from the proposal's."""
    total = context.figures.plan.total
    return context.fmt.percent(abs(result.total / total - 1) if total else None)


def _options(context: Context) -> list[Option]:
    """As usual, as proposed, and then the rest."""
    say = context.words("plan.option")
    plan = context.figures.plan
    others = [Option(each.kind, _name(context, each), each.result) for each in plan.scenarios if each.result]
    usual = [option for option in others if option.kind == "usual"]
    rest = [option for option in others if option.kind != "usual"]
    if plan.chance is None and not plan.set_aside:
        return [Option("proposed", say("unchanged"), plan), *rest]
    return [*usual, Option("proposed", say("proposed"), plan), *rest]


def _scenario(context: Context, kind: str) -> Scenario | None:
    return next((each for each in context.figures.plan.scenarios if each.kind == kind), None)


def is_beyond(result: Result) -> bool:
    return any(move.beyond_observed for move in result.channels.values())


def _changes(context: Context, result: Result, in_full: bool) -> tuple[Cell, Cell, Cell]:
    """The expected outcome, and the changes in it and in profit."""
    printed = context.printed
    unknown = Cell(UNKNOWN)
    if context.unmeasured_moves(result):
        return unknown, Cell(context.common("evidence.none")), unknown
    is_moved = any(move.proposed != usual_of(move) for move in result.channels.values())
    if is_moved and not context.has_estimate(result):
        return unknown, Cell(printed.gain_range(result)), unknown
    has_ranges = in_full and is_moved
    gain = Cell(printed.gain(result.gain), printed.gain_range(result) if has_ranges else "")
    profit = Cell(printed.profit_gain(result.profit_gain), printed.profit_gain_range(result) if has_ranges else "")
    outcome = Cell(printed.amount(printed.rounded(result.outcome)))
    return outcome, gain if is_moved else unknown, profit if result.profit_gain else unknown


def _table(context: Context, options: list[Option], in_full: bool) -> Table:
    say = context.words("plan.options")
    printed = context.printed
    has_profit = bool(context.figures.about.margin) and context.is_clear
    has_outcome = in_full and context.is_clear
    rows = []
    for option in options:
        result = option.result
        outcome, gain, profit = _changes(context, result, in_full)
        unspent = say("unspent", amount=printed.money(result.unspent)) if result.unspent and in_full else ""
        row = Row.of(
            option.name + BEYOND * (in_full and is_beyond(result)),
            Cell(printed.placed_in(result), unspent),
            outcome if has_outcome else None,
            gain,
            profit if has_profit else None,
            role="lead" if option.kind == "proposed" else "",
        )
        rows.append(row)
    titles: list[Field | str | None] = [
        say("option"),
        say("budget"),
        say("expected") if has_outcome else None,
        say("gain"),
        say("profit") if has_profit else None,
    ]
    return Table.of(titles, rows, "" if in_full else "options")


def three_options(context: Context) -> Table | None:
    is_indicative = context.figures.plan.hold_reason == "short_history"
    wanted = ["usual", "proposed", *([] if is_indicative else ["most_profitable"]), "less", "more"]
    every = _options(context)
    options = [option for kind in wanted for option in every if option.kind == kind]
    return _table(context, options[:MOST_OPTIONS], in_full=False) if len(options) > 1 else None


def _is_smaller(context: Context, best: Result) -> bool:
    plan = context.figures.plan
    low, high = best.profit_gain_interval or (0, 0)
    advantage = (best.profit_gain or 0) - (plan.profit_gain or 0)
    return best.total < plan.total and advantage > WORTH_SAYING * (high - low)


def options_note(context: Context) -> Paragraph | None:
    say = context.words("plan.options")
    best = _scenario(context, "most_profitable")
    is_shown = context.figures.plan.hold_reason != "short_history"
    smaller_pays = best and best.result and context.has_estimate(best.result) and _is_smaller(context, best.result)
    return paragraph(
        _cost_of_a_cut(context),
        say("smaller_pays" if smaller_pays else "as_given") if is_shown and best else None,
        say("best_beyond") if is_shown and best and best.result and is_beyond(best.result) else None,
        say("edge") if is_shown and best and best.at_edge else None,
    )


def _cost_of_a_cut(context: Context) -> str | None:
    """Against the proposal, since against usual a cut that is also reallocated can read as a gain."""
    plan = context.figures.plan
    printed = context.printed
    less = _scenario(context, "less")
    if not less or not less.result:
        return None
    for result in (less.result, plan):
        if not context.has_estimate(result) or context.unmeasured_moves(result):
            return None
    lost = printed.gain_unit.round(plan.gain) - printed.gain_unit.round(less.result.gain)
    if lost <= 0:
        return None
    say = context.words("plan.options")
    amount = context.fmt.quantity(printed.gain(lost, signed=False))
    step = _step(context, less.result)
    if plan.profit_gain is None or less.result.profit_gain is None:
        return say("cut", lost=amount, step=step)
    profit = printed.profit_gain_unit.round(less.result.profit_gain) - printed.profit_gain_unit.round(plan.profit_gain)
    return say("cut_with_profit", lost=amount, step=step, profit=printed.profit_gain(profit))


def all_options(context: Context) -> Topic | None:
    say = context.words("plan.options")
    figures = context.figures
    plan = figures.plan
    if not plan.scenarios:
        return None
    options = _options(context)
    moves = (pair for option in options for pair in option.result.channels.items())
    beyond = list(dict.fromkeys(label for label, move in moves if move.beyond_observed))
    ruled_out = [
        say("impossible" if each.kind != "target" else "out_of_reach" if context.is_clear else "unknown", name=name)
        for each in plan.scenarios
        if not each.result and (name := _name(context, each))
    ]
    has_ranges_only = not all(context.has_estimate(option.result) for option in options)
    foot = paragraph(
        say("in_proportion" if plan.hold_reason else "reallocated"),
        say("carry_over") if context.is_clear and any(each.result.gain_later for each in options) else None,
        say("ranges_only") if context.is_clear and has_ranges_only else None,
        say("set_aside") if plan.set_aside else None,
        say("beyond", names=listing(beyond, 4)) if beyond else None,
        say("edge") if any(each.at_edge for each in plan.scenarios) else None,
        None if figures.about.margin else say("no_margin"),
        role="foot",
    )
    table = _table(context, options, in_full=True)
    return Topic.of("options", _heading(context), table, paragraph(*ruled_out), foot)


def _heading(context: Context) -> str:
    say = context.words("plan.options")
    best = _scenario(context, "most_profitable")
    if not context.is_clear:
        return say("heading_unclear")
    if best and best.result and not best.at_edge and context.figures.plan.hold_reason != "short_history":
        return say("heading_best", budget=context.printed.placed_in(best.result))
    return say("heading")


def named_splits(context: Context) -> Topic | None:
    """The most profitable budget and the team's own scenarios, channel by channel."""
    named = [option for option in _options(context) if option.kind in ("most_profitable", "named")]
    key = "named" if any(option.kind == "named" for option in named) else "best_split"
    chunks = [named[at : at + MOST_SIDE_BY_SIDE] for at in range(0, len(named), MOST_SIDE_BY_SIDE)]
    tables = [_side_by_side(context, chunk) for chunk in chunks]
    return Topic.of(key, context.words("plan.options")("heading_named"), *tables) if named else None


def _side_by_side(context: Context, named: list[Option]) -> Table:
    say = context.words("plan.option")
    printed = context.printed
    budgets = printed.budgets
    splits = [budgets.usual, budgets.proposed]
    totals = [sum(budgets.usual.values()), budgets.requested]
    for option in named:
        total = budgets.total_of(option.result)
        aside = 0 if option.kind == "named" else sum(budgets.set_aside.values())
        splits.append(budgets.split(option.result, total - aside))
        totals.append(total)
    rows = [Row.of(context.name(label), *(printed.money(each[label]) for each in splits)) for label in budgets.usual]
    if budgets.set_aside:
        asides = (total - sum(split.values()) for total, split in zip(totals, splits, strict=True))
        rows.append(Row.of(say("set_aside"), *map(printed.money, asides)))
    rows.append(Row.of(context.common("total"), *map(printed.money, totals), role="total"))
    return Table.of([context.common("channel"), say("usual"), say("proposed"), *(each.name for each in named)], rows)
