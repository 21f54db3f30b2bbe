"""Stop reading a file, and take out whatever came from it alone."""

from pathlib import Path

from reportgen.config.names import fold, matches
from reportgen.drafting.downloads import file_key
from reportgen.drafting.open_questions import drop_questions, is_about
from reportgen.drafting.rework import Rework


def remove_file(work: Rework, file: Path) -> None:
    """`file` is either absolute or relative to the config."""
    target = work.saved.path(str(file)).resolve()
    budget = getattr(work.saved.config.approved_budget, "file", None)
    if budget and work.saved.path(budget).resolve() == target:
        del work.raw["approved_budget"]
    emptied = []
    has_other_downloads = False
    for position in range(len(work.saved.config.all_sources)):
        paths = work.paths(position)
        kept = [path for path in paths if path.resolve() != target]
        if not kept:
            emptied.append(position)
        elif kept != paths:
            has_other_downloads = True
            work.list_sources()
            work.sources[position]["file"] = file_key(kept, work.saved.folder)
    names = {name for position in emptied for name in _names_given(work, position)}
    if work.raw["outcome"]["column"] in names or (emptied and not work.sources):
        raise work.refusal("outcome_needed")
    by_month = [at for at, source in enumerate(work.saved.config.all_sources) if source.across]
    if by_month and set(by_month) <= set(emptied) and work.raw.get("grain") == "month":
        del work.raw["grain"]  # it was the file with months across that kept the others from being read by week
    if emptied:
        work.set_sources([source for position, source in enumerate(work.sources) if position not in emptied])
    if not has_other_downloads:
        drop_questions(work.raw, lambda question: is_about(question, target.name))
    for name in names:
        work.release(name)
    work.remove_channels_without_spend()


def _names_given(work: Rework, position: int) -> set[str]:
    """Return the columns of the joined table that a source gives."""
    source = work.saved_source(position)
    if not (source.pivot or source.across):
        return set(work.columns(position)) - ({work.saved.config.outcome.column} if source.further_sales else set())
    into = source.pivot.into if source.pivot else {}
    heading = source.across or (source.pivot and source.pivot.names) or ""
    listed = [
        name for each in work.roles(position).columns if fold(each.heading) == fold(heading) for name in each.names
    ]
    ungathered = [
        name for name in listed if not any(matches(name, each) for patterns in into.values() for each in patterns)
    ]
    return {name for name in work.names_in_use() if fold(name) in map(fold, (*into, *ungathered))}
