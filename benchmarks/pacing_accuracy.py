"""Measure how often a progress report's range holds where sales land, on simulated businesses.

Usage: python benchmarks/pacing_accuracy.py [--seeds FIRST LAST] [--jobs N] [SUITE ...]

The suite `retailer` uses real sales, from retailer_weekly.csv in the folder that REPORTGEN_DATA names.
"""

import argparse
import os
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen
from trading import make_market

FIRST, LAST = "2026-07-01", "2026-09-30"
SUITES = {
    "none": "There is no budget, so the spend to come is unknown.",
    "kept": "The budget by channel is what the team goes on to spend.",
    "missed": "The budget by channel is off by a random 25% or so, and the team does not follow it.",
    "young": "There is no budget, and only ten months of history.",
}


def one_market(suite, seed):
    """The daily data stops on a random day, from one week to eleven weeks into the quarter."""
    market, rng = make_market(seed), np.random.default_rng([seed, 3])
    table, names = market.table(daily=True), list(market.channels)
    quarter = table[table.date.between(FIRST, LAST)]
    through = pd.Timestamp(FIRST) + pd.Timedelta(days=int(rng.integers(6, 77)))
    start = through - pd.Timedelta(days=300) if suite == "young" else table.date.min()
    config = {"date": "date", "outcome": {"column": "revenue", "unit": "money"}, "channels": names}
    config |= {"controls": ["price", "promo"], "currency": "USD", "grain": "week", "period": "current"}
    if suite in ("kept", "missed"):
        budget = quarter[names].sum() * rng.lognormal(0, 0.25 * (suite == "missed"), len(names))
        config["approved_budget"] = {"2026-Q3": {"spend": budget.round(2).to_dict()}}
    return judge(config, table[table.date.between(start, through)], quarter.revenue, (quarter.date <= through).mean())


def retailer():
    """Yield the scores of ten quarters, each after three, six and nine weeks, with no budget."""
    table = pd.read_csv(Path(os.environ["REPORTGEN_DATA"], "retailer_weekly.csv"), parse_dates=["wk_strt_dt"])
    config = {
        "date": "wk_strt_dt",
        "outcome": {"column": "sales", "unit": "money"},
        "currency": "USD",
        "period": "current",
    }
    config["channels"] = [name for name in table if name.startswith("mdsp_")]
    for period in pd.period_range("2016Q1", "2018Q2", freq="Q"):
        quarter = table[table.wk_strt_dt.between(period.start_time, period.end_time)]
        for weeks in (3, 6, 9):
            yield judge(config, table[: quarter.index[weeks]], quarter.sales, weeks / len(quarter))


def judge(config, table, sales, share_gone):
    outcome = reportgen.build(config, data=table).to_dict()["pacing"]["outcome"]
    landed, (low, high) = sales.sum(), outcome["interval"]
    at_the_same_rate = outcome["so_far"] / share_gone
    return {
        "covered": low <= landed <= high,
        "width": (high - low) / landed,
        "error": abs(outcome["expected"] / landed - 1),
        "error at the same rate": abs(at_the_same_rate / landed - 1),
    }


def summary(rows):
    table = pd.DataFrame(rows).astype(float)
    return pd.concat([table[["covered"]].mean(), table.drop(columns="covered").median()])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join([*SUITES, "retailer"]))
    parser.add_argument("--seeds", nargs=2, type=int, default=(7001, 7100), metavar=("FIRST", "LAST"))
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    seeds = range(options.seeds[0], options.seeds[1] + 1)
    with Pool(options.jobs) as pool:
        scores = {
            suite: summary(retailer() if suite == "retailer" else pool.map(partial(one_market, suite), seeds))
            for suite in options.suites
        }
    print(pd.concat(scores, axis="columns").round(3).to_string())


if __name__ == "__main__":
    main()
