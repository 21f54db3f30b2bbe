"""Run the planner, and turn its splits and forecast into figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np

from reportgen.analysis.analyse import Analysis
from reportgen.arrays import Array
from reportgen.config.load import Settings
from reportgen.figures.experiment_figures import next_test
from reportgen.figures.region_figures import regional_plan
from reportgen.figures.scenarios import result, scenarios
from reportgen.figures.timeline import is_covered
from reportgen.periods import DAY, Period
from reportgen.plan.approved import ApprovedPeriod, check_unit
from reportgen.plan.calendar import to_the_cent
from reportgen.plan.goal import choose_total, smaller_earns_more, supported_best
from reportgen.plan.next_experiment import choose_experiment
from reportgen.plan.outlook import PlannedPeriod
from reportgen.plan.period import stated_controls
from reportgen.plan.planner import Planner
from reportgen.plan.response import WITHIN_PERIOD, Response
from reportgen.schema.budget import Approvals
from reportgen.schema.experiments import NextTest
from reportgen.schema.plan import Forecast, Plan, Quarter, ScenarioKind, Slot

STEPS: dict[ScenarioKind, float] = {"less": 0.9, "more": 1.1}  # times the total
LONGEST_QUARTER_DAYS = 100
STORED_MULTIPLES = np.array([0, 0.1, 0.3, 0.55, 0.8, 1, 1.25, 1.6, 2.2, 4])  # of usual, for the forecast's curves


@dataclass(frozen=True)
class Planned:
    plan: Plan
    period: Period | None  # None for one more period like all the data
    forecast: Forecast | None
    responses: dict[int, Response]
    delivery: Array  # by channel, what 1 of planned spend is likely to deliver
    next_test: NextTest | None


def planned(analysis: Analysis, settings: Settings, approvals: Approvals, marketing_helps: bool) -> Planned:
    planner, config = Planner(analysis, settings, approvals), settings.config
    outlook = planner.outlook
    approved = ApprovedPeriod.of(approvals, outlook.period)
    check_unit(approved, outlook.period, planner.usual_total, settings)
    best = supported_best(planner, marketing_helps)
    total = choose_total(planner, approved, best)
    proposal = planner.proposal(total.amount)
    has_steps = outlook.responses and total.amount > 0
    steps = {kind: planner.split(total.amount * times) for kind, times in STEPS.items() if has_steps}

    amounts = np.array([proposal.amounts[label] for label in analysis.dataset.labels])
    in_doubt, design = choose_experiment(planner, analysis.model, amounts)
    to_test = None if in_doubt is None else analysis.dataset.labels[in_doubt]
    regions, across_regions = regional_plan(planner, proposal.amounts)
    plan = Plan(
        **vars(result(planner, proposal)),
        chance=float(np.mean(proposal.gain_draws > 0)) if np.any(amounts != outlook.usual) else None,
        hold_reason=planner.hold_reason,
        channel_to_test=to_test,
        max_change=config.plan.max_change,
        target=config.plan.target,
        scenarios=tuple(scenarios(planner, proposal, steps, best)),
        usual=planner.usual_total,
        usual_basis="same",
        set_aside=dict(config.plan.set_aside),
        goal=config.plan.goal,
        min_return=config.plan.min_return,
        total_basis=total.basis,
        goal_status=total.status,
        smaller_earns_more=smaller_earns_more(planner, steps.get("less"), proposal),
        regions=regions,
        across_regions=across_regions,
    )
    forecast: Forecast | None
    if isinstance(outlook, PlannedPeriod):
        plan = _dated(plan, outlook, amounts, settings)
        forecast = _forecast(outlook, amounts)
    else:
        forecast = _quarter_at_the_same_rate(analysis, amounts, settings)
    experiment = next_test(to_test, design, config.margin) if to_test and design else None
    return Planned(plan, outlook.period, forecast, outlook.responses, outlook.delivery, experiment)


def _dated(plan: Plan, coming: PlannedPeriod, amounts: Array, settings: Settings) -> Plan:
    """Return the plan with its dates, its calendar and what it takes as known of the period."""
    model, dataset = coming.model, coming.model.dataset
    labels = dataset.labels
    calendar, by_date = coming.calendar, coming.timing(amounts) * amounts
    fiscal_start = settings.config.fiscal_year_start
    slots = calendar.by_slot(by_date)
    weekly = _by_channel(slots, labels, amounts)

    def phased(label_of: Callable[[date], str]) -> tuple[Quarter, ...]:
        if (coming.end - coming.start).days <= LONGEST_QUARTER_DAYS:
            return ()
        periods = calendar.summed(by_date, label_of)
        parts = _by_channel(periods, labels, amounts)
        return tuple(Quarter(name, {label: parts[label][at] for label in labels}) for at, name in enumerate(periods))

    last_year = coming.period.a_year_earlier()
    measured = {term.name for term in model.base.terms if term.kind == "event"}
    return replace(
        plan,
        label=coming.period.label,
        start=coming.start,
        end=coming.end,
        year_before=float(dataset.window(last_year).cost.sum()) if is_covered(dataset, last_year) else None,
        usual_basis=coming.usual_spend.basis,
        usual_changes={labels[at]: change for at, change in coming.usual_spend.changes.items()},
        controls=stated_controls(model, settings),
        unmeasured_events=tuple(
            event.name
            for event in dataset.events
            if event.name not in measured and event.touches(coming.start, coming.end)
        ),
        calendar={label: tuple(map(Slot, slots, weekly[label])) for label in labels},
        follows_budget=calendar.follows_budget,
        quarters=phased(lambda day: Period.quarter_of(day, fiscal_start).label),
        months=phased(lambda day: f"{day:%Y-%m}"),
    )


def _by_channel(parts: Mapping[Any, Array], labels: tuple[str, ...], totals: Array) -> dict[str, list[float]]:
    """Return each channel's parts, rounded to the cent so that they add up to its total."""
    columns = np.transpose(list(parts.values()))
    return {label: to_the_cent(column, total) for label, column, total in zip(labels, columns, totals, strict=True)}


