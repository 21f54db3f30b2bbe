"""The experiment that the brief advises."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from helpers import build, market
from tested_markets import CONFIG, NAMES, regional


def test_the_next_test_names_only_regions_where_the_channel_runs():
    table = regional()[0]
    table["search"] *= ~table.region.isin(["South", "West"])
    design = build(table, **CONFIG | {"channels": ["search"]})["next_test"]
    weekly = table.search[table.region.isin(design["regions"])].sum() / table.day.nunique()
    assert not {"South", "West"} & set(design["regions"])
    assert design["spend"] == approx(weekly * design["weeks"], rel=0.05)


def test_the_next_test_when_run_is_as_precise_and_narrows_the_range_as_promised():
    table = regional(noise=0.02)[0]
    design = build(table, **CONFIG, period="2026-Q2")["next_test"]
    assert (design["channel"], design["settles"]) == ("search", True)
    assert 0 < len(design["regions"]) < len(NAMES)
    first = pd.Timestamp("2026-07-06")
    last = first + pd.Timedelta(days=7 * design["weeks"] - 1)
    test = {"channel": "search", "from": first.date(), "to": last.date(), "regions": design["regions"]}
    withheld = table.search * (table.day.between(first, last) & table.region.isin(design["regions"]))
    assert design["spend"] == approx(withheld.sum(), rel=0.1)

    def after_the_pause(true_return):
        lost = true_return * (2 * withheld + withheld.shift(fill_value=0)) / 3
        return build(
            table.assign(sales=table.sales - lost, search=table.search - withheld), **CONFIG, experiments=[test]
        )

    # The smallest return that is detected four times in five is 2.8 standard errors, and a range spans 3.92.
    after = after_the_pause(4)
    promised_width = design["smallest_return"] * design["spend"] * 3.92 / 2.8
    assert np.ptp(after["experiments"][0]["lift_interval"]) == approx(promised_width, rel=0.25)
    low, high = after["channels"]["search"]["return_interval"]
    assert 0 < low < 4 < high

    # A larger return keeps a wider range, so the narrowing is checked at the return that the brief expected.
    briefs = build(table, **CONFIG), after_the_pause(design["at_stake"] / design["spend"])
    was, now = (np.ptp(each["channels"]["search"]["return_interval"]) for each in briefs)
    assert 1 - now / was == approx(design["narrows_by"], abs=0.1)


def test_the_best_test_is_named_even_when_it_could_detect_only_a_huge_return():
    table, config = market()
    table[["tv", "radio"]] /= 20
    table["sales"] = np.random.default_rng(0).normal(50_000, 5000, len(table))
    design = build(table, **config)["next_test"]
    assert (design["settles"], design["weeks"], design["share"]) == (False, 12, 0.5)
    # Sixteen weeks of noise are counted, and a 95% range misses zero four times in five at 2.8 standard errors.
    assert design["smallest_return"] == approx(2.8 * 5000 * 16**0.5 / design["spend"], rel=0.3)


def test_the_promised_precision_is_that_of_the_pause_once_it_is_run():
    table = regional(noise=0.02)[0]
    design = build(table, **CONFIG, period="2026-Q1")["next_test"]
    first = pd.Timestamp("2026-04-06")
    last = first + pd.Timedelta(days=7 * design["weeks"] - 1)
    withheld = table[design["channel"]] * (table.day.between(first, last) & table.region.isin(design["regions"]))
    table["sales"] -= {"tv": 2, "search": 4}[design["channel"]] * withheld
    table[design["channel"]] -= withheld
    entry = {"channel": design["channel"], "from": first.date(), "to": last.date(), "regions": design["regions"]}
    (found,) = build(table, **CONFIG, experiments=[entry])["experiments"]
    error = np.ptp(found["lift_interval"]) / (2 * 1.96) / found["spend"]
    assert design["smallest_return"] == approx(2.8 * error, rel=0.35)


@pytest.mark.parametrize("where", [NAMES, ["North", "West"]], ids=["everywhere", "in two regions"])
def test_a_channel_that_the_rows_show_to_be_paused_is_not_advised(where):
    table = regional(noise=0.02)[0]
    is_paused = (table.day >= "2026-09-07") & table.region.isin(where)
    table["sales"] -= 4 * table.search * is_paused
    table["search"] *= ~is_paused
    design = build(table, **CONFIG)["next_test"]
    assert design["channel"] == "tv"
    assert where == NAMES or not set(where) & set(design["regions"])


def test_an_entered_experiment_that_is_still_running_is_avoided():
    running = {"channel": "search", "from": "2026-10-05", "to": "2026-11-29", "regions": ["Coast", "East"]}
    figures = build(regional(noise=0.02)[0], **CONFIG, experiments=[running])
    assert (figures["experiments"], figures["next_test"]["channel"]) == ([], "tv")
    assert not {"Coast", "East"} & set(figures["next_test"]["regions"])


def test_the_gap_between_two_flights_is_no_pause():
    table, config = market(names=["tv"], returns=[0], noise=3000)
    table["tv"] *= np.arange(len(table)) % 8 < 4
    assert table.tv.iloc[-1] == 0
    assert build(table, **config)["next_test"]["channel"] == "tv"
