"""Build the problems that several rules share. Each has only a key path, and the loader adds the file and line."""

from collections.abc import Iterable
from difflib import get_close_matches

from reportgen.problems import Change, Choice, KeyPath, Place, Problem, suggest


def nearest(name: str, known: Iterable[str]) -> list[str]:
    """Return the known name that was probably meant, in a list that is empty if none is near."""
    by_case = {option.casefold(): option for option in known}
    return [by_case[match] for match in get_close_matches(name.casefold(), by_case, n=1)]


def use_instead(path: KeyPath, values: Iterable[object]) -> list[Choice]:
    """Return a choice for each value, which writes that value at the path."""
    return [Choice.of("use_value", Change("set", path, value), value=value) for value in values]


def unknown_name(code: str, path: KeyPath, name: str, known: Iterable[str], noun: str) -> Problem:
    """Return the problem of a misspelt name, which is either the path's last key or the value at the path."""
    known = list(known)
    changes = [Change("rename" if path[-1] == name else "set", path, meant) for meant in nearest(name, known)]
    choices = [Choice.of("use_value", change, value=change.value) for change in changes]
    return Problem(code, Place(key=path), choices, name=name, suggestion=suggest(name, known, noun))
