"""This module pivots a table in long format, so that the names in one column become columns of their own."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.config.models import Config
from reportgen.config.names import fold, matches
from reportgen.ingest.exports.tallies import NO_LINE, PIVOT_VALUES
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

    columns = {}
    claimed = ~kept
    for column in (*config.read_amounts, *config.controls):
        if own := [name for name, target in targets.items() if fold(target) == fold(column)]:
            mine = kept & tallies["name"].isin(own).to_numpy()
            claimed = claimed | mine
            for kind, otherwise in (("sum", 0), ("count", 0), ("blank", NO_LINE)):
                figures = tallies[f"{kind}:{PIVOT_VALUES}"]
                is_shared = (figures == otherwise).all()  # as blanks mostly are, which saves a copy for each channel
                columns[f"{kind}:{column}"] = figures if is_shared else figures.where(mine, otherwise)
    is_total = tallies["name"].isin(list(filter(IS_TOTAL.fullmatch, names))).to_numpy()
    tallies = with_fate(tallies.assign(**columns), ~claimed & ~is_total, Fate.UNCLAIMED)
    return replace(source, tallies=with_fate(tallies, ~claimed & is_total, Fate.TOTAL))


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
