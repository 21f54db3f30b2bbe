"""What may be called clear, and what is never a cause."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import reportgen
import trading_accuracy
from helpers import ROOT, build, findings, market, problems
from reportgen.analysis.analyse import analyse
from reportgen.config.load import load_settings
from reportgen.dataset.prepare import make_dataset
from reportgen.figures.assemble import report
from reportgen.ingest.read import SourceSet
from reportgen.model.spec import ModelSpec
from reportgen.schema.brief import Look

CASES = ROOT / "tests" / "cases"


def test_realistic_businesses_are_estimated_well():
    """A guard against breakage, on few markets. benchmarks/trading_accuracy.py measures the real figures."""
    score = trading_accuracy.summary([trading_accuracy.one_market("plain", seed) for seed in range(900, 925)])
    assert score["mean error"] < 0.5
    assert score["covered"] > 0.85
    assert score["forecast error"] < 0.06


def test_sale_weeks_do_not_make_a_channel_clear():
    brief = reportgen.build(CASES / "sale-weeks" / "brief.yaml").to_dict()
    (finding,) = findings(brief, "few_rows")
    assert all(day in finding["values"]["rows"] for day in ("2025-08-04", "2026-05-18"))
    assert brief["channels"]["social"]["evidence"] == "unclear"
    assert brief["channels"]["social"]["action"] != "raise"


def test_bursts_that_the_other_weeks_bear_out_are_clear():
    table, config = market()
    table.loc[[20, 60, 100], ["radio", "sales"]] += [6000, 18_000]
    brief = build(table, **config)
    assert (brief["channels"]["radio"]["evidence"], findings(brief, "few_rows")) == ("clear", [])


@pytest.mark.parametrize(
    ("frequency", "rows", "wobble", "lag"),
    [("W-MON", 120, 0, 0), ("W-MON", 120, 0, 1), ("D", 400, 0.02, 0), (None, 60, 0.01, 0)],
)
def test_a_commission_gets_no_return_and_takes_no_credit(frequency, rows, wobble, lag):
    table, config = market(rows, frequency=frequency)
    rates = 0.02 * np.random.default_rng(1).lognormal(0, wobble, rows)
    table["affiliate"] = (rates * table.sales.shift(lag).bfill()).round(2)
    without, brief = (build(table, **config | {"channels": ["tv", "radio", *more]}) for more in ([], ["affiliate"]))
    affiliate = brief["channels"]["affiliate"]
    assert findings(brief, "follows_sales")[0]["channel"] == "affiliate"
    assert (affiliate["return"], affiliate["action"]) == (None, "hold")
    assert brief["channels"]["radio"]["return"] == approx(without["channels"]["radio"]["return"])


def test_a_channel_that_buys_most_of_the_sales_is_no_commission():
    table, config = market(names=("tv",), returns=[4], noise=400)
    brief = build(table.assign(sales=table.sales - 18_300), **config)
    assert not findings(brief, "follows_sales")
    assert brief["period"]["incremental"] / brief["period"]["outcome"] == approx(0.7, abs=0.1)


@pytest.mark.parametrize("unit", ["money", "orders"])
def test_a_small_marketing_share_is_not_pulled_up(unit):
    table, config = market(noise=1500)
    brief = build(table.assign(sales=table.sales + 110_000), **config | {"outcome": {"column": "sales", "unit": unit}})
    assert brief["period"]["incremental"] / brief["period"]["outcome"] == approx(0.03, abs=0.012)
    assert brief["assumptions"]["basis"] == ("return" if unit == "money" else "share")


def test_a_growing_business_keeps_its_returns():
    table, config = market(156)
    size = np.exp(np.linspace(0, 1.5, len(table)))
    brief = build(table.assign(**{name: table[name] * size for name in ("tv", "radio", "sales")}), **config)
    assert [channel["return"] for channel in brief["channels"].values()] == approx([1, 3], abs=0.3)


def test_a_shop_that_is_shut_on_sundays():
    table, config = market(500, frequency="D")
    table.loc[table.day.dt.day_of_week == 6, ["tv", "radio", "sales"]] = 0
    brief = build(table, **config)
    assert [channel["return"] for channel in brief["channels"].values()] == approx([1, 3], abs=0.2)
    assert brief["forecast"]["outcome"] == approx(brief["period"]["outcome"], rel=0.06)


def test_the_data_alone_is_least_squares_when_nothing_else_is_in_the_model():
    table, config = market(9000, frequency=None)
    brief = build(table, **config)
    for label, channel in brief["channels"].items():
        assert channel["data_alone"]["return"] == approx(brief["together"]["slopes"][label], rel=0.01)


def test_the_retailers_prior_is_not_a_finding(public_data):
    table = pd.read_csv(public_data / "retailer_weekly.csv")
    config = {"outcome": {"column": "sales", "unit": "money"}, "date": "wk_strt_dt", "currency": "USD", "margin": "35%"}
    config |= {"channels": [name for name in table if name.startswith("mdsp_")], "period": "2017-Q3"}
    brief = build(table, **config, controls=[name for name in table if name.startswith(("mrkdn_", "hldy_"))])
    assert (brief["period"]["evidence"], brief["period"]["incremental_interval"][0]) == ("unclear", 0)
    assert "most_profitable" not in [scenario["kind"] for scenario in brief["plan"]["scenarios"]]
    for channel in brief["channels"].values():
        assert (channel["evidence"] == "clear") == (channel["data_alone"]["return_interval"][0] > 0)


def test_one_fit_serves_any_number_of_plans():
    frame, config = market()
    first, second = (load_settings(config | {"plan": {"total": total}}, has_table=True) for total in (20_000, 30_000))
    table = SourceSet(first, {0: [frame]}).table()
    analysis = analyse(make_dataset(table, first), ModelSpec())
    for settings in (first, second):
        total = settings.config.plan.total
        gain = report(analysis, table, settings, Look(None, {}), None).figures.plan.gain
        assert gain == approx(build(frame, plan={"total": total}, **config)["plan"]["gain"])


@pytest.mark.parametrize(("rows", "frequency", "grain"), [(156, "W-MON", None), (1000, "D", "week")])
def test_the_effect_follows_impressions_and_the_plan_their_coming_price(rows, frequency, grain):
    """A thousand cost 10, or 20 in the fourth quarter, and buy 30 of sales."""
    table, config = market(rows, returns=[1, 0], frequency=frequency, noise=100)
    table["views"] = (table.radio * np.where(table.day.dt.quarter == 4, 50, 100)).round()
    table["sales"] += 0.03 * table.views
    config |= {"channels": {"tv": "tv", "radio": {"spend": "radio", "impressions": "views"}}, "grain": grain}
    brief = build(table, **config)
    assert (brief["channels"]["radio"]["return"], brief["channels"]["radio"]["marginal_return"]) == approx(
        (3, 1.5), rel=0.15
    )
    with_fee = build(table, fee="25%", **config)
    assert with_fee["channels"]["radio"]["incremental"] == approx(brief["channels"]["radio"]["incremental"], rel=0.05)
    assert [balance["heading"] for balance in brief["record"]["ledger"]] == ["sales", "tv", "radio"]


@pytest.mark.parametrize("blank", [np.nan, 0])
def test_a_gap_in_impressions_is_bridged_by_spend(blank):
    table, config = market()
    table["views"] = np.where(table.index < 50, blank, 100 * table.radio)
    brief = build(table, **config | {"channels": {"tv": "tv", "radio": {"spend": "radio", "impressions": "views"}}})
    assert brief["rows"]["used"] == len(table)
    assert brief["channels"]["radio"]["return"] == approx(3, abs=0.15)
    assert brief["channels"]["radio"]["planned_cost_per_thousand"] == approx(10)


def test_a_channel_with_impressions_may_start_after_the_period():
    table, config = market()
    table["radio"] *= table.day >= "2026-07-01"
    config["channels"] = {"tv": "tv", "radio": {"spend": "radio", "impressions": "views"}}
    assert build(table.assign(views=100 * table.radio), period="2026-Q2", **config)["channels"]["radio"]["spend"] == 0


@pytest.fixture
def close_to_sales():
    """A cost that is 2% of sales, give or take 4%, with a config for it that takes further keys."""
    table, config = market()
    table["x"] = (0.02 * np.random.default_rng(1).lognormal(0, 0.04, len(table)) * table.sales).round(2)
    return table, lambda **keys: config | {"channels": {"tv": "tv", "radio": "radio", "x": {"spend": "x"} | keys}}


def test_a_cost_whose_rate_varies_is_a_question_that_the_channels_key_answers(close_to_sales):
    table, config = close_to_sales
    (problem,) = problems(table, **config())
    assert (problem.code, problem.values) == ("maybe_commission", {"channel": "x"})
    edits = {(change.key, change.value) for choice in problem.choices for change in choice.edit}
    assert edits == {(("channels", "x", "commission"), answer) for answer in (True, False)}
    assert build(table, **config(commission=True))["channels"]["x"]["return"] is None
    assert build(table, **config(commission=False))["channels"]["x"]["return"] is not None


def test_a_cost_that_pauses_or_buys_impressions_is_no_commission(close_to_sales):
    table, config = close_to_sales
    paused = build(table.assign(x=table.x * (table.index % 13 > 1)), **config())
    bought = build(table.assign(views=100 * table.x), **config(impressions="views"))
    assert findings(paused, "follows_sales") == findings(bought, "follows_sales") == []


def test_search_that_follows_demand_is_fitted_unless_its_label_suggests_a_commission():
    market = trading_accuracy.make_market(85)
    table, config = market.table(), trading_accuracy.config_for(market)
    assert build(table, **config)["channels"]["search"]["return"] is not None
    config["channels"] = {"Affiliates" if name == "search" else name: name for name in market.channels}
    assert [problem.code for problem in problems(table, **config)] == ["maybe_commission"]
