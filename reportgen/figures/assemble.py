"""Turn a clean table into a frozen brief: fit the models, plan, and gather the figures and findings."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from reportgen.analysis.analyse import Analysis, analyse
from reportgen.analysis.attribution import attribute
from reportgen.analysis.readiness import checked_dataset
from reportgen.archive.previous import check_same_business
from reportgen.config.commentary import names_a_file
from reportgen.config.load import Settings
from reportgen.config.names import printable
from reportgen.dataset.dataset import Dataset
from reportgen.figures import channel_figures, experiment_figures, line_figures, model_figures, over_time, plan_figures
from reportgen.figures.detail import make_detail
from reportgen.figures.platform_figures import with_platform_figures
from reportgen.figures.tie_out import tie_out
from reportgen.findings.data import data_findings
from reportgen.findings.experiments import evidence_findings
from reportgen.findings.model import model_findings
from reportgen.ingest.table import CleanTable
from reportgen.model.spec import ModelSpec
from reportgen.problems import ConfigError, Problem
from reportgen.schema.brief import Brief, Look, formats_for, sha256
from reportgen.schema.figures import FORMAT, About, Figures, PeriodTotals, Published, Record, Rows
from reportgen.version import VERSION
from reportgen.wording import say

_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS to one thread, which is quicker on matrices this small and gives the same digits on any machine."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@one_thread()
def assemble(table: CleanTable, settings: Settings, look: Look, published: Published | None) -> Brief:
    if published:
        check_same_business(published, table, settings)
    analysis = analyse(checked_dataset(table, settings), ModelSpec())
    return report(analysis, table, settings, look, published)


@one_thread()
def report(analysis: Analysis, table: CleanTable, settings: Settings, look: Look, published: Published | None) -> Brief:
    """Plan and freeze the figures. Nothing is fitted here, so settings with another plan or margin can follow."""
    config, dataset = settings.config, analysis.dataset
    now = attribute(analysis.model, analysis.evidence, dataset.reported)
    period = channel_figures.period_totals(analysis, now, config.margin)
    if published and period.end and published.end >= period.end:
        raise ConfigError(Problem("previous_not_earlier", settings.where("previous"), end=published.end))
    planned = plan_figures.planned(analysis, settings)
    alone = line_figures.alone(dataset, config.budgets)
    together, credited = line_figures.together(dataset, analysis.screening)

    settings_json = _settings_used(settings, dataset)
    table_csv = table.to_csv(config, dataset.whole_rows).encode()
    days_csv = table.days_to_csv(dataset.period.last).encode() if dataset.days and dataset.period else None
    regions_csv = table.regions_to_csv(dataset.whole_rows).encode() if table.regions and config.attach_data else None
    channels = channel_figures.channels(analysis, now, planned, config.margin)
    figures = Figures(
        format=FORMAT,
        version=VERSION,
        about=_about(settings, dataset, period),
        rows=Rows(table.rows_read, len(dataset.fitted)),
        alone=alone,
        together=together,
        credit=line_figures.credit(dataset, alone, credited),
        period=period,
        channels=with_platform_figures(channels, table, dataset, config, planned.delivery),
        combined=channel_figures.combined(analysis, now, config.margin),
        plan=planned.plan,
        comparisons=over_time.comparisons(analysis, now),
        forecast=planned.forecast,
        previous=over_time.previous(analysis, published) if published else None,
        backtest=over_time.backtest_errors(analysis),
        model=model_figures.terms(analysis),
        assumptions=model_figures.assumptions(analysis.model),
        tie_out=tie_out(table, dataset, config),
        findings=(),
        commentary=look.commentary,
        experiments=experiment_figures.experiments(analysis),
        next_test=planned.next_test,
        organic=experiment_figures.organic(dataset, now),
        record=Record(
            table.files,
            _notes(table, dataset, settings, published),
            sha256(table_csv),
            sha256(settings_json),
            config.attach_data,
            bool(look.templates),
            sha256(days_csv) if days_csv else None,
            table.ledger,
            sha256(regions_csv) if regions_csv else None,
        ),
    )
    fmt = formats_for(figures.about)
    findings = [
        *data_findings(table, dataset, figures.tie_out, config, fmt),
        *evidence_findings(figures, analysis, fmt),
        *model_findings(figures, analysis, fmt),
    ]
    figures = replace(figures, findings=tuple(sorted(findings, key=lambda finding: finding.severity != "warning")))
    detail = make_detail(analysis, now, figures, planned, config.fiscal_year_start)
    attached = (table_csv, days_csv, regions_csv) if config.attach_data else (None, None, None)
    return Brief(figures, detail, look, settings_json, *attached)


def _about(settings: Settings, dataset: Dataset, period: PeriodTotals) -> About:
    config = settings.config
    # Rates are printed per 1,000 of spend, unless that is much of a channel's budget or buys too little to print.
    channel_spend = period.spend / len(dataset.labels)
    rate_per = 1.0 if channel_spend < 2_000 else 1_000.0
    while 0 < abs(period.outcome_per_spend or 0) * rate_per < 0.5 and channel_spend > 20 * rate_per:
        rate_per *= 10
    return About(
        title=config.title,
        group=settings.group and printable(settings.group),
        outcome=config.outcome.column,
        unit="money" if config.outcome.is_money else config.outcome.unit,
        currency=config.currency,
        locale=config.locale,
        margin=config.margin,
        grain=dataset.calendar.grain if dataset.calendar else None,
        week_ending=bool(dataset.calendar and dataset.calendar.week_ending),
        rate_per=rate_per,
        brand=config.brand.name,
        colour=config.brand.colour,
        paper=config.brand.paper,
    )


def _notes(table: CleanTable, dataset: Dataset, settings: Settings, published: Published | None) -> tuple[str, ...]:
    notes, config = list(table.notes), settings.config
    if later := int(np.sum(table.frame[config.outcome.column].iloc[len(dataset) :].notna())):
        notes.append(say("appendix.data.later_rows", count=later))
    if later_experiments := len(config.experiments) - len(dataset.experiments) - len(dataset.unused_experiments):
        notes.append(say("appendix.data.later_tests", count=later_experiments))
    if config.previous and not published:
        notes.append(say("appendix.data.no_previous"))
    return tuple(notes)


def _settings_used(settings: Settings, dataset: Dataset) -> bytes:
    """Return a config that rebuilds this brief, with its period and country spelled out and no folder names."""
    used: dict[str, Any] = settings.config.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"groups"})
    holders = [(used, "data"), (used, "previous"), (used, "templates"), (used["brand"], "logo")]
    holders += [(source, "file") for source in used["data"]] if settings.config.sources else []
    holders += [(used["commentary"], key) for key, text in used["commentary"].items() if names_a_file(text)]
    for holder, key in holders:
        if isinstance(holder.get(key), str):
            holder[key] = PureWindowsPath(holder[key]).name or "."
    if dataset.calendar and not isinstance(used.get("period"), dict):
        used["period"] = dataset.period.label if dataset.period else "all"
    if dataset.country:
        used["country"] = dataset.country
    return json.dumps(used, indent=2, ensure_ascii=False).encode() + b"\n"
