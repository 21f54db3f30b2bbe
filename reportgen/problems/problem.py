"""A problem says what is wrong, where it is, and which edits to the config would settle it."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

from reportgen.problems.addresses import hidden_if_address
from reportgen.problems.edits import Change, Edit, KeyPath
from reportgen.problems.sentences import quote, sentence


@dataclass(frozen=True)
class Place:
    """A place in a data file or in the config. Only a place in the config has a `key`."""

    file: str = ""
    line: int | None = None
    key: KeyPath = ()
    sheet: str | None = None
    cell: str | None = None  # in a workbook, such as B7
    column: str | None = None
    group: str | None = None  # with `by`, the group whose brief it stops

    def __str__(self) -> str:
        line_word = "line" if self.sheet is None else "row"
        parts = [
            self.group and f"Group {quote(self.group)}",
            self.file,
            self.sheet and f"sheet {quote(self.sheet)}",
            f"cell {self.cell}" if self.cell else self.line and f"{line_word} {self.line}",
            self.column and f"column {quote(self.column)}",
            None if self.line else ".".join(map(str, self.key)),
        ]
        return ", ".join(part for part in parts if part)


@dataclass(frozen=True)
class Choice:
    """One answer to a question, with the edit that it makes to the config."""

    label: str
    edit: Edit

    @classmethod
    def of(cls, code: str, /, *changes: Change, **values: Any) -> "Choice":
        """Return a choice whose label is the sentence under `code`."""
        return cls(sentence(code, values), changes)


@dataclass(frozen=True, init=False)
class Problem:
    """Something that stops a build, or that the user should know. A problem that has choices is a question.

    A dotted name such as `margin_above_revenue.percentage` selects another sentence for the code before the dot.
    """

    code: str
    name: str = field(compare=False)  # the code, with any dotted part
    place: Place
    message: str
    values: dict[str, Any] = field(compare=False)
    choices: tuple[Choice, ...] = field(compare=False)

    def __init__(self, name: str, place: Place | None = None, /, choices: Iterable[Choice] = (), **values: Any) -> None:
        values = {key: hidden_if_address(value) for key, value in values.items()}
        fields = {"code": name.partition(".")[0], "place": place or Place(), "message": sentence(name, values)}
        vars(self).update(fields, name=name, values=values, choices=tuple(choices))

    def at(self, place: Place) -> "Problem":
        """Return the same problem at another place."""
        moved = copy(self)
        vars(moved)["place"] = place
        return moved

    def with_choices(self) -> str:
        """Return the problem as a terminal shows it, with a line for each choice and the edit that it stands for."""
        choices = (f"  - {choice.label} [{'; '.join(map(str, choice.edit))}]" for choice in self.choices)
        return "\n".join([str(self), *choices])

    def in_group(self, group: str | None) -> "Problem":
        return self.at(replace(self.place, group=group)) if group else self

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if str(self.place) else self.message
