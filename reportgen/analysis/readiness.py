"""The checks that a clean table must pass before it can be fitted."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from reportgen.config.load import Settings
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.prepare import make_dataset
from reportgen.experiments.entries import with_experiments
from reportgen.ingest.read import SourceSet
from reportgen.ingest.table import CleanTable
from reportgen.problems import Problem, ReportError


def checked_dataset(table: CleanTable, settings: Settings) -> Dataset:
    """Return the dataset with its experiments, or raise the problems that would stop a fit."""
    return with_experiments(make_dataset(table, settings), table, settings)


def obstacles(tables: Mapping[str | None, CleanTable], sources: SourceSet) -> Iterator[Problem]:
    """Yield what would stop a build, although the tables were read correctly. The tables are keyed by group."""
    yield from sources.stale
    for group, table in tables.items():
        try:
            checked_dataset(table, sources.settings.for_group(group) if group else sources.settings)
        except ReportError as error:
            yield from (
                problem.at(replace(problem.place, group=group)) if group else problem for problem in error.problems
            )
