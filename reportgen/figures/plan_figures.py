"""Run the planner, and turn its splits and forecast into figures."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.analyse import Analysis
from reportgen.arrays import Array
from reportgen.config.load import Settings
from reportgen.dataset.dataset import Dataset
from reportgen.figures.experiment_figures import next_test
from reportgen.periods import DAY, Period
from reportgen.plan.budget_lines import BudgetLine, total_of
from reportgen.plan.calendar import by_quarter, by_slot, to_the_cent
from reportgen.plan.next_experiment import choose_experiment
from reportgen.plan.outlook import PlannedPeriod
from reportgen.plan.period import stated_controls
from reportgen.plan.planner import Planner, Split
from reportgen.plan.response import Response
from reportgen.plan.totals import least_for, most_profitable
from reportgen.schema.experiments import NextTest
from reportgen.schema.plan import Forecast, Move, Plan, Quarter, Result, Scenario, Slot, Stop

STEP = 0.1  # of the total, for the smaller and the larger budget
LONGEST_QUARTER_DAYS = 100
STORED_MULTIPLES = np.array([0, 0.1, 0.3, 0.55, 0.8, 1, 1.25, 1.6, 2.2, 4])  # of usual, for the forecast's curves


@dataclass(frozen=True)
class Planned:
    plan: Plan
    forecast: Forecast | None
    responses: dict[int, Response]
    delivery: Array  # by channel, what 1 of planned spend is likely to deliver
    next_test: NextTest | None


def planned(analysis: Analysis, settings: Settings) -> Planned:
    planner, config = Planner(analysis, settings), settings.config
    proposal, outlook = planner.proposal(), planner.outlook
    amounts = np.array([proposal.amounts[label] for label in analysis.dataset.labels])
    in_doubt, design = choose_experiment(planner, analysis.model)
    to_test = None if in_doubt is None else analysis.dataset.labels[in_doubt]
    plan = Plan(
        **vars(_result(planner, proposal)),
        chance=float(np.mean(proposal.gain_draws > 0)) if np.any(amounts != outlook.usual) else None,
        hold_reason=planner.hold_reason,
        channel_to_test=to_test,
        max_change=config.plan.max_change,
        target=config.plan.target,
        scenarios=tuple(_scenarios(planner, proposal)),
        usual=planner.usual_total,
        usual_basis="same",
        set_aside=dict(config.plan.set_aside),
    )
    forecast: Forecast | None
    if isinstance(outlook, PlannedPeriod):
        plan = _dated(plan, outlook, amounts, settings)
        forecast = _forecast(outlook, amounts)
    else:
        forecast = _quarter_at_the_same_rate(analysis, amounts, settings)
    test = next_test(to_test, design, config.margin) if to_test and design else None
    return Planned(plan, forecast, outlook.responses, outlook.delivery, test)


def _scenarios(planner: Planner, proposal: Split) -> list[Scenario]:
    config, scenarios = planner.settings.config, []
    priced = [proposal]
    if planner.outlook.responses and planner.total > 0:
        less, more = (planner.split(planner.total * (1 + step)) for step in (-STEP, STEP))
        scenarios += [Scenario("less", _optional(planner, less)), Scenario("more", _optional(planner, more))]
        priced += filter(None, (less, more))
    is_clear = planner.evidence.whole_is_clear  # otherwise the best budget would be the prior's
    if config.margin and is_clear and (best := most_profitable(planner, config.margin, priced)):
        scenarios.append(Scenario("most_profitable", _result(planner, best[0]), at_edge=best[1]))
    if config.plan.target is not None:
        least = least_for(planner, config.plan.target) if is_clear else None
        scenarios.append(Scenario("target", _optional(planner, least)))
    if scenarios or config.plan.scenarios:
        scenarios.insert(0, Scenario("usual", _result(planner, planner.given({}))))
    for name, amounts in config.plan.scenarios.items():
        scenarios.append(Scenario("named", _result(planner, planner.given(amounts)), name=name))
    return scenarios


def _dated(plan: Plan, coming: PlannedPeriod, amounts: Array, settings: Settings) -> Plan:
    """Return the plan with its dates, its calendar and what it takes as known of the period."""
    model = coming.model
    labels = model.dataset.labels
    by_row = coming.flighting[: len(coming.rows)] * coming.shares[:, None] * amounts
    slots = by_slot(coming, by_row)
    quarters = by_quarter(coming, by_row, settings.config.fiscal_year_start)
    weekly, quarterly = (
        {
            label: to_the_cent(parts, total)
            for label, parts, total in zip(labels, np.transpose([*each.values()]), amounts, strict=True)
        }
        for each in (slots, quarters)
    )
    is_long = (coming.end - coming.start).days > LONGEST_QUARTER_DAYS
    last_year = model.dataset.window(coming.period.a_year_earlier())
    measured = {term.name for term in model.base.terms if term.kind == "event"}
    return replace(
        plan,
        label=coming.period.label,
        start=coming.start,
        end=coming.end,
        year_before=float(last_year.cost.sum()) if last_year.is_whole and len(last_year.rows) else None,
        usual_basis=coming.usual_spend.basis,
        usual_changes={labels[at]: change for at, change in coming.usual_spend.changes.items()},
        controls=stated_controls(model, settings),
        unmeasured_events=tuple(
            event.name
            for event in model.dataset.events
            if event.name not in measured and event.touches(coming.start, coming.end)
        ),
        calendar={label: tuple(map(Slot, slots, weekly[label])) for label in labels},
        quarters=tuple(
            Quarter(name, {label: quarterly[label][at] for label in labels})
            for at, name in enumerate(quarters)
            if is_long
        ),
    )


def _forecast(coming: PlannedPeriod, amounts: Array) -> Forecast:
    labels = coming.model.dataset.labels
    gain, draws, curves = 0.0, np.zeros(1), {}
    for at, response in sorted(coming.responses.items()):
        change = response.change(amounts[at])[1]
        gain += float(response.effect.estimate(change))
        draws = draws + response.effect.draws(change)
        points = np.unique(np.r_[STORED_MULTIPLES * response.reference, max(amounts[at], 0)])
        bought = response.effect.estimate(response.totals(points)[1])
        curves[labels[at]] = tuple(zip(points.tolist(), bought.tolist(), strict=True))
    outcome, interval = coming.outcome(gain, draws)
    by_row = coming.by_row(amounts)
    if by_row.min() < 0 <= interval[0]:  # no row of an outcome that cannot be negative
        by_row = np.maximum(by_row, 0) * outcome / (np.maximum(by_row, 0).sum() or 1)
    return Forecast(
        label=coming.period.label if coming.period.months else None,
        start=coming.start,
        end=coming.end,
        rows=round(coming.shares.sum()),
        spend=float(amounts.sum()),
        outcome=outcome,
        interval=interval,
        by_row=tuple(Slot(start, float(amount)) for start, amount in by_slot(coming, by_row).items()),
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


def _optional(planner: Planner, split: Split | None) -> Result | None:
    return _result(planner, split) if split else None


def _result(planner: Planner, split: Split) -> Result:
    margin = planner.settings.config.margin
    spent = total_of(split.amounts) + split.set_aside
    extra, (low, high) = spent - planner.usual_total, split.gain_interval
    return Result(
        total=split.total,
        unspent=split.total - spent if split.total - spent > 1e-9 * abs(split.total) else 0.0,
        gain=split.gain,
        gain_interval=split.gain_interval,
        gain_later=split.gain_later,
        outcome=split.outcome,
        outcome_interval=split.outcome_interval,
        profit_gain=margin * split.gain - extra if margin else None,
        profit_gain_interval=(margin * low - extra, margin * high - extra) if margin else None,
        channels={line.name: _move(planner.outlook.model.dataset, split, line) for line in split.lines},
    )


def _move(dataset: Dataset, split: Split, line: BudgetLine) -> Move:
    at, amount = dataset.labels.index(line.channel), split.amounts[line.name]
    current, highest = float(dataset.reported.cost[at]), float(dataset.cost[dataset.fitted, at].max())
    busiest = amount * line.response.peak if line.response else 0.0
    return Move(
        current=current,
        usual=line.usual,
        proposed=amount,
        low=line.low,
        high=line.high,
        gain=split.gains[line.name],
        stopped_by=_stopped_by(split, line),
        beyond_observed=amount > min(line.usual, current) and busiest > highest * 1.001,
    )


def _stopped_by(split: Split, line: BudgetLine) -> Stop | None:
    """Return what kept the line from moving further, if anything did."""
    if not line.response:
        return "unknown_effect"
    if split.unrounded is None:
        return None
    has_min, has_max = line.limit.min is not None, line.limit.max is not None
    wanted, near = split.unrounded[line.name], 1e-6 * abs(split.total)
    if line.low == line.high and (has_min or has_max):
        return "locked" if has_min and has_max else "min" if has_min else "max"
    if line.usual <= 0 and not has_max:
        return "no_spend"
    if wanted >= line.high - near:
        return "few_rows" if line.rests_on_few_rows else "max" if has_max else "max_change"
    if wanted <= line.low + near:
        return "max_change" if not has_min else "min" if line.low else None
    return None
