"""Turn marketing spend and sales into a budget brief that finance can trust."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.problems import Change, Choice, ConfigError, DataError, OutputError, Place, Problem, ReportError
from reportgen.version import VERSION as __version__

if TYPE_CHECKING:
    from reportgen.api.additions import propose_additions
    from reportgen.api.check import check
    from reportgen.api.config_file import ConfigFile
    from reportgen.api.editing import (
        ColumnRole,
        assign_columns,
        campaign_channels,
        column_roles,
        remove_channel,
        remove_file,
        rename_channel,
        sort_campaigns,
    )
    from reportgen.api.experiment import implied_return
    from reportgen.api.groups import build_group, save_all
    from reportgen.api.history import left_over, previous_edit, saved_briefs
    from reportgen.api.init import init
    from reportgen.api.report import GroupsFailed, Report, build, build_all
    from reportgen.api.survey import survey
    from reportgen.api.tables import database_tables
    from reportgen.api.verify import verify
    from reportgen.api.warm_up import warm_up
    from reportgen.config.database import DatabaseTable
    from reportgen.config.edit import edit_config

__all__ = [
    "Change",
    "Choice",
    "ColumnRole",
    "ConfigError",
    "ConfigFile",
    "DataError",
    "DatabaseTable",
    "GroupsFailed",
    "OutputError",
    "Place",
    "Problem",
    "Report",
    "ReportError",
    "__version__",
    "assign_columns",
    "build",
    "build_all",
    "build_group",
    "campaign_channels",
    "check",
    "column_roles",
    "database_tables",
    "edit_config",
    "implied_return",
    "init",
    "left_over",
    "previous_edit",
    "propose_additions",
    "remove_channel",
    "remove_file",
    "rename_channel",
    "save_all",
    "saved_briefs",
    "sort_campaigns",
    "survey",
    "verify",
    "warm_up",
]
_NAMES_BY_MODULE = {
    "api.additions": ("propose_additions",),
    "api.check": ("check",),
    "api.config_file": ("ConfigFile",),
    "api.editing": (
        "ColumnRole",
        "assign_columns",
        "campaign_channels",
        "column_roles",
        "remove_channel",
        "remove_file",
        "rename_channel",
        "sort_campaigns",
    ),
    "api.experiment": ("implied_return",),
    "api.groups": ("build_group", "save_all"),
    "api.history": ("left_over", "previous_edit", "saved_briefs"),
    "api.init": ("init",),
    "api.report": ("GroupsFailed", "Report", "build", "build_all"),
    "api.survey": ("survey",),
    "api.tables": ("database_tables",),
    "api.verify": ("verify",),
    "api.warm_up": ("warm_up",),
    "config.database": ("DatabaseTable",),
    "config.edit": ("edit_config",),
}


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line starts quickly."""
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"reportgen.{module}"), name)
    raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
