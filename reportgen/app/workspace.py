"""What the running app holds between requests. None of it is needed again after a restart."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import reportgen
from reportgen import Choice, ConfigFile, DatabaseTable, Problem, ReportError
from reportgen.app import jobs
from reportgen.app.intake import Intake, IntakeNotes
from reportgen.app.masking import AddressMask
from reportgen.app.project import CONFIG, Project, mistakes_in
from reportgen.app.worker import Task, Worker

MOST_PAGES = 8
MOST_READINGS = 5_000  # each file that the Data screen lists has one


def digest(value: object) -> str:
    return hashlib.sha256(value if isinstance(value, bytes) else repr(value).encode()).hexdigest()[:20]


def version_of(config: ConfigFile) -> str:
    """Return a digest of the settings. It leaves out `previous`, which the app fills in by itself."""
    return digest({key: value for key, value in config.content.items() if key != "previous"})


class Workspace:
    def __init__(self) -> None:
        self.project = Project()
        self.reader = Worker(jobs.warm_reader, MOST_READINGS)
        self.builder = Worker(jobs.warm_builder, MOST_PAGES)
        self.quit: Callable[[], None] = lambda: None
        self.messages: list[str] = []  # what each action did, which the next page shows by number
        self.offered: dict[str, tuple[Problem, Choice]] = {}  # the answers that pages have shown, by digest
        self.pages: dict[str, bytes] = {}  # the latest previews, by digest
        self.intake: Intake | None = None
        self.notes = IntakeNotes()
        self.unticked: set[Path] = set()  # the downloads that the first screen does not offer to read
        self.last_read: jobs.FilesRead | None = None
        self.saving: dict[str, Task] = {}  # by format
        self.verifying: tuple[str, Task] | None = None
        self.mask = AddressMask()
        self.opened: tuple[DatabaseTable, object] | None = None  # the database being listed, and a key for that task
        self._fitted: tuple[str, int] | None = None  # the inputs of the fit that the builder holds
        self._reading = 0
        self._reading_for = ""  # the fit's inputs when that reading began

    def forget_project(self) -> None:
        self.project = Project()
        self.notes = IntakeNotes()
        self.saving.clear()
        self.last_read = self.verifying = self.opened = None
        self.forget_reading()

    def reading(self, config: ConfigFile) -> int:
        """Return the number of the present reading of the config's servers, or 0 if it names none.

        A server has no stamp as a file has. A new fit reads it anew, so nothing from before that may be shown again.
        """
        if not config.reads_a_server:
            return 0
        if self._reading_for != config.fit_inputs:
            self._reading, self._reading_for = self._reading + 1, config.fit_inputs
        return self._reading

    def forget_reading(self) -> None:
        self._reading_for = ""

    def data_inputs(self, config: ConfigFile) -> tuple[str, int]:
        """Return what stays the same for as long as the data that has been read and fitted does."""
        return config.fit_inputs, self.reading(config)

    def close(self) -> None:
        self.reader.close()
        self.builder.close()

    def wait(self, seconds: float) -> None:
        """Wait until a task has ended, but no longer than this."""
        if task := self.builder.current() or self.reader.current():
            task.ended.wait(seconds)

    def finish_intake(self) -> None:
        intake = self.intake
        if intake and intake.task.state != "busy":
            self.intake = None
            try:
                intake.finish(intake.task.outcome())
                if any(isinstance(each, DatabaseTable) for each in self.notes.files):
                    self.opened = None
            except ReportError as error:
                self.notes.failure = error.problems
                blamed = {problem.place.file for problem in error.problems}
                self.unticked |= {path for path in self.notes.files if isinstance(path, Path) and path.name in blamed}

    def files_read(self, config: ConfigFile) -> Task:
        if mistakes := mistakes_in(config):
            return Task.failed(mistakes)
        typed = [config.value(*section, "approved_budget") for section in config.sections]
        budget = (list(filter(None, typed)), [file for file in config.files if "approved_budget" in file.key])
        task = self.reader.latest((self.data_inputs(config), repr(budget)), jobs.check, config.text).as_it_stands()
        self.last_read = task.result or self.last_read
        return task

    def preview(self, config: ConfigFile, group: str | None = None) -> Task:
        config, obstacle = self._ready_to_build(config)
        if obstacle:
            return obstacle
        reading = self.reading(config)
        inputs = (config.text, config.files, reading)
        task = self.builder.latest(inputs, jobs.preview, config.text, reading, group, part=group)
        if task.state == "done":
            self._fitted = self.data_inputs(config)
        return task

    def needs_no_fit(self, config: ConfigFile) -> bool:
        """Return whether a preview would reuse the last fit, and so be ready in a moment."""
        return self.data_inputs(config) == self._fitted

    def save(self, config: ConfigFile, kind: str) -> Task:
        config, obstacle = self._ready_to_build(config)
        if obstacle:
            if obstacle.state != "busy":
                obstacle.outcome()  # this raises its problems
            obstacle.ended.wait()
            return self.save(config, kind)
        return self.builder.task(object(), jobs.save, config.text, self.reading(config), kind)

    def page_id(self, preview: jobs.Preview) -> str:
        """Keep the preview's page for the frame that will ask for it."""
        page_id = digest(preview.html)
        self.pages = dict([*self.pages.items(), (page_id, preview.html)][-MOST_PAGES:])
        return page_id

    def offer(self, problem: Problem, choice: Choice) -> str:
        self.offered[digest(choice)] = (problem, choice)
        return digest(choice)

    def _ready_to_build(self, config: ConfigFile) -> tuple[ConfigFile, Task | None]:
        """Make the last saved brief `previous`. Return the config, and any task that has to succeed first."""
        if not reportgen.saved_briefs(CONFIG):
            config = self.project.adjust(config, reportgen.previous_edit(config, None))
            mistakes = mistakes_in(config)
            return config, Task.failed(mistakes) if mistakes else None
        read = self.files_read(config)
        if read.state != "done":
            return config, read
        starts = [table.period_start for table in read.result.tables.values() if table.period_start]
        return self.project.adjust(config, reportgen.previous_edit(config, max(starts, default=None))), None
