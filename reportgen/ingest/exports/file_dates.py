"""This module turns the date texts of a file's tallies into dates, all read in one order of day, month and year."""

from datetime import date

import numpy as np
import pandas as pd

from reportgen.ingest.exports.dates import YEAR_WEEK, likely_orders, names_a_month, range_in, readings_of
from reportgen.ingest.exports.layout import Layout, Request
from reportgen.ingest.questions import answers
from reportgen.periods import DAY, month_start
from reportgen.problems import Place, Problem
from reportgen.schema.ledger import Fate

MOST_PROBLEMS = 20


def with_dates(tallies: pd.DataFrame, layout: Layout, request: Request, problems: list[Problem]) -> pd.DataFrame:
    """Return the tallies with real dates, and add to `problems` the cells that cannot be read.

    A row's last day goes in `until` if the row is to be spread, or in `ends` if a column merely looks like an end date.
    """
    assert layout.date is not None
    locale = request.locale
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
        choices = answers("ambiguous_date", request.locale_key, "en_GB", "en_US")
        problems.append(Problem("ambiguous_date", starts.cell(text), choices, text=text, readings=options))
    for text in [text for text, days in readings.items() if order not in days][:MOST_PROBLEMS]:
        is_mixed = set(readings[text]) != {YEAR_WEEK} and order != YEAR_WEEK
        problems.append(Problem("mixed_dates.order" if is_mixed else "mixed_dates.form", starts.cell(text), text=text))

    def last_day(text: str) -> date | None:
        day = readings_of(text, locale).get(order)
        return month_start(day, 1) - DAY if day and names_a_month(text, day) else day

    dated = tallies.drop(columns="until", errors="ignore")
    dated["date"] = starts.as_days([days.get(order) for days in readings.values()])
    if ends and layout.is_spread:
        dated["until"] = ends.as_days([last_day(text) for text in ends.texts])
        unread = tallies["until"][dated["until"].isna() & (tallies["fate"] == Fate.COUNTED)]
        for text in unread.unique()[:MOST_PROBLEMS]:
            code = "not_a_date.last_day" if text else "blank_cell.last_day"
            problems.append(Problem(code, ends.cell(text), text=text))
    elif ranges:
        dated["until"] = starts.as_days([last_day(ranges.get(text, text)) for text in starts.texts])
    elif ends:
        dated["ends"] = ends.as_days([last_day(text) for text in ends.texts])
    if "until" in dated:
        dated["until"] = dated["until"].fillna(dated["date"])
    return dated


class _Texts:
    """This class holds the distinct texts of a column of dates, so that each is parsed only once."""

    def __init__(self, tallies: pd.DataFrame, key: str, layout: Layout, column: int) -> None:
        self._codes, distinct = pd.factorize(tallies[key])
        self.texts: list[str] = distinct.tolist()
        self._lines = tallies["line"]
        self._layout = layout
        self._column = column

    def cell(self, text: str) -> Place:
        return self._layout.cell(self._lines[self._codes == self.texts.index(text)].min(), self._column)

    def as_days(self, days: list[date | None]) -> np.ndarray:
        return np.array(days, "datetime64[D]")[self._codes]
