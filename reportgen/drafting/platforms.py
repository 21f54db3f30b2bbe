"""Propose each channel's impressions and reported value, where its export has them and they can be used."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from reportgen.arrays import Array
from reportgen.config.headings import says, unqualified, without
from reportgen.dataset.prepare import lacks_impressions
from reportgen.drafting.draft import Draft
from reportgen.drafting.roles import RATIO_MARK, Roles
from reportgen.drafting.survey import Profile
from reportgen.ingest.table import CleanTable
from reportgen.problems import ConfigError, DataError

LEAST_CORRELATION = 0.5
MEANINGS = ("spend", "impressions", "claim", "revenue")

Offer = tuple[str, str, Roles, Profile]  # the channel's label, its key, and the file and column that would fill it


def propose_platform_columns(draft: Draft, read: Callable[[dict[str, Any]], CleanTable]) -> None:
    """Add the columns that would not stop a build to the draft. `read` returns the table for some settings."""
    offers = [
        (label, key, file, column)
        for label, (file, spend) in draft.spend_of.items()
        if label in draft.settings["channels"]
        for key, columns in (("impressions", _impressions(file)), ("reported", _claims(draft, file)))
        for column in _belonging(columns, file, spend)
    ]
    if not offers:
        return
    trial: dict[str, Any] = _with_offers(draft, offers) | {"blank_spend": "skip"}
    try:
        frame = read(trial).frame
    except (ConfigError, DataError) as error:
        draft.doubt("unused_platform_columns", reason=error.problems[0])
        return

    def is_usable(label: str, key: str) -> bool:
        if key == "reported":
            return True
        rows = frame[[label, trial["channels"][label][key]]].dropna(subset=label).to_numpy()
        return not (np.isnan(rows).any() or lacks_impressions(*rows.T)) and _move_together(*rows.T)

    usable = []
    for label, key, file, column in offers:
        if is_usable(label, key):
            usable.append((label, key, file, column))
            draft.guess(f"guessed_{key}", label=label, heading=column.heading)
        else:
            draft.guess("impressions_unused", label=label, heading=column.heading)
    if usable:
        draft.settings = _with_offers(draft, usable)


def _move_together(spend: Array, impressions: Array) -> bool:
    if not np.ptp(spend) or not np.ptp(impressions):
        return False
    return bool(np.corrcoef(spend, impressions)[0, 1] > LEAST_CORRELATION)


def _amounts(file: Roles) -> list[Profile]:
    return [
        column
        for column in file.columns
        if column.is_number
        and column.positive
        and not (column.percentages or column.says("spend", "unpaid") or RATIO_MARK.search(column.heading))
        and not says(unqualified(column.heading), "ratio")
    ]


def _impressions(file: Roles) -> list[Profile]:
    return [column for column in _amounts(file) if column.says("impressions")]


def _claims(draft: Draft, file: Roles) -> list[Profile]:
    """Return the columns in which a platform may claim some of the outcome, in the outcome's own unit."""
    if draft.settings["outcome"].get("unit") == "money":
        meanings = ("claim",) if file is draft.outcome_file else ("claim", "revenue")
        return [column for column in _amounts(file) if column.says(*meanings) and column is not draft.outcome]
    if file is draft.outcome_file or not draft.outcome.says("count"):
        return []
    return [column for column in _amounts(file) if column.says("count") and not column.says("claim", "value")]


def _belonging(columns: list[Profile], file: Roles, spend: Profile) -> list[Profile]:
    """Return at most one of the columns. In a file of several channels, it must name the same channel as `spend`."""
    if len(file.spend) > 1:
        columns = [each for each in columns if without(each.heading, *MEANINGS) == without(spend.heading, *MEANINGS)]
    return sorted(columns, key=lambda column: len(column.heading))[:1]


def _with_offers(draft: Draft, offers: list[Offer]) -> dict[str, Any]:
    settings = deepcopy(draft.settings)
    channels: dict[str, dict[str, str]] = {label: {"spend": label} for label in settings["channels"]}
    long_sources: dict[tuple[int, str], dict[str, Any]] = {}
    for label, key, file, column in offers:
        if not isinstance(settings["data"], list):
            channels[label][key] = column.heading
            continue
        name = channels[label][key] = f"{label} {key}"
        place = next(at for at, (roles, _) in enumerate(draft.entries) if roles is file)
        source = settings["data"][place]
        if "pivot" not in source:
            source["columns"][name] = column.heading
            continue
        # A pivot reads one column of amounts, so the file is listed again for each other.
        pivot = source["pivot"] | {"values": column.heading, "into": {}}
        again = long_sources.setdefault((place, key), deepcopy(source) | {"pivot": pivot})
        again["pivot"]["into"][name] = source["pivot"].get("into", {}).get(label, label)
    if long_sources:
        settings["data"] += long_sources.values()
    settings["channels"] = {label: keys if len(keys) > 1 else label for label, keys in channels.items()}
    return settings
