"""Score reportgen on simulated markets whose true returns are known, beside PyMC-Marketing's recorded answers.

Usage: python benchmarks/accuracy.py [--seeds FIRST LAST] [SUITE ...]     (the peer's answers cover seeds 1 to 40)
"""

import argparse
import json
import os
import time
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen
from other_worlds import make_other_world
from scoring import MULTIPLES, best_multiples
from worlds import _ar, make_world

MARKETS = {
    "standard": make_world,
    **{f"other-{name}": partial(make_other_world, calendar=name) for name in ("weekly", "daily", "monthly")},
}


def brief_for(table, names, period="all"):
    config = {"outcome": {"column": "revenue", "unit": "money"}, "channels": names, "date": "week"}
    return reportgen.build(config | {"controls": ["price", "promo"], "period": period}, data=table).to_dict()


def ask_reportgen(world):
    names, start = list(world.channels), time.perf_counter()
    brief = brief_for(world.table, names)
    channels, plan = brief["channels"], brief["plan"]["channels"]
    return {
        "seconds": time.perf_counter() - start,
        "returns": [channels[name]["return"] or 0.0 for name in names],
        "intervals": [channels[name]["return_interval"] or [np.nan, np.nan] for name in names],
        "multiples": [plan[name]["proposed"] / plan[name]["current"] for name in names],
    }


def judge(world, answer):
    names = list(world.channels)
    spend, true = world.table[names].sum().to_numpy(), world.true_return().to_numpy()
    low, high = np.array(answer["intervals"], dtype=float).T
    curves = [[channel.sales(m).sum() for m in MULTIPLES] for channel in world.channels.values()]
    now, planned, best = (
        world.media_sales(dict(zip(names, multiples, strict=True)))
        for multiples in (np.ones(len(names)), answer["multiples"], best_multiples(curves, spend))
    )
    return {
        "error": np.abs(answer["returns"] - true) @ spend / (true @ spend),
        "covered": np.mean((low <= true + 1e-9) & (true <= high + 1e-9)),
        "width": (high - low) @ spend / (true @ spend),
        "gain": planned / now - 1,
        "best": best / now - 1,
        "duds": np.sum(true == 0),
        "duds_clear": np.sum((true == 0) & (low > 0)),
        "seconds": answer["seconds"],
    }


def summary(rows):
    table = pd.DataFrame(rows)
    return {
        "error": table.error.mean(),
        "covered": table.covered.mean(),
        "width": table.width.median(),
        "captured": table.gain.sum() / table.best.sum(),
        "harmed": (table.gain < -1e-6).mean(),
        "false clear": table.duds_clear.sum() / max(table.duds.sum(), 1),
        "seconds": table.seconds.median(),
    }


def one_market(suite, seed):
    world = MARKETS[suite](seed)
    return judge(world, ask_reportgen(world))


def moves_with_no_effect(seed):
    """Whether the plan moves money in a market with the media effect taken out."""
    world = make_world(seed)
    table = world.table.assign(revenue=world.table.revenue - sum(c.sales() for c in world.channels.values()))
    return any(channel["action"] != "hold" for channel in brief_for(table, list(world.channels))["channels"].values())


def seasonal_dud_is_clear(seed):
    """Whether a channel with no effect, whose spend follows the season, is called clear in Robyn's data."""
    table = pd.read_csv(Path(os.environ["REPORTGEN_DATA"], "robyn_weekly.csv"), keep_default_na=False)
    rng, year = np.random.default_rng(seed), 2 * np.pi * pd.to_datetime(table.DATE).dt.day_of_year.to_numpy() / 365.25
    waves = np.column_stack([wave(h * year) for h in range(1, 2 + seed % 4) for wave in (np.sin, np.cos)])
    season = waves @ np.linalg.lstsq(waves, table.revenue - table.revenue.mean())[0]
    table["dud"] = 10_000 * np.exp(0.5 * season / season.std() + rng.uniform(0.1, 0.4) * _ar(rng, len(table), 0.3))
    channels = [name for name in table if name.endswith("_S")] + ["dud"]
    controls = ["competitor_sales_B", "newsletter", "events"] if seed % 3 else []
    config = {"outcome": "revenue", "channels": channels, "date": "DATE", "controls": controls, "period": "all"}
    return reportgen.build(config, data=table).to_dict()["channels"]["dud"]["evidence"] == "clear"


def shuffled_retailer_is_clear(seed):
    """Whether marketing's range excludes zero once each of the retailer's spend columns is shuffled."""
    table, rng = pd.read_csv(Path(os.environ["REPORTGEN_DATA"], "retailer_weekly.csv")), np.random.default_rng(seed)
    channels = [name for name in table if name.startswith("mdsp_")]
    table = table.assign(**{name: rng.permutation(table[name]) for name in channels})
    config = {"outcome": {"column": "sales", "unit": "money"}, "channels": channels, "date": "wk_strt_dt"}
    config["controls"] = [name for name in table if name.startswith(("mrkdn_", "hldy_"))] if seed % 2 else []
    return reportgen.build(config | {"currency": "USD"}, data=table).to_dict()["period"]["incremental_interval"][0] > 0


def forecast_holds(seed):
    """Whether the next quarter, simulated under the proposed spend, falls in the forecast's range."""
    world = make_world(seed)
    brief, later = (
        brief_for(world.table, list(world.channels), "2026-Q2"),
        (world.table.week >= "2026-07-01").to_numpy(),
    )
    revenue = world.table.revenue[later].sum()
    for name, channel in world.channels.items():
        revenue -= channel.sales()[later].sum()
        channel.spend[-13:] = [week["amount"] for week in brief["plan"]["calendar"][name]]
        revenue += channel.sales()[later].sum()
    return brief["forecast"]["interval"][0] <= revenue <= brief["forecast"]["interval"][1]


RATES = {
    "no-effect": moves_with_no_effect,
    "seasonal-dud": seasonal_dud_is_clear,
    "shuffled": shuffled_retailer_is_clear,
    "forecast": forecast_holds,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=["standard"], help=", ".join([*MARKETS, *RATES]))
    parser.add_argument("--seeds", nargs=2, type=int, default=(1, 40), metavar=("FIRST", "LAST"))
    options = parser.parse_args()
    seeds, scores = range(options.seeds[0], options.seeds[1] + 1), {}
    peer = json.loads((Path(__file__).parent / "peer_answers.json").read_text())
    with Pool() as pool:
        for suite in options.suites:
            if suite in RATES:
                print(f"{suite}: {np.mean(pool.map(RATES[suite], seeds)):.1%} of {len(seeds)}")
                continue
            scores[suite] = summary(pool.map(partial(one_market, suite), seeds))
            if suite == "standard" and all(str(seed) in peer for seed in seeds):
                scores["pymc-marketing"] = summary([judge(make_world(seed), peer[str(seed)]) for seed in seeds])
    if scores:
        print(pd.DataFrame(scores).T.round(3))


if __name__ == "__main__":
    main()
