"""Recognise a spreadsheet of targets and budgets, and propose it as `approved_budget`."""

from typing import Any

from reportgen.config.headings import says, without
from reportgen.config.names import fold
from reportgen.drafting.downloads import relative
from reportgen.drafting.draft import Draft
from reportgen.drafting.profiles import Profile
from reportgen.drafting.roles import OUTCOMES, Roles, saying
from reportgen.ingest.exports.dates import spacing_of
from reportgen.periods import period_name

PLANNED = ("forecast", "budget", "approved")
NOT_THE_CHANNEL = (*PLANNED, "spend", "total", "all_media")


def is_targets(file: Roles) -> bool:
    """Return whether a table has a row for each month, quarter or year, and says that its amounts are only planned."""
    if (
        not _periods(file)
        or file.campaign
        or file.varying("channel")
        or any(each.says("actual") for each in file.columns)
    ):
        return False
    has_target = any(each.says(*PLANNED) for each in _targets(file))
    has_only_targets = all(each.says(*PLANNED) for each in _targets(file))
    is_named = says(f"{file.table.path.stem} {file.name}", "forecast", "approved")
    is_budget = says(file.name, "budget") and not says(without(file.name, "all_media"), "media")
    return (has_target and has_only_targets) or is_named or is_budget


def _periods(file: Roles) -> Profile | None:
    if len(file.date) == 1 and not file.dates_repeat and spacing_of(file.date[0].dates) == "month":
        return file.date[0]
    return next((each for each in file.columns if each.names and all(map(period_name, each.names))), None)


def _targets(file: Roles) -> list[Profile]:
    return [
        each
        for each in saying(file.numbers, *OUTCOMES[:3], "count", "vague_outcome", "goal")
        if not each.says("spend", "media")
    ]


def propose_approved_budget(draft: Draft, file: Roles) -> None:
    periods = _periods(file)
    assert periods
    outcome = draft.settings["outcome"]
    kinds = (
        ("net_revenue", "revenue", "sales")
        if outcome.get("unit") == "money" or says(outcome["column"], "sales")
        else ()
    )
    targets = [
        each
        for each in _targets(file)
        if each.says(*kinds) or without(each.heading, *PLANNED) in ("", outcome["column"].casefold())
    ]
    budgets = [each for each in saying(file.numbers, "spend", "budget", "media") if each not in _targets(file)]
    named = {
        each.heading: fold(without(each.heading, *NOT_THE_CHANNEL))
        for each in file.numbers
        if each not in _targets(file)
    }
    labels = {fold(without(label, *NOT_THE_CHANNEL)): label for label in draft.settings["channels"]}
    by_channel = {labels[name]: heading for heading, name in named.items() if name and name in labels}
    totals = [each.heading for each in budgets if not named[each.heading]]
    unmatched = [each.heading for each in budgets if each.heading not in (*totals, *by_channel.values())]
    spend: Any = by_channel if by_channel and not (unmatched and totals) else next(iter(totals), None)
    keys = {"file": relative(file.table.path, draft.config.parent), "sheet": file.table.tab, "date": periods.heading}
    amounts = {"outcome": targets[0].heading if targets else None, "spend": spend}
    if any(amounts.values()):
        draft.settings["approved_budget"] = {key: value for key, value in (keys | amounts).items() if value}
        draft.guess("guessed_approved_budget", file)
    if (unmatched and not totals) or not any(amounts.values()):
        draft.doubt("unmatched_budgets", file, headings=unmatched or list(named))
