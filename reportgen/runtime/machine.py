"""Say in words when the machine, and not the input, stopped a build."""

import errno
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager

from reportgen.errors import OutputError, Problem

WHERE = "reportgen"
NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
SIGNS_OF_NO_MEMORY = ("failed to map segment", "paging file is too small", "can't start new thread")
USE_LESS_MEMORY = "Close other programs, or try --jobs 1."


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
        return Problem(WHERE, "A worker process was stopped, most likely for want of memory.", USE_LESS_MEMORY)
    if not isinstance(error, OSError) or error.errno == errno.ENOMEM:
        return Problem(WHERE, "There is not enough memory.", USE_LESS_MEMORY)
    where = str(error.filename or WHERE)
    if error.errno in NO_ROOM:
        fix = "Free some space on the disk, and in the folder for temporary files."
        return Problem(where, f"A file could not be written ({error.strerror}).", fix)
    return Problem(where, f"The system refused a step ({error.strerror or error}).", "")
