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
from reportgen.ingest.exports.totals import TOLERANCE
from reportgen.ingest.read import SourceSet
from reportgen.ingest.readers.sheet import Progress
from reportgen.ingest.sources.ranges import EndsIgnored
from reportgen.ingest.sources.read_source import find_files, read_source
from reportgen.ingest.sources.source_rows import SourceRows
from reportgen.ingest.table import CleanTable
from reportgen.periods import DAY
from reportgen.problems import Change, Choice, ConfigError, DataError, Place, Problem

ENOUGH_ROWS = 26
SLACK = 7 * DAY  # a source may start or end this far from the outcome without comment


def try_reading(draft: Draft, folder: Path, progress: Progress | None) -> list[Problem]:
    """Complete the draft by reading its files, and return the problems that stop them from being read."""

    def settings(raw: dict[str, Any] = draft.settings) -> Settings:
        return replace(load_settings(raw), folder=folder.resolve())

    try:
        _add_ends(draft, settings())
        reading = SourceSet(settings(), progress=progress, inspecting=True)
        is_summed = "grain" in draft.settings or reading.settings.config.sources
        if is_summed and any(source.spacing == "month" for source in reading.sources):
            draft.settings["grain"] = "month"
            draft.guess("guessed_grain.month")
            reading = SourceSet(settings(), inspecting=True)
        _compare_spans(draft, reading)
        group = reading.groups()[0] if "by" in draft.settings else None
        table = reading.table(group)
        if _drop_totals(draft, table):
            reading = SourceSet(settings(), inspecting=True)
            table = reading.table(group)
    except (ConfigError, DataError) as error:
        return list(error.problems)

    notes = [note for money in reading.money for note in money.notes() if not money.source.keys.scale]
    draft.guesses += [Problem("guessed_conversion", note=note) for note in notes]
    usable = int(table.frame[reading.settings.config.outcome.column].notna().sum())
    grain = table.calendar.grain if table.calendar else "row"
    if usable < FEWEST_ROWS:
        return [Problem("little_data.unusable", Place(table.files[0].name), grain=grain, usable=usable)]
    if usable < ENOUGH_ROWS or len(table.left_out) > usable:
        draft.doubt("little_data", grain=grain, usable=usable)
    draft.doubts += obstacles({group: table}, reading)

    def read(raw: dict[str, Any]) -> CleanTable:
        return SourceSet(settings(raw), inspecting=True).table(group)

    _propose_regions(draft, read)
    propose_platform_columns(draft, read)
    return []


def _propose_regions(draft: Draft, read: Callable[[dict[str, Any]], CleanTable]) -> None:
    """Add `regions` if the sources allow it, since the brief can then design and measure regional experiments."""
    column = draft.outcome_file.varying("group")
    if not column or not isinstance(draft.settings["data"], list):
        return
    try:
        read(draft.settings | {"regions": column.heading})
    except (ConfigError, DataError) as error:
        draft.doubt("unused_regions", heading=column.heading, reason=error.problems[0])
        return
    draft.settings["regions"] = column.heading
    draft.guess("guessed_regions", heading=column.heading)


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
                draft.guess("guessed_until", file, heading=file.end.heading)


def _drop_totals(draft: Draft, table: CleanTable) -> bool:
    """Remove any channel that is the total of the others under another name, and return whether there was one."""
    channels = draft.settings["channels"]
    before = len(channels)
    for balance in table.ledger:
        spend = table.frame[[name for name in balance.columns if name in channels]].fillna(0)
        for name in spend if len(spend.columns) > 2 else ():
            if np.allclose(2 * spend[name], spend.sum(axis=1), rtol=TOLERANCE):
                channels.remove(name)
                draft.doubt("unused_spend.total", name=name)
    return len(channels) < before


def _compare_spans(draft: Draft, reading: SourceSet) -> None:
    outcome = reading.settings.config.outcome.column
    holder: SourceRows = next(source for source in reading.sources if outcome in source.columns)
    for source in reading.sources if holder.spacing else ():
        first, last = source.whole_span
        if first > holder.whole_span[0] + SLACK or last < holder.whole_span[1] - SLACK:
            zero = Choice.of("short_source.zero", Change("set", ("data", source.place, "outside"), "zero"))
            draft.doubts.append(Problem("short_source", Place(source.name), [zero], first=first, last=last))
