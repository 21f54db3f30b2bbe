"""This module reads a config's database sources, from their databases or from the rows that a build saved."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import pyarrow as pa

from reportgen.config.database import source_name
from reportgen.config.headings import says
from reportgen.config.load import Settings
from reportgen.config.sources import Source
from reportgen.ingest.database.summed_rows import SummedRows
from reportgen.ingest.database.tallies import read_summed
from reportgen.ingest.exports.tallies import PIVOT_VALUES
from reportgen.ingest.readers.sheet import Progress
from reportgen.ingest.sources.read_source import Files, request_for, settled
from reportgen.ingest.sources.source_rows import SourceRows
from reportgen.problems import Change, DataError, Place, Problem
from reportgen.schema.ledger import SUMMED_ROWS_FILE

if TYPE_CHECKING:
    from reportgen.ingest.database.relation import Relation

Result = TypeVar("Result")
ROW_KEYS = [("where",), ("unless",), ("duplicates",), ("subtotals",)]  # these say which rows count


class SavedRows(NamedTuple):
    name: str
    content: bytes


def ask_database(keys: Source, folder: Path, place: Place, work: Callable[["Relation"], Result]) -> Result:
    """Return what `work` makes of a source's table. SQLAlchemy is optional, so nothing else may import it."""
    try:
        from reportgen.ingest.database.relation import with_relation
    except ModuleNotFoundError:
        raise DataError(Problem("database_driver_missing", place)) from None
    return with_relation(keys, folder, place, work)


class DatabaseSources:
    """This class reads the database sources. With `inspecting`, filtered rows' money is kept for the ledger.

    Sources that pivot different columns of the same rows share one query and one saved file.
    """

    def __init__(self, settings: Settings, inspecting: bool) -> None:
        self._settings = settings
        self._sources = settings.config.all_sources
        self._sharing = _sharing(self._sources)
        self._inspecting = inspecting
        self._summed: dict[int, SummedRows] = {}  # by the source's position
        self._failures: dict[int, DataError] = {}

    def read(self, position: int, saved: Files | None, progress: Progress | None) -> SourceRows:
        """Return a source's rows. Its database is opened only if `saved` is None."""
        try:
            return self._read(position, saved, progress)
        except DataError as error:
            raise DataError(*(self._for_all_sharing(problem, position) for problem in error.problems)) from None

    def _for_all_sharing(self, problem: Problem, position: int) -> Problem:
        """Return the problem with answers that also change the sources which read other columns of the same rows."""

        def spread(change: Change) -> list[Change]:
            if change.key[:2] != ("data", position) or change.key[2:3] not in ROW_KEYS:
                return [change]
            return [replace(change, key=("data", at, *change.key[2:])) for at in self._sharing[position]]

        choices = [
            replace(choice, edit=tuple(each for change in choice.edit for each in spread(change)))
            for choice in problem.choices
        ]
        return Problem(problem.name, problem.place, choices, **problem.values) if choices else problem

    def _read(self, position: int, saved: Files | None, progress: Progress | None) -> SourceRows:
        if saved is not None:
            self._summed[position] = self._load(position, saved)
        elif position not in self._summed:
            self._fetch(position, progress or (lambda name, share: None))
        keys, summed = self._sources[position], self._summed[position]
        if keys.pivot:
            summed = summed.with_only(keys.pivot.values or "", PIVOT_VALUES)
        request = request_for(self._settings, position, keys)
        return settled([read_summed(summed, request)], position, request, self._settings.config)

    def _load(self, position: int, saved: Files) -> SummedRows:
        if not saved or not isinstance(saved[0], Path):
            raise DataError(Problem("file_not_given", self._settings.where("data", position)))
        return SummedRows.load(saved[0])

    def _fetch(self, position: int, progress: Progress) -> None:
        if position in self._failures:
            raise self._failures[position]
        keys, sharing = self._sources[position], self._sharing[position]
        request, name = request_for(self._settings, position, keys), source_name(keys.table, position)
        if headings := [pivot.values or "" for at in sharing if (pivot := self._sources[at].pivot)]:
            spend = next((heading for heading in headings if says(heading, "spend")), headings[0])
            metrics: dict[str, list[str]] = {heading: [] for heading in headings if heading != spend}
            request = replace(request, amounts={heading: heading for heading in headings}, metrics=metrics)

        def work(relation: "Relation") -> SummedRows:
            from reportgen.ingest.database.summing import sum_rows

            return sum_rows(relation, request, name)

        progress(name, 0)
        try:
            summed = ask_database(keys, self._settings.folder, self._settings.where("data", position), work)
        except DataError as error:
            self._failures |= dict.fromkeys(sharing, error)
            raise
        progress(name, 1)
        summed = (summed if self._inspecting else summed.without_filtered_money()).in_order()
        pa.default_memory_pool().release_unused()
        self._summed |= dict.fromkeys(sharing, summed)

    def to_save(self, sources: list[SourceRows], group: str | None) -> dict[int, SavedRows]:
        """Return the file from which `verify` can read each source again, with no other group's money or names."""
        by_position = {source.position: source for source in sources if source.keys.database}
        saved: dict[int, SavedRows] = {}
        for position, source in by_position.items():
            summed, name = self._summed[position], SUMMED_ROWS_FILE.format(position + 1)
            if summed.path:
                saved[position] = SavedRows(name, summed.path.read_bytes())
            elif position not in saved:
                sharing = self._sharing[position]
                if group is not None:
                    names = [name for at in sharing for name in _pivot_names(by_position[at])]
                    summed = summed.of_group(group, source.files[0].layout, names)
                saved |= dict.fromkeys(sharing, SavedRows(name, summed.to_parquet()))
        return saved


def _sharing(sources: list[Source]) -> list[list[int]]:
    """Return for each source the positions of those that one query serves, with its own among them."""
    own_keys: Any = {"pivot": {"values", "into"}, "fee": True, "scale": True}
    queries = [source.model_dump(exclude=own_keys) if source.pivot else at for at, source in enumerate(sources)]
    return [[at for at, other in enumerate(queries) if other == query] for query in queries]


def _pivot_names(source: SourceRows) -> list[str]:
    """Return the names and patterns that the config expects a pivot to hold."""
    gathered = source.keys.pivot.into if source.keys.pivot else {}
    patterns = [pattern for each in gathered.values() for pattern in each]
    return [*patterns, *map(str, source.keys.columns.values()), *source.columns]
