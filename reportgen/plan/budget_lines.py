"""A budget line is one amount that the planner decides. This module also sets how far each line may move."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.arrays import Array
from reportgen.config.plan import Limit
from reportgen.plan.response import Response

Amounts = dict[str, float]  # money by the name of a budget line


@dataclass(frozen=True)
class BudgetLine:
    """This class holds one channel's spend in the planned period, under the channel's label."""

    name: str
    usual: float
    response: Response | None  # None if the line has no estimate of its own
    limit: Limit = field(default_factory=Limit)  # as the team stated it
    rests_on_few_rows: bool = False  # its effect shows only in a burst of spend, so it is never raised
    low: float = 0.0  # the bounds depend on the budget, and `with_bounds` sets them
    high: float = np.inf

    def outcome_at(self, amounts: Array | float, derivative: int = 0) -> Array:
        """Return the response curve, or its derivative, at these amounts. An unknown effect counts as none."""
        return self.response.curve.at(amounts, derivative) if self.response else np.zeros_like(amounts)


def with_bounds(lines: Sequence[BudgetLine], budget: float, max_change: float) -> list[BudgetLine]:
    """Return the lines, each free to move `max_change` either way from its usual share of the budget."""
    usual = np.array([line.usual for line in lines])
    shares = np.maximum(usual, 0) / (np.maximum(usual, 0).sum() or 1)
    centres = shares * (budget - usual[usual < 0].sum())  # a negative amount is a net refund, which stays as it is
    return [_bounded(line, centre, max_change) for line, centre in zip(lines, centres.tolist(), strict=True)]


def _bounded(line: BudgetLine, centre: float, max_change: float) -> BudgetLine:
    low = high = line.usual
    if line.response and line.usual > 0:
        low, high = centre * max(1 - max_change, 0), centre * (1 + max_change)
    if line.rests_on_few_rows:
        high = min(high, line.usual)
    low = min(low, high)

    # A stated limit always binds, but it gives more room only to a line whose effect is known.
    least, most = line.limit.min, line.limit.max
    if line.response and least is not None:
        low = least
    if line.response and most is not None and not line.rests_on_few_rows:
        high = most
    if least is not None or most is not None:
        low, high = np.clip([low, high], least or 0, most).tolist()
    return replace(line, low=low, high=high)


def shortfall(lines: Sequence[BudgetLine], budget: float) -> float:
    """Return the amount by which the lines' lower bounds exceed the budget, or zero."""
    missing = sum(line.low for line in lines) - budget
    return missing if missing > 1e-9 * abs(budget) else 0.0


def total_of(amounts: Amounts) -> float:
    return float(np.sum(list(amounts.values())))
