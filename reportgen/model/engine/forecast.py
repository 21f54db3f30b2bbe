"""The parts of a forecast's variance that come from the base. Each is for a total over shares of the coming rows."""

import numpy as np

from reportgen.arrays import Array, ar1_sum_variance
from reportgen.model.engine.baseline import Baseline
from reportgen.model.engine.controls import trial_origins
from reportgen.model.engine.hyperparameters import Hyperparameters
from reportgen.model.engine.noise import Ridge
from reportgen.model.interface import Prediction
from reportgen.model.spec import NOISE_FLOOR


def baseline_variance(hyperparameters: Hyperparameters, ridge: Ridge, prediction: Prediction, shares: Array) -> float:
    """Return the variance from the coefficients, the rows' errors and coming drift, in units of the noise variance."""
    rows, dataset = prediction.rows, prediction.model.dataset
    noise, growth = hyperparameters.noise, hyperparameters.baseline.growth
    sizes = growth.at(rows) * shares
    scales = np.maximum(prediction.base, NOISE_FLOOR * prediction.outcome) * shares if growth.proportional else sizes
    errors = np.mean(scales**2) * ar1_sum_variance(len(rows), noise.autocorrelation, noise.persistent_share)
    # Each row's step of the random walk moves that row and all the later ones.
    moved = np.cumsum(sizes[::-1])
    steps = np.sum(moved**2) + max(rows[0] - len(dataset), 0) * moved[-1] ** 2
    drift = hyperparameters.drift_variance * steps / dataset.rows_a_year
    return float(ridge.variance_of(shares @ prediction.base_columns) + errors + drift)


def holiday_variance(prediction: Prediction, shares: Array) -> float:
    """Return the variance that comes from each holiday's effect differing from year to year."""
    model = prediction.model
    holidays = prediction.base_by_term(shares)[[term.kind == "holidays" for term in model.base.terms]]
    return float(np.sum((model.spec.baseline.holiday_variation * holidays) ** 2))


def control_variance(baseline: Baseline, prediction: Prediction, shares: Array) -> float:
    """Return the variance from projecting the controls that were not stated, judged by the projections' past errors."""
    origins = trial_origins(baseline.dataset)
    if not origins:
        return 0.0
    titles = [(term.kind, title) for term in baseline.terms for title in term.titles]
    coefficients = dict(zip(titles, prediction.model.base_coefficients, strict=True))
    misses = np.zeros(len(origins))
    for control in baseline.controls:
        if not control.titles or control.name in prediction.controls:
            continue
        effects = np.array([coefficients.get(("control", title), 0.0) for title in control.titles])
        misses += control.past_misses @ effects
    size = baseline.growth.at(prediction.rows) @ shares * baseline.size[-1]
    return float(np.mean(misses**2) * size**2)
