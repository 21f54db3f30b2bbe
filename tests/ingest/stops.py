"""Small inputs for the reader, and shortcuts for those that it refuses or asks about."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from helpers import read, write
from reportgen.config.edit import edited

DAYS = pd.date_range("2026-01-05", periods=84).strftime("%Y-%m-%d")


def with_sales(*sources, **config):
    """Return a config that joins these sources to twelve weeks of daily sales."""
    write("sales.csv", "day,sales\n" + "".join(f"{day},{900 + at}\n" for at, day in enumerate(DAYS)))
    return {
        "data": [{"file": "sales.csv"}, *sources],
        "date": "day",
        "outcome": "sales",
        "channels": ["spend"],
    } | config


def saved(rows, name="ads.csv", **keys):
    """Return a source for these rows, which are a DataFrame or its columns."""
    pd.DataFrame(rows).to_csv(name, index=False)
    return {"file": name} | keys


def amounts(count=84, seed=1):
    return np.random.default_rng(seed).uniform(10, 300, count).round(2)


def stop(table=None, /, **config):
    """Return the first problem that stops the reading."""
    with pytest.raises(reportgen.ReportError) as caught:
        read(table, **config)
    return caught.value.problems[0]


def answered(config, choice):
    """Return the table after the first question has been given the choice at this position."""
    return read(**edited(config, stop(**config).choices[choice].edit))


def outcomes(config, column):
    """Return a column's total after each choice of the first question. A choice that settles nothing raises."""
    tables = (read(**edited(config, choice.edit)) for choice in stop(**config).choices)
    return [table.frame[column].sum() for table in tables]


def facts(problem, *names):
    """Return a problem's code, and then these of its values or parts of its place."""
    known = vars(problem.place) | problem.values
    return (problem.code, *(known[name] for name in names))
