"""This module labels the rows that might be totals, so that they stay apart from the others while a file is tallied.

A label is a kind and a text, such as "total:All campaigns". Most rows have the empty label. candidates.py judges them.
"""

from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.exports import is_a
from reportgen.config.headings import says
from reportgen.config.names import fold
from reportgen.ingest.exports.layout import Layout, Request
from reportgen.ingest.exports.numbers import NumberTexts
from reportgen.ingest.exports.subtotals import closing_rows, subtotals_in
from reportgen.ingest.exports.total_words import IS_AVERAGE, IS_TOTAL, totals_in
from reportgen.ingest.readers.sheet import RowBlock

TOTAL = "total"  # its name is a total's label
MENTION = "mention"  # it speaks of a total, as a campaign called Total Gym does too
HALF = "half"  # its name holds about half of the money, as subtotals do in any language
SUBTOTAL = "subtotal"  # on each date it equals the names that are listed beside it
BLANK = "blank"  # it has no name
LARGE = "large"  # it alone is a large part of the money
LARGE_BLANK = "large blank"

LARGE_SHARE = 0.3
SUBTOTAL_SHARES = (1 / 2, 1 / 3)  # of a file's money, under one level of subtotals or two
SHARE_SLACK = 0.05  # divided by the root of the number of rows, so that few shares come this near by chance
VARIED_AMOUNTS = 20
MOST_NAMES = 1_000
MOST_SUMS = 20_000  # a column with more names than this numbers orders or ads


Names = dict[int, list[str]]  # by column


class _NameSums:
    """This class adds up the money under each name of a column, for as long as the names are few."""

    def __init__(self) -> None:
        self.names = pa.array([], pa.string())
        self.amounts = np.zeros(0)
        self.is_whole = True
        self._totals: list[str] = []

    def take(self, column: pa.DictionaryArray, sizes: Array) -> list[str]:
        """Add a block's rows, and return those of its names that mention a total."""
        distinct = column.dictionary
        self.is_whole &= len(self.names) + len(distinct) < MOST_SUMS
        if not self.is_whole:
            return totals_in(distinct)
        if len(new := distinct.filter(pc.invert(pc.is_in(distinct, self.names)))):
            self.names = pa.concat_arrays([self.names, new])
            self.amounts = np.r_[self.amounts, np.zeros(len(new))]
            self._totals += totals_in(new)
        self.amounts[pc.index_in(distinct, self.names).to_numpy()] += np.bincount(column.indices.to_numpy(), sizes)
        return distinct.filter(pc.is_in(distinct, pa.array(self._totals, pa.string()))).to_pylist()


