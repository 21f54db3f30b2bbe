"""This module opens a database so that it can only be read."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine import URL, Connection

from reportgen.config.database import AddressVariable, database_file
from reportgen.problems import DataError, Place, Problem

DRIVERS = {  # the packages that each kind of address needs
    "duckdb": "duckdb-engine pytz",
    **dict.fromkeys(("postgresql", "postgresql+psycopg"), '"psycopg[binary]"'),
    "postgresql+psycopg2": "psycopg2-binary",
    "bigquery": "sqlalchemy-bigquery",
    "snowflake": "snowflake-sqlalchemy",
    **dict.fromkeys(("redshift", "redshift+psycopg2"), "sqlalchemy-redshift psycopg2-binary"),
}
CONNECT_SECONDS = 20
DUCKDB_MEMORY = "160MB"  # or it keeps every block that it has read; larger work goes to a temporary folder


def url_of(address: str | AddressVariable, folder: Path, place: Place) -> URL:
    """Return the address as a URL, with the path of a database file made absolute."""
    if isinstance(address, AddressVariable) and not os.environ.get(address.env, "").strip():
        raise DataError(Problem("database_variable_unset", place, name=address.env))
    text = address if isinstance(address, str) else os.environ[address.env].strip()
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise DataError(Problem("database_address_invalid", place)) from None
    kind = url.get_backend_name()
    if "@" in (url.host or ""):  # the rest of a password, which must not be looked up as a server's name
        raise DataError(Problem("database_address_invalid", place))
    if kind == "postgres":  # hosting services write this, and SQLAlchemy does not know it
        return url.set(drivername="postgresql")
    if kind not in ("sqlite", "duckdb"):
        return url
    path = database_file(text, folder)
    if not path or not os.path.isfile(path):
        raise DataError(Problem("database_file_missing", place))
    return URL.create(kind, database=os.path.realpath(path))  # without options, which could ask for write access


@contextmanager
def read_only_connection(url: URL, place: Place) -> Iterator[Connection]:
    """Yield a connection whose transaction is never committed, and that cannot write where the database allows that."""
    kind = url.get_backend_name()
    with TemporaryDirectory(prefix="reportgen-") as scratch, _engine(url, scratch, place).connect() as connection:
        if kind == "postgresql":  # one view of the data serves every query of the source
            connection.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
        elif kind == "duckdb":  # a query may then read no other file, and may not lift that rule
            connection.exec_driver_sql("SET enable_external_access = false; SET lock_configuration = true")
        elif kind == "sqlite":  # most of its time goes on sorting, which further threads can share
            connection.exec_driver_sql("PRAGMA threads = 2")
        elif kind in ("redshift", "mysql", "mariadb"):
            connection.exec_driver_sql("START TRANSACTION READ ONLY")
        yield connection


def _engine(url: URL, scratch: str, place: Place) -> sa.Engine:
    try:
        return sa.create_engine(url, poolclass=sa.NullPool, **_engine_options(url, scratch))
    except (sa.exc.NoSuchModuleError, ImportError):
        package = DRIVERS.get(url.drivername)
        code = "database_driver_missing.package" if package else "database_driver_missing"
        raise DataError(Problem(code, place, python=sys.executable, package=package)) from None


def _engine_options(url: URL, scratch: str) -> dict[str, Any]:
    kind = url.get_backend_name()
    if kind == "sqlite":
        return {"creator": lambda: sqlite3.connect(f"{Path(url.database or '').as_uri()}?mode=ro", uri=True)}
    if kind == "duckdb":
        settings = {"memory_limit": DUCKDB_MEMORY, "temp_directory": scratch, "autoinstall_known_extensions": False}
        return {"connect_args": {"read_only": True, "config": settings}}
    if kind == "postgresql" and "connect_timeout" not in url.query and url.get_driver_name().startswith("psycopg"):
        return {"connect_args": {"connect_timeout": CONNECT_SECONDS}}
    return {}


def cancel(driver_connection: Any) -> None:
    """Ask the database to stop the query that another thread is waiting for. Drivers name this call differently."""
    for name in ("interrupt", "cancel_safe", "cancel"):
        if hasattr(driver_connection, name):
            getattr(driver_connection, name)()
            return
