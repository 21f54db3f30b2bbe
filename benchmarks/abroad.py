"""The businesses of trading.py, moved to other countries and given other curves, lags and returns.

The feasts' dates are written out here, so that they also check the product's calendar.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.signal import fftconvolve

from other_worlds import CURVES, _lag_weights
from trading import RUN_IN, TROUBLES, Channel, make_market

YEARS = range(2022, 2028)
LUNAR_NEW_YEAR = "02-01 01-22 02-10 01-29 02-17 02-06"
EID_AL_FITR = "05-02 04-21 04-10 03-30 03-20 03-09"
EID_AL_ADHA = "07-09 06-28 06-16 06-06 05-27 05-16"
DIWALI = "10-24 11-12 10-31 10-20 11-08 10-29"
EASTER = "04-17 04-09 03-31 04-20 04-05 03-28"
ORTHODOX_EASTER = "04-24 04-16 05-05 04-20 04-12 05-02"
BLACK_FRIDAY = "11-25 11-24 11-29 11-28 11-27 11-26"
# By country: dates, the first and last day from them, and the least and most log demand that they add.
FEASTS = {
    "CN": [(LUNAR_NEW_YEAR, -16, -3, 0.2, 0.6), (LUNAR_NEW_YEAR, -1, 6, -0.9, -0.3), ("11-11", -1, 1, 0.7, 1.6)],
    "SA": [(EID_AL_FITR, -29, -9, 0.1, 0.4), (EID_AL_FITR, -8, -1, 0.4, 1.0), (EID_AL_ADHA, -6, -1, 0.1, 0.6)],
    "IN": [(DIWALI, -17, -2, 0.3, 0.9), ("08-15", -3, 0, 0.1, 0.5), ("01-26", -3, 0, 0.1, 0.5)],
    "GR": [(ORTHODOX_EASTER, -9, -2, 0.2, 0.8), ("08-15", -2, 3, -0.6, -0.1), (BLACK_FRIDAY, -2, 2, 0.3, 1.0)],
    "DE": [(EASTER, -2, 1, -0.7, -0.2), (BLACK_FRIDAY, -4, 3, 0.3, 0.9), ("12-25", -23, -6, 0.2, 0.6)],
}


@dataclass
class ChannelAbroad(Channel):
    def sales(self, spend=None):
        exposure = (self.spend if spend is None else spend) * self.reach
        stock = fftconvolve(exposure, self.lags[None], axes=1)[:, : exposure.shape[1]].clip(0)
        return self.strength * CURVES[self.curve](stock / self.knee)


def _feast_demand(rng, days, country):
    demand = np.zeros(len(days))
    for dates, first, last, least, most in FEASTS[country]:
        size = rng.uniform(least, most)
        for year, day in zip(YEARS, np.resize(dates.split(), len(YEARS)), strict=True):
            offset = (days - pd.Timestamp(f"{year}-{day}")).days
            demand += size * rng.lognormal(0, 0.15) * ((offset >= first) & (offset <= last))
    return demand


def make_market_abroad(seed):
    """The market and its country."""
    rng = np.random.default_rng([seed, 11])
    country = list(FEASTS)[seed % len(FEASTS)]
    market = make_market(seed, {name for name in TROUBLES if rng.random() < 0.25} - {"holidays"})
    demand = _feast_demand(rng, market.days, country)
    channels = {}
    for name, home in market.channels.items():
        lags = _lag_weights(rng, np.arange(RUN_IN) / 7)
        spend = home.spend * np.exp(rng.uniform(0.2, 1) * demand)
        channel = ChannelAbroad(spend, home.reach, lags, rng.integers(len(CURVES)), home.knee, home.strength)
        if home.strength.any():
            channel.strength = home.strength * rng.lognormal(0, 0.4) * home.sales().sum() / channel.sales().sum()
        channels[name] = channel
    return replace(market, channels=channels, base=market.base * np.exp(demand)), country
