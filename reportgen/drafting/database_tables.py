"""Fetch enough of a database's table to guess what its columns are. The sums come later, from the trial reading."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from reportgen.config.channels import MOST_CHANNELS
from reportgen.config.database import DatabaseTable
from reportgen.config.headings import says
from reportgen.config.load import source_of
from reportgen.ingest.database.relation import Relation, Result, with_relation
from reportgen.ingest.database.summing import column_total
from reportgen.ingest.readers.frames import FrameSheet
from reportgen.problems import DataError, Place, Problem

SAMPLE_ROWS = 20_000
ROWS_PER_NAME = 200
# How many of a column's names the sample must show. For regions, it is enough to see that there are two.
NAMES_WANTED = {"channel": MOST_CHANNELS + 1, "status": 12, "group": 2, "client": 12, "currency": 2}


def sampled_sheet(table: DatabaseTable) -> FrameSheet:
    place = Place(table.name)
    headings, rows = _ask(table, _sample)
    if not rows:
        raise DataError(Problem("database_empty", place))
    sheet = FrameSheet(pd.DataFrame(rows, columns=headings, dtype=object))
    sheet.name, sheet.file = table.name, place
    return sheet


def _sample(relation: Relation) -> tuple[list[str], list[tuple[Any, ...]]]:
    """Return the first rows, and some for each name that they lack, since a table is often sorted by platform."""
    headings, rows = relation.first_rows(SAMPLE_ROWS)
    for at, heading in enumerate(headings if len(rows) == SAMPLE_ROWS else ()):
        wanted = max((count for meaning, count in NAMES_WANTED.items() if says(heading, meaning)), default=0)
        seen = {row[at] for row in rows if isinstance(row[at], str)}
        if seen and len(seen) < wanted:
            rows += relation.rows_with_other_names(heading, seen, wanted - len(seen), ROWS_PER_NAME)
    return headings, rows


def names_under(table: DatabaseTable, heading: str) -> list[str]:
    """Return every name in a column of the whole table."""
    return _ask(table, lambda relation: relation.names(heading))


def total_under(table: DatabaseTable, heading: str) -> float:
    """Return the sum of a column of the whole table."""
    return _ask(table, lambda relation: column_total(relation, heading, Place(table.name)))


def _ask(table: DatabaseTable, work: Callable[[Relation], Result]) -> Result:
    place = Place(table.name)
    return with_relation(source_of(table.keys, place), table.folder, place, work)


def table_names(table: DatabaseTable) -> list[str]:
    """Return the tables and views in a database."""
    place = Place()
    keys = source_of({"database": table.database, "table": "any"}, place)
    return with_relation(keys, table.folder, place, lambda relation: relation.table_names())
