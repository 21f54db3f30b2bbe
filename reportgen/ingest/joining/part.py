"""A part is what one source gives to one table."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from reportgen.arrays import ONE_DAY, Array
from reportgen.ingest.exports.tallies import days_of, spread
from reportgen.ingest.sources.money import Money
from reportgen.ingest.sources.source_rows import SourceRows, counted_rows
from reportgen.periods import DAYS_PER_ROW, Calendar


@dataclass(frozen=True)
class Part:
    """This class holds one group's tallies from one source, and the first and last day that they cover."""

    money: Money
    tallies: pd.DataFrame
    first: date
    last: date

    @property
    def source(self) -> SourceRows:
        return self.money.source

    def counted_by_day(self) -> pd.DataFrame:
        return by_single_days(counted_rows(self.tallies), self.source)


def by_single_days(tallies: pd.DataFrame, source: SourceRows) -> pd.DataFrame:
    """Return the tallies with each week or month shared evenly between its days."""
    if source.spacing == "week":
        return spread(tallies, days_of(tallies) - 6 * ONE_DAY * source.week_ending, np.full(len(tallies), 7))
    if source.spacing == "month":
        months = days_of(tallies).astype("datetime64[M]")
        firsts = months.astype("datetime64[D]")
        next_firsts = (months + np.timedelta64(1, "M")).astype("datetime64[D]")
        return spread(tallies, firsts, (next_firsts - firsts).astype(int))
    return tallies


def rows_holding(days: Array, calendar: Calendar) -> Array:
    """Return the number of the calendar's row that holds each day."""
    if calendar.grain == "month":
        return (days.astype("datetime64[M]") - np.datetime64(calendar.origin, "M")).astype(np.int32)
    return (days - np.datetime64(calendar.days_of(0)[0])).astype(np.int32) // int(DAYS_PER_ROW[calendar.grain])
