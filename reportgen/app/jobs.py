"""The calls to the public API that the worker processes make. Each returns only what a screen displays."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import reportgen
from reportgen import ConfigFile, Problem
from reportgen.api.check import SourceSummary, TableSummary
from reportgen.api.inputs import Progress
from reportgen.app.project import CONFIG

if TYPE_CHECKING:
    from reportgen.api.groups import GroupReport


@dataclass(frozen=True)
class _Built:
    inputs: Hashable
    report: "reportgen.Report"  # in a batch, that of the group in view
    groups: tuple[str, ...]
    read_at: datetime


_built: dict[int, _Built] = {}  # only the latest build, under the number that Workspace.reading gave


@dataclass(frozen=True)
class FilesRead:
    tables: dict[str | None, TableSummary]
    problems: tuple[Problem, ...]
    sources: tuple[SourceSummary, ...]
    read_at: datetime


@dataclass(frozen=True)
class Preview:
    html: bytes
    groups: tuple[str, ...]
    doubts: tuple[Problem, ...]  # settings that the user should look at again
    read_at: datetime


@dataclass(frozen=True)
class SavedFile:
    path: Path
    notices: tuple[str, ...]


def warm_reader() -> None:
    reportgen.warm_up()


def warm_builder() -> None:
    reportgen.warm_up(formats=("html", "pdf"))


def call(progress: Progress, name: str, *arguments: Any) -> Any:
    return getattr(reportgen, name)(*arguments)


def call_with_progress(progress: Progress, name: str, *arguments: Any) -> Any:
    return getattr(reportgen, name)(*arguments, progress=progress)


def check(progress: Progress, text: str) -> FilesRead:
    read_at = datetime.now()
    checked = reportgen.check(ConfigFile(CONFIG, text), progress=progress)
    return FilesRead(checked.tables, checked.problems, checked.sources, read_at)


def implied_return(progress: Progress, text: str, position: int, group: str | None) -> Any:
    return reportgen.implied_return(ConfigFile(CONFIG, text), position, group)


def preview(progress: Progress, text: str, reading: int, group: str | None) -> Preview:
    config = ConfigFile(CONFIG, text)
    built = _build(progress, config, reading, group)
    report = built.report
    progress("Laying out the pages", 0)
    doubts = filter(None, (*report.doubts, reportgen.left_over(config)))
    return Preview(report.to_html().encode(), built.groups, tuple(doubts), built.read_at)


def save(progress: Progress, text: str, reading: int, kind: str) -> SavedFile:
    """Write one format. brief.json goes with it, since the history and the next brief read that."""
    config = ConfigFile(CONFIG, text)
    formats = [kind, "json"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        if config.value("by"):
            path = reportgen.save_all(config, formats=formats, progress=progress, reuse=_last_report(reading))
        else:
            report = _build(progress, config, reading, None).report
            progress("Writing the file", 0)
            path = report.save(formats=formats)[0].with_name(f"brief.{kind}")
    return SavedFile(path, tuple(str(each.message) for each in caught if each.category is UserWarning))


def _last_report(reading: int) -> "reportgen.Report | None":
    return _built[reading].report if reading in _built else None


def _group_in_view(
    progress: Progress, config: ConfigFile, group: str | None, reuse: "reportgen.Report | None"
) -> "GroupReport":
    """Return the group's brief, or the first group's if the page's address names one that has left the data."""
    try:
        return reportgen.build_group(config, group, progress=progress, reuse=reuse)
    except reportgen.DataError as error:
        if group is None or error.problems[0].code != "group_without_rows":
            raise
        return reportgen.build_group(config, progress=progress, reuse=reuse)


def _build(progress: Progress, config: ConfigFile, reading: int, group: str | None) -> _Built:
    last, inputs = _built.get(reading), (config.text, config.files, group)
    if last and last.inputs == inputs:
        return last
    read_at = last.read_at if last else datetime.now()
    if config.value("by"):
        report = _group_in_view(progress, config, group, _last_report(reading))
        built = _Built(inputs, report, report.groups, read_at)
    else:
        built = _Built(inputs, reportgen.build(config, progress=progress, reuse=_last_report(reading)), (), read_at)
    _built.clear()
    _built[reading] = built
    return built
