"""These sheets read Parquet files and DataFrames, whose columns have types of their own."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.ingest.readers.sheet import BATCH_ROWS, RowBlock, Sheet, as_text, cell_text
from reportgen.problems import Place

UTC = ("UTC", "Etc/UTC", "+00:00")


def _cells(column: pa.Array, keeps_times: bool) -> pa.Array:
    """Return a typed column as floats if it holds fractions, and as text otherwise."""
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.float64())
    if pa.types.is_timestamp(kind) and keeps_times:
        return as_text(column)
    if pa.types.is_timestamp(kind) and kind.tz in UTC and not pc.any(pc.not_equal(pc.second(column), 0)).as_py():
        return pc.strftime(column, "%Y-%m-%dT%H:%MZ").fill_null("")  # it may be midnight somewhere else
    if pa.types.is_timestamp(kind):
        return as_text(pc.local_timestamp(column).cast(pa.date32()))
    if pa.types.is_nested(kind):
        return pa.repeat("", len(column))
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowException:  # a UUID or other bytes, which still tell one order from another
        return pa.array([cell_text(value) for value in column.to_pylist()], pa.string())


class ParquetSheet(Sheet):
    line_word = "row"

    def __init__(self, path: Path) -> None:
        import pyarrow.parquet

        self.name, self.file = path.name, Place(path.name, sheet="")
        try:
            self._file = pyarrow.parquet.ParquetFile(path)
        except pa.ArrowException:
            raise self.refuse("unreadable_file.parquet") from None
        self.head = [self._file.schema_arrow.names]
        self.check_width(len(self.head[0]))

    def batches(self, header: int, used: Sequence[int]) -> Iterator[RowBlock]:
        done = 0
        for block in self._file.iter_batches(BATCH_ROWS):
            lines = np.arange(block.num_rows) + done + 1
            done += block.num_rows
            columns = [_cells(column, self.keeps_times) for column in block.columns]
            yield RowBlock(lines, columns, share_read=done / self._file.metadata.num_rows)


class FrameSheet(Sheet):
    name = "the DataFrame"
    file = Place(name, sheet="")
    line_word = "row"

    def __init__(self, frame: pd.DataFrame) -> None:
        index_holds_data = any(name is not None and name not in frame.columns for name in frame.index.names)
        self._frame = frame.reset_index(allow_duplicates=True) if index_holds_data else frame
        self.head = [[str(name) for name in self._frame.columns]]
        self.check_width(len(self.head[0]))

    def batches(self, header: int, used: Sequence[int]) -> Iterator[RowBlock]:
        for start in range(0, len(self._frame), BATCH_ROWS):
            part = self._frame.iloc[start : start + BATCH_ROWS]
            columns = [self._column(values) for _, values in part.items()]
            yield RowBlock(np.arange(len(part)) + start + 1, columns, share_read=(start + len(part)) / len(self._frame))

    def _column(self, values: pd.Series) -> pa.Array:
        if values.dtype.kind == "O":
            return pa.array([cell_text(value) for value in values.tolist()], pa.string())
        return _cells(pa.chunked_array(pa.table({"": values})[0]).combine_chunks(), self.keeps_times)
