"""The table as the model sees it: scaled, cut at the period's end, with the rows to fit and to report."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.config.load import Settings
from reportgen.config.models import Dates
from reportgen.data.table import Table
from reportgen.errors import ConfigError, DataError, Problem, quote
from reportgen.periods import DAYS_PER_ROW, Calendar, Period, last_complete_quarter

FEWEST_ROWS = 3
MOST_CATEGORIES = 100


@dataclass(frozen=True)
class History:
    labels: tuple[str, ...]
    outcome: Array  # NaN in a gap or a row left out
    spend: Array  # row by channel; NaN where unknown
    controls: dict[str, Array]
    calendar: Calendar | None
    fitted: Array  # the numbers of the rows in the fit
    period: Period | None  # None: all the rows
    reported: Array  # the numbers of the period's rows that have an outcome

    @property
    def days_per_row(self) -> float | None:
        return DAYS_PER_ROW[self.calendar.grain] if self.calendar else None

    @property
    def rows_a_quarter(self) -> int:
        return round(91 / (self.days_per_row or 91))

    def known(self, rows: range) -> Array:
        numbers = np.arange(max(rows.start, 0), min(rows.stop, len(self.outcome)))
        return numbers[~np.isnan(self.outcome[numbers])]

    def spend_of(self, channels: tuple[int, ...]) -> Array:
        """Their combined spend. A gap takes the average of the half year around it, so carry-over keeps its timing."""
        spend = self.spend[:, channels].sum(axis=1)
        known, reach = np.flatnonzero(~np.isnan(spend)), self.rows_a_quarter
        for row in np.flatnonzero(np.isnan(spend)) if self.calendar else ():
            at = np.searchsorted(known, row)
            spend[row] = spend[known[max(at - reach, 0) : at + reach]].mean()
        return np.nan_to_num(spend)


def choose_period(table: Table, settings: Settings) -> Period | None:
    config, calendar = settings.config, table.calendar
    if not calendar or config.period == "all":
        return None
    if config.period is None:
        return last_complete_quarter(calendar, len(table.frame), config.fiscal_year_start)
    if isinstance(config.period, Dates):
        return Period(config.period.first, config.period.last)
    return Period.named(config.period, config.fiscal_year_start)


def make_history(table: Table, settings: Settings) -> History:
    config, calendar = settings.config, table.calendar
    period = choose_period(table, settings)
    rows = calendar.rows_in(period) if calendar and period else range(len(table.frame))
    frame = table.frame.iloc[: max(rows.stop, 0)]
    outcome = frame[config.outcome.column].to_numpy(float) * config.outcome.scale
    spend = frame[list(config.spend_columns.values())].to_numpy(float) * config.spend_scale
    known, numbers = ~np.isnan(outcome), np.arange(len(frame))
    reported = np.flatnonzero(known & (numbers >= rows.start))
    if calendar and period and not len(reported):
        first, last = calendar.covers(range(len(table.frame)))
        found = f"No row is dated in {period.label}."
        raise ConfigError(Problem(settings.where("period"), found, f"The data runs from {first} to {last}."))

    has_control = frame[config.controls].notna()
    if mostly_blank := [name for name in config.controls if has_control[name][known].mean() < 0.5]:
        fix = "Fill it in, with 0 where a blank means none, or remove it from `controls`."
        where = settings.where("controls")
        raise DataError(*(Problem(where, f"{quote(name)} has no value in most rows.", fix) for name in mostly_blank))
    fit = known & has_control.all(axis=1).to_numpy()
    for exclusion in config.exclude:
        assert calendar, "the config has checked this"
        # A week is out of the fit if any of its days is, and likewise a month.
        shift = calendar.date_of(0) - calendar.covers(range(1))[0]
        first_row, last_row = (calendar.row_on_or_before(day + shift) for day in (exclusion.first, exclusion.last))
        fit &= (numbers < first_row) | (numbers > last_row)
    controls = {name: frame[name].to_numpy() for name in sorted(config.controls)}
    history = History(tuple(config.channels), outcome, spend, controls, calendar, np.flatnonzero(fit), period, reported)
    if problems := _unusable(history, table.files[0].name, config.outcome.column):
        raise DataError(*problems)
    return history


def _unusable(history: History, source: str, outcome_name: str) -> list[Problem]:
    rows = len(history.fitted)
    if rows < FEWEST_ROWS:
        fix = f"A line needs at least {FEWEST_ROWS}. Add rows, fill in blank cells or controls, or exclude less."
        return [Problem(source, f"The number of rows that can be fitted is {rows}.", fix)]
    problems = []
    outcome = history.outcome[history.fitted]
    if np.ptp(outcome) <= 1e-12 * np.abs(outcome).max():
        found = f"{quote(outcome_name)} is the same in every row, so there is nothing to explain."
        problems.append(Problem(source, found, "Check that `outcome` names the right column."))
    for name, values in history.controls.items():
        if values.dtype.kind != "f" and len(set(values[history.fitted])) > MOST_CATEGORIES:
            found = f"The control {quote(name)} has over {MOST_CATEGORIES} different categories."
            problems.append(Problem(source, found, "Group them, or remove it from `controls`."))
    for label, spend in zip(history.labels, history.spend[history.fitted].T, strict=True):
        if -spend[spend < 0].sum() > spend[spend > 0].sum() / 2:
            found = f"Much of the spend on {quote(label)} is negative."
            problems.append(Problem(source, found, "Write costs as positive amounts, and only refunds as negative."))
    return problems
