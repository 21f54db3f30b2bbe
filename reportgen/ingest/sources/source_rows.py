"""A source is the files that one entry of `data` names, held as one table of tallies."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.exports import Platform
from reportgen.config.names import fold
from reportgen.config.sources import Source
from reportgen.ingest.exports.files import FileRows
from reportgen.ingest.exports.tallies import PIVOT_VALUES, days_of
from reportgen.ingest.questions import at_stake
from reportgen.periods import DAY, Calendar, Grain
from reportgen.problems import KeyPath, Place
from reportgen.schema.ledger import Fate

MOST_CLOSED_DAYS = 2  # in a week
DATES_TO_SHOW_A_WEEK = 30
LONGEST_WITHOUT_A_SALE = 6 * DAY


@dataclass(frozen=True)
class SourceRows:
    name: str
    position: int  # in the config's list of sources
    key: KeyPath  # the path to its keys in the config
    keys: Source
    files: list[FileRows]
    tallies: pd.DataFrame  # every file's, with `file` saying whose. No step drops a tally: it sets its `fate`
    spend: list[str] = field(default_factory=list)  # those of its columns that are spend
    holds_outcome: bool = False  # false for a source of further sales, whose missing days are read as for spend
    metrics: dict[str, list[str]] = field(default_factory=dict)  # the columns that may have gaps, as in Request
    spacing: Grain | None = None  # None if undated
    week_ending: bool = False
    is_spread: bool = False  # its days come from ranges
    is_monthly: bool = False  # those ranges are a platform's months, which say nothing of single weeks

    @property
    def place(self) -> Place:
        return self.files[0].layout.sheet.file if len(self.files) == 1 else Place(self.name)

    @cached_property
    def columns(self) -> list[str]:
        names = [key.split(":", 1)[1] for key in self.tallies.columns if key.startswith(("sum:", "text:"))]
        metrics = self.tallies["metric"].cat.categories if "metric" in self.tallies else []
        return [name for name in (*names, *metrics) if name != PIVOT_VALUES]

    @cached_property
    def headings(self) -> dict[str, str]:
        """Return each amount's heading in the file, by the name that it is tallied under."""
        return {name: file.layout.heading_of(name) for file in reversed(self.files) for name in file.layout.amounts}

    @property
    def required(self) -> list[str]:
        """Return the columns that are not metrics: the outcome, spend, organic activity and controls."""
        return [name for name in self.columns if name not in self.metrics]

    @property
    def has_only_metrics(self) -> bool:
        """Return whether the source gives nothing but clicks and the like. It then never limits the table's dates."""
        return bool(self.columns) and not self.required

    @property
    def national(self) -> list[str]:
        return [name for name in self.columns if fold(name) in map(fold, self.keys.national)]

    @property
    def platform(self) -> Platform | None:
        """Return the ad platform that wrote the files, if one did."""
        return self.files[0].layout.platform if all(file.layout.platform for file in self.files) else None

    @property
    def leaves_zeros_blank(self) -> bool:
        return bool(self.platform and self.platform.blank_is_zero)

    @property
    def absent(self) -> str | None:
        """Return what missing dates mean. An ad platform writes no row for a day without spend."""
        platform = self.platform
        if self.keys.absent or not platform or not self.spend:
            return self.keys.absent
        may_be_kept_by_hand = platform.is_generic and set(self.required) != set(self.spend)
        return None if may_be_kept_by_hand else "zero"

    @cached_property
    def closed_weekdays(self) -> set[int]:
        """Return the weekdays that never have a row, as in the books of a business that shuts at weekends."""
        if self.spacing != "day" or self.is_spread or self.keys.absent == "unknown":
            return set()
        closed = set(range(7)) - {day.weekday() for day in self.dates.tolist()}
        return closed if len(closed) <= MOST_CLOSED_DAYS and len(self.dates) >= DATES_TO_SHOW_A_WEEK else set()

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
        """Return each group's sum of each amount as the files have it, before `national` takes any copies out."""
        amounts = {name: self.tallies[f"sum:{name}"] + self.tallies.get(f"copies:{name}", 0) for name in self.headings}
        return pd.DataFrame(amounts).groupby(self.tallies["group"]).sum()

    def span(self, tallies: pd.DataFrame) -> tuple[date, date]:
        """Return the first and last day that these tallies cover.

        That takes in closed days at a month's start or at the end, and all the days that a platform says it reports.
        """
        days = days_of(tallies)
        calendar = Calendar(self.spacing or "day", days.min().item(), self.week_ending)
        fates = tallies["fate"].to_numpy()
        last = days[fates != Fate.NO_OUTCOME_YET].max(initial=days.min()).item()
        if self.holds_outcome and len(earned := days[~np.isin(fates, (Fate.NO_OUTCOME_YET, Fate.FILTERED))]):
            # A CRM dates its open deals in the future, and those are no days of trade.
            last = earned.max().item() if last - earned.max().item() > LONGEST_WITHOUT_A_SALE else last
        first, last = calendar.covers(range(calendar.row_on_or_before(last) + 1))
        if self.spacing == "day" and self.absent == "zero" and set(self.spend) == set(self.required):
            stated = [day for at in tallies["file"].unique() for day in self.files[at].stated_days]
            first, last = min([first, *stated]), max([last, *stated])
        while 1 < first.day <= 1 + MOST_CLOSED_DAYS and (first - DAY).weekday() in self.closed_weekdays:
            first -= DAY
        while (last + DAY).weekday() in self.closed_weekdays:
            last += DAY
        return first, last

    def at_stake(self, tallies: pd.DataFrame, name: str | None = None) -> dict[str, Any]:
        """Return the lines (in the first one's file), the number and the money of these tallies, for a question."""
        file = tallies["file"].iloc[0]
        lines = self.files[file].layout.sheet.mention(tallies["line"][tallies["file"] == file].unique())
        name = name if name is not None else next(iter(self.headings), None)
        return at_stake(lines, tallies["rows"].sum(), tallies[f"sum:{name}"].sum() if name is not None else 0)

    def place_of(self, tallies: pd.DataFrame) -> Place:
        """Return the place of the first of these tallies."""
        return self.files[tallies["file"].iloc[0]].layout.sheet.place(tallies["line"].iloc[0])


def is_counted(tallies: pd.DataFrame) -> Array:
    return tallies["fate"].to_numpy() == Fate.COUNTED.value


def counted_rows(tallies: pd.DataFrame) -> pd.DataFrame:
    return only(tallies, is_counted(tallies))


def only(tallies: pd.DataFrame, rows: Array) -> pd.DataFrame:
    """Return the tallies that the mask selects. Mostly that is all of them, which then need no copy."""
    return tallies if rows.all() else tallies[rows]


def with_fate(tallies: pd.DataFrame, rows: Array, fate: Fate) -> pd.DataFrame:
    return tallies.assign(fate=np.where(rows, np.int8(fate), tallies["fate"])) if rows.any() else tallies
