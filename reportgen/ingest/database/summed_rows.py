"""This module holds the rows that a database has summed. They are saved with the brief, since a database changes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from reportgen.config.names import fold, printable
from reportgen.ingest.exports.layout import Layout
from reportgen.ingest.readers.sheet import HEAD_ROWS, LINES_MENTIONED, RowBlock, Sheet, as_text
from reportgen.problems import DataError, Place, Problem
from reportgen.schema.ledger import SUMMED_ROWS_MARK, Fate
from reportgen.wording import say

ANOTHER_GROUP = "(another group)"
OPPOSITE = "key:opposite"  # filled for the payments among a statement's sales or costs
ROW_GROUP = 50_000  # rows that are written at a time


@dataclass(frozen=True)
class SummedRows:
    """`table` has a `fate`, a count of `rows`, a `sum:` and a `count:` for each number, and a text for each `key:`.

    A key is named by its position in `headings`, which are those of the database's table or query. To save memory,
    keys are dictionary arrays until they are saved.
    Without a pivot, `varies:` says for each amount whether the rows that were added up differ from one another.
    """

    name: str
    headings: list[str]
    table: pa.Table
    counts_days_in_utc: bool
    filter_values: dict[str, set[str]] = field(default_factory=dict)
    matched: set[tuple[str, str]] | None = None  # unknown once saved, since the filters were checked before that
    path: Path | None = None

    @classmethod
    def load(cls, path: Path) -> "SummedRows":
        try:
            table = pq.read_table(path)
            about = json.loads((table.schema.metadata or {})[SUMMED_ROWS_MARK])
            return cls(about["name"], about["headings"], table, about["counts_days_in_utc"], path=path)
        except (pa.ArrowException, OSError, KeyError, ValueError, TypeError):
            raise DataError(Problem("not_summed_rows", Place(path.name))) from None

    def to_parquet(self) -> bytes:
        about = {"name": self.name, "headings": self.headings, "counts_days_in_utc": self.counts_days_in_utc}
        file = pa.BufferOutputStream()
        schema = _with_plain_keys(self.table[:0]).schema.with_metadata({SUMMED_ROWS_MARK: json.dumps(about)})
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            for start in range(0, len(self.table), ROW_GROUP):
                writer.write_table(_with_plain_keys(self.table[start : start + ROW_GROUP]).combine_chunks())
        return file.getvalue().to_pybytes()

    def in_order(self) -> "SummedRows":
        """Return the rows by date and name, so that the same data always gives the same file."""
        keys = [self.table[name].combine_chunks() for name in self.table.column_names if name.startswith("key:")]
        ranks = [pc.rank(key.dictionary).to_numpy().astype(np.int32)[key.indices] for key in keys]
        table = self.table.take(np.lexsort([self.table["fate"], *reversed(ranks)]))
        # A number with no blanks has a count that equals the rows, so the two can share their memory.
        counts = [name for name in table.column_names if name.startswith("count:") and table[name] == table["rows"]]
        columns = {name: table["rows" if name in counts else name] for name in table.column_names}
        return replace(self, table=pa.table(columns))

    def without_filtered_money(self) -> "SummedRows":
        """Return the rows with nothing left of the filtered ones but their days."""
        is_ours = pa.array(self.table["fate"].to_numpy() != Fate.FILTERED)
        if not is_ours.false_count:
            return self
        columns = {
            name: pc.if_else(is_ours, column, pa.scalar(0, column.type)) if _is_figure(name) else column
            for name, column in zip(self.table.column_names, self.table.columns, strict=True)
        }
        return replace(self, table=pa.table(columns))

    def of_group(self, group: str, layout: Layout, pivot_names: list[str]) -> "SummedRows":
        """Return one group's rows. Of the other groups only the days remain, which show what dates the source covers.

        `pivot_names` come from the config. They stand in for the others' names, so that a channel is still found.
        """
        groups = self.table[f"key:{layout.group}"]
        spellings = [name for name in groups.unique().to_pylist() if fold(name) == group]
        is_own = pc.is_in(groups, pa.array(spellings, pa.string()))
        dated_by = [f"key:{at}" for at in dict.fromkeys((*layout.date_parts, layout.until)) if at is not None]
        days = self.table.filter(pc.invert(is_own)).group_by(["fate", *dated_by], use_threads=False).aggregate([])
        others = days.to_pylist()
        if counted := next((row for row in others if row["fate"] == Fate.COUNTED), None):
            others += [counted | {f"key:{layout.pivot}": name} for name in pivot_names]
        blank = {name: 0 if _is_figure(name) else "" for name in self.table.column_names}
        blank |= {f"key:{layout.group}": ANOTHER_GROUP, f"key:{layout.pivot}": ANOTHER_GROUP}
        own = _with_plain_keys(self.table.filter(is_own))
        others_table = pa.Table.from_pylist([blank | row for row in others], own.schema)
        return replace(self, table=pa.concat_tables([own, others_table]))


def _with_plain_keys(table: pa.Table) -> pa.Table:
    """Return the table with its keys as text. A dictionary would keep the names of rows that were taken out."""
    fields = (each.with_type(pa.string()) if each.name.startswith("key:") else each for each in table.schema)
    return table.cast(pa.schema(fields))


def _is_figure(column: str) -> bool:
    return column.startswith(("rows", "sum:", "count:", "varies:"))


class TableSheet(Sheet):
    """This class presents a database's table as a sheet. Its rows have no numbers, so a message names their days."""

    line_word = "row"

    def __init__(self, name: str, headings: list[str], summed: pa.Table | None = None) -> None:
        self.name = printable(name)
        self.file = Place(self.name, sheet="")
        self.head = [headings]
        self._summed = summed if summed is not None else pa.table({})
        self.check_width(len(headings))
        self.head += map(list, zip_longest(*map(self._first_values, range(len(headings))), fillvalue=""))

    def _first_values(self, at: int) -> list[str]:
        """Return some of a key's values, by which a column of currencies or statuses is known under any heading."""
        if f"key:{at}" not in self._summed.column_names:
            return []
        return [text for text in self._summed[f"key:{at}"].unique()[:HEAD_ROWS].to_pylist() if text]

    def batches(self, header: int, used: Sequence[int]) -> Iterator[RowBlock]:
        summed = self._summed
        keys = {name: as_text(summed[name].combine_chunks()) for name in summed.column_names if name.startswith("key:")}
        blank = pa.repeat("", len(summed))
        yield RowBlock(np.arange(len(summed)) + 1, [keys.get(f"key:{at}", blank) for at in range(len(self.head[0]))])

    def place(self, line: int) -> Place:
        return replace(self.file, file=f"{self.name}, {self.mention([line])}")

    def mention(self, lines: Sequence[int] | NDArray[np.int64]) -> str:
        days = self._summed.column(1)  # the date is the first key
        named = list(dict.fromkeys(printable(days[int(line) - 1].as_py()) for line in lines[:LINES_MENTIONED]))
        return say("ledger.lines.of_days", days=", ".join(named)) if any(named) else say("ledger.lines.undated")
