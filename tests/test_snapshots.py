"""The examples' whole text and figures. After a change that is meant, run `pytest --refresh` and read the diff."""

import json

import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import QUARTERLY, ROOT, market, numbers_in
from page_wording import wording_of

SNAPSHOTS = ROOT / "tests" / "snapshots"


def _undated():
    table, config = market(frequency=None, noise=1500)
    return reportgen.build(config | {"outcome": {"column": "sales", "unit": "units"}}, table)


def _no_effect():
    table, config = market(returns=[0, 0])
    return reportgen.build(config | {"margin": "40%", "currency": "USD"}, table)


EXAMPLES = {"quarterly": lambda: reportgen.build(QUARTERLY), "undated": _undated, "no-effect": _no_effect}


@pytest.fixture
def stored(request):
    def read(name, text):
        if request.config.getoption("refresh"):
            (SNAPSHOTS / name).write_text(text, "utf-8")
        return (SNAPSHOTS / name).read_text("utf-8")

    return read


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_paragraph_and_table_row_reads_as_it_did(name, stored):
    (page,) = EXAMPLES[name]().save("out", "html")
    pieces = wording_of(page.read_text("utf-8"))
    lines = [line for line in (*pieces["decision"], *pieces["rest"]) if not line.startswith("Made by reportgen")]
    text = "\n".join(lines) + "\n"
    assert text == stored(f"{name}.txt", text)


def test_the_quarterly_examples_figures_are_as_they_were(quarterly, stored):
    figures = numbers_in(json.loads((quarterly / "brief.json").read_bytes()))
    by_path = {".".join(map(str, path)): float(f"{value:.7g}") for path, value in figures.items()}
    assert by_path == approx(json.loads(stored("quarterly.json", json.dumps(by_path, indent=0))), rel=1e-5, abs=1e-6)
