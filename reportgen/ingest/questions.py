"""Helpers for the questions that the reader asks when the files cannot settle something."""

from reportgen.problems import Change, Choice, KeyPath


def answers(code: str, key: KeyPath, *values: str) -> list[Choice]:
    """Return a choice for each value that the key could be set to. Its label is the message `code.value`."""
    return [Choice.of(f"{code}.{value}", Change("set", key, value)) for value in values]
