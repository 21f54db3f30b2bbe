"""This module reads the config's files into one clean table, or into one for each group."""

import hashlib
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.config.statuses import status_rules
from reportgen.ingest.exports.files import FileRows
from reportgen.ingest.exports.tallies import days_of
from reportgen.ingest.joining.balances import balances, unclaimed
from reportgen.ingest.joining.by_region import by_region
from reportgen.ingest.joining.campaigns import by_campaign
from reportgen.ingest.joining.columns import unclear_columns
from reportgen.ingest.joining.join import Joined, join
from reportgen.ingest.joining.merge import Merged
from reportgen.ingest.joining.part import Part
from reportgen.ingest.joining.regions import lacking_regions, unmatched_regions
from reportgen.ingest.joining.repeated_costs import costs_in_two_files
from reportgen.ingest.readers.sheet import Progress
from reportgen.ingest.sources.coverage import stale_sources
from reportgen.ingest.sources.money import Money
from reportgen.ingest.sources.money_checks import money_problems
from reportgen.ingest.sources.read_source import Files, find_files, read_source
from reportgen.ingest.sources.same_rows import for_the_same_rows
from reportgen.ingest.sources.source_rows import SourceRows, counted_rows, is_counted, only, with_fate
from reportgen.ingest.table import CleanTable
from reportgen.periods import Calendar
from reportgen.problems import DataError, Place, Problem, quote, suggest
from reportgen.schema.ledger import Balance, Fate, FileRecord
from reportgen.wording import say

if TYPE_CHECKING:
    from reportgen.ingest.database.sources import DatabaseSources, SavedRows

MOST_GROUPS = 2_000
NAMES_SHOWN = 12


