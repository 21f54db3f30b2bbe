"""Imports and page layout make millions of objects that stay alive, so the usual sweeps for garbage are wasted."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

RARE_COLLECTION = (2_000_000, 2, 2)
_changing = threading.Lock()


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """The caller's thresholds are put back. Of several threads, only the one that found them changes them."""
    with _changing:
        found = gc.get_threshold()
        is_frequent = 0 < found[0] < RARE_COLLECTION[0]
        if is_frequent:
            gc.set_threshold(*RARE_COLLECTION)
    try:
        yield
    finally:
        if is_frequent:
            gc.set_threshold(*found)
