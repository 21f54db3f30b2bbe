"""Score reportgen on businesses that have spend and sales by region, beside the same rows summed to one nation.

Usage: python benchmarks/regional_accuracy.py [--seeds FIRST LAST] [--processes N] [--summed] [SUITE ...]
"""

import argparse
import time
from dataclasses import replace
from functools import partial
from multiprocessing import Pool

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

import reportgen
from trading import LAST_QUARTER, NEXT_QUARTER, make_market
from trading_accuracy import config_for, credit_in, judge_credit, judge_plan, summary

SUITES = {
    "varied": "Each region's spend moves on its own, and some regions always get more for their size.",
    "mixed": "TV, radio and podcasts are bought nationally, so only the other channels differ by region.",
    "even": "Every channel is shared out by size. The regions add nothing, and must not seem to.",
    "chased": "The platforms also move spend to wherever demand is up that month.",
}
NATIONAL = ("tv", "radio", "podcast")


def regional_market(seed, suite="varied", regions=20):
    """Every suite has the same national spend. They differ only in how it is split."""
    market, rng = make_market(seed, regions=regions), np.random.default_rng([seed, 3])
    share = uniform_filter1d(market.base / market.base.sum(axis=0), 28, axis=1)
    demand = share / share.mean(axis=1, keepdims=True)
    channels = {}
    for name, channel in market.channels.items():
        split = channel.spend * rng.lognormal(0, 0.4, (regions, 1))
        if suite == "even" or (suite == "mixed" and name in NATIONAL):
            split = np.broadcast_to(channel.knee[:, :1], split.shape)  # the knee is in proportion to the population
        elif suite == "chased" and name not in NATIONAL:
            split = split * demand**1.5
        split = split / np.maximum(split.sum(axis=0), 1e-12)
        channels[name] = replace(channel, spend=split * channel.spend.sum(axis=0))
    return replace(market, channels=channels)


def judge_regions(market, brief):
    """Return how often a region's range for a channel holds the truth, and the scores of the moves between regions.

    The gain is over what the same channel totals would buy at the usual shares.
    """
    coming, past = market.during(NEXT_QUARTER), market.during(LAST_QUARTER)
    gain, covered = 0.0, []
    for name, channel in market.channels.items():
        moves = [brief["plan"]["regions"][region][name] for region in market.regions]
        usual, proposed = (np.array([move[key] for move in moves]) for key in ("usual", "proposed"))
        habit = channel.spend[:, coming].sum(axis=1)
        for sign, amounts in ((1, proposed), (-1, usual * proposed.sum() / usual.sum())):
            gain += sign * channel.sales(np.where(coming, (amounts / habit)[:, None], 1) * channel.spend).sum()
        for region, true in zip(market.regions, channel.sales()[:, past].sum(axis=1), strict=True):
            low, high = brief["regions"][region]["channels"][name]["incremental_interval"] or (0, 0)
            covered.append(low <= true + 1e-3 and true <= high + 1e-3)
    scale, across = market.bought(LAST_QUARTER).sum(), brief["plan"]["across_regions"]
    low, high = across["gain_interval"]
    return {
        "regions covered": np.mean(covered),
        "between: gain": gain / scale,
        "between: promised": across["gain"] / scale,
        "between: harmed": gain < -1e-6 * scale,
        "between: covered": low <= gain <= high if across["moved"] else np.nan,
    }


def one_market(suite, is_summed, seed):
    market = regional_market(seed, suite)
    config = config_for(market) | ({} if is_summed else {"regions": "region", "plan": {"across_regions": True}})
    table, start = market.table(regional=not is_summed), time.process_time()
    brief = reportgen.build(config, data=table).to_dict()
    seconds = time.process_time() - start
    true, bought, ranges = credit_in(brief, market)
    is_clear = pd.Series([brief["channels"][name]["evidence"] == "clear" for name in market.channels])
    return {
        **judge_credit(true, bought, ranges),
        "clear": is_clear[true > 1e-3].mean(),
        "false clear": is_clear[true < 1e-3].mean(),
        **judge_plan(market, brief, true.sum()),
        **({} if is_summed else judge_regions(market, brief)),
        "pooled": brief["model"]["pooled"],
        "not converged": not brief["model"]["sampling"]["converged"],
        "seconds": seconds,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
    parser.add_argument("--seeds", nargs=2, type=int, default=(1, 40), metavar=("FIRST", "LAST"))
    parser.add_argument("--processes", type=int)
    parser.add_argument("--summed", action="store_true", help="also score each suite with its rows summed")
    options = parser.parse_args()
    seeds, scores = range(options.seeds[0], options.seeds[1] + 1), {}
    with Pool(options.processes) as pool:
        for suite in options.suites:
            for is_summed in (False, True) if options.summed else (False,):
                name = f"{suite}, summed" if is_summed else suite
                scores[name] = summary(pool.map(partial(one_market, suite, is_summed), seeds))
    print(pd.concat(scores, axis="columns").round(3).to_string(na_rep=""))


if __name__ == "__main__":
    main()
