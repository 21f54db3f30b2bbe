"""Say in words when the machine, and not the input, stopped a build."""

import errno
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager

from reportgen.problems import OutputError, Place, Problem

PROGRAM = Place("reportgen")
NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
# The loader and the thread library give no error number, so their text is the only sign that memory ran out.
SIGNS_OF_NO_MEMORY = ("failed to map segment", "paging file is too small", "can't start new thread")


@contextmanager
def machine_failures_explained() -> Iterator[None]:
    try:
        yield
    except (MemoryError, BrokenExecutor, OSError) as error:
        raise OutputError(_problem(error)) from error
    except (ImportError, RuntimeError) as error:
        if not any(sign in str(error) for sign in SIGNS_OF_NO_MEMORY):
            raise
        raise OutputError(_problem(error)) from error


def _problem(error: Exception) -> Problem:
    if isinstance(error, BrokenExecutor):
        return Problem("no_memory.worker", PROGRAM)
    if not isinstance(error, OSError) or error.errno == errno.ENOMEM:
        return Problem("no_memory", PROGRAM)
    place = Place(str(error.filename)) if error.filename else PROGRAM
    code = "no_disk_space" if error.errno in NO_ROOM else "system_refused"
    return Problem(code, place, reason=error.strerror or str(error))
