"""This module merges tallies into table rows: it sums amounts, averages controls and takes the commonest category."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.ingest.exports.tallies import NO_LINE, figure
from reportgen.ingest.joining.balances import tidy
from reportgen.ingest.questions import answers
from reportgen.ingest.readers.sheet import LINES_MENTIONED
from reportgen.ingest.sources.money import Money
from reportgen.ingest.sources.source_rows import SourceRows, is_counted
from reportgen.ingest.table import LeftOut
from reportgen.periods import Calendar
from reportgen.problems import Problem, quote
from reportgen.wording import say


@dataclass
class Merged:
    """This class holds the table's columns while they are being filled in, source by source."""

    rows: int
    calendar: Calendar | None
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    left_out: dict[int, LeftOut] = field(default_factory=dict)
    unknown: set[int] = field(default_factory=set)  # rows in which a source has a gap
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def add(self, money: Money, tallies: pd.DataFrame, places: np.ndarray, config: Config) -> None:
        """Add the columns of one source, from the tallies that count. `places` gives the table row of each tally."""
        source, counted = money.source, is_counted(tallies)
        rows = places[counted]
        for name in (name for name in (*config.read_amounts, *config.controls) if name in source.columns):
            if f"text:{name}" in tallies:
                self.columns[name] = self._commonest(tallies[f"text:{name}"][counted], tallies["rows"][counted], rows)
                continue
            sums = np.bincount(rows, money.converted(tallies, name)[counted], self.rows).astype(float)
            if name in config.controls:
                counts = np.bincount(rows, figure(tallies, "count", name)[counted], self.rows)
                sums = sums / np.where(counts > 0, counts, np.nan)
            if len(rows) > self.rows or not np.array_equal(sums[rows], figure(tallies, "sum", name)[counted]):
                sums = np.array([tidy(value) for value in sums])
            self.columns[name] = sums + self.columns.get(name, 0)  # further sales add to the first source's
            has_blank = counted & (figure(tallies, "blank", name) != NO_LINE)
            if name in source.metrics:
                if not self.calendar:  # a dated table's gaps are found day by day
                    self.columns[name][places[has_blank]] = np.nan
            elif name not in config.controls and has_blank.any():
                self._blanks(source, tallies[has_blank], places[has_blank], name, config)

    def _commonest(self, texts: pd.Series, counts: pd.Series, places: np.ndarray) -> np.ndarray:
        votes = (
            counts.groupby([places, in_one_spelling(texts).to_numpy()])
            .sum()
            .sort_values(ascending=False, kind="stable")
        )
        winners = votes.index[~votes.index.get_level_values(0).duplicated()]
        column = np.full(self.rows, None, object)
        column[winners.get_level_values(0)] = winners.get_level_values(1)
        return column

    def _blanks(self, source: SourceRows, tallies: pd.DataFrame, places: np.ndarray, name: str, config: Config) -> None:
        lines, files = tallies[f"blank:{name}"].to_numpy(), tallies["file"].to_numpy()
        is_outcome, zeroed = name == config.outcome.column, list[int]()
        for at in range(len(lines)):
            row, cell = int(places[at]), source.files[files[at]].cell(int(lines[at]), name)
            if is_outcome or config.blank_spend == "skip" or row in self.left_out:
                self.columns[name][row] = np.nan
                self.left_out.setdefault(
                    row, LeftOut(cell, name, self.calendar.date_of(row) if self.calendar else None)
                )
            elif config.blank_spend == "zero":
                zeroed.append(at)
            else:
                choices = answers("blank_amount", ("blank_spend",), "zero", "skip")
                kind = "spend" if name in config.spend_parts else "count"
                self.problems.append(Problem("blank_amount", cell, choices, kind=kind))
        if zeroed:
            first_file = files[zeroed[0]]
            shown = source.files[first_file].layout.sheet.mention(lines[zeroed][files[zeroed] == first_file])
            shown = say("ledger.lines.more", lines=shown) if len(zeroed) > LINES_MENTIONED else shown
            self.notes.append(say("ledger.note.blank_spend", source=source.name, name=quote(name), lines=shown))

    def frame(self, config: Config) -> pd.DataFrame:
        """Return every column that was read, and the sum of the columns that make up each channel."""
        self.columns[config.outcome.column][[*self.left_out, *self.unknown]] = np.nan
        return with_channel_sums(pd.DataFrame(self.columns), config)


def in_one_spelling(texts: pd.Series) -> pd.Series:
    """Return the categories with those that differ only in case or spacing spelled alike."""
    spellings = {fold(text): text for text in sorted(texts.unique(), reverse=True)}
    return texts.map({text: spellings[fold(text)] for text in texts.unique()})


def with_channel_sums(frame: pd.DataFrame, config: Config) -> pd.DataFrame:
    sums = {}
    for label, column in config.spend_columns.items():
        parts = config.channels[label].spend
        if len(parts) > 1 and all(part in frame for part in parts):
            sums[column] = frame[parts].sum(axis=1, skipna=False).map(tidy)
    return frame.assign(**sums) if sums else frame
