"""Raise doubts and questions about a source that covers fewer dates than the outcome does."""

from reportgen.dataset.checks import FEWEST_ROWS
from reportgen.drafting.draft import Draft
from reportgen.ingest.read import SourceSet
from reportgen.ingest.sources.source_rows import SourceRows
from reportgen.periods import DAY, DAYS_PER_ROW
from reportgen.problems import Change, Choice, Place, Problem

SLACK = 7 * DAY  # a source may start or end this far from the outcome without comment


def _short_sources(sources: SourceSet) -> list[SourceRows]:
    holder = next(source for source in sources.sources if source.holds_outcome)
    if not holder.spacing:
        return []
    first, last = holder.whole_span
    bounding = [source for source in sources.sources if not source.keys.outside]
    return [each for each in bounding if each.whole_span[0] > first + SLACK or each.whole_span[1] < last - SLACK]


def doubt_short_sources(draft: Draft, sources: SourceSet) -> None:
    for source in _short_sources(sources):
        first, last = source.whole_span
        zero = Choice.of("short_source.zero", Change("set", (*source.key, "outside"), "zero"))
        draft.doubts.append(Problem("short_source", Place(source.name), [zero], first=first, last=last))


def ask_about_short_sources(draft: Draft) -> None:
    """Turn the doubt about a new file that covers few dates into a question, since it would cut the whole history."""
    added = {draft.key_of(file): file for file in draft.files}
    for doubt in [each for each in draft.doubts if each.code == "short_source"]:
        if file := added.get(doubt.choices[0].edit[0].key[:2]):
            draft.doubts.remove(doubt)
            choices = [*doubt.choices, Choice.of("short_source.cut")]
            draft.ask(file.table.path.name, doubt.code, file, choices, **doubt.values)


def starting_too_late(sources: SourceSet) -> list[SourceRows]:
    """Return the sources of spend that start so late that they would leave too few rows for any fit."""
    short = [source for source in _short_sources(sources) if source.spend]
    if not short:
        return []
    first, last = next(source for source in sources.sources if source.holds_outcome).whole_span
    fewest_days = (FEWEST_ROWS + 1) * DAYS_PER_ROW[sources.settings.config.grain or "week"]  # one may be a part row
    return [
        source
        for source in short
        if source.whole_span[0] > first + SLACK
        and (min(last, source.whole_span[1]) - source.whole_span[0]).days < fewest_days
    ]


def ask_about_launches(draft: Draft, late: list[SourceRows]) -> None:
    """Remove the `outside: zero` with which these sources were tried, and ask the user whether it is right.

    It stays, with a doubt, for a platform's own report of whole months, which is how a new channel is first reported.
    """
    for name, source in {source.name: source for source in late}.items():
        first, last = source.whole_span
        if source.is_monthly:
            draft.doubts.append(Problem("taken_for_a_launch", Place(name), first=first))
            continue
        sources = enumerate(draft.sources)
        keys = [("data", at, "outside") for at, each in sources if each.origin == source.keys.origin]
        draft.apply(*(Change("remove", key) for key in keys))
        zero = Choice.of("short_source.zero", *(Change("set", key, "zero") for key in keys))
        draft.ask(name, "unclear_launch", Place(name), [zero], first=first, last=last)
