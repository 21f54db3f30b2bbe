"""Turn the planner's splits into figures: the proposal's, and those of the scenarios beside it."""

from reportgen.dataset.dataset import Dataset
from reportgen.plan.budget_lines import BudgetLine, total_of
from reportgen.plan.goal import chance_of_more_profit
from reportgen.plan.planner import Planner, Split
from reportgen.plan.totals import SearchedTotal, least_for
from reportgen.schema.plan import AgainstProposal, Move, Result, Scenario, ScenarioKind, Stop


def scenarios(
    planner: Planner, proposal: Split, steps: dict[ScenarioKind, Split | None], best: SearchedTotal | None
) -> list[Scenario]:
    """Return the scenarios. `steps` holds the splits of a slightly smaller and a slightly larger total."""
    plan = planner.settings.config.plan

    def scenario(kind: ScenarioKind, split: Split | None, at_edge: bool = False, name: str | None = None) -> Scenario:
        if not split:
            return Scenario(kind, None)
        return Scenario(kind, result(planner, split), at_edge, name, _against_proposal(planner, split, proposal))

    found = [scenario(kind, split) for kind, split in steps.items()]
    if best:
        winner = best.or_rival([proposal, *filter(None, steps.values())], planner.settings.config.margin or 0)
        found.append(scenario("most_profitable", winner, best.at_edge and winner is best.split))
    if plan.target is not None:
        found.append(scenario("target", least_for(planner, plan.target) if planner.has_evidence else None))
    found += [scenario("named", planner.given(amounts), name=name) for name, amounts in plan.scenarios.items()]
    return [scenario("usual", planner.given({})), *found] if found else []


def _against_proposal(planner: Planner, split: Split, proposal: Split) -> AgainstProposal:
    """Return the differences, from draws that are paired so that the doubt which both splits share cancels."""
    margin, extra, gain = planner.settings.config.margin, split.spent - proposal.spent, split.gain - proposal.gain
    low, high = planner.interval_of(split.gain_draws - proposal.gain_draws, gain)
    if not margin:
        return AgainstProposal(extra, gain, (low, high), None, None, None)
    profit_interval = margin * low - extra, margin * high - extra
    chance = chance_of_more_profit(split, proposal, margin)
    return AgainstProposal(extra, gain, (low, high), margin * gain - extra, profit_interval, chance)


def result(planner: Planner, split: Split) -> Result:
    margin = planner.settings.config.margin
    extra, (low, high) = split.spent - planner.usual_total, split.gain_interval
    expected, expected_interval = None, None
    if planner.has_evidence and total_of(split.amounts) > 0:
        expected, expected_interval = planner.return_of(split)
    return Result(
        total=split.total,
        unspent=split.total - split.spent if split.total - split.spent > 1e-9 * abs(split.total) else 0.0,
        gain=split.gain,
        gain_interval=split.gain_interval,
        gain_later=split.gain_later,
        outcome=split.outcome,
        outcome_interval=split.outcome_interval,
        profit_gain=margin * split.gain - extra if margin else None,
        profit_gain_interval=(margin * low - extra, margin * high - extra) if margin else None,
        expected_return=expected,
        expected_return_interval=expected_interval,
        channels={line.name: _move(planner.outlook.model.dataset, split, line) for line in split.lines},
    )


def _move(dataset: Dataset, split: Split, line: BudgetLine) -> Move:
    at, amount = dataset.labels.index(line.name), split.amounts[line.name]
    current, highest = float(dataset.reported.cost[at]), float(dataset.cost[dataset.fitted, at].max())
    busiest = amount * line.response.peak if line.response else 0.0
    return Move(
        current=current,
        usual=line.usual,
        proposed=amount,
        low=line.low,
        high=line.high,
        gain=split.gains[line.name],
        stopped_by=_stopped_by(split, line),
        beyond_observed=amount > min(line.usual, current) and busiest > highest * 1.001,
    )


def _stopped_by(split: Split, line: BudgetLine) -> Stop | None:
    """Return what kept the line from moving further, if anything did."""
    if not line.response:
        return "unknown_effect"
    if split.unrounded is None:
        return None
    has_min, has_max = line.limit.min is not None, line.limit.max is not None
    wanted, near = split.unrounded[line.name], 1e-6 * abs(split.total)
    if line.low == line.high and (has_min or has_max):
        return "locked" if has_min and has_max else "min" if has_min else "max"
    if line.usual <= 0 and not has_max:
        return "no_spend"
    if wanted >= line.high - near:
        return "few_rows" if line.rests_on_few_rows else "max" if has_max else "max_change"
    if wanted <= line.low + near:
        return "max_change" if not has_min else "min" if line.low else None
    return None
