"""Set the reported period against earlier periods and the previous brief, and score the backtest."""

from datetime import date
from typing import Literal

import numpy as np

from reportgen.analysis.analyse import Analysis
from reportgen.analysis.attribution import Attribution, attribute
from reportgen.analysis.backtest import Fold
from reportgen.figures.accounts import account
from reportgen.figures.timeline import Earlier, Timeline, is_covered
from reportgen.periods import Calendar, Period
from reportgen.schema.model import Backtest, Errors
from reportgen.schema.over_time import Account, Bridge, Followed, PeriodComparison, Previous, Published, Score

HELPS = 1.1  # marketing helps the forecast if the error without it is over this many times the model's
LEAST_KNOWN_SHARE = 0.8  # of a fold's rows, for a method to be scored on it


def comparisons(analysis: Analysis, now: Attribution, timeline: Timeline) -> tuple[PeriodComparison, ...]:
    found = [_compare(analysis, now, "last_period", timeline.before)]
    if timeline.year_before != timeline.before:
        found.append(_compare(analysis, now, "last_year", timeline.year_before))
    return tuple(filter(None, found))


def _compare(
    analysis: Analysis, now: Attribution, kind: Literal["last_period", "last_year"], earlier: Earlier | None
) -> PeriodComparison | None:
    """Return the comparison, or None if the earlier period has a gap, whose missing sales would pass for growth."""
    if not earlier or not is_covered(analysis.dataset, earlier.dates):
        return None
    window = analysis.dataset.window(earlier.dates)
    assert window.start
    assert window.end
    then = attribute(analysis.model, analysis.evidence, window)
    after, before = account(analysis, now), account(analysis, then)
    channels = {label: (after.incremental[label] or 0.0) - (before.incremental[label] or 0.0) for label in after.spend}
    base, controls = now.base - then.base, now.controls - then.controls
    season = sum(now.base_parts[name] - then.base_parts[name] for name in ("season", "holidays"))
    unexplained = after.outcome - before.outcome - base - sum(channels.values())
    return PeriodComparison(
        kind,
        earlier.label,
        window.start,
        window.end,
        rows=round(window.shares.sum()),
        account=before,
        outcome_change=after.outcome / before.outcome - 1 if before.outcome > 0 else None,
        bridge=Bridge(base - controls, controls, channels, unexplained, season),
    )


def previous(analysis: Analysis, published: Published) -> Previous:
    """Restate the previous brief's period, and score its forecast and its plan against what happened."""
    restated = _on_the_same_days(analysis, Period(published.start, published.end))
    promised = published.forecast
    happened = _on_the_same_days(analysis, Period(promised.start, promised.end), whole=True) if promised else None
    if not promised or not happened:
        return Previous(published, restated, None)
    again = promised.outcome + sum(
        _along(curve, happened.spend.get(label, 0.0)) - _along(curve, promised.spends[label])
        for label, curve in promised.curves.items()
    )
    error, error_again = (
        value / happened.outcome - 1 if happened.outcome > 0 else None for value in (promised.outcome, again)
    )
    within = promised.interval[0] <= happened.outcome <= promised.interval[1]
    score = Score(happened.outcome, sum(happened.spend.values()), error, within, again, error_again)
    # Money that was set aside for something new counts as its plan once that is a channel.
    proposed = {
        label: amount for label, amount in published.set_aside.items() if label in happened.spend
    } | promised.spends
    followed = {
        label: Followed(proposed.get(label, 0.0), happened.spend.get(label, 0.0))
        for label in (*happened.spend, *proposed)
    }
    return Previous(published, restated, score, followed)


def _along(curve: tuple[tuple[float, float], ...], amount: float) -> float:
    """Read a stored response curve at this amount. Past its last point it goes on straight."""
    amounts, bought = np.transpose(curve)
    last_slope = (bought[-1] - bought[-2]) / (amounts[-1] - amounts[-2])
    return float(np.interp(amount, amounts, bought) + last_slope * max(amount - amounts[-1], 0))


def _on_the_same_days(analysis: Analysis, days: Period, whole: bool = False) -> Account | None:
    """Return the account of exactly these days, or None if the data does not cover them."""
    window = analysis.dataset.window(days)
    if (window.start, window.end) != (days.first, days.last) or (whole and not window.is_whole):
        return None
    return account(analysis, attribute(analysis.model, analysis.evidence, window))


def backtest_errors(analysis: Analysis) -> Backtest | None:
    folds, calendar = analysis.backtest, analysis.dataset.calendar
    if not folds or not calendar:
        return None
    last_day = calendar.days_of(analysis.dataset.whole_rows - 1)[1]
    overall = _errors(calendar, folds, last_day)
    helps = (overall.no_media or 0) > HELPS * (overall.model or 0)
    return Backtest(tuple(_errors(calendar, [fold], last_day) for fold in folds), overall, helps)


def _errors(calendar: Calendar, folds: list[Fold], last_day: date) -> Errors:
    actual = np.concatenate([fold.actual for fold in folds])

    def error(method: str) -> float | None:
        misses = np.abs(np.concatenate([getattr(fold, method) for fold in folds]) - actual)
        known = ~np.isnan(misses)
        if known.mean() <= LEAST_KNOWN_SHARE or not actual[known].any():
            return None
        return float(misses[known].sum() / np.abs(actual[known]).sum())

    start, end = calendar.covers(range(folds[0].rows.start, folds[-1].rows.stop))
    return Errors(start, min(end, last_day), error("model"), error("no_media"), error("last_year"))
