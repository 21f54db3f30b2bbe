"""Profile what each column of an unknown file holds, from its first row to its last."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.headings import says
from reportgen.config.names import fold
from reportgen.drafting.tables import SurveyedTable
from reportgen.ingest.exports.dates import TIME_OF_DAY, likely_orders, readings_of
from reportgen.ingest.exports.numbers import NumberTexts, plain_values
from reportgen.ingest.exports.times import with_unix_times_written
from reportgen.ingest.exports.total_words import IS_TOTAL
from reportgen.ingest.readers.sheet import Progress, as_text, read_ahead
from reportgen.problems import DataError, Place, Problem

MOST_VALUES = 20_000  # distinct cells kept of one column
DATES_TRIED = 200
STAMPS_KEPT = 24  # of each batch
MOSTLY = 0.7
NEARLY_FULL = 0.95


@dataclass(eq=False)
class Profile:
    """This class counts the kinds of cell in one column, batch by batch."""

    heading: str
    filled: int = 0
    numbers: int = 0
    percentages: int = 0
    positive: int = 0
    negative: int = 0
    fractions: int = 0
    finer_than_cents: int = 0
    total: float = 0.0
    largest: float = 0.0
    signs: set[str] = field(default_factory=set)
    values: Counter[str] = field(default_factory=Counter)  # in the order of their first rows
    stamps: list[str] = field(default_factory=list)  # a sample of the cells that have a time of day

    def take(self, column: pa.Array) -> None:
        if len(self.values) >= MOST_VALUES and (values := plain_values(column)) is not None:
            self._add_figures(values, np.ones(len(values), int))  # counting its distinct cells would be slow
            return
        texts = pc.utf8_trim_whitespace(as_text(column))
        if self.says("date"):
            texts = with_unix_times_written(texts)
        if any(":" in text for text in texts[:8].to_pylist()):
            sample = texts[:: len(texts) // STAMPS_KEPT + 1].to_pylist()
            self.stamps += [text for text in sample if re.search(TIME_OF_DAY, text)]
            texts = pc.replace_substring_regex(texts, TIME_OF_DAY, "")
        distinct, counts = texts.value_counts().flatten()
        counts = counts.to_numpy()
        if len(self.values) < MOST_VALUES:
            self.values.update(dict(zip(distinct[:MOST_VALUES].to_pylist(), counts.tolist(), strict=False)))
            del self.values[""]
        values = plain_values(distinct)
        if values is None:
            figures = NumberTexts(distinct)
            values = figures.values(figures.evident_mark() or ".")
            self.filled -= counts[figures.of_kind("blank", "dash")].sum()
            self.percentages += counts[figures.of_kind("percent")].sum()
            self.signs |= figures.currencies(np.ones(len(distinct), bool))
        self._add_figures(values, counts)

    def _add_figures(self, values: Array, counts: Array) -> None:
        """Add cells that each stand `counts` times. One that is no number has the value NaN."""
        self.filled += counts.sum()
        self.numbers += counts @ ~np.isnan(values)
        values = np.where(np.isnan(values), 0, values)
        self.positive += counts @ (values > 0)
        self.negative += counts @ (values < 0)
        self.fractions += counts @ (values != values.round())
        self.finer_than_cents += counts @ (np.abs(values - values.round(2)) > 1e-6)
        self.total += float(values @ counts)
        self.largest = max(self.largest, np.abs(values).max())

    def says(self, *meanings: str) -> bool:
        return says(self.heading, *meanings)

    @property
    def is_number(self) -> bool:
        return self.numbers > MOSTLY * self.filled

    @property
    def looks_like_money(self) -> bool:
        """Return whether its cells have a currency sign, or have cents and nothing finer."""
        has_cents = any(re.search(r"[.,]\d[1-9](e0)?$", text) for text in list(self.values)[:DATES_TRIED])
        return bool(self.signs) or (has_cents and self.fractions > 0 and not self.finer_than_cents)

    @cached_property
    def days(self) -> dict[str, int]:
        """Return how many rows hold each date. The result is empty unless this is a column of dates."""
        if self.is_number and (not self.says("date") or self.says("spend", "revenue", "sales")):
            return {}
        tried = list(self.values.items())[:DATES_TRIED]
        if sum(count for text, count in tried if readings_of(text, None)) <= MOSTLY * sum(count for _, count in tried):
            return {}
        return {text: count for text, count in self.values.items() if readings_of(text, None)}

    @cached_property
    def dates(self) -> list[date]:
        """Return its distinct dates in order, read in the likeliest order of day and month."""
        readings = [readings_of(text, None) for text in self.days]
        order = likely_orders(readings, None)[0] if readings else ""
        return sorted({reading[order] for reading in readings if order in reading})

    @cached_property
    def names(self) -> list[str]:
        """Return the distinct names in a text column, without totals' labels and repeats of the heading."""
        spellings: dict[str, str] = {}
        for name in self.values:
            if name.strip("-– ") and not IS_TOTAL.fullmatch(name):
                spellings.setdefault(fold(name), name)
        return [name for folded, name in spellings.items() if folded != fold(self.heading)]

    @property
    def counts_rows(self) -> bool:
        """Return whether it merely numbers the rows."""
        texts = list(self.values)[:20]
        return any(texts == [str(number) for number in range(start, start + len(texts))] for start in (0, 1))


