"""The outcome of rows still to come, for a given spend."""

import numpy as np
from scipy.special import stdtrit

from reportgen.arrays import Array
from reportgen.model.controls import trial_origins
from reportgen.model.effect import Model
from reportgen.model.predict import Prediction, predict

# Hyperparameters are taken as known, which left ranges this much too narrow on simulated markets.
HYPERPARAMETER_DOUBT = 1.2


def forecast(model: Model, rows: Array, spend: Array) -> tuple[float, tuple[float, float]]:
    """The total over `rows`, and its 95% range. `spend` is those rows by channel."""
    dataset = model.dataset
    paths = {}
    for effect in model.effects:
        past, coming = effect.transform.exposure, spend[:, effect.channels].sum(axis=1)
        between = np.full(max(rows[0] - len(past), 0), coming.mean())
        paths[effect.channels] = np.r_[past[: rows[0]], between, coming]
    prediction = predict(model, rows, paths)
    total = float(prediction.outcome.sum())

    freedom = max(model.freedom, 1)
    noise_variance = model.ridge.products(model.remainder[None]).item() / freedom
    variance = max(noise_variance, 0) * _baseline_variance(prediction) + _media_variance(prediction)
    variance += _holiday_variance(prediction) + _control_variance(prediction)
    margin = float(stdtrit(freedom, 0.975) * np.sqrt(variance) * HYPERPARAMETER_DOUBT)
    floor = 0.0 if model.baseline.growth.proportional or np.nanmin(dataset.outcome) >= 0 else -np.inf
    total = max(total, floor)
    return total, (max(total - margin, floor), total + margin)


def _baseline_variance(prediction: Prediction) -> float:
    """In units of the noise variance: the coefficients' doubt, the rows' own noise, and drift still to come."""
    model, rows = prediction.model, prediction.rows
    noise, dataset, growth = model.hyperparameters.noise, model.dataset, model.baseline.growth
    scales = growth.at(rows) * np.mean((noise.scales / growth.at(dataset.rows))[model.seen[-len(rows) :]])
    lags = np.arange(1, len(rows))
    own_noise = np.mean(scales**2) * (len(rows) + 2 * noise.swing * (len(rows) - lags) @ noise.persistence**lags)
    # Each row's step of the random walk moves all the predicted rows from it on.
    moved = np.cumsum(growth.at(rows)[::-1])
    steps = np.sum(moved**2) + max(rows[0] - len(dataset), 0) * moved[-1] ** 2
    drift = model.hyperparameters.drift_variance * steps / dataset.rows_a_year
    return model.ridge.variance_of(prediction.base_columns.sum(axis=0)) + own_noise + drift


def _media_variance(prediction: Prediction) -> float:
    """An error in a channel's level is offset in the base, so only its change from lately adds doubt."""
    rows, model = prediction.rows, prediction.model
    recent = model.seen[-len(rows) :]
    draws = np.zeros(1)
    for coming, lately in zip(prediction.contributions, predict(model, recent).contributions, strict=True):
        change = coming.by_shape(np.ones(len(rows))) - lately.by_shape(np.full(len(recent), len(rows) / len(recent)))
        draws = draws + coming.effect.draws(change)
    return float(draws.var())


def _holiday_variance(prediction: Prediction) -> float:
    model = prediction.model
    by_term = prediction.base_by_term(np.ones(len(prediction.rows)))
    holidays = by_term[[term.kind == "holidays" for term in model.baseline.terms]]
    return float(np.sum((model.spec.baseline.holiday_variation * holidays) ** 2))


def _control_variance(prediction: Prediction) -> float:
    """Coming controls are projected, so the same projections' past misses widen the range."""
    model = prediction.model
    baseline, quarter = model.baseline, model.dataset.rows_a_quarter
    origins = trial_origins(model.dataset)
    if not origins:
        return 0.0
    titles = [(term.kind, title) for term in baseline.terms for title in term.titles]
    coefficients = dict(zip(titles, model.coefficients, strict=True))
    misses = np.zeros(len(origins))
    for control in baseline.controls:
        effects = np.array([coefficients.get(("control", title), 0.0) for title in control.titles])
        for at, known in enumerate(origins):
            rows = np.arange(known, known + quarter)
            misses[at] += (control.projected(known, rows) - control.values[rows]).mean(axis=0) @ effects
    size = baseline.growth.at(prediction.rows).sum() * baseline.size[-1]
    return float(np.mean(misses**2) * size**2)
