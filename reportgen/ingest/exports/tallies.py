"""A tally is the sum of the rows that share a date, group and labels. Tallies keep a long file small in memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.arrays import ONE_DAY, Array

NO_LINE = np.iinfo(np.int64).max
PIVOT_VALUES = ""  # the name that a pivot's amounts go by; no name in a config can be empty
SMALL_TALLY = 30  # rows
SUBTOTAL_SHARE = 0.44
EXTREMES = {"line": "min", "last_line": "max", "blank": "min"}  # every other figure is summed


@dataclass(frozen=True)
class Tallies:
    """In the order of their first lines.

    The figures are rows, line and last_line, and for each number column sum:, count:, nonzero: and blank: (the
    first line on which it is blank). Before merging, a figure that is the same in every row may be a plain number.
    """

    keys: Mapping[str, pa.DictionaryArray]
    figures: Mapping[str, Array | int]

    @classmethod
    def of_rows(cls, keys: Mapping[str, pa.Array], lines: Array, numbers: Mapping[str, Array]) -> "Tallies":
        figures: dict[str, Array | int] = {"rows": 1, "line": lines, "last_line": lines}
        for name, values in numbers.items():
            blank = np.isnan(values)
            has_blanks = blank.any()
            filled = np.where(blank, 0, values) if has_blanks else values
            figures[f"sum:{name}"] = filled
            figures[f"count:{name}"] = (~blank).astype(int) if has_blanks else 1
            figures[f"nonzero:{name}"] = 1 if filled.all() else (filled != 0).astype(int)
            figures[f"blank:{name}"] = np.where(blank, lines, NO_LINE) if has_blanks else NO_LINE
        return cls(keys, figures)

    @classmethod
    def joined(cls, parts: list["Tallies"]) -> "Tallies":
        keys = {name: pa.concat_arrays([part.keys[name] for part in parts]) for name in parts[0].keys}
        return cls(keys, {name: np.concatenate([part.figure(name) for part in parts]) for name in parts[0].figures})

    def __len__(self) -> int:
        return len(np.asarray(self.figures["line"]))

    def figure(self, name: str) -> Array:
        return np.broadcast_to(self.figures[name], len(self))

    def merged(self, amounts: list[str]) -> "Tallies":
        """Return one tally for each mix of keys. Possible totals (the first, last and largest rows) stay apart."""
        if not len(self):
            return self
        codes, size = self._codes()
        apart = np.unique(np.r_[0, len(self) - 1, self._largest_rows(codes, size, amounts)])
        codes[apart] = size + np.arange(len(apart))

        varying = {name: values for name, values in self.figures.items() if not isinstance(values, int)}
        steps = {name: EXTREMES.get(name.split(":")[0], "sum") for name in varying}
        grouped = pa.table({"code": codes.astype(np.int32), **varying}).group_by("code", use_threads=False)
        table = grouped.aggregate([([], "count_all"), *steps.items()]).sort_by("line_min")
        figures: dict[str, Array | int] = {}
        for name, values in self.figures.items():
            if name in steps:
                figures[name] = table[f"{name}_{steps[name]}"].to_numpy()
            else:
                figures[name] = values if name.startswith("blank:") else values * table["count_all"].to_numpy()
        firsts = np.searchsorted(self.figures["line"], figures["line"])
        return Tallies({name: column.take(firsts) for name, column in self.keys.items()}, figures)

    def _codes(self) -> tuple[Array, int]:
        """Return a small number for each tally that is equal where the keys are, and a bound on those numbers."""
        codes = np.zeros(len(self), np.intp)
        size = 1
        for column in self.keys.values():
            if len(column.dictionary) > 1:
                codes = codes * len(column.dictionary) + column.indices.to_numpy()
                size *= len(column.dictionary)
            if size > len(self):
                codes, distinct = pd.factorize(codes)
                size = len(distinct)
        return codes, size

    def _largest_rows(self, codes: Array, size: int, amounts: list[str]) -> Array:
        sizes = np.abs(reduce(np.add, (self.figure(f"sum:{name}") for name in amounts)))
        # Where tallies are many and small, only a row that is about half of its tally is worth the memory.
        are_small = size > len(self) / SMALL_TALLY
        largest = SUBTOTAL_SHARE * np.bincount(codes, sizes, size) if are_small else np.zeros(size)
        if not isinstance(self.figures["rows"], int):
            sizes[self.figure("rows") > 1] = 0
        np.maximum.at(largest, codes, sizes)
        rows = np.flatnonzero(sizes == largest.take(codes))
        return rows[np.unique(codes[rows], return_index=True)[1]]

    def frame(self) -> pd.DataFrame:
        keys = {name: column.dictionary_decode() for name, column in self.keys.items()}
        return pa.table(keys | {name: np.array(self.figure(name)) for name in self.figures}).to_pandas()


def field(tallies: pd.DataFrame, kind: str, names: list[str]) -> Array:
    """Return one kind of figure, such as the sum, for several columns, as an array of tally by name."""
    return tallies[[f"{kind}:{name}" for name in names]].to_numpy()


def days_of(tallies: pd.DataFrame, key: str = "date") -> Array:
    return tallies[key].to_numpy().astype("datetime64[D]")


def spread(tallies: pd.DataFrame, first_days: Array, lengths: Array) -> pd.DataFrame:
    """Return a tally for each day of each tally, with an even share of its amounts. The first day keeps its rows."""
    owners = np.repeat(np.arange(len(tallies)), lengths)
    offsets = np.arange(len(owners)) - (np.cumsum(lengths) - lengths)[owners]
    days = tallies.iloc[owners].reset_index(drop=True)
    shares = {key: days[key] / lengths[owners] for key in days.columns if key.startswith(("sum:", "count:"))}
    return days.assign(date=first_days[owners] + offsets * ONE_DAY, rows=days["rows"] * (offsets == 0), **shares)
