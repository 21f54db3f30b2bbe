"""Search for the total that meets a goal: the most profit, or a target for the outcome."""

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from reportgen.arrays import Array
from reportgen.plan.allocate import Allocator
from reportgen.plan.budget_lines import Amounts, shortfall, total_of
from reportgen.plan.planner import Planner, Split

PROFIT_RANGE = (0.5, 2.0)  # of the usual total; further out the curves are guesses
TARGET_RANGE = (0.02, 4.0)
TARGET_TRIES = 20


def most_profitable(planner: Planner, margin: float, rivals: list[Split]) -> tuple[Split, bool] | None:
    """Return the split, and whether it is at an end of the range searched. Rounding may leave a rival ahead."""

    def loss(budget: float) -> float:
        amounts = _rough_split(planner, budget)
        bought = sum(line.outcome_at(amounts[name]) for name, line in planner.lines.items())
        return total_of(amounts) - margin * float(bought) + 1e-9 * budget

    budgets = _feasible(planner, np.geomspace(*PROFIT_RANGE, 7))
    if not budgets:
        return None
    best = int(np.argmin([loss(budget) for budget in budgets]))
    bracket = budgets[max(best - 1, 0)], budgets[min(best + 1, len(budgets) - 1)]
    refined = minimize_scalar(loss, bounds=bracket, options={"xatol": planner.usual_total / 200}).x
    budget = min(_rounded_up(refined), budgets[best], key=loss)
    at_edge = not PROFIT_RANGE[0] * 1.02 < budget / planner.usual_total < PROFIT_RANGE[1] * 0.98
    split = planner.split(budget + planner.set_aside)
    if not split:
        return None
    winner = max([split, *rivals], key=lambda each: margin * each.gain - total_of(each.amounts))
    return winner, at_edge and winner is split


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


def _rounded_up(amount: float) -> float:
    """Round up to three significant digits."""
    step = 10 ** (np.floor(np.log10(amount)) - 2)
    return float(np.ceil(amount / step) * step)
