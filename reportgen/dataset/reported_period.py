"""Choose the period that a brief reports on, and tell whether the data has reached its end."""

from reportgen.config.dates import as_period
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.ingest.table import CleanTable
from reportgen.periods import Calendar, Period, last_complete_quarter


def choose_period(table: CleanTable, settings: Settings) -> Period | None:
    """Return the period to report on, or None for all the rows."""
    config = settings.config
    if not table.calendar or config.period == "all":
        return None
    if config.period not in (None, "current"):
        return as_period(config.period, config.fiscal_year_start)
    calendar, count = _finest_calendar(table, config)
    if config.period == "current":
        return Period.quarter_of(calendar.date_of(count - 1), config.fiscal_year_start)
    return last_complete_quarter(calendar, count, config.fiscal_year_start)


def is_unfinished(period: Period, table: CleanTable, config: Config) -> bool:
    """Return whether the period has days or rows that come after the last of the data."""
    calendar, count = _finest_calendar(table, config)
    return calendar.date_of(count) <= period.last


def _finest_calendar(table: CleanTable, config: Config) -> tuple[Calendar, int]:
    """Return the calendar of the table's days if it has days, else of its rows, with the number that have data."""
    assert table.calendar
    if table.days is None:
        return table.calendar, len(table.frame)
    known = table.days[[config.outcome.column, *config.spend_columns.values()]].dropna().index
    return Calendar("day", known[0].date()), (known[-1] - known[0]).days + 1
