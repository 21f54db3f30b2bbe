"""Simulated businesses that break an assumption of the other simulators, each with its known truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from worlds import _ar

NAMES = ["search", "social", "tv", "display", "radio", "podcast", "print"]
RUN_IN_WEEKS = 26


@dataclass
class Business:
    dates: pd.DatetimeIndex
    spend: pd.DataFrame  # row by channel
    bought: pd.DataFrame  # the sales that each channel causes in each row
    base: np.ndarray
    noise: np.ndarray  # relative
    unit: str = "money"

    def scaled(self, factor):
        """Return the business with all its sales multiplied, row by row."""
        return Business(self.dates, self.spend, self.bought.mul(factor, axis=0), self.base * factor, self.noise)

    @property
    def expected(self):
        return self.base + self.bought.sum(axis=1).to_numpy()

    @property
    def table(self):
        return self.spend.assign(date=self.dates, sales=(self.expected * (1 + self.noise)).round(2))


def ordinary(rng, daily, channels=3, noise=0.04):
    """Return two or three years of a business whose curves and lags are drawn from continuous families."""
    per_week = 7 if daily else 1
    run_in, rows = RUN_IN_WEEKS * per_week, 104 * 7 if daily else 156
    count = run_in + rows
    dates = pd.date_range(end="2026-09-27", periods=count, freq="D" if daily else "W-SUN")
    season = rng.uniform(0.03, 0.15) * np.sin(2 * np.pi * dates.day_of_year.to_numpy() / 365 + rng.uniform(0, 6.3))
    shared = _ar(rng, count, 0.6 ** (1 / per_week))
    spend, bought = {}, {}
    for name in NAMES[:channels]:
        plan = rng.uniform(0.2, 0.45) * _ar(rng, count, rng.uniform(0.2, 0.7) ** (1 / per_week))
        path = np.exp(plan + rng.uniform(0, 0.3) * shared + rng.uniform(0, 2) * season) * rng.lognormal(7, 0.6)
        if name in ("tv", "radio"):
            path *= _ar(rng, count, 0.7 ** (1 / per_week)) > -0.2
        lags = np.exp(-np.arange(run_in) / per_week / np.exp(rng.uniform(np.log(0.15), np.log(3))))
        stock = np.convolve(path, lags / lags.sum())[:count] / (path[path > 0].mean() * rng.uniform(0.6, 2.5))
        effect = 1 - 1 / (1 + stock ** rng.uniform(0.8, 2))
        wanted = rng.lognormal(np.log(2.5), 0.6) * (name == "search" or rng.random() > 0.15)
        spend[name], bought[name] = path[run_in:].round(2), (wanted * effect * path.sum() / effect.sum())[run_in:]
    bought = pd.DataFrame(bought)
    share = rng.uniform(0.2, 0.5)
    base = (
        bought.sum(axis=1).mean()
        * (1 - share)
        / share
        * np.exp(season + np.linspace(-1, 1, count) * rng.normal(0, 0.1))
    )
    errors = noise * (0.5 * _ar(rng, count, 0.5 ** (1 / per_week)) + 0.7 * per_week**0.4 * rng.normal(size=count))
    return Business(dates[run_in:], pd.DataFrame(spend), bought, base[run_in:], errors[run_in:])


def closed_sundays(rng):
    """The shop is shut on Sundays and on a few other days, while its ads run."""
    business = ordinary(rng, daily=True)
    return business.scaled((business.dates.day_of_week < 6) * (rng.random(len(business.dates)) > 0.015))


def weekdays_only(rng):
    """Nothing is sold at weekends, and search is switched off for them."""
    business = ordinary(rng, daily=True)
    is_open = business.dates.day_of_week < 5
    business.spend["search"] *= is_open
    return business.scaled(is_open * 1.0)


def quiet_weekends(rng):
    """Weekends sell a fraction of a weekday, from ads as from everything else."""
    business = ordinary(rng, daily=True)
    return business.scaled(np.where(business.dates.day_of_week < 5, 1, rng.uniform(0.05, 0.4)))


def quiet_base(rng):
    """Regular customers stay away at weekends, while the ads work as on any day."""
    business = ordinary(rng, daily=True)
    business.base *= np.where(business.dates.day_of_week < 5, 1, rng.uniform(0.05, 0.4))
    return business


def few_sales(rng):
    """There are one to five orders on an average day."""
    business = ordinary(rng, daily=True)
    business = business.scaled(rng.uniform(1, 5) / business.expected.mean())
    business.noise, business.unit = rng.poisson(business.expected) / business.expected - 1, "orders"
    return business


def large_deals(rng):
    """A week's sales are about thirty deals of very different sizes."""
    business = ordinary(rng, daily=False)
    deals = 30 * business.expected / business.expected.mean()
    business.noise = np.array([rng.lognormal(-0.5, 1, rng.poisson(mean)).sum() / mean - 1 for mean in deals])
    return business


