import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import build, codes, market, pdf_pages, problems


def test_the_bridges_put_the_change_where_it_came_from():
    table, config = market()
    brief = build(table, **config)
    assert [then["label"] for then in brief["comparisons"]] == ["2026-Q2", "2025-Q3"]
    for then, rows in zip(brief["comparisons"], (table[-26:-13], table[-65:-52]), strict=True):
        bridge = then["bridge"]
        assert then["account"]["outcome"] == approx(rows.sales.sum())
        assert bridge["base"] == approx(0, abs=6000)  # it is 20,000 a week throughout
        assert bridge["season"] == approx(0, abs=3000)
        assert bridge["unexplained"] == approx(0, abs=6000)
        assert bridge["channels"]["radio"] == approx(3 * (table.radio[-13:].sum() - rows.radio.sum()), abs=1500)


def test_a_period_with_missing_weeks_is_not_compared_with():
    table, config = market()
    brief = build(table[~table.day.between("2026-05-01", "2026-05-28")], **config)
    assert [each["label"] for each in brief["comparisons"]] == ["2025-Q3"]


def test_the_forecast_range_holds_the_known_answer():
    table, config = market()
    brief = build(table, **config)
    spend, forecast = {label: move["proposed"] for label, move in brief["plan"]["channels"].items()}, brief["forecast"]
    assert (forecast["label"], forecast["start"], forecast["end"]) == ("2026-Q4", "2026-10-05", "2027-01-03")
    truth = 13 * 20_000 + spend["tv"] + 3 * spend["radio"]
    assert 0.95 * truth < forecast["interval"][0] < truth < forecast["interval"][1] < 1.05 * truth


def test_the_backtest_never_sees_the_rows_that_it_forecasts():
    table, config = market(156)
    honest = build(table, **config)["backtest"]
    assert honest["overall"]["model"] < honest["overall"]["no_media"] / 3
    table.loc[143:, "sales"] *= 2
    shocked = build(table, **config)["backtest"]["folds"]
    assert shocked[:-1] == honest["folds"][:-1]
    assert shocked[-1]["model"] == approx(0.5, abs=0.02)


@pytest.mark.parametrize("file", ["brief.json", "brief.pdf"])
def test_the_previous_brief_is_scored_and_restated(file):
    table, config = market()
    earlier = reportgen.build(config, table, period="2026-Q2")
    earlier.save("q2", ["json", "pdf"])
    table.loc[100, "tv"] += 500  # a late invoice
    report = reportgen.build(config | {"previous": f"q2/{file}"}, table)
    previous = report.to_dict()["previous"]
    assert previous["published"]["forecast"] == earlier.to_dict()["forecast"]
    assert previous["score"]["outcome"] == approx(table.sales[-13:].sum())
    assert previous["restated"]["spend"]["tv"] - previous["published"]["account"]["spend"]["tv"] == approx(500)
    text = " ".join(pdf_pages(report.save("q3", "pdf")[0]))
    assert "The figures for 2026-Q2 have been restated" in text
    assert "Sales are unchanged" in text


def test_a_previous_brief_that_does_not_fit_is_refused():
    table, config = market()
    reportgen.build(config | {"currency": "EUR"}, table).save("old", "json")
    assert codes(table, previous="old/brief.json", **config) == ["previous_not_earlier"]
    assert codes(table, previous="old/brief.json", currency="USD", **config) == ["previous_other_currency"]


def test_a_period_with_no_rows_is_refused():
    table, config = market()
    assert [problem.place.key for problem in problems(table, period="2031-Q1", **config)] == [("period",)]
