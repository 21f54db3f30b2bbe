"""The period against earlier ones, the forecast, the previous brief and the backtest."""

from typing import Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.brief.channel_figures import account
from reportgen.brief.figures import Account, Backtest, Bridge, Comparison, Errors, Forecast, Previous, Published, Score
from reportgen.model.backtest import Fold, backtest
from reportgen.model.forecast import forecast
from reportgen.model.history import History
from reportgen.model.planning import PlanningModel
from reportgen.periods import Period


def comparisons(model: PlanningModel, now: Account) -> tuple[Comparison, ...]:
    period = model.history.period
    if not period:
        return ()
    found = [_compare(model, now, "last_period", period.shifted(-1))]
    if period.a_year_earlier().last < period.first and period.a_year_earlier() != period.shifted(-1):
        found.append(_compare(model, now, "last_year", period.a_year_earlier()))
    return tuple(filter(None, found))


def _compare(
    model: PlanningModel, now: Account, kind: Literal["last_period", "last_year"], period: Period
) -> Comparison | None:
    history = model.history
    assert history.calendar
    places = history.calendar.rows_in(period)
    rows = history.known(places)
    if places.start < 0 or not len(rows):
        return None
    then = account(model, rows)

    def change(by_row: Array) -> float:
        return float(by_row[history.reported].sum() - by_row[rows].sum())

    base, controls = change(model.base()), change(model.base("control"))
    channels = {label: (now.incremental[label] or 0.0) - (then.incremental[label] or 0.0) for label in history.labels}
    unexplained = now.outcome - then.outcome - base - sum(channels.values())
    return Comparison(
        kind,
        period.label,
        *history.calendar.covers(places),
        rows=len(rows),
        account=then,
        outcome_change=now.outcome / then.outcome - 1 if then.outcome > 0 else None,
        bridge=Bridge(base - controls, controls, channels, unexplained),
    )


def next_period(model: PlanningModel, proposed: Array) -> Forecast | None:
    """Under the proposed plan. After `period: all`, it is for one quarter at the plan's rate of spend."""
    history, end = model.history, len(model.history.outcome)
    if not history.calendar:
        return None
    following = history.period and history.period.shifted(1)
    rows = history.calendar.rows_in(following) if following else range(end, end + history.rows_a_quarter)
    if not rows or rows.start - end > len(rows):
        return None
    spend = np.maximum(history.spend[history.reported], 0)
    amounts = proposed if following else proposed * len(rows) / len(spend)
    pattern = spend[np.arange(len(rows)) % len(spend)] if following else np.zeros((len(rows), len(proposed)))
    pattern = np.where(pattern.any(axis=0), pattern, 1)
    outcome, margin = forecast(model, rows, pattern / pattern.sum(axis=0) * amounts)
    label = following.label if following and following.months else None
    return Forecast(
        label,
        *history.calendar.covers(rows),
        len(rows),
        float(amounts.sum()),
        outcome,
        (outcome - margin, outcome + margin),
    )


def previous(model: PlanningModel, published: Published) -> Previous:
    restated = _on_the_same_days(model, Period(published.start, published.end))
    promised, score = published.forecast, None
    if promised and (happened := _on_the_same_days(model, Period(promised.start, promised.end), whole=True)):
        error = promised.outcome / happened.outcome - 1 if happened.outcome > 0 else None
        within = promised.interval[0] <= happened.outcome <= promised.interval[1]
        score = Score(happened.outcome, sum(happened.spend.values()), error, within)
    return Previous(published, restated, score)


def _on_the_same_days(model: PlanningModel, days: Period, whole: bool = False) -> Account | None:
    history = model.history
    assert history.calendar
    places = history.calendar.rows_in(days)
    rows = history.known(places)
    covered = places.start >= 0 and places.stop <= len(history.outcome) and len(rows) >= (len(places) if whole else 1)
    return account(model, rows) if covered and history.calendar.covers(places) == (days.first, days.last) else None


def backtest_errors(history: History) -> Backtest | None:
    folds = backtest(history)
    if not folds:
        return None
    overall = _errors(history, folds)
    helps = (overall.no_media or 0) > 1.1 * (overall.model or 0)
    return Backtest(tuple(_errors(history, [fold]) for fold in folds), overall, helps)


def _errors(history: History, folds: list[Fold]) -> Errors:
    assert history.calendar
    actual = np.concatenate([fold.actual for fold in folds])

    def error(method: str) -> float | None:
        misses = np.abs(np.concatenate([getattr(fold, method) for fold in folds]) - actual)
        known = ~np.isnan(misses)
        return (
            float(misses[known].sum() / np.abs(actual[known]).sum())
            if known.mean() > 0.8 and actual[known].any()
            else None
        )

    dates = history.calendar.covers(range(folds[0].rows.start, folds[-1].rows.stop))
    return Errors(*dates, error("model"), error("no_media"), error("last_year"))
