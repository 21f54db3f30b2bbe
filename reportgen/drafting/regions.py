"""Propose `regions`, so that the brief can compare regions and measure experiments in them."""

from reportgen.config.names import fold
from reportgen.drafting.draft import Draft
from reportgen.drafting.profiles import Profile
from reportgen.drafting.roles import Roles
from reportgen.problems import Change, Edit


def regions_edit(draft: Draft) -> Edit:
    """Return the edit that reads the outcome's regions in every file that has them, or nothing if none is useful."""
    holder = draft.outcome_file
    if not holder or not holder.regions or "regions" in draft.settings:
        return ()
    others = [file for file in draft.files if file.regions and file is not holder and draft.key_of(file)]
    # An order may name a city, a state and a country. The one that counts is the one that the spend is reported by.
    own = max(holder.regions, key=lambda column: sum(_shared(column, _closest(file, column)) for file in others))
    theirs = {file: _closest(file, own) for file in others}
    if (holder.is_transactions or holder.listed) and not any(_shared(own, column) for column in theirs.values()):
        return ()
    renamed = [
        Change("set", (*(draft.key_of(file) or ()), "columns", own.heading), column.heading)
        for file, column in theirs.items()
        if column.heading != own.heading
    ]
    return (Change("set", ("regions",), own.heading), *renamed)


def _closest(file: Roles, column: Profile) -> Profile:
    return max(file.regions, key=lambda other: _shared(column, other))


def _shared(one: Profile, other: Profile) -> int:
    return len(set(map(fold, one.names)) & set(map(fold, other.names)))
