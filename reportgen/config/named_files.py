"""List the files and folders that a config names, and tell when they have changed."""

import glob
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.config.commentary import names_a_file
from reportgen.problems import KeyPath

PATH_KEYS = ("file", "logo", "templates", "previous")


@dataclass(frozen=True)
class NamedFile:
    """A name in the config, with the files that it matches now. A folder matches the files directly inside it."""

    key: KeyPath
    path: Path  # which may be a pattern
    matches: tuple[Path, ...]
    stamps: tuple[tuple[int, ...], ...]  # by match; they differ once a file has been written to or replaced

    @property
    def source(self) -> int:
        """Return the position of the source that names a data file. A single file counts as the first."""
        return next((step for step in self.key[:2] if isinstance(step, int)), 0)


def named_files(value: Any, folder: Path, key: KeyPath = ()) -> Iterator[NamedFile]:
    """Yield every file that a config's raw content names. The config need not be valid."""
    if isinstance(value, Mapping | list):
        for step, each in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from named_files(each, folder, (*key, step))
    elif isinstance(value, str) and "\0" not in value and _holds_a_path(key, value):
        name = os.path.expanduser(value.strip())
        path = folder / name
        if os.path.isdir(path):
            name = os.path.join(glob.escape(name), "*")
        found = [path] if os.path.isfile(path) else sorted(folder / each for each in glob.glob(name, root_dir=folder))
        matches = tuple(filter(os.path.isfile, found))
        statuses = (match.stat() for match in matches)
        stamps = tuple((each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in statuses)
        yield NamedFile(key, path, matches, stamps)


def _holds_a_path(key: KeyPath, value: str) -> bool:
    names = [step for step in key if isinstance(step, str)]
    if "commentary" in names[-2:-1]:
        return names_a_file(value)
    return names == ["data"] or (bool(names) and names[-1] in PATH_KEYS)
