"""Turn marketing spend and sales into a budget brief that finance can trust."""

from typing import TYPE_CHECKING, Any

from reportgen.problems import ConfigError, DataError, OutputError, ReportError
from reportgen.version import VERSION as __version__

if TYPE_CHECKING:
    from reportgen.api.report import GroupsFailed, Report, build, build_all

__all__ = [
    "ConfigError",
    "DataError",
    "GroupsFailed",
    "OutputError",
    "Report",
    "ReportError",
    "__version__",
    "build",
    "build_all",
]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    from reportgen.api import report

    return getattr(report, name)
