"""The pauses that could be run, and how precisely each would measure its lift."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, ar1_sum_variance
from reportgen.dataset.experiment import COOLDOWN_DAYS, MARGIN_95, Contrast
from reportgen.experiments import measure
from reportgen.model.interface import Model

WEEKS = (4, 8, 12)
WEEKS_IF_MONTHLY = (9, 13)
SHARES = (0.25, 0.5)  # of the market
LARGEST_SHARE = 0.7
MATCHES_TRIED = 30


@dataclass(frozen=True)
class Pause:
    """This class describes one possible experiment. It names no `regions` where the data has none to match."""

    weeks: int
    share: float  # of the channel's spend
    regions: tuple[str, ...]
    standard_error: float  # of the lift that it would measure


def pauses(model: Model, channel: int, is_busy: Array) -> list[Pause]:
    """Return the channel's possible pauses. Regions that are marked as busy are neither paused nor compared with."""
    dataset = model.dataset
    assert dataset.calendar
    lengths = WEEKS_IF_MONTHLY if dataset.calendar.grain == "month" else WEEKS
    matched = list(_in_matched_regions(model, channel, lengths, is_busy))
    return matched or [
        Pause(weeks, share, (), _assumed_error(model, weeks, share)) for share in SHARES for weeks in lengths
    ]


def _assumed_error(model: Model, weeks: int, share: float) -> float:
    """Return a pause's standard error without regional rows, taking national noise as the sum of regions' own."""
    dataset, noise = model.dataset, model.noise
    count = dataset.rows_in(7 * weeks + COOLDOWN_DAYS)
    swing = ar1_sum_variance(count, noise.autocorrelation)
    variance = (1 - noise.persistent_share) * count + model.spec.baseline.local_swing * noise.persistent_share * swing
    # The regions' usual ratio is itself estimated, from the rows before.
    variance *= 1 + count / min(len(dataset.fitted), measure.YEARS_BEFORE * dataset.rows_a_year)
    return float(noise.scale * np.sqrt(noise.variance * variance * share / (1 - share)))


def _in_matched_regions(model: Model, channel: int, lengths: tuple[int, ...], is_busy: Array) -> Iterator[Pause]:
    """Yield pauses in well-matched regions, each with the range that it would have had in the latest rows."""
    dataset = model.dataset
    panel = dataset.panel
    assert dataset.days_per_row
    rows = dataset.observational_rows[-(measure.YEARS_BEFORE * dataset.rows_a_year + dataset.rows_a_quarter) :]
    windows = {weeks: dataset.rows_in(7 * weeks + COOLDOWN_DAYS) for weeks in lengths}
    room = len(rows) - measure.FEWEST_BEFORE * dataset.rows_in(7)
    windows = {weeks: count for weeks, count in windows.items() if count <= room}
    if len(panel.regions) < 2 or not windows:
        return
    is_usable = measure.steady(measure.relative_sizes(panel.outcome, rows, dataset)).all(axis=1) & ~is_busy
    spend = panel.outcome if channel in panel.national_channels else panel.cost[..., channel]
    lately = np.maximum(np.nansum(spend[:, rows[-dataset.rows_a_year :]], axis=1), 0)
    if not lately.any() or is_usable.sum() < 2:
        return
    sizes = lately[is_usable] / lately.sum()
    outcome = panel.outcome[is_usable]
    before, during = np.split(rows, [-max(windows.values())])
    for share in SHARES:
        treated = _matched(outcome[:, rows], sizes, share, dataset.rows_in(7), np.random.default_rng(model.spec.seed))
        if treated is None:
            continue
        names = tuple(np.array(panel.regions)[is_usable][treated].tolist())
        contrast = Contrast(outcome[treated], outcome[~treated], before, during)
        margins = measure.compare_regions(contrast, dataset.days_per_row).margins
        for weeks, count in windows.items():
            margin = margins[count // dataset.rows_in(7) - 1]
            yield Pause(weeks, float(sizes[treated].sum()), names, float(margin / MARGIN_95))


def _matched(outcome: Array, sizes: Array, share: float, rows_a_week: int, rng: np.random.Generator) -> Array | None:
    """Return a mask of regions with about this share of `sizes`: of random sets, the steadiest against the rest."""
    orders = rng.permuted(np.tile(np.arange(len(sizes)), (MATCHES_TRIED, 1)), axis=1)
    counts = np.abs(np.cumsum(sizes[orders], axis=1) - share).argmin(axis=1)
    sets = (np.argsort(orders, axis=1) <= counts[:, None]) & (sizes > 0)
    weekly = np.add.reduceat(outcome, np.arange(0, outcome.shape[1], rows_a_week), axis=1)
    own = sets @ weekly
    rest = ~sets @ weekly
    usable = np.flatnonzero((own > 0).all(axis=1) & (rest > 0).all(axis=1) & (sets @ sizes <= LARGEST_SHARE))
    if not len(usable):
        return None
    return sets[usable[measure.unsteadiness(own[usable], rest[usable]).argmin()]]
