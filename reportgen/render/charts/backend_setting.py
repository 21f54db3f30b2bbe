"""matplotlib fails to import if MPLBACKEND names a backend that it lacks, as in a command that Jupyter starts."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

VARIABLE = "MPLBACKEND"


@contextmanager
def any_backend() -> Iterator[None]:
    """Import matplotlib in this block. Our charts use no backend, but the caller's own plots still get theirs."""
    backend = os.environ.get(VARIABLE)
    if not backend or "matplotlib" in sys.modules:
        yield
        return
    del os.environ[VARIABLE]
    try:
        yield
    finally:
        os.environ[VARIABLE] = backend
    with suppress(ValueError):
        sys.modules["matplotlib"].rcParams["backend"] = backend
