"""Fit the least-squares lines of outcome on spend: one for each channel alone, and one for all together."""

import numpy as np

from reportgen.analysis.screening import Screening, never_varies
from reportgen.arrays import Array, Interval
from reportgen.dataset.dataset import Dataset
from reportgen.model.lines import Lines, fit_lines
from reportgen.schema.lines import Budget, Line, LineCredit, Together


def alone(dataset: Dataset, budgets: list[float] | None) -> dict[str, Line | None]:
    outcome = dataset.outcome[dataset.fitted]
    spend = dict(zip(dataset.labels, dataset.cost[dataset.fitted].T, strict=True))
    fits = {label: fit_lines(outcome, column) for label, column in spend.items() if not never_varies(column)}
    ranking = sorted(fits, key=lambda label: (round(fits[label].sse / fits[label].flat_sse, 12), label))
    return {
        label: _line(fits[label], spend[label], budgets, ranking.index(label) + 1) if label in fits else None
        for label in dataset.labels
    }


def _line(fit: Lines, spend: Array, budgets: list[float] | None, rank: int) -> Line:
    intercept, slope = fit.coefficients.tolist()
    split = []
    for budget in budgets or round_budgets(max(spend.min(), 0), spend.max()):
        incremental = slope * budget + 0.0
        share = intercept / (intercept + incremental) if intercept > 0 and incremental >= 0 else None
        split.append(Budget(budget, intercept, incremental, share, bool(budget > spend.max() * (1 + 1e-9))))
    return Line(
        intercept=intercept,
        intercept_interval=_pair(fit.intervals[0]),
        slope=slope,
        slope_interval=_pair(fit.intervals[1]),
        correlation=float(np.sign(slope) * np.sqrt(max(fit.r2, 0))),
        r2=fit.r2,
        mse=fit.mse,
        rmse=fit.mse**0.5,
        sse=fit.sse,
        flat_sse=fit.flat_sse,
        rank=rank,
        break_even_margin=1 / slope if slope > 0 else None,
        split=tuple(split),
    )


def round_budgets(lowest: float, highest: float) -> list[float]:
    """Return four round amounts inside the range, on the coarsest step that has room for them."""
    power = 10 ** np.ceil(np.log10(highest - lowest))
    steps = (power * multiple / 10**digits for digits in range(3) for multiple in (1, 0.5, 0.25, 0.2))
    for step in steps:
        first, last = np.ceil(lowest / step - 1e-9), np.floor(highest / step + 1e-9)
        if last - first >= 3:
            break
    return [float(f"{step * count:.12g}") for count in np.round(np.linspace(first, last, 4))]


def together(dataset: Dataset, screening: Screening) -> tuple[Together, float]:
    """Return the fit on all the channels' spend at once, and the outcome that it credits to them over the period."""
    columns = np.zeros((len(dataset), len(screening.groups)))
    for at, group in enumerate(screening.groups):
        columns[:, at] = dataset.cost[:, list(group.indices)].sum(axis=1)
    fit = fit_lines(dataset.outcome[dataset.fitted], columns[dataset.fitted])
    own = {group.name: at for at, group in enumerate(screening.groups, start=1) if group.is_single}
    figures = Together(
        intercept=float(fit.coefficients[0]),
        intercept_interval=_pair(fit.intervals[0]),
        slopes={label: float(fit.coefficients[own[label]]) if label in own else None for label in dataset.labels},
        slope_intervals={label: _pair(fit.intervals[own[label]]) if label in own else None for label in dataset.labels},
        r2=fit.r2,
        mse=fit.mse,
        rmse=fit.mse**0.5,
    )
    cost = dataset.reported.cost
    spend = [cost[list(group.indices)].sum() for group in screening.groups]
    return figures, float(np.dot(spend, fit.coefficients[1:]))


def credit(dataset: Dataset, lines: dict[str, Line | None], jointly: float) -> LineCredit:
    spend = dataset.reported.cost
    separately = float(sum(line.slope * spent for line, spent in zip(lines.values(), spend, strict=True) if line))
    return LineCredit(separately, jointly, separately - jointly)


def _pair(interval: Array) -> Interval:
    return float(interval[0]), float(interval[1])
