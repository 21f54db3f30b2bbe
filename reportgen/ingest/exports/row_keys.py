"""What each row of a file is tallied under: its date, group, name, labels, and whether `where` keeps it."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.headings import says
from reportgen.config.names import fold, matches
from reportgen.ingest.exports.dates import TIME_OF_DAY, local_midnights, readings_of
from reportgen.ingest.exports.layout import Layout
from reportgen.ingest.exports.numbers import NumberTexts
from reportgen.ingest.exports.total_words import IS_TOTAL, totals_in
from reportgen.ingest.readers.sheet import RowBlock, as_text
from reportgen.schema.ledger import Fate

MOST_SUGGESTIONS = 1_000
FIRST_LOOK = 200  # rows
NO_VALUE = re.compile(r"-*|\((notset|blank)\)|null|n/a")  # how exports write a blank, once folded

Fault = tuple[int | None, str]  # the column, and the kind: date, number, name or overflow


class RowKeys:
    def __init__(self, layout: Layout, locale: str | None) -> None:
        self._layout = layout
        self._locale = locale
        self.seen: dict[int, set[str]] = {at: set() for at in layout.where}  # some of the values under `where`
        self.matched: set[tuple[int, str]] = set()  # the column, and the value or pattern
        self._next_day_times: list[str] | None = None
        self._items: list[int] | None = None

    def with_whole_dates(self, batch: RowBlock) -> RowBlock:
        """A date that is in several columns, joined in the first of them."""
        parts = self._layout.date_parts
        if len(parts) < 2:
            return batch
        cells = [pc.utf8_trim_whitespace(as_text(batch.columns[at])) for at in parts]
        joined = pc.binary_join_element_wise(*cells, "-")
        if len(parts) == 2 and says(self._layout.headings[parts[1]], "week"):
            joined = pc.replace_substring_regex(joined, r"^(\d{4})-\D*(\d\d?)$", r"\1-W\2")
        columns = list(batch.columns)
        columns[parts[0]] = pc.utf8_trim(joined, "-")
        return replace(batch, columns=columns)

    def fates(self, batch: RowBlock) -> Array:
        """A row that `where` misses only through a blank cell may still be ours, unlike one with another value."""
        fates = np.zeros(len(batch.lines), np.int8)
        for at, patterns in self._layout.where.items():
            column = as_text(batch.columns[at]).dictionary_encode()
            texts = column.dictionary.to_pylist()
            own = np.array([self._fate(text, at, patterns) for text in texts], np.int8)[column.indices.to_numpy()]
            fates = np.where((own == Fate.COUNTED) | (fates == Fate.FILTERED), fates, own)
            if len(self.seen[at]) < MOST_SUGGESTIONS:
                self.seen[at].update(text.strip() for text in texts[:MOST_SUGGESTIONS])
        return fates

    def _fate(self, text: str, at: int, patterns: list[str]) -> Fate:
        found = {(at, pattern) for pattern in patterns if matches(text, pattern)}
        self.matched |= found
        if found:
            return Fate.COUNTED
        return Fate.BLANK_FILTER if NO_VALUE.fullmatch(fold(text)) else Fate.FILTERED

    def of(
        self, batch: RowBlock, fates: Array, categories: dict[str, int]
    ) -> tuple[dict[str, pa.Array], dict[Fault, Array]]:
        layout = self._layout
        faults: dict[Fault, Array] = {}
        all_fates = list(Fate) if layout.where else [Fate.COUNTED]
        keys = {"fate": pa.DictionaryArray.from_arrays(fates, np.array(all_fates, np.int8), safe=False)}
        if layout.date is not None:
            keys["date"] = self._days(batch.columns[layout.date])
            faults[layout.date, "date"] = _each_distinct(keys["date"], lambda text: not readings_of(text, self._locale))
        if layout.until is not None:
            keys["until"] = self._days(batch.columns[layout.until])
        if layout.is_spread:
            keys["item"] = self._item_names(batch)
        places = {"group": layout.group, "region": layout.region, "name": layout.pivot, "currency": layout.currency}
        for key, at in (places | {f"text:{name}": at for name, at in categories.items()}).items():
            if at is not None:
                keys[key] = pc.utf8_trim_whitespace(as_text(batch.columns[at])).dictionary_encode()
        if layout.group is not None:
            faults[layout.group, "name"] = _each_distinct(keys["group"], lambda text: not text) & (
                fates == Fate.COUNTED
            )
        return keys, faults

    def _days(self, column: pa.Array) -> pa.Array:
        days = as_text(column)
        if not any(":" in text for text in days[:8].to_pylist()):
            return days.dictionary_encode()
        if self._next_day_times is None:
            self._next_day_times = local_midnights(days[:5_000].to_pylist())
        dates = pc.replace_substring_regex(days, TIME_OF_DAY, "")
        for time in self._next_day_times:
            parsed = pc.strptime(dates, "%Y-%m-%d", "s", error_is_null=True)
            next_days = as_text(pc.add(parsed, pa.scalar(86_400, pa.duration("s"))).cast(pa.date32()))
            is_eve = pc.and_(pc.equal(pc.utf8_slice_codeunits(days, 11, 16), time), parsed.is_valid())
            dates = pc.if_else(is_eve, next_days, dates)
        return dates.dictionary_encode()

    def _item_names(self, batch: RowBlock) -> pa.Array:
        """What a row with a range of days is for: its cells that are words or an ID."""
        layout = self._layout
        if self._items is None:
            self._items = [
                at
                for at, column in enumerate(batch.columns)
                if at not in (*layout.date_parts, layout.until, layout.currency)
                and (
                    says(layout.headings[at], "identifier")
                    or NumberTexts(as_text(column[:FIRST_LOOK])).of_kind("text").any()
                )
            ]
        cells = [as_text(batch.columns[at]) for at in self._items] or [pa.repeat("", len(batch.lines))]
        return pc.binary_join_element_wise(*cells, " ").dictionary_encode()


def total_labels(columns: list[pa.Array], rows: int, anywhere: bool) -> pa.Array:
    """Each row's cell that speaks of a total, or nothing. An outright label wins over a mention."""
    codes = np.zeros(rows, np.int32)
    labels = [""]
    found = [(column, totals_in(column, anywhere)) for column in columns]
    for outright in (False, True):
        for column, texts in found:
            if chosen := [text for text in texts if bool(IS_TOTAL.fullmatch(text)) == outright]:
                places = pc.index_in(column, pa.array(chosen)).fill_null(-1).to_numpy()
                codes = np.where(places >= 0, places + len(labels), codes)
                labels += chosen
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32, copy=False), labels, safe=False)


def _each_distinct(column: pa.DictionaryArray, test: Callable[[str], bool]) -> Array:
    results = np.array([test(text) for text in column.dictionary.to_pylist()], bool)
    return results[column.indices.to_numpy()] if results.any() else np.zeros(len(column), bool)
