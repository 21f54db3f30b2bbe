"""End a command without freeing every library's objects one by one, which takes a tenth of a second or more."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quick_exit() -> Iterator[None]:
    """If the block exits with status 0, stop the process as soon as the libraries' exit handlers have run."""
    has_succeeded = False

    @atexit.register  # handlers run in reverse order, so this one follows all that the block registers
    def stop() -> None:
        if has_succeeded:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)

    try:
        yield
    except SystemExit as ending:
        has_succeeded = not ending.code
        raise
    finally:
        gc.freeze()  # any other exit at least skips the last collection
