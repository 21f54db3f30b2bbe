"""The experiments and pauses that are still running when the period ends, which the next experiment must avoid."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.config.experiments import ExperimentEntry
from reportgen.config.names import fold
from reportgen.dataset.dataset import DAYS_A_QUARTER, Dataset
from reportgen.periods import DAY

OFF = 0.05  # a week with less than this share of the usual active week's spend is dark
LONGEST_PAUSE_DAYS = 182  # spend that has been off for longer has stopped for good
MUCH = 0.1  # a pause of regions with this share of a channel's spend is a pause of the channel


@dataclass(frozen=True)
class Running:
    """This class holds the channels and regions in which no new experiment should start."""

    channels: frozenset[int]
    is_busy: Array  # by region, whether some channel is paused or tested there


def running_experiments(dataset: Dataset, entries: list[ExperimentEntry]) -> Running:
    """Return what the config says is running in the next quarter, and what the latest rows show to be paused."""
    panel, end = dataset.panel, dataset.reported.end
    is_busy = np.zeros(len(panel.regions), bool)
    if not end:
        return Running(frozenset(), is_busy)
    coming = [entry for entry in entries if entry.last > end >= entry.first - DAYS_A_QUARTER * DAY]
    tested = {fold(name) for entry in coming for name in entry.channels}
    channels = {at for at, label in enumerate(dataset.labels) if fold(label) in tested}
    is_busy |= np.isin([*map(fold, panel.regions)], [fold(name) for entry in coming for name in entry.regions])

    week = dataset.rows_in(7)
    rows = dataset.fitted[-2 * dataset.rows_a_year :]
    weeks = rows[len(rows) % week :].reshape(-1, week)
    longest = dataset.rows_in(LONGEST_PAUSE_DAYS) // week
    for channel in range(len(dataset.labels)):
        if _is_paused(dataset.cost[weeks, channel].sum(axis=1), longest):
            channels.add(channel)
        elif (by_region := panel.regional_cost(channel)) is not None and len(panel.regions) > 1:
            weekly = np.nansum(by_region[:, weeks], axis=2)
            paused = np.array([_is_paused(own, longest) for own in weekly[:, weekly.sum(axis=0) > 0]])
            is_busy |= paused
            if weekly[paused].sum() > MUCH * weekly.sum():
                channels.add(channel)
    return Running(frozenset(channels), is_busy)


def _is_paused(spend: Array, longest: int) -> bool:
    """Return whether weekly spend ends in a dark spell, unless such spells are its habit, as between flights."""
    active = spend[spend > 0]
    if not len(active):
        return False
    lit = np.flatnonzero(spend >= OFF * np.median(active))
    dark_now = len(spend) - 1 - lit[-1]
    earlier_spells = np.diff(lit) - 1
    return bool(0 < dark_now <= longest and np.sum(earlier_spells >= dark_now / 2) < 2)
