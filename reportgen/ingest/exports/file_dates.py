"""The dates of one file's tallies, all read in one order of day, month and year."""

from datetime import date

import numpy as np
import pandas as pd

from reportgen.errors import Problem, quote
from reportgen.ingest.exports.dates import YEAR_WEEK, likely_orders, names_a_month, range_in, readings_of
from reportgen.ingest.exports.layout import Layout
from reportgen.periods import DAY, month_start
from reportgen.schema.ledger import Fate

MOST_PROBLEMS = 20


def with_dates(tallies: pd.DataFrame, layout: Layout, locale: str | None, problems: list[Problem]) -> pd.DataFrame:
    """`until` is a row's last day where it is to be spread, and `ends` what a column that looks like one says."""
    assert layout.date is not None
    starts = _Texts(tallies, "date", layout, layout.date)
    ends = _Texts(tallies, "until", layout, layout.until) if layout.until is not None else None
    ranges = {text: pair[1] for text in starts.texts if (pair := range_in(text, locale))}
    evidence = [*starts.texts, *ranges.values(), *(ends.texts if ends and layout.is_spread else [])]
    order, *others = likely_orders([days for text in evidence if (days := readings_of(text, locale))], locale)

    readings = {text: readings_of(text, locale) for text in starts.texts}
    if others:
        text = next(
            (text for text, days in readings.items() if days.get(order) != days.get(others[0])), starts.texts[0]
        )
        options = " or ".join(
            f"{day.day} {day:%B %Y}" for each in (order, *others) if (day := readings[text].get(each))
        )
        found = f"{quote(text)} could be {options}, and nothing else in the file says which."
        problems.append(
            Problem(starts.cell(text), found, "Set `locale`: en_GB puts the day first, and en_US the month.")
        )
    for text in [text for text, days in readings.items() if order not in days][:MOST_PROBLEMS]:
        is_mixed = set(readings[text]) != {YEAR_WEEK} and order != YEAR_WEEK
        fault = "has its day and month in another order than" if is_mixed else "is not a date like those in"
        found = f"{quote(text)} {fault} the rest of the column."
        problems.append(Problem(starts.cell(text), found, "Write all the dates one way."))

    def last_day(text: str) -> date | None:
        day = readings_of(text, locale).get(order)
        return month_start(day, 1) - DAY if day and names_a_month(text, day) else day

    dated = tallies.drop(columns="until", errors="ignore")
    dated["date"] = starts.as_days([days.get(order) for days in readings.values()])
    if ends and layout.is_spread:
        dated["until"] = ends.as_days([last_day(text) for text in ends.texts])
        unread = tallies["until"][dated["until"].isna() & (tallies["fate"] == Fate.COUNTED)]
        for text in unread.unique()[:MOST_PROBLEMS]:
            found = f"{quote(text)} is not a date." if text else "This cell is blank."
            problems.append(Problem(ends.cell(text), found, "Give the row's last day, such as 2026-03-17."))
    elif ranges:
        dated["until"] = starts.as_days([last_day(ranges.get(text, text)) for text in starts.texts])
    elif ends:
        dated["ends"] = ends.as_days([last_day(text) for text in ends.texts])
    if "until" in dated:
        dated["until"] = dated["until"].fillna(dated["date"])
    return dated


class _Texts:
    """The distinct texts of a column of dates."""

    def __init__(self, tallies: pd.DataFrame, key: str, layout: Layout, column: int) -> None:
        self._codes, distinct = pd.factorize(tallies[key])
        self.texts: list[str] = distinct.tolist()
        self._lines = tallies["line"]
        self._layout = layout
        self._column = column

    def cell(self, text: str) -> str:
        return self._layout.cell(self._lines[self._codes == self.texts.index(text)].min(), self._column)

    def as_days(self, days: list[date | None]) -> np.ndarray:
        return np.array(days, "datetime64[D]")[self._codes]
