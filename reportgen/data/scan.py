"""One pass over a file. Ordinary rows are summed as they go by; the few odd ones are kept whole, to be explained."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.config.names import fold
from reportgen.data.columns import NumberReader, Numbers, holds_numbers
from reportgen.data.dates import TIME_OF_DAY, readings_of
from reportgen.data.layout import Layout
from reportgen.data.sheets.base import Batch, Progress, as_text

MOST_ODD_ROWS = 20_000
MOST_UNDATED_ROWS = 1_000_000
MOST_TALLIES = 3_000_000
TOTAL_WORDS = (
    "(grand ?|sub-?|gesamt|zwischen)?(totals?|sum|summe)|gesamt|gesamtergebnis|insgesamt|totale|totaal|totalt|totaux|"
    "totales|somme|suma|razem|итого|всего|合計|总计|合计|합계|average|mean|avg"
)
MENTIONS_TOTAL = rf"(?i)(^|[^\pL\pN])({TOTAL_WORDS})($|[^\pL\pN])"
NO_LINE = np.iinfo(np.int64).max
# How each kind of tally column merges. The others (date, group, name, label, kept, edge, text:...) are the keys.
MERGES = {
    "rows": "sum",
    "line": "min",
    "last_line": "max",
    "sum": "sum",
    "count": "sum",
    "nonzero": "sum",
    "blank": "min",
}


@dataclass(frozen=True)
class OddRow:
    line: int
    cells: list[str]
    values: dict[str, float]  # NaN where blank or unreadable
    faults: list[tuple[int | None, str]]  # (column, kind): date, number, name or overflow
    kept: bool
    after_gap: bool  # an empty row comes between it and the data above


class Scan:
    """`tallies` has a row per distinct date, group and label. The first and last rows stay apart, as `edge`."""

    def __init__(self, layout: Layout, locale: str | None, progress: Progress | None) -> None:
        self.layout, self.locale = layout, locale
        self.numbers = NumberReader(layout, locale)
        self.numeric: dict[str, int] = {}
        self.odd: list[OddRow] = []
        self.seen: dict[int, set[str]] = {at: set() for at in layout.where}
        self.currency_codes: set[str] = set()
        self._worded: list[int] = []
        self._parts: list[pa.Table] = []
        self._last_ordinary = self._last_empty = 0
        self._merge_at = 500_000
        for batch in _read_ahead(layout.sheet.batches(layout.header, layout.used)):
            self._take(batch)
            if progress:
                progress(layout.sheet.name, batch.share_read)
            if len(self.odd) >= MOST_ODD_ROWS:
                break
        self.tallies: pd.DataFrame = self._merged(self._parts).to_pandas() if self._parts else pd.DataFrame()

    def _take(self, batch: Batch) -> None:
        layout = self.layout
        if not self._parts:
            self._learn_columns(batch)
        numbers = {name: self.numbers.read(batch, at, name in layout.controls) for name, at in self.numeric.items()}
        keys, faults = self._keys(batch)
        faults += [(self.numeric[name], "number", read.unreadable & keys["kept"]) for name, read in numbers.items()]
        faults.append((None, "overflow", np.isin(batch.lines, list(batch.overflow))))

        empty = self._empty(batch, numbers)
        odd = np.any([rows for _, _, rows in faults], axis=0) & ~empty
        if layout.date is None:
            odd |= np.all([np.isnan(read.values) for read in numbers.values()], axis=0) & ~empty
        ordinary = ~odd & ~empty
        last_ordinary = np.maximum.accumulate(np.where(ordinary, batch.lines, self._last_ordinary))
        last_empty = np.maximum.accumulate(np.where(empty, batch.lines, self._last_empty))
        for row in np.flatnonzero(odd)[:MOST_ODD_ROWS].tolist():
            values = {name: float(read.values[row]) for name, read in numbers.items()}
            found = [(at, kind) for at, kind, rows in faults if rows[row]]
            after_gap = bool(last_empty[row] > last_ordinary[row])
            self.odd.append(
                OddRow(int(batch.lines[row]), batch.cells(row), values, found, keys["kept"][row], after_gap)
            )
        self._last_ordinary, self._last_empty = last_ordinary[-1], last_empty[-1]

        if layout.currency is not None:
            codes = as_text(batch.columns[layout.currency]).filter(ordinary & keys["kept"]).unique().to_pylist()
            self.currency_codes |= {code.strip().upper() for code in codes if code.strip().isalpha()}
        self._tally(batch, keys, numbers, ordinary)

    def _learn_columns(self, batch: Batch) -> None:
        layout = self.layout
        self.numeric = layout.amounts | {n: at for n, at in layout.controls.items() if holds_numbers(batch.columns[at])}
        self._worded = [
            at
            for at, column in enumerate(batch.columns)
            if at not in (layout.date, *self.numeric.values())
            and pa.types.is_string(column.type)
            and pc.any(pc.match_substring_regex(column, r"\pL\pL")).as_py()
        ]

    def _keys(self, batch: Batch) -> tuple[dict[str, Any], list[tuple[int | None, str, NDArray[np.bool_]]]]:
        layout, faults = self.layout, list[tuple[int | None, str, NDArray[np.bool_]]]()
        kept = np.ones(len(batch.lines), bool)
        for at, values in layout.where.items():
            column, wanted = as_text(batch.columns[at]), set(map(fold, values))
            kept &= _each_distinct(column, lambda text, wanted=wanted: fold(text) in wanted)  # type: ignore[misc]
            if len(self.seen[at]) < 50:
                self.seen[at].update(column.unique()[:50].to_pylist())
        keys: dict[str, Any] = {"kept": kept, "label": self._labels(batch)}
        if layout.date is not None:
            days = as_text(batch.columns[layout.date])
            if pc.any(pc.match_substring(days[:100], ":")).as_py():
                days = pc.replace_substring_regex(days, TIME_OF_DAY, "")
            keys["date"] = days
            faults.append((layout.date, "date", _each_distinct(days, lambda text: not readings_of(text, self.locale))))
        for key, place in (("group", layout.group), ("name", layout.pivot)):
            if place is not None:
                keys[key] = pc.utf8_trim_whitespace(as_text(batch.columns[place]))
                faults.append((place, "name", (pc.binary_length(keys[key]).to_numpy() == 0) & kept))
        for name, at in layout.controls.items():
            if name not in self.numeric:
                keys[f"text:{name}"] = pc.utf8_trim_whitespace(as_text(batch.columns[at]))
        return keys, faults

    def _labels(self, batch: Batch) -> pa.Array:
        """Each row's cell that mentions a total, or nothing."""
        labels = pa.repeat("", len(batch.lines))
        for at in reversed(self._worded):
            distinct = batch.columns[at].unique()
            if len(totals := distinct.filter(pc.match_substring_regex(distinct, MENTIONS_TOTAL))):
                # "Total: Search" must win over a column that says "Campaign Total" in every row.
                leading = pc.match_substring_regex(labels, rf"(?i)^\s*({TOTAL_WORDS})")
                labels = pc.if_else(pc.and_not(pc.is_in(batch.columns[at], totals), leading), batch.columns[at], labels)
        return labels

    def _empty(self, batch: Batch, numbers: dict[str, Numbers]) -> NDArray[np.bool_]:
        empty = ~np.isin(batch.lines, list(batch.overflow))
        for read in numbers.values():
            empty &= np.isnan(read.values)
        for column in batch.columns if empty.any() else ():
            empty[empty] = pc.binary_length(pc.utf8_trim_whitespace(as_text(column.filter(empty)))).to_numpy() == 0
        return empty

    def _tally(self, batch: Batch, keys: dict[str, Any], numbers: dict[str, Numbers], rows: NDArray[np.bool_]) -> None:
        lines, edge = batch.lines, np.zeros(len(batch.lines), np.int64)
        ends = np.flatnonzero(rows)[[0, -1] if rows.any() else []]
        edge[ends] = lines[ends]
        columns = {**keys, "edge": edge, "rows": np.ones(len(lines), np.int64), "line": lines, "last_line": lines}
        for name, read in numbers.items():
            blank = np.isnan(read.values)
            values = np.where(blank, 0, read.values)
            columns |= {f"sum:{name}": values, f"count:{name}": (~blank).astype(np.int64)}
            columns |= {
                f"nonzero:{name}": (values != 0).astype(np.int64),
                f"blank:{name}": np.where(blank, lines, NO_LINE),
            }
        table = pa.table(columns)
        self._parts.append(self._merged([table if rows.all() else table.filter(rows)]))

        if sum(map(len, self._parts)) > self._merge_at:
            self._parts = [self._merged(self._parts)]
            self._merge_at = 500_000 + 2 * len(self._parts[0])
        if self.layout.date is None and sum(map(len, self._parts)) > MOST_UNDATED_ROWS:
            raise self.layout.sheet.refuse(
                f"It has over {MOST_UNDATED_ROWS:,} rows.", "Set `date` and `grain` to sum them."
            )
        if len(self._parts[0]) > MOST_TALLIES:
            found = f"It has over {MOST_TALLIES:,} different mixes of date, group and category."
            raise self.layout.sheet.refuse(found, "Check that no ID column is named in `controls` or `by`.")

    def _merged(self, parts: list[pa.Table]) -> pa.Table:
        table = pa.concat_tables(parts)
        if self.layout.date is None:
            return table
        merges = [(name, MERGES[kind]) for name in table.column_names if (kind := name.split(":")[0]) in MERGES]
        keys = [name for name in table.column_names if name.split(":")[0] not in MERGES]
        # Arrow reads some punctuation in a column's name as a path, so users' names are swapped for numbers.
        code = {name: f"c{at}" for at, name in enumerate(table.column_names)}
        grouped = table.rename_columns(list(code.values())).group_by([code[key] for key in keys], use_threads=False)
        merged = grouped.aggregate([(code[name], how) for name, how in merges])
        return merged.rename_columns(keys + [name for name, _ in merges])


def _each_distinct(column: pa.Array, test: Callable[[str], bool]) -> NDArray[np.bool_]:
    encoded = column.dictionary_encode()
    return np.array([test(text) for text in encoded.dictionary.to_pylist()], bool)[encoded.indices.to_numpy()]


def _read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Arrow lets go of the interpreter lock, so the next batch is parsed while this one is summed."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, batches, None)
            yield batch