def _forecast(coming: PlannedPeriod, amounts: Array) -> Forecast:
    """Return the forecast at these amounts, with curves that let the next brief redo it at the spend that happened."""
    labels = coming.model.dataset.labels
    curves = {}
    for at, response in sorted(coming.responses.items()):
        points = np.unique(np.r_[STORED_MULTIPLES * response.reference, max(amounts[at], 0)])
        bought = response.effect.estimate(response.totals(points)[WITHIN_PERIOD])
        curves[labels[at]] = tuple(zip(points.tolist(), bought.tolist(), strict=True))
    outcome, interval = coming.forecast_at(amounts)
    by_row = coming.by_row(amounts)
    if by_row.min() < 0 <= interval[0]:  # no row of an outcome that cannot be negative
        by_row = np.maximum(by_row, 0) * outcome / (np.maximum(by_row, 0).sum() or 1)
    slots = coming.calendar.by_slot(coming.calendar.by_date(by_row))
    return Forecast(
        label=coming.period.label if coming.period.months else None,
        start=coming.start,
        end=coming.end,
        rows=round(coming.shares.sum()),
        spend=float(amounts.sum()),
        outcome=outcome,
        interval=interval,
        by_row=tuple(Slot(start, float(amount)) for start, amount in slots.items()),
        spends=dict(zip(labels, amounts.tolist(), strict=True)),
        curves=curves,
    )


def _quarter_at_the_same_rate(analysis: Analysis, amounts: Array, settings: Settings) -> Forecast | None:
    """Forecast one quarter at the plan's rate of spend. With `period: all`, the plan is as long as all the data."""
    dataset = analysis.dataset
    if not dataset.calendar or dataset.period:
        return None
    first = dataset.calendar.date_of(len(dataset))
    last = dataset.calendar.date_of(len(dataset) + dataset.rows_a_quarter) - DAY
    coming = PlannedPeriod(analysis.model, Period(first, last), stated_controls(analysis.model, settings))
    return _forecast(coming, amounts * coming.shares.sum() / dataset.reported.shares.sum())
