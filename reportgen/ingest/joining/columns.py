"""This module checks that each of the config's columns comes from one source, or that sales are meant to be added."""

from collections.abc import Iterator

from reportgen.config.load import Settings
from reportgen.ingest.sources.source_rows import SourceRows, is_counted
from reportgen.problems import Change, Choice, Problem, suggest
from reportgen.schema.ledger import Fate


def unclear_columns(sources: list[SourceRows], settings: Settings) -> Iterator[Problem]:
    config = settings.config
    place = settings.where("data")
    for name in (*config.read_amounts, *config.controls):
        is_outcome = name == config.outcome.column
        holders = [source for source in sources if (source.holds_outcome if is_outcome else name in source.columns)]
        if not holders and any(name in source.columns for source in sources):
            yield Problem("only_further_sales", place)
        elif not holders:
            suggestion = suggest(name, _on_offer(sources), "columns")
            yield Problem("no_column.source", place, heading=name, suggestion=suggestion)
        elif len(holders) > 1 and is_outcome:
            yield _sales_in_two_sources(holders[0], holders[1], name)
        elif len(holders) > 1:
            yield Problem("column_in_two_sources", place, first=holders[0].name, second=holders[1].name, name=name)


def _sales_in_two_sources(first: SourceRows, second: SourceRows, name: str) -> Problem:
    choices = [Choice.of("further_sales.add", Change("set", (*second.key, "further_sales"), True))]
    for code, unwanted in (("further_sales.leave", second), ("further_sales.instead", first)):
        if unwanted.columns == [name]:
            choices.append(Choice.of(code, Change("remove", unwanted.key), other=first.name))
        elif name in unwanted.keys.columns:
            choices.append(Choice.of(code, Change("remove", (*unwanted.key, "columns", name)), other=first.name))
    amount = float(second.tallies[f"sum:{name}"][is_counted(second.tallies)].sum())
    return Problem("further_sales", second.place, choices, other=first.name, amount=amount)


def _on_offer(sources: list[SourceRows]) -> Iterator[str]:
    for source in sources:
        yield from source.keys.columns
        yield from source.keys.pivot.into if source.keys.pivot else ()
        if "name" in source.tallies:
            yield from source.tallies["name"][source.tallies["fate"] != Fate.FILTERED].unique()
