"""Rows with the same date, group and labels, summed into one tally as a file streams by."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.arrays import Array

NO_LINE = np.iinfo(np.int64).max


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
            figures[f"sum:{name}"] = values = np.where(blank, 0, values) if has_blanks else values
            figures[f"count:{name}"] = ~blank if has_blanks else 1
            figures[f"nonzero:{name}"] = 1 if values.all() else values != 0
            figures[f"blank:{name}"] = np.where(blank, lines, NO_LINE) if has_blanks else NO_LINE
        return cls(keys, figures)

    @classmethod
    def joined(cls, parts: list["Tallies"]) -> "Tallies":
        keys = {name: pa.concat_arrays([part.keys[name] for part in parts]) for name in parts[0].keys}
        return cls(keys, {name: np.concatenate([part._whole(name) for part in parts]) for name in parts[0].figures})

    def __len__(self) -> int:
        return len(np.asarray(self.figures["line"]))

    def _whole(self, name: str) -> Array:
        return np.broadcast_to(self.figures[name], len(self))

    def merged(self) -> "Tallies":
        """The first and last rows stay apart, since either may turn out to be a total."""
        if len(self) < 3:
            return self
        codes, size = self._codes()
        codes[[0, -1]], size = (size, size + 1), size + 2
        firsts = np.empty(size, np.intp)
        firsts[codes[::-1]] = np.arange(len(self) - 1, -1, -1)
        counts = np.bincount(codes, minlength=size)
        found = np.flatnonzero(counts)
        found = found[np.argsort(firsts[found])]

        def merge(name: str, values: Array | int) -> Array | int:
            if isinstance(values, int):
                return values if name.startswith("blank:") else values * counts[found]
            if name == "line":
                return values[firsts[found]]
            if name == "last_line" or name.startswith("blank:"):
                extreme, start = (np.maximum, 0) if name == "last_line" else (np.minimum, NO_LINE)
                extreme.at(lines := np.full(size, start), codes, values)
                return lines[found]
            return np.bincount(codes, values, size)[found].astype(float if name.startswith("sum:") else np.int64)

        keys = {name: column.take(firsts[found]) for name, column in self.keys.items()}
        return Tallies(keys, {name: merge(name, values) for name, values in self.figures.items()})

    def _codes(self) -> tuple[Array, int]:
        """A small number for each distinct mix of keys, and a bound on those numbers."""
        codes, size = np.zeros(len(self), np.intp), 1
        for column in self.keys.values():
            indices = column.indices.to_numpy()
            if indices.min() < (highest := int(indices.max())):
                codes, size = codes * (highest + 1) + indices, size * (highest + 1)
            if size > len(self):
                codes, distinct = pd.factorize(codes)
                size = len(distinct)
        return codes, size

    def frame(self) -> pd.DataFrame:
        keys = {name: column.dictionary_decode() for name, column in self.keys.items()}
        return pa.table(keys | {name: np.array(self._whole(name)) for name in self.figures}).to_pandas()
