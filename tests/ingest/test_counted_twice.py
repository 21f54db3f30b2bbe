"""Repeated blocks and subtotals in every shape, and the honest files that look like them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from helpers import market, read
from ingest.stops import DAYS, amounts, answered, facts, outcomes, saved, stop, with_sales
from reportgen.ingest.exports import repeats
from reportgen.ingest.readers import text


def ads(campaigns=("Brand", "Shoes", "Hats")):
    rows = pd.MultiIndex.from_product([DAYS, campaigns], names=["day", "campaign"]).to_frame(index=False)
    return rows.assign(spend=np.random.default_rng(1).uniform(10, 300, len(rows)).round(2))


def sources(rows, **keys):
    return with_sales(saved(rows) | keys)


def total(rows, **keys):
    return read(**sources(rows, **keys)).frame["spend"].sum()


@pytest.fixture(params=["one batch", "streamed"])
def _any_size(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(text, "BLOCK_BYTES", 2048)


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
    assert facts(stop(**sources(rows)), "amount") == ("repeated_rows", approx(rows.spend.sum() - ads().spend.sum()))
    assert outcomes(sources(rows), "spend") == approx([ads().spend.sum(), rows.spend.sum()])


def test_a_block_is_found_from_a_sample_of_a_long_file_and_dropped_whole(monkeypatch):
    monkeypatch.setattr(repeats, "SAMPLE_ROWS", 40)
    assert total(PASTES["at the end"](ads()), duplicates="drop") == approx(ads().spend.sum())


@pytest.mark.parametrize("keys", [{}, {"grain": "week"}])
def test_one_repeated_week_is_never_added_up(keys):
    table, config = market(30)
    twice = pd.concat([table, table[7:8]])
    assert stop(twice, **config, **keys).code == "repeated_rows"
    assert read(twice, **config, **keys, duplicates="drop").frame["tv"].tolist() == table.tv.tolist()


@settings(max_examples=15)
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


def shuffled_with_subtotals(period, label):
    rows = ads().assign(period=lambda rows: pd.to_datetime(rows.day).dt.to_period(period))
    return with_subtotals(rows, "period", campaign=label).drop(columns="period").sample(frac=1, random_state=0)


GATHERED = {"pivot": {"names": "campaign", "values": "spend", "into": {"spend": "*"}}}


@pytest.mark.usefixtures("_any_size")
@pytest.mark.parametrize(("period", "label", "keys"), [("D", "Total: Account", GATHERED), ("M", "Gesamt", {})])
def test_subtotals_that_are_labelled_as_such_go(period, label, keys):
    assert total(shuffled_with_subtotals(period, label), **keys) == approx(ads().spend.sum())


@pytest.mark.usefixtures("_any_size")
@pytest.mark.parametrize(
    ("period", "label", "keys"),
    [("D", "Összes", GATHERED), ("W", "Összes", {}), ("M", "Összes", {}), ("W", "", {}), ("D", "Day total", {})],
)
def test_rows_that_only_add_up_like_subtotals_are_a_question(period, label, keys):
    config, real = sources(shuffled_with_subtotals(period, label), **keys), ads().spend.sum()
    assert facts(stop(**config), "amount") == ("possible_total", approx(real))
    assert outcomes(config, "spend") == approx([real, 2 * real])


def test_a_row_that_is_called_a_total_and_is_none_is_a_question():
    rows = ads(["Brand", "Total - Gym", "Shoes"])
    assert outcomes(sources(rows), "spend") == approx([rows.spend.sum() - rows.spend[1::3].sum(), rows.spend.sum()])


def test_a_total_or_average_outside_the_names_labels_nothing():
    rows = ads().assign(**{"Budget type": ["Daily", "Total", "Daily"] * 84, "Quality": ["Average", "Low", "High"] * 84})
    assert total(rows) == approx(rows.spend.sum())


def test_subtotals_for_each_type_and_for_the_day_can_be_dropped():
    rows = ads(["a1", "a2", "b1", "b2"])
    pieces = []
    for day, own in rows.groupby("day"):
        for part in (own[:2], own[2:]):
            pieces += [part, pd.DataFrame({"day": [day], "campaign": "type", "spend": round(part.spend.sum(), 2)})]
        pieces.append(pd.DataFrame({"day": [day], "campaign": "day", "spend": round(own.spend.sum(), 2)}))
    assert answered(sources(pd.concat(pieces)), 0).frame["spend"].sum() == approx(rows.spend.sum())


def test_subtotals_with_no_date_go():
    pieces = [
        pd.concat([own, pd.DataFrame({"day": [""], "campaign": name, "spend": round(own.spend.sum(), 2)})])
        for name, own in ads().groupby("campaign")
    ]
    assert total(pd.concat(pieces)) == approx(ads().spend.sum())


def test_unless_can_name_the_rows_with_a_blank():
    rows = with_subtotals(ads(), "day", campaign="")
    table = read(**sources(rows, where={"campaign": "Hats"}, unless={"campaign": "(blank)"}))
    assert (table.frame["spend"].sum(), table.unclaimed) == (approx(ads().spend[2::3].sum()), ())


@pytest.mark.parametrize("label", ["Total", "Tutto"])
def test_subtotals_are_the_data_when_they_alone_are_asked_for(label):
    assert total(with_subtotals(ads(), "day", campaign=label), where={"campaign": label}) == approx(ads().spend.sum())


def test_a_budget_split_in_half_is_all_counted():
    rows = ads()
    rows["spend"] = np.repeat(np.arange(100, 940, 10), 3) * np.tile([0.5, 0.3, 0.2], 84)
    assert total(rows) == approx(rows.spend.sum())
    config = sources(rows, pivot={"names": "campaign", "values": "spend"})
    assert read(**config | {"channels": {"All": ["Brand", "Shoes", "Hats"]}}).frame["All"].sum() == approx(
        rows.spend.sum()
    )


def test_subtotals_are_noticed_beside_refunds_rounding_and_a_stale_one():
    refunded = ads()
    refunded.loc[::30, "spend"] *= -1
    stale = with_subtotals(ads(), "day", campaign="x").reset_index(drop=True)
    stale.loc[43, "spend"] *= 1.1
    for rows in (
        with_subtotals(refunded, "day", campaign="x"),
        with_subtotals(ads(), "day", campaign="x").round(),
        stale,
    ):
        assert total(rows, subtotals="drop") == approx(rows.spend[rows.campaign != "x"].sum())


def test_two_flat_fees_are_no_subtotal():
    assert total(ads(["Station", "Airport"]).assign(spend=50)) == 84 * 100


@settings(max_examples=20)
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
    assert total(with_subtotals(rows, "day", campaign="Total")) == 84 * 127
    assert stop(**sources(with_subtotals(rows, "day", campaign="All"))).code == "possible_total"


def test_retainers_that_add_up_are_all_counted():
    months = ["2026-01-01", "2026-02-01", "2026-03-01"]
    rows = {"day": np.repeat(months, 3), "agency": ["A", "B", "C"] * 3, "spend": [6000, 4000, 2000] * 3}
    assert read(**with_sales(saved(rows), grain="month")).frame["spend"].tolist() == [12_000]


@pytest.mark.parametrize("names", [{}, {"flight": list("abcdefghijk")}])
def test_a_last_flight_that_equals_the_earlier_ones_is_counted(names):
    costs = [*amounts(10), amounts(10).sum().round(2)]
    flights = saved({"day": DAYS[:77:7], "end": DAYS[9::7], "spend": costs} | names, until="end", outside="zero")
    assert read(**with_sales(flights)).frame["spend"].sum() == approx(sum(costs))


@st.composite
def valid_spend(draw):
    """Rows that are all real money: random campaigns, equal or fixed shares, retainers or flights."""
    rng = np.random.default_rng(draw(st.integers(0, 9999)))
    kind = draw(st.sampled_from(["random", "shares", "retainers", "flights"]))
    weights = np.array(draw(st.lists(st.integers(1, 6), min_size=1, max_size=5)), float)
    weights = np.r_[weights, weights.sum()] if draw(st.booleans()) else weights  # the last equals all the others
    names = [f"Campaign {at}" for at in range(len(weights))]
    if kind == "flights":
        starts = np.sort(rng.integers(0, 60, len(weights)))
        rows = {"day": DAYS[starts], "end": DAYS[starts + rng.integers(0, 24, len(weights))], "campaign": names}
        return pd.DataFrame(rows | {"spend": weights * 1234.5}), {"until": "end", "outside": "zero"}
    rows = ads(names)
    if kind == "shares":
        rows["spend"] = np.outer(rng.uniform(100, 900, 84), weights / weights.sum()).ravel().round(2)
    elif kind == "retainers":
        rows["spend"] = np.tile(weights * 1000, 84)
    else:
        rows["spend"] = rng.uniform(10, 300, len(rows)).round(2)
    return rows.sort_values(draw(st.sampled_from(["day", "campaign", "spend"])), kind="stable"), {}


@settings(max_examples=60)
@given(valid_spend())
def test_no_money_in_a_valid_file_is_set_aside_or_asked_about(example):
    rows, keys = example
    table = read(**sources(rows, **keys))
    assert table.frame["spend"].sum() == approx(rows.spend.sum())
    assert [balance.set_aside for balance in table.ledger] == [(), ()]


def synced(restated):
    """Return ads whose every load appends the last 14 days again, and the rows of their latest loads."""
    loads = [
        ads()[max(3 * (end - 14), 0) : 3 * end].assign(_airbyte_emitted_at=f"{DAYS[end - 1]}T23:00:00Z")
        for end in range(7, 85, 7)
    ]
    rows = pd.concat([load.assign(spend=(load.spend + restated * at).round(2)) for at, load in enumerate(loads)])
    rows["_airbyte_ab_id"] = [f"id{at}" for at in range(len(rows))]
    return rows, rows.drop_duplicates(["day", "campaign"], keep="last")


@pytest.mark.usefixtures("_any_size")
@pytest.mark.parametrize("restated", [0, 0.5])
def test_rows_that_were_loaded_again_are_a_question(restated):
    rows, latest = synced(restated)
    assert facts(stop(**sources(rows)), "amount") == ("synced_again", approx(rows.spend.sum() - latest.spend.sum()))
    assert outcomes(sources(rows), "spend") == approx([latest.spend.sum(), rows.spend.sum()])
    assert total(latest) == approx(latest.spend.sum())


def test_a_cost_in_two_files_is_a_question_and_the_copy_is_the_first_to_go():
    own = {"day": DAYS, "brand": amounts(), "generic": amounts(seed=2)}
    copy = {"day": DAYS, "Google Ads cost": (1.004 * (own["brand"] + own["generic"])).round(2)}
    analytics = saved(copy, "ga4.csv", columns={"ga": "Google Ads cost"})
    config = with_sales(analytics, saved(own), channels=["ga", "brand", "generic"])
    assert facts(stop(**config), "file", "others") == ("cost_in_two_files", "ga4.csv", ["brand", "generic"])
    assert list(answered(config, 0).frame) == ["sales", "brand", "generic"]
    assert list(answered(config, -1).frame) == ["sales", "ga", "brand", "generic"]


def test_either_copy_of_a_cost_can_be_taken_out_of_its_channel():
    files = [saved({"day": DAYS, name: amounts()}, f"{name}.csv") for name in "ab"]
    config = with_sales(*files, channels={"Search": ["a", "b"]})
    spend = [answered(config, choice).frame.drop(columns="sales").sum().to_dict() for choice in range(3)]
    assert spend == [
        approx({"a": amounts().sum()}),
        approx({"b": amounts().sum()}),
        approx({"Search": 2 * amounts().sum()}),
    ]


@pytest.mark.parametrize("noise", [0, 0.03])
def test_two_channels_with_one_daily_budget_are_two_costs(noise):
    rng = np.random.default_rng(0)
    files = [saved({"day": DAYS, name: rng.normal(100, 100 * noise, 84).round(2)}, f"{name}.csv") for name in "ab"]
    assert list(read(**with_sales(*files, channels=["a", "b"])).frame) == ["sales", "a", "b"]


@pytest.mark.parametrize("name", ["Acme Ltd", ""])
def test_a_flat_amount_that_ends_a_list_and_equals_it_is_a_question(name):
    rows = ads(["Retainer", "Listing", "Sponsor", name]).assign(spend=[70, 45, 12, 127] * 84)
    assert outcomes(sources(rows.rename(columns={"campaign": "supplier"})), "spend") == [84 * 127, 84 * 254]


def test_metas_rows_for_all_campaigns_are_totals():
    rows = with_subtotals(ads(), "day", campaign="All").rename(columns={"spend": "Amount spent (USD)"})
    assert total(rows, columns={"spend": "Amount spent (USD)"}) == approx(ads().spend.sum())
