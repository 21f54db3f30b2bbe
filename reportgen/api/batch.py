"""Build a brief for each group, on all cores, from one reading of the files."""

import gc
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, as_completed
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from reportgen.api.inputs import Progress
from reportgen.api.look import load_commentary, load_look
from reportgen.api.single import default_folder
from reportgen.archive.previous import load_previous
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.dataset.reported_period import choose_period
from reportgen.figures.assemble import assemble
from reportgen.folder_names import folder_names
from reportgen.ingest.read import SourceSet
from reportgen.ingest.table import CleanTable
from reportgen.problems import OutputError, Problem, ReportError
from reportgen.render.outputs import Outputs, render
from reportgen.runtime.interrupts import uninterrupted
from reportgen.runtime.machine import machine_failures_explained
from reportgen.runtime.own_files import Origin
from reportgen.runtime.publish import publish, reserved
from reportgen.runtime.workers import workers
from reportgen.schema.brief import Look
from reportgen.schema.figures import Figures
from reportgen.schema.over_time import Published

INDEX = "index.html"
STAGE = "Briefs"


class GroupRun:
    """Every group reports the same period: unless it is set, the latest quarter that any group has whole.

    `tables` are those of an earlier run on the same data, by group. With them, nothing is read again.
    """

    def __init__(
        self,
        settings: Settings,
        data: pd.DataFrame | None = None,
        progress: Progress | None = None,
        tables: dict[str, CleanTable] | None = None,
    ) -> None:
        self.look = load_look(settings)
        self.failures: dict[str, ReportError] = {}
        self._progress = progress or (lambda stage, share: None)
        # A group that the config names and the tables lack is a mistake, which the reader reports.
        if tables and set(map(fold, settings.config.groups)) <= set(map(fold, tables)):
            self.groups, self.tables = list(tables), tables
        else:
            reading = SourceSet(settings, None if data is None else {0: [data]}, progress)
            self.groups = reading.groups()
            attempts = {group: self.attempt(group, partial(reading.table, group)) for group in self.groups}
            self.tables = {group: table for group, table in attempts.items() if table}
        periods = [period for table in self.tables.values() if (period := choose_period(table, settings))]
        self.period = max(periods, key=lambda period: period.last).label if periods else "all"
        if settings.config.is_dated and settings.config.period is None:
            settings = replace(settings, config=settings.config.model_copy(update={"period": self.period}))
        self.settings = settings

    def attempt(self, group: str, step: Callable[[], Any]) -> Any:
        """Return the step's result. An error is recorded against the group, so that the other groups still finish."""
        try:
            with machine_failures_explained():
                return step()
        except ReportError as error:
            self.failures[group] = error
        except Exception as error:
            self.failures[group] = OutputError(Problem("internal_error", error=repr(error)))
        return None

    def run(self, pool: Executor, work: Callable[..., Any]) -> Iterator[tuple[str, Any]]:
        """Yield each group's result as it finishes. `work` takes the arguments of `assemble`."""

        def submit(group: str) -> Future[Any]:
            settings = self.settings.for_group(group)
            look = replace(self.look, commentary=load_commentary(settings))
            return pool.submit(work, self.tables[group], settings, look, load_previous(settings))

        def results(futures: Iterable[Future[Any]]) -> Iterator[tuple[str, Any]]:
            for future in futures:
                group = pending.pop(future)
                if result := self.attempt(group, future.result):
                    yield group, result
                finished.add(group)
                self._progress(STAGE, len(finished | self.failures.keys()) / len(self.groups))

        pending: dict[Future[Any], str] = {}
        finished: set[str] = set()
        self._progress(STAGE, 0)
        for group in self.tables:
            if future := self.attempt(group, partial(submit, group)):
                pending[future] = group
                yield from results([future] if future.done() else [])  # as it is when this process does the work
        yield from results(as_completed(pending))

    def problems(self) -> list[Problem]:
        return [each.in_group(group) for group in sorted(self.failures) for each in self.failures[group].problems]

    def reasons(self) -> dict[str, str]:
        return {group: str(self.failures[group]) for group in sorted(self.failures)}


@dataclass
class BatchWritten:
    folder: Path
    briefs: dict[str, Figures] = field(default_factory=dict)  # by subfolder
    notices: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def write_batch(
    settings: Settings,
    out: Path | None,
    formats: list[str],
    jobs: int,
    progress: Progress | None,
    tables: dict[str, CleanTable] | None = None,
) -> BatchWritten:
    from reportgen.render.html.index import render_index  # before the workers start, so that they share its libraries

    with workers(jobs if jobs > 1 else 0, formats) as pool:
        batch = GroupRun(settings, progress=progress, tables=tables)
        written = BatchWritten(out or default_folder(settings, batch.period))
        with reserved(written.folder) as destination:  # throughout, or two builds could each leave some groups
            destination.check_room_for(INDEX)
            _write_groups(written, batch, pool, formats)
            if written.briefs:
                _retire_other_groups(written)
                by = settings.config.by or ""
                page = render_index(written.briefs, batch.reasons(), by, f"brief.{formats[0]}", batch.look.templates)
                destination.put({INDEX: page}, Origin())
    return written


def _write_groups(written: BatchWritten, batch: GroupRun, pool: Executor, formats: list[str]) -> None:
    folders = folder_names(batch.groups)
    finished: dict[str, Figures] = {}
    for group, (figures, origin, outputs) in batch.run(pool, partial(_build_files, formats)):
        if outputs.files:
            with uninterrupted():  # or Ctrl-C could leave the group an empty folder
                batch.attempt(group, partial(publish, written.folder / folders[group], outputs.files, origin))
            if group not in batch.failures:
                finished[group] = figures
        written.notices += outputs.notices
        written.problems += outputs.missing
    written.briefs = {folder: finished[group] for group, folder in folders.items() if group in finished}
    written.problems += batch.problems()


def _build_files(
    formats: list[str], table: CleanTable, settings: Settings, look: Look, published: Published | None
) -> tuple[Figures, Origin, Outputs]:
    gc.collect(0)  # this frees the last group's pages
    brief = assemble(table, settings, look, published)
    return brief.figures, Origin.of(brief), render(brief, formats)


def _retire_other_groups(written: BatchWritten) -> None:
    """Move aside the briefs of groups that only the earlier build had, so that they do not pass for current."""
    index = written.folder / INDEX
    linked = re.findall(r'href="([^"/.]+)/brief\.', index.read_text("utf-8", "replace")) if index.is_file() else []
    for name in sorted(set(map(unquote, linked)) - written.briefs.keys()):
        if re.fullmatch(r"[\w -]+", name) and (written.folder / name).is_dir():
            try:
                publish(written.folder / name, {}, Origin())
            except OutputError as error:
                written.problems += error.problems
