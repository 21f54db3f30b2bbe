"""Gather the row-level figures behind the charts and the workbook."""

from datetime import date

import numpy as np

from reportgen.analysis.analyse import Analysis
from reportgen.analysis.attribution import Attribution
from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.experiments.measure import GeoComparison
from reportgen.figures.plan_figures import Planned
from reportgen.figures.platform_figures import prices
from reportgen.model.evidence import Evidence
from reportgen.periods import DAY, Period
from reportgen.plan.response import Response
from reportgen.schema.brief import Detail, Refit, RegionalCourse, ResponseCurve
from reportgen.schema.figures import Figures

CURVE_POINTS = 21


def make_detail(
    analysis: Analysis, now: Attribution, figures: Figures, planned: Planned, fiscal_year_start: int
) -> Detail:
    dataset, model = analysis.dataset, analysis.model
    labels, fitted = dataset.labels, dataset.fitted
    dates = tuple(map(dataset.calendar.date_of, range(len(dataset)))) if dataset.calendar else None
    spend = dict(zip(labels, dataset.cost.T, strict=True))
    responses = planned.responses
    prediction = analysis.kept("prediction", lambda: model.predict(dataset.rows))
    order = np.argsort([effect.group.indices[0] for effect in model.effects]).astype(int)
    effects, contributions = [model.effects[at] for at in order], prediction.contributions
    return Detail(
        dates=dates,
        outcome=dataset.outcome,
        spend=spend,
        controls=dataset.controls,
        fitted=fitted,
        whole_rows=dataset.whole_rows,
        reported=now.window.rows,
        shares=now.window.shares / dataset.coverage[now.window.rows],
        days=_days(dataset),
        period_names=tuple(Period.quarter_of(day, fiscal_year_start).label for day in dates or ()),
        residuals={
            label: dataset.outcome[fitted] - line.intercept - line.slope * spend[label][fitted]
            for label, line in figures.alone.items()
            if line
        },
        base=prediction.base * dataset.coverage,
        contributions={effect.group.labels: contributions[effect.group] * dataset.coverage for effect in effects},
        cap=now.cap,
        curves={labels[at]: _curve(responses[at], analysis.evidence, figures, labels[at]) for at in sorted(responses)},
        column_names=tuple(title for term in model.base.terms for title in term.titles),
        columns=np.column_stack([prediction.base_columns, *(prediction.media_columns[at] for at in order)])
        * dataset.coverage[:, None],
        coefficients=np.r_[model.base_coefficients, [effect.coefficient for effect in effects]],
        refit=_refit(analysis, now, order),
        prices=prices(dataset),
        organic=dataset.organic,
        courses=tuple(_course(reading.comparison, dataset) for reading in analysis.comparisons),
        profit_gains={
            label: figures.about.margin * move.gain - (move.proposed - (move.usual or 0))
            for label, move in figures.plan.channels.items()
            if figures.about.margin
        },
    )


def _course(comparison: GeoComparison | None, dataset: Dataset) -> RegionalCourse | None:
    if not comparison or not dataset.calendar:
        return None
    dates = tuple(dataset.calendar.days_of(row)[0] for row in comparison.rows.tolist())
    return RegionalCourse(dates, comparison.actual, comparison.expected)


def _days(dataset: Dataset) -> dict[date, list[float]]:
    days = dataset.days
    if not days or not dataset.period:
        return {}
    return {
        days.first + place * DAY: [float(days.outcome[place]), *days.cost[place].tolist()]
        for place in days.between(dataset.period).tolist()
    }


def _refit(analysis: Analysis, now: Attribution, order: Array) -> Refit | None:
    model, alone = analysis.model, analysis.evidence.data_alone
    if not alone:
        return None
    return Refit(
        rows=alone.rows,
        values=np.vstack([alone.outcome, alone.columns[order]]).T,
        degrees_of_freedom=alone.degrees_of_freedom,
        miss_rate=alone.miss_rate,
        coefficients=alone.returns[order],
        margins=(alone.intervals[:, 1] - alone.returns)[order],
        to_period=np.array([now.credits[model.effects[at].group].per_return for at in order]),
    )


def _curve(response: Response, evidence: Evidence, figures: Figures, label: str) -> ResponseCurve:
    """Return the curve on a grid that includes the usual and proposed amounts, so the workbook is exact at those."""
    move, effect = figures.plan.channels[label], response.effect
    top = max(2 * response.reference, 1.15 * move.proposed)
    grid = top * np.linspace(0, 1, CURVE_POINTS) ** 1.5
    amounts = np.unique(np.maximum(np.r_[grid, response.usual, move.proposed], 0))
    by_shape, within = response.totals(amounts)
    drawn, places = np.unique(effect.drawn_shapes, return_inverse=True)
    low, high = np.array([evidence.interval(effect, point) for point in by_shape]).T
    observed = max(figures.channels[label].highest_spend / response.peak, response.usual)
    return ResponseCurve(
        amounts=amounts,
        outcome=effect.estimate(by_shape),
        low=low,
        high=high,
        observed_up_to=observed,
        within=effect.estimate(within),
        by_shape=by_shape[:, drawn].T,
        drawn_shapes=places,
        drawn_returns=effect.drawn_returns,
    )
