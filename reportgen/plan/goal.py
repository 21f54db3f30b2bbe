"""Choose the plan's total: the one that was stated or approved, the usual one, or the one that meets a goal."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.formats import significant
from reportgen.plan.approved import ApprovedPeriod
from reportgen.plan.budget_lines import shortfall, total_of
from reportgen.plan.planner import Planner, Split
from reportgen.plan.totals import SearchedTotal, largest_returning, most_profitable
from reportgen.schema.plan import GoalStatus, TotalBasis

LIKELY = 0.8  # the total changes only if the change is this likely to make more profit
VERY_LIKELY = 0.9
PARTS = (0.6, 0.3)  # of the way from the usual total to the best one
SMALL_CHANGE = 0.1  # of the usual total; this near the best total, profit is too flat for that chance to mean much


@dataclass(frozen=True)
class ChosenTotal:
    amount: float
    basis: TotalBasis
    status: GoalStatus | None = None


def choose_total(planner: Planner, approved: ApprovedPeriod, best: SearchedTotal | None) -> ChosenTotal:
    """Return the total. `best` is the most profitable one, if the evidence supports any."""
    plan = planner.settings.config.plan
    default = _default_total(planner, approved)
    if plan.total:  # a group may state its own total, beside a goal for all the groups
        return default
    found: list[tuple[SearchedTotal, TotalBasis]] = []
    if plan.min_return:
        if not planner.has_evidence:
            return ChosenTotal(default.amount, default.basis, "no_evidence")
        largest = largest_returning(planner, plan.min_return)
        if not largest:
            return ChosenTotal(default.amount, default.basis, "out_of_reach")
        found.append((largest, "min_return"))
    if plan.goal == "profit":
        # With no evidence on profit, the total is the default one, which `min_return` may still lower.
        if not best and not (found and found[0][0].split.total < default.amount):
            return ChosenTotal(default.amount, default.basis, "no_evidence")
        found += [(best, "profit")] if best else []
    if not found:
        return default
    smallest, basis = min(found, key=lambda pair: pair[0].split.total)
    return ChosenTotal(smallest.split.total, basis, "at_edge" if smallest.at_edge else "met")


def _default_total(planner: Planner, approved: ApprovedPeriod) -> ChosenTotal:
    if stated := planner.settings.config.plan.total:
        return ChosenTotal(stated, "stated")
    if approved.spend:
        unbudgeted = sum(line.usual for line in planner.lines.values() if not approved.covers(line.name))
        # Where the limits or channels that cannot be moved need more, the request shows itself as over the budget.
        budget = approved.spend + unbudgeted - planner.set_aside
        if budget >= 0 and not shortfall(planner.lines_for(budget), budget):
            return ChosenTotal(approved.spend + unbudgeted, "approved")
    return ChosenTotal(planner.usual_total, "usual")


def supported_best(planner: Planner, marketing_helps: bool) -> SearchedTotal | None:
    """Return the most profitable total, or None if it would rest on the prior and not on the data.

    A larger total also needs marketing to improve the backtest's forecasts, or an experiment to have proven it.
    """
    margin = planner.settings.config.margin
    if not margin or not _can_judge_a_cut(planner, margin):
        return None
    best, usual = most_profitable(planner, margin), planner.split(planner.usual_total + planner.set_aside)
    if not best or not usual:
        return best
    times = total_of(best.split.amounts) / planner.usual_total
    may_rise = planner.has_evidence and (marketing_helps or planner.evidence.proven)
    if abs(times - 1) <= SMALL_CHANGE:
        return best
    if times > 1 and not may_rise:
        return None
    if chance_of_more_profit(best.split, usual, margin) >= LIKELY:
        return best
    # The doubt grows with the distance from usual, so a part of the way may still be likely to pay.
    nearer = (planner.split(significant(usual.total + part * (best.split.total - usual.total))) for part in PARTS)
    likely = (split for split in nearer if split and chance_of_more_profit(split, usual, margin) >= LIKELY)
    return next((replace(best, split=split, at_edge=True) for split in likely), None)


def smaller_earns_more(planner: Planner, smaller: Split | None, proposal: Split) -> bool:
    """Return whether the smaller budget very likely makes more profit.

    If no margin is stated and the outcome is money, the margin is taken as 100%, which is the hardest case for a cut.
    """
    config = planner.settings.config
    margin = config.margin or float(config.outcome.is_money)
    if not smaller or not margin or not _can_judge_a_cut(planner, margin):
        return False
    saved, lost = proposal.spent - smaller.spent, margin * (proposal.gain - smaller.gain)
    return saved > max(lost, 0) and chance_of_more_profit(smaller, proposal, margin) >= VERY_LIKELY


def chance_of_more_profit(split: Split, other: Split, margin: float) -> float:
    extra = split.spent - other.spent
    return float(np.mean(margin * (split.gain_draws - other.gain_draws) > extra))


def _can_judge_a_cut(planner: Planner, margin: float) -> bool:
    """Return whether marketing's effect is clear or, though unclear, too small to pay even at the top of its range."""
    alone = planner.evidence.data_alone
    cannot_pay = alone is not None and margin * alone.pooled_interval[1] < 1 and not planner.evidence.proven
    return planner.has_evidence or (cannot_pay and planner.has_converged)
