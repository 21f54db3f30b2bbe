"""What the planning model says of the period, in total and by channel."""

from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.brief.figures import Account, Bend, Channel, Combined, Interval, Move, PeriodTotals
from reportgen.model.diagnostics import SIGNIFICANT, BendTest
from reportgen.model.effect import Effect, Response, shortest_interval
from reportgen.model.planning import PlanningModel

NEAR_ZERO = 0.2  # of a channel's typical spend
KINDS: dict[int | None, Literal["month", "quarter", "year", "period"]] = {
    1: "month",
    3: "quarter",
    12: "year",
    None: "period",
}


def account(model: PlanningModel, rows: Array) -> Account:
    """Channels estimated as one share their credit in proportion to spend, so that the totals add up."""
    history = model.history
    spend = history.spend[rows].sum(axis=0)
    incremental: list[float | None] = [None if each.any() else 0.0 for each in np.nan_to_num(history.spend.T)]
    for effect in model.effects:
        shares = np.maximum(spend[list(effect.channels)], 0) + 1e-300
        for at, share in zip(effect.channels, shares / shares.sum(), strict=True):
            incremental[at] = float(effect.estimate(effect.over(rows)) * share)
    labels = history.labels
    return Account(
        float(history.outcome[rows].sum()),
        dict(zip(labels, spend.tolist(), strict=True)),
        dict(zip(labels, incremental, strict=True)),
    )


def total_credit(books: Account) -> float:
    return sum(value or 0.0 for value in books.incremental.values())


def period_totals(model: PlanningModel, books: Account, margin: float | None) -> PeriodTotals:
    history = model.history
    period, calendar, rows = history.period, history.calendar, history.reported
    start, end = calendar.covers(range(int(rows[0]), int(rows[-1]) + 1)) if calendar else (None, None)
    base, incremental, spend = float(model.base()[rows].sum()), total_credit(books), sum(books.spend.values())
    if len(model.effects) == 1:
        interval = model.effects[0].interval(model.effects[0].over(rows))
    elif model.effects:
        interval = shortest_interval(np.sum([e.draws(e.over(rows)) for e in model.effects], axis=0), incremental)
    else:
        interval = (0.0, 0.0)
    unexplained = books.outcome - base - incremental
    if abs(unexplained) < 1e-9 * abs(books.outcome):
        unexplained = 0.0
    makes_sense = 0 <= base <= books.outcome * (1 + 1e-9) and 0 <= incremental <= books.outcome * (1 + 1e-9)
    has_split = bool(makes_sense and books.outcome and model.effects)
    if has_split:  # marketing cannot have bought more than leaves a base of zero
        interval = interval[0], min(interval[1], base + incremental)
    low_share, high_share = (min((base + incremental - end) / (books.outcome or 1), 1) for end in interval[::-1])
    profit, profit_interval = _profit(incremental, interval, spend, margin) if model.effects else (None, None)
    return PeriodTotals(
        label=period.label if period else "all",
        start=start,
        end=end,
        kind=KINDS[period.months] if period else "all",
        rows=len(rows),
        outcome=books.outcome,
        base=base,
        unexplained=unexplained,
        spend=spend,
        incremental=incremental,
        incremental_interval=interval,
        base_share=base / books.outcome if has_split else None,
        base_share_interval=(low_share, high_share) if has_split else None,
        outcome_per_spend=books.outcome / spend if spend > 0 else None,
        return_=incremental / spend if spend > 0 and model.effects else None,
        profit=profit,
        profit_interval=profit_interval,
    )


def channels(
    model: PlanningModel,
    books: Account,
    responses: dict[int, Response],
    moves: dict[str, Move],
    bends: list[BendTest | None],
    margin: float | None,
) -> dict[str, Channel]:
    history, figures = model.history, {}
    bend_of = {effect.channels[0]: bend for effect, bend in zip(model.effects, bends, strict=True)}
    for at, label in enumerate(history.labels):
        seen, move = history.spend[history.fitted, at], moves[label]
        figures[label] = Channel(
            spend=books.spend[label],
            incremental=books.incremental[label],
            evidence="none",
            action="hold" if move.proposed == move.current else "raise" if move.proposed > move.current else "cut",
            lowest_spend=float(seen.min()),
            highest_spend=float(seen.max()),
            never_near_zero=bool(seen.min() > NEAR_ZERO * seen.mean() > 0),
        )
        if at in responses:
            figures[label] = _estimated(figures[label], responses[at], model, bend_of[at], margin)
    return figures


def _estimated(
    channel: Channel, response: Response, model: PlanningModel, bend: BendTest | None, margin: float | None
) -> Channel:
    effect, spend, days = response.effect, channel.spend, model.history.days_per_row
    incremental, slope = channel.incremental or 0.0, response.slope()
    low, high = interval = effect.interval(effect.over(model.history.reported))
    profit, profit_interval = _profit(incremental, interval, spend, margin)
    found = bool(bend and effect.clear and bend.p < SIGNIFICANT)
    channel = replace(
        channel,
        incremental_interval=interval,
        marginal_return=effect.estimate(slope),
        marginal_interval=effect.interval(slope),
        profit=profit,
        profit_interval=profit_interval,
        evidence="clear" if effect.clear else "unclear",
        bend=Bend(found, bend.p, bend.flattens, bend.above, bend.top, bend.line_excess) if bend else None,
        delay_days=_delay(effect) * days if days and model.baseline.learns_shapes else None,
    )
    if spend <= 0:
        return channel
    return replace(
        channel,
        return_=incremental / spend,
        return_interval=(low / spend, high / spend),
        break_even_margin=spend / incremental if incremental > 0 else None,
        break_even_interval=(spend / high if high > 0 else None, spend / low if low > 0 else None),
    )


def _delay(effect: Effect) -> float:
    return float(effect.weights @ effect.candidates.shapes.delays)


def combined(model: PlanningModel, margin: float | None) -> tuple[Combined, ...]:
    history, groups = model.history, []
    for effect in model.effects:
        if len(effect.channels) > 1:
            by_shape = effect.over(history.reported)
            spend, incremental = float(effect.candidates.spend[history.reported].sum()), effect.estimate(by_shape)
            labels = tuple(history.labels[at] for at in sorted(effect.channels))
            interval, average = effect.interval(by_shape), incremental / spend if spend > 0 else None
            profit = _profit(incremental, interval, spend, margin)
            groups.append(Combined(labels, spend, incremental, interval, average, *profit))
    return tuple(groups)


def _profit(
    incremental: float, interval: Interval, spend: float, margin: float | None
) -> tuple[float | None, Interval | None]:
    if margin is None:
        return None, None
    return margin * incremental - spend, (margin * interval[0] - spend, margin * interval[1] - spend)
