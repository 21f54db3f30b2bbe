"""This module decides on which days a table holds copies of its rows. The database counts them, in row_likeness.py."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from reportgen.config.names import printable
from reportgen.ingest.database.relation import Expression
from reportgen.ingest.database.row_likeness import COPIES, RowLikeness
from reportgen.ingest.exports.repeats import BUSY_DAY, FALSE_ALARM
from reportgen.ingest.exports.restated import FEWEST_AMOUNTS, NEARLY_ALL
from reportgen.ingest.questions import answers
from reportgen.problems import Choice, KeyPath
from reportgen.schema.ledger import Fate

SCREENED_ROWS = 200_000  # a longer table is screened on days that hold about this many
FEWEST_SCREENED_DAYS, MOST_SCREENED_DAYS = 6, 1_000
NEIGHBOURS = 7  # days
MOST_VERSIONS = 4  # of an item's row, on average, that loads are taken to have left
FEWEST_SCATTERED = 10  # items; fewer may each have been corrected
LEAST_SHARE = 0.1  # of a day's rows, for equal rows to be a second load
SWOLLEN = 1.5  # times the rows of other days
PART_DAYS = 2  # a table's first and last day may have few rows
RUNS_MARGIN = 1.5  # a run of days is picked for its repeats, which overstates the evidence in it


@dataclass(frozen=True)
class Copies:
    code: str  # of the question about them
    days: list[str]
    is_copy: Expression  # which uses window functions


def find_copies(likeness: RowLikeness, sums: pa.Table, must_drop: bool) -> Copies | None:
    """Return the rows that repeat others, if there are any. The `sums` show where they can be, at no cost."""
    if pc.max(sums["rows"]).as_py() == 1 and not likeness.may_differ_in_status:
        return None
    tallied = _tallied_by_day(likeness, sums)
    if tallied["rows"].sum() > SCREENED_ROWS and not must_drop:
        screened = likeness.by_day(_likeliest_days(tallied["rows"]))
        if not _copies(likeness, screened.join(tallied["sums"]), must_drop):
            return None
    return _copies(likeness, likeness.by_day(None).join(tallied["sums"]), must_drop)


def ask_about_copies(code: str, sums: pa.Table, likeness: RowLikeness, key: KeyPath) -> None:
    """Raise the question about the sums that are marked as copies. `key` leads to the source in the config."""
    layout = likeness.layout
    copies = sums.filter(sums["fate"].to_numpy() == Fate.DUPLICATE)
    if not len(copies):
        return
    days = likeness.days_of(copies)
    amount = copies[f"sum:{(layout.required or list(layout.amounts))[0]}"].to_numpy().sum()
    facts = {"count": int(copies["rows"].to_numpy().sum()), "amount": float(amount)}
    drop, keep = answers(code, (*key, "duplicates"), "drop", "keep")
    if code in ("downloaded_again", "cost_for_each_kind"):  # a table's rows have no order, so none is the later one
        drop = Choice.of("downloaded_again.drop_in_table", *drop.edit)
    span = {"first": printable(days.min()), "last": printable(days.max())}
    raise layout.sheet.refuse(f"{code}.table", choices=[drop, keep], **facts, **span)


def _tallied_by_day(likeness: RowLikeness, sums: pa.Table) -> pd.DataFrame:
    """Return each day's `rows`, and its number of `sums` that hold counted money."""
    names = likeness.layout.required or likeness.layout.amounts
    has_money = np.any([sums[f"sum:{name}"].to_numpy() != 0 for name in names], axis=0)
    has_money &= sums["fate"].to_numpy() == Fate.COUNTED
    dated_by = [f"key:{at}" for at in likeness.layout.date_parts]
    tallies = sums.select([*dated_by, "rows"]).append_column("sums", pa.array(has_money))
    by_date = tallies.group_by(dated_by, use_threads=False).aggregate([("rows", "sum"), ("sums", "sum")])
    counts = pd.DataFrame({name: by_date[f"{name}_sum"].to_numpy().astype(int) for name in ("rows", "sums")})
    return counts.groupby(likeness.days_of(by_date)).sum()


