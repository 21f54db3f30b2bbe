"""What can go wrong for a user, as records that the command line prints and the app displays."""

from reportgen.problems.edits import Change, Edit, KeyPath
from reportgen.problems.errors import ConfigError, DataError, OutputError, ReportError
from reportgen.problems.problem import Choice, Place, Problem
from reportgen.problems.sentences import quote, suggest

__all__ = [
    "Change",
    "Choice",
    "ConfigError",
    "DataError",
    "Edit",
    "KeyPath",
    "OutputError",
    "Place",
    "Problem",
    "ReportError",
    "quote",
    "suggest",
]
