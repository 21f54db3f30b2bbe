"""Markets with known returns, and experiments on them."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

DATES = {"from": "2026-03-02", "to": "2026-04-26"}
NAMES = ["North", "South", "East", "West", "=Isles", "Coast"]
TEST = {"channel": "search", "from": "2026-05-04", "to": "2026-06-28", "regions": ["north", "WEST"]}
CONFIG = {
    "outcome": {"column": "sales", "unit": "money"},
    "channels": ["tv", "search"],
    "date": "day",
    "regions": "region",
}


def regional(multiple=1.0, frequency="W-MON", rows=130, noise=0.01):
    """Search buys 4 for 1, with a third of that a row later. Its spend in the test is multiplied."""
    rng = np.random.default_rng(0)
    days = pd.date_range(end="2026-09-30", periods=rows + 1, freq=frequency)[-rows:]
    tv, search = rng.uniform(500, 2000, rows), rng.uniform(1400, 1600, rows)
    demand = 30_000 * np.exp(0.05 * lfilter([1], [1, -0.7], rng.normal(size=rows)))
    tables, lift, spend = [], 0, 0
    for size, name in enumerate(NAMES, start=2):
        is_tested = (days >= TEST["from"]) & (days <= TEST["to"]) & (name in ("North", "West"))
        own = size * search * np.where(is_tested, multiple, 1)
        sales = size * (demand * rng.lognormal(0, noise, rows) + 2 * tv) + np.convolve(own, [8 / 3, 4 / 3])[:rows]
        spend += abs(own - size * search).sum()
        lift = 4 * spend
        tables.append(pd.DataFrame({"day": days, "region": name, "sales": sales, "tv": size * tv, "search": own}))
    return pd.concat(tables, ignore_index=True).round({"sales": 2, "tv": 2, "search": 2}), spend, lift


def holdout(table, channel, true_return, doubt=0.1, share=1.0, **more):
    spend = share * table[channel][table.day.between(*DATES.values())].sum()
    lift, margin = true_return * spend, doubt * max(abs(true_return), 1) * spend
    return {"channel": channel, **DATES, "spend": spend, "lift": lift, "range": [lift - margin, lift + margin]} | more
