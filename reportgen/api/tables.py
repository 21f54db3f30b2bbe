"""The files and database tables that a config can be drafted from."""

import os
from collections.abc import Iterable
from pathlib import Path

from reportgen.config.database import DatabaseTable, FileOrTable
from reportgen.problems import ConfigError, Problem
from reportgen.problems.addresses import ADDRESS

FileLike = str | os.PathLike[str] | DatabaseTable
NAMES_SHOWN = 40
DATABASE_ENDINGS = (".duckdb", ".ddb", ".sqlite", ".sqlite3", ".db")


def address_in(name: str | os.PathLike[str]) -> str | None:
    """Return the address of the database that a name stands for, whether it is an address or a database's file."""
    if isinstance(name, str) and ADDRESS.match(name):
        return name
    if Path(name).suffix.lower() in DATABASE_ENDINGS and os.path.isfile(name) and os.access(name, os.R_OK):
        return str(DatabaseTable.in_file(Path(name)).database)
    return None


def database_tables(table: DatabaseTable) -> list[str]:
    """Return the names of the tables and views in a database. `table` need hold nothing but its address."""
    from reportgen.drafting.database_tables import table_names

    return table_names(table)


def _as_table(given: FileLike) -> FileLike:
    address = None if isinstance(given, DatabaseTable) else address_in(given)
    return DatabaseTable(address) if address else given


def files_and_tables(given: Iterable[FileLike], config: Path) -> list[FileOrTable]:
    """Return each name as a path, and each table as the config will name it."""
    from reportgen.drafting.downloads import seen_from

    named = list(map(_as_table, given))
    for each in named:
        if isinstance(each, DatabaseTable) and not (each.table or each.query):
            names = database_tables(each)
            raise ConfigError(Problem("which_table" if names else "which_table.none", names=names[:NAMES_SHOWN]))
    return [seen_from(config.parent, each) if isinstance(each, DatabaseTable) else Path(each) for each in named]
