"""What can go wrong for a user, as records that say where, what and how to fix it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

MOST_SHOWN = 30


@dataclass(frozen=True)
class Problem:
    where: str
    found: str
    fix: str

    def __str__(self) -> str:
        return f"{self.where}: {self.found} {self.fix}".strip()


class ReportError(Exception):
    """The parent of every error that reportgen raises on purpose."""

    exit_status = 2

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(dict.fromkeys(self.args))

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:MOST_SHOWN]]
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


def suggest(name: str, known: Iterable[str], noun: str) -> str:
    """The nearest known name as a question, or else a list of them."""
    by_case = {option.casefold(): option for option in known if option}
    if nearest := get_close_matches(name.casefold(), by_case, n=1):
        return f"Did you mean {quote(by_case[nearest[0]])}?"
    shown = ", ".join(quote(option) for option in list(by_case.values())[:25])
    return f"The {noun} are {shown}{' and more' if len(by_case) > 25 else ''}." if shown else f"There are no {noun}."


def quote(text: object) -> str:
    """A user's text, short and without characters that a terminal would act on."""
    shown = "".join(letter if letter.isprintable() else " " for letter in str(text)[:81])
    return f"'{shown[:77]}...'" if len(shown) > 80 else f"'{shown}'"
