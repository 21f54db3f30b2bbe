"""Turn marketing spend and sales into a budget brief that finance can trust."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.problems import Change, Choice, ConfigError, DataError, OutputError, Place, Problem, ReportError
from reportgen.version import VERSION as __version__

if TYPE_CHECKING:
    from reportgen.api.check import check
    from reportgen.api.init import init
    from reportgen.api.report import GroupsFailed, Report, build, build_all
    from reportgen.api.verify import verify
    from reportgen.config.edit import edit_config

__all__ = [
    "Change",
    "Choice",
    "ConfigError",
    "DataError",
    "GroupsFailed",
    "OutputError",
    "Place",
    "Problem",
    "Report",
    "ReportError",
    "__version__",
    "build",
    "build_all",
    "check",
    "edit_config",
    "init",
    "verify",
]
_MODULES = {"check": "api.check", "edit_config": "config.edit", "init": "api.init", "verify": "api.verify"}


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    return getattr(import_module(f"reportgen.{_MODULES.get(name, 'api.report')}"), name)
