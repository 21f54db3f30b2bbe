"""A tally is the sum of the rows that share a date, group and labels. Tallies keep a long file small in memory."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.arrays import ONE_DAY, Array

NO_LINE = np.iinfo(np.int64).max
PIVOT_VALUES = ""  # the name that a pivot's amounts go by; no name in a config can be empty

EXTREMES = {"line": "min", "last_line": "max", "blank": "min"}  # every other figure is summed


@dataclass(frozen=True)
class Tallies:
    """Tallies in the order of their first lines.

    The figures are `rows`, `line` and `last_line`, and for each number column `sum:`, `count:` (its filled cells) and
    `blank:` (the first line on which it is blank). A figure that is the same in every tally may be a plain number.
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
            figures[f"blank:{name}"] = np.where(blank, lines, NO_LINE) if has_blanks else NO_LINE
        return cls(keys, figures)

    @classmethod
    def joined(cls, parts: list["Tallies"]) -> "Tallies":
        keys = {name: pa.concat_arrays([part.keys[name] for part in parts]) for name in parts[0].keys}
        figures: dict[str, Array | int] = {}
        for name, first in parts[0].figures.items():
            is_constant = all(isinstance(part.figures[name], int) and part.figures[name] == first for part in parts)
            figures[name] = first if is_constant else np.concatenate([part.figure(name) for part in parts])
        return cls(keys, figures)

    def __len__(self) -> int:
        return len(np.asarray(self.figures["line"]))

    def figure(self, name: str) -> Array:
        return np.broadcast_to(self.figures[name], len(self))

    def merged(self) -> "Tallies":
        """Return one tally for each mix of keys."""
        if not len(self):
            return self
        codes = self._codes()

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

    def _codes(self) -> Array:
        """Return a small number for each tally, which is equal where the keys are."""
        codes = np.zeros(len(self), np.intp)
        size = 1
        for column in self.keys.values():
            if len(column.dictionary) > 1:
                codes = codes * len(column.dictionary) + column.indices.to_numpy()
                size *= len(column.dictionary)
            if size > np.iinfo(np.int32).max:
                codes, distinct = pd.factorize(codes)
                size = len(distinct)
        return codes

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
