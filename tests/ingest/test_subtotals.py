"""Subtotals under names that no dictionary knows, with flat amounts or over a part of the list."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from helpers import read
from ingest.stops import DAYS, amounts, answered, outcomes, saved, with_sales


def listed(items):
    spend = np.column_stack([np.broadcast_to(each, 84) for each in items.values()]).ravel().round(2)
    return pd.DataFrame({"day": DAYS.repeat(len(items)), "campaign": list(items) * 84, "spend": spend})


SEARCH, SOCIAL, TV = (amounts(seed=seed) for seed in range(3))


@pytest.mark.parametrize(
    ("items", "subtotals"),
    [
        ({"Search": 1000, "Social": 500, "Acme": 1500}, ["Acme"]),
        ({"Acme": 127, "Search": 70, "Social": 45, "Print": 12}, ["Acme"]),
        ({"Paid media": 600, "Search": 400, "Social": 200}, ["Paid media"]),
        ({"Search": 100, "Social": 50, "Digital": 150, "TV": 400}, ["Digital"]),
        ({"Search": 100, "Social": 50, "Acme": 150, "TV": 400, "Radio": 300, "Bolt": 700}, ["Acme", "Bolt"]),
        ({"Search": 100, "Social": 50, "Digital": 150, "TV": 400, "Acme": 550}, ["Digital", "Acme"]),
        ({"North": 20, "South": 30, "East": 50, "Nationwide": 100}, ["Nationwide"]),
        ({"Search": 100, "Social": 50, "Digital": 150, "TV": 150}, ["Digital"]),
        ({"TV": TV, "Search": SEARCH, "Social": SOCIAL, "Acme": SEARCH + SOCIAL, "Print": 5}, ["Acme"]),
        ({"TV": TV, "Acme": SEARCH + SOCIAL, "Search": SEARCH, "Social": SOCIAL}, ["Acme"]),
    ],
)
def test_a_name_that_sums_those_beside_it_is_a_question(items, subtotals):
    rows = listed(items)
    real = rows.spend[~rows.campaign.isin(subtotals)].sum()
    assert outcomes(with_sales(saved(rows)), "spend") == approx([real, rows.spend.sum()])


@pytest.mark.parametrize(
    "items",
    [
        {"Search": 500, "Social": 300, "Print": 200},
        {"Acme": 2000, "Bolt": 4000, "Crest": 6000},
        {"PR": 500, "SEO": 1000, "Design": 1500, "Radio": 750, "Listing": 250},
        {"Search": SEARCH * 0.5, "Social": SEARCH * 0.3, "Print": SEARCH * 0.2},
    ],
)
def test_round_amounts_that_add_up_by_chance_are_no_question(items):
    assert read(**with_sales(saved(listed(items)))).frame["spend"].sum() == approx(listed(items).spend.sum())


@settings(max_examples=40)
@given(st.lists(st.integers(1, 6), min_size=2, max_size=5), st.sampled_from(["Acme", "Paid media"]), st.booleans())
def test_dropping_a_last_subtotal_keeps_the_items_that_add_up_by_chance(weights, name, is_flat):
    budget = 100 if is_flat else SEARCH
    items = dict(zip(["Search", "Print", "TV", "Radio", "Mail"], (budget * each for each in weights), strict=False))
    table = answered(with_sales(saved(listed(items | {name: budget * sum(weights)}))), 0)
    assert table.frame["spend"].sum() == approx(listed(items).spend.sum())


def test_a_pivots_subtotal_may_be_a_channel_only_in_place_of_its_parts():
    rows = listed({"Search": 100, "Social": 50, "Digital": 150, "TV": 400})
    source = saved(rows, pivot={"names": "campaign", "values": "spend"})
    assert read(**with_sales(source, channels=["Digital", "TV"])).frame["Digital"].sum() == 84 * 150
    assert read(**with_sales(source, channels=["Search", "Social", "TV"])).frame["Search"].sum() == 84 * 100
    every_name = with_sales(source, channels=["Search", "Social", "Digital", "TV"])
    assert list(answered(every_name, 0).frame) == ["sales", "Search", "Social", "TV"]
