"""Databases for tests, with a small business in them."""

from datetime import date, datetime
from itertools import count

import numpy as np
import pandas as pd
import sqlalchemy as sa

TYPES = {str: sa.Text, float: sa.Double, int: sa.BigInteger, bool: sa.Boolean, date: sa.Date}
NAMES = (f"books_{number}" for number in count())
RETURNS = {"google_ads": 3.0, "facebook_ads": 1.5}


class Warehouse:
    def __init__(self, address):
        self.address = address
        self.kind = address.partition(":")[0]

    def _connect(self):
        options = {"isolation_level": "AUTOCOMMIT"} if self.kind == "postgresql" else {}
        return sa.create_engine(self.address, poolclass=sa.NullPool, **options).begin()

    def run(self, *statements):
        with self._connect() as connection:
            results = [connection.execute(sa.text(statement.replace(":", r"\:"))) for statement in statements]
            return results[-1].all() if statements[-1].startswith("select") else None

    def load(self, name, frame):
        """Store the frame as a table, and as a CSV file of the same name."""
        frame.to_csv(f"{name}.csv", index=False)
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        columns = [sa.Column(heading, _type(frame[heading]), key=f"c{at}") for at, heading in enumerate(frame)]
        table = sa.Table(name, sa.MetaData(), *columns)
        with self._connect() as connection:
            table.create(connection)
            for start in range(0, len(rows), 500):
                connection.execute(table.insert().values(rows[start : start + 500]))

    def source(self, table=None, **keys):
        return {"database": self.address, **({"table": table} if table else {}), **keys}


def on_the_server(postgres):
    """A new, empty database on the tests' own PostgreSQL server."""
    name = next(NAMES)
    Warehouse(postgres.format(name="postgres")).run(f"create database {name}")
    return Warehouse(postgres.format(name=name))


def _type(column):
    first = column.dropna().astype(object).iloc[0]
    return sa.DateTime(timezone=bool(first.tzinfo)) if isinstance(first, datetime) else TYPES[type(first)]


def business(days=200, seed=0, account="Acme"):
    """A campaign report in the layout of Fivetran's, and the daily sales that it brought."""
    rng = np.random.default_rng(seed)
    dates = pd.date_range(end="2026-09-30", periods=days).date
    keys = [(day, platform, kind) for day in dates for platform in RETURNS for kind in ("brand", "generic")]
    ads = pd.DataFrame(keys, columns=["date_day", "platform", "campaign_name"])
    ads["campaign_name"] = f"{account} " + ads["platform"].str[0] + " " + ads["campaign_name"]
    ads = ads.assign(source_relation="", account_id="17", account_name=account, campaign_id=ads["campaign_name"])
    ads["spend"] = rng.uniform(50, 900, len(ads)).round(2)
    ads["clicks"] = rng.poisson(ads["spend"])
    ads["impressions"] = rng.poisson(ads["spend"] * 80)
    ads["conversions"] = rng.poisson(ads["spend"] / 30).astype(float)
    ads["conversions_value"] = ads["conversions"] * 95.5
    bought = (ads["spend"] * ads["platform"].map(RETURNS)).groupby(ads["date_day"]).sum().to_numpy()
    revenue = (9_000 + bought + rng.normal(0, 300, days)).round(2)
    return ads, pd.DataFrame({"day": dates, "account_name": account, "revenue": revenue})


def config_for(warehouse, **changes):
    ads = {"date": "date_day", "pivot": {"names": "platform", "values": "spend"}, "campaign": "campaign_name"}
    return {
        "data": [
            warehouse.source("ads", **ads),
            warehouse.source(query="select * from sales;", date="day", columns={"revenue": "revenue"}),
        ],
        "outcome": {"column": "revenue", "unit": "money"},
        "channels": list(RETURNS),
    } | changes
