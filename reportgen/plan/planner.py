"""The proposed split, the scenarios around it, and whether the data supports moving money at all."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from reportgen.analysis.analyse import Analysis
from reportgen.arrays import Array, Interval
from reportgen.config.load import Settings
from reportgen.errors import ConfigError, Problem
from reportgen.model.effect import highest_density_interval
from reportgen.model.evidence import interval_from_zero
from reportgen.plan.allocate import Curves, in_proportion, optimise, round_moves, search
from reportgen.plan.limits import Bounds, bounds_for
from reportgen.plan.period import outlook_for

TELLS_APART = 0.85  # the chance needed that one channel's next unit beats another's
TELLS_APART_ALONE = 0.95  # where one clear channel is the only sign that marketing works, as happens by chance
TRIAL_MOVE = 0.15  # of a channel's usual spend, over which its next and last units are compared
PROFIT_RANGE = (0.5, 2.0)  # of the usual total; further out the curves are guesses
TARGET_RANGE = (0.02, 4.0)
TARGET_TRIES = 20
FEWEST_DRAWS = 100

HoldReason = Literal["one_channel", "short_history", "no_clear_effect", "too_alike"]


@dataclass(frozen=True)
class Split:
    total: float
    set_aside: float
    amounts: Array
    unrounded: Array | None  # None for amounts that were given
    bounds: Bounds
    gain: float
    gain_later: float
    gain_interval: Interval
    gain_draws: Array
    channel_gains: Array
    outcome: float
    outcome_interval: Interval | None
    beyond_observed: Array


class Planner:
    """Totals include what is set aside. A budget is the rest, which the channels share."""

    def __init__(self, analysis: Analysis, settings: Settings) -> None:
        dataset, plan = analysis.dataset, settings.config.plan
        self.settings = settings
        self.evidence = analysis.evidence
        self.labels = dataset.labels
        self.outlook = outlook_for(analysis.model, settings)
        self.responses = self.outlook.responses
        self.current = dataset.reported.cost
        self.usual = self.outlook.usual
        self.usual_total = float(self.usual.sum())
        self.total = plan.total or self.usual_total
        self.set_aside = sum(plan.set_aside.values())
        self.on_few_rows = np.array([(at,) in self.evidence.bursts for at in range(len(self.labels))])
        self._highest = dataset.cost[dataset.fitted].max(axis=0)
        self._draws = max((len(effect.drawn_returns) for effect in analysis.model.effects), default=FEWEST_DRAWS)
        self._known = np.isin(np.arange(len(self.labels)), list(self.responses))
        self._curves, self._curves_within = (
            Curves([self.responses[at].curves[kind] if known else None for at, known in enumerate(self._known)])
            for kind in range(2)
        )
        self.hold_reason = self._hold_reason(has_drift="drift" not in analysis.model.baseline.left_out)

    def _bounds(self, budget: float) -> Bounds:
        return bounds_for(budget, self.usual, self.labels, self._known, self.on_few_rows, self.settings.config.plan)

    def _hold_reason(self, has_drift: bool) -> HoldReason | None:
        """This looks at the evidence and not at how wide the limits are, so wider limits never do worse."""
        if len(self.responses) < 2:
            return "one_channel"
        clear = [self.evidence.clear[response.effect.channels] for response in self.responses.values()]
        if not has_drift and not all(clear):
            return "short_history"
        if not any(clear):
            return "no_clear_effect"
        slopes = [
            (each.effect.draws(each.slope(0, TRIAL_MOVE)), each.effect.draws(each.slope(TRIAL_MOVE, 0)))
            for each in self.responses.values()
        ]
        chances = (np.mean(raised > cut * (1 + 1e-6)) for (raised, _), (_, cut) in permutations(slopes, 2))
        alone = self.evidence.data_alone
        has_support = self.evidence.shown_by_tests or (alone and alone.pooled_interval[0] > 0)
        is_lone = sum(clear) == 1 and not has_support
        needed = TELLS_APART_ALONE if is_lone else TELLS_APART
        return None if any(chance >= needed for chance in chances) else "too_alike"

    def proposal(self) -> Split:
        if self.set_aside > self.total:
            found = f"{_plain(self.set_aside)} is set aside, which is over the total of {_plain(self.total)}."
            fix = "Raise `plan.total`, or set less aside."
            raise ConfigError(Problem(self.settings.where("plan", "set_aside"), found, fix))
        if split := self.split(self.total):
            return split
        budget = self.total - self.set_aside
        bounds = self._bounds(budget)
        floors = ", ".join(f"{label} {_plain(low)}" for label, low in zip(self.labels, bounds.low, strict=True) if low)
        found = f"The least allowed ({floors}) is over the total of {_plain(budget)}"
        found += f", a shortfall of {_plain(bounds.shortfall(budget))}."
        fix = "Raise `plan.total`, lower a `min`, or widen `max_change`."
        raise ConfigError(Problem(self.settings.where("plan"), found, fix))

    def split(self, total: float) -> Split | None:
        """None if the floors come to more than the total."""
        budget = total - self.set_aside
        bounds = self._bounds(budget)
        if bounds.shortfall(budget) or (self.set_aside and budget < 0):
            return None
        # The usual shares come first, so that they win a tie.
        options = [in_proportion(budget, self.usual, bounds) if total > 0 else self.usual]
        if not self.hold_reason and budget > 0:
            options.append(optimise(budget, self._curves, bounds))
        rounded = [round_moves(option, self.usual, self._curves, bounds) for option in options]
        splits = [self._priced(total, self.set_aside, *pair, bounds) for pair in zip(rounded, options, strict=True)]
        return max(splits, key=lambda split: split.gain)

    def given(self, named: Mapping[str, float]) -> Split:
        """These amounts and otherwise the usual ones, whatever the limits."""
        amounts = np.array([named.get(label, usual) for label, usual in zip(self.labels, self.usual, strict=True)])
        fixed = Bounds(amounts, amounts, np.zeros((2, len(amounts)), bool))
        return self._priced(float(amounts.sum()), 0.0, amounts, None, fixed)

    def _priced(self, total: float, set_aside: float, amounts: Array, unrounded: Array | None, bounds: Bounds) -> Split:
        gains, draws = np.zeros((2, len(amounts))), np.zeros((2, self._draws))
        peaks = np.zeros(len(amounts))
        for at, response in self.responses.items():
            peaks[at] = response.peak
            if amounts[at] != self.usual[at]:
                change = response.change(amounts[at])
                gains[:, at] = response.effect.estimate(change)
                draws += [response.effect.draws(each) for each in change]
        gain, within = gains.sum(axis=1).tolist()
        outcome, outcome_interval = self.outlook.outcome(within, draws[1])
        interval_of = highest_density_interval if self.evidence.whole_is_clear else interval_from_zero
        return Split(
            total=total,
            set_aside=set_aside,
            amounts=amounts,
            unrounded=unrounded,
            bounds=bounds,
            gain=gain,
            gain_later=gain - within,
            gain_interval=interval_of(draws[0], gain),
            gain_draws=draws[0],
            channel_gains=gains[0],
            outcome=outcome,
            outcome_interval=outcome_interval,
            beyond_observed=(amounts > np.minimum(self.usual, self.current))
            & (amounts * peaks > self._highest * 1.001),
        )

    def _quick(self, budget: float) -> Array:
        """Roughly, the amounts that a budget would be split into."""
        bounds = self._bounds(budget)
        return in_proportion(budget, self.usual, bounds) if self.hold_reason else search(budget, self._curves, bounds)

    def _feasible(self, multiples: Array) -> list[float]:
        budgets = (self.usual_total * multiples).tolist() if self.usual_total > 0 and self.responses else []
        return [budget for budget in budgets if not self._bounds(budget).shortfall(budget)]

    def most_profitable(self, margin: float, rivals: list[Split]) -> tuple[Split, bool] | None:
        """The split, and whether it is at the end of the range searched. Rounding may leave one of `rivals` ahead."""

        def loss(budget: float) -> float:
            amounts = self._quick(budget)
            return float(amounts.sum()) - margin * self._curves.outcome(amounts) + 1e-9 * budget

        budgets = self._feasible(np.geomspace(*PROFIT_RANGE, 7))
        if not budgets:
            return None
        best = int(np.argmin([loss(budget) for budget in budgets]))
        bracket = budgets[max(best - 1, 0)], budgets[min(best + 1, len(budgets) - 1)]
        refined = minimize_scalar(loss, bounds=bracket, options={"xatol": self.usual_total / 200}).x
        budget = min(_rounded_up(refined), budgets[best], key=loss)
        at_edge = not PROFIT_RANGE[0] * 1.02 < budget / self.usual_total < PROFIT_RANGE[1] * 0.98
        split = self.split(budget + self.set_aside)
        if not split:
            return None
        winner = max([split, *rivals], key=lambda each: margin * each.gain - each.amounts.sum())
        return winner, at_edge and winner is split

    def least_for(self, target: float) -> Split | None:
        """The smallest round total whose forecast reaches the target. None if no total in range does."""
        wanted = target - self.given({}).outcome + self._curves_within.outcome(self.usual)

        def excess(budget: float) -> float:
            return self._curves_within.outcome(self._quick(budget)) - wanted

        budgets = self._feasible(np.geomspace(*TARGET_RANGE, 12))
        reached = next((at for at, budget in enumerate(budgets) if excess(budget) >= 0), None)
        if reached is None:
            return None
        floor = budgets[reached - 1] if reached else self._least_budget(budgets[0])
        budget = floor if excess(floor) >= 0 else brentq(excess, floor, budgets[reached], rtol=1e-4)
        for _ in range(TARGET_TRIES):  # rounding the moves can cost a little
            budget = _rounded_up(budget)
            split = self.split(budget + self.set_aside)
            if split and split.outcome >= target:
                return split
            budget *= 1.0005
        return None

    def _least_budget(self, feasible: float) -> float:
        least = TARGET_RANGE[0] * self.usual_total
        if not self._bounds(least).shortfall(least):
            return least
        return brentq(lambda budget: self._bounds(budget).low.sum() - budget, least, feasible * (1 + 1e-8))


def _rounded_up(amount: float) -> float:
    step = 10 ** (np.floor(np.log10(amount)) - 2)
    return float(np.ceil(amount / step) * step)


def _plain(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00")
