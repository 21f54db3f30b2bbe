"""Run worker processes that start early, leave Ctrl-C to their parent, never outlive it, and leave no files."""

import gc
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.context import BaseContext
from multiprocessing.process import BaseProcess
from typing import Any, cast

from reportgen.render.outputs import prepare
from reportgen.runtime.interrupts import uninterrupted
from reportgen.runtime.parcel import Parcel

CAN_FORK = sys.platform == "linux"
MOST_ON_WINDOWS = 61  # ProcessPoolExecutor's limit


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def allowed(count: int) -> int:
    return min(count, MOST_ON_WINDOWS) if sys.platform == "win32" else count


@contextmanager
def workers(count: int, formats: list[str]) -> Iterator[Executor]:
    """Yield a pool of `count` processes that are ready to render `formats`. With 0, this process does the work."""
    if not count:
        yield _ThisProcess()
        return
    with tempfile.TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True) as scratch:
        pool = _Processes(allowed(count), formats, scratch)
        try:
            pool.submit(int)  # starts them now, before the reader's threads exist
            yield pool
        finally:
            pool.kill()


class _ThisProcess(Executor):
    """This executor works at once in the caller's thread, which is the only one that Ctrl-C can stop."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(work(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class _Processes(ProcessPoolExecutor):
    """This pool's processes write only in `scratch`, so that killing them loses nothing and leaves nothing."""

    def __init__(self, count: int, formats: list[str], scratch: str) -> None:
        self._scratch = scratch
        self._starter = _Starter()
        super().__init__(count, cast(BaseContext, self._starter), initializer=_start, initargs=(formats, scratch))

    def submit(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        call: Any = Parcel(partial(work, *args, **kwargs), self._scratch)
        with uninterrupted():  # a process may be starting
            return super().submit(_answer, call, self._scratch)

    def kill(self) -> None:
        with uninterrupted():
            for process in self._starter.processes:
                if process.pid:
                    process.kill()
            self.shutdown(cancel_futures=True)


class _Starter:
    """This multiprocessing context lists the processes that it starts, so that no others are killed."""

    def __init__(self) -> None:
        self._context: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
        self.processes: list[BaseProcess] = []

    def Process(self, **options: Any) -> BaseProcess:
        self.processes.append(self._context.Process(**options))
        return self.processes[-1]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


def _answer(call: Callable[[], Any], scratch: str) -> Parcel:
    return Parcel(call(), scratch)


def _start(formats: list[str], scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = scratch
    threading.Thread(target=_exit_with_parent, args=(scratch,), daemon=True).start()
    with suppress(Exception):  # the real work meets the same error, and reports it
        prepare(formats)
    gc.freeze()


def _exit_with_parent(scratch: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)
