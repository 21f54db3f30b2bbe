"""`reportgen check`: the clean tables, with no fit."""

from collections.abc import Iterator

from reportgen.config.models import Config
from reportgen.data.read import Reading
from reportgen.data.table import Table
from reportgen.dataset.prepare import make_dataset
from reportgen.errors import DataError, Problem, ReportError, quote

Tables = dict[str | None, Table]  # by group


def read_tables(reading: Reading) -> Tables:
    tables = Tables()
    problems: list[Problem] = []
    for group in reading.groups() if reading.settings.config.by else [None]:
        try:
            tables[group] = reading.table(group)
        except ReportError as error:
            problems += [Problem(f"Group {quote(group)}", str(error), "")] if group else error.problems
    if problems:
        raise DataError(*problems)
    return tables


def obstacles(tables: Tables, reading: Reading) -> Iterator[str]:
    """Why a table that was read correctly could still not be fitted. It is shown all the same, to help find out."""
    for problem in reading.stale:
        yield f"A build would stop. {problem}"
    for group, table in tables.items():
        try:
            make_dataset(table, reading.settings)
        except ReportError as error:
            yield f"A build would stop{f' for {quote(group)}' if group else ''}. {error}"


def as_csv(tables: Tables, config: Config) -> str:
    first, *rest = (table.to_csv(config, group=group) for group, table in tables.items())
    return first + "".join(text.split("\n", 1)[1] for text in rest)
