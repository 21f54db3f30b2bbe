"""Turn the config's experiments into the dataset's, and check each one against the data."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import compress

import numpy as np
from scipy.special import ndtri

from reportgen.config.experiments import ExperimentEntry
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import MARGIN_95, Experiment, Lift
from reportgen.experiments.entries.region_groups import RegionGroups
from reportgen.experiments.entries.tested_spend import TestedSpend
from reportgen.ingest.table import CleanTable
from reportgen.problems import ConfigError, Place, Problem

FINEST_RETURN = 0.05  # no experiment could tell a smaller return from zero


def with_experiments(dataset: Dataset, table: CleanTable, settings: Settings) -> Dataset:
    """Return the dataset with the config's experiments, apart from those that end after the reported period."""
    if problems := list(_outside_the_data(table, settings)):
        raise ConfigError(*problems)
    entries = enumerate(settings.config.experiments)
    finished = {position: entry for position, entry in entries if entry.last <= (dataset.reported.end or date.max)}
    experiments = []
    for position, entry in finished.items():
        others = [other for other in finished.values() if other is not entry and other.regions]
        place = settings.where("experiments", position)
        try:
            experiments.append(_experiment(entry, others, dataset, place))
            _check_the_unit(entry, dataset, place)
        except ConfigError as error:
            problems += error.problems
    if problems:
        raise ConfigError(*problems)
    empty = tuple(each for each in experiments if not each.spend.any())
    return replace(dataset, experiments=tuple(each for each in experiments if each.spend.any()), empty_tests=empty)


def _outside_the_data(table: CleanTable, settings: Settings) -> Iterator[Problem]:
    if not table.calendar or settings.config.is_clean:  # a brief's own table stops at its period's end
        return
    first, last = table.calendar.covers(range(len(table.frame)))
    if table.days is not None:
        known = table.days.dropna().index
        first = min(first, known[0].date())
        last = max(last, known[-1].date())
    for position, entry in enumerate(settings.config.experiments):
        if entry.first < first or entry.last > last:
            place = settings.where("experiments", position)
            yield Problem("experiment_outside_data", place, start=entry.first, end=entry.last, first=first, last=last)


def _experiment(entry: ExperimentEntry, others: list[ExperimentEntry], dataset: Dataset, place: Place) -> Experiment:
    channel = [fold(label) for label in dataset.labels].index(fold(entry.channel))
    spend = np.zeros((len(dataset), len(dataset.labels)))
    tested = TestedSpend(entry, channel, dataset, place)
    experiment = Experiment((channel,), entry.first, entry.last, entry.change == "added", spend, _stated_lift(entry))
    if not entry.regions:
        spend[:, channel] = tested.everywhere()
        return experiment
    groups = RegionGroups(entry, others, dataset.panel.regional_cost(channel), dataset, place)
    spend[:, channel], share = tested.in_regions(groups)
    named, unnamed = (tuple(compress(dataset.panel.regions, chosen)) for chosen in (groups.treated, groups.also_paused))
    return replace(experiment, regions=named, share=share, contrast=groups.contrast(), also_paused=unnamed)


def _stated_lift(entry: ExperimentEntry) -> Lift | None:
    """Return the lift that the entry gives, if any, with its range widened to 95% as for a normal error."""
    if entry.lift is None or entry.range is None:
        return None
    widening = MARGIN_95 / float(ndtri((1 + entry.confidence) / 2))
    low, high = (entry.lift + (end - entry.lift) * widening for end in entry.range)
    return Lift(entry.lift, entry.range if widening == 1 else (low, high))


def _check_the_unit(entry: ExperimentEntry, dataset: Dataset, place: Place) -> None:
    """Refuse a lift that is too large or too small to be in the outcome's unit."""
    assert dataset.calendar
    first = max(dataset.calendar.row_holding(entry.first), 0)
    stop = dataset.calendar.row_holding(entry.last) + 1 + dataset.rows_a_quarter
    sold = np.nansum(np.abs(dataset.outcome[first:stop]))
    if abs(entry.lift or 0) > sold:
        raise ConfigError(Problem("lift_above_outcome", place, lift=entry.lift, outcome=sold))
    if dataset.is_money and entry.range and 0 < entry.range[0] < entry.range[1] < FINEST_RETURN * (entry.spend or 0):
        raise ConfigError(Problem("lift_not_money", place, lift=entry.lift, spend=entry.spend))
