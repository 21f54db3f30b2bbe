"""The planner's splits, as figures."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.analyse import Analysis
from reportgen.brief.over_time import next_period
from reportgen.brief.plan_records import Forecast, Move, Plan, Result, Scenario, Stop
from reportgen.config.load import Settings
from reportgen.plan.planner import Planner, Split
from reportgen.plan.response import Response


@dataclass(frozen=True)
class Planned:
    plan: Plan
    forecast: Forecast | None
    responses: dict[int, Response]


def planned(analysis: Analysis, settings: Settings) -> Planned:
    planner = Planner(analysis, settings)
    figures, proposal = plan(planner, analysis.dataset.reported.outcome)
    return Planned(figures, next_period(analysis, proposal.amounts), planner.responses)


def plan(planner: Planner, outcome: float) -> tuple[Plan, Split]:
    config, proposal = planner.settings.config, planner.proposal()
    scenarios = []
    if planner.responses and planner.total > 0:
        scenarios += [
            Scenario("less", _optional(planner, planner.split(0.9 * planner.total), outcome)),
            Scenario("more", _optional(planner, planner.split(1.1 * planner.total), outcome)),
        ]
    is_clear = planner.evidence.whole_is_clear  # otherwise the best budget would be the prior's
    if config.margin and is_clear and (best := planner.most_profitable(config.margin)):
        scenarios.append(Scenario("most_profitable", _result(planner, best[0], outcome), at_edge=best[1]))
    if config.plan.target is not None:
        least = planner.least_for(config.plan.target - outcome) if is_clear else None
        scenarios.append(Scenario("target", _optional(planner, least, outcome)))

    changed = bool(np.any(proposal.amounts != planner.current))
    figures = Plan(
        **vars(_result(planner, proposal, outcome)),
        chance=float(np.mean(proposal.gain_draws > 0)) if changed else None,
        hold_reason=planner.hold_reason,
        channel_to_test=_most_in_doubt(planner),
        max_change=config.plan.max_change,
        target=config.plan.target,
        scenarios=tuple(scenarios),
    )
    return figures, proposal


def _most_in_doubt(planner: Planner) -> str | None:
    """The channel with most riding on its next unit of spend or, with nothing to compare, the largest unknown one."""
    unknown = {at: spend for at, spend in enumerate(planner.current) if spend > 0 and at not in planner.responses}
    doubt = {at: r.effect.draws(r.slope()).std() * r.current for at, r in planner.responses.items() if r.current > 0}
    doubt = unknown if unknown and len(doubt) < 2 else doubt
    return planner.labels[max(doubt, key=doubt.__getitem__)] if doubt else None


def _optional(planner: Planner, split: Split | None, outcome: float) -> Result | None:
    return _result(planner, split, outcome) if split else None


def _result(planner: Planner, split: Split, outcome: float) -> Result:
    margin, placed = planner.settings.config.margin, float(split.amounts.sum())
    extra, (low, high) = placed - planner.present_total, split.gain_interval
    return Result(
        total=split.total,
        unspent=split.total - placed if split.total - placed > 1e-9 * abs(split.total) else 0.0,
        gain=split.gain,
        gain_interval=split.gain_interval,
        outcome=outcome + split.gain,
        profit_gain=margin * split.gain - extra if margin else None,
        profit_gain_interval=(margin * low - extra, margin * high - extra) if margin else None,
        channels={label: _move(planner, split, at) for at, label in enumerate(planner.labels)},
    )


def _move(planner: Planner, split: Split, at: int) -> Move:
    return Move(
        current=float(planner.current[at]),
        proposed=float(split.amounts[at]),
        low=float(split.bounds.low[at]),
        high=float(split.bounds.high[at]),
        gain=float(split.channel_gains[at]),
        stopped_by=_stopped_by(planner, split, at),
        beyond_observed=bool(split.beyond_observed[at]),
        usual=float(planner.current[at]),
    )


def _stopped_by(planner: Planner, split: Split, at: int) -> Stop | None:
    low, high, stated = split.bounds.low[at], split.bounds.high[at], split.bounds.stated[at]
    wanted, near = split.unrounded[at], 1e-6 * abs(split.total)
    if at not in planner.responses:
        return "unknown_effect"
    if planner.current[at] <= 0 and not stated:
        return "no_spend"
    if low + near < wanted < high - near:
        return None
    if planner.on_few_rows[at] and wanted >= high - near:
        return "few_rows"
    if not stated:
        return "max_change"
    if low == high:
        return "locked"
    if wanted <= low + near:
        return "min" if low else None
    return "max" if high < split.total else None
