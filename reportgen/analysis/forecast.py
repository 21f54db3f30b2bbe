"""The 95% range of a forecast."""

import numpy as np
from scipy.special import stdtrit

from reportgen.arrays import Array, Interval
from reportgen.model.interface import Prediction


class ForecastUncertainty:
    """This class gives the range of the outcome's total over some shares of the predicted rows."""

    def __init__(self, prediction: Prediction, shares: Array) -> None:
        model = prediction.model
        self._variance = model.forecast_variance(prediction, shares)
        self._media_draws = _media_draws(prediction, shares)
        self._multiple = stdtrit(max(model.degrees_of_freedom, 1), 0.975) * model.spec.baseline.forecast_widening
        can_be_negative = not model.base.is_multiplicative and np.nanmin(model.dataset.outcome) < 0
        self._floor = -np.inf if can_be_negative else 0.0

    def around(self, total: float, gain_draws: Array) -> tuple[float, Interval]:
        """Return the total and its range, for a plan whose gain over the predicted spend has these draws."""
        margin = float(self._multiple * np.sqrt(self._variance + np.var(self._media_draws + gain_draws)))
        total = max(total, self._floor)
        return total, (max(total - margin, self._floor), total + margin)


def _media_draws(prediction: Prediction, shares: Array) -> Array:
    """Return draws of how much more the channels buy in the predicted rows than in the latest ones.

    Only this change is uncertain, because the base makes up for an error in a channel's level.
    """
    rows, model = prediction.rows, prediction.model
    recent = model.training_rows[-len(rows) :]
    draws = np.zeros(1)
    for effect in model.effects:
        coming = effect.by_shape(rows, shares, prediction.exposure.get(effect.group))
        lately = effect.by_shape(recent, np.full(len(recent), shares.sum() / len(recent)))
        draws = draws + effect.draws(coming - lately)
    return draws
