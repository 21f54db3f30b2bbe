"""Find the sources that share the rows of one file or table by campaign, and what each campaign spent."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from reportgen.config.names import fold, matches
from reportgen.config.sources import Source
from reportgen.drafting.rework import Rework
from reportgen.ingest.database.sources import DatabaseSources
from reportgen.ingest.sources.read_source import find_files, read_source
from reportgen.ingest.sources.source_rows import SourceRows, is_counted
from reportgen.schema.ledger import Fate

ORIGIN_KEYS = {"file", "sheet", "database", "table", "query", "campaign"}


@dataclass(frozen=True)
class CampaignSpend:
    campaign: str
    spend: float  # as the file has it, before any scale, fee or exchange rate
    channel: str | None  # None if no channel counts it; in a pivot, it may list several


def patterns_in(source: Source, filters: Mapping[str, list[str]]) -> list[str]:
    """Return the patterns that a source's `where` or `unless` has for its campaigns."""
    return [each for key, listed in filters.items() if fold(key) == fold(source.campaign or "") for each in listed]


def _counts(source: Source, campaign: str) -> bool:
    wanted, unwanted = patterns_in(source, source.where) or ["*"], patterns_in(source, source.unless)
    return any(matches(campaign, each) for each in wanted) and not any(matches(campaign, each) for each in unwanted)


def _with_every_campaign(source: Source) -> Source:
    filters = {
        kind: {key: each for key, each in getattr(source, kind).items() if fold(key) != fold(source.campaign or "")}
        for kind in ("where", "unless")
    }
    return source.model_copy(update=filters)


class SharedRows:
    """This class holds the sources that read the same rows as one source does, but for their filters on campaigns.

    A plain source gives one channel. A pivot gives several, and leaves out the campaigns that the plain ones take.
    """

    def __init__(self, work: Rework, position: int) -> None:
        def rows_of(source: Source) -> object:
            return _with_every_campaign(source).model_dump(include={*ORIGIN_KEYS, "where", "unless"})

        self._work = work
        config, asked = work.saved.config, work.saved_source(position)
        self._label_of = {part: label for label, channel in config.channels.items() for part in channel.spend}
        with_campaigns = enumerate(config.all_sources if asked.campaign else ())
        self.sources = {at: each for at, each in with_campaigns if rows_of(each) == rows_of(asked)}
        self.pivots = [at for at, each in self.sources.items() if each.pivot and not each.across]
        self.plain = {at: work.columns(at) for at in self.sources if at not in self.pivots}

    def spend_of(self, position: int) -> list[str]:
        """Return the columns of spend that a plain source gives."""
        return [name for name in self.plain[position] if name in self._label_of]

    def label_of(self, position: int) -> str:
        return self._label_of[self.spend_of(position)[0]]

    @cached_property
    def can_be_sorted(self) -> bool:
        """Return whether the rows have one column of spend, and nothing that a filter on campaigns would spoil."""
        for at, columns in self.plain.items():
            if len(self.spend_of(at)) != 1 or not isinstance(columns[self.spend_of(at)[0]], str):
                return False
        config = self._work.saved.config
        given = [*self.plain.values(), *(self.read[at].columns for at in self.pivots)]
        if not given or any(name in names for names in given for name in (config.outcome.column, *config.controls)):
            return False
        picked = {at for at, each in self.sources.items() if patterns_in(each, each.where)}
        return not self.pivots or (
            picked == self.plain.keys() and sum(bool(each.spend) for each in self.read.values()) == 1
        )

    @cached_property
    def read(self) -> dict[int, SourceRows]:
        """Return the rows of each pivot, or else of the first source, with no campaign filtered out."""
        saved = self._work.saved
        sources = saved.config.all_sources
        for at in self.sources:
            sources[at] = _with_every_campaign(sources[at])
        if saved.config.sources:
            saved = replace(saved, config=saved.config.model_copy(update={"data": sources}))
        databases = DatabaseSources(saved, inspecting=True)

        def rows(at: int) -> SourceRows:
            if sources[at].database:
                return databases.read(at, None, None)
            return read_source(saved, at, sources[at], find_files(saved, at, sources[at].patterns), None)

        return {at: rows(at) for at in self.pivots or list(self.plain)[:1]}

    @property
    def spending(self) -> SourceRows:
        return next(each for each in self.read.values() if each.spend)

    @cached_property
    def _tallies(self) -> pd.DataFrame:
        tallies = self.spending.tallies
        return tallies[is_counted(tallies) | (tallies["fate"] == Fate.UNCLAIMED)]

    @cached_property
    def pivot_labels(self) -> dict[str, str]:
        """Return the channels that a pivot would give each campaign to. One name may be used on several platforms."""
        labels: dict[str, dict[str, None]] = {}
        for name in self.spending.spend if self.pivots else ():
            for campaign in self._tallies["campaign"][self._tallies[f"count:{name}"] > 0].unique():
                labels.setdefault(campaign, {})[self._label_of[name]] = None
        return {campaign: ", ".join(own) for campaign, own in labels.items()}

    def names_left_empty(self, taken: set[str]) -> list[str]:
        """Return the names in a pivot that would have no rows without these campaigns."""
        counted = self._tallies[is_counted(self._tallies)]
        return sorted(set(counted["name"]) - set(counted["name"][~counted["campaign"].isin(taken)]))

    def campaigns(self) -> tuple[CampaignSpend, ...]:
        """Return the campaigns, the largest first, or nothing if they cannot be sorted."""
        if not self.can_be_sorted:
            return ()
        amount = self.spending.amount_of(self.spending.spend[0])
        totals = self._tallies.groupby("campaign", observed=True)[f"sum:{amount}"].sum()
        return tuple(
            CampaignSpend(name, float(total), self._channel_of(name))
            for name, total in totals.sort_values(ascending=False, kind="stable").items()
            if name.strip("-– ")
        )

    def _channel_of(self, campaign: str) -> str | None:
        if labels := [self.label_of(at) for at in self.plain if _counts(self.sources[at], campaign)]:
            return labels[0]
        return self.pivot_labels.get(campaign) if _counts(self.sources[self.spending.position], campaign) else None
