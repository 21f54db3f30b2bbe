"""Usual spend for the last quarter of 2026, from made-up histories. No model is fitted."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from reportgen.dataset.axes import Panel
from reportgen.dataset.dataset import Dataset, Event
from reportgen.periods import Calendar, Period
from reportgen.plan.usual import usual_spend

SALE = Event("Sale", ((date(2025, 10, 13), date(2025, 10, 26)),))


def usual(spend, weeks=156, events=(), seed=0):
    """Return the coming 13 weeks of a channel whose spend is this function of the dates, times about 1,000."""
    days = pd.Series(pd.date_range(end="2026-09-28", periods=weeks, freq="7D"))
    cost = 1000 * np.random.default_rng(seed).lognormal(0, 0.1, (weeks, 2))
    cost[:, 0] *= np.asarray(spend(days))
    panel = Panel.of_whole_market(("ours", "steady"), np.ones(weeks), cost)
    calendar = Calendar("week", days[0].date())
    dataset = Dataset(panel, True, {}, np.arange(weeks), calendar, Period.named("2026-Q3", 1), events=events)
    return usual_spend(dataset, weeks, weeks + 13).spend[:, 0] / 1000


def years_ago(days):
    return (days.iloc[-1] - days).dt.days / 364


@settings(max_examples=40)
@given(st.integers(80, 208), st.integers(10, 70), st.sampled_from([0.4, 1.5, 2, 3]), st.booleans(), st.integers(0, 99))
def test_one_change_of_budget_is_never_applied_again(weeks, weeks_ago, times, has_season, seed):
    def spend(days):
        season = 1 + 0.2 * has_season * np.cos(2 * np.pi * (days.dt.day_of_year - 320) / 365)
        return season * np.where(days.index >= weeks - weeks_ago, times, 1)

    assert usual(spend, weeks, seed=seed).mean() == approx(times * (1 + 0.18 * has_season), rel=0.2)


@pytest.mark.parametrize("weeks", [104, 156])
@pytest.mark.parametrize(
    ("spend", "expected"),
    [
        (lambda days: 1 + (days >= "2025-10-01"), 2),
        (lambda days: np.exp(-0.7 * np.maximum(years_ago(days) - 0.75, 0)), 1),
        (lambda days: np.exp(-0.7 * years_ago(days)), 1),
        (lambda days: (1 + (days.dt.quarter == 4)) * (1 + (days >= "2025-10-01")), 4),
        (lambda days: 1.3 ** (days.dt.year - 2026), 1),
    ],
    ids=["doubled a year ago", "grew and stopped", "still growing", "doubled, with a peak", "raised each January"],
)
def test_the_level_is_told_from_the_season(spend, expected, weeks):
    assert usual(spend, weeks).mean() == approx(expected, rel=0.1)


def test_a_peak_that_was_seen_once_is_taken_for_the_season():
    assert usual(lambda days: 1 + (days.dt.quarter == 4), 62).mean() == approx(2, rel=0.1)


@pytest.mark.parametrize("weeks", [40, 156])
@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("2026-09-21", "2026-09-30", 2),
        ("2026-08-31", "2026-09-14", 3),
        ("2026-07-06", "2026-07-20", 0),
        ("2026-06-01", "2026-06-15", 0),
        ("2026-07-27", "2026-09-30", 13),
    ],
    ids=["just begun", "just ended", "over", "long over", "launched"],
)
def test_a_trial_is_never_scaled_up(weeks, first, last, expected):
    assert usual(lambda days: days.between(first, last), weeks).sum() == approx(expected, rel=0.15)


def burst(*starts):
    return lambda days: (
        1 + 4 * sum(days.between(pd.Timestamp(start), pd.Timestamp(start) + pd.Timedelta(days=13)) for start in starts)
    )


@pytest.mark.parametrize(
    ("spend", "weeks", "events"),
    [(burst("2025-10-13"), 60, (SALE,)), (burst("2025-10-13"), 156, ()), (burst("2026-08-03"), 40, ())],
    ids=["listed", "in one year of three", "in a young shop's last quarter"],
)
def test_a_one_off_sale_is_not_replayed(spend, weeks, events):
    assert usual(spend, weeks, events) == approx(np.ones(13), abs=0.35)


@pytest.mark.parametrize(
    ("spend", "weeks", "events"),
    [
        (burst("2025-10-13"), 60, (SALE, Event("Sale 2026", ((date(2026, 10, 12), date(2026, 10, 25)),)))),
        (burst("2024-10-14", "2025-10-13"), 110, (SALE,)),
        (burst("2025-10-13"), 60, ()),
    ],
    ids=["listed again", "seen every year", "with no other year to go by"],
)
def test_a_yearly_sale_is_replayed(spend, weeks, events):
    assert usual(spend, weeks, events)[1:3] == approx([5, 5], rel=0.25)


def test_frequent_bursts_on_no_fixed_dates_are_a_habit():
    starts = pd.date_range("2023-10-09", periods=13, freq="84D")
    assert usual(burst(*starts)).mean() == approx(1 + 4 * 2 / 12, rel=0.2)
