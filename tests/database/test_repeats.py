"""Rows that were loaded twice raise a question, whose first answer gives the sums of the table as it should be."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from databases import Warehouse, business

ADS, SALES = business(70)
LAST_WEEK = ADS[-28:]
LOADED = pd.Timestamp("2026-10-01 03:00", tz="UTC")


def orders(seed=0, prices=None, days=60, per_day=12):
    """A list of orders with no number, so that equal ones look alike."""
    rng = np.random.default_rng(seed)
    dates = np.repeat(pd.date_range(end="2026-09-30", periods=days).date, rng.poisson(per_day, days) + 1)
    net = rng.choice(prices, len(dates)) if prices else rng.integers(2_000, 9_000, len(dates)) / 100
    return pd.DataFrame({"day": dates, "net": net})


def with_ads(warehouse, rows, **keys):
    warehouse.load("ads", rows)
    SALES.to_csv("sales.csv", index=False)
    data = [
        warehouse.source("ads", date="date_day", pivot={"names": "platform", "values": values, "into": into}, **keys)
        for values, into in (("spend", {"ads": "*"}), ("clicks", {"clicks": "*"}))
    ]
    return saved([*data, {"file": "sales.csv", "date": "day"}], {"ads": {"spend": "ads", "clicks": "clicks"}})


def with_orders(warehouse, rows, **keys):
    warehouse.load("orders", rows)
    pd.DataFrame({"day": SALES["day"], "ads": ADS["spend"][:70]}).to_csv("ads.csv", index=False)
    source = warehouse.source("orders", **{"date": "day", "columns": {"revenue": "net"}} | keys)
    return saved([source, {"file": "ads.csv", "date": "day"}], ["ads"])


def saved(data, channels):
    Path("brief.yaml").write_text(
        json.dumps({"data": data, "outcome": "revenue", "channels": channels, "grain": "day"})
    )
    return "brief.yaml"


def answered(config, code):
    """Return the question, and the table once its first choice has been taken."""
    with pytest.raises(reportgen.DataError) as caught:
        reportgen.check(config)
    (question,) = caught.value.problems
    assert question.code == code, question.message
    reportgen.edit_config(config, question.choices[0].edit)
    return question, reportgen.check(config).tables[None]


@pytest.mark.parametrize(
    ("code", "rows"),
    [
        ("repeated_rows", pd.concat([ADS, ADS])),
        ("repeated_rows", pd.concat([ADS, ADS[100:101]])),
        ("repeated_rows", pd.concat([ADS, LAST_WEEK, LAST_WEEK]).assign(id=range(336), _airbyte_raw_id=range(336))),
        ("downloaded_again", pd.concat([ADS, LAST_WEEK.assign(spend=LAST_WEEK["spend"] - 0.5, clicks=1)])),
        (
            "synced_again",
            pd.concat(
                [
                    LAST_WEEK.assign(spend=LAST_WEEK["spend"] / 3, _fivetran_synced=LOADED - pd.Timedelta("1h")),
                    ADS.assign(_fivetran_synced=LOADED + pd.to_timedelta(ADS.index, "s")),
                ]
            ),
        ),
    ],
    ids=["all", "one row", "a week under new IDs", "restated", "a later load"],
)
def test_a_report_counts_once_in_its_spend_and_its_clicks(warehouse, code, rows):
    question, table = answered(with_ads(warehouse, rows, campaign="campaign_name"), code)
    extra = pytest.approx(rows["spend"].sum() - ADS["spend"].sum())
    assert (question.values["count"], question.values["amount"]) == (len(rows) - len(ADS), extra)
    assert table.money["ads"] == pytest.approx(ADS["spend"].sum())
    balance = table.ledger[0]
    assert balance.total == pytest.approx(rows["spend"].sum())
    assert [(entry.kind, entry.amount) for entry in balance.set_aside] == [("duplicate", extra)]


@pytest.mark.parametrize(("prices", "loads"), [(None, 2), (None, 4), ([9.5, 19.5, 49.5, 99.5], 2)])
def test_equal_orders_of_one_load_all_stay(warehouse, prices, loads):
    rows = orders(prices=prices)
    rows = pd.concat([rows, rows[:1], rows[-1:]])
    again = rows[rows["day"] > SALES["day"].iloc[-15]]
    _, table = answered(with_orders(warehouse, pd.concat([rows, *[again] * (loads - 1)])), "repeated_rows")
    assert table.money["revenue"] == pytest.approx(rows["net"].sum())


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from([None, [49.0], [9.5, 19.5, 49.5]]), st.sampled_from([0.3, 2, 30]))
def test_orders_that_are_equal_by_chance_raise_no_question(seed, prices, per_day):
    Path("books.db").unlink(missing_ok=True)
    rows = orders(seed, prices, per_day=per_day).assign(name="Tea", record_id=lambda rows: rows.index)
    table = reportgen.check(with_orders(Warehouse("sqlite:///books.db"), rows)).tables[None]
    assert table.money["revenue"] == pytest.approx(rows["net"].sum())


@pytest.mark.parametrize("form", ["typed", "stamps", "text", "parts"])
def test_one_repeated_day_is_found_in_a_table_too_long_to_search(warehouse, monkeypatch, form):
    monkeypatch.setattr("reportgen.ingest.database.repeats.SCREENED_ROWS", 1)
    rows = orders(per_day=30, days=40)
    stamps = pd.to_datetime(rows["day"]) + pd.to_timedelta(rows.index, "s")
    parts = {"year": stamps.dt.year, "month": stamps.dt.month, "day": stamps.dt.day}
    forms = {"typed": {}, "stamps": {"day": stamps}, "text": {"day": stamps.astype(str) + "Z"}, "parts": parts}
    rows = rows.assign(**forms[form])
    again = rows[stamps.dt.day_of_year == 250]
    config = with_orders(warehouse, pd.concat([rows, again]), date=list(parts) if form == "parts" else "day")
    assert answered(config, "repeated_rows")[1].money["revenue"] == pytest.approx(rows["net"].sum())


def test_an_order_that_a_later_load_cancels_does_not_count(warehouse):
    rows = orders().assign(order_id=lambda rows: rows.index, status="paid", loaded_at="2026-10-01 03:00:00")
    later = rows[-5:].assign(status="cancelled", loaded_at="2026-10-02 03:00:00")
    config = with_orders(warehouse, pd.concat([rows, later]), unless={"status": "cancelled"})
    assert answered(config, "synced_again")[1].money["revenue"] == pytest.approx(rows["net"][:-5].sum())


def test_an_orders_total_on_each_of_its_lines_counts_once(warehouse):
    rows = orders().assign(order_id=lambda rows: rows.index, product="tea")
    config = with_orders(warehouse, pd.concat([rows, rows[::3].assign(product="pot")]))
    assert answered(config, "order_total_repeated")[1].money["revenue"] == pytest.approx(rows["net"].sum())


@pytest.mark.parametrize(
    ("heading", "live", "deleted"),
    [
        ("_fivetran_deleted", False, True),
        ("_fivetran_active", True, False),
        ("_sdc_deleted_at", None, LOADED),
        ("dbt_valid_to", "9999-12-31", "2026-10-01 03:00:00"),
    ],
)
@pytest.mark.parametrize("kind", ["duckdb", "file"])
def test_spend_that_a_loader_marks_as_deleted_is_asked_about(kind, heading, live, deleted):
    rows = pd.concat([ADS, LAST_WEEK.assign(spend=7.5, clicks=1)])
    rows[heading] = [live] * len(ADS) + [deleted] * len(LAST_WEEK)
    warehouse = Warehouse("duckdb:///books.db")
    if kind == "file":
        warehouse.source = lambda table, **keys: {"file": f"{table}.csv", **keys}
    _, table = answered(with_ads(warehouse, rows), "unclear_status")
    assert table.money["ads"] == pytest.approx(ADS["spend"].sum())
    assert pd.read_csv(io.StringIO(reportgen.check("brief.yaml").to_csv()))["clicks"].sum() == ADS["clicks"].sum()


def test_an_answer_to_init_reaches_the_sources_of_the_scorecard():
    warehouse = Warehouse("sqlite:///books.db")
    warehouse.load("ads", pd.concat([ADS.assign(_fivetran_deleted=False), LAST_WEEK.assign(_fivetran_deleted=True)]))
    SALES.to_csv("sales.csv", index=False)
    (question,) = reportgen.init(["sales.csv", reportgen.DatabaseTable(warehouse.address, "ads")]).problems
    reportgen.edit_config("brief.yaml", question.choices[0].edit)
    table = pd.read_csv(io.StringIO(reportgen.check("brief.yaml").to_csv()))
    whole_weeks = ADS[pd.to_datetime(ADS["date_day"]).between("2026-07-27", "2026-09-27")]
    assert table.filter(like="clicks").sum().sum() == whole_weeks["clicks"].sum()


def test_orders_that_were_loaded_one_by_one_are_no_copies_but_an_id_that_stands_twice_is():
    warehouse, rows = Warehouse("sqlite:///books.db"), orders()
    rows["_fivetran_synced"] = LOADED + pd.to_timedelta(rows.index, "h")
    assert reportgen.check(with_orders(warehouse, rows)).tables[None].money["revenue"] == pytest.approx(
        rows["net"].sum()
    )
    warehouse.run("drop table orders")
    rows["id"] = rows.index
    _, table = answered(with_orders(warehouse, pd.concat([rows, rows[::200]])), "repeated_rows")
    assert table.money["revenue"] == pytest.approx(rows["net"].sum())


def revenue_read(rows, **keys):
    return reportgen.check(with_orders(Warehouse("sqlite:///books.db"), rows, **keys)).tables[None].money["revenue"]


def test_a_few_orders_a_day_that_were_loaded_one_by_one_all_count():
    rows = orders(per_day=1.5).assign(loaded_at=lambda rows: LOADED + pd.to_timedelta(rows.index, "h"))
    assert revenue_read(rows) == pytest.approx(rows["net"].sum())


@pytest.mark.parametrize("heading", ["device", "surface"])
def test_a_breakdown_under_numeric_codes_that_was_loaded_hours_apart_all_counts(heading):
    parts = [ADS.assign(**{heading: code}, loaded_at=LOADED + pd.Timedelta(hours=code)) for code in (1, 2, 3)]
    table = reportgen.check(with_ads(Warehouse("sqlite:///books.db"), pd.concat(parts))).tables[None]
    assert table.money["ads"] == pytest.approx(3 * ADS["spend"].sum())


@pytest.mark.parametrize("heading", ["lead", "run"])
def test_a_small_count_or_a_loads_number_is_no_breakdown(heading):
    first, later = (0, 1) if heading == "lead" else (1, 2)
    again = LAST_WEEK.assign(**{heading: later}, loaded_at=LOADED + pd.Timedelta(hours=5))
    rows = pd.concat([ADS.assign(**{heading: first}, loaded_at=LOADED), again])
    _, table = answered(with_ads(Warehouse("sqlite:///books.db"), rows), "synced_again")
    assert table.money["ads"] == pytest.approx(ADS["spend"].sum())


@pytest.mark.parametrize(("count", "prices"), [(2800, 140), (2830, 140), (1400, 3), (950, 3), (1260, 3)])
def test_events_that_are_all_alike_are_no_copies(count, prices):
    at = np.arange(count)
    rows = pd.DataFrame({"day": SALES["day"].to_numpy()[at % 70], "net": 1.0 + at % prices})
    assert revenue_read(rows) == rows["net"].sum()


def test_a_second_load_is_found_among_many_equal_orders():
    rows = orders(prices=[9.5, 19.5, 49.5], per_day=40, days=40)
    again = rows[rows["day"] > SALES["day"].iloc[-15]]
    _, table = answered(with_orders(Warehouse("sqlite:///books.db"), pd.concat([rows, again])), "repeated_rows")
    assert table.money["revenue"] == pytest.approx(rows["net"].sum())
