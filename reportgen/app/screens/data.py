"""The Data screen: downloads, their questions, and where their money went."""

import os
from pathlib import Path
from typing import Any

import reportgen
from reportgen import ConfigError, ConfigFile, Problem
from reportgen.app import jobs
from reportgen.app.project import CONFIG, OUTPUT, confined, is_inside, put_aside
from reportgen.app.visit import Screen, Visit
from reportgen.app.workspace import Intake
from reportgen.ingest.file_kinds import ENDINGS

SAMPLE = "sample.csv"


def context(visit: Visit) -> dict[str, Any]:
    workspace, config = visit.workspace, visit.saved_config
    named = {match for file in config.files for match in file.matches} if config else set()
    read = workspace.files_read(config) if config and not workspace.intake else None
    return {
        "read": read,
        "unused": [path for path in _downloads() if path not in named],
        "files": _files(visit, config) if config and read else [],
        "is_sample": bool(config and config.value("data") == SAMPLE),
    }


def _downloads() -> list[Path]:
    paths = (Path(name) for name in sorted(os.listdir()) if name.lower().endswith(ENDINGS))
    return [path for path in paths if not path.name.startswith((".", "~$")) and path.is_file() and is_inside(path)]


def _files(visit: Visit, config: ConfigFile) -> list[dict[str, Any]]:
    """Return each data file once, with the positions of the sources that read it and a task that surveys it."""
    files: dict[Path, dict[str, Any]] = {}
    for named in config.data_files:
        source = named.source
        for path, stamp in zip(named.matches, named.stamps, strict=True):
            if is_inside(path):
                arguments = (path, *survey_options(config, source))
                survey = visit.workspace.reader.task((stamp, arguments), jobs.call, "survey", *arguments)
                files.setdefault(path, {"path": path, "survey": survey, "sources": []})["sources"].append(source)
    return list(files.values())


def survey_options(config: ConfigFile, source: int) -> tuple[str | None, str | None]:
    """Return the sheet and the locale with which a source's files are read."""
    keys = config.value("data", source)
    keys = keys if isinstance(keys, dict) else config.content
    return keys.get("sheet"), keys.get("locale") or config.value("locale")


def read_files(visit: Visit) -> None:
    """Write a first config for the chosen files, or add them to the config that there is."""
    workspace, config = visit.workspace, visit.saved_config
    files = [path for path in _downloads() if path.name in visit.posted.get("file", [])]
    if not files:
        raise ConfigError(Problem("no_file_chosen"))
    workspace.intake_problems = ()
    if not config:
        return _start(visit, files)
    workspace.read_before_adding = workspace.last_read
    named = {match for file in config.files for match in file.matches}
    files = [path for path in files if path not in named]  # a replaced file, or one that fits a pattern, needs no edit
    if not files:
        return None
    confined(config)

    def finish(additions: Any) -> None:
        def add(current: ConfigFile) -> ConfigFile:
            if current.value("data") != config.value("data"):
                raise ConfigError(Problem("page_is_stale"))
            return current.edited(additions.edit)

        workspace.project.rewrite(f"Added {', '.join(path.name for path in files)}", add, checked=False)
        workspace.guesses, workspace.doubts = additions.guesses, additions.doubts
        workspace.intake_problems = () if additions.edit else additions.problems

    task = workspace.reader.task(object(), jobs.call_with_progress, "propose_additions", CONFIG, files)
    workspace.intake = Intake(task, finish)
    return None


def _start(visit: Visit, files: list[Path]) -> None:
    workspace = visit.workspace

    def finish(started: Any) -> None:
        workspace.guesses, workspace.doubts = started.guesses, started.doubts

    workspace.read_before_adding = None
    workspace.intake = Intake(workspace.reader.task(object(), jobs.call_with_progress, "init", files, CONFIG), finish)


def use_sample(visit: Visit) -> str:
    reportgen.init([], CONFIG)
    return "The sample is ready"


def start_again(visit: Visit) -> str:
    workspace = visit.workspace
    sample = [Path(SAMPLE)] if visit.config.value("data") == SAMPLE else []
    folder = put_aside([CONFIG, OUTPUT, *sample])
    workspace.project.revisions.clear()
    workspace.saving.clear()
    workspace.guesses = workspace.doubts = workspace.intake_problems = ()
    workspace.last_read = workspace.read_before_adding = workspace.verifying = None
    return f"The earlier settings and briefs were moved to {folder}"


def edit_by_api(visit: Visit, label: str, function: str, *arguments: Any) -> str:
    """Save the edit that an API function works out from the config that the page was made from."""
    confined(visit.is_current(visit.config))
    edit = visit.workspace.reader.task(object(), jobs.call, function, CONFIG, *arguments).outcome()
    visit.workspace.project.rewrite(label, lambda config: visit.is_current(config).edited(edit), checked=False)
    visit.workspace.doubts = tuple(doubt for doubt in visit.workspace.doubts if not doubt.choices)  # they may be stale
    return label


def rename_channel(visit: Visit) -> str:
    old, new = visit.said("channel"), visit.said("label").strip()
    if not new:
        raise ConfigError(Problem("field_is_empty"))
    return edit_by_api(visit, f"Renamed {old} to {new}", "rename_channel", old, new)


def remove_channel(visit: Visit) -> str:
    return edit_by_api(visit, f"Removed the channel {visit.said('channel')}", "remove_channel", visit.said("channel"))


def remove_file(visit: Visit) -> str:
    return edit_by_api(visit, f"Stopped using {visit.said('file')}", "remove_file", visit.said("file"))


SCREEN = Screen(
    "data",
    "Data",
    context,
    actions={
        action.__name__: action
        for action in (read_files, use_sample, start_again, rename_channel, remove_channel, remove_file)
    },
    needs_config=False,
)
