"""Dated rows that keep equalling the rows beside them are subtotals, whatever their label."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.ingest.exports.layout import Layout, Request
from reportgen.ingest.exports.repeats import run_lengths
from reportgen.ingest.exports.tallies import field
from reportgen.ingest.exports.totals import ACCOUNT_TOLERANCE, MANY_ROWS, TOLERANCE, Sorted, named_outright, near
from reportgen.problems import Problem
from reportgen.schema.ledger import Fate

PERIODS = ("day", "week from Monday", "week from Sunday", "month", "quarter")
FEWEST_MATCHES = 3
USUAL_SHARE = 0.6  # of days or months that must have one
NEARLY_ALL = 0.8
LONG_RUN = 7  # days in a row, for subtotals in only part of a file
ROUND_SHARES = (*(tenths / 10 for tenths in range(1, 11)), 1 / 3)  # of the largest row, in a budget split 50:30:20
SPLIT_SLACK = 0.002
MOST_ROUNDING = 0.05  # of a subtotal
MANY_AMOUNTS = 60
ALL_BUT_A_FEW = 0.95
CENT = 0.01
LONG_FILE = 20_000  # tallies


@dataclass(frozen=True)
class Subtotals:
    """The places of rows among the tallies."""

    subtotals: Array
    doubtful: Array
    doubt: str = ""


def remove_subtotals(result: Sorted, layout: Layout, request: Request) -> None:
    names = list(layout.amounts)
    if not names:
        return
    for period, (keys, mixes) in product(PERIODS, list(_scopes(result.data))):
        rows = result.data
        buckets = _buckets(rows, period, keys)
        if not _is_worth_a_look(rows, buckets, names):
            continue
        found = _equal_to_the_rest(rows, buckets, _may_be(rows, mixes, request), names)
        dropped = np.r_[found.subtotals, found.doubtful] if request.duplicates == "drop" else found.subtotals
        result.remove_totals(np.isin(np.arange(len(rows)), dropped), names)
        doubtful = rows.iloc[found.doubtful]
        if len(lines := doubtful["line"][doubtful["fate"] == Fate.COUNTED]) and request.duplicates != "drop":
            problem = Problem(found.doubt, layout.sheet.place(lines.min()), period=period)
            result.problems += [] if request.duplicates else [problem]
            return
    if (result.data["rows"] == 1).all():
        _remove_running_totals(result, request, names)


def _scopes(rows: pd.DataFrame) -> Iterator[tuple[list[str], str]]:
    """The keys that a subtotal may share with its rows, and what it then mixes."""
    group = ["group"] if "group" in rows else []
    if "name" in rows:
        yield [*group, "fate", "name"], "rows"
    yield [*group, "fate"], "names"
    if (rows["fate"] == Fate.BLANK_FILTER).any():
        yield group, "filters"


def _may_be(rows: pd.DataFrame, mixes: str, request: Request) -> Array:
    single = rows["rows"].to_numpy() == 1
    if mixes == "filters":
        return single & (rows["fate"].to_numpy() == Fate.BLANK_FILTER)
    own = single & (rows["fate"].to_numpy() != Fate.FILTERED)
    return own & ~named_outright(rows, request) if mixes == "names" else own


def _buckets(rows: pd.DataFrame, period: str, keys: list[str]) -> Array:
    places, days = pd.factorize(rows["date"])
    since_thursday = days.to_numpy().astype("datetime64[D]").astype(int)  # day 0 was one
    months = days.to_numpy().astype("datetime64[M]").astype(int)
    numbers = (since_thursday, (since_thursday + 3) // 7, (since_thursday + 4) // 7, months, months // 3)
    buckets = np.zeros(len(rows), int)
    for key in keys:
        codes, distinct = pd.factorize(rows[key])
        buckets = buckets * len(distinct) + codes
    turns = np.unique(numbers[PERIODS.index(period)], return_inverse=True)[1]
    return pd.factorize(buckets * len(days) + turns[places], sort=True)[0]


def _is_worth_a_look(rows: pd.DataFrame, buckets: Array, names: list[str]) -> bool:
    """A quick test that spares a long file the sorting: many buckets, or a run, have a row of about half their sum."""
    if len(rows) < LONG_FILE:
        return True
    has_half = np.zeros(buckets.max() + 1, bool)
    for sums in field(rows, "sum", names).T:
        is_half = near(2 * sums, np.bincount(buckets, sums)[buckets], ACCOUNT_TOLERANCE / 2)
        has_half[buckets[is_half & (rows["rows"].to_numpy() == 1)]] = True
    has_half = has_half[np.bincount(buckets, rows["rows"] * (rows["fate"] != Fate.FILTERED)) > 0]
    return bool(has_half.mean() > USUAL_SHARE / 2 or run_lengths(has_half).max() >= LONG_RUN)


def _equal_to_the_rest(rows: pd.DataFrame, buckets: Array, may_be: Array, names: list[str]) -> Subtotals:
    sums = field(rows, "sum", names)
    sizes = sums.sum(axis=1)
    candidate, runner_up = _nearest_to_half(rows, sizes, buckets, may_be)
    own = sums[candidate]
    rest = np.column_stack([np.bincount(buckets, column) for column in sums.T]) - own
    others = np.bincount(buckets, field(rows, "nonzero", names).max(axis=1)) - 1
    tested = may_be[candidate] & (others >= 1) & own.any(axis=1)
    last_digit = np.where((sums % 1 == 0).all(axis=0), 1, CENT)
    rounding = np.minimum(last_digit * (others[:, None] + 1) / 2, MOST_ROUNDING * np.abs(rest))
    matches = tested & (near(own, rest) | (np.abs(own - rest) <= rounding) | (own == 0)).all(axis=1)

    nothing = candidate[:0]
    share = matches.sum() / max(tested.sum(), 1)
    if share < USUAL_SHARE or (matches.sum() < FEWEST_MATCHES and others[matches].max() < MANY_ROWS):
        exact = tested & (near(own, rest) | (own == 0)).all(axis=1)
        matches[tested] = run_lengths(exact[tested]) >= LONG_RUN
        if len(np.unique(sizes[candidate[matches & (others > 1)]])) < LONG_RUN:
            return Subtotals(nothing, nothing)
    found = candidate[matches]
    is_every_time = share >= ALL_BUT_A_FEW and (others[matches] > 1).sum() >= LONG_RUN
    if not is_every_time and _has_few_amounts(sizes):
        return Subtotals(nothing, nothing)
    if others[matches].max() < MANY_ROWS and _is_split(rows, sizes, found, runner_up[matches]):
        return Subtotals(nothing, found, "possible_total.split")
    if share < NEARLY_ALL:
        return Subtotals(found, nothing)
    matches |= tested & (near(own, rest, ACCOUNT_TOLERANCE) | (own == 0)).all(axis=1)
    is_large = np.abs(own.sum(axis=1)) >= NEARLY_ALL * np.abs(rest.sum(axis=1))
    return Subtotals(candidate[matches], candidate[tested & ~matches & is_large], "possible_total.stale")


def _has_few_amounts(sizes: Array) -> bool:
    """Among flat fees or orders at a few prices, a row often equals the rest by chance."""
    return len(np.unique(sizes)) < max(min(np.count_nonzero(sizes) / 3, MANY_AMOUNTS), MANY_ROWS)


def _nearest_to_half(rows: pd.DataFrame, sizes: Array, buckets: Array, may_be: Array) -> tuple[Array, Array]:
    """For each bucket, the row that could best be its subtotal, and the next best."""
    distances = np.abs(2 * sizes - np.bincount(buckets, sizes)[buckets]).round(4)
    # Of two equal rows, the subtotal is the one whose name has more money overall.
    weights = pd.Series(sizes).abs().groupby(rows["name"].to_numpy()).transform("sum") if "name" in rows else sizes
    order = np.lexsort((weights, -distances, may_be, buckets))
    ends = np.flatnonzero(np.diff(buckets[order], append=-1))
    return order[ends], order[ends - 1]


def _is_split(rows: pd.DataFrame, sizes: Array, found: Array, runners_up: Array) -> bool:
    """Whether the rows could be one budget, always shared out in the same round shares."""
    if (rows["rows"].to_numpy()[runners_up] > 1).any() or ("name" in rows and (rows["name"].iloc[found] == "").all()):
        return False
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = sizes[runners_up] / sizes[found]
    return any(np.abs(shares - share).max() < SPLIT_SLACK for share in ROUND_SHARES)


def _remove_running_totals(result: Sorted, request: Request, names: list[str]) -> None:
    rows = result.data
    sizes = field(rows, "sum", names).sum(axis=1)
    kept = rows["fate"].to_numpy() == Fate.COUNTED
    for direction in (1, -1):
        found = _running_totals(sizes[::direction])[::direction]
        if found.any() and not (found & named_outright(rows, request)).any():
            are_chosen = not (kept & ~found).any()  # `where` may keep the subtotals alone, and then they are the data
            result.remove_totals(found & ~(kept & are_chosen), names)
            return


def _running_totals(sizes: Array) -> Array:
    """Rows that each equal the rows since the last such row, or the subtotals since then, all the way down a file."""
    found = np.zeros(len(sizes), bool)
    since = subtotals = 0.0
    count = 0
    sums_of_several = set()
    for row, size in enumerate(sizes.tolist()):
        slack = max(TOLERANCE * abs(size), CENT)
        if count and size and abs(size - since) <= slack:
            sums_of_several |= {size} if count > 1 else set()
            found[row] = True
            subtotals += size
            since = count = 0
        elif not count and size and abs(size - subtotals) <= slack:
            found[row] = True
            subtotals = 0
        else:
            since += size
            count += 1
    return found & (len(sums_of_several) >= LONG_RUN and count < len(sizes) * (1 - USUAL_SHARE))
