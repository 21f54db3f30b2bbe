"""Choose the period that a brief reports on."""

from reportgen.config.dates import as_period
from reportgen.config.load import Settings
from reportgen.ingest.table import CleanTable
from reportgen.periods import Calendar, Period, last_complete_quarter


def choose_period(table: CleanTable, settings: Settings) -> Period | None:
    config, calendar = settings.config, table.calendar
    if not calendar or config.period == "all":
        return None
    if config.period is not None:
        return as_period(config.period, config.fiscal_year_start)
    if table.days is None:
        return last_complete_quarter(calendar, len(table.frame), config.fiscal_year_start)
    known = table.days.dropna().index
    days = Calendar("day", known[0].date())
    return last_complete_quarter(days, (known[-1] - known[0]).days + 1, config.fiscal_year_start)
