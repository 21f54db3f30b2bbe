"""One pass over a file. Ordinary rows are tallied as they go by; the few odd ones are kept whole, to be explained."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.names import fold
from reportgen.data.columns import NumberReader, Numbers, holds_numbers
from reportgen.data.dates import TIME_OF_DAY, readings_of
from reportgen.data.layout import Layout
from reportgen.data.sheets.base import Batch, Progress, as_text
from reportgen.data.tallies import Tallies
from reportgen.data.total_words import IS_TOTAL, totals_in

MOST_ODD_ROWS = 20_000
MOST_UNDATED_ROWS = 1_000_000
MOST_TALLIES = 3_000_000
MERGE_EVERY = 500_000  # tallies

Fault = tuple[int | None, str]  # the column, and the kind: date, number, name or overflow


@dataclass(frozen=True)
class OddRow:
    line: int
    cells: list[str]
    values: dict[str, float]  # NaN where blank or unreadable
    faults: list[Fault]
    kept: bool
    after_gap: bool  # an empty row comes between it and the data above


class Scan:
    """`tallies` is keyed by date, group, name (a pivot's), label, kept (by `where`) and text: for each category."""

    def __init__(self, layout: Layout, locale: str | None, progress: Progress | None) -> None:
        self.layout, self.locale = layout, locale
        self.numbers = NumberReader(layout, locale)
        self.numeric: dict[str, int] = {}
        self.odd: list[OddRow] = []
        self.seen: dict[int, set[str]] = {at: set() for at in layout.where}
        self.currency_codes: set[str] = set()
        self._parts: list[Tallies] = []
        self._last_ordinary = self._last_empty = 0
        for batch in _read_ahead(layout.sheet.batches(layout.header, layout.used)):
            self._take(batch)
            if progress:
                progress(layout.sheet.name, batch.share_read)
            if len(self.odd) >= MOST_ODD_ROWS:
                break
        self.tallies: pd.DataFrame = (
            self._merged(Tallies.joined(self._parts)).frame() if self._parts else pd.DataFrame()
        )

    def _take(self, batch: Batch) -> None:
        layout = self.layout
        if not self._parts:
            controls = {name: at for name, at in layout.controls.items() if holds_numbers(batch.columns[at])}
            self.numeric = layout.amounts | controls
        numbers = {name: self.numbers.read(batch, at, name in layout.controls) for name, at in self.numeric.items()}
        kept = self._kept(batch)
        keys, faults = self._keys(batch, kept)
        faults |= {(self.numeric[name], "number"): read.unreadable & kept for name, read in numbers.items()}
        if batch.overflow:
            faults[None, "overflow"] = np.isin(batch.lines, list(batch.overflow))

        no_figures = reduce(np.logical_and, (np.isnan(read.values) for read in numbers.values()), np.ones_like(kept))
        empty = self._empty(batch, no_figures)
        odd = reduce(np.logical_or, faults.values(), no_figures & (layout.date is None)) & ~empty
        ordinary = ~odd & ~empty
        self._keep_odd(batch, odd, empty, numbers, faults, kept)
        if layout.currency is not None:
            codes = as_text(batch.columns[layout.currency]).filter(ordinary & kept).unique().to_pylist()
            self.currency_codes |= {code.strip().upper() for code in codes if code.strip().isalpha()}

        lines, values = batch.lines, {name: read.values for name, read in numbers.items()}
        if not ordinary.all():
            keys = {name: column.filter(ordinary) for name, column in keys.items()}
            lines, values = lines[ordinary], {name: column[ordinary] for name, column in values.items()}
        self._store(Tallies.of_rows(keys, lines, values))

    def _kept(self, batch: Batch) -> Array:
        kept = np.ones(len(batch.lines), bool)
        for at, values in self.layout.where.items():
            column = as_text(batch.columns[at]).dictionary_encode()
            kept &= _each_distinct(column, partial(_is_among, set(map(fold, values))))
            if len(self.seen[at]) < 50:
                self.seen[at].update(column.dictionary[:50].to_pylist())
        return kept

    def _keys(self, batch: Batch, kept: Array) -> tuple[dict[str, pa.Array], dict[Fault, Array]]:
        layout, faults = self.layout, dict[Fault, Array]()
        keys = {"kept": pa.DictionaryArray.from_arrays(kept.view(np.int8), [False, True], safe=False)}
        keys["label"] = self._labels(batch)
        if layout.date is not None:
            days = as_text(batch.columns[layout.date])
            if any(":" in text for text in days[:8].to_pylist()):
                days = pc.replace_substring_regex(days, TIME_OF_DAY, "")
            keys["date"] = days.dictionary_encode()
            faults[layout.date, "date"] = _each_distinct(keys["date"], lambda text: not readings_of(text, self.locale))
        categories = {f"text:{name}": at for name, at in layout.controls.items() if name not in self.numeric}
        for key, at in {"group": layout.group, "name": layout.pivot, **categories}.items():
            if at is not None:
                keys[key] = pc.utf8_trim_whitespace(as_text(batch.columns[at])).dictionary_encode()
                if key not in categories:
                    faults[at, "name"] = _each_distinct(keys[key], lambda text: not text) & kept
        return keys, faults

    def _labels(self, batch: Batch) -> pa.Array:
        """Each row's cell that speaks of a total, or nothing. An outright label wins over a mention."""
        codes, labels = np.zeros(len(batch.lines), np.int32), [""]
        found = [
            (bool(IS_TOTAL.fullmatch(text)), at, text)
            for at, column in enumerate(batch.columns)
            if at not in (self.layout.date, *self.numeric.values()) and pa.types.is_string(column.type)
            for text in totals_in(column, anywhere=self.layout.date is None)
        ]
        for outright, at in sorted({entry[:2] for entry in found}):
            texts = [text for *where, text in found if where == [outright, at]]
            places = pc.index_in(batch.columns[at], pa.array(texts)).fill_null(-1).to_numpy()
            codes, labels = np.where(places >= 0, places + len(labels), codes), labels + texts
        return pa.DictionaryArray.from_arrays(codes.astype(np.int32, copy=False), labels, safe=False)

    def _empty(self, batch: Batch, no_figures: Array) -> Array:
        empty = no_figures.copy()
        if empty.any():
            empty &= ~np.isin(batch.lines, list(batch.overflow))
            for column in batch.columns:
                empty[empty] = pc.binary_length(pc.utf8_trim_whitespace(as_text(column.filter(empty)))).to_numpy() == 0
        return empty

    def _keep_odd(
        self,
        batch: Batch,
        odd: Array,
        empty: Array,
        numbers: dict[str, Numbers],
        faults: dict[Fault, Array],
        kept: Array,
    ) -> None:
        if not odd.any() and not empty.any():
            self._last_ordinary = batch.lines[-1]
            return
        last_ordinary = np.maximum.accumulate(np.where(odd | empty, self._last_ordinary, batch.lines))
        last_empty = np.maximum.accumulate(np.where(empty, batch.lines, self._last_empty))
        for row in np.flatnonzero(odd)[:MOST_ODD_ROWS].tolist():
            values = {name: float(read.values[row]) for name, read in numbers.items()}
            found = [fault for fault, rows in faults.items() if rows[row]]
            after_gap = bool(last_empty[row] > last_ordinary[row])
            self.odd.append(OddRow(int(batch.lines[row]), batch.cells(row), values, found, bool(kept[row]), after_gap))
        self._last_ordinary, self._last_empty = last_ordinary[-1], last_empty[-1]

    def _store(self, rows: Tallies) -> None:
        self._parts.append(self._merged(rows))
        if sum(map(len, self._parts[1:])) > MERGE_EVERY + len(self._parts[0]):
            self._parts = [self._merged(Tallies.joined(self._parts))]
        if self.layout.date is None and sum(map(len, self._parts)) > MOST_UNDATED_ROWS:
            raise self.layout.sheet.refuse(
                f"It has over {MOST_UNDATED_ROWS:,} rows.", "Set `date` and `grain` to sum them."
            )
        if len(self._parts[0]) > MOST_TALLIES:
            found = f"It has over {MOST_TALLIES:,} different mixes of date, group and category."
            raise self.layout.sheet.refuse(found, "Check that no ID column is named in `controls` or `by`.")

    def _merged(self, tallies: Tallies) -> Tallies:
        return tallies if self.layout.date is None else tallies.merged()


def _is_among(folded: set[str], text: str) -> bool:
    return fold(text) in folded


def _each_distinct(column: pa.DictionaryArray, test: Callable[[str], bool]) -> Array:
    results = np.array([test(text) for text in column.dictionary.to_pylist()], bool)
    return results[column.indices.to_numpy()] if results.any() else np.zeros(len(column), bool)


def _read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Arrow lets go of the interpreter lock, so the next batches are parsed while this one is tallied."""
    reader = ThreadPoolExecutor(1)
    try:
        coming = [reader.submit(next, batches, None) for _ in range(4)]
        while (batch := coming.pop(0).result()) is not None:
            coming.append(reader.submit(next, batches, None))
            yield batch
    finally:
        reader.shutdown(cancel_futures=True)
