"""Draft a whole config from the user's files."""

from pathlib import Path

from reportgen.config.database import FileOrTable
from reportgen.config.long_form import in_short_form
from reportgen.drafting.currency import choose_currency
from reportgen.drafting.downloads import read_sources
from reportgen.drafting.draft import Draft
from reportgen.drafting.outcome import choose_outcome
from reportgen.drafting.profiles import Profile, saying
from reportgen.drafting.questions import ask_about_outcome, ask_what_is_left
from reportgen.drafting.roles import Roles
from reportgen.drafting.sources import add_only_table, add_source
from reportgen.drafting.targets import ask_budget_or_spend, is_targets, may_be_a_budget, propose_approved_budget
from reportgen.drafting.time_zones import propose_time_zone
from reportgen.drafting.trial import try_reading
from reportgen.formats import listing
from reportgen.ingest.readers.sheet import Progress
from reportgen.problems import Change, Choice, DataError, Place, Problem


def first_draft(paths: list[FileOrTable], config: Path, progress: Progress | None) -> tuple[Draft, list[Problem]]:
    """Return the draft for some files, and any problems other than its questions that would stop a build."""
    files, unread = read_sources(paths, progress)
    targets = (
        next((file for file in files if is_targets(file, [other.name for other in files if other is not file])), None)
        if len(files) > 1
        else None
    )
    files = [file for file in files if file is not targets]
    budgets = list(filter(may_be_a_budget, files)) if any(file.spend for file in files) else []
    files = [file for file in files if file not in budgets]
    has_database = any(file.table.is_in_database for file in files)
    if len(files) > 1 or has_database:
        files = joinable(files, unread) or ([] if has_database else files[:1])
    outcome = choose_outcome(files)
    everywhere = Place(listing(path.name for path in paths))
    if not outcome:
        raise DataError(*unread or [Problem("no_outcome_found", everywhere)])

    draft = Draft(config, {"data": [], "outcome": outcome.setting, "channels": {}}, outcome.file, files, outcome.column)
    draft.guesses.append(outcome.guess())
    if outcome.doubt:
        draft.doubt(outcome.doubt, outcome.file, heading=outcome.column.heading)
    needs_a_list = has_database or budgets or outcome.file.pivot or outcome.formula or len(outcome.file.tables) > 1
    if len(files) == 1 and not needs_a_list:
        add_only_table(draft, outcome.file, outcome)
    else:
        for file in files:
            has_other_spend = any(other.spend or other.across for other in files if other is not file)
            add_source(draft, file, outcome if file is outcome.file else None, has_other_spend)
    if not draft.settings["channels"] and not draft.unsure:
        raise DataError(*unread or [Problem("no_spend_found", everywhere)])

    choose_currency(draft, outcome.file, outcome.column)
    propose_time_zone(draft)
    problems = try_reading(draft, progress) if draft.settings["channels"] else []
    if targets:
        propose_approved_budget(draft, targets)
    for key, code in (("channels", "guessed_channels"), ("controls", "guessed_controls")):
        if draft.settings.get(key):
            draft.guess(code, names=list(draft.settings[key]))
    for file in budgets:
        ask_budget_or_spend(draft, file)
    _doubt_tax(draft, outcome.file, outcome.column)
    ask_about_outcome(draft, outcome)
    ask_what_is_left(draft, unread)
    draft.settings = in_short_form(draft.settings)
    return draft, problems


def _doubt_tax(draft: Draft, file: Roles, total: Profile) -> None:
    """Offer to take tax off an order's total. A margin that is applied to the tax would overstate profit."""
    taxes = [each.heading for each in saying(file.numbers, "tax") if not each.says("order_value")]
    key, name = draft.key_of(file), draft.settings["outcome"]["column"]
    if not taxes or not total.says("order_value") or key is None:
        return
    source = draft.settings["data"][key[1]] if key else draft.settings
    read = source.get("columns", {}).get(name, total.heading)
    formula = read if isinstance(read, dict) else {"add": [read]}
    subtracted = formula.get("subtract", [])
    if "add" in formula and taxes[0] not in subtracted:
        edit = Change("set", (*key, "columns", name), formula | {"subtract": [*subtracted, taxes[0]]})
        choice = Choice.of("guessed_with_tax.subtract", edit, tax=taxes[0])
        draft.doubts.append(Problem("guessed_with_tax", file.place, [choice], heading=total.heading, tax=taxes[0]))


def joinable(files: list[Roles], unread: list[Problem]) -> list[Roles]:
    """Return the tables that have dates to be joined on. Any other that has spend or sales is added to `unread`."""
    dated = [file for file in files if file.date or file.across]
    for file in files:
        is_side_sheet = file.table.tab and not file.spend
        if file not in dated and not is_side_sheet:
            unread.append(Problem("no_date_found", file.place))
    return dated
