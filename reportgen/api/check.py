"""`reportgen check`: the clean tables, with no fit."""

from reportgen.config.models import Config
from reportgen.errors import DataError, Problem, ReportError, quote
from reportgen.ingest.read import SourceSet
from reportgen.ingest.table import CleanTable

Tables = dict[str | None, CleanTable]  # by group


def read_tables(reading: SourceSet) -> Tables:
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


def as_csv(tables: Tables, config: Config) -> str:
    first, *rest = (table.to_csv(config, group=group) for group, table in tables.items())
    return first + "".join(text.split("\n", 1)[1] for text in rest)