def subscription(rng):
    """The outcome is the week's billing, and a new subscriber goes on paying for two to six months on average."""
    business = ordinary(rng, daily=False, noise=0.08)
    lapsing = 1 / rng.uniform(9, 26)

    def billed(joining):
        return pd.concat([joining[:13].mean().to_frame().T, joining]).ewm(alpha=lapsing, adjust=False).mean()[1:]

    base = billed(pd.DataFrame(business.base + business.expected * business.noise))[0].to_numpy()
    return Business(business.dates, business.spend, billed(business.bought), base, rng.normal(0, 0.005, len(base)))


def stock_out(rng):
    """Twice, for two to five weeks, there is little to sell. Nobody says so in the config."""
    business = ordinary(rng, daily=False)
    in_stock = np.ones(len(business.dates))
    for start in rng.integers(10, len(in_stock) - 5, 2):
        in_stock[start : start + rng.integers(2, 6)] = rng.uniform(0, 0.4)
    return business.scaled(in_stock)


def _s_curve(rng, weeks):
    return 0.03 + 1 / (1 + np.exp(-(np.arange(weeks) - rng.uniform(25, 80)) / rng.uniform(7, 18)))


def launch(rng):
    """The business starts near nothing and grows along an S-curve, and its budgets grow with it."""
    business = ordinary(rng, daily=False)
    size = _s_curve(rng, len(business.dates))
    business.spend = business.spend.mul(size, axis=0).round(2)
    return business.scaled(size)


def bought_growth(rng):
    """Budgets grow along an S-curve while the channels' curves stay put. Base grows too, or is small and flat."""
    business = ordinary(rng, daily=False)
    size = _s_curve(rng, len(business.dates))
    business.spend = business.spend.mul(size, axis=0).round(2)
    business.base *= size if rng.integers(2) else 0.1
    for name, spend in business.spend.items():
        stock = spend.ewm(alpha=rng.uniform(0.4, 1)).mean()
        effect = stock / (stock + stock[-40:].mean() * rng.uniform(0.6, 2.5))
        business.bought[name] = effect / effect[-40:].mean() * business.bought[name].mean()
    return business


def little_noise(rng):
    """Seven channels explain nearly everything."""
    return ordinary(rng, daily=False, channels=7, noise=rng.uniform(0.001, 0.006))


KINDS = {
    make.__name__.replace("_", "-"): make
    for make in (
        *(closed_sundays, weekdays_only, quiet_weekends, quiet_base, few_sales),
        *(large_deals, subscription, stock_out, launch, bought_growth, little_noise),
    )
}


def make_business(kind, seed):
    """Return the table, its config, and what each channel truly bought over the whole history."""
    business = KINDS[kind](np.random.default_rng([seed, 23]))
    config = {"date": "date", "outcome": {"column": "sales", "unit": business.unit}, "channels": list(business.spend)}
    return business.table, config | {"period": "all"}, business.bought.sum().to_dict()
