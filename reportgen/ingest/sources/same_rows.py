"""A pivot reads one column, so a table is listed again for its clicks. This module keeps such sources in step."""

from dataclasses import replace
from typing import Any

from reportgen.config.sources import Source
from reportgen.problems import Change, Problem

ROW_KEYS = ("where", "unless", "duplicates", "subtotals", "opposite_sign")  # these say which rows count


def sources_by_rows(sources: list[Source]) -> list[list[int]]:
    """Return for each source the positions of those that pivot the same rows, with its own among them."""
    own_keys: Any = {"pivot": {"values", "into"}, "fee": True, "scale": True}
    rows = [source.model_dump(exclude=own_keys) if source.pivot else at for at, source in enumerate(sources)]
    return [[at for at, other in enumerate(rows) if other == own] for own in rows]


def for_the_same_rows(problem: Problem, sources: list[Source]) -> Problem:
    """Return a problem with answers that change all the sources of the same rows, where they changed one."""
    alike = dict(enumerate(sources_by_rows(sources)))

    def spread(change: Change) -> list[Change]:
        match change.key:
            case ("data", int(position), key, *rest) if key in ROW_KEYS and position in alike:
                return [replace(change, key=("data", at, key, *rest)) for at in alike[position]]
        return [change]

    edits = [_each_once([each for change in choice.edit for each in spread(change)]) for choice in problem.choices]
    choices = [replace(choice, edit=edit) for choice, edit in zip(problem.choices, edits, strict=True)]
    return Problem(problem.name, problem.place, choices, **problem.values) if choices else problem


def _each_once(changes: list[Change]) -> tuple[Change, ...]:
    return tuple(change for at, change in enumerate(changes) if change not in changes[:at])
