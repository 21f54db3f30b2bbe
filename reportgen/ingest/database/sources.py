"""This module reads a config's database sources, from their databases or from the rows that a build saved."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reportgen.config.database import source_name
from reportgen.config.headings import says
from reportgen.config.load import Settings
from reportgen.ingest.database.summed_rows import SummedRows
from reportgen.ingest.database.tallies import for_one_pivot, read_summed
from reportgen.ingest.exports.files import FileRows
from reportgen.ingest.exports.layout import Request
from reportgen.ingest.memory import release_memory
from reportgen.ingest.readers.sheet import Progress
from reportgen.ingest.sources.read_source import Files, request_for, settled
from reportgen.ingest.sources.same_rows import sources_by_rows
from reportgen.ingest.sources.source_rows import SourceRows
from reportgen.problems import DataError, Problem
from reportgen.schema.ledger import SUMMED_ROWS_FILE


class SavedRows(NamedTuple):
    name: str
    content: bytes


class DatabaseSources:
    """This class reads the database sources. With `inspecting`, filtered rows' money is kept for the ledger.

    Sources that pivot different columns of the same rows share one query and one saved file.
    """

    def __init__(self, settings: Settings, inspecting: bool) -> None:
        self._settings = settings
        self._sources = settings.config.all_sources
        self._sharing = sources_by_rows(self._sources)
        self._inspecting = inspecting
        self._summed: dict[int, SummedRows] = {}  # by the source's position
        self._rows: dict[int, FileRows] = {}
        self._failures: dict[int, DataError] = {}

    def read(self, position: int, saved: Files | None, progress: Progress | None) -> SourceRows:
        """Return a source's rows. Its database is opened only if `saved` is None."""
        if position in self._failures:
            raise self._failures[position]
        if saved is not None:
            self._load(position, saved)
        elif position not in self._rows:
            self._fetch(position, progress or (lambda name, share: None))
        request = request_for(self._settings, position, self._sources[position])
        rows = for_one_pivot(self._rows[position], request) if request.pivot else self._rows[position]
        source = settled([rows], position, request, self._settings.config)
        release_memory()
        return source

    def _load(self, position: int, saved: Files) -> None:
        """Read a source's saved rows. Its address is unknown here, so only the file shows which sources share them."""
        if not saved or not isinstance(saved[0], Path):
            raise DataError(Problem("file_not_given", self._settings.where("data", position)))
        if position in self._summed and self._summed[position].path == saved[0]:
            return
        summed, sharing = SummedRows.load(saved[0]), self._sharing[position]
        held = [at for at in sharing if f"sum:{self._pivoted(at)}" in summed.table.column_names]
        self._keep(summed, sorted({position, *held}))

    def _fetch(self, position: int, progress: Progress) -> None:
        from reportgen.ingest.database.relation import with_relation  # a check of saved rows needs no SQLAlchemy
        from reportgen.ingest.database.summing import sum_rows

        keys, sharing = self._sources[position], self._sharing[position]
        name = source_name(keys.table, position)
        work = partial(sum_rows, request=self._shared_request(sharing), name=name)
        progress(name, 0)
        try:
            summed = with_relation(keys, self._settings.folder, self._settings.where("data", position), work)
            progress(name, 1)
            release_memory()
            summed = (summed if self._inspecting else summed.without_filtered_money()).in_order()
            self._keep(summed, sharing)
        except DataError as error:
            self._failures |= dict.fromkeys(sharing, error)
            raise

    def _keep(self, summed: SummedRows, positions: list[int]) -> None:
        release_memory()
        self._rows |= dict.fromkeys(positions, read_summed(summed, self._shared_request(positions)))
        self._summed |= dict.fromkeys(positions, summed)

    def _pivoted(self, position: int) -> str:
        """Return the heading of the amounts that a source pivots, or an empty text if it has no pivot."""
        pivot = self._sources[position].pivot
        return (pivot and pivot.values) or ""

    def _shared_request(self, positions: list[int]) -> Request:
        """Return what these sources ask of their one query, with each pivot's amounts under their heading."""
        request = request_for(self._settings, positions[0], self._sources[positions[0]])
        if not request.pivot:
            return request
        headings = list(map(self._pivoted, positions))
        spend = next((heading for heading in headings if says(heading, "spend")), headings[0])
        metrics: dict[str, list[str]] = {heading: [] for heading in headings if heading != spend}
        return replace(request, amounts={heading: heading for heading in headings}, metrics=metrics)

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
        release_memory()
        return saved


def _pivot_names(source: SourceRows) -> list[str]:
    """Return the names and patterns that the config expects a pivot to hold."""
    gathered = source.keys.pivot.into if source.keys.pivot else {}
    patterns = [pattern for each in gathered.values() for pattern in each]
    return [*patterns, *map(str, source.keys.columns.values()), *source.columns]
