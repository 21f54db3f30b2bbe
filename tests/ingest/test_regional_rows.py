"""National amounts that are repeated for each region, and regions that two files spell differently."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from helpers import codes, read
from ingest.stops import DAYS, amounts, answered, facts, outcomes, saved, stop
from reportgen.periods import Period

ROWS = pd.DataFrame({"day": np.repeat(DAYS, 3), "region": ["North", "South", "West"] * 84, "sales": amounts(252, 2)})
CONFIG = {"date": "day", "outcome": "sales", "channels": ["tv"]}


@pytest.mark.parametrize("keys", [{"regions": "region"}, {"grain": "week"}])
def test_national_spend_on_every_regions_row_is_a_question(keys):
    config = CONFIG | keys | {"data": saved(ROWS.assign(tv=np.repeat(amounts(), 3)))["file"]}
    once = amounts().sum()
    assert facts(stop(**config), "amount", "once") == ("national_spend", approx(3 * once), approx(once))
    assert outcomes(config, "tv") == approx([once, 3 * once])


def test_national_spend_is_in_no_region_and_its_copies_are_in_the_ledger():
    spend = ROWS[["day", "region"]].assign(channel="tv", cost=np.repeat(amounts(), 3))
    data = [saved(ROWS, "sales.csv"), saved(spend, pivot={"names": "channel", "values": "cost"})]
    table = answered(CONFIG | {"data": data, "regions": "region"}, 0)
    balance = table.ledger[1]
    assert table.regions.spend == {}
    assert [(entry.kind, entry.amount) for entry in balance.set_aside] == [("duplicate", approx(2 * amounts().sum()))]
    assert (balance.total, balance.counted) == approx((3 * amounts().sum(), amounts().sum()))


def test_an_equal_budget_in_the_treated_regions_of_a_geo_test_needs_no_question():
    rows = ROWS.assign(tv=[50, 50, 0] * 84)
    assert read(rows, **CONFIG, regions="region").frame["tv"].sum() == 8400


@pytest.fixture
def detailed():
    rows = ROWS.assign(tv=amounts(252), seen=amounts(252, 3), price=amounts(252, 4), rate=np.repeat(amounts(), 3))
    rows = rows.assign(sky=np.where((rows.region == "West") & (rows.index < 21), "Snow", "grey"), mails=[1, 2, 3] * 84)
    rows.loc[22, "seen"] = None
    keys = {"channels": {"TV": {"spend": "tv", "impressions": "seen"}}, "controls": ["price", "rate", "sky"]}
    return rows, read(rows, **CONFIG | keys, organic=["mails"], regions="region", grain="week")


def test_each_region_has_its_own_impressions_controls_and_days(detailed):
    rows, table = detailed
    regions = table.regions

    def by_day(column):
        return rows[column].to_numpy().reshape(84, 3).T

    assert regions.impressions["TV"] == approx(by_day("seen").reshape(3, 12, 7).sum(axis=2), nan_ok=True)
    assert list(regions.controls) == ["mails", "price", "sky=Snow"]
    assert regions.controls["price"] == approx(by_day("price").reshape(3, 12, 7).mean(axis=2))
    assert regions.controls["mails"][:, 0].tolist() == [7, 14, 21]
    assert np.argwhere(regions.controls["sky=Snow"]).tolist() == [[2, 0]]
    assert str(regions.days.first) == DAYS[0]
    assert (regions.days.outcome, regions.days.spend["TV"]) == (approx(by_day("sales")), approx(by_day("tv")))


def test_regions_are_read_back_exactly_with_the_days_of_the_period(detailed):
    _, table = detailed
    written = table.regions_to_csv(12, Period.named("2026-02", 1))
    was, now = table.regions, table.with_regions(written.encode()).regions
    for field in ("names", "outcome", "spend", "impressions", "controls"):
        np.testing.assert_equal(getattr(now, field), getattr(was, field))
    assert str(now.days.first) == "2026-02-01"
    np.testing.assert_equal(now.days.spend, {"TV": was.days.spend["TV"][:, 27:55]})
    assert table.with_regions(table.regions_to_csv(12).encode()).regions.days is None


def regional(names):
    spend = ROWS[["day"]].assign(region=names * 84, tv=amounts(252))
    return CONFIG | {"data": [saved(ROWS, "sales.csv"), saved(spend)], "regions": "region"}


def test_a_region_that_is_spelled_differently_is_a_question():
    config, west = regional(["north", "South", "Western"]), amounts(252)[2::3].sum()
    assert facts(stop(**config), "region", "amount") == ("unmatched_region", "Western", approx(west))
    assert [answered(config, choice).regions.spend["tv"][2].sum() for choice in (0, -2)] == approx([west, 0])
    assert outcomes(config, "tv") == approx([amounts(252).sum()] * 3)


def test_spend_in_an_unknown_region_needs_no_question():
    assert read(**regional(["North", "South", "(not set)"])).frame["tv"].sum() == approx(amounts(252).sum())


@pytest.mark.parametrize("name", ["UK", "Nationwide", ""])
def test_a_national_row_beside_fixed_shares_of_it_is_a_question(name):
    rows = {"day": np.repeat(DAYS, 3), "region": [name, "North", "South"] * 84}
    rows |= {"sales": np.outer(amounts(), [10, 6, 4]).ravel(), "tv": np.outer(amounts(), [1, 0.6, 0.4]).ravel()}
    config = CONFIG | {"data": saved(rows)["file"], "regions": "region"}
    assert stop(**config).code == "possible_total"
    assert answered(config, 0).frame["tv"].sum() == approx(amounts().sum())


@pytest.mark.parametrize("repeats", [False, True])
def test_a_long_file_is_asked_about_repeated_sales_only_if_it_has_them(monkeypatch, repeats):
    monkeypatch.setattr("reportgen.ingest.readers.frames.BATCH_ROWS", 70)  # so that its rows are merged as they come
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"day": pd.date_range("2026-06-01", periods=28).repeat(20), "spend": rng.uniform(1, 9, 560)})
    rows["sales"] = rng.uniform(100, 900, 28).repeat(20) if repeats else rng.uniform(5, 45, 560)
    if repeats:
        assert codes(rows, date="day", grain="week") == ["repeated_sales"]
    else:
        totals = read(rows, date="day", grain="week").frame.sum()
        assert totals.to_dict() == pytest.approx(rows[["sales", "spend"]].sum().to_dict())