def headings(columns: list[Profile]) -> list[str]:
    return [column.heading for column in columns]


def saying(columns: list[Profile], *meanings: str) -> list[Profile]:
    return [column for column in columns if column.says(*meanings)]


def profiles(table: SurveyedTable, progress: Progress | None = None) -> list[Profile]:
    """Return a profile of each column that has a heading of its own."""
    named = [name for name in table.headings if name]
    columns = [Profile(name) for name in named if named.count(name) == 1]
    if named and not columns:
        first, second, *_ = (at + 1 for at, name in enumerate(table.headings) if name == named[0])
        raise table.sheet.refuse("repeated_heading", heading=named[0], first=first, second=second)
    return extended(columns, table, progress)


def extended(columns: list[Profile], table: SurveyedTable, progress: Progress | None = None) -> list[Profile]:
    """Add a table's rows to the profiles of its columns, and return them."""
    positions = [table.headings.index(column.heading) for column in columns]
    for batch in read_ahead(table.sheet.batches(table.header, [])):
        for at, column in zip(positions, columns, strict=True):
            column.take(batch.columns[at])
        if progress:
            progress(table.path.name, batch.share_read)
    if not any(column.filled for column in columns):
        raise DataError(Problem("no_table_found.empty", Place(table.path.name)))
    return columns


def data_rows(tables: list[SurveyedTable], columns: list[Profile], date: Profile | None) -> Iterator[pd.DataFrame]:
    """Yield these columns in batches, as numbers or text, without the rows that have no date or a total's label."""
    for table in tables:
        for batch in table.sheet.batches(table.header, []):
            cells = {
                each.heading: pc.utf8_trim_whitespace(as_text(batch.columns[table.headings.index(each.heading)]))
                for each in (*columns, *filter(None, [date]))
            }
            rows = pd.DataFrame(
                {
                    each.heading: _numbers(cells[each.heading]) if each.is_number else cells[each.heading].to_pandas()
                    for each in columns
                }
            )
            is_data = np.ones(len(rows), bool)
            if date:
                is_data &= pc.match_substring_regex(cells[date.heading], r"\d").to_numpy(zero_copy_only=False)
            for heading in (each.heading for each in columns if not each.is_number):
                is_data &= (
                    ~rows[heading]
                    .isin([name for name in rows[heading].unique() if IS_TOTAL.fullmatch(name)])
                    .to_numpy()
                )
            yield rows[is_data]


def _numbers(texts: pa.Array) -> Array:
    if (values := plain_values(texts)) is not None:
        return values
    figures = NumberTexts(texts)
    return figures.values(figures.evident_mark() or ".")
