"""Let only one writer at a time into a folder.

The lock file is in the folder itself, where colleagues on a shared drive meet it too. It is removed after use.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

LOCK_FILE = ".reportgen.lock"
ANYONE = 0o666  # the next writer may be another user


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder, and wait until no other thread or process is writing to it."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / LOCK_FILE
    if sys.platform == "win32":
        with FileLock(path):  # here filelock removes the file itself
            yield
        return
    # A waiter may get the lock on a file that its last holder has removed. That excludes nobody, so it starts again.
    while True:
        with open(path, "rb", opener=_open_or_create) as file, FileLock(path, mode=ANYONE):
            if _is_still_at(path, file.fileno()):
                try:
                    yield
                finally:
                    with suppress(OSError):
                        path.unlink()
                return


def _open_or_create(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, ANYONE)


def _is_still_at(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except FileNotFoundError:
        return False
