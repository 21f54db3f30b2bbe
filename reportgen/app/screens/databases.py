"""The part of the Data screen that opens a database and offers its tables."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen import ConfigError, DatabaseTable, Problem
from reportgen.api.tables import DATABASE_ENDINGS
from reportgen.app import jobs
from reportgen.app.intake import IntakeNotes, files_in_use
from reportgen.app.project import files_ending_in, is_inside
from reportgen.app.visit import Visit
from reportgen.app.worker import Task

FIVETRAN_REPORT = re.compile(r"(.*\.)?(ad_reporting__)?campaign_report", re.I)


def context(visit: Visit) -> dict[str, Any]:
    listing = _listing(visit)
    in_use = files_in_use(visit.saved_config)
    tables = [table for table in _tables(visit, listing) if table not in in_use]
    reports = [table for table in (*in_use, *tables) if _is_campaign_report(table)]
    # Only one is ticked, and none beside one in use, because a second would hold the same spend.
    ticked = [
        table for table in tables if table in (visit.workspace.notes.files if _has_failed(visit) else reports[:1])
    ]
    return {
        "listing": listing,
        "database_files": files_ending_in(DATABASE_ENDINGS),
        "offered_tables": {table.table: table in ticked for table in (*ticked, *tables)},
    }


def _has_failed(visit: Visit) -> bool:
    return bool(visit.workspace.notes.failure)


def _is_campaign_report(table: Path | DatabaseTable) -> bool:
    return isinstance(table, DatabaseTable) and bool(FIVETRAN_REPORT.fullmatch(table.table or ""))


def _listing(visit: Visit) -> Task | None:
    if not visit.workspace.opened:
        return None
    database, key = visit.workspace.opened
    if database.file and not is_inside(database.file):
        return Task.failed((Problem("outside_the_folder", name=database.file),))
    return visit.workspace.reader.task(key, jobs.call, "database_tables", database).as_it_stands()


def _tables(visit: Visit, listing: Task | None) -> list[DatabaseTable]:
    opened = visit.workspace.opened
    return [replace(opened[0], table=name) for name in listing.result or ()] if opened and listing else []


def chosen_tables(visit: Visit) -> list[DatabaseTable]:
    """Return the ticked tables. A page holds only their names, and the address stays in this process."""
    names = set(visit.posted.get("table", []))
    tables = [table for table in _tables(visit, _listing(visit)) if table.table in names]
    if len(tables) < len(names):
        raise ConfigError(Problem("page_is_stale"))
    return tables


def chosen_database_files(visit: Visit) -> list[Path]:
    return [path for path in files_ending_in(DATABASE_ENDINGS) if path.name in visit.posted.get("file", [])]


def open_database(visit: Visit) -> None:
    address, variable = visit.said("address").strip(), visit.said("variable").strip().lstrip("$")
    if bool(address) == bool(variable):
        raise ConfigError(Problem("address_or_variable"))
    if variable and not re.fullmatch(r"\w+", variable):
        raise ConfigError(Problem("not_a_variable"))
    _open(visit, DatabaseTable(address or {"env": variable}))


def open_database_file(visit: Visit) -> None:
    if not (paths := chosen_database_files(visit)):
        raise ConfigError(Problem("page_is_stale"))
    _open(visit, DatabaseTable.in_file(paths[0]))


def _open(visit: Visit, database: DatabaseTable) -> None:
    visit.workspace.opened = (database, object())
    if _has_failed(visit):
        visit.workspace.notes = IntakeNotes()


def close_database(visit: Visit) -> None:
    visit.workspace.opened = None


ACTIONS = (open_database, open_database_file, close_database)
