"""The actions that any screen can take."""

from reportgen import Change, ConfigError, Problem
from reportgen.app.launcher import write_launcher
from reportgen.app.visit import Action, Visit


def answer(visit: Visit) -> str:
    workspace = visit.workspace
    if visit.said("choice") not in workspace.offered:
        raise ConfigError(Problem("page_is_stale"))
    problem, choice = workspace.offered[visit.said("choice")]
    label = f"Answered “{choice.label.rstrip('.')}”"
    # An answer may uncover the next mistake, so it is saved even then.
    workspace.project.rewrite(label, lambda config: visit.is_current(config).edited(choice.edit), checked=False)
    workspace.notes.doubts = tuple(doubt for doubt in workspace.notes.doubts if doubt != problem)
    return label


def remove(visit: Visit) -> str:
    label = f"Removed {visit.said('name')}"
    edit = [Change("remove", tuple(visit.parsed("key")))]
    visit.workspace.project.rewrite(label, lambda config: visit.is_current(config).edited(edit), checked=False)
    return label


def undo(visit: Visit) -> str:
    visit.workspace.notes.read_before = None
    return f"This change was undone: {visit.workspace.project.undo(visit.parsed('revision')).label}"


def redo(visit: Visit) -> str:
    return f"This change was made again: {visit.workspace.project.redo(visit.parsed('revision')).label}"


def cancel(visit: Visit) -> None:
    visit.workspace.builder.cancel()
    visit.workspace.reader.cancel()


def read_again(visit: Visit) -> None:
    workspace = visit.workspace
    workspace.forget_reading()
    workspace.saving.clear()
    workspace.notes.read_before = workspace.last_read


def retry(visit: Visit) -> None:
    visit.workspace.builder.forget_failures()
    visit.workspace.reader.forget_failures()


def launcher(visit: Visit) -> str:
    return f"Next time, double-click “{write_launcher()}” in the project folder"


ACTIONS: dict[str, Action] = {
    action.__name__: action for action in (answer, remove, undo, redo, cancel, read_again, retry, launcher)
}