def _likeliest_days(rows: pd.Series) -> list[str]:
    """Return days to screen: by turns one that is most swollen beside its neighbours, a late one, and any one."""
    before = rows.rolling(NEIGHBOURS, min_periods=1, closed="left").median()
    after = rows[::-1].rolling(NEIGHBOURS, min_periods=1, closed="left").median()[::-1]
    swollen = (rows / np.fmin(before, after)).sort_values(ascending=False, kind="stable")
    by_turns = np.column_stack([swollen.index, rows.index[::-1], rows.sample(frac=1, random_state=0).index])
    in_order = rows[pd.unique(by_turns.ravel())]
    count = np.clip((in_order.cumsum() <= SCREENED_ROWS).sum(), FEWEST_SCREENED_DAYS, MOST_SCREENED_DAYS)
    return in_order.index[:count].tolist()


def _copies(likeness: RowLikeness, counts: pd.DataFrame, must_drop: bool) -> Copies | None:
    """Return the copies that these counts show, which are those of `RowLikeness.by_day` with each day's `sums`."""
    counts = counts[counts["distinct"] > 0]
    found = _repeated(likeness, counts, must_drop) if len(counts) else None
    reloaded = counts.index[counts["reloaded"] > 0].tolist()
    if not reloaded or _is_loaded_one_by_one(likeness, counts, slice(reloaded[0], reloaded[-1])):
        return found
    if not found:
        return Copies("synced_again", reloaded, likeness.is_stale)
    return Copies("synced_again", sorted({*reloaded, *found.days}), likeness.is_stale | found.is_copy)


def _is_loaded_one_by_one(likeness: RowLikeness, counts: pd.DataFrame, days: slice) -> bool:
    """Return whether rows that were loaded at different times are separate orders, which have no ID to show it.

    Such orders are many to a day, or else differ in amount and are scattered. A reload would cover nearly every
    item on the `days` from the first of them to the last.
    """
    if likeness.has_identifiers:
        return False
    if counts["distinct"].sum() > MOST_VERSIONS * counts["items"].sum():
        return True
    items, reloaded = counts.loc[days, ["items", "reloaded"]].sum()
    is_scattered = FEWEST_SCATTERED <= reloaded < NEARLY_ALL * items and not _are_restated(counts, share=0.5)
    return bool(is_scattered and not likeness.restatement)


def _are_restated(counts: pd.DataFrame, share: float) -> bool:
    """Return whether this share of the items with several rows have rows that agree, and not just on a few prices."""
    amounts = max(counts["agreeing_amounts"].max(), counts["agreeing_amount"].nunique())
    return bool(amounts >= FEWEST_AMOUNTS and counts["agreeing"].sum() >= share * counts["several"].sum())


def _is_crowded(rows: pd.Series, kinds: pd.Series) -> bool:
    """Return whether each day has more rows of a kind than loads would leave. A loader's latest days have few."""
    is_sparse = rows <= max(COPIES) * kinds
    return bool(is_sparse.sum() <= PART_DAYS and is_sparse.mean() < 0.5)


