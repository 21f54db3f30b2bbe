"""This module holds what `verify` found. Each entry is a record with a code, and prints as a sentence."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from reportgen.problems import Problem
from reportgen.problems.sentences import sentence


@dataclass(frozen=True)
class Verdict:
    checked: tuple[Problem, ...] = ()
    not_checked: tuple[Problem, ...] = ()
    differences: tuple[Problem, ...] = ()
    obstacles: tuple[Problem, ...] = ()  # why a check that was due could not be made
    notes: tuple[Problem, ...] = ()
    other_version: str | None = None  # the version that made the PDF, if it is not this one

    @property
    def passed(self) -> bool:
        return not self.differences and not self.obstacles

    @property
    def headline(self) -> str:
        passed = "in_part" if self.other_version else "passed"
        return sentence(f"verdict.{'failed' if self.differences else 'stopped' if self.obstacles else passed}", {})

    @property
    def by_label(self) -> dict[str, tuple[Problem, ...]]:
        """Return the entries under the labels that they are shown with, the most serious first."""
        kinds = ("differences", "obstacles", "checked", "not_checked", "notes")
        return {sentence(f"verdict.{kind}", {}): getattr(self, kind) for kind in kinds}

    @property
    def limits(self) -> str:
        return sentence("verdict.limits", {})


@dataclass
class Checklist:
    """This class collects the entries of a verdict while the checks run."""

    other_version: str | None
    checked: list[Problem] = field(default_factory=list)
    not_checked: list[Problem] = field(default_factory=list)
    differences: list[Problem] = field(default_factory=list)
    obstacles: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)

    def record(self, check: str, differences: Iterable[Problem]) -> None:
        """Record a check's differences or, if there are none, the code that says that it passed."""
        found = list(differences)
        self.differences += found
        if not found:
            self.checked.append(Problem(check))

    def verdict(self) -> Verdict:
        entries = (self.checked, self.not_checked, self.differences, self.obstacles, self.notes)
        checked, not_checked, differences, obstacles, notes = map(tuple, entries)
        return Verdict(checked, not_checked, differences, obstacles, notes, self.other_version)
