"""A source is the files that one entry of `data` names, held as one table of tallies."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.sources import Source
from reportgen.ingest.exports.files import FileRows
from reportgen.ingest.exports.tallies import PIVOT_VALUES, days_of
from reportgen.periods import Calendar, Grain
from reportgen.problems import KeyPath, Place
from reportgen.schema.ledger import Fate


@dataclass(frozen=True)
class SourceRows:
    name: str
    position: int  # in the config's list of sources
    key: KeyPath  # the path to its keys in the config
    keys: Source
    files: list[FileRows]
    tallies: pd.DataFrame  # every file's, with `file` saying whose. No step drops a tally: it sets its `fate`
    spacing: Grain | None = None  # None if undated
    week_ending: bool = False
    is_spread: bool = False  # its days come from ranges

    @property
    def place(self) -> Place:
        return self.files[0].layout.sheet.file if len(self.files) == 1 else Place(self.name)

    @cached_property
    def columns(self) -> list[str]:
        names = [key.split(":", 1)[1] for key in self.tallies.columns if key.startswith(("sum:", "text:"))]
        return [name for name in names if name != PIVOT_VALUES]

    @cached_property
    def headings(self) -> dict[str, str]:
        """Return each amount's heading in the file, by the name that it is tallied under."""
        layout = self.files[0].layout
        return {name: layout.headings[at] for name, at in layout.amounts.items()}

    def amount_of(self, name: str) -> str:
        """Return the name of the tallied amount that one of the config's columns comes from."""
        return name if name in self.headings else PIVOT_VALUES

    @cached_property
    def dates(self) -> Array:
        return np.unique(days_of(self.tallies))

    @cached_property
    def whole_span(self) -> tuple[date, date]:
        return self.span(self.tallies)

    @cached_property
    def sums_by_group(self) -> pd.DataFrame:
        return self.tallies.groupby("group")[[f"sum:{amount}" for amount in self.headings]].sum()

    def span(self, tallies: pd.DataFrame) -> tuple[date, date]:
        """Return the first and last day that these tallies cover."""
        days = days_of(tallies)
        calendar = Calendar(self.spacing or "day", days.min().item(), self.week_ending)
        has_outcome = tallies["fate"].to_numpy() != Fate.NO_OUTCOME_YET
        last = days[has_outcome].max(initial=days.min()).item()
        return calendar.covers(range(calendar.row_on_or_before(last) + 1))

    def place_of(self, tallies: pd.DataFrame) -> Place:
        """Return the place of the first of these tallies."""
        return self.files[tallies["file"].iloc[0]].layout.sheet.place(tallies["line"].iloc[0])


def is_counted(tallies: pd.DataFrame) -> Array:
    return tallies["fate"].to_numpy() == Fate.COUNTED


def with_fate(tallies: pd.DataFrame, rows: Array, fate: Fate) -> pd.DataFrame:
    return tallies.assign(fate=np.where(rows, np.int8(fate), tallies["fate"]))
