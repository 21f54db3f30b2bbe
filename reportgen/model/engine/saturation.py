"""Saturation: how the outcome bends as adstock grows, as candidate curves with prior weights."""

from collections.abc import Callable

import numpy as np

from reportgen.arrays import Array

Curve = Callable[[Array], Array]


def _power(exponent: float) -> Curve:
    return lambda stock: stock**exponent


def _hill(knee: float, steepness: int = 1) -> Curve:
    return lambda stock: 1 - 1 / (1 + (stock / knee) ** steepness)


def _ceiling(knee: float) -> Curve:
    return lambda stock: -np.expm1(-stock / knee)


# Knees are in multiples of the channel's typical exposure. The straight line comes first.
CURVES = (
    (_power(1), 2.4),
    (_power(0.8), 0.6),
    (_power(0.62), 1.6),
    (_power(0.45), 0.25),
    (_hill(0.35), 0.1),
    (_hill(0.8), 0.8),
    (_hill(1.8), 1.6),
    (_ceiling(0.65), 0.4),
    (_ceiling(1.2), 1.0),
    (_ceiling(2.3), 1.2),
    (_hill(0.65, 2), 0.4),
    (_hill(1.15, 2), 0.9),
    (_hill(2.0, 2), 1.0),
    (_hill(1.3, 3), 0.25),
)


def saturate(stocks: Array, curves: int) -> Array:
    """Apply the first `curves` curves to each kernel's stocks. The first axis grows from kernels to their product."""
    saturated = np.stack([curve(stocks) for curve, _ in CURVES[:curves]], axis=1)
    return saturated.reshape(-1, *stocks.shape[1:])
