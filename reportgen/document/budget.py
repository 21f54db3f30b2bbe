"""This module rounds spend and the plan's amounts to one unit, so that the printed parts add up to their totals."""

import math

from reportgen.document.rounding import budget_unit, settle
from reportgen.schema.figures import Figures
from reportgen.schema.plan import Move, Result

SAME = 1e-6  # of a step


def usual_of(move: Move) -> float:
    return move.current if move.usual is None else move.usual


class Budgets:
    """This class holds each channel's spent, usual and proposed amounts, all rounded to one unit."""

    def __init__(self, figures: Figures) -> None:
        plan = figures.plan
        spent = {label: channel.spend for label, channel in figures.channels.items()}
        usual = {label: usual_of(move) for label, move in plan.channels.items()}
        largest = max(figures.period.spend, plan.total)
        self.unit = budget_unit(largest, [*usual.values(), *plan.set_aside.values()])
        self._tied = {tie.channel for tie in figures.tie_out}
        self.spent = self.parts(spent)
        self.usual = self.parts(usual)
        self.set_aside = {name: self.unit.round(amount) for name, amount in plan.set_aside.items()}
        self.requested = self.total_of(plan)
        self.unspent = self.unit.round(plan.total) - self.requested
        self.proposed = self.split(plan, self.requested - sum(self.set_aside.values()))

    def parts(self, amounts: dict[str, float]) -> dict[str, float]:
        """Round the amounts so that they add up. A channel that is tied to the ledger is adjusted last."""
        exact = list(amounts.values())
        rounded = [self.unit.round(amount) for amount in exact]
        spending = [at for at, amount in enumerate(exact) if amount]
        untied = [at for at, label in enumerate(amounts) if at in spending and label not in self._tied]
        return dict(zip(amounts, settle(rounded, exact, sum(exact), self.unit, untied or spending), strict=True))

    def total_of(self, result: Result) -> float:
        return self.unit.round(result.total - result.unspent)

    def change(self, label: str) -> float:
        return self.unit.round(self.proposed[label] - self.usual[label])

    def split(self, result: Result, total: float) -> dict[str, float]:
        """Round a split so that it adds up to `total`. Held channels, round amounts and round moves are kept exact."""
        rounded: list[float] = []
        moved: list[int] = []
        uneven: list[int] = []
        for at, (label, move) in enumerate(result.channels.items()):
            change = move.proposed - usual_of(move)
            is_round_move = self._is_round(change) and not (change and self._is_round(move.proposed))
            rounded.append(self.unit.round(self.usual[label] + change if is_round_move else move.proposed))
            if change and move.proposed:
                moved.append(at)
            if not is_round_move and not self._is_round(move.proposed):
                uneven.append(at)
        exact = [move.proposed for move in result.channels.values()]
        free = uneven or moved or [exact.index(max(exact))]
        return dict(zip(result.channels, settle(rounded, exact, total, self.unit, free), strict=True))

    def _is_round(self, amount: float) -> bool:
        return math.isclose(amount, self.unit.round(amount), rel_tol=0, abs_tol=SAME * self.unit.step)
