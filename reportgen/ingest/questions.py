"""Build the questions that the reader asks when the files cannot settle something."""

from typing import Any

from reportgen.problems import Change, Choice, KeyPath


def answers(code: str, key: KeyPath, *values: str) -> list[Choice]:
    """Return a choice for each value that the key could be set to. Its label is the message `code.value`."""
    return [Choice.of(f"{code}.{value}", Change("set", key, value)) for value in values]


def confirmation(code: str, name: str) -> Choice:
    """Return the choice by which the user says that a channel or column is right as it stands."""
    return Choice.of(code, Change("add", ("confirmed",), name))


def at_stake(lines: str, count: int, amount: float) -> dict[str, Any]:
    """Return the values with which a question shows its rows and their money."""
    return {"lines": lines, "count": int(count), "amount": float(amount)}