class RowLabels:
    def __init__(
        self, layout: Layout, request: Request, first: RowBlock, sizes: Array, days: Array, halves: Names
    ) -> None:
        """Choose the columns to watch from the first block, given each row's kept money and a code for its day.

        `halves` are the names that `likely_subtotals` found in an earlier pass over the file.
        """
        self._is_dated = layout.date is not None
        figures = {*layout.date_parts, layout.until, *layout.number_columns}
        others = [at for at in range(len(first.columns)) if at not in figures]
        self._worded = [at for at in others if has_words(first.columns[at])]
        names = [
            at for at in others if _is_name(layout.headings[at]) or at in (layout.pivot, layout.group, layout.region)
        ]
        self._names = [at for at in names if _is_blank(first.encoded(at)).mean() <= 0.5]
        self._halves = halves
        self._rows = 0
        self._sums = {at: _NameSums() for at in self._worded}
        self._fixed = [at for at in self._worded if _is_fixed_split(first.columns[at], sizes, days)]
        self._layout = layout
        may_be_typed = self._is_dated and not layout.is_a_download and not request.is_clean
        found = {at: subtotals_in(first.encoded(at), sizes, days) for at in self._worded if may_be_typed}
        self._subtotals = {
            at: [name for name, parts in each.items() if at != layout.pivot or not _is_read_alone(name, parts, request)]
            for at, each in found.items()
        }
        is_whole_file = first.share_read >= 1
        has_no_named = may_be_typed and is_whole_file and not any(found.values())
        self._closing_lines = first.lines[closing_rows(sizes, days) & has_no_named]
        owners = [at for at in others if not request.is_one_file and says(layout.headings[at], "client", "campaign")]
        self.owners: dict[int, set[str]] = {at: set() for at in owners}  # names by which downloads are told apart

    def of(self, block: RowBlock, sizes: Array, kept: Array) -> pa.DictionaryArray:
        """Return each row's label. Where several fit, the later and more telling one wins."""
        labels = [""]
        codes = np.zeros(len(sizes), np.int32)

        def mark(rows: Array | int, kind: str, text: object = "") -> None:
            codes[rows] = len(labels)
            labels.append(f"{kind}:{text}")

        def mark_cells(at: int, kind: str, texts: list[str]) -> None:
            for text in texts:
                mark(pc.equal(block.columns[at], text).to_numpy(zero_copy_only=False), kind, text.strip())

        if len(self._closing_lines):
            mark(np.isin(block.lines, self._closing_lines), SUBTOTAL)
        is_blank = np.zeros(len(sizes), bool)
        for at in self._names:
            is_blank |= _is_blank(block.encoded(at))
        if is_blank.any():
            mark(is_blank, BLANK)
        large = np.flatnonzero(sizes * np.sign(sizes.sum()) > LARGE_SHARE * abs(sizes.sum()))[:3]
        for row in large[~is_blank[large]].tolist():
            mark(row, LARGE, block.lines[row])
        for at, texts in self._halves.items():
            mark_cells(at, HALF, texts)
        for row in large[is_blank[large]].tolist():
            mark(row, LARGE_BLANK, block.lines[row])

        for at, seen in self.owners.items():
            seen.update(block.encoded(at).dictionary[: MOST_NAMES - len(seen)].to_pylist())
        self._rows += len(sizes)
        kept_sizes = sizes * kept
        found = {at: sums.take(block.encoded(at), kept_sizes) for at, sums in self._sums.items()}
        for at, texts in found.items():
            if texts:
                mark(pc.is_in(block.columns[at], pa.array(texts)).to_numpy(zero_copy_only=False), MENTION)
        for at, texts in self._subtotals.items():
            mark_cells(at, SUBTOTAL, texts)
        for at, texts in found.items():
            mark_cells(at, TOTAL, [text for text in texts if self._is_total(at, text)])
        return pa.DictionaryArray.from_arrays(codes, labels, safe=False)

    def likely_subtotals(self) -> Names:
        """Return the names, in one column, whose share of the whole file's money is that of subtotals."""
        for at, sums in self._sums.items():
            shares = sums.amounts / (sums.amounts.sum() or 1)
            is_near = np.abs(shares[:, None] - SUBTOTAL_SHARES).min(axis=1) < SHARE_SLACK / np.sqrt(self._rows)
            names = list(compress(sums.names.to_pylist(), is_near)) if sums.is_whole else []
            if any(map(IS_TOTAL.fullmatch, names)) or ("" in names and at in self._names):
                break  # they have their labels already
            if at in self._fixed:
                names = [name for name in names if self._stands_like_a_subtotal(at, name)]
            if names:
                return {at: names}
        return {}

    def _stands_like_a_subtotal(self, at: int, name: str) -> bool:
        """Return whether a name among flat fees or fixed shares may be a subtotal.

        Such amounts often add up by chance, so the name must be a region or a blank.
        """
        layout = self._layout
        is_a_place = at == layout.region or says(layout.headings[at], "group") or not name.strip("- ")
        return is_a_place and self._is_dated and not layout.is_spread and len(self._sums[at].names) > 2

    def _is_total(self, at: int, text: str) -> bool:
        """Return whether a cell labels its row as a total.

        On a dated row only a column of names counts, since a budget's type may be Total and an ad's quality Average.
        """
        is_name = at in self._names or at == self._worded[0]
        if self._layout.is_a_download and text == "All":  # as Meta's pivot tables write it
            return is_name
        return bool(IS_TOTAL.fullmatch(text)) and (not self._is_dated or (is_name and not IS_AVERAGE.search(text)))


def _is_read_alone(name: str, parts: list[str], request: Request) -> bool:
    """Return whether the config reads a pivot's subtotal as the outcome, or as a channel in place of its parts."""
    is_a_channel = fold(name) in request.wanted and request.wanted.isdisjoint(map(fold, parts))
    return is_a_channel or fold(name) == fold(request.outcome)


def has_words(column: pa.Array) -> bool:
    return pa.types.is_string(column.type) and bool(NumberTexts(column.unique()).of_kind("text").any())


def _is_name(heading: str) -> bool:
    return says(heading, "campaign", "client", "channel", "group") or is_a(heading, "names")


def _is_blank(column: pa.DictionaryArray) -> Array:
    is_blank = pc.is_in(column.dictionary, pa.array(["", " ", "-", "--", " --"])).to_numpy(zero_copy_only=False)
    return is_blank[column.indices.to_numpy()] if is_blank.any() else np.zeros(len(column), bool)


def _is_fixed_split(names: pa.Array, sizes: Array, days: Array) -> bool:
    """Return whether the rows are flat fees, or a budget in fixed shares."""
    day_sums = np.bincount(days, sizes)[days]
    shares_of_a_day = np.unique(np.round(sizes[day_sums != 0] / day_sums[day_sums != 0], 2))
    names_a_day = min(len(names.unique()), np.bincount(days).max())
    return len(np.unique(sizes)) < VARIED_AMOUNTS or len(shares_of_a_day) <= 2 * names_a_day
