"""Tables as real warehouses have them give the sums made here with pandas, and again from the saved rows."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from databases import Warehouse, business, on_the_server
from helpers import codes
from reportgen import DatabaseTable
from reportgen.config.load import load_settings
from reportgen.ingest.read import SourceSet

DAYS = pd.date_range("2026-06-01", periods=56)
DATES = np.repeat(DAYS.date, 2)
NET = np.arange(112) * 37 % 101 + 100.5
COST = np.arange(112) * 17 % 23 + 5.25


def orders(**columns):
    return pd.DataFrame({"day": DATES, "cost": COST, "net": NET} | columns)


def config(*sources, **more):
    usual = {"date": "day", "columns": {"sales": "net", "spend": "cost"}}
    data = [usual | source for source in sources]
    return {"data": data, "outcome": {"column": "sales", "unit": "money"}, "channels": ["spend"]} | more


def table_of(settings, group=None):
    """Return the clean table, once the saved rows have given the same one, as `verify --data` needs."""
    loaded = load_settings(settings)
    table = SourceSet(loaded).table(group)
    for name, content in table.summed_rows.items():
        Path(name).write_bytes(content)
    saved = {at: [Path(f"database-{at + 1}.parquet")] for at in range(len(settings["data"]))}
    again = SourceSet(loaded, saved).table(group)
    pd.testing.assert_frame_equal(again.frame, table.frame, check_exact=True)
    assert (again.ledger, again.files, again.notes) == (table.ledger, table.files, table.notes)
    return table


def totals(settings, group=None):
    return pytest.approx(table_of(settings, group).frame[["sales", "spend"]].sum().tolist())


def test_decimals_booleans_enums_and_uuids_in_a_view_of_another_schema(warehouse):
    if warehouse.kind == "sqlite":
        pytest.skip("SQLite has none of these types")
    ids = [f"00000000-0000-0000-0000-00000000000{at % 4}" for at in range(112)]
    rows = orders(kind=["web", "web", "pos", "web"] * 28, staff=np.arange(112) % 7 == 0, shop=ids, account=17)
    warehouse.load("orders", rows)
    warehouse.run(
        "create type way as enum ('web', 'pos')",
        'create schema "Mart.v2"',
        'create view "Mart.v2"."Net Orders" as select day as "Day", cost::numeric(38, 9) as "Cost", staff, kind::way '
        'as kind, net::numeric(12, 2) as "NET", shop::uuid as shop, account::numeric(10, 2) as account from orders',
    )
    (name,) = set(reportgen.database_tables(DatabaseTable(warehouse.address))) - {"orders"}
    source = warehouse.source(name, where={"kind": "web", "account": "17"}, unless={"staff": "true", "shop": ids[1]})
    kept = rows[(rows["kind"] == "web") & ~rows["staff"] & (rows["shop"] != ids[1])]
    assert totals(config(source | {"absent": "zero"}, grain="day")) == [kept["net"].sum(), kept["cost"].sum()]
    assert len(reportgen.survey(DatabaseTable(warehouse.address, name)).columns) == 7


def test_every_listed_table_of_a_server_can_be_read(postgres):
    warehouse = on_the_server(postgres)
    warehouse.load("orders", orders())
    warehouse.run("create schema main", "create table main.sales as table orders")
    warehouse.run("create materialized view kept as table orders")
    assert reportgen.database_tables(DatabaseTable(warehouse.address)) == ["kept", "main.sales", "orders"]


@pytest.mark.parametrize("step", ["7D", "MS"])
def test_weekly_and_monthly_tables_keep_their_spacing(warehouse, step):
    warehouse.load("orders", orders(day=np.repeat(pd.date_range("2021-02-01", periods=56, freq=step).date, 2)))
    table = table_of(config(warehouse.source("orders"), grain={"7D": "week", "MS": "month"}[step]))
    assert table.frame["sales"].tolist() == NET.reshape(-1, 2).sum(axis=1).tolist()


def test_a_date_may_be_in_columns_of_fractions(warehouse):
    parts = {part: np.repeat(getattr(DAYS, part), 2) * 1.0 for part in ("year", "month", "day")}
    warehouse.load("orders", orders(**parts))
    assert totals(config(warehouse.source("orders", date=["year", "month", "day"]))) == [NET.sum(), COST.sum()]


def test_flights_are_spread_and_further_sales_added(warehouse):
    warehouse.load("orders", orders())
    flights = {"day": DAYS.date[[0, 0, 28]], "ends": DAYS.date[[13, 27, 55]], "cost": [1400.0, 280.0, 56.0]}
    warehouse.load("flights", pd.DataFrame(flights | {"flight": ["Launch", "Always on", "Autumn"]}))
    warehouse.load("market", orders(net=COST * 3))
    settings = config(
        warehouse.source("orders", columns={"sales": "net"}),
        warehouse.source("flights", until="ends", campaign="flight", columns={"spend": "cost"}),
        warehouse.source("market", columns={"sales": "net"}, further_sales=True),
    )
    frame = table_of(settings).frame
    assert frame["spend"].tolist() == pytest.approx([770, 770, 70, 70, 14, 14, 14, 14])
    assert frame["sales"].sum() == pytest.approx(NET.sum() + 3 * COST.sum())


def test_two_queries_that_pivot_alike_keep_their_own_saved_rows():
    """A brief records neither query, so to `verify` the two sources look as if they read the same rows."""
    warehouse = Warehouse("sqlite:///books.db")
    warehouse.load("orders", orders(name="ads", clicks=7))
    keys = {"date": "day", "pivot": {"names": "name", "values": "cost", "into": {"spend": "*"}}}
    twice = keys | {"pivot": keys["pivot"] | {"into": {"other": "*"}}}
    queries = ("select day, name, cost from orders", "select day, name, 2 * cost as cost from orders")
    data = [warehouse.source(query=query, **each) for query, each in zip(queries, (keys, twice), strict=True)]
    settings = config(warehouse.source("orders", columns={"sales": "net"}), channels=["spend", "other"])
    settings["data"] += data
    table_of(settings)
    data[1]["query"] = data[0]["query"]
    saved = {at: [Path(f"database-{at + 1}.parquet")] for at in range(3)}
    assert SourceSet(load_settings(settings), saved).table().frame["other"].sum() == 2 * COST.sum()


@pytest.mark.parametrize("heading", ["currency", "denom"])
def test_a_column_of_currencies_is_never_added_up_unconverted(warehouse, heading):
    warehouse.load("orders", orders(**{heading: ["USD", "EUR"] * 56}))
    source, rates = warehouse.source("orders"), np.tile([1, 1.25], 56)
    assert "mixed_currencies" in codes(**config(source))
    assert totals(config(source, currency="USD", rates={"EUR": 1.25})) == [NET @ rates, COST @ rates]


def test_each_group_has_its_own_regions_currencies_and_national_spend(warehouse):
    ours = orders(client="A", region=["North", "South"] * 56, currency="EUR", cost=np.repeat(COST[:56], 2))
    warehouse.load("orders", pd.concat([ours, orders(client="B", region=["East", "West"] * 56, currency="USD")]))
    money = {"currency": "USD", "rates": {"EUR": 2}}
    settings = config(warehouse.source("orders", national=["spend"]), by="client", regions="region", **money)
    assert totals(settings, "A") == [2 * NET.sum(), 2 * COST[:56].sum()]
    assert table_of(settings, "B").regions.outcome.sum(axis=1).tolist() == [NET[::2].sum(), NET[1::2].sum()]


def test_an_amount_on_every_row_of_a_day_is_asked_about_and_no_other_is(warehouse):
    warehouse.load("orders", orders(daily=np.repeat(NET[:56], 2)))
    assert totals(config(warehouse.source("orders"))) == [NET.sum(), COST.sum()]
    repeated = warehouse.source("orders", columns={"sales": "daily", "spend": "cost"})
    assert codes(**config(repeated)) == ["repeated_sales"]
    assert totals(config(repeated | {"national": ["sales"]})) == [NET[:56].sum(), COST.sum()]


def test_a_national_amount_is_not_shared_with_rows_that_hold_zero(warehouse):
    warehouse.load("orders", orders(cost=COST * np.tile([1, 0], 56)))
    assert totals(config(warehouse.source("orders", national=["spend"]))) == [NET.sum(), COST[::2].sum()]


@pytest.mark.parametrize(
    "columns",
    [{"_fivetran_deleted": [False, True] * 56}, {"outcome_cd": ["paid", "failed"] * 56}],
    ids=["deleted", "failed"],
)
def test_deleted_and_failed_rows_are_asked_about(warehouse, columns):
    warehouse.load("orders", orders(**columns))
    assert codes(**config(warehouse.source("orders"))) in (["unearned_rows"], ["unclear_status"])


def test_a_name_that_begins_like_a_time_is_not_cut_short(warehouse):
    warehouse.load("orders", orders(name=["2026-06-01 09:00 Launch", "2026-06-01 09:00 Test"] * 56))
    assert totals(config(warehouse.source("orders", unless={"name": "*test"}))) == [NET[::2].sum(), COST[::2].sum()]


def test_times_after_a_backfill_of_plain_dates_still_fall_in_the_zone_of_the_books(monkeypatch):
    monkeypatch.setattr("reportgen.ingest.database.relation.HEAD_ROWS", 10)
    stamps = pd.Series(np.repeat(DAYS, 2)).dt.tz_localize("UTC") + pd.to_timedelta([0] * 111 + [23], "h")
    warehouse = Warehouse("duckdb:///books.db")
    warehouse.load("orders", orders(day=stamps))
    assert (
        table_of(config(warehouse.source("orders"), timezone="Asia/Tokyo", grain="day")).frame["sales"][56] == NET[-1]
    )


def test_a_question_gives_the_total_of_the_whole_table_and_not_of_its_sample(monkeypatch):
    monkeypatch.setattr("reportgen.drafting.database_tables.SAMPLE_ROWS", 60)
    warehouse = Warehouse("sqlite:///books.db")
    ads, sales = business()
    tables = {
        "ads": ads,
        "sales_uk": sales.assign(revenue=sales["revenue"] / 3 + ads["spend"][:200]),
        "sales_us": sales,
    }
    for name, rows in tables.items():
        warehouse.load(name, rows)
    (question,) = reportgen.init([DatabaseTable(warehouse.address, name) for name in tables]).problems
    assert question.code == "further_sales"
    assert question.values["amount"] == pytest.approx(tables[question.place.file]["revenue"].sum())


def test_an_orders_total_on_each_of_its_lines_is_not_added_up_unasked(warehouse):
    lines = orders(order_id=np.arange(112) + 1000, line=1)
    warehouse.load("orders", pd.concat([lines, lines.assign(line=2, cost=COST + 1)]))
    assert codes(**config(warehouse.source("orders"))) == ["database_repeated_orders"]
    assert totals(config(warehouse.source("orders", where={"line": "1"}))) == [NET.sum(), COST.sum()]
    assert totals(config(warehouse.source("orders", duplicates="keep"))) == [2 * NET.sum(), 2 * COST.sum() + 112]


def test_a_change_that_is_still_in_sqlites_log_is_noticed_and_a_reading_is_not():
    warehouse = Warehouse("sqlite:///books.db")
    warehouse.load("orders", orders())
    warehouse.run("pragma journal_mode = wal")
    Path("brief.yaml").write_text(json.dumps(config(warehouse.source("orders"))))
    before = reportgen.ConfigFile("brief.yaml").fit_inputs
    reportgen.check("brief.yaml")
    assert reportgen.ConfigFile("brief.yaml").fit_inputs == before
    with closing(sqlite3.connect("books.db", isolation_level=None)) as writer:
        writer.execute("update orders set net = net + 1")
        assert reportgen.ConfigFile("brief.yaml").fit_inputs != before


def test_a_statements_payments_are_asked_about_and_its_refunds_are_not(warehouse):
    text = ["Card sales", "Rent", "Card sales", "Refund to a customer"] * 28
    amounts = NET * np.tile([1, -0.5, 1, -0.1], 28)
    warehouse.load("orders", orders(amount=amounts, text=text))
    source = warehouse.source("orders", columns={"sales": "amount", "spend": "cost"})
    assert codes(**config(source)) == ["opposite_sign"]
    for answer, sales in (("drop", amounts.sum() - amounts[1::4].sum()), ("keep", amounts.sum())):
        assert table_of(config(source | {"opposite_sign": answer})).frame["sales"].sum() == pytest.approx(sales)


def test_postgresqls_types_for_money_and_json_are_read(postgres):
    warehouse = on_the_server(postgres)
    warehouse.load("orders", orders(net=NET * 100))
    query = "select day, cost, net::numeric::money as net, to_json(day) as raw from orders"
    assert totals(config(warehouse.source(query=query))) == [100 * NET.sum(), COST.sum()]
