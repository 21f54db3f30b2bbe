"""Imports and page layout make millions of objects that stay alive, so frequent garbage collection is wasted."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

RARE_COLLECTION = (2_000_000, 2, 2)
_changing = threading.Lock()


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """Raise the collector's thresholds for the block, and then restore them. Only the first to enter does so."""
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
