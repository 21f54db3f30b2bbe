"""What the app learned from reading the user's downloads, and which of it is still worth showing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen import ConfigFile, DatabaseTable, Problem
from reportgen.app.jobs import FilesRead
from reportgen.app.worker import Task

FileOrTable = Path | DatabaseTable


@dataclass(frozen=True)
class Intake:
    """An intake reads files into a config. `finish` is given the task's result."""

    task: Task
    finish: Callable[[Any], None]


@dataclass
class IntakeNotes:
    """These notes say what came of the last intake."""

    files: list[FileOrTable] = field(default_factory=list)  # those that the user chose
    failure: tuple[Problem, ...] = ()
    guesses: tuple[Problem, ...] = ()
    doubts: tuple[Problem, ...] = ()
    sources: list[FileOrTable] = field(default_factory=list)  # as `source_files` gave them after the intake
    read_before: FilesRead | None = None  # the totals without these files, for as long as only they have changed

    def doubts_about(self, config: ConfigFile) -> list[Problem]:
        """Return the doubts that still apply. A choice names its source by position, so it needs the same sources."""
        unused = {path.name for path in self.files if path not in files_in_use(config)}
        has_same_sources = self.sources == source_files(config)
        return [
            each for each in self.doubts if each.place.file not in unused and (has_same_sources or not each.choices)
        ]

    def about(self, path: FileOrTable) -> list[Problem]:
        return [note for note in (*self.guesses, *self.doubts) if note.place.file == path.name]


def source_files(config: ConfigFile) -> list[FileOrTable]:
    """Return the files and tables in the order of their sources."""
    named: list[tuple[int, FileOrTable]] = [(file.source, file.path) for file in config.data_files]
    named += config.tables.items()
    return [each for _, each in sorted(named, key=lambda pair: pair[0])]


def files_in_use(config: ConfigFile | None) -> set[FileOrTable]:
    if not config:
        return set()
    return {*(match for file in config.files for match in file.matches), *config.tables.values()}
