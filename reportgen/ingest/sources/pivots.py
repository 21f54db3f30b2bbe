"""This module pivots a table in long format, so that the names in one column become columns of their own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.models import Config
from reportgen.config.names import fold, matches
from reportgen.ingest.exports.tallies import EMPTY, PIVOT_VALUES
from reportgen.ingest.exports.total_words import IS_TOTAL
from reportgen.ingest.sources.source_rows import SourceRows, is_counted, with_fate
from reportgen.problems import DataError, Place, Problem, suggest
from reportgen.schema.ledger import Fate


def with_pivot_columns(source: SourceRows, config: Config) -> SourceRows:
    """Give each of the config's names that the pivot holds a column. Rows with other names are unclaimed."""
    tallies = source.tallies
    kept = is_counted(tallies)
    names = tallies["name"][kept].unique().tolist()
    into = source.keys.pivot.into if source.keys.pivot else {}
    into = into or {new: [str(old)] for new, old in source.keys.columns.items() if new not in config.splits}
    targets = {name: _target(name, into) for name in names}
    if problems := list(_unmatched(source.place, into, targets)):
        raise DataError(*problems)

    wanted = dict.fromkeys((*config.read_amounts, *config.controls))
    gathered = {column: [name for name in names if fold(targets[name]) == fold(column)] for column in wanted}
    rows_of = {column: kept & tallies["name"].isin(own).to_numpy() for column, own in gathered.items() if own}
    national = set(map(fold, source.keys.national))
    metrics = [column for column in rows_of if column in source.metrics and fold(column) not in national]
    columns = {
        f"{kind}:{column}": _only(tallies[f"{kind}:{PIVOT_VALUES}"], rows, empty)
        for column, rows in rows_of.items()
        if column not in metrics
        for kind, empty in EMPTY.items()
    }
    if metrics:
        codes = np.select([rows_of[column] for column in metrics], list(range(len(metrics))), -1)
        columns["metric"] = pd.Categorical.from_codes(codes, metrics)
    claimed = np.logical_or.reduce([~kept, *rows_of.values()])
    is_total = tallies["name"].isin(list(filter(IS_TOTAL.fullmatch, names))).to_numpy()
    tallies = with_fate(tallies.assign(**columns), ~claimed & ~is_total, Fate.UNCLAIMED)
    return replace(source, tallies=with_fate(tallies, ~claimed & is_total, Fate.TOTAL))


def _only(figures: pd.Series, rows: Array, empty: int) -> pd.Series:
    """Return the figures of these rows alone. If all are empty, as blanks mostly are, the channels share them."""
    return figures if (figures == empty).all() else figures.where(rows, empty)


def _target(name: str, into: dict[str, list[str]]) -> str:
    return next((target for target, patterns in into.items() if any(matches(name, each) for each in patterns)), name)


def _unmatched(place: Place, into: dict[str, list[str]], targets: dict[str, str]) -> Iterator[Problem]:
    for target, patterns in into.items():
        unmatched = [pattern for pattern in patterns if not any(matches(name, pattern) for name in targets)]
        for pattern in unmatched:
            suggestion = suggest(pattern, targets, "names")
            yield Problem("unmatched_pattern", place, pattern=pattern, target=target, suggestion=suggestion)
        if not unmatched and target not in targets.values():
            yield Problem("unmatched_pattern.taken", place, target=target)
