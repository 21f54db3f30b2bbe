"""Pass a value between processes as a file, so that the pipe carries only its name.

A large value crosses a pipe in pieces. If a process dies between two, its pool waits for the rest for ever.
"""

import os
import pickle
import tempfile
from typing import Any


class Parcel:
    """A parcel is a value stored in a temporary file. Unpickling it gives the value and removes the file."""

    def __init__(self, value: object, folder: str) -> None:
        descriptor, self._path = tempfile.mkstemp(dir=folder)
        with open(descriptor, "wb") as file:
            pickle.dump(value, file)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._path,)


def _unpack(path: str) -> Any:
    with open(path, "rb") as file:
        value = pickle.load(file)
    os.remove(path)
    return value
