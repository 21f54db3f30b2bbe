"""Moves between regions, priced on the true curves of a simulated business."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from helpers import build, codes, market
from regional_markets import regional_business


def uneven_business(**settings):
    """The first two regions get four times the spend for their size, so more of it buys half as much there."""
    business = regional_business(**settings)
    for spend in business.spend.values():
        spend[:2] *= 4
    return business


def plan_of(business, **plan):
    return build(business.table(), **business.config, plan={"across_regions": True} | plan)["plan"]


def amounts(plan, name):
    """Return each region's usual share of the channel's proposed total, and what it is given."""
    usual, proposed = np.array([(each[name]["usual"], each[name]["proposed"]) for each in plan["regions"].values()]).T
    assert (usual.sum(), proposed.sum()) == approx([plan["channels"][name][key] for key in ("usual", "proposed")])
    return usual * proposed.sum() / usual.sum(), proposed


@pytest.mark.parametrize("most", [0.1, 0.3])
def test_money_leaves_the_saturated_regions_within_the_limit_and_gains_what_was_promised(most):
    business = uneven_business()
    plan, gain = plan_of(business, max_change=most), 0
    for name in business.spend:
        before, after = amounts(plan, name)
        assert np.all(np.abs(after / before - 1) <= most + 1e-9)
        assert np.all(after[:2] < before[:2])
        assert [each[name]["moved"] for each in plan["regions"].values()] == approx(after - before, abs=1e-6)
        weekly = [business.sales_from(name, each[:, None] / 13) for each in (before, after)]
        gain += 13 * np.sum(weekly[1] - weekly[0])
    low, high = plan["across_regions"]["gain_interval"]
    assert 0 < low < gain < high


def test_a_locked_channel_and_one_with_no_clear_effect_keep_their_split():
    plan = plan_of(uneven_business(returns=(3, 0)), limits={"tv": {"min": 150_000, "max": 150_000}})
    assert plan["across_regions"]["channels"] == {"tv": "locked", "search": "unclear"}
    for name in ("tv", "search"):
        before, after = amounts(plan, name)
        assert after == approx(before)


def test_nothing_moves_where_the_split_never_varied():
    across = plan_of(uneven_business(split="even"))["across_regions"]
    assert (across["moved"], set(across["channels"].values())) == (0, {"not_compared"})


def test_nothing_moves_unless_it_is_asked_for():
    plan = plan_of(uneven_business(), across_regions=False)
    before, after = amounts(plan, "tv")
    assert (plan["across_regions"], after) == (None, approx(before))


def test_it_needs_regions():
    table, config = market(30)
    assert codes(table, **config, plan={"across_regions": True}) == ["moves_need_regions"]
