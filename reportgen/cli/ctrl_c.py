"""Ctrl-C ends a command quietly and with one status, wherever it lands."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

STATUS = 130
RETRY_SECONDS = 0.01


class Interrupted(KeyboardInterrupt):
    """Once a plain KeyboardInterrupt has passed through an `exec`, as in making a dataclass, Python 3.11 ends by
    signal even if it was caught. A subclass is exempt."""


@contextmanager
def quiet_ctrl_c() -> Iterator[None]:
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:  # as in a background job
        yield
        return
    pressed = threading.Event()

    def interrupt(*_: object) -> NoReturn:
        pressed.set()
        raise Interrupted

    signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = _press_again_if_lost
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # only the exit is left
        if pressed.is_set():  # a library may have turned it into an error of its own
            sys.exit(STATUS)


def _press_again_if_lost(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that is raised in a finaliser, and every import runs one."""
    if unraisable.exc_type is Interrupted:
        threading.Timer(RETRY_SECONDS, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(unraisable)
