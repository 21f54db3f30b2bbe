"""From the config's files to one clean table, or one for each group."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.config.load import Settings
from reportgen.config.models import Source
from reportgen.data.currencies import check_one_currency
from reportgen.data.join import Part, join
from reportgen.data.merge import Merged
from reportgen.data.sheets.base import Progress
from reportgen.data.sources import Files, SourceRows, find_files, read_source
from reportgen.data.table import FileRecord, Table
from reportgen.errors import DataError, Problem, quote, suggest
from reportgen.periods import Calendar

MOST_GROUPS = 2_000


class Reading:
    """Every source, read once. `given` replaces every source's files, by its place in the config."""

    def __init__(
        self, settings: Settings, given: Mapping[int, Files] | None = None, progress: Progress | None = None
    ) -> None:
        self.settings, config = settings, settings.config
        self.sources: list[SourceRows] = []
        problems: list[Problem] = []
        for place, source in enumerate(
            config.sources or [Source.model_construct(file=str(config.data), sheet=config.sheet)]
        ):
            try:
                files = find_files(settings, place, source.file) if given is None else given.get(place)
                if not files:
                    raise DataError(Problem(source.file, "This source's file was not given.", "Give it with --data."))
                self.sources.append(read_source(settings, place, source, files, progress))
            except DataError as error:
                problems += error.problems
        if problems := problems or self._unclear_columns():
            raise DataError(*problems)
        stated = {config.currency: settings.where("currency")} if config.currency else {}
        for file in (file for source in self.sources for file in source.files):
            stated = stated | file.currencies | stated
        check_one_currency(stated)

    def _unclear_columns(self) -> list[Problem]:
        config, problems = self.settings.config, []
        on_offer = [name for source in config.sources for name in source.columns]
        on_offer += [
            name for source in self.sources if "name" in source.tallies for name in source.tallies["name"].unique()
        ]
        for name in (*config.amount_columns, *config.controls):
            holders = [source.name for source in self.sources if name in source.columns]
            if not holders:
                fix = suggest(name, on_offer, "columns")
                problems.append(Problem(self.settings.where("data"), f"No source gives a column {quote(name)}.", fix))
            elif len(holders) > 1:
                found = f"Both {holders[0]} and {holders[1]} give a column {quote(name)}."
                fix = "Give each its own name under `columns`, or read both with one file pattern."
                problems.append(Problem(self.settings.where("data"), found, fix))
        return problems

    @cached_property
    def _rows_by_group(self) -> list[dict[str, np.ndarray]]:
        return [source.tallies.groupby("group").indices for source in self.sources]

    def groups(self) -> list[str]:
        settings = self.settings
        names = sorted(
            {name for source in self.sources for name in source.tallies["group"][source.tallies["kept"]].unique()}
        )
        if len(names) > MOST_GROUPS:
            found = f"{quote(settings.config.by)} has {len(names):,} different values."
            raise DataError(Problem(settings.where("by"), found, f"The limit is {MOST_GROUPS:,} groups."))
        if unknown := [name for name in settings.config.groups if name not in names]:
            raise DataError(
                *(
                    Problem(
                        settings.where("groups", name), f"No row is in {quote(name)}.", suggest(name, names, "groups")
                    )
                    for name in unknown
                )
            )
        return names

    def table(self, group: str | None = None, fingerprints: bool = True) -> Table:
        """`fingerprints` cost another pass over the files, which only a brief needs."""
        config = self.settings.config
        owned = [
            source.tallies if group is None else source.tallies.iloc[self._rows_by_group[at].get(group, [])]
            for at, source in enumerate(self.sources)
        ]
        if config.is_dated:
            merged, days = join([self._part(*pair, group) for pair in zip(self.sources, owned, strict=True)], config)
        else:
            merged, days = Merged(len(owned[0]), None), None
            merged.add(self.sources[0], owned[0], np.arange(len(owned[0])), config)
        if merged.problems:
            raise DataError(*merged.problems)

        frame, calendar = merged.frame(config), merged.calendar
        known = np.flatnonzero(frame[config.outcome.column].notna())
        left_out = tuple(merged.left_out[row] for row in sorted(merged.left_out))
        if not len(known):
            where = left_out[0].where if left_out else self.sources[0].name
            raise DataError(Problem(where, "Every row has a blank cell like this one.", "Fill in the blanks."))
        if calendar:
            frame = frame.iloc[known[0] : known[-1] + 1].reset_index(drop=True)
            calendar = Calendar(calendar.grain, calendar.date_of(int(known[0])), calendar.week_ending)
        files, notes = self._records(owned, fingerprints)
        return Table(frame, calendar, len(known) + len(left_out), files, left_out, (*merged.notes, *notes), days)

    def _part(self, source: SourceRows, tallies: pd.DataFrame, group: str | None) -> Part:
        """A group's outcome starts when the group does. Its spend is zero where the file has no row for it."""
        has_outcome = self.settings.config.outcome.column in source.columns
        if not len(tallies) and (has_outcome or not source.zero_outside):
            fix = "Spell the group the same way in every source. If it spent nothing here, set `outside: zero`."
            raise DataError(Problem(source.name, f"It has no rows for {quote(group)}.", fix))
        return Part(source, tallies, *source.span(tallies if has_outcome else source.tallies))

    def _records(self, owned: list[pd.DataFrame], fingerprints: bool) -> tuple[tuple[FileRecord, ...], list[str]]:
        records, notes = [], []
        for source, tallies in zip(self.sources, owned, strict=True):
            rows, kept, owner = (tallies[key].to_numpy() for key in ("rows", "kept", "file"))
            for at, file in enumerate(source.files):
                name, mine = file.layout.sheet.name, owner == at
                if mine.any():
                    counts = int(rows[mine].sum()), int(rows[mine & ~kept].sum())
                    sha256 = file.sha256 if fingerprints else None
                    records.append(FileRecord(name, source.place, sha256, *counts, file.set_aside))
                if file.dashes and mine.any():
                    notes.append(f"{name}: a dash in place of an amount was read as zero.")
            if "name" in tallies and (unused := sorted(set(tallies["name"][~kept]) - set(tallies["name"][kept]))):
                notes.append(f"{source.name}: rows for {', '.join(map(quote, unused[:12]))} are not used.")
        return tuple(records), notes
