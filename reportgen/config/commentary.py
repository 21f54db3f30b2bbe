"""This module defines the keys under `commentary`."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from reportgen.config.values import Name, refuse

SUMMARY = "summary"
MOST_LETTERS = 4_000  # so that the longest paragraph still fits on a page
FILE_ENDINGS = (".md", ".markdown", ".txt")


def names_a_file(text: str) -> bool:
    return "\n" not in text.strip() and text.strip().lower().endswith(FILE_ENDINGS)


def _comment(value: Any) -> Any:
    if not isinstance(value, str):
        refuse("wrong_type.markdown")
    return value


Comments = dict[Name, Annotated[str, BeforeValidator(_comment)]]
