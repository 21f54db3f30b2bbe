"""Keep a config's open questions true while its sources and channels change.

A question is taken in its stored form, whose choices name a source by its position and a channel by its label.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

StoredQuestion = dict[str, Any]


def drop_questions(raw: dict[str, Any], is_moot: Callable[[StoredQuestion], bool]) -> None:
    if kept := {name: question for name, question in raw.get("questions", {}).items() if not is_moot(question)}:
        raw["questions"] = kept
    else:
        raw.pop("questions", None)


def is_about(question: StoredQuestion, file_name: str) -> bool:
    """Return whether the question is about this file, which is so if its text begins with the file's name."""
    return str(question["ask"]).startswith((f"{file_name}:", f"{file_name},"))


def sources_changed_by(question: StoredQuestion) -> set[int]:
    return {int(key[1]) for key in _keys_under("data", question)}


def follow_sources(raw: dict[str, Any], new_positions: Mapping[int, int]) -> None:
    """Point each answer at its source's new position. A question about a source that has none is dropped."""
    drop_questions(raw, lambda question: not sources_changed_by(question) <= new_positions.keys())
    for question in raw.get("questions", {}).values():
        for key in _keys_under("data", question):
            key[1] = str(new_positions[int(key[1])])


def follow_channel(raw: dict[str, Any], old: str, new: str | None) -> None:
    """Point each answer at a channel's new label. With None, the answers that need the channel are dropped."""
    for question in raw.get("questions", {}).values():
        for label, edit in list(question.get("choices", {}).items()):
            for key in [change["key"] for change in edit if change["key"][:2] == ["channels", old]]:
                key[1] = new
                if not new:
                    question["choices"].pop(label, None)


def _keys_under(section: str, question: StoredQuestion) -> Iterator[list[Any]]:
    keys = (change["key"] for edit in question.get("choices", {}).values() for change in edit)
    return (key for key in keys if key[0] == section and key[1:])
