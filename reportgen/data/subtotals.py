"""Dated rows that keep equalling the rows beside them are subtotals, whatever their label."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.data.layout import Request
from reportgen.data.ledger import Fate
from reportgen.data.repeats import run_lengths
from reportgen.data.scan import Scan
from reportgen.data.tallies import days_of, field
from reportgen.data.totals import MANY_ROWS, TOLERANCE, Sorted, named_outright, near
from reportgen.errors import Problem

PERIODS = ("day", "week from Monday", "week from Sunday", "month")
FEWEST_MATCHES = 3
USUAL_SHARE = 0.6  # of days or months that must have one
LONG_RUN = 7  # days in a row, for subtotals in only part of a file
SPLIT_SLACK = 0.002
CENT = 0.011


def remove_subtotals(result: Sorted, scan: Scan, request: Request) -> None:
    names = list(scan.layout.amounts)
    if not names:
        return
    for period, (keys, mixes) in product(PERIODS, list(_scopes(result.data))):
        rows = result.data
        buckets = _buckets(rows, period, keys)
        found, is_doubtful = _equal_to_the_rest(rows, buckets, _may_be(rows, mixes, request), names)
        if not is_doubtful or request.duplicates == "drop":
            result.remove_totals(found, names)
        elif (rows["fate"][found] == Fate.COUNTED).any():
            where = scan.layout.sheet.place(rows["line"][found].iloc[0])
            text = f"This row equals the rest of its {period}, as do others, so it is a subtotal or half of a split."
            problem = Problem(where, text, "Set `duplicates` to drop such rows, or to keep them.")
            result.problems += [] if request.duplicates else [problem]
            return
    if (result.data["rows"] == 1).all():
        _remove_running_totals(result, request, names)


def _remove_running_totals(result: Sorted, request: Request, names: list[str]) -> None:
    rows = result.data
    sizes = field(rows, "sum", names).sum(axis=1)
    for direction in (1, -1):
        found = _running_totals(sizes[::direction])[::direction]
        if found.any() and not (found & named_outright(rows, request)).any():
            result.remove_totals(found & _is_not_chosen(rows, found), names)
            return


def _is_not_chosen(rows: pd.DataFrame, found: Array) -> Array:
    """`where` may keep the subtotals alone, and then they are the data."""
    kept = rows["fate"].to_numpy() == Fate.COUNTED
    return ~kept | (kept & ~found).any()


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
    days = days_of(rows)
    since_thursday = days.astype(int)  # day 0 was one
    periods = {
        "day": since_thursday,
        "week from Monday": (since_thursday + 3) // 7,
        "week from Sunday": (since_thursday + 4) // 7,
        "month": days.astype("datetime64[M]").astype(int),
    }
    return rows.groupby([*keys, periods[period]]).ngroup().to_numpy()


def _equal_to_the_rest(rows: pd.DataFrame, buckets: Array, may_be: Array, names: list[str]) -> tuple[Array, bool]:
    """The subtotals among the rows, and whether a fixed split of a budget would look the same."""
    sums = field(rows, "sum", names)
    sizes = np.abs(sums.sum(axis=1))
    # Of two equal rows, the subtotal is the one whose name has more money overall.
    weights = pd.Series(sizes).groupby(rows["name"].to_numpy()).transform("sum") if "name" in rows else sizes
    order = np.lexsort((weights, sizes, may_be, buckets))
    ends = np.flatnonzero(np.diff(buckets[order], append=-1))
    largest = order[ends]
    second = order[ends - 1]
    own = sums[largest]
    rest = np.column_stack([np.bincount(buckets, column) for column in sums.T]) - own
    others = np.bincount(buckets, field(rows, "nonzero", names).max(axis=1)) - 1
    tested = may_be[largest] & (others >= 1)
    matches = tested & own.any(axis=1) & (near(own, rest) | (np.abs(own - rest) < CENT) | (own == 0)).all(axis=1)

    is_usual = matches.sum() >= max(USUAL_SHARE * tested.sum(), 1)
    if not (is_usual and (matches.sum() >= FEWEST_MATCHES or others[matches].max() >= MANY_ROWS)):
        matches[tested] = run_lengths(matches[tested]) >= LONG_RUN
        matches &= len(np.unique(sizes[largest][matches & (others > 1)])) >= LONG_RUN
    found = np.zeros(len(rows), bool)
    found[largest[matches]] = True
    if not matches.any():
        return found, False
    shares = sizes[second[matches]] / sizes[largest[matches]]
    round_shares = np.r_[np.arange(1, 11) / 10, 1 / 3]  # as in a budget split 50:30:20
    is_split = np.ptp(shares) < SPLIT_SLACK and np.abs(round_shares - shares[0]).min() < SPLIT_SLACK
    is_seen = (rows["rows"].to_numpy()[second[matches]] == 1).all() and others[matches].max() < MANY_ROWS
    is_unnamed = "name" in rows and (rows["name"][found] == "").all()
    return found, bool(is_split and is_seen and not is_unnamed)


def _running_totals(sizes: Array) -> Array:
    """Rows that each equal the rows since the last such row, all the way down a file."""
    found = np.zeros(len(sizes), bool)
    since = subtotals = 0.0
    count = 0
    sums_of_several = set()
    for row, size in enumerate(sizes.tolist()):
        if count and size and abs(size - since) <= max(TOLERANCE * abs(size), CENT):
            sums_of_several |= {size} if count > 1 else set()
            found[row] = True
            subtotals += size
            since = count = 0
        elif not count and size and abs(size - subtotals) <= max(TOLERANCE * abs(size), CENT):
            found[row] = True
            subtotals = 0
        else:
            since += size
            count += 1
    return found & (len(sums_of_several) >= LONG_RUN and count < len(sizes) * (1 - USUAL_SHARE))
