"""Small inputs and shortcuts that many tests share."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pypdfium2
import pytest

import reportgen
from reportgen.config.load import load_settings
from reportgen.ingest.read import SourceSet

ROOT = Path(__file__).parents[1]
QUARTERLY = ROOT / "configs" / "quarterly.yaml"
SHOP = ROOT / "tests" / "shop"
D = "spend,sales\n1,12\n2,14\n3,15\n4,14\n5,15\n"
D_CONFIG = {"outcome": "sales", "channels": ["spend"]}
AWKWARD_NAMES = ["=1+1", "<script>alert(1)</script>", "{{ 7*7 }}", "TV ($) 50% vs Radio ($)", "_promo", "4OD", "NO"]


def write(name, content, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode(encoding))
    return name


def _config(table, config):
    if isinstance(table, str):
        return D_CONFIG | {"data": write("data.csv", table)} | config, None
    return D_CONFIG | config, table


def build(table=None, /, **config):
    """The figures for CSV text or a DataFrame."""
    return reportgen.build(*_config(table, config)).to_dict()


def read(table=None, /, **config):
    config, frame = _config(table, config)
    return SourceSet(
        load_settings(config, has_table=frame is not None), None if frame is None else {0: [frame]}
    ).table()


def refusal(table=None, /, **config):
    with pytest.raises(reportgen.ReportError) as caught:
        build(table, **config)
    return str(caught.value)


def problems(table=None, /, **config):
    """The problems that stop a build."""
    with pytest.raises(reportgen.ReportError) as caught:
        build(table, **config)
    return caught.value.problems


def codes(table=None, /, **config):
    return [problem.code for problem in problems(table, **config)]


def findings(figures, code):
    return [finding for finding in figures["findings"] if finding["code"] == code]


def market(rows=120, names=("tv", "radio"), returns=None, frequency="W-MON", seed=0, noise=300):
    """A table whose channels are straight lines with known returns, and the config that reads it."""
    rng, returns = np.random.default_rng(seed), returns or list(range(1, 2 * len(names), 2))
    table = pd.DataFrame(rng.uniform(0, 2000, (rows, len(names))).round(2), columns=list(names))
    table["sales"] = (20_000 + table @ returns + rng.normal(0, noise, rows)).round(2)
    config = {"outcome": {"column": "sales", "unit": "money"}, "channels": list(names)}
    if frequency:
        table["day"], config["date"] = pd.date_range(end="2026-09-30", periods=rows + 1, freq=frequency)[-rows:], "day"
    return table, config


def run(*arguments):
    command = [sys.executable, "-m", "reportgen", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def pdf_pages(path):
    with pypdfium2.PdfDocument(path) as pdf:
        return [" ".join(page.get_textpage().get_text_range().replace("\ufffe", "-").split()) for page in pdf]


def numbers_in(value):
    """Every number in nested figures, by its path."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {(key, *path): number for key, item in items for path, number in numbers_in(item).items()}
    return {(): value} if isinstance(value, float) else {}
