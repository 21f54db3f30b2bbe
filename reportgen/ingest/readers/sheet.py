"""Every kind of file is read as a sheet, which yields blocks of rows that know their line numbers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from numbers import Real
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.problems import DataError, Place, Problem
from reportgen.wording import say

HEAD_ROWS = 100  # the header is looked for in these
MOST_COLUMNS = 2_000
BATCH_ROWS = 100_000
LINES_MENTIONED = 5
READ_AHEAD = 4  # batches

Step = TypeVar("Step")
Progress = Callable[[str, float], None]  # called with a file's name and the share of it that has been read


@dataclass(frozen=True)
class RowBlock:
    lines: NDArray[np.int64]
    columns: list[pa.Array]  # one per header cell: text, or float64 where the file types its numbers
    overflow: dict[int, list[str]] = field(default_factory=dict)  # by line, cells beyond the header
    share_read: float = 1.0
    _encoded: dict[int, pa.DictionaryArray] = field(default_factory=dict, init=False)

    def encoded(self, at: int) -> pa.DictionaryArray:
        """Return a column as its distinct texts and a code for each row. Several checks share this work."""
        if at not in self._encoded:
            self._encoded[at] = as_text(self.columns[at]).dictionary_encode()
        return self._encoded[at]

    def cells(self, row: int) -> list[str]:
        cells = [cell_text(column[row].as_py()).strip() for column in self.columns]
        return cells + self.overflow.get(int(self.lines[row]), [])


class Sheet(ABC):
    file: Place
    name: str  # as the brief prints it
    head: list[list[str]]
    separator: str | None = None
    line_word = "line"
    tab: str | None = None  # the sheet's name, in a workbook
    keeps_times = False  # whether typed time stamps keep their time of day, which is slow and seldom needed
    column_hint = ""  # why a heading that is in the file may not be found

    @abstractmethod
    def batches(self, header: int, used: Sequence[int]) -> Iterator[RowBlock]:
        """Yield the rows below row `header` of the head. `used` lists the columns whose cells matter."""

    def row_of(self, line: int) -> int:
        """Return the row number that a user sees for a line of a block."""
        return line

    def mention(self, lines: Sequence[int] | NDArray[np.int64]) -> str:
        """Return the words that point a user to the first few of these lines."""
        shown = list(dict.fromkeys(str(self.row_of(int(line))) for line in lines[:LINES_MENTIONED]))
        return say("ledger.lines.numbers", count=len(shown), lines=", ".join(shown))

    def place(self, line: int) -> Place:
        return replace(self.file, line=int(line))

    def cell(self, line: int, column: int, heading: str) -> Place:
        return replace(self.place(line), column=heading)

    def refuse(self, code: str, **values: Any) -> DataError:
        return DataError(Problem(code, self.file, **values))

    def check_width(self, columns: int) -> None:
        if columns > MOST_COLUMNS:
            raise self.refuse("file_too_large.columns", most=MOST_COLUMNS)


def cell_text(value: Any) -> str:
    """Return a typed cell as text. A fraction gets an exponent, so that 1.234 is never taken for thousands."""
    if isinstance(value, str):
        return value
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime) and value.time() != time.min:
        return value.isoformat(" ")
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, bool | np.bool_):
        return str(bool(value))
    if isinstance(value, Real) or hasattr(value, "as_integer_ratio"):
        text = repr(float(value))
        return text.removesuffix(".0") if text.endswith((".0", "inf")) or "e" in text else f"{text}e0"
    return str(value)


def text_columns(rows: Sequence[Sequence[str]], width: int) -> list[pa.Array]:
    return [pa.array([row[at] if at < len(row) else "" for row in rows], pa.string()) for at in range(width)]


def as_text(column: pa.Array) -> pa.Array:
    return column if pa.types.is_string(column.type) else column.cast(pa.string()).fill_null("")


def text_bytes(column: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Return the offset at which each cell of a text column starts, and the bytes of all the cells."""
    _, offsets, data = column.buffers()
    starts = np.frombuffer(offsets, np.int32, len(column) + 1, 4 * column.offset)
    return starts - starts[0] if starts[0] else starts, np.frombuffer(data, np.uint8)[starts[0] : starts[-1]]


def read_ahead(batches: Iterator[Step]) -> Iterator[Step]:
    """Yield the blocks, while a thread prepares the next few. Arrow releases the interpreter lock as it works."""
    reader = ThreadPoolExecutor(1)
    try:
        coming = [reader.submit(next, batches, None) for _ in range(READ_AHEAD)]
        while (batch := coming.pop(0).result()) is not None:
            coming.append(reader.submit(next, batches, None))
            yield batch
    finally:
        reader.shutdown(cancel_futures=True)
