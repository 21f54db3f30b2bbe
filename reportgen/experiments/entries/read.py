"""Turn the config's experiments into the dataset's, and check each one against the data."""

from dataclasses import replace
from datetime import date
from itertools import compress
from statistics import NormalDist

import numpy as np

from reportgen.config.experiments import ExperimentEntry
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.dataset.dataset import DAYS_A_QUARTER, DAYS_A_YEAR, Dataset
from reportgen.dataset.experiment import MARGIN_95, Experiment, Lift
from reportgen.experiments.entries.platform_money import platform_money, with_converted_spend
from reportgen.experiments.entries.region_groups import RegionGroups
from reportgen.experiments.entries.slips import SlipChecks
from reportgen.experiments.entries.tested_spend import TestedSpend
from reportgen.ingest.table import CleanTable
from reportgen.problems import ConfigError, Place, Problem


def with_experiments(dataset: Dataset, table: CleanTable, settings: Settings) -> Dataset:
    """Return the dataset with the config's experiments, apart from those that end after the reported period."""
    experiments = []
    problems: list[Problem] = []
    for position, entry in enumerate(settings.config.experiments):
        try:
            if entry.last <= (dataset.reported.end or date.max):
                experiments.append(read_experiment(position, dataset, table, settings))
            elif not settings.config.is_clean and not _is_under_way(entry, table):  # a brief's own table stops early
                _check_the_dates(entry, table, settings.where("experiments", position))
        except ConfigError as error:
            problems += error.problems
    if problems:
        raise ConfigError(*problems)
    used = tuple(each for each in experiments if each.is_used)
    return replace(
        dataset, experiments=used, unused_experiments=tuple(each for each in experiments if not each.is_used)
    )


def read_experiment(position: int, dataset: Dataset, table: CleanTable, settings: Settings) -> Experiment:
    """Return the experiment at this position in the config, or raise a ConfigError with its problem."""
    entries = with_converted_spend(table, settings, only=position).config.experiments
    entry, place = entries[position], settings.where("experiments", position)
    if not settings.config.is_clean:
        _check_the_dates(entry, table, place)
    named = set(map(fold, entry.channels))
    channels = dataset.panel.group(at for at, label in enumerate(dataset.labels) if fold(label) in named)
    tested = TestedSpend(entry, channels, dataset, place)
    checks = SlipChecks(entry, platform_money(entry, table, settings.config), dataset, place)

    groups = measured = None
    if entry.regions:
        others = [other for other in entries if other is not entry and other.regions]
        others = [other for other in others if other.last <= (dataset.reported.end or date.max)]
        groups = RegionGroups(entry, others, channels, dataset, place)
        measured = tested.measured(groups)
    if measured is None:
        checks.check_currency(None if entry.regions and entry.change == "holdout" else tested.whole, is_exact=False)
        own_spend = tested.typed()
    else:
        checks.check_currency(float(measured.sum()), is_exact=True)
        checks.check_against_rows(float(measured.sum()))
        own_spend = measured * (entry.spend / measured.sum() if entry.spend and measured.any() else 1)

    spend = np.zeros((len(dataset), len(dataset.labels)))
    spend[:, channels.indices] = own_spend
    experiment = Experiment(
        channels=tuple(at for at in channels.indices if spend[:, at].any()) or channels.indices,
        first=entry.first,
        last=entry.last,
        is_added=entry.change == "added",
        spend_by_channel=spend,
        stated=_stated_lift(entry),
        counted_to=entry.counted_to,
        counted_rows=_counted_rows(entry, dataset),
        decides=entry.decides,
        place=place,
        possible_slips=tuple(checks.possible_slips(tested.whole)),
    )
    checks.check_lift(experiment)
    if not groups:
        return experiment
    checks.check_other_channels(experiment, groups)
    return replace(
        experiment,
        regions=tuple(compress(dataset.panel.regions, groups.treated)),
        share=tested.market_share(groups, is_measured=measured is not None),
        contrast=groups.contrast(),
        also_paused=tuple(compress(dataset.panel.regions, groups.also_paused)),
    )


def _days_covered(table: CleanTable) -> tuple[date, date]:
    assert table.calendar, "the config has checked that experiments come with dates"
    first, last = table.calendar.covers(range(len(table.frame)))
    if table.days is None:
        return first, last
    known = table.days.dropna().index
    return min(first, known[0].date()), max(last, known[-1].date())


def _check_the_dates(entry: ExperimentEntry, table: CleanTable, place: Place) -> None:
    first, last = _days_covered(table)
    if entry.first < first or entry.last > last:
        raise ConfigError(
            Problem("experiment_outside_data", place, start=entry.first, end=entry.last, first=first, last=last)
        )


def _is_under_way(entry: ExperimentEntry, table: CleanTable) -> bool:
    """Return whether this is a geo experiment with no result yet, whose dates may rightly lie beyond the data."""
    starts_soon = (entry.first - _days_covered(table)[1]).days <= DAYS_A_QUARTER
    return entry.lift is None and starts_soon and (entry.last - entry.first).days < DAYS_A_YEAR


def _stated_lift(entry: ExperimentEntry) -> Lift | None:
    """Return the lift that the entry gives, if any, with its range widened to 95% as for a normal error."""
    if entry.lift is None or entry.range is None:
        return None
    widening = MARGIN_95 / NormalDist().inv_cdf((1 + entry.confidence) / 2)
    low, high = (entry.lift + (end - entry.lift) * widening for end in entry.range)
    return Lift(entry.lift, entry.range if widening == 1 else (low, high))


def _counted_rows(entry: ExperimentEntry, dataset: Dataset) -> float:
    """Return how many rows have passed when the counting of the lift stops.

    The experiment's last row counts whole, since the tested spend in it all falls on counted days.
    """
    calendar = dataset.calendar
    if not entry.counted_to or not calendar:
        return np.inf
    row = calendar.row_holding(entry.counted_to)
    first, last = calendar.days_of(row)
    share = ((entry.counted_to - first).days + 1) / ((last - first).days + 1)
    return max(row + share, calendar.row_holding(entry.last) + 1)
