"""The proposed split, the scenarios around it, and whether the data supports moving money at all."""

from dataclasses import dataclass
from itertools import permutations
from typing import Literal

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from reportgen.analysis.analyse import Analysis
from reportgen.analysis.evidence import interval_from_zero
from reportgen.arrays import Array
from reportgen.config.load import Settings
from reportgen.errors import ConfigError, Problem
from reportgen.model.effect import shortest_interval
from reportgen.plan.allocate import Curves, in_proportion, optimise, round_moves, search
from reportgen.plan.limits import Bounds, bounds_for
from reportgen.plan.response import responses

TELLS_APART = 0.85  # the chance needed that one channel's next unit beats another's
PROFIT_RANGE = (0.5, 2.0)  # of the present total; further out the curves are guesses
TARGET_RANGE = (0.02, 4.0)

HoldReason = Literal["one_channel", "short_history", "no_clear_effect", "too_alike"]


@dataclass(frozen=True)
class Split:
    total: float
    amounts: Array
    unrounded: Array
    bounds: Bounds
    gain: float
    gain_interval: tuple[float, float]
    gain_draws: Array
    channel_gains: Array
    beyond_observed: Array


class Planner:
    def __init__(self, analysis: Analysis, settings: Settings) -> None:
        dataset, window = analysis.dataset, analysis.dataset.reported
        self.settings = settings
        self.evidence = analysis.evidence
        self.labels = dataset.labels
        self.current = window.cost
        self.highest = dataset.cost[dataset.fitted].max(axis=0)
        self.rows = float(window.shares.sum())
        self.responses = responses(analysis.model, window)
        self.on_few_rows = np.array([(at,) in self.evidence.bursts for at in range(len(self.labels))])
        self._draws = max((len(effect.drawn_returns) for effect in analysis.model.effects), default=100)
        self._known = np.isin(np.arange(len(self.labels)), list(self.responses))
        self._curves = Curves([self.responses[at].curve if known else None for at, known in enumerate(self._known)])
        self.present_total = float(self.current.sum())
        self.total = settings.config.plan.total or self.present_total
        self.hold_reason = self._hold_reason(has_drift="drift" not in analysis.model.baseline.left_out)

    def _bounds(self, total: float) -> Bounds:
        plan = self.settings.config.plan
        return bounds_for(total, self.current, self.labels, self._known, self.on_few_rows, plan)

    def _hold_reason(self, has_drift: bool) -> HoldReason | None:
        """This looks at the evidence and not at how wide the limits are, so wider limits never do worse."""
        if len(self.responses) < 2:
            return "one_channel"
        clear = [self.evidence.clear[response.effect.channels] for response in self.responses.values()]
        if not has_drift and not all(clear):
            return "short_history"
        if not any(clear):
            return "no_clear_effect"
        slopes = [(r.effect.draws(r.slope(0, 0.15)), r.effect.draws(r.slope(0.15, 0))) for r in self.responses.values()]
        chances = (np.mean(raised > cut * (1 + 1e-6)) for (raised, _), (_, cut) in permutations(slopes, 2))
        return None if any(chance >= TELLS_APART for chance in chances) else "too_alike"

    def proposal(self) -> Split:
        if split := self.split(self.total):
            return split
        bounds = self._bounds(self.total)
        floors = ", ".join(f"{label} {_plain(low)}" for label, low in zip(self.labels, bounds.low, strict=True) if low)
        found = f"The least allowed ({floors}) is over the total of {_plain(self.total)}"
        found += f", a shortfall of {_plain(bounds.shortfall(self.total))}."
        fix = "Raise `plan.total`, lower a `min`, or widen `max_change`."
        raise ConfigError(Problem(self.settings.where("plan"), found, fix))

    def split(self, total: float) -> Split | None:
        """None if the floors come to more than the total."""
        bounds = self._bounds(total)
        if bounds.shortfall(total):
            return None
        # The present shares come first, so that they win a tie.
        options = [in_proportion(total, self.current, bounds) if total > 0 else self.current]
        if not self.hold_reason and total > 0:
            options.append(optimise(total, self._curves, bounds))
        rounded = [round_moves(option, self.current, self._curves, bounds) for option in options]
        earnings = [self._gains(amounts) for amounts in rounded]
        best = int(np.argmax([gains.sum() for gains, _ in earnings]))
        amounts, (gains, draws) = rounded[best], earnings[best]
        peaks = np.array([self.responses[at].peak if known else 1 / self.rows for at, known in enumerate(self._known)])
        beyond = (amounts > self.current) & (amounts * peaks > self.highest * 1.001)
        gain = float(gains.sum())
        interval = (shortest_interval if self.evidence.whole_is_clear else interval_from_zero)(draws, gain)
        return Split(total, amounts, options[best], bounds, gain, interval, draws, gains, beyond)

    def _gains(self, amounts: Array) -> tuple[Array, Array]:
        """The estimate by channel, and the draws of their sum."""
        gains, draws = np.zeros(len(amounts)), np.zeros(self._draws)
        for at, response in self.responses.items():
            before, after = response.by_shape(np.array([self.current[at], amounts[at]]))
            gains[at] = response.effect.estimate(after - before)
            draws += response.effect.draws(after - before)
        return gains, draws

    def _quick(self, total: float) -> tuple[float, float]:
        """Roughly, the gain at a total and what is placed."""
        bounds = self._bounds(total)
        amounts = (
            in_proportion(total, self.current, bounds) if self.hold_reason else search(total, self._curves, bounds)
        )
        return self._curves.outcome(amounts) - self._curves.outcome(self.current), float(amounts.sum())

    def _feasible(self, multiples: Array) -> list[float]:
        totals = (self.present_total * multiples).tolist() if self.present_total > 0 and self.responses else []
        return [total for total in totals if not self._bounds(total).shortfall(total)]

    def most_profitable(self, margin: float) -> tuple[Split, bool] | None:
        """The split, and whether it is at the end of the range searched."""

        def loss(total: float) -> float:
            gain, placed = self._quick(total)
            return placed - margin * gain + 1e-9 * total

        totals = self._feasible(np.geomspace(*PROFIT_RANGE, 7))
        if not totals:
            return None
        best = int(np.argmin([loss(total) for total in totals]))
        bracket = totals[max(best - 1, 0)], totals[min(best + 1, len(totals) - 1)]
        refined = minimize_scalar(loss, bounds=bracket, options={"xatol": self.present_total / 200}).x
        total = min(_rounded_up(refined), totals[best], key=loss)
        at_edge = not PROFIT_RANGE[0] * 1.02 < total / self.present_total < PROFIT_RANGE[1] * 0.98
        split = self.split(total)
        return (split, at_edge) if split else None

    def least_for(self, gain: float) -> Split | None:
        """The smallest round total whose split gains this much. None if no total in range does."""
        totals = self._feasible(np.geomspace(*TARGET_RANGE, 12))
        reached = next((at for at, total in enumerate(totals) if self._quick(total)[0] >= gain), None)
        if reached is None:
            return None
        total = totals[reached]
        floor = totals[reached - 1] if reached else self._least_total(total)
        if self._quick(floor)[0] >= gain:
            total = floor
        else:
            total = brentq(lambda trial: self._quick(trial)[0] - gain, floor, total, rtol=1e-4)
        for _ in range(20):  # rounding the moves can cost a little
            split = self.split(total := _rounded_up(total))
            if split and split.gain >= gain:
                return split
            total *= 1.0005
        return None

    def _least_total(self, feasible: float) -> float:
        least = TARGET_RANGE[0] * self.present_total
        if not self._bounds(least).shortfall(least):
            return least
        return brentq(lambda total: self._bounds(total).low.sum() - total, least, feasible * (1 + 1e-8))


def _rounded_up(amount: float) -> float:
    step = 10 ** (np.floor(np.log10(amount)) - 2)
    return float(np.ceil(amount / step) * step)


def _plain(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00")
