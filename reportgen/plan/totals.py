"""Search for the total that meets a goal: the most profit, a minimum return, or a target for the outcome."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from reportgen.arrays import Array, Interval
from reportgen.plan.allocate import Allocator
from reportgen.plan.budget_lines import Amounts, shortfall, total_of
from reportgen.plan.planner import Planner, Split

# Totals are searched for between multiples of the usual one, since further out the curves are guesses.
LEAST_FOR_PROFIT = 0.5
LEAST_FOR_RETURN = 0.2
MOST = (1.25, 1.5)  # the upper multiple is where past spend ends, but it is kept between these
TARGET_RANGE = (0.02, 4.0)
TARGET_TRIES = 20


@dataclass(frozen=True)
class SearchedTotal:
    split: Split
    at_edge: bool  # the search stopped at an end of its range, so a better total may lie beyond
    budgets: Interval  # that range

    def or_rival(self, rivals: list[Split], margin: float) -> Split:
        """Return the most profitable of this split and the rivals in its range, which rounding may leave ahead."""
        low, high = self.budgets
        near = [rival for rival in rivals if low <= total_of(rival.amounts) <= high]
        return max([self.split, *near], key=lambda each: margin * each.gain - total_of(each.amounts))


def most_profitable(planner: Planner, margin: float) -> SearchedTotal | None:
    """Return the total that maximises margin × incremental outcome - spend, or None if the limits allow none."""

    def loss(budget: float) -> float:
        amounts = _rough_split(planner, budget)
        return total_of(amounts) - margin * _bought(planner, amounts) + 1e-9 * budget

    low, high = LEAST_FOR_PROFIT, _largest_multiple(planner)
    budgets = _feasible(planner, np.geomspace(low, high, 7))
    if not budgets:
        return None
    best = int(np.argmin([loss(budget) for budget in budgets]))
    bracket = budgets[max(best - 1, 0)], budgets[min(best + 1, len(budgets) - 1)]
    refined = minimize_scalar(loss, bounds=bracket, options={"xatol": planner.usual_total / 200}).x
    budget = min(refined, budgets[best], key=loss)
    at_edge = not low * 1.02 < budget / planner.usual_total < high * 0.98
    split = planner.split((_rounded_down if budget > planner.usual_total else _rounded_up)(budget) + planner.set_aside)
    return SearchedTotal(split, at_edge, (low * planner.usual_total, high * planner.usual_total)) if split else None


def largest_returning(planner: Planner, least_return: float) -> SearchedTotal | None:
    """Return the largest round total whose incremental return on spend is at least this, or None if none is."""
    offset = planner.bought_at_usual[0] - _bought(planner, {name: line.usual for name, line in planner.lines.items()})

    def excess(budget: float) -> float:
        amounts = _rough_split(planner, budget)
        return offset + _bought(planner, amounts) - least_return * total_of(amounts)

    budgets = _feasible(planner, np.geomspace(LEAST_FOR_RETURN, _largest_multiple(planner), 12))
    last = next((at for at in reversed(range(len(budgets))) if excess(budgets[at]) >= 0), None)
    if last is None:
        return None
    at_edge = last == len(budgets) - 1
    budget = budgets[last] if at_edge else brentq(excess, budgets[last], budgets[last + 1], rtol=1e-4)
    for _ in range(TARGET_TRIES):  # rounding the moves can cost a little
        budget = _rounded_down(budget)
        split = planner.split(budget + planner.set_aside)
        if split and total_of(split.amounts) > 0 and planner.return_of(split)[0] >= least_return:
            if split.spent < 0.999 * split.total:  # the limits stop the search, so only what they allow is asked for
                split, at_edge = planner.split(split.spent) or split, False
            return SearchedTotal(split, at_edge, (budgets[0], budgets[-1]))
        budget *= 0.998
    return None


def _largest_multiple(planner: Planner) -> float:
    """Return the multiple of usual spend that brings an average row to the 90th percentile so far, within `MOST`."""
    dataset = planner.outlook.model.dataset
    reach = np.quantile(dataset.cost[dataset.fitted].sum(axis=1), 0.9) * planner.outlook.shares.sum()
    return float(np.clip(reach / (planner.usual_total or 1), *MOST))


def _bought(planner: Planner, amounts: Amounts) -> float:
    return float(sum(line.outcome_at(amounts[name]) for name, line in planner.lines.items()))


def least_for(planner: Planner, target: float) -> Split | None:
    """Return the split of the smallest round total whose forecast reaches the target, if any total in range does."""
    curves = {name: line.response.curve_within for name, line in planner.lines.items() if line.response}

    def bought(amounts: Amounts) -> float:
        return float(sum(curve.at(amounts[name]) for name, curve in curves.items()))

    usual = planner.given({})
    wanted = target - usual.outcome + bought(usual.amounts)

    def excess(budget: float) -> float:
        return bought(_rough_split(planner, budget)) - wanted

    budgets = _feasible(planner, np.geomspace(*TARGET_RANGE, 12))
    reached = next((at for at, budget in enumerate(budgets) if excess(budget) >= 0), None)
    if reached is None:
        return None
    floor = budgets[reached - 1] if reached else _least_budget(planner, budgets[0])
    budget = floor if excess(floor) >= 0 else brentq(excess, floor, budgets[reached], rtol=1e-4)
    for _ in range(TARGET_TRIES):  # rounding the moves can cost a little
        budget = _rounded_up(budget)
        split = planner.split(budget + planner.set_aside)
        if split and split.outcome >= target:
            return split
        budget *= 1.0005
    return None


def _rough_split(planner: Planner, budget: float) -> Amounts:
    allocator = Allocator(planner.lines_for(budget))
    return allocator.in_proportion(budget) if planner.hold_reason else allocator.search(budget)


def _feasible(planner: Planner, multiples: Array) -> list[float]:
    """Return those multiples of the usual total that cover the lines' lower bounds."""
    if planner.usual_total <= 0 or not planner.outlook.responses:
        return []
    budgets = (planner.usual_total * multiples).tolist()
    return [budget for budget in budgets if not shortfall(planner.lines_for(budget), budget)]


def _least_budget(planner: Planner, feasible: float) -> float:
    """Return the smallest budget in the target's range that covers the lower bounds, given a larger one that does."""
    least = TARGET_RANGE[0] * planner.usual_total
    if not shortfall(planner.lines_for(least), least):
        return least
    return brentq(lambda each: sum(line.low for line in planner.lines_for(each)) - each, least, feasible * (1 + 1e-8))


def _rounded_down(amount: float) -> float:
    return -_rounded_up(-amount)


def _rounded_up(amount: float) -> float:
    """Round up to three significant digits."""
    step = 10 ** (np.floor(np.log10(abs(amount))) - 2)
    return float(np.ceil(amount / step) * step)
