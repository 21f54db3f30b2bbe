"""This module streams CSV and TSV files."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reportgen.config.encoding import DETECTED_BYTES, encoding_of
from reportgen.ingest.readers.sheet import HEAD_ROWS, RowBlock, Sheet, text_bytes, text_columns
from reportgen.problems import DataError, Place, Problem

BLOCK_BYTES = 2 << 20
SAMPLE_BYTES = 1 << 18
LAST_ASCII = 127
MOST_CONTROL_CHARACTERS = 0.02  # of a text; a binary file has about a tenth
SEPARATORS = ",;\t|"


def open_text(path: Path, locale: str | None) -> list[Sheet]:
    """Return the file as split by each separator that it holds. The caller uses the one that shows the header."""
    with path.open("rb") as raw:
        encoding = encoding_of(raw.read(DETECTED_BYTES + 1), locale)
    with path.open(encoding=encoding, errors="replace", newline="") as file:
        sample = file.read(SAMPLE_BYTES)
    if len(re.findall(r"[\x00-\x08\x0e-\x1f]", sample)) > 2 + MOST_CONTROL_CHARACTERS * len(sample):
        raise DataError(Problem("unreadable_file.binary", Place(path.name)))
    separators = sorted((mark for mark in SEPARATORS if mark in sample), key=sample.count, reverse=True)
    return [TextSheet(path, encoding, separator, sample) for separator in separators or ","]


class TextSheet(Sheet):
    def __init__(self, path: Path, encoding: str, separator: str, sample: str) -> None:
        self.path = path
        self.name, self.file = path.name, Place(path.name)
        self.encoding = encoding
        self.separator = separator
        if not encoding.lower().startswith("utf"):
            self.column_hint = " If the letters are wrong, set `locale`, or save the file as CSV in UTF-8."
        self.head, self._last_lines = [], list[int]()
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator)
        with suppress(csv.Error):  # an endless cell: the wrong separator, or a stray quote that the full read names
            for row in islice(reader, HEAD_ROWS):
                self.head.append(row)
                self._last_lines.append(reader.line_num)

    def batches(self, header: int, used: Sequence[int]) -> Iterator[RowBlock]:
        widths = [len(row) for row in self.head[header + 1 :] if any(row)]
        self.check_width(max([len(self.head[header]), *widths]))
        if not widths and self.path.stat().st_size < SAMPLE_BYTES // 4 and len(self.head) < HEAD_ROWS:
            return
        try:
            yield from self._stream(self.head[header], self._last_lines[header], mode(widths or [1]))
        except (pa.ArrowInvalid, UnicodeError):
            raise self.refuse("unreadable_file.text", encoding=self.encoding) from None

    def _stream(self, headings: list[str], skipped: int, width: int) -> Iterator[RowBlock]:
        """Yield the blocks that Arrow parses, with the rows that it skipped for their width put back in place."""
        ragged: deque[tuple[int, str]] = deque()

        def keep_ragged(row: pyarrow.csv.InvalidRow) -> str:
            ragged.append((row.number, row.text))
            return "skip"

        names = [str(at) for at in range(width)]
        encoding = "utf8" if self.encoding.lower().startswith("utf-8") else self.encoding
        reader = pyarrow.csv.open_csv(
            pa.input_stream(self.path, compression=None),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=BLOCK_BYTES, skip_rows=skipped, column_names=names, encoding=encoding
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=keep_ragged,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        record = line = skipped + 1
        size = self.path.stat().st_size
        with reader:
            for count, block in enumerate(_then_empty(reader), start=1):
                rows, strays = block.num_rows, {}
                while ragged and ragged[0][0] <= record + rows:
                    number, text = ragged.popleft()
                    strays[number - record] = next(csv.reader([text[:100_000]], delimiter=self.separator or ","), [])
                    rows += 1
                if not rows:
                    continue
                for column in block.columns:
                    if text_bytes(column)[1].max(initial=0) > LAST_ASCII:  # much quicker than checking every cell
                        column.validate(full=True)
                columns, overflow = _square(block.columns, strays, headings)
                lines, line = self._lines(columns, line)
                record += rows
                by_line = {int(lines[row]): cells for row, cells in overflow.items()}
                yield RowBlock(lines, columns, by_line, min(1, count * BLOCK_BYTES / size))

    def _lines(self, columns: list[pa.Array], first: int) -> tuple[np.ndarray, int]:
        """Return the line on which each row starts, and the next free line. A cell may hold line breaks."""
        starts = np.arange(first, first + len(columns[0]) + 1)
        # A line inside a cell that has a full row's separators, and a digit, is a row that a quote has swallowed.
        full_row = rf"\n([^\n]*[{self.separator}]){{{min(max(len(columns) - 1, 1), 50)}}}"
        for column in columns:
            if text_bytes(column)[1].min(initial=255) <= ord("\n"):
                starts[1:] += np.cumsum(pc.count_substring(column, "\n").to_numpy())
                signs = (pc.match_substring_regex(column, pattern) for pattern in (full_row, r"\n[^\n]*\d"))
                if (row := pc.index(pc.and_(*signs), True).as_py()) >= 0:
                    raise DataError(Problem("stray_quote", self.place(starts[row])))
        return starts[:-1], int(starts[-1])


def _then_empty(reader: pyarrow.csv.CSVStreamingReader) -> Iterator[pa.RecordBatch]:
    """Yield the reader's batches and then an empty one, which collects the ragged rows at the end of the file."""
    yield from reader
    yield pa.RecordBatch.from_pylist([], reader.schema)


def _square(
    columns: list[pa.Array], strays: dict[int, list[str]], headings: list[str]
) -> tuple[list[pa.Array], dict[int, list[str]]]:
    """Return the columns at the header's width with the ragged rows put back, and the cells that overflow, by row."""
    width, regular = len(headings), len(columns[0])
    if not strays and len(columns) == width:
        return columns, {}
    named = max((at + 1 for at, heading in enumerate(headings) if heading.strip()), default=0)
    places = np.delete(np.arange(regular + len(strays)), list(strays))
    overflow = {row: cells[named:] for row, cells in strays.items() if len(cells) > width and any(cells[named:])}
    for column in columns[width:]:
        for row in pc.indices_nonzero(pc.binary_length(pc.utf8_trim_whitespace(column))).to_pylist():
            overflow[int(places[row])] = [column[row].as_py()]
    columns = columns[:width] + [pa.repeat("", regular)] * (width - len(columns))
    if strays:
        order = np.argsort(np.r_[places, list(strays)])
        added = text_columns(list(strays.values()), width)
        columns = [pa.concat_arrays(pair).take(order) for pair in zip(columns, added, strict=True)]
    return columns, overflow
