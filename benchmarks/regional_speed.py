"""Measure the CPU time and the peak memory of a build's figures as the regions grow in number.

Usage: python benchmarks/regional_speed.py [--channels N] [--daily] [REGIONS ...]

The data is three simulated years. One region stands for a national build.
"""

import argparse
import resource
import time
from functools import partial
from multiprocessing import Pool

import numpy as np
import pandas as pd

import reportgen

WEEKS = 156


def business(regions, channels, is_daily):
    rng, rows = np.random.default_rng(0), WEEKS * 7 if is_daily else WEEKS
    sizes = rng.lognormal(0, 0.5, (regions, 1))
    spend = 100 * sizes * rng.lognormal(0, 0.3, (channels, 1, rows)) * rng.lognormal(0, 0.3, (channels, regions, rows))
    sales = sizes * rng.normal(10_000, 300, (regions, rows)) + 20 * np.sqrt(spend * sizes).sum(axis=0)
    days = pd.date_range(end="2026-09-30", periods=rows, freq="D" if is_daily else "W-MON")
    names = [f"channel {at}" for at in range(channels)]
    table = pd.DataFrame(spend.reshape(channels, -1).T, columns=names)
    table = table.assign(sales=sales.ravel(), day=np.tile(days, regions), region=np.repeat(range(regions), rows))
    config = {"date": "day", "outcome": {"column": "sales", "unit": "money"}, "channels": names}
    return config | ({"regions": "region", "plan": {"across_regions": True}} if regions > 1 else {}), table


def measure(channels, is_daily, regions):
    reportgen.build(*business(1, 2, is_daily=False))  # the libraries load once, outside the timing
    config, table = business(regions, channels, is_daily)
    start = time.process_time()
    reportgen.build(config, table)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {"regions": regions, "CPU seconds": time.process_time() - start, "MB": peak}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("regions", nargs="*", type=int, default=[1, 20, 50, 100, 200])
    parser.add_argument("--channels", type=int, default=10)
    parser.add_argument("--daily", action="store_true")
    options = parser.parse_args()
    with Pool(1, maxtasksperchild=1) as pool:
        rows = pool.map(partial(measure, options.channels, options.daily), options.regions, chunksize=1)
    print(pd.DataFrame(rows).round(1).to_string(index=False))


if __name__ == "__main__":
    main()
