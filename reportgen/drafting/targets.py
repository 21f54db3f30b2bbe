"""Recognise a spreadsheet of targets and budgets, and propose it as `approved_budget`."""

from copy import deepcopy

from reportgen.config.headings import says, without
from reportgen.config.names import fold
from reportgen.drafting.downloads import file_key
from reportgen.drafting.draft import Draft
from reportgen.drafting.profiles import Profile, saying
from reportgen.drafting.roles import Roles
from reportgen.drafting.sources import add_source
from reportgen.ingest.exports.dates import DAY_ORDERS, readings_of, spacing_of
from reportgen.periods import period_name
from reportgen.problems import Change, Choice

PLANNED = ("forecast", "budget", "approved")
NAMES_SHOWN = 6
SALES = ("net_revenue", "revenue", "sales")


def is_targets(file: Roles, channels: list[str]) -> bool:
    """Return whether a table is by month, quarter or year, and says that its amounts are only planned.

    A column called a budget may be the only record of what a channel such as TV spent. It is taken for a plan if it
    is a total, or is for one of these `channels`, whose spend is already known.
    """
    if file.across or file.is_transactions or not _periods(file) or file.campaign or saying(file.columns, "actual"):
        return False
    name = f"{file.table.path.stem} {file.name}"
    if says(name, "forecast", "approved") or (says(name, "budget") and not says(_subject(name), "media")):
        return True
    if targets := _targets(file):
        return all(each.says(*PLANNED) for each in targets)
    subjects = {_subject(each.heading) for each in saying(file.numbers, "budget")}
    return all(each.says("budget") for each in file.spend) and bool(subjects & {"", *map(_subject, channels)})


def _periods(file: Roles) -> Profile | None:
    if file.dates_repeat and not file.varying("channel"):
        return None
    if len(file.date) == 1 and spacing_of(file.date[0].dates) == "month":
        return file.date[0]
    return next((each for each in file.columns if each.names and all(map(period_name, each.names))), None)


def _targets(file: Roles) -> list[Profile]:
    return [each for each in saying(file.numbers, *SALES, "count", "goal") if not each.says("spend", "media")]


def _subject(name: str) -> str:
    """Return the words that name a channel: "tv" for "TV media budget", and nothing for "Total spend"."""
    return without(name, *PLANNED, "spend", "total", "all_media")


def channels_by_subject(draft: Draft) -> dict[str, str]:
    return {fold(_subject(label)): label for label in draft.settings["channels"]}


def budget_keys(draft: Draft, file: Roles, **keys: object) -> dict[str, object]:
    table = file.table
    keys = {"file": file_key([table.path], draft.config.parent), "sheet": table.tab, "locale": table.locale, **keys}
    return {key: value for key, value in keys.items() if value}


def propose_approved_budget(draft: Draft, file: Roles) -> None:
    if file.table.is_in_database:
        draft.doubt("budget_in_database", file)
        return
    periods, names = _periods(file), file.varying("channel")
    assert periods
    labels = channels_by_subject(draft)
    subjects = {each.heading: fold(_subject(each.heading)) for each in file.numbers if each not in _targets(file)}
    total = next((heading for heading, subject in subjects.items() if not subject), None)
    by_channel = {labels[subject]: heading for heading, subject in subjects.items() if subject and subject in labels}
    budgets = saying(file.numbers, "spend", "budget", "media")
    unmatched = [each.heading for each in budgets if subjects.get(each.heading) not in (None, "", *labels)]
    spend = total if total and (unmatched or not by_channel) else by_channel
    outcome = None if names else _outcome_target(draft, file)
    if spend or outcome:
        keys = {"date": periods.heading, "channel": names.heading if names else None, "outcome": outcome}
        draft.settings["approved_budget"] = budget_keys(draft, file, **keys, spend=spend)
        draft.guess("guessed_approved_budget", file)
    if strangers := [name for name in names.names if fold(name) not in map(fold, labels.values())] if names else []:
        draft.doubt("unmatched_budgets.rows", file, names=strangers)
    elif (unmatched and not total) or not (spend or outcome):
        draft.doubt("unmatched_budgets", file, headings=unmatched or list(subjects))


def _outcome_target(draft: Draft, file: Roles) -> str | None:
    """Return the heading of the target that is in the outcome's own unit."""
    outcome = draft.settings["outcome"]
    kinds = SALES if outcome.get("unit") == "money" or says(outcome["column"], "sales") else ()
    same_words = ("", without(outcome["column"]))
    return next(
        (each.heading for each in _targets(file) if each.says(*kinds) or without(each.heading, *PLANNED) in same_words),
        None,
    )


def may_be_a_budget(file: Roles) -> bool:
    """Return whether a table has months across, and neither its name, its title nor its cents say that it was spent."""
    table = file.table
    months = [column for column in file.columns if readings_of(column.heading, None)] if file.across else []
    readings = [readings_of(column.heading, None) for column in months]
    if not any(spacing_of([each[order] for each in readings if order in each]) == "month" for order in DAY_ORDERS):
        return False
    title = " ".join(
        [table.path.stem, file.name, *(cell for row in table.sheet.head[: table.header + 1] for cell in row)]
    )
    if says(title, *PLANNED, "plan"):
        return True
    return not says(title, "spend", "actual") and not any(column.fractions for column in months)


def ask_budget_or_spend(draft: Draft, file: Roles) -> None:
    assert file.across
    rows = [name for name in file.across.names if not says(name, "total")]
    target = next((name for name in rows if says(name, *SALES, "goal") and not says(name, "spend", "media")), None)
    rows = [name for name in rows if name != target]
    labels = channels_by_subject(draft)
    by_channel = {labels[subject]: name for name in rows if (subject := fold(_subject(name))) and subject in labels}
    keys = budget_keys(draft, file, across=file.across.heading, outcome=target, spend=by_channel)

    spent = Draft(draft.config, deepcopy(draft.settings))
    add_source(spent, file)
    new = {label: each for label, each in spent.settings["channels"].items() if label not in draft.settings["channels"]}
    as_spend = [Change("add", ("data",), spent.settings["data"][-1]), Change("set", ("grain",), "month")]
    as_spend += [Change("add", ("channels",), label) for label in new]
    choices = [
        Choice.of("budget_or_spend.budget", Change("set", ("approved_budget",), keys)),
        Choice.of("budget_or_spend.spend", *as_spend),
        Choice.of("unread_file.leave"),
    ]
    draft.ask(file.table.path.name, "budget_or_spend", file, choices, names=rows[:NAMES_SHOWN])
