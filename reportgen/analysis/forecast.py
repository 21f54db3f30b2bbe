"""How far a prediction of rows still to come may be out."""

import numpy as np
from scipy.special import stdtrit

from reportgen.arrays import Array, Interval
from reportgen.model.controls import trial_origins
from reportgen.model.hyperparameters import NOISE_FLOOR
from reportgen.model.predict import Prediction, predict

# Hyperparameters are taken as known, which left ranges this much too narrow on simulated markets.
HYPERPARAMETER_DOUBT = 1.2


class ForecastUncertainty:
    """Of the total over these shares of the predicted rows."""

    def __init__(self, prediction: Prediction, shares: Array) -> None:
        model = prediction.model
        degrees_of_freedom = max(model.degrees_of_freedom, 1)
        self._variance = model.noise_variance * _baseline_variance(prediction, shares)
        self._variance += _holiday_variance(prediction, shares) + _control_variance(prediction, shares)
        self._media_draws = _media_draws(prediction, shares)
        self._multiple = stdtrit(degrees_of_freedom, 0.975) * HYPERPARAMETER_DOUBT
        can_be_negative = not model.baseline.growth.proportional and np.nanmin(model.dataset.outcome) < 0
        self._floor = -np.inf if can_be_negative else 0.0

    def around(self, total: float, gain_draws: Array) -> tuple[float, Interval]:
        """The total and its 95% range, at a spend whose gain over the predicted one has these draws."""
        margin = float(self._multiple * np.sqrt(self._variance + np.var(self._media_draws + gain_draws)))
        total = max(total, self._floor)
        return total, (max(total - margin, self._floor), total + margin)


def _baseline_variance(prediction: Prediction, shares: Array) -> float:
    """In units of the noise variance: the coefficients' doubt, the rows' own noise, and drift still to come."""
    model, rows = prediction.model, prediction.rows
    noise, dataset, growth = model.hyperparameters.noise, model.dataset, model.baseline.growth
    sizes = growth.at(rows) * shares
    scales = np.maximum(prediction.base, NOISE_FLOOR * prediction.outcome) * shares if growth.proportional else sizes
    lags = np.arange(1, len(rows))
    own_noise = np.mean(scales**2) * (len(rows) + 2 * noise.swing * (len(rows) - lags) @ noise.persistence**lags)
    # Each row's step of the random walk moves all the predicted rows from it on.
    moved = np.cumsum(sizes[::-1])
    steps = np.sum(moved**2) + max(rows[0] - len(dataset), 0) * moved[-1] ** 2
    drift = model.hyperparameters.drift_variance * steps / dataset.rows_a_year
    return model.ridge.variance_of(shares @ prediction.base_columns) + own_noise + drift


def _media_draws(prediction: Prediction, shares: Array) -> Array:
    """An error in a channel's level is offset in the base, so only its change from lately adds doubt."""
    rows, model = prediction.rows, prediction.model
    recent = model.seen[-len(rows) :]
    draws = np.zeros(1)
    for coming, lately in zip(prediction.contributions, predict(model, recent).contributions, strict=True):
        change = coming.by_shape(shares) - lately.by_shape(np.full(len(recent), shares.sum() / len(recent)))
        draws = draws + coming.effect.draws(change)
    return draws


def _holiday_variance(prediction: Prediction, shares: Array) -> float:
    model = prediction.model
    holidays = prediction.base_by_term(shares)[[term.kind == "holidays" for term in model.baseline.terms]]
    return float(np.sum((model.spec.baseline.holiday_variation * holidays) ** 2))


def _control_variance(prediction: Prediction, shares: Array) -> float:
    """Controls that were not stated are projected, so the same projections' past misses widen the range."""
    model = prediction.model
    baseline = model.baseline
    origins = trial_origins(model.dataset)
    if not origins:
        return 0.0
    titles = [(term.kind, title) for term in baseline.terms for title in term.titles]
    coefficients = dict(zip(titles, model.coefficients, strict=True))
    misses = np.zeros(len(origins))
    for control in baseline.controls:
        if not control.titles or control.name in prediction.controls:
            continue
        effects = np.array([coefficients.get(("control", title), 0.0) for title in control.titles])
        misses += control.past_misses @ effects
    size = baseline.growth.at(prediction.rows) @ shares * baseline.size[-1]
    return float(np.mean(misses**2) * size**2)
