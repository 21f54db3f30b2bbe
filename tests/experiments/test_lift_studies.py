"""Tests with a result, the team's expectations, organic lines and platforms' figures, on markets with known truth."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import reportgen
from helpers import build, codes, findings, market, pdf_pages
from tested_markets import DATES, holdout


def noisy():
    return market(noise=9000, returns=[3, 3])


def width(interval):
    return interval[1] - interval[0]


def test_a_test_makes_an_unclear_channel_clear_and_is_shown_beside_the_model():
    table, config = noisy()
    before = build(table, **config)
    after = build(table, **config, experiments=[entry := holdout(table, "radio", 3)])
    was, now = before["channels"]["radio"], after["channels"]["radio"]
    assert (was["evidence"], was["tested"], now["evidence"], now["tested"]) == ("unclear", False, "clear", True)
    assert now["return"] == approx(3, rel=0.12)
    assert width(now["return_interval"]) < width(was["return_interval"]) / 2
    (test,) = after["experiments"]
    assert (test["from"], test["to"], test["lift"], test["lift_interval"]) == (
        *DATES.values(),
        entry["lift"],
        entry["range"],
    )
    assert test["model_with"] == approx(entry["lift"], rel=0.08)
    assert test["model_without"] == approx(was["return"] * entry["spend"], rel=0.25)
    assert now["interval_without_tests"] == approx(was["return_interval"])
    assert not findings(after, "test_disagrees")
    assert after["next_test"] is None or after["next_test"]["channel"] == "tv"


def test_a_test_that_finds_nothing_leaves_a_narrow_range_and_no_verdict():
    table, config = market(noise=9000, returns=[3, 0])
    radio = build(table, **config, experiments=[holdout(table, "radio", 0, doubt=0.3)])["channels"]["radio"]
    assert (radio["evidence"], radio["tested"], radio["return_interval"][0]) == ("unclear", True, 0)
    assert radio["return_interval"][1] < 0.6


def test_part_of_the_spend_is_measured_on_the_curve():
    """Under a square root, the top half of spend buys 1 - sqrt(0.5) of the whole."""
    table, config = market(returns=[0, 2], noise=200)
    table["sales"] += 200 * np.sqrt(table.tv)
    whole = 200 * np.sqrt(table.tv[table.day.between(*DATES.values())]).sum()
    lift = whole * (1 - 0.5**0.5)
    entry = holdout(table, "tv", 1, share=0.5, change="Added") | {"lift": lift, "range": [0.5 * lift, 1.5 * lift]}
    (test,) = build(table, **config, experiments=[entry])["experiments"]
    assert (test["change"], test["model_without"]) == ("added", approx(lift, rel=0.08))


def test_a_range_at_another_confidence_is_widened_to_95():
    table, config = noisy()
    entry = holdout(table, "radio", 3, confidence="90%")
    (test,) = build(table, **config, experiments=[entry])["experiments"]
    assert width(test["lift_interval"]) == approx(width(entry["range"]) * 1.959964 / 1.644854)


def test_where_spend_followed_demand_the_test_decides_and_page_one_warns():
    table, config = market(returns=[1, 6])  # radio's link with sales is five parts demand
    report = reportgen.build(config | {"experiments": [holdout(table, "radio", 1, doubt=0.3, decides=True)]}, table)
    figures = report.to_dict()
    assert [(each["channel"], each["severity"]) for each in findings(figures, "test_disagrees")] == [
        ("radio", "warning")
    ]
    low, high = figures["channels"]["radio"]["return_interval"]
    assert low < 1 < high < 2
    assert figures["channels"]["tv"]["return"] == approx(1, rel=0.15)
    assert figures["channels"]["radio"]["data_alone"]["return"] > 4
    first_page = pdf_pages(report.save("out", ["pdf"])[0])[0]
    assert "Tested" in first_page
    assert "The test of radio disagrees" in first_page


def test_two_tests_that_conflict_leave_a_range_that_is_wide():
    table, config = noisy()
    low = holdout(table, "radio", 1, decides=True)
    spend = table.radio[table.day.between("2025-03-03", "2025-04-27")].sum()
    high = low | {"from": "2025-03-03", "to": "2025-04-27", "spend": spend, "lift": 7 * spend}
    figures = build(table, **config, experiments=[low, high | {"range": [6.8 * spend, 7.2 * spend]}])
    least, most = figures["channels"]["radio"]["return_interval"]
    assert least < 2 < 4 < most


def test_a_tiny_lift_above_zero_is_clear_though_the_rows_say_far_more():
    table, config = market()
    radio = build(table, **config, experiments=[holdout(table, "radio", 0.08, doubt=0.04, decides=True)])["channels"][
        "radio"
    ]
    assert (radio["evidence"], radio["return"]) == ("clear", approx(0.08, rel=0.4))


def test_a_lift_below_zero_is_a_conflict_and_never_clear():
    table, config = market()
    figures = build(table, **config, experiments=[holdout(table, "radio", -2, decides=True)])
    assert findings(figures, "test_disagrees")[0]["cases"] == ["unresolved"]
    assert figures["channels"]["radio"]["evidence"] == "unclear"


@pytest.mark.parametrize("kind", ["flat", "commission", "in step"])
def test_a_channel_that_history_cannot_measure_gets_its_return_from_its_test(kind):
    table, config = market(returns=[2, 4])
    table["other"] = {"flat": 500, "commission": 0.04 * table.sales, "in step": table.tv / 2}[kind]
    table["sales"] += 1.5 * table.other * (kind != "commission")
    config["channels"].append("other")
    assert build(table, **config)["channels"]["other"]["return"] is None
    report = reportgen.build(config | {"experiments": [holdout(table, "other", 1.5)]}, table)
    returns = {label: channel["return"] for label, channel in report.to_dict()["channels"].items()}
    assert returns == approx({"tv": 2, "radio": 4, "other": 1.5}, rel=0.2)
    assert report.to_dict()["channels"]["other"]["evidence"] == "clear"
    assert len(report.save("out", ["html", "xlsx"])) == 2


def test_a_test_after_the_period_changes_nothing_in_it():
    table, config = noisy()
    plain = build(table, **config, period="2025-Q4")
    later = build(table, **config, period="2025-Q4", experiments=[holdout(table, "radio", 3)])
    assert (later["channels"], later["experiments"]) == (plain["channels"], [])
    assert any("ends after the period" in note for note in later["record"]["notes"])


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"channel": "raido"}, "unknown_channel"),
        ({"from": "2019-03-04"}, "experiment_outside_data"),
        ({"to": "2027-03-04"}, "experiment_outside_data"),
        ({"range": [1, 2]}, "range_excludes_lift"),
        ({"range": [9e6, 1]}, "ends_swapped"),
        ({"range": [1, 2, 3]}, "wrong_type"),
        ({"range": None}, "experiment_incomplete"),
        ({"spend": 900_000}, "tested_spend_above_data"),
        ({"lift": 9e8, "range": [1, 1e9]}, "lift_above_outcome"),
        ({"lift": 28, "range": [14, 42]}, "lift_not_money"),
        ({"counted_to": "2026-04-01"}, "counted_before_end"),
        ({"channel": ["tv", "raido"]}, "unknown_channel"),
        ({"confidence": 90}, "percent_sign_missing"),
        ({"change": "doubled"}, "unknown_option"),
        ({"regions": ["North"]}, "regions_without_column"),
    ],
)
def test_a_bad_entry_is_named(change, expected):
    table, config = market()
    assert expected in codes(table, **config, experiments=[holdout(table, "radio", 3) | change])


def test_a_test_listed_twice_or_shared_by_groups_is_refused():
    table, config = market()
    entry = holdout(table, "radio", 3)
    assert "experiment_listed_twice" in codes(table, **config, experiments=[entry, entry | {"channel": "RADIO"}])
    assert "amount_for_every_group" in codes(table.assign(shop="a"), **config, by="shop", experiments=[entry])
    briefs = reportgen.build_all(
        config | {"by": "shop", "groups": {"a": {"experiments": [entry]}}}, table.assign(shop="a"), jobs=1
    )
    assert briefs["a"].to_dict()["channels"]["radio"]["tested"]


@settings(max_examples=4)
@given(st.floats(0.2, 8), st.floats(0.05, 1.5), st.floats(0.1, 1))
def test_the_model_moves_towards_any_test(true_return, doubt, share):
    table, config = noisy()
    entry = holdout(table, "radio", true_return, doubt, share, decides=True)
    (test,) = build(table, **config, experiments=[entry])["experiments"]
    slack = 0.1 * width(test["model_without_interval"])
    assert abs(test["model_with"] - test["lift"]) <= abs(test["model_without"] - test["lift"]) + slack


def test_an_expectation_shapes_the_estimate_and_is_never_evidence():
    table, config = market(noise=30_000, returns=[3, 3])
    config["channels"] = {"tv": "tv", "radio": {"spend": "radio", "expect": [5, 6]}}
    report = reportgen.build(config, table)
    radio = report.to_dict()["channels"]["radio"]
    assert (radio["return"], radio["evidence"]) == (approx(5.5, rel=0.15), "unclear")
    assert report.to_dict()["assumptions"]["expected"] == {"radio": [5, 6]}
    assert "The team is 90% sure" in report.save("out", ["html"])[0].read_text("utf-8")


def test_an_expectation_that_the_data_rules_out_is_a_warning():
    table, config = market(returns=[1, 3])
    config["channels"] = {"tv": {"spend": "tv", "expect": [0.5, 2]}, "radio": {"spend": "radio", "expect": [8, 12]}}
    assert [each["channel"] for each in findings(build(table, **config), "expect_disagrees")] == ["radio"]


def test_an_organic_line_carries_over_is_part_of_base_and_has_no_budget():
    table, config = market(returns=[1, 3])
    rng = np.random.default_rng(1)
    table["emails"], table["posts"] = rng.integers(0, 50_000, (2, len(table)))
    brought = 0.1 * np.convolve(table.emails, [0.5, 0.3, 0.13, 0.07])[: len(table)]
    table["sales"] += brought
    report = reportgen.build(config | {"organic": {"Email": "emails", "Posts": "posts"}}, table)
    figures = report.to_dict()
    email, parts = figures["organic"]["Email"], figures["period"]["base_parts"]
    assert email["incremental"] == approx(brought[-13:].sum(), rel=0.1) == parts["Email"]
    assert (email["evidence"], figures["organic"]["Posts"]["evidence"]) == ("clear", "unclear")
    assert sum(parts.values()) == approx(figures["period"]["base"])
    assert list(figures["plan"]["channels"]) == ["tv", "radio"]
    first_page = pdf_pages(report.save("out", ["pdf"])[0])[0]
    assert "Email (unpaid)" in first_page
    assert "Posts" not in first_page


def test_a_claim_is_summed_for_the_period_and_changes_no_estimate():
    table, config = market(frequency="D", rows=400)
    table["claimed"] = (9 * table.radio).where(table.index % 5 > 0, 0)
    config |= {"grain": "week", "fee": "10%"}
    plain = build(table, **config)
    config["channels"] = {"tv": "tv", "radio": {"spend": "radio", "reported": "claimed"}}
    report = reportgen.build(config, table)
    radio = report.to_dict()["channels"]["radio"]
    assert radio["reported"] == approx(table.claimed[table.day >= "2026-07-01"].sum())
    assert radio["return"] == plain["channels"]["radio"]["return"]
    times = radio["reported"] / radio["incremental"]
    assert f"The platform claims {times:.1f} times" in report.save("out", ["html"])[0].read_text("utf-8")


def test_the_plan_is_made_at_the_price_of_that_time_of_year():
    table, config = market(rows=156, returns=[0, 3])
    table["shown"] = 1000 * table.tv / np.where(table.day.dt.quarter == 4, 20, 10)
    table["sales"] += 0.04 * table.shown
    config["channels"] = {"tv": {"spend": "tv", "impressions": "shown"}, "radio": "radio"}
    report = reportgen.build(config, table)
    tv = report.to_dict()["channels"]["tv"]
    assert (tv["cost_per_thousand"], tv["planned_cost_per_thousand"]) == approx((10, 20), rel=0.05)
    assert (tv["return"], tv["marginal_return"]) == approx((4, 2), rel=0.15)
    assert "CPM" in report.save("out", ["html"])[0].read_text("utf-8")
