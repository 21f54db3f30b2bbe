"""Read the files as a draft says, to add the keys that only their rows can show, and to find what is left to settle."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.readiness import obstacles
from reportgen.dataset.checks import FEWEST_ROWS
from reportgen.drafting.draft import Draft
from reportgen.drafting.platforms import Offer, follows_spend, measure_edits, offer_edit, offers_for
from reportgen.drafting.profiles import headings
from reportgen.drafting.roles import Roles
from reportgen.ingest.read import SourceSet
from reportgen.ingest.readers.sheet import Progress
from reportgen.ingest.table import CleanTable
from reportgen.periods import DAY
from reportgen.problems import Change, Choice, ConfigError, DataError, Edit, Place, Problem

ENOUGH_ROWS = 26
SLACK = 7 * DAY  # a source may start or end this far from the outcome without comment
MOST_ROUNDS = 12
# The reader's questions whose first choice follows from what the file itself says.
EVIDENT = ("unearned_rows", "refunds_not_subtracted", "cost_in_two_files", "end_ignored", "unit_in_heading")


@dataclass(frozen=True)
class _Trial:
    sources: SourceSet
    table: CleanTable
    group: str | None

    @property
    def outcome(self) -> np.ndarray:
        return self.table.frame[self.sources.settings.config.outcome.column].dropna().to_numpy()


def _read(draft: Draft, edit: Edit = (), progress: Progress | None = None) -> _Trial:
    sources = SourceSet(draft.loaded(edit), progress=progress, inspecting=True)
    group = sources.groups()[0] if sources.settings.config.by else None
    return _Trial(sources, sources.table(group), group)


def try_reading(draft: Draft, progress: Progress | None) -> list[Problem]:
    """Complete the draft by reading its files, and return the problems that would stop a build."""
    try:
        trial = _read_settling(draft, progress)
    except (ConfigError, DataError) as error:
        for file in draft.files:  # untried, but the user should not lose them by answering a question
            draft.apply(*_campaign_edit(draft, file))
            draft.apply(*offer_edit(draft, offers_for(draft, file)))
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
                draft.guesses.append(
                    Problem("guessed_answer", problem.place, answer=problem.choices[0].label, question=problem)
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


def _campaign_edit(draft: Draft, file: Roles) -> Edit:
    key = draft.key_of(file)
    has_spend = any(holder is file for holder, _ in draft.spend_of.values())
    return (
        (Change("set", (*key, "campaign"), file.campaign.heading),)
        if key is not None and file.campaign and has_spend
        else ()
    )


def _propose_scorecard(draft: Draft, trial: _Trial) -> _Trial:
    """Add each file's campaigns, delivery, claims and counts. A file that cannot give them costs the others nothing."""
    used = []
    for file in draft.files:
        if (edit := _campaign_edit(draft, file)) and file.campaign:
            trial = _adopt(
                draft, trial, file, edit, Problem("guessed_campaigns", file.place, heading=file.campaign.heading)
            )
        if offers := offers_for(draft, file):
            used += [offer.column for offer in offers]
            trial = _adopt_offers(draft, trial, file, offers)
    for file, counts, edit in measure_edits(draft, used):
        trial = _adopt(draft, trial, file, edit, Problem("guessed_measures", file.place, headings=counts))
    return trial


def _adopt(draft: Draft, trial: _Trial, file: Roles, edit: Edit, guess: Problem) -> _Trial:
    after = _tried(draft, trial, edit)
    if isinstance(after, Problem):
        draft.doubt("unused_platform_columns", file, reason=after)
        return trial
    draft.apply(*edit)
    draft.guesses.append(guess)
    return after


def _adopt_offers(draft: Draft, trial: _Trial, file: Roles, offers: list[Offer]) -> _Trial:
    after = _tried(draft, trial, offer_edit(draft, offers))
    if isinstance(after, Problem):
        if len({offer.key for offer in offers}) == 1:
            draft.doubt("unused_platform_columns", file, reason=after)
            return trial
        for key in dict.fromkeys(offer.key for offer in offers):
            trial = _adopt_offers(draft, trial, file, [offer for offer in offers if offer.key == key])
        return trial
    config = after.sources.settings.config
    for offer in [offer for offer in offers if offer.key == "impressions"]:
        if not follows_spend(after.table, config.spend_columns[offer.label], config.impression_columns[offer.label]):
            draft.guess("impressions_unused", file, label=offer.label, heading=offer.column.heading)
            return _adopt_offers(draft, trial, file, [each for each in offers if each is not offer])
    draft.apply(*offer_edit(draft, offers))
    if offers:
        draft.guess("guessed_scorecard", file, headings=list(dict.fromkeys(headings([each.column for each in offers]))))
    return after


def _compare_spans(draft: Draft, sources: SourceSet) -> None:
    config = sources.settings.config
    holder = next(source for source in sources.sources if config.outcome.column in source.columns)
    for source in sources.sources if holder.spacing else ():
        first, last = source.whole_span
        if not source.keys.outside and (first > holder.whole_span[0] + SLACK or last < holder.whole_span[1] - SLACK):
            zero = Choice.of("short_source.zero", Change("set", (*source.key, "outside"), "zero"))
            draft.doubts.append(Problem("short_source", Place(source.name), [zero], first=first, last=last))
