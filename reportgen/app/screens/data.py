"""The Data screen: downloads, their questions, and where their money went."""

from pathlib import Path
from typing import Any

import reportgen
from reportgen import ConfigError, ConfigFile, Problem
from reportgen.app import jobs
from reportgen.app.intake import FileOrTable, Intake, IntakeNotes, files_in_use, source_files
from reportgen.app.losses import losses
from reportgen.app.project import CONFIG, OUTPUT, confined, files_ending_in, is_inside, put_aside
from reportgen.app.screens import databases
from reportgen.app.visit import Screen, Visit
from reportgen.app.workspace import digest
from reportgen.ingest.file_kinds import ENDINGS
from reportgen.resources import shipped

SAMPLE = Path("sample.csv")


def context(visit: Visit) -> dict[str, Any]:
    workspace, config = visit.workspace, visit.saved_config
    read = workspace.files_read(config) if config and not workspace.intake else None
    in_use = files_in_use(config)
    return databases.context(visit) | {
        "read": read,
        "notes": workspace.notes,
        "unused": [path for path in _downloads() if path not in in_use],
        "in_use": in_use,
        "files": _files(visit, config) if config and read else [],
        "database_tables": config.table_names if config else {},
        "with_campaigns": _with_campaigns(config) if config else [],
        "is_sample": _is_sample(config),
    }


def _is_sample(config: ConfigFile | None) -> bool:
    """Return whether the config reads the simulated sample, and not a file of the user's that has its name."""
    if not (config and config.value("data") == SAMPLE.name and SAMPLE.is_file()):
        return False
    return SAMPLE.read_text("utf-8", "replace") == (shipped("configs") / "quarterly.csv").read_text("utf-8")


def _with_campaigns(config: ConfigFile) -> list[int]:
    """Return the positions of the listed sources that name a column of campaigns."""
    return [at for at, keys in config.entries("data").items() if isinstance(keys, dict) and keys.get("campaign")]


def _downloads() -> list[Path]:
    return files_ending_in(ENDINGS)


def _chosen(visit: Visit, field: str = "file") -> list[Path]:
    return [path for path in _downloads() if path.name in visit.posted.get(field, [])]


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


def tick_uploads(visit: Visit) -> None:
    if databases.chosen_database_files(visit):
        databases.open_database_file(visit)
    visit.workspace.unticked -= set(_chosen(visit))
    visit.workspace.notes = IntakeNotes()


def take_out(visit: Visit) -> str:
    paths = [path for path in _chosen(visit, "unwanted") if path not in files_in_use(visit.saved_config)]
    if not paths:
        raise ConfigError(Problem("page_is_stale"))
    if not visit.saved_config:
        visit.workspace.notes = IntakeNotes()
    return f"{paths[0]} was moved to {put_aside(paths)}"


def read_files(visit: Visit) -> None:
    """Write a first config for the chosen files and tables, or add them to the config that there is."""
    files: list[FileOrTable] = [*_chosen(visit), *databases.chosen_tables(visit)]
    uploaded = databases.chosen_database_files(visit)
    if uploaded and uploaded[0] not in files_in_use(visit.saved_config):
        databases.open_database_file(visit)
        if not files:
            return
    if not files and not uploaded:
        raise ConfigError(Problem("no_file_chosen"))
    if _is_sample(visit.saved_config) and SAMPLE not in files:  # real money is never joined to simulated sales
        start_again(visit)
        _start(visit, files)
    elif visit.saved_config:
        _add(visit, confined(visit.saved_config), files)
    else:
        _start(visit, files)


def _start(visit: Visit, files: list[FileOrTable]) -> None:
    workspace = visit.workspace
    notes = workspace.notes = IntakeNotes(files)
    workspace.unticked = {path for path in _downloads() if path not in files}

    def finish(started: Any) -> None:
        notes.guesses, notes.doubts, notes.sources = started.guesses, started.doubts, source_files(ConfigFile(CONFIG))

    workspace.intake = Intake(workspace.reader.task(object(), jobs.call_with_progress, "init", files, CONFIG), finish)


