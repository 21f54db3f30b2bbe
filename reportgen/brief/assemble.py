"""From a table to a frozen brief: fits, plan, figures, findings."""

import json
from dataclasses import replace
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from reportgen.brief import channel_figures, line_figures, over_time, plan_figures
from reportgen.brief.brief import Brief, Look, formats_for, sha256
from reportgen.brief.data_findings import data_findings
from reportgen.brief.detail import make_detail
from reportgen.brief.figures import FORMAT, About, Figures, ModelTerms, PeriodTotals, Published, Record, Rows
from reportgen.brief.model_findings import model_findings
from reportgen.brief.tie_out import tie_out
from reportgen.config.load import Settings
from reportgen.config.names import printable
from reportgen.data.table import Table
from reportgen.errors import ConfigError, Problem
from reportgen.model.diagnostics import Diagnosis
from reportgen.model.history import History, make_history
from reportgen.model.planning import PlanningModel, fit_planning_model
from reportgen.model.screening import refuse_totals, screen
from reportgen.plan.planner import Planner
from reportgen.version import VERSION


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def assemble(table: Table, settings: Settings, look: Look, published: Published | None) -> Brief:
    # One thread is quicker on matrices this small, and gives the same digits on any number of cores.
    with _thread_pools().limit(limits=1, user_api="blas"):
        return _assemble(table, settings, look, published)


def _assemble(table: Table, settings: Settings, look: Look, published: Published | None) -> Brief:
    config = settings.config
    history = make_history(table, settings)
    refuse_totals(history, settings.where("channels"))
    screening = screen(history)
    model = fit_planning_model(history, screening.measurable)
    diagnosis = Diagnosis(model) if model.effects else None
    books = channel_figures.account(model, history.reported)
    period = channel_figures.period_totals(model, books, config.margin)
    if published and period.end and published.end >= period.end:
        found = f"That brief runs to {published.end}, so it is not earlier than this one."
        raise ConfigError(Problem(settings.where("previous"), found, "Name last period's brief, or set `period`."))
    planner = Planner(model, settings)
    plan, proposal = plan_figures.plan(planner, period.outcome)
    alone = line_figures.alone(history, config.budgets)
    together, credited = line_figures.together(history, screening)
    bends = diagnosis.bends() if diagnosis else []

    settings_json = _settings_used(settings, history)
    table_csv = table.to_csv(config, len(history.outcome)).encode()
    figures = Figures(
        format=FORMAT,
        version=VERSION,
        about=_about(settings, history, period),
        rows=Rows(table.rows_read, len(history.fitted)),
        alone=alone,
        together=together,
        credit=line_figures.credit(history, alone, credited),
        period=period,
        channels=channel_figures.channels(model, books, planner.responses, plan.channels, bends, config.margin),
        combined=channel_figures.combined(model, config.margin),
        plan=plan,
        comparisons=over_time.comparisons(model, books),
        forecast=over_time.next_period(model, proposal.amounts),
        previous=over_time.previous(model, published) if published else None,
        backtest=over_time.backtest_errors(history) if model.effects else None,
        model=_terms(model),
        tie_out=tie_out(table, history, books, config),
        findings=(),
        record=Record(
            table.files,
            _notes(table, history, settings, published),
            sha256(table_csv),
            sha256(settings_json),
            config.attach_data,
            bool(look.templates),
        ),
    )
    fmt = formats_for(figures.about)
    findings = [
        *data_findings(table, history, figures.tie_out, config, fmt),
        *model_findings(figures, model, screening, diagnosis, fmt),
    ]
    figures = replace(figures, findings=tuple(sorted(findings, key=lambda finding: finding.severity != "warning")))
    detail = make_detail(model, figures, planner.responses, config.fiscal_year_start)
    return Brief(figures, detail, look, settings_json, table_csv if config.attach_data else None)


def _about(settings: Settings, history: History, period: PeriodTotals) -> About:
    config = settings.config
    # Per 1,000, unless that is much of a channel's budget or buys too little to print.
    rate_per = 1.0 if period.spend < 2_000 * len(history.labels) else 1_000.0
    while 0 < abs(period.outcome_per_spend or 0) * rate_per < 0.5 and period.spend > 20 * rate_per * len(
        history.labels
    ):
        rate_per *= 10
    return About(
        title=config.title,
        group=settings.group and printable(settings.group),
        outcome=config.outcome.column,
        unit="money" if config.outcome.is_money else config.outcome.unit,
        currency=config.currency,
        locale=config.locale,
        margin=config.margin,
        grain=history.calendar.grain if history.calendar else None,
        week_ending=bool(history.calendar and history.calendar.week_ending),
        rate_per=rate_per,
        brand=config.brand.name,
        colour=config.brand.colour,
        paper=config.brand.paper,
    )


def _terms(model: PlanningModel) -> ModelTerms:
    history, baseline = model.history, model.baseline
    terms = [term for term in ("trend", "drift", "season", "weekday") if any(c.term == term for c in baseline.columns)]
    if baseline.learns_shapes and model.effects:
        terms += ["carry-over", "bends"] if history.calendar else ["bends"]
    return ModelTerms(
        start=history.calendar.covers(range(1))[0] if history.calendar else None,
        allowed_for=tuple(terms),
        left_out=baseline.left_out + baseline.controls_left_out,
        controls=tuple(name for name in history.controls if name not in baseline.controls_left_out),
    )


def _notes(table: Table, history: History, settings: Settings, published: Published | None) -> tuple[str, ...]:
    notes, config = list(table.notes), settings.config
    if later := int(np.sum(table.frame[config.outcome.column].iloc[len(history.outcome) :].notna())):
        notes.append(f"Rows dated after the period are not used ({later:,}).")
    if config.previous and not published:
        notes.append("The previous folder has no brief for this group.")
    return tuple(notes)


def _settings_used(settings: Settings, history: History) -> bytes:
    """A config that rebuilds this brief: its period is spelled out, and its paths are cut down to file names."""
    used: dict[str, Any] = settings.config.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"groups"})
    holders = [(used, "data"), (used, "previous"), (used, "templates"), (used["brand"], "logo")]
    holders += [(source, "file") for source in used["data"]] if settings.config.sources else []
    for holder, key in holders:
        if isinstance(holder.get(key), str):
            holder[key] = PureWindowsPath(holder[key]).name or "."
    if history.calendar and not isinstance(used.get("period"), dict):
        used["period"] = history.period.label if history.period else "all"
    return json.dumps(used, indent=2, ensure_ascii=False).encode() + b"\n"
