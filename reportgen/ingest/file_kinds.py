"""These are the endings of the files that can be read. This module imports nothing, so that it loads at once."""

TEXTS = (".csv", ".tsv", ".txt")  # a file with an unknown ending is tried as text too
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
ENDINGS = (*TEXTS, *WORKBOOKS, *PARQUET)
MOST_FILE_BYTES = 4_000_000_000
