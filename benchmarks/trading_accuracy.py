"""Score reportgen on simulated businesses, beside Meridian's and PyMC-Marketing's recorded answers.

Usage: python benchmarks/trading_accuracy.py [--seeds FIRST LAST] [SUITE ...]   (the peers cover seeds 1 to 40)
"""

import argparse
import json
import time
from dataclasses import replace
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen
from abroad import make_market_abroad
from scoring import MULTIPLES, best_multiples
from trading import LAST_QUARTER, NEXT_QUARTER, TROUBLES, make_market

SUITES = (
    "plain",
    "daily",
    "counted",
    "tested",
    "informed",
    "paused",
    "advised",
    "designed",
    "abroad",
    "abroad-daily",
    *TROUBLES,
)
PEERS = Path(__file__).with_name("trading_peers.json")


def build(config, table, **options):
    """Return the brief's figures, with any question answered: no channel is a commission, and experiments are sound."""
    try:
        return reportgen.build(config, data=table, **options).to_dict() | {"asked": False}
    except reportgen.ReportError as error:
        answered = with_answers(config, error.problems)
        if answered == config or not all(problem.choices for problem in error.problems):
            raise
    return build(answered, table, **options) | {"asked": True}


def with_answers(config, problems):
    doubted = [problem.values["channel"] for problem in problems if problem.code == "maybe_commission"]
    if not doubted:
        trusted = [entry | {"decides": True} for entry in config.get("experiments", [])]
        return config | {"experiments": trusted}
    channels = config["channels"]
    channels = channels if isinstance(channels, dict) else {name: {"spend": name} for name in channels}
    return config | {"channels": channels | {name: channels[name] | {"commission": False} for name in doubted}}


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


def largest(market, count):
    return [list(market.channels)[at] for at in np.argsort(-market.spent(LAST_QUARTER))[:count]]


def config_for(market, suite="plain"):
    """`plain` is all that a new user would write. `counted` does not say that the outcome is money. `tested` adds
    lift tests of the two largest channels, and `informed` also impressions and search volume."""
    config = {"date": "date", "controls": ["price", "promo"], "currency": "USD", "period": "2026-Q3"}
    config["outcome"] = {"column": "revenue", "unit": "orders" if suite == "counted" else "money"}
    config["channels"] = list(market.channels)
    if suite in ("tested", "informed"):
        config["experiments"] = market.lift_tests(largest(market, 2))
    if suite == "informed":
        config["controls"].append("searches")
        config["channels"] = {name: {"spend": name, "impressions": f"{name}_impressions"} for name in market.channels}
    return config


def credit_in(brief, market):
    """The truth, the estimates and their ranges."""
    channels = [brief["channels"][name] for name in market.channels]
    true = market.bought((brief["period"]["start"], brief["period"]["end"]))
    return true, [c["incremental"] or 0 for c in channels], [c["incremental_interval"] or [0, 0] for c in channels]


def paused(seed):
    """The largest channel is paused in 6 of 20 regions. Errors in the lift are shares of those regions' base sales."""
    market, dates = make_market(seed, regions=20), ("2026-05-04", "2026-06-28")
    name, regions = largest(market, 1)[0], np.random.default_rng(seed).choice(market.regions, 6, replace=False).tolist()
    after, lost = market.paused(name, regions, dates)
    test = {"channel": name, "from": dates[0], "to": dates[1], "regions": regions}
    config = config_for(after) | {"regions": "region", "experiments": [test]}
    found = build(config, after.table(regional=True))["experiments"][0]
    low, high = found["lift_interval"]
    sales = after.base[np.isin(market.regions, regions)][:, market.during(dates)].sum()
    return {"error": abs(found["lift"] - lost) / sales, "width": (high - low) / sales, "covered": low <= lost <= high}


def advised(seed):
    """A lift test of the channel that the brief names, beside one of the largest channel, and beside none.
    Markets in which it names no test are left out of all three."""
    market = make_market(seed)
    table = market.table()

    def brief_after(names):
        return build(config_for(market) | {"experiments": market.lift_tests(names)}, table)

    first = brief_after([])
    if not first["next_test"]:
        return {"names a test": False}
    named = [first["next_test"]["channel"]]
    by_advice = brief_after(named)
    by_size = by_advice if named == largest(market, 1) else brief_after(largest(market, 1))
    return judge_credit(*credit_in(by_advice, market)) | {
        "names a test": True,
        "error, largest tested": judge_credit(*credit_in(by_size, market))["error"],
        "error, none tested": judge_credit(*credit_in(first, market))["error"],
    }


