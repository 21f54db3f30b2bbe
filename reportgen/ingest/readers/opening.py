"""This module opens a file with the reader that its suffix calls for."""

from pathlib import Path

from reportgen.ingest.file_kinds import MOST_FILE_BYTES, PARQUET, WORKBOOKS
from reportgen.ingest.readers.sheet import Sheet
from reportgen.problems import DataError, Place, Problem


def open_sheets(path: Path, sheet: str | None, locale: str | None) -> list[Sheet]:
    """Return the tables that the file might mean: one for each sheet of a workbook, or each separator of a text."""
    try:
        if path.stat().st_size > MOST_FILE_BYTES:
            raise DataError(Problem("file_too_large.bytes", Place(path.name), gigabytes=MOST_FILE_BYTES // 10**9))
        if path.suffix.lower() in WORKBOOKS:
            from reportgen.ingest.readers.workbook import open_workbook

            return open_workbook(path, sheet)
        if path.suffix.lower() in PARQUET:
            from reportgen.ingest.readers.frames import ParquetSheet

            return [ParquetSheet(path)]
        from reportgen.ingest.readers.text import open_text

        return open_text(path, locale)
    except OSError as error:
        raise DataError(Problem("unreadable_file", Place(str(path)), reason=str(error.strerror or error))) from None
