"""This module combines the files of one source. Where they overlap, each day must be counted from one of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.ingest.exports.files import FileRows
from reportgen.ingest.exports.tallies import figure
from reportgen.ingest.questions import answers
from reportgen.ingest.sources.source_rows import SourceRows, is_counted, with_fate
from reportgen.periods import DAY
from reportgen.problems import DataError, Problem
from reportgen.schema.ledger import Fate

AGREES = 0.01  # a day agrees with its earlier download to within this share
MOST_CREDITED = 0.1  # of a day's spend, which a platform may take back for invalid clicks


def with_latest_downloads(source: SourceRows) -> SourceRows:
    if len(source.files) < 2:
        return source
    tallies = source.tallies
    superseded = np.zeros(len(tallies), bool)
    for _, rows in tallies.groupby("group") if "group" in tallies else [(None, tallies)]:
        superseded[_superseded(source, rows)] = True
    is_ours = tallies["fate"].to_numpy() != Fate.FILTERED
    return replace(source, tallies=with_fate(tallies, superseded & is_ours, Fate.SUPERSEDED))


def _superseded(source: SourceRows, rows: pd.DataFrame) -> Array:
    """Return the index of the tallies that another file replaces, working back from the file that runs latest."""
    files = {int(at): part for at, part in rows.groupby("file")}
    spans = {at: source.span(part) for at, part in files.items()}
    later, *earlier_files = sorted(files, key=lambda at: (spans[at][1], at), reverse=True)
    taken = files[later]
    adds_up = (source.keys.overlap or source.keys.duplicates) in ("add", "keep")
    for at in earlier_files:
        start, last = spans[later][0], spans[at][1]
        earlier = files[at]
        if last + DAY < start and not (source.keys.absent or source.is_spread or source.has_only_metrics):
            choices = answers("missing_dates", (*source.key, "absent"), "zero", "unknown")
            place, name = source.files[later].layout.sheet.file, source.files[at].name
            code = "missing_dates.between_files"
            raise DataError(Problem(code, place, choices, other=name, first=last + DAY, last=start - DAY))
        if not adds_up:
            earlier, taken = _without_overlap(source, earlier, taken)
        taken = pd.concat([earlier, taken])
        later = at if spans[at][0] < start else later
    return rows.index.difference(taken.index).to_numpy()


def _without_overlap(source: SourceRows, old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return what is kept of an earlier file and of the later ones. Flights are compared one by one, by day."""
    keys = ["item", "date"] if source.is_spread and "item" in old else ["date"]
    old_keys, new_keys = (rows.set_index(keys).index for rows in (old, new))
    is_shared = old_keys.isin(new_keys) if source.is_spread else (old["date"] >= new["date"].min()).to_numpy()
    if not is_shared.any():
        return old, new
    was, now = _by_key(source, old[is_shared], keys), _by_key(source, new, keys)
    if not source.is_spread:
        now = now.loc[old["date"].min() : old["date"].max()]
    was, now = was.align(now, join="left" if source.is_spread else "outer", fill_value=0)

    # A download that starts or ends in the middle of a day, week or month holds only a part of it.
    dates = was.index.get_level_values("date")
    has_less = (now["money"] < was["money"]).to_numpy()
    starts_midway = (dates == new["date"].min()) & has_less & (source.spacing != "day")
    ends_midway = (dates == old["date"].max()) & ~has_less & (not source.is_spread)
    if not source.keys.overlap:
        if _has_other_orders(source, old, new) and not np.isclose(was["money"], now["money"]).mean() > 0.5:
            return old, new
        files = source.files[old["file"].iloc[0]], source.files[new["file"].iloc[0]]
        _check_agreement(source, files, was, now, starts_midway | ends_midway)
    old_wins = was.index[has_less if source.keys.overlap == "largest" else starts_midway]
    return old[~is_shared | old_keys.isin(old_wins)], new[~new_keys.isin(old_wins)]


def _has_other_orders(source: SourceRows, old: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Return whether the files share no order, as with two shops, or one export that was cut into several files."""
    ours, theirs = (
        np.concatenate([source.files[at].order_numbers for at in rows["file"].unique()]) for rows in (old, new)
    )
    are_orders = not source.spend and len(ours) > old["date"].nunique() and len(theirs) > 0
    return are_orders and not np.isin(ours, theirs).any()


def _by_key(source: SourceRows, rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return the counted money and the number of rows. Clicks and claims are left aside, as platforms restate them."""
    amounts = [figure(rows, "sum", name) for name in source.required or source.columns if f"text:{name}" not in rows]
    money = np.nansum(amounts, axis=0) * is_counted(rows)
    return rows[[*keys, "rows"]].assign(money=money).groupby(keys).sum().abs()


def _check_agreement(
    source: SourceRows, files: tuple[FileRows, FileRows], was: pd.DataFrame, now: pd.DataFrame, is_partial: Array
) -> None:
    """Ask unless the later download is plainly the earlier one again, with at most some days restated."""
    old, new = was["money"].to_numpy(), now["money"].to_numpy()
    telling = (old != 0) | (new != 0)
    agrees = np.isclose(old, new, rtol=AGREES, atol=0)
    has_fewer_rows = (now["rows"] < was["rows"]).to_numpy() & (new < old) & ~np.isclose(old, new)
    lacks = (has_fewer_rows | (new < old * (1 - MOST_CREDITED)) & bool(source.spend)) & ~is_partial
    names = [(seen, files[1].owners.get(heading)) for heading, seen in files[0].owners.items()]
    if not telling.any() or not source.required:
        return
    if any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in names) and not source.is_spread:
        kind, rows, amount, options = "names", telling, old.sum(), ["add", "latest"]
    elif (agrees & telling).sum() <= (telling & ~agrees & ~is_partial).sum():
        kind, rows, amount, options = "amounts", telling, np.minimum(old, new).sum(), ["latest", "largest", "add"]
    elif lacks.any():
        kind, rows, amount, options = "less", lacks, (old - new)[lacks].sum(), ["largest", "latest"]
    else:
        return
    dates = was.index.get_level_values("date")[rows]
    values = {"other": files[0].name, "first": dates.min().date(), "last": dates.max().date(), "amount": float(amount)}
    choices = answers("downloads_differ", (*source.key, "overlap"), *options)
    raise DataError(Problem(f"downloads_differ.{kind}", files[1].layout.sheet.file, choices, **values))
