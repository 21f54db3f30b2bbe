"""This module defines `questions`, where `init` leaves what it could not settle so that no build passes over it."""

from copy import deepcopy
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from reportgen.config.section import ConfigSection
from reportgen.config.values import Name
from reportgen.problems import Change, Choice, Place, Problem


def _key_path(key: Any) -> Any:
    """Return the path with a source's position as a number, since a YAML file's values all arrive as text."""
    if isinstance(key, list) and key[:1] == ["data"] and key[1:] and str(key[1]).isdecimal():
        return ["data", int(key[1]), *key[2:]]
    return key


class StoredChange(ConfigSection):
    action: Literal["set", "add", "rename", "remove"]
    key: Annotated[list[str | int], Field(min_length=1), BeforeValidator(_key_path)]
    value: Any = None


class OpenQuestion(ConfigSection):
    ask: str
    choices: dict[str, list[StoredChange]] = Field(default_factory=dict)
    """Each answer, with the changes that it makes to the config."""

    def as_problem(self, name: str, place: Place) -> Problem:
        """Return the question with its choices, each of which also takes the question out of the config."""
        choices = [
            Choice(label, (*(Change(each.action, tuple(each.key), each.value) for each in edit), answered(name)))
            for label, edit in self.choices.items()
        ]
        return Problem("open_question", place, choices, ask=self.ask)


Questions = dict[Name, OpenQuestion]


def answered(name: str) -> Change:
    return Change("remove", ("questions", name))


def stored_form(question: Problem) -> dict[str, Any]:
    """Return a question as the config holds it."""

    def stored(change: Change) -> dict[str, Any]:
        value = {} if change.value is None else {"value": deepcopy(change.value)}  # or YAML writes an alias
        return {"action": change.action, "key": list(change.key), **value}

    return {"ask": str(question), "choices": {each.label: list(map(stored, each.edit)) for each in question.choices}}
