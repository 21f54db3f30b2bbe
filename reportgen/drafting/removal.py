"""Stop reading a file or a database's table, and take out whatever came from it alone."""

from reportgen.config.database import DatabaseTable, FileOrTable
from reportgen.config.names import fold, matches
from reportgen.drafting.downloads import file_key
from reportgen.drafting.open_questions import drop_questions, is_about
from reportgen.drafting.rework import Rework


def remove_file(work: Rework, file: FileOrTable) -> None:
    """Take a file or table out of the config. A file's path is either absolute or relative to the config."""
    is_table = isinstance(file, DatabaseTable)
    target = (file if is_table else work.saved.path(str(file))).resolve()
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
    if is_table:
        names = _names_only_from(work, emptied)
    else:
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


def _names_only_from(work: Rework, positions: list[int]) -> set[str]:
    """Return the columns that these sources give, without opening their database, which may be gone for good."""
    sources = work.saved.config.all_sources
    stated = [{*source.columns, *(source.pivot.into if source.pivot else ())} for source in sources]
    names = {name for at in positions for name in stated[at]}
    unstated = {name for name in work.names_in_use() if fold(name) not in map(fold, set().union(*stated))}
    open_ended = {at for at, source in enumerate(sources) if source.pivot or source.across or not source.columns}
    if unstated and open_ended & set(positions):
        names |= unstated.difference(*(_names_given(work, at) for at in open_ended - set(positions)))
    if all(sources[at].further_sales for at in positions):
        names.discard(work.saved.config.outcome.column)
    return names - set(work.saved.config.splits)


def _names_given(work: Rework, position: int) -> set[str]:
    """Return the columns of the joined table that a source gives."""
    source = work.saved_source(position)
    if not (source.pivot or source.across):
        return set(work.columns(position)) - ({work.saved.config.outcome.column} if source.further_sales else set())
    into = source.pivot.into if source.pivot else {}
    heading = source.across or (source.pivot and source.pivot.names) or ""
    if source.database:
        from reportgen.drafting.database_tables import names_under

        listed = names_under(DatabaseTable.of(source, work.saved.folder), heading)
    else:
        columns = work.roles(position).columns
        listed = [name for each in columns if fold(each.heading) == fold(heading) for name in each.names]
    ungathered = [
        name for name in listed if not any(matches(name, each) for patterns in into.values() for each in patterns)
    ]
    return {name for name in work.names_in_use() if fold(name) in map(fold, (*into, *ungathered))}
