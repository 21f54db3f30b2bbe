"""Tell a channel's level of spend from its season, by fitting both over the whole history.

A year-on-year ratio cannot tell steady growth from one rise a year ago, but the whole path can: taking one rise for
growth needs a sawtooth of a season. So log spend in each block of four weeks is modelled as

    level (a constant, a mild trend and a few changes) + season (smooth, and a few yearly peaks) + noise

The first part of each is a Gaussian process. The changes (steps, and growth that starts or stops) and the peaks are
added one at a time, for as long as one raises the marginal likelihood by more than the cost of having searched for it.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset

BLOCK_DAYS = 28
BLOCKS_AHEAD = 2  # growth that goes on is followed to the middle of the coming quarter, and no further
MOST_YEARS = 4
NOISES = (0.03, 0.07, 0.15, 0.3, 0.6, 1.2)  # standard deviations in logs, as are the next three
SEASONS = (0.05, 0.15, 0.4)
TREND = 0.1  # a year
CHANGE = 0.5
MOST_CHANGES = 5
SEARCH_COST = 4.0  # in log likelihood
GROWTH_COST = 0.5  # for growth throughout, which needs no search
FLOOR = 0.2  # of the channel's mean; it is added before taking logs, since a flighted channel has empty blocks


@dataclass(frozen=True)
class _Candidates:
    """The columns that may be added, as (block, column)."""

    columns: Array
    is_level: Array  # the others are yearly peaks
    costs: Array


def level_path(dataset: Dataset, spend: Array) -> Array:
    """Return the level of spend in each row, as a multiple of the coming quarter's level."""
    length = dataset.rows_in(BLOCK_DAYS)
    per_year = round(dataset.rows_a_year / length)
    count = min(len(spend) // length, MOST_YEARS * per_year)
    blocks = spend[len(spend) - count * length :].reshape(count, length)
    known = np.sum(~np.isnan(blocks), axis=1)
    means = np.nansum(blocks, axis=1) / np.maximum(known, 1)
    is_used = known > length / 2
    if is_used.sum() <= per_year or not means.any():
        return np.ones(len(spend))
    floor = FLOOR * means[is_used].mean() * np.mean(means[is_used] <= 0) ** 0.5 + 1e-3 * means.max()
    logs = np.log(means[is_used] + floor)
    level = _fit_level(logs - logs.mean(), is_used, per_year)
    by_row = np.repeat(np.exp(level[:count] - level[-1]), length)
    return np.r_[np.full(len(spend) - len(by_row), by_row[0]), by_row]


def _fit_level(logs: Array, is_used: Array, per_year: int) -> Array:
    """Return the posterior mean of the level in every block and those ahead, under the best noise and season."""
    is_used = np.r_[is_used, np.zeros(BLOCKS_AHEAD, bool)]
    candidates = _candidates(len(is_used), per_year)
    columns = candidates.columns[is_used]
    years = np.arange(len(is_used)) / per_year
    trend = TREND**2 * np.outer(years - years.mean(), years - years.mean())
    apart = np.sin(np.pi * (years[:, None] - years)[np.ix_(is_used, is_used)]) ** 2
    season = 0.7 * np.exp(-4 * apart) + 0.3 * (apart < 1e-9)
    common = 1 + trend[np.ix_(is_used, is_used)]
    covariances = np.array(
        [common + size**2 * season + noise**2 * np.eye(len(logs)) for size, noise in product(SEASONS, NOISES)]
    )

    # Every pair of sizes is searched at once. Adding a column is a rank-one update (Sherman and Morrison).
    precisions = np.linalg.inv(covariances)
    scores = -(np.linalg.slogdet(covariances)[1] + precisions @ logs @ logs) / 2
    chosen = np.zeros((len(scores), columns.shape[1]), bool)
    pairs = np.arange(len(scores))
    for _ in range(MOST_CHANGES):
        weighted = precisions @ columns
        sizes = 1 / CHANGE**2 + (weighted * columns).sum(axis=1)
        gains = ((logs @ weighted) ** 2 / sizes - np.log(CHANGE**2 * sizes)) / 2 - candidates.costs
        best = np.where(chosen, -np.inf, gains).argmax(axis=1)
        helps = gains[pairs, best] > 0
        if not helps.any():
            break
        chosen[pairs, best] |= helps
        scores += helps * gains[pairs, best]
        update = weighted[pairs, :, best] * np.sqrt(helps / sizes[pairs, best])[:, None]
        precisions -= update[:, :, None] * update[:, None, :]

    winner = int(scores.argmax())
    changes = candidates.columns[:, chosen[winner] & candidates.is_level]
    return (trend + CHANGE**2 * changes @ changes.T)[:, is_used] @ precisions[winner] @ logs


@lru_cache(maxsize=8)
def _candidates(count: int, per_year: int) -> _Candidates:
    blocks = np.arange(count)[:, None]
    steps = blocks >= np.arange(1, count - BLOCKS_AHEAD - 1)
    turns = np.arange(3, count - BLOCKS_AHEAD - 3, 2)
    growth = np.hstack([blocks, np.minimum(blocks, turns), np.maximum(blocks, turns)]) / per_year
    peaks = np.hstack([(blocks - np.arange(per_year)) % per_year < length for length in (1, 2, 3, 4)])
    columns = np.hstack([growth, steps, peaks])
    costs = np.r_[GROWTH_COST, np.full(columns.shape[1] - 1, SEARCH_COST)]
    return _Candidates(
        columns - columns.mean(axis=0), np.arange(columns.shape[1]) < columns.shape[1] - peaks.shape[1], costs
    )
