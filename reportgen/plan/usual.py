"""Usual spend is what this business spends at a given time of year, at its present level."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset

MOST_YEARS_BACK = 3
LEVEL_HALF_LIFE_DAYS = 150
DARK_DAYS = 77  # with no spend, before a spell is more than a gap between flights
STOPPED_DAYS = 119  # a dark quarter and a month
STOPPED_GAPS = 1.25  # times the channel's longest earlier spell
LEAST_OVERLAP_DAYS = 56  # for a level to be set against a year before
DAYS_A_BUDGET = 28  # spend is set about monthly, so its noise lasts that long
MOST_LEVEL_CHANGE = 4  # times; an older year that is further from today says nothing of it

SpendChange = Literal["launched", "stopped", "dark"]


@dataclass(frozen=True)
class UsualSpend:
    spend: Array  # row by channel
    basis: Literal["season", "last_period"]
    changes: dict[int, SpendChange]  # by channel, where the last year does not speak for it


def usual_spend(dataset: Dataset, first: int, stop: int) -> UsualSpend:
    """Return usual spend for the rows from `first` up to `stop`, judged on the rows before `first`."""
    history = np.maximum(dataset.usual_cost - dataset.regional_changes, 0)[:first]
    rows_ahead = stop - first
    changes: dict[int, SpendChange] = {}
    for channel in range(history.shape[1]):
        history[:, channel], change = _representative(dataset, history[:, channel])
        changes |= {channel: change} if change else {}
    if first < dataset.rows_a_year:
        return UsualSpend(_repeated(dataset, history, rows_ahead), "last_period", changes)

    spend = np.column_stack([_as_in_past_years(dataset, column, rows_ahead) for column in history.T])
    # A channel with no past at that time of year follows the season of the others.
    established = ~np.isnan(spend).any(axis=0)
    for channel in np.flatnonzero(~established).tolist():
        lately = np.flatnonzero(~np.isnan(history[:, channel]))[-dataset.rows_a_quarter :]
        others_lately = np.nansum(history[lately][:, established]) / max(len(lately), 1)
        season = spend[:, established].sum(axis=1) / others_lately if others_lately > 0 else np.ones(rows_ahead)
        rate = history[lately, channel].mean() if len(lately) else 0.0
        spend[:, channel] = np.where(np.isnan(spend[:, channel]), rate * season, spend[:, channel])
    return UsualSpend(spend, "season", changes)


def _representative(dataset: Dataset, spend: Array) -> tuple[Array, SpendChange | None]:
    """Return the spend with NaN before a launch and in a long unseasonal pause, or zeros if the channel has stopped."""
    edges = np.flatnonzero(np.diff(np.r_[False, ~(spend > 0), False]))
    spells = list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))
    if not np.any(spend > 0):
        return np.zeros(len(spend)), None
    kept, year = spend.copy(), dataset.rows_a_year
    change: SpendChange | None = None
    for start, stop in spells:
        if stop - start < dataset.rows_in(DARK_DAYS):
            continue
        if stop == len(spend) and _has_stopped(dataset, spells):
            return np.zeros(len(spend)), "stopped"
        if not _is_seasonal(spend, np.arange(start, stop), year):
            kept[start:stop] = np.nan
            if stop > len(spend) - year:
                change = "launched" if start == 0 else "dark"
    return kept, change


def _has_stopped(dataset: Dataset, spells: list[tuple[int, int]]) -> bool:
    """Return whether the last spell without spend is far longer than the others, but for a long wait to launch."""
    *earlier, last = (stop - start for start, stop in spells)
    if earlier and spells[0][0] == 0 and earlier[0] >= dataset.rows_a_year:
        earlier = earlier[1:]
    return last >= max(dataset.rows_in(STOPPED_DAYS), STOPPED_GAPS * max(earlier, default=0))


def _is_seasonal(spend: Array, spell: Array, year: int) -> bool:
    """Return whether the channel spent next to nothing on the same dates of another year."""
    if len(spell) >= year:
        return False
    for same_dates in (spell - year, spell + year):
        seen = same_dates[(same_dates >= 0) & (same_dates < len(spend))]
        if len(seen) >= min(len(spell), year / 4) / 2 and np.mean(spend[seen] > 0) < 0.2:
            return True
    return False


def _repeated(dataset: Dataset, history: Array, rows_ahead: int) -> Array:
    filled = np.where(np.isnan(history), np.nan_to_num(_known_mean(history)), history)
    last_period = filled[np.minimum(dataset.reported.rows, len(history) - 1)]
    return last_period[np.arange(rows_ahead) % len(last_period)]


def _as_in_past_years(dataset: Dataset, spend: Array, rows_ahead: int) -> Array:
    """Return the mean of the same rows of earlier years, each scaled to today's level, or NaN where there are none."""
    year, coming = dataset.rows_a_year, len(spend) + np.arange(rows_ahead)
    levelled, unlevelled = [], []
    for back in range(1, MOST_YEARS_BACK + rows_ahead // year + 1):
        rows = coming - back * year
        then = np.where((rows >= 0) & (rows < len(spend)), spend[np.clip(rows, 0, len(spend) - 1)], np.nan)
        levelled.append(then * (_level_change(dataset, spend, back) or np.nan))
        unlevelled.append(then)
    # Where no year's level can be set against today's, it is taken to be the same.
    years = np.where(np.isnan(levelled).all(axis=0), unlevelled, levelled)
    usual = _known_mean(years)
    # One year's rise or fall in the budget would pass for the season, so each quarter's total is the years' median.
    for start in range(0, rows_ahead, dataset.rows_a_quarter):
        quarter = slice(start, start + dataset.rows_a_quarter)
        totals = years[:, quarter].sum(axis=1)
        if len(totals := totals[~np.isnan(totals)]) and totals.any():
            usual[quarter] *= np.median(totals) / totals.mean()
    return usual


def _known_mean(values: Array) -> Array:
    """Return the mean of the known values down the first axis, as `nanmean` does but without its warning."""
    counts = np.sum(~np.isnan(values), axis=0)
    return np.where(counts, np.nansum(values, axis=0) / np.maximum(counts, 1), np.nan)


def _level_change(dataset: Dataset, spend: Array, years: int) -> float | None:
    """Return the ratio of recent spend to spend on the same dates that many years before, if they overlap enough."""
    shift = years * dataset.rows_a_year
    rows = np.arange(max(len(spend) - dataset.rows_a_year, shift), len(spend))
    rows = rows[~np.isnan(spend[rows] + spend[rows - shift])]
    if len(rows) < dataset.rows_in(LEAST_OVERLAP_DAYS):
        return None
    weights = 0.5 ** ((len(spend) - rows) / dataset.rows_in(LEVEL_HALF_LIFE_DAYS))
    now, then = float(weights @ spend[rows]), float(weights @ spend[rows - shift])
    if not now or not then:
        return None
    # Flights and monthly whims make the ratio noisy, so a change within that noise counts for less.
    misses = weights * (spend[rows] - now / then * spend[rows - shift]) / now
    by_month = np.add.reduceat(misses, np.arange(0, len(rows), dataset.rows_in(DAYS_A_BUDGET)))
    change, most = np.log(now / then), np.log(MOST_LEVEL_CHANGE)
    if years > 1 and abs(change) > most:
        return None
    change = np.clip(change, -most, most)
    return float(np.exp(change**3 / (change**2 + by_month @ by_month + 1e-300)))
