"""Work out which dates a brief reports on and compares with, and sum the table's columns over them."""

from dataclasses import dataclass

import numpy as np

from reportgen.config.models import Config
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.reported_period import is_unfinished
from reportgen.ingest.table import CleanTable
from reportgen.periods import DAY, Period


@dataclass(frozen=True)
class Earlier:
    """This class is an earlier period to compare with. If the reported one is unfinished, `dates` are cut to match."""

    label: str
    dates: Period


@dataclass(frozen=True)
class Timeline:
    before: Earlier | None = None
    year_before: Earlier | None = None
    rest: Period | None = None  # the days of the reported period that are still to come


def timeline_of(dataset: Dataset, table: CleanTable, config: Config) -> Timeline:
    period, through = dataset.period, dataset.reported.end
    if not period or not through:
        return Timeline()
    rest = Period(through + DAY, period.last) if is_unfinished(period, table, config) else None
    before, year_before = (
        Earlier(each.label, _same_days(dataset, period, each) if rest else each)
        for each in (period.shifted(-1), period.a_year_earlier())
    )
    overlaps = period.a_year_earlier().last >= period.first
    return Timeline(before, None if overlaps else year_before, rest)


def _same_days(dataset: Dataset, period: Period, earlier: Period) -> Period:
    """Return as many of the earlier period's first days, or rows, as have gone by in the reported period."""
    calendar, window = dataset.calendar, dataset.reported
    assert calendar
    assert window.end
    if dataset.days:
        last = earlier.first + (window.end - period.first)
    else:
        rows_gone = int(window.rows[-1]) - calendar.rows_in(period).start + 1
        last = calendar.date_of(calendar.rows_in(earlier).start + rows_gone) - DAY
    return Period(earlier.first, min(last, earlier.last))


def is_covered(dataset: Dataset, period: Period | None) -> bool:
    """Return whether the data has all of the period, with no gap and no row that is cut short."""
    window = dataset.window(period)
    has_part_row = not dataset.days and bool(np.isin(window.rows, list(dataset.part_rows)).any())
    return window.is_whole and len(window.rows) > 0 and not has_part_row


def column_total(table: CleanTable, dataset: Dataset, column: str, period: Period | None) -> float | None:
    """Return the column's sum over the days or rows that the period's spend is summed from, or None if it has a gap."""
    if dataset.days and period and table.days is not None:
        values = table.days[column].to_numpy(float)[dataset.days.between(period)]
    else:
        values = table.frame[column].to_numpy(float)[dataset.window(period).rows]
    return None if np.isnan(values).any() else float(values.sum())
