"""One pass over a file. Ordinary rows are tallied as they go by; the few odd ones are kept whole, to be explained."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import reduce
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.ingest.exports.columns import NumberReader, Numbers, holds_numbers
from reportgen.ingest.exports.layout import Layout
from reportgen.ingest.exports.order_lines import OrderLines
from reportgen.ingest.exports.repeats import RowPrints
from reportgen.ingest.exports.row_keys import Fault, RowKeys, total_labels
from reportgen.ingest.exports.tallies import Tallies
from reportgen.ingest.exports.total_words import totals_in
from reportgen.ingest.readers.sheet import Progress, RowBlock, as_text
from reportgen.schema.ledger import Fate

MOST_ODD_ROWS = 20_000
MOST_UNDATED_ROWS = 1_000_000
MOST_TALLIES = 3_000_000
MERGE_EVERY = 500_000  # tallies
READ_AHEAD = 4  # batches

Step = TypeVar("Step")


@dataclass(frozen=True)
class OddRow:
    line: int
    cells: list[str]
    values: dict[str, float]  # NaN where blank or unreadable
    faults: list[Fault]
    kept: bool
    after_gap: bool  # an empty row comes between it and the data above


class Scan:
    """`tallies` has the keys of RowKeys, and `label`. In a file of one batch, each tally is one row.

    `duplicates` are lines to pass over. Without `sample`, every row of a long file is fingerprinted.
    """

    def __init__(
        self,
        layout: Layout,
        locale: str | None,
        progress: Progress | None,
        duplicates: Array | None = None,
        sample: bool = True,
    ) -> None:
        self.layout = layout
        self.numbers = NumberReader(layout, locale)
        self.keys = RowKeys(layout, locale)
        self.prints = RowPrints([at for at, heading in enumerate(layout.headings) if heading], sample)
        self.numeric: dict[str, int] = {}
        self.odd: list[OddRow] = []
        self.totals: defaultdict[str, float] = defaultdict(float)  # of every cell that is a number, by amount
        self.duplicated: defaultdict[str, float] = defaultdict(float)
        self.further_lines = 0
        self._duplicates = duplicates
        self._orders = OrderLines(layout)
        self._parts: list[Tallies] = []
        self._merges = False
        self._is_first = True
        self._last_ordinary = self._last_empty = 0
        batches = _read_ahead(layout.sheet.batches(layout.header, layout.used))
        for batch, fates, numbers in _read_ahead(map(self._read, batches)):
            self._take(batch, fates, numbers)
            if progress:
                progress(layout.sheet.name, batch.share_read)
            if len(self.odd) >= MOST_ODD_ROWS:
                break
        self.tallies = self._merged(Tallies.joined(self._parts)).frame() if self._parts else pd.DataFrame()

    @property
    def amounts(self) -> list[str]:
        """Return the names of the columns by which totals and repeats are recognised."""
        return list(self.layout.amounts) or list(self.numeric)

    def _read(self, batch: RowBlock) -> tuple[RowBlock, Array, dict[str, Numbers]]:
        """Return the block, the fate that the filters give each of its rows, and its numbers by name."""
        layout = self.layout
        if self._is_first:
            controls = {name: at for name, at in layout.controls.items() if holds_numbers(batch.columns[at])}
            self.numeric = layout.amounts | controls
            self._merges = layout.date is not None and batch.share_read < 1 and bool(self.numeric)
            self._is_first = False
        fates = self.keys.fates(batch)
        kept = fates == Fate.COUNTED.value
        numbers = {
            name: self.numbers.read(batch, at, name in layout.controls, kept) for name, at in self.numeric.items()
        }
        return self.keys.with_whole_dates(batch), fates, numbers

    def _take(self, batch: RowBlock, fates: Array, numbers: dict[str, Numbers]) -> None:
        layout = self.layout
        kept = fates == Fate.COUNTED.value
        categories = {name: at for name, at in layout.controls.items() if name not in self.numeric}
        keys, faults = self.keys.of(batch, fates, categories)
        values = {name: read.values for name, read in numbers.items()}
        faults |= {(self.numeric[name], "number"): read.unreadable & kept for name, read in numbers.items()}
        if batch.overflow:
            faults[None, "overflow"] = np.isin(batch.lines, list(batch.overflow))
        for name in layout.amounts:
            self.totals[name] += _sum(values[name])

        ordinary = self._ordinary(batch, values, faults, kept)
        if self._duplicates is not None:
            repeated = np.isin(batch.lines, self._duplicates)
            ordinary &= ~repeated
            for name in layout.amounts:
                self.duplicated[name] += _sum(values[name][repeated])
        elif layout.amounts:
            self.prints.take(batch, ordinary & kept, reduce(np.add, (_zeroed(values[name]) for name in layout.amounts)))

        texts = [
            column
            for at, column in enumerate(batch.columns)
            if at not in (layout.date, *self.numeric.values()) and pa.types.is_string(column.type)
        ]
        lines = batch.lines
        if not ordinary.all():
            keys = {name: column.filter(ordinary) for name, column in keys.items()}
            values = {name: column[ordinary] for name, column in values.items()}
            texts = [column.filter(ordinary) for column in texts]
            lines = lines[ordinary]
        self._store(self._labelled(Tallies.of_rows(keys, lines, values), texts))

    def _ordinary(self, batch: RowBlock, values: dict[str, Array], faults: dict[Fault, Array], kept: Array) -> Array:
        """Return which rows are data. Odd rows are saved to be explained later, and empty ones are passed over."""
        blank = {name: np.isnan(column) for name, column in values.items()}
        no_figures = reduce(np.logical_and, blank.values(), np.ones_like(kept))
        empty = self._empty(batch, no_figures)
        further = np.zeros_like(kept)
        if self.layout.amounts:
            no_amounts = (blank[name] & ~faults[at, "number"] for name, at in self.layout.amounts.items())
            further = self._orders.further(batch, reduce(np.logical_and, no_amounts))
            self.further_lines += int(np.count_nonzero(further & kept))
        odd = reduce(np.logical_or, faults.values(), no_figures & (self.layout.date is None)) & ~empty & ~further
        if not odd.any() and not empty.any():
            self._last_ordinary = batch.lines[-1]
            return ~further

        last_ordinary = np.maximum.accumulate(np.where(odd | empty, self._last_ordinary, batch.lines))
        last_empty = np.maximum.accumulate(np.where(empty, batch.lines, self._last_empty))
        for row in np.flatnonzero(odd)[:MOST_ODD_ROWS].tolist():
            figures = {name: float(column[row]) for name, column in values.items()}
            found = [fault for fault, rows in faults.items() if rows[row]]
            after_gap = bool(last_empty[row] > last_ordinary[row])
            self.odd.append(OddRow(int(batch.lines[row]), batch.cells(row), figures, found, bool(kept[row]), after_gap))
        self._last_ordinary = last_ordinary[-1]
        self._last_empty = last_empty[-1]
        return ~odd & ~empty & ~further

    def _empty(self, batch: RowBlock, no_figures: Array) -> Array:
        empty = no_figures.copy()
        if empty.any():
            empty &= ~np.isin(batch.lines, list(batch.overflow))
            for column in batch.columns:
                empty[empty] = pc.binary_length(pc.utf8_trim_whitespace(as_text(column.filter(empty)))).to_numpy() == 0
        return empty

    def _labelled(self, rows: Tallies, texts: list[pa.Array]) -> Tallies:
        """A total is the first, last or largest row of its date, so a long file is searched only if one has a label."""

        def with_labels(tallies: Tallies, columns: list[pa.Array]) -> Tallies:
            labels = total_labels(columns, len(tallies), anywhere=self.layout.date is None)
            return replace(tallies, keys={**tallies.keys, "label": labels})

        if self._merges and texts:
            merged = self._merged(rows)
            places = pa.array(
                np.searchsorted(rows.figure("line"), np.r_[merged.figure("line"), merged.figure("last_line")])
            )
            if not totals_in(pa.concat_arrays([column.take(places) for column in texts]), anywhere=False):
                return with_labels(merged, [])
        return self._merged(with_labels(rows, texts))

    def _store(self, tallies: Tallies) -> None:
        self._parts.append(tallies)
        if sum(map(len, self._parts[1:])) > MERGE_EVERY + len(self._parts[0]):
            self._parts = [self._merged(Tallies.joined(self._parts))]
        if self.layout.date is None and sum(map(len, self._parts)) > MOST_UNDATED_ROWS:
            raise self.layout.sheet.refuse("file_too_large.undated", most=MOST_UNDATED_ROWS)
        if len(self._parts[0]) > 2 * MOST_TALLIES:  # each mix keeps its largest row apart
            raise self.layout.sheet.refuse("file_too_large.tallies", most=MOST_TALLIES)

    def _merged(self, tallies: Tallies) -> Tallies:
        return tallies.merged(self.amounts) if self._merges else tallies


def _zeroed(values: Array) -> Array:
    blank = np.isnan(values)
    return np.where(blank, 0, values) if blank.any() else values


def _sum(values: Array) -> float:
    return float(_zeroed(values).sum())


def _read_ahead(batches: Iterator[Step]) -> Iterator[Step]:
    """Arrow lets go of the interpreter lock, so the next batches are parsed and read while this one is tallied."""
    reader = ThreadPoolExecutor(1)
    try:
        coming = [reader.submit(next, batches, None) for _ in range(READ_AHEAD)]
        while (batch := coming.pop(0).result()) is not None:
            coming.append(reader.submit(next, batches, None))
            yield batch
    finally:
        reader.shutdown(cancel_futures=True)
