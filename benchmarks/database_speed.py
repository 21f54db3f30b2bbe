"""Time a build from a large table beside fetching that table into pandas, in one run, with peak memory.

Usage: python benchmarks/database_speed.py [--rows N] [--scorecard] [ADDRESS ...]
With no address it tries DuckDB and SQLite. A PostgreSQL database must allow a table to be made in it.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import sqlalchemy as sa

from speed import REPORTGEN, compare

TABLE = "reportgen_benchmark"
DAYS, CAMPAIGNS, MANY_CAMPAIGNS = 1092, 120, 501
PLATFORMS = ("google_ads", "facebook_ads", "tiktok_ads")
SCORECARD = ("impressions", "clicks", "conversions", "reported")
# How each database counts from 0, and finds the date that is i days from the first.
COUNTING = {
    "duckdb": ("select range as i from range({rows})", "date '2023-10-05' + cast({days} as integer)"),
    "postgresql": ("select generate_series(0::bigint, {rows} - 1) as i", "date '2023-10-05' + cast({days} as integer)"),
    "sqlite": (
        "with recursive n(i) as (select 0 union all select i + 1 from n where i < {rows} - 1) select i from n",
        "date('2023-10-05', '+' || ({days}) || ' days')",
    ),
}
PANDAS = f"""
import sys, pandas as pd, sqlalchemy as sa
with sa.create_engine(sys.argv[1]).connect() as connection:
    query = "select * from {TABLE}"
    is_duckdb = connection.dialect.name == "duckdb"
    rows = connection.connection.driver_connection.sql(query).df() if is_duckdb else pd.read_sql(query, connection)
rows.groupby(["date_day", "platform", "campaign_name"])["spend"].sum()
"""


def fill(address, rows, campaigns):
    """Make a table of simulated ad rows, with three platforms and their campaigns on every day."""
    engine = sa.create_engine(address, poolclass=sa.NullPool)
    numbers, day = COUNTING[engine.dialect.name]
    per_day = -(-rows // DAYS)
    days = f"(i - i % {per_day}) / {per_day}"
    spend = f"i * 7919 % 10007 / 100.0 * (2 + {days} * (3 + i % 3) % 11)"
    scorecard = "".join(f", round({spend} * {at + 2}) as {name}" for at, name in enumerate(SCORECARD))
    table = f"""
        select {day.format(days=days)} as date_day,
            case i % 3 when 0 then 'google_ads' when 1 then 'facebook_ads' else 'tiktok_ads' end as platform,
            'Campaign ' || (i % {campaigns}) as campaign_name,
            {spend} as spend {scorecard if campaigns == MANY_CAMPAIGNS else ""}
        from ({numbers.format(rows=rows)}) as numbers
    """
    with engine.begin() as connection:
        connection.execute(sa.text(f"drop table if exists {TABLE}"))
        connection.execute(sa.text(f"create table {TABLE} as {table}"))
        sums = connection.execute(sa.text(f"select date_day, sum(spend) from {TABLE} group by 1 order by 1")).all()
    sales = (f"{day},{1e6 + 2 * float(spend) + at * 7919 % 1009 * 100:.2f}" for at, (day, spend) in enumerate(sums))
    Path("sales.csv").write_text("\n".join(["day,revenue", *sales]))


def config(address, scorecard):
    ads = {"database": address, "table": TABLE, "date": "date_day", "campaign": "campaign_name"}
    data = [ads | {"pivot": {"names": "platform", "values": "spend"}}, {"file": "sales.csv", "date": "day"}]
    for key in scorecard:
        into = {f"{platform} {key}": platform for platform in PLATFORMS}
        data.append(ads | {"pivot": {"names": "platform", "values": key, "into": into}})
    channels = {each: {"spend": each} | {key: f"{each} {key}" for key in scorecard} for each in PLATFORMS}
    return {"data": data, "outcome": "revenue", "channels": channels}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("addresses", nargs="*", default=["duckdb:///ads.duckdb", "sqlite:///ads.db"])
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--scorecard", action="store_true", help="501 campaigns, with four figures beside their spend")
    options = parser.parse_args()
    start = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for address in options.addresses:
            fill(address, options.rows, MANY_CAMPAIGNS if options.scorecard else CAMPAIGNS)
            Path("brief.yaml").write_text(json.dumps(config(address, SCORECARD if options.scorecard else ())))
            print(f"{address.partition(':')[0]}, {options.rows:,} rows")
            compare(
                1,
                fetch_into_pandas=[sys.executable, "-c", PANDAS, address],
                check=[*REPORTGEN, "check", "brief.yaml"],
                build=[*REPORTGEN, "build", "brief.yaml"],
            )
        os.chdir(start)


if __name__ == "__main__":
    main()
