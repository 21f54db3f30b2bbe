"""From the config's experiments to the dataset's, each checked against the data."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import compress

import numpy as np
from scipy.special import ndtri

from reportgen.arrays import Array
from reportgen.config.experiments import ExperimentEntry
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import MARGIN_95, Experiment, Lift
from reportgen.errors import ConfigError, Problem, quote
from reportgen.experiments.contrast import Sides
from reportgen.experiments.regional_change import regional_change
from reportgen.ingest.table import CleanTable
from reportgen.periods import Period

FINEST_RETURN = 0.05  # no test could tell a smaller one from zero
SPEND_ROUNDING = 1.02  # a platform's figure may be this much over the data's


def with_experiments(dataset: Dataset, table: CleanTable, settings: Settings) -> Dataset:
    """Return the dataset with the config's experiments laid on its rows."""
    tests = _experiments_of(dataset, table, settings)
    experiments = tuple(test for test in tests if test.spend.any())
    return replace(dataset, experiments=experiments, empty_tests=tuple(test for test in tests if not test.spend.any()))


def _experiments_of(dataset: Dataset, table: CleanTable, settings: Settings) -> tuple[Experiment, ...]:
    """A test that ends after the reported period is left out, as all later rows are."""
    entries = dict(enumerate(settings.config.experiments))
    if problems := list(_outside_the_data(entries, table, settings)):
        raise ConfigError(*problems)
    finished = {place: entry for place, entry in entries.items() if entry.last <= (dataset.reported.end or date.max)}
    experiments = []
    for place, entry in finished.items():
        others = [other for other in finished.values() if other is not entry and other.regions]
        where = settings.where("experiments", place)
        try:
            experiments.append(_experiment(entry, others, dataset, where))
            _check_the_unit(entry, dataset, where)
        except ConfigError as error:
            problems += error.problems
    if problems:
        raise ConfigError(*problems)
    return tuple(experiments)


def _outside_the_data(entries: dict[int, ExperimentEntry], table: CleanTable, settings: Settings) -> Iterator[Problem]:
    if not table.calendar or settings.config.is_clean:  # a brief's own table stops at its period's end
        return
    first, last = table.calendar.covers(range(len(table.frame)))
    if table.days is not None:
        known = table.days.dropna().index
        first = min(first, known[0].date())
        last = max(last, known[-1].date())
    for place, entry in entries.items():
        if entry.first < first or entry.last > last:
            found = f"This test runs from {entry.first} to {entry.last}, but the data from {first} to {last}."
            yield Problem(settings.where("experiments", place), found, "Correct its dates, or download those days.")


def _experiment(entry: ExperimentEntry, others: list[ExperimentEntry], dataset: Dataset, where: str) -> Experiment:
    channel = [fold(label) for label in dataset.labels].index(fold(entry.channel))
    inside = _shares_inside(entry, dataset)
    test = partial(Experiment, channel, entry.first, entry.last, entry.change == "added", stated=_stated(entry))
    if not entry.regions:
        return test(_part_of_spend(entry, channel, inside, dataset, where))
    assert dataset.regions
    sides = Sides(entry, others, dataset.regions.spend.get(dataset.labels[channel]), dataset, where)
    change = regional_change(entry, channel, inside, sides, dataset, where)
    names, unnamed = (tuple(compress(dataset.regions.names, chosen)) for chosen in (sides.treated, sides.also_paused))
    return test(change.spend, regions=names, share=change.share, contrast=sides.contrast(), also_paused=unnamed)


def _stated(entry: ExperimentEntry) -> Lift | None:
    if entry.lift is None or entry.range is None:
        return None
    widening = MARGIN_95 / float(ndtri((1 + entry.confidence) / 2))
    low, high = (entry.lift + (end - entry.lift) * widening for end in entry.range)
    return Lift(entry.lift, entry.range if widening == 1 else (low, high))


def _shares_inside(entry: ExperimentEntry, dataset: Dataset) -> Array:
    """By row, the share of its days that the test covers."""
    calendar = dataset.calendar
    assert calendar
    shares = np.zeros(len(dataset))
    stop = min(calendar.row_holding(entry.last) + 1, len(dataset))
    for row in range(max(calendar.row_holding(entry.first), 0), stop):
        first, last = calendar.days_of(row)
        shares[row] = ((min(last, entry.last) - max(first, entry.first)).days + 1) / ((last - first).days + 1)
    return shares


def _part_of_spend(entry: ExperimentEntry, channel: int, inside: Array, dataset: Dataset, where: str) -> Array:
    """The tested spend, spread over its dates as the channel's own was."""
    assert entry.spend
    cost = np.maximum(np.nan_to_num(dataset.cost[:, channel]), 0)
    touched = cost * (inside > 0)
    had = dataset.window(Period(entry.first, entry.last)).cost[channel] if dataset.days else touched.sum()
    if entry.spend > SPEND_ROUNDING * had or not touched.any():
        found = f"Its `spend` is {entry.spend:,.0f}, but {quote(entry.channel)} spent {had:,.0f} on those dates."
        fix = "Give the spend that was tested, as the data has it. For a pause in some regions, name its `regions`."
        raise ConfigError(Problem(where, found, fix))
    pattern = cost * inside if entry.spend <= cost @ inside else touched
    return pattern * entry.spend / pattern.sum()


def _check_the_unit(entry: ExperimentEntry, dataset: Dataset, where: str) -> None:
    assert dataset.calendar
    first = max(dataset.calendar.row_holding(entry.first), 0)
    stop = dataset.calendar.row_holding(entry.last) + 1 + dataset.rows_a_quarter
    sold = np.nansum(np.abs(dataset.outcome[first:stop]))
    if abs(entry.lift or 0) > sold:
        found = f"Its `lift` is {entry.lift:,.0f}, but the whole outcome then and just after was {sold:,.0f}."
        raise ConfigError(Problem(where, found, "Give the lift in the outcome's own unit."))
    if dataset.is_money and entry.range and 0 < entry.range[0] < entry.range[1] < FINEST_RETURN * (entry.spend or 0):
        found = (
            f"Its `lift` of {entry.lift:,.0f} is too small and too exact to be money, on {entry.spend:,.0f} of spend."
        )
        raise ConfigError(Problem(where, found, "If it counts conversions, give their value instead."))
