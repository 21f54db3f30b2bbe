"""Write the simulated data of the quarterly example. Usage: python benchmarks/make_sample.py"""

from pathlib import Path

import numpy as np
import pandas as pd

from worlds import _ar

# column: (typical weekly spend, share of weeks on air, carry-over, knee in typical spends, true return)
CHANNELS = {
    "tv": (42_000, 0.55, 0.6, 1.5, 2.9),
    "search": (18_000, 1.0, 0.1, 1.2, 5.2),
    "social": (12_000, 1.0, 0.3, 2.5, 3.9),
    "radio": (11_000, 0.6, 0.4, 1.0, 1.7),
    "display": (7_000, 1.0, 0.2, 1.0, 0.0),
}
TEST = ("social", "2026-04-06", "2026-05-31")
TEST_ERROR = 0.12  # of its true lift


def make_sample():
    """Three years of weeks, after half a year that lets carry-over start flowing, and a holdout test's result."""
    rng = np.random.default_rng(2026)
    weeks = pd.date_range("2023-04-03", "2026-09-28", freq="W-MON")
    n, day = len(weeks), weeks.day_of_year.to_numpy()
    season = 0.06 * np.cos(2 * np.pi * (day - 330) / 365) + 0.16 * np.exp(-(((day - 335) / 18) ** 2))
    price, promo = np.round(49 * (1 + 0.03 * _ar(rng, n, 0.85)), 2), (rng.random(n) < 0.1).astype(int)
    base = 1 + np.linspace(0, 0.12, n) + season - 1.1 * (price / 49 - 1) + 0.12 * promo
    revenue, columns = 520_000 * (base + 0.018 * _ar(rng, n, 0.3)), {}
    for name, (typical, on_air, keep, knee, true_return) in CHANNELS.items():
        flights = _ar(rng, n, 0.7)
        spend = typical * np.exp(0.35 * _ar(rng, n, 0.4) + 1.5 * season) * (flights <= np.quantile(flights, on_air))
        effect = _effect(spend, keep, knee * typical)
        revenue += effect * true_return * spend.sum() / effect.sum()
        columns[name] = spend.round(2)
        if name == TEST[0]:
            held_out = spend * (weeks >= TEST[1]) * (weeks <= TEST[2])
            share_lost = 1 - _effect(spend - held_out, keep, knee * typical).sum() / effect.sum()
            true_lift = share_lost * true_return * spend.sum()
    lift = true_lift * (1 + TEST_ERROR * rng.normal())
    margin = 1.96 * TEST_ERROR * true_lift
    test = {
        "spend": round(held_out.sum()),
        "lift": round(lift, -3),
        "range": np.round([lift - margin, lift + margin], -3),
    }
    table = pd.DataFrame({"week": weeks, "revenue": revenue.round(2), **columns, "price": price, "promo": promo})
    return table[26:], test


def _effect(spend, keep, knee):
    stock = np.convolve(spend, (1 - keep) * keep ** np.arange(26))[: len(spend)]
    return stock / (stock + knee)


if __name__ == "__main__":
    table, test = make_sample()
    print("For quarterly.yaml:", *TEST, *(f"{key} {value}" for key, value in test.items()))
    with (Path(__file__).parents[1] / "configs" / "quarterly.csv").open("w", newline="") as file:
        file.write("Simulated data for an invented shop\n")
        table.to_csv(file, index=False, lineterminator="\n")
