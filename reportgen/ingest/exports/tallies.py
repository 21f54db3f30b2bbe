"""A tally is the sum of the rows that share a date, group and labels. Tallies keep a long file small in memory."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.arrays import ONE_DAY, Array

NO_LINE = np.iinfo(np.int64).max
PIVOT_VALUES = ""  # the name that a pivot's amounts go by; no name in a config can be empty
EMPTY = {"sum": 0, "count": 0, "blank": NO_LINE}  # the figures of a tally that holds none of an amount

SAME_AMOUNT = 1e-9  # relative
SPARSE = 4  # possible codes for each tally, above which hashing them is quicker than a table of them all
MANY_COLUMNS = 50  # pandas is slow with more than this, and warns, unless a copy gathers them in blocks
# How a figure is merged, and from what value. `line` is the first tally's, and the rest are summed.
EXTREMES = {"last_line": (np.maximum, 0), "blank": (np.minimum, NO_LINE)}


@dataclass(frozen=True)
class Tallies:
    """This class holds tallies in the order of their first lines.

    The figures are `rows`, `line` and `last_line`, and for each number column `sum:`, `count:` (its filled cells) and
    `blank:` (the first line on which it is blank). A count may be a plain 1, and a blank a plain NO_LINE.
    A `compared` column also has `varies:`, which is 1 if the rows that were merged hold different amounts.
    """

    keys: Mapping[str, pa.DictionaryArray]
    figures: Mapping[str, Array | int]

    @classmethod
    def of_rows(
        cls, keys: Mapping[str, pa.Array], lines: Array, numbers: Mapping[str, Array], compared: Iterable[str] = ()
    ) -> "Tallies":
        figures: dict[str, Array | int] = {"rows": 1, "line": lines, "last_line": lines}
        for name, values in numbers.items():
            blank = np.isnan(values)
            has_blanks = blank.any()
            filled = np.where(blank, 0, values) if has_blanks else values
            figures[f"sum:{name}"] = filled
            figures[f"count:{name}"] = (~blank).astype(np.int32) if has_blanks else 1
            figures[f"blank:{name}"] = np.where(blank, lines, NO_LINE) if has_blanks else NO_LINE
        figures |= {f"varies:{name}": np.zeros(len(lines), np.int8) for name in compared}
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
        codes, firsts = _numbered(self._codes())
        counts = np.bincount(codes).astype(np.int32)
        figures: dict[str, Array | int] = {}
        for name, values in self.figures.items():
            kind = name.partition(":")[0]
            if isinstance(values, int):
                figures[name] = values if kind == "blank" else counts
            elif kind == "varies":
                differs = values | self._differs(name.partition(":")[2], codes, firsts)
                figures[name] = found = np.zeros(len(firsts), np.int8)
                found[codes[differs > 0]] = 1
            elif kind == "line":
                figures[name] = values[firsts]
            elif kind in EXTREMES:
                extreme, start = EXTREMES[kind]
                figures[name] = found = np.full(len(firsts), start)
                extreme.at(found, codes, values)
            else:
                figures[name] = np.bincount(codes, values).astype(values.dtype, copy=False)
        return Tallies({name: column.take(firsts) for name, column in self.keys.items()}, figures)

    def _differs(self, name: str, codes: Array, firsts: Array) -> Array:
        """Return which tallies have another amount per row than the first tally with the same code has."""
        per_row = self.figure(f"sum:{name}") / self.figure("rows")
        return np.abs(per_row - per_row[firsts][codes]) > SAME_AMOUNT * np.abs(per_row)

    def _codes(self) -> Array:
        """Return a small number for each tally, which is equal where the keys are."""
        codes = np.zeros(len(self), np.intp)
        size = 1
        for column in self.keys.values():
            if len(column.dictionary) > 1:
                codes = codes * len(column.dictionary) + column.indices.to_numpy()
                size *= len(column.dictionary)
            if size > np.iinfo(np.int32).max:  # so that the next product cannot overflow
                codes, distinct = pd.factorize(codes)
                size = len(distinct)
        return codes

    def frame(self) -> pd.DataFrame:
        """Return the tallies as a DataFrame that shares their memory. Campaigns, being many, stay categories."""
        keys = {
            name: column if name == "campaign" else column.dictionary_decode() for name, column in self.keys.items()
        }
        columns = {name: column.to_pandas() for name, column in keys.items()}
        columns |= {name: self.figure(name) for name in self.figures}
        return pd.DataFrame(columns, copy=len(columns) > MANY_COLUMNS)


def _numbered(codes: Array) -> tuple[Array, Array]:
    """Return the codes numbered from zero in the order of their first appearance, and where each first appears."""
    if codes.max() >= SPARSE * len(codes):
        codes = pd.factorize(codes)[0]
    first_of = np.full(codes.max() + 1, len(codes))
    np.minimum.at(first_of, codes, np.arange(len(codes)))
    firsts = np.sort(first_of[first_of < len(codes)])
    first_of[codes[firsts]] = np.arange(len(firsts))
    return first_of[codes], firsts


def field(tallies: pd.DataFrame, kind: str, names: list[str]) -> Array:
    """Return one kind of figure, such as the sum, for several columns, as an array of tally by name."""
    return tallies[[f"{kind}:{name}" for name in names]].to_numpy()


def figure(tallies: pd.DataFrame, kind: str, name: str) -> Array:
    """Return one kind of figure, such as the sum, for one column.

    A pivot's metrics have no figures of their own, which would be mostly zeros. Each tally names its `metric`.
    """
    if f"{kind}:{name}" in tallies:
        return tallies[f"{kind}:{name}"].to_numpy()
    return np.where(tallies["metric"] == name, tallies[f"{kind}:{PIVOT_VALUES}"], EMPTY[kind])


def days_of(tallies: pd.DataFrame, key: str = "date") -> Array:
    return tallies[key].to_numpy().astype("datetime64[D]")


def spread(tallies: pd.DataFrame, first_days: Array, lengths: Array) -> pd.DataFrame:
    """Return a tally for each day of each tally, with an even share of its amounts. The first day keeps its rows."""
    owners = np.repeat(np.arange(len(tallies)), lengths)
    offsets = np.arange(len(owners)) - (np.cumsum(lengths) - lengths)[owners]
    days = tallies.iloc[owners].reset_index(drop=True)
    shares = {key: days[key] / lengths[owners] for key in days.columns if key.startswith(("sum:", "count:"))}
    return days.assign(date=first_days[owners] + offsets * ONE_DAY, rows=days["rows"] * (offsets == 0), **shares)
