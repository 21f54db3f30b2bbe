"""Rows summed over regions, and experiments that are measured from them."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import build, codes, read, refusal, write
from reportgen.config.edit import edited
from reportgen.verification.verdict import verify
from tested_markets import CONFIG, NAMES, TEST, regional


def test_regions_are_summed_to_the_national_brief():
    table = regional()[0]
    national = table.groupby("day", as_index=False)[["sales", "tv", "search"]].sum()
    summed, plain = build(table, **CONFIG), build(national, **CONFIG | {"regions": None})
    assert summed["period"]["outcome"] == approx(plain["period"]["outcome"])
    assert summed["channels"]["tv"]["return"] == approx(plain["channels"]["tv"]["return"], rel=1e-3)


def test_a_total_row_a_repeat_and_a_missing_row_never_change_the_sum_silently():
    table = regional()[0]
    totals = table.groupby("day", as_index=False).sum().assign(region="All regions")
    both = pd.concat([table, totals]).sort_values("day", kind="stable")
    try:
        with_totals = read(both, **CONFIG)
    except reportgen.ReportError as question:
        with_totals = read(both, **edited(CONFIG, question.problems[0].choices[0].edit))
    assert with_totals.frame.to_numpy() == approx(read(table, **CONFIG).frame.to_numpy())
    assert set(with_totals.regions.names) == set(NAMES)
    assert "is also on line" in refusal(pd.concat([table, table[5:6].assign(sales=1)]), **CONFIG)
    assert "no rows for 'North'" in refusal(table.drop(index=100), **CONFIG)
    assert read(table.drop(index=100), **CONFIG, absent="unknown").frame.sales.isna().sum() == 1
    assert "Did you mean 'region'" in refusal(table, **CONFIG | {"regions": "regoin"})


@pytest.mark.parametrize(
    ("multiple", "change", "grain"),
    [(0, "holdout", {}), (0.5, "holdout", {}), (2, "added", {}), (0, "holdout", {"frequency": "D", "rows": 500})],
    ids=["paused", "halved", "doubled", "daily"],
)
def test_a_regional_change_is_measured_with_its_carry_over(multiple, change, grain):
    table, spend, lift = regional(multiple, **grain)
    report = reportgen.build(CONFIG | {"experiments": [TEST | {"change": change}]}, table)
    figures = report.to_dict()
    (test,) = figures["experiments"]
    assert (test["regions"], test["measured_to"]) == (["North", "West"], "2026-07-26")
    assert (test["spend"], test["lift"]) == (approx(spend, rel=1e-3), approx(lift, rel=0.1))
    assert test["lift_interval"][0] < lift < test["lift_interval"][1]
    search = figures["channels"]["search"]
    assert search["evidence"] == "clear"
    assert search["return_interval"][0] < 4 < search["return_interval"][1]
    assert "Actual less expected" in report.save("out", ["html"])[0].read_text("utf-8")


def test_the_tests_rows_are_not_counted_again_as_history():
    """Whatever happened nationally in those weeks, the model without the test cannot know it."""
    paused = regional(0)[0]
    lost_nothing = paused.assign(sales=regional(1)[0].sales)
    entry = TEST | {"decides": True}
    without = [build(each, **CONFIG, experiments=[entry])["experiments"][0] for each in (paused, lost_nothing)]
    assert without[0]["lift"] > 10 * abs(without[1]["lift"])
    assert without[0]["model_without"] == approx(without[1]["model_without"], rel=0.1)


def test_a_pause_is_not_taken_for_next_years_usual_spend():
    plan = {"period": "2027-Q2"}
    paused = build(regional(0)[0], **CONFIG, experiments=[TEST], plan=plan)["plan"]["channels"]["search"]
    assert paused["usual"] == approx(build(regional()[0], **CONFIG, plan=plan)["plan"]["channels"]["search"]["usual"])


def test_with_national_spend_the_entry_says_what_was_withheld():
    table, spend, lift = regional(0)
    write("sales.csv", table[["day", "region", "sales"]].rename(columns={"region": "Area"}).to_csv(index=False))
    write("ads.csv", table.groupby("day")[["tv", "search"]].sum().to_csv())
    sources = [{"file": "sales.csv", "columns": {"sales": "sales", "region": "Area"}}, {"file": "ads.csv"}]
    assert "tested_spend_unknown" in codes(**CONFIG, data=sources, experiments=[TEST])
    (test,) = build(**CONFIG, data=sources, experiments=[TEST | {"spend": spend}])["experiments"]
    assert (test["lift"], test["model_with"]) == approx((lift, lift), rel=0.15)


def test_a_channel_that_has_only_run_in_its_test_gets_a_return():
    table = regional()[0]
    table["podcast"] = 5000.0 * (table.day.between(TEST["from"], TEST["to"]) & table.region.isin(["North", "West"]))
    table["sales"] += 3 * table.podcast
    config = CONFIG | {"channels": ["tv", "search", "podcast"], "period": "2026-Q2"}
    figures = build(table, **config, experiments=[TEST | {"channel": "podcast", "change": "added"}])
    low, high = figures["channels"]["podcast"]["return_interval"]
    assert 1 < low < 3 < high < 4.5


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"regions": ["Nort"]}, "unknown_tested_region"),
        ({"regions": NAMES}, "no_control_region"),
        ({"regions": ["South"]}, "spend_unchanged"),
        ({"regions": ["North", "South"]}, "region_not_paused"),
        ({"from": "2026-05-18"}, "change_began_earlier"),
        ({"change": "added"}, "spend_unchanged"),
        ({"from": "2024-04-29", "to": "2024-06-23"}, "too_little_history"),
    ],
)
def test_a_bad_regional_entry_is_named(change, expected):
    assert codes(regional(0)[0], **CONFIG, experiments=[TEST | change]) == [expected]


def test_a_pause_while_the_channel_is_off_everywhere_is_shown_and_not_used():
    table = regional()[0]
    table.loc[table.day.between(TEST["from"], TEST["to"]), "search"] = 0
    report = reportgen.build(CONFIG | {"experiments": [TEST]}, table)
    figures = report.to_dict()
    assert figures["channels"] == build(table, **CONFIG)["channels"]
    assert (figures["experiments"][0]["spend"], figures["experiments"][0]["model_with"]) == (0, None)
    assert "The test of search changed no spend" in report.save("out", ["html"])[0].read_text("utf-8")


def spoiled(table, regions, first, last, times):
    rows = table.region.isin(regions) & table.day.between(first, last)
    return table.assign(sales=table.sales * np.where(rows, times, 1))


@pytest.mark.parametrize(
    ("regions", "first", "last", "times", "more"),
    [
        (["South"], "2020-01-01", "2026-04-05", 0, {}),
        (["West"], "2020-01-01", "2025-10-05", 0, {}),
        (["South"], "2026-06-01", "2026-06-01", 4, {}),
        (["North", "West"], "2026-07-13", "2026-07-13", 0.4, {"exclude": {"from": "2026-07-13", "to": "2026-07-19"}}),
    ],
    ids=["a control opens late", "a treated region opens late", "a slip in a control", "an outage in the wake"],
)
def test_a_wild_region_or_week_does_not_pass_for_lift(regions, first, last, times, more):
    table, _, lift = regional(0)
    (test,) = build(spoiled(table, regions, first, last, times), **CONFIG, experiments=[TEST], **more)["experiments"]
    assert test["lift"] == approx(lift, rel=0.1)


def test_a_bad_week_inside_the_test_is_refused():
    table = regional(0)[0]
    assert "outlier_in_experiment" in codes(
        spoiled(table, ["West"], "2026-06-01", "2026-06-01", 0), **CONFIG, experiments=[TEST]
    )
    excluded = {"from": "2026-06-01", "to": "2026-06-03"}
    assert "experiment_rows_unfitted" in codes(table, **CONFIG, experiments=[TEST], exclude=excluded)


def test_a_test_straight_after_another_is_not_compared_with_its_regions():
    table, _, lift = regional(0, frequency="D", rows=500)
    is_paused = table.day.between("2026-04-08", "2026-05-03") & (table.region == "Coast")
    table["sales"] -= 2 * table.tv * is_paused
    lost = 2 * table.tv[is_paused].sum()
    table["tv"] *= ~is_paused
    earlier = {"channel": "tv", "from": "2026-04-08", "to": "2026-05-03", "regions": "Coast"}
    tests = build(table, **CONFIG, grain="week", experiments=[earlier, TEST])["experiments"]
    assert [test["lift"] for test in tests] == approx([lost, lift], rel=0.1)


def test_a_brief_with_a_later_test_verifies_from_its_attachments():
    config = CONFIG | {"experiments": [TEST], "period": "2026-Q1", "attach_data": True}
    assert verify(reportgen.build(config, regional(0)[0]).save("out", ["pdf"])[0], []).passed


@pytest.mark.parametrize(("slip", "codes"), [({"to": "2026-05-31"}, []), ({"regions": "West"}, ["unnamed_pause"])])
def test_an_early_end_or_a_forgotten_region_still_gives_the_return(slip, codes):
    figures = build(regional(0)[0], **CONFIG, experiments=[TEST | slip])
    (test,) = figures["experiments"]
    assert test["lift"] / test["spend"] == approx(4, rel=0.15)
    assert [each["code"] for each in figures["findings"] if each["severity"] == "warning"] == codes


def test_two_tests_in_one_region_at_once_are_refused():
    assert "experiments_overlap" in codes(regional(0)[0], **CONFIG, experiments=[TEST, TEST | {"channel": "tv"}])
