"""This module reads a config's database sources, from their databases or from the rows that a build saved."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from reportgen.config.database import source_name
from reportgen.config.load import Settings
from reportgen.config.sources import Source
from reportgen.ingest.database.summed_rows import SummedRows
from reportgen.ingest.database.tallies import read_summed
from reportgen.ingest.exports.tallies import PIVOT_VALUES
from reportgen.ingest.readers.sheet import Progress
from reportgen.ingest.sources.read_source import Files, request_for, settled
from reportgen.ingest.sources.source_rows import SourceRows
from reportgen.problems import DataError, Place, Problem

if TYPE_CHECKING:
    from reportgen.ingest.database.relation import Relation

Result = TypeVar("Result")


def ask_database(keys: Source, folder: Path, place: Place, work: Callable[["Relation"], Result]) -> Result:
    """Return what `work` makes of a source's table. SQLAlchemy is optional, so nothing else may import it."""
    try:
        from reportgen.ingest.database.relation import with_relation
    except ModuleNotFoundError:
        raise DataError(Problem("database_driver_missing", place)) from None
    return with_relation(keys, folder, place, work)


class DatabaseSources:
    """With `inspecting`, the money of filtered rows is kept for the ledger, as in SourceSet."""

    def __init__(self, settings: Settings, inspecting: bool) -> None:
        self._settings = settings
        self._sources = settings.config.all_sources
        self._inspecting = inspecting
        self._summed: dict[int, SummedRows] = {}  # by the source's position
        self._failures: dict[int, DataError] = {}

    def read(self, position: int, saved: Files | None, progress: Progress | None) -> SourceRows:
        """Return a source's rows. Its database is opened only if `saved` is None."""
        if saved is not None:
            self._summed[position] = self._load(position, saved)
        elif position not in self._summed:
            self._fetch(position, progress or (lambda name, share: None))
        request = request_for(self._settings, position, self._sources[position])
        return settled([read_summed(self._summed[position], request)], position, request, self._settings.config)

    def _load(self, position: int, saved: Files) -> SummedRows:
        if not saved or not isinstance(saved[0], Path):
            raise DataError(Problem("file_not_given", self._settings.where("data", position)))
        return SummedRows.load(saved[0])

    def _fetch(self, position: int, progress: Progress) -> None:
        """Sum a source, and with it those that pivot other columns of the same rows, so that one query serves all."""
        if position in self._failures:
            raise self._failures[position]
        keys = self._sources[position]
        request, name = request_for(self._settings, position, keys), source_name(keys.table, position)
        alike = {
            at: each.pivot.values or "" for at, each in enumerate(self._sources) if each.pivot and _alike(each, keys)
        }
        if alike:
            request = replace(request, amounts={heading: heading for heading in alike.values()}, metrics={})

        def work(relation: "Relation") -> SummedRows:
            from reportgen.ingest.database.summing import sum_rows

            return sum_rows(relation, request, name)

        progress(name, 0)
        try:
            summed = ask_database(keys, self._settings.folder, self._settings.where("data", position), work)
        except DataError as error:
            self._failures |= dict.fromkeys(alike, error)
            raise
        progress(name, 1)
        summed = summed if self._inspecting else summed.without_filtered_money()
        own = {at: summed.with_only({heading: PIVOT_VALUES}) for at, heading in alike.items()}
        self._summed |= own or {position: summed}

    def to_save(self, source: SourceRows, group: str | None) -> bytes:
        """Return the file from which `verify` can read this source again, with no other group's money or names."""
        summed = self._summed[source.position]
        if summed.path:
            return summed.path.read_bytes()
        if group is not None:
            pivot = source.keys.pivot
            patterns = [pattern for each in pivot.into.values() for pattern in each] if pivot else []
            names = [*patterns, *map(str, source.keys.columns.values()), *source.columns] if pivot else []
            summed = summed.of_group(group, source.files[0].layout, names)
        return summed.to_parquet()


def _alike(one: Source, other: Source) -> bool:
    """Return whether two sources pivot the same rows by the same names."""
    keys = [each.model_dump(exclude={"pivot": {"values", "into"}, "fee": True, "scale": True}) for each in (one, other)]
    return keys[0] == keys[1]
