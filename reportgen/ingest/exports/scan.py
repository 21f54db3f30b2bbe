"""This module tallies a file's ordinary rows as they stream by, and keeps the few odd ones whole to be explained."""

from collections import defaultdict
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.headings import says
from reportgen.ingest.exports.columns import NumberReader, holds_numbers
from reportgen.ingest.exports.labels import Names, RowLabels
from reportgen.ingest.exports.layout import Layout, Request
from reportgen.ingest.exports.order_lines import OrderLines
from reportgen.ingest.exports.repeats import Repeats, RowPrints, hashed
from reportgen.ingest.exports.restated import RestatedRows
from reportgen.ingest.exports.row_keys import Fault, RowKeys
from reportgen.ingest.exports.statements import paid_out_instead, statement_amount, unexplained
from reportgen.ingest.exports.tallies import Tallies
from reportgen.ingest.readers.sheet import Progress, RowBlock, as_text, read_ahead
from reportgen.problems import Change, Choice
from reportgen.schema.ledger import Fate

MOST_ODD_ROWS = 20_000
MOST_UNDATED_ROWS = 1_000_000
MOST_TALLIES = 6_000_000
MERGE_EVERY = 500_000  # tallies


@dataclass(frozen=True)
class OddRow:
    line: int
    cells: list[str]
    values: dict[str, float]  # NaN where blank or unreadable
    faults: list[Fault]
    kept: bool
    after_gap: bool  # an empty row comes between it and the data above


@dataclass(frozen=True)
class ReadBlock:
    rows: RowBlock
    fates: Array
    values: dict[str, Array]  # by name, with NaN where blank or unreadable
    unreadable: dict[Fault, Array]
    adds_nothing: Array  # an order's further lines that have no figure of their own


