"""The project folder, which is the current folder: its config, and the changes to it that can be undone."""

import os
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path

from reportgen import Change, ConfigError, ConfigFile, OutputError, Place, Problem
from reportgen.problems import Edit
from reportgen.replace_file import replace_file

CONFIG = Path("brief.yaml")
OUTPUT = Path("output")
REPLACED = Path("replaced")


@dataclass(frozen=True)
class Revision:
    """A revision is one change to the config. `label` says what it did, such as "Saved the plan"."""

    number: int
    label: str
    before: str
    after: str


def is_inside(path: Path, folder: Path = Path()) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def paths_outside(config: ConfigFile) -> tuple[Problem, ...]:
    """Return a problem for each way in which a build would read or write outside the project folder."""
    problems = [
        Problem("outside_the_folder", Place(CONFIG.name, config.line_of(file.key), file.key), name=file.path)
        for file in config.files
        if not all(map(is_inside, (file.path, *file.matches)))
    ]
    folders = (Path(parent, name) for parent, names, _ in os.walk(OUTPUT) for name in names)
    if not is_inside(OUTPUT) or not all(is_inside(folder) for folder in folders if folder.is_symlink()):
        problems.append(Problem("linked_outside_the_folder"))
    return tuple(problems)


def confined(config: ConfigFile) -> ConfigFile:
    if problems := paths_outside(config):
        raise ConfigError(*problems)
    return config


def mistakes_in(config: ConfigFile) -> tuple[Problem, ...]:
    return paths_outside(config) or config.problems


def files_ending_in(endings: tuple[str, ...]) -> list[Path]:
    """Return the user's own files of these kinds in the project folder."""
    paths = (Path(name) for name in sorted(os.listdir()) if name.lower().endswith(endings))
    return [path for path in paths if not path.name.startswith((".", "~$")) and path.is_file() and is_inside(path)]


def put_aside(paths: Iterable[Path]) -> Path:
    """Move files to a new folder under `replaced/`, and return it. The app never deletes a user's file."""
    if not is_inside(REPLACED):
        raise OutputError(Problem("linked_outside_the_folder"))
    stamp = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    folders = (REPLACED / (f"{stamp}-{number}" if number > 1 else stamp) for number in count(1))
    folder = next(folder for folder in folders if not folder.exists())
    folder.mkdir(parents=True)
    for path in filter(os.path.lexists, paths):
        path.rename(folder / path.name)
    return folder


class Project:
    """Every change is made to the config as it stands on disk, so a hand edit or a second tab loses nothing."""

    def __init__(self) -> None:
        self.revisions: list[Revision] = []
        self.undone: list[Revision] = []
        self._numbers = count(1)
        self._lock = threading.Lock()

    def config(self) -> ConfigFile | None:
        return ConfigFile(CONFIG) if CONFIG.is_file() and is_inside(CONFIG) else None

    def change(self, label: str, edit_for: Callable[[ConfigFile], Iterable[Change]], checked: bool = True) -> None:
        self.rewrite(label, lambda config: config.edited(edit_for(config)), checked)

    def rewrite(self, label: str, revised: Callable[[ConfigFile], ConfigFile], checked: bool = True) -> None:
        """Save the revised config. If it is `checked`, it is refused for any mistake that it would add."""
        with self._lock:
            before = self._existing()
            after = revised(before)
            if checked and mistakes_in(after):
                known = {problem.message for problem in mistakes_in(before)}
                if added := [problem for problem in mistakes_in(after) if problem.message not in known]:
                    raise ConfigError(*added)
            if after.text != before.text:
                replace_file(CONFIG, after.text.encode())
                self.revisions.append(Revision(next(self._numbers), label, before.text, after.text))
                self.undone.clear()

    def adjust(self, config: ConfigFile, edit: Edit) -> ConfigFile:
        """Make an edit that the user did not ask for, as part of their last change, and return the config with it."""
        if not edit:
            return config
        with self._lock:
            adjusted = config.edited(edit)
            if self._existing().text == config.text:
                replace_file(CONFIG, adjusted.text.encode())
                if self.revisions and self.revisions[-1].after == config.text:
                    self.revisions[-1] = replace(self.revisions[-1], after=adjusted.text)
                if self.undone and self.undone[-1].before == config.text:
                    self.undone[-1] = replace(self.undone[-1], before=adjusted.text)
            return adjusted

    def to_undo(self, config: ConfigFile) -> Revision | None:
        """Return the last change, unless the config has been edited elsewhere since."""
        return next((last for last in self.revisions[-1:] if last.after == config.text), None)

    def to_redo(self, config: ConfigFile) -> Revision | None:
        return next((last for last in self.undone[-1:] if last.before == config.text), None)

    def undo(self, number: int) -> Revision:
        with self._lock:
            revision = self.to_undo(self._existing())
            if not revision or revision.number != number:
                raise ConfigError(Problem("cannot_undo"))
            replace_file(CONFIG, revision.before.encode())
            self.undone.append(self.revisions.pop())
            return revision

    def redo(self, number: int) -> Revision:
        with self._lock:
            revision = self.to_redo(self._existing())
            if not revision or revision.number != number:
                raise ConfigError(Problem("cannot_undo"))
            replace_file(CONFIG, revision.after.encode())
            self.revisions.append(self.undone.pop())
            return revision

    def _existing(self) -> ConfigFile:
        config = self.config()
        if not config:
            raise ConfigError(Problem("page_is_stale"))
        return config