def carried_out(market, plan):
    """The market in which the last quarter's spend is what the plan proposed, in each channel's own rhythm."""
    inside, spent = market.during(LAST_QUARTER), market.spent(LAST_QUARTER)
    channels = {
        name: replace(each, spend=each.spend * np.where(inside, plan["channels"][name]["proposed"] / amount, 1))
        for (name, each), amount in zip(market.channels.items(), spent, strict=True)
    }
    return replace(market, channels=channels)


def designed(seed):
    """In a market of 20 regions, one brief's plan and the pause that it designs are run, and the next reads them."""
    market = make_market(seed, regions=20)
    config = config_for(market) | {"regions": "region"}
    first_brief = build(config, market.table(regional=True), period="2026-Q2")
    design, market = first_brief["next_test"], carried_out(market, first_brief["plan"])
    table = market.table(regional=True)
    untested = build(config, table)
    before = judge_credit(*credit_in(untested, market))
    scores = {"names a test": bool(design), "error, none tested": before["error"]}
    if not design:
        return before | scores
    name, first = design["channel"], LAST_QUARTER[0]
    last = f"{pd.Timestamp(first) + pd.Timedelta(days=7 * design['weeks'] - 1):%F}"
    after = market.paused(name, design["regions"], (first, last))[0]
    config["experiments"] = [{"channel": name, "from": first, "to": last, "regions": design["regions"]}]
    tested = build(config, after.table(regional=True))
    was, now = (brief["channels"][name]["return_interval"] for brief in (untested, tested))
    if was and now:
        scores |= {"narrowing promised": design["narrows_by"], "narrowing": 1 - np.ptp(now) / np.ptp(was)}
        at = list(market.channels).index(name)
        true = after.bought(LAST_QUARTER)[at] / after.spent(LAST_QUARTER)[at]
        scores["tested channel covered"] = now[0] <= true + 1e-6 and true <= now[1]
    return judge_credit(*credit_in(tested, after)) | scores


EXPERIMENTS = {"paused": paused, "advised": advised, "designed": designed}


def one_market(suite, seed):
    if suite in EXPERIMENTS:
        return EXPERIMENTS[suite](seed)
    country = {}
    if suite.startswith("abroad"):
        market, country["country"] = make_market_abroad(seed)
    else:
        market = make_market(seed, {suite} if suite in TROUBLES else None)
    config = config_for(market, suite) | country
    table, start = market.table(daily=suite.endswith("daily")), time.process_time()
    brief = build(config, table)
    seconds = time.process_time() - start

    channels = [brief["channels"][name] for name in market.channels]
    true, bought, ranges = credit_in(brief, market)
    duds = [channel["evidence"] == "clear" for channel, truth in zip(channels, true, strict=True) if truth < 1e-3]
    codes = {finding["code"] for finding in brief["findings"]}
    return {
        **judge_credit(true, bought, ranges),
        "false clear": np.mean(duds) if duds else np.nan,
        **judge_plan(market, brief, true.sum()),
        "not converged": "not_converged" in codes,
        "asked": brief["asked"],
        "test disagrees": "test_disagrees" in codes,
        "false alarms": bool(codes & {"follows_sales", "few_rows", "odd_value", "part_row"}),
        "seconds": seconds,
    }


def summary(rows):
    table = pd.DataFrame(rows).astype(float)
    medians = [name for name in table if "error" in name or name in ("width", "seconds")]
    scores = table.mean()
    scores[medians] = table[medians].median()
    for name in (name for name in table if name.startswith("error")):
        scores[f"mean {name}"] = table[name].mean()
    scores["far off"] = (table.error.dropna() > 1).mean()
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
    print(pd.concat(scores, axis="columns").round(3).to_string(na_rep=""))


if __name__ == "__main__":
    main()
