"""Make the dataset from the clean table and the config: scale it, cut it at the period's end, and check it."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen.arrays import Array
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.dataset.axes import Panel
from reportgen.dataset.checks import check_dataset
from reportgen.dataset.dataset import Dataset, Days, Event
from reportgen.dataset.holidays import country_of
from reportgen.dataset.oddities import odd_values, short_share
from reportgen.dataset.reported_period import choose_period
from reportgen.ingest.table import CleanTable
from reportgen.periods import DAY, Calendar, Period
from reportgen.problems import ConfigError, DataError, Place, Problem

if TYPE_CHECKING:
    import pandas as pd


def make_dataset(table: CleanTable, settings: Settings) -> Dataset:
    config, calendar = settings.config, table.calendar
    period = choose_period(table, settings)
    frame, part_rows = _rows_up_to(period, table, config)
    outcome = frame[config.outcome.column].to_numpy(float) * config.outcome.scale
    cost = frame[list(config.spend_columns.values())].to_numpy(float) * config.spend_scale
    known = ~np.isnan(outcome)
    if calendar and period:
        first_row = calendar.rows_in(period).start if table.days is None else calendar.row_holding(period.first)
        if not known[max(first_row, 0) :].any():
            first, last = calendar.covers(range(len(table.frame)))
            raise ConfigError(
                Problem("empty_period", settings.where("period"), period=period.label, first=first, last=last)
            )

    has_control = frame[config.controls].notna()
    if mostly_blank := [name for name in config.controls if has_control[name][known].mean() < 0.5]:
        where = settings.where("controls")
        raise DataError(*(Problem("mostly_blank_control", where, control=name) for name in mostly_blank))
    in_fit = known & has_control.all(axis=1).to_numpy()
    if calendar:
        in_fit &= ~_excluded(config, calendar, len(frame))
    channels = config.channels.values()
    dataset = Dataset(
        panel=_panel(table, config, outcome, cost),
        is_money=config.outcome.is_money,
        controls={config.control_labels[column]: frame[column].to_numpy() for column in sorted(config.controls)},
        fitted=np.flatnonzero(in_fit),
        calendar=calendar,
        period=period,
        country=(config.country or country_of(config.locale, config.currency)) if calendar else None,
        events=_events(config),
        days=_days(table, config, period, known),
        part_rows=part_rows,
        organic={label: frame[column].to_numpy(float) for label, column in config.organic.items()},
        expected_returns={at: each.expect for at, each in enumerate(channels) if each.expect},
        stated_commissions={at: each.commission for at, each in enumerate(channels) if each.commission is not None},
    )
    dataset = _with_oddities(dataset, ends_the_table=len(frame) == len(table.frame))
    check_dataset(dataset, Place(table.files[0].name), settings)
    return replace(dataset, impressions=_impressions(frame, config, dataset))


def _impressions(frame: "pd.DataFrame", config: Config, dataset: Dataset) -> dict[int, Array]:
    """Return the impressions of each channel that has some in the fit. Spend with none beside it is a gap in them."""
    found = {}
    for label, column in config.impression_columns.items():
        channel, counts = dataset.labels.index(label), frame[column].to_numpy(float)
        cost = dataset.cost[:, channel]
        counts = np.where((counts < 0) | ((counts == 0) & (cost > 0)), np.nan, counts)
        rows = dataset.fitted[~np.isnan(counts[dataset.fitted])]
        if counts[rows].sum() > 0 and cost[rows].sum() > 0:
            found[channel] = counts
    return found


def _needed_columns(config: Config) -> list[str]:
    """Return the columns without which a day is unknown. A gap in a count never leaves money out."""
    return [config.outcome.column, *config.spend_columns.values(), *config.organic.values()]


def _panel(table: CleanTable, config: Config, outcome: Array, cost: Array) -> Panel:
    """Return the panel that has these totals. A last part week that the table lacks is NaN in every region."""
    labels, regions = tuple(config.channels), table.regions
    if not regions:
        return Panel.of_whole_market(labels, outcome, cost)

    def padded(values: Array) -> Array:
        values = values[:, : len(outcome)]
        return np.pad(values, ((0, 0), (0, len(outcome) - values.shape[1])), constant_values=np.nan)

    regional_cost = np.full((len(regions.names), *cost.shape), np.nan)
    for label, spend in regions.spend.items():
        regional_cost[..., labels.index(label)] = padded(spend) * config.spend_scale
    return Panel(
        regions=regions.names,
        channels=labels,
        outcome=padded(regions.outcome) * config.outcome.scale,
        cost=regional_cost,
        national_channels=frozenset(at for at, label in enumerate(labels) if label not in regions.spend),
        total_outcome=outcome,
        total_cost=cost,
        impressions={labels.index(label): padded(counts) for label, counts in regions.impressions.items()},
        controls={name: padded(regions.controls[name]) for name in sorted(regions.controls)},
    )


def _rows_up_to(period: Period | None, table: CleanTable, config: Config) -> tuple["pd.DataFrame", dict[int, float]]:
    """Return the rows up to the period's end and, by row number, the share of its days that a part row holds.

    A week that straddles the end keeps only its days inside, so that later days change nothing.
    """
    calendar = table.calendar
    if not calendar or not period:
        return table.frame, {}
    if table.days is None:
        return table.frame.iloc[: max(calendar.rows_in(period).stop, 0)], {}
    straddling = min(calendar.row_holding(period.last + DAY), len(table.frame))
    frame = table.frame.iloc[: max(straddling, 0)]
    first, last = calendar.days_of(straddling)
    inside = table.days.loc[str(first) : str(min(last, period.last))].dropna(subset=_needed_columns(config))
    if not len(inside) or not len(frame):
        return frame, {}
    frame = frame.iloc[[*range(len(frame)), -1]].reset_index(drop=True)  # its controls are taken to be the last row's
    frame.loc[straddling, config.amount_columns] = inside[config.amount_columns].sum(skipna=False)
    return frame, {straddling: len(inside) / ((last - first).days + 1)}


def _days(table: CleanTable, config: Config, period: Period | None, known_rows: Array) -> Days | None:
    if table.days is None or not table.calendar or not period:
        return None
    days = table.days.loc[: str(period.last)]
    dates = days.index.date.tolist()
    rows = np.array([table.calendar.row_holding(day) for day in dates])
    # The days of a row that is left out are left out with it. Row -1 is a part week before the first.
    in_known_row = np.isin(rows, [-1, *np.flatnonzero(known_rows)])
    is_known = in_known_row & days[_needed_columns(config)].notna().all(axis=1).to_numpy()
    outcome = np.where(is_known, days[config.outcome.column].to_numpy(float) * config.outcome.scale, np.nan)
    return Days(dates[0], rows, outcome, days[list(config.spend_columns.values())].to_numpy(float) * config.spend_scale)


def _with_oddities(dataset: Dataset, ends_the_table: bool) -> Dataset:
    part_rows = dict(dataset.part_rows)
    if dataset.calendar and not dataset.days:
        ends = [0, len(dataset) - 1] if ends_the_table else [0]
        part_rows |= {row: share for row in ends if (share := short_share(dataset, row))}
    odd = tuple(odd_values(dataset))
    fitted = np.setdiff1d(dataset.fitted, [*part_rows, *(each.row for each in odd)])
    return replace(dataset, fitted=fitted, part_rows=part_rows, odd_values=odd)


def _excluded(config: Config, calendar: Calendar, rows: int) -> Array:
    """Return whether `exclude` names each row. A week or a month is excluded if any of its days is."""
    numbers = np.arange(rows)
    excluded = np.zeros(rows, bool)
    for dates in config.exclude:
        excluded |= (numbers >= calendar.row_holding(dates.first)) & (numbers <= calendar.row_holding(dates.last))
    return excluded


def _events(config: Config) -> tuple[Event, ...]:
    """Return the events. Names that differ only in case or spacing are one event, under its first spelling."""
    events: dict[str, Event] = {}
    for entry in config.events:
        so_far = events.get(fold(entry.name), Event(entry.name, ()))
        events[fold(entry.name)] = Event(so_far.name, (*so_far.spans, (entry.first, entry.last)))
    return tuple(events[name] for name in sorted(events))
