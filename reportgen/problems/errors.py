"""The errors that reportgen raises on purpose. Each one carries the problems that caused it."""

from reportgen.problems.problem import Problem

MOST_SHOWN = 30


class ReportError(Exception):
    """The parent of every error that reportgen raises on purpose."""

    exit_status = 2

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(dict.fromkeys(self.args))

    def __str__(self) -> str:
        lines = [problem.with_choices() for problem in self.problems[:MOST_SHOWN]]
        if len(self.problems) > MOST_SHOWN:
            lines.append("There are more problems than are shown here.")
        return "\n".join(lines)


class ConfigError(ReportError):
    """The config needs fixing."""


class DataError(ReportError):
    """A data file needs fixing, or is ambiguous."""


class OutputError(ReportError):
    """Something that was asked for could not be written."""

    exit_status = 1
