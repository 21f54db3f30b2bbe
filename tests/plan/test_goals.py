"""Totals that meet a goal, on a market whose response is known: each channel buys weight × sqrt(spend) a row."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from helpers import codes, market
from reportgen.analysis.analyse import analyse
from reportgen.analysis.readiness import checked_dataset
from reportgen.config.load import load_settings
from reportgen.figures.assemble import report
from reportgen.ingest.read import SourceSet
from reportgen.model.spec import ModelSpec
from reportgen.schema.brief import Look

ROWS, WEIGHT = 150, 200


def planner_for(table, config):
    """Fit once, and return a function that plans with other settings."""
    settings = load_settings(config, has_table=True)
    clean = SourceSet(settings, {0: [table]}).table()
    analysis = analyse(checked_dataset(clean, settings), ModelSpec())

    def plan(margin=None, converged=True, **keys):
        model = replace(analysis.model, sampling=replace(analysis.model.sampling, converged=converged))
        other = load_settings(config | {"margin": margin, "plan": keys}, has_table=True)
        return report(replace(analysis, model=model), clean, other, Look(None, {}), None).figures.plan

    return plan


def square_root_market(lowest):
    """The planner, and what the whole usual budget truly buys for each 1. At m times that budget it is over sqrt(m)."""
    rng = np.random.default_rng(0)
    table, config = market(ROWS)
    table[["tv", "radio"]] = rng.uniform(lowest, 2000, (ROWS, 2)).clip(0)
    bought = WEIGHT * np.sqrt(table[["tv", "radio"]]).sum(axis=1)
    table["sales"] = 20_000 + bought + rng.normal(0, 200, ROWS)
    plan = planner_for(table, config | {"period": "all"})
    return plan, bought.sum() / table[["tv", "radio"]].sum().sum()


@pytest.fixture(scope="module")
def curved():
    return square_root_market(lowest=0)


@pytest.fixture(scope="module")
def with_dark_weeks():
    """An average return depends on where a curve starts, which only weeks with no spend can show."""
    return square_root_market(lowest=-300)


@pytest.mark.parametrize("multiple", [0.6, 0.9])
def test_the_most_profitable_total_is_where_the_last_unit_breaks_even(curved, multiple):
    plan, average = curved
    found = plan(margin=2 * np.sqrt(multiple) / average, goal="profit")
    assert (found.total_basis, found.goal_status) == ("profit", "met")

    def true_profit(times):
        """In usual budgets. It is highest at `multiple`."""
        return 2 * np.sqrt(multiple * times) - times

    assert true_profit(found.total / found.usual) > 0.98 * true_profit(multiple)


def test_the_search_stops_where_experience_does(curved):
    found = curved[0](margin=1, goal="profit")
    assert found.goal_status == "at_edge"
    assert 1.2 < found.total / found.usual <= 1.5


@pytest.mark.parametrize("multiple", [0.5, 0.9])
def test_a_least_return_gives_the_largest_total_that_earns_it(with_dark_weeks, multiple):
    plan, average = with_dark_weeks
    least = average / np.sqrt(multiple)
    found = plan(min_return=least)
    assert (found.total_basis, found.goal_status) == ("min_return", "met")
    assert least <= found.expected_return < 1.01 * least
    assert average / np.sqrt(found.total / found.usual) == approx(least, rel=0.15)


def test_a_least_return_caps_the_most_profitable_total_and_may_be_out_of_reach(curved):
    plan, average = curved
    assert plan(margin=1, goal="profit", min_return=1.1 * average).total_basis == "min_return"
    found = plan(min_return=100 * average)
    assert (found.total, found.goal_status) == (found.usual, "out_of_reach")


def test_a_smaller_budget_is_said_to_earn_more_only_when_it_does(curved):
    plan, average = curved
    assert [plan(margin=times / average).smaller_earns_more for times in (1, 4)] == [True, False]
    less = next(each for each in plan(margin=1 / average).scenarios if each.kind == "less")
    spend = -less.against_proposal.spend
    assert less.against_proposal.profit == approx(spend - 10 * spend * (1 - np.sqrt(0.9)), rel=0.15)


def test_a_fit_that_has_not_converged_moves_no_money():
    plan = planner_for(*market(60))
    assert plan(margin=0.9).gain > 0
    found = plan(margin=0.9, goal="profit", converged=False)
    assert (found.hold_reason, found.goal_status) == ("not_converged", "no_evidence")
    assert all(move.proposed == move.usual for move in found.channels.values())
    assert "most_profitable" not in [scenario.kind for scenario in found.scenarios]


def test_without_evidence_no_total_is_searched_for():
    plan = planner_for(*market(60, returns=[0, 0], noise=8000))
    for keys in ({"goal": "profit"}, {"min_return": 3}):
        found = plan(margin=0.9, **keys)
        assert (found.total, found.goal_status, found.smaller_earns_more) == (found.usual, "no_evidence", False)


def test_spend_that_cannot_pay_is_cut_though_no_channel_is_clear():
    found = planner_for(*market(60, returns=[0, 0]))(margin=0.4, goal="profit")
    assert found.smaller_earns_more
    assert found.total == approx(found.usual / 2, rel=0.02)


def test_a_goal_needs_a_margin_and_a_free_total():
    table = pd.DataFrame({"spend": [1, 2, 3], "sales": [2, 4, 7]})
    assert codes(table, plan={"goal": "profit"}) == ["goal_needs_margin"]
    assert codes(table, plan={"min_return": 2, "total": 5}) == ["goal_beside_total"]
