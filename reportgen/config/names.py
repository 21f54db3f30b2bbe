"""How names in the config are matched to names in the data."""

import unicodedata


def fold(name: str) -> str:
    """Equal for names that differ only in case, spacing, or the apostrophe that keeps a cell text in a spreadsheet."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).strip("\ufeff\u200b").lstrip("'")
