"""The planner splits a total between budget lines, and works out what each split should bring."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import Literal

import numpy as np

from reportgen.analysis.analyse import Analysis
from reportgen.arrays import Array, Interval
from reportgen.config.load import Settings
from reportgen.config.plan import Limit
from reportgen.model.intervals import highest_density_interval, interval_from_zero
from reportgen.plan.allocate import SMALLEST_MOVE, Allocator
from reportgen.plan.budget_lines import Amounts, BudgetLine, shortfall, total_of, with_bounds
from reportgen.plan.period import outlook_for
from reportgen.plan.response import WITH_CARRY_OVER
from reportgen.problems import ConfigError, Problem
from reportgen.schema.budget import Approvals

TELLS_APART = 0.85  # money moves only if one line's marginal return is this likely to beat another's
TELLS_APART_ALONE = 0.95  # the bar is higher if one clear channel is the only evidence, since that may be chance
TRIAL_MOVE = 0.15  # of a line's usual spend, over which its next and last units are compared
FEWEST_DRAWS = 100

HoldReason = Literal["one_channel", "short_history", "not_converged", "no_clear_effect", "too_alike"]


@dataclass(frozen=True)
class Split:
    """A split is one way to spend a total. Its gains are against usual spend, and include later carry-over."""

    total: float
    set_aside: float
    lines: list[BudgetLine]  # with the bounds that held for this total
    amounts: Amounts
    unrounded: Amounts | None  # None for amounts that the team gave
    gains: Amounts
    gain_later: float  # the part of the gain that comes after the period
    gain_interval: Interval
    gain_draws: Array
    outcome: float
    outcome_interval: Interval | None

    @property
    def gain(self) -> float:
        return total_of(self.gains)

    @property
    def spent(self) -> float:
        return total_of(self.amounts) + self.set_aside


class Planner:
    """This class finds and prices splits. A total includes what is set aside, and a budget is what the lines share."""

    def __init__(self, analysis: Analysis, settings: Settings, approvals: Approvals) -> None:
        plan = settings.config.plan
        self.settings = settings
        self.evidence = analysis.evidence
        self.has_converged = not analysis.model.sampling or analysis.model.sampling.converged
        self.has_evidence = self.evidence.whole_is_clear and self.has_converged  # that marketing as a whole works
        self.outlook = outlook_for(analysis, settings, approvals)
        self.lines = {
            label: BudgetLine(
                name=label,
                usual=float(self.outlook.usual[at]),
                response=self.outlook.responses.get(at),
                limit=plan.limits.get(label, Limit()),
                rests_on_few_rows=analysis.dataset.panel.group([at]) in self.evidence.bursts,
            )
            for at, label in enumerate(analysis.dataset.labels)
        }
        # These stay in the model's order, so that no sum depends on the order of the config's channels.
        self._responses = {analysis.dataset.labels[at]: each for at, each in self.outlook.responses.items()}
        self.usual_total = float(self.outlook.usual.sum())
        self.set_aside = sum(plan.set_aside.values())
        self._draws = max((len(effect.drawn_returns) for effect in analysis.model.effects), default=FEWEST_DRAWS)
        self.hold_reason = self._hold_reason(has_drift="drift" not in analysis.model.base.left_out)

    def lines_for(self, budget: float) -> list[BudgetLine]:
        """Return the lines with their bounds for this budget."""
        return with_bounds(list(self.lines.values()), budget, self.settings.config.plan.max_change)

    def _hold_reason(self, has_drift: bool) -> HoldReason | None:
        """Return why no money should move, if so. The limits play no part, so that wider limits never do worse."""
        responses = self._responses.values()
        if len(responses) < 2:
            return "one_channel"
        if not self.has_converged:
            return "not_converged"
        clear = [self.evidence.clear[response.effect.group] for response in responses]
        if not has_drift and not all(clear):
            return "short_history"
        if not any(clear):
            return "no_clear_effect"
        slopes = [
            (each.effect.draws(each.slope(0, TRIAL_MOVE)), each.effect.draws(each.slope(TRIAL_MOVE, 0)))
            for each in responses
        ]
        chances = (np.mean(raised > cut * (1 + 1e-6)) for (raised, _), (_, cut) in permutations(slopes, 2))
        alone = self.evidence.data_alone
        has_support = self.evidence.proven or (alone and alone.pooled_interval[0] > 0)
        needed = TELLS_APART_ALONE if sum(clear) == 1 and not has_support else TELLS_APART
        return None if any(chance >= needed for chance in chances) else "too_alike"

    def proposal(self, total: float) -> Split:
        """Return the split of the total that the plan is for, or raise the reason why there is none."""
        if self.set_aside > total:
            place = self.settings.where("plan", "set_aside")
            raise ConfigError(Problem("set_aside_over_total", place, set_aside=self.set_aside, total=total))
        if split := self.split(total):
            return split
        budget = total - self.set_aside
        lines = self.lines_for(budget)
        floors = ", ".join(f"{line.name} {line.low:,.2f}" for line in lines if line.low)
        values = {"floors": floors, "total": budget, "shortfall": shortfall(lines, budget)}
        raise ConfigError(Problem("floors_over_total", self.settings.where("plan"), (), **values))

    def split(self, total: float) -> Split | None:
        """Return the best split that the evidence supports, or None if the lower bounds exceed the total."""
        budget = total - self.set_aside
        lines = self.lines_for(budget)
        if shortfall(lines, budget) or (self.set_aside and budget < 0):
            return None
        allocator = Allocator(lines)
        # The usual shares come first, so that they win a tie.
        options = [allocator.in_proportion(budget) if total > 0 else {line.name: line.usual for line in lines}]
        if not self.hold_reason and budget > 0:
            options.append(allocator.optimise(budget))
        # If small moves were dropped from a held split, one channel would bear the whole of a small change of total.
        rounded = [allocator.round_moves(each, 0 if self.hold_reason else SMALLEST_MOVE) for each in options]
        splits = [self._priced(total, self.set_aside, lines, *pair) for pair in zip(rounded, options, strict=True)]
        return max(splits, key=lambda split: split.gain)

    def given(self, named: Mapping[str, float]) -> Split:
        """Return the split that has these amounts and otherwise the usual ones, whatever the limits."""
        amounts = {name: named.get(name, line.usual) for name, line in self.lines.items()}
        lines = [replace(line, low=amounts[name], high=amounts[name]) for name, line in self.lines.items()]
        return self._priced(total_of(amounts), 0.0, lines, amounts, None)

    def interval_of(self, draws: Array, estimate: float) -> Interval:
        """Return the 95% range of a gain. It reaches zero unless marketing as a whole is clear."""
        return (highest_density_interval if self.evidence.whole_is_clear else interval_from_zero)(draws, estimate)

    def return_of(self, split: Split) -> tuple[float, Interval]:
        """Return what all of a split's spend on the channels should buy, over that spend, with its range."""
        (bought, draws), spend = self.bought_at_usual, total_of(split.amounts)
        estimate = (bought + split.gain) / spend
        return estimate, self.interval_of((draws + split.gain_draws) / spend, estimate)

    @cached_property
    def bought_at_usual(self) -> tuple[float, Array]:
        """Return the incremental outcome of usual spend, and its draws. A group of channels keeps its past return."""
        bought, draws = 0.0, np.zeros(self._draws)
        for effect in self.outlook.model.effects:
            if response := self._responses.get(effect.group.name):
                by_shape = response.totals(np.array([response.usual]))[WITH_CARRY_OVER, 0]
            else:
                by_shape = np.full(len(effect.weights), self.outlook.usual[list(effect.group.indices)].sum())
            bought += float(effect.estimate(by_shape))
            draws += effect.draws(by_shape)
        return bought, draws

    def _priced(
        self, total: float, set_aside: float, lines: list[BudgetLine], amounts: Amounts, unrounded: Amounts | None
    ) -> Split:
        gains, gains_within = dict.fromkeys(amounts, 0.0), dict.fromkeys(amounts, 0.0)
        draws = np.zeros((2, self._draws))
        for name, response in self._responses.items():
            if amounts[name] != response.usual:
                change = response.change(amounts[name])
                gains[name], gains_within[name] = response.effect.estimate(change).tolist()
                draws += [response.effect.draws(each) for each in change]
        gain, within = total_of(gains), total_of(gains_within)
        gain_draws, draws_within = draws
        interval = self.interval_of(gain_draws, gain)
        forecast = self.outlook.outcome(within, draws_within)
        return Split(total, set_aside, lines, amounts, unrounded, gains, gain - within, interval, gain_draws, *forecast)
