"""What `verify` found."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Verdict:
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)  # why a check that was due could not be made
    notes: list[str] = field(default_factory=list)
    other_version: str | None = None

    @property
    def passed(self) -> bool:
        return not self.differences and not self.obstacles

    def record(self, what: str, differences: Iterable[str]) -> None:
        found = list(differences)
        self.differences += found
        if not found:
            self.checked.append(what)
