"""The pauses that could be run, and how precisely each would measure its lift."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, ar1_sum_variance
from reportgen.dataset.experiment import Contrast, Lift
from reportgen.experiments import measure
from reportgen.model.interface import Model

WEEKS = (4, 8, 12)
WEEKS_IF_MONTHLY = (9, 13)
SHARES = (0.25, 0.5)  # of the market
LARGEST_SHARE = 0.7
MATCHES_TRIED = 30
LOCAL_SWING = 0.25  # the share of demand's lasting swings that is assumed to differ between regions


@dataclass(frozen=True)
class Pause:
    weeks: int
    share: float  # of the channel's spend
    regions: tuple[str, ...]
    standard_error: float  # of the lift that it would measure


def pauses(model: Model, channel: int) -> list[Pause]:
    dataset = model.dataset
    assert dataset.calendar
    lengths = WEEKS_IF_MONTHLY if dataset.calendar.grain == "month" else WEEKS
    matched = list(_in_matched_regions(model, channel, lengths))
    return matched or [
        Pause(weeks, share, (), _assumed_error(model, weeks, share)) for share in SHARES for weeks in lengths
    ]


def _assumed_error(model: Model, weeks: int, share: float) -> float:
    """Return a pause's standard error without regional rows, taking national noise as the sum of regions' own."""
    dataset, noise = model.dataset, model.noise
    count = dataset.rows_in(7 * weeks + measure.COOLDOWN_DAYS)
    swing = ar1_sum_variance(count, noise.autocorrelation)
    variance = (1 - noise.persistent_share) * count + LOCAL_SWING * noise.persistent_share * swing
    # The regions' usual ratio is itself estimated, from the rows before.
    variance *= 1 + count / min(len(dataset.fitted), measure.YEARS_BEFORE * dataset.rows_a_year)
    return float(noise.scale * np.sqrt(noise.variance * variance * share / (1 - share)))


def _in_matched_regions(model: Model, channel: int, lengths: tuple[int, ...]) -> Iterator[Pause]:
    """Yield pauses in well-matched regions, each with the error that it would have had in the latest rows."""
    dataset = model.dataset
    panel = dataset.panel
    if len(panel.regions) < 2:
        return
    rows = dataset.observational_rows[-(measure.YEARS_BEFORE * dataset.rows_a_year + dataset.rows_a_quarter) :]
    is_steady = measure.steady(measure.relative_sizes(panel.outcome, rows, dataset)).all(axis=1)
    spend = panel.outcome if channel in panel.national_channels else panel.cost[..., channel]
    lately = np.maximum(spend[:, rows[-dataset.rows_a_year :]].sum(axis=1), 0)
    if not lately.any() or is_steady.sum() < 2:
        return
    sizes = lately[is_steady] / lately.sum()
    outcome = panel.outcome[is_steady]
    for share in SHARES:
        treated = _matched(outcome[:, rows], sizes, share, np.random.default_rng(model.spec.seed))
        if treated is None:
            continue
        own = outcome[treated].sum(axis=0)
        rest = outcome[~treated].sum(axis=0)
        names = tuple(np.array(panel.regions)[is_steady][treated].tolist())
        for weeks in lengths:
            before, during = np.split(rows, [-dataset.rows_in(7 * weeks + measure.COOLDOWN_DAYS)])
            if len(before) >= measure.FEWEST_BEFORE * dataset.rows_in(7):
                placebo = measure.compare_regions(Contrast(own, rest, before, during), dataset.rows_in(7))
                yield Pause(weeks, sizes[treated].sum(), names, Lift(0, placebo.interval).standard_error)


def _matched(outcome: Array, sizes: Array, share: float, rng: np.random.Generator) -> Array | None:
    """Return a mask of regions with about this share of `sizes`: of random sets, the steadiest against the rest."""
    orders = rng.permuted(np.tile(np.arange(len(sizes)), (MATCHES_TRIED, 1)), axis=1)
    counts = np.abs(np.cumsum(sizes[orders], axis=1) - share).argmin(axis=1)
    sets = (np.argsort(orders, axis=1) <= counts[:, None]) & (sizes > 0)
    own = sets @ outcome
    rest = ~sets @ outcome
    usable = np.flatnonzero((own > 0).all(axis=1) & (rest > 0).all(axis=1) & (sets @ sizes <= LARGEST_SHARE))
    if not len(usable):
        return None
    return sets[usable[np.log(own[usable] / rest[usable]).std(axis=1).argmin()]]
