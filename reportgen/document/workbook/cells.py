"""This module defines a workbook's sheets and cells, and how one sheet's formulas refer to another's cells."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from xlsxwriter.utility import quote_sheetname, xl_col_to_name

from reportgen.wording import say

FIRST_ROW = 5  # as Excel counts; above it are the title, a note, a gap and the headings


@dataclass(frozen=True)
class CellFormula:
    text: str
    result: float | None  # stored for programs that read the file without recalculating it


@dataclass(frozen=True)
class InputCell:
    value: float | None
    number_format: str


SheetCell = CellFormula | InputCell | float | str | date | None
RowStyle = Literal["", "total", "lead", "last_lead", "change"]  # lead rows are bold, and change rows are percentages


class Worksheet:
    """This class collects one sheet's rows. `words` gives the sheet's own sentences by their keys."""

    def __init__(self, words: Callable[..., str]) -> None:
        self.words = words
        self.name = words("name")
        self.note = words("note")
        self.columns: list[tuple[str, str]] = []  # each has a heading and a number format
        self.rows: list[tuple[list[SheetCell], RowStyle]] = []
        self.named_cells: dict[str, str] = {}

    def add_columns(self, **number_formats: str) -> None:
        """Add a column for each keyword, which is the key of its heading in the wording."""
        self.columns += [(self.words(key), code) for key, code in number_formats.items()]

    @property
    def next_row(self) -> int:
        return FIRST_ROW + len(self.rows)

    def add(self, cells: Iterable[SheetCell], role: RowStyle = "") -> None:
        self.rows.append((list(cells), role))

    def above(self, column: int) -> str:
        """Return the range of the cells that a column has so far, such as B5:B9."""
        return f"{letter(column)}{FIRST_ROW}:{letter(column)}{self.next_row - 1}"


def ratio(numerator: str, denominator: str, result: float | None) -> CellFormula | None:
    return None if result is None else CellFormula(f"={numerator}/{denominator}", result)


def relative_change(now: str, then: str, result: float | None) -> CellFormula | None:
    return None if result is None else CellFormula(f"={now}/{then}-1", result)


def letter(column: int) -> str:
    return xl_col_to_name(column)


def on(key: str) -> str:
    """Return the prefix by which a formula refers to another sheet, such as `Model!`."""
    return quote_sheetname(say(f"workbook.{key}.name")) + "!"


def span(key: str, column: int, rows: int, first: int = FIRST_ROW) -> str:
    """Return the fixed range of a column on another sheet, such as Table!$C$5:$C$160."""
    return f"{on(key)}${letter(column)}${first}:${letter(column)}${first + rows - 1}"
