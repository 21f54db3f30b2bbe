"""Count how often comparing regions calls a made-up channel clear, on real sales that it cannot have caused.

Usage: python benchmarks/regional_placebo.py PANEL [--seeds FIRST LAST]

PANEL is a CSV file of weekly sales, with the columns geo, date and y. Each trial takes 20 of its regions.
"""

import argparse

import numpy as np
import pandas as pd

import reportgen

REGIONS = 20
CHANNELS = {
    "random": "Each region's spend moves on its own, month by month.",
    "trailing": "It also follows the region's share of sales in the four weeks before.",
    "chasing": "It also follows that share in the five weeks around it.",
    "seasonal": "It also follows the region's own season.",
}


def followed_demand(sales):
    """Return the log demand that each channel follows. Every table is week by region."""
    shares = np.log(sales.div(sales.sum(axis="columns"), axis="index"))
    demand = shares - shares.mean()
    return {
        "random": 0 * demand,
        "trailing": demand.rolling(4).mean().shift().fillna(0),
        "chasing": demand.rolling(5, center=True, min_periods=1).mean(),
        "seasonal": demand.groupby(demand.index.month).transform("mean"),
    }


def one_trial(panel, seed):
    rng = np.random.default_rng(seed)
    sales = panel[rng.choice(panel.columns, REGIONS, replace=False)]

    def by_month(spread, columns):
        return np.repeat(rng.normal(0, spread, (len(sales), columns)), 4, axis=0)[: len(sales)]

    columns = {"y": sales}
    for name, demand in followed_demand(sales).items():
        split = sales.mean() * np.exp(demand + by_month(0.25, REGIONS))
        national = 0.02 * sales.mean().sum() * np.exp(by_month(0.25, 1))
        columns[name] = split.div(split.sum(axis="columns"), axis="index") * national
    table = pd.DataFrame({name: values.stack() for name, values in columns.items()}).reset_index()
    config = {"date": "date", "regions": "geo", "outcome": {"column": "y", "unit": "money"}, "channels": list(CHANNELS)}
    brief = reportgen.build(config | {"period": "all"}, data=table).to_dict()
    compared = {name: name in brief["model"]["pooling"]["channels"] for name in CHANNELS}
    clear = {name: brief["channels"][name]["evidence"] == "clear" for name in CHANNELS}
    return pd.DataFrame({"compared": compared, "called clear": clear})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panel")
    parser.add_argument("--seeds", nargs=2, type=int, default=(1, 30), metavar=("FIRST", "LAST"))
    options = parser.parse_args()
    rows = pd.read_csv(options.panel, dtype={"geo": str}, parse_dates=["date"])
    panel = rows.pivot(index="date", columns="geo", values="y").dropna(axis="columns")
    trials = pd.concat(one_trial(panel, seed) for seed in range(options.seeds[0], options.seeds[1] + 1))
    print(trials.groupby(level=0).mean().round(3).to_string())


if __name__ == "__main__":
    main()
