"""This module finds the keys that each row is tallied under: its date, its names, and whether the filters keep it."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.exports import is_a
from reportgen.config.headings import says, spaced
from reportgen.config.names import fold, matches
from reportgen.config.statuses import status_rules
from reportgen.ingest.exports.dates import readings_of
from reportgen.ingest.exports.labels import has_words
from reportgen.ingest.exports.layout import Layout, Request
from reportgen.ingest.exports.times import DayReader
from reportgen.ingest.readers.sheet import RowBlock, as_text
from reportgen.schema.ledger import Fate

MOST_SUGGESTIONS = 1_000
NO_VALUE = re.compile(r"-*|\((notset|blank)\)|null|n/a")  # how exports write a blank, once folded
MOST_CODES = 30
NEVER_A_CODE = ("spend", "impressions", "activity", "count", "ratio", "budget", "unit_price", "value", "revision")

Fault = tuple[int | None, str]  # the column, and the kind: date, number, name or overflow


class RowKeys:
    def __init__(self, layout: Layout, request: Request) -> None:
        self._layout = layout
        self._locale = request.locale
        self.seen: dict[int, set[str]] = {at: set() for at in (*layout.where, *layout.unless)}  # some of their cells
        self.matched: set[tuple[int, str]] = set()  # the column, and the value or pattern
        dated = [at for at in (layout.date, layout.until) if at is not None]
        self.clocks = {at: DayReader(layout.headings[at], request.timezone, request.locale) for at in dated}
        self._item_columns: list[int] | None = None

    def with_whole_dates(self, block: RowBlock) -> RowBlock:
        """Return the block with a date that is in several columns joined in the first of them."""
        parts = self._layout.date_parts
        if len(parts) < 2:
            return block
        cells = [pc.utf8_trim_whitespace(as_text(block.columns[at])) for at in parts]
        joined = pc.binary_join_element_wise(*cells, "-")
        if len(parts) == 2 and says(self._layout.headings[parts[1]], "week"):
            joined = pc.replace_substring_regex(joined, r"^(\d{4})-\D*(\d\d?)$", r"\1-W\2")
        columns = list(block.columns)
        columns[parts[0]] = pc.utf8_trim(joined, "-")
        return replace(block, columns=columns)

    def fates(self, block: RowBlock) -> Array:
        """Return what `where` and `unless` make of each row."""
        fates = np.zeros(len(block.lines), np.int8)
        for at, seen in self.seen.items():
            column = block.encoded(at)
            texts = column.dictionary.to_pylist()
            own = np.array([self._fate(text, at) for text in texts], np.int8)[column.indices.to_numpy()]
            fates = np.where((own == Fate.COUNTED) | (fates == Fate.FILTERED), fates, own)
            if len(seen) < MOST_SUGGESTIONS:
                seen.update(text.strip() for text in texts[:MOST_SUGGESTIONS])
        return fates

    def _fate(self, text: str, at: int) -> Fate:
        wanted, unwanted = self._layout.where.get(at, ()), self._layout.unless.get(at, ())
        self.matched.update((at, pattern) for pattern in matching(text, wanted) + matching(text, unwanted))
        return fate_of(text, wanted, unwanted)

    def of(
        self, block: RowBlock, fates: Array, categories: dict[str, int]
    ) -> tuple[dict[str, pa.Array], dict[Fault, Array]]:
        """Return the keys as dictionary arrays by name, and the rows in which a key cannot be read."""
        layout = self._layout
        faults: dict[Fault, Array] = {}
        all_fates = list(Fate) if self.seen else [Fate.COUNTED]
        keys = {"fate": pa.DictionaryArray.from_arrays(fates, np.array(all_fates, np.int8), safe=False)}
        if layout.date is not None:
            keys["date"] = self.clocks[layout.date].days(block.columns[layout.date])
            faults[layout.date, "date"] = _each_distinct(keys["date"], lambda text: not readings_of(text, self._locale))
        if layout.until is not None:
            keys["until"] = self.clocks[layout.until].days(block.columns[layout.until])
        if layout.is_spread or layout.has_own_ends:
            is_range = pc.or_(layout.is_spread, pc.not_equal(keys["date"], keys["until"]))
            items = self.item_names(block) if is_range.true_count else ""
            keys["item"] = pc.if_else(is_range, items, "").dictionary_encode()
        places = {"group": layout.group, "region": layout.region, "name": layout.pivot, "campaign": layout.campaign}
        places |= {f"currency:{name}": at for name, at in layout.currencies.items()}
        places |= {f"status:{layout.headings[at]}": at for at in layout.statuses}
        places |= {f"text:{name}": at for name, at in categories.items()}
        keys |= {key: _trimmed(block.encoded(at)) for key, at in places.items() if at is not None}
        if layout.group is not None:
            is_unnamed = _each_distinct(keys["group"], lambda text: not text)
            faults[layout.group, "name"] = is_unnamed & (fates == Fate.COUNTED)
        return keys, faults

    def item_names(self, block: RowBlock) -> pa.Array:
        """Return what each row is for, such as a flight or an ad, as its cells of words and IDs joined together."""
        layout = self._layout
        if self._item_columns is None:
            figures = {*layout.date_parts, layout.until, *layout.currencies.values(), *layout.number_columns}
            has_loads = any(is_a(heading, "load_time") for heading in layout.headings)
            self._item_columns = [
                at
                for at, heading in enumerate(layout.headings)
                if at not in figures
                and not (
                    is_a(heading, "bookkeeping", "load_time", "conversion_kind") or says(heading, "later_date", "end")
                )
                and all(rule.describes_row for rule in status_rules(heading))
                and (
                    says(heading, "identifier")
                    or has_words(block.columns[at])
                    or (has_loads and holds_codes(heading, block.columns[at]))
                )
            ]
            # Beside the ID of an ad or a campaign, a bare ID only numbers the rows.
            if layout.platform and len(self._item_columns) > 1:
                self._item_columns = [at for at in self._item_columns if fold(layout.headings[at]) != "id"]
        cells = [as_text(block.columns[at]) for at in self._item_columns] or [pa.repeat("", len(block.lines))]
        return pc.binary_join_element_wise(*cells, " ")


def holds_codes(heading: str, cells: pa.Array) -> bool:
    """Return whether a column tells rows apart by a few numbers, such as device 1, 2 and 3.

    A count with so few values would have zeros among them, and its heading is mostly a plural.
    """
    if says(heading, *NEVER_A_CODE) or spaced(heading).endswith("s"):
        return False
    distinct = as_text(cells.unique()).to_pylist()
    code = r"\d*" if says(heading, "breakdown") else r"[1-9]\d*"
    return 0 < len(distinct) <= min(MOST_CODES, len(cells) / 2) and all(re.fullmatch(code, each) for each in distinct)


def fate_of(text: str, wanted: tuple[str, ...], unwanted: tuple[str, ...]) -> Fate:
    """Return what the filters make of a cell. A blank that `where` misses has its own fate, as the row may be ours."""
    if matching(text, unwanted):
        return Fate.FILTERED
    if not wanted or matching(text, wanted):
        return Fate.COUNTED
    return Fate.BLANK_FILTER if NO_VALUE.fullmatch(fold(text)) else Fate.FILTERED


@lru_cache(maxsize=20_000)
def matching(text: str, patterns: tuple[str, ...]) -> list[str]:
    return [pattern for pattern in patterns if matches(text, pattern) or (pattern == "(blank)" and not text.strip())]


def _trimmed(column: pa.DictionaryArray) -> pa.DictionaryArray:
    texts = pc.utf8_trim_whitespace(column.dictionary)
    return column if texts.equals(column.dictionary) else texts.dictionary_encode().take(column.indices)


def _each_distinct(column: pa.DictionaryArray, test: Callable[[str], bool]) -> Array:
    results = np.array([test(text) for text in column.dictionary.to_pylist()], bool)
    return results[column.indices.to_numpy()] if results.any() else np.zeros(len(column), bool)
