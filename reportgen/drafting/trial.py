"""Read the files as a draft says, to add the keys that only their rows can show, and to find what is left to settle."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.analysis.readiness import obstacles
from reportgen.config.load import Settings, load_settings
from reportgen.dataset.prepare import FEWEST_ROWS
from reportgen.drafting.draft import Draft
from reportgen.drafting.platforms import propose_platform_columns
from reportgen.errors import ConfigError, DataError, Problem, quote
from reportgen.ingest.exports.totals import TOLERANCE
from reportgen.ingest.read import SourceSet
from reportgen.ingest.sources.ranges import EndsIgnored
from reportgen.ingest.sources.read_source import find_files, read_source
from reportgen.ingest.sources.source_rows import SourceRows
from reportgen.ingest.table import CleanTable
from reportgen.periods import DAY

ENOUGH_ROWS = 26
SLACK = 7 * DAY  # a source may start or end this far from the outcome without comment


def try_reading(draft: Draft, folder: Path) -> list[Problem]:
    def settings(raw: dict[str, Any] = draft.settings) -> Settings:
        return replace(load_settings(raw), folder=folder.resolve())

    try:
        _add_ends(draft, settings())
        reading = SourceSet(settings(), inspecting=True)
        is_summed = "grain" in draft.settings or reading.settings.config.sources
        if is_summed and any(source.spacing == "month" for source in reading.sources):
            draft.settings["grain"] = "month"
            draft.guesses.append("Rows are summed to months, since a file is monthly.")
            reading = SourceSet(settings(), inspecting=True)
        _compare_spans(draft, reading)
        group = reading.groups()[0] if "by" in draft.settings else None
        table = reading.table(group)
        if _drop_totals(draft, table):
            reading = SourceSet(settings(), inspecting=True)
            table = reading.table(group)
    except (ConfigError, DataError) as error:
        return list(error.problems)

    draft.guesses += [note for money in reading.money for note in money.notes() if not money.source.keys.scale]
    usable = int(table.frame[reading.settings.config.outcome.column].notna().sum())
    found = f"The number of usable {table.calendar.grain if table.calendar else 'row'}s is only {usable}."
    if usable < FEWEST_ROWS:
        return [Problem(table.files[0].name, found, "Run `reportgen check` to see why, or export more dates.")]
    if usable < ENOUGH_ROWS or len(table.left_out) > usable:
        draft.doubts.append(f"{found} Two years is a good start.")
    draft.doubts += [f"A build would stop. {problem}" for problem in obstacles({group: table}, reading)]

    def read(raw: dict[str, Any]) -> CleanTable:
        return SourceSet(settings(raw), inspecting=True).table(group)

    _propose_regions(draft, read)
    propose_platform_columns(draft, read)
    return []


def _propose_regions(draft: Draft, read: Callable[[dict[str, Any]], CleanTable]) -> None:
    """Several sources are summed to one brief in any case, and with regions it can design and read a test."""
    column = draft.holder.varying("group")
    if not column or not isinstance(draft.settings["data"], list):
        return
    try:
        read(draft.settings | {"regions": column.heading})
    except (ConfigError, DataError) as error:
        draft.doubts.append(f"{quote(column.heading)} is not used as `regions`. {error.problems[0]}")
        return
    draft.settings["regions"] = column.heading
    draft.guesses.append(f"Regions: {column.heading}, so that tests can name them.")


def _add_ends(draft: Draft, settings: Settings) -> None:
    for place, (file, keys) in enumerate(draft.entries):
        source = settings.config.all_sources[place]
        with suppress(DataError):  # the whole reading reports it
            try:
                if file.end:
                    read_source(settings, place, source, find_files(settings, place, source.file), None)
            except EndsIgnored:
                assert file.end
                keys["until"] = file.end.heading
                draft.guesses.append(f"{file.path.name}: each row is spread over its days, until {file.end.heading}.")


def _drop_totals(draft: Draft, table: CleanTable) -> bool:
    """A name among a pivot's channels may be their total under another word."""
    channels = draft.settings["channels"]
    before = len(channels)
    for balance in table.ledger:
        spend = table.frame[[name for name in balance.columns if name in channels]].fillna(0)
        for name in spend if len(spend.columns) > 2 else ():
            if np.allclose(2 * spend[name], spend.sum(axis=1), rtol=TOLERANCE):
                channels.remove(name)
                draft.doubts.append(
                    f"{quote(name)} always equals the other channels together, so it is not one of them."
                )
    return len(channels) < before


def _compare_spans(draft: Draft, reading: SourceSet) -> None:
    outcome = reading.settings.config.outcome.column
    holder: SourceRows = next(source for source in reading.sources if outcome in source.columns)
    for source in reading.sources if holder.spacing else ():
        first, last = source.whole_span
        if first > holder.whole_span[0] + SLACK or last < holder.whole_span[1] - SLACK:
            draft.doubts.append(
                f"{source.name} covers only {first} to {last}, so other dates are left out. "
                "If nothing was spent then, add `outside: zero` to that source."
            )
