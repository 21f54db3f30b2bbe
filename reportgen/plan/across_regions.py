"""Split each channel's planned amount between regions, and move money to the regions where it buys more.

outcome in a region = size × effectiveness × the channel's response to (the region's exposure / size)
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from reportgen.arrays import Array
from reportgen.dataset.regional import RegionalMarket
from reportgen.model.regional import RegionalEffect
from reportgen.plan.budget_lines import BudgetLine
from reportgen.plan.planner import Planner
from reportgen.plan.response import MULTIPLES, WITH_CARRY_OVER, Response
from reportgen.schema.regions import RegionalVerdict

NEEDED_CHANCE = 0.9  # a channel's money moves only if its moves, taken together, are this likely to gain
HURDLE = 0.05  # money leaves or enters a region only while the return there is this share away from the others'
STEPS = 6  # the number of amounts that are tried on each side of a region's usual share
HALVINGS = 50
GAIN_ERROR = 0.12  # relative, since a region's sales only stand in for its size; more regions do not average it out


@dataclass(frozen=True)
class RegionalSplit:
    """This class holds one channel's plan by region. The gain is over the same total at the usual shares."""

    usual: Array
    at_usual_shares: Array
    proposed: Array
    verdict: RegionalVerdict
    gain: float = 0.0
    gain_draws: Array | float = 0.0

    @property
    def moved(self) -> float:
        return float(np.abs(self.proposed - self.at_usual_shares).sum() / 2)


def split_by_region(planner: Planner, amounts: dict[str, float]) -> dict[str, RegionalSplit]:
    """Return the plan by region of each channel whose spend is known by region, given the channels' amounts."""
    model, plan = planner.outlook.model, planner.settings.config.plan
    market, splits = RegionalMarket(model.dataset), {}
    for at, (label, line) in enumerate(planner.lines.items()):
        if model.dataset.panel.regional_cost(at) is None:
            continue
        cost_shares, exposure_shares = market.usual_shares(at)
        usual, start = line.usual * cost_shares, amounts[label] * cost_shares
        regional = model.regional_effects.get(line.response.effect.group) if line.response else None
        verdict = _hold_reason(planner, line, amounts[label]) if regional else "not_compared"
        splits[label] = RegionalSplit(usual, start, start, verdict or "too_alike")
        if plan.across_regions and line.response and regional and not verdict:
            curves = _RegionalCurves(line.response, regional, market.sizes, amounts[label] * exposure_shares)
            is_free = np.isin(np.arange(len(start)), market.compared)
            multiples = _best_multiples(curves, start, plan.max_change * is_free)
            # Every channel gets the same random numbers, as a region that is misjudged is misjudged for them all.
            gain, draws = curves.gain(multiples, np.random.default_rng(model.spec.seed))
            if gain > 0 and np.mean(draws > 0) >= NEEDED_CHANCE:
                splits[label] = RegionalSplit(usual, start, start * multiples, "moved", gain, draws)
    return splits


def _hold_reason(planner: Planner, line: BudgetLine, amount: float) -> RegionalVerdict | None:
    assert line.response
    if line.limit.min is not None and line.limit.min == line.limit.max:
        return "locked"
    if not planner.has_converged or not planner.evidence.clear[line.response.effect.group]:
        return "unclear"
    return None if amount > 0 else "too_alike"


class _RegionalCurves:
    """This class gives what a channel buys in each region, at multiples of the amount that it starts with there."""

    def __init__(self, response: Response, regional: RegionalEffect, sizes: Array, start: Array) -> None:
        self._regional, self._sizes = regional, sizes
        self._at_market_size = start / sizes
        amounts, effect = MULTIPLES * response.reference, response.effect
        by_shape = response.totals(amounts)[WITH_CARRY_OVER]
        self._estimate = response.curve
        self._draws = PchipInterpolator(amounts, [effect.draws(each) for each in by_shape])

    def at(self, multiples: Array) -> Array:
        """Return the estimated outcome for multiples that are (..., region)."""
        return self._sizes * self._regional.effectiveness * self._estimate.at(self._at_market_size * multiples)

    def gain(self, multiples: Array, rng: np.random.Generator) -> tuple[float, Array]:
        """Return the gain from these (region,) multiples, and its posterior draws."""
        before, after = (self._draws(np.minimum(self._at_market_size * m, self._draws.x[-1])) for m in (1, multiples))
        draws = ((after - before).T * self._regional.draws(before.shape[1], rng)) @ self._sizes
        draws *= rng.lognormal(0, GAIN_ERROR, len(draws))
        return float(np.sum(self.at(multiples) - self.at(np.ones(1)))), draws


def _best_multiples(curves: _RegionalCurves, start: Array, most_change: Array) -> Array:
    """Return the multiples of each region's amount that buy most for the same total.

    At a given price of money, each region takes the amount on its grid that buys most net of that price. Bisection
    finds the price at which they spend the total (Everett, "Generalized Lagrange multiplier method", 1963).
    """
    multiples = np.maximum(1 + np.linspace(-1, 1, 2 * STEPS + 1)[:, None] * most_change, 0)
    gains, costs = curves.at(multiples) - curves.at(np.ones(1)), (multiples - 1) * start
    if not costs.any():
        return np.ones(len(start))
    charged = costs + HURDLE * np.abs(costs)

    def chosen(price: float) -> Array:
        return multiples[np.argmax(gains - price * charged, axis=0), np.arange(len(start))]

    low, high = 0.0, 2 * np.max(np.abs(gains[costs != 0] / costs[costs != 0]))
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if (chosen(middle) - 1) @ start > 0 else (low, middle)
    more, less = chosen(low), chosen(high)
    excess, shortfall = (more - 1) @ start, (1 - less) @ start
    if excess <= 0 or shortfall < 0:
        return np.ones(len(start))
    return np.where(start > 0, less + (more - less) * shortfall / (excess + shortfall), 1)
