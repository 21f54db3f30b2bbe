"""Usual spend is what this business spends at a given time of year, at its present level."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.plan.spend_history import is_always_on, known_mean, representative
from reportgen.plan.spend_level import level_path
from reportgen.schema.plan import SpendChange

MOST_YEARS_BACK = 3
MOST_LEVEL_CHANGE = 4  # times; an older year that is further from today says nothing of it


@dataclass(frozen=True)
class UsualSpend:
    spend: Array  # row by channel
    basis: Literal["season", "last_period"]
    changes: dict[int, SpendChange]  # for the channels whose past spend had to be adjusted


def usual_spend(dataset: Dataset, first: int, stop: int) -> UsualSpend:
    """Return usual spend for the rows from `first` up to `stop`, judged on the rows before `first`."""
    history = np.maximum(dataset.usual_cost - dataset.regional_changes, 0)[:first]
    rows_ahead = stop - first
    changes: dict[int, SpendChange] = {}
    year_ago = first - dataset.rows_a_year
    repeated = slice(year_ago, year_ago + rows_ahead) if year_ago >= 0 else slice(dataset.reported.rows[0], None)
    for channel in range(history.shape[1]):
        history[:, channel], change = representative(dataset, history[:, channel], repeated)
        changes |= {channel: change} if change else {}
    if first < dataset.rows_a_year:
        return UsualSpend(_repeated(dataset, history, rows_ahead), "last_period", changes)

    spend = np.column_stack([_as_in_past_years(dataset, column, rows_ahead) for column in history.T])
    # A channel with no past at that time of year follows the season of the others.
    established = ~np.isnan(spend).any(axis=0)
    for channel in np.flatnonzero(~established).tolist():
        lately = np.flatnonzero(~np.isnan(history[:, channel]))[-dataset.rows_a_quarter :]
        others_lately = np.nansum(history[lately][:, established]) / max(len(lately), 1)
        has_season = others_lately > 0 and len(lately) == dataset.rows_a_quarter
        season = spend[:, established].sum(axis=1) / others_lately if has_season else np.ones(rows_ahead)
        rate = history[lately, channel].mean() if len(lately) else 0.0
        spend[:, channel] = np.where(np.isnan(spend[:, channel]), rate * season, spend[:, channel])
    return UsualSpend(spend, "season", changes)


def _repeated(dataset: Dataset, history: Array, rows_ahead: int) -> Array:
    """Return the last period again. A channel that is always on spends evenly, since that period's swings are past."""
    filled = np.where(np.isnan(history), np.nan_to_num(known_mean(history)), history)
    last_period = filled[np.unique(np.minimum(dataset.reported.rows, len(history) - 1))]
    coming = last_period[np.arange(rows_ahead) % len(last_period)]
    is_even = [is_always_on(dataset, column) for column in last_period.T]
    return np.where(is_even, last_period.mean(axis=0), coming)


def _as_in_past_years(dataset: Dataset, spend: Array, rows_ahead: int) -> Array:
    """Return the mean of the same rows of earlier years, each scaled to today's level, or NaN where there are none."""
    year, coming = dataset.rows_a_year, len(spend) + np.arange(rows_ahead)
    rows = coming - year * np.arange(1, MOST_YEARS_BACK + rows_ahead // year + 1)[:, None]  # (years back, rows ahead)
    inside = np.clip(rows, 0, len(spend) - 1)
    level = level_path(dataset, spend)[inside]
    years = np.where(rows == inside, spend[inside] / np.clip(level, 1 / MOST_LEVEL_CHANGE, MOST_LEVEL_CHANGE), np.nan)
    is_far = np.abs(np.log(level)) > np.log(MOST_LEVEL_CHANGE)
    is_older = np.cumsum(~np.isnan(years), axis=0) > 1
    years[is_far & is_older] = np.nan
    usual = known_mean(years)
    # One year's rise or fall in the budget would pass for the season, so each quarter's total is the years' median.
    for start in range(0, rows_ahead, dataset.rows_a_quarter):
        quarter = slice(start, start + dataset.rows_a_quarter)
        totals = years[:, quarter].sum(axis=1)
        if len(totals := totals[~np.isnan(totals)]) and totals.any():
            usual[quarter] *= np.median(totals) / totals.mean()
    return usual
