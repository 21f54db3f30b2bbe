"""These checks ask whether the right rows were counted: a filter may be mistyped, or a row may be a total."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.config.statuses import is_bad_status
from reportgen.ingest.questions import answers
from reportgen.ingest.sources.source_rows import SourceRows, is_counted
from reportgen.problems import Change, Problem, suggest

NEAR_MISS = 0.8  # how alike a value of `unless` and a cell must be for the value to be taken as mistyped


def unmatched_filters(source: SourceRows) -> Iterator[Problem]:
    """Yield a problem for a filter's value that matches no row, or for filters that together leave no row.

    A value of `unless` is reported only if it looks mistyped, since a quarter may have no voided order.
    """
    matched = {match for file in source.files for match in file.matched}
    for key, filters in (("where", source.keys.where), ("unless", source.keys.unless)):
        for heading, values in filters.items():
            seen = sorted({text for file in source.files for text in file.filter_values[fold(heading)]})
            for value in (value for value in values if (fold(heading), value) not in matched):
                if key == "where" or _looks_mistyped(value, seen, values):
                    facts = {"heading": heading, "value": value, "suggestion": suggest(value, seen, "values")}
                    yield Problem("unmatched_filter", source.place, (), key=key, **facts)
                    return
    if not is_counted(source.tallies).any():
        yield Problem("unmatched_filter.together", source.place)


def _looks_mistyped(value: str, cells: list[str], listed: list[str]) -> bool:
    others = set(map(fold, cells)) - set(map(fold, listed))
    return not is_bad_status(value) and bool(get_close_matches(fold(value).strip("*"), others, 1, NEAR_MISS))


def possible_totals(source: SourceRows, config: Config) -> Iterator[Problem]:
    tallies = source.tallies
    rows = tallies[is_counted(tallies) & (tallies["doubt"] != "")]
    if len(rows):
        doubt = rows["doubt"].iloc[0]
        drop, keep = answers("possible_total", (*source.key, "subtotals"), "drop", "keep")
        drop = replace(drop, edit=(*drop.edit, *_without_emptied_channels(source, config)))
        yield Problem(f"possible_total.{doubt}", source.place_of(rows), [drop, keep], **source.at_stake(rows))


def _without_emptied_channels(source: SourceRows, config: Config) -> Iterator[Change]:
    """Yield the changes that remove each channel of a pivot which has no rows but those that may be totals."""
    sure = source.tallies[source.tallies["doubt"] == ""]
    emptied = [name for name in source.spend if "name" in sure and not sure[f"count:{name}"].any()]
    for label, channel in config.channels.items():
        own = [name for name in channel.spend if name in emptied]
        yield from (Change("remove", (*source.key, "pivot", "into", name)) for name in own)
        if own == channel.spend:
            yield Change("remove", ("channels", label))
        else:
            yield from (Change("remove", ("channels", label, "spend"), name) for name in own)
