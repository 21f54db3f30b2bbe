"""Problems as three strings, for the modules that have no codes yet."""

from dataclasses import dataclass

from reportgen.problems import ConfigError, DataError, OutputError, Place, ReportError, quote, suggest

__all__ = ["ConfigError", "DataError", "OutputError", "Problem", "ReportError", "quote", "suggest"]


@dataclass(frozen=True)
class Problem:
    where: object
    found: str
    fix: str
    code = "uncoded"
    choices = ()

    @property
    def place(self) -> Place:
        return Place(str(self.where))

    def at(self, place: Place) -> "Problem":
        return Problem(place, self.found, self.fix)

    def in_group(self, group: str | None) -> "Problem":
        return Problem(f"Group {quote(group)}: {self.where}", self.found, self.fix) if group else self

    def __str__(self) -> str:
        return f"{self.where}: {self.found} {self.fix}".strip()
