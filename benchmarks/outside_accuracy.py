"""Score reportgen on markets that other people's simulators made, and on businesses unlike our other simulators'.

Usage: python benchmarks/outside_accuracy.py [--seeds FIRST LAST] [SET ...]

A set is a kind of business in unusual.py, or a folder in $REPORTGEN_DATA/outside. Such a folder holds a config.json and
a .csv.gz file for each market, whose true_CHANNEL columns give what each channel really bought in each row.
"""

import argparse
import json
import os
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen
from trading_accuracy import judge_credit, summary
from unusual import KINDS, make_business

OUTSIDE = ("amss", "pysimmmulator", "pymc-small")


def judge(table, config, truth):
    """Return the scores of the credit over the whole history. A channel that is given no range is not covered."""
    brief = reportgen.build(config | {"period": "all"}, data=table).to_dict()
    channels, true = [brief["channels"][name] for name in truth], np.array([*truth.values()])
    bought = [channel["incremental"] or 0 for channel in channels]
    ranges = [channel["incremental_interval"] or [np.nan, np.nan] for channel in channels]
    is_clear = pd.Series([channel["evidence"] == "clear" for channel in channels])
    return judge_credit(true, bought, ranges) | {
        "clear": is_clear[true > 0].mean(),
        "false clear": is_clear[true == 0].mean(),
        "not converged": not brief["model"]["sampling"]["converged"],
    }


def outside_market(path):
    table, config = pd.read_csv(path), json.loads(path.with_name("config.json").read_text())
    return judge(
        table.filter(regex="^(?!true_)"), config, {name: table[f"true_{name}"].sum() for name in config["channels"]}
    )


def unusual_market(kind, seed):
    return judge(*make_business(kind, seed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=OUTSIDE, help=", ".join([*OUTSIDE, *KINDS]))
    parser.add_argument("--seeds", nargs=2, type=int, default=(1, 20), metavar=("FIRST", "LAST"))
    options = parser.parse_args()
    seeds, scores = range(options.seeds[0], options.seeds[1] + 1), {}
    with Pool() as pool:
        for name in options.sets:
            if name in KINDS:
                scores[name] = summary(pool.map(partial(unusual_market, name), seeds))
            else:
                paths = sorted(Path(os.environ["REPORTGEN_DATA"], "outside", name).glob("*.csv.gz"))
                scores[name] = summary(pool.map(outside_market, paths))
    print(pd.DataFrame(scores).T.round(3).to_string(na_rep=""))


if __name__ == "__main__":
    main()
