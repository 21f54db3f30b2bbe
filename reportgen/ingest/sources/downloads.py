"""The files of one pattern: where they overlap, the later download wins, and a hole must be explained."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.ingest.questions import answers
from reportgen.ingest.sources.source_rows import SourceRows, is_counted, with_fate
from reportgen.periods import DAY
from reportgen.problems import DataError, Problem
from reportgen.schema.ledger import Fate

RESTATED = 0.01  # a day agrees with its earlier download to within this share


def with_latest_downloads(source: SourceRows) -> SourceRows:
    if len(source.files) < 2:
        return source
    tallies = source.tallies
    superseded = np.zeros(len(tallies), bool)
    problems: list[Problem] = []
    for _, rows in tallies.groupby("group") if "group" in tallies else [(None, tallies)]:
        superseded[_superseded(source, rows, problems)] = True
    if problems:
        raise DataError(*problems)
    is_ours = tallies["fate"].to_numpy() != Fate.FILTERED
    return replace(source, tallies=with_fate(tallies, superseded & is_ours, Fate.SUPERSEDED))


def _superseded(source: SourceRows, rows: pd.DataFrame, problems: list[Problem]) -> Array:
    """From the file that runs latest back to the earliest, each keeps only the days before those already taken."""
    files = {int(at): part for at, part in rows.groupby("file")}
    spans = {at: source.span(part) for at, part in files.items()}
    later, *earlier_files = sorted(files, key=lambda at: (spans[at][1], at), reverse=True)
    taken = files[later]
    superseded = [np.empty(0, int)]
    for at in earlier_files:
        start = spans[later][0]
        first, last = spans[at]
        name, place = source.files[at].name, source.files[later].layout.sheet.file
        shared = files[at]["date"] >= taken["date"].min()
        if last + DAY < start and not source.keys.absent and not source.is_spread:
            choices = answers("missing_dates", (*source.key, "absent"), "zero", "unknown")
            code = "missing_dates.between_files"
            problems.append(Problem(code, place, choices, other=name, first=last + DAY, last=start - DAY))
        elif shared.any() and _mostly_agree(files[at], taken):
            superseded.append(files[at].index[shared].to_numpy())
        elif shared.any() and source.keys.duplicates != "keep" and not source.is_spread:
            choices = answers("repeated_rows", (*source.key, "duplicates"), "keep")
            problems.append(Problem("downloads_differ", place, choices, other=name, first=max(first, start), last=last))
        taken = pd.concat([files[at][~shared], taken])
        later = at if first < start else later
    return np.concatenate(superseded)


def _mostly_agree(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    keys = [key for key in old.columns if key.startswith("sum:")]
    first = max(old["date"].min(), new["date"].min())
    by_day = [rows[is_counted(rows)].groupby("date")[keys].sum()[first : old["date"].max()] for rows in (old, new)]
    was, now = (days.to_numpy() for days in by_day[0].align(by_day[1], fill_value=0))
    telling = was.any(axis=1) | now.any(axis=1)
    agree = np.isclose(was, now, rtol=RESTATED, atol=0).all(axis=1)
    return not telling.any() or agree[telling].mean() > 0.5
