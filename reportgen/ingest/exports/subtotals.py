"""This module finds a name that equals the names listed beside it, date after date, as a subtotal does.

Flat fees and fixed shares often add up by chance, as retainers of 6,000, 4,000 and 2,000 do. They are suspect only if
the name, its place in the list or the odd proportions speak for a subtotal too.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.config.headings import says, spaced
from reportgen.ingest.exports.total_words import IS_TOTAL, MENTIONS_TOTAL, NAMES_A_GROUP, NAMES_SOCIAL, SOCIAL_NETWORK

MOST_LISTED = 100  # a longer list was not typed by hand
FEWEST_DATES = 3
NEARLY_ALWAYS = 0.9
ROUNDING = 1e-3  # of a date's amount
FIXED_SHARE = 0.002  # a share that varies less than this from date to date is fixed
SIMPLE = 12  # equal parts, into which a budget is commonly split
ROUND = 100  # likewise for round fees, which may add up anywhere in a list

Subtotals = dict[str, list[str]]  # a name, and the names that it sums


def subtotals_in(names: pa.DictionaryArray, sizes: Array, days: Array) -> Subtotals:
    """Return the likely subtotals in a column of names, given each row's money and a code for its day."""
    texts = names.dictionary.to_pylist()
    if len(texts) > MOST_LISTED:
        return {}
    width = days.max() + 1
    by_day = np.bincount(names.indices.to_numpy() * width + days, sizes, len(texts) * width).reshape(-1, width)
    listed = _NamedAmounts(
        {name: row for name, row in zip(texts, by_day, strict=True) if row.any() and not IS_TOTAL.fullmatch(name)}
    )
    return listed.below_their_parts() or listed.closing_the_list() or listed.above_their_parts()


def closing_rows(sizes: Array, days: Array) -> Array:
    """Return the last row of each date, if it nearly always equals the date's other rows, whatever it is called."""
    rows = np.flatnonzero(sizes)
    is_last = np.zeros(len(sizes), bool)
    if not len(rows):
        return is_last
    starts = np.flatnonzero(np.diff(days[rows], prepend=-1))
    counts, sums = np.diff(starts, append=len(rows)), np.add.reduceat(sizes[rows], starts)
    firsts, lasts = rows[starts], rows[starts + counts - 1]
    agrees = np.isclose(2 * sizes[lasts], sums, rtol=ROUNDING) & (counts > 2)
    if agrees.sum() >= max(FEWEST_DATES, NEARLY_ALWAYS * (counts > 2).sum(), len(starts) / 2):
        is_last[lasts[agrees]] = (sizes[firsts] / sizes[lasts])[agrees].std() > FIXED_SHARE
    return is_last


class _NamedAmounts:
    """This class holds each name's amounts by date, in the order in which the file lists the names."""

    def __init__(self, amounts: dict[str, Array]) -> None:
        self._amounts = amounts
        self._names = list(amounts)

    def below_their_parts(self) -> Subtotals:
        """Return the subtotals that are beyond chance, and a last name that sums the whole list without them."""
        found = self._beyond_chance(self._names)
        items = [name for name in self._names[:-1] if name not in found]
        if found and len(items) > 2 and items in self._runs(self._names[-1], items):
            found[self._names[-1]] = items
        return found

    def above_their_parts(self) -> Subtotals:
        return self._beyond_chance(self._names[::-1])

    def closing_the_list(self) -> Subtotals:
        """Return the last name if it sums the whole list, or the names that each close one part of the list."""
        names = self._names
        found: Subtotals = {}
        section: list[str] = []
        for name in names:
            if section in self._runs(name, section):
                found[name], section = section, []
            else:
                section.append(name)
        if names and names[:-1] in self._runs(names[-1], names[:-1]):
            found, section = {names[-1]: names[:-1]}, []
        if section or any(_are_alike([*parts, name]) for name, parts in found.items()):
            return {}
        return {name: parts for name, parts in found.items() if not self._is_chance(name, parts, len(found))}

    def _is_chance(self, name: str, parts: list[str], sections: int) -> bool:
        """Return whether a name that closes one of so many sections may only be a further round amount."""
        is_sorted = self._names == sorted(self._names)  # then the last name is last by chance
        is_one_of_three = sections == 1 and len(parts) == 2 and not all(map(_is_a_channel, parts))
        return (is_sorted or is_one_of_three or _is_a_channel(name)) and self._splits(name, parts, SIMPLE)

    def _beyond_chance(self, names: list[str]) -> Subtotals:
        found: Subtotals = {}
        items: list[str] = []
        for name in names:
            if parts := next((run for run in self._runs(name, items) if self._is_telling(name, run)), None):
                found[name] = parts
            else:
                items.append(name)
        return found

    def _runs(self, name: str, before: list[str]) -> Iterator[list[str]]:
        """Yield the runs of two or more names, from the end of `before`, whose sum is this name's amount."""
        own = self._amounts[name]
        has_amount = own != 0
        if len(before) < 2:
            return
        parts = np.array([self._amounts[each] for each in reversed(before)])
        sums = parts.cumsum(axis=0)  # (length of run, date)
        agrees = (np.abs(sums - own) <= ROUNDING * np.abs(own)) & has_amount
        is_sum = agrees.sum(axis=1) >= NEARLY_ALWAYS * (has_amount | (sums != 0)).sum(axis=1)
        is_sum &= ((parts != 0).cumsum(axis=0) > 1).sum(axis=1) >= FEWEST_DATES
        yield from (before[-1 - at :] for at in np.flatnonzero(is_sum))

    def _is_telling(self, name: str, parts: list[str]) -> bool:
        if self._shares(name, parts).std(axis=1).max() > FIXED_SHARE:
            return True
        if MENTIONS_TOTAL.search(name) or NAMES_A_GROUP.fullmatch(spaced(name)):
            return True
        if NAMES_SOCIAL.fullmatch(spaced(name)) and all(SOCIAL_NETWORK.search(spaced(part)) for part in parts):
            return True
        is_whole_list = len(parts) + 1 == len(self._names)
        return not _are_alike([*parts, name]) and not self._splits(name, parts, SIMPLE if is_whole_list else ROUND)

    def _shares(self, name: str, parts: list[str]) -> Array:
        """Return each part's share of the name's amount, as (part, date)."""
        own = self._amounts[name]
        return np.array([self._amounts[part][own != 0] for part in parts]) / own[own != 0]

    def _splits(self, name: str, parts: list[str], most: int) -> bool:
        """Return whether the parts are whole numbers of some fraction of the name's amount, no finer than 1 / most."""
        shares = np.median(self._shares(name, parts), axis=1)
        counts = np.arange(1, most + 1)[:, None]
        return bool(np.isclose(shares, np.round(shares * counts) / counts, rtol=0, atol=2e-5).all(axis=1).any())


def _is_a_channel(name: str) -> bool:
    """Return whether the name is that of a single channel, such as TV or Other, and not of a group, such as Digital."""
    is_named = says(name, "media", "maybe_channel", "other_channel")
    return is_named and not NAMES_A_GROUP.fullmatch(spaced(name))


def _are_alike(names: list[str]) -> bool:
    """Return whether the names all start with one word, as Agency A and Agency B do, and so are of one rank."""
    return len({spaced(name).partition(" ")[0] for name in names}) == 1
