"""Imports and page layout make millions of objects that stay alive, so frequent garbage collection is wasted."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

RARE_COLLECTION = (2_000_000, 2, 2)
LARGE_BLOCK = 16_000_000  # bytes
_changing = threading.Lock()


def keep_freed_memory() -> None:
    """Stop the C library from handing each freed array back to the system, which then has to clear its pages again.

    glibc keeps blocks up to the size of the largest that was ever freed. See M_MMAP_THRESHOLD in `man mallopt`.
    """
    bytes(LARGE_BLOCK)


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """Raise the collector's thresholds for the block, and then restore them. Only the first to enter does so."""
    keep_freed_memory()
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
