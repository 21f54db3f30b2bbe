"""This module recomputes a brief's figures from its files or its attached table."""

import tempfile
from dataclasses import replace
from pathlib import Path

from reportgen.archive import attachments
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.config.plan import PlanSettings
from reportgen.ingest.table import CleanTable
from reportgen.problems import DataError, Place, Problem, ReportError
from reportgen.schema import stored
from reportgen.schema.brief import Brief, Look
from reportgen.schema.figures import Figures
from reportgen.verification import comparison
from reportgen.verification.carried import PdfContents
from reportgen.verification.outcome import Checklist
from reportgen.verification.source_files import match_files

NOT_IN_THE_TABLE = ("tie_out", "rows", "about")


def check_against_data(
    checks: Checklist, contents: PdfContents, figures: Figures, data: list[Path], budget_file: Path | None
) -> Brief | None:
    """Recompute the figures and record how they compare. Return the recomputed brief if it is the same."""
    if not data and not figures.record.data_attached:
        checks.not_checked.append(Problem("no_data_to_recompute"))
        return None
    given = match_files(data, figures, checks) if data else {}
    if data and not given:
        return None
    try:
        settings = _settings(contents, figures)
        settings, table = (settings, _read(settings, given)) if data else _read_attached(contents, figures, settings)
        recompute = _recompute_at_least_facts if checks.other_version else _recompute
        again = recompute(figures, settings, table, budget_file)
    except ReportError as error:
        if checks.other_version:
            checks.obstacles.append(Problem("refused_by_this_version", version=figures.version, reason=str(error)))
        else:
            checks.differences.append(Problem("cannot_recompute", reason=str(error)))
        return None
    source = "files" if data else "attached"
    ignored = () if data else NOT_IN_THE_TABLE
    now = stored.parse_json(again.json, contents.name)
    if checks.other_version:
        _compare_across_versions(checks, contents.stored_figures(), now, source, ignored)
        return None
    was = stored.parse_json(stored.dump_figures(figures), contents.name)
    differences = comparison.all_differences(was, now, ignored)
    if data:  # the attached table lacks the rows that were set aside, which some findings are about
        differences += comparison.missing_findings(was, now)
    checks.record(f"figures_recompute.{source}", differences)
    return None if differences else again


def _compare_across_versions(
    checks: Checklist, was: comparison.Stored, now: comparison.Stored, source: str, ignored: tuple[str, ...]
) -> None:
    """Require the facts to agree. The estimates may differ, since the planning model changes between versions."""
    differences = comparison.fact_differences(was, now)
    checks.record(f"facts_recompute.{source}", differences)
    if differences:
        if source == "files":
            checks.notes.append(Problem("read_otherwise", version=was["version"]))
    elif comparison.all_differences(was, comparison.without_later_keys(now, was), ignored):
        checks.not_checked.append(Problem("model_changed", version=was["version"]))
    else:
        checks.checked.append(Problem("estimates_recompute"))


def _settings(contents: PdfContents, figures: Figures) -> Settings:
    """Return the attached settings. No path in them is opened: the sources are given, and no logo is loaded."""
    try:
        config = Config.model_validate_json(contents.file(attachments.SETTINGS))
    except ValueError:
        raise DataError(Problem("unreadable_settings", Place(attachments.SETTINGS))) from None
    if figures.format == 1 and figures.about.grain == "week":  # 0.1.0 did not guess this from the date's heading
        config = config.model_copy(update={"week": "ending" if figures.about.week_ending else "starting"})
    return Settings(config, f"the settings in {contents.name}", group=figures.about.group)


def _read(settings: Settings, given: dict[int, list[Path]]) -> CleanTable:
    from reportgen.ingest.read import SourceSet

    return SourceSet(settings, given).table(settings.group)


def _read_attached(contents: PdfContents, figures: Figures, settings: Settings) -> tuple[Settings, CleanTable]:
    """Return the settings that suit the attached table, in which all sources are already joined, and that table."""
    config = settings.config.for_one_table()
    summed = config.model_copy(update={"by": None, "grain": None, "currency": None})
    alone = replace(settings, config=summed, group=None)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, attachments.TABLE)
        file.write_bytes(contents.file(attachments.TABLE))
        table = _read(alone, {0: [file]})
    if figures.record.days_sha256:
        table = table.with_days(contents.file(attachments.DAYS), summed)
    if figures.record.regions_sha256:
        table = table.with_regions(contents.file(attachments.REGIONS))
    if figures.record.campaigns_sha256:
        table = table.with_campaigns(contents.file(attachments.CAMPAIGNS))
    return alone, table


def _recompute(figures: Figures, settings: Settings, table: CleanTable, budget_file: Path | None) -> Brief:
    from reportgen.figures.assemble import assemble
    from reportgen.plan.approved import approvals_to_verify

    if figures.format == 1:  # the periods of 0.1.0 were whole rows, even with a daily outcome
        table = replace(table, days=None)
    published = figures.previous.published if figures.previous else None
    approvals = approvals_to_verify(settings, figures.approvals, budget_file)
    return assemble(table, settings, Look(None, {}), published, approvals)


def _recompute_at_least_facts(
    figures: Figures, settings: Settings, table: CleanTable, budget_file: Path | None
) -> Brief:
    """Recompute an earlier version's brief, leaving out whatever this version would stop to ask about.

    Its questions about controls, experiments and the plan bear on the estimates, but not on the totals or the lines.
    """
    try:
        return _recompute(figures, settings, table, budget_file)
    except ReportError:
        config = settings.config.for_one_table().model_copy(update={"experiments": [], "plan": PlanSettings()})
        return _recompute(replace(figures, previous=None), replace(settings, config=config), table, budget_file)
