"""Worker processes that start early, leave Ctrl-C to their parent, and never outlive it."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager

from reportgen.jobs.outputs import prepare

CAN_FORK = sys.platform == "linux"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def workers(count: int, formats: list[str]) -> Iterator[Executor]:
    """`count` processes that are ready to render `formats`, or with 0, a thread of this one."""
    if not count:
        thread = ThreadPoolExecutor(1)
        try:
            yield thread
        finally:
            thread.shutdown(cancel_futures=True)
        return
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    pool = ProcessPoolExecutor(count, context, initializer=_start, initargs=(formats,))
    try:
        pool.submit(int)  # starts them now, before the reader's threads exist
        yield pool
    finally:
        # They only ever compute in memory, so nothing is lost by killing them.
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        pool.shutdown(cancel_futures=True)


def _start(formats: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    prepare(formats)
    gc.freeze()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
