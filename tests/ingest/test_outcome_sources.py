"""An outcome that is the sum of several files, or a count of rows."""

import numpy as np
import pandas as pd
from pytest import approx  # noqa: PT013

from helpers import read, write
from ingest.stops import DAYS, amounts, facts, outcomes, saved, stop, with_sales

SHOP = sum(range(900, 984))


def with_marketplace(rows, **keys):
    return with_sales(saved(rows, "market.csv", **keys), saved({"day": DAYS, "spend": 1}))


def test_two_files_of_sales_are_added_only_if_the_user_says_so():
    config = with_marketplace({"day": DAYS, "sales": amounts()})
    assert facts(stop(**config), "amount") == ("further_sales", approx(amounts().sum()))
    assert outcomes(config, "sales") == approx([SHOP + amounts().sum(), SHOP, amounts().sum()])


def test_further_sales_have_their_own_currency_dates_and_ledger():
    rows = {"day": DAYS[[20, 21, 50, 70]], "sales": 100}
    config = with_marketplace(rows, further_sales=True, outside="zero", currency="EUR")
    table = read(**config, currency="USD", rates={"EUR": 1.5})
    assert (len(table.frame), table.frame["sales"].sum(), table.days["sales"].sum()) == (12, SHOP + 600, SHOP + 600)
    assert [each.counted for each in table.ledger if each.columns == ("sales",)] == [SHOP, 600]


def test_further_sales_are_added_region_by_region():
    rows = {"day": DAYS.repeat(2), "region": ["North", "South"] * 84}
    shop = saved(rows | {"sales": [10, 20] * 84}, "shop.csv")
    market = saved(rows | {"sales": [1, 2] * 84}, "market.csv", further_sales=True)
    data = [market, shop, saved({"day": DAYS, "spend": 1})]
    regions = read(data=data, date="day", outcome="sales", channels=["spend"], regions="region").regions
    assert regions.outcome.sum(axis=1).tolist() == regions.days.outcome.sum(axis=1).tolist() == [84 * 11, 84 * 22]


def test_one_source_must_hold_the_main_sales():
    config = with_marketplace({"day": DAYS, "sales": 1}, further_sales=True)
    assert stop(**config | {"data": config["data"][1:]}).code == "only_further_sales"


def test_a_list_of_leads_is_counted_without_its_footer():
    leads = pd.DataFrame({"Lead ID": np.arange(252), "day": DAYS.repeat(3), "Won on": ["", "", "2026-05-01"] * 84})
    write("leads.csv", leads.to_csv(index=False) + "\nGenerated 1 May 2026\n")
    columns = {"leads": {"count": "Lead ID"}, "won": {"count": "Won on"}}
    data = [{"file": "leads.csv", "columns": columns}, saved({"day": DAYS, "spend": 1})]
    frame = read(data=data, date="day", outcome="leads", channels=["spend"], measures=["won"]).frame
    assert (frame["leads"].tolist(), frame["won"].tolist()) == ([21] * 12, [7] * 12)
