"""Clean a channel's past spend of what should not be repeated: a trial, a one-off burst, a wait or a long pause."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.schema.plan import SpendChange

DARK_DAYS = 77  # a spell with no spend is more than a gap between flights once it lasts this long
STOPPED_DAYS = 119  # a channel has stopped once it has spent nothing for a quarter and a month
STOPPED_GAPS = 1.25  # and for this many times its longest earlier spell without spend
TRIAL_DAYS = 56  # a new channel is a trial until it has run this long
TRIAL_GAP_DAYS = 28  # a trial follows this many days with no spend, and is over after at least as many again
ALWAYS_ON = 0.8  # the share of weeks with spend, for a channel that is not bought in flights
BURST_TIMES = 2.0  # a week with no event is a burst if it has this many times the spend around it
BURST_SWINGS = 5  # and is also this many of the channel's median swings above that spend
MOST_BURSTS_A_YEAR = 1.5  # more than this, on ever different dates, are the channel's habit
EVENT_BURST_TIMES = 1.25
LONGEST_EVENT_DAYS = 63
SAME_DATES_DAYS = 14  # a burst recurs if another year has one within this many days
SAME_EVENT_DAYS = 35  # likewise for events, which may follow Easter


def representative(dataset: Dataset, spend: Array, repeated: slice) -> tuple[Array, SpendChange | None]:
    """Return the spend that is a guide to the future, with NaN in the other rows, and the kind of change made.

    `repeated` holds the rows that the plan follows most closely. A one-off in other rows is not reported.
    """
    if trial := _as_trial(dataset, spend):
        return trial
    kept, change = _without_dark_spells(dataset, spend)
    trimmed = _without_one_offs(dataset, kept)
    return trimmed, change or ("one_off" if np.any((trimmed < kept)[repeated]) else None)


def is_always_on(dataset: Dataset, spend: Array) -> bool:
    weekly = _week_means(dataset, spend)
    known = weekly[~np.isnan(weekly)]
    return len(known) > 0 and bool(np.mean(known > 0) >= ALWAYS_ON)


def _as_trial(dataset: Dataset, spend: Array) -> tuple[Array, SpendChange] | None:
    """Return zeros for a trial that is over, and for one that goes on, its spend so far spread over every quarter."""
    active = np.flatnonzero(spend > 0)
    gap = dataset.rows_in(TRIAL_GAP_DAYS)
    if not len(active) or active[0] < gap:
        return None
    ran, since = active[-1] - active[0] + 1, len(spend) - 1 - active[-1]
    is_brief = ran < dataset.rows_in(TRIAL_DAYS)
    # One longer run, most of a year ago, may be a channel that is only used in its season.
    may_be_seasonal = not is_brief and since + ran >= dataset.rows_a_year - dataset.rows_a_quarter
    if ran < dataset.rows_a_quarter and since >= max(ran, gap) and not may_be_seasonal:
        return np.zeros(len(spend)), "stopped"
    if not is_brief:
        return None
    return np.full(len(spend), np.nansum(spend) / min(dataset.rows_a_quarter, len(spend))), "trial"


def _without_dark_spells(dataset: Dataset, spend: Array) -> tuple[Array, SpendChange | None]:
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
    """Return whether the last spell without spend is far longer than the others, ignoring a long wait to launch."""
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


def _without_one_offs(dataset: Dataset, spend: Array) -> Array:
    """Return the spend with each burst that does not recur brought down to the spend around it."""
    year, reach = dataset.rows_a_year, dataset.rows_in(SAME_DATES_DAYS)
    in_event, recurs = _event_rows(dataset, len(spend))
    weekly = _week_means(dataset, spend)
    if is_always_on(dataset, spend):
        around = _around(np.where(in_event, np.nan, weekly), dataset.rows_a_quarter, _known_median)
        usual_swing = np.nanmedian(np.abs(weekly - around) / np.where(around > 0, around, np.inf))
        stands_out = (weekly > max(BURST_TIMES, 1 + BURST_SWINGS * usual_swing) * around) & (around > 0)
        # A rise that still goes on may be the new level.
        stands_out &= np.arange(len(spend)) < np.flatnonzero(~stands_out).max(initial=0)
    else:
        around = _around(np.where(in_event, np.nan, weekly), dataset.rows_a_quarter, known_mean)
        stands_out = np.zeros(len(spend), bool)
    is_raised = weekly > EVENT_BURST_TIMES * around

    # Each row looks at the same dates of the other years, for a burst there or for any data at all.
    raised_nearby = _around(1.0 * (weekly > (1 + BURST_TIMES) / 2 * around), reach, known_mean) > 0
    is_seen, is_repeated = np.zeros((2, len(spend)), bool)
    for shift in (sign * years * year for years in (1, 2, 3) for sign in (1, -1)):
        rows = np.arange(max(-shift, 0), min(len(spend) - shift, len(spend)))
        is_seen[rows] |= ~np.isnan(spend[rows + shift])
        is_repeated[rows] |= raised_nearby[rows + shift]
    # With one year to go by, a burst that no event marks may be the season. With less, its dates are not planned.
    is_unmarked = stands_out & ~in_event & ~is_repeated & (is_seen | (len(spend) < year))
    bursts = np.sum(np.diff(is_unmarked.astype(int), prepend=0) > 0)
    is_unmarked &= bursts <= MOST_BURSTS_A_YEAR * max(len(spend) / year, 1)
    is_one_off = (is_unmarked | (in_event & is_raised)) & ~is_repeated & ~recurs
    return np.where(is_one_off, spend * around / np.where(is_one_off, weekly, 1), spend)


def _event_rows(dataset: Dataset, count: int) -> tuple[Array, Array]:
    """Return which rows are in a short event, and which are in one that has another about a year before or after it."""
    calendar = dataset.calendar
    assert calendar
    spans = [(first, last) for event in dataset.events for first, last in event.spans if last]
    spans = [(first, last) for first, last in spans if (last - first).days < LONGEST_EVENT_DAYS]
    starts = np.array([first.toordinal() for first, _ in spans])
    in_event, recurs = np.zeros((2, count), bool)
    for first, last in spans:
        rows = slice(max(calendar.row_holding(first), 0), max(calendar.row_holding(last) + 1, 0))
        in_event[rows] = True
        recurs[rows] |= np.any(np.abs(np.abs(starts - first.toordinal()) - 365) <= SAME_EVENT_DAYS)
    return in_event, recurs


def _week_means(dataset: Dataset, spend: Array) -> Array:
    """Return daily spend as the mean of the week around each day, so that no weekday stands out."""
    return _around(spend, 3, known_mean) if dataset.days_per_row == 1 else spend


def _around(values: Array, reach: int, summary: Callable[[Array], Array]) -> Array:
    """Return a summary of the known values within `reach` rows of each row, or NaN where there are none."""
    windows = sliding_window_view(np.pad(values, reach, constant_values=np.nan), 2 * reach + 1)
    return summary(windows.T)


def known_mean(values: Array) -> Array:
    """Return the mean of the known values down the first axis, as `nanmean` does but without its warning."""
    counts = np.sum(~np.isnan(values), axis=0)
    return np.where(counts, np.nansum(values, axis=0) / np.maximum(counts, 1), np.nan)


def _known_median(values: Array) -> Array:
    """Return the median of the known values in each column, as `nanmedian` does but several times as fast."""
    ordered = np.sort(values.T)  # NaN comes last
    counts, columns = np.sum(~np.isnan(ordered), axis=1), np.arange(len(ordered))
    return (ordered[columns, (counts - 1) // 2] + ordered[columns, counts // 2]) / 2
