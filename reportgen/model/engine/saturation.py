"""Saturation is how the outcome bends as adstock grows. The candidate curves are listed in `spec.py`."""

import numpy as np

from reportgen.arrays import Array
from reportgen.model.spec import CURVES, Curve


def _apply(curve: Curve, stock: Array) -> Array:
    if curve.family == "power":
        return stock**curve.exponent
    if curve.family == "hill":
        return 1 - 1 / (1 + (stock / curve.knee) ** curve.exponent)
    return -np.expm1(-stock / curve.knee)


def saturate(stocks: Array, curves: int) -> Array:
    """Return the stocks under each of the first `curves` curves, which are a new first axis."""
    return np.array([_apply(curve, stocks) for curve in CURVES[:curves]])
