"""Saturation is how the outcome bends as adstock grows. The candidate curves are listed in `spec.py`."""

import numpy as np

from reportgen.arrays import Array
from reportgen.model.spec import CURVES, Curve


def saturate(stocks: Array, curves: int) -> Array:
    """Return the stocks under each of the first `curves` curves, which are a new first axis."""
    saturated = np.empty((curves, *stocks.shape))
    for curve, place in zip(CURVES, saturated, strict=False):
        _apply(curve, stocks, place)
    return saturated


def _apply(curve: Curve, stock: Array, out: Array) -> None:
    """Write x^e, x^e / (x^e + k^e) or 1 - exp(-x / k) into `out`, for the stock x, the exponent e and the knee k."""
    if curve.family == "exponential":
        np.negative(np.expm1(stock * (-1 / curve.knee)), out=out)
        return
    raised = stock if curve.exponent == 1 else stock**curve.exponent
    if curve.family == "hill":
        np.divide(raised, raised + curve.knee**curve.exponent, out=out)
    else:
        out[...] = raised
