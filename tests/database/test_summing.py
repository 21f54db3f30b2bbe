"""A table gives what the same rows give as a file, and both are held to sums made here with pandas."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from databases import Warehouse, business, config_for
from helpers import AWKWARD_NAMES, codes, problems, read

DAYS = pd.date_range("2026-06-01", periods=28).date


def orders(**columns):
    return pd.DataFrame({"day": np.repeat(DAYS, 2), "cost": 5.25, "net": np.arange(56) + 100.5} | columns)


def config(source, **more):
    source = {"date": "day", "columns": {"sales": "net", "spend": "cost"}} | source
    return {"data": [source], "grain": "day"} | more


def test_a_business_has_the_same_figures_from_tables_as_from_files(warehouse):
    ads, sales = business()
    warehouse.load("ads", ads)
    warehouse.load("sales", sales)
    settings = config_for(warehouse)
    files = [
        {key: value for key, value in source.items() if key not in ("database", "table", "query")} | {"file": file}
        for source, file in zip(settings["data"], ("ads.csv", "sales.csv"), strict=True)
    ]
    ours, theirs = (reportgen.build(settings | {"data": data}).to_dict() for data in (settings["data"], files))
    in_quarter = ads[ads["date_day"] >= date(2026, 7, 1)]
    for label, spend in in_quarter.groupby("platform")["spend"].sum().items():
        assert ours["channels"][label]["spend"] == pytest.approx(spend)
        assert ours["channels"][label]["return"] == pytest.approx(theirs["channels"][label]["return"], rel=0.01)
    by_campaign = {each["name"]: each["now"]["spend"] for each in ours["campaigns"]}
    assert by_campaign == pytest.approx(in_quarter.groupby("campaign_name")["spend"].sum().to_dict())
    assert ours["record"]["files"][0]["rows"] == len(ads)
    for balance, column in zip(ours["record"]["ledger"], (ads["spend"], sales["revenue"]), strict=True):
        assert balance["total"] == pytest.approx(column.sum())
        assert balance["total"] - sum(each["amount"] for each in balance["set_aside"]) == pytest.approx(
            balance["counted"]
        )


def test_filters_formulas_and_money_keys_work_row_by_row(warehouse):
    rows = orders(
        status=["Paid", " VOIDED", "paid", "Paid"] * 14,
        shop=["Ünï 100%"] * 49 + ["Other"] * 7,
        refund=[None, 1.5] * 28,
        clicks=np.arange(56) % 5,
    ).sample(frac=1, random_state=0)
    warehouse.load("orders", rows)
    columns = {"sales": {"add": ["NET"], "subtract": ["refund"]}, "spend": {"multiply": ["cost", "clicks"]}}
    keys = {"columns": columns, "where": {"shop": "ünï*"}, "unless": {"Status": "voided"}, "fee": "10%"}
    kept = rows[(rows["shop"] != "Other") & (rows["status"] != " VOIDED")]
    table = read(**config(warehouse.source("orders", **keys))).frame
    assert table["sales"].tolist() == pytest.approx((kept["net"] - kept["refund"].fillna(0)).groupby(kept["day"]).sum())
    assert table["spend"].sum() == pytest.approx((kept["cost"] * kept["clicks"]).sum() * 1.1)

    whole = {"outcome": "sales", "channels": ["spend"]} | config(warehouse.source("orders", **keys))
    ledger = reportgen.check(whole).tables[None].ledger[0]
    assert ledger.total == pytest.approx(rows["net"].sum() - rows["refund"].sum())
    assert ledger.total - sum(entry.amount for entry in ledger.set_aside) == pytest.approx(table["sales"].sum())


def test_equal_rows_count_as_the_config_says(warehouse):
    warehouse.load("orders", pd.concat([orders(), orders()]))
    total = orders()["net"].sum()
    assert read(**config(warehouse.source("orders", duplicates="keep"))).frame["sales"].sum() == 2 * total
    assert read(**config(warehouse.source("orders", duplicates="drop"))).frame["sales"].sum() == total


@pytest.mark.parametrize("form", ["typed", "text", "unix"])
def test_time_stamps_fall_on_the_days_of_the_books(warehouse, form):
    if (warehouse.kind, form) == ("sqlite", "typed"):
        form = "text"  # SQLite has no type for time stamps
    stamps = pd.Series(pd.date_range("2026-03-01 18:31", periods=300, freq="97min", tz="UTC"))
    cells = {
        "typed": stamps,
        "text": stamps.map(pd.Timestamp.isoformat),
        "unix": stamps.map(lambda t: t.value // 10**9),
    }
    warehouse.load("orders", pd.DataFrame({"day": cells[form], "net": np.arange(300) + 1.0, "cost": 1.0}))
    for zone in ("Asia/Kolkata", "America/New_York", None):
        expected = pd.Series(range(1, 301)).groupby(stamps.dt.tz_convert(zone or "UTC").dt.date).sum()
        assert read(**config(warehouse.source("orders"), timezone=zone)).frame["sales"].tolist() == expected.tolist()


def test_local_midnights_are_not_moved_to_the_day_before():
    warehouse = Warehouse("duckdb:///books.db")
    warehouse.load("orders", orders(day=pd.DatetimeIndex(np.repeat(DAYS, 2)).tz_localize("Europe/Berlin")))
    assert codes(**config(warehouse.source("orders"))) == ["database_needs_timezone"]
    assert read(**config(warehouse.source("orders"), timezone="Europe/Berlin")).calendar.date_of(0) == DAYS[0]


def test_controls_are_averaged_over_rows_and_may_be_categories(warehouse):
    rows = orders(price=[1.0, 1.0, 2.0, 4.0] * 14, promo=np.repeat(["sale", "none"], 28))
    warehouse.load("orders", pd.concat([rows, rows[:3]]))
    table = read(**config(warehouse.source("orders", columns=[]), controls=["price", "promo"]), **NAMES).frame
    assert table["price"][:4].tolist() == pytest.approx([1, 8 / 3, 1, 3])
    assert table["promo"].tolist() == ["sale"] * 14 + ["none"] * 14


NAMES = {"outcome": "net", "channels": ["cost"]}


def test_numbers_stored_as_text_or_with_few_digits_add_up_exactly(warehouse):
    warehouse.load("orders", orders(net=["16777217.25", " 1.5"] * 28))
    assert set(read(**config(warehouse.source("orders"))).frame["sales"]) == {16777218.75}
    query = "select day, cost, cast(case when net = ' 1.5' then 1 else 16777216 end as real) as net from orders"
    assert set(read(**config(warehouse.source(query=query))).frame["sales"]) == {16777217}


def test_text_among_the_numbers_is_never_read_as_a_part_of_itself(warehouse):
    warehouse.load("orders", orders(net=["900"] * 55 + ["1,200"]))
    (problem,) = problems(**config(warehouse.source("orders")))
    assert problem.code in ("database_not_a_number", "database_query_failed")
    assert "1,200" in problem.message


@pytest.mark.parametrize(
    ("columns", "keys", "code", "left"),
    [
        ({"status": ["paid", "failed"] * 28}, {}, "unearned_rows", slice(0, None, 2)),
        ({"day": [*np.repeat(DAYS, 2)[:-1], None]}, {}, "database_blank_key", slice(0, -1)),
        ({"name": ["Brand", "Total"] * 28}, {"campaign": "name"}, "possible_total", slice(0, None, 2)),
    ],
)
def test_doubtful_money_is_a_question_whose_first_choice_settles_it(warehouse, columns, keys, code, left):
    rows = orders(**columns)
    warehouse.load("orders", rows)
    settings = {"outcome": "sales", "channels": ["spend"]} | config(warehouse.source("orders", **keys))
    (question,) = problems(**settings)
    assert question.code == code
    Path("brief.yaml").write_text(pd.Series(settings).to_json(indent=1).replace("\\/", "/"))
    reportgen.edit_config("brief.yaml", question.choices[0].edit)
    assert reportgen.check("brief.yaml").tables[None].money["sales"] == rows["net"][left].sum()


def test_a_mistyped_filter_or_column_and_a_null_cost_are_named(warehouse):
    warehouse.load("orders", orders(shop="Acme", fee=[1.0] * 55 + [None]))
    assert codes(**config(warehouse.source("orders", where={"shop": "Acne"}))) == ["unmatched_filter"]
    assert codes(**config(warehouse.source("orders", date="dya"))) == ["no_column"]
    (blank,) = problems(**config(warehouse.source("orders", columns={"sales": "net", "spend": "fee"})))
    assert (blank.code, "2026-06-28" in str(blank.place)) == ("blank_amount", True)


def test_names_and_values_stay_text(warehouse):
    table, heading, value = 'a"; drop table keep; --%s :x', 'net") from keep; --%(x)s $1?', "x'); drop table keep; --%"
    warehouse.run("create table keep (a int)")
    warehouse.load("orders", orders(shop=[value, "b"] * 28))
    quoted = [name.replace('"', '""') for name in (table, heading)]
    warehouse.run(f'create table "{quoted[0]}" as select day, cost, shop, net as "{quoted[1]}" from orders')
    source = warehouse.source(table, columns={"sales": heading, "spend": "cost"}, where={"shop": value})
    assert read(**config(source)).frame["sales"].sum() == orders()["net"][::2].sum()
    assert warehouse.run("select count(*) from keep") == [(0,)]


def test_a_query_may_hold_comments_colons_and_percent_signs(warehouse):
    warehouse.load("orders", orders(note=["a;b :c 5%", "x"] * 28))
    query = "-- first; this\nwith o as (select * from orders) select * from o where note like 'a;b :c%'; -- done"
    assert read(**config(warehouse.source(query=query))).frame["sales"].sum() == orders()["net"][::2].sum()


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.integers(0, 5), st.sampled_from(AWKWARD_NAMES), st.integers(1, 10**9).map(lambda n: n / 100)),
        max_size=40,
    ),
    st.sets(st.sampled_from(AWKWARD_NAMES), min_size=1),
)
def test_no_money_is_lost_or_made_by_summing(extra, unwanted):
    Path("books.db").unlink(missing_ok=True)
    warehouse = Warehouse("sqlite:///books.db")
    rows = [*((day, "kept", 1.0) for day in range(6)), *extra]
    warehouse.load(
        "orders", pd.DataFrame([(DAYS[d], n, x, 1.0) for d, n, x in rows], columns=["day", "n", "net", "cost"])
    )
    table = read(**config(warehouse.source("orders", unless={"n": sorted(unwanted)}))).frame
    expected = [sum(x for d, n, x in rows if d == day and n not in unwanted) for day in range(6)]
    assert table["sales"].tolist() == pytest.approx(expected, abs=1e-3)


def test_the_tax_in_a_refund_is_asked_about_and_taken_off_once(warehouse):
    warehouse.load("orders", orders(total=120.0, tax=20.0, refund=[None, 60.0] * 28))
    columns = {"sales": {"add": ["total"], "subtract": ["tax", "refund"]}, "spend": "cost"}
    with pytest.raises(reportgen.ReportError) as caught:
        read(**config(warehouse.source("orders", columns=columns)))
    assert caught.value.problems[0].code == "tax_in_refunds"
    table = read(**config(warehouse.source("orders", columns=columns, refunds="with_tax")))
    assert table.frame["sales"].sum() == pytest.approx(28 * (100 + 50))
