"""Recompute a brief's figures from its files or its attached table."""

import tempfile
from dataclasses import replace
from pathlib import Path

from reportgen.archive import attachments
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.errors import DataError, Problem, ReportError
from reportgen.ingest.table import CleanTable
from reportgen.schema import stored
from reportgen.schema.brief import Brief, Look
from reportgen.schema.figures import Figures
from reportgen.verification import comparison
from reportgen.verification.carried import PdfContents
from reportgen.verification.outcome import Verdict
from reportgen.verification.source_files import match_files

NOT_IN_THE_TABLE = ("tie_out", "rows", "about")


def check_against_data(verdict: Verdict, contents: PdfContents, figures: Figures, data: list[Path]) -> Brief | None:
    """Returns the brief as recomputed, if it is the same."""
    if not data and not figures.record.data_attached:
        verdict.not_checked.append(
            "That the figures follow from the data: no table is attached. Give the files with --data."
        )
        return None
    given = match_files(data, figures, verdict) if data else {}
    if data and not given:
        return None
    try:
        settings = _settings(contents, figures)
        if data:
            again = _recompute(figures, settings, _read(settings, given))
        else:
            again = _recompute_attached(contents, figures, settings)
    except ReportError as error:
        if verdict.other_version:
            verdict.obstacles.append(f"This version refuses what {figures.version} accepted. {error}")
        else:
            verdict.differences.append(f"The figures cannot be recomputed. {error}")
        return None
    source = "the files given" if data else "the attached table"
    ignored = () if data else NOT_IN_THE_TABLE
    now = stored.parse_json(again.json, contents.name)
    if verdict.other_version:
        _compare_across_versions(verdict, contents.stored_figures(), now, source, ignored)
        return None
    was = stored.parse_json(stored.dump_figures(figures), contents.name)
    differences = comparison.all_differences(was, now, ignored)
    verdict.record(f"The figures recompute from {source}.", differences)
    return None if differences else again


def _compare_across_versions(
    verdict: Verdict, was: comparison.Stored, now: comparison.Stored, source: str, ignored: tuple[str, ...]
) -> None:
    version = was["version"]
    differences = comparison.fact_differences(was, now)
    verdict.record(f"Spend, the outcome's total and the lines recompute from {source}.", differences)
    if differences:
        if was["format"] == 1:
            verdict.notes.append(
                f"Some files are read otherwise than in {version}, as the changelog of 0.2.0 lists. "
                f"If yours are such files, only {version} can recompute this brief."
            )
    elif comparison.all_differences(was, comparison.without_later_keys(now, was), ignored):
        verdict.not_checked.append(
            f"The estimates and the plan: the planning model has changed since {version}, which alone can redo them."
        )
    else:
        verdict.checked.append("The estimates and the plan recompute too.")


def _settings(contents: PdfContents, figures: Figures) -> Settings:
    """No path in these is ever opened: every source is given, and no logo, template or commentary is loaded."""
    try:
        config = Config.model_validate_json(contents.file(attachments.SETTINGS))
    except ValueError:
        raise DataError(Problem(attachments.SETTINGS, "It is not a config that this version takes.", "")) from None
    if figures.format == 1 and figures.about.grain == "week":  # it took no hint from the date's heading
        config = config.model_copy(update={"week": "ending" if figures.about.week_ending else "starting"})
    return Settings(config, f"the settings in {contents.name}", group=figures.about.group)


def _read(settings: Settings, given: dict[int, list[Path]]) -> CleanTable:
    from reportgen.ingest.read import SourceSet

    return SourceSet(settings, given).table(settings.group)


def _recompute_attached(contents: PdfContents, figures: Figures, settings: Settings) -> Brief:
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
    return _recompute(figures, alone, table)


def _recompute(figures: Figures, settings: Settings, table: CleanTable) -> Brief:
    from reportgen.figures.assemble import assemble

    if figures.format == 1:  # its periods were whole rows, even with a daily outcome
        table = replace(table, days=None)
    return assemble(table, settings, Look(None, {}), figures.previous.published if figures.previous else None)
