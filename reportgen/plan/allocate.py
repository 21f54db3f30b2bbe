"""Split a budget between budget lines so that it buys the most, and round the moves."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import Bounds, brentq, minimize

from reportgen.arrays import Array
from reportgen.plan.budget_lines import Amounts, BudgetLine

SEARCH_STEPS = 120
SMALLEST_MOVE = 0.01  # of a line's usual amount; less is not worth asking for


class Allocator:
    """This class splits a budget within the lines' bounds. Its private arrays hold one value for each line."""

    def __init__(self, lines: Sequence[BudgetLine]) -> None:
        self._lines = lines
        self._usual, self._low, self._high = np.transpose([(line.usual, line.low, line.high) for line in lines])

    def in_proportion(self, budget: float) -> Amounts:
        """Return the usual shares of the budget, as nearly as the bounds allow."""
        usual, low, high = self._usual, self._low, self._high
        if not low.sum() < budget < high.sum():
            return self._named(high if budget >= high.sum() else low)
        slack = 1e-9 * np.abs(usual).sum()
        if abs(usual.sum() - budget) <= 1e-12 * budget and np.all((low - slack <= usual) & (usual <= high + slack)):
            return self._named(usual)
        shares = np.maximum(usual, 1e-12 * budget) / budget

        def scaled(log_factor: float) -> Array:
            return np.clip(shares * budget * np.exp(log_factor), low, high)

        return self._named(scaled(brentq(lambda log_factor: scaled(log_factor).sum() - budget, -700, 40, xtol=1e-15)))

    def search(self, budget: float) -> Amounts:
        """Return a near-best split by dynamic programming, which S-shaped curves cannot trap as they can a gradient.

        With x on a grid of the money above the lower bounds, best[i](x) = max over s of best[i-1](x - s) + curve[i](s).
        """
        room, to_place = self._high - self._low, budget - self._low.sum()
        if not 0 < to_place < room.sum():
            return self._named(self._low if to_place <= 0 else self._high)
        steps = np.linspace(0, to_place, SEARCH_STEPS + 1)
        best, choices = np.zeros(len(steps)), []
        for line in self._lines:
            earlier = sliding_window_view(np.r_[np.full(SEARCH_STEPS, -np.inf), best], len(steps))[:, ::-1]
            options = earlier + line.outcome_at(line.low + np.minimum(steps, line.high - line.low))
            choices.append(options.argmax(axis=1))
            best = options.max(axis=1)
        amounts, steps_left = self._low.copy(), SEARCH_STEPS
        for at in reversed(range(len(room))):
            amounts[at] += min(steps[choices[at][steps_left]], room[at])
            steps_left -= choices[at][steps_left]
        return self._named(self._settle(amounts, budget, self._low, self._high))

    def optimise(self, budget: float) -> Amounts:
        """Return the best split: the result of `search`, refined by SLSQP on the shares of the budget."""
        start = self._array(self.search(budget))
        scale = np.abs(self._slopes(start)).max() * budget
        if not scale or not self._low.sum() < budget < self._high.sum():
            return self._named(start)
        shares = minimize(
            lambda shares: -self._outcome(shares * budget) / scale,
            start / budget,
            jac=lambda shares: -self._slopes(shares * budget) * budget / scale,
            bounds=Bounds(self._low / budget, self._high / budget),
            constraints={"type": "eq", "fun": lambda shares: shares.sum() - 1, "jac": np.ones_like},
            method="SLSQP",
            options={"ftol": 1e-11},
        ).x
        refined = self._settle(np.clip(shares * budget, self._low, self._high), budget, self._low, self._high)
        return self._named(max(refined, start, key=self._outcome))

    def round_moves(self, unrounded: Amounts, smallest_move: float = SMALLEST_MOVE) -> Amounts:
        """Return the amounts with each move from usual rounded. The total and any amount on a stated limit are kept."""
        amounts, usual, low, high = self._array(unrounded), self._usual, self._low, self._high
        total, slack = amounts.sum(), 1e-7 * np.abs(amounts).sum()
        sizes = np.minimum(total / 300, np.maximum(amounts, usual) / 30)
        steps = 10 ** np.floor(np.log10(np.where(sizes > 0, sizes, 1)) + 1e-9)
        fewest, most = np.ceil((low - usual) / steps - 1e-9), np.floor((high - usual) / steps + 1e-9)
        moves = np.where(np.abs(amounts - usual) < smallest_move * usual, 0, np.round((amounts - usual) / steps))
        rounded = np.where(fewest <= most, usual + np.clip(moves, fewest, most) * steps, amounts)
        is_free = np.ones(len(amounts), bool)
        for at, line in enumerate(self._lines):
            for bound, stated in ((line.low, line.limit.min), (line.high, line.limit.max)):
                if stated is not None and abs(amounts[at] - bound) <= slack:
                    rounded[at], is_free[at] = bound, False

        # The remainder goes first to lines that already move, so that a held line stays held if it can.
        is_moved = is_free & (rounded != usual) & (fewest <= most)
        rounded = self._settle(rounded, total, usual + fewest * steps, usual + most * steps, is_moved)
        for may_change in (is_moved, is_free, None):
            rounded = self._settle(rounded, total, low, high, may_change)
        return self._named(np.where(np.abs(rounded - usual) <= 1e-11 * total, usual, np.clip(rounded, low, high)))

    def _settle(self, amounts: Array, total: float, low: Array, high: Array, may_change: Array | None = None) -> Array:
        """Bring the sum to the total, by adding where the next unit earns most or taking where it earns least."""
        amounts, missing = amounts.copy(), total - amounts.sum()
        if abs(missing) <= 1e-13 * total:
            return amounts
        for at in np.argsort(-np.sign(missing) * self._slopes(amounts), kind="stable"):
            if (may_change is None or may_change[at]) and abs(missing) > 1e-13 * total:
                settled = np.clip(amounts[at] + missing, low[at], high[at])
                amounts[at], missing = settled, missing - (settled - amounts[at])
        return amounts

    def _outcome(self, amounts: Array) -> float:
        return float(sum(map(BudgetLine.outcome_at, self._lines, amounts)))

    def _slopes(self, amounts: Array) -> Array:
        return np.array([line.outcome_at(amount, 1) for line, amount in zip(self._lines, amounts, strict=True)])

    def _array(self, amounts: Amounts) -> Array:
        return np.array([amounts[line.name] for line in self._lines])

    def _named(self, amounts: Array) -> Amounts:
        return {line.name: amount for line, amount in zip(self._lines, amounts.tolist(), strict=True)}
