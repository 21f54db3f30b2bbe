"""The synthetic control and its placebo range, on panels in which the true lift is known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.signal import lfilter

from helpers import build, codes
from reportgen.dataset.experiment import Contrast
from reportgen.experiments.measure import compare_regions, unsteadiness
from reportgen.experiments.synthetic_control import SyntheticControl, error_covariance
from tested_markets import CONFIG, TEST, regional


def panel(rng, regions, weeks, persistence=0.7):
    swings = lfilter([1], [1, -persistence], rng.normal(size=(regions, weeks + 30)))[:, 30:]
    return rng.lognormal(8, 0.7, (regions, 1)) * rng.lognormal(0, 0.2, weeks) * np.exp(0.02 * swings)


def compared(outcome, treated, before):
    rows = np.arange(outcome.shape[1])
    return compare_regions(Contrast(outcome[treated], outcome[~treated], rows[:before], rows[before:]), 7)


@pytest.mark.parametrize(
    ("regions", "before", "persistence", "steadiest_of"),
    [(2, 52, 0.7, 1), (16, 52, 1.0, 1), (16, 52, 0.9, 30), (30, 6, 0.5, 30)],
    ids=["two regions", "random walks", "picked regions", "six weeks, picked"],
)
def test_the_range_seldom_finds_an_effect_where_there_is_none(regions, before, persistence, steadiest_of):
    rng = np.random.default_rng(1)
    scores = []
    for _ in range(120):
        outcome = panel(rng, regions, before + 8, persistence)
        sets = np.array([rng.permutation(regions) < max(regions // 4, 1) for _ in range(steadiest_of)])
        treated = sets[unsteadiness(sets @ outcome[:, :before], ~sets @ outcome[:, :before]).argmin()]
        comparison = compared(outcome, treated, before)
        scores.append(abs(comparison.gap) / comparison.margins[-1])
    assert np.mean(np.array(scores) > 1) <= 0.1
    assert np.median(scores) > 0.2  # an exact normal range gives 0.34, so this one is not needlessly wide


def test_controls_that_move_like_the_treated_region_get_the_weight():
    rng = np.random.default_rng(0)
    outcome = panel(rng, 10, 60, persistence=0)
    outcome[:3] *= 1 + 0.3 * np.sin(np.arange(60) / 4)
    comparison = compared(outcome, np.arange(10) == 0, 52)
    by_size = outcome[1:, 52:].sum() * outcome[0, :52].sum() / outcome[1:, :52].sum()
    assert abs(comparison.gap) < abs(outcome[0, 52:].sum() - by_size) / 4


def test_with_one_control_the_forecast_is_the_conditional_normal_mean():
    treated, control = panel(np.random.default_rng(0), 2, 30)
    covariance = error_covariance(np.arange(30))
    usual = control * treated[:24].sum() / control[:24].sum()
    ratios = covariance[24:, :24] @ np.linalg.solve(covariance[:24, :24], (treated / usual - 1)[:24])
    assert SyntheticControl(treated, control[None], 24, covariance).expected[24:] == approx(usual[24:] * (1 + ratios))


@settings(max_examples=20)
@given(st.integers(2, 12), st.floats(-0.9, 2), st.floats(1e-3, 1e6))
def test_a_lift_adds_to_the_gap_in_any_unit_and_leaves_the_range_as_wide(regions, lift, unit):
    outcome = panel(np.random.default_rng(regions), regions, 30)
    treated = np.arange(regions) == 0
    plain = compared(outcome, treated, 24)
    added = lift * outcome[0, 24:]
    outcome[0, 24:] += added
    lifted = compared(outcome * unit, treated, 24)
    assert lifted.gap / unit == approx(plain.gap + added.sum(), abs=1e-6 * outcome[0].sum())
    assert lifted.margins / unit == approx(plain.margins, rel=1e-5)


def test_six_weeks_of_daily_history_are_enough():
    table, _, lift = regional(0, frequency="D", rows=200)
    config = CONFIG | {"experiments": [TEST], "period": "all"}
    (found,) = build(table[table.day.between("2026-03-23", "2026-07-26")], **config)["experiments"]
    assert found["lift_interval"][0] < lift < found["lift_interval"][1]
    assert found["lift"] == approx(lift, rel=0.1)
    assert codes(table[table.day >= "2026-03-30"], **config) == ["too_little_history"]
