"""Recognise a spreadsheet of targets and budgets, and propose it as `approved_budget`."""

from reportgen.config.headings import says, without
from reportgen.config.names import fold
from reportgen.drafting.downloads import relative
from reportgen.drafting.draft import Draft
from reportgen.drafting.profiles import Profile
from reportgen.drafting.roles import Roles, saying
from reportgen.ingest.exports.dates import spacing_of
from reportgen.periods import period_name

PLANNED = ("forecast", "budget", "approved")
SALES = ("net_revenue", "revenue", "sales")


def is_targets(file: Roles, channels: list[str]) -> bool:
    """Return whether a table is by month, quarter or year, and says that its amounts are only planned.

    A budget for a channel that has no other record, such as TV, may be all that is known of its spend. One for any of
    these `channels`, whose spend is known, cannot be.
    """
    if not _periods(file) or file.campaign or saying(file.columns, "actual"):
        return False
    name = f"{file.table.path.stem} {file.name}"
    if says(name, "forecast", "approved") or (says(name, "budget") and not says(_subject(name), "media")):
        return True
    if targets := _targets(file):
        return all(each.says(*PLANNED) for each in targets)
    subjects = {_subject(each.heading) for each in saying(file.numbers, "budget")}
    return all(each.says("budget") for each in file.spend) and bool(subjects & {"", *map(_subject, channels)})


def _periods(file: Roles) -> Profile | None:
    is_one_row_each = not file.dates_repeat or file.varying("channel")
    if len(file.date) == 1 and is_one_row_each and spacing_of(file.date[0].dates) == "month":
        return file.date[0]
    return next((each for each in file.columns if each.names and all(map(period_name, each.names))), None)


def _targets(file: Roles) -> list[Profile]:
    return [each for each in saying(file.numbers, *SALES, "count", "goal") if not each.says("spend", "media")]


def _subject(name: str) -> str:
    """Return the words that name a channel: "tv" for "TV media budget", and nothing for "Total spend"."""
    return without(name, *PLANNED, "spend", "total", "all_media")


def propose_approved_budget(draft: Draft, file: Roles) -> None:
    periods, names = _periods(file), file.varying("channel")
    assert periods
    labels = {fold(_subject(label)): label for label in draft.settings["channels"]}
    subjects = {each.heading: fold(_subject(each.heading)) for each in file.numbers if each not in _targets(file)}
    total = next((heading for heading, subject in subjects.items() if not subject), None)
    by_channel = {labels[subject]: heading for heading, subject in subjects.items() if subject and subject in labels}
    budgets = saying(file.numbers, "spend", "budget", "media")
    unmatched = [each.heading for each in budgets if subjects.get(each.heading) not in (None, "", *labels)]
    spend = total if total and (unmatched or not by_channel) else by_channel
    outcome = None if names else _outcome_target(draft, file)
    if spend or outcome:
        keys = {
            "file": relative(file.table.path, draft.config.parent),
            "sheet": file.table.tab,
            "locale": file.table.locale,
        }
        keys |= {"date": periods.heading, "channel": names.heading if names else None, "outcome": outcome}
        draft.settings["approved_budget"] = {key: value for key, value in (keys | {"spend": spend}).items() if value}
        draft.guess("guessed_approved_budget", file)
    if (unmatched and not total) or not (spend or outcome):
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
