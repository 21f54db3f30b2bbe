"""Shortcuts for inputs that the reader refuses or asks about."""

import pytest

import reportgen
from helpers import read


def stop(table=None, /, **config):
    """Return the first problem that stops the reading."""
    with pytest.raises(reportgen.ReportError) as caught:
        read(table, **config)
    return caught.value.problems[0]


def facts(problem, *names):
    """Return a problem's code, and then these of its values or parts of its place."""
    known = vars(problem.place) | problem.values
    return (problem.code, *(known[name] for name in names))
