"""Small daily files with invented values, and shortcuts for running `init` on them."""

from pathlib import Path

import numpy as np
import pandas as pd

from helpers import write
from reportgen.api.init import init
from reportgen.config.edit import edit_config
from reportgen.config.load import load_settings
from reportgen.ingest.read import SourceSet

DAYS = pd.date_range("2026-01-05", periods=210)  # 30 whole weeks


def amounts(low, high, rows=210):
    return np.random.default_rng([low, high]).uniform(low, high, rows).round(2)


def counts(low, high, rows=210):
    return amounts(low, high, rows).astype(int)


def saved(name, columns, encoding="utf-8", title=""):
    write(name, title + pd.DataFrame(columns).to_csv(index=False), encoding)
    return Path(name)


def daily(name, encoding="utf-8", days=210, **columns):
    return saved(name, {"Day": DAYS[:days], **columns}, encoding)


def sales():
    return daily("sales.csv", **{"Net sales": amounts(5000, 9000)})


def guessed(*files):
    """Return the config that `init` writes, which must leave nothing to be settled."""
    assert init(files).problems == ()
    return load_settings("brief.yaml").config


def totals():
    """Return the sum of each column that brief.yaml reads."""
    return SourceSet(load_settings("brief.yaml")).table().frame.sum(numeric_only=True).to_dict()


def apply(edit):
    edit_config("brief.yaml", edit)
    return load_settings("brief.yaml").config
