"""Calendars of days, weeks or months, and the reporting periods laid over them."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

Grain = Literal["day", "week", "month"]
DAYS_PER_ROW: dict[Grain, float] = {"day": 1, "week": 7, "month": 365.25 / 12}
PERIOD_NAME = re.compile(r"(?P<year>(?:19|2[01])\d\d)(?:[- ]?Q(?P<quarter>[1-4])|-(?P<month>0?[1-9]|1[0-2]))?", re.I)
DAY = timedelta(days=1)


def period_name(text: str) -> str | None:
    """Return the one spelling of a month, quarter or year, such as 2026-Q3 for "Q3 2026", or None if it is neither."""
    text = re.sub(r"^(Q[1-4])[-/ ]*(\d{4})$", r"\2-\1", text.strip().upper())
    return Period.named(text, 1).label if PERIOD_NAME.fullmatch(text) else None


def month_start(day: date, months_on: int = 0) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_on, 12)
    return date(year, month + 1, 1)


@dataclass(frozen=True)
class Calendar:
    """Evenly spaced rows. Row 0 is dated `origin`; rows before and after the table have numbers too."""

    grain: Grain
    origin: date
    week_ending: bool = False

    def date_of(self, row: int) -> date:
        if self.grain == "month":
            return month_start(self.origin, row)
        return self.origin + row * int(DAYS_PER_ROW[self.grain]) * DAY

    def row_on_or_before(self, day: date) -> int:
        if self.grain == "month":
            return (day.year - self.origin.year) * 12 + day.month - self.origin.month
        return (day - self.origin).days // int(DAYS_PER_ROW[self.grain])

    def row_holding(self, day: date) -> int:
        """Return the row whose days include this day."""
        return self.row_on_or_before(day + (self.date_of(0) - self.days_of(0)[0]))

    def days_of(self, row: int) -> tuple[date, date]:
        return self.covers(range(row, row + 1))

    def rows_in(self, period: "Period") -> range:
        """Return the rows whose dates fall in the period."""
        return range(self.row_on_or_before(period.first - DAY) + 1, self.row_on_or_before(period.last) + 1)

    def covers(self, rows: range) -> tuple[date, date]:
        """Return the first and last day that the rows stand for."""
        shift = 6 * DAY * (self.grain == "week" and self.week_ending)
        return self.date_of(rows.start) - shift, self.date_of(rows.stop) - DAY - shift


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    months: int | None = None  # 1, 3 or 12 for a named period
    fiscal_year_start: int = 1

    @classmethod
    def named(cls, name: str, fiscal_year_start: int) -> "Period":
        """Return a month, quarter or year by its name. A fiscal year is named for the year in which it starts."""
        parts = PERIOD_NAME.fullmatch(name)
        assert parts, "the config has checked the name"
        year_start = date(int(parts["year"]), fiscal_year_start, 1)
        if parts["month"]:
            return cls.spanning(year_start.replace(month=int(parts["month"])), 1, fiscal_year_start)
        if parts["quarter"]:
            return cls.spanning(month_start(year_start, 3 * int(parts["quarter"]) - 3), 3, fiscal_year_start)
        return cls.spanning(year_start, 12, fiscal_year_start)

    @classmethod
    def quarter_of(cls, day: date, fiscal_year_start: int) -> "Period":
        return cls.spanning(month_start(day, -((day.month - fiscal_year_start) % 3)), 3, fiscal_year_start)

    @classmethod
    def spanning(cls, first: date, months: int, fiscal_year_start: int) -> "Period":
        return cls(first, month_start(first, months) - DAY, months, fiscal_year_start)

    @property
    def label(self) -> str:
        """Return the name under which the period is stored, in `brief.json` and as its folder's name."""
        fiscal = month_start(self.first, 1 - self.fiscal_year_start)
        return {
            1: f"{self.first:%Y-%m}",
            3: f"{fiscal.year}-Q{(fiscal.month + 2) // 3}",
            12: str(fiscal.year),
            None: f"{self.first} to {self.last}",
        }[self.months]

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def shifted(self, periods: int) -> "Period":
        if self.months:
            return self.spanning(month_start(self.first, periods * self.months), self.months, self.fiscal_year_start)
        length = self.last - self.first + DAY
        return Period(self.first + periods * length, self.last + periods * length)

    def a_year_earlier(self) -> "Period":
        if self.months:
            return self.shifted(-12 // self.months)
        return Period(self.first - 364 * DAY, self.last - 364 * DAY)  # 52 weeks, so that weekdays line up


def last_complete_quarter(calendar: Calendar, rows: int, fiscal_year_start: int) -> Period | None:
    quarter = Period.quarter_of(calendar.date_of(rows), fiscal_year_start).shifted(-1)
    return quarter if calendar.rows_in(quarter).start >= 0 else None