class Scan:
    """A scan is one pass over a file.

    `tallies` has the keys of RowKeys and a `label`. In a short file, each tally is one row.
    `duplicates` are the rows not to count again. Without `sample`, every row of a long file is checked for repeats.
    `halves` are names to label as likely subtotals.
    """

    def __init__(
        self,
        layout: Layout,
        request: Request,
        progress: Progress | None,
        duplicates: Repeats | None = None,
        sample: bool = True,
        halves: Names | None = None,
    ) -> None:
        self.layout = layout
        self.numbers = NumberReader(layout, request)
        self.keys = RowKeys(layout, request)
        self.labels: RowLabels | None = None
        self.prints = RowPrints(layout, sample)
        self.restated = RestatedRows(layout, self.keys)
        self.numeric: list[str] = []
        self.odd: list[OddRow] = []
        self.totals: defaultdict[str, float] = defaultdict(float)  # of every cell that is a number, by amount
        self.duplicated: defaultdict[str, float] = defaultdict(float)
        self.further_lines = 0
        self.order_numbers = [np.empty(0, np.uint64)]  # hashed, and only if the source has other files to compare
        self._request = request
        self._statement_amount = statement_amount(layout, request)
        self._halves = halves or {}
        self._duplicates = duplicates
        self._orders = OrderLines(layout)
        self._parts: list[Tallies] = []
        self._merges: bool | None = None
        self._last_ordinary = self._last_empty = 0
        batches = read_ahead(layout.sheet.batches(layout.header, layout.used))
        for block in read_ahead(map(self._read, batches)):
            self._take(block)
            if progress:
                progress(layout.sheet.name, block.rows.share_read)
            if len(self.odd) >= MOST_ODD_ROWS:
                break
        self.tallies = self._merged(Tallies.joined(self._parts)).frame() if self._parts else pd.DataFrame()
        self._parts = []

    @property
    def amounts(self) -> list[str]:
        """Return the names of the columns by which totals and repeats are recognised."""
        return self.layout.required or list(self.layout.amounts) or self.numeric

    def _read(self, batch: RowBlock) -> ReadBlock:
        layout, metrics = self.layout, self._request.metrics
        if self._merges is None:
            controls = [name for name, at in layout.controls.items() if holds_numbers(batch.columns[at])]
            self.numeric = [*layout.amounts, *controls]
            self._merges = layout.date is not None and batch.share_read < 1 and bool(self.numeric)
        batch, further = self._orders.completed(self.keys.with_whole_dates(batch))
        fates = self.keys.fates(batch)
        kept = fates == Fate.COUNTED.value
        values: dict[str, Array] = {}
        unreadable: dict[Fault, Array] = {}
        for name in self.numeric:
            values[name], faults = self.numbers.worked_out(batch, name, kept)
            if name not in metrics:  # a metric that cannot be read is a gap
                unreadable |= {(at, "number"): rows & kept for at, rows in faults.items()}

        for name in (name for name in layout.required if np.isnan(values[name]).any()):
            is_nothing = paid_out_instead(batch, layout, name)
            if layout.impressions is not None and says(layout.heading_of(name), "spend"):
                is_nothing = self._was_not_shown(batch)
            values[name] = np.where(is_nothing, _zeroed(values[name]), values[name])

        adds_nothing = further.copy()
        if further.any():
            self.further_lines += int(np.count_nonzero(further & kept))
            for name in layout.amounts:
                adds_nothing &= np.isnan(values[name])
                values[name] = np.where(further, _zeroed(values[name]), values[name])
            adds_nothing &= ~reduce(np.logical_or, unreadable.values(), np.zeros_like(kept))
        for name, spend in metrics.items():
            if name in values and spend and values.keys() >= set(spend) and not self._request.is_clean:
                spent_nothing = reduce(np.logical_and, (values[column] == 0 for column in spend))
                values[name] = np.where(spent_nothing, _zeroed(values[name]), values[name])
        return ReadBlock(batch, fates, values, unreadable, adds_nothing)

    def _was_not_shown(self, batch: RowBlock) -> Array:
        """Return the rows with no impressions at all, on which a platform may leave the spend blank."""
        cells = as_text(batch.columns[self.layout.impressions or 0])
        is_dated = pc.not_equal(as_text(batch.columns[self.layout.date or 0]), "")
        return pc.and_(pc.match_substring_regex(cells, "^0?$"), is_dated).to_numpy(zero_copy_only=False)

    def _take(self, block: ReadBlock) -> None:
        layout, batch, values = self.layout, block.rows, block.values
        kept = block.fates == Fate.COUNTED.value
        categories = {name: at for name, at in layout.controls.items() if name not in self.numeric}
        keys, faults = self.keys.of(batch, block.fates, categories)
        if self._statement_amount is not None:
            is_opposite = values[self._statement_amount] * (self._request.source.scale or 1) < 0
            codes = unexplained(batch, layout, is_opposite).astype(np.int8)
            keys["opposite"] = pa.DictionaryArray.from_arrays(codes, [0, 1])
        faults |= block.unreadable
        if batch.overflow:
            faults[None, "overflow"] = np.isin(batch.lines, list(batch.overflow))
        for name in layout.amounts:
            self.totals[name] += _sum(values[name])

        ordinary = self._ordinary(batch, values, faults, kept) & ~block.adds_nothing
        if self._duplicates:
            repeated = np.isin(batch.lines, self._duplicates.lines)
            ordinary &= ~repeated | bool(self._duplicates.columns)  # an order's lines keep their own quantities
            for name in self._duplicates.columns or layout.amounts:
                self.duplicated[name] += _sum(values[name][repeated])
                values[name] = np.where(repeated, 0, values[name])
        sizes = reduce(np.add, (_zeroed(values[name]) for name in self.amounts), np.zeros(len(kept)))
        if not self._duplicates and layout.amounts:
            self.prints.take(batch, ordinary & kept, sizes)
            self.restated.take(batch, ordinary, sizes * kept, values)

        if layout.order_number is not None and not self._request.is_one_file:
            self.order_numbers.append(hashed([batch.columns[layout.order_number].filter(ordinary).unique()]))

        sizes *= ordinary
        if self.labels is None:
            days = keys["date"].indices.to_numpy() if "date" in keys else np.zeros(len(kept), int)
            self.labels = RowLabels(layout, self._request, batch, sizes * kept, days, self._halves)
        keys["label"] = self.labels.of(batch, sizes, kept)
        lines = batch.lines
        if not ordinary.all():
            keys = {name: column.filter(ordinary) for name, column in keys.items()}
            values = {name: column[ordinary] for name, column in values.items()}
            lines = lines[ordinary]
        compared = layout.required if self._merges and layout.pivot is None and layout.region is None else []
        self._store(self._merged(Tallies.of_rows(keys, lines, values, compared)))

    def _ordinary(self, batch: RowBlock, values: dict[str, Array], faults: dict[Fault, Array], kept: Array) -> Array:
        """Return which rows are data. Odd rows are saved to be explained later, and empty ones are passed over."""
        blank = {name: np.isnan(column) for name, column in values.items()}
        no_figures = reduce(np.logical_and, blank.values(), np.ones_like(kept))
        empty = self._empty(batch, no_figures)
        odd = reduce(np.logical_or, faults.values(), no_figures & (self.layout.date is None)) & ~empty
        if not odd.any() and not empty.any():
            self._last_ordinary = batch.lines[-1]
            return ~odd

        last_ordinary = np.maximum.accumulate(np.where(odd | empty, self._last_ordinary, batch.lines))
        last_empty = np.maximum.accumulate(np.where(empty, batch.lines, self._last_empty))
        for row in np.flatnonzero(odd)[:MOST_ODD_ROWS].tolist():
            figures = {name: float(column[row]) for name, column in values.items()}
            found = [fault for fault, rows in faults.items() if rows[row]]
            after_gap = bool(last_empty[row] > last_ordinary[row])
            self.odd.append(OddRow(int(batch.lines[row]), batch.cells(row), figures, found, bool(kept[row]), after_gap))
        self._last_ordinary = last_ordinary[-1]
        self._last_empty = last_empty[-1]
        return ~odd & ~empty

    def _empty(self, batch: RowBlock, no_figures: Array) -> Array:
        empty = no_figures.copy()
        if empty.any():
            empty &= ~np.isin(batch.lines, list(batch.overflow))
            for column in batch.columns:
                empty[empty] = pc.binary_length(pc.utf8_trim_whitespace(as_text(column.filter(empty)))).to_numpy() == 0
        return empty

    def _store(self, tallies: Tallies) -> None:
        self._parts.append(tallies)
        if sum(map(len, self._parts[1:])) > MERGE_EVERY + len(self._parts[0]):
            self._parts = [self._merged(Tallies.joined(self._parts))]
        if self.layout.date is None and sum(map(len, self._parts)) > MOST_UNDATED_ROWS:
            raise self.layout.sheet.refuse("file_too_large.undated", most=MOST_UNDATED_ROWS)
        if len(self._parts[0]) > MOST_TALLIES:
            without_campaigns = Choice.of("file_too_large.campaign", Change("remove", (*self._request.key, "campaign")))
            choices = [without_campaigns] if self._request.source.campaign else []
            raise self.layout.sheet.refuse("file_too_large.tallies", choices=choices, most=MOST_TALLIES)

    def _merged(self, tallies: Tallies) -> Tallies:
        return tallies.merged() if self._merges else tallies


def _zeroed(values: Array) -> Array:
    blank = np.isnan(values)
    return np.where(blank, 0, values) if blank.any() else values


def _sum(values: Array) -> float:
    return float(_zeroed(values).sum())
