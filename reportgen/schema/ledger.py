"""The ledger records where each unit of money in the files went."""

from dataclasses import dataclass
from datetime import date
from enum import IntEnum, auto

from reportgen.wording import say

SUMMED_ROWS_FILE = "database-{}.parquet"  # with the source's number, counted from 1
SUMMED_ROWS_MARK = b"reportgen.summed_rows"  # the key under which such a file describes itself


class Fate(IntEnum):
    """What became of a row. Its name in lower case is the `kind` of a ledger entry."""

    COUNTED = 0
    TOTAL = auto()
    DUPLICATE = auto()
    FILTERED = auto()
    OTHER_GROUP = auto()
    BLANK_FILTER = auto()
    UNCLAIMED = auto()
    SUPERSEDED = auto()
    NO_OUTCOME_YET = auto()
    OUTSIDE_DATES = auto()
    PART_PERIOD = auto()
    LEFT_OUT = auto()

    @property
    def kind(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Entry:
    kind: str  # a fate's kind, or scale, rate or fee
    amount: float

    @property
    def label(self) -> str:
        return say(f"ledger.entry.{self.kind}")


@dataclass(frozen=True)
class Balance:
    """One amount of one source: total, less what was set aside, plus what was added, is what was counted.

    The total and what was set aside are in the file's own units. `spend_scale` and `outcome.scale` come afterwards.
    """

    source: str
    heading: str
    columns: tuple[str, ...]  # the config's names for it; a pivot has several
    total: float
    set_aside: tuple[Entry, ...]
    added: tuple[Entry, ...]  # by scale, then rates, then the fee
    counted: float  # in the table's rows that have an outcome
    is_whole_file: bool  # False: the total leaves out other groups, what `where` removes, and total rows


@dataclass(frozen=True)
class Unclaimed:
    """Spend that may be ours but is in no channel, in the units of the table."""

    source: str
    kind: str  # unclaimed: a pivot's name that is no channel. blank_filter: a blank cell under `where`
    headings: tuple[str, ...]  # the column of names, or those of `where`
    name: str | None  # the pivot's name; None for blank_filter, and for all but the largest names together
    amounts: tuple[tuple[date | None, float], ...]  # by the row's date, in order; None in an undated table

    def between(self, first: date, last: date) -> float:
        return sum(amount for day, amount in self.amounts if day is None or first <= day <= last)

    @property
    def total(self) -> float:
        return sum(amount for _, amount in self.amounts)


@dataclass(frozen=True)
class SetAside:
    kind: str
    count: int
    lines: tuple[int, ...]  # the first few

    def __str__(self) -> str:
        lines = ", ".join(map(str, self.lines))
        if more := self.count - len(self.lines):
            lines = say("ledger.lines.counted_more", lines=lines, count=more)
        return say("ledger.lines.set_aside", kind=self.kind, count=self.count, lines=lines)


@dataclass(frozen=True)
class FileRecord:
    name: str
    source: int  # its place in the config's list
    sha256: str | None  # None for a DataFrame
    rows: int  # data rows, after titles and totals, and without those that `where` removes by a value
    filtered: int  # of those, the rows with a blank under `where`, or a name that no channel claims
    set_aside: tuple[SetAside, ...]
