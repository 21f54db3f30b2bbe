"""This module defines the keys that name a table or a query in a database."""

import csv
import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import unquote

from pydantic import AfterValidator, Discriminator, Field, StringConstraints, Tag

from reportgen.config.section import ConfigSection
from reportgen.config.values import form_of_value, refuse
from reportgen.problems.addresses import hidden_if_address
from reportgen.wording import say

if TYPE_CHECKING:
    from reportgen.config.sources import Source

MOST_QUERY_LETTERS = 200_000
SQLITE_MARK = b"SQLite format 3"  # with which every SQLite file begins
USUAL_TIMEOUT = 600  # seconds
FILE_ADDRESS = re.compile(r"(?P<kind>sqlite|duckdb)(\+\w+)?://[^/]*/?(file:)?(?P<path>[^?]*)")
QUOTED_OR_COMMENT = re.compile(r"""'[^']*(?:'|\Z)|"[^"]*(?:"|\Z)|--[^\n]*|/\*.*?(?:\*/|\Z)""", re.S)


class AddressVariable(ConfigSection):
    env: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w+$")]
    """The environment variable that holds the address, which keeps a password out of the config."""


def _one_select(query: str) -> str:
    """Return the query without its final semicolon, so that it can stand inside another query."""
    code = QUOTED_OR_COMMENT.sub(lambda found: " " * len(found[0]), query)
    statement, _, rest = code.partition(";")
    if rest.replace(";", "").strip():
        refuse("query_not_a_select.several")
    if not re.match(r"(?i)[\s(]*(select|with|from|values|table|pivot|unpivot)\b", statement):
        refuse("query_not_a_select")
    return query[: len(statement)].strip()


def source_name(table: str | None, position: int) -> str:
    """Return what the brief calls a database source: its table without the schema, or its query's number."""
    if not table:
        return say("ledger.query", number=position + 1)
    return name_parts(hidden_if_address(table))[-1]


def name_parts(table: str) -> list[str]:
    """Return the parts of a name such as sales.orders. A part that has a dot in it is written in double quotes."""
    return [part for part in next(csv.reader([table], delimiter=".")) if part] or [table]


def dotted_name(*parts: str) -> str:
    """Return the name that `name_parts` divides into these parts."""
    name = io.StringIO()
    csv.writer(name, delimiter=".", lineterminator="").writerow(parts)
    return name.getvalue()


def database_file(address: str, folder: Path) -> Path | None:
    """Return the file that a SQLite or DuckDB address names, or None for any other address."""
    found = FILE_ADDRESS.match(address.strip())
    return folder / os.path.expanduser(unquote(found["path"]).replace("\0", "")) if found else None


def file_address(kind: str, path: str) -> str:
    """Return the address of a database's file. `kind` is sqlite or duckdb."""
    return f"{kind}:///" + path.replace("%", "%25").replace("?", "%3F")


@dataclass(frozen=True)
class DatabaseTable:
    """This class names a table that `init` can start from, as it does from a file. `database` is as in a config."""

    database: str | Mapping[str, str] = field(repr=False, hash=False)
    table: str | None = None
    query: str | None = field(default=None, repr=False)
    folder: Path = Path()  # to which the path of a database's file is relative

    @classmethod
    def of(cls, source: "Source", folder: Path) -> "DatabaseTable":
        """Return the table that a config's database source reads."""
        return cls(source.model_dump(include={"database"})["database"], source.table, source.query, folder)

    @classmethod
    def in_file(cls, path: Path) -> "DatabaseTable":
        """Return the database in a SQLite or DuckDB file, with no table chosen. Both kinds may end in .db."""
        with path.open("rb") as file:
            kind = "sqlite" if file.read(len(SQLITE_MARK)) == SQLITE_MARK else "duckdb"
        return cls(file_address(kind, path.as_posix()))

    @property
    def keys(self) -> dict[str, Any]:
        """Return the keys that name it in a config."""
        address = self.database if isinstance(self.database, str) else dict(self.database)
        return {"database": address, "query": self.query} if self.query else {"database": address, "table": self.table}

    @property
    def name(self) -> str:
        return source_name(self.table, 0) if self.table else "query"

    stem = name  # so that it can stand in for a Path

    @property
    def file(self) -> Path | None:
        """Return the SQLite or DuckDB file that holds it, or None if it is on a server."""
        address = self.database if isinstance(self.database, str) else os.environ.get(self.database["env"].strip(), "")
        return database_file(address, self.folder)

    def resolve(self) -> "DatabaseTable":
        """Return the form in which two mentions of one table are equal, as two resolved paths are."""
        return DatabaseTable(self.database, self.table, self.query, self.folder.resolve())


FileOrTable = Path | DatabaseTable
Url = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Address = Annotated[
    Annotated[Url, Tag("<plain>")] | Annotated[AddressVariable, Tag("<nested>")], Discriminator(form_of_value)
]
Query = Annotated[str, Field(max_length=MOST_QUERY_LETTERS), AfterValidator(_one_select)]
