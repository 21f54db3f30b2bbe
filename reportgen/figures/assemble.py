"""Turn a clean table into a frozen brief: fit the models, plan, and gather the figures and findings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from reportgen.analysis.analyse import Analysis, analyse
from reportgen.analysis.attribution import attribute
from reportgen.analysis.readiness import checked_dataset
from reportgen.archive.previous import check_same_business
from reportgen.archive.renamed import with_all_matched
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.config.names import printable
from reportgen.dataset.dataset import Dataset
from reportgen.experiments.entries import with_converted_spend
from reportgen.figures import channel_figures, experiment_figures, line_figures, model_figures, over_time, plan_figures
from reportgen.figures.budget_figures import budget_against_actual, request
from reportgen.figures.detail import make_detail
from reportgen.figures.pacing import pacing
from reportgen.figures.platform_figures import outcome_is_claimed, with_platform_figures
from reportgen.figures.region_figures import by_region
from reportgen.figures.scorecard import campaigns, scorecard
from reportgen.figures.settings_used import settings_used
from reportgen.figures.tie_out import tie_out
from reportgen.figures.timeline import timeline_of
from reportgen.findings.data import data_findings
from reportgen.findings.experiments import evidence_findings
from reportgen.findings.model import model_findings
from reportgen.ingest.table import CleanTable
from reportgen.model.spec import ModelSpec
from reportgen.plan.approved import ApprovedPeriod, check_unit, load_approvals
from reportgen.problems import ConfigError, Problem
from reportgen.schema.brief import Brief, Look, formats_for, sha256
from reportgen.schema.budget import Approvals
from reportgen.schema.figures import FORMAT, About, Figures, PeriodTotals, Record, Rows, Signatures
from reportgen.schema.over_time import Published
from reportgen.version import VERSION
from reportgen.wording import say

_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS to one thread, which is quicker on matrices this small and gives the same digits on any machine."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@one_thread()
def assemble(
    table: CleanTable, settings: Settings, look: Look, published: Published | None, approvals: Approvals | None = None
) -> Brief:
    """Fit the models and make the brief. Unless `approvals` are given, they are loaded from the settings."""
    if published:
        check_same_business(published, table, settings)
    approvals = approvals or load_approvals(settings)
    return report(fit(table, settings), table, settings, look, published, approvals)


@one_thread()
def fit(table: CleanTable, settings: Settings) -> Analysis:
    """Check the data and fit the models. The result can be kept, and reported again under another plan or margin."""
    return analyse(checked_dataset(table, settings), ModelSpec())


@one_thread()
def report(
    analysis: Analysis,
    table: CleanTable,
    settings: Settings,
    look: Look,
    published: Published | None,
    approvals: Approvals | None = None,
) -> Brief:
    """Plan and freeze the figures. Nothing is fitted here, so settings with another plan or margin can follow."""
    config, dataset = settings.config, analysis.dataset
    now = analysis.kept("now", lambda: attribute(analysis.model, analysis.evidence, dataset.reported))
    period = channel_figures.period_totals(analysis, now, config.margin)
    if published and period.end and published.end >= period.end:
        raise ConfigError(Problem("previous_not_earlier", settings.where("previous"), end=published.end))
    published = with_all_matched(published, dataset, settings) if published else None
    timeline = timeline_of(dataset, table, config)
    scores = scorecard(table, dataset, config, timeline)
    backtest = over_time.backtest_errors(analysis)

    approvals = approvals or load_approvals(settings)
    approved = ApprovedPeriod.of(approvals, dataset.period)
    check_unit(approved, dataset.period, period.spend, settings)
    planned = plan_figures.planned(
        analysis, settings, approvals, marketing_helps=not backtest or backtest.marketing_helps
    )
    alone = line_figures.alone(dataset, config.budgets)
    together, credited = line_figures.together(dataset, analysis.screening)

    settings_json = settings_used(with_converted_spend(table, settings), dataset)
    attached = analysis.kept("tables", lambda: _tables(table, dataset, config), config.attach_data)
    channels = channel_figures.channels(analysis, now, planned, config.margin)
    regions, pooling = by_region(analysis, now, table.regions, config)
    figures = Figures(
        format=FORMAT,
        version=VERSION,
        about=_about(settings, table, dataset, period),
        rows=Rows(table.rows_read, len(dataset.fitted)),
        alone=alone,
        together=together,
        credit=line_figures.credit(dataset, alone, credited),
        period=period,
        channels=with_platform_figures(channels, scores, dataset, planned.delivery),
        combined=channel_figures.combined(analysis, now, config.margin),
        plan=planned.plan,
        comparisons=over_time.comparisons(analysis, now, timeline),
        forecast=planned.forecast,
        previous=over_time.previous(analysis, published) if published else None,
        backtest=backtest,
        model=model_figures.terms(analysis, pooling),
        assumptions=model_figures.assumptions(analysis.model),
        tie_out=tie_out(table, dataset, config),
        findings=(),
        commentary=look.commentary,
        experiments=experiment_figures.experiments(analysis),
        next_test=planned.next_test,
        organic=experiment_figures.organic(dataset, now),
        scorecard=scores,
        campaigns=campaigns(table, dataset, config, timeline),
        approvals=approvals.touching(dataset.period, planned.period) if config.approved_budget else None,
        budget=budget_against_actual(dataset, approved),
        request=request(planned.plan, dataset, planned.period, ApprovedPeriod.of(approvals, planned.period)),
        pacing=pacing(analysis.model, timeline.rest, approved, published) if timeline.rest else None,
        sign_off=Signatures(**config.sign_off.model_dump()) if config.sign_off else None,
        regions=regions,
        record=Record(
            files=table.files,
            notes=_notes(table, dataset, settings, published),
            table_sha256=sha256(attached.rows),
            settings_sha256=sha256(settings_json),
            data_attached=config.attach_data,
            own_templates=bool(look.templates),
            days_sha256=sha256(attached.days) if attached.days else None,
            ledger=table.ledger,
            regions_sha256=sha256(attached.regions) if attached.regions else None,
            campaigns_sha256=sha256(attached.campaigns) if attached.campaigns else None,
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
    rows, days, by_regions, by_campaigns = attached if config.attach_data else (None, None, None, None)
    return Brief(figures, detail, look, settings_json, rows, days, by_regions, by_campaigns, table.summed_rows)


class _Tables(NamedTuple):
    """These are the CSV files that a PDF can carry. The first two are fingerprinted even if they are not attached."""

    rows: bytes
    days: bytes | None
    regions: bytes | None
    campaigns: bytes | None


def _tables(table: CleanTable, dataset: Dataset, config: Config) -> _Tables:
    last = dataset.period.last if dataset.period else None
    return _Tables(
        table.to_csv(config, dataset.whole_rows).encode(),
        table.days_to_csv(last).encode() if dataset.days and last else None,
        table.regions_to_csv(dataset.whole_rows, dataset.period).encode()
        if table.regions and config.attach_data
        else None,
        table.campaigns.to_csv(last).encode() if table.campaigns and config.attach_data else None,
    )


def _about(settings: Settings, table: CleanTable, dataset: Dataset, period: PeriodTotals) -> About:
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
        spend_columns={label: tuple(channel.spend) for label, channel in config.channels.items()},
        outcome_is_claimed=outcome_is_claimed(table, config),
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
