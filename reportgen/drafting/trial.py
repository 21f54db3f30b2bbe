"""Read the files as a draft says, to add the keys that only their rows can show, and to find what is left to settle."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.readiness import obstacles
from reportgen.arrays import Array
from reportgen.dataset.checks import FEWEST_ROWS
from reportgen.drafting.draft import Draft
from reportgen.drafting.platforms import Proposal, follows_spend, offers_for, scorecard_proposals
from reportgen.ingest.read import SourceSet
from reportgen.ingest.readers.sheet import Progress
from reportgen.ingest.sources.source_rows import SourceRows
from reportgen.ingest.table import CleanTable
from reportgen.periods import DAY
from reportgen.problems import Change, Choice, ConfigError, DataError, Edit, Place, Problem

ENOUGH_ROWS = 26
SLACK = 7 * DAY  # a source may start or end this far from the outcome without comment
MOST_ROUNDS = 12
# The reader's questions whose first choice follows from what the file itself says.
EVIDENT = ("unearned_rows", "cost_in_two_files", "end_ignored", "launch_date")


@dataclass(frozen=True)
class _Trial:
    sources: SourceSet
    table: CleanTable
    group: str | None

    @property
    def outcome(self) -> Array:
        return self.table.frame[self.sources.settings.config.outcome.column].dropna().to_numpy()


def _read(draft: Draft, edit: Edit = (), progress: Progress | None = None) -> _Trial:
    sources = SourceSet(draft.loaded(edit), progress=progress, inspecting=True)
    group = sources.groups()[0] if sources.settings.config.by else None
    return _Trial(sources, sources.table(group), group)


def try_reading(draft: Draft, progress: Progress | None) -> list[Problem]:
    """Complete the draft by reading its files, and return the problems that would stop a build."""
    try:
        trial = _read_settling(draft, progress)
        if len(trial.outcome) < FEWEST_ROWS and _count_late_starts_as_zero(draft, trial.sources):
            trial = _read_settling(draft, progress)
    except (ConfigError, DataError) as error:
        # These go in untried, or the user would have no scorecard once the problems are settled.
        for proposal in scorecard_proposals(draft, [each for file in draft.files for each in offers_for(draft, file)]):
            draft.apply(*proposal.edit)
        return list(error.problems)
    usable, grain = len(trial.outcome), trial.table.calendar.grain if trial.table.calendar else "row"
    _compare_spans(draft, trial.sources)
    if usable < FEWEST_ROWS:
        return [Problem("little_data.unusable", Place(trial.table.files[0].name), grain=grain, usable=usable)]
    if usable < ENOUGH_ROWS or len(trial.table.left_out) > usable:
        draft.doubt("little_data", grain=grain, usable=usable)
    notes = [note for money in trial.sources.money for note in money.notes() if not money.source.keys.scale]
    draft.guesses += [Problem("guessed_conversion", note=note) for note in notes]

    trial = _propose_scorecard(draft, _propose_regions(draft, trial))
    stops = list(obstacles({trial.group: trial.table}, trial.sources))
    draft.doubts += [problem for problem in stops if not problem.choices]
    return [problem for problem in stops if problem.choices]


def _read_settling(draft: Draft, progress: Progress | None) -> _Trial:
    """Return the files as read, once the draft answers each question that the files themselves can settle."""
    for _ in range(MOST_ROUNDS):
        try:
            sources = SourceSet(draft.loaded(), progress=progress, inspecting=True)
            if _choose_months(draft, sources):
                continue
            group = sources.groups()[0] if sources.settings.config.by else None
            return _Trial(sources, sources.table(group), group)
        except DataError as error:
            evident = [problem for problem in error.problems if problem.code in EVIDENT and problem.choices]
            if not evident:
                raise
            # An edit that removes something may move the places that the other edits name.
            removals = [each for each in evident if any(change.action == "remove" for change in each.choices[0].edit)]
            for problem in [each for each in evident if each not in removals] or removals[:1]:
                draft.apply(*problem.choices[0].edit)
                notes = draft.doubts if problem.code == "cost_in_two_files" else draft.guesses
                notes.append(
                    Problem(f"settled_{problem.code}", replace(problem.place, line=None, cell=None), **problem.values)
                )
    return _read(draft)


def _choose_months(draft: Draft, sources: SourceSet) -> bool:
    """Sum the rows to months if a source is monthly, and return whether that changed the draft."""
    config = sources.settings.config
    is_monthly = any(source.spacing == "month" for source in sources.sources)
    if not is_monthly or config.grain == "month" or not (config.grain or config.sources):
        return False
    draft.settings["grain"] = "month"
    draft.guess("guessed_grain.month")
    return True


def _tried(draft: Draft, trial: _Trial, edit: Edit) -> _Trial | Problem:
    """Return the files as read after an edit, or why it cannot be made. It may not cost the table any of its sales."""
    try:
        after = _read(draft, edit)
    except (ConfigError, DataError) as error:
        return error.problems[0]
    is_whole = np.isclose(after.outcome.sum(), trial.outcome.sum(), rtol=1e-9)
    return after if is_whole else Problem("fewer_dates")


def _propose_regions(draft: Draft, trial: _Trial) -> _Trial:
    """Add `regions` if the outcome has them, so that the brief can compare regions and measure experiments in them."""
    file = draft.outcome_file
    regional = [each for each in draft.files if each.region and each is not file and draft.key_of(each)]
    if not file or not file.region or (file.is_transactions and not regional):
        return trial
    name = file.region.heading
    if "regions" not in draft.settings:
        renamed = [
            (draft.key_of(each) or (), each.region.heading)
            for each in regional
            if each.region and each.region.heading != name
        ]
        edit = (
            Change("set", ("regions",), name),
            *(Change("set", (*key, "columns", name), heading) for key, heading in renamed),
        )
        after = _tried(draft, trial, edit)
        if isinstance(after, Problem):
            draft.doubt("unused_regions", heading=name, reason=after, choices=[Choice.of("unused_regions.use", *edit)])
            return trial
        draft.apply(*edit)
        trial = after
    draft.guess("guessed_regions", heading=name)
    return trial


def _propose_scorecard(draft: Draft, trial: _Trial) -> _Trial:
    """Add the campaigns, delivery, claims and counts. A file that cannot give its own costs the others nothing."""
    offers = [offer for file in draft.files for offer in offers_for(draft, file)]
    attempt = replace(draft, guesses=[], doubts=[])
    after = _adopt(attempt, trial, scorecard_proposals(attempt, offers))
    config = after.sources.settings.config
    misleading = [
        offer
        for offer in offers
        if offer.key == "impressions"
        and offer.label in config.impression_columns
        and not follows_spend(after.table, config.spend_columns[offer.label], config.impression_columns[offer.label])
    ]
    if misleading:
        attempt = replace(draft, guesses=[], doubts=[])
        after = _adopt(
            attempt, trial, scorecard_proposals(attempt, [each for each in offers if each not in misleading])
        )
    draft.settings = attempt.settings
    draft.guesses += attempt.guesses
    draft.doubts += attempt.doubts
    for offer in misleading:
        draft.guess("impressions_unused", offer.file, label=offer.label, heading=offer.column.heading)
    return after


def _adopt(draft: Draft, trial: _Trial, proposals: list[Proposal]) -> _Trial:
    """Make the proposals that can be read. Each try reads every file, so they are tried singly only if need be."""
    edit = tuple(change for proposal in proposals for change in proposal.edit)
    after = _tried(draft, trial, edit) if edit else trial
    if not isinstance(after, Problem):
        draft.apply(*edit)
        draft.guesses += [proposal.guess for proposal in proposals]
        return after
    if len(proposals) == 1:
        draft.doubts.append(Problem("unused_platform_columns", proposals[0].guess.place, reason=after))
        return trial
    for proposal in proposals:
        trial = _adopt(draft, trial, [proposal])
    return trial


def _short_sources(sources: SourceSet) -> Iterator[tuple[SourceRows, bool]]:
    """Yield each source that covers fewer dates than the outcome does, and whether it merely starts late."""
    holder = next(source for source in sources.sources if source.holds_outcome)
    for source in sources.sources if holder.spacing else ():
        first, last = source.whole_span
        ends_early = last < holder.whole_span[1] - SLACK
        if not source.keys.outside and (ends_early or first > holder.whole_span[0] + SLACK):
            yield source, not ends_early


def _count_late_starts_as_zero(draft: Draft, sources: SourceSet) -> bool:
    """Take spend that starts too late to leave any history for a new channel, and return whether there is any."""
    late = [source for source, starts_late in _short_sources(sources) if starts_late and source.spend]
    for source in late:
        draft.apply(Change("set", (*source.key, "outside"), "zero"))
        draft.doubts.append(Problem("taken_for_a_launch", Place(source.name), first=source.whole_span[0]))
    return bool(late)


def _compare_spans(draft: Draft, sources: SourceSet) -> None:
    for source, _ in _short_sources(sources):
        first, last = source.whole_span
        zero = Choice.of("short_source.zero", Change("set", (*source.key, "outside"), "zero"))
        draft.doubts.append(Problem("short_source", Place(source.name), [zero], first=first, last=last))
