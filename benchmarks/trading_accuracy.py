"""Score reportgen on simulated businesses, beside Meridian's and PyMC-Marketing's recorded answers.

Usage: python benchmarks/trading_accuracy.py [--seeds FIRST LAST] [SUITE ...]   (the peers cover seeds 1 to 40)
"""

import argparse
import json
import time
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen
from abroad import make_market_abroad
from scoring import MULTIPLES, best_multiples
from trading import LAST_QUARTER, NEXT_QUARTER, TROUBLES, make_market

SUITES = ("plain", "daily", "counted", "abroad", "abroad-daily", *TROUBLES)
PEERS = Path(__file__).with_name("trading_peers.json")


def judge_credit(true, bought, ranges):
    low, high = np.array(ranges, dtype=float).T
    return {
        "error": np.abs(bought - true).sum() / true.sum(),
        "width": (high - low).sum() / true.sum(),
        "covered": np.mean((low <= true + 1e-3) & (true <= high + 1e-3)),
    }


def judge_plan(market, brief, scale):
    """`scale` is what all the channels truly bought in the last quarter."""
    names, forecast, habit = list(market.channels), brief["forecast"], market.spent(NEXT_QUARTER)
    usual, proposed = (np.array([brief["plan"]["channels"][n][key] for n in names]) for key in ("usual", "proposed"))

    def earned(amounts):
        return np.array(
            [market.gain(name, multiple, NEXT_QUARTER) for name, multiple in zip(names, amounts / habit, strict=False)]
        )

    start = earned(usual)
    curves = np.array([earned(usual * multiple) - start for multiple in MULTIPLES]).T
    gain, best = ((earned(amounts) - start).sum() for amounts in (proposed, usual * best_multiples(curves, usual)))
    low, high = brief["plan"]["gain_interval"]
    sold = market.sold((forecast["start"], forecast["end"]), proposed)
    return {
        "gain": gain / scale,
        "best": best / scale,
        "promised": brief["plan"]["gain"] / scale,
        "usual error": abs(usual.sum() / habit.sum() - 1),
        "harmed": gain < -1e-6 * scale,
        "gain covered": low <= gain <= high if np.any(usual != proposed) else np.nan,
        "forecast error": abs(forecast["outcome"] / sold - 1),
        "forecast covered": forecast["interval"][0] <= sold <= forecast["interval"][1],
    }


def one_market(suite, seed):
    """The config is all that a new user would write. In `counted`, it does not say that the outcome is money."""
    config = {"date": "date", "controls": ["price", "promo"], "currency": "USD", "period": "2026-Q3"}
    config["outcome"] = {"column": "revenue", "unit": "orders" if suite == "counted" else "money"}
    if suite.startswith("abroad"):
        market, config["country"] = make_market_abroad(seed)
    else:
        market = make_market(seed, {suite} if suite in TROUBLES else None)
    table, start = market.table(daily=suite.endswith("daily")), time.process_time()
    brief = reportgen.build(config | {"channels": list(market.channels)}, data=table).to_dict()
    seconds = time.process_time() - start

    channels = [brief["channels"][name] for name in market.channels]
    true = market.bought((brief["period"]["start"], brief["period"]["end"]))
    bought, ranges = [c["incremental"] or 0 for c in channels], [c["incremental_interval"] or [0, 0] for c in channels]
    duds = [channel["evidence"] == "clear" for channel, truth in zip(channels, true, strict=True) if truth < 1e-3]
    codes = {finding["code"] for finding in brief["findings"]}
    return {
        **judge_credit(true, bought, ranges),
        "false clear": np.mean(duds) if duds else np.nan,
        **judge_plan(market, brief, true.sum()),
        "not converged": "not_converged" in codes,
        "false alarms": bool(codes & {"follows_sales", "few_rows", "odd_value", "part_row"}),
        "seconds": seconds,
    }


def summary(rows):
    table = pd.DataFrame(rows).astype(float)
    medians = [name for name in ("error", "width", "forecast error", "usual error", "seconds") if name in table]
    scores = table.mean()
    scores[medians] = table[medians].median()
    scores["mean error"] = table.error.mean()
    scores["far off"] = (table.error > 1).mean()
    if "gain" in table:
        scores["promised"] /= scores["gain"]
        scores["captured"] = scores.pop("gain") / scores.pop("best")
    return scores


def peers(seeds):
    scores = {}
    for peer, recorded in json.loads(PEERS.read_text()).items():
        if all(str(seed) in recorded for seed in seeds):
            answers = {seed: recorded[str(seed)] for seed in seeds}
            scores[peer] = summary(
                judge_credit(make_market(seed).bought(LAST_QUARTER), answer["bought"], answer["ranges"])
                | {"seconds": answer["seconds"]}
                for seed, answer in answers.items()
            )
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=["plain"], help=", ".join(SUITES))
    parser.add_argument("--seeds", nargs=2, type=int, default=(1, 40), metavar=("FIRST", "LAST"))
    options = parser.parse_args()
    seeds = range(options.seeds[0], options.seeds[1] + 1)
    with Pool() as pool:
        scores = {suite: summary(pool.map(partial(one_market, suite), seeds)) for suite in options.suites}
    scores |= peers(seeds) if "plain" in scores else {}
    print(pd.DataFrame(scores).reindex(next(iter(scores.values())).index).round(3).to_string(na_rep=""))


if __name__ == "__main__":
    main()
