"""The pooled model on businesses whose true returns are known."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import build
from regional_markets import regional_business


def figures_of(business, table=None, **config):
    return build(business.table() if table is None else table, **business.config | config)


def summed(business):
    table = business.table().groupby("day", as_index=False).sum(numeric_only=True)
    return figures_of(business, table, regions=None)


def holds_truth(figures, business, name):
    low, high = figures["channels"][name]["incremental_interval"]
    return low <= business.bought(name).sum() <= high


def test_the_regions_show_effects_that_their_total_cannot():
    business = regional_business()
    pooled, national = figures_of(business), summed(business)
    assert (pooled["model"]["pooled"], national["model"]["pooled"]) == (True, False)
    for name in business.spend:
        assert (pooled["channels"][name]["evidence"], national["channels"][name]["evidence"]) == ("clear", "unclear")
        assert holds_truth(pooled, business, name)
        for key in ("spend", "incremental"):
            in_regions = sum(region["channels"][name][key] for region in pooled["regions"].values())
            assert in_regions == approx(pooled["channels"][name][key])
    assert pooled["regions"]["R3"]["channels"]["tv"]["spend"] == approx(business.spend["tv"][3, -13:].sum())
    assert sum(region["outcome"] for region in pooled["regions"].values()) == approx(pooled["period"]["outcome"])


@pytest.mark.parametrize(
    ("tested_share", "margin", "is_narrowed"), [(1, 0.05, True), (1, 5, False), (0.1, 0.05, False)]
)
def test_only_a_precise_test_of_all_the_spend_narrows_the_allowance_for_a_wrong_curve(
    tested_share, margin, is_narrowed
):
    business = regional_business()
    spend = business.spend["tv"]
    lost = business.sales_from("tv") - business.sales_from("tv", spend * (1 - tested_share))
    lift = lost[:, -13:].sum()
    test = {"channel": "tv", "from": "2026-07-06", "to": "2026-10-04", "spend": tested_share * spend[:, -13:].sum()}
    figures = figures_of(
        business, experiments=[test | {"lift": lift, "range": [lift * (1 - margin), lift * (1 + margin)]}]
    )
    tv = figures["channels"]["tv"]
    assert holds_truth(figures, business, "tv")
    # A range spans 3.92 errors. The allowance is 20%, and a test adds 10% to its own error for other dates.
    error = np.ptp(tv["return_interval"]) / tv["return"] / 3.92
    assert error == approx(0.1, abs=0.015) if is_narrowed else error > 0.19


def test_spend_that_is_shared_out_by_size_gives_the_national_result():
    business = regional_business(split="even")
    pooled, national = figures_of(business), summed(business)
    assert (pooled["model"]["pooled"], pooled["model"]["pooling"]["reason"]) == (False, "fixed_shares")
    for name, channel in national["channels"].items():
        assert pooled["channels"][name]["incremental_interval"] == approx(channel["incremental_interval"], rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_spend_that_follows_local_demand_proves_nothing(seed):
    business = regional_business(16, returns=(0, 0), seed=seed, split="chased")
    shares = (values / values.sum(axis=0) / business.sizes for values in (business.spend["tv"], business.base))
    assert np.corrcoef(*map(np.ravel, shares))[0, 1] > 0.2
    figures = figures_of(business)
    assert figures["model"]["pooled"]
    assert [channel["evidence"] for channel in figures["channels"].values()] == ["unclear", "unclear"]


def test_a_region_where_a_channel_works_better_is_found_and_drawn_towards_the_others():
    business = regional_business(weeks=104)
    business.strength["tv"][0] *= 2
    regions = figures_of(business)["regions"].values()
    estimates = np.array([region["channels"]["tv"]["incremental"] for region in regions])
    at_equal_strength = estimates / (business.bought("tv") / business.strength["tv"][:, 0])
    assert 1.25 < at_equal_strength[0] / at_equal_strength[1:].mean() < 2


def test_a_regional_control_takes_the_credit_for_local_sales_that_spend_came_with():
    business = regional_business(returns=(3, 0))
    promotion = 1.0 * (np.random.default_rng(1).random(business.base.shape) < 0.15)
    business.base *= 1 + 0.3 * promotion
    business.spend["search"] *= 1 + 0.6 * promotion
    table = business.table(promotion=promotion)
    figures = figures_of(business, table, controls=["promotion"])
    assert figures["channels"]["search"]["evidence"] == "unclear"
    assert figures["channels"]["search"]["return_interval"][1] < 0.6
    assert holds_truth(figures, business, "tv")


def test_regional_impressions_are_compared_where_spend_is_only_shared_out():
    business = regional_business()
    table = business.table(views=100 * business.spend["tv"])
    table["tv"] = (business.sizes / business.sizes.sum() * business.spend["tv"].sum(axis=0)).ravel()
    figures = figures_of(business, table, channels={"tv": {"spend": "tv", "impressions": "views"}, "search": "search"})
    assert figures["channels"]["tv"]["evidence"] == "clear"
    assert holds_truth(figures, business, "tv")


def test_a_national_channel_stands_beside_a_regional_one_and_a_closed_region_gets_none_of_it():
    business = regional_business()
    business.spend["search"] = business.sizes * np.random.default_rng(1).uniform(0, 3000, business.base.shape[1])
    for values in (business.base, *business.spend.values()):
        values[0, -20:] = 0
    table = business.table()
    table["search"] = table.groupby("day")["search"].transform("sum")
    figures = figures_of(business, table, national=["search"])
    assert (figures["model"]["pooling"]["channels"], figures["model"]["pooling"]["left_out"]) == (["tv"], ["R0"])
    assert all(holds_truth(figures, business, name) for name in business.spend)
    closed, trading = (figures["regions"][name]["channels"]["search"] for name in ("R0", "R1"))
    assert (closed["incremental"], trading["spend"]) == (0, None)
    assert list(figures["plan"]["regions"]["R1"]) == ["tv"]


def test_the_rows_of_a_regional_test_are_evidence_only_through_its_lift():
    """The second pause loses more sales. If its rows counted too, the range that leaves out the test would move."""
    ranges = []
    for loss in (0, 1):
        business = regional_business(weeks=104)
        during = np.ix_([0, 1, 2], np.flatnonzero((business.days >= "2026-03-02") & (business.days <= "2026-04-20")))
        lost = loss * 0.25 * business.sales_from("tv")[during]
        business.base[during] -= lost
        business.base[3:, during[1][0]] += lost.sum(axis=0) / 5  # the national total stays the same
        business.spend["tv"][during] = 0
        test = {"channel": "tv", "from": "2026-03-02", "to": "2026-04-26", "regions": ["R0", "R1", "R2"]}
        figures = figures_of(business, experiments=[test])
        ranges.append((figures["experiments"][0]["lift"], *figures["channels"]["tv"]["interval_without_tests"]))
    (lift, *without_test), (larger_lift, *without_larger_test) = ranges
    assert larger_lift > 1.2 * lift
    assert without_larger_test == approx(without_test, rel=0.08)


@pytest.mark.parametrize("attach_data", [True, False])
def test_a_pooled_brief_with_moves_between_regions_verifies(attach_data):
    business = regional_business(4, weeks=52)
    business.table().to_csv("data.csv", index=False)
    config = business.config | {"data": "data.csv", "attach_data": attach_data, "plan": {"across_regions": True}}
    report = reportgen.build(config)
    assert report.to_dict()["model"]["pooled"]
    verdict = reportgen.verify(*report.save("out", "pdf"), data=[] if attach_data else ["data.csv"])
    assert (verdict.differences, verdict.not_checked) == ((), ())
