"""A pivot reads one column, so a table is listed again for its clicks. This module keeps such sources in step."""

from dataclasses import replace
from typing import Any

from reportgen.config.sources import Source
from reportgen.problems import Change, Problem

ROW_KEYS = [("where",), ("unless",), ("duplicates",), ("subtotals",)]  # these say which rows count


def sources_by_rows(sources: list[Source]) -> list[list[int]]:
    """Return for each source the positions of those that pivot the same rows, with its own among them."""
    own_keys: Any = {"pivot": {"values", "into"}, "fee": True, "scale": True}
    rows = [source.model_dump(exclude=own_keys) if source.pivot else at for at, source in enumerate(sources)]
    return [[at for at, other in enumerate(rows) if other == own] for own in rows]


def for_the_same_rows(problem: Problem, position: int, sources: list[Source]) -> Problem:
    """Return a source's problem with answers that also change the other sources of the same rows."""
    alike = sources_by_rows(sources)[position]

    def spread(change: Change) -> list[Change]:
        if change.key[:2] != ("data", position) or change.key[2:3] not in ROW_KEYS:
            return [change]
        return [replace(change, key=("data", at, *change.key[2:])) for at in alike]

    edits = [tuple(each for change in choice.edit for each in spread(change)) for choice in problem.choices]
    choices = [replace(choice, edit=edit) for choice, edit in zip(problem.choices, edits, strict=True)]
    return Problem(problem.name, problem.place, choices, **problem.values) if choices else problem
