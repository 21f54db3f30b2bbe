"""List the files and folders that a config names, and tell when they have changed."""

import glob
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.config.commentary import names_a_file
from reportgen.config.database import DatabaseTable
from reportgen.problems import KeyPath

PATH_KEYS = ("file", "logo", "templates", "previous")
LOG_ENDINGS = ("-wal", ".wal")  # SQLite and DuckDB keep their latest changes in such a file beside the database


@dataclass(frozen=True)
class NamedFile:
    """This class holds a name in the config and the files it now matches. A folder matches those directly in it."""

    key: KeyPath
    path: Path  # which may be a pattern
    matches: tuple[Path, ...]
    stamps: tuple[tuple[int, ...], ...]  # by match; they differ once a file has been written to or replaced

    @property
    def is_database(self) -> bool:
        return self.key[0] == "data" and self.key[-1] == "database"

    @property
    def source(self) -> int:
        """Return the position of the source that names a data file. A single file counts as the first."""
        return next((step for step in self.key[:2] if isinstance(step, int)), 0)


def named_files(value: Any, folder: Path, key: KeyPath = ()) -> Iterator[NamedFile]:
    """Yield every file that a config's raw content names. The config need not be valid."""
    if key[:1] == ("data",) and key[-1] == "database":
        yield from _database_file(value, folder, key)
    elif isinstance(value, Mapping | list):
        for step, each in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from named_files(each, folder, (*key, step))
    elif isinstance(value, str) and "\0" not in value and _holds_a_path(key, value):
        name = os.path.expanduser(value.strip())
        path = folder / name
        if os.path.isdir(path):
            name = os.path.join(glob.escape(name), "*")
        found = [path] if os.path.isfile(path) else sorted(folder / each for each in glob.glob(name, root_dir=folder))
        matches = tuple(filter(os.path.isfile, found))
        yield NamedFile(key, path, matches, tuple(map(_stamp, matches)))


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _database_file(address: Any, folder: Path, key: KeyPath) -> Iterator[NamedFile]:
    """Yield the file of a SQLite or DuckDB database, also where a variable holds its address."""
    is_address = isinstance(address.get("env") if isinstance(address, Mapping) else address, str)
    path = DatabaseTable(address, folder=folder).file if is_address else None
    if path and os.path.isfile(path):
        logs = [log.stat() for ending in LOG_ENDINGS if os.path.isfile(log := Path(f"{path}{ending}"))]
        # Reading alone can create an empty log or touch one, and that is no change.
        changes = (number for log in logs if log.st_size for number in (log.st_size, log.st_mtime_ns))
        yield NamedFile(key, path, (path,), ((*_stamp(path), *changes),))
    elif path:
        yield NamedFile(key, path, (), ())


def _holds_a_path(key: KeyPath, value: str) -> bool:
    names = [step for step in key if isinstance(step, str)]
    if "commentary" in names[-2:-1]:
        return names_a_file(value)
    return names == ["data"] or (bool(names) and names[-1] in PATH_KEYS)
