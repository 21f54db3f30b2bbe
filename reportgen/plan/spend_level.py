"""Tell a channel's level of spend from its season, by fitting both over the whole history.

A year-on-year ratio cannot tell steady growth from one rise a year ago, but the whole path can: taking one rise for
growth needs a sawtooth of a season. So log spend in each month is modelled as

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

MONTHS_A_YEAR = 12
MOST_YEARS = 4
NOISES = (0.03, 0.07, 0.15, 0.3, 0.6, 1.2)  # standard deviations in logs, as are the next three
SEASONS = (0.05, 0.15, 0.4)
TREND = 0.1  # a year
CHANGE = 0.5
MOST_CHANGES = 5
SEARCH_COST = 4.0  # in log likelihood
GROWTH_COST = 0.5  # for growth throughout, which needs no search
FLOOR = 0.2  # of the channel's mean; it is added before taking logs, since a flighted channel has empty months


@dataclass(frozen=True)
class _Candidates:
    """This class holds the changes of level and yearly peaks that the search may add, as (month, column)."""

    columns: Array
    is_level: Array  # the others are yearly peaks
    costs: Array


def level_path(dataset: Dataset, spend: Array) -> Array:
    """Return the level of spend in each row, as a multiple of today's level. No trend is carried forward."""
    # Months are counted back from the last row, so that their edges fall on those of the quarters.
    months_ago = ((len(spend) - np.arange(len(spend)) - 0.5) * MONTHS_A_YEAR / dataset.rows_a_year).astype(int)
    count = min(int(months_ago[0]) + 1, MOST_YEARS * MONTHS_A_YEAR)
    is_known = ~np.isnan(spend)
    known = np.bincount(months_ago, is_known)[:count][::-1]
    means = np.bincount(months_ago, np.nan_to_num(spend))[:count][::-1] / np.maximum(known, 1)
    is_used = known > dataset.rows_a_year / MONTHS_A_YEAR / 2
    if is_used.sum() <= MONTHS_A_YEAR or not means[is_used].any():
        return np.ones(len(spend))
    floor = FLOOR * means[is_used].mean() * np.mean(means[is_used] <= 0) ** 0.5 + 1e-3 * means.max()
    logs = np.log(means[is_used] + floor)
    level = _fit_level(logs - logs.mean(), is_used)
    return np.exp(level - level[-1])[np.maximum(count - 1 - months_ago, 0)]


def _fit_level(logs: Array, is_used: Array) -> Array:
    """Return the posterior mean of the level in every month, under the best noise and season."""
    candidates = _candidates(len(is_used))
    columns = candidates.columns[is_used]
    years = np.arange(len(is_used)) / MONTHS_A_YEAR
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
def _candidates(count: int) -> _Candidates:
    months = np.arange(count)[:, None]
    steps = np.clip(months + 1 - np.arange(1, count - 1.5, 0.5), 0, 1)  # a step may fall in the middle of a month
    turns = np.arange(3, count - 3, 2)
    growth = np.hstack([months, np.minimum(months, turns), np.maximum(months, turns)]) / MONTHS_A_YEAR
    peaks = np.hstack([(months - np.arange(MONTHS_A_YEAR)) % MONTHS_A_YEAR < length for length in (1, 2, 3, 4)])
    columns = np.hstack([growth, steps, peaks])
    costs = np.r_[GROWTH_COST, np.full(columns.shape[1] - 1, SEARCH_COST)]
    return _Candidates(
        columns - columns.mean(axis=0), np.arange(columns.shape[1]) < columns.shape[1] - peaks.shape[1], costs
    )
