"""Look at one group of a batch, and write them all, from one reading of the files."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path

from reportgen.api.batch import INDEX, GroupRun, write_batch
from reportgen.api.config_file import ConfigFile
from reportgen.api.inputs import ConfigSource, Progress, settings_and_table
from reportgen.api.report import Report
from reportgen.api.single import FITTING, Fitted, make_brief
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.figures.assemble import fit
from reportgen.ingest.table import CleanTable
from reportgen.problems import ConfigError, DataError, OutputError, Place, Problem, ReportError, suggest
from reportgen.render.outputs import USUAL_FORMATS, parse_formats
from reportgen.runtime.garbage_collection import rare_garbage_collection
from reportgen.schema.brief import Brief


class GroupReport(Report):
    """This report holds every group's table, but only its own fit, since a fit takes tens of megabytes."""

    def __init__(
        self, brief: Brief, settings: Settings, inputs: str | None, tables: dict[str, CleanTable], own_fit: Fitted
    ) -> None:
        super().__init__(brief, settings)
        self.groups = tuple(tables)
        self._inputs = inputs  # as ConfigFile.fit_inputs gave them
        self._tables = tables
        self._own_fit = own_fit


@rare_garbage_collection()
def build_group(
    config: ConfigSource, group: str | None = None, *, progress: Progress | None = None, reuse: Report | None = None
) -> GroupReport:
    """Return one group's brief, as `build_all` would make it. With no `group`, it is the first one's.

    `reuse` is as in `build`. A report of another group saves the reading, but not the fit.
    """
    inputs, earlier = _inputs_and_reusable(config, reuse)
    batch = GroupRun(_batch_settings(config), progress=progress, tables=earlier._tables if earlier else None)
    if batch.failures:
        raise DataError(*batch.problems())
    group = batch.groups[0] if group is None else _as_in_the_data(group, batch.groups)
    table, settings = batch.tables[group], batch.settings.for_group(group)
    try:
        if earlier and earlier._own_fit.table is table:
            fitted = earlier._own_fit
        else:
            if progress:
                progress(FITTING, 0)
            fitted = Fitted(table, fit(table, settings))
        brief, _ = make_brief(settings, fitted=fitted)
    except ReportError as error:
        raise type(error)(*(problem.in_group(group) for problem in error.problems)) from None
    return GroupReport(brief, settings, inputs, batch.tables, fitted)


def _as_in_the_data(group: str, groups: list[str]) -> str:
    for each in groups:
        if fold(each) == fold(group):
            return each
    suggestion = suggest(group, groups, "groups")
    raise DataError(Problem("group_without_rows", Place("group"), group=group, suggestion=suggestion))


def save_all(
    config: ConfigSource,
    folder: str | os.PathLike[str] | None = None,
    formats: str | Iterable[str] = USUAL_FORMATS,
    *,
    jobs: int = 1,
    progress: Progress | None = None,
    reuse: Report | None = None,
) -> Path:
    """Write each group's brief and their index, as `reportgen build` does, and return the index.

    Given a report from `build_group` in `reuse`, it uses the rows that were read for that one.
    """
    _, earlier = _inputs_and_reusable(config, reuse)
    out = None if folder is None else Path(folder)
    tables = earlier._tables if earlier else None
    written = write_batch(_batch_settings(config), out, parse_formats(formats), jobs, progress, tables)
    for notice in dict.fromkeys(written.notices):
        warnings.warn(notice, stacklevel=2)
    if written.problems:
        raise OutputError(*written.problems)
    return written.folder / INDEX


def _batch_settings(config: ConfigSource) -> Settings:
    settings, _ = settings_and_table(config, None)
    if not settings.config.by:
        raise ConfigError(Problem("needs_by", settings.where()))
    return settings


def _inputs_and_reusable(config: ConfigSource, report: Report | None) -> tuple[str | None, GroupReport | None]:
    """Return what the config's fits are made from, and the report if it was made from the same."""
    inputs = config.fit_inputs if isinstance(config, ConfigFile) else None
    return inputs, report if inputs and isinstance(report, GroupReport) and report._inputs == inputs else None
