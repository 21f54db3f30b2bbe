"""The outcome of the rows after the history, for a given spend."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from reportgen.arrays import Array
from reportgen.model.baseline import make_baseline
from reportgen.model.noise import FREE, Regression, learn_noise
from reportgen.model.planning import PlanningModel

# The noise's parameters are taken as known, which left ranges this much too narrow on simulated markets.
NOISE_DOUBT = 1.3


def forecast(model: PlanningModel, rows: range, spend: Array) -> tuple[float, float]:
    """The total over `rows`, and half the width of its 95% range. `spend` is those rows by channel.

    Future controls are unknown, so their past effect is left in what is forecast, and widens the range.
    """
    history, fitted = model.history, model.history.fitted
    recent = fitted[-len(rows) :]
    media, media_draws, remainder = 0.0, np.zeros(1), history.outcome.copy()
    for effect in model.effects:
        candidates = effect.candidates
        before = np.r_[np.full(candidates.shapes.lags, candidates.spend.mean()), candidates.spend]
        stocks = candidates.shapes.stocks(spend[:, effect.channels].sum(axis=1), before)
        by_shape = candidates.shapes.bend(stocks / candidates.typical).sum(axis=1) * candidates.scales
        media += effect.estimate(by_shape)
        # An error in a channel's level is offset in the base; only the change from lately adds doubt.
        media_draws = media_draws + effect.draws(by_shape - effect.over(recent) * len(rows) / len(recent))
        remainder -= effect.coefficient * effect.column

    baseline = make_baseline(replace(history, controls={}), len(model.effects), rows.stop - len(history.outcome))
    size, groups = np.abs(history.outcome[fitted]).mean(), baseline.groups
    noise = learn_noise(remainder / size, baseline.values, groups, fitted, baseline.wanders)
    left, right = Regression.towards_zero(baseline.values, groups, noise).stacked(remainder, fitted)
    inverse = np.linalg.inv(right.T @ right)
    coefficients = inverse @ (right.T @ left)
    freedom = max(len(fitted) - np.sum(groups == FREE) - len(model.effects), 1)
    variance = np.sum((left - right @ coefficients) ** 2) / freedom

    ahead, lags = baseline.values[rows.start : rows.stop].sum(axis=0), np.arange(1, len(rows))
    own_noise = len(rows) + 2 * (len(rows) - lags) @ noise.persistence**lags
    spread = np.sqrt(variance * (ahead @ inverse @ ahead + own_noise) + media_draws.var())
    return float(ahead @ coefficients + media), float(stdtrit(freedom, 0.975) * spread * NOISE_DOUBT)
