"""Turn the model's attribution of the reported period into figures, in total and by channel."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.analyse import Analysis
from reportgen.analysis.attribution import Attribution
from reportgen.analysis.diagnostics import SIGNIFICANT
from reportgen.arrays import Interval
from reportgen.dataset.axes import ChannelGroup
from reportgen.figures.accounts import account
from reportgen.figures.plan_figures import Planned
from reportgen.plan.response import Response
from reportgen.schema.channels import Bend, ChannelFigures, Combined, DataAloneReturn
from reportgen.schema.figures import PeriodKind, PeriodTotals

NEAR_ZERO = 0.2  # of a channel's typical spend
ROUNDING = 1e-9  # of the outcome
KINDS: dict[int | None, PeriodKind] = {1: "month", 3: "quarter", 12: "year", None: "period"}  # by length in months


def period_totals(analysis: Analysis, attribution: Attribution, margin: float | None) -> PeriodTotals:
    period, window = analysis.dataset.period, attribution.window
    outcome, base, incremental = window.outcome, attribution.base, attribution.total
    spend = float(window.cost.sum())
    is_measured = bool(attribution.credits)
    unexplained = outcome - base - incremental
    if abs(unexplained) < ROUNDING * abs(outcome):
        unexplained = 0.0
    has_split = is_measured and outcome > 0 and base >= 0 and incremental >= 0
    low, high = attribution.interval
    base_share = min(base / outcome, 1) if has_split else None
    share_interval = None
    if base_share is not None:
        shares = np.clip((base + incremental - np.array([high, low])) / outcome, 0, 1)
        share_interval = float(shares[0]), float(shares[1]) if low > 0 else 1.0
    profit, profit_interval = _profit(incremental, (low, high), spend, margin) if is_measured else (None, None)
    return PeriodTotals(
        label=period.label if period else "all",
        start=window.start,
        end=window.end,
        kind=KINDS[period.months] if period else "all",
        rows=round(window.shares.sum()),
        outcome=outcome,
        base=base,
        unexplained=unexplained,
        spend=spend,
        incremental=incremental,
        incremental_interval=(low, high),
        base_share=base_share,
        base_share_interval=share_interval,
        outcome_per_spend=outcome / spend if spend > 0 else None,
        return_=incremental / spend if spend > 0 and is_measured else None,
        profit=profit,
        profit_interval=profit_interval,
        basis="days" if analysis.dataset.days else "rows",
        evidence="clear" if analysis.evidence.whole_is_clear else "unclear",
        base_parts=attribution.base_parts,
        holiday_parts=attribution.holiday_parts,
    )


def channels(
    analysis: Analysis, attribution: Attribution, planned: Planned, margin: float | None
) -> dict[str, ChannelFigures]:
    dataset, figures = analysis.dataset, {}
    books, moves, responses = account(analysis, attribution), planned.plan.channels, planned.responses
    for at, label in enumerate(dataset.labels):
        seen, move = dataset.cost[dataset.fitted, at], moves[label]
        figures[label] = ChannelFigures(
            spend=books.spend[label],
            incremental=books.incremental[label],
            evidence="none",
            action="hold" if move.proposed == move.usual else "raise" if move.proposed > (move.usual or 0) else "cut",
            lowest_spend=float(seen.min()),
            highest_spend=float(seen.max()),
            never_near_zero=bool(seen.min() > NEAR_ZERO * seen.mean() > 0),
        )
        if at in responses:
            figures[label] = _estimated(figures[label], responses[at], analysis, attribution, margin)
    return figures


def _estimated(
    channel: ChannelFigures, response: Response, analysis: Analysis, attribution: Attribution, margin: float | None
) -> ChannelFigures:
    """Add the figures that only a channel with an estimate of its own has."""
    effect, model, spend = response.effect, analysis.model, channel.spend
    credit, is_clear = attribution.credits[effect.group], analysis.evidence.clear[effect.group]
    incremental, (low, high) = credit.estimate, credit.interval
    profit, profit_interval = _profit(incremental, credit.interval, spend, margin)
    slope, bend = response.slope(), analysis.diagnosis.bends[model.place_of(effect.group)]
    days = model.dataset.days_per_row
    channel = replace(
        channel,
        incremental_interval=credit.interval,
        marginal_return=float(effect.estimate(slope)),
        marginal_interval=analysis.evidence.interval(effect, slope),
        profit=profit,
        profit_interval=profit_interval,
        evidence="clear" if is_clear else "unclear",
        tested=any(effect.group.indices[0] in each.channels for each in analysis.dataset.experiments),
        bend=Bend(found=is_clear and bend.p < SIGNIFICANT, **vars(bend)) if bend else None,
        delay_days=effect.mean_lag * days if days and model.sampling else None,
    )
    if spend <= 0:
        return channel
    return replace(
        channel,
        return_=incremental / spend,
        return_interval=(low / spend, high / spend),
        break_even_margin=spend / incremental if incremental > 0 else None,
        break_even_interval=(spend / high if high > 0 else None, spend / low if low > 0 else None),
        data_alone=_data_alone(analysis, attribution, effect.group),
        interval_without_tests=_without_experiments(analysis, effect.group, spend) if channel.tested else None,
    )


def _without_experiments(analysis: Analysis, group: ChannelGroup, spend: float) -> Interval | None:
    if not analysis.without_experiments or group in analysis.model.experiment_only:
        return None
    low, high = analysis.without_experiments.credits[group].interval
    return low / spend, high / spend


def _data_alone(analysis: Analysis, attribution: Attribution, group: ChannelGroup) -> DataAloneReturn | None:
    """Return the estimate with no prior, as a return on the period's spend so that it compares with the model's."""
    alone, spend = analysis.evidence.data_alone, float(attribution.window.cost[list(group.indices)].sum())
    if not alone or spend <= 0 or group in analysis.model.experiment_only:
        return None
    at, factor = analysis.model.place_of(group), attribution.credits[group].per_return / spend
    low, high = (alone.intervals[at] * factor).tolist()
    return DataAloneReturn(float(alone.returns[at] * factor), (low, high))


def combined(analysis: Analysis, attribution: Attribution, margin: float | None) -> tuple[Combined, ...]:
    groups = []
    for group, credit in attribution.credits.items():
        if group.is_single:
            continue
        spend = float(attribution.window.cost[list(group.indices)].sum())
        profit, profit_interval = _profit(credit.estimate, credit.interval, spend, margin)
        groups.append(
            Combined(
                channels=group.labels,
                spend=spend,
                incremental=credit.estimate,
                incremental_interval=credit.interval,
                return_=credit.estimate / spend if spend > 0 else None,
                profit=profit,
                profit_interval=profit_interval,
                break_even_margin=spend / credit.estimate if min(spend, credit.estimate) > 0 else None,
                evidence="clear" if analysis.evidence.clear[group] else "unclear",
                data_alone=_data_alone(analysis, attribution, group),
            )
        )
    return tuple(groups)


def _profit(
    incremental: float, interval: Interval, spend: float, margin: float | None
) -> tuple[float | None, Interval | None]:
    if margin is None:
        return None, None
    return margin * incremental - spend, (margin * interval[0] - spend, margin * interval[1] - spend)
