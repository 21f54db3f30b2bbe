"""Businesses and shapes that a plain weekly model gets wrong, each with a known truth."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import outside_accuracy
from helpers import build, findings, market
from reportgen.config.load import load_settings
from reportgen.dataset.prepare import make_dataset
from reportgen.ingest.read import SourceSet
from reportgen.model.engine.columns import BudgetTotals
from reportgen.model.engine.growth import Growth
from reportgen.model.engine.media import Conditions, MediaTransform
from reportgen.model.engine.shapes import Shapes
from reportgen.model.spec import MediaPrior


def dataset_of(table, config):
    settings = load_settings(config, has_table=True)
    return make_dataset(SourceSet(settings, {0: [table]}).table(), settings)


def returns(brief):
    return [channel["return"] for channel in brief["channels"].values()]


@pytest.mark.parametrize(("saturday", "sunday"), [(1, 0), (0, 0), (0.2, 0.1)])
def test_ads_that_run_on_closed_or_quiet_days_buy_that_much_less(saturday, sunday):
    table, config = market(280, frequency="D")
    trade = np.array([1, 1, 1, 1, 1, saturday, sunday])
    brief = build(table.assign(sales=table.sales * trade[table.day.dt.day_of_week]), period="all", **config)
    assert returns(brief) == approx(trade.mean() * np.array([1, 3]), rel=0.12)


def test_ads_that_work_as_well_on_quiet_days_keep_their_return():
    table, config = market(280, frequency="D")
    brief = build(table.assign(sales=table.sales - 15_000 * (table.day.dt.day_of_week > 4)), period="all", **config)
    assert returns(brief) == approx([1, 3], rel=0.12)


def test_a_stock_out_that_nobody_declared_is_named_and_sways_no_return():
    table, config = market()
    table.loc[[30, 31, 32, 70, 71], "sales"] *= 0.1
    brief = build(table, **config)
    assert returns(brief) == approx([1, 3], abs=0.15)
    assert f"{table.day[31]:%F}" in findings(brief, "influential_rows")[0]["values"]["rows"]


def test_slow_carry_over_after_saturation_is_recovered():
    table, config = market(156, returns=[0, 3], noise=100)
    table["tv"] *= np.random.default_rng(1).random(len(table)) < 0.5
    effect = (5000 * np.tanh(table.tv / 700)).ewm(alpha=0.2).mean()
    tv = build(table.assign(sales=table.sales + effect), period="all", **config)["channels"]["tv"]
    assert tv["incremental"] == approx(effect.sum(), rel=0.15)
    assert tv["incremental_interval"][0] < effect.sum() < tv["incremental_interval"][1]


def test_only_an_outcome_that_recurs_gets_a_year_of_carry_over():
    table, config = market(156, noise=1000)
    billed = table.assign(sales=table.sales.ewm(alpha=0.08).mean())
    once, recurring = (build(each, **config) for each in (table, billed))
    assert [brief["assumptions"]["longest_carry_over_days"] for brief in (once, recurring)] == [182, 364]
    assert returns(recurring)[1] == approx(3, rel=0.25)


def test_a_launch_sways_no_return():
    table, config = market(156)
    size = 0.03 + 1 / (1 + np.exp((60 - np.arange(156)) / 10))
    table[["tv", "radio", "sales"]] *= size[:, None]
    assert returns(build(table, period="all", **config)) == approx([1, 3], abs=0.25)


@pytest.mark.parametrize("first_week", [0, 13, 26, 39])
def test_a_strong_season_is_not_taken_for_a_launch(first_week):
    table, config = market(130)
    table["sales"] *= np.exp(1.5 * np.sin(2 * np.pi * (np.arange(130) + first_week) / 52))
    assert Growth.of(dataset_of(table, config), scales=True).launch is None


def test_seven_channels_with_little_noise_converge_and_are_covered():
    scores = [outside_accuracy.unusual_market("little-noise", seed) for seed in (900, 901, 902)]
    assert not any(score["not converged"] for score in scores)
    assert np.mean([score["covered"] for score in scores]) > 0.8


@pytest.mark.parametrize("name", outside_accuracy.OUTSIDE)
def test_a_market_from_another_simulator(public_data, name):
    score = outside_accuracy.outside_market(min((public_data / "outside" / name).glob("*.csv.gz")))
    assert score["error"] < 0.3
    assert score["covered"] >= 0.75


def test_what_a_budget_adds_is_the_change_in_the_sums_of_its_columns_under_every_shape():
    dataset = dataset_of(*market(100))
    shapes = Shapes.for_dataset(dataset, MediaPrior(), has_demand=True, has_weekdays=False)
    conditions = Conditions(size=lambda rows: np.exp(rows / 260), demand=lambda rows: 1 + np.sin(rows) / 2)
    transform = MediaTransform(dataset, dataset.panel.group([0]), shapes, conditions)
    rows = np.arange(70, 100)
    shares = np.array([np.ones(30), rows < 83])

    def columns(multiple):
        return transform.columns(rows, transform.exposure * np.where(np.isin(dataset.rows, rows[:13]), multiple, 1))

    totals = BudgetTotals(columns(1), columns(0), shares)(np.array([0, 0.4, 2.5]))
    for at, multiple in ((1, 0.4), (2, 2.5)):
        added = columns(multiple).products(shares) - columns(0).products(shares)
        np.testing.assert_allclose(totals[:, at] - totals[:, 0], added.T, rtol=1e-9)
