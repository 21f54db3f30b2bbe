"""The changes to a config that the app offers. Each returns an edit, which `edit_config` then makes."""

import os
from collections.abc import Mapping
from pathlib import Path

from reportgen.api.tables import files_and_tables
from reportgen.config.database import DatabaseTable
from reportgen.config.names import fold, printable
from reportgen.drafting import assignment, removal
from reportgen.drafting.assignment import ColumnRole as ColumnRole
from reportgen.drafting.campaign_spend import CampaignSpend, SharedRows
from reportgen.drafting.campaigns import sort_into_channels
from reportgen.drafting.rework import Rework
from reportgen.problems import Edit

ConfigPath = str | os.PathLike[str]


def column_roles(config: ConfigPath, source: int) -> dict[str, ColumnRole]:
    """Return what the config does with each heading of a source. `source` is its position, or 0 for a single file."""
    return assignment.roles_in(Rework(config), source)


def assign_columns(config: ConfigPath, source: int, roles: Mapping[str, ColumnRole]) -> Edit:
    """Return the edit that gives these headings their roles. Spend makes a channel, and one without spend goes."""
    work = Rework(config)
    assignment.assign(work, source, roles)
    return work.edit()


def campaign_channels(config: ConfigPath, source: int) -> tuple[CampaignSpend, ...]:
    """Return a source's campaigns, the largest first, or nothing if they cannot be sorted into channels."""
    return SharedRows(Rework(config), source).campaigns()


def sort_campaigns(config: ConfigPath, source: int, channels: Mapping[str, str]) -> Edit:
    """Return the edit that moves each of these campaigns to the channel with that label, which may be a new one."""
    work = Rework(config)
    sort_into_channels(work, source, channels)
    return work.edit()


def rename_channel(config: ConfigPath, old: str, new: str) -> Edit:
    """Return the edit that changes a channel's label in every key that names it."""
    work, new = Rework(config), printable(new)
    work.check_channel(old)
    if not new or fold(new) in (fold(label) for label in work.raw["channels"] if label != old):
        raise work.refusal("already_a_channel" if new else "label_needed", name=new)
    work.relabel(old, new)
    return work.edit()


def remove_channel(config: ConfigPath, label: str) -> Edit:
    """Return the edit that removes a channel with its limits, budgets, experiments and commentary."""
    work = Rework(config)
    work.check_channel(label)
    work.remove_channel(label)
    return work.edit()


def remove_file(config: ConfigPath, file: ConfigPath | DatabaseTable) -> Edit:
    """Return the edit that stops reading a file or table. A source that has no other goes, with its own channels."""
    work = Rework(config)
    (named,) = files_and_tables([file], Path(config))
    removal.remove_file(work, named)
    return work.edit()
