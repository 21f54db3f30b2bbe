"""Read the files as a draft says, to add the keys that only their rows can show, and to find what is left to settle."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.readiness import obstacles
from reportgen.arrays import Array
from reportgen.dataset.checks import FEWEST_ROWS
from reportgen.drafting.draft import Draft
from reportgen.drafting.platforms import Proposal, follows_spend, offers_for, scorecard_proposals
from reportgen.drafting.regions import regions_edit
from reportgen.drafting.spans import ask_about_launches, doubt_short_sources, starting_too_late
from reportgen.ingest.read import SourceSet
from reportgen.ingest.readers.sheet import Progress
from reportgen.ingest.sources.same_rows import for_the_same_rows
from reportgen.ingest.sources.source_rows import SourceRows
from reportgen.ingest.table import CleanTable
from reportgen.problems import Change, Choice, ConfigError, DataError, Edit, Place, Problem

ENOUGH_ROWS = 26
MOST_ROUNDS = 12
# The reader's questions whose first choice follows from what the file itself says.
EVIDENT = ("unearned_rows", "cost_in_two_files", "end_ignored", "launch_date")


@dataclass(frozen=True)
class _Trial:
    sources: SourceSet
    table: CleanTable
    group: str | None

    @classmethod
    def of(cls, sources: SourceSet) -> "_Trial":
        group = sources.groups()[0] if sources.settings.config.by else None
        return cls(sources, sources.table(group), group)

    @property
    def outcome(self) -> Array:
        return self.table.frame[self.sources.settings.config.outcome.column].dropna().to_numpy()


def _read(draft: Draft, edit: Edit = ()) -> _Trial:
    return _Trial.of(SourceSet(draft.loaded(edit), inspecting=True))


def try_reading(draft: Draft, progress: Progress | None) -> list[Problem]:
    """Complete the draft by reading its files, and return the problems that would stop a build."""
    late: list[SourceRows] = []
    try:
        trial = _read_settling(draft, progress, late)
    except (ConfigError, DataError) as error:
        # These go in untried, or the user would have no regions or scorecard once the problems are settled.
        draft.apply(*regions_edit(draft))
        for proposal in scorecard_proposals(draft, [each for file in draft.files for each in offers_for(draft, file)]):
            draft.apply(*proposal.edit)
        problems = list(error.problems)
    else:
        problems = _complete(draft, trial)
    ask_about_launches(draft, late)
    # The scorecard may have listed a table again since a question was raised about its rows.
    sources = draft.sources
    draft.doubts = [for_the_same_rows(doubt, sources) for doubt in draft.doubts]
    return [for_the_same_rows(problem, sources) for problem in problems]


def _complete(draft: Draft, trial: _Trial) -> list[Problem]:
    usable, grain = len(trial.outcome), trial.table.calendar.grain if trial.table.calendar else "row"
    doubt_short_sources(draft, trial.sources)
    if usable < FEWEST_ROWS:
        return [Problem("little_data.unusable", Place(trial.table.files[0].name), grain=grain, usable=usable)]
    if usable < ENOUGH_ROWS or len(trial.table.left_out) > usable:
        draft.doubt("little_data", grain=grain, usable=usable)
    notes = [note for money in trial.sources.money for note in money.notes() if not money.source.keys.scale]
    draft.guesses += [Problem("guessed_conversion", note=note) for note in notes]

    trial = _propose_scorecard(draft, trial)
    trial, unmatched = _propose_regions(draft, trial)
    stops = [*unmatched, *obstacles({trial.group: trial.table}, trial.sources)]
    draft.doubts += [problem for problem in stops if not problem.choices]
    return [problem for problem in stops if problem.choices]


def _read_settling(draft: Draft, progress: Progress | None, late: list[SourceRows]) -> _Trial:
    """Return the files as read, once the draft answers each question that the files themselves can settle.

    Sources that start too late to leave any history are added to `late`, and are read as new channels for now.
    The scorecard's columns are read from the start, unless they cause trouble, which saves a pass over each file.
    """
    with_scorecard = True
    for _ in range(MOST_ROUNDS):
        edit = _scorecard_columns(draft) if with_scorecard else ()
        try:
            sources = SourceSet(draft.loaded(edit), progress=progress, inspecting=True)
            if _choose_months(draft, sources):
                continue
            if starting := starting_too_late(sources):
                draft.apply(*(Change("set", (*source.key, "outside"), "zero") for source in starting))
                late += starting
                continue
            return _Trial.of(sources)
        except (ConfigError, DataError) as error:
            if edit and not all(problem.choices and problem.code != "file_too_large" for problem in error.problems):
                with_scorecard = False
                continue
            evident = [problem for problem in error.problems if _is_evident(draft, problem)]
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


def _scorecard_columns(draft: Draft) -> Edit:
    """Return the edit that adds the scorecard, unless it needs a further source, which could cut the dates short."""
    offers = [offer for file in draft.files for offer in offers_for(draft, file)]
    edit = tuple(change for proposal in scorecard_proposals(draft, offers) for change in proposal.edit)
    return () if any(change.key == ("data",) for change in edit) else edit


def _is_evident(draft: Draft, problem: Problem) -> bool:
    if problem.code == "order_total_repeated":  # a plain "Amount" may be the line's own
        column = draft.outcome_column
        return bool(column and column.says("total") and column.says("order_value") and not column.says("line"))
    return problem.code in EVIDENT and bool(problem.choices)


def _choose_months(draft: Draft, sources: SourceSet) -> bool:
    """Sum the rows to months if a source is monthly, and return whether that changed the draft."""
    config = sources.settings.config
    is_monthly = any(source.spacing == "month" for source in sources.sources)
    if not is_monthly or config.grain == "month" or not (config.grain or config.sources):
        return False
    draft.settings["grain"] = "month"
    draft.guess("guessed_grain.month")
    return True


def _tried(draft: Draft, trial: _Trial, edit: Edit) -> _Trial | list[Problem]:
    """Return the files as read after an edit, or the problems with it. An edit that loses any sales is refused."""
    try:
        is_read_already = draft.loaded(edit).config == trial.sources.settings.config
        after = trial if is_read_already else _read(draft, edit)
    except (ConfigError, DataError) as error:
        return list(error.problems)
    is_whole = np.isclose(after.outcome.sum(), trial.outcome.sum(), rtol=1e-9)
    return after if is_whole else [Problem("fewer_dates")]


def _propose_regions(draft: Draft, trial: _Trial) -> tuple[_Trial, list[Problem]]:
    """Add `regions` if the outcome has them. Return the files as then read, and the questions about their names."""
    edit = regions_edit(draft)
    after = _tried(draft, trial, edit) if edit else trial
    if isinstance(after, list) and any(problem.code not in ("unmatched_region", "national_spend") for problem in after):
        choices = [Choice.of("unused_regions.use", *edit)]
        draft.doubt("unused_regions", heading=edit[0].value, reason=after[0], choices=choices)
        return trial, []
    draft.apply(*edit)
    if "regions" in draft.settings and draft.outcome_file:
        draft.guess("guessed_regions", heading=draft.settings["regions"])
    return (trial, after) if isinstance(after, list) else (after, [])


def _propose_scorecard(draft: Draft, trial: _Trial) -> _Trial:
    """Add the campaigns, delivery, claims and counts. If one file's cannot be read, the others' are still added."""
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
    """Apply the proposals that can be read. Each try reads every file, so they are tried singly only if need be."""
    edit = tuple(change for proposal in proposals for change in proposal.edit)
    after = _tried(draft, trial, edit)
    if isinstance(after, _Trial):
        draft.apply(*edit)
        draft.guesses += [proposal.guess for proposal in proposals]
        return after
    if len(proposals) == 1:
        draft.doubts.append(Problem("unused_platform_columns", proposals[0].guess.place, reason=after[0]))
        return trial
    for proposal in proposals:
        trial = _adopt(draft, trial, [proposal])
    return trial
