"""Repeated blocks and subtotals in every shape, and the honest files that look like them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from helpers import market, read, write
from ingest.stops import facts, stop
from reportgen.ingest.exports import repeats, subtotals
from reportgen.ingest.readers import text

DAYS = pd.date_range("2026-01-05", periods=84).strftime("%Y-%m-%d")


def ads(campaigns=("Brand", "Shoes", "Hats")):
    rows = pd.MultiIndex.from_product([DAYS, campaigns], names=["day", "campaign"]).to_frame(index=False)
    return rows.assign(spend=np.random.default_rng(1).uniform(10, 300, len(rows)).round(2))


def sources(rows, **keys):
    rows.to_csv("ads.csv", index=False)
    write("sales.csv", "day,sales\n" + "".join(f"{day},{900 + at}\n" for at, day in enumerate(DAYS)))
    return {"data": [{"file": "sales.csv"}, {"file": "ads.csv"} | keys], "date": "day"}


def total(rows, **keys):
    return read(**sources(rows, **keys)).frame["spend"].sum()


@pytest.fixture(params=["one batch", "streamed"])
def _any_size(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(text, "BLOCK_BYTES", 2048)
        monkeypatch.setattr(subtotals, "LONG_FILE", 0)


PASTES = {
    "at the end": lambda rows: pd.concat([rows, rows[30:60]]),
    "one day": lambda rows: pd.concat([rows[:33], rows[30:]]),
    "then sorted": lambda rows: pd.concat([rows, rows[30:60]]).sort_values(["day", "spend"]),
    "one campaign": lambda rows: pd.concat([rows.sort_values("campaign"), rows[rows.campaign == "Hats"]]),
    "three times": lambda rows: pd.concat([rows] * 3),
    "four times": lambda rows: pd.concat([rows] * 4),
}


@pytest.mark.usefixtures("_any_size")
@pytest.mark.parametrize("paste", PASTES)
def test_a_pasted_block_stops_until_it_is_dropped(paste):
    rows = PASTES[paste](ads())
    assert stop(**sources(rows)).code == "repeated_rows"
    assert total(rows, duplicates="drop") == approx(ads().spend.sum())


def test_a_block_is_found_from_a_sample_of_a_long_file_and_dropped_whole(monkeypatch):
    monkeypatch.setattr(repeats, "SAMPLE_ROWS", 40)
    assert total(PASTES["at the end"](ads()), duplicates="drop") == approx(ads().spend.sum())


@pytest.mark.parametrize("keys", [{}, {"grain": "week"}])
def test_one_repeated_week_is_never_added_up(keys):
    table, config = market(30)
    twice = pd.concat([table, table[7:8]])
    assert stop(twice, **config, **keys).code == "repeated_rows"
    assert read(twice, **config, **keys, duplicates="drop").frame["tv"].tolist() == table.tv.tolist()


@settings(max_examples=40)
@given(st.integers(0, 9999), st.sampled_from([1, 2, 3, 10, 50, 500]), st.sampled_from([2, 4, 30]), st.booleans())
def test_equal_orders_stay(seed, prices, orders_a_day, in_order):
    rng = np.random.default_rng(seed)
    days = np.r_[DAYS, rng.choice(DAYS, 84 * orders_a_day), [DAYS[40]] * 200]
    orders = pd.DataFrame(
        {"day": np.sort(days) if in_order else days, "spend": 10 * rng.integers(1, prices + 1, len(days))}
    )
    assert total(orders) == orders.spend.sum()


def with_subtotals(rows, by, **cells):
    sums = rows.groupby(by, as_index=False).agg(date=("day", "last"), spend=("spend", "sum")).round({"spend": 2})
    added = pd.DataFrame({"day": sums["date"], "spend": sums["spend"], **cells})
    return pd.concat([rows, added]).sort_values("day", kind="stable")


@pytest.mark.usefixtures("_any_size")
@pytest.mark.parametrize("label", ["Tutto", "", "すべて"])
@pytest.mark.parametrize("period", ["D", "W", "M"])
@pytest.mark.parametrize("keys", [{}, {"pivot": {"names": "campaign", "values": "spend", "into": {"spend": "*"}}}])
def test_subtotals_go_whatever_their_label(label, period, keys):
    rows = ads().assign(period=lambda rows: pd.to_datetime(rows.day).dt.to_period(period))
    shuffled = with_subtotals(rows, "period", campaign=label).drop(columns="period").sample(frac=1, random_state=0)
    assert total(shuffled, **keys) == approx(ads().spend.sum())


def test_subtotals_for_each_type_and_for_the_day_go():
    rows = ads(["a1", "a2", "b1", "b2"])
    pieces = []
    for day, own in rows.groupby("day"):
        for part in (own[:2], own[2:]):
            pieces += [part, pd.DataFrame({"day": [day], "campaign": "type", "spend": round(part.spend.sum(), 2)})]
        pieces.append(pd.DataFrame({"day": [day], "campaign": "day", "spend": round(own.spend.sum(), 2)}))
    assert total(pd.concat(pieces)) == approx(rows.spend.sum())


def test_subtotals_with_no_date_go():
    pieces = [
        pd.concat([own, pd.DataFrame({"day": [""], "campaign": name, "spend": round(own.spend.sum(), 2)})])
        for name, own in ads().groupby("campaign")
    ]
    assert total(pd.concat(pieces)) == approx(ads().spend.sum())


def test_a_subtotal_with_a_blank_filter_cell_is_not_unclaimed():
    table = read(**sources(with_subtotals(ads(), "day", campaign=""), where={"campaign": "Hats"}))
    assert (table.frame["spend"].sum(), table.unclaimed) == (approx(ads().spend[2::3].sum()), ())


@pytest.mark.parametrize("label", ["Total", "Tutto"])
def test_subtotals_are_the_data_when_they_alone_are_asked_for(label):
    assert total(with_subtotals(ads(), "day", campaign=label), where={"campaign": label}) == approx(ads().spend.sum())


def test_a_budget_split_in_half_is_never_dropped_silently():
    rows = ads()
    rows["spend"] = np.repeat(np.arange(100, 940, 10), 3) * np.tile([0.5, 0.3, 0.2], 84)
    assert stop(**sources(rows)).code == "possible_total"
    assert total(rows, duplicates="keep") == approx(rows.spend.sum())
    config = sources(rows, pivot={"names": "campaign", "values": "spend"})
    assert read(**config, channels={"All": ["Brand", "Shoes", "Hats"]}).frame["All"].sum() == approx(rows.spend.sum())


def test_a_new_download_replaces_the_restated_days_of_an_old_one():
    config, old = sources(ads(), file="part*.csv"), ads()[:150]
    old.assign(spend=old.spend.mask(old.index > 140, 1)).to_csv("part2.csv", index=False)
    ads()[90:].to_csv("part1.csv", index=False)
    assert read(**config).frame["spend"].sum() == approx(ads().spend.sum())
    old.assign(spend=old.spend * 2).to_csv("part2.csv", index=False)
    assert stop(**config).code == "downloads_differ"


def test_subtotals_go_beside_refunds_and_rounding():
    rows = ads()
    rows.loc[::30, "spend"] *= -1
    assert total(with_subtotals(rows, "day", campaign="x").sample(frac=1, random_state=0)) == approx(rows.spend.sum())
    assert total(with_subtotals(ads(), "day", campaign="x").round()) == ads().spend.round().sum()


def test_a_subtotal_that_no_longer_adds_up_stops():
    rows = with_subtotals(ads(), "day", campaign="x").reset_index(drop=True)
    rows.loc[43, "spend"] *= 1.1
    assert facts(stop(**sources(rows)), "line") == ("possible_total", 45)
    assert total(rows, duplicates="drop") == approx(ads().spend.sum())


def test_two_flat_fees_are_no_subtotal():
    assert total(ads(["Station", "Airport"]).assign(spend=50)) == 84 * 100


@settings(max_examples=60)
@given(st.integers(0, 9999), st.sampled_from([1, 2, 3, 5]), st.sampled_from([25, 84]))
def test_a_few_orders_at_a_few_prices_are_no_subtotals(seed, prices, count):
    rng = np.random.default_rng(seed)
    days = np.sort(np.r_[DAYS[[0, -1]], rng.choice(DAYS, count)])
    orders = pd.DataFrame(
        {"order": range(len(days)), "day": days, "spend": 10 * rng.integers(1, prices + 1, len(days))}
    )
    assert total(orders, absent="zero") == orders.spend.sum()


def test_flat_amounts_may_have_a_subtotal_too():
    rows = ads().assign(spend=[70, 45, 12] * 84)
    assert total(with_subtotals(rows, "day", campaign="x")) == 84 * 127
