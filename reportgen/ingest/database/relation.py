"""A relation is the table or query that a source names. This module queries one within the source's time limit."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.engine import Connection

from reportgen.config.database import dotted_name, name_parts
from reportgen.config.names import fold
from reportgen.config.sources import Source
from reportgen.ingest.database.engines import cancel, read_only_connection, url_of
from reportgen.ingest.database.failures import connection_failure, query_failure
from reportgen.problems import DataError, Place, Problem

HEAD_ROWS = 1_000  # these show what kind of value each column holds
BATCH_ROWS = 20_000
SECONDS_TO_STOP = 5
FLAG = "reportgen_flag"

Result = TypeVar("Result")
Expression = sa.ColumnElement[Any]
Statement = sa.Select[*tuple[Any, ...]]
EVERY_COLUMN: Expression = sa.literal_column("*")


class Relation:
    def __init__(self, connection: Connection, keys: Source) -> None:
        self.dialect = connection.dialect.name
        self._connection = connection
        # Snowflake reports a plain name in lower case, and would not find it again in quotes.
        self._always_quotes = None if connection.dialect.requires_name_normalize else True
        self.rows = self._table(keys.table) if keys.table else _subquery(keys.query or "")

    def _table(self, name: str) -> sa.FromClause:
        parts = [sa.quoted_name(part, self._always_quotes) for part in name_parts(name)]
        quote = self._connection.dialect.identifier_preparer.quote
        return sa.table(sa.quoted_name(".".join(quote(part) for part in parts), False))

    def column(self, heading: str) -> Expression:
        return sa.column(sa.quoted_name(heading, self._always_quotes))

    def select(self, *columns: Expression) -> Statement:
        return sa.select(*columns).select_from(self.rows)

    def add_flag(self, condition: Expression, among: Expression) -> Expression:
        """Add a column that says which rows meet a condition, and return it.

        The condition may use window functions. Those are slow, so they see only the rows that `among` picks.
        """
        is_among = sa.case((among, 1), else_=0)
        tried = self.select(EVERY_COLUMN, sa.case((condition, 1), else_=0).label(FLAG)).where(among)
        others = self.select(EVERY_COLUMN, sa.literal_column("0").label(FLAG)).where(is_among == 0)
        self.rows = sa.union_all(tried, others).subquery("flagged_rows")
        return sa.column(FLAG) == 1

    def first_rows(self, count: int, *conditions: Expression) -> tuple[list[str], list[tuple[Any, ...]]]:
        """Return the headings, and some of the rows that meet the conditions."""
        result = self._connection.execute(self.select(EVERY_COLUMN).where(*conditions).limit(count))
        return list(result.keys()), [tuple(row) for row in result]

    @cached_property
    def head(self) -> tuple[list[str], list[tuple[Any, ...]]]:
        return self.first_rows(HEAD_ROWS)

    def sample(self, heading: str) -> list[Any]:
        """Return some of a column's values. The list is empty only if the column has none at all."""
        headings, rows = self.head
        at = headings.index(heading)
        values = [row[at] for row in rows if row[at] is not None]
        if values or len(rows) < HEAD_ROWS:
            return values
        return self.values_where(heading, self.column(heading).is_not(None))

    def values_where(self, heading: str, condition: Expression) -> list[Any]:
        return list(self._connection.scalars(self.select(self.column(heading)).where(condition).limit(HEAD_ROWS)))

    def rows_with_other_names(self, heading: str, seen: set[str], names: int, each: int) -> list[tuple[Any, ...]]:
        """Return up to `each` rows for each of up to `names` values of a column that have not been `seen`."""
        cell = sa.cast(self.column(heading), sa.String)
        others = sorted(
            self._connection.scalars(self.select(cell).where(cell.not_in(sorted(seen))).distinct().limit(names))
        )
        return [row for name in others for row in self.first_rows(each, cell == name)[1]]

    def names(self, heading: str) -> list[str]:
        """Return the different values under a heading, which is matched as it is in a file."""
        cells = [sa.cast(self.column(each), sa.String) for each in self.head[0] if fold(each) == fold(heading)]
        return [name for cell in cells for name in self._connection.scalars(self.select(cell).distinct()) if name]

    def table_names(self) -> list[str]:
        """Return the database's own tables and views, with their schemas where those are not the usual one."""
        if self.dialect in ("sqlite", "bigquery"):  # they have no information_schema for the whole database
            inspector = sa.inspect(self._connection)
            names = {*inspector.get_table_names(), *inspector.get_view_names()}
            return sorted(map(dotted_name, names) if self.dialect == "sqlite" else names)
        views = " union all select schemaname, matviewname from pg_matviews" if self.dialect == "postgresql" else ""
        listed = self._connection.exec_driver_sql(
            f"select table_schema, table_name from information_schema.tables{views}"
        )
        usual = self._connection.dialect.default_schema_name
        own = [(schema, name) for schema, name in listed if schema.lower() not in ("information_schema", "pg_catalog")]
        return sorted(dotted_name(name) if schema == usual else dotted_name(schema, name) for schema, name in own)

    def batches(self, statement: Statement) -> Iterator[list[pa.Array]]:
        """Yield the statement's columns, a batch of rows at a time."""
        if self.dialect == "duckdb":  # it can hand over whole columns, which is many times quicker
            compiled = statement.compile(self._connection, compile_kwargs={"render_postcompile": True})
            values = [compiled.params[name] for name in compiled.positiontup or ()]
            duckdb: Any = self._connection.connection.driver_connection
            yield from (batch.columns for batch in duckdb.sql(str(compiled), params=values).to_arrow_reader(BATCH_ROWS))
            return
        with self._connection.execute(statement, execution_options={"stream_results": True}) as result:
            yield from (list(map(pa.array, zip(*rows, strict=True))) for rows in result.partitions(BATCH_ROWS))


def numbered(columns: Sequence[Expression]) -> list[Expression]:
    """Return the columns under names of their own, by which a query around them can refer to each."""
    return [column.label(f"reportgen_{at}") for at, column in enumerate(columns)]


def _subquery(query: str) -> sa.FromClause:
    """Return the query as a part of another, where only a SELECT is allowed. Its colons mark no parameters."""
    return sa.text(query.replace(":", r"\:") + "\n").columns().subquery("source_rows")


def with_relation(keys: Source, folder: Path, place: Place, work: Callable[[Relation], Result]) -> Result:
    """Return what `work` makes of the source's relation. It runs in a thread, since a driver may wait for ever."""
    url = url_of(keys.database or "", folder, place)
    outcome: Future[Result] = Future()
    opened: list[Any] = []

    def run() -> None:
        try:
            with read_only_connection(url, place) as connection:
                opened.append(connection.connection.driver_connection)
                result = work(Relation(connection, keys))
            outcome.set_result(result)
        except (DataError, MemoryError) as error:
            outcome.set_exception(error)
        except Exception as error:  # some drivers' errors pass through SQLAlchemy as they are
            problem = query_failure(error, url, place) if opened else connection_failure(error, place)
            outcome.set_exception(DataError(problem))

    threading.Thread(target=run, daemon=True).start()
    try:
        return outcome.result(keys.seconds_allowed)
    except TimeoutError:
        raise DataError(Problem("database_timeout", place, seconds=keys.seconds_allowed)) from None
    finally:
        if opened and not outcome.done():
            with suppress(Exception):  # the connection may be gone already
                cancel(opened[0])
            wait([outcome], SECONDS_TO_STOP)
