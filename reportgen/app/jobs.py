"""The calls to the public API that the worker processes make. Each returns only what a screen displays."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import reportgen
from reportgen import ConfigFile, Problem
from reportgen.api.check import SourceSummary, TableSummary
from reportgen.api.inputs import Progress
from reportgen.app.project import CONFIG


@dataclass(frozen=True)
class _Built:
    reports: dict[str | None, "reportgen.Report"]
    reading: int  # as Workspace.reading gives it
    read_at: datetime


_built: dict[Hashable, _Built] = {}  # the latest build, by its inputs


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
    read_at: datetime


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
    built = _build(progress, config, reading)
    reports = built.reports
    report = reports.get(group) or next(iter(reports.values()))
    progress("Laying out the pages", 0)
    doubts = filter(None, (*report.doubts, reportgen.left_over(config)))
    return Preview(report.to_html().encode(), tuple(filter(None, reports)), tuple(doubts), built.read_at)


def save(progress: Progress, text: str, reading: int, kind: str) -> SavedFile:
    """Write one format. brief.json goes with it, since the history and the next brief read that."""
    config = ConfigFile(CONFIG, text)
    formats = [kind, "json"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        if config.value("by"):
            read_at = datetime.now()
            path = reportgen.save_all(config, formats=formats, jobs=1, progress=progress)
        else:
            built = _build(progress, config, reading)
            report, read_at = built.reports[None], built.read_at
            progress("Writing the file", 0)
            path = report.save(formats=formats)[0].with_name(f"brief.{kind}")
    return SavedFile(path, tuple(str(each.message) for each in caught if each.category is UserWarning), read_at)


def _build(progress: Progress, config: ConfigFile, reading: int) -> _Built:
    inputs = (config.text, config.files, reading)
    if inputs not in _built:
        last = next((each for each in _built.values() if each.reading == reading and None in each.reports), None)
        read_at = last.read_at if last else datetime.now()
        reports: dict[str | None, reportgen.Report] = {}
        if config.value("by"):
            reports.update(reportgen.build_all(config, jobs=1, progress=progress).items())
        else:
            reports[None] = reportgen.build(config, progress=progress, reuse=last.reports[None] if last else None)
        _built.clear()
        _built[inputs] = _Built(reports, reading, read_at)
    return _built[inputs]
