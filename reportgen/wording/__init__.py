"""This package holds every sentence of a brief. `plan.moves.heading` is under `[moves]` in en/plan.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

LANGUAGE = "en"


@cache
def _catalogue(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__name__) / LANGUAGE / f"{name}.toml").read_text("utf-8"))


def load_all() -> None:
    """Read every file of sentences now, for a process that has time to spare before its first brief."""
    for file in (files(__name__) / LANGUAGE).iterdir():
        if file.name.endswith(".toml"):
            _catalogue(file.name.removesuffix(".toml"))


def entry(key: str) -> Any:
    """Return the sentence or table of sentences under this key, or None if there is no such key."""
    name, *path = key.split(".")
    found: Any = _catalogue(name)
    for part in path:
        found = found.get(part) if isinstance(found, dict) else None
    return found


def say(key: str, /, **values: object) -> str:
    """Return the sentence with its values put in. `kind` chooses among forms for `money` and `counts`,
    which are the two kinds of outcome, and `count` among forms for `one` and `other`.
    """
    sentence = entry(key)
    if sentence is None:
        raise KeyError(key)
    if isinstance(sentence, dict) and "money" in sentence:
        sentence = sentence[values["kind"]]
    if isinstance(sentence, dict):
        sentence = sentence["one" if values["count"] == 1 else "other"]
    return sentence.format_map(values)
