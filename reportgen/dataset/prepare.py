"""From the clean table and the config to a dataset: scaled, cut at the period's end, and checked."""

import re

import numpy as np

from reportgen.arrays import Array
from reportgen.config.load import Settings
from reportgen.config.models import Config, Dates
from reportgen.config.names import fold
from reportgen.data.table import Table
from reportgen.dataset.dataset import Dataset, Event
from reportgen.dataset.holidays import country_of
from reportgen.errors import ConfigError, DataError, Problem, quote
from reportgen.periods import Calendar, Period, last_complete_quarter

FEWEST_ROWS = 3
MOST_CATEGORIES = 100
ROUNDING = 2e-3  # of a channel's average, within which it equals the sum of others
ROWS_TO_FIND_PARTS = 5000


def choose_period(table: Table, settings: Settings) -> Period | None:
    config, calendar = settings.config, table.calendar
    if not calendar or config.period == "all":
        return None
    if config.period is None:
        return last_complete_quarter(calendar, len(table.frame), config.fiscal_year_start)
    if isinstance(config.period, Dates):
        return Period(config.period.first, config.period.last)
    return Period.named(config.period, config.fiscal_year_start)


def make_dataset(table: Table, settings: Settings) -> Dataset:
    config, calendar = settings.config, table.calendar
    period = choose_period(table, settings)
    rows = calendar.rows_in(period) if calendar and period else range(len(table.frame))
    frame = table.frame.iloc[: max(rows.stop, 0)]
    outcome = frame[config.outcome.column].to_numpy(float) * config.outcome.scale
    known = ~np.isnan(outcome)
    if calendar and period and not known[max(rows.start, 0) :].any():
        first, last = calendar.covers(range(len(table.frame)))
        found = f"No row is dated in {period.label}."
        raise ConfigError(Problem(settings.where("period"), found, f"The data runs from {first} to {last}."))

    has_control = frame[config.controls].notna()
    if mostly_blank := [name for name in config.controls if has_control[name][known].mean() < 0.5]:
        fix = "Fill it in, with 0 where a blank means none, or remove it from `controls`."
        where = settings.where("controls")
        raise DataError(*(Problem(where, f"{quote(name)} has no value in most rows.", fix) for name in mostly_blank))
    in_fit = known & has_control.all(axis=1).to_numpy()
    if calendar:
        in_fit &= ~_excluded(config, calendar, len(frame))
    dataset = Dataset(
        labels=tuple(config.channels),
        outcome=outcome,
        is_money=config.outcome.is_money,
        cost=frame[list(config.spend_columns.values())].to_numpy(float) * config.spend_scale,
        controls={name: frame[name].to_numpy() for name in sorted(config.controls)},
        fitted=np.flatnonzero(in_fit),
        calendar=calendar,
        period=period,
        country=(config.country or country_of(config.locale, config.currency)) if calendar else None,
        events=_events(config),
    )
    if problems := _unusable(dataset, table.files[0].name, config.outcome.column):
        raise DataError(*problems)
    _refuse_totals(dataset, settings.where("channels"))
    return dataset


def _excluded(config: Config, calendar: Calendar, rows: int) -> Array:
    """A week is out of the fit if any of its days is, and likewise a month."""
    numbers = np.arange(rows)
    excluded = np.zeros(rows, bool)
    for dates in config.exclude:
        excluded |= (numbers >= calendar.row_holding(dates.first)) & (numbers <= calendar.row_holding(dates.last))
    return excluded


def _events(config: Config) -> tuple[Event, ...]:
    """Names that differ only in case or spacing are one event, under its first spelling."""
    events: dict[str, Event] = {}
    for entry in config.events:
        so_far = events.get(fold(entry.name), Event(entry.name, ()))
        events[fold(entry.name)] = Event(so_far.name, (*so_far.spans, (entry.first, entry.last)))
    return tuple(events[name] for name in sorted(events))


def _unusable(dataset: Dataset, source: str, outcome_name: str) -> list[Problem]:
    rows = len(dataset.fitted)
    if rows < FEWEST_ROWS:
        fix = f"A line needs at least {FEWEST_ROWS}. Add rows, fill in blank cells or controls, or exclude less."
        return [Problem(source, f"The number of rows that can be fitted is {rows}.", fix)]
    problems = []
    outcome = dataset.outcome[dataset.fitted]
    if np.ptp(outcome) <= 1e-12 * np.abs(outcome).max():
        found = f"{quote(outcome_name)} is the same in every row, so there is nothing to explain."
        problems.append(Problem(source, found, "Check that `outcome` names the right column."))
    for name, values in dataset.controls.items():
        if values.dtype.kind != "f" and len(set(values[dataset.fitted])) > MOST_CATEGORIES:
            found = f"The control {quote(name)} has over {MOST_CATEGORIES} different categories."
            problems.append(Problem(source, found, "Group them, or remove it from `controls`."))
    for label, spend in zip(dataset.labels, dataset.cost[dataset.fitted].T, strict=True):
        if -spend[spend < 0].sum() > spend[spend > 0].sum() / 2:
            found = f"Much of the spend on {quote(label)} is negative."
            problems.append(Problem(source, found, "Write costs as positive amounts, and only refunds as negative."))
    return problems


def _refuse_totals(dataset: Dataset, where: str) -> None:
    """A total named as a channel beside its parts would count their spend twice."""
    spend = dataset.cost[dataset.fitted]
    for at, label in enumerate(dataset.labels):
        called_total = bool(re.search(r"\b(total|sum|all)\b", label.replace("_", " "), re.I))
        if parts := _parts_of(spend[:, at], np.delete(spend, at, axis=1), called_total):
            names = ", ".join(quote(np.delete(dataset.labels, at)[part]) for part in parts)
            found = f"{quote(label)} is a total that includes {names}, so their spend would count twice."
            raise DataError(Problem(where, found, f"Remove {quote(label)} from `channels`."))


def _parts_of(spend: Array, others: Array, called_total: bool) -> list[int]:
    if others.shape[1] < 2 or not np.ptp(spend):
        return []
    tolerance = ROUNDING * np.abs(spend).mean()
    if called_total and np.all(spend >= others.sum(axis=1) - tolerance):
        return list(range(others.shape[1]))
    weights = np.linalg.lstsq(others[:ROWS_TO_FIND_PARTS], spend[:ROWS_TO_FIND_PARTS])[0]
    parts = np.flatnonzero(weights > 0.75)
    adds_up = np.abs(others[:, parts].sum(axis=1) - spend).max() <= tolerance
    return parts.tolist() if len(parts) > 1 and adds_up else []
