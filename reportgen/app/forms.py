"""Forms whose fields stand for config keys."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from reportgen import Change, ConfigError, ConfigFile, Place, Problem
from reportgen.problems import KeyPath

Typed = dict[KeyPath, Any]  # what the user entered, by each field's key


@dataclass(frozen=True, eq=False)
class FormField:
    key: KeyPath
    label: str
    help: str = ""
    kind: str = "text"  # or textarea, select, checkboxes, switch, date
    options: Mapping[str, str] = field(default_factory=dict)  # labels, by value
    example: str = ""
    is_required: bool = False
    anchor: str = ""  # the part of the brief to show while the field has the focus
    codes: tuple[str, ...] = ()  # of problems that are placed at a wider key, but belong beside this field
    twins: tuple[KeyPath, ...] = ()  # other keys that are always given the same value
    group: str = ""  # fields of one group stand together under this heading

    @property
    def name(self) -> str:
        return json.dumps(self.key)


@dataclass(frozen=True)
class Form:
    """A form edits the keys of its fields or, if it has `new_entry`, turns them into something to add."""

    id: str
    title: str
    fields: Sequence[FormField]
    saved: str  # says what a save did
    intro: str = ""
    button: str = "Save"
    new_entry: Callable[[ConfigFile, Typed], Iterable[Change]] | None = None

    def stored(self, config: ConfigFile, each: FormField) -> Any:
        return "" if self.new_entry else _tidy(config.value(*each.key) or "")

    def typed(self, posted: Mapping[str, list[str]]) -> Typed:
        values = {each: posted.get(each.name, []) for each in self.fields}
        return {each.key: said if each.kind == "checkboxes" else _tidy("".join(said)) for each, said in values.items()}

    def edit(self, config: ConfigFile, posted: Mapping[str, list[str]]) -> Iterable[Change]:
        """Return the changes for the fields that the user altered. The other fields may since have changed on disk."""
        typed = self.typed(posted)
        if missing := [each for each in self.fields if each.is_required and not typed[each.key]]:
            raise ConfigError(*(Problem("field_is_empty", Place(key=each.key)) for each in missing))
        if self.new_entry:
            return self.new_entry(config, {key: value for key, value in typed.items() if value})
        changes, conflicts = [], []
        for each in self.fields:
            shown, new, stored = posted.get(f"was:{each.name}"), typed[each.key], self.stored(config, each)
            if shown is None or new in (_tidy(shown[0]), stored):
                continue
            if _tidy(shown[0]) != stored:
                conflicts.append(Problem("changed_meanwhile", Place(key=each.key), value=stored or "(empty)"))
            changes += [Change("set", key, new) if new else Change("remove", key) for key in (each.key, *each.twins)]
        if conflicts:
            raise ConfigError(*conflicts)
        return changes

    def change_label(self, posted: Mapping[str, list[str]]) -> str:
        """Return what Undo calls a save of these values. It names the field if only one was altered."""
        typed = self.typed(posted)
        altered = [
            each for each in self.fields if typed[each.key] != _tidy("".join(posted.get(f"was:{each.name}", [])))
        ]
        return f"Changed “{altered[0].label}”" if len(altered) == 1 and not self.new_entry else self.saved

    @property
    def groups(self) -> dict[str, list[FormField]]:
        return {name: list(members) for name, members in groupby(self.fields, lambda each: each.group)}

    def has_values(self, config: ConfigFile, fields: Iterable[FormField]) -> bool:
        return any(self.stored(config, each) for each in fields)

    def problems_at(self, each: FormField | None, problems: Iterable[Problem]) -> list[Problem]:
        """Return the problems that belong beside this field or, for None, above the whole form."""
        return [problem for problem in problems if self.field_of(problem) is each]

    def field_of(self, problem: Problem) -> FormField | None:
        """Return the field that a problem is about. A new entry's fields have keys that begin inside the entry."""
        key = problem.place.key
        starts = range(len(key)) if self.new_entry else [0]
        runs = {key[start:stop] for start in starts for stop in range(start + 1, len(key) + 1)}
        fitting = [each for each in self.fields if each.key in runs or problem.code in each.codes]
        return max(fitting, key=lambda each: len(each.key), default=None)


def nested(typed: Typed) -> dict[Any, Any]:
    """Return the values as nested mappings, such as {"spend": {"TV": 5}} for the key ("spend", "TV")."""
    entry: dict[Any, Any] = {}
    for (*parents, last), value in typed.items():
        holder = entry
        for step in parents:
            holder = holder.setdefault(step, {})
        holder[last] = value
    return entry


def _tidy(value: Any) -> Any:
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else value
