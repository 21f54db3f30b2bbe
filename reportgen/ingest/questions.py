"""Helpers for the questions that the reader asks when the files cannot settle something."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from reportgen.problems import Change, Choice, KeyPath
from reportgen.wording import say

LINES_SHOWN = 5


def answers(code: str, key: KeyPath, *values: str) -> list[Choice]:
    """Return a choice for each value that the key could be set to. Its label is the message `code.value`."""
    return [Choice.of(f"{code}.{value}", Change("set", key, value)) for value in values]


def confirmation(code: str, name: str) -> Choice:
    """Return the choice by which the user says that a channel or column is right as it stands."""
    return Choice.of(code, Change("add", ("confirmed",), name))


def at_stake(lines: Iterable[int], count: int, amount: float) -> dict[str, Any]:
    """Return the values with which a question shows its rows and their money."""
    shown = list(islice(lines, LINES_SHOWN))
    named = say("ledger.lines.numbers", count=len(shown), lines=", ".join(map(str, shown)))
    return {"lines": named, "count": int(count), "amount": float(amount)}
