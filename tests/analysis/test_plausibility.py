import json

import numpy as np
import pandas as pd
import pytest

from helpers import market, write
from reportgen.analysis.readiness import obstacles
from reportgen.config.edit import edited
from reportgen.config.load import load_settings
from reportgen.ingest.read import SourceSet


def questions(table, config):
    sources = SourceSet(load_settings(config, has_table=True), None if table is None else {0: [table]})
    return list(obstacles({None: sources.table()}, sources))


def with_visits(name):
    """Return a market in which the ads sell only by bringing visits."""
    table, config = market(returns=[0, 0])
    table[name] = (5000 + table.tv + table.radio + np.random.default_rng(1).normal(0, 500, len(table))).round()
    table["sales"] += 3 * table[name]
    return table, config | {"controls": [name]}


@pytest.mark.parametrize("name", ["Sessions", "x7"])
def test_a_control_that_the_ads_move_is_a_question_which_either_answer_settles(name):
    table, config = with_visits(name)
    (question,) = questions(table, config)
    assert (question.code, question.place.key) == ("control_moved_by_ads", ("controls", name))
    assert [questions(table, edited(config, choice.edit)) for choice in question.choices] == [[], []]


def test_a_label_does_not_hide_what_the_heading_says():
    table, config = market()
    table["add_to_carts"] = np.arange(len(table)) % 37
    assert [each.code for each in questions(table, config | {"controls": {"Interest": "add_to_carts"}})] == [
        "control_moved_by_ads"
    ]


@pytest.mark.parametrize("name", ["Category searches", "Competitor traffic", "Price", "Promo depth"])
def test_a_cause_that_spend_merely_follows_is_no_question(name):
    assert questions(*with_visits(name)) == []


@pytest.mark.parametrize(("factor", "scale"), [(1e6, 1e-6), (100, 0.01), (1e-3, 1000)])
def test_one_channel_in_another_unit_is_a_question_whose_first_answer_mends_it(factor, scale):
    table, config = market()
    write("a.csv", table.drop(columns="radio").to_csv())
    write("b.csv", table.assign(cost=(table.radio * factor).round(5))[["day", "cost"]].to_csv())
    config["data"] = [{"file": "a.csv"}, {"file": "b.csv", "columns": {"radio": "cost"}}]
    (question,) = questions(None, config)
    mended = edited(config, question.choices[0].edit)
    assert (question.code, mended["data"][1]["scale"], questions(None, mended)) == ("implausible_unit", scale, [])
    assert questions(None, edited(config, question.choices[-1].edit)) == []


@pytest.mark.parametrize(
    ("change", "key"),
    [
        (lambda rows: rows.assign(sales=(rows.sales * 100).round()), ("outcome", "scale")),
        (lambda rows: rows.assign(tv=rows.tv / 1000, radio=rows.radio / 1000), ("spend_scale",)),
    ],
)
def test_sales_in_cents_or_all_spend_in_thousands_is_a_question(change, key):
    table, config = market()
    (question,) = questions(change(table), config)
    assert (question.code, question.choices[0].edit[0].key) == ("implausible_unit", key)


def test_valid_businesses_are_no_question():
    assert questions(*market(names=("a", "b", "c", "d"), returns=[250, 200, 150, 15])) == []
    table, config = market()
    assert questions(table.assign(sales=table.sales / 50), config) == []  # a start-up that spends four times its sales
    leads = table.assign(leads=(table.sales / 9000).round(), **(table[config["channels"]] * 25_000).round())  # in dong
    assert questions(leads, config | {"outcome": {"column": "leads", "unit": "leads"}}) == []


def test_other_peoples_data_is_no_question(public_data):
    for path in sorted(public_data.glob("outside/*/config.json")):
        table = pd.read_csv(min(path.parent.glob("*.csv.gz")))
        assert questions(table, json.loads(path.read_text())) == [], path.parent.name
    retailer = pd.read_csv(public_data / "retailer_weekly.csv")
    config = {"date": "wk_strt_dt", "outcome": {"column": "sales", "unit": "money"}}
    columns = {
        "channels": list(retailer.filter(like="mdsp_")),
        "controls": list(retailer.filter(regex="^(me|st|mrkdn|va|hldy)_")),
    }
    assert questions(retailer, config | columns) == []
    advertising = pd.read_csv(public_data / "advertising_islr.csv")
    assert questions(advertising, {"outcome": "Sales", "channels": ["TV", "Radio", "Newspaper"]}) == []
