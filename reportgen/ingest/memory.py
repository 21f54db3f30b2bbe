"""This module hands freed memory back to the system, so that it does not add to a later step's peak."""

import ctypes
import sys

import pyarrow as pa


def release_memory() -> None:
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc keeps what NumPy and DuckDB have freed
