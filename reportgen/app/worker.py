"""Run the API's slow calls in a warm process, so that pages stay quick and a build can be cancelled."""

import multiprocessing
import signal
import threading
import time
import traceback
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from reportgen import Problem, ReportError
from reportgen.runtime.machine import machine_failures_explained

SHORT_TASK = 4  # seconds
Job = Callable[..., Any]  # a module's function, whose first argument is the progress callback


@dataclass(eq=False)
class Task:
    job: Job | None = None  # None if it could not start
    arguments: tuple[Any, ...] = ()
    state: Literal["busy", "done", "failed", "cancelled"] = "busy"
    inputs: Hashable = None
    stage: str = ""
    share: float = 0
    result: Any = None
    problems: tuple[Problem, ...] = ()
    ended: threading.Event = field(default_factory=threading.Event)

    @classmethod
    def failed(cls, problems: tuple[Problem, ...]) -> "Task":
        """Return a task that could not start."""
        task = cls(state="failed", problems=problems)
        task.ended.set()
        return task

    def as_it_stands(self) -> "Task":
        """Return a copy that does not end while a page is being made from it."""
        return replace(self)

    def outcome(self) -> Any:
        """Wait for the job, and return its result or raise its problems."""
        self.ended.wait()
        if self.state != "done":
            raise ReportError(*self.problems or [Problem("cancelled")])
        return self.result


class Worker:
    """A worker is one process that takes tasks in turn. It remembers a task while its inputs stay the same."""

    def __init__(self, warm_up: Callable[[], None], most_remembered: int) -> None:
        self._warm_up = warm_up
        self._most_remembered = most_remembered
        self._tasks: dict[Hashable, Task] = {}
        self._changed = threading.Condition()
        self._running: Task | None = None
        self._began = 0.0
        self._is_closed = False
        self._start_process()
        threading.Thread(target=self._take_tasks, daemon=True).start()

    def task(self, inputs: Hashable, job: Job, *arguments: Any) -> Task:
        """Return the job's task, and start it if there is none. `inputs` must change whenever its result could."""
        key = (inputs, job)
        with self._changed:
            task = self._tasks.pop(key) if key in self._tasks else Task(job, arguments)
            self._tasks[key] = task  # it goes to the end, since the oldest are forgotten first
            for old in [key for key, each in self._tasks.items() if each.state != "busy"][: -self._most_remembered]:
                del self._tasks[old]
            self._changed.notify()
        return task

    def latest(self, inputs: Hashable, job: Job, *arguments: Any, part: Hashable = None) -> Task:
        """Return the task, as `task` does, and give up the job's unfinished tasks on other inputs."""
        with self._changed:
            for key, task in list(self._tasks.items()):
                is_stale = task.state == "busy" and task.job is job and task.inputs != inputs
                # A short task is left to finish, since a new process would take longer to warm up.
                if is_stale and (task is not self._running or time.monotonic() - self._began > SHORT_TASK):
                    self._stop(self._tasks.pop(key))
            task = self.task((inputs, part), job, *arguments)
            task.inputs = inputs
        return task

    def cancel(self) -> None:
        with self._changed:
            for task in self._tasks.values():
                if task.state == "busy":
                    self._stop(task)

    def _stop(self, task: Task) -> None:
        task.state = "cancelled"
        task.ended.set()
        if task is self._running:
            self._process.kill()  # a build that is killed leaves the earlier files whole

    def forget_failures(self) -> None:
        """Drop the tasks that failed or were cancelled, so that they run again when they are next asked for."""
        with self._changed:
            self._tasks = {key: task for key, task in self._tasks.items() if task.state in ("busy", "done")}

    def current(self) -> Task | None:
        with self._changed:
            return self._running or self._next()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self.cancel()
            self._process.kill()
            self._changed.notify()

    def _start_process(self) -> None:
        context = multiprocessing.get_context("spawn")  # a process that has threads cannot fork safely
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, self._warm_up), daemon=True)
        self._process.start()
        theirs.close()

    def _take_tasks(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._is_closed or self._next())
                task = self._running = self._next()
                self._began = time.monotonic()
            if not task:
                return
            state, value = self._run(task)
            with self._changed:
                self._running = None
                is_lost = state == "lost" or task.state == "cancelled"
                if is_lost and not self._is_closed:
                    self._process.kill()
                    self._start_process()
                if task.state == "busy":
                    task.result, task.problems = (value, ()) if state == "done" else (None, value)
                    task.state = "done" if state == "done" else "failed"
                    task.ended.set()

    def _next(self) -> Task | None:
        return next((task for task in self._tasks.values() if task.state == "busy"), None)

    def _run(self, task: Task) -> tuple[str, Any]:
        try:
            self._pipe.send((task.job, task.arguments))
            while (message := self._pipe.recv())[0] == "progress":
                task.stage, task.share = message[1]
        except (EOFError, OSError):
            return "lost", (Problem("worker_stopped"),)
        return message


def _work(pipe: Any, warm_up: Callable[[], None]) -> None:
    """Answer tasks until the server has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(Exception):  # a task meets the same error, and reports it
        warm_up()
    with suppress(EOFError, OSError):
        while True:
            job, arguments = pipe.recv()
            pipe.send(_outcome(job, lambda *progress: pipe.send(("progress", progress)), arguments))


def _outcome(job: Job, progress: Callable[[str, float], None], arguments: tuple[Any, ...]) -> tuple[str, Any]:
    try:
        with machine_failures_explained():
            return "done", job(progress, *arguments)
    except ReportError as error:
        return "failed", error.problems
    except BrokenPipeError:  # the server has gone
        raise
    except Exception as error:
        traceback.print_exc()
        return "failed", (Problem("internal_error", error=repr(error)),)