def _add(visit: Visit, config: ConfigFile, files: list[FileOrTable]) -> None:
    workspace = visit.workspace
    notes = workspace.notes = IntakeNotes(files, read_before=workspace.last_read)
    # A replaced file, or one that fits a pattern, needs no edit.
    new = [path for path in files if path not in files_in_use(config)]
    if not new:
        return

    def finish(additions: Any) -> None:
        def add(current: ConfigFile) -> ConfigFile:
            if current.value("data") != config.value("data"):
                raise ConfigError(Problem("page_is_stale"))
            return current.edited(additions.edit)

        workspace.project.rewrite(f"Added {', '.join(path.name for path in new)}", add, checked=False)
        notes.guesses, notes.doubts = additions.guesses, additions.doubts
        notes.sources = source_files(ConfigFile(CONFIG))

    task = workspace.reader.task(object(), jobs.call_with_progress, "propose_additions", CONFIG, new)
    workspace.intake = Intake(task, finish)


def use_sample(visit: Visit) -> str:
    reportgen.init([], CONFIG)
    visit.workspace.notes = IntakeNotes()
    return "The sample is ready"


def start_again(visit: Visit) -> str:
    workspace = visit.workspace
    if _is_sample(visit.config):
        folder = put_aside([CONFIG, OUTPUT, SAMPLE])
    else:
        folder = put_aside([CONFIG, OUTPUT])
        workspace.unticked = set(_downloads())
    workspace.forget_project()
    return f"The earlier settings and briefs were moved to {folder}"


def edit_by_api(visit: Visit, label: str, function: str, *arguments: Any, question: str = "") -> str | None:
    """Save the edit that an API function works out from the config that the page was made from.

    If a `question` is given and the edit would remove a channel, the user is shown what would go and asked first.
    """
    config = confined(visit.is_current(visit.config))
    edit = visit.workspace.reader.task(object(), jobs.call, function, CONFIG, *arguments).outcome()
    lost = losses(config, config.edited(edit)) if question else None
    if lost and visit.said("confirmed") != digest(edit):
        visit.shown = {"question": question, "losses": lost, "confirmed": digest(edit)}
        return None
    visit.workspace.project.rewrite(label, lambda config: visit.is_current(config).edited(edit), checked=False)
    notes = visit.workspace.notes
    notes.read_before = None
    dropped = files_in_use(config) - files_in_use(config.edited(edit))
    notes.guesses = tuple(each for each in notes.guesses if each.place.file not in {path.name for path in dropped})
    return label


def rename_channel(visit: Visit) -> str | None:
    old, new = visit.said("channel"), visit.said("label").strip()
    return edit_by_api(visit, f"Renamed {old} to {new}", "rename_channel", old, new)


def remove_channel(visit: Visit) -> str | None:
    label = visit.said("channel")
    return edit_by_api(visit, f"Removed the channel {label}", "remove_channel", label, question=f"Remove {label}")


def remove_file(visit: Visit) -> str | None:
    name = visit.said("file")
    return edit_by_api(visit, f"Stopped using {name}", "remove_file", name, question=f"Stop using {name}")


def remove_table(visit: Visit) -> str | None:
    config, source = visit.is_current(visit.config), visit.parsed("table")
    if not (name := config.table_names.get(source)):
        raise ConfigError(Problem("page_is_stale"))
    table = config.tables[source]
    return edit_by_api(visit, f"Stopped using {name}", "remove_file", table, question=f"Stop using {name}")


ACTIONS = (
    *(tick_uploads, take_out, read_files, use_sample, start_again),
    *(rename_channel, remove_channel, remove_file, remove_table, *databases.ACTIONS),
)
SCREEN = Screen("data", "Data", context, actions={action.__name__: action for action in ACTIONS}, needs_config=False)
