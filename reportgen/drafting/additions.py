"""Add new downloads to a config: to the source that they continue, or as a new source with its own channel."""

from pathlib import Path

from reportgen.config.database import FileOrTable
from reportgen.config.long_form import in_long_form
from reportgen.config.names import fold
from reportgen.config.values import as_list
from reportgen.drafting.currency import prefer_converted_spend
from reportgen.drafting.downloads import file_key, is_same_report, names_another_channel, read_sources, undated_name
from reportgen.drafting.draft import Draft
from reportgen.drafting.first_config import joinable
from reportgen.drafting.questions import adding_sales, ask_what_is_left, further_sales
from reportgen.drafting.rework import Rework
from reportgen.drafting.roles import Roles
from reportgen.drafting.sources import add_source
from reportgen.drafting.spans import ask_about_short_sources
from reportgen.drafting.targets import ask_budget_or_spend, is_targets, may_be_a_budget, propose_approved_budget
from reportgen.drafting.time_zones import propose_time_zone
from reportgen.drafting.trial import try_reading
from reportgen.ingest.readers.sheet import Progress
from reportgen.problems import Change, Choice, DataError, Place, Problem


def add_files(work: Rework, paths: list[FileOrTable], progress: Progress | None) -> tuple[Draft, list[Problem]]:
    """Change the config to read these files too. Return the draft of that, and the problems that would stop a build."""
    known = _known_sources(work)
    budget = getattr(work.saved.config.approved_budget, "file", None)
    read = {table.path.resolve() for file in known.values() for table in file.tables}
    read |= {path.resolve() for at in known for path in work.paths(at)} | (
        {work.saved.path(budget).resolve()} if budget else set()
    )
    files, unread = read_sources([path for path in paths if path.resolve() not in read], progress)
    targets = next((file for file in files if is_targets(file, list(work.raw["channels"]))), None)
    files = joinable([file for file in files if file is not targets], unread)
    if files:
        work.list_sources()
    draft = Draft(Path(work.saved.origin), work.raw)
    draft.guesses += [Problem("guessed_download.covered", Place(path.name)) for path in paths if path.resolve() in read]

    budgets = []
    for file in files:
        fitting = [at for at, source in known.items() if _has_columns(work, at, file) and _is_same_kind(file, source)]
        if continued := [at for at in fitting if _continues(file, known[at])]:
            best = max(continued, key=lambda at: _shared_words(file, known[at]))
            for at in continued:
                if known[at].table.path == known[best].table.path:
                    draft.apply(_widened(draft, work, at, file))
            draft.guess("guessed_download", file, file=known[best].table.path.name)
        elif may_be_a_budget(file):
            budgets.append(file)
        elif fitting and not file.spend:
            choices = [
                Choice.of("unclear_download.same", _widened(draft, work, fitting[0], file)),
                Choice.of("unread_file.leave"),
            ]
            if sales := further_sales(draft, file):
                choices.insert(1, adding_sales(draft, sales))
            draft.ask(file.table.path.name, "unclear_download", file, choices, file=known[fitting[0]].table.path.name)
        else:
            draft.files.append(file)
            add_source(draft, file)
    prefer_converted_spend(draft)
    propose_time_zone(draft)
    problems = try_reading(draft, progress)
    ask_about_short_sources(draft)
    if targets:
        propose_approved_budget(draft, targets)
    for file in budgets:
        ask_budget_or_spend(draft, file)
    ask_what_is_left(draft, unread)
    work.raw = in_long_form(draft.settings)
    return draft, problems


def _known_sources(work: Rework) -> dict[int, Roles]:
    known = {}
    for position in range(len(work.saved.config.all_sources)):
        try:
            known[position] = work.roles(position)
        except DataError:  # the trial reading reports it
            continue
    return known


def _has_columns(work: Rework, position: int, file: Roles) -> bool:
    """Return whether a new file has every heading that a source reads."""
    source = work.saved_source(position)
    needed = [*source.date_parts, source.across, *([source.pivot.names, source.pivot.values] if source.pivot else [])]
    for heading in work.columns(position).values():
        needed += (
            [heading] if isinstance(heading, str) else [part for step in heading.values() for part in as_list(step)]
        )
    return {fold(heading) for heading in needed if heading} <= set(map(fold, file.table.headings))


def _is_same_kind(file: Roles, source: Roles) -> bool:
    if file.table.is_in_database or source.table.is_in_database:
        return False
    return file.export == source.export or not (file.export and source.export)


def _continues(file: Roles, source: Roles) -> bool:
    """Return whether a new file is a further download of a source, and not another account or platform like it."""
    if is_same_report(file, source) or undated_name(file.table) == undated_name(source.table):
        return True
    if file.campaign and source.campaign:
        shared = set(file.campaign.names) & set(source.campaign.names)
        return 2 * len(shared) > len(file.campaign.names) and not names_another_channel(file.table, source.table)
    return False


def _shared_words(file: Roles, source: Roles) -> int:
    return len(set(undated_name(file.table).split()) & set(undated_name(source.table).split()))


def _widened(draft: Draft, work: Rework, position: int, file: Roles) -> Change:
    folder = draft.config.parent
    listed = [
        path for name in as_list(draft.settings["data"][position]["file"]) for path in work.matching(position, name)
    ]
    return Change(
        "set", ("data", position, "file"), file_key([*listed, *(table.path for table in file.tables)], folder)
    )
