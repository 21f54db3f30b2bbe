"""The calls to the public API that the worker processes make. Each returns only what a screen displays."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import reportgen
from reportgen import ConfigFile, Problem
from reportgen.api.check import TableSummary
from reportgen.api.inputs import Progress
from reportgen.app.project import CONFIG

_built: dict[Hashable, dict[str | None, "reportgen.Report"]] = {}  # the latest reports, by their inputs


@dataclass(frozen=True)
class FilesRead:
    tables: dict[str | None, TableSummary]
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class Preview:
    html: bytes
    groups: tuple[str, ...]
    doubts: tuple[Problem, ...]  # settings that the user should look at again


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
    checked = reportgen.check(ConfigFile(CONFIG, text), progress=progress)
    return FilesRead(checked.tables, checked.problems)


def implied_return(progress: Progress, text: str, position: int, group: str | None) -> Any:
    return reportgen.implied_return(ConfigFile(CONFIG, text), position, group)


def preview(progress: Progress, text: str, group: str | None) -> Preview:
    config = ConfigFile(CONFIG, text)
    reports = _reports(progress, config)
    report = reports.get(group) or next(iter(reports.values()))
    progress("Laying out the pages", 0)
    doubts = filter(None, (*report.doubts, reportgen.left_over(config)))
    return Preview(report.to_html().encode(), tuple(filter(None, reports)), tuple(doubts))


def save(progress: Progress, text: str, kind: str) -> SavedFile:
    """Write one format. brief.json goes with it, since the history and the next brief read that."""
    config = ConfigFile(CONFIG, text)
    formats = [kind, "json"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        if config.value("by"):
            path = reportgen.save_all(config, formats=formats, jobs=1, progress=progress)
        else:
            report = _reports(progress, config)[None]
            progress("Writing the file", 0)
            path = report.save(formats=formats)[0].with_name(f"brief.{kind}")
    return SavedFile(path, tuple(str(each.message) for each in caught if each.category is UserWarning))


def _reports(progress: Progress, config: ConfigFile) -> dict[str | None, "reportgen.Report"]:
    inputs = (config.text, config.files)
    if inputs not in _built:
        reports: dict[str | None, reportgen.Report] = {}
        if config.value("by"):
            reports.update(reportgen.build_all(config, jobs=1, progress=progress).items())
        else:
            last = next((each.get(None) for each in _built.values()), None)
            reports[None] = reportgen.build(config, progress=progress, reuse=last)
        _built.clear()
        _built[inputs] = reports
    return _built[inputs]
