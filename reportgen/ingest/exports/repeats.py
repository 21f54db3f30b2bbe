"""This module finds rows that stand twice in a file. A block of them is a paste, but a few are just equal orders."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.exports import is_a
from reportgen.ingest.exports.layout import Layout
from reportgen.ingest.readers.sheet import RowBlock, as_text

SAMPLE_ROWS = 50_000  # a longer file is screened on about this many
COPIES = (2, 3)
FALSE_ALARM = 1e-3  # the chance, for a file, that equal orders pass for a block
BUSY_DAY = 10  # how much commoner equal orders may be on one day than in the whole file
MIXER = np.uint64(0x9E3779B97F4A7C15)  # Knuth's multiplicative hash


@dataclass(frozen=True)
class Repeats:
    code: str  # of the question about them
    lines: Array
    original: int  # the line that stays in place of the first of them
    amount: float
    columns: tuple[str, ...] = ()  # the only amounts that are repeated, where the rest of the row is its own


class RowPrints:
    """This class hashes each row that holds money. A long file is sampled by amount, so copies stay together."""

    def __init__(self, layout: Layout, sample: bool) -> None:
        named = ((at, heading) for at, heading in enumerate(layout.headings) if heading)
        self._columns = [at for at, heading in named if not is_a(heading, "bookkeeping", "load_time")]
        self._one_in = 0 if sample else 1
        self._prints = [np.empty(0, np.uint64)]
        self._lines = [np.empty(0, np.int64)]
        self._amounts = [np.empty(0)]

    @property
    def is_sample(self) -> bool:
        return self._one_in > 1

    def take(self, batch: RowBlock, wanted: Array, amounts: Array) -> None:
        self._one_in = self._one_in or max(int(len(batch.lines) / batch.share_read / SAMPLE_ROWS), 1)
        in_sample = amounts.view(np.uint64) * MIXER <= np.iinfo(np.uint64).max // self._one_in
        rows = np.flatnonzero(wanted & in_sample)
        rows = pa.array(rows[amounts[rows] != 0])
        self._prints.append(hashed([batch.columns[at].take(rows) for at in self._columns]))
        self._lines.append(batch.lines[rows])
        self._amounts.append(amounts[rows])

    def repeats(self, is_dated: bool, entries: int) -> Repeats | None:
        """Return the rows that are extra copies of others, if there are any.

        `entries` counts the file's dates. If each date has one distinct row, the file is a report, and any repeat is a
        copy.
        """
        lines = np.concatenate(self._lines)
        codes, _ = pd.factorize(np.concatenate(self._prints))
        counts = np.bincount(codes)
        if len(counts) == len(codes):
            return None
        is_report = len(counts) == entries > max(COPIES)
        copies = counts if is_report else _copies_in_blocks(counts, is_dated)
        turn = pd.Series(codes).groupby(codes).cumcount().to_numpy()
        extra = turn >= (counts // copies)[codes]
        if not extra.any():
            return None
        original = lines[turn == 0][codes[extra][0]]
        return Repeats("repeated_rows", lines[extra], original, np.concatenate(self._amounts)[extra].sum())


def hashed(columns: list[pa.Array]) -> Array:
    texts = pc.binary_join_element_wise(*map(as_text, columns), "\x1f").to_numpy(zero_copy_only=False)
    return pd.util.hash_array(texts, categorize=False)


def _copies_in_blocks(counts: Array, is_dated: bool) -> Array:
    """Return how many times each distinct row was pasted, given how often each occurs, in order of first occurrence.

    A run of rows that all occur twice counts as a paste if it is too long to arise from equal orders by chance.
    """
    runs = {times: run_lengths(counts % times == 0 if is_dated else counts == times) for times in COPIES}
    lone = (counts > 1) & (np.maximum(*runs.values()) <= 1)
    chance = min(BUSY_DAY * lone.mean(), 0.5)
    shortest = max(math.log(FALSE_ALARM / len(counts), chance), 2) if chance else 2
    copies = np.ones_like(counts)
    for times, lengths in runs.items():
        in_block = lengths >= shortest
        copies[in_block] *= times
    # Rows that all stand four times were pasted four times, not twice.
    blocks = copies > 1
    if blocks.any():
        copies[blocks] = np.maximum(copies[blocks], np.gcd.reduce(counts[blocks]))
    return copies


def run_lengths(flags: Array) -> Array:
    """Return the length of the run of true flags that each flag is in, or zero for a false flag."""
    runs = np.cumsum(~flags)
    return np.bincount(runs, flags).astype(int)[runs] * flags