def _repeated(likeness: RowLikeness, counts: pd.DataFrame, must_drop: bool) -> Copies | None:
    """Return the rows that repeat others, whenever they were loaded."""
    with_equal_rows = counts.index[counts["rows"] > counts["distinct"]].tolist()
    equal_rows = Copies("repeated_rows", with_equal_rows, likeness.is_further_equal_row) if with_equal_rows else None
    if not likeness.is_numbered and _is_crowded(counts["rows"], counts["distinct"]):  # events, such as ads shown
        if len(loads := _swollen(_loads(counts), counts["rows"])):
            return _extra_loads(likeness, loads)
        return equal_rows if must_drop else None
    if likeness.has_identifiers and counts["distinct"].equals(counts["items"]):
        return equal_rows
    are_events = likeness.restatement == "downloaded_again" and _is_crowded(counts["rows"], counts["items"])
    if likeness.restatement and not are_events and _are_restated(counts, NEARLY_ALL):
        return Copies(likeness.restatement, counts.index[counts["several"] > 0].tolist(), likeness.is_restatement)
    # In a report, each sum comes from one row, so any repeat is a copy. A list of sales at a few prices is no report.
    is_report = (counts["distinct"] <= counts["sums"]).all() and counts["largest"].nunique() >= len(counts) / 2
    if is_report and len(counts) >= FEWEST_AMOUNTS:
        return equal_rows
    if len(loads := _loads(counts)):
        return _extra_loads(likeness, loads)
    return equal_rows if must_drop and likeness.has_identifiers else None


def _extra_loads(likeness: RowLikeness, loads: pd.Series) -> Copies:
    """Return the rows that came after the first load, given the number of loads on each of some days."""
    days = {times: loads.index[loads == times].tolist() for times in COPIES if times in loads.values}
    are_copies = (likeness.on_days(days[times]) & likeness.is_past_first_load(times) for times in days)
    return Copies("repeated_rows", loads.index.tolist(), sa.or_(*are_copies))


def _loads(counts: pd.DataFrame) -> pd.Series:
    """Return how many times each day was loaded, for the days that were loaded more than once."""
    loads = pd.Series(1, counts.index)
    most = counts[[f"times {times}" for times in COPIES]].max(axis=1)
    for times in COPIES:
        repeated = counts[f"times {times}"]
        loads[_is_beyond_chance(repeated, counts["distinct"]) & (repeated >= NEARLY_ALL * most)] = times
    # The same few amounts, many times over on most days, are events of a few kinds.
    are_events = counts["largest"].nunique() < FEWEST_AMOUNTS and loads.median() >= MOST_VERSIONS
    return loads[(loads > 1) & (not are_events)]


def _swollen(loads: pd.Series, rows: pd.Series) -> pd.Series:
    """Return the loads of each run of days, from its first to its last day with many more rows than other days have.

    Where every row has many equals, their number is often even by chance.
    """
    is_loaded = rows.index.to_series().isin(loads.index)
    is_swollen = is_loaded & (rows > SWOLLEN * rows[~is_loaded].mean())
    runs = (~is_loaded).cumsum()
    is_within = is_swollen.groupby(runs).cummax() & is_swollen[::-1].groupby(runs).cummax()
    return loads[is_within[loads.index]]


def _is_beyond_chance(repeated: pd.Series, distinct: pd.Series) -> pd.Series:
    """Return which days lie in a run where too many of the distinct rows are repeated for them to be equal orders.

    By Chernoff's bound, a share q of n rows or more has a probability below exp(-n KL(q, p)), if each has the chance p.
    """
    shares = repeated / distinct
    is_lone = (repeated.shift(1, fill_value=0) == 0) & (repeated.shift(-1, fill_value=0) == 0)
    usual = max(shares.median(), max(repeated[is_lone & (shares < 1)].sum(), 1) / distinct.sum())
    chance = min(BUSY_DAY * usual, 0.5)
    is_high = shares > max(chance, LEAST_SHARE)
    runs = (is_high != is_high.shift()).cumsum()
    rows = distinct.groupby(runs).transform("sum")
    share = repeated.groupby(runs).transform("sum") / rows
    evidence = rows * (np.log((share / chance) ** share) + np.log(((1 - share) / (1 - chance)) ** (1 - share)))
    is_whole = share >= (NEARLY_ALL if shares.median() > LEAST_SHARE else 0)  # where equal rows are usual
    return is_high & is_whole & (evidence > RUNS_MARGIN * math.log(len(shares) / FALSE_ALARM))