class SourceSet:
    """This class reads every source of a config once. `given` replaces each source's files, by its position.

    With `inspecting`, the ledger covers whole files, other clients' rows included, so it must never feed a brief.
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
                if source.database:
                    saved = None if given is None else given.get(place, [])
                    self.sources.append(self._databases.read(place, saved, progress))
                    continue
                files = find_files(settings, place, source.patterns) if given is None else given.get(place)
                if not files:
                    raise DataError(Problem("file_not_given", Place(source.patterns[0])))
                self.sources.append(read_source(settings, place, source, files, progress))
            except DataError as error:
                problems += [for_the_same_rows(each, config.all_sources) for each in error.problems]
        if problems := problems or [*unclear_columns(self.sources, settings), *lacking_regions(self.sources, settings)]:
            raise DataError(*problems)
        self.money = [Money(source, config) for source in self.sources]
        self.stale = list(stale_sources(self.sources, config))  # these stop a build, but not a look at the files
        problems = [*money_problems(self.money, settings), *unmatched_regions(self.sources)]
        if problems := [*problems, *([] if inspecting else self.stale)]:
            raise DataError(*problems)

    @cached_property
    def _databases(self) -> "DatabaseSources":
        from reportgen.ingest.database.sources import DatabaseSources

        return DatabaseSources(self.settings, self._inspecting)

    @cached_property
    def _rows_by_group(self) -> list[dict[str, Array]]:
        return [source.tallies.groupby("group").indices for source in self.sources]

    def groups(self) -> list[str]:
        """Return the groups' names. Names that differ only in case or spacing are one, under the commonest spelling."""
        settings = self.settings
        rows = pd.concat(each.tallies.loc[is_counted(each.tallies), ["spelling", "rows"]] for each in self.sources)
        uses = rows.groupby("spelling")["rows"].sum().sort_values(ascending=False, kind="stable")
        spellings = {fold(name): name for name in reversed(uses.index)}
        if len(spellings) > MOST_GROUPS:
            limit = {"count": len(spellings), "most": MOST_GROUPS, "noun": "groups"}
            raise DataError(Problem("too_many_values", settings.where("by"), (), heading=settings.config.by, **limit))
        names = sorted(spellings.values())
        problems = [
            Problem(
                "group_without_rows",
                settings.where("groups", name),
                group=name,
                suggestion=suggest(name, names, "groups"),
            )
            for name in settings.config.groups
            if fold(name) not in spellings
        ]
        if problems:
            raise DataError(*problems)
        return names

    def table(self, group: str | None = None) -> CleanTable:
        config = self.settings.config
        key = None if group is None else fold(group)
        has_rows_to_save = any(source.database for source in config.sources) and not self._inspecting
        saved = self._databases.to_save(self.sources, key) if has_rows_to_save else {}
        owned = [
            source.tallies if key is None else source.tallies.iloc[self._rows_by_group[at].get(key, [])]
            for at, source in enumerate(self.sources)
        ]
        if config.is_dated:
            dated_parts = [self._part(*pair, group) for pair in zip(self.money, owned, strict=True)]
            joined = join(dated_parts, config)
        else:
            dated_parts, joined = [], self._undated(owned[0])
        merged = joined.merged
        if merged.problems:
            raise DataError(*merged.problems)

        frame = merged.frame(config)
        has_outcome = frame[config.outcome.column].notna().to_numpy()
        known = np.flatnonzero(has_outcome)
        left_out = tuple(merged.left_out[row] for row in sorted(merged.left_out))
        if not len(known):
            raise DataError(Problem("blank_cell.every_row", left_out[0].where if left_out else self.sources[0].place))
        if problems := list(costs_in_two_files(self.sources, frame, config)):
            raise DataError(*problems)
        campaigns = by_campaign(dated_parts, joined, frame, config)
        ledger = tuple(self._ledger(joined, frame, has_outcome, key))
        calendar = merged.calendar
        rows = slice(int(known[0]), int(known[-1]) + 1)
        if calendar:
            frame = frame.iloc[rows].reset_index(drop=True)
            calendar = Calendar(calendar.grain, calendar.date_of(int(known[0])), calendar.week_ending)
        amounts = config.amount_columns
        parts = [name for name in config.spend_parts if name not in amounts]
        pairs = list(zip(self.money, owned, strict=True))
        return CleanTable(
            frame=frame[[*amounts, *config.controls]],
            calendar=calendar,
            rows_read=len(known) + len(left_out),
            files=tuple(record for money, tallies in pairs for record in self._records(money.source, tallies, saved)),
            left_out=left_out,
            notes=tuple(dict.fromkeys([*merged.notes, *(note for pair in pairs for note in _notes(*pair))])),
            days=joined.days,
            shared_by_days=joined.shared_by_days,
            ledger=ledger,
            unclaimed=tuple(found for pair in pairs for found in unclaimed(*pair)),
            parts=frame[parts] if parts else None,
            regions=by_region(dated_parts, joined, rows, self.settings),
            campaigns=campaigns,
            spend_currencies={name: money.currencies_of(name) for money in self.money for name in money.spend},
            spend_fees={name: source.keys.fee or 0 for source in self.sources for name in source.spend},
            summed_rows=dict(saved.values()),
        )

    def _undated(self, tallies: pd.DataFrame) -> Joined:
        counted = is_counted(tallies)
        places = np.cumsum(counted) - 1
        merged = Merged(int(counted.sum()), None)
        merged.add(self.money[0], tallies, places, self.settings.config)
        return Joined(merged, [(tallies, places)], None)

    def _part(self, money: Money, tallies: pd.DataFrame, group: str | None) -> Part:
        """Return a group's part of a source. Its outcome starts when the group does, but its spend spans the file."""
        source = money.source
        if not len(tallies) and (source.holds_outcome or not (source.keys.outside or source.has_only_metrics)):
            raise DataError(Problem("group_without_rows.source", source.place, group=group))
        if not source.holds_outcome:
            return Part(money, tallies, *source.whole_span)
        # A day with only failed orders is still a day of trade, unlike one with only another client's rows.
        filters_statuses = all(map(status_rules, (*source.keys.where, *source.keys.unless)))
        is_ours = (tallies["fate"].to_numpy() != Fate.FILTERED) | filters_statuses
        return Part(money, tallies, *source.span(only(tallies, is_ours) if is_ours.any() else tallies))

    def _ledger(self, joined: Joined, frame: pd.DataFrame, has_outcome: Array, group: str | None) -> Iterator[Balance]:
        config = self.settings.config
        names = (config.outcome.column, *config.spend_parts)
        counted = {name: frame[name].to_numpy()[has_outcome].sum() for name in names}
        for money, (tallies, places) in zip(self.money, joined.placed, strict=True):
            left_out = is_counted(tallies) & ~has_outcome.take(places, mode="clip")
            tallies = with_fate(tallies, left_out, Fate.LEFT_OUT)
            if names[0] in money.source.columns and any(source.further_sales for source in config.sources):
                counted[names[0]] = money.converted(counted_rows(tallies), names[0]).sum()
            yield from balances(money, tallies, counted, group, self._inspecting)

    def _records(
        self, source: SourceRows, tallies: pd.DataFrame, saved: dict[int, "SavedRows"]
    ) -> Iterator[FileRecord]:
        fates = tallies["fate"].to_numpy()
        rows = tallies["rows"].to_numpy() * (self._inspecting | (fates != Fate.FILTERED))
        not_asked_for = np.isin(fates, (Fate.FILTERED, Fate.BLANK_FILTER, Fate.UNCLAIMED))
        for at, file in enumerate(source.files):
            mine = tallies["file"].to_numpy() == at
            if mine.any():
                yield FileRecord(
                    name=file.name,
                    source=source.position,
                    sha256=self._fingerprint(file, saved.get(source.position)),
                    rows=int(rows[mine].sum()),
                    filtered=int(rows[mine & not_asked_for].sum()),
                    set_aside=file.set_aside,
                )

    def _fingerprint(self, file: FileRows, saved: "SavedRows | None") -> str | None:
        if self._inspecting:  # it would cost another pass over the file
            return None
        return hashlib.sha256(saved.content).hexdigest() if saved else file.sha256


def _notes(money: Money, tallies: pd.DataFrame) -> Iterator[str]:
    source = money.source
    fates = tallies["fate"].to_numpy()
    for at in np.unique(tallies["file"].to_numpy()):
        yield from source.files[at].notes
    if source.keys.database:
        yield say("ledger.note.summed", source=source.name)
    yield from money.notes()
    if "name" in tallies and (unused := sorted(tallies["name"][fates == Fate.UNCLAIMED].unique())):
        yield say("ledger.note.unused_names", source=source.name, names=", ".join(map(quote, unused[:NAMES_SHOWN])))
    if (to_come := fates == Fate.NO_OUTCOME_YET).any():
        yield say("ledger.note.no_outcome_yet", source=source.name, first=days_of(tallies)[to_come].min())
    for at, rows in tallies[fates == Fate.SUPERSEDED].groupby("file") if len(source.files) > 1 else ():
        yield say("ledger.note.superseded", source=source.files[at].name, first=days_of(rows).min())
