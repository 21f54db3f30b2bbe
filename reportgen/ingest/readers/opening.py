"""Which reader a file needs."""

from pathlib import Path

from reportgen.errors import DataError, Problem
from reportgen.ingest.readers.sheet import Sheet

MOST_FILE_BYTES = 4_000_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def open_sheets(path: Path, sheet: str | None, locale: str | None) -> list[Sheet]:
    """The tables that the file might mean: one for each sheet, or for each separator."""
    try:
        if path.stat().st_size > MOST_FILE_BYTES:
            found = f"It is over {MOST_FILE_BYTES // 10**9} GB."
            raise DataError(Problem(path.name, found, "Export fewer columns, or one file a year."))
        if path.suffix.lower() in WORKBOOKS:
            from reportgen.ingest.readers.workbook import open_workbook

            return open_workbook(path, sheet)
        if path.suffix.lower() in (".parquet", ".pq"):
            from reportgen.ingest.readers.frames import ParquetSheet

            return [ParquetSheet(path)]
        from reportgen.ingest.readers.text import open_text

        return open_text(path, locale)
    except OSError as error:
        found = f"It cannot be opened ({error.strerror or error})."
        raise DataError(Problem(str(path), found, "Check the name, and close any program that has it open.")) from None
