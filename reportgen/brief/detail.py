"""The row-level figures behind the charts and the workbook."""

import numpy as np

from reportgen.brief.brief import Curve, Detail
from reportgen.brief.figures import Figures
from reportgen.model.effect import Response
from reportgen.model.planning import PlanningModel
from reportgen.periods import Period

CURVE_POINTS = 21


def make_detail(
    model: PlanningModel, figures: Figures, responses: dict[int, Response], fiscal_year_start: int
) -> Detail:
    history, labels = model.history, model.history.labels
    dates = tuple(map(history.calendar.date_of, range(len(history.outcome)))) if history.calendar else None
    spend = dict(zip(labels, history.spend.T, strict=True))
    fitted, base, count = history.fitted, model.base(), len(model.baseline.columns)

    order = np.argsort([min(effect.channels) for effect in model.effects]).astype(int)
    columns = np.r_[:count, count + order]
    left, right = model.regression.stacked(history.outcome - base, fitted)
    fit_rows = np.column_stack([left, right[:, count + order]])[np.r_[: len(fitted), len(fitted) + count + order]]
    return Detail(
        dates=dates,
        outcome=history.outcome,
        spend=spend,
        controls=history.controls,
        fitted=fitted,
        reported=history.reported,
        period_names=tuple(Period.quarter_of(day, fiscal_year_start).label for day in dates or ()),
        residuals={
            label: history.outcome[fitted] - line.intercept - line.slope * spend[label][fitted]
            for label, line in figures.alone.items()
            if line
        },
        base=base,
        contributions={
            tuple(labels[at] for at in sorted(effect.channels)): effect.coefficient * effect.column
            for effect in (model.effects[at] for at in order)
        },
        curves={labels[at]: _curve(responses[at], figures, labels[at]) for at in sorted(responses)},
        column_names=tuple(column.name for column in model.baseline.columns),
        columns=model.regression.columns[:, columns],
        coefficients=model.coefficients[columns],
        fit_rows=fit_rows,
    )


def _curve(response: Response, figures: Figures, label: str) -> Curve:
    """The present and proposed amounts are points of the curve, so the workbook's interpolation is exact there."""
    move, effect = figures.plan.channels[label], response.effect
    top = max(2 * response.reference, 1.15 * move.proposed)
    grid = top * np.linspace(0, 1, CURVE_POINTS) ** 1.5
    amounts = np.unique(np.maximum(np.r_[grid, move.current, move.proposed], 0))
    by_shape = response.by_shape(amounts)
    low, high = np.array([effect.interval(point) for point in by_shape]).T
    observed = max(figures.channels[label].highest_spend / response.peak, move.current)
    return Curve(amounts, effect.coefficient * by_shape @ effect.weights, low, high, observed)
