"""From the config's files to one clean table, or one for each group."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.errors import DataError, Problem, quote, suggest
from reportgen.ingest.exports.tallies import days_of
from reportgen.ingest.join import Joined, Part, join
from reportgen.ingest.readers.sheet import Progress
from reportgen.ingest.regions import by_region, lacking_regions
from reportgen.ingest.sources.accounts import balances, unclaimed
from reportgen.ingest.sources.coverage import stale_sources
from reportgen.ingest.sources.merge import Merged
from reportgen.ingest.sources.money import Money
from reportgen.ingest.sources.money_checks import money_problems
from reportgen.ingest.sources.read_source import Files, find_files, read_source
from reportgen.ingest.sources.source_rows import SourceRows, is_counted, with_fate
from reportgen.ingest.table import CleanTable
from reportgen.periods import Calendar
from reportgen.schema.ledger import Balance, Fate, FileRecord

MOST_GROUPS = 2_000
NAMES_SHOWN = 12


class SourceSet:
    """Every source, read once. `given` replaces every source's files, by its place in the config.

    `inspecting` is for the files' owner and never for a brief: its ledger covers whole files, other clients and all.
    """

    def __init__(
        self,
        settings: Settings,
        given: Mapping[int, Files] | None = None,
        progress: Progress | None = None,
        inspecting: bool = False,
    ) -> None:
        config = settings.config
        self.settings = settings
        self.sources: list[SourceRows] = []
        self._inspecting = inspecting
        problems: list[Problem] = []
        for place, source in enumerate(config.all_sources):
            try:
                files = find_files(settings, place, source.file) if given is None else given.get(place)
                if not files:
                    raise DataError(Problem(source.file, "This source's file was not given.", "Give it with --data."))
                self.sources.append(read_source(settings, place, source, files, progress))
            except DataError as error:
                problems += error.problems
        if problems := problems or [*self._unclear_columns(), *lacking_regions(self.sources, settings)]:
            raise DataError(*problems)
        self.money = [Money(source, config) for source in self.sources]
        self.stale = list(stale_sources(self.sources, config))  # these stop a build, but not a look at the files
        if problems := [*money_problems(self.money, settings), *([] if inspecting else self.stale)]:
            raise DataError(*problems)

    def _unclear_columns(self) -> list[Problem]:
        config = self.settings.config
        problems = []
        for name in (*config.read_amounts, *config.controls):
            holders = [source.name for source in self.sources if name in source.columns]
            if not holders:
                fix = suggest(name, self._on_offer(), "columns")
                problems.append(Problem(self.settings.where("data"), f"No source gives a column {quote(name)}.", fix))
            elif len(holders) > 1:
                found = f"Both {holders[0]} and {holders[1]} give a column {quote(name)}."
                fix = "Give each its own name under `columns`. To add them, list both names under one channel."
                problems.append(Problem(self.settings.where("data"), found, fix))
        return problems

    def _on_offer(self) -> Iterator[str]:
        for source in self.sources:
            yield from source.keys.columns
            yield from source.keys.pivot.into if source.keys.pivot else ()
            if "name" in source.tallies:
                yield from source.tallies["name"][source.tallies["fate"] != Fate.FILTERED].unique()

    @cached_property
    def _rows_by_group(self) -> list[dict[str, Array]]:
        return [source.tallies.groupby("group").indices for source in self.sources]

    def groups(self) -> list[str]:
        """Names that differ only in case or spacing are one group, under its commonest spelling."""
        settings = self.settings
        rows = pd.concat(each.tallies.loc[is_counted(each.tallies), ["spelling", "rows"]] for each in self.sources)
        uses = rows.groupby("spelling")["rows"].sum().sort_values(ascending=False, kind="stable")
        spellings = {fold(name): name for name in reversed(uses.index)}
        if len(spellings) > MOST_GROUPS:
            found = f"{quote(settings.config.by)} has {len(spellings):,} different values."
            raise DataError(Problem(settings.where("by"), found, f"The limit is {MOST_GROUPS:,} groups."))
        names = sorted(spellings.values())
        problems = [
            Problem(settings.where("groups", name), f"No row is in {quote(name)}.", suggest(name, names, "groups"))
            for name in settings.config.groups
            if fold(name) not in spellings
        ]
        if problems:
            raise DataError(*problems)
        return names

    def table(self, group: str | None = None) -> CleanTable:
        config = self.settings.config
        key = None if group is None else fold(group)
        owned = [
            source.tallies if key is None else source.tallies.iloc[self._rows_by_group[at].get(key, [])]
            for at, source in enumerate(self.sources)
        ]
        if config.is_dated:
            joined = join([self._part(*pair, group) for pair in zip(self.money, owned, strict=True)], config)
        else:
            joined = self._undated(owned[0])
        merged = joined.merged
        if merged.problems:
            raise DataError(*merged.problems)

        frame = merged.frame(config)
        has_outcome = frame[config.outcome.column].notna().to_numpy()
        known = np.flatnonzero(has_outcome)
        left_out = tuple(merged.left_out[row] for row in sorted(merged.left_out))
        if not len(known):
            where = left_out[0].where if left_out else self.sources[0].name
            raise DataError(Problem(where, "Every row has a blank cell like this one.", "Fill in the blanks."))
        ledger = tuple(self._ledger(joined, frame, has_outcome, key))
        calendar = merged.calendar
        rows = slice(int(known[0]), int(known[-1]) + 1)
        placed = [(money, *each) for money, each in zip(self.money, joined.placed, strict=True)]
        if calendar:
            frame = frame.iloc[rows].reset_index(drop=True)
            calendar = Calendar(calendar.grain, calendar.date_of(int(known[0])), calendar.week_ending)
        parts = [name for name in config.spend_parts if name not in config.amount_columns]
        pairs = list(zip(self.money, owned, strict=True))
        return CleanTable(
            frame=frame[[*config.amount_columns, *config.controls]],
            calendar=calendar,
            rows_read=len(known) + len(left_out),
            files=tuple(record for money, tallies in pairs for record in self._records(money.source, tallies)),
            left_out=left_out,
            notes=(*merged.notes, *(note for pair in pairs for note in _notes(*pair))),
            days=joined.days,
            shared_by_days=joined.shared_by_days,
            ledger=ledger,
            unclaimed=tuple(found for pair in pairs for found in unclaimed(*pair)),
            parts=frame[parts] if parts else None,
            regions=by_region(placed, rows, self.settings),
        )

    def _undated(self, tallies: pd.DataFrame) -> Joined:
        counted = is_counted(tallies)
        places = np.cumsum(counted) - 1
        merged = Merged(int(counted.sum()), None)
        merged.add(self.money[0], tallies[counted], places[counted], self.settings.config)
        return Joined(merged, [(tallies, places)], None)

    def _part(self, money: Money, tallies: pd.DataFrame, group: str | None) -> Part:
        """A group's outcome starts when the group does. Its spend is zero where the file has no row for it."""
        source = money.source
        has_outcome = self.settings.config.outcome.column in source.columns
        if not len(tallies) and (has_outcome or not source.keys.outside):
            fix = "Spell the group the same way in every source. If it spent nothing here, set `outside: zero`."
            raise DataError(Problem(source.name, f"It has no rows for {quote(group)}.", fix))
        if not has_outcome:
            return Part(money, tallies, *source.whole_span)
        is_ours = tallies["fate"] != Fate.FILTERED
        return Part(money, tallies, *source.span(tallies[is_ours] if is_ours.any() else tallies))

    def _ledger(self, joined: Joined, frame: pd.DataFrame, has_outcome: Array, group: str | None) -> Iterator[Balance]:
        config = self.settings.config
        names = (config.outcome.column, *config.spend_parts)
        counted = {name: frame[name].to_numpy()[has_outcome].sum() for name in names}
        for money, (tallies, places) in zip(self.money, joined.placed, strict=True):
            left_out = is_counted(tallies) & ~has_outcome.take(places, mode="clip")
            yield from balances(money, with_fate(tallies, left_out, Fate.LEFT_OUT), counted, group, self._inspecting)

    def _records(self, source: SourceRows, tallies: pd.DataFrame) -> Iterator[FileRecord]:
        fates = tallies["fate"].to_numpy()
        rows = tallies["rows"].to_numpy() * (self._inspecting | (fates != Fate.FILTERED))
        not_asked_for = np.isin(fates, (Fate.FILTERED, Fate.BLANK_FILTER, Fate.UNCLAIMED))
        for at, file in enumerate(source.files):
            mine = tallies["file"].to_numpy() == at
            if mine.any():
                yield FileRecord(
                    name=file.name,
                    source=source.place,
                    sha256=None if self._inspecting else file.sha256,  # it costs another pass over the file
                    rows=int(rows[mine].sum()),
                    filtered=int(rows[mine & not_asked_for].sum()),
                    set_aside=file.set_aside,
                )


def _notes(money: Money, tallies: pd.DataFrame) -> Iterator[str]:
    source = money.source
    fates = tallies["fate"].to_numpy()
    for at in np.unique(tallies["file"]):
        yield from source.files[at].notes
    yield from money.notes()
    if "name" in tallies and (unused := sorted(tallies["name"][fates == Fate.UNCLAIMED].unique())):
        yield f"{source.name}: rows for {', '.join(map(quote, unused[:NAMES_SHOWN]))} are not used."
    if len(to_come := tallies[fates == Fate.NO_OUTCOME_YET]):
        yield f"{source.name}: rows from {days_of(to_come).min()} have no outcome yet, and are left out."
    for at, rows in tallies[fates == Fate.SUPERSEDED].groupby("file") if len(source.files) > 1 else ():
        yield f"{source.files[at].name}: a later download replaces its rows from {days_of(rows).min()}."
