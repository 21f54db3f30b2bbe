"""Simulated markets unlike those in worlds.py: other curves, lags, calendars, noise and spreads of returns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from worlds import NAMES, World, _ar

CURVES = (
    np.log1p,
    np.sqrt,
    np.tanh,
    np.arctan,
    lambda u: u,
    lambda u: np.minimum(u, 1.2) + 0.2 * u,
    lambda u: u**2.6 / (1 + u**2.6),
    lambda u: u**0.8 / (1 + u**0.8),
)
# pandas frequency, rows in a week, and the choices of rows in the table
CALENDARS = {"weekly": ("W-SUN", 1, (104, 130, 182)), "daily": ("D", 7, (540, 730)), "monthly": ("MS", 0.23, (48, 60))}


@dataclass
class OtherChannel:
    spend: np.ndarray
    weights: np.ndarray
    curve: object
    knee: float
    bend_first: bool
    run_in: int
    size: float = 1.0

    def sales(self, multiple=1.0):
        def linger(values):
            return np.convolve(values, self.weights)[self.run_in : len(values)]

        spend = self.spend * multiple / self.knee
        return self.size * (linger(self.curve(spend)) if self.bend_first else self.curve(linger(spend)))


def _lag_weights(rng, weeks):
    kind = rng.integers(4)
    if kind == 0:
        weights = np.exp(-((weeks / rng.uniform(0.5, 3)) ** rng.uniform(0.7, 2)))
    elif kind == 1:
        weights = (weeks + 0.5) * np.exp(-weeks / rng.uniform(0.5, 2))
    elif kind == 2:
        weights = 1.0 * (weeks < rng.integers(1, 5))
    else:
        weights = (1 + weeks) ** -rng.uniform(1.5, 3)
    return weights / weights.sum()


def make_other_world(seed, calendar="weekly"):
    rng = np.random.default_rng([seed, 7])
    frequency, per_week, lengths = CALENDARS[calendar]
    run_in = round(26 * per_week)
    n = int(rng.choice(lengths)) + run_in
    dates = pd.date_range(end="2026-06-30", periods=n + 1, freq=frequency)[-n:]
    day = dates.day_of_year.to_numpy()
    peak = np.exp(-(((day - 345) / rng.uniform(9, 20)) ** 2) / 2)
    season = rng.uniform(0, 0.1) * np.cos(2 * np.pi * day / 365 + rng.uniform(0, 6.3)) + rng.uniform(0, 0.6) * peak

    def lasting(weekly_rho):
        return _ar(rng, n, weekly_rho ** (1 / per_week))

    channels = {}
    for name in NAMES[: rng.integers(3, 7)]:
        spend = np.exp(rng.uniform(0.25, 0.55) * lasting(rng.uniform(0.1, 0.7)) + rng.uniform(0, 2) * season)
        if rng.random() < 0.4:
            flights = lasting(0.7)
            spend *= flights > np.quantile(flights, rng.uniform(0.25, 0.6))
        spend = np.round(spend / spend.mean() * rng.lognormal(np.log(9_000), 0.7), 2)
        weights = _lag_weights(rng, np.arange(run_in) / per_week)
        knee = spend[spend > 0].mean() * rng.uniform(0.5, 2.5)
        channel = OtherChannel(spend, weights, CURVES[rng.integers(len(CURVES))], knee, rng.random() < 0.25, run_in)
        wanted = 0.0 if rng.random() < 0.1 else rng.lognormal(np.log(3), 0.85)
        channel.size = (wanted if channels else max(wanted, 1.0)) * spend[run_in:].sum() / channel.sales().sum()
        channels[name] = channel

    media = sum(channel.sales() for channel in channels.values())
    share = rng.uniform(0.1, 0.55)
    price, promo = np.round(50 * (1 + 0.03 * lasting(0.9)), 2), (rng.random(n) < 0.08).astype(int)
    growth = np.exp(rng.normal(0, 0.1) * np.linspace(-1, 1, n) + rng.uniform(0, 0.03) * lasting(0.95))
    weekday = rng.normal(0, 0.08, 7)[dates.day_of_week] if calendar == "daily" else 0
    base = growth * (1 + season + weekday) * (price / 50) ** -1.5 * (1 + 0.2 * promo)
    noise = rng.uniform(0.015, 0.04) * (0.6 * lasting(0.5) + 0.7 * per_week**0.5 * rng.standard_t(5, n))
    revenue = media.mean() * (1 - share) / share * (base * (1 + noise))[run_in:] + media
    columns = {"week": dates, **{name: c.spend for name, c in channels.items()}, "price": price, "promo": promo}
    table = pd.DataFrame(columns).iloc[run_in:].reset_index(drop=True)
    return World(table.assign(revenue=revenue.round(2)), channels)
