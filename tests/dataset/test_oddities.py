"""A bad day's files, made from the quarterly example."""

import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import QUARTERLY, findings

AMOUNTS = ["revenue", "tv", "search", "social", "radio", "display"]


def changed(columns=(), factor=1, row=-1):
    table = pd.read_csv(QUARTERLY.with_suffix(".csv"), skiprows=1)
    table.loc[table.index[row], list(columns)] *= factor
    return reportgen.build(QUARTERLY, table).to_dict()


@pytest.fixture(scope="module")
def clean():
    return changed()


def returns(brief):
    return [channel["marginal_return"] for channel in brief["channels"].values() if channel["evidence"] == "clear"][:3]


def test_a_last_week_of_three_days_is_out_of_the_fit(clean):
    brief = changed(AMOUNTS, 3 / 7)
    assert "2026-09-28" in findings(brief, "part_row")[0]["message"]
    assert brief["rows"]["used"] == clean["rows"]["used"] - 1
    assert brief["forecast"]["outcome"] == approx(clean["forecast"]["outcome"], rel=0.02)
    assert brief["plan"]["usual"] == approx(clean["plan"]["usual"], rel=0.02)
    assert returns(brief) == approx(returns(clean), rel=0.1)
    assert abs(brief["period"]["unexplained"]) < 0.01 * brief["period"]["outcome"]


@pytest.mark.parametrize("factor", [0.7, 1.6])
def test_one_odd_last_week_does_not_make_the_forecast(clean, factor):
    brief = changed(["revenue"], factor)
    assert brief["forecast"]["outcome"] == approx(clean["forecast"]["outcome"], rel=0.02)
    assert not findings(brief, "part_row")


@pytest.mark.parametrize("row", [-4, -45])
def test_a_spend_cell_times_100_is_named_and_does_not_set_the_budget(clean, row):
    brief = changed(["search"], 100, row)
    (finding,) = findings(brief, "odd_value")
    assert (finding["severity"], finding["channel"]) == ("warning", "Paid search")
    assert f"{pd.Timestamp('2026-10-05') + pd.Timedelta(weeks=row):%Y-%m-%d}" in finding["message"]
    assert brief["plan"]["total"] == approx(clean["plan"]["total"], rel=0.04)
    assert (brief["period"]["spend"] > 2 * clean["period"]["spend"]) == (row > -13)


def test_clean_data_raises_none_of_these(clean):
    assert findings(clean, "odd_value") == findings(clean, "part_row") == []
